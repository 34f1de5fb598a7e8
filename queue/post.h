/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Writing work queue entries. The caller holds the queue's lock, and rings the
 * doorbell once afterwards. All is inlined and makes no call, so that the
 * provider gets one function for each chip, with that chip's layout folded in.
 */
#ifndef XSC_POST_H
#define XSC_POST_H

#include "queue.h"

#define XSC_ATOMIC_BYTES	8

/* Whether a running queue takes a request at @head. */
static __always_inline bool xsc_wq_has_room(const struct xsc_wq *wq, u32 head)
{
	/* Stores that depend on the answer cannot pass these reads. */
	return (u16)(head - data_race(wq->status.tail)) < data_race(wq->status.capacity);
}

/* In any state. It is 0 while the QP's state allows no posting. */
static __always_inline u32 xsc_wq_capacity(const struct xsc_wq *wq)
{
	/* The kernel sets "stopped" before it clears this. */
	return smp_load_acquire(&wq->status.capacity) ?: READ_ONCE(wq->status.stopped);
}

/* The head at which the queue is full. */
static __always_inline u32 xsc_wq_end(const struct xsc_wq *wq)
{
	u32 capacity = xsc_wq_capacity(wq);
	u32 head = wq->status.head, used = (u16)(head - xsc_read_tail(wq));

	return head + capacity - min_t(u32, used, capacity);
}

static __always_inline int xsc_refuse_full(const struct xsc_wq *wq)
{
	return xsc_wq_capacity(wq) ? REFUSAL(ENOMEM) : REFUSAL(EINVAL);
}

/* Follows a move of the head. */
static inline void xsc_announce_requests(struct xsc_wq *wq)
{
	if (unlikely(xsc_wq_is_stopped(wq)))
		xsc_flush_posted(wq);
	else
		xsc_host_ring_wq(wq);
}

#define XSC_AFTER_CTRL		(1 * sizeof(struct xsc_seg))
#define XSC_AFTER_REMOTE	(2 * sizeof(struct xsc_seg))

/* Where the data starts in a send WQE. */
static __always_inline u32 xsc_data_offset(u32 opcode)
{
	static const u8 offsets[XSC_SEND_OPS] = {
		[VERB(WR_SEND)] = XSC_AFTER_CTRL,
		[VERB(WR_SEND_WITH_IMM)] = XSC_AFTER_CTRL,
		[VERB(WR_RDMA_WRITE)] = XSC_AFTER_REMOTE,
		[VERB(WR_RDMA_WRITE_WITH_IMM)] = XSC_AFTER_REMOTE,
		[VERB(WR_RDMA_READ)] = XSC_AFTER_REMOTE,
		[VERB(WR_ATOMIC_CMP_AND_SWP)] = XSC_AFTER_REMOTE,
		[VERB(WR_ATOMIC_FETCH_AND_ADD)] = XSC_AFTER_REMOTE,
	};

	return offsets[opcode];
}

/*
 * A send WQE while it is written: the remote address first, then xsc_begin_send(),
 * any atomic operands, and last the data.
 */
struct xsc_send_wqe {
	struct xsc_seg *segs;
	struct xsc_seg *data;
	struct xsc_request *request;
	u32 opcode;
};

static __always_inline struct xsc_ctrl_seg *xsc_ctrl(const struct xsc_send_wqe *wqe)
{
	return (struct xsc_ctrl_seg *)wqe->segs;
}

static __always_inline bool xsc_is_atomic(const struct xsc_format *format, u32 opcode)
{
	return format->atomics && unlikely(opcode >= VERB(WR_ATOMIC_CMP_AND_SWP));
}

static __always_inline struct xsc_send_wqe xsc_send_wqe_at(struct xsc_queues *queues, u32 head,
							   u32 opcode)
{
	struct xsc_seg *segs = xsc_wqe(&queues->sq, head);

	return (struct xsc_send_wqe){
		.segs = segs,
		.data = (void *)segs + xsc_data_offset(opcode),
		.request = xsc_send_request(&queues->sq, head),
		.opcode = opcode,
	};
}

/* Harmless for a SEND, whose data then goes over it. */
static __always_inline void xsc_set_remote(const struct xsc_send_wqe *wqe, u32 rkey, u64 addr)
{
	wqe->segs[1].key = cpu_to_le32(rkey);
	wqe->segs[1].addr = cpu_to_le64(addr);
}

