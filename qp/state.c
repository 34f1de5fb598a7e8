// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The state of a queue pair: its transitions, and the attributes that they set. */
#include "address/address.h"
#include "xsc_ib.h"

#define XSC_MAX_RETRIES		7
#define XSC_MAX_TIMER		31

static bool is_card_qp(const struct xsc_qp *qp)
{
	return !qp->gsi && !qp->ud;
}

/* The provider resets a user QP's queues itself. */
static void update_work_queues(struct xsc_qp *qp, enum ib_qp_state old, enum ib_qp_state state)
{
	if (old == IB_QPS_RESET && state == IB_QPS_INIT)
		xsc_ib_start_usage(qp);
	xsc_ib_set_queue_status(qp, state);
	if (state == IB_QPS_RESET && !qp->ibqp.uobject) {
		xsc_wq_reset(&qp->queues.rq);
		xsc_wq_reset(&qp->queues.sq);
	}
	if (state == IB_QPS_ERR && old != IB_QPS_ERR && qp->ibqp.srq)
		xsc_ib_raise_qp_event(qp, XSC_REPORT_LAST_WQE);
}

/* Takes the software's side of a QP into @state, once the card is there. */
static void enter_qp_state(struct xsc_qp *qp, enum ib_qp_state state)
{
	enum ib_qp_state old = qp->attr.qp_state;

	qp->attr.qp_state = state;
	if (state == IB_QPS_RESET) {
		qp->attr = (struct ib_qp_attr){ .cap = qp->attr.cap };
		qp->context = (struct xsc_qp_context){};
		xsc_ib_unbind_source(qp);
	}
	if (is_card_qp(qp))
		update_work_queues(qp, old, state);
	if (qp->ops)
		qp->ops->enter(qp, old, state);
}

static enum xsc_qp_transition qp_transition(enum ib_qp_state from, enum ib_qp_state to)
{
	switch (to) {
	case IB_QPS_INIT:
		return from == to ? XSC_QP_INIT_TO_INIT : XSC_QP_RESET_TO_INIT;
	case IB_QPS_RTR:
		return XSC_QP_INIT_TO_RTR;
	case IB_QPS_SQD:
		return from == to ? XSC_QP_SQD_TO_SQD : XSC_QP_RTS_TO_SQD;
	default:
		if (from == IB_QPS_SQD)
			return XSC_QP_SQD_TO_RTS;
		return from == to ? XSC_QP_RTS_TO_RTS : XSC_QP_RTR_TO_RTS;
	}
}

/* Cannot fail on the way to RESET or ERR. */
static int modify_hw_qp(struct xsc_qp *qp, enum ib_qp_state to,
			const struct xsc_qp_context *context, bool set_access)
{
	struct xsc_device *xdev = xsc_card(qp->ibqp.device);
	enum ib_qp_state from = qp->attr.qp_state;

	if (!is_card_qp(qp))
		return 0;
	if (to != IB_QPS_RESET && to != IB_QPS_ERR)
		return qp->abandoned ? -EIO : xsc_modify_qp(xdev, qp->queues.qpn,
							    qp_transition(from, to), context,
							    set_access);
	if (from == to)
		return 0;
	if (to == IB_QPS_RESET)
		xsc_ib_stop_usage(qp);
	if (qp->abandoned)
		return 0;
	if (to == IB_QPS_ERR ? !xsc_stop_qp_in_error(xdev, qp->queues.qpn, &qp->context) :
			       !xsc_stop_qp(xdev, qp->queues.qpn, XSC_QP_TO_RESET, NULL))
		xsc_ib_qp_will_not_stop(qp);
	return 0;
}

/* Moves the QP to ERR or RESET, which cannot fail. Needs the QP's mutex. */
static void xsc_ib_halt_qp(struct xsc_qp *qp, enum ib_qp_state state)
{
	modify_hw_qp(qp, state, NULL, false);
	enter_qp_state(qp, state);
}

