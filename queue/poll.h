/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reading the usual kind of completion. The caller holds the CQ's lock. */
#ifndef XSC_POLL_H
#define XSC_POLL_H

#include "queue.h"

static __always_inline bool xsc_cq_may_flush(const struct xsc_cq_ring *cq)
{
	return !hlist_empty(&cq->flushing) || READ_ONCE(cq->notice->qp_stopped);
}

static __always_inline void xsc_start_wc(struct verbs_wc *wc, struct xsc_queues *queues,
					 const struct xsc_request *request)
{
	wc->wr_id = request->wr_id;
	wc->status = VERB(WC_SUCCESS);
	wc->vendor_err = 0;
	wc->wc_flags = 0;
	xsc_host_set_wc_qp(wc, &queues->host);
}

/* Whether @cqe can be for a request that is outstanding. */
static __always_inline bool xsc_cqe_is_plausible(const struct xsc_format *format,
						 const struct xsc_queues *queues,
						 const struct xsc_cqe *cqe, u32 info)
{
	u16 ahead = xsc_cqe_id(format, cqe) - xsc_wq_tail(&queues->sq);

	if (info & XSC_CQE_RECV)
		return xsc_wq_used(&queues->rq);
	return ahead < xsc_wq_used(&queues->sq) && !(ahead & (queues->sq.stride - 1));
}

/* Completes the send request at @id, and silently all before it. */
static __always_inline void xsc_complete_send(struct xsc_queues *queues, u16 id,
					      struct verbs_wc *wc)
{
	struct xsc_wq *sq = &queues->sq;
	struct xsc_request *request = xsc_send_request(sq, id);

	xsc_start_wc(wc, queues, request);
	wc->opcode = request->opcode;
	wc->byte_len = request->length;
	xsc_wq_set_limit(sq, id + sq->stride + sq->room);
}

static __always_inline struct xsc_request *xsc_oldest_recv(const struct xsc_wq *rq)
{
	/* With one lap of requests, the limit and the tail are the same slot. */
	return xsc_recv_request(rq, XSC_HOST_DRAINS ? xsc_wq_tail(rq) : rq->limit);
}

/* Describes the oldest receive request, which the caller then retires. */
static __always_inline void xsc_describe_recv(const struct xsc_format *format,
					      struct xsc_queues *queues, const struct xsc_cqe *cqe,
					      u32 info, struct verbs_wc *wc)
{
	xsc_start_wc(wc, queues, xsc_oldest_recv(&queues->rq));
	wc->opcode = VERB(WC_RECV);
	wc->byte_len = le32_to_cpu(cqe->length);
	if (unlikely(info & XSC_CQE_WITH_IMM)) {
		wc->wc_flags = VERB(WC_WITH_IMM);
		xsc_host_set_wc_imm(wc, cpu_to_be32(le32_to_cpu(cqe->imm)));
		if (xsc_cqe_opcode(format, cqe) == XSC_MSG_WRITE)
			wc->opcode = VERB(WC_RECV_RDMA_WITH_IMM);
	}
}

enum xsc_poll_result {
	XSC_POLL_FOUND,
	XSC_POLL_EMPTY,
	XSC_POLL_UNUSUAL,	/* nothing was consumed: call xsc_poll_general() */
};

/* Makes no call, so that a loop around it needs no stack frame. */
static __always_inline enum xsc_poll_result xsc_poll_usual(const struct xsc_format *format,
							   struct xsc_cq_ring *cq,
							   struct verbs_wc *wc)
{
	struct xsc_cqe *cqe = cq->next;
	struct xsc_queues *queues;
	u32 info;

	if (!xsc_cqe_is_new(cqe, cq->owner))
		return unlikely(xsc_cq_may_flush(cq)) ? XSC_POLL_UNUSUAL : XSC_POLL_EMPTY;

	info = le32_to_cpu(cqe->info);
	queues = xsc_host_find(&cq->host, FIELD_GET(XSC_CQE_QPN, info));
	if (unlikely(!queues || xsc_cqe_failed(format, info) || cqe == cq->last))
		return XSC_POLL_UNUSUAL;
	if (XSC_HOST_DOUBTS_CQES && !xsc_cqe_is_plausible(format, queues, cqe, info))
		return XSC_POLL_UNUSUAL;

	if (!(info & XSC_CQE_RECV)) {
		xsc_complete_send(queues, xsc_cqe_id(format, cqe), wc);
	} else if (likely(!queues->rq.pool)) {
		xsc_describe_recv(format, queues, cqe, info, wc);
		xsc_wq_retire_oldest(&queues->rq);
	} else {
		return XSC_POLL_UNUSUAL;
	}

	cq->next = (void *)cqe + cq->cqe_size;
	return XSC_POLL_FOUND;
}

#endif
