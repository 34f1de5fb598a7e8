// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reliable connections, when all is well and when the application is at fault. */

#include "rig.h"

static const char *const variants[] = {
	"", "bar=full;cqe_size=64", "send_segments=8;recv_segments=4;low_numbers=on",
	"chip=diamond", "chip=diamond-next;cqe_size=64",
};

static struct end a, b;

TEST(each_operation_moves_its_bytes_on_each_chip)
{
	static const u32 lengths[] = { 1, 3, 1023, 1024, 1025, 2048, 70001 };

	for (u32 i = 0; i < ARRAY_SIZE(variants); i++) {
		connect_pair(&a, &b, variants[i]);
		for (u32 n = 0; n < 3 * ARRAY_SIZE(lengths); n++) {
			u32 length = lengths[n / 3], local = 5 + 13 * n, remote = 4090 + n;
			u8 after = b.buffer[remote + length];

			CHECK(memcmp(a.buffer + local, b.buffer + remote, length));
			if (n % 3 == SEND)
				receive_into(&b, remote, length);
			post(&a, &b, WR(n % 3, local, remote, length, .flags = 0));
			CHECK_EQ(next_cqe(&a.cq).wqe_id, n * a.qp.sq_segments);
			CHECK(!memcmp(a.buffer + local, b.buffer + remote, length));
			CHECK_EQ(b.buffer[remote + length], after);
			if (n % 3 == SEND)
				CHECK_EQ(next_cqe(&b.cq).length, length);
		}
		unplug_all();
	}
}

TEST(a_write_built_byte_by_byte_completes_as_documented)
{
	u8 wqe[48] = { 0x01, 0x10, 0x14, 0, 0, 0x01, 0, 0, 0, 0, 0, 0, 0x02, [17] = 2, [33] = 2 };

	connect_pair(&a, &b, "");
	for (u32 i = 0; i < 5; i++)
		build_work(&a, &b, WR(.work = WRITE));
	put_le(wqe + 20, 4, b.key);
	put_le(wqe + 24, 8, BUFFER_IOVA);
	put_le(wqe + 36, 4, a.key);
	put_le(wqe + 40, 8, BUFFER_IOVA);
	memcpy(a.qp.sq + 5 * 64, wqe, sizeof(wqe));
	xsc_model_write(a.node->model, 0x8d0, 0x01230018, 4);
	settle();
	CHECK_EQ(get_be(a.cq.ring, 4), 0x01230100);
	CHECK_EQ(get_be(a.cq.ring + 22, 2), 0x1400);
	CHECK(!memcmp(a.buffer, b.buffer, 256));
}

TEST(immediate_data_is_big_endian_on_the_wire)
{
	struct cqe cqe;

	connect_pair(&a, &b, "");
	receive_into(&b, 0, 0);
	post(&a, &b, WR(.work = WRITE, .length = 8, .imm = 0x11223344));
	cqe = next_cqe(&b.cq);
	CHECK(cqe.responder && cqe.with_imm && cqe.opcode == 1 && cqe.length == 8);
	CHECK_EQ(cqe.imm, 0x11223344);
	CHECK_EQ(a.node->last_frame[42], 0x0b);
	CHECK_EQ(get_be(a.node->last_frame + 70, 4), 0x11223344);
}

TEST(inline_data_is_limited_by_the_chip)
{
	for (u32 limit = 32; limit <= 64; limit += 32) {
		connect_pair(&a, &b, limit == 64 ? "chip=diamond" : "");
		post(&a, &b, WR(.work = WRITE, .length = limit, .flags = INLINE));
		CHECK_EQ(next_cqe(&a.cq).error, 0);
		CHECK(!memcmp(a.buffer, b.buffer, limit));
		post(&a, &b, WR(.work = SEND, .length = limit + 1, .flags = INLINE));
		CHECK_EQ(next_cqe(&a.cq).error, limit == 64 ? 0x9f : 0x46);
		unplug_all();
	}
}

TEST(segments_are_gathered_and_empty_ones_skipped)
{
	u8 *wqe;

	connect_pair(&a, &b, "send_segments=8");
	receive_into(&b, 0, 3000);
	wqe = begin_wqe(&a.qp, SEND, 3, 2500, SIGNALLED);
	put_segment(a.node, wqe + 16, 1500, a.key, BUFFER_IOVA + 9000);
	put_segment(a.node, wqe + 48, 1000, a.key, BUFFER_IOVA + 7);
	ring_send(&a.qp);
	CHECK_EQ(next_cqe(&b.cq).length, 2500);
	CHECK(!memcmp(b.buffer, a.buffer + 9000, 1500));
	CHECK(!memcmp(b.buffer + 1500, a.buffer + 7, 1000));
}

