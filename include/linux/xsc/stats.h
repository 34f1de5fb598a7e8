/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The card's counters, as totals that only rise while the PCI function is
 * bound. Every reader goes through the one cache behind xsc_stats_read().
 */
#ifndef XSC_STATS_H
#define XSC_STATS_H

#include <linux/jiffies.h>
#include <linux/xsc/device.h>

enum xsc_counter {
#define XSC_COUNTER(name, ...) XSC_COUNTER_##name,
#include <linux/xsc/counter_table.h>
	XSC_COUNTERS
};

/* Arrays of counters are arrays of u8. */
static_assert(XSC_COUNTERS <= U8_MAX);

enum xsc_counter_list {
	XSC_LIST_DEVICE,	/* hw_counters of the device and its port */
	XSC_LIST_PORT,		/* what the port has besides */
	XSC_LIST_OPTIONAL,	/* see xsc_stats_watch_optional() */
	XSC_LIST_ETHTOOL,
	XSC_LIST_RAW,		/* debugfs */
	XSC_LIST_RAW_GLOBAL,
};

/* A set of queries that are refreshed together. */
enum xsc_snapshot {
	XSC_SNAPSHOT_RDMA,	/* all that xsc_ib and debugfs show */
	XSC_SNAPSHOT_ETH,	/* all that ethtool shows */
	XSC_SNAPSHOT_DROPS,	/* the card's part of the netdev statistics */
	XSC_SNAPSHOTS
};

/* For readers that have no lifespan file. */
#define XSC_STATS_LIFESPAN	msecs_to_jiffies(10)

const char *xsc_counter_name(enum xsc_counter counter);

/*
 * Whether this function supplies a counter, and those of a list that it does,
 * in firmware's order. The answers hold while an auxiliary driver is bound.
 */
bool xsc_stats_has(struct xsc_device *xdev, enum xsc_counter counter);
unsigned int xsc_stats_list(struct xsc_device *xdev, enum xsc_counter_list list,
			    u8 *counters);

void xsc_stats_read(struct xsc_device *xdev, enum xsc_snapshot snapshot,
		    unsigned long lifespan, const u8 *counters,
		    unsigned int count, u64 *values);

/* Adds to a counter that the driver keeps, from any context. */
void xsc_stats_add(struct xsc_device *xdev, enum xsc_counter counter,
		   u64 amount);

static inline void xsc_stats_count(struct xsc_device *xdev,
				   enum xsc_counter counter)
{
	xsc_stats_add(xdev, counter, 1);
}

/* The optional counters are read from firmware only while this is on. */
void xsc_stats_watch_optional(struct xsc_device *xdev, bool on);

#endif
