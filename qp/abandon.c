// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Objects that firmware refuses to destroy, or to stop. Each stays on the card until the
 * next reset, and keeps from other users all that it could still reach.
 */
#include "xsc_ib.h"

void xsc_ib_abandon_queue(struct xsc_queue_memory *memory)
{
	if (memory->buffer)
		memory->buffer->memory.abandoned = true;
	else
		memory->pinned->memory.abandoned = true;
}

void xsc_ib_abandon_qp(struct xsc_qp *qp)
{
	qp->abandoned = true;
	qp->sq.cq->hw.abandoned = true;
	qp->rq.cq->hw.abandoned = true;
	to_xsc_pd(qp->ibqp.pd)->abandoned = true;
	xsc_ib_abandon_queue(&qp->memory);
}

/*
 * A process's QP can be left running, since it reaches only what the process has registered. A
 * kernel QP can reach any memory, so that takes a reset.
 */
void xsc_ib_qp_will_not_stop(struct xsc_qp *qp)
{
	struct xsc_device *xdev = xsc_card(qp->ibqp.device);

	if (!qp->ibqp.uobject) {
		xsc_fail(xdev, "firmware will not stop a QP");
		return;
	}
	xsc_abandon_object(xdev, "to stop QP", qp->queues.qpn);
	xsc_ib_abandon_qp(qp);
	xsc_ib_raise_qp_event(qp, XSC_REPORT_FATAL);
}

static bool qp_is_in_pd(const struct ib_qp *ibqp, const void *pd)
{
	return ibqp->pd == pd;
}

/* The owner believes that the key is gone, so fail the QPs through which a peer could use it. */
void xsc_ib_abandon_mr(struct xsc_mr *mr)
{
	struct ib_pd *pd = mr->ibmr.pd;

	to_xsc_pd(pd)->abandoned = true;
	if (mr->pinned)
		mr->pinned->memory.abandoned = true;
	if (mr->key.remote)
		xsc_ib_fail_qps(to_xsc_dev(pd->device), XSC_REPORT_FATAL, qp_is_in_pd, pd);
}
