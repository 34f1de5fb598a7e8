// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The rules that an SRQ keeps among many QPs, and the limits that the manual admits. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/datagram.h"
#include "lib/inject.h"
#include "lib/work.h"

/* The burst that a QP takes with no help from software, as the manual says */
#define BURST 32
/* And what one of the first eight takes, once it has been busy */
#define LONG_BURST 512
#define COUNTER_LIFESPAN_US 50000

/* On device B, in a protection domain of its own */
static struct ibv_srq *srq;
static struct ibv_mr *memory;
static struct ibv_cq *receive_cq;

static void set_up(u32 depth, size_t bytes)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = depth, .max_sge = 2 } };
	struct ibv_pd *pd = must(ibv_alloc_pd(device_b()->context));

	srq = must(ibv_create_srq(pd, &init));
	memory = new_region(pd, bytes, IBV_ACCESS_LOCAL_WRITE);
	receive_cq = new_cq(device_b(), depth);
}

/* They share their regions and the CQs of their sends. */
static struct pair *attach_many(int count, size_t buffer_size, u8 rnr_retry)
{
	struct ibv_qp_init_attr init = { .qp_type = IBV_QPT_RC, .cap = { 4 * BURST, 0, 1, 1 } };
	struct pair *pairs = must(calloc(count, sizeof(*pairs)));
	struct pair model = new_unconnected_pair((struct options) { .buffer_size = buffer_size,
								    .depth = 4 * BURST });

	for (struct pair *pair = pairs; pair < pairs + count; pair++) {
		*pair = model;
		init.cap.max_send_wr = count > 100 ? 1 : 4 * BURST;
		init.send_cq = model.a.qp->send_cq;
		init.recv_cq = model.a.qp->recv_cq;
		init.srq = NULL;
		pair->a.qp = must(ibv_create_qp(device_a()->pd, &init));
		init.cap.max_send_wr = 1;
		init.send_cq = model.b.qp->send_cq;
		init.recv_cq = receive_cq;
		init.srq = srq;
		pair->b.qp = must(ibv_create_qp(device_b()->pd, &init));
		pair->a.attr.rnr_retry = rnr_retry;
		connect_ends(&pair->a, &pair->b);
	}
	return pairs;
}

/* In two halves, the second first. */
static int try_post(u64 id, size_t offset, u32 length)
{
	struct ibv_sge sges[] = { span(memory, offset + length / 2, length - length / 2),
				  span(memory, offset, length / 2) };
	struct ibv_recv_wr *bad, wr = { .wr_id = id, .sg_list = sges, .num_sge = 2 };

	return ibv_post_srq_recv(srq, &wr, &bad);
}

static void send_pattern(const struct pair *pair, u32 length, u64 seed)
{
	fill_pattern(pair->a.buffer, length, seed);
	post_simple(pair, IBV_WR_SEND, length, seed);
	expect_sent(&pair->a, seed);
}

/* For a message that fills a request of an even length. */
static void expect_pattern(const struct pair *pair, u64 id, size_t offset, u32 length, u64 seed)
{
	struct ibv_wc wc = expect(receive_cq, id, IBV_WC_SUCCESS);
	u8 *message = must(malloc(length));

	check_equal(wc.qp_num, pair->b.qp->qp_num);
	check_equal(wc.byte_len, length);
	memcpy(message, memory->addr + offset + length / 2, length / 2);
	memcpy(message + length / 2, memory->addr + offset, length / 2);
	check(has_pattern(message, length, seed));
	free(message);
}

static void thousand_qps_share_64_requests_in_order(void)
{
	const int count = 1000;
	struct pair *pairs;

	set_up(64, 64 * 64);
	pairs = attach_many(count, 4 * KIB, 7);
	for (int id = 0; id < 64; id++)
		check_equal(try_post(id, id * 64, 64), 0);

	/* In the end there have been exactly as many requests as messages. */
	for (int id = 0; id < count; id++) {
		struct pair *pair = &pairs[id * 37 % count];

		trying("message %d", id);
		send_pattern(pair, 64, id);
		expect_pattern(pair, id, id % 64 * 64, 64, id);
		if (id + 64 < count)
			check_equal(try_post(id + 64, id % 64 * 64, 64), 0);
	}
}

