// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A CQ's buffer: its size, how far the card and the poller have come, and arming. */
#include "poll.h"

u32 xsc_max_cqe(const struct xsc_ib_geometry *geometry)
{
	return geometry->max_cq_depth - XSC_MIN_INTERVAL;
}

/* Returns the capacity of the smallest buffer that holds @wanted, or 0 if there is none. */
u32 xsc_fit_cq(const struct xsc_ib_geometry *geometry, u32 wanted, u32 *entries)
{
	u32 interval;

	if (!wanted || wanted > xsc_max_cqe(geometry))
		return 0;

	*entries = roundup_pow_of_two(wanted + XSC_MIN_INTERVAL);
	for (interval = *entries / 2; interval > *entries - wanted;)
		interval /= 2;
	return *entries - interval;
}

static void start_interval(struct xsc_completions *cq, u32 start)
{
	cq->interval_start = start;
	cq->owner = xsc_cqe_owner(start, cq->buffer.entries);
	WRITE_ONCE(cq->next, xsc_cqe_at(&cq->buffer, start));
	cq->last = xsc_cqe_at(&cq->buffer, start + cq->interval - 1);
}

/* @cq is zeroed. */
void xsc_cq_init(struct xsc_completions *cq, const struct xsc_ib_geometry *geometry, void *cqes,
		 u32 entries, u32 capacity)
{
	xsc_lock_init(&cq->lock);
	xsc_lock_init(&cq->doorbell_lock);
	xsc_list_init(&cq->saved);
	xsc_list_init(&cq->flushing);
	cq->format = xsc_format_of(geometry->generation);
	cq->buffer = (struct xsc_cq_buffer){ cqes, entries, geometry->cqe_size, &cq->status };
	cq->interval = entries - capacity;
	xsc_preset_cqes(cqes, entries, geometry->cqe_size);
	start_interval(cq, 0);
}

/* The card writes in order, so the entries from @start on are new up to a point, and then old. */
static u32 search_end(const struct xsc_cq_buffer *cq, u32 start)
{
	u32 least = 0, most = cq->entries;

	while (least < most) {
		u32 middle = (least + most) / 2;

		if (xsc_cq_has_entry(cq, start + middle))
			least = middle + 1;
		else
			most = middle;
	}
	return start + least;
}

/* A position that the card has reached, and that follows all it had written before the call. */
u32 xsc_cq_end(const struct xsc_cq_buffer *cq)
{
	u32 first = xsc_cq_consumed(cq), start = first;

	/*
	 * An entry that is polled meanwhile can be overwritten, and then looks old.
	 * A poller that has gone a whole lap is itself past all that there was.
	 */
	while (start - first < cq->entries) {
		u32 end = search_end(cq, start);

		/* Read the entries before the index that vouches for them. */
		dma_rmb();
		start = xsc_cq_consumed(cq);
		if (!xsc_is_before(end, start))
			return end;
	}
	return start;
}

/* The position of the poller's next entry. Needs the CQ's lock or its doorbell_lock. */
u32 xsc_cq_position(struct xsc_completions *cq)
{
	/* Pairs with xsc_cq_advance(). */
	void *next = smp_load_acquire(&cq->next);

	return cq->interval_start +
	       (next - (void *)xsc_cqe_at(&cq->buffer, cq->interval_start)) /
	       cq->buffer.cqe_size;
}

static u32 publish_position(struct xsc_completions *cq)
{
	u32 position = xsc_cq_position(cq);

	/* Finish reading the entries that the card may overwrite once it is told. */
	dma_rmb();
	/* Pairs with xsc_cq_consumed(). */
	smp_store_release(&cq->status.consumed, position);
	return position;
}

/* Keeps the kernel from looking for errors in the entries that the poller has passed. */
void xsc_cq_publish_position(struct xsc_completions *cq)
{
	xsc_lock(&cq->doorbell_lock);
	publish_position(cq);
	xsc_unlock(&cq->doorbell_lock);
}

/* Has the poller pass its next entry. */
void xsc_cq_consume(struct xsc_completions *cq)
{
	if (cq->next != cq->last) {
		xsc_cq_advance(cq, cq->next);
		return;
	}
	xsc_lock(&cq->doorbell_lock);
	start_interval(cq, cq->interval_start + cq->interval);
	xsc_host_ring_cq(cq, publish_position(cq), XSC_ARM_NONE);
	xsc_unlock(&cq->doorbell_lock);
}

/* Takes no lock that a poller holds for long, so it may be called in the middle of polling. */
int xsc_cq_arm(struct xsc_completions *cq, enum xsc_arm arm)
{
	u32 flush_list;
	int err;

	if (arm == XSC_ARM_ANY)
		WRITE_ONCE(cq->status.armed, arm);
	else if (cmpxchg(&cq->status.armed, XSC_ARM_NONE, arm) == XSC_ARM_ANY)
		return 0;
	/* Whoever requests a flush now either sees the CQ armed, or is seen below. */
	smp_mb();
	xsc_lock(&cq->doorbell_lock);
	err = xsc_host_ring_cq(cq, publish_position(cq), arm);
	xsc_unlock(&cq->doorbell_lock);

	/* The card raises the event at once for entries that wait in its buffer. Do as it does. */
	flush_list = READ_ONCE(cq->status.flush_list);
	if (arm == XSC_ARM_ANY ? flush_list & ~XSC_HOST_HAS_MORE :
				 flush_list & XSC_WQ_NAMED || !list_empty(&cq->flushing))
		xsc_host_wake(&cq->buffer);
	return err;
}

/* For whoever has just armed the CQ. */
bool xsc_cq_may_have_completions(struct xsc_completions *cq)
{
	return xsc_cq_has_entry(&cq->buffer, xsc_cq_consumed(&cq->buffer)) ||
	       READ_ONCE(cq->status.flush_list);
}
