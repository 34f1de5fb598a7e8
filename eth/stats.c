// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Statistics. The card does not count a function's frames, so the driver does.
 * Firmware has the counters of the whole port.
 */
#include <linux/xsc/stats.h>
#include <net/netdev_queues.h>

#include "eth.h"

#define XSC_DROPS_IDLE_AGE	secs_to_jiffies(5)
#define XSC_DROPS_WATCHED_AGE	secs_to_jiffies(1)

/* What software counts beyond the standard statistics */
static const struct {
	const char *name;
	enum xsc_sw_stat item;
} xsc_own_stats[] = {
	{ "tx_linearized", XSC_TX_LINEARIZED },
	{ "tx_surplus_completions", XSC_TX_SURPLUS },
};

/*
 * ndo_get_stats64() may not sleep, so it cannot ask firmware what the port has
 * dropped. This work keeps a recent copy for it.
 */
static void xsc_eth_copy_drops(struct work_struct *work)
{
	struct xsc_eth *eth = from_work(eth, work, drops.work.work);
	static const u8 counters[] = {
		XSC_COUNTER_rx_fcs_errors,
		XSC_COUNTER_rx_discards,
		XSC_COUNTER_rx_out_of_buffer,
	};
	u64 values[ARRAY_SIZE(counters)];

	WRITE_ONCE(eth->drops.copied, jiffies);
	if (xsc_eth_has_card(eth)) {
		xsc_stats_read(eth->xdev, XSC_SNAPSHOT_DROPS,
			       XSC_STATS_LIFESPAN, counters,
			       ARRAY_SIZE(counters), values);
		atomic64_set(&eth->drops.crc_errors, values[0]);
		atomic64_set(&eth->drops.missed, values[1] + values[2]);
	}
	queue_delayed_work(system_freezable_wq, &eth->drops.work,
			   XSC_DROPS_IDLE_AGE);
}

void xsc_eth_start_stats(struct xsc_eth *eth)
{
	for (u32 i = 0; i < eth->caps.max_channels; i++) {
		u64_stats_init(&eth->stats[i].poll.syncp);
		u64_stats_init(&eth->stats[i].xmit.syncp);
	}

	INIT_DELAYED_WORK(&eth->drops.work, xsc_eth_copy_drops);
	/* A VF cannot read the port's counters. */
	if (eth->xdev->caps.is_vf)
		disable_delayed_work(&eth->drops.work);
	queue_delayed_work(system_freezable_wq, &eth->drops.work, 0);
}

void xsc_eth_stop_stats(struct xsc_eth *eth)
{
	disable_delayed_work_sync(&eth->drops.work);
}

static void xsc_eth_add_drops(struct xsc_eth *eth,
			      struct rtnl_link_stats64 *stats)
{
	struct xsc_drops *drops = &eth->drops;

	stats->rx_crc_errors = atomic64_read(&drops->crc_errors);
	stats->rx_errors += stats->rx_crc_errors;
	stats->rx_missed_errors = atomic64_read(&drops->missed);

	if (time_after(jiffies,
		       READ_ONCE(drops->copied) + XSC_DROPS_WATCHED_AGE))
		mod_delayed_work(system_freezable_wq, &drops->work, 0);
}

static u64 xsc_eth_read_stat(const struct xsc_sw_stats *stats,
			     enum xsc_sw_stat item)
{
	unsigned int start;
	u64 value;

	do {
		start = u64_stats_fetch_begin(&stats->syncp);
		value = u64_stats_read(&stats->items[item]);
	} while (u64_stats_fetch_retry(&stats->syncp, start));
	return value;
}

static u64 xsc_eth_sum_stat(struct xsc_eth *eth, u32 first, u32 end,
			    enum xsc_sw_stat item)
{
	u64 sum = 0;

	for (u32 i = first; i < end; i++)
		sum += xsc_eth_read_stat(&eth->stats[i].poll, item) +
		       xsc_eth_read_stat(&eth->stats[i].xmit, item);
	return sum;
}

static u64 xsc_eth_total_stat(struct xsc_eth *eth, enum xsc_sw_stat item)
{
	return xsc_eth_sum_stat(eth, 0, eth->caps.max_channels, item);
}

void xsc_eth_get_stats64(struct net_device *netdev,
			 struct rtnl_link_stats64 *stats)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	stats->rx_packets = xsc_eth_total_stat(eth, XSC_RX_PACKETS);
	stats->rx_bytes = xsc_eth_total_stat(eth, XSC_RX_BYTES);
	stats->multicast = xsc_eth_total_stat(eth, XSC_RX_MULTICAST);
	stats->rx_dropped = xsc_eth_total_stat(eth, XSC_RX_ALLOC_FAIL);
	stats->rx_errors = xsc_eth_total_stat(eth, XSC_RX_ERRORS);
	stats->tx_packets = xsc_eth_total_stat(eth, XSC_TX_PACKETS);
	stats->tx_bytes = xsc_eth_total_stat(eth, XSC_TX_BYTES);
	stats->tx_dropped = xsc_eth_total_stat(eth, XSC_TX_DROPPED);
	stats->tx_errors = xsc_eth_total_stat(eth, XSC_TX_ERRORS);
	xsc_eth_add_drops(eth, stats);
}

