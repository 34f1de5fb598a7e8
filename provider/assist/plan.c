// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Deciding which of a new QP's queues need assistance, and setting that up. */
#include "assist.h"

/* A queue's depth is a power of two, and as on the card no less than this. */
#define XSC_LEAST_DEPTH		16U

/* Room for some dozens of inline messages */
#define XSC_INLINE_STAGING	(8 << 10)

static u32 fit_depth(u32 wanted)
{
	return roundup_pow_of_two(max(wanted, XSC_LEAST_DEPTH));
}

/* A rationed CQ takes queues on its own buffer while they fit. */
static bool claim_buffer(struct ibv_cq *ibcq, u32 wqes, u32 *claimed)
{
	struct xsc_cq *cq = to_xsc_cq(ibcq);
	bool fits;

	if (!cq->rationed)
		return true;

	xsc_mutex_lock(&cq->mutex);
	fits = wqes <= cq->unclaimed;
	*claimed = fits ? wqes : 0;
	cq->unclaimed -= *claimed;
	xsc_mutex_unlock(&cq->mutex);
	return fits;
}

static void release_buffer(struct ibv_cq *ibcq, u32 claimed)
{
	struct xsc_cq *cq = to_xsc_cq(ibcq);

	xsc_mutex_lock(&cq->mutex);
	cq->unclaimed += claimed;
	xsc_mutex_unlock(&cq->mutex);
}

static int plan_sends(struct xsc_assistance *plan, struct ibv_qp_init_attr_ex *attr,
		      const struct ibv_qp_cap *wanted, struct xsc_qp_shape *shape)
{
	const struct xsc_ib_geometry *geometry = &to_xsc_context(attr->pd->context)->geometry;
	u32 max_sge = max(wanted->max_send_sge, 1U);
	u32 wqes_for_reads = shape->sq_wqes * roundup_pow_of_two(max_sge);
	struct xsc_assisted *sq;
	int err;
	/* A drain's marker must come after what the SRQ has completed on the same CQ. */
	bool follows_srq = attr->srq && attr->send_cq == attr->recv_cq;

	if (wanted->max_send_wr <= attr->cap.max_send_wr && max_sge <= attr->cap.max_send_sge &&
	    wanted->max_inline_data <= attr->cap.max_inline_data &&
	    wqes_for_reads <= geometry->max_qp_depth && !follows_srq &&
	    claim_buffer(attr->send_cq, wqes_for_reads, &plan->sq_claimed)) {
		shape->sq_wqes = wqes_for_reads;
		attr->cap.max_send_sge = max_sge;
		plan->cap.max_send_sge = max_sge;
		return 0;
	}

	plan->cap.max_send_wr = fit_depth(wanted->max_send_wr);
	plan->cap.max_send_sge = max(max_sge, attr->cap.max_send_sge);
	plan->cap.max_inline_data = max(wanted->max_inline_data, attr->cap.max_inline_data);
	sq = xsc_create_assisted(&xsc_send_ops, attr->pd, plan->cap.max_send_wr,
				 plan->cap.max_send_sge, plan->cap.max_inline_data);
	if (!sq)
		return ENOMEM;

	plan->sq = sq;
	sq->signal_all = attr->sq_sig_all;
	err = xsc_join_ring(sq, to_xsc_cq(attr->send_cq), shape->sq_wqes);
	if (err)
		return err;
	attr->send_cq = &sq->ring->cq->vcq.cq;

	/* To post inline data must not fail for want of memory. */
	if (sq->max_inline > attr->cap.max_inline_data)
		return xsc_reserve_staging(&sq->staging, sq->max_inline, XSC_INLINE_STAGING);
	return 0;
}

