// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The keys as a person types them. */

#include "rig.h"

TEST(values_are_taken_as_people_type_them)
{
	static const char *const cases[][3] = {
		{ " loss = 1%\n", "loss", "0.01" },
		{ "loss=.25;", "loss", "0.25" },
		{ "window=0X20", "window", "32" },
		{ "window=020", "window", "20" },
		{ "link=DOWN", "link", "down" },
		{ "unsupported_status=82", "unsupported_status", "82" },
		{ "unsupported=0x408, 0x1203", "unsupported", "0x408+0x1203" },
		{ "unsupported=none", "unsupported", "none" },
		{ "fault=fail nth=3,opcode=0x500", "fault",
		  "fail:opcode=0x500:status=0x1:ms=0:nth=3:count=1" },
		{ "tx_fault=drop:kind=ack:count=2", "tx_fault", "drop:kind=ack:nth=1:count=2" },
	};
	struct node *node = plug("", NULL);

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		set(node, cases[i][0]);
		CHECK_TEXT(get(node, cases[i][1]), cases[i][2]);
		CHECK_EQ(strlen(get(node, cases[i][1])), strlen(cases[i][2]));
	}
}

TEST(a_refusal_gives_its_reason_and_changes_nothing)
{
	static const char *const cases[][3] = {
		{ "loss", "1.5", "from 0 to 1" },
		{ "loss", "nan", "from 0 to 1" },
		{ "loss", "", "from 0 to 1" },
		{ "window", "-1", "from 16 to 4096" },
		{ "window", "64k", "from 16 to 4096" },
		{ "window", "99999999999999999999999", "from 16 to 4096" },
		{ "firmware", "hung", "ok|fail|hang" },
		{ "pcie_width", "3", "1|2|4|8|16" },
		{ "chip", "diamond", "before power-on" },
		{ "cqe_size", "64", "no driver is bound" },
		{ "commands", "0", "only be read" },
		{ "fault", "delay", "ms=" },
		{ "fault", "fail:kind=ack", "opcode|status|ms" },
		{ "tx_fault", "fcs", "received" },
		{ "cap_patch", "28:1:256", "from 0 to 255" },
		{ "cap_patch", "28", "OFFSET:SIZE:VALUE" },
	};
	struct node *node = boot(plug("", NULL));
	struct xsc_model_error err;

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		char *before = strdup(get(node, cases[i][0]));

		CHECK(!xsc_model_set(node->model, cases[i][0], cases[i][1], &err));
		CHECK_TEXT(err.text, cases[i][0]);
		CHECK_TEXT(err.text, cases[i][2]);
		CHECK(!strcmp(get(node, cases[i][0]), before));
		free(before);
	}
	CHECK(!xsc_model_set(node->model, "settings", "los=1", &err));
	CHECK_TEXT(err.text, "no key \"los\"");
}

TEST(a_captured_frame_can_be_injected)
{
	struct xsc_model_error err;
	struct end a, b;

	connect_pair(&a, &b, "");
	set(a.node, "capture=write;loss=1");
	post(&a, &b, WR(.work = WRITE, .length = 16));
	settle();
	CHECK(xsc_model_set(b.node->model, "inject", get(a.node, "captured"), &err));
	CHECK_EQ(next_cqe(&a.cq).error, 0);
	CHECK(!memcmp(a.buffer, b.buffer, 16));
}

TEST(every_key_is_in_the_manual)
{
	FILE *file = fopen("../Documentation/model.rst", "r");
	char *manual = NULL, quoted[64];
	const char *key;
	size_t size;

	CHECK(file && getdelim(&manual, &size, '\0', file) > 0);
	for (u32 i = 0; (key = xsc_model_key(i)); i++) {
		snprintf(quoted, sizeof(quoted), "\n``%s``", key);
		if (!strstr(manual, quoted))
			rig_fail(__FILE__, __LINE__, "the manual lacks %s", key);
	}
	free(manual);
	fclose(file);
}
