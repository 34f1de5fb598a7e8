// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What one user of a card cannot do to another, or to the kernel. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/inject.h"
#include "lib/raw.h"
#include "lib/work.h"

#define NOBODY 65534

static bool can_map(int fd, u64 offset, size_t length)
{
	return mmap(NULL, length, PROT_WRITE, MAP_SHARED, fd, offset & -PAGE) != MAP_FAILED;
}

static void no_register_can_be_mapped(void)
{
	int fd = open_raw();
	struct xsc_ib_alloc_ucontext_resp context = raw_get_context(fd);

	check_equal(context.flags, 0);
	check(is_filled(context.doorbells, sizeof(context.doorbells), 0));
	for (u64 page = 0; page < 64; page++)
		check(!can_map(fd, page * PAGE, PAGE) && !can_map(fd, 1ULL << page, PAGE));
	check(!can_map(fd, 0, 256 * MIB));
}

static void only_offered_pages_can_be_mapped(void)
{
	int fd = open_raw();
	struct xsc_ib_alloc_ucontext_resp context = raw_get_context(fd);

	check_equal(context.flags, XSC_IB_CONTEXT_DOORBELLS);
	for (u64 page = 0; page < 64; page++) {
		bool offered = false;

		for_each(doorbell, context.doorbells)
			offered |= *doorbell / PAGE == page;
		check_equal(can_map(fd, page * PAGE, PAGE), offered);
		check(!can_map(fd, page * PAGE, 2 * PAGE));
	}
}

static void offer_ends_with_the_privilege(void)
{
	int fd = open_raw();
	u64 offset = raw_get_context(fd).doorbells[XSC_DB_SEND];

	check(can_map(fd, offset, PAGE));
	check_equal(setuid(NOBODY), 0);
	check(!can_map(fd, offset, PAGE));
}

static void handles_of_another_context_are_refused(void)
{
	struct pair victim = new_pair((struct options) {});
	const u32 qp = victim.a.qp->handle, cq = victim.a.qp->send_cq->handle;
	int fd = open_raw();

	raw_get_context(fd);
	check_equal(raw_method(fd, UVERBS_OBJECT_QP, XSC_IB_METHOD_QP_FAIL, qp), ENOENT);
	check_equal(raw_method(fd, UVERBS_OBJECT_CQ, XSC_IB_METHOD_CQ_WAKE, cq), ENOENT);
	check_traffic(&victim);
}

/*
 * The queue's number lies above the index in a doorbell. If high bits of an index got there, they
 * would take a neighbour's queue back to its start.
 */
static void index_cannot_name_another_queue(void)
{
	struct end peer = new_end(device_b(), (struct options) {});
	struct raw_qp qps[3];
	struct pair pairs[6];

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		if (i % 2 == 0)
			qps[i / 2] = new_raw_qp();
		pairs[i] = new_pair((struct options) {});
		check_traffic(&pairs[i]);
	}
	for_each(qp, qps) {
		raw_connect(qp->handle, &peer);
		/* The widths of the index fields are those of andes. */
		for (int bit = 0; bit < 16; bit++) {
			ring_qp(qp, XSC_DB_SEND, 1U << (16 + bit));
			ring_qp(qp, XSC_DB_RECV, 1U << (13 + bit));
			ring_cq(qp, XSC_ARM_NONE, 1U << (16 + bit));
		}
	}
	for_each(pair, pairs)
		check_traffic(pair);
	check(!is_readable(device_a()->context->async_fd));
}

/* A completion waits, so the card answers every arming at once, and no interrupt takes those. */
static void arming_again_and_again_floods_no_event_queue(void)
{
	struct ibv_cq *cq = new_waking_cq(device_a(), 0);
	int file = open_doorbell_file(cq->context->cmd_fd);
	struct pair pair;
	u32 cqn = 0;

	/* So far the context has no other CQ. */
	while (raw_ring(file, XSC_IB_RING_CQ(XSC_ARM_NONE), cqn))
		check(++cqn < 32768);
	pair = new_uneven_pair((struct options) { .send_cq = cq }, (struct options) {});
	post_simple(&pair, IBV_WR_RDMA_WRITE, 8, 1);
	check_equal(ibv_req_notify_cq(cq, 0), 0);
	expect_wakeup(cq);
	model_set(device_a(), "lose_interrupts=1000");
	for (int i = 0; i < 20000; i++) {
		enum xsc_arm arm = i < 10000 || i % 2 ? XSC_ARM_ANY : XSC_ARM_SOLICITED;

		check_equal(raw_ring(file, XSC_IB_RING_CQ(arm), cqn), 0);
	}
	model_set(device_a(), "lose_interrupts=0");

	check(!is_readable(cq->channel->fd));
	check_equal(ibv_req_notify_cq(cq, 0), 0);
	expect_wakeup(cq);
	expect_sent(&pair.a, 1);
}

