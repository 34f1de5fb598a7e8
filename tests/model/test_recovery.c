// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What goes wrong on the cable: each counter's cause, and that the data survives. */

#include "rig.h"

static struct end a, b;

static const char *const fault_counters[] = {
	"out_of_sequence", "packet_seq_err", "out_of_buffer", "rnr_nak_retry_err",
	"local_ack_timeout_err", "duplicate_requests", "read_rsp_out_of_seq", "implied_nak_seq_err",
	"np_ecn_marked_roce_packets", "np_cnp_sent", "rp_cnp_handled", "rp_cnp_ignored",
	"cnp_handled", "alpha_recovery", "reset_timeout", "reset_bytecount",
	"global_rx_icrc_encapsulated", "rx_fcs_errors", "rx_discards", "tx_pause", "rx_pause",
	"tx_pause_storm_warn", "tx_pause_storm_triggered", "req_cqe_error", "resp_cqe_error",
};

/* @wanted lists, in the order above, all of those that are not 0. */
static void expect_counters(struct node *node, const char *wanted)
{
	char got[512] = "", *end = got;

	for (u32 i = 0; i < ARRAY_SIZE(fault_counters); i++) {
		u32 value = get_counter(node, fault_counters[i]);

		if (value)
			end += sprintf(end, "%s%s=%u", *got ? " " : "", fault_counters[i], value);
	}
	if (strcmp(got, wanted))
		rig_fail(__FILE__, __LINE__, "counters are \"%s\", not \"%s\"", got, wanted);
}

TEST(each_fault_moves_only_its_counters)
{
	static const struct {
		const char *set_a, *set_b;
		enum work work;
		u32 length;
		const char *rises_a, *rises_b;
	} cases[] = {
		{ "", "", WRITE, 100000, "", "" },
		{ "", "", READ, 100000, "", "" },
		{ "tx_fault=drop:kind=write:nth=2", "", WRITE, 9000,
		  "packet_seq_err=1", "out_of_sequence=1" },
		{ "tx_fault=drop:kind=write", "", WRITE, 1, "local_ack_timeout_err=1", "" },
		{ "", "tx_fault=drop:kind=ack", WRITE, 1,
		  "local_ack_timeout_err=1", "duplicate_requests=1" },
		{ "tx_fault=duplicate:kind=request", "", WRITE, 1, "", "duplicate_requests=1" },
		{ "tx_fault=reorder", "", WRITE, 2000,
		  "packet_seq_err=1", "out_of_sequence=1 duplicate_requests=1" },
		{ "tx_fault=corrupt", "", WRITE, 1,
		  "local_ack_timeout_err=1", "global_rx_icrc_encapsulated=1" },
		{ "", "tx_fault=drop:kind=read_response", READ, 2000,
		  "read_rsp_out_of_seq=1", "duplicate_requests=1" },
		{ "tx_fault=ecn", "", WRITE, 1,
		  "rp_cnp_handled=1 cnp_handled=1 alpha_recovery=5 reset_timeout=5",
		  "np_ecn_marked_roce_packets=1 np_cnp_sent=1" },
		{ "tx_fault=ecn;cc_bytes=2048", "", WRITE, 5 * 1024,
		  "rp_cnp_handled=1 cnp_handled=1 alpha_recovery=5 reset_timeout=3 reset_bytecount=2",
		  "np_ecn_marked_roce_packets=1 np_cnp_sent=1" },
		{ "ecn=1;reaction_point=off", "", WRITE, 3000,
		  "rp_cnp_ignored=3", "np_ecn_marked_roce_packets=3 np_cnp_sent=3" },
		{ "", "rx_fault=ecn;notification_point=off", WRITE, 1,
		  "", "np_ecn_marked_roce_packets=1" },
		{ "", "rx_fault=fcs", WRITE, 1, "local_ack_timeout_err=1", "rx_fcs_errors=1" },
		{ "", "rx_fault=drop", WRITE, 1, "local_ack_timeout_err=1", "rx_discards=1" },
		{ "", "rx_fault=congest:count=2", WRITE, 3000, "rx_pause=2", "tx_pause=2" },
		{ "", "rx_fault=storm", WRITE, 1,
		  "rx_pause=1", "tx_pause=1 tx_pause_storm_warn=1 tx_pause_storm_triggered=1" },
	};

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		connect_pair(&a, &b, "");
		set(a.node, cases[i].set_a);
		set(b.node, cases[i].set_b);
		post(&a, &b, WR(.work = cases[i].work, .length = cases[i].length));
		pass_time(SECOND);
		CHECK_EQ(next_cqe(&a.cq).error, 0);
		CHECK(!memcmp(a.buffer, b.buffer, cases[i].length));
		expect_counters(a.node, cases[i].rises_a);
		expect_counters(b.node, cases[i].rises_b);
		CHECK_EQ(get_counter(b.node, "rx_write_requests"), cases[i].work == WRITE);
		CHECK_EQ(get_counter(b.node, "rx_read_requests"), cases[i].work == READ);
		unplug_all();
	}
}

TEST(traffic_is_counted_exactly)
{
	connect_pair(&a, &b, "");
	post(&a, &b, WR(.work = WRITE, .length = 2049));
	settle();
	CHECK_EQ(get_counter(a.node, "rdma_tx_pkts"), 3);
	CHECK_EQ(get_counter(a.node, "rdma_tx_payload_bytes"), 2049);
	/* Three sets of headers and ICRC, one RETH, and padding. */
	CHECK_EQ(get_counter(b.node, "rdma_rx_bytes"), 2049 + 3 * 58 + 16 + 3);
	CHECK_EQ(get_counter(b.node, "rdma_rx_payload_bytes"), 2049);
	CHECK_EQ(get_counter(a.node, "rdma_rx_pkts_func"), 1);
}

