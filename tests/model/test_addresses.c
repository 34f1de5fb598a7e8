// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Extra unicast addresses. */

#include "rig.h"

#define POD		0x020000000a01
#define OTHER_POD	0x020000000a02

static struct end a, b;

static int add_address(struct node *node, u64 mac)
{
	return command(node, 0x837, 18, FIELDS({ 10, 1, 1 }, { 11, 6, mac }));
}

static bool reaches(struct node *from, u64 source, struct node *to, u64 target, u32 vlan)
{
	a = make_end(from);
	b = make_end(to);
	connect_end(&a, &b, FIELDS({ 48, 6, target }, { 54, 6, source }, { 96, 1, !!vlan },
				   { 98, 2, vlan }));
	connect_end(&b, &a, FIELDS({ 48, 6, source }, { 54, 6, target }, { 96, 1, !!vlan },
				   { 98, 2, vlan }));
	return write_arrives(&a, &b);
}

TEST(roce_works_at_an_extra_address_while_it_is_registered)
{
	struct node *near = open_nic(boot(plug("", NULL))).node;
	struct node *far = open_nic(boot(plug("", NULL))).node;
	u64 own = get_be(near->mac, 6);
	u32 handle;

	create(far, 0x821, 96, FIELDS({ 21, 1, 1 }, { 68, 1, 4 }));
	CHECK(!reaches(near, own, far, POD, 0));
	set(far, "promiscuous_roce=on");
	CHECK(reaches(near, own, far, POD, 0));
	create(far, 0x821, 96, FIELDS({ 21, 1, 1 }));

	CHECK_EQ(add_address(far, POD), 0);
	handle = reply(far, 8, 2);
	set_vlan(near, 7, true);
	CHECK(reaches(near, own, far, POD, 0) && !reaches(near, own, far, POD, 7));
	set_vlan(far, 7, true);
	CHECK(reaches(near, own, far, POD, 7));
	CHECK_TEXT(get(far, "filters"), "unicast 02:00:00:00:0a:01\nvlan 7\npromiscuous off");
	set(far, "unicast_vlans=off");
	CHECK(!reaches(near, own, far, POD, 7));

	create(far, 0x837, 18, FIELDS({ 8, 2, handle }));
	CHECK(!reaches(near, own, far, POD, 0));
}

TEST(two_addresses_of_one_function_reach_each_other_inside_the_card)
{
	struct node *node = open_nic(boot(plug("", NULL))).node;

	CHECK(!add_address(node, POD) && !add_address(node, OTHER_POD));
	CHECK(reaches(node, POD, node, OTHER_POD, 0) && !node->frames_sent);
	set(node, "strict_loopback=on");
	CHECK(!reaches(node, POD, node, OTHER_POD, 0));
}

TEST(extra_addresses_have_limited_room_and_end_with_a_reset)
{
	struct node *node = boot(plug("unicast_limit=1", NULL));
	u32 handle;

	CHECK_EQ(add_address(node, POD), 0);
	handle = reply(node, 8, 2);
	CHECK_EQ(add_address(node, OTHER_POD), 0x0f);
	CHECK_EQ(add_address(node, 0x010000000001), 3);
	expect_complaint(node, "unicast");
	CHECK_EQ(command(node, 0x837, 18, FIELDS({ 8, 2, handle }, { 11, 6, OTHER_POD })), 3);
	expect_complaint(node, "another address");

	boot(node);
	CHECK(!strstr(get(node, "filters"), "unicast"));
	CHECK_EQ(command(node, 0x837, 18, FIELDS({ 8, 2, handle })), 3);
	expect_complaint(node, "no address");
}
