// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Shared receive queues, which the provider makes in software. */
#include <stdlib.h>

#include "lib/work.h"

/* The burst that a QP takes with no help from software, as the manual says. */
#define BURST 32
#define SLOT sizeof(u64)

/* On device B. Request n receives into slot n of the region. */
static struct ibv_srq *srq;
static struct ibv_mr *slots;
static struct ibv_cq *cq;
static bool *outstanding;
static u32 depth;

static void set_up(u32 wanted)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = wanted, .max_sge = 1 } };

	srq = must(ibv_create_srq(device_b()->pd, &init));
	depth = init.attr.max_wr;
	slots = new_region(device_b()->pd, depth * SLOT, ALL_ACCESS);
	cq = new_waking_cq(device_b(), 0);
	outstanding = must(calloc(depth, sizeof(*outstanding)));
}

static struct pair attach(void)
{
	struct options sender = { .buffer_size = 4 * KIB, .inline_size = SLOT };
	struct options receiver = { .buffer_size = 4 * KIB, .srq = srq, .send_cq = cq,
				    .recv_cq = cq };

	return new_uneven_pair(sender, receiver);
}

static int post_shared(u64 id)
{
	struct ibv_sge sge = span(slots, id * SLOT, SLOT);
	struct ibv_recv_wr *bad, wr = { .wr_id = id, .sg_list = &sge, .num_sge = 1 };
	int error = ibv_post_srq_recv(srq, &wr, &bad);

	check(!error || bad == &wr);
	if (!error)
		outstanding[id] = true;
	return error;
}

static void post_all(void)
{
	for (u32 id = 0; id < depth; id++)
		check_equal(post_shared(id), 0);
}

static void send_number(const struct pair *pair, u64 number)
{
	struct request request;

	prepare(&request, pair, IBV_WR_SEND, 0, number);
	request.sge[0] = (struct ibv_sge) { (uintptr_t)&number, sizeof(number) };
	request.wr.send_flags |= IBV_SEND_INLINE;
	post(&pair->a, &request.wr);
}

static void retire(u64 id)
{
	check(id < depth && outstanding[id]);
	outstanding[id] = false;
}

static struct ibv_wc take(void)
{
	struct ibv_wc wc = next_completion(cq);

	retire(wc.wr_id);
	return wc;
}

static void receive_number(const struct pair *pair, u64 number)
{
	struct ibv_wc wc = take();

	check_equal(wc.status, IBV_WC_SUCCESS);
	check_equal(wc.qp_num, pair->b.qp->qp_num);
	check_equal(((u64 *)slots->addr)[wc.wr_id], number);
}

/* Sends bursts that are longer than a QP holds buffers for. */
static void consume(const struct pair *pair, u32 count)
{
	const u32 burst = 3 * BURST / 2;

	for (u32 sent = 0, received = 0; received < count; received++) {
		trying("message %u of %u", received, count);
		while (sent < count && sent < received + burst)
			send_number(pair, sent++);
		receive_number(pair, received);
		expect_sent(&pair->a, received);
	}
}

static void consume_the_rest(const struct pair *pair)
{
	u32 count = 0;

	for (u32 id = 0; id < depth; id++)
		count += outstanding[id];
	consume(pair, count);
	check(is_empty(cq));
}

static void one_qp_consumes_the_greatest_depth(void)
{
	struct pair pair;

	set_up(device_b()->limits.max_srq_wr);
	post_all();
	check_equal(post_shared(0), ENOMEM);
	pair = attach();
	check_equal(post_shared(0), ENOMEM);
	consume_the_rest(&pair);
	post_all();
}

static void busy_qp_among_64_idle_ones(void)
{
	struct pair idle[64], busy;

	set_up(1024);
	for (size_t i = 0; i < ARRAY_SIZE(idle); i++)
		idle[i] = attach();
	busy = attach();
	post_all();
	consume(&busy, depth - ARRAY_SIZE(idle));
	for_each(pair, idle)
		consume(pair, 1);
}

static void scarce_requests_reach_every_qp(void)
{
	struct pair pairs[4];

	set_up(64);
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		pairs[i] = attach();
	for (u32 id = 0; id < ARRAY_SIZE(pairs); id++)
		check_equal(post_shared(id), 0);
	for_each(pair, pairs)
		consume(pair, 1);
}

static void fail_by_command(struct pair *pair)
{
	move_to(&pair->b, IBV_QPS_ERR);
	check(expect_event(device_b(), IBV_EVENT_QP_LAST_WQE_REACHED).element.qp == pair->b.qp);
}

static void fail_by_long_message(struct pair *pair)
{
	post_simple(pair, IBV_WR_SEND, SLOT + 1, 0);
	check_equal(take().status, IBV_WC_LOC_LEN_ERR);
	check(expect_event(device_b(), IBV_EVENT_QP_LAST_WQE_REACHED).element.qp == pair->b.qp);
}

