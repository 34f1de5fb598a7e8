/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Writing work queue entries. The caller holds the queue's lock, and rings the
 * doorbell once afterwards.
 */
#ifndef XSC_POST_H
#define XSC_POST_H

#include "queue.h"

#define XSC_ATOMIC_BYTES	8

static __always_inline int xsc_refuse_full(const struct xsc_wq *wq)
{
	return wq->state == XSC_WQ_CLOSED ? REFUSAL(EINVAL) : REFUSAL(ENOMEM);
}

/* A send WQE that lacks only its data. */
struct xsc_draft {
	struct xsc_seg *wqe;
	struct xsc_seg *data;
	struct xsc_request *request;
	u32 opcode;
};

static __always_inline bool xsc_is_atomic(const struct xsc_format *format, u32 opcode)
{
	return format->atomics && unlikely(opcode >= VERB(WR_ATOMIC_CMP_AND_SWP));
}

static __always_inline void xsc_take_slot(struct xsc_queues *queues, u32 head,
					  struct xsc_draft *draft)
{
	draft->wqe = xsc_wqe(&queues->sq, head);
	draft->request = xsc_send_request(&queues->sq, head);
}

static __always_inline void xsc_clear_wide_wqe(struct xsc_queues *queues, struct xsc_seg *wqe)
{
	/* READ_ONCE() keeps the compiler from making this a call, which needs a stack frame. */
	for (u32 i = XSC_MIN_SEND_SEGS; i < READ_ONCE(queues->used_segs); i++)
		wqe[i] = (struct xsc_seg){};
}

/*
 * The remote address is written whatever the opcode, to save a branch: the data
 * of a SEND goes over it. Nothing that the slot's last request left remains.
 */
static __always_inline void xsc_begin_send(const struct xsc_format *format,
					   struct xsc_queues *queues, u32 head,
					   const struct xsc_send *send, struct xsc_draft *draft)
{
	const struct xsc_send_op *op = xsc_send_op(send->opcode);
	u32 flags = queues->ctrl_flags[send->flags & XSC_SEND_FLAGS];
	struct xsc_seg *wqe = draft->wqe;

	draft->opcode = send->opcode;
	draft->data = (void *)wqe + op->data_offset;
	draft->request->wr_id = send->wr_id;
	draft->request->opcode = op->wc_opcode;

	wqe[1].key = cpu_to_le32(send->rkey);
	wqe[1].addr = cpu_to_le64(send->remote_addr);
	wqe[2] = (struct xsc_seg){};
	wqe[3] = (struct xsc_seg){};
	if (unlikely(queues->used_segs > XSC_MIN_SEND_SEGS))
		xsc_clear_wide_wqe(queues, wqe);

	if (xsc_is_atomic(format, send->opcode)) {
		bool swap = send->opcode == VERB(WR_ATOMIC_CMP_AND_SWP);
		__le64 *operands = (__le64 *)&wqe[3];

		operands[0] = cpu_to_le64(swap ? send->swap : send->compare_add);
		operands[1] = cpu_to_le64(swap ? send->compare_add : 0);
		flags |= XSC_CTRL_INLINE;
	}
	xsc_begin_ctrl(format, (struct xsc_ctrl_seg *)wqe, head, queues->ctrl_ops[send->opcode],
		       be32_to_cpu(send->imm), flags);
}

static __always_inline struct xsc_ctrl_seg *xsc_ctrl(const struct xsc_draft *draft)
{
	return (struct xsc_ctrl_seg *)draft->wqe;
}

static __always_inline void xsc_set_length(const struct xsc_draft *draft, u32 length)
{
	xsc_ctrl(draft)->length = cpu_to_le32(length);
	draft->request->length = length;
}

static __always_inline bool xsc_is_plain_length(u32 length)
{
	return length - 1 < XSC_MAX_MESSAGE;
}

static __always_inline void xsc_count_segs(const struct xsc_draft *draft, u32 more)
{
	struct xsc_ctrl_seg *ctrl = xsc_ctrl(draft);

	ctrl->op = cpu_to_le32(le32_to_cpu(ctrl->op) + more * FIELD_PREP(XSC_CTRL_SEGS, 1));
}

/* The usual ending: @count SGEs, none empty, of anything but an atomic. */
static __always_inline void xsc_end_plain(const struct xsc_format *format,
					  const struct xsc_draft *draft,
					  const struct verbs_sge *sge, u32 count, u32 length)
{
	draft->wqe[1].length = xsc_seg_length(format, length);
	for (u32 i = 0; i < count; i++)
		xsc_set_seg(format, draft->data + i, sge[i].addr,
			    count > 1 ? sge[i].length : length, sge[i].lkey);
	if (count > 1)
		xsc_count_segs(draft, count - 1);
	xsc_set_length(draft, length);
}

