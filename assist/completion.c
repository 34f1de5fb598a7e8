// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Handing an assisted QP's completions to the consumer's CQ. */
#include "assist.h"

static void free_job(struct xsc_job *job)
{
	struct xsc_job_queue *queue = job->queue;

	list_del_init(&job->node);
	llist_add(&job->free_node, &queue->free);
	/* Pairs with alloc_job(). */
	atomic_dec_return_release(&queue->used);
}

/* Completes the oldest request of its queue, whose wc is set. Needs the assist's lock. */
void xsc_finish_job(struct xsc_job *job)
{
	struct xsc_job_queue *queue = job->queue;
	struct xsc_qp *qp = queue->assist->qp;
	struct ib_wc *wc = &job->wc;

	wc->wr_id = job->wr_id;
	wc->qp = &qp->ibqp;
	wc->status = queue->failed ? IB_WC_WR_FLUSH_ERR : job->status ?: wc->status;
	if (wc->status) {
		/* The card does not know that a copy has failed, so stop the QP from here. */
		if (job->status && !queue->failed)
			xsc_ib_fail_qp(qp, XSC_REPORT_NOTHING);
		queue->failed = true;
	} else if (!job->signaled) {
		free_job(job);
		return;
	}

	if (wc->status || job->solicited)
		queue->event = XSC_ARM_SOLICITED;
	else if (!queue->event)
		queue->event = XSC_ARM_ANY;

	xsc_lock(&queue->cq->completions.doorbell_lock);
	list_move_tail(&job->node, &queue->cq->jobs);
	xsc_unlock(&queue->cq->completions.doorbell_lock);
}

int xsc_ib_poll_jobs(struct xsc_cq *cq, int count, struct ib_wc *wc)
{
	struct xsc_job *job;
	int found = 0;

	xsc_lock(&cq->completions.doorbell_lock);
	while (found < count && (job = xsc_first_job(&cq->jobs))) {
		wc[found++] = job->wc;
		free_job(job);
	}
	xsc_unlock(&cq->completions.doorbell_lock);
	return found;
}
