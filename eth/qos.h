/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef XSC_ETH_QOS_H
#define XSC_ETH_QOS_H

#include <linux/ethtool.h>

#include "fw/qos.h"

struct xsc_eth;

/* In the order of restoring: firmware's LLDP agent could undo the others. */
enum xsc_qos_setting {
	XSC_QOS_LLDP,
	XSC_QOS_PFC,
	XSC_QOS_SCHEDULER,
	XSC_QOS_TRUST,
	XSC_QOS_RATES,
	XSC_QOS_WATCHDOG,
	XSC_QOS_SETTINGS
};

/* What the user has chosen. Other settings keep firmware's values. */
struct xsc_qos {
	unsigned long chosen;
	u8 lossless;
	struct xsc_scheduler scheduler;
	bool trust_pcp;
	u32 rates[XSC_PRIORITIES];
	struct xsc_watchdog watchdog;
	bool host_lldp;		/* known even if it was not chosen */
	DECLARE_BITMAP(chosen_dscps, XSC_DSCPS);
	u8 dscps[XSC_DSCPS];	/* their priorities */
	u8 max_lossless;	/* 0 until firmware has been asked */
};

/* @qos is eth->qos with @setting changed. It is kept if firmware takes it. */
int xsc_eth_choose_qos(struct xsc_eth *eth, const struct xsc_qos *qos,
		       enum xsc_qos_setting setting);
int xsc_eth_choose_dscp(struct xsc_eth *eth, u8 dscp, u8 priority);
int xsc_eth_restore_qos(struct xsc_eth *eth);

int xsc_eth_get_tunable(struct net_device *netdev,
			const struct ethtool_tunable *tunable, void *data);
int xsc_eth_set_tunable(struct net_device *netdev,
			const struct ethtool_tunable *tunable,
			const void *data);

#endif
