// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * How an SRQ works on a card that has none, and that cannot give a buffer back. Each
 * member, the receive queue of a QP, holds staging buffers as long as the SRQ's longest
 * request. A message is copied from there into the oldest request, or waits for one.
 *
 * A lone member holds no more buffers than there are requests. Each then serves a
 * request that was known when it was made, so later requests may be longer. No other
 * member may join until it has used the shorter ones.
 *
 * A sender that finds no buffer waits for a time that firmware has fixed, so a member that
 * gets long bursts doubles its buffers. Only a few have the room, which is locked memory.
 *
 * A member's entry is a buffer, and is retired when its message has been delivered.
 */
#include "assist.h"

#define XSC_DEEP_MEMBERS	8
/* UCX sends this many before it waits for the receiver. */
#define XSC_DEEP_BUFFERS	512U

static u32 buffers_wanted(const struct xsc_assisted *wq)
{
	const struct xsc_srq *srq = wq->srq;

	if (!srq->has_had_request || !xsc_is_listed(&wq->srq_node))
		return 0;
	if (srq->member_count == 1)
		return min(srq->request_count, wq->most_buffers);
	return wq->most_buffers;
}

static int reserve(struct xsc_assisted *wq, u32 bytes)
{
	return xsc_reserve_staging(&wq->staging, bytes, xsc_stage_bytes(bytes) * wq->most_buffers);
}

static void refill(struct xsc_assisted *wq)
{
	u32 first = wq->fed, wanted = buffers_wanted(wq);

	while (wq->fed - wq->retired < wanted && xsc_card_takes_a_buffer(wq)) {
		struct xsc_entry *buffer = xsc_entry_at(wq, wq->fed);

		if (!xsc_take_stage(&wq->staging, wq->srq->buffer_bytes, &buffer->stage))
			break;
		buffer->wq = wq;
		xsc_give_buffer(wq, buffer, &buffer->stage.sge, 1);
	}
	if (wq->fed != first)
		xsc_announce_requests(wq->card);
}

static void refill_all(struct xsc_srq *srq)
{
	struct xsc_assisted *wq;

	list_for_each(&srq->members, wq, srq_node)
		refill(wq);
}

static __always_inline struct xsc_entry *take_request(struct xsc_srq *srq)
{
	if (--srq->request_count < srq->limit) {
		srq->limit = 0;
		xsc_raise_srq_limit(&srq->vsrq.srq);
	}
	return list_pop(&srq->requests, struct xsc_entry, node);
}

/* A flushed buffer takes no request, and neither does what follows a QP's error. */
static bool needs_request(const struct xsc_entry *message)
{
	return message->wc.status != IBV_WC_WR_FLUSH_ERR && !message->wq->failed;
}

/* Returns the member whose buffer has become free, if any. */
static struct xsc_assisted *deliver_oldest(struct xsc_srq *srq)
{
	struct xsc_entry *message = list_top(&srq->messages, struct xsc_entry, node);
	struct xsc_assisted *wq;

	if (!message || (needs_request(message) && !srq->request_count))
		return NULL;

	wq = message->wq;
	if (needs_request(message)) {
		struct xsc_entry *request = take_request(srq);

		xsc_deliver(wq, srq->vsrq.srq.pd, request, message);
		wq->failed = request->wc.status != IBV_WC_SUCCESS;
		xsc_make_ready(wq, request);
	}
	list_del(&message->node);
	xsc_release_stage(&wq->staging, &message->stage);
	wq->retired++;
	return wq;
}

static __always_inline void deliver_and_refill(struct xsc_srq *srq)
{
	struct xsc_assisted *wq;

	while (!list_empty(&srq->messages) && (wq = deliver_oldest(srq)))
		refill(wq);
	if (srq->member_count == 1)
		refill_all(srq);
}

/*
 * For a poller with room for @wc, which the card's success has filled. Turns that into the
 * oldest request's completion, unless anything else has to come first or to go wrong.
 */
