// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A CQ's assistant: its rings, and the completions that wait for the application. */
#include "assist.h"
#include "queue/poll.h"

#define to_assistant(ptr)	container_of(ptr, struct xsc_assistant, source)

static bool is_urgent(const struct xsc_entry *entry)
{
	return entry->solicited || entry->wc.status != IBV_WC_SUCCESS;
}

/* Needs ready_lock. The kernel disarms the CQ only later, and must not be asked twice. */
static bool claim_event(struct xsc_assistant *assistant)
{
	u32 arm = READ_ONCE(assistant->cq->completions.status.armed);

	if (!arm || assistant->woken ||
	    (arm == XSC_ARM_ANY ? list_empty(&assistant->ready) : !assistant->ready_urgent))
		return false;
	assistant->woken = true;
	return true;
}

/* Gives the application the completion in @entry, as one of @wq. */
void xsc_make_ready(struct xsc_assisted *wq, struct xsc_entry *entry)
{
	struct xsc_assistant *assistant = wq->assistant;
	bool wake;

	entry->wq = wq;
	entry->wc.wr_id = entry->wr_id;
	xsc_lock(&assistant->ready_lock);
	list_add_tail(&assistant->ready, &entry->node);
	list_add_tail(&wq->ready, &entry->wq_node);
	assistant->ready_urgent += is_urgent(entry);
	wake = claim_event(assistant);
	xsc_unlock(&assistant->ready_lock);
	if (wake)
		xsc_host_wake(&assistant->cq->completions.buffer);
}

static void unlist(struct xsc_assistant *assistant, struct xsc_entry *entry)
{
	list_del(&entry->node);
	list_del(&entry->wq_node);
	assistant->ready_urgent -= is_urgent(entry);
}

/* Of the completions of @wq that have not been polled. */
struct xsc_entry *xsc_take_back_newest(struct xsc_assisted *wq)
{
	struct xsc_entry *entry;

	xsc_lock(&wq->assistant->ready_lock);
	entry = list_tail(&wq->ready, struct xsc_entry, wq_node);
	if (entry)
		unlist(wq->assistant, entry);
	xsc_unlock(&wq->assistant->ready_lock);
	return entry;
}

static struct xsc_entry *take_oldest(struct xsc_assistant *assistant)
{
	struct xsc_entry *entry;

	xsc_lock(&assistant->ready_lock);
	entry = list_top(&assistant->ready, struct xsc_entry, node);
	if (entry)
		unlist(assistant, entry);
	xsc_unlock(&assistant->ready_lock);
	return entry;
}

static __attribute__((noinline)) bool poll_ring_in_full(struct xsc_completions *ring,
							struct ibv_wc *wc)
{
	const struct xsc_cqe *cqe = ring->next;
	enum xsc_shortcut result = xsc_poll_shortcut(ring->format, ring, wc);

	if (result != XSC_SHORTCUT_FOUND)
		return result == XSC_SHORTCUT_CLOSED && xsc_poll(ring, 1, wc);
	ring->last_info = le32_to_cpu(cqe->info);
	return true;
}

static __always_inline bool poll_ring(struct xsc_completions *ring, struct ibv_wc *wc)
{
	struct xsc_cqe *cqe = ring->next, *next = cqe;
	enum xsc_shortcut result = xsc_poll_from(ring->format, ring, &next, false, wc);

	if (result != XSC_SHORTCUT_FOUND)
		return unlikely(result == XSC_SHORTCUT_CLOSED) && poll_ring_in_full(ring, wc);
	ring->last_info = le32_to_cpu(cqe->info);
	return true;
}

static struct xsc_entry *entry_of(const struct ibv_wc *wc)
{
	return (void *)(uintptr_t)wc->wr_id;
}

/* Each queue is fed once, after all its completions, so that it takes one doorbell. */
static __always_inline void feed_later(struct xsc_assisted *wq)
{
	if (!xsc_is_listed(&wq->feed_node))
		list_add_tail(&wq->assistant->to_feed, &wq->feed_node);
}

static __always_inline void feed_now(struct xsc_assistant *assistant)
{
	struct xsc_assisted *wq;

	while ((wq = list_top(&assistant->to_feed, struct xsc_assisted, feed_node))) {
		list_del_init(&wq->feed_node);
		wq->ops->feed(wq);
	}
}

/* Takes what poll_ring() has just given. */
static void take_completion(struct xsc_ring *ring, const struct ibv_wc *wc)
{
	u32 info = ring->cq->completions.last_info;
	struct xsc_entry *entry = entry_of(wc);

	entry->wc = *wc;
	entry->solicited = info & XSC_CQE_SOLICITED && info & XSC_CQE_RECV;
	entry->wq->ops->complete(entry->wq, entry);
	feed_later(entry->wq);
}

