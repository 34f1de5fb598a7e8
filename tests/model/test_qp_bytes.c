// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* GET_BYTE_CNT. */

#include "rig.h"

static struct end a, b;

static int ask(const struct end *end, u32 count)
{
	u8 in[1040] = {};

	fill(in, 0x1900, FIELDS({ 8, 4, count }));
	for (u32 i = 0; i < min(count, 128); i++)
		put_be(in + 12 + 4 * i, 4, end->qp.number);
	return execute(end->node, in, sizeof(in), sizeof(in));
}

static u32 bytes_of(const struct end *end)
{
	CHECK_EQ(ask(end, 128), 0);
	return reply(end->node, 524 + 4 * 127, 4);
}

TEST(a_qp_counts_the_bytes_that_the_setting_names)
{
	static const struct {
		const char *setting;
		u32 requester, responder;
	} cases[] = {
		{ "", 5000, 100 },
		{ "qp_bytes_of=both", 5100, 5100 },
		{ "qp_bytes_of=frames", 5000 + 6 * 58 + 2 * 16, 100 + 2 * 62 },
	};

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		connect_pair(&a, &b, cases[i].setting);
		post(&a, &b, WR(.work = WRITE, .length = 5000));
		post(&a, &b, WR(.work = READ, .length = 100));
		settle();
		CHECK_EQ(bytes_of(&a), 0xfffff000 + cases[i].requester);
		CHECK_EQ(bytes_of(&b), 0xfffff000 + cases[i].responder);
		unplug_all();
	}
}

TEST(a_qps_count_can_be_preset_and_ends_with_the_qp)
{
	struct xsc_model_error err;

	connect_pair(&a, &b, "");
	set(a.node, "qp_bytes=0x123:0xffffffff;qp_bytes=all:+8");
	CHECK_EQ(bytes_of(&a), 7);
	CHECK_TEXT(get(a.node, "qp_bytes"), "291 7");
	CHECK(!xsc_model_set(a.node->model, "qp_bytes", "5:1", &err));
	CHECK_EQ(ask(&a, 129), 3);
	expect_complaint(a.node, "more than 128");

	CHECK_EQ(transition(&a.qp, 0x50a, NO_FIELDS), 0);
	CHECK_EQ(bytes_of(&a), 0);
	create(a.node, 0x501, 16, FIELDS({ 8, 4, a.qp.number }));
	CHECK_EQ(ask(&a, 1), 5);
	expect_complaint(a.node, "no QP");
}
