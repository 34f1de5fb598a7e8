// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A process's UD QP: its life, its state and its rings; see queue/ud.h. The process
 * can change a ring at any time, so what is read from one is read once and checked.
 */
#include "ud.h"

/* Needs the queue's lock, as do the next two. */
struct xsc_ib_ud_wqe *xsc_ud_next_request(struct xsc_ud_wq *wq)
{
	/* Pairs with the poster's release. */
	u32 outstanding = smp_load_acquire(&wq->status->head) - wq->done;

	if (!outstanding || outstanding > wq->ring.depth)
		return NULL;
	return xsc_ud_wqe(&wq->ring, wq->done);
}

/* Returns their total length. */
u64 xsc_ud_read_sges(const struct xsc_ud_wq *wq, struct xsc_ib_ud_wqe *wqe, struct ib_sge *sges)
{
	u32 count = min_t(u32, READ_ONCE(wqe->sge_count), wq->ring.max_sge);
	const struct ib_uverbs_sge *theirs = xsc_ud_data(wqe);
	u64 length = 0;

	for (u32 i = 0; i < count; i++) {
		sges[i].addr = READ_ONCE(theirs[i].addr);
		sges[i].length = READ_ONCE(theirs[i].length);
		sges[i].lkey = READ_ONCE(theirs[i].lkey);
		length += sges[i].length;
	}
	return length;
}

static enum xsc_arm armed(const struct xsc_ud_wq *wq)
{
	/* Whoever arms the CQ, or posts, either sees the status just written or is seen. */
	smp_mb();
	return READ_ONCE(wq->cq->completions.buffer.status->armed);
}

void xsc_ud_complete(struct xsc_ud *ud, struct xsc_ud_wq *wq, enum ib_wc_status status, u8 flags)
{
	enum xsc_arm arm;

	WRITE_ONCE(xsc_ud_wqe(&wq->ring, wq->done++)->status, status);
	/* Pairs with the poller's acquire. */
	smp_store_release(&wq->status->done, wq->done);

	arm = armed(wq);
	if (arm && xsc_ud_is_due(arm, status, flags, wq == &ud->rq))
		xsc_ib_raise_completion_event(wq->cq);
}

/* Needs the queue's lock. */
static void control(struct xsc_ud *ud, struct xsc_ud_wq *wq, enum ib_qp_state state,
		    enum ib_qp_state opens_at)
{
	enum xsc_ib_ud_state shown = state >= opens_at ? XSC_IB_UD_OPEN : XSC_IB_UD_CLOSED;

	/* A process lives on without its device, and is owed the flushes. */
	if (state == IB_QPS_ERR ||
	    (state == IB_QPS_RESET && READ_ONCE(xsc_ud_dev(ud->port)->departing)))
		shown = XSC_IB_UD_STOPPED;

	wq->state = state;
	wq->qkey = ud->qp->attr.qkey;
	/* A poller that sees it stopped sees the last value of "done". */
	smp_store_release(&wq->status->state, shown);
	if (shown == XSC_IB_UD_STOPPED && armed(wq) && xsc_ud_next_request(wq))
		xsc_ib_raise_completion_event(wq->cq);
}

/* Needs the QP's mutex. A request may have failed since the caller saw the state @old. */
static void ud_enter(struct xsc_qp *qp, enum ib_qp_state old, enum ib_qp_state state)
{
	bool halting = state == IB_QPS_RESET || state == IB_QPS_ERR;
	struct xsc_ud *ud = qp->ud;

	scoped_guard(spinlock, &ud->rq.lock)
		if (halting || ud->rq.state != IB_QPS_ERR)
			control(ud, &ud->rq, state, IB_QPS_INIT);

	scoped_guard(spinlock, &ud->sq.lock) {
		bool just_failed = ud->sq.state == IB_QPS_SQE && old != IB_QPS_SQE;

		if (old == IB_QPS_RTR)
			ud->psn = qp->attr.sq_psn;
		control(ud, &ud->sq, just_failed && !halting ? IB_QPS_SQE : state, IB_QPS_RTS);
	}
	/* For what was posted in SQD. In RESET and ERR, this only ends a wait for the wire. */
	xsc_ud_send(ud);
}

