// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * What the guest executes across a call, the kernel's side included. For the benchmark, under
 * tools/vm --count-instructions, where the clock advances one nanosecond per instruction.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/meter.h"
#include "lib/work.h"

#define LIST		16
#define SAMPLES		201

/* The median for @call, with what comes @before and @after it left out. */
#define sample(before, call, after) ({						\
	double samples[SAMPLES];						\
										\
	for (int turn = 0; turn < SAMPLES; turn++) {				\
		before;								\
		samples[turn] = now();						\
		call;								\
		samples[turn] = now() - samples[turn];				\
		after;								\
	}									\
	median(samples, SAMPLES) * 1e9;						\
})
#define NOTHING ((void)0)
#define count(before, call, after) \
	(sample(before, call, after) - sample(NOTHING, NOTHING, NOTHING))

static void reap(const struct pair *pair, int requests)
{
	for (int id = 0; id < requests; id++)
		expect_sent(&pair->a, id);
}

static double count_sends(const struct pair *pair, int length)
{
	struct request requests[LIST];
	struct ibv_send_wr *bad;

	for (int id = 0; id < length; id++)
		prepare(&requests[id], pair, IBV_WR_RDMA_WRITE, 64, id);
	link_requests(requests, length);
	return count(, ibv_post_send(pair->a.qp, &requests->wr, &bad), reap(pair, length)) / length;
}

static void send_to_b(const struct pair *pair)
{
	post_simple(pair, IBV_WR_SEND, 64, 0);
	reap(pair, 1);
	expect_received(&pair->b, 0);
}

static void wake_and_reap(const struct pair *pair)
{
	post_simple(pair, IBV_WR_RDMA_WRITE, 64, 0);
	expect_wakeup(pair->a.qp->send_cq);
	reap(pair, 1);
}

static void doorbells(void)
{
	struct ibv_cq *cq = new_waking_cq(device_a(), 0);
	struct pair pair = new_uneven_pair((struct options){ .send_cq = cq }, (struct options){});
	struct ibv_sge sge = span(pair.b.mr, 0, 64);
	struct ibv_recv_wr *bad, wr = { .sg_list = &sge, .num_sge = 1 };

	printf("post_send %.0f; ", count_sends(&pair, 1));
	printf("each of a list of 16 %.0f; ", count_sends(&pair, LIST));
	printf("post_recv %.0f; ", count(, ibv_post_recv(pair.b.qp, &wr, &bad), send_to_b(&pair)));
	printf("arming %.0f\n", count(, ibv_req_notify_cq(cq, 0), wake_and_reap(&pair)));
}

static void *idle(void *unused)
{
	pause();
	return NULL;
}

/* The kernel then counts references to a file, and has more numbers to look among. */
static void doorbells_in_a_crowd(void)
{
	struct ibv_qp_init_attr init = { .qp_type = IBV_QPT_RC, .cap = { 16, 16, 1, 1 } };
	pthread_t thread;

	init.send_cq = new_cq(device_a(), 1);
	init.recv_cq = init.send_cq;
	for (int i = 0; i < 1000; i++)
		must(ibv_create_qp(device_a()->pd, &init));
	check_equal(pthread_create(&thread, NULL, idle, NULL), 0);
	doorbells();
}

static void system_calls(void)
{
	int fd = eventfd(0, 0);

	printf("a bare system call %.0f; ", count(NOTHING, getppid(), NOTHING));
	printf("an ioctl that does nothing %.0f\n",
	       count(NOTHING, ioctl(fd, _IO('x', 0), 0), NOTHING));
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(doorbells), CASE(doorbells_in_a_crowd), CASE(system_calls),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
