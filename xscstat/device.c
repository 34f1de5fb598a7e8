// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What sysfs and libibverbs say about a device. None of it needs privilege. */
#include <dirent.h>
#include <err.h>
#include <glob.h>
#include <infiniband/verbs.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "xscstat.h"

#define CLASS		"/sys/class/infiniband"
#define VENDOR		"0x1f67"

/* A node description is anyone's text: it must not steer a terminal or break JSON. */
static void make_printable(char *text)
{
	while (*text) {
		mbstate_t state = {};
		wchar_t character;
		ssize_t length = mbrtowc(&character, text, strlen(text), &state);

		if (length > 0 && iswprint(character))
			text += length;
		else
			*text++ = '?';
	}
}

bool read_attribute(const char *device, const char *path, char *text)
{
	char full_path[PATH_MAX];
	size_t length = 0;
	FILE *file;

	snprintf(full_path, sizeof(full_path), CLASS "/%s/%s", device, path);
	file = fopen(full_path, "re");
	if (file) {
		length = fread(text, 1, TEXT_SIZE - 1, file);
		fclose(file);
	}
	while (length && text[length - 1] == '\n')
		length--;
	text[length] = '\0';
	make_printable(text);
	return length;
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
static bool read_name(const char *device, const char *pattern, char *text)
{
	char path[PATH_MAX];
	glob_t matches;
	bool found;

	snprintf(path, sizeof(path), CLASS "/%s/%s", device, pattern);
	found = !glob(path, 0, NULL, &matches) && realpath(matches.gl_pathv[0], path);
	if (found)
		snprintf(text, TEXT_SIZE, "%.*s", TEXT_SIZE - 1, basename(path));
	globfree(&matches);
	return found;
}

static void read_uplink(struct device *device)
{
	const char *name = device->name, *function;
	char text[TEXT_SIZE];

	read_name(name, "device", device->pci_address);
	device->is_vf = read_name(name, "device/physfn", text);
	/* A VF reports no link of its own. */
	function = device->is_vf ? "device/physfn" : "device";
	device->is_pcie = read_name(name, "device/max_link_speed", text);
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
	if (!read_name(name, "device/net/*", device->netdev)) {
		read_attribute(name, "ports/1/gid_attrs/ndevs/0", device->netdev);
		return;
	}
	snprintf(directory, sizeof(directory), "device/net/%s", device->netdev);
	device->netdev_mtu = read_number(name, directory, "mtu");
}

static void read_device(struct device *device, const char *name)
{
	snprintf(device->name, TEXT_SIZE, "%.*s", TEXT_SIZE - 1, name);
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
	struct dirent **entries;
	int count = scandir(CLASS, &entries, is_xsc, versionsort);

	if (count <= 0)
		return 0;
	*devices = calloc(count, sizeof(**devices));
	if (!*devices)
		err(EXIT_FAILURE, NULL);
	for (int i = 0; i < count; i++) {
		read_device(&(*devices)[i], entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return count;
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
