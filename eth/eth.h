/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef XSC_ETH_H
#define XSC_ETH_H

#include <linux/ethtool.h>
#include <linux/netdevice.h>
#include <linux/u64_stats_sync.h>

#include "drops.h"
#include "fw/port.h"
#include "fw/vport.h"
#include "link.h"
#include "qos.h"
#include "rss.h"
#include "vf.h"

#define XSC_MIN_DEPTH	64

/* Events for netdev_work_sched() */
#define XSC_WORK_LINK		BIT(0)
#define XSC_WORK_RESTART	BIT(1)

/* What software counts for each channel. */
enum xsc_tally_item {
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
	XSC_TALLY_ITEMS
};

struct xsc_tally {
	u64_stats_t items[XSC_TALLY_ITEMS];
	struct u64_stats_sync syncp;
} ____cacheline_aligned_in_smp;

/* One for each writer. They outlast the queues, so that the counts never fall. */
struct xsc_tallies {
	struct xsc_tally poll;
	struct xsc_tally xmit;
};

/* A raw QP, which works in one direction, and its CQ. The counts run freely. */
struct xsc_queue {
	struct xsc_buffer *wqes;
	struct xsc_buffer *cqes;
	u32 depth;
	u32 segs;		/* per WQE */
	u32 qpn;
	u32 completed;		/* WQEs */
	u32 consumed;		/* CQEs, of which a send queue can get too many */
	u32 cqe_size;
	struct xsc_hw_cq cq;
	struct xsc_channel *channel;
	bool has_cq;
	bool has_qp;
};

struct xsc_rx_slot {
	struct page *page;
	u32 offset;
	u32 size;
};

/* Always full: a frame that would leave a slot without a buffer is dropped. */
struct xsc_rq {
	struct xsc_queue queue;
	struct xsc_rx_slot *slots;
	struct page_pool *pool;
	u32 capacity;		/* the bytes of a buffer that the card may write */
};

struct xsc_tx_slot {
	struct sk_buff *skb;
	u32 wire_bytes;
	u32 wire_packets;
};

struct xsc_sq {
	struct xsc_queue queue;
	struct xsc_tx_slot *slots;
	dma_addr_t *mappings;	/* max_gather for each slot */
	struct netdev_queue *txq;
	u32 max_gather;
	bool echoes_ids;	/* its completions have been seen to name their WQEs */
	u32 posted ____cacheline_aligned_in_smp;
};

struct xsc_channel {
	struct xsc_sq sq;
	struct xsc_rq rq;
	struct napi_struct napi;
	struct xsc_device *xdev;
	struct xsc_tallies *tallies;
	bool broken;		/* the card and the driver no longer agree on a queue */
};

struct xsc_eth_config {
	u32 mtu;
	u32 channels;
	u32 rx_depth;
	u32 tx_depth;
};

/* All the memory for one configuration. After a failure it can outlast the netdev. */
struct xsc_channels {
	struct xsc_eth_config config;
	struct xsc_rq_range rqs;
	bool started;
	struct xsc_dma_memory memory;
	struct xsc_channel channel[];
};

/* Changes under the RTNL. */
struct xsc_eth {
	struct xsc_device *xdev;
	struct net_device *netdev;
	struct xsc_port_caps caps;
	struct xsc_eth_config config;
	struct xsc_channels *channels;	/* NULL while down or stopped */
	bool rx_modes[XSC_RX_MODES];
	struct hlist_head addresses;	/* see addresses.c */
	bool short_of_addresses;
	DECLARE_BITMAP(vlans, VLAN_N_VID);
	struct xsc_link_settings link;
	struct xsc_rss rss;
	struct xsc_qos qos;
	struct xsc_drops drops;
	struct xsc_vf *vfs;
	unsigned int vf_count;
	struct xsc_client client;
	struct timer_list restart_timer;
	unsigned long restarted;	/* when the queues last were, in jiffies */
	unsigned long restart_pause;
	struct xsc_tallies tallies[];	/* caps.max_channels */
};

static inline void xsc_count(struct xsc_tally *tally, enum xsc_tally_item item, u32 amount)
{
	u64_stats_update_begin(&tally->syncp);
	u64_stats_add(&tally->items[item], amount);
	u64_stats_update_end(&tally->syncp);
}

