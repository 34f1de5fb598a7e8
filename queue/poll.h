/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Turning a CQE into a work completion. The caller holds the CQ's lock. */
#ifndef XSC_POLL_H
#define XSC_POLL_H

#include "queue.h"

/*
 * A flush list ends with 0 if the poller has nothing but the card's buffer to look
 * at, and otherwise with one of these. One test then tells it that all is ordinary.
 */
#define XSC_POLLER_HAS_MORE	BIT(1)	/* saved CQEs, or flushes */
#define XSC_HOST_HAS_MORE	BIT(2)	/* only completions that the host makes itself */

static __always_inline void xsc_describe(struct xsc_queues *queues, u64 wr_id, struct verbs_wc *wc)
{
	wc->wr_id = wr_id;
	wc->status = VERB(WC_SUCCESS);
	wc->vendor_err = 0;
	wc->wc_flags = 0;
	xsc_host_set_wc_qp(wc, &queues->host);
}

static __always_inline void xsc_describe_send(struct xsc_queues *queues, u32 index,
					      struct verbs_wc *wc)
{
	const struct xsc_request *request = xsc_send_request(&queues->sq, index);

	xsc_describe(queues, request->wr_id, wc);
	wc->opcode = request->opcode;
	wc->byte_len = request->length;
}

static __always_inline void xsc_describe_recv(struct xsc_queues *queues, u32 index,
					      struct verbs_wc *wc)
{
	xsc_describe(queues, *xsc_recv_wr_id(&queues->rq, index), wc);
	wc->opcode = VERB(WC_RECV);
}

/* Whether @cqe can be for a request of @wq. The card is not trusted to get that right. */
static __always_inline bool xsc_cqe_is_outstanding(const struct xsc_format *format,
						   const struct xsc_wq *wq,
						   const struct xsc_cqe *cqe)
{
	u16 tail = wq->status.tail;
	u16 skipped = xsc_wq_is_recv(wq) ? 0 : xsc_cqe_id(format, cqe) - tail;

	return skipped < (u16)(xsc_read_head(wq) - tail) && !(skipped & (wq->stride - 1));
}

/* A quicker loop than the one below, for WQEs that keep their flags. It gives up at a wrap. */
static __always_inline bool xsc_all_are_unsignalled(const struct xsc_wq *sq, u32 from, u32 to)
{
	const struct xsc_seg *wqe = xsc_wqe(sq, from), *end = xsc_wqe(sq, to);
	__le32 flags = 0;

	for (; wqe < end; wqe += sq->stride)
		flags |= ((const struct xsc_ctrl_seg *)wqe)->flags;
	return wqe == end && !(le32_to_cpu(flags) & XSC_CTRL_SIGNALED);
}

/* The oldest request that is owed a completion, given one for the outstanding @index. */
static __always_inline u16 xsc_first_owed(const struct xsc_wq *sq, u16 index)
{
	u32 owed = sq->status.tail, end = owed + (u16)(index - owed);

	if (!XSC_DRAIN_MARKERS && xsc_all_are_unsignalled(sq, owed, end))
		return end;
	while (owed != end && !xsc_is_signalled(sq, owed))
		owed += sq->stride;
	return owed;
}

/* Completes the request at @index, and silently the unsignalled ones before it. */
static __always_inline void xsc_complete_send(struct xsc_queues *queues, u32 index,
					      struct verbs_wc *wc)
{
	xsc_describe_send(queues, index, wc);
	xsc_set_tail(&queues->sq, index + queues->sq.stride);
}

/* Completes the oldest receive request. */
static __always_inline void xsc_complete_recv(const struct xsc_format *format,
					      struct xsc_queues *queues, const struct xsc_cqe *cqe,
					      struct verbs_wc *wc)
{
	u32 tail = queues->rq.status.tail;

	xsc_describe_recv(queues, tail, wc);
	wc->byte_len = le32_to_cpu(cqe->length);
	xsc_set_tail(&queues->rq, tail + queues->rq.stride);
	if (unlikely(le32_to_cpu(cqe->info) & XSC_CQE_WITH_IMM)) {
		wc->wc_flags = VERB(WC_WITH_IMM);
		xsc_host_set_wc_imm(wc, cpu_to_be32(le32_to_cpu(cqe->imm)));
		if (xsc_cqe_opcode(format, cqe) == XSC_MSG_WRITE)
			wc->opcode = VERB(WC_RECV_RDMA_WITH_IMM);
	}
}

