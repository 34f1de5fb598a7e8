/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Writing work queue entries. The caller holds the queue's lock, and rings the
 * doorbell once afterwards. Errors are positive, as user space returns them.
 */
#ifndef XSC_POST_H
#define XSC_POST_H

#include "queue.h"

#define XSC_ATOMIC_BYTES	8

static __always_inline int xsc_refuse_full(const struct xsc_wq *wq)
{
	return wq->state == XSC_WQ_CLOSED ? EINVAL : ENOMEM;
}

/* A send WQE on its way to completion. */
struct xsc_draft {
	struct xsc_seg *wqe;
	struct xsc_seg *seg;	/* the first that is still free */
	const struct xsc_send_op *op;
	u64 length;
};

static __always_inline int xsc_begin_send(struct xsc_queues *queues, u32 head, u32 opcode,
					  struct xsc_draft *draft)
{
	struct xsc_seg *wqe;

	if (unlikely(xsc_wq_is_full(&queues->sq, head)))
		return xsc_refuse_full(&queues->sq);

	/* Nothing that the slot's last request left may reach the card. */
	wqe = xsc_wqe(&queues->sq, head);
	for (u32 i = 1; i < XSC_MIN_SEND_SEGS; i++)
		wqe[i] = (struct xsc_seg){};
	if (unlikely(queues->used_segs > XSC_MIN_SEND_SEGS))
		for (u32 i = XSC_MIN_SEND_SEGS; i < READ_ONCE(queues->used_segs); i++)
			wqe[i] = (struct xsc_seg){};

	draft->wqe = wqe;
	draft->op = &queues->ops[opcode];
	draft->seg = wqe + draft->op->first_data_seg;
	draft->length = 0;
	return 0;
}

static __always_inline int xsc_add_sges(const struct xsc_format *format, struct xsc_draft *draft,
					const struct VERB_TYPE(sge) *sge, size_t count)
{
	if (unlikely(count >= draft->op->sge_bound))
		return draft->op->sge_bound ? EINVAL : EOPNOTSUPP;

	for (; count; count--, sge++) {
		u32 length = sge->length;

		if (unlikely(!length))
			continue;
		xsc_set_seg(format, draft->seg++, sge->addr, length, sge->lkey);
		draft->length += length;
	}
	return unlikely(draft->length > XSC_MAX_MESSAGE) ? EINVAL : 0;
}

/* Inline data is packed from the first data segment on, with no headers. */
static __always_inline int xsc_add_inline(struct xsc_queues *queues, struct xsc_draft *draft,
					  const void *data, size_t length)
{
	if (unlikely(length > queues->max_inline - draft->length))
		return EINVAL;

	memcpy((void *)draft->seg + draft->length, data, length);
	draft->length += length;
	return 0;
}

static __always_inline bool xsc_can_inline(u32 opcode)
{
	return opcode < VERB(WR_RDMA_READ);
}

static __always_inline int xsc_finish_send(const struct xsc_format *format,
					   struct xsc_queues *queues, u32 head,
					   const struct xsc_send *send, struct xsc_draft *draft,
					   bool inlined)
{
	u32 flags = queues->ctrl_flags[send->flags & XSC_SEND_FLAGS];
	struct xsc_request *request = xsc_request(&queues->sq, head);
	const struct xsc_send_op *op = draft->op;
	struct xsc_seg *wqe = draft->wqe;
	u32 length = draft->length;
	u32 ctrl = op->ctrl;

	request->wr_id = send->wr_id;
	request->opcode = op->wc_opcode;
	request->length = length;

	if (inlined) {
		draft->seg += (length + sizeof(struct xsc_seg) - 1) / sizeof(struct xsc_seg);
		flags |= XSC_CTRL_INLINE;
	}
	if (op->first_data_seg > 1)
		xsc_set_seg(format, wqe + 1, send->remote_addr, length, send->rkey);

	if (format->atomics && unlikely(send->opcode >= VERB(WR_ATOMIC_CMP_AND_SWP))) {
		bool swap = send->opcode == VERB(WR_ATOMIC_CMP_AND_SWP);
		__le64 *operands = (__le64 *)draft->seg++;

		if (length != XSC_ATOMIC_BYTES)
			return EINVAL;
		operands[0] = cpu_to_le64(swap ? send->swap : send->compare_add);
		operands[1] = cpu_to_le64(swap ? send->compare_add : 0);
		length = sizeof(struct xsc_seg);
		flags |= XSC_CTRL_INLINE;
	} else if (unlikely(!length)) {
		/* An empty message has no remote address, and the card refuses an empty READ. */
		wqe[1] = (struct xsc_seg){};
		draft->seg = wqe + 1;
		flags &= ~XSC_CTRL_INLINE;
		if (ctrl == XSC_MSG_READ)
			ctrl = XSC_MSG_WRITE;
	}

	ctrl |= FIELD_PREP(XSC_CTRL_SEGS, draft->seg - wqe - 1);
	xsc_set_ctrl(format, (struct xsc_ctrl_seg *)wqe, head, ctrl, length,
		     be32_to_cpu(send->imm), flags);
	return 0;
}

