// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Makes each verb fail, at each command and at each allocation. None of this may reset the card. */
#include <pthread.h>
#include <sys/mman.h>

#include "lib/inject.h"
#include "lib/work.h"

/* Three SET_MTT commands */
#define REGION_SIZE	(9 * MIB)

/* More PDs or keys than the driver keeps in reserve */
#define MANY		40

/* The part of a fault that chooses the command */
#define CREATE_MKEY	":opcode=0x200"
#define SET_MPT		":opcode=0x206"
#define SET_MTT		":opcode=0x207"
#define SET_CQ_CONTEXT	":opcode=0x406"
#define SET_CQ_BUF_PA	":opcode=0x407"
#define CREATE_CQ_EX	":opcode=0x408"
#define CREATE_QP	":opcode=0x500"
#define RESET_TO_INIT	":opcode=0x502"
#define INIT_TO_RTR	":opcode=0x503"
#define RTR_TO_RTS	":opcode=0x504"
#define TO_ERROR	":opcode=0x507"
#define TO_RESET	":opcode=0x50a"
#define QUERY_QP	":opcode=0x50b"
#define ALLOC_PD	":opcode=0x800"

static struct ibv_context *context;
static struct ibv_pd *pd;
static struct pair pair;
static void *memory;

static void set_up(void)
{
	context = device_a()->context;
	pd = device_a()->pd;
	pair = new_pair((struct options){});
	memory = mmap(NULL, REGION_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
	check(memory != MAP_FAILED);
	check_equal(madvise(memory, REGION_SIZE, MADV_NOHUGEPAGE), 0);
}

/* The core may need memory to take a call, so a second try is allowed. */
static int again(int (*destroy)(void *), void *object)
{
	return destroy(object) ? destroy(object) : 0;
}

#define destroy(verb, object) again((int (*)(void *))verb, object)

/* Each of these makes something and destroys it again. It returns 0, or why it could not. */
static int try_context(void)
{
	struct ibv_context *other = ibv_open_device(context->device);

	return other ? ibv_close_device(other) : errno;
}

static int try_pds(int count)
{
	struct ibv_pd *other = ibv_alloc_pd(context);
	int error;

	if (!other)
		return errno;
	error = count > 1 ? try_pds(count - 1) : 0;
	return destroy(ibv_dealloc_pd, other) ?: error;
}

static int try_pd(void)
{
	return try_pds(1);
}

static int try_many_pds(void)
{
	return try_pds(MANY);
}

static int try_regions(int count, size_t size)
{
	struct ibv_mr *mr = ibv_reg_mr(pd, memory, size, ALL_ACCESS);
	int result;

	if (!mr)
		return errno;
	result = count > 1 ? try_regions(count - 1, size) : 0;
	return destroy(ibv_dereg_mr, mr) ?: result;
}

static int try_small_region(void)
{
	return try_regions(1, 8 * KIB);
}

static int try_large_region(void)
{
	return try_regions(1, REGION_SIZE);
}

static int try_many_regions(void)
{
	return try_regions(MANY, 1);
}

static int try_cq_of(int entries)
{
	struct ibv_cq *cq = ibv_create_cq(context, entries, NULL, NULL, 0);

	return cq ? destroy(ibv_destroy_cq, cq) : errno;
}

static int try_cq(void)
{
	return try_cq_of(64);
}

static int try_largest_cq(void)
{
	return try_cq_of(device_a()->limits.max_cqe);
}

static int try_ud_qp(void)
{
	struct ibv_qp_init_attr init = {
		.qp_type = IBV_QPT_UD,
		.send_cq = pair.a.qp->send_cq,
		.recv_cq = pair.a.qp->recv_cq,
	};
	struct ibv_qp *qp = ibv_create_qp(pd, &init);

	return qp ? destroy(ibv_destroy_qp, qp) : errno;
}

static int try_ah(void)
{
	struct ibv_ah *ah = ibv_create_ah(pd, &pair.a.attr.ah_attr);

	return ah ? destroy(ibv_destroy_ah, ah) : errno;
}

static int try_srq(void)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = 64, .max_sge = 1 } };
	struct ibv_srq *srq = ibv_create_srq(pd, &init);

	return srq ? destroy(ibv_destroy_srq, srq) : errno;
}

