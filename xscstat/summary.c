// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Identity, uplink and port, for a person or for a script. */
#include <stdlib.h>

#include "rdma.h"

static const char *bus_type(const struct device *device)
{
	return device->is_pcie ? "PCIe" : "PCI";
}

static const char *or_unknown(const char *text)
{
	return *text ? text : "unknown";
}

static void print_link(const struct pcie_link *link)
{
	if (bandwidth(link))
		printf("%g GT/s x%u (%.0f Gb/s)", link->gts, link->width, bandwidth(link));
	else
		printf("unknown");
}

static void print_uplink(const struct device *device)
{
	printf("  Uplink     %s ", bus_type(device));
	print_link(&device->link);
	printf(", maximum ");
	print_link(&device->max_link);
	printf("\n");
	if (!limits_port(device))
		return;
	printf("  Warning    the uplink cannot carry the port's %g Gb/s", device->rate);
	if (bandwidth(&device->link) < bandwidth(&device->max_link))
		printf(": try a faster or wider slot");
	printf("\n");
}

static void print_port(const struct device *device)
{
	unsigned int mtu = path_mtu(device);

	printf("  Port       %s (%s), %g Gb/s, ", or_unknown(device->state),
	       or_unknown(device->phys_state), device->rate);
	if (mtu)
		printf("RDMA MTU %u\n", mtu);
	else
		printf("RDMA MTU unknown\n");

	printf("  Netdev     %s", *device->netdev ? device->netdev : "none here");
	if (device->netdev_mtu)
		printf(", MTU %u", device->netdev_mtu);
	else if (*device->netdev)
		printf(", in another network namespace");
	printf("\n");
}

static void print_device(const struct device *device)
{
	printf("%s: Yunsilicon %s%s at %s\n", device->name, or_unknown(device->board),
	       device->is_vf ? " virtual function" : "", device->pci_address);
	printf("  Hardware   type %s, revision %s\n", or_unknown(device->hca_type),
	       or_unknown(device->hw_rev));
	printf("  Firmware   %s\n", or_unknown(device->firmware));
	printf("  GUIDs      node %s, system image %s\n", or_unknown(device->node_guid),
	       or_unknown(device->sys_image_guid));
	if (*device->node_desc)
		printf("  Node       %s\n", device->node_desc);
	print_uplink(device);
	print_port(device);
}

/* Without the noise in a double's last digits */
static struct json_object *json_decimal(double value)
{
	char text[TEXT_SIZE];

	snprintf(text, sizeof(text), "%.12g", value);
	return json_object_new_double_s(value, text);
}

/* What is not known is null. */
static void add_number(struct json_object *object, const char *key, double value)
{
	json_object_object_add(object, key, value ? json_decimal(value) : NULL);
}

static void add_link(struct json_object *uplink, const char *key, const struct pcie_link *link)
{
	struct json_object *object = add_object(uplink, key);

	add_number(object, "speed_gts", link->gts);
	add_number(object, "width", link->width);
	add_number(object, "gbps", bandwidth(link));
}

static struct json_object *describe_device(const struct device *device)
{
	struct json_object *object = json_object_new_object(), *uplink, *port;
	struct json_object *counters = read_counters(device->name);

	add_text(object, "name", device->name);
	add_text(object, "pci_address", device->pci_address);
	add_flag(object, "virtual_function", device->is_vf);
	add_text(object, "board_id", device->board);
	add_text(object, "hca_type", device->hca_type);
	add_text(object, "hw_rev", device->hw_rev);
	add_text(object, "fw_ver", device->firmware);
	add_text(object, "node_guid", device->node_guid);
	add_text(object, "sys_image_guid", device->sys_image_guid);
	add_text(object, "node_desc", device->node_desc);

	uplink = add_object(object, "uplink");
	add_text(uplink, "bus", bus_type(device));
	add_link(uplink, "current", &device->link);
	add_link(uplink, "maximum", &device->max_link);
	add_flag(uplink, "limits_port", limits_port(device));

	port = add_object(object, "port");
	add_text(port, "state", device->state);
	add_text(port, "phys_state", device->phys_state);
	add_number(port, "rate_gbps", device->rate);
	add_number(port, "mtu", path_mtu(device));
	add_text(port, "netdev", device->netdev);
	add_number(port, "netdev_mtu", device->netdev_mtu);

	add_standard_counters(device->name, counters);
	json_object_object_add(object, "counters", counters);
	return object;
}

static void print_json(const struct device *devices, size_t count)
{
	struct json_object *list = json_object_new_array();

	for (size_t i = 0; i < count; i++)
		json_object_array_add(list, describe_device(&devices[i]));
	print_json_document(list);
}

int show_summary(const struct device *devices, size_t count, const struct options *options)
{
	if (options->json) {
		print_json(devices, count);
		return EXIT_SUCCESS;
	}
	for (size_t i = 0; i < count; i++) {
		if (i)
			printf("\n");
		print_device(&devices[i]);
	}
	return EXIT_SUCCESS;
}
