// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Link modes, FEC, the LED and the module. */

#include <linux/ethtool.h>

#include "rig.h"

static struct node *node;

static void open_port(const char *settings)
{
	node = open_nic(boot(plug(settings, NULL))).node;
}

static int force_speed(u32 megabits)
{
	return command(node, 0x834, 80, FIELDS({ 12, 4, megabits }));
}

static int advertise(u64 modes)
{
	return command(node, 0x834, 80, FIELDS({ 11, 1, 1 }, { 64, 8, modes }));
}

static u32 speed_code(void)
{
	create(node, 0x832, 8, NO_FIELDS);
	return reply(node, 8, 1) ? reply(node, 12, 4) : 0;
}

static u32 reason(void)
{
	return create(node, 0x1800, 8, NO_FIELDS);
}

TEST(the_speed_is_the_best_that_both_ends_take)
{
	u64 slow = BIT(ETHTOOL_LINK_MODE_10000baseCR_Full_BIT) |
		   BIT(ETHTOOL_LINK_MODE_40000baseCR4_Full_BIT);

	open_port("");
	CHECK(speed_code() == 7 && !reason());
	CHECK(!advertise(slow) && speed_code() == 3 && reply(node, 64, 8) == slow);
	CHECK_EQ(node->interrupts[2], 2);
	set(node, "partner_megabits=25000");
	CHECK(!speed_code() && reason() == 8);
	CHECK(!force_speed(25000) && speed_code() == 2 && !reply(node, 11, 1));
	CHECK(!force_speed(100000) && !speed_code() && reason() == 27);
	CHECK(force_speed(400000) == 3 && advertise(0) == 3);
	CHECK_EQ(force_speed(7), 3);
	expect_complaint(node, "Mb/s");

	boot(node);
	CHECK(speed_code() == 2 && reply(node, 11, 1));
	set(node, "link=down;link_down_reason=26");
	CHECK_EQ(reason(), 26);
}

TEST(fec_has_to_match_the_partners)
{
	open_port("partner_fec=baser");
	CHECK(create(node, 0x835, 10, NO_FIELDS) == 16 && reply(node, 12, 4) == 2);
	create(node, 0x836, 12, FIELDS({ 8, 4, 8 }));
	CHECK(!speed_code() && reason() == 22);
	CHECK_EQ(command(node, 0x836, 12, FIELDS({ 8, 4, 10 })), 3);
	create(node, 0x836, 12, FIELDS({ 8, 4, 16 }));
	CHECK(speed_code());
}

TEST(the_led_is_named_by_the_pfs_number)
{
	open_port("");
	create(node, 0x1228, 10, NO_FIELDS);
	CHECK_TEXT(get(node, "port_settings"), "led on");
	create(node, 0x1228, 10, FIELDS({ 8, 1, 0xff }));
	CHECK_TEXT(get(node, "port_settings"), "led off");
	CHECK_EQ(command(node, 0x1228, 10, FIELDS({ 8, 1, cap(node, 75, 1) })), 3);
	expect_complaint(node, "number");
}

/* Returns the first two bytes, or -1. */
static int read_module(u32 address, u32 page, u32 offset, u32 count)
{
	u8 in[406] = {};

	fill(in, 0x805, FIELDS({ 10, 2, 0x9014 }, { 16, 1, cap(node, 75, 1) }, { 18, 1, address },
			       { 19, 1, page }, { 20, 1, offset }, { 21, 1, count }));
	if (execute(node, in, sizeof(in), sizeof(in)) || reply(node, 17, 1))
		return -1;
	return reply(node, 22, 2);
}

TEST(each_optic_has_its_sensors_where_its_standard_says)
{
	static const struct {
		const char *setting;
		u8 id, address, temperature, power_page, power;
	} cases[] = {
		{ "module=sfp", 0x03, 0x51, 96, 0, 104 },
		{ "module=qsfp", 0x11, 0x50, 22, 0, 40 },
		{ "module=cmis", 0x18, 0x50, 14, 0x11, 200 },
	};

	open_port("module_celsius=41;module_rx_uw=123");
	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		set(node, cases[i].setting);
		CHECK_EQ(read_module(0x50, 0, 0, 32) >> 8, cases[i].id);
		CHECK_EQ(read_module(cases[i].address, 0, cases[i].temperature, 2), 41 << 8);
		CHECK_EQ(read_module(cases[i].address, cases[i].power_page, cases[i].power, 2),
			 1230);
		CHECK_EQ(read_module(0x50, 9, 128, 2), -1);
	}
	CHECK(speed_code() && reply(node, 9, 1) == PORT_FIBRE);
	CHECK(reply(node, 48, 8) & BIT(ETHTOOL_LINK_MODE_100000baseSR4_Full_BIT));
	CHECK_EQ(read_module(0x50, 0, 0, 33), -1);
	expect_complaint(node, "33 bytes");
}

TEST(an_empty_cage_has_no_link_and_no_memory)
{
	open_port("");
	CHECK_EQ(read_module(0x50, 0, 0, 1), 0x1100);
	set(node, "module=none");
	CHECK_EQ(create(node, 0x831, 10, NO_FIELDS) >> 24, 0x81);
	CHECK(!create(node, 0x839, 12, NO_FIELDS) && !speed_code());
	CHECK(read_module(0x50, 0, 0, 1) == -1 && !reply(node, 0, 1));
}