static __always_inline void xsc_clear_data(const struct xsc_queues *queues, struct xsc_seg *segs)
{
	segs[2] = (struct xsc_seg){};
	segs[3] = (struct xsc_seg){};
	/* READ_ONCE() keeps the compiler from making this a call. */
	if (unlikely(queues->used_segs > XSC_MIN_SEND_SEGS))
		for (u32 i = XSC_MIN_SEND_SEGS; i < READ_ONCE(queues->used_segs); i++)
			segs[i] = (struct xsc_seg){};
}

/* Nothing that the slot's last request left remains, once the data has been set. */
static __always_inline void xsc_begin_send(const struct xsc_format *format,
					   struct xsc_queues *queues,
					   const struct xsc_send_wqe *wqe, u32 head, u64 wr_id,
					   u32 flags, __be32 imm)
{
	u8 ctrl_flags = queues->ctrl_flags[flags & XSC_SEND_FLAGS];

	wqe->request->wr_id = wr_id;
	wqe->request->opcode = queues->wc_opcodes[wqe->opcode];
	if (XSC_DRAIN_MARKERS)
		wqe->request->ctrl_flags = ctrl_flags;
	xsc_begin_ctrl(format, xsc_ctrl(wqe), head, queues->ctrl_ops[wqe->opcode], be32_to_cpu(imm),
		       ctrl_flags);
	xsc_clear_data(queues, wqe->segs);
}

static __always_inline void xsc_set_operands(const struct xsc_send_wqe *wqe, u64 compare_add,
					     u64 swap)
{
	bool swaps = wqe->opcode == VERB(WR_ATOMIC_CMP_AND_SWP);
	__le64 *operands = (__le64 *)&wqe->segs[3];

	operands[0] = cpu_to_le64(swaps ? swap : compare_add);
	operands[1] = cpu_to_le64(swaps ? compare_add : 0);
	xsc_ctrl(wqe)->flags |= cpu_to_le32(XSC_CTRL_INLINE);
}

static __always_inline void xsc_set_length(const struct xsc_send_wqe *wqe, u32 length)
{
	xsc_ctrl(wqe)->length = cpu_to_le32(length);
	wqe->request->length = length;
}

/* Ends a WQE whose @length bytes take @segs segments. */
static __always_inline void xsc_end_send(const struct xsc_format *format,
					 const struct xsc_send_wqe *wqe, u32 length, u32 segs)
{
	struct xsc_ctrl_seg *ctrl = xsc_ctrl(wqe);
	u32 op = le32_to_cpu(ctrl->op);

	xsc_set_length(wqe, length);
	if (unlikely(!length)) {
		/* An empty message has no remote address, and the card refuses an empty READ. */
		wqe->segs[1] = (struct xsc_seg){};
		if (wqe->opcode == VERB(WR_RDMA_READ))
			op = (op & ~XSC_CTRL_OPCODE) | XSC_MSG_WRITE;
		ctrl->op = cpu_to_le32(op & ~XSC_CTRL_SEGS);
		return;
	}
	if (wqe->data != &wqe->segs[1])
		wqe->segs[1].length = xsc_seg_length(format, length);
	ctrl->op = cpu_to_le32(op + (segs - 1) * FIELD_PREP(XSC_CTRL_SEGS, 1));
}

static __always_inline bool xsc_is_usual_length(u32 length)
{
	return length - 1 < XSC_MAX_MESSAGE;
}

/* For a usual length, and any opcode but an atomic. */
static __always_inline void xsc_set_sge(const struct xsc_format *format,
					const struct xsc_send_wqe *wqe, u64 addr, u32 length,
					u32 lkey)
{
	wqe->segs[1].length = xsc_seg_length(format, length);
	xsc_set_seg(format, wqe->data, addr, length, lkey);
	xsc_set_length(wqe, length);
}

