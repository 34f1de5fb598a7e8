// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Requests and queues that are wider or deeper than the card's, and the thread that serves them. */
#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/inject.h"
#include "lib/work.h"

#define SGES 16

static const enum ibv_wr_opcode opcodes[] = {
	IBV_WR_SEND, IBV_WR_SEND_WITH_IMM, IBV_WR_RDMA_WRITE, IBV_WR_RDMA_WRITE_WITH_IMM,
	IBV_WR_RDMA_READ,
};

/* Backwards through the buffer, so that pieces which are merged or swapped show. */
static void spread(struct ibv_sge *sges, const struct end *end, u32 count, u32 piece)
{
	for (u32 i = 0; i < count; i++)
		sges[i] = span(end->mr, (count - 1 - i) * (size_t)piece, piece);
}

static void prepare_wide(struct request *request, const struct pair *pair,
			 enum ibv_wr_opcode opcode, u32 count, u32 piece, u64 id)
{
	prepare(request, pair, opcode, 0, id);
	spread(request->sge, &pair->a, count, piece);
	request->wr.num_sge = count;
}

static int try_receive(const struct end *end, struct ibv_sge *sges, u32 count, u64 id)
{
	struct ibv_recv_wr *bad, wr = { .wr_id = id, .sg_list = sges, .num_sge = count };

	return ibv_post_recv(end->qp, &wr, &bad);
}

static void check_transfer(const struct pair *pair, enum ibv_wr_opcode opcode, u32 count, u32 piece)
{
	bool reads = opcode == IBV_WR_RDMA_READ;
	bool scattered = opcode == IBV_WR_SEND || opcode == IBV_WR_SEND_WITH_IMM;
	struct ibv_sge sinks[SGES];
	struct request request;
	u8 *far[SGES];

	trying("opcode %d, %u SGEs of %u bytes", opcode, count, piece);
	prepare_wide(&request, pair, opcode, count, piece, 1);
	spread(sinks, &pair->b, count, piece);
	for (u32 i = 0; i < count; i++) {
		far[i] = scattered ? (u8 *)sinks[i].addr : pair->b.buffer + i * (size_t)piece;
		fill_pattern(reads ? far[i] : (u8 *)request.sge[i].addr, piece, i + count);
		memset(reads ? (u8 *)request.sge[i].addr : far[i], 0, piece);
	}
	if (consumes_receive(opcode))
		check_equal(try_receive(&pair->b, sinks, count, 2), 0);
	post(&pair->a, &request.wr);

	check_equal(expect_sent(&pair->a, 1).byte_len, count * piece);
	if (consumes_receive(opcode))
		check_equal(expect_received(&pair->b, 2).byte_len, count * piece);
	for (u32 i = 0; i < count; i++)
		check(has_pattern(reads ? (u8 *)request.sge[i].addr : far[i], piece, i + count));
	check(is_empty(pair->a.qp->send_cq));
}

static void every_count_of_sges(void)
{
	static const u32 pieces[] = { 1, 1025, 20000 };

	/* A QP of two may need no assistance but for its READs. */
	for (u32 most = 2; most <= SGES; most += SGES - 2) {
		struct pair pair = new_pair((struct options) { .sges = most,
							       .buffer_size = 320 * KIB });

		for (u32 count = 1; count <= most; count++)
			for_each(opcode, opcodes)
				for_each(piece, pieces)
					check_transfer(&pair, *opcode, count, *piece);
	}
}

/* The last request is a SEND, and its arrival is all that the sender waits for. */
static void check_fills_with_no_poll(u32 depth, u32 count, enum ibv_wr_opcode opcode)
{
	struct pair pair = new_pair((struct options) { .depth = depth, .sges = count });
	struct ibv_send_wr *bad;
	struct request request;

	trying("%u requests of %u SGEs, opcode %d", depth, count, opcode);
	check_equal(pair.a.cap.max_send_wr, depth);
	for (int lap = 0; lap < 3; lap++) {
		post_receive(&pair.b, 0, 8, 0);
		for (u32 id = 0; id < depth - 1; id++) {
			prepare_wide(&request, &pair, opcode, id % 4 == 3 ? 1 : count, 8, id);
			post(&pair.a, &request.wr);
		}
		post_simple(&pair, IBV_WR_SEND, 8, depth - 1);
		check_equal(ibv_post_send(pair.a.qp, &request.wr, &bad), ENOMEM);
		expect_received(&pair.b, 0);
		for (u32 id = 0; id < depth; id++)
			expect_sent(&pair.a, id);
	}
}

