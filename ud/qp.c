// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A process's UD QP: its creation, its state and its destruction. */
#include "ud.h"

/* Needs the QP's mutex. A request may have failed since the caller saw the state @old. */
static void ud_enter(struct xsc_qp *qp, enum ib_qp_state old, enum ib_qp_state state)
{
	bool halting = state == IB_QPS_RESET || state == IB_QPS_ERR;
	struct xsc_ud *ud = qp->ud;

	scoped_guard(spinlock, &ud->rq.lock)
		if (halting || ud->rq.state != IB_QPS_ERR)
			xsc_ud_set_wq_state(ud, &ud->rq, state, IB_QPS_INIT);

	scoped_guard(spinlock, &ud->sq.lock) {
		bool just_failed = ud->sq.state == IB_QPS_SQE && old != IB_QPS_SQE;

		if (old == IB_QPS_RTR)
			ud->psn = qp->attr.sq_psn;
		xsc_ud_set_wq_state(ud, &ud->sq, just_failed && !halting ? IB_QPS_SQE : state,
				    IB_QPS_RTS);
	}
	/* Sends what was posted in SQD. In RESET and ERR, this only ends a wait for the wire. */
	xsc_ud_send(ud);
}

static bool ud_send_has_failed(struct xsc_qp *qp)
{
	guard(spinlock)(&qp->ud->sq.lock);
	return qp->ud->sq.state == IB_QPS_SQE;
}

static const struct xsc_qp_ops ud_qp_ops = {
	.enter = ud_enter,
	.send_has_failed = ud_send_has_failed,
};

void xsc_ud_fail_all(struct xsc_ud_port *port)
{
	struct xsc_ud *ud;
	unsigned long qpn;

	xa_lock(&port->qps);
	xa_for_each(&port->qps, qpn, ud)
		xsc_ib_fail_qp(ud->qp, XSC_REPORT_NOTHING);
	xa_unlock(&port->qps);
}

static int ud_map_rings(struct xsc_ud *ud, struct ib_qp_cap *cap, struct ib_udata *udata)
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
	qp->ops = &ud_qp_ops;

	ud->local_frame = kmalloc(XSC_MAX_FRAME, GFP_KERNEL_ACCOUNT);
	err = ud->local_frame ? ud_map_rings(ud, &init->cap, udata) : -ENOMEM;
	if (err)
		goto err_free;

	/* Cyclically, so that a late datagram does not reach the number's next owner. */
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
