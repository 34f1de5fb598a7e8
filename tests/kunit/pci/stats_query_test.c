// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The counter table, the statistics requests, and the decoding of their
 * replies.
 */
#include <kunit/test.h>
#include <linux/ethtool.h>
#include <linux/prandom.h>
#include <linux/seq_buf.h>
#include <linux/unaligned.h>

#include "stats/query.h"

#define PORT_NAMES \
	"rdma_tx_pkts rdma_tx_bytes rdma_rx_pkts rdma_rx_bytes np_cnp_sent " \
	"rp_cnp_handled np_ecn_marked_roce_packets rp_cnp_ignored "
#define EVENT_NAMES \
	"out_of_sequence packet_seq_err out_of_buffer rnr_nak_retry_err " \
	"local_ack_timeout_err rx_read_requests rx_write_requests " \
	"duplicate_requests "
#define TRAFFIC_NAMES \
	"rdma_tx_pkts_func rdma_tx_payload_bytes rdma_rx_pkts_func " \
	"rdma_rx_payload_bytes "
#define LOOPBACK_NAMES \
	"rdma_loopback_pkts rdma_loopback_bytes "
#define ANDES_NAMES \
	PORT_NAMES \
	"read_rsp_out_of_seq implied_nak_seq_err " EVENT_NAMES TRAFFIC_NAMES \
	LOOPBACK_NAMES
#define DIAMOND_NAMES \
	PORT_NAMES \
	"- - " EVENT_NAMES TRAFFIC_NAMES LOOPBACK_NAMES \
	"out_of_sequence_sr packet_seq_err_sr rdma_ndp_rx_pkts " \
	"rdma_ndp_rx_trimmed_pkts rdma_ndp_trimmed_pkts_sr " \
	"rx_icrc_encapsulated "
#define RTT_NAMES \
	"roce_rtt_req_sent roce_rtt_req_rcvd roce_rtt_rsp_sent " \
	"roce_rtt_rsp_rcvd veroce_rtt_req_sent veroce_rtt_req_rcvd " \
	"veroce_rtt_rsp_sent veroce_rtt_rsp_rcvd "
#define ROCE_NAMES \
	"tx_roce_packets tx_roce_bytes rx_roce_packets rx_roce_bytes "
#define DCQCN_NAMES \
	"cnp_handled alpha_recovery reset_timeout reset_bytecount "
#define GLOBAL_NAMES \
	"global_rdma_loopback_pkts global_rdma_loopback_bytes " \
	"global_rx_icrc_encapsulated global_req_cqe_error " \
	"global_resp_cqe_error global_cqe_msg_code_error "
#define FASTCC_NAMES \
	"fastcc_cnp_evt_delivered fastcc_rtt_rsp_evt_delivered " \
	"fastcc_ooo_evt_delivered fastcc_rto_evt_delivered " \
	"fastcc_tx_evt_delivered fastcc_create_evt_delivered " \
	"fastcc_rtt_req_evt_delivered fastcc_cnp_evt_drop " \
	"fastcc_rtt_rsp_evt_drop fastcc_ooo_evt_drop fastcc_rto_evt_drop " \
	"fastcc_tx_evt_drop fastcc_create_evt_drop fastcc_update_win_cnt " \
	"fastcc_update_rate_cnt "
#define FRAME_NAMES \
	"tx_pause rx_pause rx_fcs_errors rx_discards tx_multicast_phy " \
	"tx_broadcast_phy rx_multicast_phy rx_broadcast_phy - - " \
	"rx_out_of_buffer "

/*
 * Where the RDMA reply has rx_write_requests, and the congestion reply
 * cnp_handled
 */
#define WRITES_AT	144
#define CNPS_AT		8

struct rig {
	struct xsc_device xdev;
	struct xsc_query query;
	struct xsc_totals totals;
	u8 listed[XSC_COUNTERS];
	char text[2048];
};