static void srq_limit_event_comes_once_per_arming(void)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = 8, .srq_limit = 1 } };
	struct ibv_srq *srq = must(ibv_create_srq(device_a()->pd, &init));

	for (int round = 0; round < 3; round++) {
		check_equal(ibv_modify_srq(srq, &init.attr, IBV_SRQ_LIMIT), 0);
		for (int i = 0; i < 1000; i++)
			check_equal(raw_method(srq->context->cmd_fd, UVERBS_OBJECT_SRQ,
					       XSC_IB_METHOD_SRQ_LIMIT, srq->handle), 0);
		expect_event(device_a(), IBV_EVENT_SRQ_LIMIT_REACHED);
		check(!is_readable(srq->context->async_fd));
	}
}

/* The memory is on device A. It is tried as an lkey there, and as an rkey from device B. */
static void check_key_is_useless(u32 key, u64 address)
{
	struct pair pair = new_pair((struct options) {});
	struct pair backward = { pair.b, pair.a };
	static const enum ibv_wr_opcode opcodes[] = { IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ };
	struct request request;

	for_each(opcode, opcodes) {
		trying("key %#x, opcode %d", key, *opcode);
		prepare(&request, &pair, *opcode, 8, 1);
		request.sge[0] = (struct ibv_sge) { address, 8, key };
		post(&pair.a, &request.wr);
		expect(pair.a.qp->send_cq, 1, IBV_WC_LOC_PROT_ERR);
		reconnect(&pair);

		prepare(&request, &backward, *opcode, 8, 2);
		request.wr.wr.rdma.remote_addr = address;
		request.wr.wr.rdma.rkey = key;
		post(&pair.b, &request.wr);
		expect(pair.b.qp->send_cq, 2, IBV_WC_REM_ACCESS_ERR);
		reconnect(&pair);
	}
	check(is_filled(pair.a.buffer, 8, 0) && is_filled(pair.b.buffer, 8, 0));
}

static void key_of_another_pd_is_useless(void)
{
	struct ibv_mr *mr = new_region(must(ibv_alloc_pd(device_a()->context)), PAGE, ALL_ACCESS);

	fill_pattern(mr->addr, 8, 1);
	check_key_is_useless(mr->lkey, (uintptr_t)mr->addr);
	check(has_pattern(mr->addr, 8, 1));
}

/* The test module tells the key and the DMA address of a buffer of its own. */
static void keys_of_the_kernel_are_useless(void)
{
	u64 address = parse_number(must(getenv("KERNEL_ADDRESS")));

	check_key_is_useless(parse_number(must(getenv("KERNEL_KEY"))), address);
	/* The vendor's drivers let these two reach all memory. */
	check_key_is_useless(0xff, address);
	check_key_is_useless(0xffffffff, address);
}

/* One of these PDs gets the number of the kernel's. A new region could overwrite its key. */
static void key_of_a_former_kernel_pd_is_useless(void)
{
	struct ibv_sge bait = {
		.addr = parse_number(must(getenv("KERNEL_ADDRESS"))),
		.length = 8,
		.lkey = parse_number(must(getenv("FORMER_KERNEL_KEY"))),
	};
	struct pair pair = new_pair((struct options) {});
	struct ibv_qp_init_attr init = {
		.qp_type = IBV_QPT_RC,
		.send_cq = pair.a.qp->send_cq,
		.recv_cq = pair.a.qp->recv_cq,
		.cap = pair.a.cap,
	};
	struct request request;

	for (int i = 0; i < 24; i++) {
		trying("PD %d", i);
		pair.a.qp = must(ibv_create_qp(must(ibv_alloc_pd(device_a()->context)), &init));
		reconnect(&pair);
		prepare(&request, &pair, IBV_WR_RDMA_WRITE, 8, 1);
		request.sge[0] = bait;
		post(&pair.a, &request.wr);
		expect(init.send_cq, 1, IBV_WC_LOC_PROT_ERR);
	}
}

