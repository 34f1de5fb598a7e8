// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Creating and destroying queue pairs. */
#include <rdma/rdma_netlink.h>
#include <rdma/restrack.h>

#include "gsi.h"
#include "xsc_ib.h"

static int check_init(struct ib_qp *ibqp, const struct ib_qp_init_attr *init, bool user)
{
	if (init->create_flags || init->rwq_ind_tbl)
		return -EOPNOTSUPP;
	if (init->qp_type != IB_QPT_RC &&
	    (user || init->srq || (init->qp_type != IB_QPT_GSI && init->qp_type != XSC_QPT_WIRE)))
		return -EOPNOTSUPP;
	/* The card would check the SRQ's keys against the QP's protection domain. */
	if (init->srq && init->srq->pd != ibqp->pd)
		return -EOPNOTSUPP;
	return init->send_cq && init->recv_cq ? 0 : -EINVAL;
}

static bool is_ring_size(const struct xsc_ib_dev *dev, u32 wqes, u32 least)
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
	if (!is_ring_size(dev, req.rq_wqes, shape->rq_wqes) ||
	    !is_ring_size(dev, req.sq_wqes, shape->sq_wqes))
		return -EINVAL;

	shape->rq_wqes = req.rq_wqes;
	shape->sq_wqes = req.sq_wqes;
	return xsc_ib_pin_ring(&dev->ibdev, &qp->memory, req.ring, xsc_qp_bytes(shape),
			       sizeof(struct xsc_ib_qp_notice));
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

	qp->requests = kvzalloc_objs(*qp->requests, xsc_request_count(shape));
	if (!qp->requests)
		return -ENOMEM;
	err = xsc_ib_alloc_ring(&dev->ibdev, &qp->memory, xsc_qp_bytes(shape));
	if (err) {
		kvfree(qp->requests);
		return err;
	}

	xsc_queues_init(queues, &dev->geometry, shape, &init->cap, qp->signal_all,
			qp->memory.buffer->cpu, qp->requests);
	queues->sq.cq = &to_xsc_cq(init->send_cq)->ring;
	queues->rq.cq = &to_xsc_cq(init->recv_cq)->ring;
	if (init->srq)
		queues->rq.pool = &to_xsc_srq(init->srq)->pool;
	if (init->qp_type == XSC_QPT_WIRE)
		FIELD_MODIFY(XSC_CTRL_OPCODE, &queues->ctrl_ops[IB_WR_SEND], format->mad_opcode);
	return 0;
}

static void unpublish_from(struct xsc_qp *qp, struct ib_cq *ibcq)
{
	struct xsc_cq_ring *ring = &to_xsc_cq(ibcq)->ring;

	xa_erase_irq(&ring->host.queues, qp->queues.qpn);
	if (ibcq->uobject)
		return;

	/* A poller that has found the QP uses it for as long as it holds this lock. */
	xsc_lock(&ring->lock);
	xsc_unlock(&ring->lock);
}

static void unpublish(struct xsc_qp *qp)
{
	xa_erase_irq(&to_xsc_dev(qp->ibqp.device)->qps, qp->queues.qpn);
	unpublish_from(qp, qp->ibqp.send_cq);
	unpublish_from(qp, qp->ibqp.recv_cq);
	disable_work_sync(&qp->fail_work);
}

static int publish(struct xsc_qp *qp)
{
	struct xsc_cq *send_cq = to_xsc_cq(qp->ibqp.send_cq);
	struct xsc_cq *recv_cq = to_xsc_cq(qp->ibqp.recv_cq);
	struct xsc_queues *queues = &qp->queues;
	int err;

	err = xa_insert_irq(&to_xsc_dev(qp->ibqp.device)->qps, queues->qpn, qp, GFP_KERNEL);
	if (err)
		return err;

	err = xa_insert_irq(&send_cq->ring.host.queues, queues->qpn, queues, GFP_KERNEL);
	if (!err && recv_cq != send_cq)
		err = xa_insert_irq(&recv_cq->ring.host.queues, queues->qpn, queues, GFP_KERNEL);
	if (err)
		unpublish(qp);
	return err;
}

static void release_queues(struct xsc_qp *qp)
{
	xsc_ib_release_ring(qp->ibqp.device, &qp->memory);
	kvfree(qp->requests);
}

