// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The steps that post, through ibv_post_send(), ibv_post_recv() and ibv_wr_*(). */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "executor.h"

/* A request with the addresses and keys of this run, and room to exceed what a QP takes. */
struct built {
	struct ibv_send_wr send;
	struct ibv_recv_wr receive;
	struct ibv_sge sges[MAX_INLINE / sizeof(struct ibv_sge) + MAX_SGES + 1];
	u8 inline_data[2 * MAX_INLINE];
};

static u32 bad_lkey(struct executor *ex, const struct work *work, const struct ibv_mr *arena)
{
	const struct side *side;

	if (!is_srq_request(work))
		return arena->lkey ^ 1;
	/* A key that is good for its QPs is not for an SRQ with a PD of its own. */
	side = &ex->sides[ex->program->srqs[work->srq].side];
	return arena == side->arena ? side->srq_arena->lkey : side->arena->lkey;
}

static int build_sges(struct executor *ex, const struct work *work, struct ibv_sge *sges)
{
	const struct ibv_mr *arena, *read_only;

	if (is_srq_request(work)) {
		arena = ex->srqs[work->srq].arena;
		read_only = ex->srqs[work->srq].read_only;
	} else {
		arena = ex->sides[plan_of(ex, work->life)->side].arena;
		read_only = ex->sides[plan_of(ex, work->life)->side].read_only;
	}
	for (u32 i = 0; i < work->piece_count; i++)
		sges[i] = span(arena, work->pieces[i].offset, work->pieces[i].length);
	if (!has_bad_piece(work))
		return work->piece_count;

	if (work->fault == BAD_LKEY || work->fault == BAD_RECEIVE_KEY)
		sges[work->bad_piece].lkey = bad_lkey(ex, work, arena);
	if (work->fault == NO_LOCAL_RIGHT || work->fault == READ_ONLY_RECEIVE)
		sges[work->bad_piece].lkey = read_only->lkey;
	for (u32 i = 0; i < work->bad_piece && !checks_every_piece_first(ex->trace); i++)
		sges[i].lkey = bad_lkey(ex, work, arena);
	return work->piece_count;
}

static int exceed_sges(struct executor *ex, const struct work *work, struct built *built, u32 limit)
{
	const struct side *side = &ex->sides[plan_of(ex, work->life)->side];

	check(limit < ARRAY_SIZE(built->sges));
	for (u32 i = 0; i <= limit; i++)
		built->sges[i] = span(side->arena, 0, 1);
	return limit + 1;
}

/* Inline data needs no region, and its buffer is free again when the post returns. */
static void move_inline(struct built *built)
{
	u8 *copy = built->inline_data;

	for (struct ibv_sge *sge = built->sges; sge < built->sges + built->send.num_sge; sge++) {
		memcpy(copy, (void *)(uintptr_t)sge->addr, sge->length);
		*sge = (struct ibv_sge) { (uintptr_t)copy, sge->length };
		copy += sge->length;
	}
}

static void build_target(struct executor *ex, const struct work *work, struct ibv_send_wr *wr)
{
	u64 address = (uintptr_t)ex->trace->memory + work->remote;
	const struct side *peer = &ex->sides[qp_of(ex, work->life)->peer_side];
	const struct ibv_mr *mr = work->fault == NO_REMOTE_RIGHT ? peer->read_only : peer->arena;
	u32 rkey = mr->rkey ^ (work->fault == BAD_RKEY);

	if (is_atomic(work)) {
		wr->wr.atomic.remote_addr = address;
		wr->wr.atomic.rkey = rkey;
		wr->wr.atomic.compare_add = work->operand;
		wr->wr.atomic.swap = work->swap;
	} else {
		wr->wr.rdma.remote_addr = address;
		wr->wr.rdma.rkey = rkey;
	}
}

