/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A function's statistics, which last from bind to unbind. */
#ifndef XSC_STATS_CACHE_H
#define XSC_STATS_CACHE_H

#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "query.h"

/* The counters that the drivers keep themselves end the table. */
#define XSC_FIRST_SW_COUNTER	XSC_COUNTER_stats_query_errors
#define XSC_SW_COUNTERS		(XSC_COUNTERS - XSC_FIRST_SW_COUNTER)

struct xsc_stats {
	struct xsc_device *xdev;
	struct delayed_work watch;
	atomic64_t software[XSC_SW_COUNTERS];

	struct mutex lock;		/* guards the rest, and a refresh */
	bool running;
	bool watching;
	unsigned long answered;		/* queries that have ever succeeded */
	unsigned long outstanding;	/* those that are in the mailbox */
	u64 refreshed[XSC_SNAPSHOTS];	/* jiffies_64 */
	struct xsc_query queries[XSC_QUERIES];
	struct xsc_totals totals;
};

void xsc_stats_init(struct xsc_device *xdev);
void xsc_stats_exit(struct xsc_device *xdev);

/* After each start of firmware, before the auxiliary drivers start. */
void xsc_stats_start(struct xsc_device *xdev);

/* After the auxiliary drivers have stopped, before the mailbox closes. */
void xsc_stats_stop(struct xsc_device *xdev);

#endif
