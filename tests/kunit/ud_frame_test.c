// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <kunit/test.h>
#include <linux/prandom.h>
#include <linux/unaligned.h>
#include <net/ip.h>
#include <rdma/ib_mad.h>

#include "ud/ud.h"

#define SLOT_BYTES	400
#define IP_AT		ETH_HLEN

static const struct xsc_transport to_qp1 = {
	.dest_qpn = 1, .source_qpn = 1, .qkey = IB_QP1_QKEY, .psn = 1, .length = IB_MGMT_MAD_SIZE,
};

static struct xsc_path example_path(bool ipv6, bool tagged)
{
	struct xsc_path path = {
		.smac = { 2, 0, 0, 0, 0, 1 },
		.dmac = { 2, 0, 0, 0, 0, 2 },
		.flow_label = 1,
		.hop_limit = 64,
		.ipv6 = ipv6,
		.tagged = tagged,
		.vlan_id = 100,
		.sl = 3,
	};

	ipv6_addr_set_v4mapped(htonl(0xc0000201), (struct in6_addr *)&path.sgid);
	ipv6_addr_set_v4mapped(htonl(0xc0000202), (struct in6_addr *)&path.dgid);
	return path;
}

static int count_up(void *length, void *payload)
{
	for (u32 i = 0; i < *(u32 *)length; i++)
		((u8 *)payload)[i] = i;
	return 0;
}

static u32 build_as(u8 *frame, const struct xsc_path *path, struct xsc_transport transport)
{
	return xsc_ud_build(frame, &(struct xsc_outgoing){ *path, transport, count_up,
							   &transport.length });
}

static u32 build(u8 *frame, const struct xsc_path *path)
{
	return build_as(frame, path, to_qp1);
}

static void builds_a_known_frame(struct kunit *test)
{
	static const u8 headers[] = {
		2, 0, 0, 0, 0, 2, 2, 0, 0, 0, 0, 1, 0x08, 0x00,
		0x45, 0x02, 0x01, 0x34, 0, 0, 0x40, 0, 0x40, 0x11, 0xb5, 0xb3,
		192, 0, 2, 1, 192, 0, 2, 2,
		0xc0, 0x01, 0x12, 0xb7, 0x01, 0x20, 0, 0,
		0x64, 0, 0xff, 0xff, 0, 0, 0, 1, 0, 0, 0, 1,
		0x80, 0x01, 0, 0, 0, 0, 0, 1,
	};
	struct xsc_path path = example_path(false, false);
	u8 frame[SLOT_BYTES];

	KUNIT_ASSERT_EQ(test, build(frame, &path), 322);
	KUNIT_EXPECT_MEMEQ(test, frame, headers, sizeof(headers));
	KUNIT_EXPECT_EQ(test, get_unaligned_le32(frame + 318), 0x5a75935b);
}

static void parses_every_form_and_no_shorter(struct kunit *test)
{
	static const u32 offsets[2][2] = { { 62, 66 }, { 82, 86 } };
	struct xsc_datagram parsed;
	u8 frame[SLOT_BYTES] = {};

	for (int form = 0; form < 4; form++) {
		struct xsc_path path = example_path(form & 2, form & 1);
		u32 length = build(frame, &path);

		for (u32 cut = 0; cut < length; cut++)
			KUNIT_EXPECT_FALSE(test, xsc_ud_parse(frame, cut, &parsed));
		KUNIT_EXPECT_TRUE(test, xsc_ud_parse(frame, length + ETH_FCS_LEN, &parsed));
		KUNIT_ASSERT_TRUE(test, xsc_ud_parse(frame, length, &parsed));
		KUNIT_EXPECT_EQ(test, parsed.payload_offset, offsets[path.ipv6][path.tagged]);
		KUNIT_EXPECT_EQ(test, parsed.ipv6, path.ipv6);
		KUNIT_EXPECT_EQ(test, parsed.vlan_tci, path.tagged ? 0x6064 : 0);
		KUNIT_EXPECT_EQ(test, parsed.transport.source_qpn, 1);
		KUNIT_EXPECT_MEMEQ(test, parsed.smac, path.smac, ETH_ALEN);
	}
}

