// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Whether an object costs as much time and memory among ten times as many. The time is the whole
 * guest's instructions to make and destroy it; see lib/meter.h. For the benchmark.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/meter.h"
#include "lib/work.h"

#define USUAL		1000

struct kind {
	const char *name;
	void *(*make)(void);
	void (*destroy)(void *object);
};

static struct end model;
static struct ibv_srq *srq;

/* Everyone's private pages, and the kernel's. Whole pages that a driver takes are not listed. */
static double bytes_in_use(void)
{
	static const char * const parts[] = { "AnonPages:", "SUnreclaim:", "PageTables:",
					      "VmallocUsed:" };
	FILE *file = fopen("/proc/sys/vm/stat_refresh", "r");
	double kib, total = 0;
	char name[32];

	fgetc(must(file));
	file = must(freopen("/proc/meminfo", "r", file));
	while (fscanf(file, "%31s %lf%*[^\n]", name, &kib) == 2)
		for_each(part, parts)
			total += strcmp(name, *part) ? 0 : kib;
	fclose(file);
	return total * KIB;
}

static void **make_all(const struct kind *kind, int count, double *time, double *bytes)
{
	void **objects = must(calloc(count, sizeof(*objects)));

	*bytes = -bytes_in_use();
	*time = -read_meter();
	for (int i = 0; i < count; i++)
		objects[i] = must(kind->make());
	*time = (*time + read_meter()) / count;
	*bytes = (*bytes + bytes_in_use()) / count;
	return objects;
}

static double destroy_all(const struct kind *kind, void **objects, int count)
{
	double start = read_meter();

	for (int i = 0; i < count; i++)
		kind->destroy(objects[i]);
	return (read_meter() - start) / count;
}

/* The first thousand stay while the rest are made, which would otherwise reuse their memory. */
static void compare(const struct kind *kind)
{
	double few_time, few_bytes, many_time, many_bytes;
	void **few, **many;

	read_meter();
	kind->destroy(must(kind->make()));
	few = make_all(kind, USUAL, &few_time, &few_bytes);
	many = make_all(kind, 9 * USUAL, &many_time, &many_bytes);
	many_time += destroy_all(kind, many, 9 * USUAL);
	few_time += destroy_all(kind, few, USUAL);
	printf("%s, one of the first %d and of the next %d: instructions %.0f and %.0f, ",
	       kind->name, USUAL, 9 * USUAL, few_time, many_time);
	printf("bytes %.0f and %.0f (goal: flat)\n", few_bytes, many_bytes);
}

static void *make_qp(void)
{
	struct ibv_qp_init_attr init = { .qp_type = IBV_QPT_RC, .cap = { 16, 16, 1, 1 },
					 .send_cq = model.qp->send_cq,
					 .recv_cq = model.qp->recv_cq };

	return ibv_create_qp(device_a()->pd, &init);
}

static void destroy_qp(void *qp)
{
	check_equal(ibv_destroy_qp(qp), 0);
}

static void qps(void)
{
	model = new_end(device_a(), (struct options){});
	compare(&(struct kind){ "a QP", make_qp, destroy_qp });
}

static void *make_cq(void)
{
	return new_cq(device_a(), 64);
}

static void destroy_cq(void *cq)
{
	check_equal(ibv_destroy_cq(cq), 0);
}

static void cqs(void)
{
	compare(&(struct kind){ "a CQ", make_cq, destroy_cq });
}

static void *make_region(void)
{
	return ibv_reg_mr(device_a()->pd, model.buffer, 4 * KIB, ALL_ACCESS);
}

static void destroy_region(void *mr)
{
	check_equal(ibv_dereg_mr(mr), 0);
}

static void regions(void)
{
	model = new_end(device_a(), (struct options){});
	compare(&(struct kind){ "a region", make_region, destroy_region });
}

static struct pair pair;

static void *post_to_srq(void)
{
	struct ibv_sge sge = span(pair.b.mr, 0, 64);
	struct ibv_recv_wr *bad, wr = { .sg_list = &sge, .num_sge = 1 };

	return ibv_post_srq_recv(srq, &wr, &bad) ? NULL : srq;
}

/* The card has placed the message by the time that it acknowledges it. */
static void use_request(void *unused)
{
	post_simple(&pair, IBV_WR_SEND, 64, 0);
	expect_sent(&pair.a, 0);
	expect_received(&pair.b, 0);
}

static void srq_requests(void)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = 10 * USUAL, .max_sge = 1 } };

	srq = must(ibv_create_srq(device_b()->pd, &init));
	pair = new_uneven_pair((struct options){}, (struct options){ .srq = srq, .sges = 1 });
	compare(&(struct kind){ "an SRQ's request and its message", post_to_srq, use_request });
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(qps), CASE(cqs), CASE(regions), CASE(srq_requests),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