static inline u32 xsc_slot_of(const struct xsc_queue *queue, u32 count)
{
	return count & (queue->depth - 1);
}

static inline struct xsc_seg *xsc_wqe(const struct xsc_queue *queue, u32 slot)
{
	return (struct xsc_seg *)queue->wqes->cpu + slot * queue->segs;
}

/* A CQ is twice as long as its queue, so a slot can be reused before its CQE is reported. */
static inline u32 xsc_cq_entries(const struct xsc_queue *queue)
{
	return 2 * queue->depth;
}

static inline const struct xsc_cqe *xsc_next_cqe(const struct xsc_queue *queue)
{
	u32 entries = xsc_cq_entries(queue);
	const struct xsc_cqe *cqe =
		queue->cqes->cpu + (queue->consumed & (entries - 1)) * queue->cqe_size;

	return xsc_cqe_is_new(cqe, xsc_cqe_owner(queue->consumed, entries)) ? cqe : NULL;
}

/* channels.c */
int xsc_channels_open(struct xsc_eth *eth);
void xsc_channels_close(struct xsc_eth *eth);
int xsc_channels_restart(struct xsc_eth *eth);
int xsc_reconfigure(struct xsc_eth *eth, const struct xsc_eth_config *config);

/* filters.c */
int xsc_filters_open(struct xsc_eth *eth);
void xsc_filters_close(struct xsc_eth *eth);
int xsc_add_vlan(struct net_device *netdev, __be16 protocol, u16 vlan);
int xsc_kill_vlan(struct net_device *netdev, __be16 protocol, u16 vlan);
int xsc_set_mac_address(struct net_device *netdev, void *address);
int xsc_set_rx_mode(struct net_device *netdev, struct netdev_hw_addr_list *unicast,
		    struct netdev_hw_addr_list *multicast);

/* recovery.c */
void xsc_eth_attach(struct xsc_eth *eth);
void xsc_eth_detach(struct xsc_eth *eth);
int xsc_port_up(struct xsc_eth *eth);
void xsc_port_down(struct xsc_eth *eth);
void xsc_port_work(struct net_device *netdev, unsigned long events);

/* rx.c */
int xsc_rq_alloc(struct xsc_eth *eth, struct xsc_channel *channel, u32 index, u32 mtu);
void xsc_rq_free(struct xsc_rq *rq);
void xsc_rq_post_all(struct xsc_channel *channel);
int xsc_rq_poll(struct xsc_channel *channel, int budget);

/* tx.c */
int xsc_sq_alloc(struct xsc_eth *eth, struct xsc_sq *sq, u32 index);
void xsc_sq_orphan(struct xsc_sq *sq);
void xsc_sq_purge(struct xsc_channel *channel);
void xsc_sq_free(struct xsc_channel *channel);
bool xsc_sq_poll(struct xsc_channel *channel, int budget);
netdev_tx_t xsc_xmit(struct sk_buff *skb, struct net_device *netdev);
netdev_features_t xsc_features_check(struct sk_buff *skb, struct net_device *netdev,
				     netdev_features_t features);

/* tally.c */
extern const struct netdev_stat_ops xsc_stat_ops;
void xsc_tallies_init(struct xsc_eth *eth);
u64 xsc_total_tally(struct xsc_eth *eth, enum xsc_tally_item item);
void xsc_get_stats64(struct net_device *netdev, struct rtnl_link_stats64 *stats);

/* dcb.c */
#ifdef CONFIG_DCB
int xsc_dcb_init(void);
void xsc_dcb_exit(void);
void xsc_dcb_attach(struct net_device *netdev);
#else
static inline int xsc_dcb_init(void) { return 0; }
static inline void xsc_dcb_exit(void) {}
static inline void xsc_dcb_attach(struct net_device *netdev) {}
#endif

/* stats.c */
int xsc_get_sset_count(struct net_device *netdev, int set);
void xsc_get_strings(struct net_device *netdev, u32 set, u8 *names);
void xsc_get_ethtool_stats(struct net_device *netdev, struct ethtool_stats *stats, u64 *values);
void xsc_get_eth_mac_stats(struct net_device *netdev, struct ethtool_eth_mac_stats *stats);
void xsc_get_link_ext_stats(struct net_device *netdev, struct ethtool_link_ext_stats *stats);

/* ethtool.c */
extern const struct ethtool_ops xsc_ethtool_ops;

#endif
