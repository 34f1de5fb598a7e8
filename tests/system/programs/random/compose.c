// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Makes up single requests. Each writes to memory of its own, so that the bytes do not depend on
 * timing, except where the specification orders two requests of one QP.
 */
#include "generator.h"

/* The gaps show a write that strays. */
u32 allocate(struct generator *gen, u32 length, u32 alignment)
{
	u32 offset = (gen->arena_used + between(gen, 1, 8) + alignment - 1) & -alignment;

	gen->arena_used = offset + length;
	check(gen->arena_used < ARENA_SIZE - 8);
	return offset;
}

static u32 random_length(struct generator *gen)
{
	u32 roll = between(gen, 0, 99);

	if (roll < 8)
		return 0;
	if (gen->flooding)
		return between(gen, 1, 12);
	if (roll < 70 || gen->arena_used > ARENA_SIZE / 2)
		return between(gen, 1, 80);
	if (roll < 77)
		return between(gen, 81, MAX_INLINE - 2);
	if (roll < 80)
		return between(gen, MAX_INLINE - 1, MAX_INLINE + 1);
	if (roll < 85)
		return between(gen, MAX_INLINE, 1000);
	if (roll < 93) {
		u32 mtu = chance(gen, 50) ? 1024 : 4096;

		return between(gen, mtu - 1, mtu + 1);
	}
	if (roll > 97 && gen->arena_used < ARENA_SIZE / 8)
		return between(gen, LONG_MESSAGE, MAX_MESSAGE);
	return between(gen, 1025, LONG_MESSAGE);
}

static struct work *new_work(struct generator *gen, int life, int cq)
{
	struct program *program = gen->program;
	struct work *work = &program->works[program->work_count++];

	check(program->work_count <= MAX_WORKS);
	*work = (struct work) { .life = life, .cq = cq, .srq = NONE, .partner = NONE };
	work->datagram = life != NONE && program->qps[program->lives[life].qp].datagrams;
	return work;
}

/* Some of the pieces may be empty, and an empty message may have none. */
static void scatter(struct generator *gen, struct work *work, u32 most_pieces)
{
	bool evenly = chance(gen, 60);
	u32 left = work->length;

	if (gen->flooding)
		most_pieces = smaller(most_pieces, 3);
	work->piece_count = chance(gen, 20) ? most_pieces : between(gen, !!left, most_pieces);
	for (u32 i = 0; i < work->piece_count; i++) {
		u32 most = evenly ? smaller(left, 2 * left / (work->piece_count - i) + 1) : left;
		struct range *piece = &work->pieces[i];

		piece->length = left;
		if (i + 1 < work->piece_count)
			piece->length = chance(gen, 15) ? 0 : between(gen, 0, most);
		piece->offset = allocate(gen, piece->length, is_atomic(work) ? 8 : 1);
		left -= piece->length;
	}
}

static void place_atomic(struct generator *gen, struct endpoint *end, struct work *work)
{
	work->remote = end->counter;
	work->swap = random_bits(gen);
	if (work->opcode == IBV_WR_ATOMIC_CMP_AND_SWP && chance(gen, 60))
		work->operand = end->counter_value;
	if (work->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD)
		end->counter_value += work->operand;
	else if (work->operand == end->counter_value)
		end->counter_value = work->swap;
}

static u32 most_pieces(struct generator *gen, struct endpoint *end, const struct work *work)
{
	/* No chip takes a READ with two SGEs. */
	if (is_atomic(work) || (fetches(work) && !gen->wide_percent))
		return 1;
	return gen->program->qps[end->qp].cap.max_send_sge;
}

static void place_send(struct generator *gen, struct endpoint *end, struct work *work)
{
	const struct qp_plan *plan = &gen->program->qps[end->qp];

	scatter(gen, work, most_pieces(gen, end, work));
	work->operand = random_bits(gen);
	if (is_atomic(work))
		place_atomic(gen, end, work);
	else if (is_write(work) || fetches(work))
		work->remote = allocate(gen, work->length, 1);

	/* Only a completion frees the places of unsignalled requests. */
	if (chance(gen, 60) || room_in(&end->sends) <= 1)
		work->flags |= IBV_SEND_SIGNALED;
	work->signalled = work->flags & IBV_SEND_SIGNALED || plan->signal_all;
	if (chance(gen, 10) && !work->datagram)
		work->flags |= IBV_SEND_FENCE;
	if (consumes_receive(work->opcode) && chance(gen, 30))
		work->flags |= IBV_SEND_SOLICITED;
	if (!fetches(work) && !is_local(work->fault) &&
	    work->length <= plan->cap.max_inline_data && chance(gen, 50))
		work->flags |= IBV_SEND_INLINE;
}

