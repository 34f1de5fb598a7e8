// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The Ethernet queues and QP1. */

#include <linux/ethtool.h>

#include "rig.h"

#define PARSE_HEADER	64

static struct end sender, receiver;

static u32 unhex(u8 *bytes, const char *hex)
{
	u32 length = 0;

	for (; *hex; hex += 2 + (hex[2] == ' '))
		bytes[length++] = strtoul((char []) { hex[0], hex[1], '\0' }, NULL, 16);
	return length;
}

static void open_ethernet(const char *settings)
{
	struct node *node = open_nic(boot(plug(settings, NULL))).node;

	receiver = open_nic(boot(plug(settings, NULL)));
	sender = (struct end) { node, make_cq(node, CQ_DEPTH), .buffer = dma_pages(BUFFER_SIZE) };
	sender.qp = make_qp(node, 6, 0, &sender.cq);
	create(node, 0x81f, 32, FIELDS({ 16, 2, sender.qp.number }, { 20, 2, cap(node, 284, 4) }));
	CHECK_EQ(transition(&sender.qp, 0x504, NO_FIELDS), 0);
	for (u32 i = 0; i < 3; i++)
		post_receive(&receiver.qp, PAGE, 0x100, bus_address(receiver.buffer + i * PAGE));
}

static void send_frame(enum work work, u32 length, bool checksums, u32 segmentation)
{
	u8 *wqe = begin_wqe(&sender.qp, work, 1, length, SIGNALLED);

	wqe[1] |= checksums << 2;
	put_le(wqe + 8, 4, segmentation);
	put_segment(sender.node, wqe + 16, length, UINT32_MAX, bus_address(sender.buffer));
	ring_send(&sender.qp);
	CHECK_EQ(next_cqe(&sender.cq).error, 0);
}

/* From 66.9.149.187:2794 to 161.142.100.80:1766, the usual test of a Toeplitz hash. */
static u32 tcp_frame(u32 payload)
{
	u32 headers = unhex(sender.buffer, "021122334402 021122334401 0800");

	headers += unhex(sender.buffer + headers, "4500000000104000 40060000 420995bb a18e6450");
	headers += unhex(sender.buffer + headers, "0aea06e6 00001000 00000000 5019ffff 00000000");
	put_be(sender.buffer + 16, 2, 40 + payload);
	for (u32 i = 0; i < payload; i++)
		sender.buffer[headers + i] = i / 7;
	return headers + payload;
}

TEST(checksums_are_filled_in_and_checked)
{
	const u8 *frame;
	struct cqe cqe;

	open_ethernet("");
	frame = receiver.buffer + PARSE_HEADER;
	send_frame(RAW, tcp_frame(0), true, 0);
	cqe = next_cqe(&receiver.cq);
	CHECK_EQ(cqe.length, PARSE_HEADER + 60);
	CHECK_EQ(cqe.hash, 0x51ccc178);
	CHECK_EQ(cqe.checksum_errors + receiver.buffer[20], 0);
	CHECK_EQ(get_be(frame + 24, 2), 0x5d1d);
	CHECK_EQ(get_be(frame + 50, 2), 0xb058);

	send_frame(RAW, tcp_frame(0), false, 0);
	CHECK_EQ(next_cqe(&receiver.cq).checksum_errors, 0xc);
	send_frame(RAW, unhex(sender.buffer, "ffffffffffff 021122334401 0806 00"), false, 0);
	CHECK_EQ(next_cqe(&receiver.cq).checksum_errors, 0);
	CHECK_EQ(receiver.buffer[2 * PAGE + 20], 0x10);
	CHECK_EQ(get_counter(receiver.node, "rx_broadcast_phy"), 1);
}

TEST(tso_cuts_a_packet_into_segments)
{
	for (u32 diamond = 0; diamond < 2; diamond++) {
		open_ethernet(diamond ? "chip=diamond" : "");
		send_frame(RAW, tcp_frame(2500), true, 54 << 24 | 1000 << 2 | 2);
		for (u32 i = 0; i < 3; i++) {
			const u8 *frame = receiver.buffer + i * PAGE + PARSE_HEADER;
			struct cqe cqe = next_cqe(&receiver.cq);
			u32 payload = i < 2 ? 1000 : 500;

			CHECK(cqe.length == PARSE_HEADER + 54 + payload && !cqe.checksum_errors);
			CHECK_EQ(get_be(frame + 16, 4), (40 + payload) << 16 | (0x10 + i));
			CHECK_EQ(get_be(frame + 38, 4), 0x1000 + 1000 * i);
			CHECK_EQ(frame[47], i < 2 ? 0x10 : 0x19);
			CHECK(!memcmp(frame + 54, sender.buffer + 54 + 1000 * i, payload));
		}
		unplug_all();
	}
}

