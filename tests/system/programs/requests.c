// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Every form of send request carries the right bytes and gives the right completions. */
#include <endian.h>
#include <string.h>

#include "lib/work.h"

#define GUARD 0x5a

static const enum ibv_wr_opcode outbound[] = {
	IBV_WR_SEND, IBV_WR_SEND_WITH_IMM, IBV_WR_RDMA_WRITE, IBV_WR_RDMA_WRITE_WITH_IMM,
};

/* Posts a request that carries the pattern of its id to the start of B's buffer. */
static void deliver(const struct pair *pair, struct ibv_send_wr *wr, u32 length)
{
	memset(pair->b.buffer, GUARD, length + 16);
	if (consumes_receive(wr->opcode))
		post_receive(&pair->b, 0, length + 16, wr->wr_id);
	post(&pair->a, wr);
	check_equal(expect_sent(&pair->a, wr->wr_id).opcode, completion_opcode(wr->opcode));
	if (consumes_receive(wr->opcode))
		check_equal(expect_received(&pair->b, wr->wr_id).byte_len, length);
	check(has_pattern(pair->b.buffer, length, wr->wr_id));
	check(is_filled(pair->b.buffer + length, 16, GUARD));
}

/* Spreads the pattern of the request's id over SGEs that lie apart. */
static u32 scatter(const struct pair *pair, struct request *request, const u32 *lengths, int count)
{
	u8 message[16 * KIB];
	u32 total = 0;

	fill_pattern(message, sizeof(message), request->wr.wr_id);
	for (int i = 0; i < count; i++) {
		size_t offset = total + 7 * i;

		memcpy(pair->a.buffer + offset, message + total, lengths[i]);
		request->sge[i] = span(pair->a.mr, offset, lengths[i]);
		/* Nothing may look at the key or the address of an empty SGE. */
		if (!lengths[i])
			request->sge[i] = (struct ibv_sge) { .addr = 1, .lkey = 0xbad };
		total += lengths[i];
	}
	request->wr.num_sge = count;
	return total;
}

static void lengths_around_the_path_mtu(void)
{
	static const u32 lengths[] = { 1, 2, 3, 1023, 1024, 1025, 4095, 4096, 4097, 8192, 8193 };
	static const enum ibv_mtu mtus[] = { IBV_MTU_1024, IBV_MTU_4096 };
	struct request request;
	u64 id = 0;

	for_each(mtu, mtus) {
		struct pair pair = new_unconnected_pair((struct options) {});

		pair.a.attr.path_mtu = *mtu;
		pair.b.attr.path_mtu = *mtu;
		connect_ends(&pair.a, &pair.b);
		for_each(length, lengths) {
			trying("%u bytes with an MTU of %u", *length, 128 << *mtu);
			for_each(opcode, outbound) {
				prepare(&request, &pair, *opcode, 0, ++id);
				deliver(&pair, &request.wr, scatter(&pair, &request, length, 1));
			}
			memset(pair.a.buffer, GUARD, *length + 1);
			post_simple(&pair, IBV_WR_RDMA_READ, *length, id);
			check_equal(expect_sent(&pair.a, id).byte_len, *length);
			check(has_pattern(pair.a.buffer, *length, id));
			check_equal(pair.a.buffer[*length], GUARD);
		}
	}
}

/* Divides a length among SGEs, of which those in the mask stay empty. */
static void divide(u32 *lengths, int count, u32 length, unsigned int empty)
{
	int sharers = count - __builtin_popcount(empty);

	for (int i = 0; i < count; i++) {
		lengths[i] = empty & 1 << i ? 0 : length / sharers--;
		length -= lengths[i];
	}
}

static void deliver_divided(const struct pair *pair, u32 length, int count, unsigned int empty,
			    unsigned int flags)
{
	struct request request;
	u32 lengths[ARRAY_SIZE(request.sge)];
	static u64 id;

	divide(lengths, count, length, empty);
	for_each(opcode, outbound) {
		trying("opcode %d, %u bytes in %d SGEs, empty %#x", *opcode, length, count, empty);
		prepare(&request, pair, *opcode, 0, ++id);
		request.wr.send_flags |= flags;
		deliver(pair, &request.wr, scatter(pair, &request, lengths, count));
	}
}

static void every_inline_length(void)
{
	struct pair pair = new_pair((struct options) { .inline_size = inline_limit(device_a()) });

	for (u32 length = 0; length <= pair.a.cap.max_inline_data; length++)
		for (u32 count = 1; count <= pair.a.cap.max_send_sge; count++)
			deliver_divided(&pair, length, count, 0, IBV_SEND_INLINE);
}

