// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A port's counters and QPs, over netlink: unlike sysfs it gives one snapshot, has the
 * optional counters, and works in every network namespace.
 */
#include <errno.h>
#include <infiniband/verbs.h>
#include <rdma/rdma_netlink.h>
#include <stdlib.h>
#include <string.h>

#include "netlink.h"
#include "rdma.h"

struct lookup {
	const char *name;
	__u32 index;
	bool found;
};

/* A dump of resources: a table of entries in each message */
struct dump {
	__u16 table;
	void (*parse)(const struct nlattr *entry, void *data);
	void *data;
	int empty_messages;
};

static bool ask_rdma(struct nlmsghdr *request, mnl_cb_t parse, void *data)
{
	return request && ask(THIS_NAMESPACE, NETLINK_RDMA, request, parse, data);
}

static int match_device(const struct nlmsghdr *message, void *data)
{
	struct lookup *lookup = data;
	char name[TEXT_SIZE];

	copy_text(name, in_message(message, 0, RDMA_NLDEV_ATTR_DEV_NAME));
	if (!strcmp(name, lookup->name)) {
		lookup->index = number_in(in_message(message, 0, RDMA_NLDEV_ATTR_DEV_INDEX));
		lookup->found = true;
	}
	return MNL_CB_OK;
}

/* A reset gives the device a new index, so it is looked up every time. NULL if it has none. */
static struct nlmsghdr *start_port_request(const char *device, unsigned int command, __u16 flags)
{
	struct lookup lookup = { .name = device };
	struct nlmsghdr *request;

	request = start_request(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_GET), NLM_F_DUMP);
	if (!ask_rdma(request, match_device, &lookup))
		return NULL;
	if (!lookup.found) {
		errno = ENODEV;
		return NULL;
	}

	request = start_request(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), flags);
	mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, lookup.index);
	mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_PORT_INDEX, 1);
	return request;
}

static struct nlmsghdr *start_binding_request(const char *device, __u16 flags)
{
	struct nlmsghdr *request = start_port_request(device, RDMA_NLDEV_CMD_STAT_GET, flags);

	if (request)
		mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_STAT_RES, RDMA_NLDEV_ATTR_RES_QP);
	return request;
}

static void add_counters(const struct nlattr *table, struct json_object *counters)
{
	const struct nlattr *entry;
	char name[TEXT_SIZE];

	if (!table)
		return;
	mnl_attr_for_each_nested(entry, table) {
		copy_text(name, in_nest(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME));
		add_count(counters, name,
			  number_in(in_nest(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE)));
	}
}

static int parse_counters(const struct nlmsghdr *message, void *counters)
{
	add_counters(in_message(message, 0, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS), counters);
	return MNL_CB_OK;
}

struct json_object *read_counters(const char *device)
{
	struct json_object *counters = json_object_new_object();

	if (ask_rdma(start_port_request(device, RDMA_NLDEV_CMD_STAT_GET, 0), parse_counters,
		     counters))
		return counters;
	json_object_put(counters);
	return NULL;
}

/* For an entry that fits no message, the kernel sends empty ones for ever. */
static int parse_dump(const struct nlmsghdr *message, void *data)
{
	struct dump *dump = data;
	const struct nlattr *table = in_message(message, 0, dump->table), *entry;

	dump->empty_messages++;
	if (table) {
		mnl_attr_for_each_nested(entry, table) {
			dump->parse(entry, dump->data);
			dump->empty_messages = 0;
		}
	}
	/* The first message is short, and one can be empty because its entries have just gone. */
	if (dump->empty_messages < 10)
		return MNL_CB_OK;
	errno = EMSGSIZE;
	return MNL_CB_ERROR;
}

static void parse_detail(struct qp *qp, const char *name, const struct nlattr *value)
{
	if (!strcmp(name, "peer")) {
		copy_text(qp->peer, value);
	} else if (!strcmp(name, "dscp")) {
		qp->on_wire = true;
		qp->dscp = number_in(value);
	} else if (!strcmp(name, "pcp")) {
		qp->tagged = true;
		qp->pcp = number_in(value);
	} else if (!strcmp(name, "cntn")) {
		qp->bound = true;
		qp->set = number_in(value);
	} else if (!strcmp(name, "qp_bytes")) {
		qp->bytes = number_in(value);
	}
}

