// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The poller. It merges three sources in the order of their positions: the CQEs
 * that a reset has saved, the card's buffer, and flushes.
 */
#include "poll.h"

static void report_failure(struct xsc_wq *wq)
{
	if (wq->failure_reported || xsc_wq_is_stopped(wq))
		return;
	wq->failure_reported = true;
	xsc_host_report_failure(wq->queues);
}

/* The card flushes some requests at best, so software does all. Some errors are for no request. */
static bool completes_request(const struct xsc_format *format, const struct xsc_cqe *cqe, u32 info)
{
	if (!xsc_cqe_failed(format, info))
		return true;
	if (xsc_error_status(format, info & format->error_code) == VERB(WC_WR_FLUSH_ERR))
		return false;
	return !(info & XSC_CQE_RECV) || !format->diamond_cqe || info & XSC_CQE_WITH_IMM ||
	       xsc_cqe_opcode(format, cqe) == format->send_opcode;
}

/* The first request that the card has skipped fails its QP. All after it are flushed. */
static bool fail_skipped(struct xsc_wq *sq, u16 index, struct verbs_wc *wc)
{
	if (sq->failure_reported || xsc_wq_is_stopped(sq))
		return false;

	xsc_complete_send(sq->queues, index, wc);
	wc->status = VERB(WC_GENERAL_ERR);
	report_failure(sq);
	return true;
}

/* Returns whether @cqe gave a completion. One that makes no sense fails its QP. */
static bool read_cqe(struct xsc_wq *wq, const struct xsc_cqe *cqe, struct verbs_wc *wc)
{
	const struct xsc_format *format = wq->cq->format;
	u32 info = le32_to_cpu(cqe->info);

	if (!completes_request(format, cqe, info) || !xsc_cqe_is_outstanding(format, wq, cqe)) {
		report_failure(wq);
		return false;
	}

	wq->cq->last_info = info;
	if (info & XSC_CQE_RECV) {
		xsc_complete_recv(format, wq->queues, cqe, wc);
	} else {
		u16 index = xsc_cqe_id(format, cqe), owed = xsc_first_owed(wq, index);

		if (owed != index)
			return fail_skipped(wq, owed, wc);
		xsc_complete_send(wq->queues, xsc_last_piece(wq, index), wc);
	}
	if (xsc_cqe_failed(format, info)) {
		wc->vendor_err = info & format->error_code;
		wc->status = xsc_error_status(format, wc->vendor_err);
		report_failure(wq);
	}
	return true;
}

static bool read_next(struct xsc_completions *cq, struct verbs_wc *wc)
{
	struct xsc_wq *wq = xsc_find_wq(cq, le32_to_cpu(cq->next->info));
	bool found = wq && read_cqe(wq, cq->next, wc);

	xsc_cq_consume(cq);
	return found;
}

static struct xsc_saved_cqe *saved_cqe(struct xsc_wq *wq, u32 count)
{
	return &wq->saved[count & (wq->mask / wq->stride)];
}

static void drop_saved(struct xsc_wq *wq)
{
	list_del_init(&saved_cqe(wq, wq->saved_tail++)->node);
}

static bool read_saved(struct xsc_saved_cqe *saved, struct verbs_wc *wc)
{
	drop_saved(saved->wq);
	return read_cqe(saved->wq, &saved->cqe, wc);
}

/* Needs the CQ's lock. */
int xsc_poll(struct xsc_completions *cq, int count, struct verbs_wc *wc)
{
	int found = 0;

	while (found < count) {
		struct xsc_wq *stopped = xsc_next_to_flush(cq);
		bool written = xsc_cqe_is_new(cq->next, cq->owner);
		struct xsc_saved_cqe *saved;

		/* After the look at the buffer, so that no entry overtakes an earlier request. */
		if (xsc_take_flush_requests(cq))
			continue;

		saved = xsc_list_first(&cq->saved, struct xsc_saved_cqe, node);
		/* A CQ that ignores overruns may run empty before it reaches the position. */
		if (stopped && (!(saved || written) ||
				!xsc_is_before(saved ? saved->position : xsc_cq_position(cq),
					       stopped->status.flush_position)))
			xsc_flush_one(stopped, wc + found++);
		else if (saved)
			found += read_saved(saved, wc + found);
		else if (written)
			found += read_next(cq, wc + found);
		else
			break;
	}
	xsc_retire_flush_requests(cq);
	return found;
}

static void save_next(struct xsc_completions *cq)
{
	u32 info = le32_to_cpu(cq->next->info);
	struct xsc_wq *wq = xsc_find_wq(cq, info);
	struct xsc_saved_cqe *saved;
	bool wanted;

	if (!wq)
		return;

	wanted = completes_request(cq->format, cq->next, info) &&
		 wq->saved_head - wq->saved_tail <= wq->mask / wq->stride;
	/* The kernel looks for errors only in the buffer. */
	if (!wanted || xsc_cqe_failed(cq->format, info))
		report_failure(wq);
	if (!wanted)
		return;

	saved = saved_cqe(wq, wq->saved_head++);
	saved->wq = wq;
	saved->cqe = *cq->next;
	saved->position = xsc_cq_position(cq);
	xsc_list_append(&cq->saved, &saved->node);
}

/*
 * Forgets all that @wq has waiting in its CQ, once the card has let go of it and
 * nothing posts to it. Needs the CQ's lock.
 *
 * To squeeze its entries out of the buffer would move everyone else's, for each QP
 * that goes. Instead all are saved with their own work queues, which moves each once.
 */
void xsc_discard_completions(struct xsc_wq *wq)
{
	struct xsc_completions *cq = wq->cq;
	u32 end = xsc_cq_end(&cq->buffer);

	wq->failure_reported = true;
	/* Arming must not find the buffer empty and the saved entries unannounced. */
	if (cmpxchg(&cq->status.flush_list, 0, XSC_POLLER_HAS_MORE))
		cmpxchg(&cq->status.flush_list, XSC_HOST_HAS_MORE, XSC_POLLER_HAS_MORE);
	while (xsc_cq_position(cq) != end && xsc_cqe_is_new(cq->next, cq->owner)) {
		save_next(cq);
		xsc_cq_consume(cq);
	}
	xsc_cq_publish_position(cq);
	while (wq->saved_tail != wq->saved_head)
		drop_saved(wq);

	xsc_take_flush_requests(cq);
	list_del_init(&wq->flush_node);
	xsc_retire_flush_requests(cq);
	WRITE_ONCE(wq->status.flush_requested, false);
	wq->failure_reported = false;
}