/* A refused change of state must leave the QP as it was. */
static int try_move(struct end *end, enum ibv_qp_state state)
{
	enum ibv_qp_state before = end->qp->state;
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;
	int error;

	end->attr.qp_state = state;
	error = ibv_modify_qp(end->qp, &end->attr, IBV_QP_STATE | required_attributes(state));
	if (error) {
		check_equal(state_of(end), before);
		return error;
	}
	return ibv_query_qp(end->qp, &attr, IBV_QP_SQ_PSN | IBV_QP_RQ_PSN, &init);
}

static int try_qp(void)
{
	static const enum ibv_qp_state states[] = {
		IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS, IBV_QPS_ERR
	};
	struct ibv_qp_init_attr init = {
		.qp_type = IBV_QPT_RC,
		.send_cq = pair.a.qp->send_cq,
		.recv_cq = pair.a.qp->recv_cq,
		.cap = pair.a.cap,
	};
	struct end end = pair.a;
	int result = 0;

	end.qp = ibv_create_qp(pd, &init);
	if (!end.qp)
		return errno;
	for (size_t i = 0; i < ARRAY_SIZE(states) && !result; i++)
		result = try_move(&end, states[i]);
	return destroy(ibv_destroy_qp, end.qp) ?: result;
}

struct verb {
	const char *name;
	int (*try)(void);
};

struct command_fault {
	struct verb verb;
	const char *fault;
	int error;
};

static void inject(const struct command_fault *faults, size_t count)
{
	set_up();
	for (const struct command_fault *row = faults; row < faults + count; row++) {
		trying("%s with %s", row->verb.name, row->fault);
		model_set(device_a(), "fault=%s", row->fault);
		check_equal(row->verb.try(), row->error);
		check(model_get(device_a(), "faults"));
		model_set(device_a(), "fault=none");
		check_equal(row->verb.try(), 0);
	}
	check_traffic(&pair);
}

static void refused_commands(void)
{
	static const struct command_fault faults[] = {
		{ CASE(try_many_pds), "fail" ALLOC_PD ":count=all", EIO },
		{ CASE(try_many_regions), "fail" CREATE_MKEY ":count=all", EIO },
		{ CASE(try_large_region), "fail" SET_MPT, EIO },
		{ CASE(try_large_region), "fail" SET_MTT ":nth=1", EIO },
		{ CASE(try_large_region), "fail" SET_MTT ":nth=2", EIO },
		{ CASE(try_large_region), "fail" SET_MTT ":nth=3", EIO },
		{ CASE(try_cq), "fail" CREATE_CQ_EX, EIO },
		{ CASE(try_qp), "fail" CREATE_QP, EIO },
		{ CASE(try_qp), "fail" RESET_TO_INIT, EIO },
		{ CASE(try_qp), "fail" INIT_TO_RTR, EIO },
		{ CASE(try_qp), "fail" RTR_TO_RTS, EIO },
		{ CASE(try_qp), "fail" QUERY_QP, EIO },
		/* A QP that does not stop in time is told again. */
		{ CASE(try_qp), "fail" TO_ERROR, 0 },
		{ CASE(try_qp), "fail" TO_RESET, 0 },
	};

	inject(faults, ARRAY_SIZE(faults));
}

static void exhausted_card(void)
{
	static const struct command_fault faults[] = {
		{ CASE(try_many_pds), "fail" ALLOC_PD ":count=all:status=0x4a", ENOMEM },
		{ CASE(try_many_regions), "fail" CREATE_MKEY ":count=all:status=0x42", ENOMEM },
		{ CASE(try_large_region), "fail" SET_MPT ":count=all:status=0x43", ENOMEM },
		{ CASE(try_cq), "fail" CREATE_CQ_EX ":status=0x46", ENOMEM },
		{ CASE(try_qp), "fail" CREATE_QP ":status=0x49", ENOMEM },
	};

	inject(faults, ARRAY_SIZE(faults));
}

