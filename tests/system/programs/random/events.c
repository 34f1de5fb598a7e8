// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The steps that arm, sleep, and take asynchronous events. */
#include "executor.h"

static bool has_woken(const struct live_cq *cq)
{
	return is_readable(cq->cq->channel->fd);
}

static void check_no_spare_wakeup(struct executor *ex, int index)
{
	if (has_woken(&ex->cqs[index]))
		fail("cq%d gave more events than it had armings", index);
}

void arm_cq(struct executor *ex, const struct step *step)
{
	struct live_cq *cq = &ex->cqs[step->cq];

	check_no_spare_wakeup(ex, step->cq);
	cq->armed = true;
	cq->widened = step->solicited_only && step->woken_by_error &&
		      !errors_are_solicited(ex->trace);
	check_equal(ibv_req_notify_cq(cq->cq, step->solicited_only && !cq->widened), 0);
}

static void take_wakeup(struct live_cq *cq)
{
	struct ibv_cq *woken;
	void *context;

	check_equal(ibv_get_cq_event(cq->cq->channel, &woken, &context), 0);
	check(woken == cq->cq);
	cq->armed = false;
	cq->unacknowledged++;
}

static void acknowledge_wakeups(struct live_cq *cq)
{
	ibv_ack_cq_events(cq->cq, cq->unacknowledged);
	cq->unacknowledged = 0;
}

void wait_for_wakeup(struct executor *ex, const struct step *step)
{
	take_wakeup(&ex->cqs[step->cq]);
	if (!step->ack_late)
		acknowledge_wakeups(&ex->cqs[step->cq]);
}

void check_no_wakeup(struct executor *ex, int index)
{
	if (!ex->cqs[index].widened && has_woken(&ex->cqs[index]))
		fail("cq%d woke with no completion of the kind that it was armed for", index);
}

void settle_wakeups(struct executor *ex, int index)
{
	struct live_cq *cq = &ex->cqs[index];

	if (cq->armed && has_woken(cq))
		take_wakeup(cq);
	if (!cq->armed)
		check_no_spare_wakeup(ex, index);
	acknowledge_wakeups(cq);
}

static bool is_about_a_qp(enum ibv_event_type type)
{
	return type == IBV_EVENT_QP_FATAL || type == IBV_EVENT_QP_REQ_ERR ||
	       type == IBV_EVENT_QP_ACCESS_ERR;
}

static void take_last_wqe_event(struct executor *ex, struct live_qp *qp)
{
	const struct qp_plan *plan = &ex->program->qps[qp - ex->qps];
	int count = ++qp->last_wqe_count;

	if (plan->srq == NONE || (count > plan->life_count && !repeats_last_wqe(ex->trace)))
		fail("qp%td reached its last request without cause", qp - ex->qps);
}

/* Returns whether it was an event that is never left unacknowledged. */
static bool take_at_once(struct executor *ex, const struct ibv_async_event *event)
{
	if (event->event_type == IBV_EVENT_SRQ_LIMIT_REACHED)
		take_limit_event(ex, event->element.srq);
	else if (event->event_type == IBV_EVENT_QP_LAST_WQE_REACHED)
		take_last_wqe_event(ex, event->element.qp->qp_context);
	else
		return is_needless_event(ex->trace, event->event_type);
	return true;
}

/* Any thread may read any QP's event. One that its owner will wait for is left unacknowledged. */
void collect_events(struct executor *ex, int side)
{
	struct ibv_async_event event;

	while (!ibv_get_async_event(ex->sides[side].device->context, &event)) {
		const char *name = ibv_event_type_str(event.event_type);
		const struct qp_plan *plan;
		struct live_qp *qp;
		int count;

		if (take_at_once(ex, &event)) {
			ibv_ack_async_event(&event);
			continue;
		}
		if (!is_about_a_qp(event.event_type))
			fail("got the event '%s'", name);
		qp = event.element.qp->qp_context;
		plan = &ex->program->qps[qp - ex->qps];
		count = ++qp->event_count;
		if (count > plan->most_events)
			fail("qp%td got the event '%s' without cause", qp - ex->qps, name);
		if (count > plan->awaited_events) {
			ibv_ack_async_event(&event);
			continue;
		}
		qp->event = event;
		qp->event_held = true;
	}
	check_equal(errno, EAGAIN);
}

enum ibv_event_type wait_for_event(struct executor *ex, int life)
{
	struct live_qp *qp = qp_of(ex, life);

	for (unsigned int round = 0;; doze(&round)) {
		collect_events(ex, plan_of(ex, life)->side);
		if (qp->event_held)
			break;
	}
	if (!fails_before_reporting(ex->trace))
		wait_for_failure(ex, life);
	return qp->event.event_type;
}

void acknowledge_event(struct executor *ex, int life)
{
	struct live_qp *qp = qp_of(ex, life);

	qp->event_held = false;
	if (qp->dying)
		finish_destroying(qp);
	else
		ibv_ack_async_event(&qp->event);
}
