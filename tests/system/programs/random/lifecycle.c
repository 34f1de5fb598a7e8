// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The generator's actions that create, move and destroy QPs, and take their events. */
#include "generator.h"

static u64 first_value(struct generator *gen, u32 offset)
{
	u64 word;

	fill_arena(&word, offset, sizeof(word), gen->program->seed);
	return word;
}

static void begin_life(struct generator *gen, struct endpoint *end)
{
	struct program *program = gen->program;
	struct life *life = &program->lives[program->life_count];

	check(program->life_count < MAX_LIVES);
	end->life = program->life_count++;
	end->phase = IN_RESET;
	end->last_wqe_seen = false;
	program->qps[end->qp].life_count++;
	life->qp = end->qp;
	life->psn = between(gen, chance(gen, 20) ? 0xffffe0 : 0, 0xffffff);
	life->rnr_retry = chance(gen, gen->fault_percent) ? between(gen, 0, 2) : 7;
	life->max_dest_rd_atomic = chance(gen, gen->fault_percent / 2) ? 0 : 4;
	life->max_rd_atomic = 1 << between(gen, 0, 2);

	end->counter = allocate(gen, sizeof(u64), sizeof(u64));
	end->counter_value = first_value(gen, end->counter);
}

static int random_cq(struct generator *gen, int side)
{
	for (;;) {
		int index = between(gen, 0, gen->program->cq_count - 1);
		const struct cq_plan *cq = &gen->program->cqs[index];

		if (cq->side == side && (cq->shared || cq->owner == gen->thread))
			return index;
	}
}

static void plan_queue(struct queue *queue, int depth, int cq)
{
	queue->depth = depth;
	queue->cq = cq;
	queue->peak = 0;
}

static void create(struct generator *gen, struct endpoint *end)
{
	struct program *program = gen->program;
	struct qp_plan *plan = &program->qps[program->qp_count];

	check(program->qp_count < MAX_QPS);
	end->qp = program->qp_count++;
	plan->thread = gen->thread;
	plan->datagrams = end->connection->datagrams;
	/* Now and then both ends are on one card. */
	plan->side = (end - end->connection->ends) ^ chance(gen, 8);
	plan->send_cq = random_cq(gen, plan->side);
	plan->recv_cq = random_cq(gen, plan->side);
	plan_capacities(gen, end);
	plan_queue(&end->sends, plan->cap.max_send_wr, plan->send_cq);
	plan_queue(&end->receives, plan->cap.max_recv_wr, plan->recv_cq);
	plan->signal_all = chance(gen, 15);
	plan->extended = chance(gen, 60);
	plan->thread_domain = chance(gen, 20);
	begin_life(gen, end);
	add_step(gen, CREATE, end);
	join_srq(gen, end);
}

static void add_move(struct generator *gen, struct endpoint *end, enum ibv_qp_state state)
{
	add_step(gen, MOVE, end)->state = state;
}

/* One stage nearer to RTS. */
void bring_up(struct generator *gen, struct endpoint *end)
{
	struct connection *connection = end->connection;
	struct step *step;

	if (end->phase == ABSENT) {
		create(gen, end);
	} else if (end->phase == IN_RESET) {
		add_move(gen, end, IBV_QPS_INIT);
		end->phase = IN_INIT;
	} else if (end->phase == IN_INIT && end->peer->phase == IN_INIT) {
		step = add_step(gen, CONNECT, end);
		step->peer_life = end->peer->life;
		step->mtu = chance(gen, 50) ? IBV_MTU_1024 : IBV_MTU_4096;
		for_each(sender, connection->ends)
			if (may_make_wait(gen, sender->peer))
				gen->program->lives[sender->life].rnr_retry = 7;
		end->phase = UP;
		end->peer->phase = UP;
		connection->intact = true;
		connection->fault = NO_FAULT;
		connection->culprit = NULL;
		connection->culprit_may_miss_it = false;
	}
}

