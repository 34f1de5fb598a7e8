// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The ibv_wr_*() interface. A builder begins a WQE, and the setter that must
 * follow ends it. Nothing counts as posted before the batch is complete.
 */
#include "xsc.h"

#define to_xsc_qp_ex(ptr)	container_of(ptr, struct xsc_qp, vqp.qp_ex)

/* The opcode of a request that did not fit. Its setter has nowhere to write. */
#define NO_WQE			XSC_SEND_OPS

static __attribute__((noinline)) void start_among_pieces(struct xsc_qp *qp)
{
	qp->batch_end = xsc_end_among_pieces(qp);
}

static void wr_start(struct ibv_qp_ex *ibqp)
{
	struct xsc_qp *qp = to_xsc_qp_ex(ibqp);

	xsc_lock(&qp->queues.sq.lock);
	qp->batch_head = qp->queues.sq.status.head;
	qp->batch_error = 0;
	if (unlikely(qp->has_split))
		start_among_pieces(qp);
	else
		qp->batch_end = xsc_wq_end(&qp->queues.sq);
}

static void wr_abort(struct ibv_qp_ex *ibqp)
{
	xsc_unlock(&to_xsc_qp_ex(ibqp)->queues.sq.lock);
}

static __always_inline int wr_complete(const struct xsc_format *format, struct xsc_qp *qp)
{
	struct xsc_wq *sq = &qp->queues.sq;
	u32 head = qp->batch_head;
	int err = qp->batch_error;

	if (unlikely(err || head == sq->status.head)) {
		xsc_unlock(&sq->lock);
		return err;
	}
	xsc_set_head(sq, head);
	return xsc_end_post(format, sq, XSC_DB_SEND, head, 0);
}

/* What a builder is given. */
struct operation {
	u32 opcode;
	__be32 imm;
	u32 rkey;
	u64 addr;
	u64 compare_add;
	u64 swap;
};

static __always_inline void build(enum xsc_generation generation, struct ibv_qp_ex *ibqp,
				  struct operation op)
{
	const struct xsc_format *format = xsc_format_of(generation);
	struct xsc_qp *qp = to_xsc_qp_ex(ibqp);
	struct xsc_wq *sq = &qp->queues.sq;
	u32 head = qp->batch_head;
	struct xsc_send_wqe wqe;

	if (unlikely(head == qp->batch_end)) {
		qp->batch_error = qp->batch_error ?: xsc_refuse_full(sq);
		qp->batch_wqe.opcode = NO_WQE;
		return;
	}

	wqe = xsc_send_wqe_at(&qp->queues, head, op.opcode);
	if (op.opcode != IBV_WR_SEND && op.opcode != IBV_WR_SEND_WITH_IMM)
		xsc_set_remote(&wqe, op.rkey, op.addr);
	xsc_begin_send(format, &qp->queues, &wqe, head, ibqp->wr_id, ibqp->wr_flags, op.imm);
	if (op.opcode >= IBV_WR_ATOMIC_CMP_AND_SWP)
		xsc_set_operands(&wqe, op.compare_add, op.swap);
	qp->batch_wqe = wqe;
	qp->batch_head = head + sq->stride;
}

static __attribute__((noinline)) void split_read(struct xsc_qp *qp, size_t count,
						 const struct ibv_sge *sges)
{
	u32 head = qp->batch_head - qp->queues.sq.stride;

	qp->batch_error = xsc_split_read(qp, &qp->batch_wqe, &head, sges, count);
	qp->batch_end += head - qp->batch_head;
	qp->batch_head = head;
}

static __attribute__((noinline)) void set_sges(struct ibv_qp_ex *ibqp, size_t count,
					       const struct ibv_sge *sges)
{
	struct xsc_qp *qp = to_xsc_qp_ex(ibqp);

	if (qp->batch_error)
		return;
	if (unlikely(count > 1 && qp->batch_wqe.opcode == IBV_WR_RDMA_READ))
		split_read(qp, count, sges);
	else
		qp->batch_error = xsc_set_sges(qp->queues.format, &qp->queues, &qp->batch_wqe, sges,
					       count);
}

static __attribute__((noinline)) void set_unusual_sge(struct ibv_qp_ex *qp, u32 lkey, u64 addr,
						      u32 length)
{
	set_sges(qp, 1, &(struct ibv_sge){ addr, length, lkey });
}

static __always_inline void set_sge(const struct xsc_format *format, struct ibv_qp_ex *ibqp,
				    u32 lkey, u64 addr, u32 length)
{
	struct xsc_qp *qp = to_xsc_qp_ex(ibqp);
	struct xsc_send_wqe wqe = qp->batch_wqe;

	if (likely(wqe.opcode <= IBV_WR_RDMA_READ && xsc_is_usual_length(length)))
		xsc_set_sge(format, &wqe, addr, length, lkey);
	else
		set_unusual_sge(ibqp, lkey, addr, length);
}

static void set_inline_list(struct ibv_qp_ex *ibqp, size_t count, const struct ibv_data_buf *bufs)
{
	struct xsc_qp *qp = to_xsc_qp_ex(ibqp);
	struct xsc_send_wqe wqe = qp->batch_wqe;
	int err = qp->batch_error ?: xsc_can_inline(wqe.opcode) ? 0 : EINVAL;
	u32 length = 0;

	for (size_t i = 0; i < count && !err; i++)
		err = xsc_add_inline(&qp->queues, &wqe, &length, bufs[i].addr, bufs[i].length);
	if (!err)
		xsc_end_inline(qp->queues.format, &wqe, length);
	qp->batch_error = err;
}

static void set_inline(struct ibv_qp_ex *qp, void *addr, size_t length)
{
	set_inline_list(qp, 1, &(struct ibv_data_buf){ addr, length });
}

#define SEND(op, fields...)	((struct operation){ .opcode = IBV_WR_##op, fields })
#define REMOTE(op, fields...)	SEND(op, .rkey = rkey, .addr = addr, fields)

/* Compiled once per generation, with its format as a constant. */
#define DEFINE_WR(name, generation)							\
static void name##_send(struct ibv_qp_ex *qp)						\
{											\
	build(generation, qp, SEND(SEND));						\
}											\
static void name##_send_imm(struct ibv_qp_ex *qp, __be32 imm)				\
{											\
	build(generation, qp, SEND(SEND_WITH_IMM, .imm = imm));				\
}											\
static void name##_write(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr)		\
{											\
	build(generation, qp, REMOTE(RDMA_WRITE));					\
}											\
static void name##_write_imm(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr,	\
		__be32 imm)								\
{											\
	build(generation, qp, REMOTE(RDMA_WRITE_WITH_IMM, .imm = imm));			\
}											\
static void name##_read(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr)		\
{											\
	build(generation, qp, REMOTE(RDMA_READ));					\
}											\
static void name##_swap(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr,		\
		uint64_t compare, uint64_t swap)					\
{											\
	build(generation, qp,								\
	      REMOTE(ATOMIC_CMP_AND_SWP, .compare_add = compare, .swap = swap));	\
}											\
static void name##_add(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr, uint64_t add)	\
{											\
	build(generation, qp,								\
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
