/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef XSCSTAT_H
#define XSCSTAT_H

#include <json.h>
#include <linux/types.h>
#include <stdbool.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

/* Holds node_desc, the longest thing that we read. */
#define TEXT_SIZE	80

struct pcie_link {
	double gts;		/* 0 if not known */
	unsigned int width;
};

/* Text is printable UTF-8, and empty if it could not be read. */
struct device {
	char name[TEXT_SIZE];
	char board[TEXT_SIZE];
	char hca_type[TEXT_SIZE];
	char hw_rev[TEXT_SIZE];
	char firmware[TEXT_SIZE];
	char node_guid[TEXT_SIZE];
	char sys_image_guid[TEXT_SIZE];
	char node_desc[TEXT_SIZE];

	char pci_address[TEXT_SIZE];
	bool is_vf;
	bool is_pcie;
	struct pcie_link link;
	struct pcie_link max_link;

	char state[TEXT_SIZE];
	char phys_state[TEXT_SIZE];
	double rate;		/* Gb/s */
	char netdev[TEXT_SIZE];
	unsigned int netdev_mtu;	/* 0 if the netdev is in another namespace */
};

struct options {
	bool json;
	bool watch;
	bool unicode;
	double interval;	/* seconds */
	unsigned long count;	/* 0 for no end */
};

/* main.c: exits if any output was lost */
void flush_output(void);

/* device.c */
size_t find_devices(struct device **devices);
bool read_attribute(const char *device, const char *path, char *text);
unsigned int path_mtu(const struct device *device);

/* counters.c: an object of names and totals, or NULL with errno set */
struct json_object *read_counters(const char *device);

/* meanings.c: NULL for a counter whose rise is no cause for concern */
const char *counter_meaning(const char *name);

/* summary.c */
void show_summary(const struct device *devices, size_t count, const struct options *options);

/* watch.c */
void watch(const struct device *devices, size_t count, const struct options *options);

#endif