/* Each flips bits of one field, and then makes the checksums right again. */
static const struct edit {
	const char *name;
	bool ipv6;
	u8 offset;
	u8 flip;
	bool harmless;
} edits[] = {
	{ "EtherType", false, 13, 0x06 },
	{ "IPv4 version", false, IP_AT, 0x20 },
	{ "IPv4 options", false, IP_AT, 0x03 },
	{ "IPv4 length", false, IP_AT + 3, 0x04 },
	{ "more fragments", false, IP_AT + 6, 0x20 },
	{ "fragment offset", false, IP_AT + 7, 0x01 },
	{ "IPv4 protocol", false, IP_AT + 9, 0x01 },
	{ "IPv6 version", true, IP_AT, 0x20 },
	{ "IPv6 length", true, IP_AT + 5, 0x04 },
	{ "IPv6 next header", true, IP_AT + 6, 0x01 },
	{ "UDP port", false, 37, 0x01 },
	{ "UDP length", false, 39, 0x04 },
	{ "opcode", false, 42, 0x02 },
	{ "transport version", false, 43, 0x01 },
	{ "P_Key", false, 45, 0x01 },
	{ "congestion mark", false, IP_AT + 1, 0x01, true },
	{ "solicited", false, 43, 0x80, true },
	{ "limited membership", false, 44, 0x80, true },
	{ "FECN", false, 46, 0x80, true },
};

KUNIT_ARRAY_PARAM_DESC(edit, edits, name);

static void checks_each_field(struct kunit *test)
{
	const struct edit *edit = test->param_value;
	struct xsc_path path = example_path(edit->ipv6, false);
	struct xsc_datagram parsed;
	u8 frame[SLOT_BYTES];
	u32 length = build(frame, &path);

	frame[edit->offset] ^= edit->flip;
	if (!edit->ipv6) {
		struct iphdr ip;

		memcpy(&ip, frame + IP_AT, sizeof(ip));
		ip.check = 0;
		ip.check = ip_compute_csum(&ip, sizeof(ip));
		memcpy(frame + IP_AT, &ip, sizeof(ip));
	}
	xsc_ud_seal(frame, IP_AT, length - XSC_ICRC_BYTES, edit->ipv6);
	KUNIT_EXPECT_EQ(test, xsc_ud_parse(frame, length, &parsed), edit->harmless);
}

static void every_length_comes_back_up_to_the_mtu(struct kunit *test)
{
	u8 *frame = kunit_kmalloc(test, XSC_MAX_FRAME + 4, GFP_KERNEL);
	struct xsc_path path = example_path(true, true);
	struct xsc_transport sent = to_qp1;
	struct xsc_datagram parsed;

	KUNIT_ASSERT_NOT_NULL(test, frame);
	sent.imm = htonl(0x01020304);
	sent.with_imm = true;
	for (sent.length = 0; sent.length <= XSC_MAX_PAYLOAD; sent.length++) {
		u32 length = build_as(frame, &path, sent);

		KUNIT_ASSERT_EQ(test, length, XSC_FRAME_OVERHEAD + ALIGN(sent.length, 4));
		KUNIT_ASSERT_TRUE(test, xsc_ud_parse(frame, length, &parsed));
		KUNIT_ASSERT_EQ(test, parsed.transport.length, sent.length);
		KUNIT_ASSERT_EQ(test, ntohl(parsed.transport.imm), 0x01020304);
	}
	KUNIT_EXPECT_FALSE(test, xsc_ud_parse(frame, build_as(frame, &path, sent), &parsed));
}