static int plan_recvs(struct xsc_assistance *plan, struct ibv_qp_init_attr_ex *attr,
		      const struct ibv_qp_cap *wanted, struct xsc_qp_shape *shape)
{
	int err;

	if (!attr->srq && wanted->max_recv_wr <= attr->cap.max_recv_wr &&
	    wanted->max_recv_sge <= attr->cap.max_recv_sge &&
	    claim_buffer(attr->recv_cq, shape->rq_wqes, &plan->rq_claimed))
		return 0;

	if (attr->srq) {
		plan->rq = xsc_create_member(to_xsc_srq(attr->srq), attr->pd, shape->rq_wqes);
	} else {
		plan->cap.max_recv_wr = fit_depth(wanted->max_recv_wr);
		plan->cap.max_recv_sge = max(wanted->max_recv_sge, attr->cap.max_recv_sge);
		plan->rq = xsc_create_assisted(&xsc_recv_ops, attr->pd, plan->cap.max_recv_wr,
					       plan->cap.max_recv_sge, 0);
	}
	if (!plan->rq)
		return ENOMEM;

	if (attr->srq)
		shape->rq_wqes = plan->rq->depth;
	err = xsc_join_ring(plan->rq, to_xsc_cq(attr->recv_cq), shape->rq_wqes);
	if (!err)
		attr->recv_cq = &plan->rq->ring->cq->vcq.cq;
	return err;
}

static bool is_within_limits(const struct ibv_qp_cap *cap, bool has_srq)
{
	return cap->max_send_wr <= XSC_MAX_WR && cap->max_send_sge <= XSC_MAX_SGE &&
	       cap->max_inline_data <= XSC_MAX_INLINE &&
	       (has_srq || (cap->max_recv_wr <= XSC_MAX_WR && cap->max_recv_sge <= XSC_MAX_SGE));
}

/* Turns @attr, the QP that the application wants, into the one that the card is to have. */
int xsc_plan_assistance(struct xsc_assistance *plan, struct ibv_qp_init_attr_ex *attr,
			struct xsc_qp_shape *shape)
{
	const struct xsc_ib_geometry *geometry = &to_xsc_context(attr->pd->context)->geometry;
	const struct ibv_qp_cap wanted = attr->cap;
	int err;

	if (!is_within_limits(&wanted, attr->srq))
		return EINVAL;

	attr->cap = (struct ibv_qp_cap){
		.max_send_wr = min(wanted.max_send_wr, geometry->max_qp_depth),
		.max_recv_wr = min(wanted.max_recv_wr, geometry->max_qp_depth),
		.max_send_sge = min(wanted.max_send_sge, xsc_max_send_sge(geometry)),
		.max_recv_sge = min(wanted.max_recv_sge, geometry->recv_segs),
		.max_inline_data = min(wanted.max_inline_data, xsc_max_inline(geometry)),
	};
	err = xsc_fit_qp(geometry, &attr->cap, attr->srq, shape);
	if (err)
		return err;

	*plan = (struct xsc_assistance){
		.cap = attr->cap,
		.send_cq = attr->send_cq,
		.recv_cq = attr->recv_cq,
	};
	err = plan_sends(plan, attr, &wanted, shape) ?: plan_recvs(plan, attr, &wanted, shape);
	if (err)
		xsc_end_assistance(plan);
	return err;
}

/* Follows the creation of the card's QP. */
void xsc_begin_assistance(struct xsc_qp *qp)
{
	struct xsc_assistance *plan = &qp->assistance;

	qp->vqp.qp.send_cq = plan->send_cq;
	qp->vqp.qp.recv_cq = plan->recv_cq;
	if (plan->sq) {
		plan->sq->card = &qp->queues.sq;
		xsc_divert_sends(qp, xsc_post_assisted_send);
	}
	if (plan->rq) {
		plan->rq->card = &qp->queues.rq;
		xsc_divert_recvs(qp, xsc_post_assisted_recv);
	}
}

void xsc_end_assistance(struct xsc_assistance *plan)
{
	if (plan->rq && plan->rq->srq)
		xsc_forget_member(plan->rq);
	xsc_destroy_assisted(plan->sq);
	xsc_destroy_assisted(plan->rq);
	if (plan->sq_claimed)
		release_buffer(plan->send_cq, plan->sq_claimed);
	if (plan->rq_claimed)
		release_buffer(plan->recv_cq, plan->rq_claimed);
}