bool xsc_deliver_at_once(struct xsc_assisted *wq, struct xsc_entry *buffer, struct ibv_wc *wc)
{
	struct xsc_srq *srq = wq->srq;
	struct xsc_entry *request;
	bool delivered;

	xsc_mutex_lock(&srq->mutex);
	request = list_top(&srq->requests, struct xsc_entry, node);
	delivered = request && list_empty(&srq->messages) && list_empty(&wq->assistant->ready) &&
		    !wq->failed && wc->opcode == IBV_WC_RECV &&
		    wc->byte_len <= min(request->length, buffer->stage.sge.length) &&
		    xsc_scatter(srq->vsrq.srq.pd, request->sges, xsc_staged(buffer), wc->byte_len);
	if (likely(delivered)) {
		wc->wr_id = request->wr_id;
		list_add(&srq->unused, &take_request(srq)->node);
		xsc_release_stage(&wq->staging, &buffer->stage);
		wq->completed++;
		wq->retired++;
	}
	xsc_mutex_unlock(&srq->mutex);
	return delivered;
}

static void complete(struct xsc_assisted *wq, struct xsc_entry *message)
{
	struct xsc_srq *srq = wq->srq;
	struct xsc_assisted *freed;

	xsc_mutex_lock(&srq->mutex);
	wq->completed++;
	list_add_tail(&srq->messages, &message->node);
	/* This one is fed when all its completions have been taken. */
	while ((freed = deliver_oldest(srq)))
		if (freed != wq)
			refill(freed);
	xsc_mutex_unlock(&srq->mutex);
}

/* Without the memory for more, the member goes on with what it has. */
static __attribute__((cold)) void double_buffers(struct xsc_assisted *wq)
{
	wq->most_buffers *= 2;
	reserve(wq, wq->srq->buffer_bytes);
	refill(wq);
}

static void feed(struct xsc_assisted *wq)
{
	u32 first;

	xsc_mutex_lock(&wq->srq->mutex);
	first = wq->fed;
	refill(wq);
	if (unlikely(wq->fed - first >= wq->most_buffers / 2) && wq->most_buffers < wq->depth)
		double_buffers(wq);
	xsc_mutex_unlock(&wq->srq->mutex);
}

/* Whether a member counts on its buffers going to the oldest requests, which are as short. */
static bool has_short_buffers(struct xsc_srq *srq)
{
	struct xsc_assisted *wq = srq->outgrown;

	return wq && wq->completed != wq->fed && !xsc_has_halted(wq) &&
	       xsc_entry_at(wq, wq->completed)->stage.sge.length < srq->buffer_bytes;
}

/* Comes before the QP can receive, so that its first message finds a buffer. */
int xsc_attach_member(struct xsc_assisted *wq)
{
	struct xsc_srq *srq = wq->srq;
	int err;

	xsc_mutex_lock(&srq->mutex);
	err = wq != srq->outgrown && has_short_buffers(srq) ? EMSGSIZE :
							      reserve(wq, srq->buffer_bytes);
	if (!err && !xsc_is_listed(&wq->srq_node)) {
		list_add_tail(&srq->members, &wq->srq_node);
		if (++srq->member_count == 2)
			refill_all(srq);
		refill(wq);
	}
	xsc_mutex_unlock(&srq->mutex);
	return err;
}

/* A request whose completion goes with its QP is the SRQ's again, in its old place. */
static void reset(struct xsc_assisted *wq)
{
	struct xsc_srq *srq = wq->srq;
	struct xsc_entry *request;

	xsc_mutex_lock(&srq->mutex);
	srq->member_count -= xsc_is_listed(&wq->srq_node);
	list_del_init(&wq->srq_node);
	if (srq->outgrown == wq)
		srq->outgrown = NULL;
	for (u32 count = wq->retired; count != wq->completed; count++)
		list_del(&xsc_entry_at(wq, count)->node);
	for (; (request = xsc_take_back_newest(wq)); srq->request_count++)
		list_add(&srq->requests, &request->node);
	wq->appended = wq->fed;
	wq->most_buffers = XSC_SRQ_BUFFERS;
	xsc_empty_assisted(wq);
	xsc_free_staging(&wq->staging);
	deliver_and_refill(srq);
	xsc_mutex_unlock(&srq->mutex);
}

static const struct xsc_assisted_ops member_ops = {
	.feed = feed,
	.complete = complete,
	.reset = reset,
};

