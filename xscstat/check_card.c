// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* --check: the PCI function, and what devlink says of it. */
#include <errno.h>
#include <stdlib.h>

#include "check.h"
#include "devlink.h"

#define NEARLY_FULL	0.9

static bool function_has(const struct exam *exam, const char *pattern)
{
	char name[TEXT_SIZE];

	return read_name(name, phrase(PCI_DEVICES "/%s", exam->device->pci_address), pattern);
}

/* The kernel says EINVAL of a reporter or a parameter that it does not have. */
static void report_devlink_error(struct exam *exam, const char *what)
{
	report_unread(exam, what, errno == EINVAL ? EOPNOTSUPP : errno);
}

static bool is_in_error(struct exam *exam, const char *reporter)
{
	bool healthy = true;

	if (function_has(exam, "driver") &&
	    !read_health(exam->device->pci_address, reporter, &healthy))
		report_devlink_error(exam, "that part of the card's health");
	return !healthy;
}

bool check_health(struct exam *exam)
{
	exam->subject = "health";
	if (!is_in_error(exam, "fw"))
		return false;
	report(exam, FAULT,
	       RUN(phrase("devlink health recover %s reporter fw", devlink_name(exam)),
		   "not needed while auto_recover is on"),
	       "the card has failed; 'devlink health diagnose %s reporter fw' says why",
	       devlink_name(exam));
	return true;
}

/* Says why a function that has not failed has no RDMA device. */
void check_driver(struct exam *exam)
{
	if (exam->device->has_rdma)
		return;

	if (!function_has(exam, "driver"))
		report(exam, FAULT,
		       RUN(phrase("modprobe xsc_pci; echo %s >/sys/bus/pci/drivers_probe",
				  exam->device->pci_address), READ_KERNEL_LOG),
		       "the card has no driver");
	else if (function_has(exam, "xsc_pci.rdma.*/driver"))
		report(exam, UNCHECKED, ADVISE("run this in that namespace"),
		       "the RDMA device is in another network namespace");
	else if (function_has(exam, "xsc_pci.rdma.*"))
		report(exam, FAULT, RUN("modprobe xsc_ib", READ_KERNEL_LOG),
		       "there is no RDMA device, because xsc_ib is not loaded or did not start");
	else
		report(exam, FAULT, ADVISE("read the kernel log"),
		       "there is no RDMA device: the card is being reset, or has RDMA turned off");
}

void check_temperature(struct exam *exam)
{
	const char *clear;

	if (exam->device->is_vf || !is_in_error(exam, "temperature"))
		return;
	clear = phrase("devlink health recover %s reporter temperature", devlink_name(exam));
	report(exam, FAULT, RUN(clear, "restore its airflow first: this only clears the alarm"),
	       "the card is overheated");
}

void check_qp1(struct exam *exam)
{
	if (is_in_error(exam, "qp1"))
		report(exam, FAULT, reload_cure(exam),
		       "rdma_cm's datagrams do not get through the driver");
}

void check_pcie(struct exam *exam)
{
	const struct device *device = exam->device;
	const struct pcie_link *link = &device->link, *most = &device->max_link;
	bool degraded = bandwidth(link) < bandwidth(most);
	const char *slot = phrase("reseat the card, or move it to a slot of %g GT/s x%u", most->gts,
				  most->width);

	if (!bandwidth(link))
		report(exam, device->is_vf ? NOTE : UNCHECKED, NO_CURE,
		       "the speed of the PCIe link can be seen only on the host");
	else if (limits_port(device))
		report(exam, FAULT, ADVISE(degraded ? slot : "lower the port's speed"),
		       "%g GT/s x%u carries %.0f Gb/s, less than the port's %g", link->gts,
		       link->width, bandwidth(link), device->rate);
	else if (degraded)
		report(exam, NOTE, ADVISE(slot),
		       "%g GT/s x%u is less than the card can do, though enough for this port",
		       link->gts, link->width);
}

void check_resources(struct exam *exam)
{
	static const struct {
		const char *name;
		const char *what;
		const char *cure;
	} resources[] = {
		{ "page_table", "the page table is",
		  "register memory in huge pages, or turn on a translating IOMMU (no iommu=pt)" },
		{ "keys", "the table of keys is", "find who has them with rdma resource show mr" },
		{ "pds", "the table of PDs is", "find who has them with rdma resource show pd" },
		{ "cqs", "the table of CQs is", "find who has them with rdma resource show cq" },
		{ "qps", "the table of QPs is", "find who has them with rdma resource show qp" },
	};
	struct resource share;

	for (size_t i = 0; i < ARRAY_SIZE(resources); i++) {
		if (!read_users_share(exam->device->pci_address, resources[i].name, &share)) {
			report_unread(exam, "the use of the card's tables", errno);
			return;
		}
		if (share.used >= NEARLY_FULL * share.size)
			report(exam, FAULT, ADVISE(resources[i].cure),
			       "%s nearly full: processes hold %llu of their %llu entries",
			       resources[i].what, share.used, share.size);
	}
}

void check_congestion_control(struct exam *exam)
{
	static const struct {
		const char *parameter;
		const char *effect;
	} sides[] = {
		{ "dcqcn_rp_enable", "this card does not slow down when asked" },
		{ "dcqcn_np_enable", "this card does not ask senders to slow down" },
	};
	bool on;

	if (exam->device->is_vf) {
		report(exam, NOTE, NO_CURE,
		       "the PF's check covers congestion control, PFC and the temperature");
		return;
	}
	if (!can_ask_firmware(exam))
		return;

	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		if (!read_switch(exam->device->pci_address, sides[i].parameter, &on)) {
			report_devlink_error(exam, "the settings of congestion control");
			return;
		}
		if (!on)
			report(exam, FAULT,
			       RUN(phrase("devlink dev param set %s name %s value true %s",
					  devlink_name(exam), sides[i].parameter, "cmode runtime"),
				   NULL),
			       "congestion control is off: %s", sides[i].effect);
	}
}
