// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Posting to a UD QP, by both interfaces. A list of sends costs one call to the kernel. */
#include "ud.h"

#define to_xsc_ud_qp_ex(ptr)	container_of(ptr, struct xsc_ud_qp, qp.vqp.qp_ex)

/* Returns why the request numbered @count cannot be posted, or 0. */
static int check_room(const struct xsc_ud_wq *wq, u32 count)
{
	if (unlikely(READ_ONCE(wq->status.state) == XSC_IB_UD_CLOSED))
		return EINVAL;
	/* Pairs with the poller's release. */
	return count - smp_load_acquire(&wq->tail) < wq->ring.depth ? 0 : ENOMEM;
}

/* Posts the requests up to @head, and releases the queue's lock. */
static void end_post(struct xsc_ud_qp *ud, struct xsc_ud_wq *wq, u32 head)
{
	bool posted = head != wq->status.head;

	/* The kernel and the poller see the requests before the head. */
	smp_store_release(&wq->status.head, head);
	xsc_unlock(&wq->lock);
	if (unlikely(!posted))
		return;

	/* If the kernel stops the queue now, either it sees the head or this sees the state. */
	smp_mb();
	if (unlikely(READ_ONCE(wq->status.state) == XSC_IB_UD_STOPPED)) {
		if (READ_ONCE(wq->cq->completions.status.armed))
			xsc_host_wake(&wq->cq->completions.buffer);
	} else if (!wq->recv) {
		xsc_ring_ud_qp(&ud->qp.vqp.qp);
	}
}

static int set_sges(const struct xsc_ud_wq *wq, struct xsc_ib_ud_wqe *wqe,
		    const struct ibv_sge *sges, size_t count)
{
	struct ibv_sge *copies = xsc_ud_data(wqe);
	u32 length = 0;

	if (unlikely(count > wq->ring.max_sge))
		return EINVAL;

	for (size_t i = 0; i < count; i++) {
		copies[i] = sges[i];
		length += sges[i].length;
	}
	wqe->sge_count = count;
	wqe->length = length;
	return 0;
}

static int add_inline(const struct xsc_ud_wq *sq, struct xsc_ib_ud_wqe *wqe, const void *bytes,
		      size_t length)
{
	if (unlikely(length > xsc_ud_max_inline(&sq->ring) - wqe->length))
		return EINVAL;

	if (length)
		memcpy(xsc_ud_data(wqe) + wqe->length, bytes, length);
	wqe->length += length;
	wqe->flags |= XSC_IB_UD_INLINE;
	return 0;
}

static struct xsc_ib_ud_wqe *begin_send(struct xsc_ud_qp *ud, u32 count, u64 wr_id,
					unsigned int flags, bool with_imm, __be32 imm)
{
	struct xsc_ib_ud_wqe *wqe = xsc_ud_wqe(&ud->sq.ring, count);

	*wqe = (struct xsc_ib_ud_wqe){
		.wr_id = wr_id,
		.imm = imm,
		.flags = ud->send_flags | (with_imm ? XSC_IB_UD_WITH_IMM : 0) |
			 (flags & IBV_SEND_SIGNALED ? XSC_IB_UD_SIGNALED : 0) |
			 (flags & IBV_SEND_SOLICITED ? XSC_IB_UD_SOLICITED : 0),
	};
	return wqe;
}

/* A number means nothing in another PD, so such a handle gets none and the request fails. */
static int set_address(struct xsc_ud_qp *ud, struct xsc_ib_ud_wqe *wqe, struct ibv_ah *ah, u32 qpn,
		       u32 qkey)
{
	struct ibv_pd *pd = ud->qp.vqp.qp.pd;

	if (unlikely(!ah))
		return EINVAL;

	if (likely(ah->context == pd->context && ah->pd->handle == pd->handle))
		wqe->ah = container_of(ah, struct xsc_ah, ibah)->number;
	wqe->remote_qpn = qpn;
	wqe->qkey = qkey;
	return 0;
}

static int write_send(struct xsc_ud_qp *ud, u32 count, const struct ibv_send_wr *wr)
{
	bool with_imm = wr->opcode == IBV_WR_SEND_WITH_IMM;
	struct xsc_ib_ud_wqe *wqe;
	int err;

	if (unlikely((wr->opcode != IBV_WR_SEND && !with_imm) || wr->num_sge < 0))
		return EINVAL;

	wqe = begin_send(ud, count, wr->wr_id, wr->send_flags, with_imm, wr->imm_data);
	err = set_address(ud, wqe, wr->wr.ud.ah, wr->wr.ud.remote_qpn, wr->wr.ud.remote_qkey);
	if (!(wr->send_flags & IBV_SEND_INLINE))
		return err ?: set_sges(&ud->sq, wqe, wr->sg_list, wr->num_sge);

	for (int i = 0; i < wr->num_sge && !err; i++)
		err = add_inline(&ud->sq, wqe, (void *)(uintptr_t)wr->sg_list[i].addr,
				 wr->sg_list[i].length);
	return err;
}

