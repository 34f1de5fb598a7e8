// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A READ or a plain WRITE with more SGEs than a WQE has, as several WQEs and one completion. */
#include "post.h"

/*
 * Ends @wqe, which was begun at @head, for SGEs of a legal length. The caller is the
 * queue's poster, and has room for xsc_count_pieces() WQEs. Returns the new head.
 */
u32 xsc_split_request(struct xsc_queues *queues, struct xsc_send_wqe wqe, u32 head,
		      const struct verbs_sge *sges, u32 count)
{
	u32 most = queues->max_sge[wqe.opcode], length = 0;
	/* A fence is for the first piece alone. */
	u32 flags = le32_to_cpu(xsc_ctrl(&wqe)->flags) & XSC_CTRL_SIGNALED ?
		    VERB(SEND_SIGNALED) : 0;
	u32 rkey = le32_to_cpu(wqe.segs[1].key);
	u64 addr = le64_to_cpu(wqe.segs[1].addr), wr_id = wqe.request->wr_id;

	for (; count > most; count -= most, sges += most) {
		xsc_set_sges(queues->format, queues, &wqe, sges, most);
		xsc_ctrl(&wqe)->flags &= ~cpu_to_le32(XSC_CTRL_SIGNALED);
		wqe.request->ctrl_flags &= ~XSC_CTRL_SIGNALED;
		length += wqe.request->length;
		wqe.request->length = XSC_REQUEST_GOES_ON;

		head += queues->sq.stride;
		wqe = xsc_send_wqe_at(queues, head, wqe.opcode);
		xsc_set_remote(&wqe, rkey, addr + length);
		xsc_begin_send(queues->format, queues, &wqe, head, wr_id, flags, 0);
	}
	xsc_set_sges(queues->format, queues, &wqe, sges, count);
	wqe.request->length += length;
	return head + queues->sq.stride;
}
