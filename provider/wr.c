// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The ibv_wr_*() interface. A builder begins a WQE, and the setter that must
 * follow ends it. Nothing counts as posted before the batch is complete.
 */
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
	return xsc_ring_and_unlock(format, sq, XSC_DB_SEND, qp->cursor, 0);
}

static void fail_batch(struct xsc_qp *qp, int err)
{
	qp->error = qp->error ?: err;
}

static __always_inline void begin(enum xsc_generation generation, struct ibv_qp_ex *ibqp,
				  struct xsc_send send)
{
	struct xsc_qp *qp = to_xsc_qp_ex(ibqp);
	struct xsc_queues *queues = &qp->queues;
	u32 head = qp->cursor;
	struct xsc_draft draft;

	if (likely(!xsc_wq_is_full(&queues->sq, head))) {
		xsc_take_slot(queues, head, &draft);
	} else {
		draft.wqe = qp->scrap;
		draft.request = &qp->scrap_request;
		fail_batch(qp, xsc_refuse_full(&queues->sq));
	}

	send.wr_id = ibqp->wr_id;
	send.flags = ibqp->wr_flags;
	xsc_begin_send(xsc_format_of(generation), queues, head, &send, &draft);
	qp->draft = draft;
	qp->cursor += queues->sq.stride;
}

static __attribute__((noinline)) void set_sges(struct ibv_qp_ex *ibqp, size_t count,
					       const struct ibv_sge *sges)
{
	struct xsc_qp *qp = to_xsc_qp_ex(ibqp);

	fail_batch(qp, xsc_end_sges(qp->queues.format, &qp->queues, &qp->draft, sges, count));
}

static __attribute__((noinline)) void set_any_sge(struct ibv_qp_ex *qp, u32 lkey, u64 addr,
						  u32 length)
{
	set_sges(qp, 1, &(struct ibv_sge){ addr, length, lkey });
}

static __always_inline void set_sge(const struct xsc_format *format, struct ibv_qp_ex *qp, u32 lkey,
				    u64 addr, u32 length)
{
	struct xsc_draft draft = to_xsc_qp_ex(qp)->draft;

	if (likely(xsc_is_plain_length(length) && !xsc_is_atomic(format, draft.opcode)))
		xsc_end_plain(format, &draft, &(struct ibv_sge){ addr, length, lkey }, 1, length);
	else
		set_any_sge(qp, lkey, addr, length);
}

static void set_inline_list(struct ibv_qp_ex *ibqp, size_t count, const struct ibv_data_buf *bufs)
{
	struct xsc_qp *qp = to_xsc_qp_ex(ibqp);
	int err = xsc_can_inline(qp->draft.opcode) ? 0 : EINVAL;
	u32 length = 0;

	for (size_t i = 0; i < count && !err; i++)
		err = xsc_add_inline(&qp->queues, &qp->draft, &length, bufs[i].addr,
				     bufs[i].length);
	xsc_end_inline(qp->queues.format, &qp->draft, length);
	fail_batch(qp, err);
}

static void set_inline(struct ibv_qp_ex *qp, void *addr, size_t length)
{
	set_inline_list(qp, 1, &(struct ibv_data_buf){ addr, length });
}

#define SEND(op, fields...)	((struct xsc_send){ .opcode = IBV_WR_##op, fields })
#define REMOTE(op, fields...)	SEND(op, .rkey = rkey, .remote_addr = addr, fields)

/* Compiled once per generation, with its format as a constant. */
#define DEFINE_WR(name, generation)							\
static void name##_send(struct ibv_qp_ex *qp)						\
{											\
	begin(generation, qp, SEND(SEND));						\
}											\
static void name##_send_imm(struct ibv_qp_ex *qp, __be32 imm)				\
{											\
	begin(generation, qp, SEND(SEND_WITH_IMM, .imm = imm));				\
}											\
static void name##_write(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr)		\
{											\
	begin(generation, qp, REMOTE(RDMA_WRITE));					\
}											\
static void name##_write_imm(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr,	\
		__be32 imm)								\
{											\
	begin(generation, qp, REMOTE(RDMA_WRITE_WITH_IMM, .imm = imm));			\
}											\
static void name##_read(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr)		\
{											\
	begin(generation, qp, REMOTE(RDMA_READ));					\
}											\
static void name##_swap(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr,		\
		uint64_t compare, uint64_t swap)					\
{											\
	begin(generation, qp,								\
	      REMOTE(ATOMIC_CMP_AND_SWP, .compare_add = compare, .swap = swap));	\
}											\
static void name##_add(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr, uint64_t add)	\
{											\
	begin(generation, qp,								\
	      REMOTE(ATOMIC_FETCH_AND_ADD, .compare_add = add));			\
}											\
static void name##_set_sge(struct ibv_qp_ex *qp, uint32_t lkey, uint64_t addr,		\
			   uint32_t length)						\
{											\
	set_sge(xsc_format_of(generation), qp, lkey, addr, length);			\
}											\
static int name##_complete(struct ibv_qp_ex *qp)					\
{											\
	return wr_complete(xsc_format_of(generation), to_xsc_qp_ex(qp));		\
}

DEFINE_WR(andes, XSC_ANDES)
DEFINE_WR(diamond, XSC_DIAMOND)
DEFINE_WR(diamond_next, XSC_DIAMOND_NEXT)

#define WR_OPS(name)					\
	{						\
		.wr_start = wr_start,			\
		.wr_abort = wr_abort,			\
		.wr_complete = name##_complete,		\
		.wr_send = name##_send,			\
		.wr_send_imm = name##_send_imm,		\
		.wr_rdma_write = name##_write,		\
		.wr_rdma_write_imm = name##_write_imm,	\
		.wr_rdma_read = name##_read,		\
		.wr_atomic_cmp_swp = name##_swap,	\
		.wr_atomic_fetch_add = name##_add,	\
		.wr_set_sge = name##_set_sge,		\
		.wr_set_sge_list = set_sges,		\
		.wr_set_inline_data = set_inline,	\
		.wr_set_inline_data_list = set_inline_list, \
	}

const struct ibv_qp_ex xsc_wr_ops[XSC_GENERATIONS] = {
	[XSC_ANDES] = WR_OPS(andes),
	[XSC_DIAMOND] = WR_OPS(diamond),
	[XSC_DIAMOND_NEXT] = WR_OPS(diamond_next),
};
