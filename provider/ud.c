// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Creating, resetting and destroying UD QPs, and reporting their completions. */
#include "ud.h"

#define to_xsc_ud_wq(ptr)	container_of(ptr, struct xsc_ud_wq, source)

/* The requests before @done have the kernel's outcome, and those from there to @end are flushed. */
struct progress {
	u32 done;
	u32 end;
};

static struct progress read_progress(const struct xsc_ud_wq *wq)
{
	/* The state comes first: it makes "done" final. */
	bool stopped = smp_load_acquire(&wq->status.state) == XSC_IB_UD_STOPPED;
	/* Pairs with the kernel's release. */
	u32 done = smp_load_acquire(&wq->status.done);

	/* And this with the poster's. */
	return (struct progress){ done, stopped ? smp_load_acquire(&wq->status.head) : done };
}

static u8 status_of(const struct xsc_ud_wq *wq, u32 count, struct progress progress)
{
	return xsc_is_before(count, progress.done) ? xsc_ud_wqe(&wq->ring, count)->status :
						     IBV_WC_WR_FLUSH_ERR;
}

static void describe(const struct xsc_ud_wq *wq, const struct xsc_ib_ud_wqe *wqe, u8 status,
		     struct ibv_wc *wc)
{
	*wc = (struct ibv_wc){
		.wr_id = wqe->wr_id,
		.status = status,
		.opcode = wq->recv ? IBV_WC_RECV : IBV_WC_SEND,
		.byte_len = status == IBV_WC_SUCCESS ? wqe->length : 0,
		.qp_num = wq->qp_num,
	};
	if (!wq->recv || status != IBV_WC_SUCCESS)
		return;

	wc->wc_flags = IBV_WC_GRH | (wqe->flags & XSC_IB_UD_WITH_IMM ? IBV_WC_WITH_IMM : 0);
	wc->imm_data = wqe->imm;
	wc->src_qp = wqe->remote_qpn;
	wc->sl = wqe->sl;
}

static int poll_wq(struct xsc_source *source, int count, struct ibv_wc *wc)
{
	struct xsc_ud_wq *wq = to_xsc_ud_wq(source);
	struct progress progress = read_progress(wq);
	u32 tail = wq->tail;
	int found = 0;

	for (; found < count && xsc_is_before(tail, progress.end); tail++) {
		const struct xsc_ib_ud_wqe *wqe = xsc_ud_wqe(&wq->ring, tail);
		u8 status = status_of(wq, tail, progress);

		if (xsc_ud_is_due(XSC_ARM_ANY, status, wqe->flags, wq->recv))
			describe(wq, wqe, status, wc + found++);
	}
	/* A poster that sees the tail may overwrite the requests before it. */
	smp_store_release(&wq->tail, tail);
	return found;
}

static bool arm_wq(struct xsc_source *source, enum xsc_arm arm)
{
	struct xsc_ud_wq *wq = to_xsc_ud_wq(source);
	struct progress progress = read_progress(wq);

	for (u32 count = wq->tail; xsc_is_before(count, progress.end); count++)
		if (xsc_ud_is_due(arm, status_of(wq, count, progress),
				  xsc_ud_wqe(&wq->ring, count)->flags, wq->recv))
			return true;
	return false;
}

static void attach(struct xsc_ud_wq *wq)
{
	xsc_mutex_lock(&wq->cq->mutex);
	xsc_add_source(wq->cq, &wq->source);
	xsc_mutex_unlock(&wq->cq->mutex);
}

static void detach(struct xsc_ud_wq *wq)
{
	xsc_mutex_lock(&wq->cq->mutex);
	xsc_remove_source(&wq->source);
	xsc_mutex_unlock(&wq->cq->mutex);
}

static void start_wq(struct xsc_ud_qp *ud, struct xsc_ud_wq *wq, struct ibv_cq *cq, void *wqes)
{
	wq->lock.unshared = xsc_is_unshared(ud->qp.vqp.qp.pd);
	wq->ring.wqes = wqes;
	wq->source = (struct xsc_source){ .poll = poll_wq, .arm = arm_wq };
	wq->cq = to_xsc_cq(cq);
	wq->qp_num = ud->qp.vqp.qp.qp_num;
	wq->recv = wq == &ud->rq;
	attach(wq);
}

/* The caller has checked all of @attr but the capacities. */
struct xsc_qp *xsc_create_ud_qp(struct ibv_qp_init_attr_ex *attr)
{
	struct xsc_ud_qp *ud = xsc_alloc_object(sizeof(*ud));
	struct xsc_buffer *buffer;
	size_t rq_bytes;
	int err;

	if (!ud)
		return NULL;

	err = xsc_fit_ud(&attr->cap, &ud->rq.ring, &ud->sq.ring) ?:
	      xsc_need_doorbell_file(to_xsc_context(attr->pd->context));
	if (err)
		goto err_free;

	buffer = &ud->qp.buffer;
	rq_bytes = xsc_ud_ring_bytes(&ud->rq.ring);
	err = xsc_alloc_buffer(buffer, attr->pd, rq_bytes + xsc_ud_ring_bytes(&ud->sq.ring));
	if (err)
		goto err_free;

	ud->qp.vqp.qp_ex = xsc_ud_wr_ops;
	err = xsc_create_qp_in_kernel(&ud->qp, attr, &ud->rq.status, &ud->sq.status,
				      ud->rq.ring.depth, ud->sq.ring.depth);
	if (err)
		goto err_free_buffer;

	ud->qp.assistance.cap = attr->cap;
	ud->send_flags = attr->sq_sig_all ? XSC_IB_UD_SIGNALED : 0;
	xsc_divert_sends(&ud->qp, xsc_ud_post_send);
	xsc_divert_recvs(&ud->qp, xsc_ud_post_recv);
	start_wq(ud, &ud->sq, attr->send_cq, buffer->memory + rq_bytes);
	start_wq(ud, &ud->rq, attr->recv_cq, buffer->memory);
	return &ud->qp;

err_free_buffer:
	xsc_free_buffer(buffer);
err_free:
	xsc_free_object(ud, sizeof(*ud));
	return xsc_refuse(err);
}

static void reset(struct xsc_ud_wq *wq)
{
	u32 done = READ_ONCE(wq->status.done);

	xsc_lock(&wq->lock);
	xsc_mutex_lock(&wq->cq->mutex);
	WRITE_ONCE(wq->status.head, done);
	WRITE_ONCE(wq->tail, done);
	xsc_mutex_unlock(&wq->cq->mutex);
	xsc_unlock(&wq->lock);
}

/* Call once the kernel has made the same transition. */
void xsc_reset_ud_qp(struct ibv_qp *ibqp)
{
	reset(&to_xsc_ud_qp(ibqp)->sq);
	reset(&to_xsc_ud_qp(ibqp)->rq);
}

/* It leaves its CQs first: another thread may destroy them once the kernel has let go. */
int xsc_destroy_ud_qp(struct ibv_qp *ibqp)
{
	struct xsc_ud_qp *ud = to_xsc_ud_qp(ibqp);
	int err;

	detach(&ud->sq);
	detach(&ud->rq);
	err = ibv_cmd_destroy_qp(ibqp);
	if (err) {
		attach(&ud->sq);
		attach(&ud->rq);
		return err;
	}
	xsc_free_buffer(&ud->qp.buffer);
	xsc_free_object(ud, sizeof(*ud));
	return 0;
}
