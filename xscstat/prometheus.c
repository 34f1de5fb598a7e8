// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* --prometheus: the text format, in which all samples of one metric stand together. */
#include <ctype.h>
#include <rdma/rdma_netlink.h>
#include <stdlib.h>
#include <string.h>

#include "devlink.h"
#include "netdev.h"
#include "rdma.h"

struct description {
	const char *name;	/* with N for the digit of a priority */
	const char *scope;
	const char *help;
};

/* From the manual's tables, so that the two cannot differ */
static const struct description descriptions[] = {
#include "help.inc"
};

static const struct description of_netdev = {
	NULL, "function", "A count that the Ethernet driver keeps, as in ethtool -S.",
};

/* Returns the metric's array of samples. */
static struct json_object *find_metric(struct json_object *metrics, const char *name,
				       const char *type, const char *help)
{
	struct json_object *metric = json_object_object_get(metrics, name);

	if (metric)
		return json_object_object_get(metric, "samples");
	metric = add_object(metrics, name);
	add_text(metric, "type", type);
	add_text(metric, "help", help);
	return add_array(metric, "samples");
}

/* Returns the sample's labels, for the caller to add to. */
static struct json_object *add_sample(struct json_object *samples, const struct device *device,
				      __u64 value)
{
	struct json_object *sample = append_object(samples), *labels = add_object(sample, "labels");

	add_count(sample, "value", value);
	add_text(labels, "device", device->has_rdma ? device->name : NULL);
	add_text(labels, "pci_address", device->pci_address);
	return labels;
}

static const struct description *describe_counter(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(descriptions); i++)
		if (!strcmp(descriptions[i].name, name))
			return &descriptions[i];
	return &of_netdev;
}

/* The digit of a name such as rx_prio3_bytes becomes a label. */
static void add_counter(struct json_object *metrics, const struct device *device, const char *name,
			__u64 value)
{
	char *metric = format("xsc_%s_total", name), *general = format("%s", name);
	char *digit = strstr(general, "_prio"), priority[2] = "";
	const struct description *description;
	struct json_object *labels;
	const char *scope;

	if (digit && isdigit(digit[strlen("_prio")])) {
		digit += strlen("_prio");
		*priority = *digit;
		*digit = 'N';
		free(metric);
		metric = format("xsc_%.*s%s_total", (int)(digit - general), general, digit + 1);
	}
	description = describe_counter(general);
	scope = device->is_vf ? "function" : description->scope;

	labels = add_sample(find_metric(metrics, metric, "counter", description->help), device,
			    value);
	add_text(labels, "scope", scope);
	add_text(labels, "priority", priority);
	free(general);
	free(metric);
}

static void add_outcome(struct json_object *metrics, const struct device *device,
			const char *source, bool success)
{
	struct json_object *samples = find_metric(metrics, "xsc_read_success", "gauge",
						  "Whether this source of counters could be read.");

	add_text(add_sample(samples, device, success), "source", source);
}

/* The core names no owner for a set that was bound by hand. Returns 0 if it has several. */
static __u32 thread_of_set(const struct counter_set *set, const struct qps *qps)
{
	__u32 thread = set->thread;

	for (const struct qp *qp = qps->all; set->manual && qp < qps->all + qps->count; qp++) {
		if (qp->set != set->id)
			continue;
		if (thread && thread != qp->thread)
			return 0;
		thread = qp->thread;
	}
	return thread;
}

static void add_counter_sets(struct json_object *metrics, const struct device *device)
{
	struct counter_sets sets;
	struct qps qps = {};

	add_outcome(metrics, device, "counter_sets", read_counter_sets(device->name, &sets));
	if (sets.count && read_binding_mode(device->name) == RDMA_COUNTER_MODE_MANUAL)
		read_qps(device->name, &qps);
	for (const struct counter_set *set = sets.all; set < sets.all + sets.count; set++) {
		struct process owner = process_of(thread_of_set(set, &qps));
		struct json_object *samples, *labels;

		samples = find_metric(metrics, "xsc_qp_set_bytes_total", "counter",
				      "Bytes sent by the QPs of one set of rdma statistic qp.");
		labels = add_sample(samples, device, set->bytes);
		add_count(labels, "cntn", set->id);
		if (owner.pid)
			add_count(labels, "pid", owner.pid);
		add_text(labels, "command", owner.command);
		add_text(labels, "user", owner.user);
	}
	free(sets.all);
	free(qps.all);
}

static void add_identity(struct json_object *metrics, const struct device *device)
{
	struct json_object *samples = find_metric(metrics, "xsc_info", "gauge",
						  "The identity of a device. Always 1.");
	struct json_object *labels = add_sample(samples, device, 1);

	add_text(labels, "netdev", device->netdev);
	add_text(labels, "board_id", device->board);
	add_text(labels, "fw_ver", device->firmware);
	add_text(labels, "node_guid", device->node_guid);
	add_text(labels, "sys_image_guid", device->sys_image_guid);
	add_text(labels, "node_desc", device->node_desc);
}

static void add_device(struct json_object *metrics, const struct device *device)
{
	struct json_object *counters = device->has_rdma ? read_counters(device->name) : NULL;
	struct netdev netdev;
	bool healthy = true;

	add_identity(metrics, device);
	/* A failed card that is not yet being reset still gives its last values. */
	read_health(device->pci_address, "fw", &healthy);
	add_outcome(metrics, device, "rdma", counters && healthy);
	counters = counters ?: json_object_new_object();
	add_outcome(metrics, device, "ethtool", find_netdev(device->pci_address, &netdev) &&
		    add_ethtool_counters(&netdev, counters));
	free(netdev.uppers);

	json_object_object_foreach(counters, name, value)
		add_counter(metrics, device, name, json_object_get_uint64(value));
	if (has_counter(counters, "qp_bytes"))
		add_counter_sets(metrics, device);
	json_object_put(counters);
}

/* All text is printable by now, so only these two characters need care. */
static void print_labels(struct json_object *labels)
{
	char separator = '{';

	json_object_object_foreach(labels, name, value) {
		if (!value)
			continue;
		printf("%c%s=\"", separator, name);
		for (const char *text = json_object_get_string(value); *text; text++)
			printf("%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
		putchar('"');
		separator = ',';
	}
	putchar('}');
}

static void print_metric(const char *name, struct json_object *metric)
{
	struct json_object *samples = json_object_object_get(metric, "samples");
	struct json_object *help = json_object_object_get(metric, "help");
	struct json_object *type = json_object_object_get(metric, "type");

	printf("# HELP %s %s\n", name, json_object_get_string(help));
	printf("# TYPE %s %s\n", name, json_object_get_string(type));
	for (size_t i = 0; i < json_object_array_length(samples); i++) {
		struct json_object *sample = json_object_array_get_idx(samples, i);

		fputs(name, stdout);
		print_labels(json_object_object_get(sample, "labels"));
		printf(" %llu\n", value_of(sample, "value"));
	}
}

int show_metrics(const struct device *devices, size_t count, const struct options *options)
{
	struct json_object *metrics = json_object_new_object();

	for (size_t i = 0; i < count; i++)
		add_device(metrics, &devices[i]);
	json_object_object_foreach(metrics, name, metric)
		print_metric(name, metric);
	json_object_put(metrics);
	return EXIT_SUCCESS;
}
