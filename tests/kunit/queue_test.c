// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The shared queue code, with the test as the card. No case goes far enough to ring a doorbell. */
#include <kunit/test.h>
#include <linux/prandom.h>

#include "queue/poll.h"
#include "queue/post.h"

#define QPN		0x123
#define ENTRIES		128
#define CAPACITY	64
#define DEPTH		16

struct test_qp {
	struct xsc_queues queues;
	struct xsc_seg segs[DEPTH + DEPTH * 4];
	u64 records[512];
};

struct rig {
	struct test_qp qps[3];
	struct xsc_completions cq;
	struct xsc_cqe cqes[ENTRIES];
	u32 written;
};

static const struct xsc_ib_geometry andes = { XSC_ANDES, 4, 1, 32, 1024, 32768 };

static void start_qp(struct kunit *test, struct rig *rig, u32 number)
{
	struct ib_qp_cap cap = { .max_send_wr = DEPTH, .max_recv_wr = DEPTH };
	struct test_qp *qp = &rig->qps[number];
	struct xsc_queues *queues = &qp->queues;
	struct xsc_qp_shape shape;

	memset(qp, 0, sizeof(*qp));
	KUNIT_ASSERT_EQ(test, xsc_fit_qp(&andes, &cap, false, &shape), 0);
	KUNIT_ASSERT_EQ(test, xsc_qp_buffer_bytes(&shape), sizeof(qp->segs));
	KUNIT_ASSERT_LE(test, xsc_qp_record_bytes(&shape), sizeof(qp->records));
	xsc_queues_init(queues, &andes, &shape, &cap, false, qp->segs, qp->records);
	queues->qpn = QPN + number;
	queues->sq.cq = &rig->cq;
	queues->rq.cq = &rig->cq;
	queues->sq.status.capacity = DEPTH * 4;
	/* As if already reported, since there is no device to report it to. */
	queues->sq.failure_reported = true;
	queues->rq.failure_reported = true;
	KUNIT_ASSERT_EQ(test, xa_insert(&rig->cq.host.queues, queues->qpn, queues, GFP_KERNEL), 0);
}

static void start_rig(struct kunit *test, struct rig *rig)
{
	memset(rig, 0, sizeof(*rig));
	xsc_cq_init(&rig->cq, &andes, rig->cqes, ENTRIES, CAPACITY);
	xa_init(&rig->cq.host.queues);
	for (int i = 0; i < ARRAY_SIZE(rig->qps); i++)
		start_qp(test, rig, i);
}

static int rig_init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct rig), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, test->priv);
	start_rig(test, test->priv);
	return 0;
}

static void rig_exit(struct kunit *test)
{
	struct rig *rig = test->priv;

	if (rig)
		xa_destroy(&rig->cq.host.queues);
}

static int post_write(struct test_qp *qp, u64 wr_id)
{
	struct ib_sge sge = { .addr = 0x7f0000001000, .length = 256, .lkey = 0x20080 };
	struct ib_rdma_wr write = {
		.wr = { .wr_id = wr_id, .sg_list = &sge, .num_sge = 1, .opcode = IB_WR_RDMA_WRITE,
			.send_flags = IB_SEND_SIGNALED },
		.remote_addr = 0x7f0000002000,
		.rkey = 0x40081,
	};
	const struct ib_send_wr *wr = &write.wr;

	return xsc_post_sends(qp->queues.format, &qp->queues, &wr);
}

/* What the kernel does once the card has let go. */
static void stop_sq(struct test_qp *qp)
{
	qp->queues.sq.status.stopped = (DEPTH + XSC_DRAIN_MARKERS) * 4;
	qp->queues.sq.status.capacity = 0;
	xsc_wq_request_flush(&qp->queues.sq);
}

static void complete_as_card(struct rig *rig, u32 qpn, u32 info, u16 id)
{
	rig->cqes[rig->written++] = (struct xsc_cqe){
		.info = cpu_to_le32(info | FIELD_PREP(XSC_CQE_QPN, qpn)),
		.id = cpu_to_le16(id),
	};
}

