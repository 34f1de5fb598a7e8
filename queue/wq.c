// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sizing a QP's work queues, setting them up, and resetting them. */
#include "post.h"

/* No vendor software gives the card a shorter send queue. */
#define XSC_MIN_SQ_WQES		16U

/* Every send WQE keeps room for the control and remote address segments. */
#define XSC_HEADER_SEGS		2U

u32 xsc_max_send_sge(const struct xsc_ib_geometry *geometry)
{
	return min_t(u32, geometry->send_segs - XSC_HEADER_SEGS,
		     xsc_format_of(geometry->generation)->max_send_sge);
}

u32 xsc_max_inline(const struct xsc_ib_geometry *geometry)
{
	return min_t(u32, geometry->send_segs - XSC_HEADER_SEGS,
		     xsc_format_of(geometry->generation)->max_inline_segs) * sizeof(struct xsc_seg);
}

/* Raises @cap to what the QP will really take. */
int xsc_fit_qp(const struct xsc_ib_geometry *geometry, struct verbs_qp_cap *cap,
	       bool has_srq, struct xsc_qp_shape *shape)
{
	u32 recv_wr = has_srq ? XSC_SRQ_BUFFERS : cap->max_recv_wr;
	u32 data_segs;

	if (cap->max_send_wr > geometry->max_qp_depth || recv_wr > geometry->max_qp_depth ||
	    cap->max_send_sge > xsc_max_send_sge(geometry) ||
	    (!has_srq && cap->max_recv_sge > geometry->recv_segs) ||
	    cap->max_inline_data > xsc_max_inline(geometry))
		return REFUSAL(EINVAL);

	shape->sq_stride = geometry->send_segs;
	shape->rq_stride = geometry->recv_segs;
	shape->sq_wqes = roundup_pow_of_two(max(cap->max_send_wr, XSC_MIN_SQ_WQES));
	/* The SQ follows without padding, and its WQEs must be aligned to their size. */
	shape->rq_wqes = roundup_pow_of_two(max(recv_wr, geometry->send_segs));

	data_segs = DIV_ROUND_UP(cap->max_inline_data, sizeof(struct xsc_seg));
	data_segs = max(data_segs, cap->max_send_sge);
	data_segs = max(data_segs, XSC_MIN_SEND_SEGS - XSC_HEADER_SEGS);

	cap->max_send_wr = shape->sq_wqes;
	cap->max_send_sge = min(data_segs, xsc_max_send_sge(geometry));
	cap->max_inline_data = data_segs * sizeof(struct xsc_seg);
	cap->max_recv_wr = has_srq ? 0 : shape->rq_wqes;
	cap->max_recv_sge = has_srq ? 0 : geometry->recv_segs;
	return 0;
}

size_t xsc_qp_buffer_bytes(const struct xsc_qp_shape *shape)
{
	return (shape->rq_wqes * shape->rq_stride + shape->sq_wqes * shape->sq_stride) *
	       sizeof(struct xsc_seg);
}

static size_t recv_requests(const struct xsc_qp_shape *shape)
{
	return (size_t)shape->rq_wqes * shape->rq_stride << XSC_DRAIN_MARKERS;
}

static size_t send_requests(const struct xsc_qp_shape *shape)
{
	return (size_t)shape->sq_wqes * shape->sq_stride / XSC_MIN_SEND_SEGS << XSC_DRAIN_MARKERS;
}

/* What software keeps for each WQE: the RQ's requests, the SQ's, and room to save their CQEs. */
size_t xsc_qp_record_bytes(const struct xsc_qp_shape *shape)
{
	return recv_requests(shape) * sizeof(u64) +
	       send_requests(shape) * sizeof(struct xsc_request) +
	       (shape->rq_wqes + shape->sq_wqes) * sizeof(struct xsc_saved_cqe);
}

/* @wq is zeroed. */
static void init_wq(struct xsc_wq *wq, struct xsc_seg *segs, u32 wqes, u32 stride)
{
	xsc_lock_init(&wq->lock);
	xsc_list_node_init(&wq->flush_node);
	wq->segs = segs;
	wq->stride = stride;
	wq->mask = wqes * stride - 1;
}

