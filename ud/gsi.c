// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * QP1 as the MAD layer sees it. Its queues are software: one work item moves
 * datagrams between them and the card, and their completions join a CQ's own.
 */
#include <linux/if_vlan.h>
#include <rdma/ib_mad.h>

#include "ud.h"

#define XSC_GSI_MAX_DEPTH	8192

/* A Q_Key with this bit asks for the QP's own. */
#define XSC_QKEY_OF_QP		BIT(31)

struct gsi_request {
	struct ib_wc wc;
	struct ib_sge sges[XSC_GSI_MAX_SGE];
	int sge_count;
	bool signaled;
	struct xsc_path path;
	struct xsc_gsi_transport transport;
};

/* The counts run freely: polled <= done <= posted. */
struct gsi_queue {
	struct gsi_request *requests;
	u32 depth;
	u32 size;	/* has room besides for the marker that drains a full queue */
	u32 posted;
	u32 done;
	u32 polled;
	struct xsc_cq *cq;
};

struct xsc_gsi {
	struct xsc_qp *qp;
	struct xsc_wire *wire;
	struct work_struct work;
	u32 psn;

	spinlock_t lock;	/* the state and the counts; nests inside a CQ's */
	enum ib_qp_state state;
	struct gsi_queue sq;
	struct gsi_queue rq;
};

static struct gsi_request *request_at(const struct gsi_queue *queue, u32 count)
{
	return &queue->requests[count & (queue->size - 1)];
}

static void kick(struct xsc_gsi *gsi)
{
	queue_work(to_xsc_dev(gsi->qp->ibqp.device)->wq, &gsi->work);
}

/* The request stays the work item's own until it is finished. */
static struct gsi_request *next_request(struct xsc_gsi *gsi, struct gsi_queue *queue)
{
	guard(spinlock_irqsave)(&gsi->lock);
	return queue->done != queue->posted ? request_at(queue, queue->done) : NULL;
}

static void finish(struct xsc_gsi *gsi, struct gsi_queue *queue, enum ib_wc_status status)
{
	scoped_guard(spinlock_irqsave, &gsi->lock)
		request_at(queue, queue->done++)->wc.status = status;
	xsc_host_wake(&queue->cq->completions.buffer);
}

/* Verbs wants 40 bytes before the MAD that end with the IP header. */
static void *prepend_grh(void *frame, const struct xsc_gsi_frame *parsed)
{
	size_t ip_bytes = parsed->ipv6 ? sizeof(struct ipv6hdr) : sizeof(struct iphdr);
	void *mad = frame + parsed->mad_offset;
	void *grh = mad - sizeof(struct ib_grh);

	memmove(mad - ip_bytes, frame + parsed->ip_offset, ip_bytes);
	memset(grh, 0, sizeof(struct ib_grh) - ip_bytes);
	return grh;
}

/*
 * Like any datagram, one that nobody can take is dropped. So is one that cannot be copied,
 * and its request stays posted: the MAD layer never replaces a receive that has failed.
 */
static int deliver(struct xsc_gsi *gsi, void *frame, u32 length)
{
	struct gsi_request *request = next_request(gsi, &gsi->rq);
	struct xsc_gsi_frame parsed;
	struct ib_wc *wc;
	int err;

	if (!request || !xsc_gsi_parse(frame, length, &parsed))
		return 0;

	wc = &request->wc;
	wc->byte_len = sizeof(struct ib_grh) + XSC_MAD_BYTES;
	err = xsc_wire_copy_out(gsi->wire, request->sges, prepend_grh(frame, &parsed),
				wc->byte_len);
	if (err)
		return err;

	wc->src_qp = parsed.source_qpn;
	wc->sl = parsed.vlan_tci >> VLAN_PRIO_SHIFT;
	wc->vlan_id = parsed.vlan_tci & VLAN_VID_MASK;
	wc->network_hdr_type = parsed.ipv6 ? RDMA_NETWORK_IPV6 : RDMA_NETWORK_IPV4;
	wc->wc_flags = IB_WC_GRH | IB_WC_WITH_SMAC | IB_WC_WITH_NETWORK_HDR_TYPE |
		       (wc->vlan_id ? IB_WC_WITH_VLAN : 0);
	memcpy(wc->smac, parsed.smac, ETH_ALEN);
	finish(gsi, &gsi->rq, IB_WC_SUCCESS);
	return 0;
}

static int transmit(struct xsc_gsi *gsi, struct gsi_request *request)
{
	int sl = READ_ONCE(xsc_card(gsi->qp->ibqp.device)->gsi_sl);
	void *frame = xsc_wire_send_slot(gsi->wire);
	u32 mad_offset, length;
	int err;

	if (sl != XSC_GSI_SL_AUTO)
		request->path.sl = sl;
	request->transport.psn = ++gsi->psn;
	mad_offset = xsc_gsi_build_headers(frame, &request->path, &request->transport);
	err = xsc_wire_copy_in(gsi->wire, frame + mad_offset, request->sges, request->sge_count);
	if (err)
		return err;

	length = xsc_gsi_seal(frame, mad_offset, request->path.ipv6);
	/* Nothing promises that the card returns a frame sent to its own address. */
	if (xsc_ib_path_is_local(&request->path))
		return deliver(gsi, frame, length);
	return xsc_wire_send(gsi->wire, length);
}

