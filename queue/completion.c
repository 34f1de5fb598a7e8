// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The completion ring in full: errors, flushes, the consumer index and arming. */
#include "poll.h"

#define XSC_MIN_INTERVAL	64

u32 xsc_max_cqe(const struct xsc_ib_geometry *geometry)
{
	return geometry->max_cq_depth - XSC_MIN_INTERVAL;
}

/* Returns the capacity of the smallest ring that holds @wanted, or 0 if there is none. */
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

static struct xsc_cqe *cqe_at(const struct xsc_cq_ring *cq, u32 index)
{
	return cq->cqes + (index & (cq->entries - 1)) * cq->cqe_size;
}

static void start_interval(struct xsc_cq_ring *cq)
{
	cq->owner = xsc_cqe_owner(cq->reported, cq->entries);
	cq->next = cqe_at(cq, cq->reported);
	cq->last = cqe_at(cq, cq->reported + cq->interval - 1);
}

void xsc_cq_init(struct xsc_cq_ring *cq, const struct xsc_ib_geometry *geometry, void *cqes,
		 u32 entries, u32 capacity)
{
	xsc_lock_init(&cq->lock);
	xsc_lock_init(&cq->flush_lock);
	cq->format = xsc_format_of(geometry->generation);
	cq->cqe_size = geometry->cqe_size;
	cq->cqes = cqes;
	cq->entries = entries;
	cq->interval = entries - capacity;
	xsc_preset_cqes(cqes, entries, geometry->cqe_size);
	start_interval(cq);
}

static u32 consumed(const struct xsc_cq_ring *cq)
{
	return cq->reported + ((void *)cq->next - (void *)cqe_at(cq, cq->reported)) / cq->cqe_size;
}

static void report(struct xsc_cq_ring *cq, enum xsc_arm arm)
{
	/* Finish reading the entries that the card may now overwrite. */
	dma_rmb();
	xsc_host_ring_cq(cq, consumed(cq), arm);
}

static void consume(struct xsc_cq_ring *cq)
{
	if (cq->next != cq->last) {
		cq->next = (void *)cq->next + cq->cqe_size;
		return;
	}
	cq->reported += cq->interval;
	start_interval(cq);
	report(cq, XSC_ARM_NONE);
}

static void fail(struct xsc_queues *queues)
{
	if (READ_ONCE(queues->failed))
		return;
	WRITE_ONCE(queues->failed, true);
	xsc_host_fail(queues);
}

static void complete_recv(const struct xsc_format *format, struct xsc_queues *queues,
			  const struct xsc_cqe *cqe, u32 info, struct verbs_wc *wc)
{
	xsc_describe_recv(format, queues, cqe, info, wc);
	if (queues->rq.pool)
		xsc_pool_consumed(&queues->rq);
	else
		xsc_wq_retire_oldest(&queues->rq);
}

static bool error_takes_request(const struct xsc_format *format, const struct xsc_cqe *cqe,
				u32 info)
{
	return !(info & XSC_CQE_RECV) || !format->diamond_cqe || info & XSC_CQE_WITH_IMM ||
	       xsc_cqe_opcode(format, cqe) == format->send_opcode;
}

/* Returns false for an entry that completes no request. */
static bool read_cqe(struct xsc_cq_ring *cq, const struct xsc_cqe *cqe, struct verbs_wc *wc)
{
	enum verbs_wc_status status = VERB(WC_SUCCESS);
	const struct xsc_format *format = cq->format;
	u32 info = le32_to_cpu(cqe->info);
	struct xsc_queues *queues;
	u8 code = 0;

	queues = xsc_host_find(&cq->host, FIELD_GET(XSC_CQE_QPN, info));
	if (!queues)
		return false;

	if (xsc_cqe_failed(format, info)) {
		code = info & format->error_code;
		status = xsc_error_status(format, code);
		fail(queues);
		/* The card flushes some requests at best. Software reports them all. */
		if (status == VERB(WC_WR_FLUSH_ERR) || !error_takes_request(format, cqe, info))
			return false;
	}

	if (!xsc_cqe_is_plausible(format, queues, cqe, info)) {
		fail(queues);
		return false;
	}

	if (info & XSC_CQE_RECV)
		complete_recv(format, queues, cqe, info, wc);
	else
		xsc_complete_send(queues, xsc_cqe_id(format, cqe), wc);
	wc->status = status;
	wc->vendor_err = code;
	return true;
}