static void send_many(const struct pair *pair, int count, u32 length)
{
	for (int id = 0; id < count; id++)
		post_simple(pair, IBV_WR_SEND, length, id);
	for (int id = 0; id < count; id++)
		expect_sent(&pair->a, id);
}

static void post_many(int count, u32 length)
{
	for (int id = 0; id < count; id++)
		check_equal(try_post(id, 0, length), 0);
}

static void expect_many(int count)
{
	for (int id = 0; id < count; id++)
		expect(receive_cq, id, IBV_WC_SUCCESS);
	check(is_empty(receive_cq));
}

static void owner_need_not_poll(void)
{
	for (int qps = 1; qps <= 2; qps++) {
		set_up(256, 4 * KIB);
		post_many(256, 64);
		send_many(attach_many(qps, 4 * KIB, 7), 100, 64);
		expect_many(100);
	}
}

/* With no retries, a single RNR NAK would fail the sender. */
static void burst_meets_no_rnr(void)
{
	struct pair *pairs;

	set_up(256, 8 * KIB);
	pairs = attach_many(4, 8 * KIB, 0);
	for (int i = 0; i < 4; i++) {
		post_many(BURST, 8 * KIB);
		send_many(&pairs[i], BURST, 8 * KIB);
		expect_many(BURST);
	}
}

static bool long_burst_meets_rnr(const struct pair *pair)
{
	u64 before = read_counter(device_a(), "rnr_nak_retry_err");
	static struct request requests[LONG_BURST];

	post_many(LONG_BURST, 64);
	for (int id = 0; id < LONG_BURST; id++)
		prepare(&requests[id], pair, IBV_WR_SEND, 64, id);
	post(&pair->a, link_requests(requests, LONG_BURST));
	for (int id = 0; id < LONG_BURST; id++)
		expect_sent(&pair->a, id);
	expect_many(LONG_BURST);
	usleep(COUNTER_LIFESPAN_US);
	return read_counter(device_a(), "rnr_nak_retry_err") != before;
}

/* A QP that has run out of buffers doubles them. */
static void busy_qp_comes_to_take_long_bursts(void)
{
	struct options sender = { .depth = LONG_BURST }, receiver = {};
	struct pair pair;
	int held = BURST;

	set_up(2 * LONG_BURST, 4 * KIB);
	receiver.srq = srq;
	receiver.recv_cq = receive_cq;
	/* Those that have gone do not count among the first eight. */
	for (int i = 0; i < 8; i++)
		check_equal(ibv_destroy_qp(new_end(device_b(), receiver).qp), 0);
	pair = new_uneven_pair(sender, receiver);
	post_many(LONG_BURST, 64);
	for (int burst = 0; burst < 12; burst++)
		held <<= long_burst_meets_rnr(&pair);
	check(held <= LONG_BURST);
}

static void tight_memory_costs_only_depth(void)
{
	struct pair *pairs;

	limit_locked_memory(2 * MIB);
	set_up(64, 64 * KIB);
	post_many(1, 64 * KIB);
	pairs = attach_many(12, 64 * KIB, 7);
	send_many(pairs, 1, 64 * KIB);
	expect_many(1);
	for (int i = 0; i < 12; i++) {
		post_many(8, 64 * KIB);
		send_many(&pairs[i], 8, 64 * KIB);
		expect_many(8);
	}
}

static void requests_of_a_lone_qp_may_grow(void)
{
	struct pair *pair;

	set_up(64, 512 * KIB);
	pair = attach_many(1, 256 * KIB, 7);
	for (u32 length = 2; length <= 256 * KIB; length *= 2)
		check_equal(try_post(length, length, length), 0);
	for (u32 length = 2; length <= 256 * KIB; length *= 2) {
		send_pattern(pair, length, length);
		expect_pattern(pair, length, length, length, length);
	}
}

