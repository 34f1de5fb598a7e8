// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The generator's actions that post, poll and arm. */
#include "generator.h"

bool can_send(const struct endpoint *end)
{
	if (end->connection->culprit_may_miss_it && end == end->connection->culprit)
		return end->phase == IN_ERROR;
	if (end->phase == DOOMED)
		return end == end->connection->culprit;
	return end->connection->intact || end->phase == IN_ERROR;
}

bool can_receive(const struct endpoint *end)
{
	return end->phase >= IN_INIT && !end->stray_sends;
}

static struct step *add_post(struct generator *gen, struct endpoint *end, struct queue *queue)
{
	struct step *step = add_step(gen, POST, end);

	step->work = gen->program->work_count;
	step->failed = end->phase > UP;
	if (queue == &end->sends && gen->program->qps[end->qp].extended && chance(gen, 70))
		step->interface = BATCH;
	return step;
}

static void add_accepted(struct generator *gen, struct endpoint *end, struct step *step, int id)
{
	forecast_post(gen, end, id);
	step->count++;
}

static int compose_plain(struct generator *gen, struct endpoint *end, struct queue *queue)
{
	if (queue == &end->sends)
		return compose_plain_send(gen, end, IBV_WR_RDMA_WRITE);
	return compose_receive(gen, end);
}

static void add_refused(struct generator *gen, struct endpoint *end, struct queue *queue,
			struct step *step, enum refusal refusal)
{
	gen->program->works[compose_plain(gen, end, queue)].refusal = refusal;
	step->count++;
}

static int random_count(struct generator *gen, const struct queue *queue)
{
	int count = chance(gen, 10) ? MAX_DEPTH : between(gen, 1, 4);

	if (gen->flooding)
		count = between(gen, 1, 300);
	return count < room_in(queue) ? count : room_in(queue);
}

void post_sends(struct generator *gen, struct endpoint *end)
{
	struct step *step;

	if (!can_send(end) || room_in(&end->sends) <= 0)
		return;
	/* Unlike a message, a datagram will not wait for its receive. */
	if (end->connection->datagrams && chance(gen, 75))
		post_receives(gen, end->peer);
	step = add_post(gen, end, &end->sends);
	for (int left = random_count(gen, &end->sends); left && can_send(end); left--)
		add_accepted(gen, end, step, compose_send(gen, end));
}

void post_receives(struct generator *gen, struct endpoint *end)
{
	struct step *step;

	if (!can_receive(end) || room_in(&end->receives) <= 0)
		return;
	if (end->srq) {
		expect_arrivals(gen, end, random_count(gen, &end->receives));
		return;
	}
	step = add_post(gen, end, &end->receives);
	/* One of them may set off a fault that was waiting behind a send. */
	for (int left = random_count(gen, &end->receives); left && can_receive(end); left--)
		add_accepted(gen, end, step, compose_receive(gen, end));
	step->failed = end->phase > UP;
}

/* A list is posted up to its bad request, and a batch not at all. */
static void refuse_after(struct generator *gen, struct endpoint *end, struct queue *queue,
			 struct step *step, int good, enum refusal refusal, int more)
{
	while (good--) {
		if (step->interface == LIST)
			add_accepted(gen, end, step, compose_plain(gen, end, queue));
		else
			add_refused(gen, end, queue, step, WITH_THE_REST);
	}
	add_refused(gen, end, queue, step, refusal);
	while (more--)
		add_refused(gen, end, queue, step, WITH_THE_REST);
}

void post_refused(struct generator *gen, struct endpoint *end)
{
	struct queue *queue = chance(gen, 80) ? &end->sends : &end->receives;
	enum refusal refusal = TOO_MANY_SGES;
	struct step *step;
	int good;

	if (room_in(queue) < 3 || (!end->connection->intact && end->phase != IN_ERROR))
		return;
	if (queue == &end->sends ? !can_send(end) :
				   end->srq || end->connection->fault || !can_receive(end))
		return;
	step = add_post(gen, end, queue);
	if (queue == &end->sends && chance(gen, 50))
		refusal = INLINE_TOO_LONG;
	if (step->interface == BATCH && chance(gen, 40)) {
		step->interface = ABORTED_BATCH;
		refusal = WITH_THE_REST;
	}
	good = between(gen, 0, 1);
	refuse_after(gen, end, queue, step, good, refusal, between(gen, 0, 1));
}

static void await(struct generator *gen, struct endpoint *end, struct queue *queue, int position)
{
	struct step *step = add_step(gen, AWAIT_COMPLETION, end);
	bool was_doomed = end->phase == DOOMED;

	step->cq = queue->cq;
	step->work = queue->works[position];
	step->count = chance(gen, 40) ? 1 : between(gen, 2, 16);
	forecast_polled(gen, end, queue, position);
	step->failed = was_doomed && end->phase == IN_ERROR;
}

static int most_capacity(const struct queue *queue)
{
	return queue->depth > MAX_DEPTH ? MAX_DEEP_CAPACITY : MAX_CAPACITY;
}

/* Nothing in the queue can complete meanwhile, so it is full at the same point on any device. */
static void overflow(struct generator *gen, struct endpoint *end, struct queue *queue)
{
	int spare = between(gen, 0, room_in(queue) > 3 ? 3 : room_in(queue) - 1);
	struct work *works = gen->program->works;
	struct step *step;

	if (!has_room_for(gen, most_capacity(queue)))
		return;
	step = add_step(gen, FILL, end);
	step->taken = queue->posted - queue->polled;
	step->spare = spare;
	step->work = compose_plain(gen, end, queue);
	works[step->work].filler = true;
	while (++step->count < most_capacity(queue))
		compose_copy(gen, step->work);
	for (int i = 0; i < step->count; i++)
		forecast_post(gen, end, step->work + i);

	step = add_post(gen, end, queue);
	refuse_after(gen, end, queue, step, spare, QUEUE_FULL, between(gen, 0, 4));
	if (step->interface == LIST || !spare)
		return;
	step = add_post(gen, end, queue);
	while (spare--)
		add_accepted(gen, end, step, compose_plain(gen, end, queue));
}