static void writes_a_known_wqe(struct kunit *test)
{
	static const u8 expected[64] = {
		0x01, 0x10, 0x14, 0, 0, 0x01, 0, 0, 0, 0, 0, 0, 0x02, 0, 0, 0,
		0, 0x02, 0, 0, 0x81, 0, 0x04, 0, 0, 0x20, 0, 0, 0, 0x7f, 0, 0,
		0, 0x02, 0, 0, 0x80, 0, 0x02, 0, 0, 0x10, 0, 0, 0, 0x7f, 0, 0,
	};
	struct test_qp *qp = ((struct rig *)test->priv)->qps;
	struct xsc_wq *sq = &qp->queues.sq;

	memset(qp->segs, 0xa5, sizeof(qp->segs));
	for (int i = 0; i < 6; i++)
		KUNIT_ASSERT_EQ(test, post_write(qp, i), 0);
	KUNIT_EXPECT_MEMEQ(test, (u8 *)xsc_wqe(sq, 5 * 4), expected, sizeof(expected));
	KUNIT_EXPECT_EQ(test, 0x01230018,
			xsc_doorbell_word(qp->queues.format, XSC_DB_SEND, QPN, sq->status.head));
}

static void drops_completions_of_nothing(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct ib_wc wc[2];

	post_write(rig->qps, 7);
	post_write(rig->qps, 8);
	complete_as_card(rig, QPN, XSC_MSG_WRITE, 8);
	KUNIT_EXPECT_EQ(test, xsc_poll_shortcut(rig->cq.format, &rig->cq, wc), XSC_SHORTCUT_CLOSED);
	complete_as_card(rig, QPN, XSC_MSG_WRITE, 1);
	complete_as_card(rig, QPN - 1, XSC_MSG_WRITE, 0);
	complete_as_card(rig, QPN, XSC_CQE_RECV, 0);
	complete_as_card(rig, QPN, XSC_MSG_WRITE, 0);
	complete_as_card(rig, QPN, XSC_MSG_WRITE, 0);

	KUNIT_ASSERT_EQ(test, xsc_poll(&rig->cq, 2, wc), 1);
	KUNIT_EXPECT_EQ(test, wc->wr_id, 7);
}

static void flushes_a_request_that_the_card_skipped(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct ib_wc wc[3];

	post_write(rig->qps, 7);
	post_write(rig->qps, 8);
	complete_as_card(rig, QPN, XSC_MSG_WRITE, 4);
	KUNIT_EXPECT_EQ(test, xsc_poll_shortcut(rig->cq.format, &rig->cq, wc), XSC_SHORTCUT_CLOSED);
	stop_sq(rig->qps);

	KUNIT_ASSERT_EQ(test, xsc_poll(&rig->cq, 3, wc), 2);
	KUNIT_EXPECT_TRUE(test, wc[0].wr_id == 7 && wc[0].status == IB_WC_WR_FLUSH_ERR);
	KUNIT_EXPECT_TRUE(test, wc[1].wr_id == 8 && wc[1].status == IB_WC_WR_FLUSH_ERR);
}

static void flushes_each_request_once_and_after_the_card(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct test_qp *qp = rig->qps;
	struct ib_wc wc;

	for (int i = 0; i < DEPTH; i++)
		KUNIT_ASSERT_EQ(test, post_write(qp, i), 0);
	KUNIT_EXPECT_EQ(test, post_write(qp, DEPTH), -ENOMEM);

	complete_as_card(rig, QPN, XSC_MSG_WRITE, 0);
	complete_as_card(rig, QPN, 0x80 | 0x4e, 3 * 4);
	stop_sq(qp);
	KUNIT_EXPECT_EQ_MSG(test, post_write(qp, DEPTH), 0, "no room for the marker of a drain");

	for (int i = 0; i <= DEPTH; i++) {
		KUNIT_ASSERT_EQ(test, xsc_poll(&rig->cq, 1, &wc), 1);
		KUNIT_EXPECT_EQ(test, wc.wr_id, i);
		KUNIT_EXPECT_EQ(test, wc.status, i ? IB_WC_WR_FLUSH_ERR : IB_WC_SUCCESS);
	}
	KUNIT_EXPECT_EQ(test, xsc_poll_shortcut(rig->cq.format, &rig->cq, &wc), XSC_SHORTCUT_EMPTY);
}