static __always_inline int xsc_set_sges(const struct xsc_format *format, struct xsc_queues *queues,
					const struct xsc_send_wqe *wqe,
					const struct verbs_sge *sge, size_t count)
{
	u32 max_sge = queues->max_sge[wqe->opcode], segs = 0;
	u64 length = 0;

	if (unlikely(count > max_sge || !max_sge))
		return max_sge ? REFUSAL(EINVAL) : REFUSAL(EOPNOTSUPP);

	for (; count; count--, sge++) {
		if (unlikely(!sge->length))
			continue;
		length += sge->length;
		xsc_set_seg(format, wqe->data + segs++, sge->addr, sge->length, sge->lkey);
	}
	if (unlikely(length > XSC_MAX_MESSAGE) ||
	    (xsc_is_atomic(format, wqe->opcode) && length != XSC_ATOMIC_BYTES))
		return REFUSAL(EINVAL);

	xsc_end_send(format, wqe, length, segs);
	/* The message of an atomic is its operands. */
	if (xsc_is_atomic(format, wqe->opcode))
		xsc_ctrl(wqe)->length = cpu_to_le32(sizeof(struct xsc_seg));
	return 0;
}

static __always_inline bool xsc_can_inline(u32 opcode)
{
	return opcode < VERB(WR_RDMA_READ);
}

static __always_inline void xsc_copy_short(void *to, const void *from, size_t bytes)
{
	size_t done = 0;

	for (; bytes - done >= 16; done += 16)
		memcpy(to + done, from + done, 16);
	if (likely(done == bytes))
		return;
	for (; bytes - done >= 4; done += 4)
		memcpy(to + done, from + done, 4);
	for (; done != bytes; done++)
		*(u8 *)(to + done) = READ_ONCE(*(const u8 *)(from + done));
}

/* Inline data is packed with no headers, and padded with zeros. @length counts from 0. */
static __always_inline int xsc_add_inline(struct xsc_queues *queues,
					  const struct xsc_send_wqe *wqe, u32 *length,
					  const void *data, size_t bytes)
{
	if (unlikely(bytes > queues->max_inline - *length))
		return REFUSAL(EINVAL);

	if (!*length)
		*wqe->data = (struct xsc_seg){};
	xsc_copy_short((void *)wqe->data + *length, data, bytes);
	*length += bytes;
	return 0;
}

static __always_inline void xsc_end_inline(const struct xsc_format *format,
					   const struct xsc_send_wqe *wqe, u32 length)
{
	if (likely(length))
		xsc_ctrl(wqe)->flags |= cpu_to_le32(XSC_CTRL_INLINE);
	xsc_end_send(format, wqe, length,
		     (length + sizeof(struct xsc_seg) - 1) / sizeof(struct xsc_seg));
}

/* For any opcode but an atomic. */
static __always_inline struct xsc_send_wqe xsc_begin_wr(const struct xsc_format *format,
							struct xsc_queues *queues, u32 head,
							const struct verbs_send_wr *wr)
{
	struct xsc_send_wqe wqe = xsc_send_wqe_at(queues, head, wr->opcode);

	if (xsc_wr_has_rdma(wr))
		xsc_set_remote(&wqe, xsc_wr_rdma(wr)->rkey, xsc_wr_rdma(wr)->remote_addr);
	xsc_begin_send(format, queues, &wqe, head, wr->wr_id, wr->send_flags, xsc_wr_imm(wr));
	return wqe;
}

static __always_inline bool xsc_is_inline(const struct verbs_send_wr *wr)
{
	return wr->send_flags & VERB(SEND_INLINE) && xsc_can_inline(wr->opcode);
}

static __always_inline int xsc_write_inline(const struct xsc_format *format,
					    struct xsc_queues *queues, u32 head,
					    const struct verbs_send_wr *wr, int count)
{
	struct xsc_send_wqe wqe = xsc_begin_wr(format, queues, head, wr);
	const struct verbs_sge *sge = wr->sg_list;
	u32 length = 0;

	for (; count > 0; count--, sge++)
		if (xsc_add_inline(queues, &wqe, &length, (void *)(uintptr_t)sge->addr,
				   sge->length))
			return REFUSAL(EINVAL);
	xsc_end_inline(format, &wqe, length);
	return 0;
}

/* The usual request has one SGE, and cannot be refused. Returns false for any other. */
static __always_inline bool xsc_write_usual(const struct xsc_format *format,
					    struct xsc_queues *queues, u32 head,
					    const struct verbs_send_wr *wr)
{
	const struct verbs_sge *sge = wr->sg_list;
	struct xsc_send_wqe wqe;
	u32 length;

	if (unlikely(wr->num_sge != 1 || wr->send_flags & VERB(SEND_INLINE) ||
		     (u32)wr->opcode > VERB(WR_RDMA_READ)))
		return false;
	length = sge->length;
	if (unlikely(!xsc_is_usual_length(length)))
		return false;

	wqe = xsc_begin_wr(format, queues, head, wr);
	xsc_set_sge(format, &wqe, sge->addr, length, sge->lkey);
	return true;
}

