// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Completion queues and their events. */
#include "gsi.h"
#include "queue/poll.h"
#include "xsc_ib.h"

/* The card and software both raise events, and the consumer gets one per arming. */
static void raise_event(struct xsc_cq *cq)
{
	guard(spinlock_irqsave)(&cq->event_lock);
	if (xchg(&cq->ring.notice->armed, XSC_ARM_NONE) && !cq->silenced && cq->ibcq.comp_handler)
		cq->ibcq.comp_handler(&cq->ibcq, cq->ibcq.cq_context);
}

static void on_completion(struct xsc_hw_cq *hw)
{
	raise_event(container_of(hw, struct xsc_cq, hw));
}

static void wake_work(struct work_struct *work)
{
	raise_event(container_of(work, struct xsc_cq, wake_work));
}

/* Deferred, because a consumer's handler must not run inside its own call to post or arm. */
void xsc_host_wake(struct xsc_cq_ring *ring)
{
	struct xsc_cq *cq = container_of(ring, struct xsc_cq, ring);

	queue_work(to_xsc_dev(cq->ibcq.device)->wq, &cq->wake_work);
}

/* The card leaves the QPs of an overrun CQ running, though their completions are lost. */
static void on_error(struct xsc_hw_cq *hw)
{
	struct xsc_cq *cq = container_of(hw, struct xsc_cq, hw);
	struct ib_cq *ibcq = &cq->ibcq;
	struct ib_event event = {
		.device = ibcq->device,
		.element.cq = ibcq,
		.event = IB_EVENT_CQ_ERR,
	};
	struct xsc_queues *queues;
	unsigned long qpn;

	guard(spinlock_irqsave)(&cq->event_lock);
	if (!cq->overrun && !cq->silenced && ibcq->event_handler)
		ibcq->event_handler(&event, ibcq->cq_context);
	cq->overrun = true;

	xa_lock(&cq->ring.host.queues);
	xa_for_each(&cq->ring.host.queues, qpn, queues)
		xsc_ib_fail_qp(to_xsc_qp(queues->host.qp), XSC_FAILED_FATAL);
	xa_unlock(&cq->ring.host.queues);
}

void xsc_host_ring_cq(struct xsc_cq_ring *ring, u32 consumed, enum xsc_arm arm)
{
	struct xsc_cq *cq = container_of(ring, struct xsc_cq, ring);

	xsc_ring_cq(xsc_card(cq->ibcq.device), cq->hw.cqn, consumed, arm);
}

static int check_attr(struct ib_device *ibdev, const struct ib_cq_init_attr *attr)
{
	if (attr->flags & ~IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN)
		return -EOPNOTSUPP;
	return attr->comp_vector < ibdev->num_comp_vectors ? 0 : -EINVAL;
}

/* Releases the CQ's memory on failure. */
static int start(struct xsc_cq *cq, const struct ib_cq_init_attr *attr, u32 entries)
{
	int err;

	spin_lock_init(&cq->event_lock);
	xa_init_flags(&cq->ring.host.queues, XA_FLAGS_LOCK_IRQ);
	INIT_WORK(&cq->wake_work, wake_work);
	cq->hw.vector = attr->comp_vector;
	cq->hw.complete = on_completion;
	cq->hw.error = on_error;

	err = xsc_create_cq(xsc_card(cq->ibcq.device), &cq->hw, &cq->memory.pages, entries,
			    attr->flags & IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN);
	if (err)
		xsc_ib_release_ring(cq->ibcq.device, &cq->memory);
	return err;
}

int xsc_ib_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		     struct uverbs_attr_bundle *attrs)
{
	const struct xsc_ib_geometry *geometry = &to_xsc_dev(ibcq->device)->geometry;
	struct xsc_cq *cq = to_xsc_cq(ibcq);
	u32 entries;
	int err;

	ibcq->cqe = xsc_fit_cq(geometry, attr->cqe, &entries);
	if (!ibcq->cqe)
		return -EINVAL;
	err = check_attr(ibcq->device, attr) ?:
	      xsc_ib_alloc_ring(ibcq->device, &cq->memory, entries * geometry->cqe_size);
	if (err)
		return err;

	xsc_cq_init(&cq->ring, geometry, cq->memory.buffer->cpu, entries, ibcq->cqe);
	cq->ring.notice = &cq->kernel_notice;
	return start(cq, attr, entries);
}

