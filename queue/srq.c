// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Shared receive queues, which the card lacks. Requests wait in the SRQ as
 * finished WQEs, and are lent a few at a time to each QP's own receive queue.
 * A lent request cannot be taken back until the card has let go of that QP.
 */
#include "post.h"

u32 xsc_max_srq_wr(const struct xsc_ib_geometry *geometry)
{
	return XSC_MAX_SRQ_SEGS / geometry->recv_segs;
}

/* Raises @attr to what the SRQ will really take. */
int xsc_fit_srq(const struct xsc_ib_geometry *geometry, struct verbs_srq_attr *attr)
{
	if (!attr->max_wr || attr->max_wr > xsc_max_srq_wr(geometry) ||
	    attr->max_sge > geometry->recv_segs)
		return REFUSAL(EINVAL);

	attr->max_wr = roundup_pow_of_two(attr->max_wr);
	attr->max_sge = geometry->recv_segs;
	return 0;
}

size_t xsc_srq_bytes(const struct verbs_srq_attr *attr)
{
	return (size_t)attr->max_wr * attr->max_sge *
	       (sizeof(struct xsc_seg) + (sizeof(u64) << XSC_DRAIN_MARKERS));
}

/* @srq is zeroed. */
void xsc_srq_init(struct xsc_shared_rq *srq, const struct verbs_srq_attr *attr, void *memory)
{
	u32 capacity = attr->max_wr * attr->max_sge;
	struct xsc_seg *segs = memory;

	xsc_wq_init(&srq->wq, segs, attr->max_wr, attr->max_sge);
	srq->wq.wr_ids = (u64 *)(segs + capacity);
	/* A class of its own for lockdep, since it nests inside a CQ's lock. */
	xsc_lock_init(&srq->wq.lock);
	srq->wq.status.capacity = capacity;
	for (int i = 0; i < XSC_SRQ_RESERVE; i++)
		xsc_list_init(&srq->refill[i]);
}

static void copy_request(struct xsc_wq *to, u32 to_index, struct xsc_wq *from, u32 from_index)
{
	memcpy(xsc_wqe(to, to_index), xsc_wqe(from, from_index),
	       to->stride * sizeof(struct xsc_seg));
	*xsc_recv_wr_id(to, to_index) = *xsc_recv_wr_id(from, from_index);
}

/* A queue is refilled once it is half empty, and until it is full: one doorbell for several. */
static void list_for_refill(struct xsc_wq *rq)
{
	u32 count = xsc_wq_outstanding(rq);
	bool wanted = xsc_is_listed(&rq->refill_node) || count <= XSC_SRQ_RESERVE / 2;

	list_del_init(&rq->refill_node);
	if (rq->srq_attached && wanted && count < XSC_SRQ_RESERVE)
		xsc_list_append(&rq->srq->refill[count], &rq->refill_node);
}

/* Emptiest first, so that a queue which has run dry never waits behind one that has not. */
static void lend(struct xsc_shared_rq *srq)
{
	struct xsc_list refilled;
	struct xsc_wq *rq;

	xsc_list_init(&refilled);
	for (u32 count = 0; count < XSC_SRQ_RESERVE && srq->lent != srq->wq.status.head;) {
		rq = xsc_list_first(&srq->refill[count], struct xsc_wq, refill_node);
		if (!rq) {
			count++;
		} else if (xsc_wq_is_stopped(rq)) {
			list_del_init(&rq->refill_node);
		} else {
			copy_request(rq, rq->status.head, &srq->wq, srq->lent);
			srq->lent += rq->stride;
			xsc_set_head(rq, rq->status.head + rq->stride);
			list_for_refill(rq);
			if (!xsc_is_listed(&rq->doorbell_node))
				xsc_list_append(&refilled, &rq->doorbell_node);
		}
	}

	while ((rq = xsc_list_first(&refilled, struct xsc_wq, doorbell_node))) {
		list_del_init(&rq->doorbell_node);
		xsc_announce_requests(rq);
	}
}

int xsc_srq_post(const struct xsc_format *format, struct xsc_shared_rq *srq,
		 const struct verbs_recv_wr **wr)
{
	int err;

	xsc_lock(&srq->wq.lock);
	err = xsc_post_recvs(format, &srq->wq, wr);
	lend(srq);
	xsc_unlock(&srq->wq.lock);
	return err;
}

int xsc_srq_check_modify(u32 max_wr, const struct verbs_srq_attr *attr, int mask)
{
	if (mask & ~VERB(SRQ_LIMIT))
		return REFUSAL(EOPNOTSUPP);
	return mask && attr->srq_limit > max_wr ? REFUSAL(EINVAL) : 0;
}

void xsc_srq_set_limit(struct xsc_shared_rq *srq, u32 limit)
{
	xsc_lock(&srq->wq.lock);
	WRITE_ONCE(srq->limit, limit);
	xsc_unlock(&srq->wq.lock);
}

void xsc_srq_query(struct xsc_shared_rq *srq, struct verbs_srq_attr *attr)
{
	attr->max_wr = srq->wq.status.capacity / srq->wq.stride;
	attr->max_sge = srq->wq.stride;
	attr->srq_limit = READ_ONCE(srq->limit);
}

void xsc_srq_attach(struct xsc_wq *rq)
{
	struct xsc_shared_rq *srq = rq->srq;

	xsc_lock(&srq->wq.lock);
	rq->srq_attached = true;
	list_for_refill(rq);
	lend(srq);
	xsc_unlock(&srq->wq.lock);
}

/* For the poller, once the card has let go of @rq. Puts what it holds back at the front. */
void xsc_srq_detach(struct xsc_wq *rq)
{
	struct xsc_shared_rq *srq = rq->srq;

	xsc_lock(&srq->wq.lock);
	rq->srq_attached = false;
	list_del_init(&rq->refill_node);
	for (u32 index = rq->status.head; (u16)index != rq->status.tail;) {
		index -= rq->stride;
		srq->lent -= rq->stride;
		copy_request(&srq->wq, srq->lent, rq, index);
	}
	xsc_set_tail(rq, rq->status.head);
	lend(srq);
	xsc_unlock(&srq->wq.lock);
}

/* For the poller, which has completed a request of @rq. */
void xsc_srq_complete(struct xsc_wq *rq)
{
	struct xsc_shared_rq *srq = rq->srq;
	bool low;

	xsc_lock(&srq->wq.lock);
	xsc_set_tail(&srq->wq, srq->wq.status.tail + rq->stride);
	list_for_refill(rq);
	lend(srq);

	/* What idle QPs hold can keep the count above the limit while a busy one starves. */
	low = srq->limit && (xsc_wq_outstanding(&srq->wq) < srq->limit ||
			     (!xsc_wq_is_stopped(rq) && !xsc_wq_outstanding(rq)));
	if (low)
		WRITE_ONCE(srq->limit, 0);
	xsc_unlock(&srq->wq.lock);

	if (low)
		xsc_host_srq_limit(srq);
}