static int rig_init(struct kunit *test)
{
	struct rig *rig = kunit_kzalloc(test, sizeof(*rig), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, rig);
	rig->xdev.caps.features = U32_MAX;
	rig->xdev.caps.mac_port = 5;
	test->priv = rig;
	return 0;
}

/* Leaves a good reply of version 1 with every counter at zero. */
static struct rig *ask(struct kunit *test, enum xsc_query_type type,
		       unsigned int fallbacks)
{
	struct rig *rig = test->priv;

	rig->query = (struct xsc_query){ .type = type, .restarted = true };
	KUNIT_ASSERT_TRUE(test, xsc_query_prepare(&rig->query, &rig->xdev,
						  fallbacks));
	if (type == XSC_QUERY_RDMA || type == XSC_QUERY_ETH ||
	    type == XSC_QUERY_UNICAST)
		rig->query.reply[8] = !rig->xdev.caps.is_vf;
	if (type == XSC_QUERY_RDMA)
		rig->query.reply[11] = 1;
	return rig;
}

static int decode(struct rig *rig)
{
	return xsc_query_decode(&rig->query, &rig->xdev, &rig->totals);
}

static u64 report_writes(struct kunit *test, u64 value)
{
	struct rig *rig = test->priv;

	put_unaligned_be64(value, rig->query.reply + WRITES_AT);
	KUNIT_EXPECT_EQ(test, decode(rig), 0);
	return rig->totals.total[XSC_COUNTER_rx_write_requests];
}

static u64 report_cnps(struct kunit *test, u32 value)
{
	struct rig *rig = test->priv;

	put_unaligned_be32(value, rig->query.reply + CNPS_AT);
	KUNIT_EXPECT_EQ(test, decode(rig), 0);
	return rig->totals.total[XSC_COUNTER_cnp_handled];
}

static void names_fit_ethtool(struct kunit *test)
{
	for (int i = 0; i < XSC_COUNTERS; i++)
		KUNIT_EXPECT_LT(test, strlen(xsc_counter_name(i)),
				ETH_GSTRING_LEN);
}

static const struct request_case {
	const char *name;
	enum xsc_query_type type;
	unsigned int fallbacks;
	enum xsc_generation generation;
	u32 feature;
	const char *request;
	u32 reply_len;
} request_cases[] = {
	{ "rdma", XSC_QUERY_RDMA, 0, XSC_ANDES, BIT(0),
	  "120300000000000105000000", 320 },
	{ "rdma, short", XSC_QUERY_RDMA, 1, XSC_ANDES, BIT(0),
	  "120300000000000105000000", 256 },
	{ "rdma, oldest", XSC_QUERY_RDMA, 2, XSC_ANDES, BIT(0),
	  "120300000000000005000000", 256 },
	{ "global", XSC_QUERY_GLOBAL, 0, XSC_ANDES, BIT(0),
	  "121000000000000000000000", 56 },
	{ "congestion, andes", XSC_QUERY_CONGESTION, 0, XSC_ANDES, BIT(0),
	  "104b000000000000104b000400000005", 24 },
	{ "congestion, diamond", XSC_QUERY_CONGESTION, 0, XSC_DIAMOND, BIT(0),
	  "104b000000000001104b000400000005", 84 },
	{ "ethernet", XSC_QUERY_ETH, 0, XSC_ANDES, 0,
	  "120400000000000105000000", 136 },
	{ "unicast", XSC_QUERY_UNICAST, 0, XSC_ANDES, BIT(7),
	  "12110000000000000500", 32 },
	{ "flaps", XSC_QUERY_FLAPS, 0, XSC_ANDES, BIT(9),
	  "12130000000000000500000000000000", 24 },
	{ "storms", XSC_QUERY_STORMS, 0, XSC_ANDES, BIT(3),
	  "12020000000000000500", 16 },
	{ "warnings", XSC_QUERY_STORM_WARNINGS, 0, XSC_ANDES, BIT(24),
	  "12160000000000000500", 16 },
	{ "priorities", XSC_QUERY_PRIORITY, 0, XSC_ANDES, 0,
	  "08290000000000000500", 264 },
	{ "pfc", XSC_QUERY_PFC, 0, XSC_ANDES, BIT(1), "08330000000000000500",
	  264 },
	{ "discards", XSC_QUERY_DISCARDS, 0, XSC_ANDES, BIT(4),
	  "12190000000000000500", 72 },
};

