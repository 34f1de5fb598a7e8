// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * What each step means for the requests. A request is taken to start as soon as nothing holds it
 * back, but its end is certain only once the program has seen proof. Whatever is uncertain when a
 * connection breaks may end either way.
 */
#include "generator.h"

struct work *work_at(struct generator *gen, const struct queue *queue, int position)
{
	return &gen->program->works[queue->works[position]];
}

int room_in(const struct queue *queue)
{
	return queue->depth - (queue->posted - queue->polled);
}

/* The first request of a queue that waits for a partner. */
int unpaired(struct generator *gen, struct endpoint *end, struct queue *queue)
{
	if (!end->connection->intact)
		return NONE;
	for (; queue->paired < queue->posted; queue->paired++) {
		const struct work *work = work_at(gen, queue, queue->paired);
		bool may_wait = consumes_receive(work->opcode) && !work->datagram;

		if (work->partner == NONE && (work->is_receive || may_wait))
			return queue->works[queue->paired];
	}
	return NONE;
}

/* Only the last of a run of fillers is posted on every device. */
static bool is_optional(struct generator *gen, const struct queue *queue, int position)
{
	return work_at(gen, queue, position)->filler && position + 1 < queue->posted &&
	       work_at(gen, queue, position + 1)->filler;
}

bool is_awaitable(struct generator *gen, struct endpoint *end, struct queue *queue, int position)
{
	const struct work *work = work_at(gen, queue, position);

	if (is_optional(gen, queue, position) || (!work->signalled && work->fates & SUCCEEDS))
		return false;
	/* A QP that fails leaves its SRQ's requests to the others. */
	if (is_arrival(work))
		return work->fates == SUCCEEDS || work->fates == FAILS;
	return work->fates == SUCCEEDS || end->phase == DOOMED || end->phase == IN_ERROR;
}

/* The request's completion is bound to come, and cannot have come before this step. */
static void will_complete(struct generator *gen, int id)
{
	const struct work *works = gen->program->works, *work = &works[id];
	struct arming *arming = &gen->armings[work->cq];

	if (!arming->step)
		return;
	if (work->fates == SUCCEEDS) {
		bool solicited = work->is_receive &&
				 works[work->partner].flags & IBV_SEND_SOLICITED;

		if (!work->signalled || (arming->step->solicited_only && !solicited))
			return;
	}
	arming->silent = false;
	if (arming->waker == NONE)
		arming->waker = id;
}

static void may_not_complete(struct generator *gen, const struct queue *queue, int position)
{
	struct arming *arming = &gen->armings[queue->cq];

	if (arming->waker == queue->works[position])
		arming->waker = NONE;
}

static void will_flush(struct generator *gen, const struct queue *queue)
{
	if (queue->started < queue->posted && !is_arrival(work_at(gen, queue, queue->started)))
		will_complete(gen, queue->works[queue->posted - 1]);
}

static void unsettle(struct generator *gen, struct queue *queue)
{
	for (int i = queue->certain; i < queue->started; i++) {
		struct work *work = work_at(gen, queue, i);

		work->bytes_open |= work->fates & SUCCEEDS;
		work->fates |= FLUSHED;
		may_not_complete(gen, queue, i);
	}
}

/* Its peer answers no more. */
static void cut_off(struct generator *gen, struct endpoint *end)
{
	struct queue *sends = &end->sends;

	if (end->phase != UP && end->phase != DOOMED)
		return;
	/* A datagram needs no answer. */
	if (end->phase == UP && end->connection->datagrams)
		return;
	unsettle(gen, sends);
	for (int i = sends->certain; i < sends->posted; i++) {
		work_at(gen, sends, i)->fates |= TIMES_OUT;
		may_not_complete(gen, sends, i);
	}
	if (end->phase == DOOMED) {
		for (int i = end->receives.certain; i < end->receives.posted; i++)
			may_not_complete(gen, &end->receives, i);
		end->event_due = false;
	}
	if (end->phase == DOOMED || sends->certain < sends->posted)
		end->phase = CUT_OFF;
}

