// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Posting through ibv_wr_start() and ibv_wr_complete(), and lapping rings with both interfaces. */
#include <endian.h>
#include <string.h>

#include "lib/work.h"

#define SEND_OPS (IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM | \
		  IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM | IBV_QP_EX_WITH_RDMA_READ)
#define DEPTH 64
#define SLOT 32

static struct pair new_extended_pair(void)
{
	return new_pair((struct options) { .depth = DEPTH, .inline_size = SLOT,
					   .send_ops = SEND_OPS });
}

static void add_data(struct ibv_qp_ex *qp, const struct ibv_send_wr *wr)
{
	struct ibv_data_buf pieces[MAX_SGES];

	for (int i = 0; i < wr->num_sge; i++)
		pieces[i] = (struct ibv_data_buf) { (void *)wr->sg_list[i].addr,
						    wr->sg_list[i].length };
	if (wr->send_flags & IBV_SEND_INLINE && wr->num_sge == 1)
		ibv_wr_set_inline_data(qp, pieces->addr, pieces->length);
	else if (wr->send_flags & IBV_SEND_INLINE)
		ibv_wr_set_inline_data_list(qp, wr->num_sge, pieces);
	else if (wr->num_sge == 1)
		ibv_wr_set_sge(qp, wr->sg_list->lkey, wr->sg_list->addr, wr->sg_list->length);
	else
		ibv_wr_set_sge_list(qp, wr->num_sge, wr->sg_list);
}

/* Starts a batch that says what the list says, and leaves it open. */
static struct ibv_qp_ex *start_batch(const struct end *end, const struct ibv_send_wr *wr)
{
	struct ibv_qp_ex *qp = must(ibv_qp_to_qp_ex(end->qp));

	for (ibv_wr_start(qp); wr; wr = wr->next) {
		u64 address = wr->wr.rdma.remote_addr;
		u32 rkey = wr->wr.rdma.rkey;

		qp->wr_id = wr->wr_id;
		qp->wr_flags = wr->send_flags & ~IBV_SEND_INLINE;
		if (wr->opcode == IBV_WR_SEND)
			ibv_wr_send(qp);
		else if (wr->opcode == IBV_WR_SEND_WITH_IMM)
			ibv_wr_send_imm(qp, wr->imm_data);
		else if (wr->opcode == IBV_WR_RDMA_WRITE)
			ibv_wr_rdma_write(qp, rkey, address);
		else if (wr->opcode == IBV_WR_RDMA_WRITE_WITH_IMM)
			ibv_wr_rdma_write_imm(qp, rkey, address, wr->imm_data);
		else
			ibv_wr_rdma_read(qp, rkey, address);
		add_data(qp, wr);
	}
	return qp;
}

/* A seeded choice of opcode, flags, length and SGE count, within one slot of each buffer. */
static u32 prepare_random(const struct pair *pair, struct request *request, u64 id)
{
	size_t offset = id % DEPTH * SLOT;
	struct ibv_send_wr *wr = &request->wr;
	u8 random[8];
	u32 length;

	fill_pattern(random, sizeof(random), ~id);
	length = random[0] % (SLOT + 1);
	prepare(request, pair, random[1] % (IBV_WR_RDMA_READ + 1), length, id);
	wr->imm_data = htobe32(id);
	wr->wr.rdma.remote_addr += offset;
	request->sge[0].addr += offset;
	if (random[2] & 1 && id % DEPTH != DEPTH - 1)
		wr->send_flags = 0;
	if (wr->opcode != IBV_WR_RDMA_READ && random[3] & 1)
		wr->send_flags |= IBV_SEND_INLINE;
	if (random[4] & 1 && pair->a.cap.max_send_sge > 1) {
		request->sge[0].length = length / 3;
		request->sge[1] = span(pair->a.mr, offset + length / 3, length - length / 3);
		wr->num_sge = 2;
	}
	return length;
}

static void check_arrival(const struct pair *pair, const struct ibv_send_wr *wr, u32 length)
{
	const struct end *target = wr->opcode == IBV_WR_RDMA_READ ? &pair->a : &pair->b;
	const u8 *slot = target->buffer + wr->wr_id % DEPTH * SLOT;

	if (consumes_receive(wr->opcode)) {
		struct ibv_wc wc = expect_received(&pair->b, wr->wr_id);

		check_equal(wc.byte_len, length);
		check_equal(wc.wc_flags, has_immediate(wr->opcode) ? IBV_WC_WITH_IMM : 0);
		check(!has_immediate(wr->opcode) || wc.imm_data == wr->imm_data);
	}
	check(has_pattern(slot, length, wr->wr_id));
	check(is_filled(slot + length, SLOT - length, 0));
}

