// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * QP1 as the MAD layer sees it. Its queues are software: one work item moves
 * datagrams between them and the port, and their completions join a CQ's own.
 */
#include <linux/if_vlan.h>

#include "address/address.h"
#include "gsi.h"

#define XSC_GSI_MAX_DEPTH	8192

/* Only the work item touches the request until gsi_complete(), so it needs no lock for that. */
static struct gsi_request *gsi_next_request(struct xsc_gsi *gsi, struct gsi_queue *queue)
{
	guard(spinlock_irqsave)(&gsi->lock);
	return queue->done != queue->posted ? gsi_request_at(queue, queue->done) : NULL;
}

static void gsi_complete(struct xsc_gsi *gsi, struct gsi_queue *queue, enum ib_wc_status status)
{
	scoped_guard(spinlock_irqsave, &gsi->lock)
		gsi_request_at(queue, queue->done++)->wc.status = status;
	xsc_host_wake(&queue->cq->completions.buffer);
}

static struct gsi_mad *gsi_next_mad(struct xsc_gsi *gsi)
{
	guard(spinlock_irqsave)(&gsi->lock);
	if (gsi->delivered == gsi->arrived)
		return NULL;
	return &gsi->memory->inbox[gsi->delivered % XSC_GSI_INBOX];
}

/* A failed copy leaves the request posted: the MAD layer never replaces a failed receive. */
static void gsi_deliver(struct xsc_gsi *gsi, struct gsi_request *request, struct gsi_mad *mad)
{
	const struct xsc_datagram *parsed = &mad->parsed;
	struct ib_wc *wc = &request->wc;

	wc->byte_len = sizeof(mad->message);
	if (xsc_copy_out(gsi->copier, request->sges, mad->message, wc->byte_len)) {
		xsc_ud_count(gsi->port, XSC_COUNTER_ud_rx_no_buffer);
		return;
	}

	wc->src_qp = parsed->transport.source_qpn;
	wc->sl = parsed->vlan_tci >> VLAN_PRIO_SHIFT;
	wc->vlan_id = parsed->vlan_tci & VLAN_VID_MASK;
	wc->network_hdr_type = parsed->ipv6 ? RDMA_NETWORK_IPV6 : RDMA_NETWORK_IPV4;
	wc->wc_flags = IB_WC_GRH | IB_WC_WITH_SMAC | IB_WC_WITH_NETWORK_HDR_TYPE |
		       (parsed->tagged ? IB_WC_WITH_VLAN : 0);
	memcpy(wc->smac, parsed->smac, ETH_ALEN);
	gsi_complete(gsi, &gsi->rq, IB_WC_SUCCESS);
}

static int gsi_gather_mad(void *mad, void *payload)
{
	memcpy(payload, mad, IB_MGMT_MAD_SIZE);
	return 0;
}

static int gsi_transmit(struct xsc_gsi *gsi, struct gsi_request *request)
{
	int sl = READ_ONCE(xsc_card(gsi->qp->ibqp.device)->gsi_sl);
	struct xsc_outgoing out = {
		.path = request->path,
		.transport = request->transport,
		.gather = gsi_gather_mad,
		.source = gsi->memory->outgoing,
	};
	int err = -EADDRNOTAVAIL;

	if (sl != XSC_GSI_SL_AUTO)
		out.path.sl = sl;
	out.transport.psn = ++gsi->psn;
	if (xsc_ib_has_source(xsc_ud_dev(gsi->port), &out.path))
		err = xsc_copy_in(gsi->copier, out.source, request->sges, request->sge_count);
	if (!err)
		return xsc_ud_transmit(gsi->port, &out, gsi->local_frame);
	xsc_ud_count(gsi->port, XSC_COUNTER_ud_tx_dropped);
	return err;
}

static bool gsi_send_one(struct xsc_gsi *gsi)
{
	struct gsi_request *request = gsi_next_request(gsi, &gsi->sq);
	int err = request ? gsi_transmit(gsi, request) : -EAGAIN;

	if (err == -EAGAIN)
		return false;
	gsi_complete(gsi, &gsi->sq, err ? IB_WC_GENERAL_ERR : IB_WC_SUCCESS);
	return true;
}

static bool gsi_receive_one(struct xsc_gsi *gsi)
{
	struct gsi_request *request = gsi_next_request(gsi, &gsi->rq);
	struct gsi_mad *mad = gsi_next_mad(gsi);

	if (!request || !mad)
		return false;
	gsi_deliver(gsi, request, mad);

	guard(spinlock_irqsave)(&gsi->lock);
	gsi->delivered++;
	return true;
}

static void gsi_flush(struct xsc_gsi *gsi, struct gsi_queue *queue)
{
	while (gsi_next_request(gsi, queue))
		gsi_complete(gsi, queue, IB_WC_WR_FLUSH_ERR);
}

static void gsi_work(struct work_struct *work)
{
	struct xsc_gsi *gsi = container_of(work, struct xsc_gsi, work);
	enum ib_qp_state state = READ_ONCE(gsi->state);
	bool busy = false;

	if (state == IB_QPS_ERR) {
		gsi_flush(gsi, &gsi->sq);
		gsi_flush(gsi, &gsi->rq);
	} else if (state >= IB_QPS_RTR) {
		xsc_copier_self_test(gsi->copier, gsi->memory->outgoing, gsi->memory->trial,
				     IB_MGMT_MAD_SIZE);
		busy = state == IB_QPS_RTS && gsi_send_one(gsi);
		busy |= gsi_receive_one(gsi);
	}
	if (busy)
		xsc_gsi_kick(gsi);
}