static void key_bytes_are_random(void)
{
	bool seen_step[256] = {};
	int steps = 0;
	u8 last = 0;

	for (int i = 0; i < 40; i++) {
		struct ibv_mr *mr = new_region(device_a()->pd, PAGE, 0);
		u8 step = mr->rkey - last;

		steps += !seen_step[step];
		seen_step[step] = true;
		last = mr->rkey;
		check_equal(ibv_dereg_mr(mr), 0);
	}
	/* A counter gives one or two. Chance gives about 37, and fewer than 20 almost never. */
	check(steps >= 20);
}

static void locked_memory_limit_holds(void)
{
	struct ibv_mr *mr = new_region(device_a()->pd, PAGE, 0);
	struct ibv_cq *cq = new_cq(device_a(), 1);
	struct ibv_qp_init_attr init = { .qp_type = IBV_QPT_RC, .send_cq = cq, .recv_cq = cq };

	check_equal(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit) { PAGE, PAGE }), 0);
	check_refused(ibv_reg_mr(mr->pd, mr->addr, PAGE, 0), ENOMEM);
	check_refused(ibv_create_cq(cq->context, 1, NULL, NULL, 0), ENOMEM);
	check_refused(ibv_create_qp(mr->pd, &init), ENOMEM);

	check_equal(ibv_destroy_cq(cq), 0);
	check_equal(ibv_dereg_mr(mr), 0);
	new_region(device_a()->pd, PAGE, 0);
}

static void garbage_in_rings_harms_no_one_else(void)
{
	struct pair victim = new_pair((struct options) {});
	struct end peer = new_end(device_b(), (struct options) {});
	const int fd = device_a()->context->cmd_fd;
	struct raw_qp qp = new_raw_qp();

	for (u32 seed = 0; seed < 40; seed++) {
		struct ib_uverbs_modify_qp stop = {
			.qp_handle = qp.handle,
			.attr_mask = IBV_QP_STATE,
			.qp_state = IBV_QPS_ERR,
		};
		u32 index;

		trying("seed %u", seed);
		raw_connect(qp.handle, &peer);
		fill_pattern(qp.cqes, RAW_BUFFER_BYTES, seed);
		fill_pattern(qp.wqes, RAW_BUFFER_BYTES, seed);
		qp.sq_status->flush_requested = false;
		fill_pattern(&index, sizeof(index), seed);
		/* Most rounds have real opcodes and a sane index, or the card would read little. */
		if (seed % 4) {
			for (size_t offset = 0; offset < RAW_BUFFER_BYTES; offset += 64)
				qp.wqes[offset] %= 8;
			index = 8 * seed % 128;
		}
		ring_qp(&qp, XSC_DB_RECV, index);
		ring_qp(&qp, XSC_DB_SEND, index);
		ring_cq(&qp, seed % XSC_ARM_COUNT, index);
		check_traffic(&victim);
		/* The kernel reads the CQ and the statuses to stop the QP. */
		check_equal(raw_command(fd, IB_USER_VERBS_CMD_MODIFY_QP, &stop, sizeof(stop),
					NULL, 0), 0);
	}
}

/* These need different privileges: the caller names the cases that apply. */
int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(no_register_can_be_mapped),
		CASE(only_offered_pages_can_be_mapped),
		CASE(offer_ends_with_the_privilege),
		CASE(handles_of_another_context_are_refused),
		CASE(index_cannot_name_another_queue),
		CASE(arming_again_and_again_floods_no_event_queue),
		CASE(srq_limit_event_comes_once_per_arming),
		CASE(key_of_another_pd_is_useless),
		CASE(keys_of_the_kernel_are_useless),
		CASE(key_of_a_former_kernel_pd_is_useless),
		CASE(key_bytes_are_random),
		CASE(locked_memory_limit_holds),
		CASE(garbage_in_rings_harms_no_one_else),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
