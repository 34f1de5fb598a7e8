// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Sending a process's datagrams, as a rule inside its own call. A request is complete
 * once it has been copied. When the wire is full the QP waits, not the process, and
 * one work item serves the waiting QPs in turn.
 */
#include "address/address.h"
#include "ud.h"

/* Of the QPs in xsc_ud_port.qps. The first mark is the allocator's. */
#define XSC_MARK_WAITING	XA_MARK_1

/* Datagrams that a waiting QP sends in one turn, and turns in one run of the work item */
#define XSC_TURN		8
#define XSC_TURNS		32

struct request {
	struct xsc_ud *ud;
	struct xsc_ib_ud_wqe *wqe;
	u8 flags;
	struct xsc_outgoing out;
	struct ib_sge sges[XSC_UD_MAX_SGE];
};

static int ud_gather_payload(void *source, void *payload)
{
	struct request *request = source;
	u32 length = request->out.transport.length;

	if (!(request->flags & XSC_IB_UD_INLINE))
		return xsc_ud_gather(request->ud->pd, request->sges, payload, length);
	memcpy(payload, xsc_ud_data(request->wqe), length);
	return 0;
}

static bool ud_find_path(struct xsc_pd *pd, u32 number, struct xsc_path *path)
{
	struct xsc_ah *ah;

	guard(read_lock)(&pd->lock);
	ah = xa_load(&pd->ahs, number);
	if (ah)
		*path = ah->path;
	return ah;
}

static bool ud_fits_mtu(struct xsc_ud *ud, u64 length)
{
	return length <= ib_mtu_enum_to_int(IB_MTU_1024) ||
	       length <= ib_mtu_enum_to_int(xsc_ib_active_mtu(&xsc_ud_dev(ud->port)->ibdev));
}

static enum ib_wc_status ud_read_send(struct request *request)
{
	struct xsc_ib_ud_wqe *wqe = request->wqe;
	struct xsc_ud *ud = request->ud;
	u64 length;

	if (request->flags & XSC_IB_UD_INLINE) {
		length = READ_ONCE(wqe->length);
		if (length > xsc_ud_max_inline(&ud->sq.ring))
			return IB_WC_LOC_LEN_ERR;
	} else {
		length = xsc_ud_read_sges(&ud->sq, wqe, request->sges);
		if (!ud_fits_mtu(ud, length))
			return IB_WC_LOC_LEN_ERR;
	}
	if (!ud_find_path(ud->pd, READ_ONCE(wqe->ah), &request->out.path) ||
	    !xsc_ib_has_source(xsc_ud_dev(ud->port), &request->out.path))
		return IB_WC_LOC_QP_OP_ERR;

	request->out.gather = ud_gather_payload;
	request->out.source = request;
	request->out.transport = (struct xsc_transport){
		.dest_qpn = READ_ONCE(wqe->remote_qpn) & XSC_24_BITS,
		.source_qpn = ud->qpn,
		.qkey = xsc_ud_qkey(READ_ONCE(wqe->qkey), ud->sq.qkey),
		.psn = ud->psn,
		.length = length,
		.imm = READ_ONCE(wqe->imm),
		.with_imm = request->flags & XSC_IB_UD_WITH_IMM,
		.solicited = request->flags & XSC_IB_UD_SOLICITED,
	};
	return IB_WC_SUCCESS;
}

static int ud_transmit_in_turn(struct xsc_ud *ud, const struct xsc_outgoing *out, bool has_turn)
{
	/* No process reaches a MAD layer, whatever its Q_Key. */
	if (out->transport.dest_qpn <= 1) {
		xsc_ud_count(ud->port, XSC_COUNTER_ud_tx_dropped);
		return 0;
	}
	if (!has_turn && xa_marked(&ud->port->qps, XSC_MARK_WAITING) && !out->path.local)
		return -EAGAIN;
	return xsc_ud_transmit(ud->port, out, ud->local_frame);
}