void xsc_ib_reset_qp(struct xsc_qp *qp)
{
	guard(mutex)(&qp->mutex);
	xsc_ib_halt_qp(qp, IB_QPS_RESET);
}

/*
 * Moves the QP to ERR if a failure is pending. Needs the QP's mutex. It scans the CQs first, so
 * that an error from before a reset is consumed now and cannot fail the QP afterwards.
 */
static void xsc_ib_handle_failures(struct xsc_qp *qp)
{
	enum ib_qp_state state = qp->attr.qp_state;
	unsigned long failures;
	unsigned int event;

	if (qp->gsi)
		return;

	if (!qp->ud) {
		xsc_ib_scan_cq(qp->sq.cq);
		xsc_ib_scan_cq(qp->rq.cq);
	} else if (qp->ops->send_has_failed(qp)) {
		qp->attr.qp_state = IB_QPS_SQE;
	}
	failures = xchg(&qp->failures, 0);
	if (!failures || state == IB_QPS_RESET)
		return;

	if (state == IB_QPS_ERR)
		__clear_bit(XSC_REPORT_FATAL, &failures);
	for_each_set_bit(event, &failures, XSC_QP_EVENTS)
		xsc_ib_raise_qp_event(qp, event);
	/* Even a QP that the card has stopped by itself needs the handshake with firmware. */
	xsc_ib_halt_qp(qp, IB_QPS_ERR);
}

void xsc_ib_failure_work(struct work_struct *work)
{
	struct xsc_qp *qp = container_of(work, struct xsc_qp, failure_work);

	guard(mutex)(&qp->mutex);
	xsc_ib_handle_failures(qp);
}

/* Takes the card's QP1, which has no attributes, from RESET to RTS. */
int xsc_ib_start_wire_qp(struct xsc_qp *qp)
{
	guard(mutex)(&qp->mutex);
	xsc_ib_handle_failures(qp);

	for (enum ib_qp_state to = IB_QPS_INIT; to <= IB_QPS_RTS; to++) {
		struct xsc_qp_context context = { .connected = to != IB_QPS_INIT };
		int err = modify_hw_qp(qp, to, &context, false);

		if (err)
			return err;
		qp->context = context;
		enter_qp_state(qp, to);
	}
	return 0;
}

static int check_qp_attr(const struct xsc_caps *caps, const struct ib_qp_attr *attr, int mask)
{
	if (mask & (~IB_QP_ATTR_STANDARD_BITS | IB_QP_ALT_PATH) ||
	    (mask & IB_QP_PATH_MIG_STATE && attr->path_mig_state != IB_MIG_MIGRATED) ||
	    (mask & IB_QP_EN_SQD_ASYNC_NOTIFY && attr->en_sqd_async_notify))
		return -EOPNOTSUPP;

	if ((mask & IB_QP_PORT && attr->port_num != XSC_IB_PORT) ||
	    (mask & IB_QP_PKEY_INDEX && attr->pkey_index) ||
	    (mask & IB_QP_DEST_QPN && attr->dest_qp_num > IB_QPN_MASK) ||
	    (mask & IB_QP_RETRY_CNT && attr->retry_cnt > XSC_MAX_RETRIES) ||
	    (mask & IB_QP_RNR_RETRY && attr->rnr_retry > XSC_MAX_RETRIES) ||
	    (mask & IB_QP_TIMEOUT && attr->timeout > XSC_MAX_TIMER) ||
	    (mask & IB_QP_MIN_RNR_TIMER && attr->min_rnr_timer > XSC_MAX_TIMER) ||
	    (mask & IB_QP_MAX_QP_RD_ATOMIC && attr->max_rd_atomic > caps->max_reads_as_requester) ||
	    (mask & IB_QP_MAX_DEST_RD_ATOMIC &&
	     attr->max_dest_rd_atomic > caps->max_reads_as_responder))
		return -EINVAL;
	return 0;
}