static void reset(struct pair *pair)
{
	move_to(&pair->b, IBV_QPS_RESET);
}

static void destroy(struct pair *pair)
{
	check_equal(ibv_destroy_qp(pair->b.qp), 0);
}

static void departing_qps_give_their_requests_back(void)
{
	void (*const departures[])(struct pair *pair) = {
		fail_by_command, fail_by_long_message, reset, destroy,
	};
	struct pair survivor;

	set_up(64);
	survivor = attach();
	for_each(depart, departures) {
		struct pair pair = attach();

		post_all();
		consume(&pair, 3);
		(*depart)(&pair);
		consume_the_rest(&survivor);
	}
}

static void failure_in_mid_traffic_loses_nothing(void)
{
	struct pair survivor, pair;

	set_up(64);
	survivor = attach();
	pair = attach();
	for (u64 round = 0; round < 6; round++) {
		struct ibv_wc wc;

		post_all();
		for (u64 number = 0; number < 40; number++)
			send_number(&pair, number);
		for (u64 number = 0; number < 3 * round; number++)
			receive_number(&pair, number);
		fail_by_command(&pair);
		while (ibv_poll_cq(cq, 1, &wc))
			retire(wc.wr_id);
		consume_the_rest(&survivor);
		reconnect(&pair);
	}
}

/* A request whose completion is discarded with its QP must not stay counted against the SRQ. */
static void unpolled_completions_do_not_leak_requests(void)
{
	struct pair survivor;

	set_up(64);
	survivor = attach();
	for (int destroying = 0; destroying < 2; destroying++) {
		struct pair pair = attach();

		post_all();
		send_number(&pair, 0);
		expect_sent(&pair.a, 0);
		(destroying ? destroy : reset)(&pair);
		consume_the_rest(&survivor);
	}
}

static void set_limit(u32 limit, int error)
{
	struct ibv_srq_attr attr = { .srq_limit = limit };

	check_equal(ibv_modify_srq(srq, &attr, IBV_SRQ_LIMIT), error);
}

static u32 queried_limit(void)
{
	struct ibv_srq_attr attr;

	check_equal(ibv_query_srq(srq, &attr), 0);
	check_equal(attr.max_wr, depth);
	return attr.srq_limit;
}

static void limit_event_fires_once(void)
{
	struct pair pair;

	set_up(64);
	pair = attach();
	post_all();
	set_limit(depth + 1, EINVAL);
	set_limit(20, 0);
	for (u32 left = depth; left > 20; left--)
		consume(&pair, 1);
	check(!is_readable(device_b()->context->async_fd));
	check_equal(queried_limit(), 20);

	consume(&pair, 1);
	check(expect_event(device_b(), IBV_EVENT_SRQ_LIMIT_REACHED).element.srq == srq);
	check_equal(queried_limit(), 0);
	consume_the_rest(&pair);
	check(!is_readable(device_b()->context->async_fd));
}

static void sleeping_receiver_keeps_up(void)
{
	struct pair pair;
	struct ibv_wc wc;
	u32 received = 0;

	set_up(64);
	pair = attach();
	post_all();
	check_equal(ibv_req_notify_cq(cq, 0), 0);
	for (u32 number = 0; number < 64; number++)
		send_number(&pair, number);
	while (received < 64) {
		expect_wakeup(cq);
		check_equal(ibv_req_notify_cq(cq, 0), 0);
		for (; ibv_poll_cq(cq, 1, &wc); received++)
			check_equal(wc.status, IBV_WC_SUCCESS);
	}
}

static void misuse_is_refused(void)
{
	struct ibv_srq_attr larger = { .max_wr = 128 };
	struct ibv_recv_wr *bad, wr = {};
	struct pair pair;

	set_up(64);
	pair = attach();
	check_equal(ibv_post_recv(pair.b.qp, &wr, &bad), EINVAL);
	wr.num_sge = device_b()->limits.max_srq_sge + 1;
	check_equal(ibv_post_srq_recv(srq, &wr, &bad), EINVAL);
	check_equal(ibv_modify_srq(srq, &larger, IBV_SRQ_MAX_WR), EOPNOTSUPP);
	check_equal(ibv_destroy_srq(srq), EBUSY);

	check_equal(ibv_destroy_cq(cq), EBUSY);
	destroy(&pair);
	check_equal(ibv_destroy_srq(srq), 0);
	check_equal(ibv_destroy_cq(cq), 0);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(one_qp_consumes_the_greatest_depth),
		CASE(busy_qp_among_64_idle_ones),
		CASE(scarce_requests_reach_every_qp),
		CASE(departing_qps_give_their_requests_back),
		CASE(failure_in_mid_traffic_loses_nothing),
		CASE(unpolled_completions_do_not_leak_requests),
		CASE(limit_event_fires_once),
		CASE(sleeping_receiver_keeps_up),
		CASE(misuse_is_refused),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