static __always_inline int xsc_write_send(const struct xsc_format *format,
					  struct xsc_queues *queues, u32 head,
					  const struct verbs_send_wr *wr)
{
	struct xsc_send_wqe wqe;

	if (likely(xsc_write_usual(format, queues, head, wr)))
		return 0;
	if (xsc_is_inline(wr))
		return xsc_write_inline(format, queues, head, wr, wr->num_sge);

	if ((u32)wr->opcode <= VERB(WR_RDMA_READ)) {
		wqe = xsc_begin_wr(format, queues, head, wr);
	} else if (format->atomics && (u32)wr->opcode < XSC_SEND_OPS) {
		wqe = xsc_send_wqe_at(queues, head, wr->opcode);
		xsc_set_remote(&wqe, xsc_wr_atomic(wr)->rkey, xsc_wr_atomic(wr)->remote_addr);
		xsc_begin_send(format, queues, &wqe, head, wr->wr_id, wr->send_flags, 0);
		xsc_set_operands(&wqe, xsc_wr_atomic(wr)->compare_add, xsc_wr_atomic(wr)->swap);
	} else {
		return REFUSAL(EOPNOTSUPP);
	}
	return xsc_set_sges(format, queues, &wqe, wr->sg_list, (u32)wr->num_sge);
}

static inline u32 xsc_count_pieces(const struct xsc_queues *queues, u32 opcode, u32 sges)
{
	return DIV_ROUND_UP(sges, queues->max_sge[opcode]);
}

u32 xsc_split_request(struct xsc_queues *queues, struct xsc_send_wqe wqe, u32 head,
		      const struct verbs_sge *sges, u32 count);

/* Leaves *@wr at the first request that was not posted. */
static __always_inline int xsc_post_sends(const struct xsc_format *format,
					  struct xsc_queues *queues,
					  const struct verbs_send_wr **wr)
{
	struct xsc_wq *sq = &queues->sq;
	u32 head = sq->status.head, end = xsc_wq_end(sq);
	int err = 0;

	for (; *wr; *wr = (*wr)->next, head += sq->stride) {
		err = unlikely(head == end) ? xsc_refuse_full(sq) :
					      xsc_write_send(format, queues, head, *wr);
		if (unlikely(err))
			break;
	}
	xsc_set_head(sq, head);
	return err;
}

static __always_inline void xsc_set_recv_seg(const struct xsc_format *format, struct xsc_seg *seg,
					     const struct verbs_sge *sge)
{
	/* The length field has 31 bits, which is more than any message needs. */
	if (sge && sge->length)
		xsc_set_seg(format, seg, sge->addr, min_t(u32, sge->length, INT_MAX), sge->lkey);
	else
		*seg = (struct xsc_seg){};
}

/* For a queue with room, and no more SGEs than its WQEs have. */
static __always_inline void xsc_write_recv(const struct xsc_format *format, struct xsc_wq *rq,
					   u64 wr_id, const struct verbs_sge *sges, u32 count)
{
	u32 head = rq->status.head;

	for (u32 i = 0; i < rq->stride; i++)
		xsc_set_recv_seg(format, xsc_wqe(rq, head) + i, i < count ? &sges[i] : NULL);
	*xsc_recv_wr_id(rq, head) = wr_id;
	xsc_set_head(rq, head + rq->stride);
}

/* Leaves *@wr at the first request that was not posted. */
static __always_inline int xsc_post_recvs(const struct xsc_format *format, struct xsc_wq *rq,
					  const struct verbs_recv_wr **wr)
{
	u32 end = xsc_wq_end(rq);

	for (; *wr; *wr = (*wr)->next) {
		if (unlikely((u32)(*wr)->num_sge > rq->stride))
			return REFUSAL(EINVAL);
		if (unlikely(rq->status.head == end))
			return xsc_refuse_full(rq);
		xsc_write_recv(format, rq, (*wr)->wr_id, (*wr)->sg_list, (*wr)->num_sge);
	}
	return 0;
}

#endif
