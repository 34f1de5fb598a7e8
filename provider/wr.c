// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The ibv_wr_*() interface. A builder only notes its arguments; the setter that
 * must follow writes the WQE. Nothing counts as posted before the batch ends.
 */
#include "queue/post.h"
#include "xsc.h"

#define to_xsc_qp_ex(ptr)	container_of(ptr, struct xsc_qp, vqp.qp_ex)

static void wr_start(struct ibv_qp_ex *ibqp)
{
	struct xsc_qp *qp = to_xsc_qp_ex(ibqp);

	xsc_lock(&qp->queues.sq.lock);
	qp->cursor = qp->queues.sq.head;
	qp->error = 0;
}

static void wr_abort(struct ibv_qp_ex *ibqp)
{
	xsc_unlock(&to_xsc_qp_ex(ibqp)->queues.sq.lock);
}

static __always_inline int wr_complete(const struct xsc_format *format, struct xsc_qp *qp)
{
	struct xsc_wq *sq = &qp->queues.sq;
	int err = qp->error;

	if (unlikely(err || qp->cursor == sq->head)) {
		xsc_unlock(&sq->lock);
		return err;
	}
	xsc_wq_publish(sq, qp->cursor);
	return xsc_ring_and_unlock(format, &qp->queues, XSC_DB_SEND, qp->cursor, 0);
}

static __always_inline struct xsc_send *note(struct ibv_qp_ex *ibqp, u32 opcode)
{
	struct xsc_send *send = &to_xsc_qp_ex(ibqp)->send;

	send->opcode = opcode;
	send->wr_id = ibqp->wr_id;
	send->flags = ibqp->wr_flags;
	return send;
}

static __always_inline struct xsc_send *note_remote(struct ibv_qp_ex *ibqp, u32 opcode, u32 rkey,
						    u64 remote_addr)
{
	struct xsc_send *send = note(ibqp, opcode);

	send->rkey = rkey;
	send->remote_addr = remote_addr;
	return send;
}

static void wr_send(struct ibv_qp_ex *qp)
{
	note(qp, IBV_WR_SEND);
}

static void wr_send_imm(struct ibv_qp_ex *qp, __be32 imm)
{
	note(qp, IBV_WR_SEND_WITH_IMM)->imm = imm;
}

static void wr_write(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr)
{
	note_remote(qp, IBV_WR_RDMA_WRITE, rkey, addr);
}

static void wr_write_imm(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr, __be32 imm)
{
	note_remote(qp, IBV_WR_RDMA_WRITE_WITH_IMM, rkey, addr)->imm = imm;
}

static void wr_read(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr)
{
	note_remote(qp, IBV_WR_RDMA_READ, rkey, addr);
}

static void wr_compare_swap(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr, uint64_t compare,
			    uint64_t swap)
{
	struct xsc_send *send = note_remote(qp, IBV_WR_ATOMIC_CMP_AND_SWP, rkey, addr);

	send->compare_add = compare;
	send->swap = swap;
}

static void wr_fetch_add(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr, uint64_t add)
{
	note_remote(qp, IBV_WR_ATOMIC_FETCH_AND_ADD, rkey, addr)->compare_add = add;
}

static __always_inline void end_request(struct xsc_qp *qp, int err)
{
	if (unlikely(err))
		qp->error = qp->error ?: err;
	else
		qp->cursor += qp->queues.sq.stride;
}

static __always_inline void set_sges(const struct xsc_format *format, struct xsc_qp *qp,
				     size_t count, const struct ibv_sge *sges)
{
	struct xsc_queues *queues = &qp->queues;
	u32 head = qp->cursor;
	struct xsc_draft draft;

	end_request(qp, xsc_begin_send(queues, head, qp->send.opcode, &draft) ?:
			xsc_add_sges(format, &draft, sges, count) ?:
			xsc_finish_send(format, queues, head, &qp->send, &draft, false));
}

static __always_inline void set_inline(const struct xsc_format *format, struct xsc_qp *qp,
				       size_t count, const struct ibv_data_buf *bufs)
{
	struct xsc_queues *queues = &qp->queues;
	struct xsc_draft draft;
	int err = EINVAL;

	if (xsc_can_inline(qp->send.opcode))
		err = xsc_begin_send(queues, qp->cursor, qp->send.opcode, &draft);
	for (size_t i = 0; i < count && !err; i++)
		err = xsc_add_inline(queues, &draft, bufs[i].addr, bufs[i].length);
	end_request(qp, err ?: xsc_finish_send(format, queues, qp->cursor, &qp->send, &draft, true));
}

static void wr_set_inline_data(struct ibv_qp_ex *qp, void *addr, size_t length)
{
	qp->wr_set_inline_data_list(qp, 1, &(struct ibv_data_buf){ addr, length });
}

#define DEFINE_WR(name, generation)							\
static int name##_complete(struct ibv_qp_ex *qp)					\
{											\
	return wr_complete(xsc_format_of(generation), to_xsc_qp_ex(qp));		\
}											\
static void name##_set_sge(struct ibv_qp_ex *qp, uint32_t lkey, uint64_t addr,		\
			   uint32_t length)						\
{											\
	set_sges(xsc_format_of(generation), to_xsc_qp_ex(qp), 1,			\
		 &(struct ibv_sge){ addr, length, lkey });				\
}											\
static void name##_set_sges(struct ibv_qp_ex *qp, size_t count,			\
			    const struct ibv_sge *sges)					\
{											\
	set_sges(xsc_format_of(generation), to_xsc_qp_ex(qp), count, sges);		\
}											\
static void name##_set_inline(struct ibv_qp_ex *qp, size_t count,			\
			      const struct ibv_data_buf *bufs)				\
{											\
	set_inline(xsc_format_of(generation), to_xsc_qp_ex(qp), count, bufs);		\
}

XSC_FOR_EACH_GENERATION(DEFINE_WR)

#define WR_OPS(name, generation) \
	[generation] = { name##_complete, name##_set_sge, name##_set_sges, name##_set_inline },

void xsc_set_wr_ops(struct ibv_qp_ex *qp, enum xsc_generation generation)
{
	static const struct {
		typeof(qp->wr_complete) complete;
		typeof(qp->wr_set_sge) set_sge;
		typeof(qp->wr_set_sge_list) set_sges;
		typeof(qp->wr_set_inline_data_list) set_inline;
	} ops[XSC_GENERATIONS] = { XSC_FOR_EACH_GENERATION(WR_OPS) };

	qp->wr_start = wr_start;
	qp->wr_abort = wr_abort;
	qp->wr_complete = ops[generation].complete;
	qp->wr_set_sge = ops[generation].set_sge;
	qp->wr_set_sge_list = ops[generation].set_sges;
	qp->wr_set_inline_data = wr_set_inline_data;
	qp->wr_set_inline_data_list = ops[generation].set_inline;
	qp->wr_send = wr_send;
	qp->wr_send_imm = wr_send_imm;
	qp->wr_rdma_write = wr_write;
	qp->wr_rdma_write_imm = wr_write_imm;
	qp->wr_rdma_read = wr_read;
	qp->wr_atomic_cmp_swp = wr_compare_swap;
	qp->wr_atomic_fetch_add = wr_fetch_add;
}
