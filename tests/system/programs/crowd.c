// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * What one object costs beside many others: CROWD of them, or 10,000. For
 * tools/vm --count-instructions, under which a nanosecond of CPU time is an instruction.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "lib/work.h"

#define FEW		10
#define UNPOLLED	3

static struct ibv_cq *cq;
static struct end *ends;

static int crowd_size(void)
{
	return parse_number(getenv("CROWD") ?: "10000");
}

static double executed(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1e9 + time.tv_nsec;
}

/* Each QP is connected to itself. All share one region, and one CQ where completions wait. */
static void gather(int count)
{
	struct ibv_qp_init_attr init = { .qp_type = IBV_QPT_RC, .cap = { 16, 16, 1, 1 } };
	struct end model = new_end(device_a(), (struct options) {});

	cq = new_cq(device_a(), count * (UNPOLLED + 1) > 32000 ? 32000 : count * (UNPOLLED + 1));
	init.send_cq = cq;
	init.recv_cq = cq;
	ends = must(calloc(count, sizeof(*ends)));
	for (struct end *end = ends; end < ends + count; end++) {
		*end = model;
		end->qp = must(ibv_create_qp(device_a()->pd, &init));
		aim_at(end, end);
		for (enum ibv_qp_state state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++)
			move_to(end, state);
		for (int id = 0; id < UNPOLLED; id++)
			post_simple(&(struct pair) { *end, *end }, IBV_WR_RDMA_WRITE, 8, id);
	}
}

static void reset(struct end *end)
{
	move_to(end, IBV_QPS_RESET);
}

static void destroy(struct end *end)
{
	check_equal(ibv_destroy_qp(end->qp), 0);
}

static void fail_and_poll(struct end *end)
{
	post_receive(end, 0, 8, 1);
	move_to(end, IBV_QPS_ERR);
	expect_flushes(cq, 1, 1);
}

/* The mean, since the first reset moves what the whole CQ holds, and the later ones nothing. */
static double cost_among(int count, void (*verb)(struct end *end))
{
	double start, cost;

	gather(count);
	for (int i = 0; verb == fail_and_poll && i < count * UNPOLLED; i++)
		check_equal(next_completion(cq).status, IBV_WC_SUCCESS);

	start = executed();
	for (int i = 0; i < count; i++)
		verb(&ends[i]);
	cost = (executed() - start) / count;

	for (int i = 0; verb != destroy && i < count; i++)
		destroy(&ends[i]);
	return cost;
}

static void compare(const char *what, void (*verb)(struct end *end))
{
	double few, many;

	cost_among(FEW, verb);
	few = cost_among(FEW, verb);
	many = cost_among(crowd_size(), verb);
	printf("%s one of %d QPs: %.0f; one of %d: %.0f; ratio %.2f (goal: at most 1.25)\n", what,
	       FEW, few, crowd_size(), many, many / few);
	check(many <= 1.25 * few);
}

static void resetting(void)
{
	compare("resetting", reset);
}

static void destroying(void)
{
	compare("destroying", destroy);
}

static void failing(void)
{
	compare("flushing", fail_and_poll);
}

/* For the benchmark, which traces the kernel meanwhile. */
static void keep_idle_cqs(void)
{
	for (int i = 0; i < crowd_size(); i++)
		new_cq(device_a(), 1);
	puts("created");
	fflush(stdout);
	sleep(10);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(resetting), CASE(destroying), CASE(failing), CASE(keep_idle_cqs),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
