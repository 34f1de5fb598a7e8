// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The work item that drives an assisted QP, on each interrupt of its private CQ. */
#include "assist.h"

/* How many completions one run handles, since it keeps interrupts off */
#define XSC_ASSIST_BUDGET	64

static void assist_handle_wc(struct xsc_assist *assist, const struct ib_wc *wc, u32 info)
{
	struct xsc_job *job = (struct xsc_job *)(uintptr_t)wc->wr_id;

	if (wc->qp != &assist->qp->ibqp) {
		xsc_copy_completed(job, wc->status);
		return;
	}

	job->wc = *wc;
	if (job->queue == &assist->sq) {
		xsc_finish_job(job);
	} else {
		job->solicited = info & XSC_CQE_SOLICITED;
		list_move_tail(&job->node, &assist->rq.received);
	}
}

/* Returns whether the private CQ ran empty. */
static bool assist_poll_cq(struct xsc_assist *assist)
{
	struct xsc_completions *cq = &to_xsc_cq(assist->cq)->completions;
	int budget = XSC_ASSIST_BUDGET;
	struct ib_wc wc = {};

	xsc_lock(&cq->lock);
	for (; budget && xsc_poll(cq, 1, &wc); budget--)
		assist_handle_wc(assist, &wc, cq->last_info);
	xsc_unlock(&cq->lock);
	return budget;
}

/* Returns false if the receive has to wait for the copier. */
static bool start_job_scatter(struct xsc_job *job)
{
	const struct ib_wc *wc = &job->wc;

	if (!job->staged || wc->status || wc->opcode != IB_WC_RECV || !wc->byte_len)
		return true;
	/* Distrust the card's length: a copy must not go beyond the staging buffer. */
	if (wc->byte_len > job->length)
		job->status = IB_WC_LOC_LEN_ERR;
	return job->status || xsc_start_copy(job, wc->byte_len) || job->status;
}

static void finish_recv_jobs(struct xsc_job_queue *rq)
{
	struct xsc_job *job;

	while ((job = xsc_first_job(&rq->received)) && start_job_scatter(job))
		list_move_tail(&job->node, &rq->copying);
	while ((job = xsc_first_job(&rq->copying)) && !job->copy_cqes)
		xsc_finish_job(job);
}

static void assist_raise_event(struct xsc_cq *cq, enum xsc_arm event)
{
	if (!event)
		return;

	/* Pairs with xsc_cq_arm(): whoever arms the CQ is seen here, or sees the jobs. */
	smp_mb();
	if (event == XSC_ARM_SOLICITED || READ_ONCE(cq->completions.status.armed) == XSC_ARM_ANY)
		xsc_ib_raise_completion_event(cq);
}

void xsc_ib_assist_progress(struct work_struct *work)
{
	struct xsc_assist *assist = container_of(work, struct xsc_assist, progress);
	enum xsc_arm send_event, recv_event;
	bool emptied;

	scoped_guard(spinlock_irqsave, &assist->lock) {
		emptied = assist_poll_cq(assist);
		finish_recv_jobs(&assist->rq);
		xsc_feed_jobs(&assist->rq);
		xsc_feed_jobs(&assist->sq);
		send_event = assist->sq.event;
		recv_event = assist->rq.event;
		assist->sq.event = XSC_ARM_NONE;
		assist->rq.event = XSC_ARM_NONE;
	}
	assist_raise_event(assist->sq.cq, send_event);
	assist_raise_event(assist->rq.cq, recv_event);

	if (!emptied || ib_req_notify_cq(assist->cq, IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS))
		queue_work(system_bh_wq, work);
}