static void odd_replies(void)
{
	static const struct command_fault faults[] = {
		{ CASE(try_large_region), "delay" SET_MTT ":ms=200", 0 },
		{ CASE(try_qp), "delay" CREATE_QP ":ms=200", 0 },
		{ CASE(try_many_regions), "repeat:count=all", 0 },
		{ CASE(try_many_regions), "repeat:count=all:ms=30", 0 },
		{ CASE(try_qp), "garble" QUERY_QP ":count=all", 0 },
		{ CASE(try_qp), "short" QUERY_QP ":count=all", 0 },
	};

	inject(faults, ARRAY_SIZE(faults));
}

/* For firmware whose mailbox is too small for a CQ's page list. */
static void refused_in_pieces(void)
{
	static const struct command_fault faults[] = {
		{ CASE(try_largest_cq), "fail" SET_CQ_CONTEXT, EIO },
		{ CASE(try_largest_cq), "fail" SET_CQ_BUF_PA ":nth=1", EIO },
		{ CASE(try_largest_cq), "fail" SET_CQ_BUF_PA ":nth=2", EIO },
	};

	inject(faults, ARRAY_SIZE(faults));
}

static void failed_allocations(void)
{
	static const struct verb verbs[] = {
		CASE(try_context), CASE(try_pd), CASE(try_small_region), CASE(try_cq),
		CASE(try_srq), CASE(try_qp), CASE(try_ud_qp), CASE(try_ah),
	};

	set_up();
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++) {
		int failures = 0, left = 0;

		check_equal(verbs[i].try(), 0);
		for (int nth = 1; !left; nth++) {
			int error;

			trying("%s, failing allocation %d", verbs[i].name, nth);
			fail_allocation(nth);
			error = verbs[i].try();
			left = fail_allocation(0);
			check(!error || !left);
			failures += !!error;
		}
		check(failures);
	}
	check_traffic(&pair);
}

static void lost_interrupts(void)
{
	struct ibv_cq *cq = new_waking_cq(device_a(), 0);

	set_up();
	pair = new_uneven_pair((struct options){ .send_cq = cq }, (struct options){});
	model_set(device_a(), "lose_interrupts=1000000");
	check_equal(try_qp(), 0);
	check_equal(ibv_req_notify_cq(cq, 0), 0);
	post_simple(&pair, IBV_WR_RDMA_WRITE, 8, 1);
	expect_wakeup(cq);
	check(model_get(device_a(), "lose_interrupts") < 1000000);
	model_set(device_a(), "lose_interrupts=0");
}

/* Requests 1 and 3 are unsignalled, and the card completes every other one but 2. */
static void skipped_completion(void)
{
	set_up();
	post_simple(&pair, IBV_WR_RDMA_WRITE, 8, 0);
	expect_sent(&pair.a, 0);
	post_receive(&pair.a, 0, 8, 100);

	model_set(device_a(), "lose_completions=1");
	for (u64 id = 1; id <= 5; id++) {
		struct request request;

		prepare(&request, &pair, IBV_WR_RDMA_WRITE, 8, id);
		request.wr.send_flags = id == 1 || id == 3 ? 0 : IBV_SEND_SIGNALED;
		post(&pair.a, &request.wr);
	}
	expect(pair.a.qp->send_cq, 2, IBV_WC_GENERAL_ERR);
	expect_flushes(pair.a.qp->send_cq, 3, 3);
	expect_flushes(pair.a.qp->recv_cq, 100, 1);
	check_equal(state_of(&pair.a), IBV_QPS_ERR);
	reconnect(&pair);
	check_traffic(&pair);
}

static void unfetched_requests(void)
{
	set_up();
	model_set(device_a(), "transport_error=3");
	check_equal(try_qp(), 0);
	check_equal(model_get(device_a(), "transport_error"), 0);
}

/* Spent keys and the reserves are not lost to a caller when the card runs out. */
static void last_keys_and_pds(void)
{
	int most = 1;

	set_up();
	model_set(device_a(), "key_limit=%d", MANY / 2);
	model_set(device_a(), "pd_limit=%d", MANY / 2);
	check_equal(try_many_pds(), ENOMEM);
	check_equal(try_many_regions(), ENOMEM);
	while (!try_regions(most + 1, 1))
		most++;
	check(most > MANY / 4);
	for (int i = 0; i < 5; i++)
		check_equal(try_regions(most, 1), 0);
	model_set(device_a(), "key_limit=32768");
	model_set(device_a(), "pd_limit=32768");
}

