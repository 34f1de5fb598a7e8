// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Lays out a program's threads and CQs, and draws each thread's actions. */
#include <stdlib.h>
#include <string.h>

#include "generator.h"

/* For all the threads together, besides setting up and tearing down. */
#define FEWEST_STEPS 40
#define MOST_STEPS 110

struct action {
	void (*add)(struct generator *gen, struct endpoint *end);
	u32 weight;		/* on an intact connection */
	u32 broken_weight;
	bool fits_inside_poll;
};

static void act_inside_poll(struct generator *gen, struct endpoint *end);

static const struct action actions[] = {
	{ post_sends,		100,	30,	true },
	{ post_receives,	55,	25,	true },
	{ post_refused,		8,	4,	true },
	{ overflow_sends,	10,	0 },
	{ overflow_receives,	2,	0 },
	{ fail_datagram,	8,	0 },
	{ go_without_polling,	15,	0 },
	{ watch_memory,		8,	4 },
	{ flood,		30,	0 },
	{ await_some,		110,	90 },
	{ poll_once,		8,	8 },
	{ act_inside_poll,	25,	25 },
	{ arm,			30,	25,	true },
	{ check_wakeups,	50,	50 },
	{ send_ahead,		30,	0 },
	{ spoil_srq,		15,	0 },
	{ converge,		60,	0 },
	{ use_limit,		40,	20 },
	{ await_last_wqe,	0,	80 },
	{ query,		4,	15,	true },
	{ move_wrongly,		2,	3,	true },
	{ pause_sends,		8,	0,	true },
	{ resume_sends,		70,	0,	true },
	{ move_to_error,	6,	15,	true },
	{ reset,		2,	20 },
	{ destroy,		2,	14 },
	{ destroy_busy_cq,	2,	2 },
	{ await_event,		0,	120 },
	{ finish_destroy,	10,	10 },
	{ bring_up,		0,	200,	true },
};

struct step *add_step(struct generator *gen, enum step_kind kind, const struct endpoint *end)
{
	struct program *program = gen->program;
	struct step *step = &program->steps[program->step_count++];

	check(program->step_count <= MAX_STEPS);
	*step = (struct step) { .kind = kind, .life = end->life };
	return step;
}

/* For an action that adds very many requests. Later threads need some too. */
bool has_room_for(const struct generator *gen, int works)
{
	return gen->program->work_count + works < MAX_WORKS * 2 / 3;
}

static u32 weight_of(const struct action *action, const struct endpoint *end, bool inside_poll)
{
	if (inside_poll && !action->fits_inside_poll)
		return 0;
	/* Or a connection would seldom come up again. */
	if (end->phase < UP && (action->add == reset || action->add == destroy ||
				action->add == move_to_error))
		return 2;
	return end->connection->intact ? action->weight : action->broken_weight;
}

static void act(struct generator *gen, bool inside_poll)
{
	u32 index = between(gen, 0, 2 * gen->connection_count - 1), total = 0, roll;
	struct endpoint *end = &gen->connections[index / 2].ends[index % 2];
	const struct action *chosen = actions;

	for_each(action, actions)
		total += weight_of(action, end, inside_poll);
	roll = between(gen, 0, total - 1);
	while (roll >= weight_of(chosen, end, inside_poll))
		roll -= weight_of(chosen++, end, inside_poll);
	chosen->add(gen, end);
}

static void act_inside_poll(struct generator *gen, struct endpoint *end)
{
	struct step *start = start_poll(gen, end), *step;

	if (!start)
		return;
	for (int left = between(gen, 1, 5); left; left--)
		act(gen, true);
	step = add_step(gen, END_POLL, end);
	step->cq = start->cq;
	step->count = between(gen, 1, 8);
}

static void set_up(struct generator *gen)
{
	memset(gen->connections, 0, sizeof(gen->connections));
	memset(gen->armings, 0, sizeof(gen->armings));
	gen->dying_life = NONE;
	plan_srqs(gen);
	gen->connection_count = between(gen, 1, MAX_CONNECTIONS + 1 - gen->program->thread_count);
	if (gen->srq_percent && chance(gen, 80))
		gen->connection_count = between(gen, 2, MAX_CONNECTIONS);
	for (int i = 0; i < gen->connection_count; i++) {
		struct connection *connection = &gen->connections[i];

		connection->datagrams = chance(gen, gen->datagram_percent);
		for (int side = 0; side < 2; side++) {
			connection->ends[side].connection = connection;
			connection->ends[side].peer = &connection->ends[!side];
		}
		while (!connection->intact)
			for_each(end, connection->ends)
				bring_up(gen, end);
	}
}

static void tear_down(struct generator *gen)
{
	struct endpoint *end;

	for_each_endpoint(end, gen)
		if (chance(gen, 80))
			await_all(gen, end);
	for_each_endpoint(end, gen) {
		if (end->receives.polled < end->receives.posted && chance(gen, 30)) {
			move_to_error(gen, end);
			await_all(gen, end);
		}
		destroy(gen, end);
	}
	finish_destroy(gen, gen->connections->ends);
}

/* Leaves each thread enough for a few large actions, and for tearing down. */
static bool has_room(const struct generator *gen)
{
	const struct program *program = gen->program;

	return program->work_count < MAX_WORKS - 256 && program->qp_count < MAX_QPS - 24 &&
	       gen->arena_used < ARENA_SIZE * 2 / 3;
}

static void plan_cqs(struct generator *gen)
{
	struct program *program = gen->program;

	program->cq_count = between(gen, SIDES, 5 + program->thread_count);
	for (int i = 0; i < program->cq_count; i++) {
		struct cq_plan *cq = &program->cqs[i];

		cq->side = i % SIDES;
		cq->owner = between(gen, 0, program->thread_count - 1);
		/* Every thread needs one on each side. */
		cq->shared = program->thread_count > 1 && (i < SIDES || chance(gen, 30));
		cq->extended = chance(gen, 55);
		cq->single_threaded = cq->extended && !cq->shared && chance(gen, 20);
		cq->size = 1;
	}
}

void generate(struct program *program, u64 seed, const struct features *features)
{
	static const u32 fault_percents[] = { 0, 4, 12, 25 };
	struct generator *gen = must(calloc(1, sizeof(*gen)));

	memset(program, 0, offsetof(struct program, steps));
	program->seed = seed;
	program->atomics = features->atomics;
	gen->program = program;
	gen->features = features;
	gen->dice = seed;
	gen->arena_used = READ_ONLY_SIZE;
	gen->fault_percent = one_of(gen, fault_percents);
	program->thread_count = chance(gen, 55) ? 1 : between(gen, 2, MAX_THREADS);
	plan_cqs(gen);
	plan_assistance(gen);

	for (; gen->thread < program->thread_count; gen->thread++) {
		int last_step = between(gen, FEWEST_STEPS, MOST_STEPS) / program->thread_count;

		set_up(gen);
		last_step += program->step_count;
		while (program->step_count < last_step && has_room(gen)) {
			int before = program->step_count;

			act(gen, false);
			/* A flood must not be the end of its thread. */
			if (program->step_count - before > FEWEST_STEPS / 2)
				last_step += program->step_count - before;
		}
		tear_down(gen);
		program->first_step[gen->thread + 1] = program->step_count;
	}
	free(gen);
}
