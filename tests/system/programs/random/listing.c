// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A program as text. */
#include "program.h"

static const char *const opcode_names[] = {
	[IBV_WR_RDMA_WRITE] = "WRITE",
	[IBV_WR_RDMA_WRITE_WITH_IMM] = "WRITE_WITH_IMM",
	[IBV_WR_SEND] = "SEND",
	[IBV_WR_SEND_WITH_IMM] = "SEND_WITH_IMM",
	[IBV_WR_RDMA_READ] = "READ",
	[IBV_WR_ATOMIC_CMP_AND_SWP] = "CMP_AND_SWP",
	[IBV_WR_ATOMIC_FETCH_AND_ADD] = "FETCH_AND_ADD",
};

static const char *const fault_names[] = {
	[BAD_LKEY] = "a bad lkey",
	[PAST_LOCAL_END] = "a buffer past its region's end",
	[NO_LOCAL_RIGHT] = "a read-only buffer",
	[BAD_RKEY] = "a bad rkey",
	[PAST_REMOTE_END] = "a target past its region's end",
	[NO_REMOTE_RIGHT] = "no right to its target",
	[NO_READ_RESOURCES] = "max_dest_rd_atomic 0 at the peer",
	[NO_RECEIVE] = "no receive and few retries",
	[SHORT_RECEIVE] = "too short a receive",
	[BAD_RECEIVE_KEY] = "a bad lkey in the receive",
	[PAST_RECEIVE_END] = "a receive past its region's end",
	[READ_ONLY_RECEIVE] = "a read-only receive",
};

static const char *const loss_names[] = {
	[WRONG_QKEY] = "its Q_Key is wrong",
	[RECEIVE_TOO_SHORT] = "the receive is too short",
	[NOTHING_POSTED] = "there is no receive",
};

static const char *const refusal_names[] = {
	[QUEUE_FULL] = "refused: the queue is full",
	[TOO_MANY_SGES] = "refused: given one SGE too many",
	[INLINE_TOO_LONG] = "refused: given one inline byte too many",
	[WITH_THE_REST] = "not posted",
};

static const char *const state_names[] = {
	[IBV_QPS_RESET] = "RESET",
	[IBV_QPS_INIT] = "INIT",
	[IBV_QPS_RTS] = "RTS",
	[IBV_QPS_SQD] = "SQD",
	[IBV_QPS_ERR] = "ERR",
};

static const char *const interface_names[] = {
	[LIST] = "a list",
	[BATCH] = "an ibv_wr_* batch",
	[ABORTED_BATCH] = "an ibv_wr_* batch, and abort it",
};

static const char *when(bool condition, const char *text)
{
	return condition ? text : "";
}

static void print_fates(FILE *out, unsigned int fates)
{
	static const char *const names[] = { "succeeds", "fails", "is flushed", "times out" };
	const char *separator = "; ";

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (fates & 1 << i) {
			fprintf(out, "%s%s", separator, names[i]);
			separator = " or ";
		}
	}
}

void print_work(FILE *out, const struct program *program, int id)
{
	const struct work *work = &program->works[id];

	fprintf(out, "#%d %s", id, is_arrival(work) ? "arrival" :
		work->is_receive ? "receive" : opcode_names[work->opcode]);
	for (u32 i = 0; i < work->piece_count; i++)
		fprintf(out, " %u@%#x", work->pieces[i].length, work->pieces[i].offset);
	if (is_write(work) || fetches(work))
		fprintf(out, " remote %#x", work->remote);
	fprintf(out, "%s%s%s%s%s", when(!work->piece_count && !is_arrival(work), ", no SGE"),
		when(!work->signalled, ", unsignalled"),
		when(work->flags & IBV_SEND_INLINE, ", inline"),
		when(work->flags & IBV_SEND_FENCE, ", fenced"),
		when(work->flags & IBV_SEND_SOLICITED, ", solicited"));
	if (work->refusal) {
		fprintf(out, "; %s\n", refusal_names[work->refusal]);
		return;
	}
	if (work->partner != NONE)
		fprintf(out, ", meets #%d%s", work->partner,
			when(is_arrival(&program->works[work->partner]), " (an arrival)"));
	if (work->loss)
		fprintf(out, ", dropped because %s", loss_names[work->loss]);
	if (work->fault)
		fprintf(out, ", with %s", fault_names[work->fault]);
	if (has_bad_piece(work))
		fprintf(out, " (SGE %u)", work->bad_piece);
	print_fates(out, work->fates);
	fputc('\n', out);
}

static void print_creation(FILE *out, int qp, const struct qp_plan *plan)
{
	fprintf(out, "create qp%d: %s, %u sends (%u SGEs, %u inline) on cq%d, ", qp,
		plan->datagrams ? "UD" : "RC", plan->cap.max_send_wr, plan->cap.max_send_sge,
		plan->cap.max_inline_data, plan->send_cq);
	if (plan->srq == NONE)
		fprintf(out, "%u receives (%u SGEs)", plan->cap.max_recv_wr,
			plan->cap.max_recv_sge);
	else
		fprintf(out, "srq%d", plan->srq);
	fprintf(out, " on cq%d%s%s%s", plan->recv_cq,
		when(plan->extended, ", ibv_wr_*"), when(plan->signal_all, ", sq_sig_all"),
		when(plan->thread_domain, ", thread domain"));
}

static void print_end(FILE *out, const struct life *life)
{
	fprintf(out, "qp%d (rnr_retry %u, READs %u out and %u in)", life->qp, life->rnr_retry,
		life->max_rd_atomic, life->max_dest_rd_atomic);
}

