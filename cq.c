// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Completion queues. */
#include "assist/assist.h"
#include "ud/ud.h"
#include "queue/poll.h"
#include "xsc_ib.h"

static int check_cq_attr(struct ib_device *ibdev, const struct ib_cq_init_attr *attr)
{
	if (attr->flags & ~IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN)
		return -EOPNOTSUPP;
	return attr->comp_vector < ibdev->num_comp_vectors ? 0 : -EINVAL;
}

static void destroy_hw_cq(struct xsc_cq *cq)
{
	disable_work_sync(&cq->wake_work);
	disable_work_sync(&cq->error_work);
	if (!xsc_destroy_cq(xsc_card(cq->ibcq.device), &cq->hw))
		xsc_ib_abandon_queue(&cq->memory);
}

/* Releases the CQ's memory on failure. */
static int create_hw_cq(struct xsc_cq *cq, const struct ib_cq_init_attr *attr)
{
	int err;

	xa_init_flags(&cq->completions.host.queues, XA_FLAGS_LOCK_IRQ);
	INIT_LIST_HEAD(&cq->jobs);
	xsc_ib_init_cq_events(cq);
	cq->hw.vector = attr->comp_vector;
	cq->hw.for_user = cq->ibcq.uobject;

	err = xsc_create_cq(xsc_card(cq->ibcq.device), &cq->hw, &cq->memory.pages,
			    cq->completions.buffer.entries,
			    attr->flags & IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN);
	if (err)
		goto err_release;
	err = xsc_ib_watch_cq(cq);
	if (err)
		goto err_stop;
	return 0;

err_stop:
	destroy_hw_cq(cq);
err_release:
	xsc_ib_release_queue(cq->ibcq.device, &cq->memory);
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
	err = check_cq_attr(ibcq->device, attr) ?:
	      xsc_ib_alloc_queue(ibcq->device, &cq->memory, entries * geometry->cqe_size);
	if (err)
		return err;

	xsc_cq_init(&cq->completions, geometry, cq->memory.buffer->cpu, entries, ibcq->cqe);
	return create_hw_cq(cq, attr);
}

static int pin_user_cq(struct xsc_cq *cq, const struct xsc_ib_create_cq *req)
{
	struct xsc_cq_buffer *buffer = &cq->completions.buffer;
	struct ib_device *ibdev = cq->ibcq.device;
	int err;

	buffer->entries = req->entries;
	buffer->cqe_size = to_xsc_dev(ibdev)->geometry.cqe_size;
	err = xsc_ib_pin_queue(ibdev, &cq->memory, req->buffer, buffer->entries * buffer->cqe_size,
			       req->status);
	if (err)
		return err;

	buffer->status = cq->memory.status + offset_in_page(req->status);
	buffer->cqes = xsc_ib_map_queue(&cq->memory);
	if (!buffer->cqes) {
		xsc_ib_release_queue(ibdev, &cq->memory);
		return -ENOMEM;
	}
	return 0;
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

	err = check_cq_attr(ibcq->device, attr) ?: ib_copy_validate_udata_in(udata, req, reserved);
	if (err)
		return err;
	if (!xsc_fit_cq(geometry, attr->cqe, &least) || req.reserved || req.entries < least ||
	    req.entries > geometry->max_cq_depth || !is_power_of_2(req.entries) ||
	    !xsc_ib_is_status_address(req.status, sizeof(struct xsc_ib_cq_status)))
		return -EINVAL;

	ibcq->cqe = attr->cqe;
	err = pin_user_cq(cq, &req) ?: create_hw_cq(cq, attr);
	if (err)
		return err;

	resp.cqn = cq->hw.cqn;
	err = xsc_db_add_cq(cq, udata) ?: ib_respond_udata(udata, resp);
	if (err)
		xsc_ib_destroy_cq(ibcq, NULL);
	return err;
}

int xsc_ib_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	struct xsc_cq *cq = to_xsc_cq(ibcq);
	int err = ib_no_udata_io(udata);

	if (err)
		return err;

	xsc_db_remove(&cq->db_entry);
	xsc_ib_unwatch_cq(cq);
	destroy_hw_cq(cq);
	xsc_ib_release_queue(ibcq->device, &cq->memory);
	xa_destroy(&cq->completions.host.queues);
	return 0;
}

/* Assisted QPs and the card take turns to come first, so that neither starves the other. */
static noinline int poll_with_jobs(struct xsc_cq *cq, int count, struct ib_wc *wc)
{
	int found = 0;

	cq->jobs_first = !cq->jobs_first;
	if (cq->jobs_first)
		found = xsc_ib_poll_jobs(cq, count, wc);
	found += xsc_poll(&cq->completions, count - found, wc + found);
	if (!cq->jobs_first)
		found += xsc_ib_poll_jobs(cq, count - found, wc + found);
	return found;
}

static __always_inline bool poll_shortcuts(struct xsc_cq *cq, int count, struct ib_wc *wc,
					   int *found)
{
	struct xsc_completions *own = &cq->completions;

	switch (to_xsc_dev(cq->ibcq.device)->geometry.generation) {
	case XSC_ANDES:
		return xsc_poll_shortcuts(xsc_format_of(XSC_ANDES), own, count, wc, found);
	case XSC_DIAMOND:
		return xsc_poll_shortcuts(xsc_format_of(XSC_DIAMOND), own, count, wc, found);
	default:
		return xsc_poll_shortcuts(xsc_format_of(XSC_DIAMOND_NEXT), own, count, wc, found);
	}
}

int xsc_ib_poll_cq(struct ib_cq *ibcq, int count, struct ib_wc *wc)
{
	struct xsc_cq *cq = to_xsc_cq(ibcq);
	struct xsc_completions *completions = &cq->completions;
	struct xsc_gsi *gsi;
	int found = 0;

	xsc_lock(&completions->lock);
	gsi = READ_ONCE(cq->gsi);
	if (unlikely(gsi))
		found = xsc_gsi_poll(gsi, ibcq, count, wc);
	if (!list_empty(&cq->jobs))
		found += poll_with_jobs(cq, count - found, wc + found);
	else if (poll_shortcuts(cq, count, wc, &found))
		found += xsc_poll(completions, count - found, wc + found);
	xsc_unlock(&completions->lock);
	return found;
}

static bool gsi_has_completions(struct xsc_cq *cq)
{
	struct xsc_gsi *gsi;
	bool waiting;

	xsc_lock(&cq->completions.doorbell_lock);
	gsi = READ_ONCE(cq->gsi);
	waiting = gsi && xsc_gsi_has_completions(gsi, &cq->ibcq);
	xsc_unlock(&cq->completions.doorbell_lock);
	return waiting;
}

int xsc_ib_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	bool solicited = (flags & IB_CQ_SOLICITED_MASK) == IB_CQ_SOLICITED;
	struct xsc_cq *cq = to_xsc_cq(ibcq);
	bool jobs_wait;

	xsc_cq_arm(&cq->completions, solicited ? XSC_ARM_SOLICITED : XSC_ARM_ANY);
	/* Like the card, raise the event at once if completions are already waiting. */
	jobs_wait = !list_empty(&cq->jobs);
	if (jobs_wait && !solicited)
		xsc_host_wake(&cq->completions.buffer);
	return flags & IB_CQ_REPORT_MISSED_EVENTS &&
	       (jobs_wait || xsc_cq_may_have_completions(&cq->completions) ||
		(READ_ONCE(cq->gsi) && gsi_has_completions(cq)));
}