static int create_on_card(struct xsc_qp *qp, struct ib_qp_init_attr *init, struct ib_udata *udata)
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

	desc = (struct xsc_qp_desc){
		.type = init->qp_type == IB_QPT_RC ? XSC_QP_RC : XSC_QP_MAD,
		.sq_segs = shape.sq_wqes * shape.sq_stride,
		.rq_segs = shape.rq_wqes * shape.rq_stride,
		.pdn = to_xsc_pd(qp->ibqp.pd)->pdn,
		.send_cqn = to_xsc_cq(init->send_cq)->hw.cqn,
		.recv_cqn = to_xsc_cq(init->recv_cq)->hw.cqn,
		.pages = qp->memory.pages,
	};
	err = xsc_create_qp(dev->xdev, &desc, &qp->queues.qpn);
	if (err)
		goto err_release;

	qp->ibqp.qp_num = qp->queues.qpn;
	qp->queues.host.qp = &qp->ibqp;
	err = publish(qp);
	if (err)
		goto err_destroy;
	return 0;

err_destroy:
	xsc_destroy_qp(dev->xdev, qp->queues.qpn);
err_release:
	release_queues(qp);
	return err;
}

int xsc_ib_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	static struct lock_class_key gsi_mutex_class;
	struct xsc_qp *qp = to_xsc_qp(ibqp);
	int err = check_init(ibqp, init, udata);

	if (err)
		return err;

	mutex_init(&qp->mutex);
	/* QP1's is held while its work is waited for, which locks the QPs underneath. */
	if (init->qp_type == IB_QPT_GSI)
		lockdep_set_class(&qp->mutex, &gsi_mutex_class);
	INIT_WORK(&qp->fail_work, xsc_ib_fail_work);
	qp->signal_all = init->sq_sig_type == IB_SIGNAL_ALL_WR;
	err = init->qp_type == IB_QPT_GSI ? xsc_gsi_create(qp, init) :
					    create_on_card(qp, init, udata);
	qp->attr.cap = init->cap;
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

	xsc_ib_reset_qp(qp);
	/* The process lives on without its device, and is owed the flushes. */
	if (ibqp->uobject && READ_ONCE(dev->departing))
		xsc_ib_tell_provider(qp);
	unpublish(qp);
	xsc_destroy_qp(dev->xdev, qp->queues.qpn);
	release_queues(qp);
	return 0;
}

static int put_wq(struct sk_buff *msg, const struct xsc_wq *wq, const char *posted,
		  const char *outstanding)
{
	return rdma_nl_put_driver_u32(msg, posted, READ_ONCE(wq->head) / wq->stride) ?:
	       rdma_nl_put_driver_u32(msg, outstanding, xsc_wq_used(wq) / wq->stride);
}

static int put_details(struct sk_buff *msg, struct xsc_qp *qp)
{
	int err;

	err = rdma_nl_put_driver_u32(msg, "sq_depth", qp->attr.cap.max_send_wr) ?:
	      rdma_nl_put_driver_u32(msg, "rq_depth", qp->attr.cap.max_recv_wr) ?:
	      rdma_nl_put_driver_u32(msg, "send_cq", to_xsc_cq(qp->ibqp.send_cq)->hw.cqn) ?:
	      rdma_nl_put_driver_u32(msg, "recv_cq", to_xsc_cq(qp->ibqp.recv_cq)->hw.cqn) ?:
	      rdma_nl_put_driver_u32(msg, "udp_sport", READ_ONCE(qp->context.udp_sport));
	if (err || !qp->requests)
		return err;

	return put_wq(msg, &qp->queues.sq, "sq_posted", "sq_outstanding") ?:
	       put_wq(msg, &qp->queues.rq, "rq_posted", "rq_outstanding");
}

int xsc_ib_fill_res_qp_entry(struct sk_buff *msg, struct ib_qp *ibqp)
{
	struct nlattr *table = nla_nest_start(msg, RDMA_NLDEV_ATTR_DRIVER);

	if (!table)
		return -EMSGSIZE;
	if (put_details(msg, to_xsc_qp(ibqp))) {
		nla_nest_cancel(msg, table);
		return -EMSGSIZE;
	}
	nla_nest_end(msg, table);
	return 0;
}