static void empty_packet_has_no_room_for_padding_or_an_immediate(struct kunit *test)
{
	struct xsc_path path = example_path(false, false);
	struct xsc_datagram parsed;
	u8 frame[SLOT_BYTES];

	for (int byte = 42; byte <= 43; byte++) {
		u32 length = build_as(frame, &path, (struct xsc_transport){ .dest_qpn = 1 });

		frame[byte] |= byte == 42 ? 0x01 : 0x10;
		xsc_ud_seal(frame, IP_AT, length - XSC_ICRC_BYTES, false);
		KUNIT_EXPECT_FALSE(test, xsc_ud_parse(frame, sizeof(frame), &parsed));
	}
}

#define OURS	XSC_FIRST_UD_QPN
#define THEIRS	(XSC_LAST_UD_QPN + 1)

static const struct form {
	const char *name;
	u32 source, dest, psn;
	u32 dest_on_wire;
	u32 receiver;		/* 0 if there is none */
} forms[] = {
	{ "between ours", OURS, XSC_LAST_UD_QPN, 5, 1, XSC_LAST_UD_QPN },
	{ "to another card", OURS, THEIRS, 5, THEIRS, THEIRS },
	{ "from another card", OURS - 1, OURS, 5, OURS, OURS },
	{ "a MAD whose PSN looks like our QP", 1, 1, OURS, 1, 1 },
	{ "through the tunnel to QP1", OURS, 1, 1, 1, 0 },
};

KUNIT_ARRAY_PARAM_DESC(form, forms, name);

static void tunnel_is_known_by_its_source(struct kunit *test)
{
	const struct form *form = test->param_value;
	struct xsc_transport sent = { form->dest, form->source, .psn = form->psn };
	struct xsc_path path = example_path(false, false);
	struct xsc_datagram parsed;
	u8 frame[SLOT_BYTES];
	bool valid = xsc_ud_parse(frame, build_as(frame, &path, sent), &parsed);

	KUNIT_EXPECT_EQ(test, get_unaligned_be32(frame + 46), form->dest_on_wire);
	KUNIT_EXPECT_EQ(test, valid ? parsed.transport.dest_qpn : 0, form->receiver);
}

/* Routers may change the traffic class, flow label, hop limit, UDP checksum and FECN byte. */
static bool is_variant(u32 offset, u8 flip)
{
	offset -= IP_AT;
	return (offset == 0 && flip < 0x10) || in_range(offset, 1, 3) || offset == 7 ||
	       in_range(offset, 46, 2) || offset == 52;
}

static void notices_any_damage_to_an_invariant_byte(struct kunit *test)
{
	struct xsc_path path = example_path(true, false);
	struct xsc_datagram parsed;
	struct rnd_state random;
	u8 frame[SLOT_BYTES];

	prandom_seed_state(&random, 1);
	for (int round = 0; round < 20000; round++) {
		u32 length, offset;
		u8 flip = 1 + prandom_u32_state(&random) % 255;

		prandom_bytes_state(&random, &path.dgid, sizeof(path.dgid));
		length = build(frame, &path);
		offset = IP_AT + prandom_u32_state(&random) % (length - IP_AT);
		frame[offset] ^= flip;
		KUNIT_ASSERT_EQ_MSG(test, xsc_ud_parse(frame, length, &parsed),
				    is_variant(offset, flip), "byte %u ^ %#x", offset, flip);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(builds_a_known_frame),
	KUNIT_CASE(parses_every_form_and_no_shorter),
	KUNIT_CASE_PARAM(checks_each_field, edit_gen_params),
	KUNIT_CASE(every_length_comes_back_up_to_the_mtu),
	KUNIT_CASE(empty_packet_has_no_room_for_padding_or_an_immediate),
	KUNIT_CASE_PARAM(tunnel_is_known_by_its_source, form_gen_params),
	KUNIT_CASE(notices_any_damage_to_an_invariant_byte),
	{}
};

static struct kunit_suite suite = { .name = "xsc-ud-frame", .test_cases = cases };
kunit_test_suite(suite);
