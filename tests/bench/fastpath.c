// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Usage: fastpath CARD PROVIDER-DIRECTORY
 *
 * Runs each case in rounds: post a queue's worth, let the card complete it, and
 * poll it. Under callgrind it dumps one profile per case. Otherwise it prints
 * the time of the case's fastest round, in nanoseconds per request.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <valgrind/callgrind.h>

#include "stand_in.h"

#define DEPTH		256
#define LIST		16
#define MANY_QPS	1000
#define MESSAGE_BYTES	4096
#define LONG_BYTES	65536
#define INLINE_BYTES	32
#define MAX_SGES	8
#define LARGE_CQ	262144
#define COUNTED_ROUNDS	64
#define TIMED_ROUNDS	4000

enum work { WRITES, SENDS, INLINE_SENDS, RECEIVES, SHARED_RECEIVES, COPIES, NO_WORK };
enum phase { POST, POLL };

static const struct scenario {
	const char *name;
	enum phase measured;
	enum work work;
	unsigned int batch;		/* requests per call */
	bool extended;			/* ibv_wr_*() and ibv_start_poll() */
	/* The rest are variations, which erdma is spared. */
	bool many_qps, selective, thread_domain, large_cq;
	bool wide;			/* the QP takes more than any request asks for */
	bool after_wide;		/* such a QP has come and gone on the CQ */
	bool beside_wide;		/* or is still there, and idle */
	unsigned int sges;
	unsigned int bytes;		/* of each SGE */
} scenarios[] = {
	{ "post_send, 1 WRITE", POST, WRITES, 1 },
	{ "post_send, list of 16", POST, WRITES, LIST },
	{ "post_send, 32 bytes inline", POST, INLINE_SENDS, 1 },
	{ "ibv_wr_*, 1 WRITE", POST, WRITES, 1, true },
	{ "ibv_wr_*, 16 WRITEs", POST, WRITES, LIST, true },
	{ "post_recv", POST, RECEIVES, 1 },
	{ "poll_cq, 1 send", POLL, WRITES, 1 },
	{ "poll_cq, 16 sends", POLL, WRITES, LIST },
	{ "poll_cq, 1 receive", POLL, RECEIVES, 1 },
	{ "poll_cq, empty", POLL, NO_WORK, 1 },
	{ "extended poll, 1", POLL, WRITES, 1, true },
	{ "extended poll, 16", POLL, WRITES, LIST, true },
	{ "post_send, 1000 QPs", POST, WRITES, 1, .many_qps = true },
	{ "poll_cq, 1000 QPs", POLL, WRITES, 1, .many_qps = true },
	{ "post_send, 1 in 16 signalled", POST, WRITES, 1, .selective = true },
	{ "poll_cq, 1 in 16 signalled", POLL, WRITES, 1, .selective = true },
	{ "post_send, thread domain", POST, WRITES, 1, .thread_domain = true },
	{ "poll_cq, thread domain", POLL, WRITES, 1, .thread_domain = true },
	{ "post_send, 2 SGEs", POST, WRITES, 1, .sges = 2 },
	{ "post_send, 64 bytes inline", POST, INLINE_SENDS, 1, .bytes = 64 },
	{ "post_send, 220 bytes inline", POST, INLINE_SENDS, 1, .bytes = 220 },
	{ "post_send, SEND of 3 SGEs", POST, SENDS, 1, .sges = 3, .bytes = 40 },
	{ "post_send, WRITE of 8 SGEs", POST, WRITES, 1, .sges = 8 },
	{ "assisted post_send, 1 WRITE", POST, WRITES, 1, .wide = true },
	{ "assisted post_send, list of 16", POST, WRITES, LIST, .wide = true },
	{ "assisted ibv_wr_*, 1 WRITE", POST, WRITES, 1, true, .wide = true },
	{ "assisted post_recv", POST, RECEIVES, 1, .wide = true },
	{ "assisted poll_cq, 1 send", POLL, WRITES, 1, .wide = true },
	{ "assisted poll_cq, 16 sends", POLL, WRITES, LIST, .wide = true },
	{ "assisted poll_cq, 1 receive", POLL, RECEIVES, 1, .wide = true },
	{ "assisted poll_cq, empty", POLL, NO_WORK, 1, .wide = true },
	{ "poll_cq, very large CQ", POLL, WRITES, 1, .large_cq = true },
	{ "poll_cq, beside an assisted QP", POLL, WRITES, 1, .beside_wide = true },
	{ "poll_cq, after an assisted QP", POLL, WRITES, 1, .after_wide = true },
	{ "SRQ, poll 64 bytes and post", POLL, SHARED_RECEIVES, 1, .bytes = 64 },
	{ "SRQ, 16 such at a time", POLL, SHARED_RECEIVES, LIST, .bytes = 64 },
	{ "SRQ, 64 KiB", POLL, SHARED_RECEIVES, 1, .bytes = LONG_BYTES },
	{ "memcpy, 64 KiB", POLL, COPIES, 1, .bytes = LONG_BYTES },
};

