// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <kunit/test.h>
#include <linux/prandom.h>

#include "caps_promises.h"

/* A big-endian field of the reply */
struct field {
	u16 offset;
	u8 size;
	u64 value;
};

static const struct field good_fields[] = {
	{ 6, 2, 9 },
	{ 28, 1, 4 },
	{ 30, 1, 1 },
	{ 33, 1, 10 },
	{ 34, 1, 18 },
	{ 35, 1, 14 },
	{ 41, 1, 15 },
	{ 43, 1, 13 },
	{ 45, 1, 15 },
	{ 57, 1, 4 },
	{ 58, 1, 9 },
	{ 59, 1, 5 },
	{ 60, 2, 0x0107 },
	{ 71, 1, 12 },
	{ 73, 1, 1 },
	{ 75, 1, 3 },
	{ 76, 2, 0x0405 },
	{ 102, 2, 0x0203 },
	{ 104, 2, 0x0109 },
	{ 125, 1, 11 },
	{ 180, 4, 0x200021 },
	{ 184, 2, 10 },
	{ 186, 2, 19 },
	{ 188, 2, 20 },
	{ 190, 2, 29 },
	{ 192, 2, 0 },
	{ 194, 2, 1 },
	{ 196, 2, 2 },
	{ 198, 2, 3 },
	{ 201, 1, 1 },
	{ 204, 4, 0x534e0a37 },
	{ 246, 1, 2 },
	{ 268, 4, 0x77770b13 },
	{ 272, 4, 0x66660030 },
	{ 284, 4, 0x55550102 },
	{ 288, 8, 0xa4802000 },
	{ 296, 8, 0xa4804000 },
	{ 304, 8, 0xa2120000 },
	{ 312, 8, 0xa2121000 },
	{ 320, 8, 0xa2122000 },
	{ 336, 8, 0x0102030405060708 },
	{ 360, 8, 0x123456789a },
	{ 368, 2, 8192 },
	{ 370, 2, 1024 },
	{ 372, 4, 1001 },
	{ 376, 4, 1002 },
	{ 380, 4, 1003 },
	{ 384, 4, 100004 },
	{ 488, 1, 5 },
	{ 489, 1, 6 },
	{ 490, 2, 0x0708 },
	{ 496, 2, 0x0a0b },
	{ 62, 2, 1100 },
	{ 64, 2, 7 },
	{ 68, 2, 901 },
};

struct rig {
	u8 reply[XSC_CAPS_LEN];
	struct xsc_parsed_caps parsed;
};

static void put(struct rig *rig, struct field field)
{
	for (int i = 0; i < field.size; i++)
		rig->reply[field.offset + i] = field.value >>
					       8 * (field.size - 1 - i);
}

static void make_good(struct rig *rig)
{
	memset(rig, 0, sizeof(*rig));
	for (int i = 0; i < ARRAY_SIZE(good_fields); i++)
		put(rig, good_fields[i]);
}

static int rig_init(struct kunit *test)
{
	test->priv = kunit_kmalloc(test, sizeof(struct rig), GFP_KERNEL);
	if (!test->priv)
		return -ENOMEM;
	make_good(test->priv);
	return 0;
}

static const char *parse(struct rig *rig, enum xsc_chip_id chip, u64 bar_size)
{
	return xsc_parse_caps(rig->reply, &xsc_chips[chip], bar_size,
			      &rig->parsed);
}

