/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef XSC_ETH_STATS_H
#define XSC_ETH_STATS_H

#include <linux/ethtool.h>
#include <linux/netdevice.h>
#include <linux/u64_stats_sync.h>

struct xsc_eth;

/* What software counts for each channel. */
enum xsc_sw_stat {
	XSC_RX_PACKETS,
	XSC_RX_BYTES,
	XSC_RX_MULTICAST,
	XSC_RX_CSUM_UNNECESSARY,
	XSC_RX_CSUM_BAD,
	XSC_RX_ALLOC_FAIL,
	XSC_RX_ERRORS,
	XSC_TX_PACKETS,
	XSC_TX_BYTES,
	XSC_TX_TSO,
	XSC_TX_LINEARIZED,
	XSC_TX_DROPPED,
	XSC_TX_ERRORS,
	XSC_TX_SURPLUS,
	XSC_SW_STATS
};

struct xsc_sw_stats {
	u64_stats_t items[XSC_SW_STATS];
	struct u64_stats_sync syncp;
} ____cacheline_aligned_in_smp;

/*
 * The poll and the transmit path each write a set of their own, and so need no
 * lock. The sets outlast the queues, so that no count ever falls.
 */
struct xsc_channel_stats {
	struct xsc_sw_stats poll;
	struct xsc_sw_stats xmit;
};

/* The frames that the port has dropped, as firmware last reported them. */
struct xsc_drops {
	struct delayed_work work;
	unsigned long copied;	/* jiffies */
	atomic64_t crc_errors;
	atomic64_t missed;
};

static inline void xsc_eth_count(struct xsc_sw_stats *stats,
				 enum xsc_sw_stat item, u32 amount)
{
	u64_stats_update_begin(&stats->syncp);
	u64_stats_add(&stats->items[item], amount);
	u64_stats_update_end(&stats->syncp);
}

void xsc_eth_start_stats(struct xsc_eth *eth);
void xsc_eth_stop_stats(struct xsc_eth *eth);

extern const struct netdev_stat_ops xsc_eth_stat_ops;
void xsc_eth_get_stats64(struct net_device *netdev,
			 struct rtnl_link_stats64 *stats);
int xsc_eth_get_sset_count(struct net_device *netdev, int set);
void xsc_eth_get_strings(struct net_device *netdev, u32 set, u8 *names);
void xsc_eth_get_ethtool_stats(struct net_device *netdev,
			       struct ethtool_stats *stats, u64 *values);
void xsc_eth_get_eth_mac_stats(struct net_device *netdev,
			       struct ethtool_eth_mac_stats *stats);
void xsc_eth_get_link_ext_stats(struct net_device *netdev,
				struct ethtool_link_ext_stats *stats);

#endif