TEST(frames_with_no_place_to_go_are_counted)
{
	open_ethernet("");
	send_frame(RAW, tcp_frame(1469), true, 0);
	CHECK_EQ(get_counter(receiver.node, "rx_discards"), 1);
	for (u32 i = 0; i < 5; i++)
		send_frame(RAW, tcp_frame(1468), true, 0);
	CHECK_EQ(get_counter(receiver.node, "eth_out_of_buffer"), 2);

	sender.buffer[5] ^= 0x80;
	send_frame(RAW, 60, false, 0);
	CHECK_EQ(get_counter(receiver.node, "rx_unicast_phy"), 6);
}

static bool arrives(const char *header)
{
	struct cqe cqe;

	send_frame(RAW, unhex(sender.buffer, header), false, 0);
	if (!poll_cq(&receiver.cq, &cqe))
		return false;
	post_receive(&receiver.qp, PAGE, 0x100, bus_address(receiver.buffer));
	return true;
}

static void set_address(u64 mac, u32 vlan)
{
	create(receiver.node, 0x821, 98, FIELDS({ 12, 6, 0x0018001cffff }, { 21, 1, 0x18 },
						{ 68, 1, 0x10 }, { 74, 2, vlan }, { 83, 6, mac }));
}

TEST(a_vlan_is_received_while_it_is_registered_for_the_address)
{
	const char *first = "021122334402 021122334401 8100 a007 0806";
	const char *second = "020000000077 021122334401 8100 a007 0806";

	open_ethernet("");
	CHECK(!arrives(first) && arrives("021122334402 021122334401 8100 a000 0806"));
	for (u32 i = 0; i < 3; i++) {
		set_vlan(receiver.node, 7, i != 1);
		CHECK_EQ(arrives(first), i != 1);
	}
	set_address(0x020000000077, 0);
	CHECK(!arrives(second));
	set_address(0x020000000077, 7);
	CHECK(arrives(second) && !arrives(first));
}

TEST(multicast_may_have_to_be_asked_for)
{
	const char *joined = "333300000001 021122334401 86dd";
	const char *other = "333300000002 021122334401 86dd";

	open_ethernet("pf_multicast=off");
	CHECK(!arrives(joined) && arrives("ffffffffffff 021122334401 0806"));
	create(receiver.node, 0x838, 16, FIELDS({ 8, 7, 0x01333300000001 }));
	CHECK(arrives(joined) && !arrives(other));
	create(receiver.node, 0x821, 96, FIELDS({ 21, 1, 2 }, { 68, 1, 8 }));
	CHECK(arrives(other));
}

static void change_rss(u32 change, const struct field *fields)
{
	u8 in[84] = {};

	fill(in, 0x812, FIELDS({ 8, 4, 0x00020002 }, { 20, 1, change }, { 21, 1, 1 }));
	fill(in, 0x812, fields);
	CHECK_EQ(execute(receiver.node, in, sizeof(in), 12), 0);
}

static struct cqe receive_tcp(void)
{
	send_frame(RAW, tcp_frame(0), true, 0);
	return next_cqe(&receiver.cq);
}

TEST(the_rss_key_and_fields_choose_the_queue)
{
	struct ring_qp second;
	struct cqe cqe;

	open_ethernet("");
	second = make_qp(receiver.node, 2, 0, &receiver.cq);
	CHECK_EQ(transition(&second, 0x504, NO_FIELDS), 0);
	post_receive(&second, PAGE, 0x100, bus_address(receiver.buffer));
	change_rss(0x0a, FIELDS({ 22, 2, receiver.qp.number - cap(receiver.node, 76, 2) },
				{ 24, 2, 2 }, { 28, 4, 0x05 }));
	cqe = receive_tcp();
	CHECK(cqe.hash == 0x323e8fc2 && cqe.qpn == receiver.qp.number);

	/* This key's one bit picks the input's second, which is set, for the hash's lowest. */
	change_rss(0x01, FIELDS({ 36, 1, 0x80 }));
	CHECK_EQ(receive_tcp().qpn, second.number);
	CHECK_TEXT(get(receiver.node, "rss"), "fields 0x5\nkey 0000000080");
	CHECK_TEXT(get(boot(receiver.node), "rss"), "key 6d5a");
}

