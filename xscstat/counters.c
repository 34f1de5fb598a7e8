// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A port's counters, over netlink: unlike sysfs it gives one snapshot, has the
 * optional counters, and works in every network namespace.
 */
#include <errno.h>
#include <libmnl/libmnl.h>
#include <rdma/rdma_netlink.h>
#include <stdlib.h>
#include <string.h>

#include "xscstat.h"

#define MESSAGE_SIZE	32768

struct lookup {
	const char *name;
	__u32 index;
	bool found;
};

static const struct nlattr *find_attribute(const void *payload, size_t size, __u16 type)
{
	const struct nlattr *attr;

	mnl_attr_for_each_payload(payload, size)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

static const struct nlattr *in_message(const struct nlmsghdr *message, __u16 type)
{
	return find_attribute(mnl_nlmsg_get_payload(message), mnl_nlmsg_get_payload_len(message),
			      type);
}

static const struct nlattr *in_nest(const struct nlattr *nest, __u16 type)
{
	return find_attribute(mnl_attr_get_payload(nest), mnl_attr_get_payload_len(nest), type);
}

static int match_device(const struct nlmsghdr *message, void *data)
{
	const struct nlattr *index = in_message(message, RDMA_NLDEV_ATTR_DEV_INDEX);
	const struct nlattr *name = in_message(message, RDMA_NLDEV_ATTR_DEV_NAME);
	struct lookup *lookup = data;

	if (index && name && !strcmp(mnl_attr_get_str(name), lookup->name)) {
		lookup->index = mnl_attr_get_u32(index);
		lookup->found = true;
	}
	return MNL_CB_OK;
}

static int collect_counters(const struct nlmsghdr *message, void *counters)
{
	const struct nlattr *table = in_message(message, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	const struct nlattr *entry, *name, *value;

	if (!table)
		return MNL_CB_STOP;
	mnl_attr_for_each_nested(entry, table) {
		name = in_nest(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME);
		value = in_nest(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE);
		if (name && value)
			json_object_object_add(counters, mnl_attr_get_str(name),
					       json_object_new_uint64(mnl_attr_get_u64(value)));
	}
	return MNL_CB_STOP;
}

static struct nlmsghdr *start_request(void *buffer, unsigned int command, __u16 flags)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);

	request->nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command);
	request->nlmsg_flags = NLM_F_REQUEST | flags;
	return request;
}

/* The replies overwrite the request, which is at the start of a whole buffer. */
static bool exchange(struct mnl_socket *socket, struct nlmsghdr *buffer, mnl_cb_t parse, void *data)
{
	ssize_t result = mnl_socket_sendto(socket, buffer, buffer->nlmsg_len);

	while (result > 0) {
		result = mnl_socket_recvfrom(socket, buffer, MESSAGE_SIZE);
		if (result > 0)
			result = mnl_cb_run(buffer, result, 0, 0, parse, data);
	}
	return result == MNL_CB_STOP;
}

/* A reset gives the device a new index, so it is looked up every time. */
static bool query(struct mnl_socket *socket, const char *device, struct json_object *counters)
{
	static __u32 buffer[MESSAGE_SIZE / sizeof(__u32)];
	struct lookup lookup = { .name = device };
	struct nlmsghdr *request;

	request = start_request(buffer, RDMA_NLDEV_CMD_GET, NLM_F_DUMP);
	if (!exchange(socket, request, match_device, &lookup))
		return false;
	if (!lookup.found) {
		errno = ENODEV;
		return false;
	}

	request = start_request(buffer, RDMA_NLDEV_CMD_STAT_GET, 0);
	mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, lookup.index);
	mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_PORT_INDEX, 1);
	return exchange(socket, request, collect_counters, counters);
}

/* The faults of the link itself, which only the standard directory has. */
static void add_link_counters(const char *device, struct json_object *counters)
{
	static const char *const paths[] = {
		"ports/1/counters/link_downed",
		"ports/1/counters/port_rcv_errors",
	};
	char text[TEXT_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		if (read_attribute(device, paths[i], text))
			json_object_object_add(counters, basename(paths[i]),
					       json_object_new_uint64(strtoull(text, NULL, 10)));
}

struct json_object *read_counters(const char *device)
{
	struct mnl_socket *socket = mnl_socket_open(NETLINK_RDMA);
	struct json_object *counters;
	bool answered;
	int error;

	if (!socket)
		return NULL;
	counters = json_object_new_object();
	answered = query(socket, device, counters);
	error = errno;
	mnl_socket_close(socket);
	if (!answered) {
		json_object_put(counters);
		errno = error;
		return NULL;
	}
	add_link_counters(device, counters);
	return counters;
}