KUNIT_ARRAY_PARAM_DESC(request, request_cases, name);

static void request_is_right_and_needs_its_feature(struct kunit *test)
{
	const struct request_case *want = test->param_value;
	struct rig *rig = test->priv;
	struct xsc_command *cmd;

	cmd = &rig->query.cmd;
	rig->xdev.generation = want->generation;
	rig->xdev.caps.features = want->feature;
	ask(test, want->type, want->fallbacks);
	sprintf(rig->text, "%*phN", cmd->request_len, cmd->request);
	KUNIT_EXPECT_STREQ(test, &rig->text[0], want->request);
	KUNIT_EXPECT_EQ(test, cmd->reply_len, want->reply_len);
	KUNIT_EXPECT_TRUE(test, cmd->urgent);

	rig->xdev.caps.features = ~want->feature;
	KUNIT_EXPECT_EQ(test, xsc_query_prepare(&rig->query, &rig->xdev, 0),
			!want->feature);
}

static unsigned long askable(struct rig *rig, unsigned int fallbacks)
{
	unsigned long types = 0;

	for (rig->query.type = 0; rig->query.type < XSC_QUERIES;
	     rig->query.type++)
		if (xsc_query_prepare(&rig->query, &rig->xdev, fallbacks))
			types |= BIT(rig->query.type);
	return types;
}

static void functions_ask_only_what_they_may(struct kunit *test)
{
	unsigned long all = BIT(XSC_QUERIES) - 1;
	struct rig *rig = test->priv;

	KUNIT_EXPECT_EQ(test, askable(rig, 0), all);
	KUNIT_EXPECT_EQ(test, askable(rig, 2), BIT(XSC_QUERY_RDMA));
	KUNIT_EXPECT_EQ(test, askable(rig, 3), 0);
	rig->xdev.caps.pf_id = 1;
	KUNIT_EXPECT_EQ(test, askable(rig, 0), all & ~BIT(XSC_QUERY_GLOBAL));
	rig->xdev.caps.pf_id = 0;
	rig->xdev.caps.is_vf = true;
	KUNIT_EXPECT_EQ(test, askable(rig, 0),
			BIT(XSC_QUERY_RDMA) | BIT(XSC_QUERY_ETH));
}

/*
 * @slots names the reply's counters from offset @first on, with "-" for one
 * that is not listed.
 */
