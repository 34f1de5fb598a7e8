// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * How a failed QP is flushed, which the card cannot be relied on to do.
 *
 * 1. The kernel finds out. The consumer moves the QP to ERR, the card raises an
 *    event, or a poller reports an error CQE. A requester's error raises no
 *    event, and its CQ may never be polled, so the kernel also looks through
 *    every CQ's new entries once a second.
 *
 * 2. The kernel stops the QP. Once firmware says that the card has let go, all
 *    the QP's CQEs are in memory. The kernel sets "stopped" in both work queues.
 *
 * 3. A flush is requested for each of them that has requests outstanding: the
 *    work queue goes on its CQ's flush list, with its head and the position that the
 *    card has reached there, and the CQ raises its event if it is armed.
 *
 * 4. The poller takes the list. When it has passed a queue's position, it has
 *    seen all that the card completed, and it flushes the rest up to that head.
 *    Flush CQEs from the card are dropped, so that no request completes twice.
 *
 * 5. A poster that finds its queue stopped requests a flush as in step 3, in
 *    place of ringing the doorbell. An earlier request may still be pending, so it
 *    also stamps its WQEs with the CQ's position, and step 4 goes on by those.
 *    It pays for no barrier between writing the head and that test, so it and the
 *    kernel can miss each other. The kernel's look of step 1 therefore repeats
 *    step 3 for every stopped QP.
 *
 * 6. A move to RESET closes both queues to posters, and only then discards their
 *    completions and flush requests under their CQs' locks.
 *
 * No other step takes a work queue's lock or a CQ's, or visits another QP. For a
 * process's queues, the kernel runs only step 3, and on memory that the process
 * can change: it bounds its loops, and follows no link.
 */
#include "poll.h"

/* Only a process that fights the kernel for its own list loses this often. */
#define XSC_PUSH_TRIES		1000

bool xsc_needs_flush_request(const struct xsc_ib_wq_status *wq)
{
	return (u16)READ_ONCE(wq->head) != READ_ONCE(wq->tail) && !READ_ONCE(wq->flush_requested);
}

/* For a stopped queue. Takes no lock. */
void xsc_request_flush(struct xsc_cq_buffer *cq, struct xsc_ib_wq_status *wq, u32 name)
{
	/* The caller has written "stopped", the head or "flush_requested", and reads the others. */
	smp_mb();
	if (!xsc_needs_flush_request(wq) || xchg(&wq->flush_requested, true))
		return;

	/* Pairs with xsc_set_head(). The position must be from after those requests were posted. */
	WRITE_ONCE(wq->flush_head, smp_load_acquire(&wq->head));
	WRITE_ONCE(wq->flush_position, xsc_cq_end(cq));
	for (int tries = 0; tries < XSC_PUSH_TRIES; tries++) {
		u32 first = READ_ONCE(cq->status->flush_list);

		WRITE_ONCE(wq->flush_next, first);
		if (cmpxchg(&cq->status->flush_list, first, name) == first)
			break;
	}

	/* The exchange above pairs with the barrier in xsc_cq_arm(). */
	if (READ_ONCE(cq->status->armed))
		xsc_host_wake(cq);
}

void xsc_wq_request_flush(struct xsc_wq *wq)
{
	xsc_request_flush(&wq->cq->buffer, &wq->status,
			  xsc_wq_name(wq->queues->qpn, xsc_wq_is_recv(wq)));
}

/* Goes over the start of a WQE that the card will never read. */
struct xsc_stamp {
	u32 position;
	u32 mark;
};

/*
 * For one lap. A send WQE has its length there, which is never as much. A receive
 * WQE has a key, and one that happens to match only misplaces a flush.
 */
static u32 stamp_mark(u32 index)
{
	return 0xffff0000 | (u16)index;
}

/* For the poster, in place of a doorbell. */
void xsc_flush_posted(struct xsc_wq *wq)
{
	u32 position = xsc_cq_end(&wq->cq->buffer), index = wq->status.head;

	for (u16 tail = xsc_read_tail(wq); (u16)index != tail;) {
		struct xsc_stamp *stamp;

		index -= wq->stride;
		stamp = (struct xsc_stamp *)xsc_wqe(wq, index);
		if (stamp->mark == stamp_mark(index))
			break;
		stamp->position = position;
		/* Pairs with follow_stamp(). */
		smp_store_release(&stamp->mark, stamp_mark(index));
	}
	xsc_wq_request_flush(wq);
}

/* The rest is the poller's. */

