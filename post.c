// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Posting by kernel consumers. */
#include "assist/assist.h"
#include "ud/ud.h"
#include "queue/post.h"
#include "xsc_ib.h"

void xsc_host_ring_wq(struct xsc_wq *wq)
{
	struct xsc_queues *queues = wq->queues;

	xsc_ring_wq(xsc_card(queues->host.qp->device),
		    xsc_wq_is_recv(wq) ? XSC_DB_RECV : XSC_DB_SEND, queues->qpn, wq->status.head);
}

/* Goes on where xsc_post_sends() has stopped at a SEND with invalidate. */
static noinline int post_without_invalidation(struct xsc_queues *queues,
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

int xsc_ib_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		     const struct ib_send_wr **bad_wr)
{
	struct xsc_qp *qp = to_xsc_qp(ibqp);
	struct xsc_queues *queues = &qp->queues;
	int err;

	*bad_wr = wr;
	if (unlikely(qp->gsi))
		return xsc_gsi_post_send(qp->gsi, bad_wr);
	if (qp->assist)
		return xsc_ib_assist_post_send(qp->assist, bad_wr);

	xsc_lock(&queues->sq.lock);
	err = xsc_post_sends(queues->format, queues, bad_wr);
	if (unlikely(err) && (*bad_wr)->opcode == IB_WR_SEND_WITH_INV)
		err = post_without_invalidation(queues, bad_wr);
	if (*bad_wr != wr)
		xsc_announce_requests(&queues->sq);
	xsc_unlock(&queues->sq.lock);
	return err;
}

int xsc_ib_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr)
{
	struct xsc_qp *qp = to_xsc_qp(ibqp);
	struct xsc_queues *queues = &qp->queues;
	int err;

	*bad_wr = wr;
	if (unlikely(qp->gsi))
		return xsc_gsi_post_recv(qp->gsi, bad_wr);
	if (qp->assist)
		return xsc_ib_assist_post_recv(qp->assist, bad_wr);

	xsc_lock(&queues->rq.lock);
	err = xsc_post_recvs(queues->format, &queues->rq, bad_wr);
	if (*bad_wr != wr)
		xsc_announce_requests(&queues->rq);
	xsc_unlock(&queues->rq.lock);
	return err;
}
