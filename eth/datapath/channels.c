// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A channel is a send queue, a receive queue and the NAPI context that serves
 * them. Their memory is allocated apart from starting them on the card, so
 * that a change which fails can go back to the old channels with no allocation.
 */
#include <linux/module.h>
#include <linux/rtnetlink.h>

#include "queues.h"

static int xsc_eth_poll(struct napi_struct *napi, int budget)
{
	struct xsc_channel *channel = container_of(napi, struct xsc_channel,
						   napi);
	struct xsc_queue *sq = &channel->sq.queue;
	struct xsc_queue *rq = &channel->rq.queue;
	bool sq_idle;
	int done;

	sq_idle = xsc_eth_sq_poll(channel, budget);
	done = xsc_eth_rq_poll(channel, budget);
	if (budget && READ_ONCE(channel->broken)) {
		netdev_work_sched(napi->dev, XSC_WORK_RESTART);
		napi_complete(napi);
		return 0;
	}
	if (!sq_idle || done == budget)
		return budget;

	/* A CQ armed behind the card's index raises its event at once. */
	if (napi_complete_done(napi, done)) {
		xsc_ring_cq(channel->xdev, sq->cq.cqn, READ_ONCE(sq->consumed),
			    XSC_ARM_ANY);
		xsc_ring_cq(channel->xdev, rq->cq.cqn, READ_ONCE(rq->consumed),
			    XSC_ARM_ANY);
	}
	return done;
}

static void xsc_eth_cq_complete(struct xsc_hw_cq *cq, bool interrupted)
{
	napi_schedule(&container_of(cq, struct xsc_queue, cq)->channel->napi);
}

static void xsc_eth_cq_error(struct xsc_hw_cq *cq)
{
	struct xsc_queue *queue = container_of(cq, struct xsc_queue, cq);

	WRITE_ONCE(queue->channel->broken, true);
	xsc_eth_cq_complete(cq, false);
}

static int xsc_eth_alloc_rings(struct xsc_channel *channel,
			       struct xsc_queue *queue, u32 depth, u32 segs)
{
	struct xsc_device *xdev = channel->xdev;
	size_t size;

	queue->channel = channel;
	queue->depth = depth;
	queue->segs = segs;
	queue->cqe_size = xdev->caps.cqe_size;
	size = depth * segs * sizeof(struct xsc_seg);
	queue->wqes = xsc_alloc_buffer(xdev, size);
	size = xsc_eth_cq_entries(queue) * queue->cqe_size;
	queue->cqes = xsc_alloc_buffer(xdev, size);
	return queue->wqes && queue->cqes ? 0 : -ENOMEM;
}

static void xsc_eth_free_rings(struct xsc_device *xdev, struct xsc_queue *queue)
{
	xsc_free_buffer(xdev, queue->wqes);
	xsc_free_buffer(xdev, queue->cqes);
}

static void xsc_eth_release_channels(struct xsc_dma_memory *memory)
{
	struct xsc_channels *set = container_of(memory, struct xsc_channels,
						memory);

	for (u32 i = 0; i < set->config.channels; i++) {
		xsc_eth_sq_free(&set->channel[i]);
		xsc_eth_rq_free(&set->channel[i].rq);
	}
	kvfree(set);
}

static void xsc_eth_free_channels(struct xsc_eth *eth, struct xsc_channels *set)
{
	for (u32 i = 0; i < set->config.channels; i++) {
		xsc_eth_free_rings(eth->xdev, &set->channel[i].sq.queue);
		xsc_eth_free_rings(eth->xdev, &set->channel[i].rq.queue);
	}
	xsc_release_memory(eth->xdev, &set->memory);
}

static struct xsc_channels *
xsc_eth_alloc_channels(struct xsc_eth *eth, const struct xsc_eth_config *config)
{
	struct xsc_channels *set;

	set = kvzalloc_flex(*set, channel, config->channels);
	if (!set)
		return NULL;
	set->config = *config;
	set->memory.owner = THIS_MODULE;
	set->memory.release = xsc_eth_release_channels;

	for (u32 i = 0; i < set->config.channels; i++) {
		struct xsc_channel *channel = &set->channel[i];

		channel->xdev = eth->xdev;
		channel->stats = &eth->stats[i];
		if (xsc_eth_alloc_rings(channel, &channel->sq.queue,
					config->tx_depth,
					eth->xdev->caps.send_segs) ||
		    xsc_eth_alloc_rings(channel, &channel->rq.queue,
					config->rx_depth,
					eth->caps.recv_segs) ||
		    xsc_eth_sq_alloc(eth, &channel->sq, i) ||
		    xsc_eth_rq_alloc(eth, channel, i, config->mtu)) {
			xsc_eth_free_channels(eth, set);
			return NULL;
		}
	}
	return set;
}

