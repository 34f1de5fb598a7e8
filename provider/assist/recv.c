// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Assisted receive queues. A request with too many SGEs is staged, and scattered later. */
#include "assist.h"

static int append(struct xsc_assisted *wq, const struct ibv_recv_wr *wr)
{
	struct xsc_entry *entry;
	int err;

	if (wq->srq || (u32)wr->num_sge > wq->max_sge)
		return EINVAL;
	err = xsc_next_entry(wq, &entry);
	if (err)
		return err;

	entry->wr_id = wr->wr_id;
	entry->signaled = true;
	xsc_copy_sges(entry, wr->sg_list, wr->num_sge);
	entry->route = entry->wr.num_sge > wq->card->stride ? XSC_STAGED : XSC_DIRECT;
	return xsc_append(wq, entry, UINT64_MAX);
}

static __attribute__((noinline)) int append_all(struct xsc_assisted *wq, struct ibv_recv_wr *wr,
						struct ibv_recv_wr **bad_wr)
{
	int err = 0;

	while (wr && !(err = append(wq, wr)))
		wr = wr->next;
	if (!wq->srq)
		xsc_commit(wq);
	if (err)
		*bad_wr = wr;
	return err;
}

/* For a lone request that the card takes as it is. It refuses nothing. */
static bool give_at_once(struct xsc_assisted *wq, const struct ibv_recv_wr *wr)
{
	struct xsc_entry *entry;

	if (!wr || wr->next || wr->num_sge != 1 || wq->srq || !xsc_is_clear(wq) ||
	    !xsc_card_takes_a_buffer(wq) || xsc_next_entry(wq, &entry))
		return false;

	entry->wr_id = wr->wr_id;
	entry->signaled = true;
	entry->route = XSC_DIRECT;
	xsc_give_buffer(wq, entry, wr->sg_list, 1);
	wq->appended = wq->fed;
	wq->posted = wq->fed;
	xsc_announce_requests(wq->card);
	return true;
}

int xsc_post_assisted_recv(struct ibv_qp *ibqp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	struct xsc_assisted *wq = to_xsc_qp(ibqp)->assistance.rq;
	struct xsc_mutex *mutex = &wq->assistant->cq->mutex;
	int err;

	/* No batch spans calls, so the mutex is lock enough. */
	xsc_mutex_lock(mutex);
	err = give_at_once(wq, wr) ? 0 : append_all(wq, wr, bad_wr);
	xsc_mutex_unlock(mutex);
	return err;
}

static void feed(struct xsc_assisted *wq)
{
	u32 first = wq->fed;

	while (wq->fed != wq->posted && xsc_card_takes_a_buffer(wq)) {
		struct xsc_entry *entry = xsc_entry_at(wq, wq->fed);
		struct ibv_sge sge;

		if (entry->route == XSC_DIRECT) {
			xsc_give_buffer(wq, entry, entry->sges, entry->wr.num_sge);
			continue;
		}
		if (!xsc_take_stage(&wq->staging, entry->length, &entry->stage))
			break;
		/* Only the card can tell the sender of a bad key. */
		sge = entry->stage.sge;
		if (!xsc_keys_allow(wq->staging.pd, entry->sges, entry->wr.num_sge, true))
			sge = xsc_forbidden_sge(sge);
		xsc_give_buffer(wq, entry, &sge, 1);
	}
	if (wq->fed != first)
		xsc_announce_requests(wq->card);
	xsc_end_feeding(wq);
}

/* Copies @message, which the card has completed, into @request and completes that. */
void xsc_deliver(struct xsc_assisted *wq, struct ibv_pd *pd, struct xsc_entry *request,
		 const struct xsc_entry *message)
{
	u32 length = message->wc.byte_len;

	if (request != message) {
		request->wc = message->wc;
		request->solicited = message->solicited;
	}
	if (message->wc.status != IBV_WC_SUCCESS || message->wc.opcode != IBV_WC_RECV)
		return;

	if (length > min(request->length, message->stage.sge.length))
		xsc_set_software_status(wq, request, IBV_WC_LOC_LEN_ERR);
	else if (!xsc_scatter(pd, request->sges, xsc_staged(message), length))
		xsc_set_software_status(wq, request, IBV_WC_LOC_PROT_ERR);
}

static void complete(struct xsc_assisted *wq, struct xsc_entry *entry)
{
	/* The card goes on receiving for a while after an error that only we have seen. */
	if (wq->failed)
		xsc_set_software_status(wq, entry, IBV_WC_WR_FLUSH_ERR);
	else if (entry->route == XSC_STAGED)
		xsc_deliver(wq, wq->staging.pd, entry, entry);
	xsc_finish(wq, entry);
}

const struct xsc_assisted_ops xsc_recv_ops = {
	.feed = feed,
	.complete = complete,
	.reset = xsc_empty_assisted,
};