static void every_capacity_is_used_with_no_further_call(void)
{
	check_fills_with_no_poll(64, 2, IBV_WR_RDMA_READ);
	check_fills_with_no_poll(256, SGES, IBV_WR_RDMA_READ);
	check_fills_with_no_poll(256, SGES, IBV_WR_RDMA_WRITE);
	check_fills_with_no_poll(2048, 1, IBV_WR_RDMA_WRITE);
}

static void qp_takes_no_more_sges_than_it_reports(void)
{
	struct pair pair = new_pair((struct options) { .sges = 1 });
	struct ibv_send_wr *bad;
	struct request request;

	for_each(opcode, opcodes) {
		prepare_wide(&request, &pair, *opcode, pair.a.cap.max_send_sge + 1, 8, 0);
		check_equal(ibv_post_send(pair.a.qp, &request.wr, &bad), EINVAL);
	}
}

static void deep_receive_queue_needs_no_poll(void)
{
	struct pair pair = new_pair((struct options) { .depth = 2048, .sges = 2 });
	struct ibv_sge sges[2];

	spread(sges, &pair.b, 2, 8);
	for (int id = 0; id < 2048; id++) {
		check_equal(try_receive(&pair.b, sges, 2, id), 0);
		post_simple(&pair, IBV_WR_SEND, 16, id);
	}
	for (int id = 0; id < 2048; id++)
		expect_sent(&pair.a, id);
	for (int id = 0; id < 2048; id++)
		expect_received(&pair.b, id);
}

static void bad_last_sge_sends_no_piece(void)
{
	for (u32 count = 2; count <= SGES; count += SGES - 2) {
		struct pair pair = new_pair((struct options) { .sges = count });
		struct ibv_mr *read_only = new_region(device_a()->pd, 8, 0);
		struct ibv_mr *foreign = new_region(must(ibv_alloc_pd(device_a()->context)), 8,
						    ALL_ACCESS);
		const struct ibv_sge bad[] = {
			{ (uintptr_t)pair.a.buffer, 8, pair.a.mr->lkey ^ 1 },
			span(pair.a.mr, pair.a.mr->length - 7, 8),
			span(foreign, 0, 8),
			span(read_only, 0, 8),
		};
		struct request request;

		for_each(opcode, opcodes) {
			bool reads = *opcode == IBV_WR_RDMA_READ;

			/* Where the card has the whole request, it alone decides. */
			if (!reads && count == 2)
				continue;
			for (size_t i = 0; i < ARRAY_SIZE(bad) - !reads; i++) {
				trying("opcode %d, %u SGEs, fault %zu", *opcode, count, i);
				memset(pair.a.buffer, 'a', 8 * count);
				memset(pair.b.buffer, 'b', 8 * count);
				post_receive(&pair.b, 0, 8 * count, 0);
				post_simple(&pair, IBV_WR_RDMA_WRITE, 0, 0);
				prepare_wide(&request, &pair, *opcode, count, 8, 1);
				request.sge[count - 1] = bad[i];
				post(&pair.a, &request.wr);
				post_simple(&pair, IBV_WR_RDMA_WRITE, 8, 2);

				expect_sent(&pair.a, 0);
				expect(pair.a.qp->send_cq, 1, IBV_WC_LOC_PROT_ERR);
				expect_flushes(pair.a.qp->send_cq, 2, 1);
				check(is_filled(pair.a.buffer, 8 * count, 'a'));
				check(is_filled(pair.b.buffer, 8 * count, 'b'));
				reconnect(&pair);
			}
		}
	}
}

static void remote_error_in_a_piece_completes_once(void)
{
	for (u32 count = 2; count <= SGES; count += SGES - 2) {
		struct pair pair = new_pair((struct options) { .sges = count, .signal_all = true });
		struct request request;

		for (u32 inside = 0; inside < count; inside += count / 2) {
			trying("%u of %u pieces inside the region", inside, count);
			for (int id = 0; id < 3; id++) {
				prepare_wide(&request, &pair, IBV_WR_RDMA_READ, count, 8, id);
				target_region(&request, pair.b.mr, pair.b.mr->length - 8 * inside);
				post(&pair.a, &request.wr);
			}
			expect(pair.a.qp->send_cq, 0, IBV_WC_REM_ACCESS_ERR);
			expect_flushes(pair.a.qp->send_cq, 1, 2);
			reconnect(&pair);
		}
	}
}