/* Returns false if the request has to wait. */
static bool ud_send_wqe(struct xsc_ud *ud, struct xsc_ib_ud_wqe *wqe, bool has_turn)
{
	enum ib_wc_status status;
	struct request request;
	int err;

	request.ud = ud;
	request.wqe = wqe;
	request.flags = READ_ONCE(wqe->flags);
	status = ud->sq.state == IB_QPS_SQE ? IB_WC_WR_FLUSH_ERR : ud_read_send(&request);
	if (status == IB_WC_SUCCESS) {
		err = ud_transmit_in_turn(ud, &request.out, has_turn);
		if (err == -EAGAIN)
			return false;
		if (err && err != -ENETDOWN)
			status = IB_WC_LOC_PROT_ERR;
	}

	if (status == IB_WC_SUCCESS) {
		ud->psn++;
		xsc_ib_count_datagram(ud->qp, request.out.transport.length);
	} else {
		ud->sq.state = IB_QPS_SQE;
	}
	xsc_ud_complete(ud, &ud->sq, status, request.flags);
	return true;
}

static void ud_set_waiting(struct xsc_ud *ud, bool waiting)
{
	struct xsc_ud_port *port = ud->port;

	if (ud->waiting == waiting)
		return;

	ud->waiting = waiting;
	if (waiting) {
		xa_set_mark(&port->qps, ud->qpn, XSC_MARK_WAITING);
		/* The wire may have made room, and looked for waiters, before the mark was set. */
		queue_work(xsc_ud_dev(port)->wq, &port->backlog);
	} else {
		xa_clear_mark(&port->qps, ud->qpn, XSC_MARK_WAITING);
	}
}

enum progress { SENT, IDLE, BLOCKED };

static enum progress ud_send_next(struct xsc_ud *ud, bool has_turn)
{
	struct xsc_ib_ud_wqe *wqe = NULL;

	guard(spinlock)(&ud->sq.lock);
	/* A failed receive may be polled before the QP's work item has stopped this queue. */
	if ((ud->sq.state == IB_QPS_RTS || ud->sq.state == IB_QPS_SQE) &&
	    READ_ONCE(ud->rq.state) != IB_QPS_ERR)
		wqe = xsc_ud_next_request(&ud->sq);
	if (wqe && ud_send_wqe(ud, wqe, has_turn))
		return SENT;
	ud_set_waiting(ud, wqe);
	return wqe ? BLOCKED : IDLE;
}

/* Sends one ring's worth at most: whoever posts more meanwhile makes a call of its own. */
void xsc_ud_send(struct xsc_ud *ud)
{
	for (u32 i = 0; i < ud->sq.ring.depth && ud_send_next(ud, false) == SENT; i++)
		cond_resched();
}

/* Returns whether another turn may get something sent. */
static bool ud_take_turn(struct xsc_ud_port *port)
{
	enum progress progress = SENT;
	struct xsc_ud *ud;

	guard(rcu)();
	ud = xa_find(&port->qps, &port->next_turn, ULONG_MAX, XSC_MARK_WAITING);
	if (!ud) {
		port->next_turn = 0;
		return xa_marked(&port->qps, XSC_MARK_WAITING);
	}

	for (int sent = 0; sent < XSC_TURN && progress == SENT; sent++) {
		progress = ud_send_next(ud, true);
		/* A QP that could send nothing stays first in line. */
		if (progress == BLOCKED && !sent)
			return false;
	}
	port->next_turn++;
	return true;
}

static void xsc_ud_backlog_work(struct work_struct *work)
{
	struct xsc_ud_port *port = container_of(work, struct xsc_ud_port, backlog);

	for (int turns = 0; turns < XSC_TURNS; turns++)
		if (!ud_take_turn(port))
			return;
	queue_work(xsc_ud_dev(port)->wq, work);
}

void xsc_ud_init_port(struct xsc_ud_port *port)
{
	xa_init_flags(&port->qps, XA_FLAGS_ALLOC);
	INIT_WORK(&port->backlog, xsc_ud_backlog_work);
}
