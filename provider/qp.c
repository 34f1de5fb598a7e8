// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Creating, modifying and destroying queue pairs. */
#include "assist/assist.h"

#define XSC_SEND_OPS_FLAGS	(IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM |		\
				 IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM | \
				 IBV_QP_EX_WITH_RDMA_READ)
#define XSC_ATOMIC_OPS_FLAGS	(IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP | \
				 IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD)

static int check_attr(const struct xsc_context *ctx, const struct ibv_qp_init_attr_ex *attr)
{
	u64 send_ops = XSC_SEND_OPS_FLAGS;

	if (ctx->geometry.flags & XSC_IB_GEOMETRY_ATOMICS)
		send_ops |= XSC_ATOMIC_OPS_FLAGS;
	if (attr->qp_type == IBV_QPT_UD)
		send_ops = IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM;

	if ((attr->qp_type != IBV_QPT_RC && (attr->qp_type != IBV_QPT_UD || attr->srq)) ||
	    !check_comp_mask(attr->comp_mask, IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_CREATE_FLAGS |
					      IBV_QP_INIT_ATTR_SEND_OPS_FLAGS) ||
	    (attr->comp_mask & IBV_QP_INIT_ATTR_CREATE_FLAGS && attr->create_flags) ||
	    (attr->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS &&
	     !check_comp_mask(attr->send_ops_flags, send_ops)))
		return EOPNOTSUPP;
	if (!(attr->comp_mask & IBV_QP_INIT_ATTR_PD) || !attr->pd || !attr->send_cq ||
	    !attr->recv_cq || attr->pd->context != &ctx->vctx.context)
		return EINVAL;
	return 0;
}

static void init_wq(struct xsc_wq *wq, enum xsc_doorbell db, struct ibv_cq *cq, bool unshared)
{
	wq->cq = &to_xsc_cq(cq)->completions;
	wq->lock.unshared = unshared;
	wq->host.doorbell = to_xsc_context(cq->context)->doorbells[db];
	if (wq->host.doorbell)
		wq->host.word = xsc_doorbell_word(wq->queues->format, db, wq->queues->qpn, 0);
	else
		wq->host.word = db == XSC_DB_SEND ? XSC_IB_RING_SEND : XSC_IB_RING_RECV;
}

static void set_visible(struct xsc_qp *qp, bool visible)
{
	struct xsc_context *ctx = to_xsc_context(qp->vqp.qp.context);

	/* A poller that finds the QP finds it complete. */
	smp_store_release(&ctx->table[qp->queues.qpn], visible ? &qp->queues : NULL);
}

/* @qp has its buffer, in which the RQ comes first. */
int xsc_create_qp_in_kernel(struct xsc_qp *qp, struct ibv_qp_init_attr_ex *attr, void *rq_status,
			    void *sq_status, u32 rq_wqes, u32 sq_wqes)
{
	struct xsc_create_qp_cmd_resp resp;
	struct xsc_create_qp_cmd cmd = {};

	cmd.buffer = (uintptr_t)qp->buffer.memory;
	cmd.rq_status = (uintptr_t)rq_status;
	cmd.sq_status = (uintptr_t)sq_status;
	cmd.rq_wqes = rq_wqes;
	cmd.sq_wqes = sq_wqes;
	return ibv_cmd_create_qp_ex(attr->pd->context, &qp->vqp, attr, &cmd.ibv_cmd, sizeof(cmd),
				    &resp.ibv_resp, sizeof(resp));
}

static int start_rc_qp(struct xsc_qp *qp, const struct xsc_qp_shape *shape,
		       struct ibv_qp_init_attr_ex *attr)
{
	struct xsc_queues *queues = &qp->queues;
	int err = xsc_create_qp_in_kernel(qp, attr, &queues->rq.status, &queues->sq.status,
					  shape->rq_wqes, shape->sq_wqes);

	if (err)
		return err;

	queues->qpn = qp->vqp.qp.qp_num;
	queues->host.qp_num = queues->qpn;
	init_wq(&queues->sq, XSC_DB_SEND, attr->send_cq, xsc_is_unshared(attr->pd));
	init_wq(&queues->rq, XSC_DB_RECV, attr->recv_cq, xsc_is_unshared(attr->pd));
	xsc_begin_assistance(qp);
	set_visible(qp, true);
	return 0;
}

static struct xsc_qp *create_rc_qp(struct ibv_qp_init_attr_ex *attr)
{
	struct xsc_context *ctx = to_xsc_context(attr->pd->context);
	struct xsc_assistance plan;
	struct xsc_qp_shape shape;
	struct xsc_qp *qp;
	size_t bytes;
	int err;

	err = xsc_plan_assistance(&plan, attr, &shape);
	if (err)
		return xsc_refuse(err);

	bytes = sizeof(*qp) + xsc_qp_record_bytes(&shape);
	qp = xsc_alloc_object(bytes);
	if (!qp) {
		err = errno;
		goto err_end_assistance;
	}
	qp->bytes = bytes;
	qp->assistance = plan;
	err = xsc_alloc_buffer(&qp->buffer, attr->pd, xsc_qp_buffer_bytes(&shape));
	if (err)
		goto err_free;