static const struct card *card;
static const struct scenario *scenario;
static struct ibv_cq *cq;
static struct ibv_srq *srq;
static struct ibv_mr *region;
static struct ibv_qp *qps[MANY_QPS], *idle_qp;
static struct card_qp *card_qps[MANY_QPS];
static unsigned int qp_count, first_qp;

static _Alignas(4096) char payload[2 * LONG_BYTES];
static struct ibv_sge sges[MAX_SGES];
static struct ibv_send_wr sends[DEPTH];
static struct ibv_recv_wr receives[DEPTH];
static struct ibv_wc completions[DEPTH];

/* The QP that takes request @i of this round */
static unsigned int turn(unsigned int i)
{
	return qp_count == 1 ? 0 : (first_qp + i) % MANY_QPS;
}

static unsigned int signal_every(void)
{
	return scenario->selective ? LIST : 1;
}

static unsigned int sge_count(void)
{
	return scenario->sges ?: 1;
}

/* So few that the card's queue holds them all, even as a WQE for each SGE */
static unsigned int round_length(void)
{
	return DEPTH / (scenario->work == WRITES ? sge_count() : 1);
}

static unsigned int round_requests(void)
{
	return scenario->work == NO_WORK ? 0 : round_length();
}

static unsigned int sge_bytes(void)
{
	return scenario->bytes ?: scenario->work == INLINE_SENDS ? INLINE_BYTES : MESSAGE_BYTES;
}

static bool create_cq(struct ibv_pd *pd)
{
	struct ibv_cq_init_attr_ex attr = { .parent_domain = pd };

	attr.cqe = scenario->large_cq ? LARGE_CQ : DEPTH;
	if (scenario->thread_domain)
		attr.comp_mask = IBV_CQ_INIT_ATTR_MASK_PD;
	if (scenario->extended || scenario->thread_domain)
		cq = ibv_cq_ex_to_cq(ibv_create_cq_ex(pd->context, &attr));
	else
		cq = ibv_create_cq(pd->context, attr.cqe, NULL, NULL, 0);
	require(cq || errno == EOPNOTSUPP);
	return cq;
}

static struct ibv_qp *create_qp(struct ibv_qp_init_attr_ex attr, bool wide)
{
	struct ibv_qp *qp;

	attr.cap = (struct ibv_qp_cap){ DEPTH, DEPTH, wide ? 4 : sge_count(), wide ? 4 : 1 };
	attr.cap.max_inline_data = scenario->work == INLINE_SENDS ? sge_bytes() : INLINE_BYTES;
	qp = ibv_create_qp_ex(attr.pd->context, &attr);
	require(qp);
	for (struct ibv_qp_attr to = {}; ++to.qp_state <= IBV_QPS_RTS;)
		require(!ibv_modify_qp(qp, &to, IBV_QP_STATE));
	return qp;
}

/* Returns false if the provider lacks what the scenario needs. */
static bool create_queues(struct ibv_pd *pd)
{
	struct ibv_qp_init_attr_ex attr = {
		.qp_type = IBV_QPT_RC,
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.send_ops_flags = IBV_QP_EX_WITH_RDMA_WRITE,
	};

	if (scenario->thread_domain) {
		struct ibv_td *td = ibv_alloc_td(pd->context, &(struct ibv_td_init_attr){});

		pd = ibv_alloc_parent_domain(pd->context,
					     &(struct ibv_parent_domain_init_attr){ pd, td });
		require(td && pd);
	}
	if (!create_cq(pd))
		return false;

	attr.pd = pd;
	attr.send_cq = cq;
	attr.recv_cq = cq;
	if (scenario->extended)
		attr.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;

	if (scenario->work == SHARED_RECEIVES) {
		srq = ibv_create_srq(pd, &(struct ibv_srq_init_attr){ .attr = { DEPTH, 1 } });
		require(srq);
		attr.srq = srq;
		/* An SRQ with one QP is a special case. */
		idle_qp = create_qp(attr, false);
	}
	if (scenario->beside_wide)
		idle_qp = create_qp(attr, true);
	if (scenario->after_wide)
		require(!ibv_destroy_qp(create_qp(attr, true)));

	qp_count = scenario->many_qps ? MANY_QPS : 1;
	for (unsigned int i = 0; i < qp_count; i++) {
		qps[i] = create_qp(attr, scenario->wide);
		card_qps[i] = newest_qp();
	}
	return true;
}

