/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The card's tables, of which processes may fill only a part. */
#ifndef XSC_RESOURCES_H
#define XSC_RESOURCES_H

#include <linux/types.h>

struct xsc_device;

enum xsc_resource {
	XSC_RESOURCE_PAGE_TABLE,
	XSC_RESOURCE_KEYS,
	XSC_RESOURCE_PDS,
	XSC_RESOURCE_CQS,
	XSC_RESOURCE_QPS,
	XSC_RESOURCES
};

/*
 * A full table gives -ENOMEM, and is logged. The Ethernet port's queues are
 * not charged, since room for all of them is left out of the tables' sizes.
 */
int xsc_charge(struct xsc_device *xdev, enum xsc_resource kind, u32 count,
	       bool user);
void xsc_uncharge(struct xsc_device *xdev, enum xsc_resource kind, u32 count,
		  bool user);

/* What processes may have between them, and how much of that is left. */
u32 xsc_user_limit(struct xsc_device *xdev, enum xsc_resource kind);
u32 xsc_user_room(struct xsc_device *xdev, enum xsc_resource kind);

#endif
