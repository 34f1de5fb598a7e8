// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* VFs, second ports, statistics replies and priorities. */

#include "rig.h"

static struct end a, b;

static void write_once(struct node *from, struct node *to, u32 length)
{
	connect_nodes(&a, from, &b, to);
	post(&a, &b, WR(.work = WRITE, .length = length));
	CHECK_EQ(next_cqe(&a.cq).error, 0);
}

static int query_statistics(struct node *node, u32 version)
{
	return command(node, 0x1203, 12, FIELDS({ 6, 2, version }, { 8, 1, cap(node, 75, 1) }));
}

TEST(vfs_reach_each_other_their_pf_and_the_cable)
{
	struct node *pf = open_nic(boot(plug("", NULL))).node, *vfs[2];
	struct node *remote = open_nic(boot(plug("", NULL))).node;

	enable_vfs(pf, 2);
	for (u32 i = 0; i < 2; i++)
		vfs[i] = open_nic(boot(plug_vf(pf, i))).node;
	CHECK(vfs[1]->device_id == 0x1112 && cap(vfs[1], 490, 2) == 1);
	write_once(vfs[0], vfs[1], 1);
	write_once(vfs[0], pf, 20);
	CHECK_EQ(pf->frames_sent, 0);
	write_once(remote, vfs[0], 300);

	CHECK_EQ(query_statistics(vfs[0], 1), 0);
	CHECK(!reply(vfs[0], 8, 1) && reply(vfs[0], 24, 8) == 21 && reply(vfs[0], 40, 8) == 300);
	CHECK_EQ(get_counter(pf, "rdma_rx_payload_bytes"), 20);
	CHECK_EQ(get_counter(pf, "rdma_rx_pkts"), 1);

	doorbell(vfs[1], DB_SEND, b.qp.number, 0, 0);
	expect_complaint(vfs[1], "no QP");
}

TEST(a_vf_depends_on_its_pf)
{
	struct node *pf = boot(plug("", NULL)), *vf = plug_vf(pf, 0);

	attach_rings(vf);
	CHECK_EQ(command(vf, 0x100, 16, NO_FIELDS), 0x41);
	expect_complaint(vf, "ENABLE_HCA");
	enable_vfs(pf, 1);
	create(pf, 0x821, 98, FIELDS({ 8, 2, 0x0102 }, { 12, 6, 0x0018001cffff }, { 21, 1, 0x14 },
				     { 68, 1, 0x10 }, { 77, 6, 0x02aabbccddee }));
	xsc_model_reset(vf->model);
	CHECK_EQ(get_be(boot(vf)->mac, 6), 0x02aabbccddee);
}

TEST(two_ports_share_a_card_and_only_the_first_has_its_counters)
{
	struct node *first = boot(plug("", NULL)), *second = boot(plug("", first));

	CHECK(!memcmp(first->caps + 204, second->caps + 204, 32));
	CHECK(cap(second, 489, 1) == 1 && cap(first, 75, 1) != cap(second, 75, 1));
	write_once(open_nic(first).node, open_nic(second).node, 1);
	CHECK(a.qp.number != b.qp.number);

	set(second, "counter=req_cqe_error:7");
	create(first, 0x1210, 12, NO_FIELDS);
	create(second, 0x1210, 12, NO_FIELDS);
	CHECK(reply(first, 32, 8) == 7 && !reply(second, 32, 8));
}

TEST(only_some_devices_must_lift_the_drop_rule)
{
	static const struct {
		const char *settings;
		int status;
	} cases[] = {
		{ "", 3 }, { "device_id=0x1111", 3 }, { "device_id=0x1011", 3 },
		{ "device_id=0x1051", 0 }, { "device_id=0x1151", 0 }, { "chip=diamond", 0 },
	};

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		struct end nic = open_nic(boot(plug(cases[i].settings, NULL)));
		u32 first_rq = nic.qp.number - cap(nic.node, 76, 2);
		int status = command(nic.node, 0x810, 32,
				     FIELDS({ 10, 2, 2 }, { 12, 6, get_be(nic.node->mac, 6) },
					    { 20, 1, 1 }, { 22, 2, first_rq }, { 24, 2, 1 }));

		CHECK_EQ(status, cases[i].status);
		if (status)
			expect_complaint(nic.node, "drop rule");
		unplug_all();
	}
}

