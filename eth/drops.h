/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef XSC_DROPS_H
#define XSC_DROPS_H

#include <linux/netdevice.h>

struct xsc_eth;

struct xsc_drops {
	struct delayed_work work;
	unsigned long copied;	/* jiffies */
	atomic64_t crc_errors;
	atomic64_t missed;
};

void xsc_drops_start(struct xsc_eth *eth);
void xsc_drops_stop(struct xsc_eth *eth);
void xsc_add_drops(struct xsc_eth *eth, struct rtnl_link_stats64 *stats);

#endif
