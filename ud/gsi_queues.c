// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Filling and emptying QP1's queues: posts, polls, and the MADs that arrive. */
#include "gsi.h"

void xsc_gsi_kick(struct xsc_gsi *gsi)
{
	queue_work(to_xsc_dev(gsi->qp->ibqp.device)->wq, &gsi->work);
}

/* @message is the GRH and the payload. Does not sleep. */
void xsc_gsi_receive(struct xsc_gsi *gsi, const struct xsc_datagram *parsed, const void *message)
{
	struct gsi_mad *mad;

	guard(spinlock_irqsave)(&gsi->lock);
	if (parsed->transport.length != IB_MGMT_MAD_SIZE || parsed->transport.with_imm) {
		xsc_ud_count(gsi->port, XSC_COUNTER_ud_rx_malformed);
	} else if (parsed->transport.qkey != IB_QP1_QKEY) {
		xsc_ud_count(gsi->port, XSC_COUNTER_ud_rx_bad_qkey);
	} else if (gsi->arrived - gsi->delivered == XSC_GSI_INBOX) {
		xsc_ud_count(gsi->port, XSC_COUNTER_ud_rx_no_buffer);
	} else {
		mad = &gsi->memory->inbox[gsi->arrived++ % XSC_GSI_INBOX];
		mad->parsed = *parsed;
		memcpy(mad->message, message, sizeof(mad->message));
		xsc_gsi_kick(gsi);
	}
}

static struct gsi_request *gsi_append(struct xsc_gsi *gsi, struct gsi_queue *queue, u64 wr_id,
				      enum ib_wc_opcode opcode, const struct ib_sge *sges,
				      int count)
{
	u32 capacity = gsi->state == IB_QPS_ERR ? queue->depth + 1 : queue->depth;
	struct gsi_request *request = gsi_request_at(queue, queue->posted);

	if (queue->posted - queue->polled == capacity)
		return NULL;

	*request = (struct gsi_request){
		.wc = { .wr_id = wr_id, .opcode = opcode, .qp = &gsi->qp->ibqp },
		.signaled = true,
	};
	for (int i = 0; i < count; i++)
		if (sges[i].length)
			request->sges[request->sge_count++] = sges[i];
	queue->posted++;
	xsc_gsi_kick(gsi);
	return request;
}

/* In the error state a request is only flushed, so it need not be a datagram. */
static int gsi_append_flush(struct xsc_gsi *gsi, struct gsi_queue *queue, u64 wr_id,
			    enum ib_wc_opcode opcode)
{
	return gsi_append(gsi, queue, wr_id, opcode, NULL, 0) ? 0 : -ENOMEM;
}

static bool is_one_mad(const struct ib_send_wr *wr)
{
	u64 length = 0;

	if (wr->opcode != IB_WR_SEND || wr->send_flags & IB_SEND_INLINE ||
	    wr->num_sge > XSC_GSI_MAX_SGE)
		return false;
	for (int i = 0; i < wr->num_sge; i++)
		length += wr->sg_list[i].length;
	return length == IB_MGMT_MAD_SIZE;
}

static int gsi_append_send(struct xsc_gsi *gsi, const struct ib_send_wr *wr)
{
	const struct ib_ud_wr *ud = ud_wr(wr);
	struct gsi_request *request;

	if (gsi->state == IB_QPS_ERR)
		return gsi_append_flush(gsi, &gsi->sq, wr->wr_id, IB_WC_SEND);
	if (gsi->state < IB_QPS_RTS || !is_one_mad(wr))
		return -EINVAL;
	request = gsi_append(gsi, &gsi->sq, wr->wr_id, IB_WC_SEND, wr->sg_list, wr->num_sge);
	if (!request)
		return -ENOMEM;

	request->signaled = gsi->qp->signal_all || wr->send_flags & IB_SEND_SIGNALED;
	request->path = to_xsc_ah(ud->ah)->path;
	request->transport = (struct xsc_transport){
		.dest_qpn = ud->remote_qpn,
		.source_qpn = 1,
		.qkey = xsc_ud_qkey(ud->remote_qkey, IB_QP1_QKEY),
		.length = IB_MGMT_MAD_SIZE,
		.solicited = wr->send_flags & IB_SEND_SOLICITED,
	};
	return 0;
}

static int gsi_append_recv(struct xsc_gsi *gsi, const struct ib_recv_wr *wr)
{
	if (gsi->state == IB_QPS_ERR)
		return gsi_append_flush(gsi, &gsi->rq, wr->wr_id, IB_WC_RECV);
	if (gsi->state == IB_QPS_RESET || wr->num_sge != 1 ||
	    wr->sg_list->length < sizeof(struct ib_grh) + IB_MGMT_MAD_SIZE)
		return -EINVAL;
	return gsi_append(gsi, &gsi->rq, wr->wr_id, IB_WC_RECV, wr->sg_list, 1) ? 0 : -ENOMEM;
}

/* Leaves *@wr at the first request that was not posted. */
int xsc_gsi_post_send(struct xsc_gsi *gsi, const struct ib_send_wr **wr)
{
	guard(spinlock_irqsave)(&gsi->lock);
	for (; *wr; *wr = (*wr)->next) {
		int err = gsi_append_send(gsi, *wr);

		if (err)
			return err;
	}
	return 0;
}

int xsc_gsi_post_recv(struct xsc_gsi *gsi, const struct ib_recv_wr **wr)
{
	guard(spinlock_irqsave)(&gsi->lock);
	for (; *wr; *wr = (*wr)->next) {
		int err = gsi_append_recv(gsi, *wr);

		if (err)
			return err;
	}
	return 0;
}

static bool gsi_queue_has_wcs(const struct gsi_queue *queue, struct ib_cq *ibcq)
{
	return &queue->cq->ibcq == ibcq && queue->polled != queue->done;
}

static int gsi_poll_queue(struct gsi_queue *queue, struct ib_cq *ibcq, int count, struct ib_wc *wc)
{
	int found = 0;

	while (found < count && gsi_queue_has_wcs(queue, ibcq)) {
		struct gsi_request *request = gsi_request_at(queue, queue->polled++);

		if (request->signaled || request->wc.status != IB_WC_SUCCESS)
			wc[found++] = request->wc;
	}
	return found;
}

int xsc_gsi_poll(struct xsc_gsi *gsi, struct ib_cq *ibcq, int count, struct ib_wc *wc)
{
	int found;

	guard(spinlock_irqsave)(&gsi->lock);
	found = gsi_poll_queue(&gsi->sq, ibcq, count, wc);
	return found + gsi_poll_queue(&gsi->rq, ibcq, count - found, wc + found);
}

bool xsc_gsi_has_completions(struct xsc_gsi *gsi, struct ib_cq *ibcq)
{
	guard(spinlock_irqsave)(&gsi->lock);
	return gsi_queue_has_wcs(&gsi->sq, ibcq) || gsi_queue_has_wcs(&gsi->rq, ibcq);
}
