// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The shared queue code, with the test as the card. No case goes far enough to ring a doorbell. */
#include <kunit/test.h>
#include <linux/prandom.h>

#include "queue/poll.h"
#include "queue/post.h"

#define QPN		0x123
#define ENTRIES		128
#define CAPACITY	64

struct rig {
	struct xsc_queues queues;
	struct xsc_cq_ring cq;
	struct xsc_ib_cq_notice notice;
	struct xsc_seg segs[16 + 16 * 4];
	struct xsc_request requests[64];
	struct xsc_cqe cqes[ENTRIES];
	u32 written;
};

static const struct xsc_ib_geometry andes = { XSC_ANDES, 4, 1, 32, 1024, 32768 };

static int rig_init(struct kunit *test)
{
	struct rig *rig = kunit_kzalloc(test, sizeof(*rig), GFP_KERNEL);
	struct ib_qp_cap cap = { .max_send_wr = 16, .max_recv_wr = 16 };
	struct xsc_qp_shape shape;

	KUNIT_ASSERT_NOT_NULL(test, rig);
	test->priv = rig;
	xsc_cq_init(&rig->cq, &andes, rig->cqes, ENTRIES, CAPACITY);
	rig->cq.notice = &rig->notice;
	xa_init(&rig->cq.host.queues);

	KUNIT_ASSERT_EQ(test, xsc_fit_qp(&andes, &cap, false, &shape), 0);
	KUNIT_ASSERT_EQ(test, xsc_qp_bytes(&shape), sizeof(rig->segs));
	KUNIT_ASSERT_EQ(test, xsc_request_count(&shape), ARRAY_SIZE(rig->requests));
	xsc_queues_init(&rig->queues, &andes, &shape, &cap, false, rig->segs, rig->requests);
	rig->queues.qpn = QPN;
	rig->queues.sq.cq = &rig->cq;
	rig->queues.rq.cq = &rig->cq;
	/* As if already reported, since there is no device to report it to. */
	rig->queues.failed = true;
	xsc_queues_enter(&rig->queues, IB_QPS_INIT);
	xsc_queues_enter(&rig->queues, IB_QPS_RTS);
	return xa_insert(&rig->cq.host.queues, QPN, &rig->queues, GFP_KERNEL);
}

static void rig_exit(struct kunit *test)
{
	struct rig *rig = test->priv;

	if (rig)
		xa_destroy(&rig->cq.host.queues);
}

static int post_write(struct rig *rig, u64 wr_id)
{
	struct ib_sge sge = { .addr = 0x7f0000001000, .length = 256, .lkey = 0x20080 };
	struct ib_rdma_wr write = {
		.wr = { .wr_id = wr_id, .sg_list = &sge, .num_sge = 1, .opcode = IB_WR_RDMA_WRITE,
			.send_flags = IB_SEND_SIGNALED },
		.remote_addr = 0x7f0000002000,
		.rkey = 0x40081,
	};
	const struct ib_send_wr *wr = &write.wr;

	return xsc_post_sends(rig->queues.format, &rig->queues, &wr);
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
	struct rig *rig = test->priv;
	struct xsc_wq *sq = &rig->queues.sq;

	memset(rig->segs, 0xa5, sizeof(rig->segs));
	for (int i = 0; i < 6; i++)
		KUNIT_ASSERT_EQ(test, post_write(rig, i), 0);
	KUNIT_EXPECT_MEMEQ(test, (u8 *)xsc_wqe(sq, 5 * 4), expected, sizeof(expected));
	KUNIT_EXPECT_EQ(test, xsc_doorbell_word(rig->queues.format, XSC_DB_SEND, QPN, sq->head),
			0x01230018);
}

static void drops_completions_of_nothing(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct ib_wc wc[2];

	post_write(rig, 7);
	post_write(rig, 8);
	complete_as_card(rig, QPN, XSC_MSG_WRITE, 8);
	KUNIT_EXPECT_EQ(test, xsc_poll_usual(rig->cq.format, &rig->cq, wc), XSC_POLL_UNUSUAL);
	complete_as_card(rig, QPN, XSC_MSG_WRITE, 1);
	complete_as_card(rig, QPN + 1, XSC_MSG_WRITE, 0);
	complete_as_card(rig, QPN, XSC_CQE_RECV, 0);
	complete_as_card(rig, QPN, XSC_MSG_WRITE, 4);
	complete_as_card(rig, QPN, XSC_MSG_WRITE, 4);

	KUNIT_ASSERT_EQ(test, xsc_poll_general(&rig->cq, 2, wc), 1);
	KUNIT_EXPECT_EQ(test, wc->wr_id, 8);
}

static void flushes_each_request_once_and_after_the_ring(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct ib_wc wc;

	for (int i = 0; i < 16; i++)
		KUNIT_ASSERT_EQ(test, post_write(rig, i), 0);
	KUNIT_EXPECT_EQ(test, post_write(rig, 16), -ENOMEM);

	complete_as_card(rig, QPN, XSC_MSG_WRITE, 0);
	complete_as_card(rig, QPN, 0x80 | 0x4e, 3 * 4);
	xsc_queues_enter(&rig->queues, IB_QPS_ERR);
	KUNIT_EXPECT_EQ_MSG(test, post_write(rig, 16), 0, "no room for the marker of a drain");

	for (int i = 0; i <= 16; i++) {
		KUNIT_ASSERT_EQ(test, xsc_poll_general(&rig->cq, 1, &wc), 1);
		KUNIT_EXPECT_EQ(test, wc.wr_id, i);
		KUNIT_EXPECT_EQ(test, wc.status, i ? IB_WC_WR_FLUSH_ERR : IB_WC_SUCCESS);
	}
	KUNIT_EXPECT_EQ(test, xsc_poll_usual(rig->cq.format, &rig->cq, &wc), XSC_POLL_EMPTY);
}

static void purge_keeps_the_others_in_order(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct rnd_state random;

	prandom_seed_state(&random, 1);
	for (int round = 0; round < 500; round++) {
		u32 count = prandom_u32_state(&random) % CAPACITY, kept = 0;

		xsc_cq_init(&rig->cq, &andes, rig->cqes, ENTRIES, CAPACITY);
		for (rig->written = 0; rig->written < count;) {
			bool ours = prandom_u32_state(&random) % 2;

			complete_as_card(rig, ours ? QPN : QPN + 1, 0, ours ? U16_MAX : kept++);
		}

		xsc_cq_purge(&rig->cq, QPN);
		KUNIT_ASSERT_PTR_EQ(test, rig->cq.next, &rig->cqes[count - kept]);
		for (u32 i = 0; i < kept; i++)
			KUNIT_ASSERT_EQ(test, le16_to_cpu(rig->cq.next[i].id), i);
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
	KUNIT_CASE(flushes_each_request_once_and_after_the_ring),
	KUNIT_CASE(purge_keeps_the_others_in_order),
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
