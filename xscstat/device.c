// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What sysfs and libibverbs say about a device. None of it needs privilege. */
#include <dirent.h>
#include <glob.h>
#include <infiniband/verbs.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "xscstat.h"

#define CLASS		"/sys/class/infiniband"
#define VENDOR		"0x1f67"
#define ETHERNET_CLASS	"0x020000"

bool read_attribute(const char *device, const char *path, char *text)
{
	return read_text(text, CLASS "/%s/%s", device, path);
}

static double read_number(const char *device, const char *directory, const char *file)
{
	char path[PATH_MAX], text[TEXT_SIZE];

	snprintf(path, sizeof(path), "%s/%s", directory, file);
	read_attribute(device, path, text);
	return atof(text);
}

/* From "4: ACTIVE" */
static void read_state(const char *device, const char *path, char *text)
{
	const char *name;

	read_attribute(device, path, text);
	name = strstr(text, ": ");
	if (name)
		memmove(text, name + 2, strlen(name + 2) + 1);
}

/* The last part of the real path of the first match */
bool read_name(char *text, const char *directory, const char *pattern)
{
	char path[PATH_MAX];
	glob_t matches;
	bool found;

	snprintf(path, sizeof(path), "%s/%s", directory, pattern);
	found = !glob(path, 0, NULL, &matches) && realpath(matches.gl_pathv[0], path);
	if (found)
		snprintf(text, TEXT_SIZE, "%.*s", TEXT_SIZE - 1, basename(path));
	else
		*text = '\0';
	make_printable(text);
	globfree(&matches);
	return found;
}

static bool read_device_link(const char *device, const char *pattern, char *text)
{
	char directory[sizeof(CLASS) + TEXT_SIZE];

	snprintf(directory, sizeof(directory), CLASS "/%s", device);
	return read_name(text, directory, pattern);
}

static void read_uplink(struct device *device)
{
	const char *name = device->name, *function;
	char text[TEXT_SIZE];

	read_device_link(name, "device", device->pci_address);
	device->is_vf = read_device_link(name, "device/physfn", text);
	/* A VF reports no link of its own. */
	function = device->is_vf ? "device/physfn" : "device";
	device->is_pcie = read_device_link(name, "device/max_link_speed", text);
	device->link.gts = read_number(name, function, "current_link_speed");
	device->link.width = read_number(name, function, "current_link_width");
	device->max_link.gts = read_number(name, function, "max_link_speed");
	device->max_link.width = read_number(name, function, "max_link_width");
}

static void read_port(struct device *device)
{
	const char *name = device->name;
	char directory[2 * TEXT_SIZE];

	read_state(name, "ports/1/state", device->state);
	read_state(name, "ports/1/phys_state", device->phys_state);
	device->rate = read_number(name, "ports/1", "rate");

	/* Only the GID table names a netdev that is in another namespace. */
	if (!read_device_link(name, "device/net/*", device->netdev)) {
		read_attribute(name, "ports/1/gid_attrs/ndevs/0", device->netdev);
		return;
	}
	snprintf(directory, sizeof(directory), "device/net/%s", device->netdev);
	device->netdev_mtu = read_number(name, directory, "mtu");
}

static void read_device(struct device *device, const char *name)
{
	snprintf(device->name, TEXT_SIZE, "%.*s", TEXT_SIZE - 1, name);
	device->has_rdma = true;
	read_attribute(name, "board_id", device->board);
	read_attribute(name, "hca_type", device->hca_type);
	read_attribute(name, "hw_rev", device->hw_rev);
	read_attribute(name, "fw_ver", device->firmware);
	read_attribute(name, "node_guid", device->node_guid);
	read_attribute(name, "sys_image_guid", device->sys_image_guid);
	read_attribute(name, "node_desc", device->node_desc);
	read_uplink(device);
	read_port(device);
}

