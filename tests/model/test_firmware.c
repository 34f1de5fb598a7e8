// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The command queue, firmware's faults, and its complaints about a faulty driver. */

#include "rig.h"

static const u8 dummy[16] = { 0x01, 0x0d }, alloc_pd[16] = { 0x08, 0x00 };

TEST(the_owner_bit_turns_when_the_ring_wraps)
{
	struct node *node = plug("ring_start=30;ring_owner=0", NULL);

	attach_rings(node);
	for (u32 i = 0; i < 3; i++)
		CHECK_EQ(create(node, 0x10a, 16, NO_FIELDS) >> 16, 0x32);
	CHECK_EQ(get_be(node->responses + 31 * 64 + 60, 4), 0x9f001f07);
	CHECK_EQ(node->responses[63], 0x87);
	CHECK_EQ(node->interrupts[1], 0);
}

TEST(commands_in_flight_together_are_one_round_trip)
{
	for (u32 reverse = 0; reverse < 2; reverse++) {
		struct node *node = boot(plug(reverse ? "reverse_replies=on" : "", NULL));
		u64 trips = get_value(node, "round_trips"), commands = get_value(node, "commands");

		set(node, "firmware_latency_us=1000");
		for (u32 i = 0; i < 31; i++)
			submit(node, i, dummy, 16, 16);
		CHECK_EQ(take_response(node), -1);
		pass_time(MILLISECOND);
		for (u32 i = 0; i < 31; i++)
			CHECK_EQ(take_response(node), reverse ? 30 - i : i);
		CHECK_EQ(get_value(node, "round_trips"), trips + 1);
		CHECK_EQ(get_value(node, "commands"), commands + 31);
		CHECK_EQ(get_value(node, "peak_commands"), 31);
		unplug_all();
	}
}

TEST(a_full_response_ring_holds_the_next_answer)
{
	struct node *node = boot(plug("", NULL));

	for (u32 i = 0; i < 32; i++) {
		submit(node, i, dummy, 16, 16);
		settle();
	}
	for (u32 i = 0; i < 32; i++)
		CHECK_EQ(take_response(node), i);
}

TEST(hung_firmware_answers_late_unless_it_is_reset)
{
	struct node *node = boot(plug("", NULL));

	set(node, "firmware=hang");
	CHECK_EQ(execute(node, dummy, 16, 16), -1);
	set(node, "firmware=ok");
	CHECK_EQ(take_response(node), 31);

	set(node, "firmware=hang;flr_cures_hang=off");
	CHECK_EQ(execute(node, alloc_pd, 16, 16), -1);
	xsc_model_reset(node->model);
	CHECK_TEXT(get(node, "firmware"), "hang");
	set(node, "flr_cures_hang=on");
	xsc_model_reset(node->model);
	CHECK_EQ(take_response(node), -1);
	CHECK_EQ(get_value(node, "objects"), 0);
	boot(node);
}

TEST(a_fault_hits_the_command_that_it_names)
{
	static const struct {
		const char *rule;
		int first, second;
		u32 pds;
	} cases[] = {
		{ "fault=fail:opcode=0x800:nth=2", 1, -1, 1 },
		{ "fault=drop:opcode=0x800:nth=2", -1, -1, 1 },
		{ "fault=lose:nth=3", -1, -1, 2 },
		{ "fault=delay:ms=5:nth=3", -1, 1, 2 },
		{ "fault=repeat:nth=3", 1, 1, 2 },
		{ "fault=bad_index:nth=3", 0xa5, -1, 2 },
	};

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		struct node *node = boot(plug("", NULL));

		set(node, cases[i].rule);
		CHECK_EQ(execute(node, dummy, 16, 16), 0);
		CHECK_EQ(execute(node, alloc_pd, 16, 16), 0);
		submit(node, 1, alloc_pd, 16, 16);
		CHECK_EQ(take_response(node), cases[i].first);
		CHECK_EQ(node->reply[0], !i);
		pass_time(5 * MILLISECOND);
		CHECK_EQ(take_response(node), cases[i].second);
		CHECK_EQ(get_value(node, "objects"), 2 + cases[i].pds);
		CHECK_EQ(get_value(node, "faults"), 1);
		unplug_all();
	}
}

TEST(firmware_can_give_out_a_number_again)
{
	struct node *node = boot(plug("", NULL));
	struct end older = make_end(node), newer = make_end(node);
	u64 objects = get_value(node, "objects");

	set(node, "fault=reissue:count=all");
	CHECK_EQ(create(node, 0x800, 16, NO_FIELDS), newer.pd);
	CHECK_EQ(create(node, 0x200, 12, NO_FIELDS), newer.key >> 17);
	CHECK_EQ(create(node, 0x301, 32, NO_FIELDS), node->completion_eq);
	CHECK_EQ(make_cq(node, 1).number, newer.cq.number);
	CHECK_EQ(make_qp(node, 0, older.pd, &older.cq).number, newer.qp.number);
	CHECK_EQ(get_value(node, "objects"), objects);

	create(node, 0x501, 16, FIELDS({ 8, 4, newer.qp.number }));
	CHECK_EQ(make_qp(node, 0, older.pd, &older.cq).number, older.qp.number);
}

