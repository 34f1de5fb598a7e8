// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* No verb waits for what the application does elsewhere, or is lost because of it. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/work.h"

static atomic_bool finished;
static atomic_int destroyer;

static pthread_t start_thread(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	check_equal(pthread_create(&thread, NULL, function, argument), 0);
	return thread;
}

static void verbs_work_inside_a_poll(void)
{
	struct ibv_context *context = device_a()->context;
	struct ibv_cq_init_attr_ex attr = { .cqe = 256,
					    .channel = must(ibv_create_comp_channel(context)) };
	struct ibv_cq_ex *extended = must(ibv_create_cq_ex(context, &attr));
	struct ibv_cq *cq = ibv_cq_ex_to_cq(extended);
	struct options shared = { .send_cq = cq, .recv_cq = cq };
	struct pair first = new_uneven_pair(shared, (struct options) {}), second;

	post_simple(&first, IBV_WR_RDMA_WRITE, 8, 1);
	start_polling(extended);
	check_equal(extended->wr_id, 1);

	second = new_uneven_pair(shared, (struct options) {});
	post_receive(&first.a, 0, 8, 2);
	check_equal(ibv_req_notify_cq(cq, 0), 0);
	move_to(&first.a, IBV_QPS_ERR);
	check_equal(state_of(&first.a), IBV_QPS_ERR);
	post_receive(&first.a, 0, 8, 3);
	expect_wakeup(cq);
	for (int id = 2; id <= 3; id++) {
		check_equal(ibv_next_poll(extended), 0);
		check_equal(extended->wr_id, id);
		check_equal(extended->status, IBV_WC_WR_FLUSH_ERR);
	}
	post_simple(&second, IBV_WR_RDMA_WRITE, 8, 4);
	ibv_end_poll(extended);
	expect_sent(&second.a, 4);
}

static void *destroy_qp(void *qp)
{
	destroyer = gettid();
	check_equal(ibv_destroy_qp(qp), 0);
	finished = true;
	return NULL;
}

static bool waits_for_another_thread(pid_t thread)
{
	char text[64];
	FILE *file;

	snprintf(text, sizeof(text), "/proc/self/task/%d/syscall", thread);
	file = must(fopen(text, "r"));
	must(fgets(text, sizeof(text), file));
	fclose(file);
	return atoi(text) == SYS_futex;
}

static void verbs_work_while_a_destroy_waits_for_an_acknowledgement(void)
{
	struct ibv_cq *cq = new_cq(device_b(), 256);
	struct options shared = { .send_cq = cq, .recv_cq = cq };
	struct pair old = new_uneven_pair((struct options) {}, shared), new;
	struct ibv_async_event event;
	struct request request;
	pthread_t thread;

	prepare(&request, &old, IBV_WR_RDMA_WRITE, 8, 0);
	request.wr.wr.rdma.rkey ^= 1;
	post(&old.a, &request.wr);
	check_equal(ibv_get_async_event(device_b()->context, &event), 0);

	thread = start_thread(destroy_qp, old.b.qp);
	patiently("the destroy to wait")
		if (destroyer && waits_for_another_thread(destroyer))
			break;
	new = new_uneven_pair((struct options) {}, shared);
	check_traffic(&new);
	check(!finished);

	ibv_ack_async_event(&event);
	check_equal(pthread_join(thread, NULL), 0);
	check_traffic(&new);
}

static void *try_to_destroy(void *cq)
{
	while (!finished)
		check_equal(ibv_destroy_cq(cq), EBUSY);
	return NULL;
}

static void arming_outlasts_a_refused_destroy(void)
{
	struct ibv_cq *cq = new_waking_cq(device_a(), 0);
	struct pair pair = new_uneven_pair((struct options) { .send_cq = cq }, (struct options) {});
	pthread_t thread = start_thread(try_to_destroy, cq);

	for (int id = 0; id < 200; id++) {
		trying("round %d", id);
		check_equal(ibv_req_notify_cq(cq, 0), 0);
		post_simple(&pair, IBV_WR_RDMA_WRITE, 8, id);
		expect_wakeup(cq);
		expect_sent(&pair.a, id);
	}
	finished = true;
	check_equal(pthread_join(thread, NULL), 0);
}

#define ROUND_REQUESTS 400

static void *expect_each_once(void *cq)
{
	for (int id = 0; id < ROUND_REQUESTS; id++) {
		struct ibv_wc wc;

		/* Without a pause, to meet the poster as often as possible. */
		while (!ibv_poll_cq(cq, 1, &wc))
			continue;
		check_equal(wc.wr_id, id);
	}
	return NULL;
}

static void thread_domain_qp_fails_while_another_thread_polls(void)
{
	struct ibv_context *context = device_a()->context;
	struct ibv_parent_domain_init_attr domain = {
		.pd = device_a()->pd,
		.td = must(ibv_alloc_td(context, &(struct ibv_td_init_attr) {})),
	};
	struct options unlocked = { .pd = must(ibv_alloc_parent_domain(context, &domain)),
				    .depth = 512 };
	struct pair pair = new_uneven_pair(unlocked, (struct options) {});

	for (int round = 0; round < 40; round++) {
		pthread_t thread = start_thread(expect_each_once, pair.a.qp->send_cq);

		trying("round %d", round);
		post_failing_send(&pair, 0);
		for (int id = 1; id < ROUND_REQUESTS; id++)
			post_simple(&pair, IBV_WR_RDMA_WRITE, 8, id);
		check_equal(pthread_join(thread, NULL), 0);
		check(is_empty(pair.a.qp->send_cq));
		reconnect(&pair);
	}
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(verbs_work_inside_a_poll),
		CASE(verbs_work_while_a_destroy_waits_for_an_acknowledgement),
		CASE(arming_outlasts_a_refused_destroy),
		CASE(thread_domain_qp_fails_while_another_thread_polls),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
