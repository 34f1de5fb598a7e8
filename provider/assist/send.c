// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Assisted send queues. The card signals every request, so that its room is known at once. */
#include "assist.h"

/* Keeps a link busy while the next messages are gathered. */
#define XSC_SEND_STAGING	(4ULL << 20)

static void *inline_data(struct xsc_entry *entry)
{
	return &entry->sges[1];
}

/*
 * Checks @wr, and sets all that @entry needs if the card takes it at once. *@has_empty
 * says that it cannot, since only the entry's copy of the SGEs leaves out the empty ones.
 */
static __always_inline int examine(struct xsc_assisted *wq, struct xsc_entry *entry,
				   const struct ibv_send_wr *wr, bool *has_empty)
{
	const struct xsc_queues *queues = wq->card->queues;
	u32 opcode = wr->opcode, count = 0;
	bool is_inline = xsc_is_inline(wr);
	u64 length = 0;

	if (unlikely(opcode >= XSC_SEND_OPS || !queues->max_sge[opcode]))
		return EOPNOTSUPP;
	if (unlikely((u32)wr->num_sge > wq->max_sge && !is_inline))
		return EINVAL;

	if (likely(wr->num_sge == 1 && wr->sg_list->length)) {
		length = wr->sg_list->length;
		count = 1;
	} else {
		for (int i = 0; i < wr->num_sge; i++) {
			length += wr->sg_list[i].length;
			count += wr->sg_list[i].length != 0;
		}
	}
	if (unlikely(length > (is_inline ? wq->max_inline : XSC_MAX_MESSAGE)) ||
	    (xsc_is_atomic(queues->format, opcode) && (length != XSC_ATOMIC_BYTES || count != 1)))
		return EINVAL;

	/* A receiver sees each WQE of a SEND or of a WRITE with immediate, so those stay whole. */
	if (is_inline ? length <= queues->max_inline : count <= queues->max_sge[opcode])
		entry->route = XSC_DIRECT;
	else if (!is_inline && (opcode == IBV_WR_RDMA_WRITE || opcode == IBV_WR_RDMA_READ))
		entry->route = XSC_IN_PIECES;
	else
		entry->route = XSC_STAGED;
	entry->length = length;
	entry->wr_id = wr->wr_id;
	entry->signaled = wq->signal_all | !!(wr->send_flags & IBV_SEND_SIGNALED);
	*has_empty = count != wr->num_sge;
	return 0;
}

static __always_inline void copy_inline(void *to, const struct ibv_send_wr *wr)
{
	for (int i = 0; i < wr->num_sge; i++)
		to = mempcpy(to, (void *)(uintptr_t)wr->sg_list[i].addr, wr->sg_list[i].length);
}

int xsc_append_send(struct xsc_assisted *wq, const struct ibv_send_wr *wr)
{
	struct xsc_entry *entry;
	bool has_empty;
	int err = xsc_next_entry(wq, &entry) ?: examine(wq, entry, wr, &has_empty);

	if (err)
		return err;

	/* An older application's structure ends there. */
	memcpy(&entry->wr, wr, offsetofend(struct ibv_send_wr, wr));
	if (xsc_is_inline(wr)) {
		struct ibv_sge copy = { (uintptr_t)inline_data(entry), entry->length, 0 };

		copy_inline(inline_data(entry), wr);
		xsc_copy_sges(entry, &copy, 1);
	} else {
		entry->wr.send_flags &= ~IBV_SEND_INLINE;
		xsc_copy_sges(entry, wr->sg_list, wr->num_sge);
	}
	return xsc_append(wq, entry, max(XSC_SEND_STAGING, 2ULL * entry->length));
}

/* Returns false if the request has to wait. */
static __always_inline bool stage(struct xsc_assisted *wq, struct xsc_entry *entry,
				  const struct ibv_send_wr *wr)
{
	/* An earlier READ may be filling the memory that is to be copied. */
	if (unlikely(wr->send_flags & IBV_SEND_FENCE) && wq->completed != wq->fed)
		return false;
	if (!xsc_take_stage(&wq->staging, entry->length, &entry->stage))
		return false;

	if (wr->send_flags & IBV_SEND_INLINE)
		copy_inline(xsc_staged(entry), wr);
	else if (!xsc_gather(wq->staging.pd, wr->sg_list, xsc_staged(entry), entry->length))
		entry->stage.sge = xsc_forbidden_sge(entry->stage.sge);
	return true;
}

