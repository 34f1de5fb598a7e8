// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Receiving. Buffers are contiguous: some cards take one segment per frame. */
#include <linux/etherdevice.h>
#include <linux/ipv6.h>
#include <net/ip.h>
#include <net/page_pool/helpers.h>

#include "queues.h"

#define XSC_RX_HEADROOM		(NET_SKB_PAD + NET_IP_ALIGN)

/* Short frames are copied, so that no socket is charged for a whole buffer. */
#define XSC_RX_COPYBREAK	256

#define XSC_CQE_OUTER_CSUM_ERRORS	GENMASK(31, 30)

/* The result of the card's parser, which it writes ahead of the frame. */
struct xsc_parse_header {
	u8 unused0[20];
	u8 flags;
	u8 unused1[43];
};

#define XSC_PARSE_UNRECOGNISED	BIT(4)

static u32 xsc_eth_buffer_size(const struct xsc_rq *rq)
{
	return SKB_HEAD_ALIGN(XSC_RX_HEADROOM + rq->capacity);
}

static bool xsc_eth_alloc_slot(struct xsc_rq *rq, struct xsc_rx_slot *slot,
			       gfp_t gfp)
{
	slot->size = xsc_eth_buffer_size(rq);
	slot->page = page_pool_alloc(rq->pool, &slot->offset, &slot->size, gfp);
	return slot->page;
}

static dma_addr_t xsc_eth_slot_dma(const struct xsc_rx_slot *slot)
{
	return page_pool_get_dma_addr(slot->page) + slot->offset +
	       XSC_RX_HEADROOM;
}

/* A WQE's other segments are never written, so they stay empty. */
static void xsc_eth_write_wqe(struct xsc_channel *channel, u32 index)
{
	struct xsc_rq *rq = &channel->rq;

	xsc_set_seg(channel->xdev->format, xsc_eth_wqe(&rq->queue, index),
		    xsc_eth_slot_dma(&rq->slots[index]), rq->capacity, 0);
}

static void xsc_eth_ring_rq(struct xsc_channel *channel)
{
	struct xsc_queue *queue = &channel->rq.queue;

	xsc_ring_wq(channel->xdev, XSC_DB_RECV, queue->qpn,
		    (queue->completed + queue->depth) * queue->segs);
}

/* Even if this fails, the caller must call xsc_eth_rq_free(). */
int xsc_eth_rq_alloc(struct xsc_eth *eth, struct xsc_channel *channel,
		     u32 index, u32 mtu)
{
	struct xsc_rq *rq = &channel->rq;
	struct page_pool_params params = {
		.flags = PP_FLAG_DMA_MAP | PP_FLAG_DMA_SYNC_DEV,
		.pool_size = rq->queue.depth,
		.nid = NUMA_NO_NODE,
		.dev = &eth->xdev->pdev->dev,
		.dma_dir = DMA_FROM_DEVICE,
		.napi = &channel->napi,
		.netdev = eth->netdev,
		.queue_idx = index,
	};
	struct page_pool *pool;

	rq->capacity = sizeof(struct xsc_parse_header) + mtu +
		       XSC_FRAME_OVERHEAD;
	params.order = get_order(xsc_eth_buffer_size(rq));
	params.max_len = PAGE_SIZE << params.order;
	pool = page_pool_create(&params);
	if (IS_ERR(pool))
		return PTR_ERR(pool);
	rq->pool = pool;

	rq->slots = kvzalloc_objs(*rq->slots, rq->queue.depth);
	if (!rq->slots)
		return -ENOMEM;
	for (u32 i = 0; i < rq->queue.depth; i++)
		if (!xsc_eth_alloc_slot(rq, &rq->slots[i],
					GFP_KERNEL | __GFP_NOWARN))
			return -ENOMEM;
	return 0;
}

void xsc_eth_rq_free(struct xsc_rq *rq)
{
	struct xsc_rx_slot *slots = rq->slots;

	for (u32 i = 0; slots && i < rq->queue.depth && slots[i].page; i++)
		page_pool_put_full_page(rq->pool, slots[i].page, false);
	kvfree(rq->slots);
	page_pool_destroy(rq->pool);
}

void xsc_eth_rq_post_all(struct xsc_channel *channel)
{
	for (u32 i = 0; i < channel->rq.queue.depth; i++)
		xsc_eth_write_wqe(channel, i);
	xsc_eth_ring_rq(channel);
}

/* Passes the buffer on, and gives its slot a new one. */
static struct sk_buff *xsc_eth_take_buffer(struct xsc_channel *channel,
					   u32 index, u32 length)
{
	struct xsc_rx_slot *slot = &channel->rq.slots[index], fresh;
	struct xsc_rq *rq = &channel->rq;
	struct sk_buff *skb;

	if (!xsc_eth_alloc_slot(rq, &fresh, GFP_ATOMIC | __GFP_NOWARN))
		return NULL;
	skb = napi_build_skb(page_address(slot->page) + slot->offset,
			     slot->size);
	if (!skb) {
		page_pool_recycle_direct(rq->pool, fresh.page);
		return NULL;
	}
	page_pool_dma_sync_for_cpu(rq->pool, slot->page,
				   slot->offset + XSC_RX_HEADROOM, length);
	skb_mark_for_recycle(skb);
	skb_reserve(skb, XSC_RX_HEADROOM);
	__skb_put(skb, length);

	*slot = fresh;
	xsc_eth_write_wqe(channel, index);
	return skb;
}

