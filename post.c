// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Posting by kernel consumers. */
#include "ud/ud.h"
#include "queue/post.h"
#include "xsc_ib.h"

void xsc_host_ring_wq(struct xsc_wq *wq)
{
	struct xsc_queues *queues = wq->queues;

	xsc_ring_wq(xsc_card(queues->host.qp->device),
		    xsc_wq_is_recv(wq) ? XSC_DB_RECV : XSC_DB_SEND, queues->qpn, wq->status.head);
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

	xsc_lock(&queues->sq.lock);
	err = xsc_post_sends(queues->format, queues, bad_wr);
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

	xsc_lock(&queues->rq.lock);
	err = xsc_post_recvs(queues->format, &queues->rq, bad_wr);
	if (*bad_wr != wr)
		xsc_announce_requests(&queues->rq);
	xsc_unlock(&queues->rq.lock);
	return err;
}