/* Whether an earlier message may have met an RNR NAK, and be due to go again. */
static bool may_be_retrying(struct generator *gen, struct endpoint *end)
{
	for (int i = end->sends.certain; i < end->sends.posted; i++)
		if (consumes_receive(work_at(gen, &end->sends, i)->opcode))
			return true;
	return false;
}

static void pass_on(struct generator *gen, struct work *work, const struct work *previous)
{
	u32 left = previous->length;

	if (is_write(work))
		work->remote = allocate(gen, left, 1);
	else
		left = smaller(left, gen->program->works[work->partner].length);
	work->length = left;
	work->piece_count = previous->piece_count;
	for (u32 i = 0; i < work->piece_count; i++) {
		work->pieces[i].offset = previous->pieces[i].offset;
		work->pieces[i].length = smaller(left, previous->pieces[i].length);
		left -= work->pieces[i].length;
	}
	work->needs_fence = true;
	work->flags = (work->flags | IBV_SEND_FENCE) & ~IBV_SEND_INLINE;
}

static bool may_meet_rnr(struct generator *gen, struct endpoint *end, const struct work *work)
{
	return consumes_receive(work->opcode) &&
	       (work->partner == NONE || may_make_wait(gen, end->peer));
}

/* Reads back what the previous request wrote, or passes on behind a fence what it read. */
static void chain(struct generator *gen, struct endpoint *end, struct work *work)
{
	const struct work *previous;

	if (!end->sends.posted || work->fault)
		return;
	previous = work_at(gen, &end->sends, end->sends.posted - 1);
	if (previous->fault || previous->filler || !previous->length)
		return;
	if (work->opcode == IBV_WR_RDMA_READ && is_write(previous) && work->length) {
		work->length = smaller(work->length, previous->length);
		work->remote = previous->remote;
		scatter(gen, work, most_pieces(gen, end, work));
	} else if (!fetches(work) && fetches(previous) && !may_meet_rnr(gen, end, work) &&
		   !may_be_retrying(gen, end)) {
		pass_on(gen, work, previous);
	}
}

static enum ibv_wr_opcode random_opcode(struct generator *gen)
{
	static const enum ibv_wr_opcode opcodes[] = {
		IBV_WR_SEND, IBV_WR_SEND, IBV_WR_SEND_WITH_IMM, IBV_WR_RDMA_WRITE_WITH_IMM,
		IBV_WR_RDMA_WRITE, IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ, IBV_WR_RDMA_READ,
		IBV_WR_ATOMIC_CMP_AND_SWP, IBV_WR_ATOMIC_FETCH_AND_ADD,
	};

	return opcodes[between(gen, 0, ARRAY_SIZE(opcodes) - (gen->features->atomics ? 1 : 3))];
}

static bool goes_wrong(struct generator *gen, u32 rarity)
{
	return !gen->flooding && chance(gen, gen->fault_percent / rarity);
}

static enum fault random_fault(struct generator *gen, struct endpoint *end, const struct work *work)
{
	enum fault fault = between(gen, BAD_LKEY, NO_REMOTE_RIGHT);

	if (work->partner != NONE && !is_write(work) && chance(gen, 40))
		return SHORT_RECEIVE;
	if (!work->length)
		return NO_FAULT;
	if (!is_local(fault))
		return consumes_receive(work->opcode) ? NO_FAULT : fault;
	/* A requester may look ahead, and fail before the retry. */
	if (may_be_retrying(gen, end))
		return NO_FAULT;
	/* It shows only in the response, and the requests held behind it would be out by then. */
	if (end->paused && fetches(work))
		return NO_FAULT;
	return fault == NO_LOCAL_RIGHT && !fetches(work) ? BAD_LKEY : fault;
}

/* The fault that the connection has in store for this request, if any. */
static enum fault inevitable_fault(struct generator *gen, struct endpoint *end,
				   const struct work *work)
{
	const struct program *program = gen->program;

	if (fetches(work) && !program->lives[end->peer->life].max_dest_rd_atomic)
		return NO_READ_RESOURCES;
	if (work->partner != NONE)
		return program->works[work->partner].fault;
	if (consumes_receive(work->opcode) && program->lives[end->life].rnr_retry < 7)
		return NO_RECEIVE;
	return NO_FAULT;
}

static void make_plain_write(struct work *work)
{
	work->opcode = IBV_WR_RDMA_WRITE;
	work->partner = NONE;
	work->fault = NO_FAULT;
}