struct xsc_assisted *xsc_create_member(struct xsc_srq *srq, struct ibv_pd *pd, u32 least_depth)
{
	u32 room = to_xsc_context(pd->context)->geometry.max_qp_depth;
	u32 most = min(room, XSC_DEEP_BUFFERS);
	u32 deep = min(srq->depth / 2, most);
	u32 depth = least_depth;
	struct xsc_assisted *wq;

	xsc_mutex_lock(&srq->mutex);
	if (srq->deep_members < XSC_DEEP_MEMBERS)
		depth = max(depth, deep);
	wq = xsc_create_assisted(&member_ops, pd, depth, 0, 0);
	if (wq) {
		wq->srq = srq;
		wq->most_buffers = XSC_SRQ_BUFFERS;
		srq->deep_members += depth > XSC_SRQ_BUFFERS;
	}
	xsc_mutex_unlock(&srq->mutex);
	return wq;
}

void xsc_forget_member(struct xsc_assisted *wq)
{
	xsc_mutex_lock(&wq->srq->mutex);
	wq->srq->deep_members -= wq->depth > XSC_SRQ_BUFFERS;
	xsc_mutex_unlock(&wq->srq->mutex);
}

/* Whether every buffer that the card holds will go to a request that is already posted. */
static bool may_grow(struct xsc_srq *srq)
{
	struct xsc_assisted *wq;
	u32 running = 0, held = 0, waiting = 0;

	list_for_each(&srq->members, wq, srq_node) {
		waiting += wq->completed - wq->retired;
		if (xsc_has_halted(wq))
			continue;
		running++;
		held += wq->fed - wq->completed;
	}
	return !held || (running == 1 && waiting + held <= srq->request_count);
}

static __attribute__((cold)) int grow(struct xsc_srq *srq, u32 bytes)
{
	struct xsc_assisted *wq;

	if (!may_grow(srq))
		return EMSGSIZE;
	list_for_each(&srq->members, wq, srq_node) {
		if (xsc_has_halted(wq))
			continue;
		if (reserve(wq, bytes))
			return ENOMEM;
		if (wq->fed != wq->completed)
			srq->outgrown = wq;
	}
	srq->buffer_bytes = bytes;
	return 0;
}

static int add_request(struct xsc_srq *srq, const struct ibv_recv_wr *wr)
{
	struct xsc_entry *request;
	int err;

	if ((u32)wr->num_sge > srq->max_sge)
		return EINVAL;
	if (list_empty(&srq->unused) && srq->entries_used < srq->depth) {
		request = (void *)srq->entries + srq->entries_used++ * srq->entry_bytes;
		list_add(&srq->unused, &request->node);
	}
	request = list_top(&srq->unused, struct xsc_entry, node);
	if (!request)
		return ENOMEM;

	request->wr_id = wr->wr_id;
	xsc_copy_sges(request, wr->sg_list, wr->num_sge);
	if (xsc_names_dmabuf(srq->vsrq.srq.pd, request->sges, request->wr.num_sge))
		return EOPNOTSUPP;
	err = request->length > srq->buffer_bytes ? grow(srq, request->length) : 0;
	if (err)
		return err;

	list_del(&request->node);
	list_add_tail(&srq->requests, &request->node);
	srq->request_count++;
	srq->has_had_request = true;
	return 0;
}

int xsc_post_srq_recv(struct ibv_srq *ibsrq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	struct xsc_srq *srq = to_xsc_srq(ibsrq);
	bool members_are_empty;
	int err = 0;

	xsc_mutex_lock(&srq->mutex);
	members_are_empty = !srq->has_had_request;
	while (wr && !(err = add_request(srq, wr)))
		wr = wr->next;
	deliver_and_refill(srq);
	if (members_are_empty)
		refill_all(srq);
	xsc_mutex_unlock(&srq->mutex);
	if (err)
		*bad_wr = wr;
	return err;
}

/* Its completion has been polled. */
void xsc_retire_request(struct xsc_srq *srq, struct xsc_entry *request)
{
	xsc_mutex_lock(&srq->mutex);
	list_add(&srq->unused, &request->node);
	xsc_mutex_unlock(&srq->mutex);
}