TEST(ipv6_and_vlan_fields_reach_the_wire)
{
	const struct field *path = FIELDS({ 45, 1, 0x1a }, { 92, 2, 1 }, { 96, 4, 0x01030064 });

	a = make_end(open_nic(boot(plug("", NULL))).node);
	b = make_end(open_nic(boot(plug("", NULL))).node);
	set_vlan(a.node, 100, true);
	set_vlan(b.node, 100, true);
	connect_end(&a, &b, path);
	connect_end(&b, &a, path);
	post(&a, &b, WR(.work = WRITE, .length = 5));
	CHECK_EQ(next_cqe(&a.cq).error, 0);
	CHECK_EQ(get_be(a.node->last_frame + 12, 8), 0x8100606486dd66a0);
	CHECK_EQ(get_counter(b.node, "rx_pkts_prio3"), 1);
}

TEST(atomics_return_the_old_value_and_run_once)
{
	connect_pair(&a, &b, "chip=diamond");
	put_le(b.buffer, 8, 100);
	set(b.node, "tx_fault=drop:kind=ack");
	post(&a, &b, WR(.work = FETCH_ADD, .length = 8, .operand = 5));
	pass_time(200 * MILLISECOND);
	CHECK_EQ(next_cqe(&a.cq).opcode, 27);
	CHECK(get_le(a.buffer, 8) == 100 && get_le(b.buffer, 8) == 105);

	post(&a, &b, WR(.work = COMPARE_SWAP, .length = 8, .operand = 1, .compare = 100));
	post(&a, &b, WR(.work = COMPARE_SWAP, .length = 8, .operand = 2, .compare = 105));
	settle();
	CHECK(get_le(a.buffer, 8) == 105 && get_le(b.buffer, 8) == 2);
}

TEST(a_malformed_wqe_fails_after_the_ones_before_it)
{
	static const struct {
		enum work work;
		u32 length, offset;
		u8 flip, error;
	} cases[] = {
		{ WRITE, 8, 0, 0x40, 0x47 },	/* opcode */
		{ WRITE, 8, 1, 0x30, 0x49 },	/* more segments than the slot has */
		{ WRITE, 8, 4, 0x01, 0x46 },	/* msg_len */
		{ WRITE, 8, 13, 0x01, 0x49 },	/* a reserved flag */
		{ WRITE, 8, 32, 0x01, 0x49 },	/* the inline bit of a segment */
		{ WRITE, 8, 36, 0x01, 0x45 },	/* the key byte */
		{ WRITE, 8, 42, 0x80, 0x45 },	/* the address */
		{ READ, 0, 0, 0, 0x46 },
	};

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		struct cqe cqe;

		connect_pair(&a, &b, "");
		build_work(&a, &b, WR(.work = READ, .length = 5000, .flags = SIGNALLED));
		build_work(&a, &b, WR(.work = cases[i].work, .length = cases[i].length))
			[cases[i].offset] ^= cases[i].flip;
		post(&a, &b, WR(.work = WRITE, .length = 1));
		CHECK_EQ(next_cqe(&a.cq).error, 0);
		cqe = next_cqe(&a.cq);
		CHECK_EQ(cqe.error, cases[i].error);
		CHECK_EQ(cqe.wqe_id, 4);
		CHECK(!poll_cq(&a.cq, &cqe));
		CHECK_EQ(get_counter(a.node, "req_cqe_error"), 1);
		CHECK_EQ(get_counter(a.node, "cqe_msg_code_error"), !i);
		unplug_all();
	}
}

static void expect_remote_access_error(struct work_request wr)
{
	u8 before = b.buffer[wr.remote];
	struct cqe cqe;

	post(&a, &b, wr);
	CHECK_EQ(next_cqe(&a.cq).error, 0x42);
	CHECK_EQ(take_event(b.node, true), 0x110000 | b.qp.number);
	CHECK(!poll_cq(&b.cq, &cqe));
	CHECK_EQ(b.buffer[wr.remote], before);
	unplug_all();
}

TEST(remote_access_is_checked)
{
	connect_pair(&a, &b, "");
	expect_remote_access_error(WR(.work = WRITE, .remote = BUFFER_SIZE - 2000, .length = 2001));

	connect_pair(&a, &b, "");
	b.key ^= 1;
	expect_remote_access_error(WR(.work = READ, .length = 1));

	connect_pair(&a, &b, "");
	b.key = make_end(b.node).key;
	expect_remote_access_error(WR(.work = WRITE, .length = 1));

	connect_pair(&a, &b, "");
	b.key = make_key(b.node, b.pd, b.buffer, BUFFER_IOVA, PAGE, 0x07);
	expect_remote_access_error(WR(.work = WRITE, .length = 1));

	connect_pair(&a, &b, "");
	CHECK_EQ(transition(&b.qp, 0x505, FIELDS({ 6, 2, 1 }, { 112, 4, 2 })), 0);
	expect_remote_access_error(WR(.work = READ, .length = 1));

	connect_pair(&a, &b, "");
	create(b.node, 0x205, 16, FIELDS({ 8, 4, b.key >> 17 }));
	expect_remote_access_error(WR(.work = WRITE, .length = 1));
}

