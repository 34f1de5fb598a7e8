// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The rings of a process's UD QP; see queue/ud.h. The process can change a ring at any time,
 * so what is read from one is read once and checked. All of this needs the queue's lock.
 */
#include "ud.h"

struct xsc_ib_ud_wqe *xsc_ud_next_request(struct xsc_ud_wq *wq)
{
	/* Pairs with the poster's release. */
	u32 outstanding = smp_load_acquire(&wq->status->head) - wq->done;

	if (!outstanding || outstanding > wq->ring.depth)
		return NULL;
	return xsc_ud_wqe(&wq->ring, wq->done);
}

/* Copies the SGEs of @wqe out of the process's reach, and returns their total length. */
u64 xsc_ud_read_sges(const struct xsc_ud_wq *wq, struct xsc_ib_ud_wqe *wqe, struct ib_sge *sges)
{
	u32 count = min_t(u32, READ_ONCE(wqe->sge_count), wq->ring.max_sge);
	const struct ib_uverbs_sge *theirs = xsc_ud_data(wqe);
	u64 length = 0;

	for (u32 i = 0; i < count; i++) {
		sges[i].addr = READ_ONCE(theirs[i].addr);
		sges[i].length = READ_ONCE(theirs[i].length);
		sges[i].lkey = READ_ONCE(theirs[i].lkey);
		length += sges[i].length;
	}
	return length;
}

static enum xsc_arm ud_cq_armed(const struct xsc_ud_wq *wq)
{
	/* Either a process that arms or posts sees the status just written, or we see it. */
	smp_mb();
	return READ_ONCE(wq->cq->completions.buffer.status->armed);
}

void xsc_ud_complete(struct xsc_ud *ud, struct xsc_ud_wq *wq, enum ib_wc_status status, u8 flags)
{
	enum xsc_arm arm;

	WRITE_ONCE(xsc_ud_wqe(&wq->ring, wq->done++)->status, status);
	/* Pairs with the poller's acquire. */
	smp_store_release(&wq->status->done, wq->done);

	arm = ud_cq_armed(wq);
	if (arm && xsc_ud_is_due(arm, status, flags, wq == &ud->rq))
		xsc_ib_raise_completion_event(wq->cq);
}

void xsc_ud_set_wq_state(struct xsc_ud *ud, struct xsc_ud_wq *wq, enum ib_qp_state state,
			 enum ib_qp_state opens_at)
{
	enum xsc_ib_ud_state shown = state >= opens_at ? XSC_IB_UD_OPEN : XSC_IB_UD_CLOSED;

	/* The core resets a process's QPs as it takes the device away. Stop them, so they flush. */
	if (state == IB_QPS_ERR ||
	    (state == IB_QPS_RESET && READ_ONCE(xsc_ud_dev(ud->port)->disassociating)))
		shown = XSC_IB_UD_STOPPED;

	wq->state = state;
	wq->qkey = ud->qp->attr.qkey;
	/* A poller that sees it stopped sees the last value of "done". */
	smp_store_release(&wq->status->state, shown);
	if (shown == XSC_IB_UD_STOPPED && ud_cq_armed(wq) && xsc_ud_next_request(wq))
		xsc_ib_raise_completion_event(wq->cq);
}
