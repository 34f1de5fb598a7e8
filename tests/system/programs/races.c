// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Verbs that are called at once from several threads, and objects that die while in use. */
#include <pthread.h>
#include <stdatomic.h>

#include "lib/work.h"

#define THREADS 3
#define REQUESTS 1000

static struct pair shared;
static atomic_int completed[THREADS * REQUESTS], remaining = THREADS * REQUESTS;

static void run_threads(void *(*function)(void *number))
{
	pthread_t threads[THREADS];

	for (long i = 0; i < THREADS; i++)
		check_equal(pthread_create(&threads[i], NULL, function, (void *)i), 0);
	for_each(thread, threads)
		check_equal(pthread_join(*thread, NULL), 0);
}

static void reap(void)
{
	struct ibv_wc wc;

	while (ibv_poll_cq(shared.a.qp->send_cq, 1, &wc)) {
		check(wc.status == IBV_WC_SUCCESS || wc.status == IBV_WC_WR_FLUSH_ERR);
		check(wc.wr_id < ARRAY_SIZE(completed));
		check_equal(completed[wc.wr_id]++, 0);
		remaining--;
	}
}

static void *post_and_poll(void *number)
{
	struct ibv_qp_attr error = { .qp_state = IBV_QPS_ERR };
	struct request request;
	struct ibv_send_wr *bad;

	for (int i = 0; i < REQUESTS; i++) {
		prepare(&request, &shared, IBV_WR_RDMA_WRITE, 8, (long)number * REQUESTS + i);
		patiently("room in the queue") {
			if (!ibv_post_send(shared.a.qp, &request.wr, &bad))
				break;
			reap();
		}
		if (!number && i == REQUESTS * 2 / 3)
			check_equal(ibv_modify_qp(shared.a.qp, &error, IBV_QP_STATE), 0);
	}
	patiently("the last completions") {
		reap();
		if (!remaining)
			return NULL;
	}
}

static void threads_post_poll_and_fail_one_qp(void)
{
	shared = new_pair((struct options) {});
	run_threads(post_and_poll);
}

static void *create_provoke_and_destroy(void *number)
{
	for (int round = 0; round < 12; round++) {
		struct options a = { .send_cq = new_waking_cq(device_a(), 0) };
		struct pair pair = new_uneven_pair(a, (struct options) {});
		struct request request;

		/* A completion event for A and an access error for B race with what follows. */
		check_equal(ibv_req_notify_cq(a.send_cq, 0), 0);
		post_receive(&pair.b, 0, 8, 0);
		post_simple(&pair, IBV_WR_RDMA_READ, round * 4 * KIB, 1);
		prepare(&request, &pair, IBV_WR_RDMA_WRITE, 8, 2);
		request.wr.wr.rdma.rkey ^= 1;
		post(&pair.a, &request.wr);
		destroy_end(round % 2 ? &pair.a : &pair.b);
		destroy_end(round % 2 ? &pair.b : &pair.a);
	}
	return NULL;
}

static void objects_die_amid_their_events(void)
{
	shared = new_pair((struct options) {});
	run_threads(create_provoke_and_destroy);
	check_traffic(&shared);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(threads_post_poll_and_fail_one_qp),
		CASE(objects_die_amid_their_events),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
