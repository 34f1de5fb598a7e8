// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Posting by kernel consumers, compiled once for each generation with its format folded in. */
#include "assist/assist.h"
#include "ud/ud.h"
#include "queue/post.h"
#include "xsc_ib.h"

/* Goes on where xsc_post_sends() has stopped at a SEND with invalidate. */
static noinline int xsc_post_without_invalidation(struct xsc_queues *queues,
						  const struct ib_send_wr **wr)
{
	int err;

	do {
		struct ib_send_wr plain = xsc_without_invalidation(*wr);
		const struct ib_send_wr *rest = &plain;

		err = xsc_post_sends(queues->format, queues, &rest);
		if (rest == &plain)
			break;
		*wr = rest;
	} while (err && (*wr)->opcode == IB_WR_SEND_WITH_INV);
	return err;
}

/* As xsc_announce_requests(), with the doorbell's layout folded in. */
static __always_inline void xsc_announce_as(const struct xsc_format *format, struct xsc_qp *qp,
					    struct xsc_wq *wq, enum xsc_doorbell db)
{
	if (unlikely(xsc_wq_is_stopped(wq)))
		xsc_flush_posted(wq);
	else
		xsc_write_doorbell(xsc_card(qp->ibqp.device), db,
				   xsc_doorbell_word(format, db, qp->queues.qpn, wq->status.head));
}

static __always_inline int xsc_post_sends_as(const struct xsc_format *format, struct xsc_qp *qp,
					     const struct ib_send_wr *first,
					     const struct ib_send_wr **bad_wr)
{
	struct xsc_queues *queues = &qp->queues;
	const struct ib_send_wr *wr = first;
	int err;

	xsc_lock(&queues->sq.lock);
	err = xsc_post_sends(format, queues, &wr);
	*bad_wr = wr;
	if (unlikely(err) && wr->opcode == IB_WR_SEND_WITH_INV)
		err = xsc_post_without_invalidation(queues, bad_wr);
	if (*bad_wr != first)
		xsc_announce_as(format, qp, &queues->sq, XSC_DB_SEND);
	xsc_unlock(&queues->sq.lock);
	return err;
}

static __always_inline int xsc_post_recvs_as(const struct xsc_format *format, struct xsc_qp *qp,
					     const struct ib_recv_wr *first,
					     const struct ib_recv_wr **bad_wr)
{
	const struct ib_recv_wr *wr = first;
	struct xsc_wq *rq = &qp->queues.rq;
	int err;

	xsc_lock(&rq->lock);
	err = xsc_post_recvs(format, rq, &wr);
	*bad_wr = wr;
	if (wr != first)
		xsc_announce_as(format, qp, rq, XSC_DB_RECV);
	xsc_unlock(&rq->lock);
	return err;
}

static noinline int xsc_post_send_list(struct xsc_qp *qp, const struct ib_send_wr *wr,
				       const struct ib_send_wr **bad_wr)
{
	*bad_wr = wr;
	if (unlikely(qp->gsi))
		return xsc_gsi_post_send(qp->gsi, bad_wr);
	if (qp->assist)
		return xsc_ib_assist_post_send(qp->assist, bad_wr);

	switch (to_xsc_dev(qp->ibqp.device)->geometry.generation) {
	case XSC_ANDES:
		return xsc_post_sends_as(xsc_format_of(XSC_ANDES), qp, wr, bad_wr);
	case XSC_DIAMOND:
		return xsc_post_sends_as(xsc_format_of(XSC_DIAMOND), qp, wr, bad_wr);
	default:
		return xsc_post_sends_as(xsc_format_of(XSC_DIAMOND_NEXT), qp, wr, bad_wr);
	}
}

/* A shortcut for a lone request with one SGE. It refuses nothing itself. */
static __always_inline int xsc_post_one_send(const struct xsc_format *format, struct xsc_qp *qp,
					     const struct ib_send_wr *wr,
					     const struct ib_send_wr **bad_wr)
{
	struct xsc_wq *sq = &qp->queues.sq;
	unsigned long flags;
	bool posted;
	u32 head;

	spin_lock_irqsave(&sq->lock.lock, flags);
	head = sq->status.head;
	posted = xsc_wq_has_room(sq, head) && xsc_write_usual(format, &qp->queues, head, wr);
	if (likely(posted)) {
		xsc_set_head(sq, head + sq->stride);
		xsc_announce_as(format, qp, sq, XSC_DB_SEND);
	}
	spin_unlock_irqrestore(&sq->lock.lock, flags);
	return likely(posted) ? 0 : xsc_post_send_list(qp, wr, bad_wr);
}

int xsc_ib_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		     const struct ib_send_wr **bad_wr)
{
	struct xsc_qp *qp = to_xsc_qp(ibqp);

	if (!wr || wr->next || qp->gsi || qp->assist)
		return xsc_post_send_list(qp, wr, bad_wr);

	switch (to_xsc_dev(ibqp->device)->geometry.generation) {
	case XSC_ANDES:
		return xsc_post_one_send(xsc_format_of(XSC_ANDES), qp, wr, bad_wr);
	case XSC_DIAMOND:
		return xsc_post_one_send(xsc_format_of(XSC_DIAMOND), qp, wr, bad_wr);
	default:
		return xsc_post_one_send(xsc_format_of(XSC_DIAMOND_NEXT), qp, wr, bad_wr);
	}
}

int xsc_ib_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr)
{
	struct xsc_qp *qp = to_xsc_qp(ibqp);

	*bad_wr = wr;
	if (unlikely(qp->gsi))
		return xsc_gsi_post_recv(qp->gsi, bad_wr);
	if (qp->assist)
		return xsc_ib_assist_post_recv(qp->assist, bad_wr);

	switch (to_xsc_dev(ibqp->device)->geometry.generation) {
	case XSC_ANDES:
		return xsc_post_recvs_as(xsc_format_of(XSC_ANDES), qp, wr, bad_wr);
	case XSC_DIAMOND:
		return xsc_post_recvs_as(xsc_format_of(XSC_DIAMOND), qp, wr, bad_wr);
	default:
		return xsc_post_recvs_as(xsc_format_of(XSC_DIAMOND_NEXT), qp, wr, bad_wr);
	}
}