int xsc_ud_post_send(struct ibv_qp *ibqp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	struct xsc_ud_qp *ud = to_xsc_ud_qp(ibqp);
	int err = 0;
	u32 head;

	xsc_lock(&ud->sq.lock);
	for (head = ud->sq.status.head; wr; wr = wr->next, head++) {
		err = check_room(&ud->sq, head) ?: write_send(ud, head, wr);
		if (unlikely(err)) {
			*bad_wr = wr;
			break;
		}
	}
	end_post(ud, &ud->sq, head);
	return err;
}

int xsc_ud_post_recv(struct ibv_qp *ibqp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	struct xsc_ud_qp *ud = to_xsc_ud_qp(ibqp);
	struct xsc_ud_wq *rq = &ud->rq;
	int err = 0;
	u32 head;

	xsc_lock(&rq->lock);
	for (head = rq->status.head; wr; wr = wr->next, head++) {
		struct xsc_ib_ud_wqe *wqe = xsc_ud_wqe(&rq->ring, head);

		err = check_room(rq, head) ?: set_sges(rq, wqe, wr->sg_list, wr->num_sge);
		if (unlikely(err)) {
			*bad_wr = wr;
			break;
		}
		wqe->wr_id = wr->wr_id;
	}
	end_post(ud, rq, head);
	return err;
}

static void wr_start(struct ibv_qp_ex *ibqp)
{
	struct xsc_ud_qp *ud = to_xsc_ud_qp_ex(ibqp);

	xsc_lock(&ud->sq.lock);
	ud->qp.batch_head = ud->sq.status.head;
	ud->qp.batch_error = 0;
	ud->building = NULL;
}

static void wr_abort(struct ibv_qp_ex *ibqp)
{
	xsc_unlock(&to_xsc_ud_qp_ex(ibqp)->sq.lock);
}

static int wr_complete(struct ibv_qp_ex *ibqp)
{
	struct xsc_ud_qp *ud = to_xsc_ud_qp_ex(ibqp);
	int err = ud->qp.batch_error;

	end_post(ud, &ud->sq, err ? ud->sq.status.head : ud->qp.batch_head);
	return err;
}

static void build(struct ibv_qp_ex *ibqp, bool with_imm, __be32 imm)
{
	struct xsc_ud_qp *ud = to_xsc_ud_qp_ex(ibqp);
	struct xsc_qp *qp = &ud->qp;

	qp->batch_error = qp->batch_error ?: check_room(&ud->sq, qp->batch_head);
	if (!qp->batch_error)
		ud->building = begin_send(ud, qp->batch_head++, ibqp->wr_id, ibqp->wr_flags,
					  with_imm, imm);
}

static void wr_send(struct ibv_qp_ex *ibqp)
{
	build(ibqp, false, 0);
}

static void wr_send_imm(struct ibv_qp_ex *ibqp, __be32 imm)
{
	build(ibqp, true, imm);
}

/* Whether a setter has a request to write to. */
static bool is_building(struct xsc_ud_qp *ud)
{
	if (unlikely(!ud->building && !ud->qp.batch_error))
		ud->qp.batch_error = EINVAL;
	return !ud->qp.batch_error;
}

static void wr_set_ud_addr(struct ibv_qp_ex *ibqp, struct ibv_ah *ah, uint32_t qpn, uint32_t qkey)
{
	struct xsc_ud_qp *ud = to_xsc_ud_qp_ex(ibqp);

	if (is_building(ud))
		ud->qp.batch_error = set_address(ud, ud->building, ah, qpn, qkey);
}

static void wr_set_sge_list(struct ibv_qp_ex *ibqp, size_t count, const struct ibv_sge *sges)
{
	struct xsc_ud_qp *ud = to_xsc_ud_qp_ex(ibqp);

	if (is_building(ud))
		ud->qp.batch_error = set_sges(&ud->sq, ud->building, sges, count);
}

static void wr_set_sge(struct ibv_qp_ex *ibqp, uint32_t lkey, uint64_t addr, uint32_t length)
{
	wr_set_sge_list(ibqp, 1, &(struct ibv_sge){ addr, length, lkey });
}

static void wr_set_inline_list(struct ibv_qp_ex *ibqp, size_t count,
			       const struct ibv_data_buf *bufs)
{
	struct xsc_ud_qp *ud = to_xsc_ud_qp_ex(ibqp);

	for (size_t i = 0; i < count && is_building(ud); i++)
		ud->qp.batch_error = add_inline(&ud->sq, ud->building, bufs[i].addr,
						bufs[i].length);
}

static void wr_set_inline(struct ibv_qp_ex *ibqp, void *addr, size_t length)
{
	wr_set_inline_list(ibqp, 1, &(struct ibv_data_buf){ addr, length });
}

const struct ibv_qp_ex xsc_ud_wr_ops = {
	.wr_start = wr_start,
	.wr_abort = wr_abort,
	.wr_complete = wr_complete,
	.wr_send = wr_send,
	.wr_send_imm = wr_send_imm,
	.wr_set_ud_addr = wr_set_ud_addr,
	.wr_set_sge = wr_set_sge,
	.wr_set_sge_list = wr_set_sge_list,
	.wr_set_inline_data = wr_set_inline,
	.wr_set_inline_data_list = wr_set_inline_list,
};