static void build_send(struct executor *ex, int id, struct built *built)
{
	const struct work *work = &ex->program->works[id];
	const struct ibv_qp_cap *cap = &qp_of(ex, work->life)->end.cap;
	struct ibv_send_wr *wr = &built->send;

	*wr = (struct ibv_send_wr) {
		.wr_id = WR_ID_BASE + id,
		.opcode = work->opcode,
		.send_flags = usable_send_flags(ex->trace, work),
		.imm_data = has_immediate(work->opcode) ? work->operand : 0,
		.sg_list = built->sges,
		.num_sge = build_sges(ex, work, built->sges),
	};
	if (work->datagram)
		address_datagram(ex, work, wr);
	else
		build_target(ex, work, wr);
	if (work->refusal == TOO_MANY_SGES) {
		wr->send_flags &= ~IBV_SEND_INLINE;
		wr->num_sge = exceed_sges(ex, work, built, cap->max_send_sge);
	} else if (work->refusal == INLINE_TOO_LONG) {
		check(cap->max_inline_data < sizeof(built->inline_data));
		wr->send_flags |= IBV_SEND_INLINE;
		wr->num_sge = 1;
		built->sges[0].addr = (uintptr_t)ex->trace->memory;
		built->sges[0].length = cap->max_inline_data + 1;
	}
	if (wr->send_flags & IBV_SEND_INLINE)
		move_inline(built);
}

static void build_receive(struct executor *ex, int id, struct built *built)
{
	const struct work *work = &ex->program->works[id];

	built->receive = (struct ibv_recv_wr) {
		.wr_id = WR_ID_BASE + id,
		.sg_list = built->sges,
		.num_sge = build_sges(ex, work, built->sges),
	};
	if (work->refusal == TOO_MANY_SGES)
		built->receive.num_sge = exceed_sges(ex, work, built,
						     qp_of(ex, work->life)->end.cap.max_recv_sge);
}

static void add_operation(struct ibv_qp_ex *qp, const struct ibv_send_wr *wr)
{
	switch (wr->opcode) {
	case IBV_WR_SEND:
		ibv_wr_send(qp);
		break;
	case IBV_WR_SEND_WITH_IMM:
		ibv_wr_send_imm(qp, wr->imm_data);
		break;
	case IBV_WR_RDMA_WRITE:
		ibv_wr_rdma_write(qp, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr);
		break;
	case IBV_WR_RDMA_WRITE_WITH_IMM:
		ibv_wr_rdma_write_imm(qp, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr, wr->imm_data);
		break;
	case IBV_WR_RDMA_READ:
		ibv_wr_rdma_read(qp, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr);
		break;
	case IBV_WR_ATOMIC_CMP_AND_SWP:
		ibv_wr_atomic_cmp_swp(qp, wr->wr.atomic.rkey, wr->wr.atomic.remote_addr,
				      wr->wr.atomic.compare_add, wr->wr.atomic.swap);
		break;
	case IBV_WR_ATOMIC_FETCH_AND_ADD:
		ibv_wr_atomic_fetch_add(qp, wr->wr.atomic.rkey, wr->wr.atomic.remote_addr,
					wr->wr.atomic.compare_add);
		break;
	default:
		fail("no builder for opcode %d", wr->opcode);
	}
}

static void add_data(struct ibv_qp_ex *qp, const struct ibv_send_wr *wr)
{
	const struct ibv_sge *sges = wr->sg_list;
	struct ibv_data_buf buffers[MAX_SGES];

	if (!(wr->send_flags & IBV_SEND_INLINE)) {
		if (wr->num_sge == 1)
			ibv_wr_set_sge(qp, sges->lkey, sges->addr, sges->length);
		else
			ibv_wr_set_sge_list(qp, wr->num_sge, sges);
		return;
	}
	for (int i = 0; i < wr->num_sge; i++)
		buffers[i] = (struct ibv_data_buf) { (void *)(uintptr_t)sges[i].addr,
						     sges[i].length };
	if (wr->num_sge == 1)
		ibv_wr_set_inline_data(qp, buffers->addr, buffers->length);
	else
		ibv_wr_set_inline_data_list(qp, wr->num_sge, buffers);
}

static int post_batch(struct executor *ex, const struct step *step, const struct ibv_send_wr *wr)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(qp_of(ex, step->life)->end.qp);

	ibv_wr_start(qp);
	for (; wr; wr = wr->next) {
		qp->wr_id = wr->wr_id;
		qp->wr_flags = wr->send_flags & (~IBV_SEND_INLINE | batch_inline_flag(ex->trace));
		add_operation(qp, wr);
		if (qp->qp_base.qp_type == IBV_QPT_UD)
			ibv_wr_set_ud_addr(qp, wr->wr.ud.ah, wr->wr.ud.remote_qpn,
					   wr->wr.ud.remote_qkey);
		add_data(qp, wr);
	}
	if (step->interface == BATCH)
		return ibv_wr_complete(qp);
	ibv_wr_abort(qp);
	return 0;
}