static __always_inline int xsc_write_send(const struct xsc_format *format,
					  struct xsc_queues *queues, u32 head,
					  const struct VERB_TYPE(send_wr) *wr)
{
	u32 opcode = wr->opcode, flags = wr->send_flags;
	bool inlined = flags & VERB(SEND_INLINE) && xsc_can_inline(opcode);
	struct xsc_draft draft;
	struct xsc_send send;
	int err;

	if (unlikely(opcode >= XSC_SEND_OPS))
		return EOPNOTSUPP;
	err = xsc_begin_send(queues, head, opcode, &draft);
	if (unlikely(err))
		return err;

	if (inlined) {
		for (int i = 0; i < wr->num_sge && !err; i++)
			err = xsc_add_inline(queues, &draft, (void *)(uintptr_t)wr->sg_list[i].addr,
					     wr->sg_list[i].length);
	} else {
		err = xsc_add_sges(format, &draft, wr->sg_list, (u32)wr->num_sge);
	}
	if (unlikely(err))
		return err;

	send = (struct xsc_send){ .wr_id = wr->wr_id, .flags = flags, .opcode = opcode };
	xsc_host_read_send(&send, wr, format->atomics);
	return xsc_finish_send(format, queues, head, &send, &draft, inlined);
}

/* Leaves *@wr at the first request that was not posted. */
static __always_inline int xsc_post_sends(const struct xsc_format *format,
					  struct xsc_queues *queues,
					  const struct VERB_TYPE(send_wr) **wr)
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

/* No message is longer than the limit, and the length field is too narrow for every SGE. */
static __always_inline void xsc_set_recv_seg(const struct xsc_format *format, struct xsc_seg *seg,
					     const struct VERB_TYPE(sge) *sge)
{
	xsc_set_seg(format, seg, sge->addr, min(sge->length, XSC_MAX_MESSAGE), sge->lkey);
}

/* Leaves *@wr at the first request that was not posted. */
static __always_inline int xsc_post_recvs(const struct xsc_format *format, struct xsc_wq *rq,
					  const struct VERB_TYPE(recv_wr) **wr)
{
	u32 head = rq->head;
	int err = 0;

	for (; *wr; *wr = (*wr)->next) {
		const struct VERB_TYPE(sge) *sge = (*wr)->sg_list;
		u32 count = (*wr)->num_sge;

		if (unlikely(xsc_wq_is_full(rq, head) || count > rq->stride)) {
			err = count > rq->stride ? EINVAL : xsc_refuse_full(rq);
			break;
		}
		for (u32 i = 0; i < rq->stride; i++) {
			if (i < count && sge[i].length)
				xsc_set_recv_seg(format, xsc_wqe(rq, head) + i, &sge[i]);
			else
				xsc_wqe(rq, head)[i] = (struct xsc_seg){};
		}
		xsc_request(rq, head)->wr_id = (*wr)->wr_id;
		head += rq->stride;
	}
	xsc_wq_publish(rq, head);
	return err;
}

#endif