TEST(lldp_is_firmwares_until_it_is_handed_over)
{
	const char *lldp = "0180c200000e 021122334401 88cc";

	open_ethernet("");
	set(receiver.node, "lldp_period_ms=1000");
	pass_time(3 * SECOND);
	CHECK(!arrives(lldp) && receiver.node->frames_sent == 3);
	CHECK_EQ(get_be(receiver.node->last_frame + 12, 5), 0x88cc020704);
	create(receiver.node, 0x1501, 16, FIELDS({ 8, 4, 1 }, { 12, 1, 1 }));
	pass_time(3 * SECOND);
	CHECK(arrives(lldp) && receiver.node->frames_sent == 3);
}

TEST(a_rate_limit_paces_ethernet_frames)
{
	open_ethernet("");
	/* 1,000 bytes in 100 ms */
	create(sender.node, 0x100a, 32, FIELDS({ 8, 1, 1 }, { 16, 4, 5 }));
	for (u32 i = 0; i < 20; i++)
		put_segment(sender.node, begin_wqe(&sender.qp, RAW, 1, 1000, 0) + 16, 1000, 0,
			    bus_address(sender.buffer));
	ring_send(&sender.qp);
	pass_time(950 * MILLISECOND);
	CHECK_EQ(sender.node->frames_sent, 10);
	create(sender.node, 0x100a, 32, FIELDS({ 8, 1, 1 }));
	CHECK_EQ(sender.node->frames_sent, 20);
}

TEST(a_raw_fault_happens_once)
{
	struct cqe cqe;

	open_ethernet("");
	set(receiver.node, "raw_fault=rx_long");
	set(sender.node, "raw_fault=tx_extra");
	send_frame(RAW, tcp_frame(0), true, 0);
	CHECK_EQ(next_cqe(&sender.cq).wqe_id, 0);
	CHECK_EQ(next_cqe(&receiver.cq).length, INT32_MAX);
	send_frame(RAW, tcp_frame(0), true, 0);
	CHECK_EQ(next_cqe(&receiver.cq).length, PARSE_HEADER + 60);

	set(sender.node, "raw_fault=tx_stall");
	begin_wqe(&sender.qp, RAW, 0, 0, SIGNALLED);
	ring_send(&sender.qp);
	CHECK(!poll_cq(&sender.cq, &cqe));
	CHECK_TEXT(get(sender.node, "raw_fault"), "none");
}

TEST(a_link_change_raises_an_event)
{
	struct node *node = boot(plug("", NULL));

	CHECK_EQ(create(node, 0x822, 12, NO_FIELDS) >> 24, 0);
	open_nic(node);
	CHECK_EQ(create(node, 0x822, 12, NO_FIELDS) >> 24, 0x11);
	set(node, "link=down;link_speed=25G");
	CHECK_EQ(node->interrupts[2], 3);
	CHECK_EQ(create(node, 0x831, 10, NO_FIELDS) >> 24, 1);
	CHECK_EQ(create(node, 0x831, 10, NO_FIELDS) >> 24, 0);
	CHECK_EQ(create(node, 0x832, 8, NO_FIELDS) >> 24, 0);
	CHECK_EQ(reply(node, 12, 4), 2);
	create(node, 0x1213, 16, FIELDS({ 8, 1, cap(node, 75, 1) }));
	CHECK(reply(node, 8, 8) == 1 && reply(node, 16, 8) == 1);
}

