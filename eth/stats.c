// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* ethtool -S, and ethtool's standard statistics. */
#include <linux/ethtool.h>
#include <linux/xsc/stats.h>

#include "eth.h"

int xsc_get_sset_count(struct net_device *netdev, int set)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	u8 counters[XSC_COUNTERS];

	if (set != ETH_SS_STATS)
		return -EOPNOTSUPP;
	return XSC_TALLY_ITEMS + xsc_stats_list(eth->xdev, XSC_LIST_ETHTOOL, counters);
}

void xsc_get_strings(struct net_device *netdev, u32 set, u8 *names)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	u8 counters[XSC_COUNTERS];
	unsigned int count = xsc_stats_list(eth->xdev, XSC_LIST_ETHTOOL, counters);

	for (int item = 0; item < XSC_TALLY_ITEMS; item++)
		ethtool_puts(&names, xsc_tally_names[item]);
	for (unsigned int i = 0; i < count; i++)
		ethtool_puts(&names, xsc_counter_name(counters[i]));
}

void xsc_get_ethtool_stats(struct net_device *netdev, struct ethtool_stats *stats, u64 *values)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	u8 counters[XSC_COUNTERS];
	unsigned int count = xsc_stats_list(eth->xdev, XSC_LIST_ETHTOOL, counters);

	for (int item = 0; item < XSC_TALLY_ITEMS; item++)
		*values++ = xsc_total_tally(eth, item);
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

/* No command sets or reports link-level pause, but ethtool gives its statistics only with this. */
void xsc_get_pauseparam(struct net_device *netdev, struct ethtool_pauseparam *pause)
{
}

void xsc_get_pause_stats(struct net_device *netdev, struct ethtool_pause_stats *stats)
{
	static const u8 counters[] = {
		XSC_COUNTER_tx_pause,
		XSC_COUNTER_rx_pause,
		XSC_COUNTER_tx_pause_storm_triggered,
	};
	u64 values[ARRAY_SIZE(counters)];

	xsc_read_or_unset(netdev, counters, ARRAY_SIZE(counters), values);
	stats->tx_pause_frames = values[0];
	stats->rx_pause_frames = values[1];
	stats->tx_pause_storm_events = values[2];
}

void xsc_get_link_ext_stats(struct net_device *netdev, struct ethtool_link_ext_stats *stats)
{
	static const u8 counter = XSC_COUNTER_link_down_cnt;

	xsc_read_or_unset(netdev, &counter, 1, &stats->link_down_events);
}