static const struct layout_case {
	const char *name;
	enum xsc_query_type type;
	enum xsc_counter_list list;
	enum xsc_generation generation;
	u8 version;
	unsigned int first;
	const char *slots;
	bool is_vf;
	unsigned int fallbacks;
} layout_cases[] = {
	{ "andes 0", XSC_QUERY_RDMA, XSC_LIST_RAW, XSC_ANDES, 0, 16,
	  ANDES_NAMES },
	{ "andes 1", XSC_QUERY_RDMA, XSC_LIST_RAW, XSC_ANDES, 1, 16,
	  ANDES_NAMES },
	{ "andes 9", XSC_QUERY_RDMA, XSC_LIST_RAW, XSC_ANDES, 9, 16,
	  ANDES_NAMES },
	{ "diamond 0", XSC_QUERY_RDMA, XSC_LIST_RAW, XSC_DIAMOND, 0, 16,
	  DIAMOND_NAMES },
	{ "diamond 1", XSC_QUERY_RDMA, XSC_LIST_RAW, XSC_DIAMOND, 1, 16,
	  DIAMOND_NAMES RTT_NAMES },
	{ "diamond-next 9", XSC_QUERY_RDMA, XSC_LIST_RAW, XSC_DIAMOND_NEXT, 9,
	  16, DIAMOND_NAMES RTT_NAMES },
	{ "diamond 1, short", XSC_QUERY_RDMA, XSC_LIST_RAW, XSC_DIAMOND, 1, 16,
	  DIAMOND_NAMES, .fallbacks = 1 },
	{ "vf", XSC_QUERY_RDMA, XSC_LIST_DEVICE, XSC_ANDES, 1, 16,
	  TRAFFIC_NAMES EVENT_NAMES, .is_vf = true },
	{ "alias", XSC_QUERY_RDMA, XSC_LIST_PORT, XSC_ANDES, 1, 152,
	  "duplicate_request " },
	{ "alias, vf", XSC_QUERY_RDMA, XSC_LIST_PORT, XSC_ANDES, 1, 104,
	  "duplicate_request ", .is_vf = true },
	{ "global", XSC_QUERY_GLOBAL, XSC_LIST_DEVICE, XSC_ANDES, 0, 8,
	  GLOBAL_NAMES },
	{ "congestion, andes", XSC_QUERY_CONGESTION, XSC_LIST_OPTIONAL,
	  XSC_ANDES, 1, 8, DCQCN_NAMES },
	{ "congestion, diamond 0", XSC_QUERY_CONGESTION, XSC_LIST_OPTIONAL,
	  XSC_DIAMOND, 0, 8, DCQCN_NAMES, .fallbacks = 1 },
	{ "congestion, diamond 1", XSC_QUERY_CONGESTION, XSC_LIST_OPTIONAL,
	  XSC_DIAMOND, 1, 8, DCQCN_NAMES FASTCC_NAMES },
	{ "ethernet", XSC_QUERY_ETH, XSC_LIST_ETHTOOL, XSC_ANDES, 1, 16,
	  ROCE_NAMES FRAME_NAMES },
	{ "ethernet, vf", XSC_QUERY_ETH, XSC_LIST_ETHTOOL, XSC_ANDES, 1, 16,
	  ROCE_NAMES, .is_vf = true },
	{ "unicast", XSC_QUERY_UNICAST, XSC_LIST_ETHTOOL, XSC_ANDES, 0, 16,
	  "tx_unicast_phy rx_unicast_phy " },
	{ "flaps", XSC_QUERY_FLAPS, XSC_LIST_ETHTOOL, XSC_ANDES, 0, 8,
	  "link_up_cnt link_down_cnt " },
};

KUNIT_ARRAY_PARAM_DESC(layout, layout_cases, name);

/* Its bytes all differ, and the lowest tells the slot. */
static u64 mark(unsigned int slot, bool narrow)
{
	return (narrow ? 0xa1b2c300 : 0x8192a3b4c5d6e700) + slot;
}

/*
 * Marks each slot of the reply, decodes it, and names the counters by the marks
 * that they got.
 */
static const char *decoded_slots(struct kunit *test, enum xsc_counter_list list,
				 unsigned int first)
{
	unsigned int width, slot, count;
	struct rig *rig = test->priv;
	struct seq_buf text;
	bool narrow;

	narrow = rig->query.type == XSC_QUERY_CONGESTION;
	width = narrow ? 4 : 8;
	for (slot = 0; first + (slot + 1) * width <= sizeof(rig->query.reply);
	     slot++) {
		if (narrow)
			put_unaligned_be32(mark(slot, narrow),
					   rig->query.reply + first + slot * 4);
		else
			put_unaligned_be64(mark(slot, narrow),
					   rig->query.reply + first + slot * 8);
	}
	KUNIT_ASSERT_EQ(test, decode(rig), 0);

	seq_buf_init(&text, rig->text, sizeof(rig->text));
	count = xsc_totals_list(&rig->totals, &rig->xdev, list, rig->listed);
	for (unsigned int i = slot = 0; i < count && slot <= U8_MAX; slot++) {
		bool here = rig->totals.total[rig->listed[i]] ==
			    mark(slot, narrow);

		seq_buf_printf(&text, "%s ",
			       here ? xsc_counter_name(rig->listed[i++]) : "-");
	}
	return seq_buf_str(&text);
}

