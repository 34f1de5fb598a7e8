// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A READ or a plain WRITE with more SGEs than a WQE has, as several WQEs and one completion. */
#include "post.h"

/* Gives a WQE that has been begun, with its remote address, the next @count SGEs. */
static __always_inline u32 xsc_fill_piece(const struct xsc_format *format, struct xsc_seg *segs,
					  const struct verbs_sge *sges, u32 count)
{
	struct xsc_ctrl_seg *ctrl = (struct xsc_ctrl_seg *)segs;
	u32 length = 0;

	for (u32 i = 0; i < count; i++) {
		length += sges[i].length;
		xsc_set_seg(format, &segs[2 + i], sges[i].addr, sges[i].length, sges[i].lkey);
	}
	segs[1].length = xsc_seg_length(format, length);
	ctrl->length = cpu_to_le32(length);
	ctrl->op = cpu_to_le32(le32_to_cpu(ctrl->op) + FIELD_PREP(XSC_CTRL_SEGS, count - 1));
	return length;
}

/* Only the last piece may be signalled, and only the first is fenced. */
static __always_inline u32 xsc_split_as(const struct xsc_format *format, struct xsc_queues *queues,
					struct xsc_send_wqe wqe, u32 head,
					const struct verbs_sge *sges, u32 count, u32 most)
{
	__le32 signaled = xsc_ctrl(&wqe)->flags & cpu_to_le32(XSC_CTRL_SIGNALED);
	u32 op = queues->ctrl_ops[wqe.opcode], rkey = le32_to_cpu(wqe.segs[1].key), length = 0;
	u64 addr = le64_to_cpu(wqe.segs[1].addr);
	struct xsc_request whole = *wqe.request;

	xsc_ctrl(&wqe)->flags &= ~signaled;
	for (; count > most; count -= most, sges += most) {
		length += xsc_fill_piece(format, wqe.segs, sges, most);
		*wqe.request = (struct xsc_request){ .length = XSC_REQUEST_GOES_ON };

		head += queues->sq.stride;
		wqe = xsc_send_wqe_at(queues, head, wqe.opcode);
		xsc_set_remote(&wqe, rkey, addr + length);
		xsc_begin_ctrl(format, xsc_ctrl(&wqe), head, op, 0, 0);
		xsc_clear_data(queues, wqe.segs);
	}
	whole.length = length + xsc_fill_piece(format, wqe.segs, sges, count);
	*wqe.request = whole;
	xsc_ctrl(&wqe)->flags |= signaled;
	return head + queues->sq.stride;
}

/*
 * Ends @wqe, which was begun at @head, for SGEs of a legal length of which none is empty.
 * The caller is the queue's poster, and has room for xsc_count_pieces() WQEs. Returns the
 * new head.
 */
u32 xsc_split_request(struct xsc_queues *queues, struct xsc_send_wqe wqe, u32 head,
		      const struct verbs_sge *sges, u32 count)
{
	const struct xsc_format *format = queues->format;
	u32 most = queues->max_sge[wqe.opcode];

	if (unlikely(!count)) {
		xsc_end_send(format, &wqe, 0, 0);
		return head + queues->sq.stride;
	}

	/* Compiled apart for the chips as they are shipped, which halves the cost. */
	if (!format->diamond_cqe && most == 2)
		return xsc_split_as(xsc_format_of(XSC_ANDES), queues, wqe, head, sges, count, 2);
	if (most == 1)
		return xsc_split_as(format, queues, wqe, head, sges, count, 1);
	return xsc_split_as(format, queues, wqe, head, sges, count, most);
}
