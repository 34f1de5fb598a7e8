// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Assisted send queues. The card signals every request, so that its room is known at once. */
#include "assist.h"

/* Keeps a link busy while the next messages are gathered. */
#define XSC_SEND_STAGING	(4ULL << 20)

static void *inline_data(struct xsc_entry *entry)
{
	return &entry->sges[1];
}

static int take_inline(struct xsc_assisted *wq, struct xsc_entry *entry,
		       const struct ibv_send_wr *wr)
{
	u32 length = 0;

	for (int i = 0; i < wr->num_sge; i++) {
		const struct ibv_sge *sge = &wr->sg_list[i];

		if (sge->length > wq->max_inline - length)
			return EINVAL;
		memcpy(inline_data(entry) + length, (void *)(uintptr_t)sge->addr, sge->length);
		length += sge->length;
	}
	xsc_copy_sges(entry, &(struct ibv_sge){ (uintptr_t)inline_data(entry), length, 0 }, 1);
	entry->route = length > wq->card->queues->max_inline ? XSC_STAGED : XSC_DIRECT;
	return 0;
}

/* A receiver sees each WQE of a SEND or of a WRITE with immediate, so those are not split. */
static int take_sges(struct xsc_assisted *wq, struct xsc_entry *entry, const struct ibv_send_wr *wr)
{
	const struct xsc_queues *queues = wq->card->queues;

	if ((u32)wr->num_sge > wq->max_sge)
		return EINVAL;

	entry->wr.send_flags &= ~IBV_SEND_INLINE;
	xsc_copy_sges(entry, wr->sg_list, wr->num_sge);
	if (entry->length > XSC_MAX_MESSAGE ||
	    (xsc_is_atomic(queues->format, wr->opcode) &&
	     (entry->length != XSC_ATOMIC_BYTES || entry->wr.num_sge != 1)))
		return EINVAL;

	if (entry->wr.num_sge <= queues->max_sge[wr->opcode])
		entry->route = XSC_DIRECT;
	else if (wr->opcode == IBV_WR_RDMA_WRITE || wr->opcode == IBV_WR_RDMA_READ)
		entry->route = XSC_IN_PIECES;
	else
		entry->route = XSC_STAGED;
	return 0;
}

int xsc_append_send(struct xsc_assisted *wq, const struct ibv_send_wr *wr)
{
	struct xsc_entry *entry;
	int err = xsc_next_entry(wq, &entry);

	if (err)
		return err;
	if ((u32)wr->opcode >= XSC_SEND_OPS || !wq->card->queues->max_sge[wr->opcode])
		return EOPNOTSUPP;

	/* An older application's structure ends there. */
	memcpy(&entry->wr, wr, offsetofend(struct ibv_send_wr, wr));
	entry->wr.wr_id = (uintptr_t)entry;
	entry->wr_id = wr->wr_id;
	entry->signaled = wq->signal_all || wr->send_flags & IBV_SEND_SIGNALED;
	entry->wr.send_flags |= IBV_SEND_SIGNALED;
	return (xsc_is_inline(wr) ? take_inline : take_sges)(wq, entry, wr) ?:
	       xsc_append(wq, entry, max(XSC_SEND_STAGING, 2ULL * entry->length));
}

int xsc_post_assisted_send(struct ibv_qp *ibqp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	struct xsc_assisted *wq = to_xsc_qp(ibqp)->assistance.sq;
	pthread_mutex_t *mutex = &wq->assistant->cq->mutex;
	int err = 0;

	xsc_lock(&wq->lock);
	pthread_mutex_lock(mutex);
	while (wr && !(err = xsc_append_send(wq, wr)))
		wr = wr->next;
	xsc_commit(wq);
	pthread_mutex_unlock(mutex);
	xsc_unlock(&wq->lock);
	if (err)
		*bad_wr = wr;
	return err;
}

static u32 count_wqes(const struct xsc_queues *queues, const struct xsc_entry *entry)
{
	if (entry->route != XSC_IN_PIECES)
		return 1;
	return xsc_count_pieces(queues, entry->wr.opcode, entry->wr.num_sge);
}

/* Returns false if the request has to wait. */
static bool stage(struct xsc_assisted *wq, struct xsc_entry *entry)
{
	/* An earlier READ may be filling the memory that is to be copied. */
	if (entry->wr.send_flags & IBV_SEND_FENCE && wq->completed != wq->fed)
		return false;
	if (!xsc_take_stage(&wq->staging, entry->length, &entry->stage))
		return false;

	if (entry->wr.send_flags & IBV_SEND_INLINE)
		memcpy(xsc_staged(entry), inline_data(entry), entry->length);
	else if (!xsc_gather(wq->staging.pd, entry, xsc_staged(entry)))
		entry->stage.sge = xsc_forbidden_sge(entry->stage.sge);

	entry->wr.send_flags &= ~IBV_SEND_INLINE;
	entry->wr.sg_list = &entry->stage.sge;
	entry->wr.num_sge = 1;
	return true;
}

/* The request has been checked, and cannot be refused. Returns the new head. */
static u32 write_wqes(struct xsc_queues *queues, u32 head, struct xsc_entry *entry)
{
	struct xsc_qp *qp = container_of(queues, struct xsc_qp, queues);
	const struct ibv_send_wr *wr = &entry->wr;

	if (entry->route == XSC_IN_PIECES)
		return xsc_write_pieces(qp, xsc_begin_wr(queues->format, queues, head, wr), head,
					wr->sg_list, wr->num_sge);
	xsc_write_send(queues->format, queues, head, wr);
	return head + queues->sq.stride;
}

static void feed(struct xsc_assisted *wq)
{
	struct xsc_wq *sq = wq->card;
	u32 head = sq->status.head, end = xsc_wq_end(sq);

	for (; wq->fed != wq->posted && !wq->paused && !xsc_has_halted(wq); wq->fed++) {
		struct xsc_entry *entry = xsc_entry_at(wq, wq->fed);

		if (end - head < count_wqes(sq->queues, entry) * sq->stride ||
		    (entry->route == XSC_STAGED && !stage(wq, entry)))
			break;
		head = write_wqes(sq->queues, head, entry);
	}
	if (head != sq->status.head) {
		xsc_set_head(sq, head);
		xsc_announce_requests(sq);
	}
	xsc_flush_backlog(wq);
}

const struct xsc_assisted_ops xsc_send_ops = {
	.feed = feed,
	.complete = xsc_finish,
	.reset = xsc_empty_assisted,
};
