// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sending. A frame takes one WQE, however many pieces it has. */
#include <linux/tcp.h>
#include <net/netdev_queues.h>

#include "queues.h"

#define XSC_CSUM_OUTER		2

/* In a raw WQE, the word for immediate data holds these. */
#define XSC_TSO			BIT(1)
#define XSC_TSO_MSS		GENMASK(15, 2)
#define XSC_TSO_HEADERS		GENMASK(31, 24)

/* Leaves room in XSC_TSO_HEADERS for the longest TCP header */
#define XSC_TSO_MAX_TCP_OFFSET	(255 - 60)

/*
 * The most completions that one poll takes before it tells the card. No queue
 * is shorter than this, so the CQ cannot overflow meanwhile.
 */
#define XSC_TX_BUDGET		XSC_MIN_DEPTH

/* A stopped queue wakes when it has this many free slots. */
#define XSC_TX_WAKE		(XSC_MIN_DEPTH / 4)

static u32 xsc_eth_sq_room(const struct xsc_sq *sq)
{
	return sq->queue.depth -
	       (READ_ONCE(sq->posted) - READ_ONCE(sq->queue.completed));
}

static u32 xsc_eth_pieces(const struct sk_buff *skb)
{
	return 1 + skb_shinfo(skb)->nr_frags;
}

static dma_addr_t *xsc_eth_mappings(const struct xsc_sq *sq, u32 index)
{
	return &sq->mappings[index * sq->max_gather];
}

/* Unmaps the head of @skb, and its first @frags fragments. */
static void xsc_eth_unmap(struct xsc_channel *channel, u32 index,
			  struct sk_buff *skb, u32 frags)
{
	const dma_addr_t *dma = xsc_eth_mappings(&channel->sq, index);
	struct device *dev = &channel->xdev->pdev->dev;

	dma_unmap_single(dev, dma[0], skb_headlen(skb), DMA_TO_DEVICE);
	for (u32 i = 0; i < frags; i++)
		dma_unmap_page(dev, dma[1 + i],
			       skb_frag_size(&skb_shinfo(skb)->frags[i]),
			       DMA_TO_DEVICE);
}

/* Fills in the data segments of a WQE. */
static bool xsc_eth_map(struct xsc_channel *channel, u32 index,
			struct sk_buff *skb)
{
	struct xsc_seg *segs = xsc_eth_wqe(&channel->sq.queue, index) + 1;
	const struct xsc_format *format = channel->xdev->format;
	dma_addr_t *dma = xsc_eth_mappings(&channel->sq, index);
	struct xsc_tx_slot *slot = &channel->sq.slots[index];
	struct device *dev = &channel->xdev->pdev->dev;
	u32 frags = skb_shinfo(skb)->nr_frags;

	/* Unused segments must be zero, as all but the last frame's are. */
	for (u32 i = frags; i < slot->frags; i++)
		segs[1 + i] = (struct xsc_seg){};
	slot->frags = frags;

	dma[0] = dma_map_single(dev, skb->data, skb_headlen(skb),
				DMA_TO_DEVICE);
	if (dma_mapping_error(dev, dma[0]))
		return false;
	xsc_set_seg(format, &segs[0], dma[0], skb_headlen(skb), 0);

	for (u32 i = 0; i < frags; i++) {
		const skb_frag_t *frag = &skb_shinfo(skb)->frags[i];

		dma[1 + i] = skb_frag_dma_map(dev, frag);
		if (dma_mapping_error(dev, dma[1 + i])) {
			xsc_eth_unmap(channel, index, skb, i);
			return false;
		}
		xsc_set_seg(format, &segs[1 + i], dma[1 + i],
			    skb_frag_size(frag), 0);
	}
	return true;
}

static void xsc_eth_write_ctrl(struct xsc_channel *channel, u32 index,
			       struct sk_buff *skb)
{
	u32 op = XSC_MSG_RAW | FIELD_PREP(XSC_CTRL_SEGS, xsc_eth_pieces(skb));
	struct xsc_tx_slot *slot = &channel->sq.slots[index];
	struct xsc_sq *sq = &channel->sq;
	struct xsc_ctrl_seg *ctrl;
	u32 tso = 0;

