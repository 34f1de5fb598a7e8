// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What xsc_ib gives the RDMA core for hw_counters, counters/ and the identity files. */
#include <linux/xsc/fake_function.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_pma.h>

#include "../../xsc_ib.h"

#define REPLIED	(IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY)

struct rig {
	struct xsc_ib_dev dev;
	struct rdma_hw_stats *device_set, *port_set;
	struct ib_mad in, out;
};

KUNIT_DEFINE_ACTION_WRAPPER(free_set, rdma_free_hw_stats_struct, struct rdma_hw_stats *);

static struct rdma_hw_stats *first_read(struct kunit *test, struct rig *rig,
					struct rdma_hw_stats *set, u32 port)
{
	KUNIT_ASSERT_NOT_NULL(test, set);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_set, set), 0);
	KUNIT_ASSERT_EQ(test, xsc_ib_get_hw_stats(&rig->dev.ibdev, set, port, set->num_counters),
			set->num_counters);
	return set;
}

/* Does what ib_register_device() does with the counters. */
static struct rig *register_device(struct kunit *test)
{
	struct rig *rig = kunit_kzalloc(test, sizeof(*rig), GFP_KERNEL);
	struct ib_device *ibdev = &rig->dev.ibdev;

	KUNIT_ASSERT_NOT_NULL(test, rig);
	rig->dev.xdev = xsc_fake_start(test->priv);
	ibdev->coredev.owner = ibdev;
	ibdev->dev.kobj.state_in_sysfs = true;
	rig->device_set = first_read(test, rig, xsc_ib_alloc_hw_device_stats(ibdev), 0);
	rig->port_set = first_read(test, rig, xsc_ib_alloc_hw_port_stats(ibdev, 1), 1);
	rig->port_set->lifespan = 0;
	return rig;
}

static u64 port_value(struct kunit *test, struct rig *rig, const char *name)
{
	struct rdma_hw_stats *set = rig->port_set;

	next_jiffy();
	KUNIT_EXPECT_EQ(test, xsc_ib_get_hw_stats(&rig->dev.ibdev, set, 1, 0), set->num_counters);
	for (int i = 0; i < set->num_counters; i++)
		if (!strcmp(set->descs[i].name, name))
			return set->value[i];
	KUNIT_FAIL(test, "no counter is called %s", name);
	return 0;
}

static const struct set_case {
	const char *name;
	enum xsc_generation generation;
	bool is_vf;
	u8 pf_id;
	int device, port, optional;
	const char *last_of_device;
} set_cases[] = {
	{ "andes PF 0", XSC_ANDES, false, 0, 28, 33, 4, "global_cqe_msg_code_error" },
	{ "andes PF 1", XSC_ANDES, false, 1, 22, 27, 4, "rdma_rx_payload_bytes" },
	{ "andes VF", XSC_ANDES, true, 0, 12, 14, 0, "duplicate_requests" },
	{ "diamond PF 1", XSC_DIAMOND, false, 1, 34, 39, 19, "veroce_rtt_rsp_rcvd" },
};

KUNIT_ARRAY_PARAM_DESC(set, set_cases, name);

static void sets_suit_the_function(struct kunit *test)
{
	const struct set_case *want = test->param_value;
	struct fake_function *fake = test->priv;
	struct rdma_hw_stats *port;
	struct rig *rig;

	fake->xdev->generation = want->generation;
	fake->xdev->caps.is_vf = want->is_vf;
	fake->xdev->caps.pf_id = want->pf_id;
	fake->commands[RDMA].reply[11] = 1;
	rig = register_device(test);
	port = rig->port_set;

	KUNIT_ASSERT_EQ(test, rig->device_set->num_counters, want->device);
	KUNIT_ASSERT_EQ(test, port->num_counters, want->port + want->optional);
	KUNIT_EXPECT_STREQ(test, rig->device_set->descs[want->device - 1].name,
			   want->last_of_device);
	KUNIT_EXPECT_STREQ(test, port->descs[want->device].name, "duplicate_request");
	KUNIT_EXPECT_STREQ(test, port->descs[want->port - 1].name, "stats_query_errors");
	for (int i = 0; i < port->num_counters; i++) {
		bool optional = i >= want->port;

		KUNIT_EXPECT_EQ(test, port->descs[i].flags, optional ? IB_STAT_FLAG_OPTIONAL : 0);
		KUNIT_EXPECT_EQ(test, test_bit(i, port->is_disabled), optional);
	}
}

static void device_registers_without_any_statistics(struct kunit *test)
{
	struct fake_function *fake = test->priv;
	struct rig *rig;

	for (int i = 0; i < FAKE_COMMANDS; i++)
		fake->commands[i].status = XSC_STATUS_NOT_SUPPORTED;
	rig = register_device(test);
	KUNIT_EXPECT_EQ(test, rig->device_set->num_counters, 1);
	KUNIT_EXPECT_STREQ(test, rig->device_set->descs[0].name, "stats_query_errors");
	KUNIT_EXPECT_EQ(test, rig->port_set->num_counters, 1);
}