int xsc_ib_create_user_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
			  struct uverbs_attr_bundle *attrs)
{
	const struct xsc_ib_geometry *geometry = &to_xsc_dev(ibcq->device)->geometry;
	struct ib_udata *udata = &attrs->driver_udata;
	struct xsc_ib_create_cq_resp resp = {};
	struct xsc_cq *cq = to_xsc_cq(ibcq);
	struct xsc_ib_create_cq req;
	u32 least;
	int err;

	err = check_attr(ibcq->device, attr) ?: ib_copy_validate_udata_in(udata, req, reserved);
	if (err)
		return err;
	if (!xsc_fit_cq(geometry, attr->cqe, &least) || req.reserved || req.entries < least ||
	    req.entries > geometry->max_cq_depth || !is_power_of_2(req.entries))
		return -EINVAL;

	err = xsc_ib_pin_ring(ibcq->device, &cq->memory, req.ring, req.entries * geometry->cqe_size,
			      sizeof(struct xsc_ib_cq_notice));
	if (err)
		return err;

	ibcq->cqe = attr->cqe;
	cq->ring.notice = cq->memory.notice;
	err = start(cq, attr, req.entries);
	if (err)
		return err;

	resp.cqn = cq->hw.cqn;
	err = ib_respond_udata(udata, resp);
	if (err)
		xsc_ib_destroy_cq(ibcq, NULL);
	return err;
}

int xsc_ib_silence_cq(struct ib_cq *ibcq)
{
	struct xsc_cq *cq = to_xsc_cq(ibcq);

	guard(spinlock_irqsave)(&cq->event_lock);
	cq->silenced = true;
	return 0;
}

int xsc_ib_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	struct xsc_cq *cq = to_xsc_cq(ibcq);
	int err = ib_no_udata_io(udata);

	if (err)
		return err;

	disable_work_sync(&cq->wake_work);
	xsc_destroy_cq(xsc_card(ibcq->device), &cq->hw);
	xsc_ib_release_ring(ibcq->device, &cq->memory);
	xa_destroy(&cq->ring.host.queues);
	return 0;
}

int xsc_ib_poll_cq(struct ib_cq *ibcq, int count, struct ib_wc *wc)
{
	enum xsc_poll_result result = XSC_POLL_FOUND;
	struct xsc_cq *cq = to_xsc_cq(ibcq);
	struct xsc_cq_ring *ring = &cq->ring;
	int found = 0;

	xsc_lock(&ring->lock);
	if (unlikely(cq->gsi))
		found = xsc_gsi_poll(cq->gsi, ibcq, count, wc);
	while (found < count && result == XSC_POLL_FOUND) {
		result = xsc_poll_usual(ring->format, ring, wc + found);
		found += result == XSC_POLL_FOUND;
	}
	if (result == XSC_POLL_UNUSUAL)
		found += xsc_poll_general(ring, count - found, wc + found);
	xsc_unlock(&ring->lock);
	return found;
}

int xsc_ib_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	bool solicited = (flags & IB_CQ_SOLICITED_MASK) == IB_CQ_SOLICITED;
	struct xsc_cq *cq = to_xsc_cq(ibcq);
	bool waiting;

	xsc_lock(&cq->ring.lock);
	waiting = xsc_cq_arm(&cq->ring, solicited ? XSC_ARM_SOLICITED : XSC_ARM_ANY);
	if (cq->gsi && xsc_gsi_has_completions(cq->gsi, ibcq))
		waiting = true;
	xsc_unlock(&cq->ring.lock);
	return waiting && flags & IB_CQ_REPORT_MISSED_EVENTS;
}