enum ib_qp_state xsc_ud_state(struct xsc_ud *ud)
{
	guard(spinlock)(&ud->sq.lock);
	return ud->sq.state;
}

void xsc_ud_fail_all(struct xsc_ud_port *port)
{
	struct xsc_ud *ud;
	unsigned long qpn;

	xa_lock(&port->qps);
	xa_for_each(&port->qps, qpn, ud)
		xsc_ib_fail_qp(ud->qp, XSC_REPORT_NOTHING);
	xa_unlock(&port->qps);
}

static int map_rings(struct xsc_ud *ud, struct ib_qp_cap *cap, struct ib_udata *udata)
{
	struct xsc_ud_ring *rq = &ud->rq.ring, *sq = &ud->sq.ring;
	struct xsc_queue_memory *memory = &ud->qp->memory;
	struct xsc_ib_create_qp req;
	int err;

	err = ib_copy_validate_udata_in(udata, req, sq_wqes) ?: ib_respond_empty_udata(udata) ?:
	      xsc_fit_ud(cap, rq, sq);
	if (err)
		return err;
	if (req.rq_wqes != rq->depth || req.sq_wqes != sq->depth)
		return -EINVAL;

	err = xsc_ib_pin_qp(ud->qp, &req, xsc_ud_ring_bytes(rq) + xsc_ud_ring_bytes(sq),
			    sizeof(struct xsc_ib_ud_status));
	if (err)
		return err;
	rq->wqes = xsc_ib_map_queue(memory);
	if (!rq->wqes) {
		xsc_ib_release_queue(ud->qp->ibqp.device, memory);
		return -ENOMEM;
	}

	sq->wqes = rq->wqes + xsc_ud_ring_bytes(rq);
	ud->rq.status = memory->status + offset_in_page(req.rq_status);
	ud->sq.status = memory->status + offset_in_page(req.sq_status);
	return 0;
}

int xsc_ud_create(struct xsc_qp *qp, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	struct xsc_ud_port *port = &to_xsc_dev(qp->ibqp.device)->ud;
	struct xsc_ud *ud;
	int err;

	if (!port->wire)
		return -EOPNOTSUPP;
	ud = kzalloc_obj(*ud, GFP_KERNEL_ACCOUNT);
	if (!ud)
		return -ENOMEM;

	ud->qp = qp;
	ud->port = port;
	ud->pd = to_xsc_pd(qp->ibqp.pd);
	ud->rq.cq = to_xsc_cq(init->recv_cq);
	ud->sq.cq = to_xsc_cq(init->send_cq);
	spin_lock_init(&ud->rq.lock);
	spin_lock_init(&ud->sq.lock);
	qp->ud = ud;
	qp->enter = ud_enter;

	ud->local_frame = kmalloc(XSC_MAX_FRAME, GFP_KERNEL_ACCOUNT);
	err = ud->local_frame ? map_rings(ud, &init->cap, udata) : -ENOMEM;
	if (err)
		goto err_free;

	/* In turn, so that a late datagram does not find the number's next owner. */
	err = xa_alloc_cyclic(&port->qps, &ud->qpn, ud, XA_LIMIT(XSC_FIRST_UD_QPN, XSC_LAST_UD_QPN),
			      &port->next_qpn, GFP_KERNEL);
	if (err < 0) {
		err = -ENOMEM;
		goto err_release;
	}
	qp->ibqp.qp_num = ud->qpn;
	return 0;

err_release:
	xsc_ib_release_queue(qp->ibqp.device, &qp->memory);
err_free:
	kfree(ud->local_frame);
	kfree(ud);
	return err;
}

/* The QP has been reset, so whoever still finds it looks no further than its state. */
void xsc_ud_destroy(struct xsc_ud *ud)
{
	struct xsc_qp *qp = ud->qp;

	xa_erase(&ud->port->qps, ud->qpn);
	disable_work_sync(&qp->failure_work);
	xsc_ib_release_queue(qp->ibqp.device, &qp->memory);
	kfree(ud->local_frame);
	kfree_rcu(ud, rcu);
}
