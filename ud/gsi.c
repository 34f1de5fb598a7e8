// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * QP1 as the MAD layer sees it. Its queues are software: one work item moves
 * datagrams between them and the port, and their completions join a CQ's own.
 */
#include <linux/if_vlan.h>

#include "address/address.h"
#include "gsi.h"

#define XSC_GSI_MAX_DEPTH	8192

/* The request stays the work item's own until it is finished. */
static struct gsi_request *next_request(struct xsc_gsi *gsi, struct gsi_queue *queue)
{
	guard(spinlock_irqsave)(&gsi->lock);
	return queue->done != queue->posted ? request_at(queue, queue->done) : NULL;
}

static void finish(struct xsc_gsi *gsi, struct gsi_queue *queue, enum ib_wc_status status)
{
	scoped_guard(spinlock_irqsave, &gsi->lock)
		request_at(queue, queue->done++)->wc.status = status;
	xsc_host_wake(&queue->cq->completions.buffer);
}

static struct gsi_mail *next_mail(struct xsc_gsi *gsi)
{
	guard(spinlock_irqsave)(&gsi->lock);
	if (gsi->delivered == gsi->arrived)
		return NULL;
	return &gsi->memory->inbox[gsi->delivered % XSC_GSI_INBOX];
}

/* A failed copy leaves the request posted: the MAD layer never replaces a failed receive. */
static void deliver(struct xsc_gsi *gsi, struct gsi_request *request, struct gsi_mail *mail)
{
	const struct xsc_datagram *parsed = &mail->parsed;
	struct ib_wc *wc = &request->wc;

	wc->byte_len = sizeof(mail->message);
	if (xsc_copy_out(gsi->copier, request->sges, mail->message, wc->byte_len)) {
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
	finish(gsi, &gsi->rq, IB_WC_SUCCESS);
}

static int gather_mad(void *mad, void *payload)
{
	memcpy(payload, mad, IB_MGMT_MAD_SIZE);
	return 0;
}

static int transmit(struct xsc_gsi *gsi, struct gsi_request *request)
{
	int sl = READ_ONCE(xsc_card(gsi->qp->ibqp.device)->gsi_sl);
	struct xsc_outgoing out = {
		.path = request->path,
		.transport = request->transport,
		.gather = gather_mad,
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

static bool send_one(struct xsc_gsi *gsi)
{
	struct gsi_request *request = next_request(gsi, &gsi->sq);
	int err = request ? transmit(gsi, request) : -EAGAIN;

	if (err == -EAGAIN)
		return false;
	finish(gsi, &gsi->sq, err ? IB_WC_GENERAL_ERR : IB_WC_SUCCESS);
	return true;
}

static bool receive_one(struct xsc_gsi *gsi)
{
	struct gsi_request *request = next_request(gsi, &gsi->rq);
	struct gsi_mail *mail = next_mail(gsi);

	if (!request || !mail)
		return false;
	deliver(gsi, request, mail);

	guard(spinlock_irqsave)(&gsi->lock);
	gsi->delivered++;
	return true;
}

static void flush(struct xsc_gsi *gsi, struct gsi_queue *queue)
{
	while (next_request(gsi, queue))
		finish(gsi, queue, IB_WC_WR_FLUSH_ERR);
}

static void work(struct work_struct *work)
{
	struct xsc_gsi *gsi = container_of(work, struct xsc_gsi, work);
	enum ib_qp_state state = READ_ONCE(gsi->state);
	bool busy = false;

	if (state == IB_QPS_ERR) {
		flush(gsi, &gsi->sq);
		flush(gsi, &gsi->rq);
	} else if (state >= IB_QPS_RTR) {
		xsc_copier_try(gsi->copier, gsi->memory->outgoing, gsi->memory->trial,
			       IB_MGMT_MAD_SIZE);
		busy = state == IB_QPS_RTS && send_one(gsi);
		busy |= receive_one(gsi);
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

static void attach(struct xsc_cq *cq, struct xsc_gsi *gsi)
{
	/* A poller that finds QP1 finds it complete. */
	smp_store_release(&cq->gsi, gsi);
}

static void detach(struct xsc_cq *cq)
{
	xsc_lock(&cq->completions.lock);
	xsc_lock(&cq->completions.doorbell_lock);
	WRITE_ONCE(cq->gsi, NULL);
	xsc_unlock(&cq->completions.doorbell_lock);
	xsc_unlock(&cq->completions.lock);
}

static int alloc_queue(struct gsi_queue *queue, u32 depth, struct ib_cq *ibcq)
{
	queue->cq = to_xsc_cq(ibcq);
	queue->depth = depth;
	queue->size = roundup_pow_of_two(depth + 1);
	queue->requests = kvmalloc_objs(*queue->requests, queue->size);
	return queue->requests ? 0 : -ENOMEM;
}

static int start_copier(struct xsc_gsi *gsi, struct ib_pd *pd)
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

static int xsc_ud_open_port(struct xsc_ud_port *port, struct xsc_gsi *gsi, struct ib_pd *pd)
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

static void xsc_ud_close_port(struct xsc_ud_port *port)
{
	xsc_wire_destroy(port->wire);
	cancel_work_sync(&port->backlog);
	xa_destroy(&port->qps);
	port->wire = NULL;
	port->gsi = NULL;
}

static void free_gsi(struct xsc_gsi *gsi)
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
	INIT_WORK(&gsi->work, work);
	err = alloc_queue(&gsi->sq, cap->max_send_wr, init->send_cq) ?:
	      alloc_queue(&gsi->rq, cap->max_recv_wr, init->recv_cq) ?:
	      start_copier(gsi, qp->ibqp.pd) ?: xsc_ud_open_port(gsi->port, gsi, qp->ibqp.pd);
	if (err) {
		disable_work_sync(&gsi->work);
		free_gsi(gsi);
		return err;
	}

	attach(gsi->sq.cq, gsi);
	attach(gsi->rq.cq, gsi);
	qp->gsi = gsi;
	qp->ops = &gsi_qp_ops;
	qp->ibqp.qp_num = 1;
	return 0;
}

void xsc_gsi_destroy(struct xsc_gsi *gsi)
{
	disable_work_sync(&gsi->work);
	detach(gsi->rq.cq);
	detach(gsi->sq.cq);
	xsc_ud_close_port(gsi->port);
	free_gsi(gsi);
}