static bool send_one(struct xsc_gsi *gsi)
{
	struct gsi_request *request = next_request(gsi, &gsi->sq);

	if (request)
		finish(gsi, &gsi->sq, transmit(gsi, request) ? IB_WC_GENERAL_ERR : IB_WC_SUCCESS);
	return request;
}

/* With no request posted, frames wait in the ring. */
static bool receive_one(struct xsc_gsi *gsi)
{
	void *frame = NULL;
	u32 length;

	if (next_request(gsi, &gsi->rq))
		frame = xsc_wire_receive(gsi->wire, &length);
	if (frame) {
		deliver(gsi, frame, length);
		xsc_wire_recycle(gsi->wire, frame);
	}
	return frame;
}

static void flush(struct xsc_gsi *gsi, struct gsi_queue *queue)
{
	while (next_request(gsi, queue))
		finish(gsi, queue, IB_WC_WR_FLUSH_ERR);
}

static void work(struct work_struct *work)
{
	struct xsc_gsi *gsi = container_of(work, struct xsc_gsi, work);
	enum ib_qp_state state = READ_ONCE(gsi->state);
	bool busy = false;

	if (state == IB_QPS_ERR) {
		flush(gsi, &gsi->sq);
		flush(gsi, &gsi->rq);
	} else if (state >= IB_QPS_RTR) {
		xsc_wire_try_copier(gsi->wire);
		busy = state == IB_QPS_RTS && send_one(gsi);
		busy |= receive_one(gsi);
	}
	if (busy)
		kick(gsi);
}

void xsc_gsi_enter(struct xsc_gsi *gsi, enum ib_qp_state state)
{
	disable_work_sync(&gsi->work);
	scoped_guard(spinlock_irqsave, &gsi->lock) {
		gsi->state = state;
		if (state == IB_QPS_RESET) {
			gsi->sq.done = gsi->sq.posted;
			gsi->sq.polled = gsi->sq.posted;
			gsi->rq.done = gsi->rq.posted;
			gsi->rq.polled = gsi->rq.posted;
		}
	}
	enable_work(&gsi->work);
	kick(gsi);
}

static struct gsi_request *append(struct xsc_gsi *gsi, struct gsi_queue *queue, u64 wr_id,
				  enum ib_wc_opcode opcode, const struct ib_sge *sges, int count)
{
	u32 capacity = gsi->state == IB_QPS_ERR ? queue->depth + 1 : queue->depth;
	struct gsi_request *request = request_at(queue, queue->posted);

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
	kick(gsi);
	return request;
}

/* In the error state a request is only flushed, so it need not be a datagram. */
static int append_flush(struct xsc_gsi *gsi, struct gsi_queue *queue, u64 wr_id,
			enum ib_wc_opcode opcode)
{
	return append(gsi, queue, wr_id, opcode, NULL, 0) ? 0 : -ENOMEM;
}

static bool is_one_mad(const struct ib_send_wr *wr)
{
	u64 length = 0;

	if (wr->opcode != IB_WR_SEND || wr->send_flags & IB_SEND_INLINE ||
	    wr->num_sge > XSC_GSI_MAX_SGE)
		return false;
	for (int i = 0; i < wr->num_sge; i++)
		length += wr->sg_list[i].length;
	return length == XSC_MAD_BYTES;
}

static int append_send(struct xsc_gsi *gsi, const struct ib_send_wr *wr)
{
	const struct ib_ud_wr *ud = ud_wr(wr);
	struct gsi_request *request;

	if (gsi->state == IB_QPS_ERR)
		return append_flush(gsi, &gsi->sq, wr->wr_id, IB_WC_SEND);
	if (gsi->state < IB_QPS_RTS || !is_one_mad(wr))
		return -EINVAL;
	request = append(gsi, &gsi->sq, wr->wr_id, IB_WC_SEND, wr->sg_list, wr->num_sge);
	if (!request)
		return -ENOMEM;

	request->signaled = gsi->qp->signal_all || wr->send_flags & IB_SEND_SIGNALED;
	request->path = to_xsc_ah(ud->ah)->path;
	request->transport = (struct xsc_gsi_transport){
		.dest_qpn = ud->remote_qpn,
		.qkey = ud->remote_qkey & XSC_QKEY_OF_QP ? IB_QP1_QKEY : ud->remote_qkey,
		.solicited = wr->send_flags & IB_SEND_SOLICITED,
	};
	return 0;
}