/* Such a number only names something, so the driver can do without it. */
static void reissued_pds_and_keys(void)
{
	static const struct command_fault faults[] = {
		{ CASE(try_many_pds), "reissue" ALLOC_PD ":count=all", EIO },
		{ CASE(try_many_regions), "reissue" CREATE_MKEY ":count=all", EIO },
	};

	inject(faults, ARRAY_SIZE(faults));
}

/* The first few PDs and keys need neither ALLOC_PD nor CREATE_MKEY. */
static void reserves_spare_the_wait(void)
{
	set_up();
	model_set(device_a(), "fault=fail" ALLOC_PD ":count=all");
	check_equal(try_pds(4), 0);
	model_set(device_a(), "fault=fail" CREATE_MKEY ":count=all");
	check_equal(try_regions(4, 1), 0);
	model_set(device_a(), "fault=none");
}

static void pages_are_written_together(void)
{
	set_up();
	model_set(device_a(), "fault=delay" SET_MTT ":count=all:ms=2000");
	model_set(device_a(), "peak_commands=0");
	check_equal(try_large_region(), 0);
	check(model_get(device_a(), "peak_commands") >= 3);
	model_set(device_a(), "fault=none");
}

/* An EQ has 1024 entries, so the later CQs of one vector go to another. */
static void more_cqs_than_events(void)
{
	struct ibv_cq *cq;

	for (int i = 0; i < 1024; i++)
		new_cq(device_a(), 1);
	cq = new_waking_cq(device_a(), 0);
	pair = new_uneven_pair((struct options){ .send_cq = cq }, (struct options){});
	check_equal(ibv_req_notify_cq(cq, 0), 0);
	post_simple(&pair, IBV_WR_RDMA_WRITE, 8, 1);
	expect_wakeup(cq);
}

/* Expects firmware to refuse the next DEREG_MR. */
static void undead_region_is_out_of_reach(void)
{
	struct pair pair = new_pair((struct options){});
	static char buffer[64];
	struct ibv_mr *mr = ibv_reg_mr(pair.a.qp->pd, buffer, sizeof(buffer),
				       IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);

	check(mr);
	check_equal(ibv_dereg_mr(mr), 0);
	check_equal(state_of(&pair.a), IBV_QPS_ERR);
}

static void *create_and_destroy_qp(void *argument)
{
	struct ibv_cq *cq = argument;
	struct ibv_qp_init_attr init = {
		.qp_type = IBV_QPT_RC,
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { .max_send_wr = 1, .max_recv_wr = 1 },
	};
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = 1 };
	struct ibv_qp *qp = ibv_create_qp(device_a()->pd, &init);

	check(qp);
	/* Commands that cost the host little, so that the mailbox fills. */
	for (int i = 0; i < 8; i++)
		check_equal(ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX |
					  IBV_QP_PORT | IBV_QP_ACCESS_FLAGS), 0);
	check_equal(ibv_destroy_qp(qp), 0);
	return NULL;
}

static void hundreds_create_qps(void)
{
	struct ibv_cq *cq = new_cq(device_a(), 1024);
	pthread_t threads[200];

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		check_equal(pthread_create(&threads[i], NULL, create_and_destroy_qp, cq), 0);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		check_equal(pthread_join(threads[i], NULL), 0);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(refused_commands),
		CASE(exhausted_card),
		CASE(odd_replies),
		CASE(refused_in_pieces),
		CASE(failed_allocations),
		CASE(lost_interrupts),
		CASE(skipped_completion),
		CASE(unfetched_requests),
		CASE(last_keys_and_pds),
		CASE(reissued_pds_and_keys),
		CASE(reserves_spare_the_wait),
		CASE(pages_are_written_together),
		CASE(more_cqs_than_events),
		CASE(hundreds_create_qps),
		CASE(undead_region_is_out_of_reach),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