/* An empty message has no remote address, and the card refuses an empty READ. */
static __always_inline void xsc_end_empty(const struct xsc_draft *draft)
{
	u32 op = le32_to_cpu(xsc_ctrl(draft)->op) & ~XSC_CTRL_SEGS;

	if (draft->opcode == VERB(WR_RDMA_READ))
		op = (op & ~XSC_CTRL_OPCODE) | XSC_MSG_WRITE;
	xsc_ctrl(draft)->op = cpu_to_le32(op);
	draft->wqe[1] = (struct xsc_seg){};
	xsc_set_length(draft, 0);
}

static __always_inline void xsc_end_segs(const struct xsc_format *format,
					 const struct xsc_draft *draft, u32 length, u32 segs)
{
	if (draft->data != &draft->wqe[1])
		draft->wqe[1].length = xsc_seg_length(format, length);
	xsc_count_segs(draft, segs - 1);
	xsc_set_length(draft, length);
}

static __always_inline int xsc_end_sges(const struct xsc_format *format, struct xsc_queues *queues,
					const struct xsc_draft *draft,
					const struct verbs_sge *sge, size_t count)
{
	u32 max_sge = queues->max_sge[draft->opcode], segs = 0;
	u64 length = 0;

	if (unlikely(count > max_sge || !max_sge))
		return max_sge ? REFUSAL(EINVAL) : REFUSAL(EOPNOTSUPP);

	for (; count; count--, sge++) {
		if (unlikely(!sge->length))
			continue;
		length += sge->length;
		xsc_set_seg(format, draft->data + segs++, sge->addr, sge->length, sge->lkey);
	}
	if (unlikely(length > XSC_MAX_MESSAGE) ||
	    (xsc_is_atomic(format, draft->opcode) && length != XSC_ATOMIC_BYTES))
		return REFUSAL(EINVAL);

	if (likely(length))
		xsc_end_segs(format, draft, length, segs);
	else
		xsc_end_empty(draft);
	/* The message of an atomic is its operands. */
	if (xsc_is_atomic(format, draft->opcode))
		xsc_ctrl(draft)->length = cpu_to_le32(sizeof(struct xsc_seg));
	return 0;
}

static __always_inline bool xsc_can_inline(u32 opcode)
{
	return opcode < VERB(WR_RDMA_READ);
}

/* Inline data is packed with no headers, and padded with zeros. @length counts from 0. */
static __always_inline int xsc_add_inline(struct xsc_queues *queues, const struct xsc_draft *draft,
					  u32 *length, const void *data, size_t bytes)
{
	size_t whole = bytes - bytes % sizeof(struct xsc_seg), done;
	void *to = (void *)draft->data + *length;

	if (unlikely(bytes > queues->max_inline - *length))
		return REFUSAL(EINVAL);

	if (!*length)
		*draft->data = (struct xsc_seg){};
	*length += bytes;
	/* Whole segments are too short to be worth a call. */
	for (done = 0; done != whole; done += sizeof(struct xsc_seg))
		memcpy(to + done, data + done, sizeof(struct xsc_seg));
	if (unlikely(done != bytes))
		memcpy(to + done, data + done, bytes - done);
	return 0;
}

static __always_inline void xsc_end_inline(const struct xsc_format *format,
					   const struct xsc_draft *draft, u32 length)
{
	if (unlikely(!length)) {
		xsc_end_empty(draft);
		return;
	}
	xsc_ctrl(draft)->flags |= cpu_to_le32(XSC_CTRL_INLINE);
	xsc_end_segs(format, draft, length,
		     (length + sizeof(struct xsc_seg) - 1) / sizeof(struct xsc_seg));
}

static __always_inline void xsc_begin_wr(const struct xsc_format *format,
					 struct xsc_queues *queues, u32 head,
					 const struct verbs_send_wr *wr, bool atomics,
					 struct xsc_draft *draft)
{
	struct xsc_send send = {
		.wr_id = wr->wr_id,
		.flags = wr->send_flags,
		.opcode = wr->opcode,
	};

	xsc_host_read_send(&send, wr, atomics);
	xsc_take_slot(queues, head, draft);
	xsc_begin_send(format, queues, head, &send, draft);
}

/*
 * Writes a request of @count SGEs, 1 or 2, without a loop or a call. For any
 * other, or one that is unusual in some way, does nothing and returns false.
 */
