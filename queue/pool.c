// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Shared receive queues, which the card lacks. Requests wait in a pool, as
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

size_t xsc_pool_bytes(const struct verbs_srq_attr *attr)
{
	u32 segs = attr->max_wr * attr->max_sge;

	return segs * sizeof(struct xsc_seg) +
	       xsc_recv_request_count(segs) * sizeof(struct xsc_request);
}

void xsc_pool_init(struct xsc_pool *pool, const struct verbs_srq_attr *attr, void *memory)
{
	struct xsc_seg *segs = memory;

	xsc_wq_init(&pool->wq, segs, (struct xsc_request *)(segs + attr->max_wr * attr->max_sge),
		    attr->max_wr, attr->max_sge);
	/* A class of its own for lockdep: it nests inside the lock of a QP's queue. */
	xsc_lock_init(&pool->wq.lock);
	xsc_wq_open(&pool->wq);
}

static u32 held(const struct xsc_wq *wq)
{
	return xsc_wq_used(wq) / wq->stride;
}

static void copy_request(struct xsc_wq *to, u32 to_index, struct xsc_wq *from, u32 from_index)
{
	memcpy(xsc_wqe(to, to_index), xsc_wqe(from, from_index),
	       to->stride * sizeof(struct xsc_seg));
	xsc_recv_request(to, to_index)->wr_id = xsc_recv_request(from, from_index)->wr_id;
}

/* A queue asks for more once it is half empty, and until it is full: one doorbell for several. */
static void update_hunger(struct xsc_wq *rq)
{
	bool hungry = !hlist_unhashed(&rq->hungry_node) || held(rq) <= XSC_SRQ_RESERVE / 2;

	hlist_del_init(&rq->hungry_node);
	if (rq->fed && hungry && held(rq) < XSC_SRQ_RESERVE)
		hlist_add_head(&rq->hungry_node, &rq->pool->hungry[held(rq)]);
}

/* Emptiest first, so that a queue which has run dry never waits behind one that has not. */
static void lend(struct xsc_pool *pool)
{
	struct hlist_head to_ring = {};
	struct xsc_wq *rq;

	for (u32 level = 0; level < XSC_SRQ_RESERVE && pool->next != (u16)pool->wq.head;) {
		if (hlist_empty(&pool->hungry[level])) {
			level++;
			continue;
		}
		rq = container_of(pool->hungry[level].first, struct xsc_wq, hungry_node);
		copy_request(rq, rq->head, &pool->wq, pool->next);
		pool->next += rq->stride;
		xsc_wq_publish(rq, rq->head + rq->stride);
		update_hunger(rq);
		if (hlist_unhashed(&rq->ring_node))
			hlist_add_head(&rq->ring_node, &to_ring);
	}

	while (!hlist_empty(&to_ring)) {
		rq = container_of(to_ring.first, struct xsc_wq, ring_node);
		hlist_del_init(&rq->ring_node);
		xsc_host_ring_rq(rq);
	}
}

int xsc_pool_post(const struct xsc_format *format, struct xsc_pool *pool,
		  const struct verbs_recv_wr **wr)
{
	int err;

	xsc_lock(&pool->wq.lock);
	err = xsc_post_recvs(format, &pool->wq, wr);
	lend(pool);
	xsc_unlock(&pool->wq.lock);
	return err;
}

static u32 capacity(const struct xsc_pool *pool)
{
	return pool->wq.room / pool->wq.stride;
}

int xsc_pool_modify(struct xsc_pool *pool, const struct verbs_srq_attr *attr, int mask)
{
	if (mask & ~VERB(SRQ_LIMIT))
		return REFUSAL(EOPNOTSUPP);
	if (!mask)
		return 0;
	if (attr->srq_limit > capacity(pool))
		return REFUSAL(EINVAL);

	xsc_lock(&pool->wq.lock);
	pool->limit = attr->srq_limit;
	xsc_unlock(&pool->wq.lock);
	return 0;
}

void xsc_pool_query(struct xsc_pool *pool, struct verbs_srq_attr *attr)
{
	attr->max_wr = capacity(pool);
	attr->max_sge = pool->wq.stride;
	attr->srq_limit = READ_ONCE(pool->limit);
}

/* Starts or ends the lending to @rq. */
void xsc_pool_feed(struct xsc_wq *rq, bool fed)
{
	struct xsc_pool *pool = rq->pool;

	xsc_lock(&pool->wq.lock);
	rq->fed = fed;
	update_hunger(rq);
	lend(pool);
	xsc_unlock(&pool->wq.lock);
}

/* Retires the oldest request of @rq. */
void xsc_pool_consumed(struct xsc_wq *rq)
{
	struct xsc_pool *pool = rq->pool;
	bool low;

	xsc_lock(&pool->wq.lock);
	xsc_wq_retire_oldest(rq);
	xsc_wq_retire_oldest(&pool->wq);
	update_hunger(rq);
	lend(pool);

	/* What idle QPs hold can keep the count above the limit while a busy one starves. */
	low = pool->limit && (held(&pool->wq) < pool->limit || (rq->fed && !held(rq)));
	if (low)
		WRITE_ONCE(pool->limit, 0);
	xsc_unlock(&pool->wq.lock);

	if (low)
		xsc_host_srq_limit(pool);
}

/* Puts what @rq still holds back at the front. Its CQ must have no entry for it left. */
void xsc_pool_reclaim(struct xsc_wq *rq)
{
	struct xsc_pool *pool = rq->pool;

	xsc_lock(&pool->wq.lock);
	while (held(rq)) {
		rq->head -= rq->stride;
		pool->next -= rq->stride;
		copy_request(&pool->wq, pool->next, rq, rq->head);
	}
	lend(pool);
	xsc_unlock(&pool->wq.lock);
}
