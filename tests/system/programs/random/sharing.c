// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The generator's actions on SRQs. A thread has at most one on each side. */
#include "generator.h"

/* What a QP takes in with no RNR NAK, though nobody polls. */
#define PROMISED_BURST 32

static struct srq_plan *plan_of(struct generator *gen, const struct shared_queue *srq)
{
	return &gen->program->srqs[srq->index];
}

static struct step *add_srq_step(struct generator *gen, enum step_kind kind,
				 const struct endpoint *end)
{
	struct step *step = add_step(gen, kind, end);

	step->srq = end->srq->index;
	return step;
}

static struct step *supply(struct generator *gen, struct endpoint *end, int count, enum fault fault)
{
	struct step *step = add_srq_step(gen, POST_TO_SRQ, end);
	struct shared_queue *srq = end->srq;
	struct srq_plan *plan = plan_of(gen, srq);

	step->work = gen->program->work_count;
	for (; step->count < count; step->count++, srq->posted++)
		compose_srq_request(gen, srq, fault);
	if ((int)plan->depth < srq->posted - srq->polled)
		plan->depth = srq->posted - srq->polled;
	return step;
}

void plan_srqs(struct generator *gen)
{
	static const u32 lengths[] = { 40, 100, 100, 300, 1100, 2000, 5000 };
	struct program *program = gen->program;

	gen->srq_percent = gen->wide_percent && chance(gen, 45) ? between(gen, 60, 100) : 0;
	for (int side = 0; side < SIDES && gen->srq_percent; side++) {
		struct shared_queue *srq = &gen->srqs[side];

		*srq = (struct shared_queue) { .index = program->srq_count++ };
		srq->shortest = one_of(gen, lengths);
		srq->longest = srq->shortest + between(gen, 0, srq->shortest / 2);
		*plan_of(gen, srq) = (struct srq_plan) {
			.side = side,
			.depth = 1,
			.sges = chance(gen, 50) ? 1 : between(gen, 2, MAX_PIECES),
			.own_pd = chance(gen, 50),
			.runs_dry = chance(gen, 50),
		};
	}
}

/* Only if one thread does all the polling can it tell which arrival a completion is. */
void join_srq(struct generator *gen, struct endpoint *end)
{
	struct qp_plan *plan = &gen->program->qps[end->qp];
	struct cq_plan *cq = &gen->program->cqs[plan->recv_cq];

	plan->srq = NONE;
	end->srq = NULL;
	if (cq->shared || plan->datagrams || !chance(gen, gen->srq_percent))
		return;
	end->srq = &gen->srqs[plan->side];
	end->receives.depth = chance(gen, 20) ? 2 * PROMISED_BURST : PROMISED_BURST;
	plan->srq = end->srq->index;
	plan->cap.max_recv_wr = 0;
	plan->cap.max_recv_sge = 0;
	cq->assisted = true;
	/* Once several QPs hold buffers, the card refuses to go beyond them, or beyond a page. */
	if (!end->srq->posted && end->srq->longest > 4 * KIB)
		supply(gen, end, 1, NO_FAULT);
}

/* Whether a message that has its arrival may still meet an RNR NAK. */
bool may_make_wait(struct generator *gen, const struct endpoint *end)
{
	return end->srq &&
	       (plan_of(gen, end->srq)->runs_dry || end->receives.depth > PROMISED_BURST);
}

static int add_arrivals(struct generator *gen, struct endpoint *end, int count)
{
	struct shared_queue *srq = end->srq;
	int added = 0;

	if (!end->connection->intact && end->phase != IN_INIT)
		return 0;
	for (; added < count && room_in(&end->receives) > 0; added++) {
		if (gen->arena_used + (added + 1) * (srq->longest + 200) > ARENA_SIZE * 2 / 3)
			break;
		forecast_post(gen, end, compose_receive(gen, end));
		srq->promised++;
	}
	return added;
}

/* With no request to spare, since exactly as many as there are messages must be enough. */
void expect_arrivals(struct generator *gen, struct endpoint *end, int count)
{
	struct shared_queue *srq = end->srq;

	add_arrivals(gen, end, count);
	if (srq->promised > srq->posted)
		supply(gen, end, srq->promised - srq->posted, NO_FAULT);
}

