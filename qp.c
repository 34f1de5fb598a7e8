// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Creating and destroying queue pairs. */
#include <rdma/rdma_netlink.h>
#include <rdma/restrack.h>

#include "assist/assist.h"
#include "ud/ud.h"
#include "xsc_ib.h"

static bool is_supported_qp_type(const struct ib_qp_init_attr *init, bool user)
{
	switch (init->qp_type) {
	case IB_QPT_RC:
		return true;
	case IB_QPT_UD:
		return user && !init->srq;
	case IB_QPT_GSI:
	case XSC_QPT_WIRE:
		return !user;
	default:
		return false;
	}
}

static int check_qp_init_attr(const struct ib_qp_init_attr *init, bool user)
{
	if (init->create_flags || init->rwq_ind_tbl || !is_supported_qp_type(init, user))
		return -EOPNOTSUPP;
	return init->send_cq && init->recv_cq ? 0 : -EINVAL;
}

static bool is_queue_size(const struct xsc_ib_dev *dev, u32 wqes, u32 least)
{
	return wqes >= least && wqes <= dev->geometry.max_qp_depth && is_power_of_2(wqes);
}

static int pin_user_queues(struct xsc_qp *qp, struct xsc_qp_shape *shape, struct ib_udata *udata)
{
	struct xsc_ib_dev *dev = to_xsc_dev(qp->ibqp.device);
	struct xsc_ib_create_qp req;
	int err;

	err = ib_copy_validate_udata_in(udata, req, sq_wqes) ?: ib_respond_empty_udata(udata);
	if (err)
		return err;
	if (!is_queue_size(dev, req.rq_wqes, shape->rq_wqes) ||
	    !is_queue_size(dev, req.sq_wqes, shape->sq_wqes))
		return -EINVAL;

	shape->rq_wqes = req.rq_wqes;
	shape->sq_wqes = req.sq_wqes;
	err = xsc_ib_pin_qp(qp, &req, xsc_qp_buffer_bytes(shape), sizeof(*qp->sq.status));
	if (err)
		return err;

	qp->sq.status = qp->memory.status + offset_in_page(req.sq_status);
	qp->rq.status = qp->memory.status + offset_in_page(req.rq_status);
	return 0;
}

static int alloc_kernel_queues(struct xsc_qp *qp, struct xsc_qp_shape *shape,
			       const struct ib_qp_init_attr *init)
{
	struct xsc_ib_dev *dev = to_xsc_dev(qp->ibqp.device);
	const struct xsc_format *format = dev->xdev->format;
	struct xsc_queues *queues = &qp->queues;
	int err;

	if (init->qp_type == XSC_QPT_WIRE && format->raw_recv_segs)
		shape->rq_stride = format->raw_recv_segs;

	qp->records = kvzalloc(xsc_qp_record_bytes(shape), GFP_KERNEL);
	if (!qp->records)
		return -ENOMEM;
	err = xsc_ib_alloc_queue(&dev->ibdev, &qp->memory, xsc_qp_buffer_bytes(shape));
	if (err) {
		kvfree(qp->records);
		return err;
	}

	xsc_queues_init(queues, &dev->geometry, shape, &init->cap, qp->signal_all,
			qp->memory.buffer->cpu, qp->records);
	qp->sq.status = &queues->sq.status;
	qp->rq.status = &queues->rq.status;
	queues->sq.cq = &to_xsc_cq(init->send_cq)->completions;
	queues->rq.cq = &to_xsc_cq(init->recv_cq)->completions;
	if (init->qp_type == XSC_QPT_WIRE)
		FIELD_MODIFY(XSC_CTRL_OPCODE, &queues->ctrl_ops[IB_WR_SEND], format->mad_opcode);
	return 0;
}

static void init_wq_control(struct xsc_qp *qp, struct xsc_wq_control *wq, struct ib_cq *ibcq,
			    u32 wqes, u32 stride)
{
	wq->cq = to_xsc_cq(ibcq);
	wq->capacity = wqes * stride;
	wq->stopped = (wqes + (qp->ibqp.uobject ? 0 : XSC_DRAIN_MARKERS)) * stride;
}

static void unpublish_from_cq(struct xsc_qp *qp, struct xsc_cq *cq)
{
	xa_erase_irq(&cq->completions.host.queues, qp->queues.qpn);
	if (cq->ibcq.uobject)
		return;

	/* A poller that has found the QP uses it for as long as it holds this lock. */
	xsc_lock(&cq->completions.lock);
	cq->completions.host.last = NULL;
	xsc_unlock(&cq->completions.lock);
}