/* Creates a queue's CQ, and fills in the part of @desc that any queue needs. */
static int xsc_eth_prepare_queue(struct xsc_queue *queue, u32 vector,
				 struct xsc_qp_desc *desc)
{
	struct xsc_pages pages = xsc_buffer_pages(queue->cqes);
	int err;

	queue->completed = 0;
	queue->consumed = 0;
	queue->cq = (struct xsc_hw_cq){
		.vector = vector,
		.for_port = true,
		.complete = xsc_eth_cq_complete,
		.error = xsc_eth_cq_error,
	};
	xsc_preset_cqes(queue->cqes->cpu, xsc_eth_cq_entries(queue),
			queue->cqe_size);
	err = xsc_create_cq(queue->channel->xdev, &queue->cq, &pages,
			    xsc_eth_cq_entries(queue), false);
	queue->has_cq = !err;

	desc->send_cqn = queue->cq.cqn;
	desc->recv_cqn = queue->cq.cqn;
	desc->pages = xsc_buffer_pages(queue->wqes);
	return err;
}

static int xsc_eth_create_sq(struct xsc_device *xdev, struct xsc_queue *queue,
			     u32 vector)
{
	struct xsc_qp_desc desc = {
		.type = XSC_QP_RAW_TSO,
		.sq_segs = queue->depth * queue->segs,
	};
	int err;

	err = xsc_eth_prepare_queue(queue, vector, &desc) ?:
	      xsc_create_qp(xdev, &desc, &queue->qpn);
	if (err)
		return err;
	queue->has_qp = true;
	return xsc_eth_attach_sq(xdev, queue->qpn);
}

/* Even if this fails, the caller must call xsc_eth_destroy_channels(). */
static int xsc_eth_create_queues(struct xsc_device *xdev,
				 struct xsc_channels *set)
{
	struct xsc_qp_desc *descs;
	int err;

	descs = kzalloc_objs(*descs, set->config.channels);
	if (!descs)
		return -ENOMEM;
	for (u32 i = 0; i < set->config.channels; i++) {
		struct xsc_channel *channel = &set->channel[i];
		struct xsc_queue *rq = &channel->rq.queue;

		channel->broken = false;
		descs[i].type = XSC_QP_RAW;
		descs[i].rq_segs = rq->depth * rq->segs;
		err = xsc_eth_prepare_queue(rq, i, &descs[i]) ?:
		      xsc_eth_create_sq(xdev, &channel->sq.queue, i);
		if (err)
			goto free_descs;
	}

	err = xsc_eth_create_rqs(xdev, descs, set->config.channels, &set->rqs);
	if (err)
		goto free_descs;
	for (u32 i = 0; i < set->config.channels; i++) {
		set->channel[i].rq.queue.qpn = set->rqs.first + i;
		set->channel[i].rq.queue.has_qp = true;
	}

free_descs:
	kfree(descs);
	return err;
}

static void xsc_eth_destroy_queue(struct xsc_device *xdev,
				  struct xsc_queue *queue)
{
	if (queue->has_qp) {
		if (!xsc_stop_qp(xdev, queue->qpn, XSC_QP_TO_RESET, NULL))
			xsc_fail(xdev, "firmware will not stop a queue");
		if (!xsc_destroy_qp(xdev, queue->qpn))
			queue->wqes->memory.abandoned = true;
	}
	if (queue->has_cq && !xsc_destroy_cq(xdev, &queue->cq))
		queue->cqes->memory.abandoned = true;
	queue->has_qp = false;
	queue->has_cq = false;
}

static void xsc_eth_destroy_channels(struct xsc_eth *eth,
				     struct xsc_channels *set)
{
	for (u32 i = 0; i < set->config.channels; i++) {
		struct xsc_channel *channel = &set->channel[i];

		xsc_eth_destroy_queue(eth->xdev, &channel->rq.queue);
		xsc_eth_destroy_queue(eth->xdev, &channel->sq.queue);
		xsc_eth_sq_orphan(&channel->sq);
		netdev_tx_reset_queue(channel->sq.txq);
		netif_napi_del(&channel->napi);
	}
}

static int xsc_eth_start_queue(struct xsc_device *xdev, struct xsc_queue *queue)
{
	return xsc_transition_qp(xdev, queue->qpn, XSC_QP_RTR_TO_RTS, NULL,
				 false);
}

static int xsc_eth_make_ready(struct xsc_device *xdev, struct xsc_channels *set)
{
	int err = 0;

	for (u32 i = 0; i < set->config.channels; i++) {
		struct xsc_channel *channel = &set->channel[i];

		xsc_eth_rq_post_all(channel);
		err = xsc_eth_start_queue(xdev, &channel->rq.queue) ?:
		      xsc_eth_start_queue(xdev, &channel->sq.queue);
		if (err)
			break;
	}
	return err;
}

static void xsc_eth_link_napi(struct net_device *netdev, u32 index,
			      struct napi_struct *napi)
{
	netif_queue_set_napi(netdev, index, NETDEV_QUEUE_TYPE_RX, napi);
	netif_queue_set_napi(netdev, index, NETDEV_QUEUE_TYPE_TX, napi);
}