void print_step(FILE *out, const struct program *program, int index)
{
	const struct step *step = &program->steps[index];
	int qp = program->lives[step->life].qp, cq = step->cq;

	fprintf(out, "%4d  ", index);
	switch (step->kind) {
	case CREATE:
		print_creation(out, qp, &program->qps[qp]);
		break;
	case MOVE:
		fprintf(out, "move qp%d to %s", qp, state_names[step->state]);
		break;
	case FORBIDDEN_MOVE:
		fprintf(out, "try in vain to move qp%d to %s", qp, state_names[step->state]);
		break;
	case RESUME:
		fprintf(out, "move qp%d back to RTS", qp);
		break;
	case CONNECT:
		fprintf(out, "connect ");
		print_end(out, &program->lives[step->life]);
		fprintf(out, " and ");
		print_end(out, &program->lives[step->peer_life]);
		fprintf(out, ", MTU %d", 128 << step->mtu);
		break;
	case QUERY:
		fprintf(out, "query the state of qp%d", qp);
		break;
	case AWAIT_FAILURE:
		fprintf(out, "query qp%d until it is in ERR", qp);
		break;
	case DESTROY:
		fprintf(out, "destroy qp%d", qp);
		break;
	case START_DESTROY:
		fprintf(out, "have a new thread destroy qp%d, whose event is unacknowledged", qp);
		break;
	case DESTROY_BUSY_CQ:
		fprintf(out, "try in vain to destroy cq%d", cq);
		break;
	case POST:
		fprintf(out, "post on qp%d %s", qp, interface_names[step->interface]);
		break;
	case FILL:
		fprintf(out, "fill qp%d but for %u places, with the last of #%d to #%d, all alike",
			qp, step->spare, step->work, step->work + step->count - 1);
		break;
	case POLL:
		fprintf(out, "poll cq%d once for %d", cq, step->count);
		break;
	case AWAIT_COMPLETION:
		fprintf(out, "poll cq%d, %d at a time, until #%d of qp%d comes", cq, step->count,
			step->work, qp);
		break;
	case WATCH_MEMORY:
		fprintf(out, "watch memory until #%d of qp%d has landed", step->work, qp);
		break;
	case START_POLL:
		fprintf(out, "ibv_start_poll on cq%d, unless #%d has come", cq, step->work);
		break;
	case END_POLL:
		fprintf(out, "ibv_end_poll on cq%d, after up to %d in all", cq, step->count);
		break;
	case ARM:
		fprintf(out, "arm cq%d%s", cq, when(step->solicited_only, ", solicited only"));
		break;
	case AWAIT_WAKEUP:
		fprintf(out, "sleep until cq%d wakes, for #%d at the latest%s", cq, step->work,
			when(step->ack_late, "; acknowledge at the end"));
		break;
	case EXPECT_NO_WAKEUP:
		fprintf(out, "check that cq%d has not woken", cq);
		break;
	case AWAIT_EVENT:
		fprintf(out, "wait for an asynchronous event of qp%d", qp);
		break;
	case ACK_EVENT:
		fprintf(out, "acknowledge the event of qp%d", qp);
		break;
	case POST_TO_SRQ:
		fprintf(out, "post on srq%d%s", step->srq, when(step->delayed, ", after a pause"));
		break;
	case ARM_LIMIT:
		fprintf(out, "set the limit of srq%d to %d", step->srq, step->count);
		break;
	case AWAIT_LIMIT:
		fprintf(out, "wait for srq%d to report its limit", step->srq);
		break;
	case EXPECT_NO_LIMIT:
		fprintf(out, "check that srq%d has not reported its limit", step->srq);
		break;
	case AWAIT_LAST_WQE:
		fprintf(out, "wait for qp%d to reach its last request, and empty cq%d", qp, cq);
		break;
	}
	fputc('\n', out);
}

static void print_works(FILE *out, const struct program *program, const struct step *step)
{
	int end = step->work + step->count;

	if (step->kind != POST && step->kind != FILL && step->kind != POST_TO_SRQ)
		return;
	for (int id = step->kind == FILL ? end - 1 : step->work; id < end; id++) {
		fprintf(out, "        ");
		print_work(out, program, id);
	}
}

void print_program(FILE *out, const struct program *program)
{
	fprintf(out, "The program of seed %llu\n", program->seed);
	for (int i = 0; i < program->cq_count; i++) {
		const struct cq_plan *cq = &program->cqs[i];

		fprintf(out, "cq%d: on side %c, %u entries%s%s%s\n", i, 'A' + cq->side,
			cq->large_size ?: cq->size,
			when(cq->extended, ", extended"), when(cq->shared, ", shared by threads"),
			when(cq->single_threaded, ", single-threaded"));
		if (cq->ballast)
			fprintf(out, "     idle QPs have %u receives on it\n", cq->ballast);
	}
	for (int i = 0; i < program->srq_count; i++) {
		const struct srq_plan *srq = &program->srqs[i];

		fprintf(out, "srq%d: on side %c, %u requests (%u SGEs)%s\n", i, 'A' + srq->side,
			srq->depth, srq->sges, when(srq->own_pd, ", own PD"));
	}
	for (int thread = 0; thread < program->thread_count; thread++) {
		const int *bounds = &program->first_step[thread];

		fprintf(out, "Thread %d\n", thread);
		for (int i = bounds[0]; i < bounds[1]; i++) {
			print_step(out, program, i);
			print_works(out, program, &program->steps[i]);
		}
	}
}
