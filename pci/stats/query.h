/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Firmware's statistics commands, and the totals of their replies. */
#ifndef XSC_STATS_QUERY_H
#define XSC_STATS_QUERY_H

#include <linux/xsc/stats.h>

#include "../mailbox/mailbox.h"

#define XSC_STATS_MAX_REQUEST	16
#define XSC_STATS_MAX_REPLY	320

enum xsc_query_type {
	XSC_QUERY_RDMA,
	XSC_QUERY_GLOBAL,
	XSC_QUERY_CONGESTION,
	XSC_QUERY_ETH,
	XSC_QUERY_UNICAST,
	XSC_QUERY_FLAPS,
	XSC_QUERY_STORMS,
	XSC_QUERY_STORM_WARNINGS,
	XSC_QUERY_PRIORITY,
	XSC_QUERY_PFC,
	XSC_QUERY_DISCARDS,
	XSC_QUERIES,
	XSC_QUERY_NONE = XSC_QUERIES,
};

struct xsc_query {
	enum xsc_query_type type;
	struct xsc_command cmd;
	u8 request[XSC_STATS_MAX_REQUEST] __aligned(8);
	u8 reply[XSC_STATS_MAX_REPLY] __aligned(8);
	bool restarted;		/* no good reply since firmware started */
};

struct xsc_totals {
	DECLARE_BITMAP(supplied, XSC_COUNTERS);
	DECLARE_BITMAP(fallen, XSC_COUNTERS);	/* at the last reading */
	u64 reading[XSC_COUNTERS];	/* what firmware said last */
	u64 total[XSC_COUNTERS];
};

bool xsc_query_prepare(struct xsc_query *query, const struct xsc_device *xdev,
		       unsigned int fallbacks);
int xsc_query_decode(struct xsc_query *query, const struct xsc_device *xdev,
		     struct xsc_totals *totals);
unsigned int xsc_totals_list(const struct xsc_totals *totals,
			     const struct xsc_device *xdev,
			     enum xsc_counter_list list, u8 *counters);

#endif
