// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reports what software counts. The card does not count a function's frames. */
#include <net/netdev_queues.h>

#include "eth.h"

void xsc_tallies_init(struct xsc_eth *eth)
{
	for (u32 i = 0; i < eth->caps.max_channels; i++) {
		u64_stats_init(&eth->tallies[i].poll.syncp);
		u64_stats_init(&eth->tallies[i].xmit.syncp);
	}
}

static u64 xsc_read_tally(const struct xsc_tally *tally, enum xsc_tally_item item)
{
	unsigned int start;
	u64 value;

	do {
		start = u64_stats_fetch_begin(&tally->syncp);
		value = u64_stats_read(&tally->items[item]);
	} while (u64_stats_fetch_retry(&tally->syncp, start));
	return value;
}

static u64 xsc_sum_tallies(struct xsc_eth *eth, u32 first, u32 end, enum xsc_tally_item item)
{
	u64 sum = 0;

	for (u32 i = first; i < end; i++)
		sum += xsc_read_tally(&eth->tallies[i].poll, item) +
		       xsc_read_tally(&eth->tallies[i].xmit, item);
	return sum;
}

u64 xsc_total_tally(struct xsc_eth *eth, enum xsc_tally_item item)
{
	return xsc_sum_tallies(eth, 0, eth->caps.max_channels, item);
}

void xsc_get_stats64(struct net_device *netdev, struct rtnl_link_stats64 *stats)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	stats->rx_packets = xsc_total_tally(eth, XSC_RX_PACKETS);
	stats->rx_bytes = xsc_total_tally(eth, XSC_RX_BYTES);
	stats->multicast = xsc_total_tally(eth, XSC_RX_MULTICAST);
	stats->rx_dropped = xsc_total_tally(eth, XSC_RX_ALLOC_FAIL);
	stats->rx_errors = xsc_total_tally(eth, XSC_RX_ERRORS);
	stats->tx_packets = xsc_total_tally(eth, XSC_TX_PACKETS);
	stats->tx_bytes = xsc_total_tally(eth, XSC_TX_BYTES);
	stats->tx_dropped = xsc_total_tally(eth, XSC_TX_DROPPED);
	stats->tx_errors = xsc_total_tally(eth, XSC_TX_ERRORS);
	xsc_add_drops(eth, stats);
}

static void xsc_sum_rx(struct xsc_eth *eth, u32 first, u32 end, struct netdev_queue_stats_rx *rx)
{
	rx->packets = xsc_sum_tallies(eth, first, end, XSC_RX_PACKETS);
	rx->bytes = xsc_sum_tallies(eth, first, end, XSC_RX_BYTES);
	rx->alloc_fail = xsc_sum_tallies(eth, first, end, XSC_RX_ALLOC_FAIL);
	rx->csum_unnecessary = xsc_sum_tallies(eth, first, end, XSC_RX_CSUM_UNNECESSARY);
	rx->csum_bad = xsc_sum_tallies(eth, first, end, XSC_RX_CSUM_BAD);
}

static void xsc_sum_tx(struct xsc_eth *eth, u32 first, u32 end, struct netdev_queue_stats_tx *tx)
{
	tx->packets = xsc_sum_tallies(eth, first, end, XSC_TX_PACKETS);
	tx->bytes = xsc_sum_tallies(eth, first, end, XSC_TX_BYTES);
	tx->hw_gso_packets = xsc_sum_tallies(eth, first, end, XSC_TX_TSO);
}

static void xsc_get_rx_stats(struct net_device *netdev, int index, struct netdev_queue_stats_rx *rx)
{
	xsc_sum_rx(netdev_priv(netdev), index, index + 1, rx);
}

static void xsc_get_tx_stats(struct net_device *netdev, int index, struct netdev_queue_stats_tx *tx)
{
	xsc_sum_tx(netdev_priv(netdev), index, index + 1, tx);
}

/* The channels that are not in use now */
static void xsc_get_base_stats(struct net_device *netdev, struct netdev_queue_stats_rx *rx,
			       struct netdev_queue_stats_tx *tx)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	xsc_sum_rx(eth, netdev->real_num_rx_queues, eth->caps.max_channels, rx);
	xsc_sum_tx(eth, netdev->real_num_tx_queues, eth->caps.max_channels, tx);
}

const struct netdev_stat_ops xsc_stat_ops = {
	.get_queue_stats_rx = xsc_get_rx_stats,
	.get_queue_stats_tx = xsc_get_tx_stats,
	.get_base_stats = xsc_get_base_stats,
};