static void each_name_gets_its_own_value(struct kunit *test)
{
	const struct layout_case *want = test->param_value;
	struct rig *rig = test->priv;

	rig->xdev.generation = want->generation;
	rig->xdev.caps.is_vf = want->is_vf;
	ask(test, want->type, want->fallbacks);
	if (want->type == XSC_QUERY_RDMA)
		rig->query.reply[11] = want->version;
	KUNIT_EXPECT_STREQ(test, decoded_slots(test, want->list, want->first),
			   want->slots);
}

static const struct priority_case {
	const char *name;
	enum xsc_query_type type;
	enum xsc_generation generation;
	const char *slots;	/* of one priority, with N for its number */
} priority_cases[] = {
	{ "traffic", XSC_QUERY_PRIORITY, XSC_ANDES,
	  "tx_prioN_bytes rx_prioN_bytes tx_prioN_packets rx_prioN_packets " },
	{ "pauses, andes", XSC_QUERY_PFC, XSC_ANDES,
	  "tx_prioN_pause tx_prioN_pause_duration rx_prioN_pause rx_prioN_pause_duration " },
	{ "pauses, diamond", XSC_QUERY_PFC, XSC_DIAMOND,
	  "- tx_prioN_pause_duration - rx_prioN_pause_duration " },
	{ "discards", XSC_QUERY_DISCARDS, XSC_ANDES, "rx_prioN_discards " },
};

KUNIT_ARRAY_PARAM_DESC(priority, priority_cases, name);

static void each_priority_gets_its_own_values(struct kunit *test)
{
	const struct priority_case *want = test->param_value;
	size_t length = strlen(want->slots);
	struct rig *rig = test->priv;
	char *slots;

	slots = kunit_kzalloc(test, 8 * length + 1, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, slots);
	for (int priority = 0; priority < 8; priority++)
		strreplace(memcpy(slots + priority * length, want->slots,
				  length),
			   'N', '0' + priority);
	rig->xdev.generation = want->generation;
	ask(test, want->type, 0);
	KUNIT_EXPECT_STREQ(test, decoded_slots(test, XSC_LIST_ETHTOOL, 8),
			   slots);
}

static void bad_replies_change_nothing(struct kunit *test)
{
	struct rig *rig = ask(test, XSC_QUERY_RDMA, 0);
	u64 *writes;

	writes = &rig->totals.total[XSC_COUNTER_rx_write_requests];
	report_writes(test, 1000);
	put_unaligned_be64(7, rig->query.reply + WRITES_AT);
	rig->query.cmd.err = -EIO;
	KUNIT_EXPECT_EQ(test, decode(rig), -EIO);
	rig->query.cmd.err = 0;

	rig->query.reply[8] = 0;
	KUNIT_EXPECT_EQ(test, decode(rig), -EPROTO);
	rig->query.reply[8] = 2;
	KUNIT_EXPECT_EQ(test, decode(rig), -EPROTO);
	rig->query.reply[8] = 1;

	put_unaligned_be64(U64_MAX, rig->query.reply + WRITES_AT);
	KUNIT_EXPECT_EQ(test, decode(rig), -EPROTO);

	KUNIT_EXPECT_EQ(test, *writes, 1000);
	KUNIT_EXPECT_EQ(test, report_writes(test, 1001), 1001);
}

static void vf_refuses_the_pf_form(struct kunit *test)
{
	struct rig *rig = test->priv;

	rig->xdev.caps.is_vf = true;
	ask(test, XSC_QUERY_RDMA, 0)->query.reply[8] = 1;
	KUNIT_EXPECT_EQ(test, decode(rig), -EPROTO);
	KUNIT_EXPECT_TRUE(test,
			  bitmap_empty(rig->totals.supplied, XSC_COUNTERS));
}