/* Needs the CQ's mutex. */
void xsc_make_progress(struct xsc_assistant *assistant)
{
	struct xsc_ring *ring;
	struct ibv_wc wc;

	list_for_each(&assistant->rings, ring, node) {
		while (poll_ring(&ring->cq->completions, &wc)) {
			WRITE_ONCE(assistant->taken, assistant->taken + 1);
			take_completion(ring, &wc);
		}
	}
	feed_now(assistant);
}

void xsc_arm_rings(struct xsc_assistant *assistant)
{
	struct xsc_ring *ring;

	list_for_each(&assistant->rings, ring, node)
		if (!atomic_exchange(&ring->armed, true))
			xsc_cq_arm(&ring->cq->completions, XSC_ARM_ANY);
}

/* The rings still count as unarmed, since whoever needs every completion must arm them again. */
void xsc_arm_rings_for_solicited(struct xsc_assistant *assistant)
{
	struct xsc_ring *ring;

	list_for_each(&assistant->rings, ring, node)
		xsc_cq_arm(&ring->cq->completions, XSC_ARM_SOLICITED);
}

static __attribute__((noinline)) int poll_ready(struct xsc_assistant *assistant, int count,
						struct ibv_wc *wc)
{
	struct xsc_entry *entry;
	int found = 0;

	xsc_make_progress(assistant);
	while (found < count && (entry = take_oldest(assistant))) {
		wc[found++] = entry->wc;
		if (entry->wq->srq)
			xsc_retire_request(entry->wq->srq, entry);
		else
			entry->wq->retired = entry->sequence + 1;
	}
	return found;
}

/*
 * Turns the card's completion in @wc into the application's, and returns how many that
 * makes: 0 or 1. Returns -1, and does nothing, if it has to go through the ready list.
 */
static __always_inline int hand_out(struct ibv_wc *wc)
{
	struct xsc_entry *entry = entry_of(wc);
	struct xsc_assisted *wq = entry->wq;

	if (unlikely(wc->status != IBV_WC_SUCCESS))
		return -1;
	if (wq->srq) {
		feed_later(wq);
		return xsc_deliver_at_once(wq, entry, wc) ? 1 : -1;
	}
	if (unlikely(wq->failed | wq->backlogged))
		return -1;
	if (entry->route == XSC_STAGED) {
		if (wq->ops == &xsc_recv_ops)
			return -1;
		xsc_unstage(wq, entry);
	}
	wq->completed++;
	if (!entry->signaled)
		return 0;
	wq->retired = wq->completed;
	wc->wr_id = entry->wr_id;
	return 1;
}

/* Completions go straight from the rings to @wc, unless others wait or an event is due. */
static int on_poll(struct xsc_source *source, int count, struct ibv_wc *wc)
{
	struct xsc_assistant *assistant = to_assistant(source);
	struct xsc_ring *ring;
	int found = 0;

	atomic_store_explicit(&assistant->polled, true, memory_order_relaxed);
	if (unlikely(!list_empty(&assistant->ready) ||
		     READ_ONCE(assistant->cq->completions.status.armed)))
		return poll_ready(assistant, count, wc);

	list_for_each(&assistant->rings, ring, node) {
		while (poll_ring(&ring->cq->completions, wc + found)) {
			int made = hand_out(wc + found);

			WRITE_ONCE(assistant->taken, assistant->taken + 1);
			if (unlikely(made < 0)) {
				take_completion(ring, wc + found);
				return found + poll_ready(assistant, count - found, wc + found);
			}
			found += made;
			if (found < count)
				continue;

			/* The rest may stay in the rings, unless a queue waits for them. */
			xsc_take_turns(&assistant->rings, &ring->node);
			if (assistant->impatient)
				xsc_make_progress(assistant);
			return found;
		}
	}
	feed_now(assistant);
	return found;
}

/* The application is about to sleep, so the helper takes over at once. */
static bool on_arm(struct xsc_source *source, enum xsc_arm arm)
{
	struct xsc_assistant *assistant = to_assistant(source);
	bool due;

	xsc_arm_rings(assistant);
	xsc_lock(&assistant->ready_lock);
	assistant->woken = false;
	due = claim_event(assistant);
	xsc_unlock(&assistant->ready_lock);
	return due;
}

static struct xsc_assistant *new_assistant(struct xsc_cq *cq)
{
	struct xsc_assistant *assistant = calloc(1, sizeof(*assistant));

	if (!assistant)
		return NULL;