static void unpublish_qp(struct xsc_qp *qp)
{
	xa_erase_irq(&to_xsc_dev(qp->ibqp.device)->qps, qp->queues.qpn);
	unpublish_from_cq(qp, qp->sq.cq);
	unpublish_from_cq(qp, qp->rq.cq);
	disable_work_sync(&qp->failure_work);
	disable_work_sync(&qp->event_work);
}

static int publish_to_cq(struct xsc_qp *qp, struct xsc_cq *cq)
{
	return xa_insert_irq(&cq->completions.host.queues, qp->queues.qpn, &qp->queues, GFP_KERNEL);
}

static int publish_qp(struct xsc_qp *qp)
{
	int err;

	err = xa_insert_irq(&to_xsc_dev(qp->ibqp.device)->qps, qp->queues.qpn, qp, GFP_KERNEL);
	if (err)
		return err;

	err = publish_to_cq(qp, qp->sq.cq);
	if (!err && qp->rq.cq != qp->sq.cq)
		err = publish_to_cq(qp, qp->rq.cq);
	if (err)
		unpublish_qp(qp);
	return err;
}

static void release_qp_queues(struct xsc_qp *qp)
{
	xsc_ib_release_queue(qp->ibqp.device, &qp->memory);
	kvfree(qp->records);
}

static void destroy_hw_qp(struct xsc_qp *qp)
{
	if (!qp->abandoned && !xsc_destroy_qp(xsc_card(qp->ibqp.device), qp->queues.qpn))
		xsc_ib_abandon_qp(qp);
}

static int create_hw_qp(struct xsc_qp *qp, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	struct xsc_ib_dev *dev = to_xsc_dev(qp->ibqp.device);
	struct xsc_qp_shape shape;
	struct xsc_qp_desc desc;
	int err;

	err = xsc_fit_qp(&dev->geometry, &init->cap, init->srq, &shape);
	if (err)
		return err;
	err = udata ? pin_user_queues(qp, &shape, udata) : alloc_kernel_queues(qp, &shape, init);
	if (err)
		return err;

	/* A process's send queue may be longer, for requests in pieces. */
	init_wq_control(qp, &qp->sq, init->send_cq, init->cap.max_send_wr, shape.sq_stride);
	init_wq_control(qp, &qp->rq, init->recv_cq, shape.rq_wqes, shape.rq_stride);

	desc = (struct xsc_qp_desc){
		.type = init->qp_type == IB_QPT_RC ? XSC_QP_RC : XSC_QP_MAD,
		.sq_segs = shape.sq_wqes * shape.sq_stride,
		.rq_segs = shape.rq_wqes * shape.rq_stride,
		.pdn = to_xsc_pd(qp->ibqp.pd)->pdn,
		.send_cqn = qp->sq.cq->hw.cqn,
		.recv_cqn = qp->rq.cq->hw.cqn,
		.pages = qp->memory.pages,
	};
	err = xsc_charge(dev->xdev, XSC_RESOURCE_QPS, 1, qp->ibqp.uobject);
	if (err)
		goto err_release;
	err = xsc_create_qp(dev->xdev, &desc, &qp->queues.qpn);
	if (err)
		goto err_uncharge;

	qp->ibqp.qp_num = qp->queues.qpn;
	qp->queues.host.qp = &qp->ibqp;
	err = publish_qp(qp);
	if (err)
		goto err_destroy;
	return 0;

err_destroy:
	destroy_hw_qp(qp);
err_uncharge:
	xsc_uncharge(dev->xdev, XSC_RESOURCE_QPS, 1, qp->ibqp.uobject);
err_release:
	release_qp_queues(qp);
	return err;
}

/* QP1 and assisted QPs lock their internal QPs while their own mutex is held. */
static void set_outer_lock_class(struct xsc_qp *qp)
{
	static struct lock_class_key upper_mutex_class;

	lockdep_set_class(&qp->mutex, &upper_mutex_class);
}

