// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Congestion control's parameters, rate limits and the PFC watchdog. */

#include "rig.h"

static struct end a, b;

static int set_parameter(struct node *node, u16 opcode, u32 value)
{
	return command(node, opcode, 20, FIELDS({ 12, 4, value }, { 16, 4, cap(node, 75, 1) }));
}

static u32 parameter(struct node *node, u32 offset)
{
	create(node, 0x1042, 208, FIELDS({ 96, 4, cap(node, 75, 1) }));
	return reply(node, offset, 4);
}

static void write_and_wait(u32 length)
{
	post(&a, &b, WR(.work = WRITE, .length = length));
	pass_time(MILLISECOND);
}

TEST(cnps_follow_their_parameters)
{
	connect_pair(&a, &b, "");
	a = make_end(a.node);
	b = make_end(b.node);
	set_vlan(a.node, 7, true);
	set_vlan(b.node, 7, true);
	connect_end(&a, &b, FIELDS({ 96, 1, 1 }, { 98, 2, 7 }));
	connect_end(&b, &a, FIELDS({ 96, 1, 1 }, { 98, 2, 7 }));
	set(a.node, "ecn=1");
	set(b.node, "capture=cnp");
	pass_time(SECOND);
	CHECK(!set_parameter(b.node, 0x103f, 40) && !set_parameter(b.node, 0x1040, 5));
	CHECK(!set_parameter(b.node, 0x103d, 1500) && !set_parameter(a.node, 0x1030, 0));
	for (u32 i = 0; i < 4; i++)
		write_and_wait(3000);
	CHECK_TEXT(get(b.node, "captured"), "8100a007080045a0");
	CHECK_EQ(get_counter(a.node, "rp_cnp_ignored"), 2);

	CHECK_EQ(set_parameter(b.node, 0x1031, 0), 0);
	write_and_wait(1);
	CHECK_EQ(get_counter(b.node, "np_cnp_sent"), 2);
	CHECK_EQ(set_parameter(b.node, 0x103f, 64), 3);
	expect_complaint(b.node, "does not fit");
}

TEST(dcqcn_parameters_are_stored_for_the_port_or_the_card)
{
	struct node *first = boot(plug("", NULL)), *second = boot(plug("", first));
	u32 ai = parameter(first, 28), table = parameter(first, 144);

	CHECK(!set_parameter(first, 0x1034, 77) && parameter(first, 28) == 77);
	CHECK(table && parameter(first, 144) == table && parameter(second, 28) == ai);
	create(first, 0x1034, 52, FIELDS({ 12, 4, 78 }, { 16, 4, 1 }, { 48, 4, 9 }));
	CHECK_TEXT(get(first, "congestion"), "\nai 78 0 0 0 0 0 0 0 9\n");
	create(first, 0x3002, 44, FIELDS({ 12, 4, 1 }, { 36, 4, 7 }, { 40, 4, 1 }));
	CHECK(parameter(first, 180) == 1 && parameter(first, 204) == 7);
	create(first, 0x1041, 16, FIELDS({ 12, 4, 123 }));
	CHECK_EQ(parameter(second, 80), 123);
	CHECK_EQ(parameter(boot(first), 28), ai);
}

TEST(a_priority_is_paced_at_its_rate_without_a_timeout)
{
	struct end c, d;

	connect_pair(&a, &b, "");
	c = make_end(a.node);
	d = make_end(b.node);
	connect_end(&c, &d, FIELDS({ 45, 1, 26 }));
	connect_end(&d, &c, NO_FIELDS);
	/* 10,000 bytes a second */
	create(a.node, 0x100a, 32, FIELDS({ 8, 1, 1 }, { 16, 4, 5 }, { 24, 2, 0x0103 }));
	create(a.node, 0x100b, 56, FIELDS({ 8, 1, 1 }, { 52, 1, 1 }));
	CHECK(reply(a.node, 8 + 4 * 3, 4) == 5 && !reply(a.node, 8, 4));

	post(&c, &d, WR(.work = WRITE, .length = 100000));
	post(&a, &b, WR(.work = WRITE, .length = 100000));
	CHECK_EQ(next_cqe(&a.cq).error, 0);
	pass_time(5 * SECOND);
	CHECK_EQ(get_counter(a.node, "tx_pkts_prio3"), 50000 / (1024 + 58) + 1);
	pass_time(6 * SECOND);
	CHECK(!next_cqe(&c.cq).error && !get_counter(a.node, "local_ack_timeout_err"));
}

TEST(the_watchdog_times_a_stall_while_it_is_on)
{
	connect_pair(&a, &b, "");
	set(b.node, "rx_fault=stall:count=all");
	write_and_wait(1);
	create(b.node, 0x1016, 20, FIELDS({ 8, 1, 1 }, { 16, 4, 400000 }));
	CHECK_EQ(create(b.node, 0x1017, 16, FIELDS({ 8, 1, 1 })), 400000);
	write_and_wait(1);
	create(b.node, 0x1014, 17, FIELDS({ 8, 1, 1 }));
	write_and_wait(1);
	CHECK_EQ(get_counter(b.node, "tx_pause_storm_warn"), 2);
	CHECK_EQ(get_counter(b.node, "tx_pause_storm_triggered"), 1);
	CHECK_EQ(command(b.node, 0x101f, 20, FIELDS({ 8, 1, 1 }, { 16, 4, 4000001 })), 3);
	expect_complaint(b.node, "period");
}