TEST(each_speed_has_its_copper_link_mode)
{
	static const struct {
		const char *setting;
		u32 mode;
	} cases[] = {
		{ "link_speed=10G", ETHTOOL_LINK_MODE_10000baseCR_Full_BIT },
		{ "link_speed=25G", ETHTOOL_LINK_MODE_25000baseCR_Full_BIT },
		{ "link_speed=40G", ETHTOOL_LINK_MODE_40000baseCR4_Full_BIT },
		{ "link_speed=50G", ETHTOOL_LINK_MODE_50000baseCR_Full_BIT },
		{ "link_speed=50G-2", ETHTOOL_LINK_MODE_50000baseCR2_Full_BIT },
		{ "link_speed=100G-2", ETHTOOL_LINK_MODE_100000baseCR2_Full_BIT },
		{ "link_speed=100G", ETHTOOL_LINK_MODE_100000baseCR4_Full_BIT },
		{ "link_speed=200G", ETHTOOL_LINK_MODE_200000baseCR4_Full_BIT },
		{ "link_speed=400G-8", ETHTOOL_LINK_MODE_400000baseCR8_Full_BIT },
		{ "link_speed=400G", ETHTOOL_LINK_MODE_400000baseCR4_Full_BIT },
	};
	struct node *node = boot(plug("", NULL));
	u64 slower[2] = {};

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		set(node, cases[i].setting);
		create(node, 0x832, 8, NO_FIELDS);
		CHECK_EQ(reply(node, 48 + cases[i].mode / 64 * 8, 8) & ~slower[cases[i].mode / 64],
			 BIT(cases[i].mode % 64));
		slower[cases[i].mode / 64] |= BIT(cases[i].mode % 64);
	}
}

static struct end open_qp1(const char *settings)
{
	struct end end = make_end(open_nic(boot(plug(settings, NULL))).node);

	end.qp = make_qp(end.node, 1, end.pd, &end.cq);
	for (u16 opcode = 0x502; opcode <= 0x504; opcode++)
		CHECK_EQ(transition(&end.qp, opcode, NO_FIELDS), 0);
	return end;
}

/* Its ICRC is a known one, which this library did not compute. */
static u32 mad_frame(const struct end *to)
{
	u32 length = unhex(sender.buffer, "000000000000 021122334401 0800");

	length += unhex(sender.buffer + length, "45020134 00004000 4011b5b3 c0000201 c0000202");
	length += unhex(sender.buffer + length, "c00112b7 01200000 6400ffff 00000001 00000001");
	length += unhex(sender.buffer + length, "80010000 00000001");
	memcpy(sender.buffer, to->node->mac, 6);
	for (u32 i = 0; i < 256; i++)
		sender.buffer[length++] = i;
	return length + unhex(sender.buffer + length, "5b93755a");
}

TEST(qp1_gets_the_whole_frame_if_its_icrc_is_right)
{
	struct cqe cqe;

	sender = open_qp1("");
	receiver = open_qp1("");
	receive_into(&receiver, 0, 512);
	set(sender.node, "tx_fault=corrupt:kind=mad");
	send_frame(MAD, mad_frame(&receiver), false, 0);
	CHECK(!poll_cq(&receiver.cq, &cqe));
	send_frame(MAD, mad_frame(&receiver), false, 0);
	cqe = next_cqe(&receiver.cq);
	CHECK(cqe.opcode == 3 && cqe.length == 322 && cqe.qpn == receiver.qp.number);
	CHECK(cqe.qpn != 1);
	CHECK(!memcmp(sender.buffer, receiver.buffer, 322));

	sender.buffer[100]++;
	send_frame(MAD, 322, false, 0);
	expect_complaint(sender.node, "ICRC");
}

TEST(a_long_mad_is_dropped_or_fails_the_qp)
{
	struct cqe cqe;

	sender = open_qp1("");
	receiver = open_qp1("");
	receive_into(&receiver, 0, 296);
	send_frame(MAD, mad_frame(&receiver), false, 0);
	CHECK(!poll_cq(&receiver.cq, &cqe));
	set(receiver.node, "long_mad_error=on");
	send_frame(MAD, mad_frame(&receiver), false, 0);
	CHECK_EQ(next_cqe(&receiver.cq).error, 0x63);
}

TEST(a_mad_to_the_own_address_returns_unless_that_is_off)
{
	sender = open_qp1("mad_loopback=off");
	receive_into(&sender, PAGE, 512);
	send_frame(MAD, mad_frame(&sender), false, 0);
	set(sender.node, "mad_loopback=on");
	send_frame(MAD, mad_frame(&sender), false, 0);
	CHECK(next_cqe(&sender.cq).responder);
	CHECK_EQ(sender.node->frames_sent, 1);
}
