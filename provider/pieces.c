// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The provider's use of queue/pieces.c. The caller is the queue's poster.
 *
 * A READ has one SGE even where other requests have more. A QP with that many needs
 * no other assistance: its buffer has room for all the pieces of all its requests.
 */
#include "assist/assist.h"

/* As xsc_split_request(), with the keys checked first. */
u32 xsc_write_pieces(struct xsc_qp *qp, struct xsc_send_wqe wqe, u32 head,
		     const struct ibv_sge *sges, u32 count)
{
	struct ibv_sge forbidden;

	/* Let the card fail the request, and so at the right time, but with no piece sent. */
	if (!xsc_keys_allow(qp->vqp.qp.pd, sges, count, wqe.opcode == IBV_WR_RDMA_READ)) {
		forbidden = xsc_forbidden_sge(*sges);
		sges = &forbidden;
		count = 1;
	}
	return xsc_split_request(&qp->queues, wqe, head, sges, count);
}

/* For a QP that is not assisted. Ends the READ in @wqe, and moves *@head past it. */
int xsc_split_read(struct xsc_qp *qp, const struct xsc_send_wqe *wqe, u32 *head,
		   const struct ibv_sge *sges, size_t count)
{
	struct ibv_sge kept[XSC_MAX_SGE];
	u32 kept_count;

	if (count > qp->assistance.cap.max_send_sge ||
	    xsc_drop_empty_sges(kept, &kept_count, sges, count) > XSC_MAX_MESSAGE)
		return EINVAL;

	*head = xsc_write_pieces(qp, *wqe, *head, kept, kept_count);
	qp->has_split = true;
	return 0;
}

static u32 count_extra_segs(const struct xsc_wq *sq, u32 from, u32 to)
{
	u32 extra = 0;

	for (; from != to; from += sq->stride)
		extra += xsc_request_goes_on(sq, from) ? sq->stride : 0;
	return extra;
}

/*
 * As xsc_wq_end(), which takes every WQE for a request. The count of the others is
 * brought up to date here, so that requests in one piece need not keep it.
 */
u32 xsc_end_among_pieces(struct xsc_qp *qp)
{
	const struct xsc_wq *sq = &qp->queues.sq;
	u32 capacity = xsc_wq_capacity(sq), head = sq->status.head;
	u32 tail = head - (u16)(head - xsc_read_tail(sq));
	struct xsc_extra_segs *extra = &qp->extra;

	/* The WQEs that were counted have been written over. */
	if (head - extra->tail > sq->mask)
		*extra = (struct xsc_extra_segs){ .tail = tail, .head = tail };

	extra->count += count_extra_segs(sq, extra->head, head) -
			count_extra_segs(sq, extra->tail, tail);
	extra->tail = tail;
	extra->head = head;
	return capacity ? tail + capacity + extra->count : head;
}

/* Goes on where xsc_post_sends() has stopped. Leaves *@wr at the first that was not posted. */
int xsc_post_sends_in_pieces(struct xsc_qp *qp, const struct ibv_send_wr **wr)
{
	struct xsc_queues *queues = &qp->queues;
	struct xsc_wq *sq = &queues->sq;
	u32 head = sq->status.head, end = xsc_end_among_pieces(qp);
	int err = 0;

	for (; *wr; *wr = (*wr)->next) {
		u32 next = head;

		if (head == end) {
			err = xsc_refuse_full(sq);
		} else if ((*wr)->opcode == IBV_WR_RDMA_READ) {
			struct xsc_send_wqe wqe = xsc_begin_wr(queues->format, queues, head, *wr);

			err = xsc_split_read(qp, &wqe, &next, (*wr)->sg_list, (u32)(*wr)->num_sge);
		} else {
			err = xsc_write_send(queues->format, queues, head, *wr);
			next += sq->stride;
		}
		if (err)
			break;
		end += next - head - sq->stride;
		head = next;
	}
	xsc_set_head(sq, head);
	return err;
}