	assistant->cq = cq;
	assistant->source.poll = on_poll;
	assistant->source.arm = on_arm;
	list_head_init(&assistant->rings);
	list_head_init(&assistant->to_feed);
	list_head_init(&assistant->ready);
	list_node_init(&assistant->helper_node);
	return assistant;
}

/* Each is about as large as all before it, so that a poll has few to look at. */
static struct xsc_ring *new_ring(struct xsc_assistant *assistant, u32 wqes)
{
	struct ibv_context *context = assistant->cq->vcq.cq.context;
	struct xsc_context *ctx = to_xsc_context(context);
	u32 entries = roundup_pow_of_two(max(wqes + XSC_MIN_INTERVAL, assistant->claimed));
	struct xsc_ring *ring = calloc(1, sizeof(*ring));
	struct ibv_cq *cq;

	if (!ring)
		return NULL;

	cq = ibv_create_cq(context, min(entries - XSC_MIN_INTERVAL, xsc_max_cqe(&ctx->geometry)),
			   ring, ctx->helper.channel, assistant->cq->vector);
	if (!cq) {
		free(ring);
		return NULL;
	}
	ring->cq = to_xsc_cq(cq);
	ring->assistant = assistant;
	ring->unclaimed = cq->cqe;
	list_add_tail(&assistant->rings, &ring->node);
	xsc_arm_rings(assistant);
	return ring;
}

static struct xsc_ring *find_ring(struct xsc_assistant *assistant, u32 wqes)
{
	struct xsc_ring *ring;

	list_for_each(&assistant->rings, ring, node)
		if (ring->unclaimed >= wqes)
			return ring;
	return new_ring(assistant, wqes);
}

/* Gives @wq a ring on which all its @wqes can complete. */
int xsc_join_ring(struct xsc_assisted *wq, struct xsc_cq *cq, u32 wqes)
{
	struct xsc_context *ctx = to_xsc_context(cq->vcq.cq.context);
	int err = xsc_hold_helper(ctx);
	bool is_new = false;

	if (err)
		return err;

	xsc_mutex_lock(&cq->mutex);
	if (!cq->assistant) {
		cq->assistant = new_assistant(cq);
		is_new = cq->assistant;
	}
	wq->assistant = cq->assistant;
	wq->ring = wq->assistant ? find_ring(wq->assistant, wqes) : NULL;
	if (wq->ring) {
		if (!wq->assistant->claimed) {
			xsc_add_source(cq, &wq->assistant->source);
			/* It has heard of no arming while it had no queue. */
			on_arm(&wq->assistant->source, XSC_ARM_NONE);
		}
		if (wq->srq)
			xsc_count_impatient(wq->assistant, true);
		wq->ring_share = wqes;
		wq->ring->unclaimed -= wqes;
		wq->assistant->claimed += wqes;
	} else {
		err = errno;
	}
	xsc_mutex_unlock(&cq->mutex);

	/* An assistant holds the helper for as long as it lives. */
	if (!is_new)
		xsc_release_helper(ctx);
	return err;
}

void xsc_leave_ring(struct xsc_assisted *wq)
{
	struct xsc_assistant *assistant = wq->assistant;

	xsc_mutex_lock(&assistant->cq->mutex);
	wq->ring->unclaimed += wq->ring_share;
	assistant->claimed -= wq->ring_share;
	if (wq->srq)
		xsc_count_impatient(assistant, false);
	if (!assistant->claimed)
		xsc_remove_source(&assistant->source);
	xsc_mutex_unlock(&assistant->cq->mutex);
}

/* The kernel does not know that assisted queues use @cq, so the refusal is ours. */
int xsc_dismiss_assistant(struct xsc_cq *cq)
{
	struct xsc_assistant *assistant;
	struct xsc_ring *ring;
	bool busy;

	xsc_mutex_lock(&cq->mutex);
	assistant = cq->assistant;
	busy = assistant && assistant->claimed;
	if (!busy)
		cq->assistant = NULL;
	xsc_mutex_unlock(&cq->mutex);
	if (!assistant || busy)
		return busy ? EBUSY : 0;

	xsc_helper_forget(to_xsc_context(cq->vcq.cq.context), assistant);
	/* To destroy a ring would wait for acknowledgements that only the parent gets. */
	if (xsc_helper_is_inherited(to_xsc_context(cq->vcq.cq.context)))
		return 0;
	while ((ring = list_pop(&assistant->rings, struct xsc_ring, node))) {
		/* The device has gone, and an event on its way may still name the two. */
		if (ibv_destroy_cq(&ring->cq->vcq.cq))
			return 0;
		free(ring);
	}
	free(assistant);
	xsc_release_helper(to_xsc_context(cq->vcq.cq.context));
	return 0;
}