TEST(an_empty_write_needs_the_right_of_the_qp_but_no_key)
{
	connect_pair(&a, &b, "");
	b.key ^= 1;
	post(&a, &b, WR(.work = WRITE));
	CHECK_EQ(next_cqe(&a.cq).error, 0);

	CHECK_EQ(transition(&b.qp, 0x505, FIELDS({ 6, 2, 1 }, { 112, 4, 1 })), 0);
	expect_remote_access_error(WR(.work = WRITE));
}

TEST(a_region_need_not_begin_on_a_page)
{
	connect_pair(&a, &b, "");
	b.key = make_key(b.node, b.pd, b.buffer + 2 * PAGE, BUFFER_IOVA + 4000, 200, ALL_ACCESS);
	post(&a, &b, WR(.work = WRITE, .remote = 4000, .length = 200));
	CHECK_EQ(next_cqe(&a.cq).error, 0);
	CHECK(!memcmp(a.buffer, b.buffer + 2 * PAGE + 4000, 200));
	expect_remote_access_error(WR(.work = WRITE, .remote = 3999, .length = 1));
}

TEST(a_message_too_long_for_its_buffer_fails_both_ends)
{
	connect_pair(&a, &b, "");
	receive_into(&b, 0, 1500);
	post(&a, &b, WR(.work = SEND, .length = 1501));
	CHECK_EQ(next_cqe(&a.cq).error, 0x41);
	CHECK_EQ(next_cqe(&b.cq).error, 0x63);
	CHECK_EQ(get_counter(b.node, "resp_cqe_error"), 1);
}

TEST(a_fence_waits_for_a_read)
{
	connect_pair(&a, &b, "");
	build_work(&a, &b, WR(.work = READ, .length = 4000));
	post(&a, &b, WR(.work = WRITE, .remote = 8000, .length = 4000, .flags = FENCED));
	CHECK_EQ(next_cqe(&a.cq).error, 0);
	CHECK(!memcmp(b.buffer, b.buffer + 8000, 4000));
}

TEST(only_a_lone_request_is_done_within_its_doorbell)
{
	connect_pair(&a, &b, "");
	settle();
	post(&a, &b, WR(.work = READ, .length = 8));
	CHECK(!memcmp(a.buffer, b.buffer, 8));
	build_work(&a, &b, WR(.work = WRITE, .remote = 8, .length = 8));
	post(&a, &b, WR(.work = WRITE));
	CHECK_EQ(a.node->frames_sent, 1);
	settle();
	set(a.node, "prompt=off");
	post(&a, &b, WR(.work = WRITE));
	CHECK_EQ(a.node->frames_sent, 3);
}

TEST(sqd_holds_new_work_until_rts)
{
	struct cqe cqe;

	connect_pair(&a, &b, "");
	CHECK_EQ(transition(&a.qp, 0x508, NO_FIELDS), 0);
	post(&a, &b, WR(.work = WRITE, .length = 1));
	CHECK(!poll_cq(&a.cq, &cqe));
	CHECK_EQ(transition(&a.qp, 0x509, NO_FIELDS), 0);
	CHECK_EQ(next_cqe(&a.cq).error, 0);
}

TEST(loopback_works_with_the_port_closed)
{
	for (u32 needs_nic = 0; needs_nic < 2; needs_nic++) {
		struct cqe cqe;

		a = make_end(boot(plug(needs_nic ? "" : "loopback_needs_nic=off", NULL)));
		a.key = make_physical_key(a.node, a.pd);
		connect_end(&a, &a, FIELDS({ 48, 6, 0 }, { 100, 1, cap(a.node, 246, 1) }));
		post_receive(&a.qp, 300, a.key, bus_address(a.buffer + 1000));
		put_segment(a.node, begin_wqe(&a.qp, SEND, 1, 300, 0) + 16, 300, a.key,
			    bus_address(a.buffer));
		ring_send(&a.qp);
		CHECK_EQ(poll_cq(&a.cq, &cqe), !needs_nic);
		CHECK_EQ(!memcmp(a.buffer, a.buffer + 1000, 300), !needs_nic);
		CHECK_EQ(get_counter(a.node, "rdma_loopback_pkts"), needs_nic ? 0 : 2);
		CHECK_EQ(get_counter(a.node, "rdma_tx_pkts") + a.node->frames_sent, 0);
		unplug_all();
	}
}