/* rdma_cm ignores the port's active MTU, and all that its user sees is a rejection. */
static int check_path_mtu(struct xsc_ib_dev *dev, enum ib_mtu mtu)
{
	int bytes = ib_mtu_enum_to_int(mtu);

	if (mtu == IB_MTU_1024 || mtu == IB_MTU_4096)
		return 0;
	if (bytes > 0 && !test_and_set_bit(mtu, &dev->refused_mtus))
		ibdev_warn(&dev->ibdev,
			   "refused a path MTU of %d: the card has only 1024 and 4096. For rdma_cm, give the interface that connects an MTU of 1120 to 2143, or of 4192 or more\n",
			   bytes);
	return -EINVAL;
}

static void merge_qp_attr(struct ib_qp_attr *to, const struct ib_qp_attr *from, int mask)
{
	if (mask & IB_QP_ACCESS_FLAGS)
		to->qp_access_flags = from->qp_access_flags;
	if (mask & IB_QP_PORT)
		to->port_num = from->port_num;
	if (mask & IB_QP_QKEY)
		to->qkey = from->qkey;
	if (mask & IB_QP_PATH_MTU)
		to->path_mtu = from->path_mtu;
	if (mask & IB_QP_DEST_QPN)
		to->dest_qp_num = from->dest_qp_num;
	if (mask & IB_QP_RQ_PSN)
		to->rq_psn = from->rq_psn;
	if (mask & IB_QP_SQ_PSN)
		to->sq_psn = from->sq_psn;
	if (mask & IB_QP_RETRY_CNT)
		to->retry_cnt = from->retry_cnt;
	if (mask & IB_QP_RNR_RETRY)
		to->rnr_retry = from->rnr_retry;
	if (mask & IB_QP_TIMEOUT)
		to->timeout = from->timeout;
	if (mask & IB_QP_MIN_RNR_TIMER)
		to->min_rnr_timer = from->min_rnr_timer;
	if (mask & IB_QP_MAX_QP_RD_ATOMIC)
		to->max_rd_atomic = from->max_rd_atomic;
	if (mask & IB_QP_MAX_DEST_RD_ATOMIC)
		to->max_dest_rd_atomic = from->max_dest_rd_atomic;
	if (mask & IB_QP_AV) {
		to->ah_attr = from->ah_attr;
		/* The core holds that reference, and may drop it. */
		to->ah_attr.grh.sgid_attr = NULL;
	}
}

/*
 * The card takes no attribute mask, so every transition carries the whole context.
 * Rights to operations that it lacks grant nothing, and applications ask for them freely.
 */
static void qp_attr_to_context(struct xsc_qp *qp, struct xsc_qp_context *context,
			       const struct ib_qp_attr *attr, enum ib_qp_state to)
{
	bool atomics = to_xsc_dev(qp->ibqp.device)->geometry.flags & XSC_IB_GEOMETRY_ATOMICS;
	int access = attr->qp_access_flags;

	/*
	 * The card takes a depth of 0 for its default, so withhold the rights instead. In INIT
	 * the depth is not set yet, and the QP serves no request.
	 */
	if (!attr->max_dest_rd_atomic && to != IB_QPS_INIT)
		access &= ~(IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_ATOMIC);

	context->connected |= to == IB_QPS_RTR;
	context->remote_qpn = attr->dest_qp_num;
	context->send_psn = attr->sq_psn;
	context->recv_psn = attr->rq_psn;
	context->mtu_4096 = attr->path_mtu == IB_MTU_4096;
	context->retry_count = attr->retry_cnt;
	context->rnr_retry = attr->rnr_retry;
	context->max_reads_as_requester = attr->max_rd_atomic ?: 1;
	context->max_reads_as_responder = attr->max_dest_rd_atomic;
	context->access = (access & IB_ACCESS_REMOTE_READ ? XSC_QP_REMOTE_READ : 0) |
			  (access & IB_ACCESS_REMOTE_WRITE ? XSC_QP_REMOTE_WRITE : 0) |
			  (access & IB_ACCESS_REMOTE_ATOMIC && atomics ? XSC_QP_REMOTE_ATOMIC : 0);
}

