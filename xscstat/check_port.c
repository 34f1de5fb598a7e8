// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* --check: the link, and the MTU. */
#include <errno.h>
#include <linux/ethtool.h>
#include <string.h>

#include "check.h"

#define ANY		0
#define MAX_GIDS	256

/* rdma_cm takes the largest path MTU that fits beside these headers. The card has only two. */
#define ROCE_HEADERS	96

#define STATE(name)	ETHTOOL_LINK_EXT_STATE_##name
#define SUBSTATE(name)	ETHTOOL_LINK_EXT_SUBSTATE_##name

/* The two parts of ethtool's arguments stand around the interface's name. */
struct link_cure {
	const char *advice;
	const char *option;
	const char *setting;
};

static const struct link_cure cable = { .advice = "reseat or replace the cable or the module" };
static const struct link_cure any_end = { .advice = "check the cable, and the switch's port" };
static const struct link_cure modes = { "or else force the switch's speed", "-s", "autoneg on" };
static const struct link_cure fec = { "or else name the switch's", "--set-fec", "encoding auto" };

/* The first row that matches counts. */
static const struct {
	int state;
	int substate;
	const char *reason;
	const struct link_cure *cure;
} link_reasons[] = {
	{ STATE(NO_CABLE), ANY, "no cable is plugged in", &cable },
	{ STATE(CABLE_ISSUE), ANY, "the cable is faulty or not supported", &cable },
	{ STATE(EEPROM_ISSUE), ANY, "the module's EEPROM cannot be read", &cable },
	{ STATE(AUTONEG), SUBSTATE(AN_NO_PARTNER_DETECTED), "autonegotiation finds no partner",
	  &any_end },
	{ STATE(AUTONEG), SUBSTATE(AN_NO_HCD), "the two ends have no mode in common", &modes },
	{ STATE(AUTONEG), ANY, "autonegotiation fails", &modes },
	{ STATE(LINK_TRAINING_FAILURE), ANY, "link training fails", &cable },
	{ STATE(LINK_LOGICAL_MISMATCH), SUBSTATE(LLM_FC_FEC_IS_NOT_LOCKED),
	  "BASE-R FEC does not lock", &fec },
	{ STATE(LINK_LOGICAL_MISMATCH), SUBSTATE(LLM_RS_FEC_IS_NOT_LOCKED), "RS FEC does not lock",
	  &fec },
	{ STATE(LINK_LOGICAL_MISMATCH), ANY, "the lanes do not lock or align", &modes },
	{ STATE(BAD_SIGNAL_INTEGRITY), SUBSTATE(BSI_UNSUPPORTED_RATE), "the rate is not supported",
	  &modes },
	{ STATE(BAD_SIGNAL_INTEGRITY), ANY, "the signal has too many errors", &cable },
};

static void report_lost_carrier(struct exam *exam)
{
	const char *name = exam->netdev.own.name, *why = "the card gives no reason";
	struct cure remedy = ADVISE("check the PF's link, and the state that it gives this VF");
	const struct link_cure *cure = &any_end;
	struct link_reason reason = { .state = -1 };

	if (!exam->firmware_is_ill)
		reason = read_link_reason(&exam->netdev);
	for (size_t i = 0; i < ARRAY_SIZE(link_reasons); i++) {
		int substate = link_reasons[i].substate ?: reason.substate;

		if (link_reasons[i].state == reason.state && substate == reason.substate) {
			why = link_reasons[i].reason;
			cure = link_reasons[i].cure;
			break;
		}
	}

	if (!exam->device->is_vf)
		remedy.advice = cure->advice;
	if (!exam->device->is_vf && cure->option)
		remedy.command = beside_netdev(exam, phrase("ethtool %s %s %s", cure->option,
							    shell_word(name), cure->setting));
	report(exam, FAULT, remedy, "the link of %s is down: %s", name, why);
}

static bool lacks_ethernet_driver(const struct exam *exam)
{
	const char *function = phrase(PCI_DEVICES "/%s", exam->device->pci_address);
	char name[TEXT_SIZE];

	return !read_name(name, function, "xsc_pci.eth.*/driver");
}

void check_link(struct exam *exam)
{
	const struct interface *own = &exam->netdev.own;
	const char *raise = phrase("ip link set %s up", shell_word(own->name));

	if (!exam->netdev_error) {
		if (!own->up)
			report(exam, FAULT, RUN(beside_netdev(exam, raise), NULL),
			       "the interface %s is down", own->name);
		else if (!own->has_carrier)
			report_lost_carrier(exam);
	} else if (lacks_ethernet_driver(exam)) {
		report(exam, FAULT, RUN("modprobe xsc_eth", READ_KERNEL_LOG),
		       "there is no interface, because xsc_eth is not loaded or did not start");
	} else if (strcmp(exam->device->state, "ACTIVE")) {
		report(exam, FAULT, ADVISE("to see why, run this in its namespace or as root"),
		       "the link is down");
	}
}

/* A link-local GID is there whether or not anyone has set the interface up for use. */
void check_address(struct exam *exam)
{
	char gid[TEXT_SIZE];

	if (strcmp(exam->device->state, "ACTIVE"))
		return;
	for (int i = 0; i < MAX_GIDS; i++)
		if (read_attribute(exam->device->name, phrase("ports/1/gids/%d", i), gid) &&
		    gid[strspn(gid, "0:")] && strncmp(gid, "fe80:", strlen("fe80:")))
			return;
	report(exam, NOTE, ADVISE("give the interface an IP address"),
	       "the port has no address but a link-local one");
}

static void check_mtu_of(struct exam *exam, const struct interface *interface)
{
	int room = interface->mtu - ROCE_HEADERS;
	const char *command;

	if (room >= 4096 || (room >= 1024 && room < 2048))
		return;
	command = phrase("ip link set %s mtu 1500", shell_word(interface->name));
	report(exam, FAULT,
	       RUN(beside_netdev(exam, command),
		   phrase("or %d and more, if the switch takes that", 4096 + ROCE_HEADERS)),
	       "rdma_cm cannot connect over %s: at an MTU of %u it asks for a path MTU that the card lacks",
	       interface->name, interface->mtu);
}

void check_mtu(struct exam *exam)
{
	if (!can_reach_netdev(exam))
		return;
	check_mtu_of(exam, &exam->netdev.own);
	for (size_t i = 0; i < exam->netdev.upper_count; i++)
		check_mtu_of(exam, &exam->netdev.uppers[i]);
}