/* Takes @wq off the list if it has nothing left. A later post puts it back. */
static bool needs_flush(struct xsc_wq *wq)
{
	bool needed;

	xsc_lock(&wq->cq->flush_lock);
	needed = xsc_wq_used(wq);
	if (!needed)
		hlist_del_init(&wq->flush_node);
	xsc_unlock(&wq->cq->flush_lock);
	return needed;
}

static bool flush_oldest(struct xsc_wq *wq, struct verbs_wc *wc)
{
	struct xsc_queues *queues = wq->queues;

	if (wq->pool)
		xsc_pool_reclaim(wq);
	if (!needs_flush(wq))
		return false;

	if (wq == &queues->sq) {
		xsc_complete_send(queues, xsc_wq_tail(wq), wc);
	} else {
		xsc_describe_recv(queues->format, queues, &(struct xsc_cqe){}, 0, wc);
		xsc_wq_retire_oldest(wq);
	}
	wc->status = VERB(WC_WR_FLUSH_ERR);
	wc->vendor_err = xsc_flush_code(queues->format);
	needs_flush(wq);
	return true;
}

static struct xsc_wq *first_flushing(struct xsc_cq_ring *cq)
{
	struct xsc_wq *wq;

	if (hlist_empty(&cq->flushing))
		return NULL;

	xsc_lock(&cq->flush_lock);
	wq = container_of(cq->flushing.first, struct xsc_wq, flush_node);
	xsc_unlock(&cq->flush_lock);
	return wq;
}

int xsc_poll_general(struct xsc_cq_ring *cq, int count, struct verbs_wc *wc)
{
	int found = 0;

	while (found < count) {
		/* In this order: the card had stopped the queue before the ring was seen empty. */
		struct xsc_wq *stopped = first_flushing(cq);

		if (xsc_cqe_is_new(cq->next, cq->owner)) {
			found += read_cqe(cq, cq->next, wc + found);
			consume(cq);
		} else if (stopped) {
			found += flush_oldest(stopped, wc + found);
		} else {
			break;
		}
	}
	return found;
}

/* Needs the CQ's lock. Returns whether a completion may already be waiting. */
bool xsc_cq_arm(struct xsc_cq_ring *cq, enum xsc_arm arm)
{
	if (READ_ONCE(cq->notice->armed) == XSC_ARM_ANY)
		arm = XSC_ARM_ANY;
	WRITE_ONCE(cq->notice->armed, arm);
	/* Whoever stops a queue now either sees the CQ armed, or is seen below. */
	smp_mb();
	report(cq, arm);

	if (!xsc_cq_may_flush(cq))
		return xsc_cqe_is_new(cq->next, cq->owner);
	xsc_host_wake(cq);
	return true;
}

/* Drops the waiting entries of a QP that the card has let go of. Needs the CQ's lock. */
void xsc_cq_purge(struct xsc_cq_ring *cq, u32 qpn)
{
	u32 start = consumed(cq), from = start, to;

	while (from - start < cq->entries &&
	       xsc_cqe_is_new(cqe_at(cq, from), xsc_cqe_owner(from, cq->entries)))
		from++;

	for (to = from; from != start;) {
		struct xsc_cqe *cqe = cqe_at(cq, --from);

		if (FIELD_GET(XSC_CQE_QPN, le32_to_cpu(cqe->info)) != qpn && --to != from)
			memcpy(cqe_at(cq, to), cqe, offsetof(struct xsc_cqe, owner));
	}
	while (start++ != to)
		consume(cq);
}
