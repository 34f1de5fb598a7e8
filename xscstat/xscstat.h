/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef XSCSTAT_H
#define XSCSTAT_H

#include <json.h>
#include <linux/types.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

#define APPEND(array, count, item) do {					\
	(array) = make_room(array, count, sizeof(*(array)));		\
	(array)[(count)++] = (item);					\
} while (0)

/* Holds node_desc, the longest thing that we read. */
#define TEXT_SIZE	80

#define PCI_DEVICES	"/sys/bus/pci/devices"

#define EXIT_USAGE	2
#define EXIT_UNCHECKED	3

struct pcie_link {
	double gts;		/* 0 if not known */
	unsigned int width;
};

/* Text is printable UTF-8, and empty if it could not be read. */
struct device {
	bool has_rdma;		/* if not, its name is its PCI address, and little else is known */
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
	bool unicode;
	double interval;	/* seconds */
	unsigned long count;	/* 0 for no end */
};

struct process {
	__u32 pid;
	char command[TEXT_SIZE];
	char user[TEXT_SIZE];
};

/* What a rise of a counter says. Only an error has a cure. */
struct meaning {
	const char *name;
	const char *meaning;
	const char *cure;
};

/* common.c: those that allocate exit if they cannot */
void *allocate(size_t size);
void *make_room(void *array, size_t count, size_t item_size);
char *format_list(const char *pattern, va_list arguments) __attribute__((format(printf, 1, 0)));
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
double now(void);
void sleep_for(double seconds);
void flush_output(void);
void make_printable(char *text);
bool read_text(char *text, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
struct process process_of(__u32 thread);

/* json.c */
void add_text(struct json_object *object, const char *key, const char *text);
void add_count(struct json_object *object, const char *key, __u64 count);
void add_flag(struct json_object *object, const char *key, bool flag);
struct json_object *add_object(struct json_object *parent, const char *key);
struct json_object *add_array(struct json_object *parent, const char *key);
struct json_object *append_object(struct json_object *array);
void print_json_line(struct json_object *object);
void print_json_document(struct json_object *object);
bool has_counter(struct json_object *counters, const char *name);
__u64 value_of(struct json_object *counters, const char *name);
__u64 rise_of(struct json_object *before, struct json_object *after, const char *name);

/* device.c */
size_t find_devices(struct device **devices);
size_t add_functions_without_rdma(struct device **devices, size_t count);
bool read_attribute(const char *device, const char *path, char *text);
bool read_name(char *text, const char *directory, const char *pattern);
void add_standard_counters(const char *device, struct json_object *counters);
unsigned int path_mtu(const struct device *device);
double bandwidth(const struct pcie_link *link);
bool limits_port(const struct device *device);

/* meanings.c: NULL for a counter whose rise is no cause for concern */
const struct meaning *counter_meaning(const char *name);

/* The views, each in its own file. They return the exit status. */
int show_summary(const struct device *devices, size_t count, const struct options *options);
int watch(const struct device *devices, size_t count, const struct options *options);
int show_top(const struct device *devices, size_t count, const struct options *options);
int check(const struct device *devices, size_t count, const struct options *options);
int show_metrics(const struct device *devices, size_t count, const struct options *options);

#endif