TEST(a_command_keeps_its_fault_when_the_rule_is_replaced)
{
	struct node *node = boot(plug("", NULL));

	set(node, "firmware_latency_us=1000;fault=repeat:ms=5");
	submit(node, 1, dummy, 16, 16);
	settle();
	set(node, "fault=none");
	pass_time(5 * MILLISECOND);
	CHECK_EQ(take_response(node), 1);
	CHECK_EQ(take_response(node), -1);
	pass_time(MILLISECOND);
	CHECK_EQ(take_response(node), 1);
}

TEST(a_response_can_lag_behind_its_index)
{
	struct node *node = boot(plug("", NULL));
	const u8 *entry = node->responses + 64 * node->response_slot;

	set(node, "reply_lag_us=10");
	submit(node, 9, dummy, 16, 16);
	settle();
	CHECK(read_register(node, RSP_PID) != node->response_slot && entry[62] != 9);
	pass_time(10000);
	CHECK_EQ(entry[62], 9);
}

TEST(a_failed_fetch_is_repeated_by_the_doorbell)
{
	struct node *node = boot(plug("", NULL));

	set(node, "transport_error=1");
	CHECK_EQ(execute(node, dummy, 16, 16), -1);
	CHECK_EQ(read_register(node, ERR_STS), 1);
	write_register(node, ERR_STS, 1);
	write_register(node, REQ_PID, node->request_slot);
	CHECK_EQ(take_response(node), 31);
	CHECK_EQ(read_register(node, ERR_STS), 0);
}

TEST(interrupts_can_be_lost)
{
	struct node *node = boot(plug("", NULL));
	u32 before = node->interrupts[1];

	set(node, "lose_interrupts=2");
	for (u32 i = 0; i < 3; i++)
		CHECK_EQ(execute(node, dummy, 16, 16), 0);
	CHECK_EQ(node->interrupts[1], before + 1);
}

TEST(old_firmware_lacks_fields_and_commands)
{
	struct node *node = plug("cap_level=1;unsupported=0x408;unsupported_status=0x52", NULL);

	set(node, "cap_patch=236:1:77");
	boot(node);
	CHECK(cap(node, 6, 2) == 1 && cap(node, 368, 2) == 10240 && cap(node, 372, 1) == 0xa5);
	CHECK_EQ(cap(node, 236, 1), 77);
	CHECK_EQ(command(node, 0x408, 32, NO_FIELDS), 0x52);
}

TEST(a_large_cq_takes_its_pages_in_pieces)
{
	struct node *node = boot(plug("", NULL));
	u8 *ring = dma_pages(2 * PAGE);
	u32 base;

	create(node, 0x406, 24,
	       FIELDS({ 6, 2, 1 }, { 8, 2, node->completion_eq }, { 10, 2, 2 },
		      { 12, 2, cap(node, 284, 4) }, { 14, 1, 8 }, { 16, 1, 12 }, { 20, 4, 2 }));
	base = reply(node, 12, 4);
	for (u32 i = 0; i < 3; i++)
		CHECK_EQ(command(node, 0x407, 24,
				 FIELDS({ 8, 4, base + i }, { 12, 4, 1 },
					{ 16, 8, bus_address(ring + i * PAGE) })), i < 2 ? 0 : 3);
	expect_complaint(node, "outside the CQ");
}

TEST(a_full_translation_table_is_refused_until_a_region_goes)
{
	struct node *node = boot(plug("mtt_size=100", NULL));
	struct end end = make_end(node);
	u32 key = create(node, 0x200, 12, NO_FIELDS) << 17;
	const struct field *region = FIELDS({ 8, 4, end.pd }, { 12, 4, 37 }, { 16, 4, 37 * PAGE },
					    { 20, 4, key }, { 29, 1, 1 });

	CHECK_EQ(command(node, 0x206, 40, region), 0x43);
	create(node, 0x205, 16, FIELDS({ 8, 4, end.key >> 17 }));
	create(node, 0x206, 40, region);
	CHECK_TEXT(get(node, "object_counts"), "eq=2 cq=1 qp=1 pd=1 key=2 mr=1 mtt=37");
}