static void prepare_requests(void)
{
	bool inlined = scenario->work == INLINE_SENDS;

	for (unsigned int i = 0; i < sge_count(); i++)
		sges[i] = (struct ibv_sge){ (uintptr_t)payload + i * MESSAGE_BYTES, sge_bytes(),
					    region->lkey };
	for (unsigned int i = 0; i < DEPTH; i++) {
		receives[i] = (struct ibv_recv_wr){ .wr_id = i, .sg_list = sges, .num_sge = 1 };
		sends[i] = (struct ibv_send_wr){
			.wr_id = i,
			.next = (i + 1) % scenario->batch ? &sends[i + 1] : NULL,
			.sg_list = sges,
			.num_sge = sge_count(),
			.opcode = scenario->work == WRITES ? IBV_WR_RDMA_WRITE : IBV_WR_SEND,
			.send_flags = (inlined ? IBV_SEND_INLINE : 0) |
				      ((i + 1) % signal_every() ? 0 : IBV_SEND_SIGNALED),
			.wr.rdma = { .remote_addr = 1UL << 40, .rkey = 9 },
		};
	}
}

static void post_extended(struct ibv_qp_ex *qp, const struct ibv_send_wr *wr)
{
	ibv_wr_start(qp);
	for (; wr; wr = wr->next) {
		qp->wr_id = wr->wr_id;
		qp->wr_flags = wr->send_flags;
		ibv_wr_rdma_write(qp, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr);
		ibv_wr_set_sge(qp, sges->lkey, sges->addr, sges->length);
	}
	require(!ibv_wr_complete(qp));
}

static void post_round(void)
{
	struct ibv_send_wr *bad_send;
	struct ibv_recv_wr *bad_receive;

	for (unsigned int i = 0; i < round_requests(); i += scenario->batch) {
		struct ibv_qp *qp = qps[turn(i)];

		if (scenario->work == RECEIVES)
			require(!ibv_post_recv(qp, &receives[i], &bad_receive));
		else if (scenario->extended)
			post_extended((struct ibv_qp_ex *)qp, &sends[i]);
		else
			require(!ibv_post_send(qp, &sends[i], &bad_send));
	}
}

static void poll_extended(struct ibv_cq_ex *ex, struct ibv_wc *wc)
{
	struct ibv_poll_cq_attr attr = {};

	for (unsigned int i = 0; i < scenario->batch; i++) {
		require(!(i ? ibv_next_poll(ex) : ibv_start_poll(ex, &attr)));
		wc[i].wr_id = ex->wr_id;
		wc[i].status = ex->status;
	}
	ibv_end_poll(ex);
}

static void poll_round(void)
{
	int waiting = scenario->work == NO_WORK ? 0 : scenario->batch;

	for (unsigned int i = 0; i < round_length() / signal_every(); i += scenario->batch) {
		if (scenario->extended)
			poll_extended((struct ibv_cq_ex *)cq, &completions[i]);
		else
			require(ibv_poll_cq(cq, scenario->batch, &completions[i]) == waiting);
	}
}

static void check_round(void)
{
	static const enum ibv_wc_opcode opcodes[] = { IBV_WC_RDMA_WRITE, IBV_WC_SEND, IBV_WC_SEND,
						      IBV_WC_RECV, IBV_WC_RECV };

	for (unsigned int i = 0; i < round_requests() / signal_every(); i++) {
		struct ibv_wc *wc = &completions[i];

		require(wc->status == IBV_WC_SUCCESS && wc->wr_id == (i + 1) * signal_every() - 1);
		if (!scenario->extended) {
			require(wc->opcode == opcodes[scenario->work]);
			require(wc->qp_num == qps[turn(i)]->qp_num);
			require(wc->opcode != IBV_WC_RECV || wc->byte_len == sge_bytes());
		}
		wc->status = IBV_WC_GENERAL_ERR;
	}
}

static double run_phase(enum phase phase, void (*round)(void))
{
	struct timespec start, end;

	if (phase != scenario->measured) {
		round();
		return 0;
	}

	clock_gettime(CLOCK_MONOTONIC, &start);
	CALLGRIND_TOGGLE_COLLECT;
	round();
	CALLGRIND_TOGGLE_COLLECT;
	clock_gettime(CLOCK_MONOTONIC, &end);
	return (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);
}