static void xsc_eth_sum_rx(struct xsc_eth *eth, u32 first, u32 end,
			   struct netdev_queue_stats_rx *rx)
{
	rx->packets = xsc_eth_sum_stat(eth, first, end, XSC_RX_PACKETS);
	rx->bytes = xsc_eth_sum_stat(eth, first, end, XSC_RX_BYTES);
	rx->alloc_fail = xsc_eth_sum_stat(eth, first, end, XSC_RX_ALLOC_FAIL);
	rx->csum_unnecessary = xsc_eth_sum_stat(eth, first, end,
						XSC_RX_CSUM_UNNECESSARY);
	rx->csum_bad = xsc_eth_sum_stat(eth, first, end, XSC_RX_CSUM_BAD);
}

static void xsc_eth_sum_tx(struct xsc_eth *eth, u32 first, u32 end,
			   struct netdev_queue_stats_tx *tx)
{
	tx->packets = xsc_eth_sum_stat(eth, first, end, XSC_TX_PACKETS);
	tx->bytes = xsc_eth_sum_stat(eth, first, end, XSC_TX_BYTES);
	tx->hw_gso_packets = xsc_eth_sum_stat(eth, first, end, XSC_TX_TSO);
}

static void xsc_eth_get_rx_stats(struct net_device *netdev, int index,
				 struct netdev_queue_stats_rx *rx)
{
	xsc_eth_sum_rx(netdev_priv(netdev), index, index + 1, rx);
}

static void xsc_eth_get_tx_stats(struct net_device *netdev, int index,
				 struct netdev_queue_stats_tx *tx)
{
	xsc_eth_sum_tx(netdev_priv(netdev), index, index + 1, tx);
}

/* Channels that have gone out of use still count towards the totals. */
static void xsc_eth_get_base_stats(struct net_device *netdev,
				   struct netdev_queue_stats_rx *rx,
				   struct netdev_queue_stats_tx *tx)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	xsc_eth_sum_rx(eth, netdev->real_num_rx_queues, eth->caps.max_channels,
		       rx);
	xsc_eth_sum_tx(eth, netdev->real_num_tx_queues, eth->caps.max_channels,
		       tx);
}

const struct netdev_stat_ops xsc_eth_stat_ops = {
	.get_queue_stats_rx = xsc_eth_get_rx_stats,
	.get_queue_stats_tx = xsc_eth_get_tx_stats,
	.get_base_stats = xsc_eth_get_base_stats,
};

int xsc_eth_get_sset_count(struct net_device *netdev, int set)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	u8 counters[XSC_COUNTERS];

	if (set != ETH_SS_STATS)
		return -EOPNOTSUPP;
	return ARRAY_SIZE(xsc_own_stats) +
	       xsc_stats_list(eth->xdev, XSC_LIST_ETHTOOL, counters);
}

void xsc_eth_get_strings(struct net_device *netdev, u32 set, u8 *names)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	u8 counters[XSC_COUNTERS];
	unsigned int count;

	count = xsc_stats_list(eth->xdev, XSC_LIST_ETHTOOL, counters);
	for (int i = 0; i < ARRAY_SIZE(xsc_own_stats); i++)
		ethtool_puts(&names, xsc_own_stats[i].name);
	for (unsigned int i = 0; i < count; i++)
		ethtool_puts(&names, xsc_counter_name(counters[i]));
}

void xsc_eth_get_ethtool_stats(struct net_device *netdev,
			       struct ethtool_stats *stats, u64 *values)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	u8 counters[XSC_COUNTERS];
	unsigned int count;

	count = xsc_stats_list(eth->xdev, XSC_LIST_ETHTOOL, counters);
	for (int i = 0; i < ARRAY_SIZE(xsc_own_stats); i++)
		*values++ = xsc_eth_total_stat(eth, xsc_own_stats[i].item);
	xsc_stats_read(eth->xdev, XSC_SNAPSHOT_ETH, XSC_STATS_LIFESPAN,
		       counters, count, values);
}

/* Marks the counters that this card lacks, so that ethtool leaves them out. */
static void xsc_eth_read_or_unset(struct net_device *netdev, const u8 *counters,
				  unsigned int count, u64 *values)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	xsc_stats_read(eth->xdev, XSC_SNAPSHOT_ETH, XSC_STATS_LIFESPAN,
		       counters, count, values);
	for (unsigned int i = 0; i < count; i++)
		if (!xsc_stats_has(eth->xdev, counters[i]))
			values[i] = ETHTOOL_STAT_NOT_SET;
}

void xsc_eth_get_eth_mac_stats(struct net_device *netdev,
			       struct ethtool_eth_mac_stats *stats)
{
	static const u8 counters[] = {
		XSC_COUNTER_rx_fcs_errors,
		XSC_COUNTER_tx_multicast_phy,
		XSC_COUNTER_rx_multicast_phy,
		XSC_COUNTER_tx_broadcast_phy,
		XSC_COUNTER_rx_broadcast_phy,
	};
	u64 values[ARRAY_SIZE(counters)];

	xsc_eth_read_or_unset(netdev, counters, ARRAY_SIZE(counters), values);
	stats->FrameCheckSequenceErrors = values[0];
	stats->MulticastFramesXmittedOK = values[1];
	stats->MulticastFramesReceivedOK = values[2];
	stats->BroadcastFramesXmittedOK = values[3];
	stats->BroadcastFramesReceivedOK = values[4];
}

void xsc_eth_get_link_ext_stats(struct net_device *netdev,
				struct ethtool_link_ext_stats *stats)
{
	static const u8 counter = XSC_COUNTER_link_down_cnt;

	xsc_eth_read_or_unset(netdev, &counter, 1, &stats->link_down_events);
}
