// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The kernel's part in the failure of a QP: scanning CQs for errors, and telling posters and
 * pollers that a work queue has stopped. queue/flush.c has the whole protocol.
 */
#include "xsc_ib.h"

#define XSC_WATCH_PERIOD	HZ

/* Of the QPs in xsc_ib_dev.qps that are in ERR */
#define XSC_MARK_STOPPED	XA_MARK_0

/* A process can forge an entry, and so fail only a QP that completes on its own CQ. */
static void fail_qp_on_cq(struct xsc_cq *cq, u32 qpn)
{
	struct xsc_cq_host *host = &cq->completions.host;
	struct xsc_queues *queues;

	xa_lock_irq(&host->queues);
	queues = xa_load(&host->queues, qpn);
	if (queues)
		xsc_host_report_failure(queues);
	xa_unlock_irq(&host->queues);
}

/* Fails the QP of each new error CQE that is still unpolled. Reads one lap of the CQ at most. */
void xsc_ib_scan_cq(struct xsc_cq *cq)
{
	const struct xsc_format *format = xsc_card(cq->ibcq.device)->format;
	const struct xsc_cq_buffer *buffer = &cq->completions.buffer;
	u32 consumed;

	guard(mutex)(&cq->scan_mutex);
	consumed = xsc_cq_consumed(buffer);
	if (cq->scanned - consumed > buffer->entries)
		cq->scanned = consumed;

	while (cq->scanned - consumed < buffer->entries && xsc_cq_has_entry(buffer, cq->scanned)) {
		u32 info = le32_to_cpu(READ_ONCE(xsc_cqe_at(buffer, cq->scanned++)->info));

		if (xsc_cqe_failed(format, info))
			fail_qp_on_cq(cq, FIELD_GET(XSC_CQE_QPN, info));
	}
}

static void set_wq_status(struct xsc_wq_control *wq, u32 name, enum ib_qp_state state,
			  enum ib_qp_state opens_at)
{
	bool failed = state == IB_QPS_ERR;

	WRITE_ONCE(wq->status->stopped, failed ? wq->stopped : 0);
	/* Pairs with xsc_wq_capacity(). */
	smp_store_release(&wq->status->capacity, !failed && state >= opens_at ? wq->capacity : 0);
	if (failed)
		xsc_request_flush(&wq->cq->completions.buffer, wq->status, name);
}

/* Tells posters and pollers of the state that the card is in. Needs the QP's mutex. */
void xsc_ib_set_queue_status(struct xsc_qp *qp, enum ib_qp_state state)
{
	struct xsc_ib_dev *dev = to_xsc_dev(qp->ibqp.device);
	struct xarray *qps = &dev->qps;
	u32 qpn = qp->queues.qpn;

	/* The core resets a process's QPs as it takes the device. Show ERR, so they flush. */
	if (state == IB_QPS_RESET && qp->ibqp.uobject && READ_ONCE(dev->disassociating))
		state = IB_QPS_ERR;

	set_wq_status(&qp->sq, xsc_wq_name(qpn, false), state, IB_QPS_RTS);
	set_wq_status(&qp->rq, xsc_wq_name(qpn, true), state, IB_QPS_INIT);

	xa_lock_irq(qps);
	if (state == IB_QPS_ERR)
		__xa_set_mark(qps, qpn, XSC_MARK_STOPPED);
	else
		__xa_clear_mark(qps, qpn, XSC_MARK_STOPPED);
	xa_unlock_irq(qps);
}

static bool scan_next_cq(struct xsc_ib_dev *dev, unsigned long *cqn)
{
	struct xsc_cq *cq;

	guard(mutex)(&dev->watch_mutex);
	cq = xa_find(&dev->cqs, cqn, ULONG_MAX, XA_PRESENT);
	if (cq)
		xsc_ib_scan_cq(cq);
	return cq;
}

/* A post can race with the stop, so that neither asks for a flush. Failing the QP again does. */
static bool check_next_stopped_qp(struct xsc_ib_dev *dev, unsigned long *qpn)
{
	struct xsc_qp *qp;

	xa_lock_irq(&dev->qps);
	qp = xa_find(&dev->qps, qpn, ULONG_MAX, XSC_MARK_STOPPED);
	if (qp && (xsc_needs_flush_request(qp->sq.status) ||
		   xsc_needs_flush_request(qp->rq.status)))
		xsc_ib_fail_qp(qp, XSC_REPORT_NOTHING);
	xa_unlock_irq(&dev->qps);
	return qp;
}

static void watch_for_failures(struct work_struct *work)
{
	struct xsc_ib_dev *dev = container_of(work, struct xsc_ib_dev, watch.work);

	queue_delayed_work(dev->wq, &dev->watch, XSC_WATCH_PERIOD);
	for (unsigned long cqn = 0; scan_next_cq(dev, &cqn); cqn++)
		cond_resched();
	for (unsigned long qpn = 0; check_next_stopped_qp(dev, &qpn); qpn++)
		cond_resched();
}

int xsc_ib_watch_cq(struct xsc_cq *cq)
{
	mutex_init(&cq->scan_mutex);
	return xa_insert(&to_xsc_dev(cq->ibcq.device)->cqs, cq->hw.cqn, cq, GFP_KERNEL);
}

void xsc_ib_unwatch_cq(struct xsc_cq *cq)
{
	struct xsc_ib_dev *dev = to_xsc_dev(cq->ibcq.device);

	guard(mutex)(&dev->watch_mutex);
	xa_erase(&dev->cqs, cq->hw.cqn);
}

void xsc_ib_start_watch(struct xsc_ib_dev *dev)
{
	xa_init(&dev->cqs);
	mutex_init(&dev->watch_mutex);
	INIT_DELAYED_WORK(&dev->watch, watch_for_failures);
	queue_delayed_work(dev->wq, &dev->watch, XSC_WATCH_PERIOD);
}
