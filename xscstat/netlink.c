// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What all of the netlink families share. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/genetlink.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "netlink.h"

/* The most that the kernel puts into one part of a dump */
#define MESSAGE_SIZE	32768

static __u32 buffer[MESSAGE_SIZE / sizeof(__u32)];

static bool enter_namespace(const char *path)
{
	int file = open(path, O_RDONLY | O_CLOEXEC);
	bool entered;

	if (file < 0)
		return false;
	entered = !setns(file, CLONE_NEWNET);
	close(file);
	return entered;
}

int socket_in(const char *namespace, int bus)
{
	static int home = -1;
	int result;

	if (*namespace) {
		if (home < 0)
			home = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
		if (home < 0 || !enter_namespace(namespace))
			return -1;
	}
	result = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, bus);
	if (*namespace && setns(home, CLONE_NEWNET))
		err(EXIT_FAILURE, "cannot return from the network namespace %s", namespace);
	return result;
}

struct nlmsghdr *start_request(__u16 type, __u16 flags)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(memset(buffer, 0, sizeof(buffer)));

	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	return request;
}

static struct nlmsghdr *start_for_family(__u16 family, __u8 command, __u16 flags)
{
	struct nlmsghdr *request = start_request(family, flags);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	header->cmd = command;
	header->version = 1;
	return request;
}

static int parse_family(const struct nlmsghdr *message, void *id)
{
	*(__u16 *)id = number_in(in_message(message, GENL_HDRLEN, CTRL_ATTR_FAMILY_ID));
	return MNL_CB_OK;
}

/* For a family that the kernel lacks, it gives a request that the kernel will refuse. */
struct nlmsghdr *start_generic_request(const char *family, __u8 command, __u16 flags)
{
	struct nlmsghdr *request = start_for_family(GENL_ID_CTRL, CTRL_CMD_GETFAMILY, 0);
	__u16 id = UINT16_MAX;

	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, family);
	ask(THIS_NAMESPACE, NETLINK_GENERIC, request, parse_family, &id);
	return start_for_family(id, command, flags);
}

/* libmnl would overlook the error with which a dump can end. */
static int parse_end(const struct nlmsghdr *message, void *data)
{
	const int *error = mnl_nlmsg_get_payload(message);

	if (mnl_nlmsg_get_payload_len(message) < sizeof(*error) || *error >= 0)
		return MNL_CB_STOP;
	errno = -*error;
	return MNL_CB_ERROR;
}

bool ask(const char *namespace, int bus, struct nlmsghdr *request, mnl_cb_t parse, void *data)
{
	static const mnl_cb_t ends[] = { [NLMSG_ERROR] = parse_end, [NLMSG_DONE] = parse_end };
	int link = socket_in(namespace, bus), error;
	ssize_t result;

	if (link < 0)
		return false;
	result = send(link, request, request->nlmsg_len, 0);
	while (result > 0) {
		result = recv(link, buffer, sizeof(buffer), 0);
		if (result > 0)
			result = mnl_cb_run2(buffer, result, 0, 0, parse, data, ends,
					     ARRAY_SIZE(ends));
	}
	error = errno;
	close(link);
	errno = error;
	return result == MNL_CB_STOP;
}

const struct nlattr *in_message(const struct nlmsghdr *message, size_t header, __u16 type)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, message, header)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

const struct nlattr *in_nest(const struct nlattr *nest, __u16 type)
{
	const struct nlattr *attr;

	if (!nest)
		return NULL;
	mnl_attr_for_each_nested(attr, nest)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

__u64 number_in(const struct nlattr *attr)
{
	switch (attr ? mnl_attr_get_payload_len(attr) : 0) {
	case sizeof(__u8):
		return mnl_attr_get_u8(attr);
	case sizeof(__u16):
		return mnl_attr_get_u16(attr);
	case sizeof(__u32):
		return mnl_attr_get_u32(attr);
	case sizeof(__u64):
		return mnl_attr_get_u64(attr);
	default:
		return 0;
	}
}

void copy_text(char *text, const struct nlattr *attr)
{
	snprintf(text, TEXT_SIZE, "%s", attr ? mnl_attr_get_str(attr) : "");
	make_printable(text);
}