/* What a CQ would hold if the card did all the work itself, flushes and resets included. */
struct ideal_cq {
	struct {
		u32 qp;
		u64 wr_id;
		enum ib_wc_status status;
	} entries[CAPACITY];
	u32 count;
	u64 posted[3];
	u64 completed[3];
};

static void complete_ideally(struct ideal_cq *ideal, u32 qp, enum ib_wc_status status)
{
	ideal->entries[ideal->count].qp = qp;
	ideal->entries[ideal->count].wr_id = (u64)qp << 32 | ideal->completed[qp]++;
	ideal->entries[ideal->count++].status = status;
}

static void poll_both(struct kunit *test, struct ideal_cq *ideal)
{
	struct rig *rig = test->priv;
	enum xsc_shortcut result;
	struct ib_wc wc;
	u32 first = 0;
	bool found;

	result = xsc_poll_shortcut(rig->cq.format, &rig->cq, &wc);
	found = result == XSC_SHORTCUT_CLOSED ? xsc_poll(&rig->cq, 1, &wc) :
						result == XSC_SHORTCUT_FOUND;
	KUNIT_ASSERT_EQ(test, found, ideal->count > 0);
	if (!found)
		return;

	/* Flushes of different queues with no success between them may come in any order. */
	while (wc.status && ideal->entries[first].status && first < ideal->count - 1 &&
	       ideal->entries[first].qp != wc.wr_id >> 32)
		first++;
	KUNIT_ASSERT_EQ(test, wc.wr_id, ideal->entries[first].wr_id);
	KUNIT_ASSERT_EQ(test, wc.status, ideal->entries[first].status);
	memmove(ideal->entries + first, ideal->entries + first + 1,
		(--ideal->count - first) * sizeof(*ideal->entries));
}

static void reset_both(struct rig *rig, struct ideal_cq *ideal, u32 qp)
{
	struct xsc_queues *queues = &rig->qps[qp].queues;
	u32 kept = 0;

	queues->sq.status.stopped = 0;
	xsc_wq_reset(&queues->sq);
	queues->sq.status.capacity = DEPTH * 4;

	for (u32 i = 0; i < ideal->count; i++)
		if (ideal->entries[i].qp != qp)
			ideal->entries[kept++] = ideal->entries[i];
	ideal->count = kept;
	ideal->posted[qp] = 0;
	ideal->completed[qp] = 0;
}

static void take_random_step(struct kunit *test, struct ideal_cq *ideal, u32 dice)
{
	struct rig *rig = test->priv;
	u32 number = dice % 3, step = dice / 3 % 20;
	struct test_qp *qp = &rig->qps[number];
	bool running = !xsc_wq_is_stopped(&qp->queues.sq);

	if (step < 8) {
		/* A marker beyond the depth shares a WQE, and with it may lose its exact place. */
		if (xsc_wq_outstanding(&qp->queues.sq) == DEPTH)
			return;
		KUNIT_ASSERT_EQ(test, post_write(qp, (u64)number << 32 | ideal->posted[number]), 0);
		ideal->posted[number]++;
		if (running)
			return;
		xsc_flush_posted(&qp->queues.sq);
		complete_ideally(ideal, number, IB_WC_WR_FLUSH_ERR);
	} else if (step < 14) {
		if (ideal->completed[number] == ideal->posted[number])
			return;
		complete_as_card(rig, QPN + number, XSC_MSG_WRITE, ideal->completed[number] * 4);
		complete_ideally(ideal, number, IB_WC_SUCCESS);
	} else if (step < 18) {
		poll_both(test, ideal);
	} else if (step < 19) {
		stop_sq(qp);
		while (ideal->completed[number] != ideal->posted[number])
			complete_ideally(ideal, number, IB_WC_WR_FLUSH_ERR);
	} else {
		reset_both(rig, ideal, number);
	}
}

