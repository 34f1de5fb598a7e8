// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What every assisted queue has: its life, and the order in which its entries go through. */
#include "assist.h"

struct xsc_assisted *xsc_create_assisted(const struct xsc_assisted_ops *ops, struct ibv_pd *pd,
					 u32 depth, u32 max_sge, u32 max_inline)
{
	struct xsc_assisted *wq = calloc(1, sizeof(*wq));

	if (!wq)
		return NULL;

	wq->ops = ops;
	wq->depth = depth;
	wq->max_sge = max_sge;
	wq->max_inline = max_inline;
	wq->lock.unshared = xsc_is_unshared(pd);
	wq->staging.pd = pd;
	list_head_init(&wq->ready);
	list_node_init(&wq->feed_node);
	list_node_init(&wq->srq_node);
	wq->entry_bytes = xsc_entry_bytes(max_sge, max_inline);
	wq->entries = calloc(depth, wq->entry_bytes);
	if (wq->entries)
		return wq;
	free(wq);
	return NULL;
}

/* For an empty queue, or NULL. */
void xsc_destroy_assisted(struct xsc_assisted *wq)
{
	if (!wq)
		return;
	if (wq->ring)
		xsc_leave_ring(wq);
	xsc_free_staging(&wq->staging);
	free(wq->entries);
	free(wq);
}

/* Other threads feed the card, and none may ring a queue that is being reset. */
void xsc_pause_assisted(struct xsc_assisted *wq, bool paused)
{
	struct xsc_mutex *mutex = &wq->assistant->cq->mutex;

	xsc_mutex_lock(mutex);
	if (wq->srq)
		xsc_mutex_lock(&wq->srq->mutex);
	wq->paused = paused;
	if (wq->srq)
		xsc_mutex_unlock(&wq->srq->mutex);
	wq->ops->feed(wq);
	xsc_mutex_unlock(mutex);
}

/* Takes what the card has completed, so that nothing later can come before it. */
void xsc_catch_up(struct xsc_assisted *wq)
{
	if (!wq)
		return;
	xsc_mutex_lock(&wq->assistant->cq->mutex);
	xsc_make_progress(wq->assistant);
	xsc_mutex_unlock(&wq->assistant->cq->mutex);
}

void xsc_reset_assisted(struct xsc_assisted *wq)
{
	xsc_lock(&wq->lock);
	xsc_mutex_lock(&wq->assistant->cq->mutex);
	xsc_wq_discard(wq->card);
	xsc_wq_rewind(wq->card);
	wq->ops->reset(wq);
	xsc_mutex_unlock(&wq->assistant->cq->mutex);
	xsc_unlock(&wq->lock);
}

static void note_backlog(struct xsc_assisted *wq, bool backlogged)
{
	if (wq->backlogged != backlogged)
		xsc_count_impatient(wq->assistant, backlogged);
	wq->backlogged = backlogged;
}

void xsc_empty_assisted(struct xsc_assisted *wq)
{
	note_backlog(wq, false);
	while (xsc_take_back_newest(wq))
		continue;
	for (u32 count = wq->retired; count != wq->appended; count++)
		xsc_release_stage(&wq->staging, &xsc_entry_at(wq, count)->stage);
	xsc_trim_staging(&wq->staging);
	wq->staged_bytes = 0;
	wq->failed = false;
	wq->appended = 0;
	wq->posted = 0;
	wq->fed = 0;
	wq->completed = 0;
	wq->retired = 0;
}

/* Staging for more than @most_staged bytes at a time would gain nothing. */
int xsc_append(struct xsc_assisted *wq, struct xsc_entry *entry, u64 most_staged)
{
	if (entry->route == XSC_STAGED) {
		u64 wanted = wq->staged_bytes + xsc_stage_bytes(entry->length);

		if (!(entry->wr.send_flags & IBV_SEND_INLINE) &&
		    xsc_names_dmabuf(wq->staging.pd, entry->sges, entry->wr.num_sge))
			return EOPNOTSUPP;
		if (xsc_reserve_staging(&wq->staging, entry->length, min(wanted, most_staged)))
			return ENOMEM;
		wq->staged_bytes = wanted;
	}
	wq->appended++;
	return 0;
}

void xsc_commit(struct xsc_assisted *wq)
{
	/* A flush must not overtake what the card has completed for others. */
	if (unlikely(xsc_has_halted(wq)))
		xsc_make_progress(wq->assistant);
	wq->posted = wq->appended;
	wq->ops->feed(wq);
}

void xsc_unstage(struct xsc_assisted *wq, struct xsc_entry *entry)
{
	if (entry->route != XSC_STAGED)
		return;
	xsc_release_stage(&wq->staging, &entry->stage);
	wq->staged_bytes -= xsc_stage_bytes(entry->length);
	if (!wq->staged_bytes)
		xsc_trim_staging(&wq->staging);
}

void xsc_retract(struct xsc_assisted *wq)
{
	while (wq->appended != wq->posted)
		xsc_unstage(wq, xsc_entry_at(wq, --wq->appended));
}

/* Whoever polls the error may count on a stopped QP. A query waits for the kernel to act. */
static void fail_qp(struct xsc_queues *queues)
{
	struct xsc_qp *qp = container_of(queues, struct xsc_qp, queues);
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	xsc_host_report_failure(queues);
	xsc_query_qp(&qp->vqp.qp, &attr, IBV_QP_STATE, &init);
}

/* For a status that the card did not give. The first error is the QP's failure. */
void xsc_set_software_status(struct xsc_assisted *wq, struct xsc_entry *entry,
			     enum ibv_wc_status status)
{
	struct xsc_queues *queues = wq->card->queues;
	bool sends = !xsc_wq_is_recv(wq->card);

	entry->solicited = false;
	entry->wc = (struct ibv_wc){
		.status = status,
		.opcode = sends ? queues->wc_opcodes[entry->wr.opcode] : IBV_WC_RECV,
		.vendor_err = status == IBV_WC_WR_FLUSH_ERR ? xsc_flush_code(queues->format) : 0,
		.qp_num = queues->qpn,
	};
	if (!xsc_has_halted(wq))
		fail_qp(queues);
	wq->failed = true;
}

/* Ends the oldest entry that has not completed. Its status is set. */
void xsc_finish(struct xsc_assisted *wq, struct xsc_entry *entry)
{
	xsc_unstage(wq, entry);
	wq->completed++;
	wq->failed |= entry->wc.status != IBV_WC_SUCCESS;
	if (entry->signaled || wq->failed)
		xsc_make_ready(wq, entry);
}

/* What never reached the card completes after all that did. */
void xsc_end_feeding(struct xsc_assisted *wq)
{
	while (wq->fed != wq->posted && wq->completed == wq->fed && xsc_has_halted(wq)) {
		struct xsc_entry *entry = xsc_entry_at(wq, wq->fed++);

		xsc_set_software_status(wq, entry, IBV_WC_WR_FLUSH_ERR);
		xsc_finish(wq, entry);
	}
	note_backlog(wq, wq->fed != wq->posted);
}