static void allow(struct xsc_queues *queues, u32 opcode, u32 wc_opcode, u32 ctrl, u32 max_sge)
{
	u32 segs = xsc_data_offset(opcode) / sizeof(struct xsc_seg);

	queues->ctrl_ops[opcode] = ctrl + FIELD_PREP(XSC_CTRL_SEGS, segs);
	queues->wc_opcodes[opcode] = wc_opcode;
	queues->max_sge[opcode] = max_sge;
}

static void init_send_ops(struct xsc_queues *queues, u32 max_sge, bool atomics)
{
	u32 send = queues->format->send_opcode, operands = FIELD_PREP(XSC_CTRL_SEGS, 1);

	allow(queues, VERB(WR_SEND), VERB(WC_SEND), send, max_sge);
	allow(queues, VERB(WR_SEND_WITH_IMM), VERB(WC_SEND), send | XSC_CTRL_WITH_IMM, max_sge);
	allow(queues, VERB(WR_RDMA_WRITE), VERB(WC_RDMA_WRITE), XSC_MSG_WRITE, max_sge);
	allow(queues, VERB(WR_RDMA_WRITE_WITH_IMM), VERB(WC_RDMA_WRITE),
	      XSC_MSG_WRITE | XSC_CTRL_WITH_IMM, max_sge);
	allow(queues, VERB(WR_RDMA_READ), VERB(WC_RDMA_READ), XSC_MSG_READ, 1);
	if (!atomics)
		return;
	allow(queues, VERB(WR_ATOMIC_CMP_AND_SWP), VERB(WC_COMP_SWAP),
	      XSC_MSG_COMPARE_SWAP | operands, 1);
	allow(queues, VERB(WR_ATOMIC_FETCH_AND_ADD), VERB(WC_FETCH_ADD),
	      XSC_MSG_FETCH_ADD | operands, 1);
}

/* The caller goes on to set the QP's number and each queue's CQ. */
void xsc_queues_init(struct xsc_queues *queues, const struct xsc_ib_geometry *geometry,
		     const struct xsc_qp_shape *shape, const struct verbs_qp_cap *cap,
		     bool signal_all, void *buffer, void *records)
{
	struct xsc_wq *rq = &queues->rq, *sq = &queues->sq;

	init_wq(rq, buffer, shape->rq_wqes, shape->rq_stride);
	init_wq(sq, rq->segs + rq->mask + 1, shape->sq_wqes, shape->sq_stride);
	rq->wr_ids = records;
	sq->requests = (struct xsc_request *)(rq->wr_ids + recv_requests(shape));
	rq->saved = (struct xsc_saved_cqe *)(sq->requests + send_requests(shape));
	sq->saved = rq->saved + shape->rq_wqes;
	rq->queues = queues;
	sq->queues = queues;
	queues->format = xsc_format_of(geometry->generation);
	queues->max_inline = cap->max_inline_data;
	queues->used_segs = XSC_HEADER_SEGS + cap->max_inline_data / sizeof(struct xsc_seg);
	init_send_ops(queues, cap->max_send_sge, geometry->flags & XSC_IB_GEOMETRY_ATOMICS);

	for (u32 flags = 0; flags <= XSC_SEND_FLAGS; flags++)
		queues->ctrl_flags[flags] =
			(flags & VERB(SEND_SOLICITED) ? XSC_CTRL_SOLICITED : 0) |
			(flags & VERB(SEND_SIGNALED) || signal_all ? XSC_CTRL_SIGNALED : 0) |
			(flags & VERB(SEND_FENCE) ? XSC_CTRL_FENCE : 0);
}

/* The poller's half of a reset. Nothing may be posting. */
void xsc_wq_discard(struct xsc_wq *wq)
{
	xsc_discard_completions(wq);
	xsc_set_tail(wq, wq->status.head);
}

/* The poster's half. The poller has no more use for the tail, and the card starts from 0. */
void xsc_wq_rewind(struct xsc_wq *wq)
{
	xsc_set_tail(wq, 0);
	xsc_set_head(wq, 0);
}

/* Call once the kernel has moved the QP to RESET, and so closed the queue. */
void xsc_wq_reset(struct xsc_wq *wq)
{
	/* Wait for a poster that found it open. */
	xsc_lock(&wq->lock);
	xsc_unlock(&wq->lock);

	xsc_lock(&wq->cq->lock);
	xsc_wq_discard(wq);
	xsc_unlock(&wq->cq->lock);

	xsc_lock(&wq->lock);
	xsc_wq_rewind(wq);
	xsc_unlock(&wq->lock);
}