/* The driver's details are a name, a value, a name and so on. */
static void parse_details(struct qp *qp, const struct nlattr *details)
{
	char name[TEXT_SIZE] = "";
	const struct nlattr *attr;

	mnl_attr_for_each_nested(attr, details) {
		if (mnl_attr_get_type(attr) == RDMA_NLDEV_ATTR_PAD ||
		    mnl_attr_get_type(attr) == RDMA_NLDEV_ATTR_DRIVER_PRINT_TYPE)
			continue;
		if (*name) {
			parse_detail(qp, name, attr);
			*name = '\0';
		} else {
			copy_text(name, attr);
		}
	}
}

static void parse_qp(const struct nlattr *entry, void *data)
{
	const struct nlattr *details = in_nest(entry, RDMA_NLDEV_ATTR_DRIVER);
	__u8 type = number_in(in_nest(entry, RDMA_NLDEV_ATTR_RES_TYPE));
	struct qp qp = {
		.number = number_in(in_nest(entry, RDMA_NLDEV_ATTR_RES_LQPN)),
		.thread = number_in(in_nest(entry, RDMA_NLDEV_ATTR_RES_PID)),
		.peer_number = number_in(in_nest(entry, RDMA_NLDEV_ATTR_RES_RQPN)),
		.is_ud = type == IBV_QPT_UD,
	};
	struct qps *qps = data;

	copy_text(qp.module, in_nest(entry, RDMA_NLDEV_ATTR_RES_KERN_NAME));
	if ((type != IBV_QPT_RC && type != IBV_QPT_UD) || !strcmp(qp.module, "xsc_ib"))
		return;
	if (details)
		parse_details(&qp, details);
	APPEND(qps->all, qps->count, qp);
}

bool read_qps(const char *device, struct qps *qps)
{
	struct dump dump = { .table = RDMA_NLDEV_ATTR_RES_QP, .parse = parse_qp, .data = qps };

	*qps = (struct qps){};
	if (ask_rdma(start_port_request(device, RDMA_NLDEV_CMD_RES_QP_GET, NLM_F_DUMP), parse_dump,
		     &dump))
		return true;
	qps->count = 0;
	return false;
}

static void parse_counter_set(const struct nlattr *entry, void *data)
{
	struct json_object *counters = json_object_new_object();
	struct counter_set set = {
		.id = number_in(in_nest(entry, RDMA_NLDEV_ATTR_STAT_COUNTER_ID)),
		.thread = number_in(in_nest(entry, RDMA_NLDEV_ATTR_RES_PID)),
		.manual = number_in(in_nest(entry, RDMA_NLDEV_ATTR_STAT_MODE)) ==
			  RDMA_COUNTER_MODE_MANUAL,
	};
	struct counter_sets *sets = data;

	add_counters(in_nest(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS), counters);
	set.bytes = value_of(counters, "qp_bytes");
	json_object_put(counters);

	/* A set that is ending has no QPs, and reads 0. A dump may also repeat an entry. */
	if (in_nest(in_nest(entry, RDMA_NLDEV_ATTR_RES_QP), RDMA_NLDEV_ATTR_RES_QP_ENTRY) &&
	    (!sets->count || set.id > sets->all[sets->count - 1].id))
		APPEND(sets->all, sets->count, set);
}

bool read_counter_sets(const char *device, struct counter_sets *sets)
{
	struct dump dump = {
		.table = RDMA_NLDEV_ATTR_STAT_COUNTER,
		.parse = parse_counter_set,
		.data = sets,
	};

	*sets = (struct counter_sets){};
	if (ask_rdma(start_binding_request(device, NLM_F_DUMP), parse_dump, &dump))
		return true;
	sets->count = 0;
	return false;
}

static int parse_mode(const struct nlmsghdr *message, void *mode)
{
	*(int *)mode = number_in(in_message(message, 0, RDMA_NLDEV_ATTR_STAT_MODE));
	return MNL_CB_OK;
}

int read_binding_mode(const char *device)
{
	struct nlmsghdr *request = start_binding_request(device, 0);
	int mode = -1;

	if (request)
		mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_STAT_MODE, 0);
	ask_rdma(request, parse_mode, &mode);
	return mode;
}