static int create_kernel_rc(struct xsc_qp *qp, struct ib_qp_init_attr *init)
{
	struct ib_qp_init_attr card;
	int err;

	if (!xsc_ib_needs_assist(&to_xsc_dev(qp->ibqp.device)->geometry, &init->cap)) {
		err = create_hw_qp(qp, init, NULL);
		/* The core would use this many SGEs for a READ too, where the card takes one. */
		init->cap.max_send_sge = 1;
		return err;
	}

	set_outer_lock_class(qp);
	err = xsc_ib_assist_create(qp, init, &card);
	if (err)
		return err;
	err = create_hw_qp(qp, &card, NULL);
	if (err)
		xsc_ib_assist_destroy(qp->assist);
	return err;
}

int xsc_ib_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	struct xsc_qp *qp = to_xsc_qp(ibqp);
	int err = check_qp_init_attr(init, udata);

	if (err)
		return err;

	mutex_init(&qp->mutex);
	if (init->qp_type == IB_QPT_GSI)
		set_outer_lock_class(qp);
	INIT_WORK(&qp->failure_work, xsc_ib_failure_work);
	xsc_ib_init_qp_events(qp);
	qp->signal_all = init->sq_sig_type == IB_SIGNAL_ALL_WR;
	if (init->qp_type == IB_QPT_GSI)
		err = xsc_gsi_create(qp, init);
	else if (init->qp_type == IB_QPT_UD)
		err = xsc_ud_create(qp, init, udata);
	else if (init->qp_type == IB_QPT_RC && !udata)
		err = create_kernel_rc(qp, init);
	else
		err = create_hw_qp(qp, init, udata);
	qp->attr.cap = init->cap;
	if (err || !udata)
		return err;

	err = xsc_db_add_qp(qp, udata);
	if (err)
		xsc_ib_destroy_qp(ibqp, NULL);
	return err;
}

int xsc_ib_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct xsc_ib_dev *dev = to_xsc_dev(ibqp->device);
	struct xsc_qp *qp = to_xsc_qp(ibqp);
	int err = ib_no_udata_io(udata);

	if (err)
		return err;
	if (qp->gsi) {
		xsc_gsi_destroy(qp->gsi);
		return 0;
	}

	xsc_db_remove(&qp->db_entry);
	xsc_ib_reset_qp(qp);
	if (qp->ud) {
		xsc_ud_destroy(qp->ud);
		return 0;
	}
	unpublish_qp(qp);
	destroy_hw_qp(qp);
	xsc_uncharge(dev->xdev, XSC_RESOURCE_QPS, 1, ibqp->uobject);
	if (qp->assist)
		xsc_ib_assist_destroy(qp->assist);
	release_qp_queues(qp);
	return 0;
}

static int put_wq_details(struct sk_buff *msg, const struct xsc_wq *wq, const char *posted,
			  const char *outstanding)
{
	return rdma_nl_put_driver_u32(msg, posted, xsc_read_head(wq) / wq->stride) ?:
	       rdma_nl_put_driver_u32(msg, outstanding, xsc_wq_outstanding(wq));
}

static int put_qp_details(struct sk_buff *msg, struct xsc_qp *qp)
{
	int err;

	err = rdma_nl_put_driver_u32(msg, "sq_depth", qp->attr.cap.max_send_wr) ?:
	      rdma_nl_put_driver_u32(msg, "rq_depth", qp->attr.cap.max_recv_wr) ?:
	      rdma_nl_put_driver_u32(msg, "send_cq", to_xsc_cq(qp->ibqp.send_cq)->hw.cqn) ?:
	      rdma_nl_put_driver_u32(msg, "recv_cq", to_xsc_cq(qp->ibqp.recv_cq)->hw.cqn) ?:
	      rdma_nl_put_driver_u32(msg, "udp_sport", READ_ONCE(qp->context.udp_sport)) ?:
	      xsc_ib_put_qp_usage(msg, qp);
	if (err || !qp->records)
		return err;

	return put_wq_details(msg, &qp->queues.sq, "sq_posted", "sq_outstanding") ?:
	       put_wq_details(msg, &qp->queues.rq, "rq_posted", "rq_outstanding");
}

int xsc_ib_fill_res_qp_entry(struct sk_buff *msg, struct ib_qp *ibqp)
{
	struct nlattr *table = nla_nest_start(msg, RDMA_NLDEV_ATTR_DRIVER);

	if (!table)
		return -EMSGSIZE;
	if (put_qp_details(msg, to_xsc_qp(ibqp))) {
		nla_nest_cancel(msg, table);
		return -EMSGSIZE;
	}
	nla_nest_end(msg, table);
	return 0;
}