static bool has_room_for_pieces(const struct xsc_wq *sq, u32 head, const struct ibv_send_wr *wr)
{
	u32 pieces = xsc_count_pieces(sq->queues, wr->opcode, wr->num_sge);

	return xsc_wq_has_room(sq, head + (pieces - 1) * sq->stride);
}

/* Gives the card @entry, which @wr describes, and moves *@head. Returns false if it has to wait. */
static __always_inline bool give_send(struct xsc_assisted *wq, u32 *head, struct xsc_entry *entry,
				      const struct ibv_send_wr *wr)
{
	struct xsc_wq *sq = wq->card;
	struct xsc_queues *queues = container_of(sq, struct xsc_queues, sq);
	const struct xsc_format *format = queues->format;
	u32 last = *head;

	if (unlikely(!xsc_wq_has_room(sq, last)))
		return false;

	if (entry->route == XSC_DIRECT) {
		xsc_write_send(format, queues, last, wr);
	} else if (entry->route == XSC_STAGED) {
		const struct ibv_sge *sge = &entry->stage.sge;
		struct xsc_send_wqe wqe;

		if (!stage(wq, entry, wr))
			return false;
		wqe = xsc_begin_wr(format, queues, last, wr);
		xsc_set_sge(format, &wqe, sge->addr, sge->length, sge->lkey);
	} else {
		if (!has_room_for_pieces(sq, last, wr))
			return false;
		last = xsc_write_pieces(container_of(queues, struct xsc_qp, queues),
					xsc_begin_wr(format, queues, last, wr), last, wr->sg_list,
					wr->num_sge) - sq->stride;
	}
	xsc_send_request(sq, last)->wr_id = (uintptr_t)entry;
	*head = last + sq->stride;
	wq->fed++;
	return true;
}

static __always_inline void announce_sends(struct xsc_wq *sq, u32 head)
{
	if (head != sq->status.head) {
		xsc_set_head(sq, head);
		xsc_announce_requests(sq);
	}
}

static void feed(struct xsc_assisted *wq)
{
	u32 head = wq->card->status.head;

	while (wq->fed != wq->posted && !wq->paused && !wq->failed) {
		struct xsc_entry *entry = xsc_entry_at(wq, wq->fed);

		if (!give_send(wq, &head, entry, &entry->wr))
			break;
	}
	announce_sends(wq->card, head);
	xsc_end_feeding(wq);
}

/* With no copy of the request. It refuses nothing: xsc_append_send() takes what it leaves. */
static __always_inline bool send_at_once(struct xsc_assisted *wq, u32 *head,
					 const struct ibv_send_wr *wr)
{
	struct xsc_entry *entry;
	bool has_empty;

	if (xsc_next_entry(wq, &entry) || examine(wq, entry, wr, &has_empty) || has_empty ||
	    (entry->route == XSC_STAGED && !(wr->send_flags & IBV_SEND_INLINE) &&
	     xsc_names_dmabuf(wq->staging.pd, wr->sg_list, wr->num_sge)) ||
	    !give_send(wq, head, entry, wr))
		return false;

	if (entry->route == XSC_STAGED)
		wq->staged_bytes += xsc_stage_bytes(entry->length);
	wq->appended = wq->fed;
	wq->posted = wq->fed;
	return true;
}

static __attribute__((noinline)) int append_sends(struct xsc_assisted *wq, struct ibv_send_wr *wr,
						  struct ibv_send_wr **bad_wr)
{
	int err = 0;

	while (wr && !(err = xsc_append_send(wq, wr)))
		wr = wr->next;
	xsc_commit(wq);
	if (err)
		*bad_wr = wr;
	return err;
}

int xsc_post_assisted_send(struct ibv_qp *ibqp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	struct xsc_assisted *wq = to_xsc_qp(ibqp)->assistance.sq;
	struct xsc_mutex *mutex = &wq->assistant->cq->mutex;
	int err;

	xsc_lock(&wq->lock);
	xsc_mutex_lock(mutex);
	if (likely(xsc_is_clear(wq))) {
		u32 head = wq->card->status.head;

		while (wr && send_at_once(wq, &head, wr))
			wr = wr->next;
		announce_sends(wq->card, head);
	}
	err = unlikely(wr) ? append_sends(wq, wr, bad_wr) : 0;
	xsc_mutex_unlock(mutex);
	xsc_unlock(&wq->lock);
	return err;
}

const struct xsc_assisted_ops xsc_send_ops = {
	.feed = feed,
	.complete = xsc_finish,
	.reset = xsc_empty_assisted,
};