static bool goes_as_list(struct executor *ex, const struct step *step)
{
	const struct work *works = &ex->program->works[step->work];

	if (step->interface == LIST)
		return true;
	if (batches_take_lists(ex->trace) || works->refusal)
		return false;
	for (int i = 0; i < step->count; i++)
		if (works[i].piece_count > 1)
			return true;
	return false;
}

static int submit_sends(struct executor *ex, const struct step *step, struct built *built,
			int accepted)
{
	struct ibv_send_wr *bad = NULL;
	int error;

	for (int i = 0; i < step->count; i++) {
		build_send(ex, step->work + i, &built[i]);
		if (i)
			built[i - 1].send.next = &built[i].send;
	}
	if (!goes_as_list(ex, step))
		return post_batch(ex, step, &built->send);
	error = ibv_post_send(qp_of(ex, step->life)->end.qp, &built->send, &bad);
	if (error && accepted < step->count)
		check(bad == &built[accepted].send);
	return error;
}

static int submit_receives(struct executor *ex, const struct step *step, struct built *built,
			   int accepted)
{
	struct end *end = &qp_of(ex, step->life)->end;
	struct ibv_recv_wr *bad = NULL;
	int error;

	for (int i = 0; i < step->count; i++) {
		build_receive(ex, step->work + i, &built[i]);
		if (i)
			built[i - 1].receive.next = &built[i].receive;
	}
	error = ibv_post_recv(end->qp, &built->receive, &bad);
	if (error && accepted < step->count)
		check(bad == &built[accepted].receive);
	if (step->failed && !flushes_late_receives(ex->trace) && state_of(end) == IBV_QPS_ERR)
		move_to(end, IBV_QPS_ERR);
	return error;
}

int post_step(struct executor *ex, const struct step *step)
{
	const struct work *works = &ex->program->works[step->work];
	const struct ibv_qp_cap *cap = &qp_of(ex, step->life)->end.cap;
	struct built *built = must(malloc(step->count * sizeof(*built)));
	int accepted = 0, error;

	for (; accepted < step->count && !works[accepted].refusal; accepted++) {
		struct outcome *outcome = &ex->trace->outcomes[step->work + accepted];

		outcome->qp_num = qp_of(ex, step->life)->end.qp->qp_num;
		outcome->posted_at = tick(ex);
	}
	error = (works->is_receive ? submit_receives : submit_sends)(ex, step, built, accepted);
	explicit_bzero(built, step->count * sizeof(*built));
	free(built);

	if (error && accepted == step->count)
		fail("a good post was refused: %s", strerror(error));
	if (!error && accepted < step->count && step->interface != ABORTED_BATCH)
		fail("a post that had to be refused was not; the QP reported %u and %u SGEs",
		     cap->max_send_sge, cap->max_recv_sge);
	return error;
}

void fill_queue(struct executor *ex, const struct step *step)
{
	const struct ibv_qp_cap *cap = &qp_of(ex, step->life)->end.cap;
	u32 capacity = ex->program->works[step->work].is_receive ? cap->max_recv_wr :
								   cap->max_send_wr;
	struct step part = *step;

	check(capacity <= (u32)step->count);
	part.count = capacity - step->taken - step->spare;
	part.work += step->count - part.count;
	post_step(ex, &part);
}

void post_to_srq(struct executor *ex, const struct step *step)
{
	struct built *built = must(malloc(step->count * sizeof(*built)));
	struct ibv_recv_wr *bad;

	if (step->delayed)
		usleep(5000);
	for (int i = 0; i < step->count; i++) {
		build_receive(ex, step->work + i, &built[i]);
		if (i)
			built[i - 1].receive.next = &built[i].receive;
		ex->trace->outcomes[step->work + i].posted_at = tick(ex);
	}
	check_equal(ibv_post_srq_recv(ex->srqs[step->srq].srq, &built->receive, &bad), 0);
	explicit_bzero(built, step->count * sizeof(*built));
	free(built);
}