static void gsi_enter(struct xsc_qp *qp, enum ib_qp_state old, enum ib_qp_state state)
{
	struct xsc_gsi *gsi = qp->gsi;

	disable_work_sync(&gsi->work);
	scoped_guard(spinlock_irqsave, &gsi->lock) {
		gsi->state = state;
		if (state == IB_QPS_RESET) {
			gsi->sq.done = gsi->sq.posted;
			gsi->sq.polled = gsi->sq.posted;
			gsi->rq.done = gsi->rq.posted;
			gsi->rq.polled = gsi->rq.posted;
		}
	}
	enable_work(&gsi->work);
	xsc_gsi_kick(gsi);
}

static const struct xsc_qp_ops gsi_qp_ops = {
	.enter = gsi_enter,
};

static void gsi_attach_cq(struct xsc_cq *cq, struct xsc_gsi *gsi)
{
	/* A poller that finds QP1 finds it complete. */
	smp_store_release(&cq->gsi, gsi);
}

static void gsi_detach_cq(struct xsc_cq *cq)
{
	xsc_lock(&cq->completions.lock);
	xsc_lock(&cq->completions.doorbell_lock);
	WRITE_ONCE(cq->gsi, NULL);
	xsc_unlock(&cq->completions.doorbell_lock);
	xsc_unlock(&cq->completions.lock);
}

static int gsi_alloc_queue(struct gsi_queue *queue, u32 depth, struct ib_cq *ibcq)
{
	queue->cq = to_xsc_cq(ibcq);
	queue->depth = depth;
	queue->size = roundup_pow_of_two(depth + 1);
	queue->requests = kvmalloc_objs(*queue->requests, queue->size);
	return queue->requests ? 0 : -ENOMEM;
}

static int gsi_create_copier(struct xsc_gsi *gsi, struct ib_pd *pd)
{
	struct xsc_copier *copier;

	gsi->buffer = xsc_alloc_buffer(xsc_card(pd->device), sizeof(*gsi->memory));
	if (!gsi->buffer)
		return -ENOMEM;
	gsi->memory = gsi->buffer->cpu;

	copier = xsc_copier_create(pd, gsi->buffer, &gsi->work);
	if (IS_ERR(copier))
		return PTR_ERR(copier);
	gsi->copier = copier;
	return 0;
}

static int gsi_open_port(struct xsc_ud_port *port, struct xsc_gsi *gsi, struct ib_pd *pd)
{
	struct xsc_wire *wire;

	if (cmpxchg(&port->gsi, NULL, gsi))
		return -EBUSY;

	port->works = false;
	xsc_qp1_is_sound(xsc_card(pd->device), false);
	wire = xsc_wire_create(port, pd);
	if (IS_ERR(wire)) {
		port->gsi = NULL;
		return PTR_ERR(wire);
	}
	port->wire = wire;
	return 0;
}

static void gsi_close_port(struct xsc_ud_port *port)
{
	xsc_wire_destroy(port->wire);
	cancel_work_sync(&port->backlog);
	xa_destroy(&port->qps);
	port->wire = NULL;
	port->gsi = NULL;
}

static void gsi_free(struct xsc_gsi *gsi)
{
	if (gsi->copier)
		xsc_copier_destroy(gsi->copier);
	xsc_free_buffer(xsc_card(gsi->qp->ibqp.device), gsi->buffer);
	kvfree(gsi->rq.requests);
	kvfree(gsi->sq.requests);
	kfree(gsi);
}

int xsc_gsi_create(struct xsc_qp *qp, struct ib_qp_init_attr *init)
{
	const struct ib_qp_cap *cap = &init->cap;
	struct xsc_gsi *gsi;
	int err;

	if (cap->max_send_wr > XSC_GSI_MAX_DEPTH || cap->max_recv_wr > XSC_GSI_MAX_DEPTH ||
	    cap->max_send_sge > XSC_GSI_MAX_SGE || cap->max_recv_sge > 1 || cap->max_inline_data)
		return -EINVAL;

	gsi = kzalloc_obj(*gsi);
	if (!gsi)
		return -ENOMEM;

	gsi->qp = qp;
	gsi->port = &to_xsc_dev(qp->ibqp.device)->ud;
	spin_lock_init(&gsi->lock);
	INIT_WORK(&gsi->work, gsi_work);
	err = gsi_alloc_queue(&gsi->sq, cap->max_send_wr, init->send_cq) ?:
	      gsi_alloc_queue(&gsi->rq, cap->max_recv_wr, init->recv_cq) ?:
	      gsi_create_copier(gsi, qp->ibqp.pd) ?: gsi_open_port(gsi->port, gsi, qp->ibqp.pd);
	if (err) {
		disable_work_sync(&gsi->work);
		gsi_free(gsi);
		return err;
	}

	gsi_attach_cq(gsi->sq.cq, gsi);
	gsi_attach_cq(gsi->rq.cq, gsi);
	qp->gsi = gsi;
	qp->ops = &gsi_qp_ops;
	qp->ibqp.qp_num = 1;
	return 0;
}

void xsc_gsi_destroy(struct xsc_gsi *gsi)
{
	disable_work_sync(&gsi->work);
	gsi_detach_cq(gsi->rq.cq);
	gsi_detach_cq(gsi->sq.cq);
	gsi_close_port(gsi->port);
	gsi_free(gsi);
}
