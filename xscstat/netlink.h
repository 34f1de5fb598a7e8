/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef XSCSTAT_NETLINK_H
#define XSCSTAT_NETLINK_H

#include <libmnl/libmnl.h>

#include "xscstat.h"

#define THIS_NAMESPACE	""

/* A socket in the network namespace that has this path, or -1 with errno set. */
int socket_in(const char *namespace, int bus);

/* There is one request at a time, and the replies overwrite it. */
struct nlmsghdr *start_request(__u16 type, __u16 flags);
struct nlmsghdr *start_generic_request(const char *family, __u8 command, __u16 flags);

/* Gives each reply to @parse. Returns false with errno set if the kernel refuses. */
bool ask(const char *namespace, int bus, struct nlmsghdr *request, mnl_cb_t parse, void *data);

/* These give NULL for an attribute that is not there, and take NULL for the nest. */
const struct nlattr *in_message(const struct nlmsghdr *message, size_t header, __u16 type);
const struct nlattr *in_nest(const struct nlattr *nest, __u16 type);

/* An integer of any width, or 0 for NULL. */
__u64 number_in(const struct nlattr *attr);

/* Leaves @text, of TEXT_SIZE, printable, and empty for NULL. */
void copy_text(char *text, const struct nlattr *attr);

#endif