	slot->skb = skb;
	slot->wire_bytes = skb->len;
	slot->wire_packets = 1;
	if (skb->ip_summed == CHECKSUM_PARTIAL)
		op |= FIELD_PREP(XSC_CTRL_CSUM, XSC_CSUM_OUTER);
	if (skb_is_gso(skb)) {
		u32 headers = skb_tcp_all_headers(skb);

		tso = XSC_TSO |
		      FIELD_PREP(XSC_TSO_MSS, skb_shinfo(skb)->gso_size) |
		      FIELD_PREP(XSC_TSO_HEADERS, headers);
		slot->wire_packets = skb_shinfo(skb)->gso_segs ?: 1;
		slot->wire_bytes += (slot->wire_packets - 1) * headers;
		xsc_eth_count(&channel->stats->xmit, XSC_TX_TSO, 1);
	}
	ctrl = (struct xsc_ctrl_seg *)xsc_eth_wqe(&sq->queue, index);
	xsc_begin_ctrl(channel->xdev->format, ctrl, sq->posted * sq->queue.segs,
		       op, tso, XSC_CTRL_SIGNALED);
	ctrl->length = cpu_to_le32(skb->len);
}

static bool xsc_eth_post(struct xsc_channel *channel, struct sk_buff *skb)
{
	u32 index = xsc_eth_slot_of(&channel->sq.queue, channel->sq.posted);
	struct xsc_sq *sq = &channel->sq;

	if (!skb_is_gso(skb) && skb->len > XSC_MAX_FRAME)
		return false;
	if (xsc_eth_pieces(skb) > sq->max_gather) {
		if (skb_linearize(skb))
			return false;
		xsc_eth_count(&channel->stats->xmit, XSC_TX_LINEARIZED, 1);
	}
	if (!xsc_eth_map(channel, index, skb))
		return false;
	xsc_eth_write_ctrl(channel, index, skb);
	skb_tx_timestamp(skb);
	return true;
}

netdev_tx_t xsc_eth_xmit(struct sk_buff *skb, struct net_device *netdev)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct xsc_channel *channel;
	struct xsc_sq *sq;
	bool ring = true;

	channel = &eth->channels->channel[skb_get_queue_mapping(skb)];
	sq = &channel->sq;
	if (xsc_eth_post(channel, skb)) {
		ring = __netdev_tx_sent_queue(sq->txq, skb->len,
					      netdev_xmit_more());
		/* Pairs with the poll, which may free the skb from here on. */
		smp_store_release(&sq->posted, sq->posted + 1);
		ring |= !netif_txq_maybe_stop(sq->txq, xsc_eth_sq_room(sq), 1,
					      XSC_TX_WAKE);
	} else {
		xsc_eth_count(&channel->stats->xmit, XSC_TX_DROPPED, 1);
		dev_kfree_skb_any(skb);
	}

	/* Also after a drop, since earlier frames may await the doorbell. */
	if (ring)
		xsc_ring_wq(channel->xdev, XSC_DB_SEND, sq->queue.qpn,
			    sq->posted * sq->queue.segs);
	return NETDEV_TX_OK;
}

netdev_features_t xsc_eth_features_check(struct sk_buff *skb,
					 struct net_device *netdev,
					 netdev_features_t features)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	/*
	 * Joining too many pieces would take one huge allocation, so have the
	 * stack segment such a frame, and any that a WQE cannot describe.
	 */
	if (skb_is_gso(skb) &&
	    (xsc_eth_pieces(skb) > eth->caps.max_gather ||
	     !FIELD_FIT(XSC_TSO_MSS, skb_shinfo(skb)->gso_size) ||
	     skb_transport_offset(skb) > XSC_TSO_MAX_TCP_OFFSET))
		features &= ~NETIF_F_GSO_MASK;
	return vlan_features_check(skb, features);
}

/*
 * Cards have been seen to complete more than was posted. While frames are
 * outstanding, only a CQE's id can show that it is surplus. Not every chip is
 * known to fill the id in, so it is trusted only once it has been right.
 */
static bool xsc_eth_is_surplus(struct xsc_channel *channel,
			       const struct xsc_cqe *cqe)
{
	u16 id = xsc_cqe_id(channel->xdev->format, cqe);
	struct xsc_queue *queue = &channel->sq.queue;
	struct xsc_sq *sq = &channel->sq;
	u32 outstanding;
	u16 ahead;

	/* Pairs with xsc_eth_xmit(). */
	outstanding = smp_load_acquire(&sq->posted) - queue->completed;
	ahead = id - queue->completed * queue->segs;
	if (!outstanding)
		return true;
	if (id && !ahead)
		sq->echoes_ids = true;
	return sq->echoes_ids && ahead >= outstanding * queue->segs;
}

