// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sizing a QP's work queues, and keeping them in step with its state. */
#include "queue.h"

/* No vendor software gives the card a shorter send queue. */
#define XSC_MIN_SQ_WQES		16U

/* Every send WQE keeps room for the control and remote address segments. */
#define XSC_HEADER_SEGS		2U

u32 xsc_max_send_sge(const struct xsc_ib_geometry *geometry)
{
	return min_t(u32, geometry->send_segs - XSC_HEADER_SEGS,
		     xsc_format_of(geometry->generation)->max_send_sge);
}

/* Raises @cap to what the QP will really take. */
int xsc_fit_qp(const struct xsc_ib_geometry *geometry, struct verbs_qp_cap *cap,
	       bool has_srq, struct xsc_qp_shape *shape)
{
	u32 inline_segs = min_t(u32, geometry->send_segs - XSC_HEADER_SEGS,
				xsc_format_of(geometry->generation)->max_inline_segs);
	u32 recv_wr = has_srq ? XSC_SRQ_RESERVE : cap->max_recv_wr;
	u32 data_segs;

	if (cap->max_send_wr > geometry->max_qp_depth || recv_wr > geometry->max_qp_depth ||
	    cap->max_send_sge > xsc_max_send_sge(geometry) ||
	    (!has_srq && cap->max_recv_sge > geometry->recv_segs) ||
	    cap->max_inline_data > inline_segs * sizeof(struct xsc_seg))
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

void xsc_wq_init(struct xsc_wq *wq, struct xsc_seg *segs, struct xsc_request *requests, u32 wqes,
		 u32 stride)
{
	xsc_lock_init(&wq->lock);
	wq->segs = segs;
	wq->requests = requests;
	wq->stride = stride;
	wq->mask = wqes * stride - 1;
}

static void allow(struct xsc_queues *queues, u32 opcode, u32 ctrl, u32 max_sge)
{
	u32 segs = xsc_send_op(opcode)->data_offset / sizeof(struct xsc_seg);

	queues->ctrl_ops[opcode] = ctrl + FIELD_PREP(XSC_CTRL_SEGS, segs);
	queues->max_sge[opcode] = max_sge;
}

static void init_ops(struct xsc_queues *queues, u32 max_sge, bool atomics)
{
	u32 send = queues->format->send_opcode, operands = FIELD_PREP(XSC_CTRL_SEGS, 1);

	allow(queues, VERB(WR_SEND), send, max_sge);
	allow(queues, VERB(WR_SEND_WITH_IMM), send | XSC_CTRL_WITH_IMM, max_sge);
	allow(queues, VERB(WR_RDMA_WRITE), XSC_MSG_WRITE, max_sge);
	allow(queues, VERB(WR_RDMA_WRITE_WITH_IMM), XSC_MSG_WRITE | XSC_CTRL_WITH_IMM, max_sge);
	allow(queues, VERB(WR_RDMA_READ), XSC_MSG_READ, 1);
	if (atomics) {
		allow(queues, VERB(WR_ATOMIC_CMP_AND_SWP), XSC_MSG_COMPARE_SWAP | operands, 1);
		allow(queues, VERB(WR_ATOMIC_FETCH_AND_ADD), XSC_MSG_FETCH_ADD | operands, 1);
	}
}

/* The caller goes on to set the QP's number, each queue's CQ, and the pool. */
void xsc_queues_init(struct xsc_queues *queues, const struct xsc_ib_geometry *geometry,
		     const struct xsc_qp_shape *shape, const struct verbs_qp_cap *cap,
		     bool signal_all, void *buffer, struct xsc_request *requests)
{
	u32 rq_segs = shape->rq_wqes * shape->rq_stride;
	struct xsc_seg *segs = buffer;

	xsc_wq_init(&queues->rq, segs, requests, shape->rq_wqes, shape->rq_stride);
	xsc_wq_init(&queues->sq, segs + rq_segs, requests + xsc_recv_request_count(rq_segs),
		    shape->sq_wqes, shape->sq_stride);
	queues->rq.queues = queues;
	queues->sq.queues = queues;
	queues->format = xsc_format_of(geometry->generation);
	queues->max_inline = cap->max_inline_data;
	queues->used_segs = XSC_HEADER_SEGS + cap->max_inline_data / sizeof(struct xsc_seg);
	init_ops(queues, cap->max_send_sge, geometry->flags & XSC_IB_GEOMETRY_ATOMICS);

	for (u32 flags = 0; flags <= XSC_SEND_FLAGS; flags++)
		queues->ctrl_flags[flags] =
			(flags & VERB(SEND_SOLICITED) ? XSC_CTRL_SOLICITED : 0) |
			(flags & VERB(SEND_SIGNALED) || signal_all ? XSC_CTRL_SIGNALED : 0) |
			(flags & VERB(SEND_FENCE) ? XSC_CTRL_FENCE : 0);
}

static void set_room(struct xsc_wq *wq, enum xsc_wq_state state, u32 room)
{
	xsc_wq_set_limit(wq, xsc_wq_tail(wq) + room);
	wq->room = room;
	wq->state = state;
}

void xsc_wq_open(struct xsc_wq *wq)
{
	if (wq->state == XSC_WQ_CLOSED)
		set_room(wq, XSC_WQ_OPEN, wq->mask + 1);
}

/* Has the next poll report what is outstanding on a stopped queue, and wakes the poller. */
void xsc_wq_flush_later(struct xsc_wq *wq)
{
	struct xsc_cq_ring *cq = wq->cq;

	xsc_lock(&cq->flush_lock);
	if (hlist_unhashed(&wq->flush_node))
		hlist_add_head(&wq->flush_node, &cq->flushing);
	xsc_unlock(&cq->flush_lock);

	/* Pairs with xsc_cq_arm(). */
	smp_mb();
	if (READ_ONCE(cq->notice->armed))
		xsc_host_wake(cq);
}

/* For a queue that the card has let go of. Needs its lock and its CQ's. */
void xsc_wq_stop(struct xsc_wq *wq)
{
	if (wq->pool)
		xsc_pool_feed(wq, false);
	/* The extra request is the marker that drains a full queue. */
	set_room(wq, XSC_WQ_STOPPED, wq->mask + 1 + XSC_HOST_DRAINS * wq->stride);
	xsc_host_follow_state(&wq->host, true);
	if (xsc_wq_used(wq))
		xsc_wq_flush_later(wq);
}

static void reset(struct xsc_wq *wq)
{
	xsc_cq_purge(wq->cq, wq->queues->qpn);
	if (wq->pool) {
		xsc_pool_feed(wq, false);
		xsc_pool_reclaim(wq);
	}

	xsc_lock(&wq->cq->flush_lock);
	hlist_del_init(&wq->flush_node);
	xsc_unlock(&wq->cq->flush_lock);

	wq->head = 0;
	wq->limit = 0;
	wq->room = 0;
	wq->state = XSC_WQ_CLOSED;
	xsc_host_follow_state(&wq->host, false);
	WRITE_ONCE(wq->queues->failed, false);
}

static void enter(struct xsc_wq *wq, enum verbs_qp_state state,
		  enum verbs_qp_state opens_in)
{
	xsc_lock(&wq->cq->lock);
	xsc_lock(&wq->lock);
	if (state == VERB(QPS_RESET))
		reset(wq);
	else if (state == VERB(QPS_ERR))
		xsc_wq_stop(wq);
	else if (state == opens_in)
		xsc_wq_open(wq);
	else if (state == VERB(QPS_RTR) && wq->pool && wq->state == XSC_WQ_OPEN)
		xsc_pool_feed(wq, true);
	xsc_unlock(&wq->lock);
	xsc_unlock(&wq->cq->lock);
}

/* Call once the card has made the same transition. */
void xsc_queues_enter(struct xsc_queues *queues, enum verbs_qp_state state)
{
	enter(&queues->rq, state, VERB(QPS_INIT));
	enter(&queues->sq, state, VERB(QPS_RTS));
}