static unsigned int first_shared;

static void post_shared(unsigned int first, unsigned int count)
{
	struct ibv_recv_wr *bad;

	for (unsigned int i = first; i < first + count; i++)
		receives[i].next = i + 1 < first + count ? &receives[i + 1] : NULL;
	require(!ibv_post_srq_recv(srq, &receives[first], &bad));
}

static void poll_and_post_shared(void)
{
	require(ibv_poll_cq(cq, scenario->batch, &completions[first_shared]) == scenario->batch);
	post_shared(first_shared, scenario->batch);
}

/* Each batch arrives only once the last has been handled. */
static double run_shared_round(void)
{
	double ns = 0;

	for (first_shared = 0; first_shared < DEPTH; first_shared += scenario->batch) {
		for (unsigned int i = 0; i < scenario->batch; i++)
			card->receive(card_qps[0]);
		ns += run_phase(POLL, poll_and_post_shared);
	}
	check_round();
	return ns;
}

/* From as many buffers in turn as a QP of an SRQ has */
static void copy_round(void)
{
	static _Alignas(4096) char buffers[32][LONG_BYTES];

	for (unsigned int i = 0; i < DEPTH; i++)
		memcpy(payload, buffers[i % 32], sge_bytes());
}

static double run_round(void)
{
	double ns;

	if (scenario->work == SHARED_RECEIVES)
		return run_shared_round();
	if (scenario->work == COPIES)
		return run_phase(POLL, copy_round);

	ns = run_phase(POST, post_round);
	for (unsigned int i = 0; i < round_requests(); i++)
		(scenario->work == RECEIVES ? card->receive : card->send)(card_qps[turn(i)]);
	ns += run_phase(POLL, poll_round);
	check_round();
	first_qp = (first_qp + DEPTH) % MANY_QPS;
	return ns;
}

static bool is_variation(void)
{
	return scenario->many_qps || scenario->selective || scenario->thread_domain ||
	       scenario->large_cq || scenario->wide || scenario->after_wide ||
	       scenario->beside_wide || scenario->sges || scenario->bytes;
}

static void run_scenario(void)
{
	unsigned int measured = scenario->measured == POLL ? round_length() / signal_every() :
							     round_length();
	int rounds = RUNNING_ON_VALGRIND ? COUNTED_ROUNDS : TIMED_ROUNDS;
	double best;
	char label[100];

	if (sge_bytes() == LONG_BYTES)
		rounds /= 32;
	prepare_requests();
	if (scenario->work == SHARED_RECEIVES)
		post_shared(0, DEPTH);
	best = run_round();
	CALLGRIND_ZERO_STATS;
	for (int i = 0; i < rounds; i++) {
		double ns = run_round();

		best = ns < best ? ns : best;
	}

	snprintf(label, sizeof(label), "|%s|%s|%u|%d", card->name, scenario->name,
		 rounds * measured, is_variation());
	CALLGRIND_DUMP_STATS_AT(label);
	if (!RUNNING_ON_VALGRIND)
		printf("time|%s|%s|%.2f\n", card->name, scenario->name, best / measured);
}

/* mlx5 has doorbell pages for only a few QPs at a time, and the others take one more lock. */
static void destroy_qps(void)
{
	while (qp_count)
		require(!ibv_destroy_qp(qps[--qp_count]));
	require(!idle_qp || !ibv_destroy_qp(idle_qp));
	idle_qp = NULL;
}

int main(int argc, char **argv)
{
	const struct card *cards[] = { &andes_card, &diamond_card, &diamond_next_card, &erdma_card,
				       &mlx5_card, NULL };
	struct ibv_context *context;
	struct ibv_pd *pd;

	require(argc == 3);
	for (const struct card **each = cards; *each; each++)
		if (!strcmp((*each)->name, argv[1]))
			card = *each;
	require(card);
	context = open_card(card, argv[2]);
	require(context);
	pd = ibv_alloc_pd(context);
	require(pd);
	region = ibv_reg_mr(pd, payload, sizeof(payload), IBV_ACCESS_LOCAL_WRITE);
	require(region);

	for (size_t i = 0; i < sizeof(scenarios) / sizeof(*scenarios); i++) {
		scenario = &scenarios[i];
		if ((!is_variation() || card != &erdma_card) && create_queues(pd))
			run_scenario();
		destroy_qps();
	}
	return 0;
}
