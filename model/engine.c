// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * When the card does its work.
 *
 * As a rule, a register write only takes note and asks for a run. A frame is dealt
 * with while its sender waits, which is the back-pressure between two cards: no
 * queue can overflow, and an ACK is back before the next packet leaves.
 */

#include "queues.h"

/* Steps in one run, during which the guest's register accesses wait. */
#define RUN_BUDGET	64
/* Steps that one QP takes before the next has its turn. */
#define QP_TURN		16
/* A step to send a short message, and one to find that nothing is left. */
#define PROMPT_BUDGET	2

void port_wake(struct port *port)
{
	struct xsc_model *pf = port_pf(port);

	if (pf)
		pf->host->run_soon(pf->ctx);
}

void port_wake_at(struct port *port, u64 when)
{
	struct xsc_model *pf = port_pf(port);

	if (when < port->wake_at) {
		port->wake_at = when;
		pf->host->run_at(pf->ctx, when);
	}
}

void qp_wake(struct qp *qp)
{
	struct port *port = qp->object.owner->port;

	if (!qp->is_ready) {
		qp->is_ready = true;
		TAILQ_INSERT_TAIL(&port->ready, qp, ready_link);
	}
	if (!port->busy)
		port_wake(port);
}

void qp_wake_at(struct qp *qp, u64 when)
{
	struct port *port = qp->object.owner->port;

	if (!qp->is_timed) {
		qp->is_timed = true;
		TAILQ_INSERT_HEAD(&port->timed, qp, timed_link);
	}
	port->timers_due = min(port->timers_due, when);
	port_wake_at(port, when);
}

void qp_unschedule(struct qp *qp)
{
	struct port *port = qp->object.owner->port;

	if (qp->is_ready)
		TAILQ_REMOVE(&port->ready, qp, ready_link);
	if (qp->is_timed)
		TAILQ_REMOVE(&port->timed, qp, timed_link);
	qp->is_ready = false;
	qp->is_timed = false;
	qp->paced_until = 0;
}

static void end_pacing(struct qp *qp)
{
	if (qp->paced_until)
		qp_wake(qp);
	qp->paced_until = 0;
}

/* After a limit has changed, no QP is to serve out the old one. */
void port_end_pacing(struct port *port)
{
	struct qp *qp;

	TAILQ_FOREACH(qp, &port->timed, timed_link)
		end_pacing(qp);
}

struct queued_frame *frame_copy(const u8 *frame, u32 length)
{
	struct queued_frame *copy = zalloc(sizeof(*copy) + length);

	copy->length = length;
	memcpy(copy->data, frame, length);
	return copy;
}

void port_enqueue(struct port *port, struct xsc_model *target, const u8 *frame, u32 length,
		  bool looped)
{
	struct queued_frame *copy = frame_copy(frame, length);

	copy->looped = looped;
	copy->target = target;
	STAILQ_INSERT_TAIL(&port->inbox, copy, link);
	if (!port->busy)
		port_wake(port);
}

/* Drops the waiting frames for one function, or with NULL those from the cable. */
void port_forget(struct port *port, const struct xsc_model *target)
{
	struct queued_frame *frame = STAILQ_FIRST(&port->inbox), *next;

	STAILQ_INIT(&port->inbox);
	for (; frame; frame = next) {
		next = STAILQ_NEXT(frame, link);
		if (frame->target == target)
			free(frame);
		else
			STAILQ_INSERT_TAIL(&port->inbox, frame, link);
	}
}

static void drain_inbox(struct port *port)
{
	struct queued_frame *frame;
	struct packet packet;

	while ((frame = STAILQ_FIRST(&port->inbox))) {
		STAILQ_REMOVE_HEAD(&port->inbox, link);
		if (!frame->target)
			cable_receive(port, frame->data, frame->length);
		else if (packet_parse(&packet, frame->data, frame->length))
			function_receive(frame->target, &packet, frame->looped);
		free(frame);
	}
}