static void values_reach_their_names_and_outlast_a_failure(struct kunit *test)
{
	struct rig *rig = register_device(test);
	struct fake_function *fake = test->priv;

	fake_set(fake, RDMA, 152, 0x0102030405060708);
	KUNIT_EXPECT_EQ(test, port_value(test, rig, "duplicate_requests"), 0x0102030405060708);
	fake->commands[RDMA].status = 1;
	KUNIT_EXPECT_EQ(test, port_value(test, rig, "duplicate_request"), 0x0102030405060708);
	KUNIT_EXPECT_EQ(test, port_value(test, rig, "stats_query_errors"), 2);
}

static void last_optional_counter_ends_the_query(struct kunit *test)
{
	struct rig *rig = register_device(test);
	struct ib_device *ibdev = &rig->dev.ibdev;
	struct fake_function *fake = test->priv;
	u8 *cnps = &fake->commands[CONGESTION].reply[11];

	KUNIT_EXPECT_EQ(test, xsc_ib_modify_hw_stat(ibdev, 1, 30, true), 0);
	KUNIT_EXPECT_EQ(test, xsc_ib_modify_hw_stat(ibdev, 1, 31, true), 0);
	KUNIT_EXPECT_EQ(test, xsc_ib_modify_hw_stat(ibdev, 1, 31, false), 0);
	*cnps = 5;
	KUNIT_EXPECT_EQ(test, port_value(test, rig, "cnp_handled"), 5);
	KUNIT_EXPECT_EQ(test, xsc_ib_modify_hw_stat(ibdev, 1, 30, false), 0);
	*cnps = 6;
	KUNIT_EXPECT_EQ(test, port_value(test, rig, "cnp_handled"), 5);
}

static int send_mad(struct rig *rig, u8 class, u8 method, __be16 attribute, struct ib_wc *wc)
{
	rig->in.mad_hdr = (struct ib_mad_hdr){
		.mgmt_class = class,
		.method = method,
		.attr_id = attribute,
	};
	memset(&rig->out, 0, sizeof(rig->out));
	next_jiffy();
	return xsc_ib_process_mad(&rig->dev.ibdev, 0, 1, wc, NULL, &rig->in, &rig->out, NULL, NULL);
}

static void *get(struct kunit *test, struct rig *rig, __be16 attribute)
{
	KUNIT_ASSERT_EQ(test, send_mad(rig, IB_MGMT_CLASS_PERF_MGMT, IB_MGMT_METHOD_GET, attribute,
				       NULL), REPLIED);
	return rig->out.data + 40;
}

static void set_traffic(struct fake_function *fake, int command, u64 scale)
{
	fake_set(fake, command, 16, 1 * scale);
	fake_set(fake, command, 24, 400 * scale + 3);
	fake_set(fake, command, 32, 2 * scale);
	fake_set(fake, command, 40, 800 * scale);
}

static void expect_wide_traffic(struct kunit *test, struct rig *rig, u64 scale)
{
	struct ib_pma_portcounters_ext *wide = get(test, rig, IB_PMA_PORT_COUNTERS_EXT);

	KUNIT_EXPECT_EQ(test, be64_to_cpu(wide->port_xmit_packets), 1 * scale);
	KUNIT_EXPECT_EQ(test, be64_to_cpu(wide->port_unicast_xmit_packets), 1 * scale);
	KUNIT_EXPECT_EQ(test, be64_to_cpu(wide->port_xmit_data), 100 * scale);
	KUNIT_EXPECT_EQ(test, be64_to_cpu(wide->port_rcv_packets), 2 * scale);
	KUNIT_EXPECT_EQ(test, be64_to_cpu(wide->port_unicast_rcv_packets), 2 * scale);
	KUNIT_EXPECT_EQ(test, be64_to_cpu(wide->port_rcv_data), 200 * scale);
}

static void standard_counters_are_true_and_saturate(struct kunit *test)
{
	struct rig *rig = register_device(test);
	struct ib_class_port_info *info = get(test, rig, IB_PMA_CLASS_PORT_INFO);
	struct fake_function *fake = test->priv;
	struct ib_pma_portcounters *narrow;

	KUNIT_EXPECT_TRUE(test, info->capability_mask == IB_PMA_CLASS_CAP_EXT_WIDTH);
	set_traffic(fake, RDMA, 1);
	fake_set(fake, ETH, 64, 300);
	fake_set(fake, ETH, 72, 40);
	fake_set(fake, FLAPS, 16, 6);
	narrow = get(test, rig, IB_PMA_PORT_COUNTERS);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(narrow->port_xmit_packets), 1);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(narrow->port_xmit_data), 100);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(narrow->port_rcv_packets), 2);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(narrow->port_rcv_data), 200);
	KUNIT_EXPECT_EQ(test, be16_to_cpu(narrow->port_rcv_errors), 340);
	KUNIT_EXPECT_EQ(test, narrow->link_downed_counter, 6);

	set_traffic(fake, RDMA, BIT_ULL(32));
	fake_set(fake, ETH, 64, BIT_ULL(63));
	fake_set(fake, ETH, 72, BIT_ULL(63));
	fake_set(fake, FLAPS, 16, 256);
	narrow = get(test, rig, IB_PMA_PORT_COUNTERS);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(narrow->port_xmit_packets), U32_MAX);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(narrow->port_xmit_data), U32_MAX);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(narrow->port_rcv_packets), U32_MAX);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(narrow->port_rcv_data), U32_MAX);
	KUNIT_EXPECT_EQ(test, be16_to_cpu(narrow->port_rcv_errors), U16_MAX);
	KUNIT_EXPECT_EQ(test, narrow->link_downed_counter, U8_MAX);
	expect_wide_traffic(test, rig, BIT_ULL(32));
}