/* Within an interval. */
static __always_inline struct xsc_cqe *xsc_cq_advance(struct xsc_completions *cq,
						      struct xsc_cqe *cqe)
{
	struct xsc_cqe *next = (void *)cqe + cq->buffer.cqe_size;

	/* Whoever arms the CQ tells the card that it may overwrite the entries before this. */
	smp_store_release(&cq->next, next);
	return next;
}

enum xsc_shortcut {
	XSC_SHORTCUT_FOUND,
	XSC_SHORTCUT_EMPTY,
	XSC_SHORTCUT_CLOSED,	/* nothing was done: call xsc_poll() */
};

/*
 * The poller's shortcut, for an empty CQ and for a success that needs nothing else
 * done. It makes no call, so that a loop around it needs no stack frame. That also
 * takes @may_skip off: a CQE that passes over other requests needs a look at each.
 * With it on, the host is left to look for completions of its own.
 * @next is the loop's copy of the CQ's.
 */
static __always_inline enum xsc_shortcut xsc_poll_from(const struct xsc_format *format,
						       struct xsc_completions *cq,
						       struct xsc_cqe **next, bool may_skip,
						       struct verbs_wc *wc)
{
	u32 closing = may_skip ? ~(u32)XSC_HOST_HAS_MORE : U32_MAX;
	struct xsc_cqe *cqe = *next;
	struct xsc_queues *queues;
	u32 info;

	if (!xsc_cqe_is_new(cqe, cq->owner))
		return READ_ONCE(cq->status.flush_list) & closing ? XSC_SHORTCUT_CLOSED :
								    XSC_SHORTCUT_EMPTY;

	info = le32_to_cpu(cqe->info);
	/* The barrier after the owner bit orders the read of the flush list too. */
	if (unlikely((data_race(cq->status.flush_list) & closing) | (info & format->error_flag) ||
		     cqe == cq->last))
		return XSC_SHORTCUT_CLOSED;
	queues = xsc_host_find(&cq->host, FIELD_GET(XSC_CQE_QPN, info));
	if (unlikely(!queues))
		return XSC_SHORTCUT_CLOSED;
	if ((XSC_CHECK_EVERY_CQE || may_skip) &&
	    !xsc_cqe_is_outstanding(format, info & XSC_CQE_RECV ? &queues->rq : &queues->sq, cqe))
		return XSC_SHORTCUT_CLOSED;

	if (!(info & XSC_CQE_RECV)) {
		u32 index = xsc_cqe_id(format, cqe);
		u16 owed = may_skip ? xsc_first_owed(&queues->sq, index) : queues->sq.status.tail;

		if (unlikely(owed != (u16)index))
			return XSC_SHORTCUT_CLOSED;
		xsc_complete_send(queues, index, wc);
	} else {
		xsc_complete_recv(format, queues, cqe, wc);
	}
	*next = xsc_cq_advance(cq, cqe);
	return XSC_SHORTCUT_FOUND;
}

static __always_inline enum xsc_shortcut xsc_poll_shortcut(const struct xsc_format *format,
							   struct xsc_completions *cq,
							   struct verbs_wc *wc)
{
	struct xsc_cqe *next = cq->next;

	return xsc_poll_from(format, cq, &next, true, wc);
}

/* Adds to *@found, up to @count. Returns whether the rest has to be polled in full. */
static __always_inline bool xsc_poll_shortcuts(const struct xsc_format *format,
					       struct xsc_completions *cq, int count,
					       struct verbs_wc *wc, int *found)
{
	enum xsc_shortcut result = XSC_SHORTCUT_FOUND;

	while (*found < count && result == XSC_SHORTCUT_FOUND) {
		result = xsc_poll_shortcut(format, cq, wc + *found);
		*found += result == XSC_SHORTCUT_FOUND;
	}
	return result == XSC_SHORTCUT_CLOSED;
}

#endif