static void older_reply_leaves_newer_counters_stale(struct kunit *test)
{
	struct rig *rig = test->priv;

	rig->xdev.generation = XSC_DIAMOND;
	put_unaligned_be64(40, ask(test, XSC_QUERY_RDMA, 0)->query.reply + 256);
	KUNIT_EXPECT_EQ(test, decode(rig), 0);

	rig->query.reply[11] = 0;
	put_unaligned_be64(0, rig->query.reply + 256);
	KUNIT_EXPECT_EQ(test, decode(rig), -EPROTO);

	rig->query.reply[11] = 1;
	put_unaligned_be64(41, rig->query.reply + 256);
	KUNIT_EXPECT_EQ(test, decode(rig), 0);
	KUNIT_EXPECT_EQ(test, rig->totals.total[XSC_COUNTER_roce_rtt_req_sent],
			41);
}

static void wide_counter_that_falls_has_restarted(struct kunit *test)
{
	struct rig *rig = ask(test, XSC_QUERY_RDMA, 0);

	KUNIT_EXPECT_EQ(test, report_writes(test, 1000), 1000);
	KUNIT_EXPECT_EQ(test, report_writes(test, 1000), 1000);
	put_unaligned_be64(3, rig->query.reply + WRITES_AT);
	KUNIT_EXPECT_EQ(test, decode(rig), -EAGAIN);
	KUNIT_EXPECT_EQ(test, report_writes(test, 3), 1003);
	KUNIT_EXPECT_EQ(test, report_writes(test, U64_MAX - 1), U64_MAX);
}

static void torn_reading_adds_nothing(struct kunit *test)
{
	struct rig *rig = ask(test, XSC_QUERY_RDMA, 0);

	report_writes(test, 1000);
	KUNIT_EXPECT_EQ(test, report_writes(test, 999), 1000);
	KUNIT_EXPECT_EQ(test, report_writes(test, 999), 1000);
	KUNIT_EXPECT_EQ(test, report_writes(test, U32_MAX), U32_MAX);

	/* The low half has wrapped, and the high half has yet to. */
	put_unaligned_be64(5, rig->query.reply + WRITES_AT);
	KUNIT_EXPECT_EQ(test, decode(rig), -EAGAIN);
	KUNIT_EXPECT_EQ(test, report_writes(test, BIT_ULL(32) + 7),
			BIT_ULL(32) + 7);

	ask(test, XSC_QUERY_CONGESTION, 0);
	report_cnps(test, 50);
	KUNIT_EXPECT_EQ(test, report_cnps(test, 49), 50);
	KUNIT_EXPECT_EQ(test, report_cnps(test, 51), 51);
}

static void
blank_blocks_are_a_restart_only_if_the_rest_falls(struct kunit *test)
{
	struct rig *rig = ask(test, XSC_QUERY_RDMA, 0);

	put_unaligned_be64(50, rig->query.reply + 16);
	report_writes(test, 1000);
	put_unaligned_be64(0, rig->query.reply + WRITES_AT);
	KUNIT_EXPECT_EQ(test, decode(rig), -EPROTO);
	KUNIT_EXPECT_EQ(test, report_writes(test, 1001), 1001);

	put_unaligned_be64(0, rig->query.reply + 16);
	put_unaligned_be64(0, rig->query.reply + WRITES_AT);
	KUNIT_EXPECT_EQ(test, decode(rig), -EAGAIN);
	KUNIT_EXPECT_EQ(test, report_writes(test, 0), 1001);
	KUNIT_EXPECT_EQ(test, report_writes(test, 2000), 3001);
}

static void narrow_counter_wraps_except_over_a_reset(struct kunit *test)
{
	struct rig *rig = ask(test, XSC_QUERY_CONGESTION, 0);

	KUNIT_EXPECT_EQ(test, report_cnps(test, U32_MAX), U32_MAX);
	KUNIT_EXPECT_EQ(test, report_cnps(test, 9), BIT_ULL(32) + 9);
	rig->query.restarted = true;
	KUNIT_EXPECT_EQ(test, report_cnps(test, 2), BIT_ULL(32) + 11);
	rig->query.restarted = true;
	KUNIT_EXPECT_EQ(test, report_cnps(test, 5), BIT_ULL(32) + 14);
}