static void vf_shows_its_own_traffic(struct kunit *test)
{
	struct fake_function *fake = test->priv;

	fake->xdev->caps.is_vf = true;
	set_traffic(fake, RDMA, 9);
	set_traffic(fake, ETH, 5);
	expect_wide_traffic(test, register_device(test), 5);
}

static void port_lifespan_governs_the_standard_counters(struct kunit *test)
{
	struct rig *rig = register_device(test);

	set_traffic(test->priv, RDMA, 1);
	expect_wide_traffic(test, rig, 1);
	rig->port_set->lifespan = FOR_EVER;
	set_traffic(test->priv, RDMA, 2);
	expect_wide_traffic(test, rig, 1);
}

static void other_mads_are_passed_on(struct kunit *test)
{
	const u8 perf = IB_MGMT_CLASS_PERF_MGMT, method = IB_MGMT_METHOD_GET;
	const __be16 counters = IB_PMA_PORT_COUNTERS;
	struct rig *rig = register_device(test);
	const int passed = IB_MAD_RESULT_SUCCESS;
	struct ib_wc wc = {};

	fake_take_count(test->priv);
	KUNIT_EXPECT_EQ(test, send_mad(rig, perf, method, counters, &wc), passed);
	KUNIT_EXPECT_EQ(test, send_mad(rig, IB_MGMT_CLASS_CM, method, counters, NULL), passed);
	KUNIT_EXPECT_EQ(test, send_mad(rig, perf, IB_MGMT_METHOD_SET, counters, NULL), passed);
	KUNIT_EXPECT_EQ(test, send_mad(rig, perf, method, IB_PMA_PORT_SAMPLES_RESULT, NULL),
			passed);
	KUNIT_EXPECT_EQ(test, fake_take_count(test->priv), 0);
}

KUNIT_DEFINE_ACTION_WRAPPER(put_buffer, __free_page, struct page *);

static void expect_file(struct kunit *test, struct rig *rig, const char *name, const char *want)
{
	struct page *page = alloc_page(GFP_KERNEL | __GFP_ZERO);
	struct attribute *const *attr = xsc_ib_device_group.attrs;
	struct device_attribute *file;
	ssize_t length;

	KUNIT_ASSERT_NOT_NULL(test, page);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, put_buffer, page), 0);
	while (*attr && strcmp((*attr)->name, name))
		attr++;
	KUNIT_ASSERT_NOT_NULL(test, *attr);
	KUNIT_EXPECT_EQ(test, (*attr)->mode, 0444);

	file = container_of(*attr, struct device_attribute, attr);
	length = file->show(&rig->dev.ibdev.dev, file, page_address(page));
	KUNIT_EXPECT_STREQ(test, (char *)page_address(page), want);
	KUNIT_EXPECT_EQ(test, length, strlen(want));
}

static void identity_files(struct kunit *test)
{
	struct rig *rig = register_device(test);
	struct fake_function *fake = test->priv;

	fake_take_count(fake);
	fake->pdev.device = 0x1a11;
	fake->xdev->caps.hw_rev = 0x0b130030;
	expect_file(test, rig, "hca_type", "1a11\n");
	expect_file(test, rig, "hw_rev", "0xb130030\n");
	fake->pdev.subsystem_device = 0xa203;
	expect_file(test, rig, "board_id", "MS-200-OCP\n");
	fake->pdev.subsystem_device = 0x00ab;
	expect_file(test, rig, "board_id", "XSC-00AB\n");
	KUNIT_EXPECT_EQ(test, fake_take_count(fake), 0);
}

static struct kunit_case sysfs_cases[] = {
	KUNIT_CASE_PARAM(sets_suit_the_function, set_gen_params),
	KUNIT_CASE(device_registers_without_any_statistics),
	KUNIT_CASE(values_reach_their_names_and_outlast_a_failure),
	KUNIT_CASE(last_optional_counter_ends_the_query),
	KUNIT_CASE(standard_counters_are_true_and_saturate),
	KUNIT_CASE(vf_shows_its_own_traffic),
	KUNIT_CASE(port_lifespan_governs_the_standard_counters),
	KUNIT_CASE(other_mads_are_passed_on),
	KUNIT_CASE(identity_files),
	{}
};

static struct kunit_suite sysfs_suite = {
	.name = "xsc-sysfs",
	.init = xsc_fake_function_init,
	.exit = xsc_fake_function_exit,
	.test_cases = sysfs_cases,
};

kunit_test_suite(sysfs_suite);