	qp->vqp.qp_ex = plan.sq ? xsc_assisted_wr_ops : xsc_wr_ops[ctx->geometry.generation];
	xsc_queues_init(&qp->queues, &ctx->geometry, &shape, &attr->cap,
			attr->sq_sig_all || plan.sq, qp->buffer.memory, qp->records);
	err = start_rc_qp(qp, &shape, attr);
	if (err)
		goto err_free_buffer;
	return qp;

err_free_buffer:
	xsc_free_buffer(&qp->buffer);
err_free:
	xsc_free_object(qp, bytes);
err_end_assistance:
	xsc_end_assistance(&plan);
	return xsc_refuse(err);
}

struct ibv_qp *xsc_create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *user_attr)
{
	int err = check_attr(to_xsc_context(context), user_attr);
	struct ibv_qp_init_attr_ex attr = {};
	struct xsc_qp *qp;

	if (err)
		return xsc_refuse(err);

	/* An older application's structure is shorter than ours. */
	memcpy(&attr, user_attr, offsetofend(struct ibv_qp_init_attr_ex, pd));
	attr.comp_mask = IBV_QP_INIT_ATTR_PD;
	qp = attr.qp_type == IBV_QPT_UD ? xsc_create_ud_qp(&attr) : create_rc_qp(&attr);
	if (!qp)
		return NULL;

	if (user_attr->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS)
		qp->vqp.comp_mask |= VERBS_QP_EX;
	user_attr->cap = qp->assistance.cap;
	return &qp->vqp.qp;
}

struct ibv_qp *xsc_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr)
{
	struct ibv_qp_init_attr_ex attr_ex = {};
	struct ibv_qp *qp;

	memcpy(&attr_ex, attr, sizeof(*attr));
	attr_ex.comp_mask = IBV_QP_INIT_ATTR_PD;
	attr_ex.pd = pd;
	qp = xsc_create_qp_ex(pd->context, &attr_ex);
	attr->cap = attr_ex.cap;
	return qp;
}

static void reset_queue(struct xsc_wq *wq, struct xsc_assisted *assisted)
{
	if (assisted)
		xsc_reset_assisted(assisted);
	else
		xsc_wq_reset(wq);
}

static void reset_queues(struct xsc_qp *qp)
{
	reset_queue(&qp->queues.rq, qp->assistance.rq);
	reset_queue(&qp->queues.sq, qp->assistance.sq);
	qp->has_split = false;
	qp->extra = (struct xsc_extra_segs){};
}

static void pause_assistance(struct xsc_qp *qp, bool paused)
{
	if (qp->assistance.rq)
		xsc_pause_assisted(qp->assistance.rq, paused);
	if (qp->assistance.sq)
		xsc_pause_assisted(qp->assistance.sq, paused);
}

/* On both sides of a move to ERR, this puts the flushes in their place. */
static void catch_up(struct xsc_qp *qp)
{
	xsc_catch_up(qp->assistance.rq);
	xsc_catch_up(qp->assistance.sq);
}

int xsc_modify_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask)
{
	enum ibv_qp_state state = mask & IBV_QP_STATE ? attr->qp_state : IBV_QPS_UNKNOWN;
	struct xsc_qp *qp = to_xsc_qp(ibqp);
	struct ibv_modify_qp cmd = {};
	int err = 0;

	if (state == IBV_QPS_RESET)
		pause_assistance(qp, true);
	else if (state == IBV_QPS_ERR)
		catch_up(qp);
	else if (state == IBV_QPS_RTR && ibqp->srq && ibqp->state == IBV_QPS_INIT)
		err = xsc_attach_member(qp->assistance.rq);

	err = err ?: ibv_cmd_modify_qp(ibqp, attr, mask, &cmd, sizeof(cmd));
	if (state == IBV_QPS_RESET) {
		if (!err && ibqp->qp_type == IBV_QPT_UD)
			xsc_reset_ud_qp(ibqp);
		else if (!err)
			reset_queues(qp);
		pause_assistance(qp, false);
	} else if (state == IBV_QPS_ERR) {
		catch_up(qp);
	}
	return err;
}

int xsc_query_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask,
		 struct ibv_qp_init_attr *init)
{
	struct ibv_query_qp cmd;
	int err = ibv_cmd_query_qp(ibqp, attr, mask, init, &cmd, sizeof(cmd));

	attr->cap = to_xsc_qp(ibqp)->assistance.cap;
	init->cap = attr->cap;
	return err;
}

/*
 * The QP leaves its CQs and the table first. The kernel may then give its number
 * to another at once, and the wait for its events to be acknowledged holds no lock.
 */
int xsc_destroy_qp(struct ibv_qp *ibqp)
{
	struct ibv_qp_attr reset = { .qp_state = IBV_QPS_RESET };
	struct xsc_qp *qp = to_xsc_qp(ibqp);
	int err;

	if (ibqp->qp_type == IBV_QPT_UD)
		return xsc_destroy_ud_qp(ibqp);

	err = xsc_modify_qp(ibqp, &reset, IBV_QP_STATE);
	if (err && err != EIO)
		return err;

	/* Without the device nothing has stopped the card: discard, hide, and discard what came. */
	if (err)
		reset_queues(qp);
	set_visible(qp, false);
	if (err)
		reset_queues(qp);

	err = ibv_cmd_destroy_qp(ibqp);
	if (err) {
		set_visible(qp, true);
		return err;
	}
	xsc_end_assistance(&qp->assistance);
	xsc_free_buffer(&qp->buffer);
	xsc_free_object(qp, qp->bytes);
	return 0;
}