/*
 * The card counts, wraps, fails queries and is reset; the totals must be all
 * that happened.
 */
static void totals_equal_the_events(struct kunit *test)
{
	struct rnd_state random;

	prandom_seed_state(&random, 0xc0ffee);
	for (int narrow = 0; narrow < 2; narrow++) {
		struct rig *rig = ask(test,
				      narrow ? XSC_QUERY_CONGESTION :
					       XSC_QUERY_RDMA,
				      0);
		u64 events = 0, on_card = 0, total;

		for (int step = 0; step < 2000; step++) {
			u32 rise = prandom_u32_state(&random) >> step % 32;

			if (prandom_u32_state(&random) % 16 == 0) {
				rig->query.restarted = true;
				on_card = 0;
				rise = 0;
			}
			events += rise;
			on_card += rise;

			rig->query.cmd.err = -EIO;
			KUNIT_ASSERT_EQ(test, decode(rig), -EIO);
			rig->query.cmd.err = 0;
			total = narrow ? report_cnps(test, on_card) :
					 report_writes(test, on_card);
			KUNIT_ASSERT_EQ_MSG(test, total, events, "at step %d",
					    step);
		}
	}
}

static void random_replies_never_lower_a_total(struct kunit *test)
{
	u64 *before = kunit_kcalloc(test, XSC_COUNTERS, sizeof(*before),
				    GFP_KERNEL);
	struct rig *rig = test->priv;
	unsigned int decoded = 0;
	struct rnd_state random;

	KUNIT_ASSERT_NOT_NULL(test, before);
	prandom_seed_state(&random, 0xbadc0de);
	for (int step = 0; step < 3000; step++) {
		u32 choice = prandom_u32_state(&random);

		rig->xdev.generation = (choice >> 8) % XSC_GENERATIONS;
		rig->xdev.caps.is_vf = choice % 8 == 0;
		rig->query.type = (choice >> 16) % XSC_QUERIES;
		rig->query.restarted = choice & BIT(3);
		if (!xsc_query_prepare(&rig->query, &rig->xdev,
				       !(choice & 0x30)))
			continue;
		prandom_bytes_state(&random, rig->query.reply,
				    sizeof(rig->query.reply));
		rig->query.reply[8] %= 3;

		decoded += !decode(rig);
		for (int i = 0; i < XSC_COUNTERS; i++) {
			KUNIT_ASSERT_GE(test, rig->totals.total[i], before[i]);
			before[i] = rig->totals.total[i];
		}
	}
	KUNIT_EXPECT_GT(test, decoded, 1000);
}

static struct kunit_case stats_query_cases[] = {
	KUNIT_CASE(names_fit_ethtool),
	KUNIT_CASE_PARAM(request_is_right_and_needs_its_feature,
			 request_gen_params),
	KUNIT_CASE(functions_ask_only_what_they_may),
	KUNIT_CASE_PARAM(each_name_gets_its_own_value, layout_gen_params),
	KUNIT_CASE_PARAM(each_priority_gets_its_own_values,
			 priority_gen_params),
	KUNIT_CASE(bad_replies_change_nothing),
	KUNIT_CASE(vf_refuses_the_pf_form),
	KUNIT_CASE(older_reply_leaves_newer_counters_stale),
	KUNIT_CASE(wide_counter_that_falls_has_restarted),
	KUNIT_CASE(torn_reading_adds_nothing),
	KUNIT_CASE(blank_blocks_are_a_restart_only_if_the_rest_falls),
	KUNIT_CASE(narrow_counter_wraps_except_over_a_reset),
	KUNIT_CASE(totals_equal_the_events),
	KUNIT_CASE(random_replies_never_lower_a_total),
	{}
};

static struct kunit_suite stats_query_suite = {
	.name = "xsc-stats-query",
	.init = rig_init,
	.test_cases = stats_query_cases,
};

kunit_test_suite(stats_query_suite);
