// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Usage: queue_statistic NETDEV NAME...
 *
 * Prints some of a netdev's queue statistics, summed over its queues. Neither ip nor ethtool can.
 */
#include <linux/genetlink.h>
#include <linux/netdev.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "lib/check.h"

static const char *const names[] = {
	[NETDEV_A_QSTATS_RX_PACKETS] = "rx-packets",
	[NETDEV_A_QSTATS_TX_PACKETS] = "tx-packets",
	[NETDEV_A_QSTATS_RX_CSUM_UNNECESSARY] = "rx-csum-unnecessary",
	[NETDEV_A_QSTATS_RX_CSUM_BAD] = "rx-csum-bad",
	[NETDEV_A_QSTATS_TX_HW_GSO_PACKETS] = "tx-hw-gso-packets",
};

static struct {
	struct nlmsghdr header;
	struct genlmsghdr generic;
	struct nlattr first;
	u8 rest[8192];
} message;

/* Sends one attribute, and leaves the first reply in the message. */
static void ask(u16 family, u16 flags, u8 command, u16 type, const void *value, size_t size)
{
	int netlink = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);
	u32 length = NLMSG_HDRLEN + GENL_HDRLEN + NLA_HDRLEN + NLA_ALIGN(size);

	message.header = (struct nlmsghdr){ length, family, NLM_F_REQUEST | flags, 0, 0 };
	message.generic = (struct genlmsghdr){ .cmd = command, .version = 1 };
	message.first = (struct nlattr){ NLA_HDRLEN + size, type };
	memcpy(message.rest, value, size);
	check_equal(send(netlink, &message, length, 0), length);
	check(recv(netlink, &message, sizeof(message), 0) > 0);
	check_equal(message.header.nlmsg_type, family);
}

static u64 number_in_reply(u16 type)
{
	u8 *next = (u8 *)&message.first;
	u64 number = 0;

	for (;;) {
		struct nlattr *attribute = (struct nlattr *)next;

		check(next < (u8 *)&message + message.header.nlmsg_len);
		if (attribute->nla_type == type) {
			memcpy(&number, attribute + 1, attribute->nla_len - NLA_HDRLEN);
			return number;
		}
		next += NLA_ALIGN(attribute->nla_len);
	}
}

static u16 type_named(const char *name)
{
	for (u16 type = 0;; type++) {
		check(type < ARRAY_SIZE(names));
		if (names[type] && !strcmp(names[type], name))
			return type;
	}
}

int main(int argc, char **argv)
{
	u32 index;

	check(argc > 2);
	index = if_nametoindex(argv[1]);
	check(index);
	ask(GENL_ID_CTRL, 0, CTRL_CMD_GETFAMILY, CTRL_ATTR_FAMILY_NAME, NETDEV_FAMILY_NAME,
	    sizeof(NETDEV_FAMILY_NAME));
	ask(number_in_reply(CTRL_ATTR_FAMILY_ID), NLM_F_DUMP, NETDEV_CMD_QSTATS_GET,
	    NETDEV_A_QSTATS_IFINDEX, &index, sizeof(index));
	for (int i = 2; i < argc; i++)
		printf("%llu%c", number_in_reply(type_named(argv[i])), i + 1 < argc ? ' ' : '\n');
	return 0;
}
