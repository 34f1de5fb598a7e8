// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sending. A frame takes one WQE, however many pieces it has. */
#include <linux/tcp.h>
#include <net/netdev_queues.h>

#include "eth.h"

#define XSC_CSUM_OUTER		2

/* These take the place of the immediate. */
#define XSC_TSO			BIT(1)
#define XSC_TSO_MSS		GENMASK(15, 2)
#define XSC_TSO_HEADERS		GENMASK(31, 24)

/* Leaves room in XSC_TSO_HEADERS for the longest TCP header */
#define XSC_TSO_MAX_TCP_OFFSET	(255 - 60)

/* Completions for one poll. No queue is shorter, so the CQ cannot overflow meanwhile. */
#define XSC_TX_BUDGET		XSC_MIN_DEPTH

/* A stopped queue wakes when it has this many free slots. */
#define XSC_TX_WAKE		(XSC_MIN_DEPTH / 4)

static u32 xsc_sq_room(const struct xsc_sq *sq)
{
	return sq->queue.depth - (READ_ONCE(sq->posted) - READ_ONCE(sq->queue.completed));
}

static u32 xsc_pieces(const struct sk_buff *skb)
{
	return 1 + skb_shinfo(skb)->nr_frags;
}

static u32 xsc_piece_len(const struct sk_buff *skb, u32 piece)
{
	return piece ? skb_frag_size(&skb_shinfo(skb)->frags[piece - 1]) : skb_headlen(skb);
}

static void xsc_unmap(struct xsc_channel *channel, u32 index, struct sk_buff *skb, u32 pieces)
{
	const dma_addr_t *mappings = &channel->sq.mappings[index * channel->sq.max_gather];
	struct device *dev = &channel->xdev->pdev->dev;

	if (pieces)
		dma_unmap_single(dev, mappings[0], skb_headlen(skb), DMA_TO_DEVICE);
	for (u32 i = 1; i < pieces; i++)
		dma_unmap_page(dev, mappings[i], xsc_piece_len(skb, i), DMA_TO_DEVICE);
}

/* Fills in the data segments of a WQE. */
static bool xsc_map(struct xsc_channel *channel, u32 index, struct sk_buff *skb)
{
	struct xsc_sq *sq = &channel->sq;
	dma_addr_t *mappings = &sq->mappings[index * sq->max_gather];
	struct xsc_seg *segs = xsc_wqe(&sq->queue, index) + 1;
	struct device *dev = &channel->xdev->pdev->dev;
	u32 pieces = xsc_pieces(skb);

	for (u32 i = 0; i < pieces; i++) {
		u32 len = xsc_piece_len(skb, i);

		mappings[i] = i ? skb_frag_dma_map(dev, &skb_shinfo(skb)->frags[i - 1]) :
				  dma_map_single(dev, skb->data, len, DMA_TO_DEVICE);
		if (dma_mapping_error(dev, mappings[i])) {
			xsc_unmap(channel, index, skb, i);
			return false;
		}
		xsc_set_seg(channel->xdev->format, &segs[i], mappings[i], len, 0);
	}
	memset(&segs[pieces], 0, (sq->queue.segs - 1 - pieces) * sizeof(*segs));
	return true;
}