TEST(strict_loopback_ignores_the_own_address)
{
	struct node *node = open_nic(boot(plug("", NULL))).node;
	struct cqe cqe;

	connect_nodes(&a, node, &b, node);
	post(&a, &b, WR(.work = WRITE, .length = 1));
	CHECK(poll_cq(&a.cq, &cqe));
	set(node, "strict_loopback=on");
	post(&a, &b, WR(.work = WRITE, .length = 1));
	CHECK(!poll_cq(&a.cq, &cqe));
}

TEST(hardware_flush_is_a_setting)
{
	static const char *const modes[] = {
		"hardware_flush=off", "hardware_flush=half", "hardware_flush=on",
	};

	for (u32 i = 0; i < ARRAY_SIZE(modes); i++) {
		u8 in[116] = {};
		u32 flushed = 0;
		struct cqe cqe;

		connect_pair(&a, &b, modes[i]);
		for (u32 n = 0; n < 4; n++) {
			post(&a, &b, WR(.work = SEND));
			receive_into(&a, 0, 1);
		}
		create(a.node, 0x50b, 16, FIELDS({ 8, 4, a.qp.number }));
		fill(in, 0x507, FIELDS({ 8, 4, a.qp.number }));
		memcpy(in + 12, a.node->reply + 8, 104);
		in[46] = 0;
		CHECK_EQ(execute(a.node, in, sizeof(in), 16), 0);
		for (; poll_cq(&a.cq, &cqe); flushed++)
			CHECK_EQ(cqe.error, 0x4e);
		CHECK_EQ(flushed, 4 * i);
		CHECK_EQ(get_counter(a.node, "req_cqe_error"), 0);
		unplug_all();
	}
}

TEST(a_qp_works_on_until_its_flush_handshake_ends)
{
	connect_pair(&a, &b, "flush_polls=2");
	CHECK_EQ(transition(&b.qp, 0x50a, NO_FIELDS), 0x4c);
	CHECK_EQ(command(b.node, 0x518, 12, FIELDS({ 8, 4, b.qp.number })), 0x4c);
	post(&a, &b, WR(.work = WRITE, .length = 1));
	CHECK_EQ(next_cqe(&a.cq).error, 0);
	create(b.node, 0x518, 12, FIELDS({ 8, 4, b.qp.number }));
	create(b.node, 0x501, 16, FIELDS({ 8, 4, b.qp.number }));
}

TEST(a_cq_raises_one_event_for_each_arming)
{
	connect_pair(&a, &b, "");
	for (u32 i = 0; i < 3; i++)
		receive_into(&b, 0, 0);
	doorbell(b.node, DB_ARM, b.cq.number, 0, 1);
	post(&a, &b, WR(.work = SEND));
	CHECK_EQ(take_event(b.node, false), -1);
	post(&a, &b, WR(.work = SEND, .flags = SOLICITED));
	post(&a, &b, WR(.work = SEND, .flags = SOLICITED));
	CHECK_EQ(take_event(b.node, false), b.cq.number);
	CHECK_EQ(take_event(b.node, false), -1);
	CHECK_EQ(b.node->interrupts[4], 1);

	doorbell(b.node, DB_ARM, b.cq.number, 2, 0);
	CHECK_EQ(take_event(b.node, false), b.cq.number);
	doorbell(b.node, DB_ARM, b.cq.number, 3, 0);
	CHECK_EQ(take_event(b.node, false), -1);
}

TEST(a_full_cq_drops_completions_and_says_so_once)
{
	connect_pair(&a, &b, "");
	for (u32 i = 0; i < CQ_DEPTH + 2; i++) {
		int overflow = 0x40000 | a.cq.number;

		CHECK_EQ(take_event(a.node, true), i == CQ_DEPTH + 1 ? overflow : -1);
		post(&a, &b, WR(.work = WRITE));
	}
	CHECK_EQ(take_event(a.node, true), -1);
	CHECK_EQ(next_cqe(&a.cq).wqe_id, 0);
}

TEST(indices_survive_their_doorbells_wrapping)
{
	connect_pair(&a, &b, "");
	for (u32 i = 0; i < 66000; i++) {
		receive_into(&b, 0, 0);
		post(&a, &b, WR(.work = SEND));
		CHECK_EQ(next_cqe(&a.cq).wqe_id, (u16)(4 * i));
		CHECK_EQ(next_cqe(&b.cq).error, 0);
	}
}