TEST(an_ack_that_passes_a_read_is_an_implied_nak)
{
	connect_pair(&a, &b, "");
	set(b.node, "tx_fault=drop:kind=read_response");
	build_work(&a, &b, WR(.work = READ, .length = 8));
	post(&a, &b, WR(.work = WRITE, .remote = 100, .length = 8));
	CHECK_EQ(next_cqe(&a.cq).error, 0);
	expect_counters(a.node, "implied_nak_seq_err=1");
	expect_counters(b.node, "duplicate_requests=2");
}

TEST(a_send_waits_for_a_receive_wqe)
{
	connect_pair(&a, &b, "");
	post(&a, &b, WR(.work = SEND, .length = 5000));
	pass_time(9 * 1280000);
	receive_into(&b, 0, 5000);
	pass_time(SECOND);
	CHECK_EQ(next_cqe(&b.cq).length, 5000);
	expect_counters(a.node, "rnr_nak_retry_err=10");
	expect_counters(b.node, "out_of_buffer=10");
}

TEST(retries_run_out)
{
	connect_pair(&a, &b, "");
	CHECK_EQ(transition(&a.qp, 0x50a, NO_FIELDS), 0);
	connect_end(&a, &b, FIELDS({ 44, 1, 2 }));
	post(&a, &b, WR(.work = SEND));
	pass_time(SECOND);
	CHECK_EQ(next_cqe(&a.cq).error, 0x44);
	expect_counters(a.node, "rnr_nak_retry_err=3 req_cqe_error=1");

	set(b.node, "link=down");
	post(&b, &a, WR(.work = WRITE));
	pass_time(10 * SECOND);
	expect_counters(b.node, "out_of_buffer=3 local_ack_timeout_err=7");
	pass_time(SECOND);
	CHECK_EQ(next_cqe(&b.cq).error, 0x40);
}

TEST(a_stalled_host_causes_no_timeout)
{
	connect_pair(&a, &b, "prompt=off");
	post(&a, &b, WR(.work = READ, .length = 8));
	xsc_model_run(a.node->model);
	stall_host(60 * SECOND);
	xsc_model_run(a.node->model);
	CHECK_EQ(next_cqe(&a.cq).error, 0);
	expect_counters(a.node, "");
}

/* Each request has a slot of the buffers to itself while it is outstanding. */
#define SLOTS		24
#define SLOT_SIZE	(BUFFER_SIZE / SLOTS / 8 * 8)

static struct work_request random_request(u32 number)
{
	struct work_request wr = {
		.work = rig_random(4),
		.local = number % SLOTS * SLOT_SIZE,
		.remote = number % SLOTS * SLOT_SIZE,
		.length = 8 + rig_random(rig_random(2) ? 100 : SLOT_SIZE - 8),
		.flags = rig_random(8) ? 0 : FENCED,
	};

	if (wr.work == MAD) {
		wr.work = FETCH_ADD;
		wr.length = 8;
		wr.operand = 1;
	}
	if (wr.work == SEND || (wr.work == WRITE && rig_random(2)))
		wr.imm = number + 1;
	for (u32 i = 0; i < wr.length; i++)
		a.buffer[wr.local + i] = rig_random(256);
	wr.compare = get_le(b.buffer + wr.remote, 8);
	return wr;
}

static void check_arrival(const struct work_request *wr, u32 number)
{
	struct cqe cqe;

	for (u32 waited = 0; !poll_cq(&a.cq, &cqe); waited++) {
		CHECK(waited < 20000);
		pass_time(MILLISECOND);
	}
	CHECK_EQ(cqe.error, 0);
	CHECK_EQ(cqe.wqe_id, number * a.qp.sq_segments);
	if (wr->work == FETCH_ADD) {
		CHECK_EQ(get_le(a.buffer + wr->local, 8), wr->compare);
		CHECK_EQ(get_le(b.buffer + wr->remote, 8), wr->compare + 1);
	} else {
		CHECK(!memcmp(a.buffer + wr->local, b.buffer + wr->remote, wr->length));
	}
	if (wr->imm)
		CHECK_EQ(next_cqe(&b.cq).imm, wr->imm);
}

TEST(mixed_traffic_arrives_once_and_in_order_over_a_bad_cable)
{
	const char *bad_cable = "chip=diamond;loss=3%;corrupt=1%;duplicate=3%;reorder=3%;ecn=3%";

	for (u32 seed = 1; seed <= 8; seed++) {
		struct work_request posted[SLOTS];
		struct cqe cqe;

		rig_seed(seed);
		connect_pair(&a, &b, bad_cable);
		set(b.node, "seed=2");
		for (u32 sent = 0, done = 0; done < 600;) {
			if (sent < 600 && sent - done < SLOTS && (sent == done || rig_random(8))) {
				struct work_request wr = random_request(sent);

				if (wr.imm)
					receive_into(&b, wr.remote, wr.length);
				post(&a, &b, wr);
				posted[sent++ % SLOTS] = wr;
				continue;
			}
			for (u32 end = done + 1 + rig_random(sent - done); done < end; done++)
				check_arrival(&posted[done % SLOTS], done);
		}
		CHECK(!poll_cq(&b.cq, &cqe));
		CHECK(get_counter(a.node, "packet_seq_err") > 10);
		unplug_all();
	}
}