static void newest_level_is_read(struct kunit *test)
{
	const struct xsc_firmware *fw;
	struct rig *rig = test->priv;
	const struct xsc_caps *caps;

	fw = &rig->parsed.fw;
	caps = &rig->parsed.caps;
	KUNIT_ASSERT_NULL(test, parse(rig, XSC_CHIP_DIAMOND, SZ_256M));
	KUNIT_EXPECT_EQ(test, caps->cqe_size, 64);
	KUNIT_EXPECT_EQ(test, caps->max_qp_depth, 1024);
	KUNIT_EXPECT_EQ(test, caps->max_qp, 1001);
	KUNIT_EXPECT_EQ(test, caps->raw_qps, 100 + 7);
	KUNIT_EXPECT_EQ(test, caps->max_cq, 1002);
	KUNIT_EXPECT_EQ(test, caps->max_pd, 1002);
	KUNIT_EXPECT_EQ(test, caps->max_mr, 32767);
	KUNIT_EXPECT_EQ(test, caps->max_mtt, 100004);
	KUNIT_EXPECT_EQ(test, caps->max_mr_size, 0x123456789a);
	KUNIT_EXPECT_EQ(test, caps->max_reads_as_requester, 16);
	KUNIT_EXPECT_EQ(test, caps->max_reads_as_responder, 32);
	KUNIT_EXPECT_EQ(test, caps->pf_id, 6);
	KUNIT_EXPECT_EQ(test, caps->mac_port, 3);
	KUNIT_EXPECT_EQ(test, caps->hw_rev, 0x0b130030);
	KUNIT_EXPECT_EQ(test, caps->fw_ver, 0x0506070803040201);
	KUNIT_EXPECT_STREQ(test, caps->fw_string, "v1.2.772+84281096");
	KUNIT_EXPECT_STREQ(test, caps->serial, "SN?7");
	KUNIT_EXPECT_EQ(test, fw->function_id, 0x0102);
	KUNIT_EXPECT_EQ(test, fw->pcie_no, 5);
	KUNIT_EXPECT_EQ(test, fw->max_raw_depth, 512);
	KUNIT_EXPECT_EQ(test, fw->max_request, 8192);
	KUNIT_EXPECT_EQ(test, fw->max_reply, 1024);
	KUNIT_EXPECT_EQ(test, fw->vector_base, 0x0203);
	KUNIT_EXPECT_EQ(test, fw->vectors, 0x0109);
	KUNIT_EXPECT_EQ(test, fw->vf_vectors_total, 0x0a0b);
}

static void later_fields_are_ignored_at_level_0(struct kunit *test)
{
	struct rig *rig = test->priv;
	const struct xsc_caps *caps;

	caps = &rig->parsed.caps;
	put(rig, (struct field){ 6, 2, 0 });
	KUNIT_ASSERT_NULL(test, parse(rig, XSC_CHIP_DIAMOND, SZ_256M));
	KUNIT_EXPECT_EQ(test, caps->max_qp, 16384);
	KUNIT_EXPECT_EQ(test, caps->max_cq, 8192);
	KUNIT_EXPECT_EQ(test, caps->max_pd, 2047);
	KUNIT_EXPECT_EQ(test, caps->max_mtt, 262144);
	KUNIT_EXPECT_EQ(test, caps->max_mr_size, U32_MAX);
	KUNIT_EXPECT_EQ(test, rig->parsed.fw.max_request, 10240);
	KUNIT_EXPECT_EQ(test, rig->parsed.fw.vf_vectors_total, 0);
}

static void place_follows_from_id_before_level_4(struct kunit *test)
{
	static const struct {
		enum xsc_chip_id chip;
		u16 id, pcie_no, pf_id, vf_id;
	} cases[] = {
		{ XSC_CHIP_ANDES, 0, 0, 0, 0 },
		{ XSC_CHIP_ANDES, 1, 0, 1, 0 },
		{ XSC_CHIP_ANDES, 3, 1, 1, 0 },
		{ XSC_CHIP_ANDES_VF, 10, 1, 0, 0 },
		{ XSC_CHIP_ANDES_VF, 19, 1, 0, 9 },
		{ XSC_CHIP_ANDES_VF, 22, 1, 1, 2 },
	};
	struct rig *rig = test->priv;

	put(rig, (struct field){ 6, 2, 3 });
	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		put(rig, (struct field){ 284, 4, cases[i].id });
		KUNIT_ASSERT_NULL(test, parse(rig, cases[i].chip, SZ_1M));
		KUNIT_EXPECT_EQ(test, rig->parsed.fw.pcie_no, cases[i].pcie_no);
		KUNIT_EXPECT_EQ(test, rig->parsed.caps.pf_id, cases[i].pf_id);
		KUNIT_EXPECT_EQ(test, rig->parsed.caps.vf_id, cases[i].vf_id);
	}
}