/* It would take the short request, and leave the long one to the first QP's short buffer. */
static void second_qp_waits_until_short_buffers_are_used(void)
{
	struct pair *first, second;

	set_up(64, 8 * KIB);
	first = attach_many(1, 4 * KIB, 7);
	check_equal(try_post(1, 0, 64), 0);
	check_equal(try_post(2, 0, 4 * KIB), 0);
	second = new_unconnected_pair((struct options) {});
	second.b = new_end(device_b(), (struct options) { .srq = srq, .recv_cq = receive_cq });
	aim_at(&second.b, &second.a);
	move_to(&second.b, IBV_QPS_INIT);
	second.b.attr.qp_state = IBV_QPS_RTR;
	check_equal(ibv_modify_qp(second.b.qp, &second.b.attr,
				  IBV_QP_STATE | required_attributes(IBV_QPS_RTR)), EMSGSIZE);
	check_equal(state_of(&second.b), IBV_QPS_INIT);

	send_pattern(first, 64, 1);
	expect_pattern(first, 1, 0, 64, 1);
	reconnect(&second);
	check_equal(try_post(3, 4 * KIB, 4 * KIB), 0);
	send_pattern(&second, 4 * KIB, 2);
	expect_pattern(&second, 2, 0, 4 * KIB, 2);
	send_pattern(first, 4 * KIB, 3);
	expect_pattern(first, 3, 4 * KIB, 4 * KIB, 3);
}

static void request_that_outgrows_several_qps_is_refused(void)
{
	struct pair *pairs;

	set_up(64, 4 * KIB);
	pairs = attach_many(2, 4 * KIB, 7);
	check_equal(try_post(1, 0, 64), 0);
	check_equal(try_post(2, 0, 66), EMSGSIZE);
	check_equal(try_post(3, 64, 32), 0);
	send_pattern(&pairs[1], 64, 1);
	expect_pattern(&pairs[1], 1, 0, 64, 1);

	/* It fits the QP's buffer, but not the request. */
	send_pattern(&pairs[0], 33, 2);
	expect(receive_cq, 3, IBV_WC_LOC_LEN_ERR);
	check_equal(state_of(&pairs[0].b), IBV_QPS_ERR);
	check(is_filled(memory->addr + 64, 64, 0));
}

static void early_messages_wait_for_their_requests(void)
{
	struct pair *pairs;

	set_up(64, 4 * KIB);
	pairs = attach_many(3, 4 * KIB, 7);
	check_equal(try_post(0, 0, 64), 0);
	for (int id = 0; id < 6; id++)
		send_pattern(&pairs[id % 3], 64, id);
	/* What it has acknowledged outlasts a QP's failure, but not the QP. */
	move_to(&pairs[1].b, IBV_QPS_ERR);
	expect_pattern(&pairs[0], 0, 0, 64, 0);
	check_equal(ibv_destroy_qp(pairs[2].b.qp), 0);

	for (int id = 1; id < 6; id++) {
		if (id % 3 == 2)
			continue;
		check(is_empty(receive_cq));
		check_equal(try_post(id, 0, 64), 0);
		expect_pattern(&pairs[id % 3], id, 0, 64, id);
	}
}

static void keys_are_those_of_the_srqs_domain(void)
{
	struct pair *pair;

	set_up(64, 4 * KIB);
	pair = attach_many(1, 4 * KIB, 7);
	memory = pair->b.mr;
	check_equal(try_post(1, 0, 64), 0);
	fill_pattern(pair->a.buffer, 64, 1);
	post_simple(pair, IBV_WR_SEND, 64, 0);
	expect(receive_cq, 1, IBV_WC_LOC_PROT_ERR);
	check(is_filled(memory->addr, 64, 0));
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(thousand_qps_share_64_requests_in_order),
		CASE(owner_need_not_poll),
		CASE(burst_meets_no_rnr),
		CASE(busy_qp_comes_to_take_long_bursts),
		CASE(tight_memory_costs_only_depth),
		CASE(requests_of_a_lone_qp_may_grow),
		CASE(second_qp_waits_until_short_buffers_are_used),
		CASE(request_that_outgrows_several_qps_is_refused),
		CASE(early_messages_wait_for_their_requests),
		CASE(keys_are_those_of_the_srqs_domain),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
