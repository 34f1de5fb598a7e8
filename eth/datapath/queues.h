/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the files of the data path share: a channel and its two queues. */
#ifndef XSC_ETH_QUEUES_H
#define XSC_ETH_QUEUES_H

#include "../eth.h"

/* A raw QP, which works in one direction, and its CQ. The counts just wrap. */
struct xsc_queue {
	struct xsc_buffer *wqes;
	struct xsc_buffer *cqes;
	u32 depth;
	u32 segs;		/* per WQE */
	u32 qpn;
	u32 completed;		/* WQEs */
	u32 consumed;		/* CQEs: a send queue can get more than WQEs */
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
	u32 capacity;		/* bytes of a buffer that the card may write */
};

struct xsc_tx_slot {
	struct sk_buff *skb;
	u32 wire_bytes;
	u32 wire_packets;
	u32 frags;		/* in the WQE, which keeps them after use */
};

struct xsc_sq {
	struct xsc_queue queue;
	struct xsc_tx_slot *slots;
	dma_addr_t *mappings;	/* max_gather for each slot */
	struct netdev_queue *txq;
	u32 max_gather;
	bool echoes_ids;	/* a CQE has been seen to name its WQE */
	u32 posted ____cacheline_aligned_in_smp;
};

struct xsc_channel {
	struct xsc_sq sq;
	struct xsc_rq rq;
	struct napi_struct napi;
	struct xsc_device *xdev;
	struct xsc_channel_stats *stats;
	bool broken;		/* the card has reported an error on a CQ */
};

/*
 * All the memory for one configuration. If a failed card may still use it, it
 * is freed only after a reset, and so can outlast the netdev.
 */
struct xsc_channels {
	struct xsc_eth_config config;
	struct xsc_rq_range rqs;
	bool started;
	struct xsc_dma_memory memory;
	struct xsc_channel channel[];
};

static inline u32 xsc_eth_slot_of(const struct xsc_queue *queue, u32 count)
{
	return count & (queue->depth - 1);
}

static inline struct xsc_seg *xsc_eth_wqe(const struct xsc_queue *queue,
					  u32 slot)
{
	return (struct xsc_seg *)queue->wqes->cpu + slot * queue->segs;
}

/*
 * A slot is reused before the card is told that its CQE was consumed, so a CQ
 * needs twice the entries of its queue.
 */
static inline u32 xsc_eth_cq_entries(const struct xsc_queue *queue)
{
	return 2 * queue->depth;
}

static inline const struct xsc_cqe *
xsc_eth_next_cqe(const struct xsc_queue *queue)
{
	u32 entries = xsc_eth_cq_entries(queue);
	const struct xsc_cqe *cqe;

	cqe = queue->cqes->cpu +
	      (queue->consumed & (entries - 1)) * queue->cqe_size;
	if (!xsc_cqe_is_new(cqe, xsc_cqe_owner(queue->consumed, entries)))
		return NULL;
	return cqe;
}

/* rx.c */
int xsc_eth_rq_alloc(struct xsc_eth *eth, struct xsc_channel *channel,
		     u32 index, u32 mtu);
void xsc_eth_rq_free(struct xsc_rq *rq);
void xsc_eth_rq_post_all(struct xsc_channel *channel);
int xsc_eth_rq_poll(struct xsc_channel *channel, int budget);

/* tx.c */
int xsc_eth_sq_alloc(struct xsc_eth *eth, struct xsc_sq *sq, u32 index);
void xsc_eth_sq_orphan(struct xsc_sq *sq);
void xsc_eth_sq_purge(struct xsc_channel *channel);
void xsc_eth_sq_free(struct xsc_channel *channel);
bool xsc_eth_sq_poll(struct xsc_channel *channel, int budget);

#endif