static void post_plain(struct generator *gen, struct endpoint *end, enum ibv_wr_opcode opcode)
{
	struct step *step = add_post(gen, end, &end->sends);

	add_accepted(gen, end, step, compose_plain_send(gen, end, opcode));
}

/* A SEND that finds no receive holds the queue still. */
void overflow_sends(struct generator *gen, struct endpoint *end)
{
	struct queue *sends = &end->sends;

	if (!end->connection->intact || end->connection->fault || sends->depth < 2 ||
	    gen->program->lives[end->life].rnr_retry < 7 || end->peer->srq ||
	    end->connection->datagrams ||
	    unpaired(gen, end->peer, &end->peer->receives) != NONE)
		return;
	if (sends->started == sends->posted) {
		if (sends->posted && !work_at(gen, sends, sends->posted - 1)->signalled)
			post_plain(gen, end, IBV_WR_RDMA_WRITE);
		if (sends->polled < sends->posted)
			await(gen, end, sends, sends->posted - 1);
		post_plain(gen, end, IBV_WR_SEND);
	}
	if (sends->polled == sends->started && room_in(sends) > 0)
		overflow(gen, end, sends);
}

void overflow_receives(struct generator *gen, struct endpoint *end)
{
	struct queue *receives = &end->receives;

	if (!end->connection->intact || end->connection->fault || room_in(receives) <= 0 ||
	    end->srq || !can_receive(end) || unpaired(gen, end->peer, &end->peer->sends) != NONE)
		return;
	if (receives->polled < receives->started)
		await(gen, end, receives, receives->started - 1);
	overflow(gen, end, receives);
}

/* The card's QP goes to SQE and soft-RoCE's to ERR, so both are moved to ERR at once. */
void fail_datagram(struct generator *gen, struct endpoint *end)
{
	struct queue *sends = &end->sends;
	struct step *step;

	if (!end->connection->datagrams || !end->connection->intact || !gen->fault_percent ||
	    room_in(sends) <= 0)
		return;
	step = add_post(gen, end, sends);
	add_accepted(gen, end, step, compose_bad_datagram(gen, end));
	if (room_in(sends) > 0 && chance(gen, 50))
		add_accepted(gen, end, step, compose_send(gen, end));
	await(gen, end, sends, sends->posted - 1);
	move_to_error(gen, end);
}

static int last_awaitable(struct generator *gen, struct endpoint *end, struct queue *queue,
			  int position)
{
	for (; position >= queue->polled; position--)
		if (is_awaitable(gen, end, queue, position))
			return position;
	return NONE;
}

static int random_awaitable(struct generator *gen, struct endpoint *end, struct queue *queue)
{
	int last = queue->posted - 1;

	if (queue->polled > last)
		return NONE;
	return last_awaitable(gen, end, queue,
			      chance(gen, 60) ? last : (int)between(gen, queue->polled, last));
}

static struct queue *random_queue(struct generator *gen, struct endpoint *end)
{
	return chance(gen, 55) ? &end->sends : &end->receives;
}

void await_some(struct generator *gen, struct endpoint *end)
{
	struct queue *queue = random_queue(gen, end);
	int position = random_awaitable(gen, end, queue);

	if (position != NONE)
		await(gen, end, queue, position);
}

void await_all(struct generator *gen, struct endpoint *end)
{
	struct queue *queues[] = { &end->sends, &end->receives };

	for_each(queue, queues) {
		int position = last_awaitable(gen, end, *queue, (*queue)->posted - 1);

		if (position != NONE)
			await(gen, end, *queue, position);
	}
}

void poll_once(struct generator *gen, struct endpoint *end)
{
	struct step *step;

	if (end->phase == ABSENT)
		return;
	step = add_step(gen, POLL, end);
	step->cq = random_queue(gen, end)->cq;
	step->count = between(gen, 1, 16);
}

struct step *start_poll(struct generator *gen, struct endpoint *end)
{
	struct queue *queue = random_queue(gen, end);
	int position = random_awaitable(gen, end, queue);
	struct step *step;

	if (position == NONE || !gen->program->cqs[queue->cq].extended)
		return NULL;
	step = add_step(gen, START_POLL, end);
	step->cq = queue->cq;
	step->work = queue->works[position];
	return step;
}

void arm(struct generator *gen, struct endpoint *end)
{
	int cq = random_queue(gen, end)->cq;
	struct step *step;

	if (end->phase == ABSENT || gen->program->cqs[cq].owner != gen->thread ||
	    gen->armings[cq].step)
		return;
	step = add_step(gen, ARM, end);
	step->cq = cq;
	step->solicited_only = chance(gen, 25);
	forecast_arming(gen, step);
}

void check_wakeups(struct generator *gen, struct endpoint *end)
{
	int cq = random_queue(gen, end)->cq;
	struct arming *arming = &gen->armings[cq];
	struct step *step;

	if (!arming->step || (arming->waker == NONE && !arming->silent))
		return;
	step = add_step(gen, arming->silent ? EXPECT_NO_WAKEUP : AWAIT_WAKEUP, end);
	step->cq = cq;
	if (arming->silent)
		return;
	step->work = arming->waker;
	step->ack_late = chance(gen, 50);
	arming->step->woken_by_error = gen->program->works[arming->waker].fates != SUCCEEDS;
	arming->step = NULL;
}