TEST(each_counter_is_at_its_offset)
{
	static const struct {
		u16 opcode, offset;
		const char *name;
	} cases[] = {
		{ 0x1203, 16, "rdma_tx_pkts" }, { 0x1203, 64, "np_ecn_marked_roce_packets" },
		{ 0x1203, 96, "out_of_sequence" }, { 0x1203, 144, "rx_write_requests" },
		{ 0x1203, 168, "rdma_tx_payload_bytes" }, { 0x1203, 200, "rdma_loopback_bytes" },
		{ 0x1203, 248, "rx_icrc_encapsulated" }, { 0x1203, 312, "veroce_rtt_rsp_rcvd" },
		{ 0x1204, 64, "rx_fcs_errors" }, { 0x1204, 128, "eth_out_of_buffer" },
		{ 0x1200, 104, "out_of_sequence" }, { 0x1200, 208, "rdma_loopback_bytes" },
		{ 0x829, 8 + 32 * 5 + 16, "tx_pkts_prio5" }, { 0x1211, 24, "rx_unicast_phy" },
		{ 0x833, 8 + 32 * 7 + 24, "rx_pause_duration_prio7" },
		{ 0x1219, 24, "rx_discards_prio2" }, { 0x1216, 8, "tx_pause_storm_warn" },
	};
	struct node *node = boot(plug("chip=diamond", NULL));

	set(node, "counter_fill=0");
	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		bool versioned = cases[i].opcode == 0x1203 || cases[i].opcode == 0x1204;

		create(node, cases[i].opcode, 12, FIELDS({ 6, 2, versioned }, { 8, 1, 1 }));
		CHECK(reply(node, cases[i].offset, 8) > UINT32_MAX);
		CHECK_EQ(reply(node, cases[i].offset, 8), get_counter(node, cases[i].name));
	}
}

TEST(the_statistics_reply_follows_the_chip_and_the_settings)
{
	struct node *andes = boot(plug("", NULL)), *diamond = boot(plug("chip=diamond", NULL));

	set(andes, "counter_fill=0;counter_bits=32");
	CHECK_EQ(query_statistics(andes, 1), 0);
	CHECK(reply(andes, 8, 4) == 0x01000001 && reply(andes, 80, 8) && !reply(andes, 208, 8));
	CHECK_EQ(reply(andes, 16, 8), (u32)get_counter(andes, "rdma_tx_pkts"));
	set(andes, "stats_max_length=256");
	CHECK_EQ(query_statistics(andes, 1), 0x51);

	set(diamond, "counter_fill=0;stats_version=0");
	CHECK_EQ(query_statistics(diamond, 1), 0);
	CHECK(!reply(diamond, 80, 8) && reply(diamond, 248, 8) && !reply(diamond, 256, 8));
}

TEST(traffic_and_pauses_land_on_the_mapped_priority)
{
	connect_pair(&a, &b, "pfc_polls=1");
	create(b.node, 0x1000, 24, FIELDS({ 8, 1, 1 }, { 16, 2, 0x0005 }));
	CHECK_EQ(command(b.node, 0x1021, 17, FIELDS({ 8, 1, 1 }, { 16, 1, BIT(5) })), 115);
	CHECK_EQ(command(b.node, 0x1021, 17, FIELDS({ 8, 1, 1 })), 11);
	CHECK_EQ(create(b.node, 0x101b, 10, FIELDS({ 8, 1, 1 })) >> 24, 1);
	CHECK_EQ(create(b.node, 0x101b, 10, FIELDS({ 8, 1, 1 })) >> 24, 0);
	create(b.node, 0x1009, 16, FIELDS({ 8, 1, 1 }));
	CHECK_EQ(reply(b.node, 8, 8), 0x010000);

	set(b.node, "rx_fault=congest");
	post(&a, &b, WR(.work = WRITE));
	settle();
	CHECK_EQ(get_counter(b.node, "rx_pkts_prio5"), 1);
	CHECK_EQ(get_counter(a.node, "rx_pause_prio5"), 1);
	CHECK_EQ(get_counter(a.node, "rx_pause_duration_prio5"), 335);
	CHECK_EQ(get_counter(a.node, "rx_pause"), 0);
}

TEST(a_removed_card_reads_as_all_ones)
{
	struct node *node = boot(plug("pcie_speed=8;pcie_width=4", NULL));
	struct xsc_model_pci pci = xsc_model_pci(node->model);

	CHECK(pci.link.generation == 3 && pci.link.lanes == 4 && pci.max_link.generation == 4);
	set(node, "aer=fatal;present=off");
	CHECK_EQ(node->pcie_errors, BIT(XSC_MODEL_AER_FATAL));
	CHECK_EQ(read_register(node, RSP_PID), UINT32_MAX);
}