/* After a failed send the MAD layer says that QP1 is in SQE, though ours stays in RTS. */
static bool qp_is_in_state(const struct xsc_qp *qp, enum ib_qp_state state)
{
	return qp->attr.qp_state == (qp->gsi && state == IB_QPS_SQE ? IB_QPS_RTS : state);
}

int xsc_ib_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	struct xsc_qp *qp = to_xsc_qp(ibqp);
	struct xsc_qp_context context;
	struct ib_qp_attr merged;
	enum ib_qp_state from, to;
	struct xsc_path path;
	int err;

	err = ib_no_udata_io(udata) ?: check_qp_attr(&xsc_card(ibqp->device)->caps, attr, mask);
	if (!err && mask & IB_QP_PATH_MTU)
		err = check_path_mtu(to_xsc_dev(ibqp->device), attr->path_mtu);
	if (!err && mask & IB_QP_AV)
		err = xsc_ib_resolve_path(ibqp->device, &attr->ah_attr, &path);
	if (err)
		return err;

	guard(mutex)(&qp->mutex);
	xsc_ib_handle_failures(qp);
	from = qp->attr.qp_state;
	to = mask & IB_QP_STATE ? attr->qp_state : from;
	if ((mask & IB_QP_CUR_STATE && !qp_is_in_state(qp, attr->cur_qp_state)) ||
	    !ib_modify_qp_is_ok(from, to, ibqp->qp_type, mask))
		return -EINVAL;

	/* Work on copies, so that nothing changes if the card refuses. */
	merged = qp->attr;
	merge_qp_attr(&merged, attr, mask);
	context = qp->context;
	qp_attr_to_context(qp, &context, &merged, to);
	if (mask & IB_QP_AV) {
		xsc_ib_apply_path(ibqp->device, &context, &path);
		context.udp_sport = rdma_get_udp_sport(path.flow_label, ibqp->qp_num,
						       merged.dest_qp_num);
	}

	err = modify_hw_qp(qp, to, &context,
			   mask & IB_QP_ACCESS_FLAGS || context.access != qp->context.access);
	if (err)
		return err;

	qp->attr = merged;
	qp->context = context;
	if (mask & IB_QP_AV && !qp->internal)
		xsc_ib_bind_source(qp, &path);
	enter_qp_state(qp, to);
	return 0;
}

int xsc_ib_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		    struct ib_qp_init_attr *init)
{
	struct xsc_qp *qp = to_xsc_qp(ibqp);

	guard(mutex)(&qp->mutex);
	xsc_ib_handle_failures(qp);
	*attr = qp->attr;
	attr->cur_qp_state = attr->qp_state;
	attr->ah_attr.type = RDMA_AH_ATTR_TYPE_ROCE;

	*init = (struct ib_qp_init_attr){
		.event_handler = ibqp->registered_event_handler,
		.qp_context = ibqp->qp_context,
		.send_cq = ibqp->send_cq,
		.recv_cq = ibqp->recv_cq,
		.srq = ibqp->srq,
		.cap = attr->cap,
		.sq_sig_type = qp->signal_all ? IB_SIGNAL_ALL_WR : IB_SIGNAL_REQ_WR,
		.qp_type = ibqp->qp_type,
		.port_num = ibqp->port,
	};

	/* Only the card knows how far the sequence numbers have moved. */
	if (mask & (IB_QP_SQ_PSN | IB_QP_RQ_PSN) && ibqp->qp_type == IB_QPT_RC &&
	    attr->qp_state >= IB_QPS_RTR && attr->qp_state != IB_QPS_ERR)
		return xsc_query_qp_psns(xsc_card(ibqp->device), ibqp->qp_num, &attr->sq_psn,
					 &attr->rq_psn);
	return 0;
}
