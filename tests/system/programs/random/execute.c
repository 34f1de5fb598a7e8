// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Takes a program's threads through their steps. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "executor.h"

struct thread {
	struct executor *executor;
	int index;
	pthread_t handle;
	struct harvest harvest;
};

/* Longer each round, since other programs can use the guest's CPUs. */
void doze(unsigned int *round)
{
	usleep(500 << *round);
	if (*round < 6)
		++*round;
}

static int take_step(struct thread *thread, const struct step *step)
{
	struct executor *ex = thread->executor;

	switch (step->kind) {
	case CREATE:
		create_qp(ex, step->life);
		break;
	case MOVE:
		move_qp(ex, step);
		break;
	case FORBIDDEN_MOVE:
		return try_to_move_qp(ex, step);
	case RESUME:
		resume_qp(ex, step->life);
		break;
	case CONNECT:
		connect_qps(ex, step);
		break;
	case QUERY:
		return state_of(&qp_of(ex, step->life)->end);
	case AWAIT_FAILURE:
		wait_for_failure(ex, step->life);
		break;
	case DESTROY:
		destroy_qp(ex, step->life);
		break;
	case START_DESTROY:
		start_destroying(ex, step->life);
		break;
	case DESTROY_BUSY_CQ:
		check_equal(ibv_destroy_cq(ex->cqs[step->cq].cq), EBUSY);
		break;
	case POST:
		return post_step(ex, step);
	case FILL:
		fill_queue(ex, step);
		break;
	case POLL:
		poll_cq(ex, step->cq, step->count);
		break;
	case AWAIT_COMPLETION:
		wait_for_completion(ex, step);
		break;
	case WATCH_MEMORY:
		watch_target(ex, &ex->program->works[step->work]);
		break;
	case START_POLL:
		open_poll(ex, step, &thread->harvest);
		break;
	case END_POLL:
		close_poll(ex, step->cq, step->count, &thread->harvest);
		break;
	case ARM:
		arm_cq(ex, step);
		break;
	case AWAIT_WAKEUP:
		wait_for_wakeup(ex, step);
		break;
	case EXPECT_NO_WAKEUP:
		check_no_wakeup(ex, step->cq);
		break;
	case AWAIT_EVENT:
		return wait_for_event(ex, step->life);
	case ACK_EVENT:
		acknowledge_event(ex, step->life);
		break;
	case POST_TO_SRQ:
		post_to_srq(ex, step);
		break;
	case ARM_LIMIT:
		arm_limit(ex, step);
		break;
	case AWAIT_LIMIT:
		wait_for_limit(ex, step->srq);
		break;
	case EXPECT_NO_LIMIT:
		check_no_limit(ex, step);
		break;
	case AWAIT_LAST_WQE:
		wait_for_last_wqe(ex, step);
		break;
	}
	return 0;
}

static void *run_thread(void *argument)
{
	struct thread *thread = argument;
	const struct program *program = thread->executor->program;
	const int *bounds = &program->first_step[thread->index];
	struct trace *trace = thread->executor->trace;

	for (int i = bounds[0]; i < bounds[1]; i++) {
		trace->current_step[thread->index] = i;
		trace->results[i] = take_step(thread, &program->steps[i]);
		trace->steps_done++;
	}
	trace->current_step[thread->index] = NONE;
	return NULL;
}

static void clear(struct executor *ex)
{
	const struct program *program = ex->program;
	struct trace *trace = ex->trace;

	fill_arena((u64 *)trace->memory, 0, MEMORY_SIZE, program->seed);
	memset(trace->moved_to_error_at, 0, sizeof(trace->moved_to_error_at));
	memset(trace->ended_at, 0, sizeof(trace->ended_at));
	memset(trace->last_wqe_at, 0, sizeof(trace->last_wqe_at));
	memset(ex->qp_numbers, 0, sizeof(ex->qp_numbers));
	memset(trace->outcomes, 0, program->work_count * sizeof(*trace->outcomes));
	memset(ex->qps, 0, program->qp_count * sizeof(*ex->qps));
	trace->clock = 0;
	ex->runs++;
}

void execute(struct executor *ex)
{
	const struct program *program = ex->program;
	struct thread threads[MAX_THREADS];

	clear(ex);
	for (int i = 0; i < program->cq_count; i++)
		create_cq(ex, i);
	for (int i = 0; i < program->srq_count; i++)
		create_srq(ex, i);
	for (int i = 0; i < program->thread_count; i++)
		threads[i] = (struct thread) { ex, i };
	for (int i = 1; i < program->thread_count; i++)
		check_equal(pthread_create(&threads[i].handle, NULL, run_thread, &threads[i]), 0);
	run_thread(&threads[0]);
	for (int i = 1; i < program->thread_count; i++)
		check_equal(pthread_join(threads[i].handle, NULL), 0);
	destroy_retired_qps(ex);
	for (int i = 0; i < program->cq_count; i++)
		destroy_cq(ex, i);
	for (int i = 0; i < program->srq_count; i++)
		destroy_srq(ex, i);
}

static void open_side(struct side *side, struct device *device, struct trace *trace)
{
	struct ibv_context *context = device->context;
	struct ibv_pd *srq_pd = must(ibv_alloc_pd(context));

	side->device = device;
	side->arena = must(ibv_reg_mr(device->pd, trace->memory, ARENA_SIZE, ALL_ACCESS));
	side->read_only = must(ibv_reg_mr(device->pd, trace->memory, READ_ONLY_SIZE, 0));
	side->srq_arena = must(ibv_reg_mr(srq_pd, trace->memory, ARENA_SIZE, ALL_ACCESS));
	side->srq_read_only = must(ibv_reg_mr(srq_pd, trace->memory, READ_ONLY_SIZE, 0));
	/* Several threads read it. */
	check_equal(fcntl(context->async_fd, F_SETFL, O_NONBLOCK), 0);
	for_each(domain, side->thread_domains) {
		struct ibv_parent_domain_init_attr parent = { .pd = device->pd };

		*domain = device->pd;
		if (!has_thread_domains(trace))
			continue;
		parent.td = must(ibv_alloc_td(context, &(struct ibv_td_init_attr) {}));
		*domain = must(ibv_alloc_parent_domain(context, &parent));
	}
}

void open_executor(struct executor *ex, const struct program *program, struct trace *trace)
{
	ex->program = program;
	ex->trace = trace;
	open_side(&ex->sides[0], device_a(), trace);
	open_side(&ex->sides[1], device_b(), trace);
	create_ahs(ex);
}
