// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Creating, modifying and destroying queue pairs. */
#include "xsc.h"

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

	if (attr->qp_type != IBV_QPT_RC ||
	    !check_comp_mask(attr->comp_mask, IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_CREATE_FLAGS |
					      IBV_QP_INIT_ATTR_SEND_OPS_FLAGS) ||
	    (attr->comp_mask & IBV_QP_INIT_ATTR_CREATE_FLAGS && attr->create_flags) ||
	    (attr->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS &&
	     !check_comp_mask(attr->send_ops_flags, send_ops)))
		return EOPNOTSUPP;
	if (!(attr->comp_mask & IBV_QP_INIT_ATTR_PD) || !attr->pd || !attr->send_cq ||
	    !attr->recv_cq)
		return EINVAL;
	return 0;
}

static void init_wq(struct xsc_qp *qp, struct xsc_wq *wq, enum xsc_doorbell db, struct ibv_cq *cq,
		    bool unshared)
{
	qp->members[db].wq = wq;
	wq->cq = &to_xsc_cq(cq)->ring;
	wq->lock.unshared = unshared;
	wq->host.mapped = to_xsc_context(cq->context)->doorbells[db];
	wq->host.word = xsc_doorbell_word(qp->queues.format, db, qp->queues.qpn, 0);
	wq->host.one_segment = wq->stride == 1 && !wq->pool;
	xsc_host_follow_state(&wq->host, false);
}

static void init_queues(struct xsc_context *ctx, struct xsc_qp *qp,
			const struct xsc_qp_shape *shape, const struct ibv_qp_init_attr_ex *attr)
{
	struct xsc_queues *queues = &qp->queues;

	xsc_queues_init(queues, &ctx->geometry, shape, &attr->cap, attr->sq_sig_all,
			qp->memory.memory, qp->requests);
	queues->qpn = qp->vqp.qp.qp_num;
	queues->host.qp_num = queues->qpn;
	if (attr->srq)
		queues->rq.pool = &to_xsc_srq(attr->srq)->pool;
	init_wq(qp, &queues->sq, XSC_DB_SEND, attr->send_cq, xsc_is_unshared(attr->pd));
	init_wq(qp, &queues->rq, XSC_DB_RECV, attr->recv_cq, xsc_is_unshared(attr->pd));
	qp->notice = qp->memory.memory + xsc_qp_bytes(shape);
}

/* Shows the QP to the pollers of its CQs, or hides it and waits for those that are using it. */
static void set_visible(struct xsc_context *ctx, struct xsc_qp *qp, bool visible)
{
	WRITE_ONCE(ctx->table[qp->queues.qpn], visible ? &qp->queues : NULL);

	for (struct xsc_member *member = qp->members; member < qp->members + 2; member++) {
		struct xsc_cq *cq = container_of(member->wq->cq, struct xsc_cq, ring);

		xsc_lock(&cq->ring.lock);
		if (visible)
			list_add_tail(&cq->queues, &member->node);
		else
			list_del(&member->node);
		xsc_unlock(&cq->ring.lock);
	}
}

struct ibv_qp *xsc_create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *user_attr)
{
	struct xsc_context *ctx = to_xsc_context(context);
	struct ibv_qp_init_attr_ex attr = {};
	struct xsc_create_qp_cmd_resp resp;
	struct xsc_create_qp_cmd cmd = {};
	struct xsc_qp_shape shape;
	struct xsc_qp *qp;
	int err;

	err = check_attr(ctx, user_attr);
	if (err)
		return xsc_refuse(err);

	/* An older application's structure is shorter than ours. */
	memcpy(&attr, user_attr, offsetofend(struct ibv_qp_init_attr_ex, pd));
	attr.comp_mask = IBV_QP_INIT_ATTR_PD;
	err = xsc_fit_qp(&ctx->geometry, &attr.cap, attr.srq, &shape);
	if (err)
		return xsc_refuse(err);

	qp = xsc_alloc_object(sizeof(*qp) + xsc_request_count(&shape) * sizeof(*qp->requests));
	if (!qp)
		return NULL;
	err = xsc_alloc_ring(&qp->memory, attr.pd, xsc_qp_bytes(&shape) + sizeof(*qp->notice));
	if (err)
		goto err_free;

	qp->vqp.qp_ex = xsc_wr_ops[ctx->geometry.generation];
	cmd.ring = (uintptr_t)qp->memory.memory;
	cmd.rq_wqes = shape.rq_wqes;
	cmd.sq_wqes = shape.sq_wqes;
	err = ibv_cmd_create_qp_ex(context, &qp->vqp, &attr, &cmd.ibv_cmd, sizeof(cmd),
				   &resp.ibv_resp, sizeof(resp));
	if (err)
		goto err_free_ring;

	init_queues(ctx, qp, &shape, &attr);
	if (user_attr->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS)
		qp->vqp.comp_mask |= VERBS_QP_EX;

	pthread_rwlock_wrlock(&ctx->numbers);
	set_visible(ctx, qp, true);
	pthread_rwlock_unlock(&ctx->numbers);
	user_attr->cap = attr.cap;
	return &qp->vqp.qp;

err_free_ring:
	xsc_free_ring(&qp->memory);
err_free:
	free(qp);
	return xsc_refuse(err);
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

int xsc_modify_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask)
{
	struct ibv_modify_qp cmd = {};
	int err;

	err = ibv_cmd_modify_qp(ibqp, attr, mask, &cmd, sizeof(cmd));
	if (!err && mask & IBV_QP_STATE)
		xsc_queues_enter(&to_xsc_qp(ibqp)->queues, attr->qp_state);
	return err;
}

int xsc_query_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask,
		 struct ibv_qp_init_attr *init)
{
	struct ibv_query_qp cmd;

	return ibv_cmd_query_qp(ibqp, attr, mask, init, &cmd, sizeof(cmd));
}

int xsc_destroy_qp(struct ibv_qp *ibqp)
{
	struct xsc_context *ctx = to_xsc_context(ibqp->context);
	struct xsc_qp *qp = to_xsc_qp(ibqp);
	struct xsc_wq *rq = &qp->queues.rq;
	bool fed = rq->fed;
	int err;

	/* Nothing may use the QP's number or handle once the kernel can reuse them. */
	pthread_rwlock_rdlock(&ctx->numbers);
	set_visible(ctx, qp, false);
	if (fed)
		xsc_pool_feed(rq, false);

	err = ibv_cmd_destroy_qp(ibqp);
	if (!err) {
		xsc_queues_enter(&qp->queues, IBV_QPS_RESET);
	} else {
		set_visible(ctx, qp, true);
		if (fed)
			xsc_pool_feed(rq, true);
	}
	pthread_rwlock_unlock(&ctx->numbers);
	if (err)
		return err;

	xsc_free_ring(&qp->memory);
	free(qp);
	return 0;
}