static void xsc_write_ctrl(struct xsc_channel *channel, u32 index, struct sk_buff *skb)
{
	u32 op = XSC_MSG_RAW | FIELD_PREP(XSC_CTRL_SEGS, xsc_pieces(skb));
	struct xsc_sq *sq = &channel->sq;
	struct xsc_tx_slot *slot = &sq->slots[index];
	struct xsc_ctrl_seg *ctrl;
	u32 tso = 0;

	*slot = (struct xsc_tx_slot){ .skb = skb, .wire_bytes = skb->len, .wire_packets = 1 };
	if (skb->ip_summed == CHECKSUM_PARTIAL)
		op |= FIELD_PREP(XSC_CTRL_CSUM, XSC_CSUM_OUTER);
	if (skb_is_gso(skb)) {
		u32 headers = skb_tcp_all_headers(skb);

		tso = XSC_TSO | FIELD_PREP(XSC_TSO_MSS, skb_shinfo(skb)->gso_size) |
		      FIELD_PREP(XSC_TSO_HEADERS, headers);
		slot->wire_packets = skb_shinfo(skb)->gso_segs ?: 1;
		slot->wire_bytes += (slot->wire_packets - 1) * headers;
		xsc_count(&channel->tallies->xmit, XSC_TX_TSO, 1);
	}
	ctrl = (struct xsc_ctrl_seg *)xsc_wqe(&sq->queue, index);
	xsc_begin_ctrl(channel->xdev->format, ctrl, sq->posted * sq->queue.segs, op, tso,
		       XSC_CTRL_SIGNALED);
	ctrl->length = cpu_to_le32(skb->len);
}

static bool xsc_post(struct xsc_channel *channel, struct sk_buff *skb)
{
	struct xsc_sq *sq = &channel->sq;
	u32 index = xsc_slot_of(&sq->queue, sq->posted);

	if (!skb_is_gso(skb) && skb->len > XSC_MAX_FRAME)
		return false;
	if (xsc_pieces(skb) > sq->max_gather) {
		if (skb_linearize(skb))
			return false;
		xsc_count(&channel->tallies->xmit, XSC_TX_LINEARIZED, 1);
	}
	if (!xsc_map(channel, index, skb))
		return false;
	xsc_write_ctrl(channel, index, skb);
	skb_tx_timestamp(skb);
	return true;
}

netdev_tx_t xsc_xmit(struct sk_buff *skb, struct net_device *netdev)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct xsc_channel *channel = &eth->channels->channel[skb_get_queue_mapping(skb)];
	struct xsc_sq *sq = &channel->sq;
	bool ring = true;

	if (xsc_post(channel, skb)) {
		ring = __netdev_tx_sent_queue(sq->txq, skb->len, netdev_xmit_more());
		/* Pairs with xsc_sq_poll(), which may free the skb from here on. */
		smp_store_release(&sq->posted, sq->posted + 1);
		ring |= !netif_txq_maybe_stop(sq->txq, xsc_sq_room(sq), 1, XSC_TX_WAKE);
	} else {
		xsc_count(&channel->tallies->xmit, XSC_TX_DROPPED, 1);
		dev_kfree_skb_any(skb);
	}

	/* A dropped frame may have been the end of a batch. */
	if (ring)
		xsc_ring_wq(channel->xdev, XSC_DB_SEND, sq->queue.qpn, sq->posted * sq->queue.segs);
	return NETDEV_TX_OK;
}

netdev_features_t xsc_features_check(struct sk_buff *skb, struct net_device *netdev,
				     netdev_features_t features)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	/* Too many pieces would take one huge allocation to join. Segments need only small ones. */
	if (skb_is_gso(skb) && (xsc_pieces(skb) > eth->caps.max_gather ||
				!FIELD_FIT(XSC_TSO_MSS, skb_shinfo(skb)->gso_size) ||
				skb_transport_offset(skb) > XSC_TSO_MAX_TCP_OFFSET))
		features &= ~NETIF_F_GSO_MASK;
	return vlan_features_check(skb, features);
}

/*
 * Cards have been seen to complete more than was posted. While frames are outstanding
 * only the id tells, and no source shows that every chip fills it in.
 */
static bool xsc_is_surplus(struct xsc_channel *channel, const struct xsc_cqe *cqe)
{
	struct xsc_sq *sq = &channel->sq;
	struct xsc_queue *queue = &sq->queue;
	/* Pairs with xsc_xmit(). */
	u32 outstanding = smp_load_acquire(&sq->posted) - queue->completed;
	u16 id = xsc_cqe_id(channel->xdev->format, cqe);
	u16 ahead = id - queue->completed * queue->segs;

	if (!outstanding)
		return true;
	if (id && !ahead)
		sq->echoes_ids = true;
	return sq->echoes_ids && ahead >= outstanding * queue->segs;
}

