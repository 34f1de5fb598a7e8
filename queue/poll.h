/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reading the usual kind of completion. The caller holds the CQ's lock. */
#ifndef XSC_POLL_H
#define XSC_POLL_H

#include "queue.h"

static __always_inline bool xsc_cqe_is_new(const struct xsc_cqe *cqe, u8 owner)
{
	if ((READ_ONCE(cqe->owner) ^ owner) & XSC_CQE_OWNER)
		return false;

	/* The card writes the owner bit last. */
	dma_rmb();
	return true;
}

static __always_inline bool xsc_cq_may_flush(const struct xsc_cq_ring *cq)
{
	return !hlist_empty(&cq->flushing) || READ_ONCE(cq->notice->qp_stopped);
}

static __always_inline void xsc_set_wc(struct VERB_TYPE(wc) *wc, struct xsc_queues *queues,
				       u64 wr_id, u32 opcode, u32 length)
{
	wc->wr_id = wr_id;
	wc->status = VERB(WC_SUCCESS);
	wc->opcode = opcode;
	wc->vendor_err = 0;
	wc->byte_len = length;
	wc->wc_flags = 0;
	xsc_host_set_wc_qp(wc, &queues->host);
}

/* Completes the send request at @id, and silently all before it. */
static __always_inline bool xsc_complete_send(struct xsc_queues *queues, u16 id,
					      struct VERB_TYPE(wc) *wc)
{
	struct xsc_wq *sq = &queues->sq;
	struct xsc_request *request;

	if (unlikely((u16)(id - sq->tail) >= xsc_wq_used(sq)))
		return false;

	request = xsc_request(sq, id);
	xsc_set_wc(wc, queues, request->wr_id, request->opcode, request->length);
	xsc_wq_retire(sq, (id | (sq->stride - 1)) + 1);
	return true;
}

/* Describes the oldest receive request, which the caller then retires. */
static __always_inline bool xsc_describe_recv(const struct xsc_format *format,
					      struct xsc_queues *queues, const struct xsc_cqe *cqe,
					      u32 info, struct VERB_TYPE(wc) *wc)
{
	struct xsc_wq *rq = &queues->rq;

	if (unlikely(!xsc_wq_used(rq)))
		return false;

	xsc_set_wc(wc, queues, xsc_request(rq, rq->tail)->wr_id, VERB(WC_RECV),
		   le32_to_cpu(cqe->length));
	if (info & XSC_CQE_WITH_IMM) {
		wc->wc_flags = VERB(WC_WITH_IMM);
		xsc_host_set_wc_imm(wc, cpu_to_be32(le32_to_cpu(cqe->imm)));
		if (xsc_cqe_opcode(format, cqe) == XSC_MSG_WRITE)
			wc->opcode = VERB(WC_RECV_RDMA_WITH_IMM);
	}
	return true;
}

enum xsc_poll_result {
	XSC_POLL_FOUND,
	XSC_POLL_EMPTY,
	XSC_POLL_UNUSUAL,	/* nothing was consumed: call xsc_poll_general() */
};

/* Makes no call, so that a loop around it needs no stack frame. */
static __always_inline enum xsc_poll_result xsc_poll_usual(const struct xsc_format *format,
							   struct xsc_cq_ring *cq,
							   struct VERB_TYPE(wc) *wc)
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

	if (info & XSC_CQE_RECV) {
		struct xsc_wq *rq = &queues->rq;

		if (unlikely(rq->pool) || !xsc_describe_recv(format, queues, cqe, info, wc))
			return XSC_POLL_UNUSUAL;
		xsc_wq_retire(rq, rq->tail + rq->stride);
	} else if (!xsc_complete_send(queues, xsc_cqe_id(format, cqe), wc)) {
		return XSC_POLL_UNUSUAL;
	}

	cq->next = (void *)cqe + cq->cqe_size;
	return XSC_POLL_FOUND;
}

#endif