static void run_lap(const struct pair *pair, u64 lap)
{
	struct request chain[DEPTH];
	u32 lengths[DEPTH];

	trying("lap %llu", lap);
	memset(pair->a.buffer, 0, DEPTH * SLOT);
	memset(pair->b.buffer, 0, DEPTH * SLOT);
	for (int i = 0; i < DEPTH; i++) {
		const struct ibv_send_wr *wr = &chain[i].wr;
		const struct end *source;

		lengths[i] = prepare_random(pair, &chain[i], lap * DEPTH + i);
		source = wr->opcode == IBV_WR_RDMA_READ ? &pair->b : &pair->a;
		fill_pattern(source->buffer + i * SLOT, lengths[i], wr->wr_id);
		if (consumes_receive(wr->opcode))
			post_receive(&pair->b, i * SLOT, SLOT, wr->wr_id);
	}
	if (lap % 2)
		post(&pair->a, link_requests(chain, DEPTH));
	else
		check_equal(ibv_wr_complete(start_batch(&pair->a, link_requests(chain, DEPTH))), 0);

	for_each(request, chain)
		if (request->wr.send_flags & IBV_SEND_SIGNALED)
			check_equal(expect_sent(&pair->a, request->wr.wr_id).opcode,
				    completion_opcode(request->wr.opcode));
	for (int i = 0; i < DEPTH; i++)
		check_arrival(pair, &chain[i].wr, lengths[i]);
}

static void run_laps(u64 laps)
{
	struct pair pair = new_extended_pair();

	for (u64 lap = 0; lap < laps; lap++)
		run_lap(&pair, lap);
}

static void mixed_requests_reuse_slots(void)
{
	run_laps(16);
}

/* Far enough for each 16-bit index of the card to wrap, those of both CQs included. */
static void indices_wrap(void)
{
	run_laps(140000 / DEPTH);
}

static void aborted_batch_sends_nothing(void)
{
	struct pair pair = new_extended_pair();
	struct request request;

	for (int i = 0; i < 2 * DEPTH; i++) {
		prepare(&request, &pair, IBV_WR_SEND, 8, 1);
		ibv_wr_abort(start_batch(&pair.a, &request.wr));
	}
	check_traffic(&pair);
}

static void failed_batch_sends_nothing(void)
{
	struct pair pair = new_extended_pair();
	struct request chain[DEPTH + 1];

	check_equal(pair.a.cap.max_send_wr, DEPTH);
	for (int i = 0; i <= DEPTH; i++)
		prepare(&chain[i], &pair, IBV_WR_SEND, 4, DEPTH + i);

	/* With no receive at the other end, these stay in the queue. */
	for (int id = 0; id < DEPTH - 2; id++)
		post_simple(&pair, IBV_WR_SEND, 8, id);
	for (int count = 3; count <= DEPTH + 1; count++)
		check_equal(ibv_wr_complete(start_batch(&pair.a, link_requests(chain, count))),
			    ENOMEM);
	for (int id = 0; id < DEPTH - 2; id++) {
		post_receive(&pair.b, 0, 8, id);
		check_equal(expect_received(&pair.b, id).byte_len, 8);
		expect_sent(&pair.a, id);
	}
	check_traffic(&pair);

	chain[1].wr.num_sge = pair.a.cap.max_send_sge + 1;
	check_equal(ibv_wr_complete(start_batch(&pair.a, link_requests(chain, 3))), EINVAL);
	check_traffic(&pair);

	prepare(&chain[1], &pair, IBV_WR_SEND, pair.a.cap.max_inline_data + 1, 1);
	chain[1].wr.send_flags |= IBV_SEND_INLINE;
	check_equal(ibv_wr_complete(start_batch(&pair.a, link_requests(chain, 3))), EINVAL);
	check_traffic(&pair);
}

static void batch_after_error_is_flushed(void)
{
	struct pair pair = new_extended_pair();
	struct request request;

	move_to(&pair.a, IBV_QPS_ERR);
	prepare(&request, &pair, IBV_WR_SEND, 8, 1);
	check_equal(ibv_wr_complete(start_batch(&pair.a, &request.wr)), 0);
	expect(pair.a.qp->send_cq, 1, IBV_WC_WR_FLUSH_ERR);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(mixed_requests_reuse_slots),
		CASE(indices_wrap),
		CASE(aborted_batch_sends_nothing),
		CASE(failed_batch_sends_nothing),
		CASE(batch_after_error_is_flushed),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