static void break_connection(struct generator *gen, struct connection *connection)
{
	for_each(end, connection->ends) {
		struct queue *sends = &end->sends;

		gen->armings[sends->cq].silent = false;
		gen->armings[end->receives.cq].silent = false;
		if (!connection->intact || sends->started == sends->posted)
			continue;
		end->peer->stray_sends = true;
		/* A WRITE needs its receive only for its last packet. */
		work_at(gen, sends, sends->started)->bytes_open = true;
	}
	connection->intact = false;
}

static void start(struct generator *gen, struct queue *queue, enum fate fate)
{
	work_at(gen, queue, queue->started)->fates = fate;
	will_complete(gen, queue->works[queue->started++]);
}

static void doom(struct generator *gen, struct endpoint *end)
{
	end->phase = DOOMED;
	will_flush(gen, &end->sends);
	will_flush(gen, &end->receives);
}

/* The card acknowledges a message before it looks at the SRQ's request: see differences.c. */
static void spare_from_doom(struct generator *gen, struct endpoint *end)
{
	int position = end->sends.started - 1;

	work_at(gen, &end->sends, position)->fates |= SUCCEEDS;
	may_not_complete(gen, &end->sends, position);
	end->phase = CUT_OFF;
}

static void start_faulty(struct generator *gen, struct endpoint *end, const struct work *work)
{
	struct endpoint *peer = end->peer;
	struct qp_plan *peer_plan = &gen->program->qps[peer->qp];

	if (is_local(work->fault) && !fetches(work))
		for (int i = end->sends.certain; i < end->sends.started; i++)
			work_at(gen, &end->sends, i)->before_local_fault = true;
	start(gen, &end->sends, FAILS);
	break_connection(gen, end->connection);
	unsettle(gen, &end->receives);
	if (end->connection->culprit_may_miss_it)
		spare_from_doom(gen, end);
	else
		doom(gen, end);

	if (is_local(work->fault) || work->fault == NO_RECEIVE) {
		peer->stray_sends |= work->fault == NO_RECEIVE;
		cut_off(gen, peer);
		return;
	}
	unsettle(gen, &peer->sends);
	if (work->partner != NONE) {
		gen->program->works[work->partner].bytes_open = true;
		start(gen, &peer->receives, FAILS);
	} else {
		/* With an earlier event on its way, there is no telling the two apart. */
		peer->event_due = denies_access(work->fault) &&
				  peer_plan->most_events == peer_plan->awaited_events;
		peer_plan->most_events++;
	}
	doom(gen, peer);
}

/* The sender never learns what became of it. */
static void start_datagram(struct generator *gen, struct endpoint *end, const struct work *work)
{
	struct endpoint *peer = end->peer;

	start(gen, &end->sends, SUCCEEDS);
	if (work->loss)
		return;
	start(gen, &peer->receives, work->fault ? FAILS : SUCCEEDS);
	if (!work->fault)
		return;
	gen->program->works[work->partner].bytes_open = true;
	break_connection(gen, end->connection);
	unsettle(gen, &peer->sends);
	unsettle(gen, &end->receives);
	doom(gen, peer);
}

static void start_sends(struct generator *gen, struct endpoint *end)
{
	struct queue *sends = &end->sends;

	while (end->connection->intact && !end->paused && sends->started < sends->posted) {
		const struct work *work = work_at(gen, sends, sends->started);

		if (work->datagram && !is_local(work->fault)) {
			start_datagram(gen, end, work);
			continue;
		}
		if (work->fault) {
			start_faulty(gen, end, work);
			return;
		}
		if (consumes_receive(work->opcode)) {
			if (work->partner == NONE)
				return;
			start(gen, &end->peer->receives, SUCCEEDS);
		}
		start(gen, sends, SUCCEEDS);
	}
}

static void claim(struct shared_queue *srq)
{
	if (srq->posted - ++srq->claimed < srq->limit)
		srq->limit_silent = false;
}

void forecast_post(struct generator *gen, struct endpoint *end, int id)
{
	struct work *work = &gen->program->works[id];
	struct queue *queue = work->is_receive ? &end->receives : &end->sends;

	work->fates = FLUSHED;
	queue->works[queue->posted++] = id;
	if (queue->posted - queue->polled > queue->peak) {
		queue->peak++;
		gen->program->cqs[queue->cq].size++;
	}
	if (work->partner != NONE)
		gen->program->works[work->partner].partner = id;
	if (work->partner != NONE && !work->is_receive && end->peer->srq)
		claim(end->peer->srq);
	if (end->phase == DOOMED || end->phase == IN_ERROR)
		will_complete(gen, id);
	else
		start_sends(gen, work->is_receive ? end->peer : end);
}

