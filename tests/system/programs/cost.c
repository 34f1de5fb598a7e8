// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * What verbs cost the card and the kernel. The counted cases fail if they miss their goal. The
 * timed ones only print, and are for the benchmark.
 */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/inject.h"
#include "lib/rings.h"
#include "lib/work.h"

#define DEPTH		256
#define LIST		16
#define MESSAGES	2048
#define ATTEMPTS	8

/* Takes the place of the C library's, so that the calls of libibverbs are counted too. */
int ioctl(int fd, unsigned long request, ...)
{
	va_list rest;
	void *argument;

	va_start(rest, request);
	argument = va_arg(rest, void *);
	va_end(rest);
	return syscall(SYS_ioctl, fd, request, argument);
}

/* A count that stood still would meet every goal. */
static u64 rise_of(const char *key, u64 before)
{
	u64 after = model_get(device_a(), key);

	check(after > before);
	return after - before;
}

static void report(const char *what, double value, double goal)
{
	printf("%s: %.4g (goal: at most %g)\n", what, value, goal);
	check(value <= goal);
}

/* The card also counts the netdev's chatter and the driver's housekeeping, which only ever add. */
static void report_least(const char *what, double (*measure)(void), double goal)
{
	double least = measure();

	for (int i = 1; i < ATTEMPTS && least > goal; i++) {
		double value = measure();

		least = MIN(least, value);
	}
	report(what, least, goal);
}

/* Returns the system calls that the posts made. */
static u64 post_and_reap(const struct pair *pair, int per_list)
{
	struct request requests[LIST];
	u64 in_posts = 0;

	for (int sent = 0; sent < MESSAGES; sent += per_list) {
		for (int i = 0; i < per_list; i++)
			prepare(&requests[i], pair, IBV_WR_RDMA_WRITE, 64, i);
		in_posts -= system_calls;
		post(&pair->a, link_requests(requests, per_list));
		in_posts += system_calls;
		for (int i = 0; i < per_list; i++)
			expect_sent(&pair->a, i);
	}
	return in_posts;
}

static double doorbells_per_post(int per_list)
{
	/* The smallest CQ has the least slack, and so reports its index most often. */
	struct pair pair = new_pair((struct options){ .depth = LIST });
	u64 before = model_get(device_a(), "doorbells");

	post_and_reap(&pair, per_list);
	return (double)rise_of("doorbells", before) * per_list / MESSAGES;
}

static double doorbells_per_message(void)
{
	return doorbells_per_post(1);
}

static double doorbells_per_list(void)
{
	return doorbells_per_post(LIST);
}

static void doorbell_cost(void)
{
	report_least("doorbells per message posted and reaped", doorbells_per_message, 1.05);
	report_least("doorbells per list of 16: its own, and a quarter of one for the CQ",
		     doorbells_per_list, 1.25);
}

/* The test module posts and reaps them. */
static double doorbells_per_kernel_message(void)
{
	u64 before = model_get(device_a(), "doorbells");
	FILE *file = must(fopen("/sys/kernel/debug/xsc_verbs_test/many_writes", "r"));

	check_equal(fgetc(file), '0');
	fclose(file);
	return (double)rise_of("doorbells", before) / MESSAGES;
}

static void kernel_doorbell_cost(void)
{
	report_least("doorbells per message of a kernel consumer", doorbells_per_kernel_message,
		     1.05);
}

/* For a process without the doorbell page. */
static void kernel_route(void)
{
	struct pair pair = new_pair((struct options){ .depth = LIST });
	u64 before = system_calls, in_posts = post_and_reap(&pair, 1);

	check(in_posts);
	report("system calls per post", (double)in_posts / MESSAGES, 1);
	report("system calls per 50 polls that return work",
	       50.0 * (system_calls - before - in_posts) / MESSAGES, 1);
	report("system calls per list of 16", (double)post_and_reap(&pair, LIST) * LIST / MESSAGES,
	       1);
}

/* The helper is the process's only other thread. */
static u64 helper_wakeups(void)
{
	struct rusage all, own;

	getrusage(RUSAGE_THREAD, &own);
	getrusage(RUSAGE_SELF, &all);
	return all.ru_nvcsw - own.ru_nvcsw;
}

static struct pair pair_with_srq(void)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = DEPTH, .max_sge = 1 } };

	return new_uneven_pair((struct options){ .sges = 1 }, (struct options){
		.srq = must(ibv_create_srq(device_b()->pd, &init)),
		.sges = 1,
	});
}

static void send_to_srq(const struct pair *pair)
{
	struct ibv_sge sge = span(pair->b.mr, 0, 64);
	struct ibv_recv_wr *bad, wr = { .sg_list = &sge, .num_sge = 1 };
	struct ibv_wc wc;

	check_equal(ibv_post_srq_recv(pair->b.qp->srq, &wr, &bad), 0);
	post_simple(pair, IBV_WR_SEND, 64, 0);
	while (!ibv_poll_cq(pair->b.qp->recv_cq, 1, &wc))
		continue;
	expect_sent(&pair->a, 0);
}

static void poll_in_vain(const struct pair *pair)
{
	for (int i = 0; i < 1000; i++)
		check(is_empty(pair->b.qp->recv_cq));
}

static void write_and_reap(const struct pair *pair)
{
	post_simple(pair, IBV_WR_RDMA_WRITE, 64, 0);
	expect_sent(&pair->a, 0);
}