static void empty_sges_in_every_position(void)
{
	struct pair pair = new_pair((struct options) { .inline_size = 32 });
	u32 count = pair.a.cap.max_send_sge;

	/* Every combination of a few SGEs, and of many a few hundred. */
	for (unsigned int empty = 0; empty < 1U << count; empty += count > 8 ? 257 : 1) {
		deliver_divided(&pair, 9001, count, empty, 0);
		deliver_divided(&pair, 29, count, empty, IBV_SEND_INLINE);
	}
}

static void inline_data_is_copied_and_needs_no_key(void)
{
	struct pair pair = new_pair((struct options) { .inline_size = 32 });
	struct request request;
	u8 message[32];

	fill_pattern(message, sizeof(message), 1);
	prepare(&request, &pair, IBV_WR_SEND, 0, 1);
	request.sge[0] = (struct ibv_sge) { (uintptr_t)message, sizeof(message) };
	request.wr.send_flags |= IBV_SEND_INLINE;
	post(&pair.a, &request.wr);
	/* With no receive posted yet, whatever arrives is sent after this. */
	explicit_bzero(message, sizeof(message));
	post_receive(&pair.b, 0, sizeof(message), 1);
	expect_sent(&pair.a, 1);
	expect_received(&pair.b, 1);
	check(has_pattern(pair.b.buffer, sizeof(message), 1));
}

static void run_chain_around_empty(const struct pair *pair, enum ibv_wr_opcode opcode,
				   bool signalled, int sges)
{
	struct request chain[3];

	trying("opcode %d, signalled %d, %d SGEs", opcode, signalled, sges);
	prepare(&chain[0], pair, IBV_WR_RDMA_WRITE, 50, 0);
	prepare(&chain[1], pair, opcode, 0, 1);
	prepare(&chain[2], pair, IBV_WR_RDMA_WRITE, 100, 2);
	chain[1].wr.num_sge = sges;
	chain[1].wr.send_flags = signalled ? IBV_SEND_SIGNALED : 0;
	memset(&chain[1].wr.wr, 0, sizeof(chain[1].wr.wr));

	fill_pattern(pair->a.buffer, 100, opcode);
	memset(pair->b.buffer, GUARD, 100);
	if (consumes_receive(opcode))
		post_receive(&pair->b, 0, 0, 1);
	post(&pair->a, link_requests(chain, 3));
	expect_sent(&pair->a, 0);
	if (signalled)
		check_equal(expect_sent(&pair->a, 1).opcode, completion_opcode(opcode));
	expect_sent(&pair->a, 2);
	if (consumes_receive(opcode))
		check_equal(expect_received(&pair->b, 1).byte_len, 0);
	check(has_pattern(pair->b.buffer, 100, opcode));
}

static void empty_requests_inside_a_chain(void)
{
	struct pair pair = new_pair((struct options) {});

	for (enum ibv_wr_opcode opcode = 0; opcode <= IBV_WR_RDMA_READ; opcode++)
		for (int variant = 0; variant < 4; variant++)
			run_chain_around_empty(&pair, opcode, variant & 1, variant >> 1);
}

static void receive_completions_describe_the_message(void)
{
	struct pair pair = new_pair((struct options) {});
	struct request request;
	struct ibv_wc wc;

	for_each(opcode, outbound) {
		bool writing = *opcode == IBV_WR_RDMA_WRITE_WITH_IMM;

		if (!consumes_receive(*opcode))
			continue;
		trying("opcode %d", *opcode);
		post_receive(&pair.b, 0, writing ? 0 : 5000, 7);
		prepare(&request, &pair, *opcode, 5000, 8);
		request.wr.imm_data = htobe32(0x01020304);
		post(&pair.a, &request.wr);
		check_equal(expect_sent(&pair.a, 8).qp_num, pair.a.qp->qp_num);
		wc = expect_received(&pair.b, 7);
		check_equal(wc.qp_num, pair.b.qp->qp_num);
		check_equal(wc.opcode, writing ? IBV_WC_RECV_RDMA_WITH_IMM : IBV_WC_RECV);
		check_equal(wc.byte_len, 5000);
		check_equal(wc.wc_flags, has_immediate(*opcode) ? IBV_WC_WITH_IMM : 0);
		if (has_immediate(*opcode))
			check_equal(be32toh(wc.imm_data), 0x01020304);
	}
}

static void only_signalled_requests_complete(void)
{
	for (int signal_all = 0; signal_all < 2; signal_all++) {
		struct pair pair = new_pair((struct options) { .signal_all = signal_all });
		struct request chain[60];

		/* Three laps show that a completion frees the slots before it too. */
		for (int lap = 0; lap < 3; lap++) {
			for (int id = 0; id < 60; id++) {
				prepare(&chain[id], &pair, IBV_WR_RDMA_WRITE, 8, id);
				if (id % 20 != 19)
					chain[id].wr.send_flags = 0;
			}
			post(&pair.a, link_requests(chain, 60));
			for (int id = 0; id < 60; id++)
				if (signal_all || id % 20 == 19)
					expect_sent(&pair.a, id);
		}
		check(is_empty(pair.a.qp->send_cq));
	}
}