/* Positions mostly come in order, so the search starts at the end. */
static void list_by_position(struct xsc_wq *wq)
{
	struct xsc_list_node *end = xsc_list_end(&wq->cq->flushing), *later;

	for (later = end; later->prev != end; later = later->prev) {
		struct xsc_wq *other = container_of(later->prev, struct xsc_wq, flush_node);

		if (!xsc_is_before(wq->status.flush_position, other->status.flush_position))
			break;
	}
	xsc_list_insert(&wq->cq->flushing, &wq->flush_node, later);
}

/* Returns whether there were any. xsc_retire_flush_requests() must follow. */
bool xsc_take_flush_requests(struct xsc_completions *cq)
{
	struct xsc_list taken;
	struct xsc_wq *wq;
	u32 name;

	if (!(READ_ONCE(cq->status.flush_list) & XSC_WQ_NAMED))
		return false;

	/* The newest comes first. */
	xsc_list_init(&taken);
	name = xchg(&cq->status.flush_list, XSC_POLLER_HAS_MORE);
	for (; name & XSC_WQ_NAMED && (wq = xsc_find_wq(cq, name)); name = wq->status.flush_next)
		xsc_list_insert(&taken, &wq->flush_node, xsc_list_end(&taken)->next);

	while ((wq = xsc_list_first(&taken, struct xsc_wq, flush_node))) {
		list_del_init(&wq->flush_node);
		list_by_position(wq);
	}
	return true;
}

/* Extends the request to the next WQE, if that says when it was posted. */
static bool follow_stamp(struct xsc_wq *wq)
{
	u16 tail = wq->status.tail;
	struct xsc_stamp *stamp = (struct xsc_stamp *)xsc_wqe(wq, tail);

	/* Pairs with xsc_flush_posted(). */
	if (!xsc_wq_outstanding(wq) || smp_load_acquire(&stamp->mark) != stamp_mark(tail))
		return false;

	wq->status.flush_head = tail + wq->stride;
	wq->status.flush_position = stamp->position;
	list_by_position(wq);
	return true;
}

static void retire_flush_request(struct xsc_wq *wq)
{
	list_del_init(&wq->flush_node);
	if (follow_stamp(wq))
		return;
	xchg(&wq->status.flush_requested, false);
	xsc_wq_request_flush(wq);
}

/* A poster may since have moved the head, and a faulty card the tail, beyond flush_head. */
static bool has_more_to_flush(const struct xsc_wq *wq)
{
	u16 left = wq->status.flush_head - wq->status.tail;

	return left && left / wq->stride <= xsc_wq_outstanding(wq);
}

/* The queue whose position comes first, of those with something to flush. */
struct xsc_wq *xsc_next_to_flush(struct xsc_completions *cq)
{
	struct xsc_wq *wq;

	while ((wq = xsc_list_first(&cq->flushing, struct xsc_wq, flush_node)) &&
	       !has_more_to_flush(wq))
		retire_flush_request(wq);
	return wq;
}

/* Completes the oldest request of @wq as flushed. */
void xsc_flush_one(struct xsc_wq *wq, struct verbs_wc *wc)
{
	struct xsc_queues *queues = wq->queues;
	u32 tail = wq->status.tail;

	if (xsc_wq_is_recv(wq)) {
		xsc_describe_recv(queues, tail, wc);
	} else {
		tail = xsc_last_piece(wq, tail);
		xsc_describe_send(queues, tail, wc);
	}
	wc->status = VERB(WC_WR_FLUSH_ERR);
	wc->byte_len = 0;
	wc->vendor_err = xsc_flush_code(queues->format);
	xsc_set_tail(wq, tail + wq->stride);
}

/* Empties the flush list if it can, so that arming raises no event for nothing. */
void xsc_retire_flush_requests(struct xsc_completions *cq)
{
	if (xsc_next_to_flush(cq) || !list_empty(&cq->saved) ||
	    READ_ONCE(cq->status.flush_list) != XSC_POLLER_HAS_MORE)
		return;

	cmpxchg(&cq->status.flush_list, XSC_POLLER_HAS_MORE, 0);
	if (READ_ONCE(cq->shortcut_closed))
		xsc_cq_close_shortcut(cq);
}

/* Sends every later poll the long way. Takes no lock. */
void xsc_cq_close_shortcut(struct xsc_completions *cq)
{
	/* If the list is in use, whoever empties it comes here again. */
	WRITE_ONCE(cq->shortcut_closed, true);
	smp_mb(); /* pairs with the exchange that empties it */
	cmpxchg(&cq->status.flush_list, 0, XSC_HOST_HAS_MORE);
}