static __always_inline bool xsc_write_plain(const struct xsc_format *format,
					    struct xsc_queues *queues, u32 head,
					    const struct verbs_send_wr *wr, int count)
{
	u32 last_opcode = count == 1 ? VERB(WR_RDMA_READ) : VERB(WR_RDMA_READ) - 1;
	const struct verbs_sge *sge = wr->sg_list;
	struct xsc_draft draft;
	u64 length;

	if (unlikely(count > format->max_send_sge || wr->num_sge != count ||
		     wr->send_flags & VERB(SEND_INLINE) || (u32)wr->opcode > last_opcode))
		return false;

	length = (u64)sge[0].length + (count == 1 ? 0 : sge[1].length);
	if (unlikely(count == 1 ? !xsc_is_plain_length(length) :
				  !sge[0].length || !sge[1].length || length > XSC_MAX_MESSAGE))
		return false;

	xsc_begin_wr(format, queues, head, wr, false, &draft);
	xsc_end_plain(format, &draft, sge, count, length);
	return true;
}

static __always_inline int xsc_write_inline(const struct xsc_format *format,
					    struct xsc_queues *queues, u32 head,
					    const struct verbs_send_wr *wr, int count)
{
	const struct verbs_sge *sge = wr->sg_list;
	struct xsc_draft draft;
	u32 length = 0;

	xsc_begin_wr(format, queues, head, wr, false, &draft);
	for (int i = 0; i < count; i++)
		if (xsc_add_inline(queues, &draft, &length, (void *)(uintptr_t)sge[i].addr,
				   sge[i].length))
			return REFUSAL(EINVAL);
	xsc_end_inline(format, &draft, length);
	return 0;
}

static __always_inline bool xsc_is_inline(const struct verbs_send_wr *wr)
{
	return wr->send_flags & VERB(SEND_INLINE) && xsc_can_inline(wr->opcode);
}

static __always_inline int xsc_write_send(const struct xsc_format *format,
					  struct xsc_queues *queues, u32 head,
					  const struct verbs_send_wr *wr)
{
	struct xsc_draft draft;

	if (unlikely(xsc_wq_is_full(&queues->sq, head)))
		return xsc_refuse_full(&queues->sq);
	if (likely(xsc_write_plain(format, queues, head, wr, 1)) ||
	    xsc_write_plain(format, queues, head, wr, 2))
		return 0;
	if (xsc_is_inline(wr))
		return xsc_write_inline(format, queues, head, wr, wr->num_sge);
	if ((u32)wr->opcode >= XSC_SEND_OPS)
		return REFUSAL(EOPNOTSUPP);

	xsc_begin_wr(format, queues, head, wr, format->atomics, &draft);
	return xsc_end_sges(format, queues, &draft, wr->sg_list, (u32)wr->num_sge);
}

/* Leaves *@wr at the first request that was not posted. */
static __always_inline int xsc_post_sends(const struct xsc_format *format,
					  struct xsc_queues *queues,
					  const struct verbs_send_wr **wr)
{
	u32 head = queues->sq.head;
	int err = 0;

	for (; *wr; *wr = (*wr)->next) {
		err = xsc_write_send(format, queues, head, *wr);
		if (unlikely(err))
			break;
		head += queues->sq.stride;
	}
	xsc_wq_publish(&queues->sq, head);
	return err;
}

/* The length field has 31 bits, which is more than any message needs. */
static __always_inline void xsc_set_recv_seg(const struct xsc_format *format, struct xsc_seg *seg,
					     const struct verbs_sge *sge)
{
	xsc_set_seg(format, seg, sge->addr, min_t(u32, sge->length, INT_MAX), sge->lkey);
}

/* Leaves *@wr at the first request that was not posted. */
static __always_inline int xsc_post_recvs(const struct xsc_format *format, struct xsc_wq *rq,
					  const struct verbs_recv_wr **wr)
{
	u32 head = rq->head;
	int err = 0;

	for (; *wr; *wr = (*wr)->next) {
		const struct verbs_sge *sge = (*wr)->sg_list;
		u32 count = (*wr)->num_sge;

		if (unlikely(xsc_wq_is_full(rq, head) || count > rq->stride)) {
			err = count > rq->stride ? REFUSAL(EINVAL) : xsc_refuse_full(rq);
			break;
		}
		for (u32 i = 0; i < rq->stride; i++) {
			if (i < count && sge[i].length)
				xsc_set_recv_seg(format, xsc_wqe(rq, head) + i, &sge[i]);
			else
				xsc_wqe(rq, head)[i] = (struct xsc_seg){};
		}
		xsc_recv_request(rq, head)->wr_id = (*wr)->wr_id;
		head += rq->stride;
	}
	xsc_wq_publish(rq, head);
	return err;
}

#endif
