/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A function's network interface, wherever it is. On failure each of these leaves errno set. */
#ifndef XSCSTAT_NETDEV_H
#define XSCSTAT_NETDEV_H

#include <limits.h>

#include "xscstat.h"

#define DSCPS	64

struct interface {
	char name[TEXT_SIZE];
	__u32 index;
	__u32 parent;		/* the index of what it is stacked on, in the same namespace */
	__u32 mtu;
	bool up;
	bool has_carrier;
	bool is_vlan;
};

struct netdev {
	char namespace[PATH_MAX];	/* a path, or THIS_NAMESPACE */
	struct interface own;
	struct interface *uppers;	/* its VLANs and macvlans that are up; free them */
	size_t upper_count;
};

struct link_reason {
	int state;		/* an enum ethtool_link_ext_state, or -1 if none is given */
	int substate;
};

struct priorities {
	__u8 lossless;		/* a bit for each priority */
	bool trusts_pcp;
	__u8 of_dscp[DSCPS];
};

/* ENODEV if it is nowhere, and EPERM if there are namespaces that the caller cannot enter. */
bool find_netdev(const char *pci_address, struct netdev *netdev);

struct link_reason read_link_reason(const struct netdev *netdev);
bool read_priorities(const struct netdev *netdev, struct priorities *priorities);

/* Adds what "ethtool -S" shows to an object of names and totals, unless it has the name. */
bool add_ethtool_counters(const struct netdev *netdev, struct json_object *counters);

#endif
