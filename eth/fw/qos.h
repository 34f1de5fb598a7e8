/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Firmware commands for a port's priorities, from its PF. All may sleep. */
#ifndef XSC_QOS_H
#define XSC_QOS_H

#include <linux/xsc/command.h>

/* Priority n is always traffic class n. */
#define XSC_PRIORITIES	8
#define XSC_DSCPS	64

struct xsc_scheduler {
	u8 strict;			/* bitmap */
	u8 weights[XSC_PRIORITIES];	/* of those that are not strict */
};

int xsc_eth_get_scheduler(struct xsc_device *xdev,
			  struct xsc_scheduler *scheduler);
int xsc_eth_set_scheduler(struct xsc_device *xdev,
			  const struct xsc_scheduler *scheduler);

/* @lossless is a bitmap of priorities. Draining them can take seconds. */
int xsc_eth_get_pfc(struct xsc_device *xdev, u8 *lossless);
int xsc_eth_set_pfc(struct xsc_device *xdev, u8 lossless);

int xsc_eth_get_max_lossless(struct xsc_device *xdev, u8 lossless, u8 *max);

/* The most that each priority may send, or 0 for no limit */
#define XSC_RATE_UNIT_KBPS	16

int xsc_eth_get_rates(struct xsc_device *xdev, u32 rates[XSC_PRIORITIES]);
int xsc_eth_set_rates(struct xsc_device *xdev, const u32 rates[XSC_PRIORITIES]);

/* Stops the port's pause frames once it has sent them for a whole period. */
struct xsc_watchdog {
	bool on;
	u32 period_us;
};

#define XSC_MAX_WATCHDOG_US	4000000

int xsc_eth_get_watchdog(struct xsc_device *xdev,
			 struct xsc_watchdog *watchdog);
int xsc_eth_set_watchdog(struct xsc_device *xdev,
			 const struct xsc_watchdog *watchdog);

/* Whether LLDP is left to the host, and not to firmware's own agent. */
int xsc_eth_get_lldp_owner(struct xsc_device *xdev, bool *host);
int xsc_eth_set_lldp_owner(struct xsc_device *xdev, bool host);

/* Whether a frame's priority comes from its VLAN tag, and not from its DSCP. */
int xsc_eth_get_trust(struct xsc_device *xdev, bool *pcp);
int xsc_eth_set_trust(struct xsc_device *xdev, bool pcp);

int xsc_eth_get_dscp_map(struct xsc_device *xdev, u8 priorities[XSC_DSCPS]);
int xsc_eth_map_dscp(struct xsc_device *xdev, u8 dscp, u8 priority);

#endif
