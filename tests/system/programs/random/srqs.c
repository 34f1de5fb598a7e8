// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Creates, audits and destroys SRQs, and takes their events. */
#include "executor.h"

void create_srq(struct executor *ex, int index)
{
	const struct srq_plan *plan = &ex->program->srqs[index];
	const struct side *side = &ex->sides[plan->side];
	bool own_pd = plan->own_pd && srqs_use_their_own_pd(ex->trace);
	struct live_srq *srq = &ex->srqs[index];
	struct ibv_srq_init_attr init = { srq, { plan->depth, plan->sges } };

	srq->arena = own_pd ? side->srq_arena : side->arena;
	srq->read_only = own_pd ? side->srq_read_only : side->read_only;
	srq->srq = must(ibv_create_srq(srq->arena->pd, &init));
	srq->armed = false;
	ex->trace->first_discard_at[index] = 0;
}

static int requests_left(struct executor *ex, int index)
{
	int count = 0;

	for (int id = 0; id < ex->program->work_count; id++) {
		const struct work *work = &ex->program->works[id];

		if (is_srq_request(work) && work->srq == index)
			count += !ex->trace->outcomes[id].poll_began;
	}
	return count;
}

/* Has a new QP take every request that has not completed, to show that none was lost. */
static void audit(struct executor *ex, int index, int left)
{
	struct device *device = ex->sides[ex->program->srqs[index].side].device;
	struct options options = { .depth = left, .buffer_size = 4 * KIB };
	struct pair pair = { .a = new_end(device, options) };

	options.srq = ex->srqs[index].srq;
	pair.b = new_end(device, options);
	connect_ends(&pair.a, &pair.b);
	for (int i = 0; i < left; i++)
		post_simple(&pair, IBV_WR_RDMA_WRITE_WITH_IMM, 0, i);
	while (left--) {
		struct ibv_wc wc = next_completion(pair.b.qp->recv_cq);
		u64 id = wc.wr_id - WR_ID_BASE;

		check_equal(wc.status, IBV_WC_SUCCESS);
		check(id < (u64)ex->program->work_count && ex->program->works[id].srq == index);
		if (atomic_exchange(&ex->trace->outcomes[id].poll_began, tick(ex)))
			fail("srq%d still held #%llu, which had completed", index, id);
		ex->trace->steps_done++;
	}
	destroy_end(&pair.a);
	destroy_end(&pair.b);
}

void destroy_srq(struct executor *ex, int index)
{
	int left = requests_left(ex, index);

	if (left && srqs_lose_no_request(ex->trace))
		audit(ex, index, left);
	collect_events(ex, ex->program->srqs[index].side);
	check_equal(ibv_destroy_srq(ex->srqs[index].srq), 0);
}

void note_discard(struct executor *ex, int life)
{
	int srq = plan_of(ex, life)->srq;

	if (srq != NONE && !ex->trace->first_discard_at[srq])
		ex->trace->first_discard_at[srq] = tick(ex);
}

/* The latest, since a number outlasts a reset and may pass to another QP. */
static int life_with_number(struct executor *ex, int cq, u32 qp_num)
{
	for (int life = ex->program->life_count - 1; life >= 0; life--)
		if (ex->qp_numbers[life] == qp_num && plan_of(ex, life)->recv_cq == cq)
			return life;
	fail("cq%d named QP number %u, which does not receive on it", cq, qp_num);
}

/* A completion of an SRQ's request is for the next message to its QP. */
int arrival_for(struct executor *ex, int cq, int request, u32 qp_num)
{
	const struct work *works = ex->program->works;
	int life = life_with_number(ex, cq, qp_num);
	struct outcome *outcomes = ex->trace->outcomes;

	if (atomic_exchange(&outcomes[request].poll_began, tick(ex)))
		fail("cq%d gave #%d twice", cq, request);
	for (int id = 0; id < ex->program->work_count; id++) {
		if (works[id].life != life || works[id].srq != works[request].srq ||
		    outcomes[id].completed)
			continue;
		if (works[id].partner == NONE || !outcomes[works[id].partner].posted_at)
			break;
		outcomes[id].posted_at = outcomes[works[id].partner].posted_at;
		outcomes[id].qp_num = qp_num;
		outcomes[id].request = request;
		return id;
	}
	fail("cq%d gave #%d to qp%d, which had no message", cq, request,
	     ex->program->lives[life].qp);
}

static u32 limit_of(struct executor *ex, int index)
{
	struct ibv_srq_attr attr;

	check_equal(ibv_query_srq(ex->srqs[index].srq, &attr), 0);
	return attr.srq_limit;
}

void arm_limit(struct executor *ex, const struct step *step)
{
	struct ibv_srq_attr attr = { .srq_limit = step->count };

	ex->srqs[step->srq].armed = true;
	check_equal(ibv_modify_srq(ex->srqs[step->srq].srq, &attr, IBV_SRQ_LIMIT), 0);
}

void take_limit_event(struct executor *ex, struct ibv_srq *srq)
{
	struct live_srq *live = srq->srq_context;

	if (!atomic_exchange(&live->armed, false))
		fail("srq%td reached a limit that was not set", live - ex->srqs);
}

void wait_for_limit(struct executor *ex, int index)
{
	for (unsigned int round = 0;; doze(&round)) {
		collect_events(ex, ex->program->srqs[index].side);
		if (!ex->srqs[index].armed)
			break;
	}
	check_equal(limit_of(ex, index), 0);
}

void check_no_limit(struct executor *ex, const struct step *step)
{
	collect_events(ex, ex->program->srqs[step->srq].side);
	if (!ex->srqs[step->srq].armed)
		fail("srq%d reported its limit too early", step->srq);
	check_equal(limit_of(ex, step->srq), step->count);
}

void wait_for_last_wqe(struct executor *ex, const struct step *step)
{
	for (unsigned int round = 0;; doze(&round)) {
		collect_events(ex, plan_of(ex, step->life)->side);
		if (qp_of(ex, step->life)->last_wqe_count)
			break;
	}
	while (poll_cq(ex, step->cq, MAX_POLL))
		;
	ex->trace->last_wqe_at[step->life] = tick(ex);
}