static int is_xsc(const struct dirent *entry)
{
	char vendor[TEXT_SIZE];

	return read_attribute(entry->d_name, "device/vendor", vendor) && !strcmp(vendor, VENDOR);
}

size_t find_devices(struct device **devices)
{
	struct dirent **entries = NULL;
	int found = scandir(CLASS, &entries, is_xsc, versionsort);
	size_t count = 0;

	*devices = NULL;
	for (int i = 0; i < found; i++) {
		struct device device = {};

		read_device(&device, entries[i]->d_name);
		APPEND(*devices, count, device);
		free(entries[i]);
	}
	free(entries);
	return count;
}

/* A function that another driver has, or a VF with none, is meant for a guest. */
static int should_have_rdma(const struct dirent *entry)
{
	char directory[PATH_MAX / 2], text[TEXT_SIZE];

	snprintf(directory, sizeof(directory), PCI_DEVICES "/%s", entry->d_name);
	if (!read_text(text, "%s/vendor", directory) || strcmp(text, VENDOR))
		return false;
	if (read_name(text, directory, "driver"))
		return !strcmp(text, "xsc_pci");
	return !read_name(text, directory, "physfn") && read_text(text, "%s/class", directory) &&
	       !strcmp(text, ETHERNET_CLASS);
}

static bool is_listed(const struct device *devices, size_t count, const char *pci_address)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(devices[i].pci_address, pci_address))
			return true;
	return false;
}

/* A card that has failed loses its RDMA device. Returns the new count. */
size_t add_functions_without_rdma(struct device **devices, size_t count)
{
	struct dirent **entries = NULL;
	int found = scandir(PCI_DEVICES, &entries, should_have_rdma, alphasort);

	for (int i = 0; i < found; i++) {
		char *directory = format(PCI_DEVICES "/%s", entries[i]->d_name), text[TEXT_SIZE];
		struct device device = { .is_vf = read_name(text, directory, "physfn") };

		read_name(device.name, directory, ".");
		read_name(device.pci_address, directory, ".");
		read_name(device.netdev, directory, "net/*");
		if (!is_listed(*devices, count, device.pci_address))
			APPEND(*devices, count, device);
		free(directory);
		free(entries[i]);
	}
	free(entries);
	return count;
}

/* Two narrow counters of the standard directory, which only JSON shows. */
void add_standard_counters(const char *device, struct json_object *counters)
{
	static const char *const names[] = { "link_downed", "port_rcv_errors" };
	char text[TEXT_SIZE];

	for (size_t i = 0; counters && i < ARRAY_SIZE(names); i++)
		if (read_text(text, CLASS "/%s/ports/1/counters/%s", device, names[i]))
			add_count(counters, names[i], strtoull(text, NULL, 10));
}

/* The one fact that sysfs lacks. Returns 0 if the device cannot be opened. */
unsigned int path_mtu(const struct device *device)
{
	struct ibv_device **list = ibv_get_device_list(NULL);
	struct ibv_context *context = NULL;
	struct ibv_port_attr port;
	unsigned int mtu = 0;

	if (!list)
		return 0;
	for (struct ibv_device **entry = list; *entry && !context; entry++)
		if (!strcmp(ibv_get_device_name(*entry), device->name))
			context = ibv_open_device(*entry);
	if (context) {
		if (!ibv_query_port(context, 1, &port))
			mtu = 128 << port.active_mtu;
		ibv_close_device(context);
	}
	ibv_free_device_list(list);
	return mtu;
}

/* Gb/s after line coding: 8b/10b up to 5 GT/s, then 128b/130b, and flits from 64 GT/s. */
double bandwidth(const struct pcie_link *link)
{
	double coding = link->gts < 8 ? 8.0 / 10 : link->gts < 64 ? 128.0 / 130 : 242.0 / 256;

	return link->gts * link->width * coding;
}

bool limits_port(const struct device *device)
{
	return bandwidth(&device->link) && bandwidth(&device->link) < device->rate;
}
