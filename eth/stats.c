// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* ethtool -S, and ethtool's standard statistics. */
#include <linux/ethtool.h>
#include <linux/xsc/stats.h>

#include "eth.h"

/* What software counts beyond the standard statistics */
static const struct {
	const char *name;
	enum xsc_tally_item item;
} xsc_own_stats[] = {
	{ "tx_linearized", XSC_TX_LINEARIZED },
	{ "tx_surplus_completions", XSC_TX_SURPLUS },
};

int xsc_get_sset_count(struct net_device *netdev, int set)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	u8 counters[XSC_COUNTERS];

	if (set != ETH_SS_STATS)
		return -EOPNOTSUPP;
	return ARRAY_SIZE(xsc_own_stats) +
	       xsc_stats_list(eth->xdev, XSC_LIST_ETHTOOL, counters);
}

void xsc_get_strings(struct net_device *netdev, u32 set, u8 *names)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	u8 counters[XSC_COUNTERS];
	unsigned int count = xsc_stats_list(eth->xdev, XSC_LIST_ETHTOOL, counters);

	for (int i = 0; i < ARRAY_SIZE(xsc_own_stats); i++)
		ethtool_puts(&names, xsc_own_stats[i].name);
	for (unsigned int i = 0; i < count; i++)
		ethtool_puts(&names, xsc_counter_name(counters[i]));
}

void xsc_get_ethtool_stats(struct net_device *netdev, struct ethtool_stats *stats, u64 *values)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	u8 counters[XSC_COUNTERS];
	unsigned int count = xsc_stats_list(eth->xdev, XSC_LIST_ETHTOOL, counters);

	for (int i = 0; i < ARRAY_SIZE(xsc_own_stats); i++)
		*values++ = xsc_total_tally(eth, xsc_own_stats[i].item);
	xsc_stats_read(eth->xdev, XSC_SNAPSHOT_ETH, XSC_STATS_LIFESPAN, counters, count, values);
}

/* For ethtool, which leaves out what is not set. */
static void xsc_read_or_unset(struct net_device *netdev, const u8 *counters, unsigned int count,
			      u64 *values)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	xsc_stats_read(eth->xdev, XSC_SNAPSHOT_ETH, XSC_STATS_LIFESPAN, counters, count, values);
	for (unsigned int i = 0; i < count; i++)
		if (!xsc_stats_has(eth->xdev, counters[i]))
			values[i] = ETHTOOL_STAT_NOT_SET;
}

void xsc_get_eth_mac_stats(struct net_device *netdev, struct ethtool_eth_mac_stats *stats)
{
	static const u8 counters[] = {
		XSC_COUNTER_rx_fcs_errors,
		XSC_COUNTER_tx_multicast_phy,
		XSC_COUNTER_rx_multicast_phy,
		XSC_COUNTER_tx_broadcast_phy,
		XSC_COUNTER_rx_broadcast_phy,
	};
	u64 values[ARRAY_SIZE(counters)];

	xsc_read_or_unset(netdev, counters, ARRAY_SIZE(counters), values);
	stats->FrameCheckSequenceErrors = values[0];
	stats->MulticastFramesXmittedOK = values[1];
	stats->MulticastFramesReceivedOK = values[2];
	stats->BroadcastFramesXmittedOK = values[3];
	stats->BroadcastFramesReceivedOK = values[4];
}

void xsc_get_link_ext_stats(struct net_device *netdev, struct ethtool_link_ext_stats *stats)
{
	static const u8 counter = XSC_COUNTER_link_down_cnt;

	xsc_read_or_unset(netdev, &counter, 1, &stats->link_down_events);
}