static void bad_receive_sge_fails_both_ends(void)
{
	struct pair pair = new_pair((struct options) { .sges = SGES });
	struct ibv_sge sges[SGES];

	spread(sges, &pair.b, SGES, 8);
	sges[SGES - 1].lkey ^= 1;
	check_equal(try_receive(&pair.b, sges, SGES, 1), 0);
	post_simple(&pair, IBV_WR_SEND, 8 * SGES, 2);
	expect(pair.b.qp->recv_cq, 1, IBV_WC_LOC_PROT_ERR);
	expect(pair.a.qp->send_cq, 2, IBV_WC_REM_OP_ERR);
}

static void region_that_goes_is_not_written(void)
{
	struct pair pair = new_pair((struct options) { .sges = SGES });
	struct ibv_mr *mr = new_region(device_b()->pd, 4 * KIB, ALL_ACCESS);
	struct ibv_sge sges[SGES];
	void *memory = mr->addr;

	spread(sges, &pair.b, SGES, 8);
	sges[0] = span(mr, 0, 8);
	check_equal(try_receive(&pair.b, sges, SGES, 1), 0);
	post_receive(&pair.b, 0, 8, 2);
	check_equal(ibv_dereg_mr(mr), 0);
	check_equal(munmap(memory, 4 * KIB), 0);

	post_simple(&pair, IBV_WR_SEND, 8, 3);
	expect(pair.b.qp->recv_cq, 1, IBV_WC_LOC_PROT_ERR);

	/* Though only software has seen the error, the card runs nothing after it. */
	post_simple(&(struct pair) { pair.b, pair.a }, IBV_WR_RDMA_WRITE, 8, 4);
	expect(pair.b.qp->send_cq, 4, IBV_WC_WR_FLUSH_ERR);
	expect(pair.b.qp->recv_cq, 2, IBV_WC_WR_FLUSH_ERR);
	check_equal(state_of(&pair.b), IBV_QPS_ERR);
}

static void fenced_send_gathers_what_a_read_has_brought(void)
{
	struct pair pair = new_pair((struct options) { .sges = SGES });
	struct request chain[2];

	fill_pattern(pair.b.buffer, 16 * KIB, 1);
	post_receive(&pair.b, 16 * KIB, 16 * KIB, 0);
	prepare(&chain[0], &pair, IBV_WR_RDMA_READ, 16 * KIB, 1);
	prepare(&chain[1], &pair, IBV_WR_SEND, 0, 2);
	for (int i = 0; i < SGES; i++)
		chain[1].sge[i] = span(pair.a.mr, i * KIB, KIB);
	chain[1].wr.num_sge = SGES;
	chain[1].wr.send_flags |= IBV_SEND_FENCE;
	post(&pair.a, link_requests(chain, 2));
	expect_received(&pair.b, 0);
	check(has_pattern(pair.b.buffer + 16 * KIB, 16 * KIB, 1));
}

static void tight_memory_costs_only_depth(void)
{
	struct ibv_sge sges[SGES];
	struct ibv_send_wr *bad;
	struct request request;
	struct pair pair;

	limit_locked_memory(MIB);
	pair = new_pair((struct options) { .sges = SGES, .buffer_size = 128 * KIB });
	spread(sges, &pair.b, SGES, 8 * KIB);
	for (int id = 0; id < 64; id++) {
		check_equal(try_receive(&pair.b, sges, SGES, id), 0);
		prepare_wide(&request, &pair, IBV_WR_SEND, SGES, 8 * KIB, id);
		post(&pair.a, &request.wr);
	}
	for (int id = 0; id < 64; id++) {
		expect_sent(&pair.a, id);
		expect_received(&pair.b, id);
	}

	for (int i = 0; i < SGES; i++)
		request.sge[i] = span(pair.a.mr, 0, 128 * KIB);
	check_equal(ibv_post_send(pair.a.qp, &request.wr, &bad), ENOMEM);
	check_traffic(&pair);
}