static struct sk_buff *xsc_eth_copy_buffer(struct xsc_channel *channel,
					   u32 index, u32 length)
{
	struct sk_buff *skb = napi_alloc_skb(&channel->napi, length);
	struct xsc_rx_slot *slot = &channel->rq.slots[index];
	struct device *dev = &channel->xdev->pdev->dev;
	void *buffer = page_address(slot->page);

	if (!skb)
		return NULL;
	dma_sync_single_for_cpu(dev, xsc_eth_slot_dma(slot), length,
				DMA_FROM_DEVICE);
	__skb_put_data(skb, buffer + slot->offset + XSC_RX_HEADROOM, length);
	dma_sync_single_for_device(dev, xsc_eth_slot_dma(slot), length,
				   DMA_FROM_DEVICE);
	return skb;
}

static bool xsc_eth_is_tcp_or_udp(u8 protocol)
{
	return protocol == IPPROTO_TCP || protocol == IPPROTO_UDP;
}

/*
 * The card may report any IP packet as recognised, but it can have verified the
 * checksum only of TCP or UDP that is not a fragment.
 */
static bool xsc_eth_is_whole_tcp_or_udp(const u8 *frame, u32 length)
{
	const struct vlan_ethhdr *ethernet = (const void *)frame;
	__be16 type = ethernet->h_vlan_proto;
	u32 ip = ETH_HLEN;

	if (type == htons(ETH_P_8021Q) && length >= VLAN_ETH_HLEN) {
		type = ethernet->h_vlan_encapsulated_proto;
		ip = VLAN_ETH_HLEN;
	}
	if (type == htons(ETH_P_IP) && length >= ip + sizeof(struct iphdr)) {
		const struct iphdr *header = (const void *)frame + ip;

		return !ip_is_fragment(header) &&
		       xsc_eth_is_tcp_or_udp(header->protocol);
	}
	if (type == htons(ETH_P_IPV6) &&
	    length >= ip + sizeof(struct ipv6hdr)) {
		const struct ipv6hdr *header = (const void *)frame + ip;

		return xsc_eth_is_tcp_or_udp(header->nexthdr);
	}
	return false;
}

static void xsc_eth_apply_offloads(struct xsc_channel *channel,
				   struct sk_buff *skb, u32 info, u32 hash)
{
	const struct xsc_parse_header *header = (void *)skb->data;
	netdev_features_t features = channel->napi.dev->features;
	struct xsc_eth *eth = netdev_priv(channel->napi.dev);
	struct xsc_sw_stats *stats = &channel->stats->poll;
	bool recognised, l4;

	recognised = !(header->flags & XSC_PARSE_UNRECOGNISED) &&
		     xsc_eth_is_whole_tcp_or_udp(skb->data + sizeof(*header),
						 skb->len - sizeof(*header));
	if (features & NETIF_F_RXHASH && hash) {
		l4 = recognised && xsc_eth_hash_covers_flows(&eth->rss);
		skb_set_hash(skb, hash,
			     l4 ? PKT_HASH_TYPE_L4 : PKT_HASH_TYPE_L3);
	}
	if (!(features & NETIF_F_RXCSUM) || !recognised)
		return;

	/* The stack gets a bad frame too, and judges it for itself. */
	if (info & XSC_CQE_OUTER_CSUM_ERRORS) {
		xsc_eth_count(stats, XSC_RX_CSUM_BAD, 1);
	} else {
		xsc_eth_count(stats, XSC_RX_CSUM_UNNECESSARY, 1);
		skb->ip_summed = CHECKSUM_UNNECESSARY;
	}
}

static void xsc_eth_receive(struct xsc_channel *channel,
			    const struct xsc_cqe *cqe)
{
	struct xsc_sw_stats *stats = &channel->stats->poll;
	u32 length = le32_to_cpu(READ_ONCE(cqe->length));
	u32 info = le32_to_cpu(READ_ONCE(cqe->info));
	struct xsc_queue *queue = &channel->rq.queue;
	struct sk_buff *skb;
	u32 index, prefix;

	index = xsc_eth_slot_of(queue, queue->completed);
	prefix = info & XSC_CQE_HAS_PPH ? sizeof(struct xsc_parse_header) : 0;
	if (xsc_cqe_failed(channel->xdev->format, info) ||
	    length < prefix + ETH_HLEN || length > channel->rq.capacity) {
		xsc_eth_count(stats, XSC_RX_ERRORS, 1);
		return;
	}

	if (length - prefix <= XSC_RX_COPYBREAK)
		skb = xsc_eth_copy_buffer(channel, index, length);
	else
		skb = xsc_eth_take_buffer(channel, index, length);
	if (!skb) {
		xsc_eth_count(stats, XSC_RX_ALLOC_FAIL, 1);
		return;
	}

	if (prefix)
		xsc_eth_apply_offloads(channel, skb, info,
				       be32_to_cpu(cqe->rss_hash));
	__skb_pull(skb, prefix);
	xsc_eth_count(stats, XSC_RX_PACKETS, 1);
	xsc_eth_count(stats, XSC_RX_BYTES, skb->len);

	skb->protocol = eth_type_trans(skb, channel->napi.dev);
	if (skb->pkt_type == PACKET_MULTICAST)
		xsc_eth_count(stats, XSC_RX_MULTICAST, 1);
	skb_record_rx_queue(skb, channel->napi.index);
	napi_gro_receive(&channel->napi, skb);
}

int xsc_eth_rq_poll(struct xsc_channel *channel, int budget)
{
	struct xsc_queue *queue = &channel->rq.queue;
	const struct xsc_cqe *cqe;
	int done = 0;

	while (done < budget && (cqe = xsc_eth_next_cqe(queue))) {
		xsc_eth_receive(channel, cqe);
		queue->completed++;
		queue->consumed++;
		done++;
	}
	if (done) {
		xsc_ring_cq(channel->xdev, queue->cq.cqn, queue->consumed,
			    XSC_ARM_NONE);
		xsc_eth_ring_rq(channel);
	}
	return done;
}