/* Only with nothing under way is it certain which requests the pause holds back. */
void pause_sends(struct generator *gen, struct endpoint *end)
{
	if (!end->connection->intact || end->paused || end->sends.certain < end->sends.posted ||
	    gen->program->lives[end->life].rnr_retry < 7 || end->connection->datagrams)
		return;
	add_move(gen, end, IBV_QPS_SQD);
	end->paused = true;
}

/* Only with a request held back, for the sake of soft-RoCE: see differences.c. */
void resume_sends(struct generator *gen, struct endpoint *end)
{
	if (!end->connection->intact || !end->paused || end->sends.started == end->sends.posted)
		return;
	add_step(gen, RESUME, end);
	forecast_resumption(gen, end);
}

void move_to_error(struct generator *gen, struct endpoint *end)
{
	if (end->phase < IN_INIT)
		return;
	add_move(gen, end, IBV_QPS_ERR);
	forecast_move_to_error(gen, end);
}

void move_wrongly(struct generator *gen, struct endpoint *end)
{
	if (end->phase == ABSENT)
		return;
	if (end->phase >= UP)
		add_step(gen, FORBIDDEN_MOVE, end)->state = IBV_QPS_INIT;
	else
		add_step(gen, FORBIDDEN_MOVE, end)->state = IBV_QPS_RTS;
}

void query(struct generator *gen, struct endpoint *end)
{
	if (end->phase == ABSENT || end->phase == CUT_OFF)
		return;
	add_step(gen, end->phase == DOOMED ? AWAIT_FAILURE : QUERY, end);
	if (end->phase == DOOMED)
		forecast_failure_seen(gen, end);
}

void await_event(struct generator *gen, struct endpoint *end)
{
	if (!end->event_due)
		return;
	add_step(gen, AWAIT_EVENT, end);
	gen->program->qps[end->qp].awaited_events++;
	end->event_due = false;
	end->event_held = true;
	forecast_failure_seen(gen, end);
}

static void ack_event(struct generator *gen, struct endpoint *end)
{
	if (end->event_held)
		add_step(gen, ACK_EVENT, end);
	end->event_held = false;
}

void reset(struct generator *gen, struct endpoint *end)
{
	if (end->phase == ABSENT)
		return;
	ack_event(gen, end);
	add_move(gen, end, IBV_QPS_RESET);
	forecast_end_of_life(gen, end);
	begin_life(gen, end);
}

static bool is_bound_to_its_thread(struct generator *gen, const struct endpoint *end)
{
	const struct program *program = gen->program;

	return program->qps[end->qp].thread_domain || program->cqs[end->sends.cq].single_threaded ||
	       program->cqs[end->receives.cq].single_threaded;
}

void destroy(struct generator *gen, struct endpoint *end)
{
	struct endpoint *peer = end->peer;

	if (end->phase == ABSENT)
		return;
	/* Its retries would reach whichever QP gets this one's number next. */
	if (peer->phase != IN_ERROR && peer->sends.certain < peer->sends.posted)
		move_to_error(gen, peer);
	if (end->event_held && gen->dying_life == NONE && !is_bound_to_its_thread(gen, end)) {
		add_step(gen, START_DESTROY, end);
		gen->dying_life = end->life;
		end->event_held = false;
	} else {
		ack_event(gen, end);
		add_step(gen, DESTROY, end);
	}
	forecast_end_of_life(gen, end);
	end->phase = ABSENT;
}

void finish_destroy(struct generator *gen, struct endpoint *end)
{
	if (gen->dying_life != NONE)
		add_step(gen, ACK_EVENT, end)->life = gen->dying_life;
	gen->dying_life = NONE;
}

/* While it tries, the RDMA core refuses the CQ to other threads, so there must be none. */
void destroy_busy_cq(struct generator *gen, struct endpoint *end)
{
	if (end->phase != ABSENT && !gen->program->cqs[end->sends.cq].shared)
		add_step(gen, DESTROY_BUSY_CQ, end)->cq = end->sends.cq;
}