static bool qp_step(struct qp *qp)
{
	bool responded;

	switch (qp->type) {
	case QP_RC:
		responded = responder_step(qp);
		return requester_step(qp) || responded;
	case QP_MAD:
		return gsi_step(qp);
	default:
		return ethernet_step(qp);
	}
}

static bool paced_step(struct port *port, struct qp *qp)
{
	port->paced_until = 0;
	if (qp->paced_until || !qp_step(qp))
		return false;
	if (port->paced_until > port->now) {
		qp->paced_until = port->paced_until;
		qp_wake_at(qp, qp->paced_until);
	}
	return true;
}

static void run_queues(struct port *port, unsigned int budget)
{
	struct qp *qp;

	while (budget && (qp = TAILQ_FIRST(&port->ready))) {
		unsigned int turn = min(QP_TURN, budget), steps = 0;

		TAILQ_REMOVE(&port->ready, qp, ready_link);
		qp->is_ready = false;
		for (; steps < turn && paced_step(port, qp); steps++)
			drain_inbox(port);
		if (steps == turn)
			qp_wake(qp);
		budget -= steps;
	}
}

static void run_timers(struct port *port)
{
	struct qp *qp, *next;

	if (port->now < port->timers_due) {
		port_wake_at(port, port->timers_due);
		return;
	}
	port->timers_due = NEVER;
	/* A QP that wants more goes back in at the head, where this walk has been. */
	for (qp = TAILQ_FIRST(&port->timed); qp; qp = next) {
		next = TAILQ_NEXT(qp, timed_link);
		TAILQ_REMOVE(&port->timed, qp, timed_link);
		qp->is_timed = false;
		if (qp->paced_until > port->now)
			qp_wake_at(qp, qp->paced_until);
		else
			end_pacing(qp);
		requester_timers(qp);
		congestion_timers(qp);
	}
}

static void begin_work(struct xsc_model *pf)
{
	pf->port->busy = true;
	pf->port->now = pf->host->now(pf->ctx);
	drain_inbox(pf->port);
}

static void end_work(struct port *port)
{
	drain_inbox(port);
	port->busy = false;
	if (!TAILQ_EMPTY(&port->ready))
		port_wake(port);
}

/*
 * Handing a lone message to another host thread costs far more than sending it,
 * above all when the guest's CPUs spin on every core. An idle port starts at once.
 */
static bool is_prompt(const struct port *port)
{
	return port->set.prompt && TAILQ_EMPTY(&port->ready);
}

void qp_rung(struct qp *qp)
{
	struct port *port = qp->object.owner->port;

	if (qp->type != QP_RC || qp->sq.posted - qp->sq.completed != 1 || !is_prompt(port)) {
		qp_wake(qp);
		return;
	}
	begin_work(port_pf(port));
	qp_wake(qp);
	run_queues(port, PROMPT_BUDGET);
	end_work(port);
}

void xsc_model_run(struct xsc_model *pf)
{
	struct port *port = pf->port;

	if (!pf->powered)
		return;
	begin_work(pf);
	if (port->wake_at <= port->now)
		port->wake_at = NEVER;
	for (unsigned int vport = 0; vport <= MAX_VFS; vport++)
		if (port->functions[vport])
			mailbox_run(port->functions[vport]);
	cable_run(port);
	lldp_run(port);
	drain_inbox(port);
	run_timers(port);
	run_queues(port, RUN_BUDGET);
	end_work(port);
}

void xsc_model_receive(struct xsc_model *pf, const uint8_t *frame, size_t len)
{
	struct port *port = pf->port;
	bool prompt;

	if (!pf->powered)
		return;
	if (port->busy) {
		port_enqueue(port, NULL, frame, len, false);
		return;
	}
	prompt = is_prompt(port);
	begin_work(pf);
	cable_receive(port, frame, len);
	if (prompt)
		run_queues(port, PROMPT_BUDGET);
	end_work(port);
}