static void rest(const struct pair *pair)
{
	usleep(10000);
}

static void helper_sleeps_while_nothing_comes(void)
{
	struct pair pair = pair_with_srq();
	u64 before;

	send_to_srq(&pair);
	before = helper_wakeups();
	for (int i = 0; i < 1000; i++)
		poll_in_vain(&pair);
	report("the helper's wake-ups in a million polls after the last message",
	       helper_wakeups() - before, 8);
}

/* The last message shows that the helper has not stopped listening. */
static void helper_sleeps_through_unsolicited_messages(void)
{
	struct ibv_cq *cq = new_waking_cq(device_b(), 0);
	struct pair pair = new_uneven_pair((struct options){},
					   (struct options){ .sges = 4, .recv_cq = cq });
	u64 before = helper_wakeups();
	struct request last;
	double start = now();

	check_equal(ibv_req_notify_cq(cq, true), 0);
	for (int id = 0; id < MESSAGES; id++) {
		post_receive(&pair.b, 0, 64, id);
		post_simple(&pair, IBV_WR_SEND, 64, id);
		expect_sent(&pair.a, id);
		expect_received(&pair.b, id);
	}
	report("the helper's wake-ups in 2,048 unsolicited messages", helper_wakeups() - before,
	       16 + 16 * (int)(now() - start + 1));
	check(!is_readable(cq->channel->fd));

	post_receive(&pair.b, 0, 64, 0);
	prepare(&last, &pair, IBV_WR_SEND, 64, 0);
	last.wr.send_flags |= IBV_SEND_SOLICITED;
	post(&pair.a, &last.wr);
	expect_wakeup(cq);
}

static void print_wakeup_rate(const char *when, void (*step)(const struct pair *pair),
			      const struct pair *pair)
{
	const int seconds = 2;
	u64 before = helper_wakeups();

	for (double end = now() + seconds; now() < end;)
		step(pair);
	printf("the helper's wake-ups a second %s: %.0f (goal: next to none)\n", when,
	       (double)(helper_wakeups() - before) / seconds);
}

static void helper_beside_sends(void)
{
	struct pair pair = new_uneven_pair((struct options){ .sges = 4 }, (struct options){});

	print_wakeup_rate("while idle", rest, &pair);
	print_wakeup_rate("while a busy send queue is polled", write_and_reap, &pair);
}

static void helper_beside_an_srq(void)
{
	struct pair pair = pair_with_srq();

	print_wakeup_rate("while a busy SRQ is polled", send_to_srq, &pair);
	print_wakeup_rate("while a quiet SRQ is polled", poll_in_vain, &pair);
}

static void restore_firmware(void)
{
	model_set(device_a(), "firmware_latency_us=0");
}

/* Long enough that commands sent together are in flight together, on a loaded host too. */
static u64 slow_firmware(void)
{
	model_set(device_a(), "firmware_latency_us=300000");
	atexit(restore_firmware);
	return model_get(device_a(), "round_trips");
}

static double connection_round_trips(void)
{
	struct device *device = device_a();
	struct end peer = new_end(device_b(), (struct options){}), end;
	u64 before = slow_firmware();
	struct ibv_pd *pd = must(ibv_alloc_pd(device->context));
	struct ibv_cq *cq = new_cq(device, DEPTH);

	end = new_end(device, (struct options){ .pd = pd, .send_cq = cq, .recv_cq = cq });
	connect_ends(&end, &peer);
	check(!ibv_destroy_qp(end.qp) && !ibv_dereg_mr(end.mr) && !ibv_destroy_cq(cq) &&
	      !ibv_dealloc_pd(pd));
	return rise_of("round_trips", before);
}

static void connection_cost(void)
{
	report_least("round trips for a connection with its PD, CQ and MR, up and down",
		     connection_round_trips, 11);
}

static double registration_round_trips(void)
{
	void *memory = mmap(NULL, 512 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);
	struct device *device = device_a();
	struct ibv_mr *mr;
	u64 before, trips;

	check(memory != MAP_FAILED);
	before = slow_firmware();
	/* An address that is off by a page rules out the card's larger pages. */
	mr = must(ibv_reg_mr_iova(device->pd, memory, 512 * MIB, (uintptr_t)memory + 4 * KIB,
				  IBV_ACCESS_LOCAL_WRITE));
	trips = rise_of("round_trips", before);
	restore_firmware();
	check(!ibv_dereg_mr(mr) && !munmap(memory, 512 * MIB));
	return trips;
}

/* One sets the key up, and 128 commands with its pages take five, 31 at a time. */
static void registration(void)
{
	report_least("round trips to register 512 MiB of 4 KiB pages", registration_round_trips, 6);
}

static double query_port_commands(void)
{
	struct device *device = device_a();
	struct ibv_port_attr attr;
	u64 before = model_get(device_a(), "commands");

	for (int i = 0; i < 100; i++)
		check_equal(ibv_query_port(device->context, 1, &attr), 0);
	return model_get(device_a(), "commands") - before;
}

static void query_port_cost(void)
{
	report_least("commands for 100 calls of query_port", query_port_commands, 0);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(doorbell_cost), CASE(kernel_route), CASE(connection_cost),
		CASE(registration), CASE(query_port_cost),
		CASE(helper_sleeps_while_nothing_comes), CASE(helper_beside_sends),
		CASE(helper_beside_an_srq), CASE(kernel_doorbell_cost),
		CASE(helper_sleeps_through_unsolicited_messages),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
