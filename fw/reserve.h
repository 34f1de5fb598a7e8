/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A small pool of PD or key numbers. A work item gets them from firmware ahead of need and
 * returns used ones, so that callers seldom wait. At rest it holds XSC_RESERVE_LEVEL.
 */
#ifndef XSC_RESERVE_H
#define XSC_RESERVE_H

#include <linux/kfifo.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#define XSC_RESERVE_LEVEL	8
#define XSC_RESERVE_MAX		32

struct xsc_device;

struct xsc_reserve_ops {
	int (*alloc)(struct xsc_device *xdev, u32 *number);
	void (*free)(struct xsc_device *xdev, u32 number);
	bool reusable;		/* a number can be used again without going back to firmware */
};

struct xsc_reserve {
	struct xsc_device *xdev;
	const struct xsc_reserve_ops *ops;
	struct delayed_work work;
	spinlock_t lock;	/* guards both queues */
	DECLARE_KFIFO(ready, u32, XSC_RESERVE_MAX);
	DECLARE_KFIFO(spent, u32, XSC_RESERVE_MAX);
};

void xsc_reserve_init(struct xsc_reserve *reserve, struct xsc_device *xdev,
		      const struct xsc_reserve_ops *ops);
void xsc_reserve_fill(struct xsc_reserve *reserve);
void xsc_reserve_empty(struct xsc_reserve *reserve);
int xsc_reserve_take(struct xsc_reserve *reserve, u32 *number);
void xsc_reserve_give(struct xsc_reserve *reserve, u32 number);

#endif