/* A device need not look at a piece that the message does not get to. */
static u32 length_to_reach_fault(struct generator *gen, const struct work *receive)
{
	u32 least = bytes_before(receive, receive->bad_piece) + 1;

	if (is_arrival(receive))
		return receive->length;
	if (receive->fault == PAST_RECEIVE_END)
		least = bytes_before(receive, receive->bad_piece + 1);
	return between(gen, least, receive->length);
}

static u32 longest_fit(struct generator *gen, struct endpoint *end, const struct work *work)
{
	return end->peer->srq ? end->peer->srq->longest : gen->program->works[work->partner].length;
}

/* Fits a send to the receive that it will meet, and decides whether it goes wrong. */
static void fit_to_peer(struct generator *gen, struct endpoint *end, struct work *work)
{
	const struct work *works = gen->program->works;
	struct connection *connection = end->connection;

	if (consumes_receive(work->opcode)) {
		work->partner = unpaired(gen, end->peer, &end->peer->receives);
		/* With no arrival, it would take a request of an SRQ that is meant for another. */
		if (work->partner == NONE ? end->peer->srq || chance(gen, 60) :
					    works[work->partner].filler)
			make_plain_write(work);
	}
	work->fault = inevitable_fault(gen, end, work);
	if (work->fault && (connection->fault || gen->flooding))
		make_plain_write(work);
	if (is_in_receive(work->fault)) {
		work->opcode = IBV_WR_SEND;
		work->length = length_to_reach_fault(gen, &works[work->partner]);
	}
	if (work->fault && !work->length)
		work->length = 1;
	if (work->partner != NONE && !is_write(work))
		work->length = smaller(work->length, works[work->partner].length);

	if (!work->fault && !connection->fault && goes_wrong(gen, 1))
		work->fault = random_fault(gen, end, work);
	if (work->fault == SHORT_RECEIVE)
		work->length = longest_fit(gen, end, work) + between(gen, 1, 4);
	if (is_local(work->fault))
		work->partner = NONE;
	if (work->fault) {
		connection->fault = work->fault;
		connection->culprit = end;
		connection->culprit_fetches = fetches(work);
		connection->culprit_may_miss_it = end->peer->srq && work->partner != NONE;
	}
}

static void fit_datagram(struct generator *gen, struct endpoint *end, struct work *work)
{
	int id = unpaired(gen, end->peer, &end->peer->receives);
	const struct work *receive = id == NONE ? NULL : &gen->program->works[id];
	u32 mtu = gen->features->mtu;

	work->loss = WRONG_QKEY;
	if (chance(gen, 12) || (receive && (receive->filler || receive->length < GRH_SIZE)))
		return;
	if (!receive) {
		if (chance(gen, 93))
			return;
		/* Nothing shows when it has been dropped, so no receive may follow. */
		work->loss = NOTHING_POSTED;
		end->peer->stray_sends = true;
	} else if (receive->length - GRH_SIZE < mtu && chance(gen, 12)) {
		work->loss = RECEIVE_TOO_SHORT;
		work->length = smaller(mtu, receive->length - GRH_SIZE + between(gen, 1, 4));
	} else {
		work->loss = DELIVERED;
		work->partner = id;
		work->fault = receive->fault;
		if (work->fault || work->length > receive->length - GRH_SIZE || chance(gen, 20))
			work->length = receive->length - GRH_SIZE;
	}
}

static u32 across_the_end(u32 length)
{
	return ARENA_SIZE - (length > 8 ? 8 : 0);
}

/* Any piece but an empty one, whose key and address mean nothing. */
static void spoil_piece(struct generator *gen, struct work *work)
{
	struct range *piece;

	do {
		work->bad_piece = between(gen, 0, work->piece_count - 1);
		piece = &work->pieces[work->bad_piece];
	} while (!piece->length);
	if (work->fault == PAST_LOCAL_END || work->fault == PAST_RECEIVE_END)
		piece->offset = across_the_end(piece->length);
	if (work->fault == NO_LOCAL_RIGHT || work->fault == READ_ONLY_RECEIVE)
		piece->offset = 0;
}

static void misplace(struct generator *gen, struct work *work)
{
	if (is_local(work->fault))
		spoil_piece(gen, work);
	if (work->fault == PAST_REMOTE_END)
		work->remote = across_the_end(work->length);
	if (work->fault == NO_REMOTE_RIGHT)
		work->remote = 0;
	/* The responder may have done its part before the requester finds the fault. */
	work->bytes_open |= is_local(work->fault) && is_atomic(work);
	/* A WRITE needs its receive only for its last packet. */
	work->bytes_open |= work->fault == NO_RECEIVE;
}

