// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The ibv_wr_*() interface of an assisted send queue, as requests of the ordinary kind. */
#include "assist.h"

static struct xsc_assisted *queue_of(struct ibv_qp_ex *qp)
{
	return to_xsc_qp(&qp->qp_base)->assistance.sq;
}

static void wr_start(struct ibv_qp_ex *qp)
{
	struct xsc_assisted *wq = queue_of(qp);

	xsc_lock(&wq->lock);
	wq->batch_error = 0;
}

static int end_batch(struct xsc_assisted *wq, int err)
{
	xsc_mutex_lock(&wq->assistant->cq->mutex);
	(err ? xsc_retract : xsc_commit)(wq);
	xsc_mutex_unlock(&wq->assistant->cq->mutex);
	xsc_unlock(&wq->lock);
	return err;
}

static int wr_complete(struct ibv_qp_ex *qp)
{
	return end_batch(queue_of(qp), queue_of(qp)->batch_error);
}

static void wr_abort(struct ibv_qp_ex *qp)
{
	end_batch(queue_of(qp), ECANCELED);
}

static struct ibv_send_wr *begin(struct ibv_qp_ex *qp, enum ibv_wr_opcode opcode)
{
	struct ibv_send_wr *wr = &queue_of(qp)->batch_wr;

	wr->wr_id = qp->wr_id;
	wr->opcode = opcode;
	wr->send_flags = qp->wr_flags & ~IBV_SEND_INLINE;
	return wr;
}

static struct ibv_send_wr *begin_rdma(struct ibv_qp_ex *qp, enum ibv_wr_opcode opcode, u32 rkey,
				      u64 addr)
{
	struct ibv_send_wr *wr = begin(qp, opcode);

	wr->wr.rdma.rkey = rkey;
	wr->wr.rdma.remote_addr = addr;
	return wr;
}

static void wr_send(struct ibv_qp_ex *qp)
{
	begin(qp, IBV_WR_SEND);
}

static void wr_send_imm(struct ibv_qp_ex *qp, __be32 imm)
{
	begin(qp, IBV_WR_SEND_WITH_IMM)->imm_data = imm;
}

static void wr_write(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr)
{
	begin_rdma(qp, IBV_WR_RDMA_WRITE, rkey, addr);
}

static void wr_write_imm(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr, __be32 imm)
{
	begin_rdma(qp, IBV_WR_RDMA_WRITE_WITH_IMM, rkey, addr)->imm_data = imm;
}

static void wr_read(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr)
{
	begin_rdma(qp, IBV_WR_RDMA_READ, rkey, addr);
}

static void wr_swap(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr, uint64_t compare,
		    uint64_t swap)
{
	struct ibv_send_wr *wr = begin(qp, IBV_WR_ATOMIC_CMP_AND_SWP);

	wr->wr.atomic = (typeof(wr->wr.atomic)){ addr, compare, swap, rkey };
}

static void wr_add(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr, uint64_t add)
{
	struct ibv_send_wr *wr = begin(qp, IBV_WR_ATOMIC_FETCH_AND_ADD);

	wr->wr.atomic = (typeof(wr->wr.atomic)){ addr, add, 0, rkey };
}

static void set_sges(struct ibv_qp_ex *qp, size_t count, const struct ibv_sge *sges)
{
	struct xsc_assisted *wq = queue_of(qp);

	if (wq->batch_error)
		return;

	wq->batch_wr.sg_list = (struct ibv_sge *)sges;
	wq->batch_wr.num_sge = min_t(size_t, count, INT_MAX);
	xsc_mutex_lock(&wq->assistant->cq->mutex);
	wq->batch_error = xsc_append_send(wq, &wq->batch_wr);
	xsc_mutex_unlock(&wq->assistant->cq->mutex);
}

static void set_sge(struct ibv_qp_ex *qp, uint32_t lkey, uint64_t addr, uint32_t length)
{
	set_sges(qp, 1, &(struct ibv_sge){ addr, length, lkey });
}

static void set_inline(struct ibv_qp_ex *qp, void *addr, size_t length)
{
	struct xsc_assisted *wq = queue_of(qp);

	wq->batch_wr.send_flags |= IBV_SEND_INLINE;
	if (length <= wq->max_inline && xsc_is_inline(&wq->batch_wr))
		set_sge(qp, 0, (uintptr_t)addr, length);
	else
		wq->batch_error = wq->batch_error ?: EINVAL;
}

static void set_inline_list(struct ibv_qp_ex *qp, size_t count, const struct ibv_data_buf *bufs)
{
	u8 data[XSC_MAX_INLINE];
	size_t length = 0;

	for (size_t i = 0; i < count; length += bufs[i++].length) {
		if (bufs[i].length > sizeof(data) - length) {
			length = SIZE_MAX;
			break;
		}
		memcpy(data + length, bufs[i].addr, bufs[i].length);
	}
	set_inline(qp, data, length);
}

const struct ibv_qp_ex xsc_assisted_wr_ops = {
	.wr_start = wr_start,
	.wr_abort = wr_abort,
	.wr_complete = wr_complete,
	.wr_send = wr_send,
	.wr_send_imm = wr_send_imm,
	.wr_rdma_write = wr_write,
	.wr_rdma_write_imm = wr_write_imm,
	.wr_rdma_read = wr_read,
	.wr_atomic_cmp_swp = wr_swap,
	.wr_atomic_fetch_add = wr_add,
	.wr_set_sge = set_sge,
	.wr_set_sge_list = set_sges,
	.wr_set_inline_data = set_inline,
	.wr_set_inline_data_list = set_inline_list,
};
