// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Reporting failures, and calling the handlers of CQs, QPs and SRQs. No handler may run inside a
 * verb (core_locking.rst), so all but an interrupt's completion events go through work.
 */
#include "xsc_ib.h"

static void queue_event_work(struct ib_device *ibdev, struct work_struct *work)
{
	queue_work(to_xsc_dev(ibdev)->wq, work);
}

/* Has a work item move the QP to ERR, and raise @report. May be called in any context. */
void xsc_ib_fail_qp(struct xsc_qp *qp, enum xsc_qp_report report)
{
	set_bit(report, &qp->failures);
	queue_work(to_xsc_dev(qp->ibqp.device)->wq, &qp->failure_work);
}

/* Fails each of the card's QPs for which @selects is true, or all of them if it is NULL. */
void xsc_ib_fail_qps(struct xsc_ib_dev *dev, enum xsc_qp_report report,
		     bool (*selects)(const struct ib_qp *ibqp, const void *key), const void *key)
{
	unsigned long qpn;
	struct xsc_qp *qp;

	xa_lock_irq(&dev->qps);
	xa_for_each(&dev->qps, qpn, qp)
		if (!selects || selects(&qp->ibqp, key))
			xsc_ib_fail_qp(qp, report);
	xa_unlock_irq(&dev->qps);
}

/* The card and software both raise events, and the consumer gets one per arming. */
void xsc_ib_raise_completion_event(struct xsc_cq *cq)
{
	guard(spinlock_irqsave)(&cq->event_lock);
	if (xchg(&cq->completions.buffer.status->armed, XSC_ARM_NONE) && !cq->silenced &&
	    cq->ibcq.comp_handler) {
		WRITE_ONCE(cq->events_raised, cq->events_raised + 1);
		cq->ibcq.comp_handler(&cq->ibcq, cq->ibcq.cq_context);
	}
}

static void cq_wake_work(struct work_struct *work)
{
	xsc_ib_raise_completion_event(container_of(work, struct xsc_cq, wake_work));
}

static void on_cq_completion(struct xsc_hw_cq *hw, bool interrupted)
{
	struct xsc_cq *cq = container_of(hw, struct xsc_cq, hw);

	/* Clear this first: cq_needs_arming() drops an arming only if its event is to come. */
	WRITE_ONCE(cq->card_armed, XSC_ARM_NONE);
	if (interrupted)
		xsc_ib_raise_completion_event(cq);
	else
		queue_event_work(cq->ibcq.device, &cq->wake_work);
}

/* The card leaves the QPs of an overrun CQ running, though their completions are lost. */
static void cq_error_work(struct work_struct *work)
{
	struct xsc_cq *cq = container_of(work, struct xsc_cq, error_work);
	struct xarray *qps = &cq->completions.host.queues;
	struct ib_cq *ibcq = &cq->ibcq;
	struct ib_event event = {
		.device = ibcq->device,
		.element.cq = ibcq,
		.event = IB_EVENT_CQ_ERR,
	};
	struct xsc_queues *queues;
	unsigned long qpn;

	scoped_guard(spinlock_irqsave, &cq->event_lock) {
		if (!cq->overrun && !cq->silenced && ibcq->event_handler)
			ibcq->event_handler(&event, ibcq->cq_context);
		cq->overrun = true;
	}

	xa_lock_irq(qps);
	xa_for_each(qps, qpn, queues)
		xsc_ib_fail_qp(to_xsc_qp(queues->host.qp), XSC_REPORT_FATAL);
	xa_unlock_irq(qps);
}

static void on_cq_error(struct xsc_hw_cq *hw)
{
	struct xsc_cq *cq = container_of(hw, struct xsc_cq, hw);

	queue_event_work(cq->ibcq.device, &cq->error_work);
}

void xsc_ib_init_cq_events(struct xsc_cq *cq)
{
	spin_lock_init(&cq->event_lock);
	INIT_WORK(&cq->wake_work, cq_wake_work);
	INIT_WORK(&cq->error_work, cq_error_work);
	cq->hw.complete = on_cq_completion;
	cq->hw.error = on_cq_error;
}

int xsc_ib_pre_destroy_cq(struct ib_cq *ibcq)
{
	struct xsc_cq *cq = to_xsc_cq(ibcq);

	guard(spinlock_irqsave)(&cq->event_lock);
	cq->silenced = true;
	return 0;
}

static void qp_event_work(struct work_struct *work)
{
	static const enum ib_event_type types[XSC_QP_EVENTS] = {
		[XSC_REPORT_FATAL] = IB_EVENT_QP_FATAL,
		[XSC_REPORT_REQUEST] = IB_EVENT_QP_REQ_ERR,
		[XSC_REPORT_ACCESS] = IB_EVENT_QP_ACCESS_ERR,
		[XSC_REPORT_LAST_WQE] = IB_EVENT_QP_LAST_WQE_REACHED,
	};
	struct xsc_qp *qp = container_of(work, struct xsc_qp, event_work);
	struct ib_qp *ibqp = &qp->ibqp;

	for (int i = 0; i < XSC_QP_EVENTS; i++) {
		while (atomic_add_unless(&qp->events[i], -1, 0)) {
			struct ib_event event = {
				.device = ibqp->device,
				.element.qp = ibqp,
				.event = types[i],
			};

			ibqp->event_handler(&event, ibqp->qp_context);
		}
	}
}

void xsc_ib_raise_qp_event(struct xsc_qp *qp, enum xsc_qp_report event)
{
	atomic_inc(&qp->events[event]);
	queue_event_work(qp->ibqp.device, &qp->event_work);
}

void xsc_ib_init_qp_events(struct xsc_qp *qp)
{
	INIT_WORK(&qp->event_work, qp_event_work);
}

static void srq_event_work(struct work_struct *work)
{
	struct ib_srq *ibsrq = &container_of(work, struct xsc_srq, event_work)->ibsrq;
	struct ib_event event = {
		.device = ibsrq->device,
		.element.srq = ibsrq,
		.event = IB_EVENT_SRQ_LIMIT_REACHED,
	};

	if (ibsrq->event_handler)
		ibsrq->event_handler(&event, ibsrq->srq_context);
}

/* A process may ask for the event at will, and gets one per arming. */
void xsc_ib_raise_srq_limit(struct xsc_srq *srq)
{
	if (xchg(&srq->armed, false))
		queue_event_work(srq->ibsrq.device, &srq->event_work);
}

void xsc_ib_init_srq_events(struct xsc_srq *srq)
{
	INIT_WORK(&srq->event_work, srq_event_work);
}