static void fence_waits_for_reads(void)
{
	const u32 length = 256 * KIB, tail = length - 64;
	struct pair pair = new_pair((struct options) { .buffer_size = length + 64 });
	struct request chain[2];

	fill_pattern(pair.b.buffer + tail, 64, 1);
	post_receive(&pair.b, length, 64, 2);
	prepare(&chain[0], &pair, IBV_WR_RDMA_READ, length, 0);
	prepare(&chain[1], &pair, IBV_WR_SEND, 64, 1);
	chain[1].sge[0].addr += tail;
	chain[1].wr.send_flags |= IBV_SEND_FENCE;
	post(&pair.a, link_requests(chain, 2));
	expect_received(&pair.b, 2);
	check(has_pattern(pair.b.buffer + length, 64, 1));
}

static void receive_without_sges_forgets_its_slots_old_buffer(void)
{
	struct pair pair = new_pair((struct options) { .depth = 4 });
	struct ibv_recv_wr *bad, wr = { .wr_id = 1 };

	for (u32 i = 0; i < 2 * pair.b.cap.max_recv_wr; i++)
		check_traffic(&pair);
	memset(pair.b.buffer, GUARD, 8);
	check_equal(ibv_post_recv(pair.b.qp, &wr, &bad), 0);
	post_simple(&pair, IBV_WR_SEND, 8, 2);
	expect(pair.b.qp->recv_cq, 1, IBV_WC_LOC_LEN_ERR);
	check(is_filled(pair.b.buffer, 8, GUARD));
}

static void bad_request_stops_its_list_and_spares_the_qp(void)
{
	struct pair pair = new_pair((struct options) { .inline_size = 32 });
	const int sges = pair.a.cap.max_send_sge;
	const struct {
		const char *name;
		enum ibv_wr_opcode opcode;
		unsigned int flags;
		int sges;
		u32 length;
		int error;
	} rows[] = {
		{ "too many SGEs", IBV_WR_SEND, 0, sges + 1, 1, EINVAL },
		{ "a negative SGE count", IBV_WR_SEND, 0, -1, 1, EINVAL },
		{ "too many SGEs in a READ", IBV_WR_RDMA_READ, 0, sges + 1, 1, EINVAL },
		{ "a READ's lengths wrap", IBV_WR_RDMA_READ, 0, sges, 1U << 31, EINVAL },
		{ "too much inline data", IBV_WR_SEND, IBV_SEND_INLINE, 1,
		  pair.a.cap.max_inline_data + 1, EINVAL },
		{ "inline lengths wrap", IBV_WR_SEND, IBV_SEND_INLINE, sges, 1U << 31, EINVAL },
		{ "lengths wrap", IBV_WR_RDMA_WRITE, 0, sges, 1U << 31, EINVAL },
		{ "local invalidate", IBV_WR_LOCAL_INV, 0, 0, 0, EOPNOTSUPP },
		{ "SEND with invalidate", IBV_WR_SEND_WITH_INV, 0, 1, 1, EOPNOTSUPP },
		{ "binding a window", IBV_WR_BIND_MW, 0, 0, 0, EOPNOTSUPP },
		{ "an unknown opcode", 1000, 0, 1, 1, EOPNOTSUPP },
	};
	struct request chain[3];
	struct ibv_send_wr *bad;

	for_each(row, rows) {
		trying("%s", row->name);
		prepare(&chain[0], &pair, IBV_WR_RDMA_WRITE, 8, 0);
		prepare(&chain[1], &pair, row->opcode, row->length, 1);
		prepare(&chain[2], &pair, IBV_WR_RDMA_WRITE, 8, 2);
		for (int i = 1; i < row->sges; i++)
			chain[1].sge[i] = chain[1].sge[0];
		chain[1].wr.num_sge = row->sges;
		chain[1].wr.send_flags |= row->flags;
		check_equal(ibv_post_send(pair.a.qp, link_requests(chain, 3), &bad), row->error);
		check(bad == &chain[1].wr);
		expect_sent(&pair.a, 0);
		check_traffic(&pair);
	}
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(lengths_around_the_path_mtu),
		CASE(every_inline_length),
		CASE(empty_sges_in_every_position),
		CASE(inline_data_is_copied_and_needs_no_key),
		CASE(empty_requests_inside_a_chain),
		CASE(receive_completions_describe_the_message),
		CASE(only_signalled_requests_complete),
		CASE(fence_waits_for_reads),
		CASE(receive_without_sges_forgets_its_slots_old_buffer),
		CASE(bad_request_stops_its_list_and_spares_the_qp),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