/* To a peer whose SRQ gets the requests only afterwards. Its other QPs may be left short too. */
void send_ahead(struct generator *gen, struct endpoint *end)
{
	struct shared_queue *srq = end->peer->srq;

	if (!srq || !plan_of(gen, srq)->runs_dry || !end->connection->intact)
		return;
	add_arrivals(gen, end->peer, between(gen, 1, 3));
	post_sends(gen, end);
	post_sends(gen, end);
	if (srq->promised > srq->posted)
		supply(gen, end->peer, srq->promised - srq->posted, NO_FAULT)->delayed = true;
}

static void post_message(struct generator *gen, struct endpoint *end)
{
	struct step *step = add_step(gen, POST, end);

	step->count = 1;
	step->work = compose_message(gen, end);
	forecast_post(gen, end, step->work);
}

/* Only in an empty SRQ, with nothing on its way, is it known which QP gets the bad request. */
void spoil_srq(struct generator *gen, struct endpoint *end)
{
	struct connection *connection = end->connection;
	struct work *works = gen->program->works;
	struct endpoint *peer = end->peer;
	int arrival = gen->program->work_count;
	struct step *step;

	if (!peer->srq || peer->srq->polled < peer->srq->posted || !gen->fault_percent ||
	    !connection->intact || connection->fault || end->paused ||
	    end->sends.certain < end->sends.posted || room_in(&end->sends) <= 0 ||
	    !add_arrivals(gen, peer, 1))
		return;
	step = supply(gen, peer, 1, between(gen, BAD_RECEIVE_KEY, READ_ONLY_RECEIVE));
	works[arrival].fault = works[step->work].fault;
	works[arrival].length = works[step->work].length;

	post_message(gen, end);
	await_all(gen, peer);
}

/* Those that the senders' completions prove count too, so the event must come without a poll. */
static int fewest_taken(struct generator *gen, const struct shared_queue *srq)
{
	int taken = srq->polled;
	struct endpoint *end;

	for_each_endpoint(end, gen) {
		if (end->srq != srq)
			continue;
		for (int i = end->receives.polled; i < end->receives.certain; i++)
			taken += work_at(gen, &end->receives, i)->fates == SUCCEEDS;
	}
	return taken;
}

void use_limit(struct generator *gen, struct endpoint *end)
{
	struct shared_queue *srq = end->srq;
	int fewest_left;

	if (end->phase == ABSENT || !srq)
		return;
	fewest_left = srq->posted - srq->claimed;
	if (!srq->limit && fewest_left > 0) {
		srq->limit = fewest_left - between(gen, 0, smaller(fewest_left - 1, 1));
		srq->limit_silent = true;
		add_srq_step(gen, ARM_LIMIT, end)->count = srq->limit;
	} else if (srq->limit && srq->limit_silent) {
		if (chance(gen, 30))
			add_srq_step(gen, EXPECT_NO_LIMIT, end)->count = srq->limit;
	} else if (srq->posted - fewest_taken(gen, srq) < srq->limit) {
		add_srq_step(gen, AWAIT_LIMIT, end);
		srq->limit = 0;
	}
}

/* A message from each QP's peer, with no poll between them, so that they compete for requests. */
void converge(struct generator *gen, struct endpoint *end)
{
	struct endpoint *member;

	if (!end->srq)
		return;
	for_each_endpoint(member, gen)
		if (member->srq == end->srq && unpaired(gen, member, &member->receives) == NONE)
			expect_arrivals(gen, member, 1);
	use_limit(gen, end);
	for_each_endpoint(member, gen)
		if (member->srq == end->srq && member->connection->intact &&
		    can_send(member->peer) && room_in(&member->peer->sends) > 0)
			post_message(gen, member->peer);
	await_all(gen, chance(gen, 50) ? end : end->peer);
	use_limit(gen, end);
}

/* After a reset, the event might be one of an earlier life. */
void await_last_wqe(struct generator *gen, struct endpoint *end)
{
	if (end->phase != IN_ERROR || !end->srq || end->last_wqe_seen ||
	    gen->program->qps[end->qp].life_count > 1)
		return;
	add_srq_step(gen, AWAIT_LAST_WQE, end)->cq = end->receives.cq;
	end->last_wqe_seen = true;
}