static void idle_queues_hoard_no_memory(void)
{
	struct ibv_qp_init_attr init = { .qp_type = IBV_QPT_RC, .cap = { 1, 1, SGES, 1 } };
	struct request request;
	struct pair pair;

	limit_locked_memory(2 * MIB);
	pair = new_pair((struct options) { .buffer_size = 256 * KIB });
	init.send_cq = pair.a.qp->send_cq;
	init.recv_cq = pair.a.qp->recv_cq;
	for (int id = 0; id < 16; id++) {
		pair.a.qp = must(ibv_create_qp(device_a()->pd, &init));
		reconnect(&pair);
		post_receive(&pair.b, 0, 256 * KIB, id);
		prepare_wide(&request, &pair, IBV_WR_SEND, SGES, 16 * KIB, id);
		post(&pair.a, &request.wr);
		expect_sent(&pair.a, id);
		expect_received(&pair.b, id);
	}
}

static int count_threads(void)
{
	DIR *tasks = must(opendir("/proc/self/task"));
	int count = 0;

	for (struct dirent *task; (task = readdir(tasks));)
		count += task->d_name[0] != '.';
	closedir(tasks);
	return count;
}

static void cq_armed_between_two_qps_wakes(void)
{
	struct options wide = { .sges = 4, .send_cq = new_waking_cq(device_a(), 0) };

	for (int i = 0; i < 2; i++) {
		struct pair pair;

		check_equal(ibv_req_notify_cq(wide.send_cq, 0), 0);
		pair = new_uneven_pair(wide, (struct options) {});
		post_simple(&pair, IBV_WR_RDMA_WRITE, 8, 1);
		expect_wakeup(wide.send_cq);
		expect_sent(&pair.a, 1);
		check_equal(ibv_destroy_qp(pair.a.qp), 0);
		check(is_empty(wide.send_cq));
	}
}

static void helper_comes_when_needed_and_takes_no_signal(void)
{
	struct pair pair = new_pair((struct options) {});
	sigset_t signals;
	pid_t child;

	check_equal(count_threads(), 1);
	pair.a = new_end(device_a(), (struct options) { .sges = SGES });
	check_equal(count_threads(), 2);
	destroy_end(&pair.a);
	patiently("the helper to go with its last CQ")
		if (count_threads() == 1)
			break;

	pair = new_pair((struct options) { .depth = 2048 });
	new_pair((struct options) { .sges = SGES });
	check_equal(count_threads(), 3);

	/* It would end the process, were it not blocked in every thread. */
	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	kill(getpid(), SIGUSR1);
	check_traffic(&pair);
	check_equal(sigwaitinfo(&signals, NULL), SIGUSR1);

	child = fork();
	if (!child)
		_exit(ibv_close_device(device_a()->context));
	check_equal(waitpid(child, NULL, 0), child);
	check_fills_with_no_poll(2048, 1, IBV_WR_RDMA_WRITE);

	check_equal(ibv_close_device(device_a()->context), 0);
	patiently("the helper to go")
		if (count_threads() == 2)
			break;
}

/* As a library's exit handler does. The parent's helper has read an event since the fork. */
static void child_destroys_inherited_queues(void)
{
	struct pair pair = new_uneven_pair((struct options) { .sges = SGES }, (struct options) {});
	int go[2], status;
	pid_t child;

	check(!pipe(go));
	child = fork();
	if (!child) {
		check_equal(read(go[0], &status, 1), 1);
		alarm(PATIENCE_SECONDS);
		destroy_end(&pair.a);
		_exit(0);
	}

	post_simple(&pair, IBV_WR_RDMA_WRITE, 8, 1);
	usleep(200000);
	expect_sent(&pair.a, 1);
	check_equal(write(go[1], "", 1), 1);
	check_equal(waitpid(child, &status, 0), child);
	check_equal(status, 0);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(every_count_of_sges),
		CASE(every_capacity_is_used_with_no_further_call),
		CASE(qp_takes_no_more_sges_than_it_reports),
		CASE(deep_receive_queue_needs_no_poll),
		CASE(bad_last_sge_sends_no_piece),
		CASE(remote_error_in_a_piece_completes_once),
		CASE(bad_receive_sge_fails_both_ends),
		CASE(region_that_goes_is_not_written),
		CASE(fenced_send_gathers_what_a_read_has_brought),
		CASE(cq_armed_between_two_qps_wakes),
		CASE(helper_comes_when_needed_and_takes_no_signal),
		CASE(child_destroys_inherited_queues),
		CASE(idle_queues_hoard_no_memory),
		CASE(tight_memory_costs_only_depth),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