static u32 count_until_refused(struct node *node, u16 opcode, const struct field *fields)
{
	void *blocks = dma_pages(0);
	u32 count = 0;

	for (; !command(node, opcode, 40, fields); count++)
		dma_give_back(blocks);
	return count;
}

TEST(every_object_in_the_capabilities_can_be_made)
{
	struct node *node = boot(plug("", NULL));
	u64 id = cap(node, 284, 4), page = bus_address(dma_pages(PAGE));
	u32 raw_qps = cap(node, 62, 2) + 1 - cap(node, 68, 2);
	u32 cq = make_cq(node, 1).number;
	const struct field *small_cq = FIELDS({ 8, 2, node->completion_eq }, { 10, 2, 1 },
					      { 12, 2, id }, { 16, 8, page });
	const struct field *small_qp = FIELDS({ 10, 2, 1 }, { 13, 1, 2 }, { 20, 2, cq },
					      { 24, 2, id }, { 32, 8, page });

	CHECK_EQ(count_until_refused(node, 0x800, NO_FIELDS), cap(node, 380, 4));
	CHECK_EQ(count_until_refused(node, 0x400, small_cq) + 1, cap(node, 376, 4));
	/* Key index 0 is never handed out, and nor are QP numbers 0 and 1. */
	CHECK_EQ(count_until_refused(node, 0x200, NO_FIELDS) + 1, BIT(cap(node, 45, 1)));
	CHECK_EQ(count_until_refused(node, 0x500, small_qp) + 2, cap(node, 372, 4) - raw_qps);
}

TEST(a_reset_takes_every_object_and_forgives_their_users)
{
	struct node *node = boot(plug("", NULL));
	struct end end = make_end(node);

	set(node, "counter=out_of_buffer:5;counter=rdma_tx_pkts:+6");
	create(node, 0x10c, 16, FIELDS({ 8, 2, cap(node, 284, 4) }));
	CHECK_TEXT(get(node, "object_counts"), "eq=0 cq=0 qp=0 pd=0 key=0 mr=0 mtt=0");
	CHECK(!get_counter(node, "out_of_buffer") && get_counter(node, "rdma_tx_pkts") == 6);
	ring_send(&end.qp);
	CHECK_EQ(command(node, 0x401, 16, FIELDS({ 8, 4, end.cq.number })), 5);
}

TEST(a_bad_command_draws_a_complaint)
{
	/* The first QP, CQ and key index are 0x123, 0x102 and 0x103, and the first PD is 0. */
	static const struct {
		u16 opcode, length;
		struct field fields[4];
		const char *complaint;
	} cases[] = {
		{ 0x800, 16, { { 15, 1, 1 } }, "reserved byte 15" },
		{ 0x800, 16, { { 6, 2, 1 } }, "no version 1" },
		{ 0x800, 12, {}, "12 request bytes" },
		{ 0x10c, 16, {}, "function id 0" },
		{ 0x1203, 12, {}, "mac_port 0" },
		{ 0x801, 16, { { 8, 4, 9 } }, "no PD 0x9" },
		{ 0x801, 16, {}, "PD 0 is destroyed while" },
		{ 0x401, 16, { { 8, 4, 0x102 } }, "CQ 0x102 is destroyed while" },
		{ 0x202, 12, { { 8, 4, 0x103 << 17 } }, "key index 0x103 is destroyed while" },
		{ 0x205, 16, { { 8, 4, 0x103 << 17 } }, "no key" },
		{ 0x207, 24, { { 8, 4, 0x50 }, { 12, 4, 1 }, { 16, 8, PAGE } }, "one region" },
		{ 0x207, 24, { { 8, 4, 0x10 }, { 12, 4, 1 }, { 16, 8, 1 } }, "not aligned" },
		{ 0x503, 116, { { 8, 4, 0x123 } }, "in state 0" },
		{ 0x502, 116, { { 8, 4, 0x123 }, { 32, 4, 1 } }, "reserved byte 35" },
		{ 0x301, 32, { { 8, 2, 4 } }, "not one for an EQ" },
		{ 0x206, 40, { { 20, 4, 0x104 << 17 }, { 29, 1, 1 } }, "an empty region" },
		{ 0x507, 116, { { 8, 4, 0x123 }, { 12, 4, 1 } }, "saved context" },
		{ 0x821, 98, { { 21, 1, 0x18 }, { 68, 1, 0x10 } }, "no bond with lag_id 0" },
		{ 0x821, 98, { { 16, 2, 0xffff }, { 21, 1, 0x18 }, { 68, 1, 0x10 } }, "3 and 4" },
		{ 0x821, 98, { { 21, 1, 0x10 }, { 68, 1, 0x50 } }, "VLAN 0" },
	};

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		struct node *node = make_end(boot(plug("", NULL))).node;

		command(node, cases[i].opcode, cases[i].length, cases[i].fields);
		expect_complaint(node, cases[i].complaint);
		unplug_all();
	}
}