static int xsc_eth_start_channels(struct xsc_eth *eth, struct xsc_channels *set)
{
	struct net_device *netdev = eth->netdev;
	u32 count = set->config.channels;
	int err;

	for (u32 i = 0; i < set->config.channels; i++)
		netif_napi_add_config(netdev, &set->channel[i].napi,
				      xsc_eth_poll, i);
	err = xsc_eth_set_port_mtu(eth->xdev, set->config.mtu) ?:
	      xsc_eth_create_queues(eth->xdev, set) ?:
	      xsc_eth_make_ready(eth->xdev, set) ?:
	      netif_set_real_num_queues(netdev, count, count);
	if (err) {
		xsc_eth_destroy_channels(eth, set);
		return err;
	}

	eth->channels = set;
	set->started = true;
	for (u32 i = 0; i < set->config.channels; i++) {
		struct xsc_channel *channel = &set->channel[i];

		xsc_eth_sq_purge(channel);
		xsc_eth_link_napi(netdev, i, &channel->napi);
		napi_enable(&channel->napi);

		/* The first poll arms the CQs. */
		local_bh_disable();
		napi_schedule(&channel->napi);
		local_bh_enable();
	}
	/* Unused queues too, or the watchdog would time them out. */
	netif_tx_wake_all_queues(netdev);
	return 0;
}

static void xsc_eth_stop_channels(struct xsc_eth *eth, struct xsc_channels *set)
{
	if (!set->started)
		return;
	set->started = false;

	/* NAPI stops first, since a poll could wake a send queue again. */
	for (u32 i = 0; i < set->config.channels; i++) {
		napi_disable(&set->channel[i].napi);
		xsc_eth_link_napi(eth->netdev, i, NULL);
	}
	netif_tx_disable(eth->netdev);
	xsc_eth_destroy_channels(eth, set);
	/* Drop any restart that these channels asked for: they are gone. */
	timer_delete_sync(&eth->restart_timer);
	netdev_work_cancel(eth->netdev, XSC_WORK_RESTART);
}

int xsc_eth_channels_open(struct xsc_eth *eth)
{
	struct xsc_channels *set = xsc_eth_alloc_channels(eth, &eth->config);
	int err;

	if (!set)
		return -ENOMEM;
	err = xsc_eth_start_channels(eth, set) ?:
	      xsc_eth_open_port(eth->xdev, eth->netdev->dev_addr, &set->rqs);
	if (err) {
		xsc_eth_stop_channels(eth, set);
		xsc_eth_free_channels(eth, set);
		eth->channels = NULL;
		return err;
	}
	err = xsc_eth_restore_rss(eth);
	if (err)
		xsc_eth_channels_close(eth);
	return err;
}

void xsc_eth_channels_close(struct xsc_eth *eth)
{
	xsc_eth_stop_channels(eth, eth->channels);
	xsc_eth_close_port(eth->xdev);
	xsc_eth_free_channels(eth, eth->channels);
	eth->channels = NULL;
}

static int xsc_eth_resume_channels(struct xsc_eth *eth,
				   struct xsc_channels *set)
{
	int err;

	err = xsc_eth_start_channels(eth, set) ?:
	      xsc_eth_resume_rqs(eth->xdev, &set->rqs);
	if (err)
		xsc_eth_stop_channels(eth, set);
	return err;
}

/* Puts @set in service on an open port. If that fails, the old set returns. */
static int xsc_eth_switch_channels(struct xsc_eth *eth,
				   struct xsc_channels *set)
{
	struct xsc_channels *old = eth->channels;
	int err;

	err = xsc_eth_pause_rqs(eth->xdev, &old->rqs);
	if (err)
		return err;
	xsc_eth_stop_channels(eth, old);
	err = xsc_eth_resume_channels(eth, set);
	if (err && xsc_eth_resume_channels(eth, old)) {
		eth->channels = old;
		xsc_fail(eth->xdev, "the Ethernet queues cannot be started");
	}
	return err;
}

int xsc_eth_channels_restart(struct xsc_eth *eth)
{
	return xsc_eth_switch_channels(eth, eth->channels);
}

int xsc_eth_reconfigure(struct xsc_eth *eth,
			const struct xsc_eth_config *config)
{
	struct xsc_channels *old = eth->channels, *set;
	int err;

	if (old) {
		set = xsc_eth_alloc_channels(eth, config);
		if (!set)
			return -ENOMEM;
		err = xsc_eth_switch_channels(eth, set);
		xsc_eth_free_channels(eth, err ? set : old);
		/* The card has failed, and will start with the new settings. */
		if (err == -ENODEV)
			err = 0;
	} else {
		err = netif_set_real_num_queues(eth->netdev, config->channels,
						config->channels);
	}
	if (!err)
		eth->config = *config;
	return err;
}