static void doorbells_follow_the_map(struct kunit *test)
{
	static const u32 full[] = { 0x4802000, 0x4804000, 0x2121000,
				    0x2120000 };
	static const u32 compressed[] = { 0x8d0, 0x8d4, 0x8cc, 0x8c4 };
	struct rig *rig = test->priv;

	KUNIT_ASSERT_NULL(test, parse(rig, XSC_CHIP_ANDES, SZ_256M));
	KUNIT_EXPECT_MEMEQ(test, rig->parsed.doorbells, full, sizeof(full));
	KUNIT_EXPECT_EQ(test, rig->parsed.eq_doorbell, 0x2122000);
	KUNIT_ASSERT_NULL(test, parse(rig, XSC_CHIP_ANDES, SZ_512M));
	KUNIT_EXPECT_MEMEQ(test, rig->parsed.doorbells, compressed,
			   sizeof(compressed));
	KUNIT_ASSERT_NULL(test, parse(rig, XSC_CHIP_ANDES_VF, SZ_256M));
	KUNIT_EXPECT_MEMEQ(test, rig->parsed.doorbells, compressed,
			   sizeof(compressed));
	KUNIT_EXPECT_EQ(test, rig->parsed.eq_doorbell, 0x8c8);
}

static const struct absurdity {
	const char *name;
	struct field field;
	bool ethernet_survives;
} absurdities[] = {
	{ "two ports", { 73, 1, 2 } },
	{ "no send segments", { 28, 1, 0 } },
	{ "6 send segments", { 28, 1, 6 } },
	{ "64 send segments", { 28, 1, 64 } },
	{ "no receive segments", { 30, 1, 0 } },
	{ "8 receive segments", { 30, 1, 8 } },
	{ "CQs of one entry", { 41, 1, 0 } },
	{ "Ethernet queues of one entry", { 58, 1, 0 } },
	{ "requests of 16 bytes", { 368, 2, 16 } },
	{ "doorbell below the BAR", { 288, 8, 0x9ffffffc } },
	{ "doorbell past the BAR", { 320, 8, 0xb0000000 } },
	{ "doorbell 4 GiB away", { 296, 8, 0x1a4804000 } },
	{ "doorbell not aligned", { 304, 8, 0xa2120002 } },
	{ "RC queues of one entry", { 33, 1, 0 }, true },
	{ "no PD but 0", { 380, 4, 1 }, true },
	{ "no page table", { 384, 4, 0 }, true },
};

KUNIT_ARRAY_PARAM_DESC(absurdity, absurdities, name);

static void absurd_value_is_refused(struct kunit *test)
{
	const struct absurdity *absurdity = test->param_value;
	struct rig *rig = test->priv;

	put(rig, absurdity->field);
	KUNIT_EXPECT_EQ(test, !parse(rig, XSC_CHIP_ANDES, SZ_256M),
			absurdity->ethernet_survives);
	if (absurdity->ethernet_survives)
		KUNIT_EXPECT_FALSE(test, rig->parsed.caps.features &
						 XSC_FEATURE_RDMA);
}

static void keep(void *context, bool kept, const char *promise)
{
	struct kunit *test = context;

	KUNIT_ASSERT_TRUE_MSG(test, kept, "%s", promise);
}

static void random_replies_keep_the_promises(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned int accepted = 0;
	struct rnd_state random;

	prandom_seed_state(&random, 0xca95);
	for (int round = 0; round < 20000; round++) {
		enum xsc_chip_id chip = round / 2 % XSC_CHIPS;
		u64 bar_size = round & 1 ? SZ_256M : SZ_1M;

		make_good(rig);
		for (int i = 0; i < 6; i++) {
			u32 pick = prandom_u32_state(&random);
			struct field field =
				good_fields[pick % ARRAY_SIZE(good_fields)];

			prandom_bytes_state(&random, &field.value,
					    sizeof(field.value));
			field.value >>= pick >> 26;
			put(rig, field);
		}
		if (parse(rig, chip, bar_size))
			continue;
		check_promises(&rig->parsed, &xsc_chips[chip], bar_size, keep,
			       test);
		accepted++;
	}
	KUNIT_EXPECT_GT(test, accepted, 5000);
}

static struct kunit_case caps_cases[] = {
	KUNIT_CASE(newest_level_is_read),
	KUNIT_CASE(later_fields_are_ignored_at_level_0),
	KUNIT_CASE(place_follows_from_id_before_level_4),
	KUNIT_CASE(doorbells_follow_the_map),
	KUNIT_CASE_PARAM(absurd_value_is_refused, absurdity_gen_params),
	KUNIT_CASE(random_replies_keep_the_promises),
	{}
};

static struct kunit_suite caps_suite = {
	.name = "xsc-caps",
	.init = rig_init,
	.test_cases = caps_cases,
};

kunit_test_suite(caps_suite);