void forecast_resumption(struct generator *gen, struct endpoint *end)
{
	end->paused = false;
	start_sends(gen, end);
}

static void make_certain(struct generator *gen, struct endpoint *end, struct queue *queue,
			 int count)
{
	struct queue *far = &end->peer->receives;

	for (; queue->certain < count; queue->certain++) {
		const struct work *work = work_at(gen, queue, queue->certain);

		/* A responder completes a receive before it acknowledges the message. */
		if (work->fates == SUCCEEDS && !work->datagram && far->certain < far->started &&
		    far->works[far->certain] == work->partner)
			far->certain++;
	}
}

void forecast_failure_seen(struct generator *gen, struct endpoint *end)
{
	end->phase = IN_ERROR;
	make_certain(gen, end, &end->sends, end->sends.started);
	make_certain(gen, end, &end->receives, end->receives.started);
}

void forecast_polled(struct generator *gen, struct endpoint *end, struct queue *queue, int position)
{
	unsigned int fates = work_at(gen, queue, position)->fates;

	if (end->srq && queue == &end->receives)
		end->srq->polled += position + 1 - queue->polled;
	queue->polled = position + 1;
	if (fates == SUCCEEDS)
		make_certain(gen, end, queue, position + 1);
	else if (!(fates & SUCCEEDS))
		forecast_failure_seen(gen, end);
}

static void stop(struct generator *gen, struct endpoint *end)
{
	/* Once the requester has had the answer to its fault, nothing saves the responder. */
	bool peer_is_lost = end->phase == IN_ERROR && end == end->connection->culprit &&
			    end->peer->phase == DOOMED;

	break_connection(gen, end->connection);
	unsettle(gen, &end->sends);
	unsettle(gen, &end->receives);
	end->event_due &= end->phase == IN_ERROR;
	if (peer_is_lost)
		return;
	unsettle(gen, &end->peer->receives);
	cut_off(gen, end->peer);
}

void forecast_move_to_error(struct generator *gen, struct endpoint *end)
{
	stop(gen, end);
	if (end->phase == IN_INIT || end->phase == UP) {
		will_flush(gen, &end->sends);
		will_flush(gen, &end->receives);
	}
	end->phase = IN_ERROR;
}

static void abandon(struct generator *gen, struct queue *queue)
{
	for (int i = 0; i < queue->posted; i++)
		may_not_complete(gen, queue, i);
	/* A device may leave these in the CQ, beside those of the next life. */
	gen->program->cqs[queue->cq].size += queue->posted - queue->polled;
	gen->armings[queue->cq].littered |= queue->polled < queue->posted;
	queue->posted = 0;
	queue->started = 0;
	queue->certain = 0;
	queue->polled = 0;
	queue->paired = 0;
}

void forecast_end_of_life(struct generator *gen, struct endpoint *end)
{
	stop(gen, end);
	/* Their requests are free for other QPs. */
	for (int i = 0; end->srq && i < end->receives.posted; i++)
		end->srq->promised -= work_at(gen, &end->receives, i)->partner == NONE;
	abandon(gen, &end->sends);
	abandon(gen, &end->receives);
	end->paused = false;
	end->stray_sends = false;
	end->event_due = false;
}

static bool may_hold_completions(const struct endpoint *end, const struct queue *queue, int cq)
{
	return queue->cq == cq &&
	       queue->polled < (end->connection->intact ? queue->started : queue->posted);
}

/* A completion that is there already may end an arming, or not: hardware differs. */
void forecast_arming(struct generator *gen, struct step *step)
{
	struct arming *arming = &gen->armings[step->cq];
	struct endpoint *end;

	arming->step = step;
	arming->waker = NONE;
	arming->silent = !gen->program->cqs[step->cq].shared && !arming->littered;
	for_each_endpoint(end, gen)
		if (may_hold_completions(end, &end->sends, step->cq) ||
		    may_hold_completions(end, &end->receives, step->cq))
			arming->silent = false;
}