/* Frees the oldest frame, and returns its length. */
static u32 xsc_eth_retire(struct xsc_channel *channel,
			  const struct xsc_cqe *cqe, int budget)
{
	struct xsc_sw_stats *stats = &channel->stats->poll;
	struct xsc_queue *queue = &channel->sq.queue;
	struct xsc_tx_slot *slot;
	u32 index, length;

	index = xsc_eth_slot_of(queue, queue->completed);
	slot = &channel->sq.slots[index];
	length = slot->skb->len;
	if (xsc_cqe_failed(channel->xdev->format, le32_to_cpu(cqe->info))) {
		xsc_eth_count(stats, XSC_TX_ERRORS, 1);
	} else {
		xsc_eth_count(stats, XSC_TX_PACKETS, slot->wire_packets);
		xsc_eth_count(stats, XSC_TX_BYTES, slot->wire_bytes);
	}
	xsc_eth_unmap(channel, index, slot->skb, slot->frags);
	napi_consume_skb(slot->skb, budget);
	slot->skb = NULL;
	/* The slot is empty before xsc_eth_xmit() finds room in it. */
	smp_store_release(&queue->completed, queue->completed + 1);
	return length;
}

/* Returns whether it ran out of completions. */
bool xsc_eth_sq_poll(struct xsc_channel *channel, int budget)
{
	struct xsc_queue *queue = &channel->sq.queue;
	u32 seen = 0, frames = 0, bytes = 0;
	struct xsc_sq *sq = &channel->sq;
	const struct xsc_cqe *cqe;

	while (seen < XSC_TX_BUDGET && (cqe = xsc_eth_next_cqe(queue))) {
		if (xsc_eth_is_surplus(channel, cqe)) {
			xsc_eth_count(&channel->stats->poll, XSC_TX_SURPLUS, 1);
		} else {
			bytes += xsc_eth_retire(channel, cqe, budget);
			frames++;
		}
		queue->consumed++;
		seen++;
	}

	if (seen) {
		xsc_ring_cq(channel->xdev, queue->cq.cqn, queue->consumed,
			    XSC_ARM_NONE);
		netif_txq_completed_wake(sq->txq, frames, bytes,
					 xsc_eth_sq_room(sq), XSC_TX_WAKE);
	}
	return seen < XSC_TX_BUDGET;
}

/* Even if this fails, the caller must call xsc_eth_sq_free(). */
int xsc_eth_sq_alloc(struct xsc_eth *eth, struct xsc_sq *sq, u32 index)
{
	sq->txq = netdev_get_tx_queue(eth->netdev, index);
	sq->max_gather = eth->caps.max_gather;
	sq->slots = kvzalloc_objs(*sq->slots, sq->queue.depth);
	sq->mappings = kvzalloc_objs(*sq->mappings,
				     sq->queue.depth * sq->max_gather);
	return sq->slots && sq->mappings ? 0 : -ENOMEM;
}

/* A failed card may still read its frames, but their sockets must not wait. */
void xsc_eth_sq_orphan(struct xsc_sq *sq)
{
	for (u32 i = 0; i < sq->queue.depth; i++)
		if (sq->slots[i].skb)
			skb_orphan(sq->slots[i].skb);
}

/* Drops the frames that never completed. The card must have let go of them. */
void xsc_eth_sq_purge(struct xsc_channel *channel)
{
	struct xsc_sq *sq = &channel->sq;

	for (u32 i = 0; i < sq->queue.depth; i++) {
		struct sk_buff *skb = sq->slots[i].skb;

		if (!skb)
			continue;
		xsc_eth_unmap(channel, i, skb, sq->slots[i].frags);
		sq->slots[i].skb = NULL;
		/* The netdev may be gone. */
		skb->dev = NULL;
		kfree_skb_reason(skb, SKB_DROP_REASON_QUEUE_PURGE);
	}
	sq->posted = 0;
}

void xsc_eth_sq_free(struct xsc_channel *channel)
{
	if (channel->sq.slots)
		xsc_eth_sq_purge(channel);
	kvfree(channel->sq.slots);
	kvfree(channel->sq.mappings);
}