static int append_recv(struct xsc_gsi *gsi, const struct ib_recv_wr *wr)
{
	if (gsi->state == IB_QPS_ERR)
		return append_flush(gsi, &gsi->rq, wr->wr_id, IB_WC_RECV);
	if (gsi->state == IB_QPS_RESET || wr->num_sge != 1 ||
	    wr->sg_list->length < sizeof(struct ib_grh) + XSC_MAD_BYTES)
		return -EINVAL;
	return append(gsi, &gsi->rq, wr->wr_id, IB_WC_RECV, wr->sg_list, 1) ? 0 : -ENOMEM;
}

/* Leaves *@wr at the first request that was not posted. */
int xsc_gsi_post_send(struct xsc_gsi *gsi, const struct ib_send_wr **wr)
{
	guard(spinlock_irqsave)(&gsi->lock);
	for (; *wr; *wr = (*wr)->next) {
		int err = append_send(gsi, *wr);

		if (err)
			return err;
	}
	return 0;
}

int xsc_gsi_post_recv(struct xsc_gsi *gsi, const struct ib_recv_wr **wr)
{
	guard(spinlock_irqsave)(&gsi->lock);
	for (; *wr; *wr = (*wr)->next) {
		int err = append_recv(gsi, *wr);

		if (err)
			return err;
	}
	return 0;
}

static bool has_completions(const struct gsi_queue *queue, struct ib_cq *ibcq)
{
	return &queue->cq->ibcq == ibcq && queue->polled != queue->done;
}

static int poll_queue(struct gsi_queue *queue, struct ib_cq *ibcq, int count, struct ib_wc *wc)
{
	int found = 0;

	while (found < count && has_completions(queue, ibcq)) {
		struct gsi_request *request = request_at(queue, queue->polled++);

		if (request->signaled || request->wc.status != IB_WC_SUCCESS)
			wc[found++] = request->wc;
	}
	return found;
}

int xsc_gsi_poll(struct xsc_gsi *gsi, struct ib_cq *ibcq, int count, struct ib_wc *wc)
{
	int found;

	guard(spinlock_irqsave)(&gsi->lock);
	found = poll_queue(&gsi->sq, ibcq, count, wc);
	return found + poll_queue(&gsi->rq, ibcq, count - found, wc + found);
}

bool xsc_gsi_has_completions(struct xsc_gsi *gsi, struct ib_cq *ibcq)
{
	guard(spinlock_irqsave)(&gsi->lock);
	return has_completions(&gsi->sq, ibcq) || has_completions(&gsi->rq, ibcq);
}

static void attach(struct xsc_cq *cq, struct xsc_gsi *gsi)
{
	/* A poller that finds QP1 finds it complete. */
	smp_store_release(&cq->gsi, gsi);
}

static void detach(struct xsc_cq *cq)
{
	xsc_lock(&cq->completions.lock);
	xsc_lock(&cq->completions.doorbell_lock);
	WRITE_ONCE(cq->gsi, NULL);
	xsc_unlock(&cq->completions.doorbell_lock);
	xsc_unlock(&cq->completions.lock);
}

static int alloc_queue(struct gsi_queue *queue, u32 depth, struct ib_cq *ibcq)
{
	queue->cq = to_xsc_cq(ibcq);
	queue->depth = depth;
	queue->size = roundup_pow_of_two(depth + 1);
	queue->requests = kvmalloc_objs(*queue->requests, queue->size);
	return queue->requests ? 0 : -ENOMEM;
}

static void free_gsi(struct xsc_gsi *gsi)
{
	kvfree(gsi->rq.requests);
	kvfree(gsi->sq.requests);
	kfree(gsi);
}

int xsc_gsi_create(struct xsc_qp *qp, struct ib_qp_init_attr *init)
{
	const struct ib_qp_cap *cap = &init->cap;
	struct xsc_gsi *gsi;
	int err;

	if (cap->max_send_wr > XSC_GSI_MAX_DEPTH || cap->max_recv_wr > XSC_GSI_MAX_DEPTH ||
	    cap->max_send_sge > XSC_GSI_MAX_SGE || cap->max_recv_sge > 1 || cap->max_inline_data)
		return -EINVAL;

	gsi = kzalloc_obj(*gsi);
	if (!gsi)
		return -ENOMEM;

	gsi->qp = qp;
	spin_lock_init(&gsi->lock);
	INIT_WORK(&gsi->work, work);
	err = alloc_queue(&gsi->sq, cap->max_send_wr, init->send_cq) ?:
	      alloc_queue(&gsi->rq, cap->max_recv_wr, init->recv_cq);
	if (!err) {
		gsi->wire = xsc_wire_create(qp->ibqp.pd, &gsi->work);
		err = PTR_ERR_OR_ZERO(gsi->wire);
	}
	if (err) {
		free_gsi(gsi);
		return err;
	}

	attach(gsi->sq.cq, gsi);
	attach(gsi->rq.cq, gsi);
	qp->gsi = gsi;
	qp->ibqp.qp_num = 1;
	return 0;
}

void xsc_gsi_destroy(struct xsc_gsi *gsi)
{
	disable_work_sync(&gsi->work);
	detach(gsi->rq.cq);
	detach(gsi->sq.cq);
	xsc_wire_destroy(gsi->wire);
	free_gsi(gsi);
}