static void flushes_and_resets_keep_the_order_of_a_shared_cq(struct kunit *test)
{
	struct ideal_cq *ideal = kunit_kmalloc(test, sizeof(*ideal), GFP_KERNEL);
	struct rig *rig = test->priv;
	struct rnd_state random;

	KUNIT_ASSERT_NOT_NULL(test, ideal);
	prandom_seed_state(&random, 1);
	for (int round = 0; round < 300; round++) {
		xa_destroy(&rig->cq.host.queues);
		start_rig(test, rig);
		memset(ideal, 0, sizeof(*ideal));

		while (rig->written < CAPACITY - 1)
			take_random_step(test, ideal, prandom_u32_state(&random));
		while (ideal->count)
			poll_both(test, ideal);
		poll_both(test, ideal);
	}
}

static void every_cq_size_has_slack(struct kunit *test)
{
	u32 entries;

	for (u32 wanted = 1; wanted <= xsc_max_cqe(&andes); wanted++) {
		u32 capacity = xsc_fit_cq(&andes, wanted, &entries), slack = entries - capacity;

		KUNIT_ASSERT_TRUE_MSG(test, capacity >= wanted && slack >= 64 &&
				      is_power_of_2(slack) && entries <= andes.max_cq_depth,
				      "for %u", wanted);
	}
	KUNIT_EXPECT_EQ(test, xsc_fit_cq(&andes, 0, &entries), 0);
	KUNIT_EXPECT_EQ(test, xsc_fit_cq(&andes, xsc_max_cqe(&andes) + 1, &entries), 0);
}

static void maps_each_status_on_both_families(struct kunit *test)
{
	static const struct {
		u8 andes, diamond;
		enum ib_wc_status status;
	} codes[] = {
		{ 0x40, 0xa2, IB_WC_RETRY_EXC_ERR },	{ 0x41, 0xa4, IB_WC_REM_INV_REQ_ERR },
		{ 0x42, 0xa5, IB_WC_REM_ACCESS_ERR },	{ 0x43, 0xa6, IB_WC_REM_OP_ERR },
		{ 0x44, 0xa3, IB_WC_RNR_RETRY_EXC_ERR }, { 0x45, 0xa7, IB_WC_LOC_PROT_ERR },
		{ 0x63, 0xc4, IB_WC_LOC_LEN_ERR },	{ 0x49, 0xab, IB_WC_LOC_QP_OP_ERR },
		{ 0x4c, 0xb2, IB_WC_FATAL_ERR },	{ 0x4e, 0x1f, IB_WC_WR_FLUSH_ERR },
		{ 0x67, 0xd5, IB_WC_LOC_ACCESS_ERR },	{ 0x62, 0xb7, IB_WC_GENERAL_ERR },
	};
	const struct xsc_format *diamond = xsc_format_of(XSC_DIAMOND);

	for (int i = 0; i < ARRAY_SIZE(codes); i++) {
		KUNIT_EXPECT_EQ(test, xsc_error_status(xsc_format_of(XSC_ANDES), codes[i].andes),
				codes[i].status);
		KUNIT_EXPECT_EQ(test, xsc_error_status(diamond, codes[i].diamond), codes[i].status);
	}
	KUNIT_EXPECT_EQ(test, xsc_error_status(diamond, 0xaa), IB_WC_BAD_RESP_ERR);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(writes_a_known_wqe),
	KUNIT_CASE(drops_completions_of_nothing),
	KUNIT_CASE(flushes_a_request_that_the_card_skipped),
	KUNIT_CASE(flushes_each_request_once_and_after_the_card),
	KUNIT_CASE(flushes_and_resets_keep_the_order_of_a_shared_cq),
	KUNIT_CASE(every_cq_size_has_slack),
	KUNIT_CASE(maps_each_status_on_both_families),
	{}
};

static struct kunit_suite suite = {
	.name = "xsc-queue",
	.init = rig_init,
	.exit = rig_exit,
	.test_cases = cases,
};

kunit_test_suite(suite);