/* Frees the oldest frame, and returns its length. */
static u32 xsc_retire(struct xsc_channel *channel, const struct xsc_cqe *cqe, int budget)
{
	struct xsc_tally *tally = &channel->tallies->poll;
	struct xsc_queue *queue = &channel->sq.queue;
	u32 index = xsc_slot_of(queue, queue->completed);
	struct xsc_tx_slot *slot = &channel->sq.slots[index];
	u32 length = slot->skb->len;

	if (xsc_cqe_failed(channel->xdev->format, le32_to_cpu(cqe->info))) {
		xsc_count(tally, XSC_TX_ERRORS, 1);
	} else {
		xsc_count(tally, XSC_TX_PACKETS, slot->wire_packets);
		xsc_count(tally, XSC_TX_BYTES, slot->wire_bytes);
	}
	xsc_unmap(channel, index, slot->skb, xsc_pieces(slot->skb));
	napi_consume_skb(slot->skb, budget);
	slot->skb = NULL;
	/* The slot is empty before xsc_xmit() finds room in it. */
	smp_store_release(&queue->completed, queue->completed + 1);
	return length;
}

/* Returns whether it ran out of completions. */
bool xsc_sq_poll(struct xsc_channel *channel, int budget)
{
	struct xsc_queue *queue = &channel->sq.queue;
	u32 seen = 0, frames = 0, bytes = 0;
	struct xsc_sq *sq = &channel->sq;
	const struct xsc_cqe *cqe;

	while (seen < XSC_TX_BUDGET && (cqe = xsc_next_cqe(queue))) {
		if (xsc_is_surplus(channel, cqe)) {
			xsc_count(&channel->tallies->poll, XSC_TX_SURPLUS, 1);
		} else {
			bytes += xsc_retire(channel, cqe, budget);
			frames++;
		}
		queue->consumed++;
		seen++;
	}

	if (seen) {
		xsc_ring_cq(channel->xdev, queue->cq.cqn, queue->consumed, XSC_ARM_NONE);
		netif_txq_completed_wake(sq->txq, frames, bytes, xsc_sq_room(sq), XSC_TX_WAKE);
	}
	return seen < XSC_TX_BUDGET;
}

/* Whatever the outcome, xsc_sq_free() undoes this. */
int xsc_sq_alloc(struct xsc_eth *eth, struct xsc_sq *sq, u32 index)
{
	sq->txq = netdev_get_tx_queue(eth->netdev, index);
	sq->max_gather = eth->caps.max_gather;
	sq->slots = kvzalloc_objs(*sq->slots, sq->queue.depth);
	sq->mappings = kvzalloc_objs(*sq->mappings, sq->queue.depth * sq->max_gather);
	return sq->slots && sq->mappings ? 0 : -ENOMEM;
}

/* Frames that a failed card may still read are kept, but must not hold up their sockets. */
void xsc_sq_orphan(struct xsc_sq *sq)
{
	for (u32 i = 0; i < sq->queue.depth; i++)
		if (sq->slots[i].skb)
			skb_orphan(sq->slots[i].skb);
}

/* Drops the frames that were never completed. The card must have let go of them. */
void xsc_sq_purge(struct xsc_channel *channel)
{
	struct xsc_sq *sq = &channel->sq;

	for (u32 i = 0; i < sq->queue.depth; i++) {
		struct sk_buff *skb = sq->slots[i].skb;

		if (!skb)
			continue;
		xsc_unmap(channel, i, skb, xsc_pieces(skb));
		sq->slots[i].skb = NULL;
		/* The netdev may be gone. */
		skb->dev = NULL;
		kfree_skb_reason(skb, SKB_DROP_REASON_QUEUE_PURGE);
	}
	sq->posted = 0;
}

void xsc_sq_free(struct xsc_channel *channel)
{
	if (channel->sq.slots)
		xsc_sq_purge(channel);
	kvfree(channel->sq.slots);
	kvfree(channel->sq.mappings);
}
