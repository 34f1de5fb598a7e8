// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The health registers, and what each kind of reset takes with it. */

#include "rig.h"

static struct end a, b;

static u32 read_at(struct node *node, u32 offset)
{
	return xsc_model_read(node->model, offset, node->diamond ? 8 : 4);
}

static bool beats(struct node *node)
{
	u32 before = read_at(node, 0xb80);

	pass_time(SECOND);
	return read_at(node, 0xb80) != before;
}

TEST(the_health_counter_moves_while_firmware_lives)
{
	struct node *node = boot(plug("", NULL));

	CHECK(beats(node) && (cap(node, 180, 4) & 0x6000) == 0x6000);
	set(node, "firmware=hang;syndrome=firmware;nic_disabled=on");
	CHECK(!beats(node) && read_at(node, 0xbc0) == 1 && read_at(node, 0xb00) == 1);
	xsc_model_reset(node->model);
	CHECK(beats(node) && !read_at(node, 0xbc0) && !read_at(node, 0xb00));
	set(node, "health_period_ms=0");
	CHECK(!beats(node));
}

TEST(health_registers_need_the_small_bar_and_the_feature_bits)
{
	struct node *full = boot(plug("bar=full", NULL));
	struct node *old = boot(plug("features_off=0x4000", NULL));

	read_at(full, 0xb80);
	expect_complaint(full, "no register");
	read_at(old, 0xb80);
	expect_complaint(old, "feature bits");
}

TEST(overheating_begins_with_an_event_and_ends_without)
{
	struct node *node = boot(plug("", NULL));

	set(node, "temperature=warm");
	CHECK_EQ(create(node, 0x831, 10, NO_FIELDS) >> 24, 2);
	set(node, "temperature=hot");
	CHECK(create(node, 0x831, 10, NO_FIELDS) >> 24 == 4 && read_at(node, 0xbc0) == 2);
	set(node, "temperature=normal");
	CHECK(node->interrupts[2] == 2 && !read_at(node, 0xbc0));
}

TEST(firmware_takes_time_to_boot)
{
	struct node *node = boot(plug("chip=diamond;boot_ms=500", NULL));

	xsc_model_reset(node->model);
	attach_rings(node);
	CHECK(command(node, 0x10d, 16, NO_FIELDS) == -1 && read_at(node, 0x80000b0) < 0x116);
	pass_time(500 * MILLISECOND);
	CHECK(take_response(node) == 31 && read_at(node, 0x80000b0) == 0x116);
}

static bool trusts_pcp(struct node *node)
{
	return create(node, 0x1003, 16, FIELDS({ 8, 1, 1 }));
}

TEST(a_reset_forgets_the_ports_settings)
{
	static const char *const settings[] = { "", "reset_forgets=pci", "reset_forgets=never" };

	for (u32 i = 0; i < ARRAY_SIZE(settings); i++) {
		struct node *node = boot(plug(settings[i], NULL));

		create(node, 0x1002, 24, FIELDS({ 8, 1, 1 }, { 16, 1, 1 }));
		CHECK_EQ(trusts_pcp(boot(node)), i > 0);
		xsc_model_reset(node->model);
		CHECK_EQ(trusts_pcp(boot(node)), i > 1);
	}
}

TEST(a_vf_outlasts_its_pfs_function_reset_but_not_its_pci_reset)
{
	struct node *pf = open_nic(boot(plug("", NULL))).node, *vf;
	struct node *remote = open_nic(boot(plug("", NULL))).node;

	enable_vfs(pf, 1);
	vf = open_nic(boot(plug_vf(pf, 0))).node;
	connect_nodes(&a, remote, &b, vf);
	create(pf, 0x811, 10, NO_FIELDS);
	boot(pf);
	CHECK(write_arrives(&a, &b));
	create(pf, 0x811, 10, FIELDS({ 8, 2, 8 }));
	CHECK(!write_arrives(&a, &b));

	xsc_model_reset(pf->model);
	CHECK(!get_value(vf, "objects") && !strcmp(get(pf, "carrier"), "down"));
	attach_rings(vf);
	CHECK_EQ(command(vf, 0x10d, 16, NO_FIELDS), 0x41);
	enable_vfs(boot(pf), 1);
	CHECK_EQ(command(vf, 0x10d, 16, NO_FIELDS), 0);
}

static int add_eq(struct node *node, u32 entry)
{
	u8 *ring = memset(dma_pages(PAGE), 0x80, PAGE);

	return command(node, 0x301, 32,
		       FIELDS({ 8, 2, cap(node, 102, 2) + entry }, { 10, 2, 1 }, { 12, 1, 9 },
			      { 14, 2, cap(node, 284, 4) }, { 24, 8, bus_address(ring) }));
}

TEST(eqs_may_share_a_vector)
{
	struct node *node = boot(plug("", NULL));

	CHECK_EQ(add_eq(node, 4), 0);
	set(node, "shared_vectors=off");
	CHECK(add_eq(node, 4) == 3 && !add_eq(node, 5));
}

TEST(there_can_be_a_vector_for_each_of_64_cpus)
{
	struct node *node = boot(plug("vectors=68", NULL));

	CHECK_EQ(cap(node, 104, 2), 68);
	for (u32 entry = 5; entry < 68; entry++)
		CHECK_EQ(add_eq(node, entry), 0);
}