TEST(only_openeulers_order_starts_a_diamond_chip)
{
	struct node *node = plug("chip=diamond", NULL);

	attach_rings(node);
	create(node, 0x100, 16, FIELDS({ 6, 2, 4 }));
	create(node, 0x114, 16, NO_FIELDS);
	expect_complaint(node, "0x114 is out of the order");
	set(node, "strict=off");
	create(node, 0x114, 16, NO_FIELDS);
}

TEST(a_driver_that_only_polls_needs_no_eq_and_no_vector)
{
	struct node *node = plug("", NULL);
	struct ring_cq cq;

	attach_rings(node);
	create(node, 0x100, 16, FIELDS({ 6, 2, 1 }));
	memcpy(node->caps, node->reply, sizeof(node->caps));
	create(node, 0x850, 16, NO_FIELDS);
	cq = make_cq(node, 1);
	create(node, 0x81f, 32, FIELDS({ 16, 2, make_qp(node, 7, 0, &cq).number },
				       { 20, 2, cap(node, 284, 4) }, { 24, 1, 0xff }));
}

TEST(a_physical_key_outlives_its_index)
{
	struct end a, b;
	u8 *wqe;

	connect_pair(&a, &b, "");
	a.key = make_physical_key(a.node, a.pd);
	CHECK_EQ(command(a.node, 0x205, 16, FIELDS({ 8, 4, a.key >> 17 })), 3);
	expect_complaint(a.node, "without pages");
	create(a.node, 0x202, 12, FIELDS({ 8, 4, a.key }));
	CHECK_TEXT(get(a.node, "object_counts"), "key=1 mr=2");

	wqe = build_work(&a, &b, WR(.work = WRITE, .length = 8, .flags = SIGNALLED));
	put_segment(a.node, wqe + 32, 8, a.key, bus_address(a.buffer));
	ring_send(&a.qp);
	CHECK_EQ(next_cqe(&a.cq).error, 0);
}

TEST(a_recorded_card_is_replayed)
{
	struct node *real = boot(plug("send_segments=16;cqe_size=64;cap_patch=336:1:9", NULL));
	char setting[16 + 2 * sizeof(real->caps)], *end = stpcpy(setting, "capabilities=");
	struct end a, b;

	for (u32 i = 0; i < sizeof(real->caps); i++)
		end += sprintf(end, "%02x", real->caps[i]);
	connect_pair(&a, &b, setting);
	CHECK(!memcmp(a.node->caps, real->caps, 204) && cap(a.node, 336, 1) == 9);
	CHECK(memcmp(a.node->caps + 204, b.node->caps + 204, 32));
	post(&a, &b, WR(.work = WRITE, .length = 8));
	post(&a, &b, WR(.work = WRITE, .length = 8));
	CHECK(next_cqe(&a.cq).wqe_id == 0 && next_cqe(&a.cq).wqe_id == 16);
}

TEST(a_bad_register_access_draws_a_complaint)
{
	struct end a, b;

	connect_pair(&a, &b, "");
	xsc_model_write(a.node->model, 0xd00, 0, 4);
	expect_complaint(a.node, "no register");
	xsc_model_write(a.node->model, 0x8d0, 0, 8);
	expect_complaint(a.node, "8-byte write");
	doorbell(a.node, DB_SEND, 0x777, 4, 0);
	expect_complaint(a.node, "no QP 0x777");
	doorbell(a.node, DB_CQ, a.cq.number, 1, 0);
	expect_complaint(a.node, "ahead of the card's");
	doorbell(a.node, DB_EQ, a.node->async_eq, 1, 0);
	expect_complaint(a.node, "EQ");
	doorbell(a.node, DB_SEND, a.qp.number, 4 * (QUEUE_DEPTH + 1), 0);
	expect_complaint(a.node, "send index");
	CHECK_EQ(take_event(a.node, true), 0x50000 | a.qp.number);

	set(a.node, "expect_complaints=on");
	doorbell(a.node, DB_SEND, 0x777, 4, 0);
	CHECK_EQ(get_value(a.node, "complaints"), 7);
}

TEST(stray_dma_is_a_complaint_and_stopped_dma_is_not)
{
	struct end a, b;

	connect_pair(&a, &b, "");
	a.key = make_physical_key(a.node, a.pd);
	post(&a, &b, WR(.work = WRITE, .length = 1));
	CHECK_EQ(next_cqe(&a.cq).error, 0x4c);
	expect_complaint(a.node, "not mapped");

	b.node->bus_master = false;
	CHECK_EQ(execute(b.node, dummy, 16, 16), -1);
}
