// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a PF decides for a VF, as RoCE shows it. */

#include "rig.h"

#define FIRST_VF	{ 8, 2, 0x0102 }
#define OTHER_MAC	0x020000000077

static struct node *pf, *vf, *remote;
static struct end a, b;

static void start_vf(void)
{
	pf = open_nic(boot(plug("", NULL))).node;
	remote = open_nic(boot(plug("", NULL))).node;
	enable_vfs(pf, 1);
	vf = open_nic(boot(plug_vf(pf, 0))).node;
}

static int port_vlan(u32 protocol, u32 id, u32 priority)
{
	return command(pf, 0x821, 98,
		       FIELDS(FIRST_VF, { 21, 1, 0x10 }, { 68, 1, id ? 0x70 : 0x60 },
			      { 72, 2, protocol }, { 74, 2, id }, { 76, 1, priority }));
}

static bool reaches(struct node *peer, const struct field *own, const struct field *peers)
{
	a = make_end(vf);
	b = make_end(peer);
	connect_end(&a, &b, own);
	connect_end(&b, &a, peers);
	return write_arrives(&a, &b);
}

TEST(a_port_vlan_tags_and_confines_a_vf)
{
	const struct field *tagged = FIELDS({ 96, 1, 1 }, { 98, 2, 7 });

	start_vf();
	set_vlan(remote, 7, true);
	set_vlan(pf, 7, true);
	CHECK_EQ(port_vlan(0x8100, 7, 5), 0);
	CHECK(reaches(remote, NO_FIELDS, tagged) && reaches(pf, NO_FIELDS, tagged));
	CHECK_EQ(get_be(pf->last_frame + 12, 6), 0x8100a0070800);
	CHECK(!reaches(remote, NO_FIELDS, NO_FIELDS) && !reaches(pf, NO_FIELDS, NO_FIELDS));
	CHECK(!port_vlan(0x88a8, 7, 0) && !reaches(remote, NO_FIELDS, tagged));
	CHECK_EQ(get_be(pf->last_frame + 12, 4), 0x88a80007);
	CHECK(!port_vlan(0, 0, 0) && reaches(remote, NO_FIELDS, NO_FIELDS));

	create(vf, 0x812, 84, FIELDS({ 8, 4, 0x00210021 }));
	CHECK_EQ(port_vlan(0x8100, 7, 0), 16);
}

TEST(the_spoof_check_and_the_link_state_stop_a_vfs_packets)
{
	const struct field *forged = FIELDS({ 54, 6, OTHER_MAC });

	start_vf();
	CHECK(reaches(remote, forged, NO_FIELDS));
	create(pf, 0x821, 96, FIELDS(FIRST_VF, { 21, 1, 0x40 }, { 68, 1, 1 }));
	CHECK(!reaches(remote, forged, NO_FIELDS) && reaches(remote, NO_FIELDS, NO_FIELDS));

	create(pf, 0x823, 16, FIELDS(FIRST_VF));
	CHECK(!create(vf, 0x822, 12, NO_FIELDS) && !reaches(pf, NO_FIELDS, NO_FIELDS));
	create(pf, 0x823, 16, FIELDS(FIRST_VF, { 12, 1, 1 }));
	set(pf, "link=down");
	CHECK(create(vf, 0x822, 12, NO_FIELDS) >> 28 && reaches(pf, NO_FIELDS, NO_FIELDS));
}

static int change_own_address(u64 mac)
{
	return command(vf, 0x821, 98, FIELDS({ 14, 4, 0x0004ffff }, { 21, 1, 0x18 },
					     { 68, 1, 0x10 }, { 83, 6, mac }));
}

TEST(an_assigned_address_binds_a_vf_that_is_not_trusted)
{
	start_vf();
	CHECK_EQ(change_own_address(OTHER_MAC), 0);
	create(pf, 0x821, 98, FIELDS(FIRST_VF, { 12, 6, 0x0018001cffff }, { 21, 1, 0x14 },
				     { 68, 1, 0x10 }, { 77, 6, 0x02aabbccddee }));
	CHECK(change_own_address(OTHER_MAC) == 1 && !change_own_address(0x02aabbccddee));
	CHECK_EQ(command(vf, 0x837, 18, FIELDS({ 10, 1, 1 }, { 11, 6, OTHER_MAC })), 1);
	open_nic(vf);
	CHECK_TEXT(get(vf, "filters"), "address 02:aa:bb:cc:dd:ee");
	set(pf, "trust_guards=none");
	CHECK_EQ(change_own_address(OTHER_MAC), 0);
	set(pf, "trust_guards=address");
	create(pf, 0x821, 96, FIELDS(FIRST_VF, { 21, 1, 0x80 }, { 68, 1, 2 }));
	CHECK_EQ(change_own_address(OTHER_MAC + 1), 0);

	CHECK_TEXT(get(vf, "vf_settings"), "trust on");
	xsc_model_reset(pf->model);
	CHECK_TEXT(get(vf, "vf_settings"), "trust off");
}

TEST(a_vfs_qps_share_its_rate)
{
	struct end c, d;
	u64 sent;

	start_vf();
	connect_nodes(&a, vf, &b, remote);
	connect_nodes(&c, vf, &d, pf);
	create(pf, 0x1600, 20, FIELDS({ 8, 1, 1 }, { 10, 2, 1 }, { 16, 4, 1 }));
	post(&a, &b, WR(.work = WRITE, .length = 200000));
	post(&d, &c, WR(.work = READ, .length = 200000));
	pass_time(SECOND);
	sent = get_counter(vf, "rdma_tx_bytes_func");
	CHECK(sent >= 125000 && sent < 125000 + 3 * 1100);
	pass_time(3 * SECOND);
	CHECK(!next_cqe(&a.cq).error && !next_cqe(&d.cq).error);
}

static int give_vectors(u32 vport, u32 count)
{
	return command(pf, 0x852, 18, FIELDS({ 8, 1, 1 }, { 10, 2, vport }, { 12, 2, count }));
}

TEST(vfs_share_a_pool_of_vectors)
{
	pf = boot(plug("vf_vector_pool=22", NULL));
	vf = plug_vf(pf, 0);
	plug_vf(pf, 1);
	CHECK_EQ(cap(pf, 496, 6), 0x001600050010);
	create(pf, 0x104, 18, FIELDS({ 6, 2, 1 }, { 8, 2, 2 }, { 15, 2, 0x0101 }));
	CHECK(!give_vectors(1, 16) && give_vectors(2, 7) == 0x0f && !give_vectors(2, 6));
	CHECK(xsc_model_pci(vf->model).vectors == 16 && cap(boot(vf), 104, 2) == 16);
	CHECK_EQ(give_vectors(1, 8), 6);
	CHECK_EQ(give_vectors(2, 4), 3);
	expect_complaint(pf, "range");
}