static int compose(struct generator *gen, struct endpoint *end, enum ibv_wr_opcode opcode)
{
	const struct connection *connection = end->connection;
	struct work *work = new_work(gen, end->life, end->sends.cq);

	work->opcode = opcode;
	work->length = is_atomic(work) ? 8 : random_length(gen);
	if (work->datagram) {
		work->length = smaller(work->length, gen->features->mtu);
		if (connection->intact)
			fit_datagram(gen, end, work);
	} else if (connection->intact) {
		fit_to_peer(gen, end, work);
	} else if (end->phase == DOOMED && is_local(connection->fault) &&
		   connection->culprit_fetches) {
		/* That fault shows only in the response, and by then this one may have gone out. */
		make_plain_write(work);
		work->bytes_open = true;
	}
	place_send(gen, end, work);
	if (chance(gen, 40))
		chain(gen, end, work);
	misplace(gen, work);
	return work - gen->program->works;
}

int compose_send(struct generator *gen, struct endpoint *end)
{
	if (end->connection->datagrams)
		return compose(gen, end, chance(gen, 60) ? IBV_WR_SEND : IBV_WR_SEND_WITH_IMM);
	return compose(gen, end, random_opcode(gen));
}

int compose_bad_datagram(struct generator *gen, struct endpoint *end)
{
	struct work *work = new_work(gen, end->life, end->sends.cq);

	work->opcode = IBV_WR_SEND;
	work->length = between(gen, 1, 300);
	work->fault = between(gen, BAD_LKEY, PAST_LOCAL_END);
	end->connection->culprit = end;
	place_send(gen, end, work);
	spoil_piece(gen, work);
	return work - gen->program->works;
}

int compose_message(struct generator *gen, struct endpoint *end)
{
	return compose(gen, end, IBV_WR_SEND);
}

/* A short signalled request with no fault and no partner. */
int compose_plain_send(struct generator *gen, struct endpoint *end, enum ibv_wr_opcode opcode)
{
	struct work *work = new_work(gen, end->life, end->sends.cq);

	work->opcode = work->datagram ? IBV_WR_SEND : opcode;
	work->loss = work->datagram ? WRONG_QKEY : DELIVERED;
	work->length = between(gen, 1, 40);
	place_send(gen, end, work);
	work->flags |= IBV_SEND_SIGNALED;
	work->signalled = true;
	return work - gen->program->works;
}

int compose_receive(struct generator *gen, struct endpoint *end)
{
	struct work *works = gen->program->works;
	struct work *work = new_work(gen, end->life, end->receives.cq);

	work->is_receive = true;
	work->signalled = true;
	if (end->srq) {
		work->srq = end->srq->index;
		work->length = end->srq->shortest;
		return work - works;
	}
	work->partner = unpaired(gen, end->peer, &end->peer->sends);
	work->length = random_length(gen);
	/* One with no room for the GRH blocks the queue for good. */
	if (work->datagram && chance(gen, 98))
		work->length += GRH_SIZE;
	if (work->datagram)
		work->length = smaller(work->length, GRH_SIZE + gen->features->mtu);
	if (work->partner != NONE && !is_write(&works[work->partner]))
		work->length = works[work->partner].length +
			       (chance(gen, 50) ? work->length % 64 : 0);
	else if (work->partner == NONE && work->length && goes_wrong(gen, 3))
		work->fault = between(gen, BAD_RECEIVE_KEY, READ_ONLY_RECEIVE);
	scatter(gen, work, gen->program->qps[end->qp].cap.max_recv_sge);
	if (work->fault)
		spoil_piece(gen, work);
	return work - works;
}

int compose_srq_request(struct generator *gen, struct shared_queue *srq, enum fault fault)
{
	struct work *work = new_work(gen, NONE, NONE);

	work->srq = srq->index;
	work->is_receive = true;
	work->signalled = true;
	work->bytes_open = true;
	work->fault = fault;
	work->length = srq->posted ? between(gen, srq->shortest, srq->longest) : srq->longest;
	scatter(gen, work, gen->program->srqs[srq->index].sges);
	if (fault)
		spoil_piece(gen, work);
	return work - gen->program->works;
}

int compose_copy(struct generator *gen, int id)
{
	struct program *program = gen->program;

	check(program->work_count < MAX_WORKS);
	program->works[program->work_count] = program->works[id];
	return program->work_count++;
}
