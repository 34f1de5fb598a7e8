// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* An application that has the device to itself can make as many objects as the device reports. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/work.h"

static struct ibv_cq *shared_cq;

static void *make_pd(void)
{
	return ibv_alloc_pd(device_a()->context);
}

static void *make_region(void)
{
	static u8 byte;

	return ibv_reg_mr(device_a()->pd, &byte, 1, ALL_ACCESS);
}

static void *make_cq(void)
{
	return ibv_create_cq(device_a()->context, 1, NULL, NULL, 0);
}

static void *make_qp(void)
{
	struct ibv_qp_init_attr init = {
		.qp_type = IBV_QPT_RC,
		.send_cq = shared_cq,
		.recv_cq = shared_cq,
		.cap = { 1, 1, 1, 1 },
	};

	return ibv_create_qp(device_a()->pd, &init);
}

static void *make_srq(void)
{
	return ibv_create_srq(device_a()->pd, &(struct ibv_srq_init_attr) { .attr = { 1, 1 } });
}

/* Returns the last. */
static void *make_many(void *(*make)(void), int count)
{
	void *object = NULL;

	check(count > 0);
	for (int made = 0; made < count; made++) {
		object = make();
		if (!object)
			fail("only %d of %d could be made: %m", made, count);
	}
	return object;
}

/* Opening the device has taken one. */
static void pds(void)
{
	make_many(make_pd, device_a()->limits.max_pd - 1);
	check_refused(make_pd(), ENOMEM);
}

static void regions(void)
{
	make_many(make_region, device_a()->limits.max_mr);
	check_refused(make_region(), ENOMEM);
}

static void qps(void)
{
	struct pair pair;

	shared_cq = new_cq(device_a(), 1);
	make_many(make_qp, device_a()->limits.max_qp - 1);
	pair = new_pair((struct options) {});
	check_traffic(&pair);
	check_refused(make_qp(), ENOMEM);
}

static void srqs(void)
{
	struct ibv_srq *last = make_many(make_srq, device_a()->limits.max_srq);

	check_refused(make_srq(), ENOMEM);
	check_equal(ibv_destroy_srq(last), 0);
	must(make_srq());
}

static void cqs(void)
{
	struct ibv_cq *last;
	struct pair pair;

	make_many(make_cq, device_a()->limits.max_cq - 1);
	last = new_waking_cq(device_a(), 0);
	check_refused(make_cq(), ENOMEM);

	pair = new_uneven_pair((struct options) { .send_cq = last, .recv_cq = last },
			       (struct options) {});
	check_equal(ibv_req_notify_cq(last, 0), 0);
	post_simple(&pair, IBV_WR_RDMA_WRITE, 8, 1);
	expect_wakeup(last);
}

/* Its queues are given up first, so that the application could take their place. */
static void ethernet_keeps_its_share(void)
{
	must(make_cq());
	check_equal(system("ip link set xsc0 down"), 0);
	while (make_cq())
		;
	check_equal(errno, ENOMEM);
	check_equal(system("ip link set xsc0 up"), 0);
}

/* Takes all that it can get, says so, and goes on asking until it is killed. */
static void hoard(void)
{
	static void *(*const makers[])(void) = { make_pd, make_region, make_cq, make_qp };

	shared_cq = new_cq(device_a(), 1);
	for (bool first = true;; first = false) {
		for_each(make, makers) {
			while ((*make)())
				;
			check_equal(errno, ENOMEM);
		}
		if (first)
			dprintf(STDOUT_FILENO, "full\n");
		usleep(20000);
	}
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(pds),
		CASE(regions),
		CASE(qps),
		CASE(srqs),
		CASE(cqs),
		CASE(ethernet_keeps_its_share),
	};

	if (argv[1] && !strcmp(argv[1], "hoard"))
		hoard();
	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
