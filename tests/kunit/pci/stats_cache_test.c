// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The snapshot cache: what it costs firmware, and what readers get when
 * firmware misbehaves.
 */
#include <linux/delay.h>

#include "fake_stats.h"

#define WRITES_AT	144
#define CQE_ERRORS_AT	32

static u64 read_within(struct xsc_device *xdev, u8 counter,
		       unsigned long lifespan)
{
	u64 value;

	xsc_stats_read(xdev, XSC_SNAPSHOT_RDMA, lifespan, &counter, 1, &value);
	return value;
}

static u64 cached(struct xsc_device *xdev, u8 counter)
{
	return read_within(xdev, counter, FOR_EVER);
}

static u64 fresh(struct xsc_device *xdev, u8 counter)
{
	next_jiffy();
	return read_within(xdev, counter, 0);
}

static u64 errors(struct xsc_device *xdev)
{
	return cached(xdev, XSC_COUNTER_stats_query_errors);
}

static void one_refresh_serves_a_lifespan(struct kunit *test)
{
	struct fake_function *fake = test->priv;
	struct xsc_device *xdev;

	xdev = xsc_fake_start(fake);
	fake_set(fake, RDMA, WRITES_AT, 10);
	KUNIT_EXPECT_EQ(test, fresh(xdev, XSC_COUNTER_rx_write_requests), 10);
	KUNIT_EXPECT_EQ(test, fake_take_count(fake), 4);

	fake_set(fake, RDMA, WRITES_AT, 20);
	next_jiffy();
	KUNIT_EXPECT_EQ(test, cached(xdev, XSC_COUNTER_rx_write_requests), 10);
	KUNIT_EXPECT_EQ(test, fake_take_count(fake), 0);
	KUNIT_EXPECT_EQ(test, fresh(xdev, XSC_COUNTER_rx_write_requests), 20);
}

static void commands_are_in_flight_together(struct kunit *test)
{
	struct fake_function *fake = test->priv;
	struct xsc_device *xdev;

	xdev = xsc_fake_start(fake);
	fake->quorum = 4;
	fake_set(fake, RDMA, WRITES_AT, 10);
	KUNIT_EXPECT_EQ(test, fresh(xdev, XSC_COUNTER_rx_write_requests), 10);
	KUNIT_EXPECT_EQ(test, errors(xdev), 0);
}

static void
failed_query_keeps_its_values_and_spares_the_rest(struct kunit *test)
{
	struct fake_function *fake = test->priv;
	struct xsc_device *xdev;

	fake_set(fake, GLOBAL, CQE_ERRORS_AT, 7);
	xdev = xsc_fake_start(fake);
	fake->commands[GLOBAL].status = 1;
	fake_set(fake, GLOBAL, CQE_ERRORS_AT, 0);
	fake_set(fake, RDMA, WRITES_AT, 10);
	KUNIT_EXPECT_EQ(test, fresh(xdev, XSC_COUNTER_global_req_cqe_error), 7);
	KUNIT_EXPECT_EQ(test, cached(xdev, XSC_COUNTER_rx_write_requests), 10);
	KUNIT_EXPECT_EQ(test, errors(xdev), 1);

	fake->commands[GLOBAL].status = 0;
	fake_set(fake, GLOBAL, CQE_ERRORS_AT, 8);
	KUNIT_EXPECT_EQ(test, fresh(xdev, XSC_COUNTER_global_req_cqe_error), 8);
	KUNIT_EXPECT_EQ(test, errors(xdev), 1);
}

static void late_reply_is_used(struct kunit *test)
{
	struct fake_function *fake = test->priv;
	struct xsc_device *xdev;

	xdev = xsc_fake_start(fake);
	fake->commands[RDMA].silent = true;
	fake_set(fake, RDMA, WRITES_AT, 10);
	KUNIT_EXPECT_EQ(test, fresh(xdev, XSC_COUNTER_rx_write_requests), 0);
	KUNIT_EXPECT_EQ(test, errors(xdev), 1);

	fake->commands[RDMA].silent = false;
	xsc_fake_answer(fake);
	xsc_mailbox_interrupt(fake_private(fake)->fn.mailbox);
	fake->commands[RDMA].status = 1;
	KUNIT_EXPECT_EQ(test, fresh(xdev, XSC_COUNTER_rx_write_requests), 10);
	KUNIT_EXPECT_NULL(test, fake_private(fake)->card.failure);
}

static void slow_query_is_not_sent_twice(struct kunit *test)
{
	struct fake_function *fake = test->priv;
	struct xsc_device *xdev;

	xdev = xsc_fake_start(fake);
	fake->commands[RDMA].silent = true;
	for (int reads = 1; reads <= 3; reads++)
		KUNIT_EXPECT_EQ(test,
				fresh(xdev, XSC_COUNTER_stats_query_errors),
				reads);
	KUNIT_EXPECT_EQ(test, fake->commands[RDMA].asked, 1);
}

static void fall_is_confirmed_within_one_read(struct kunit *test)
{
	struct fake_function *fake = test->priv;
	struct xsc_device *xdev;

	fake_set(fake, RDMA, WRITES_AT, 1000);
	xdev = xsc_fake_start(fake);
	fake_set(fake, RDMA, WRITES_AT, 3);
	KUNIT_EXPECT_EQ(test, fresh(xdev, XSC_COUNTER_rx_write_requests), 1003);
	KUNIT_EXPECT_EQ(test, fake->commands[RDMA].asked, 2);
	KUNIT_EXPECT_EQ(test, errors(xdev), 0);
}

static void closed_mailbox_gives_the_last_values(struct kunit *test)
{
	struct fake_function *fake = test->priv;
	struct xsc_device *xdev;

	fake_set(fake, RDMA, WRITES_AT, 10);
	xdev = xsc_fake_start(fake);
	xsc_mailbox_close(fake_private(fake)->fn.mailbox);
	KUNIT_EXPECT_EQ(test, fresh(xdev, XSC_COUNTER_rx_write_requests), 10);
	KUNIT_EXPECT_EQ(test, errors(xdev), 4);
}

static void totals_outlast_a_reset_that_clears_the_card(struct kunit *test)
{
	struct fake_function *fake = test->priv;
	struct xsc_device *xdev;

	xdev = xsc_fake_start(fake);
	fake_set(fake, RDMA, WRITES_AT, 10);
	xsc_stats_stop(xdev);
	fake_take_count(fake);
	KUNIT_EXPECT_EQ(test, fresh(xdev, XSC_COUNTER_rx_write_requests), 10);
	KUNIT_EXPECT_EQ(test, fake_take_count(fake), 0);

	fake_set(fake, RDMA, WRITES_AT, 0);
	xsc_fake_start(fake);
	fake_set(fake, RDMA, WRITES_AT, 15);
	KUNIT_EXPECT_EQ(test, fresh(xdev, XSC_COUNTER_rx_write_requests), 25);
}

static void failed_function_is_not_asked_when_it_stops(struct kunit *test)
{
	struct fake_function *fake = test->priv;
	struct xsc_device *xdev;

	xdev = xsc_fake_start(fake);
	fake_private(fake)->fn.life.failure = "provoked";
	xsc_stats_stop(xdev);
	KUNIT_EXPECT_EQ(test, fake_take_count(fake), 0);
}

static const struct start_case {
	const char *name;
	struct fake_command rdma;
	bool has_writes, has_probes;
} start_cases[] = {
	{ "answers", {}, true, true },
	{ "fails once", { .failures = 1 }, true, true },
	{ "fails twice", { .failures = 2 }, false, false },
	{ "takes 256 bytes", { .max_reply = 256 }, true, false },
	{ "takes version 0", { .only_version_0 = true }, true, false },
	{ "takes no length", { .max_reply = 100 }, false, false },
	{ "unknown", { .status = XSC_STATUS_BAD_OPCODE }, false, false },
};

KUNIT_ARRAY_PARAM_DESC(start, start_cases, name);

static void start_lists_what_firmware_gave(struct kunit *test)
{
	const struct start_case *want = test->param_value;
	struct fake_function *fake = test->priv;
	struct xsc_device *xdev = fake->xdev;

	xdev->generation = XSC_DIAMOND;
	fake->commands[RDMA] = want->rdma;
	fake->commands[RDMA].reply[11] = 1;
	xsc_fake_start(fake);
	KUNIT_EXPECT_EQ(test,
			xsc_stats_has(xdev, XSC_COUNTER_rx_write_requests),
			want->has_writes);
	KUNIT_EXPECT_EQ(test,
			xsc_stats_has(xdev, XSC_COUNTER_roce_rtt_req_sent),
			want->has_probes);
	KUNIT_EXPECT_TRUE(test,
			  xsc_stats_has(xdev,
					XSC_COUNTER_global_req_cqe_error));

	KUNIT_EXPECT_EQ(test, fresh(xdev, XSC_COUNTER_stats_query_errors), 0);
	KUNIT_EXPECT_EQ(test, fake->commands[RDMA].asked, want->has_writes);
}

static void optional_counters_are_read_only_while_watched(struct kunit *test)
{
	struct fake_function *fake = test->priv;
	struct fake_command *congestion;
	struct xsc_device *xdev;

	congestion = &fake->commands[CONGESTION];
	xdev = xsc_fake_start(fake);
	put_unaligned_be32(U32_MAX, congestion->reply + 8);
	KUNIT_EXPECT_EQ(test, fresh(xdev, XSC_COUNTER_cnp_handled), 0);
	xsc_stats_watch_optional(xdev, true);
	KUNIT_EXPECT_EQ(test, cached(xdev, XSC_COUNTER_cnp_handled), U32_MAX);

	/*
	 * Nobody refreshes, so only the driver's own timer can see this wrap.
	 */
	put_unaligned_be32(1, congestion->reply + 8);
	for (int i = 0;
	     i < 600 && cached(xdev, XSC_COUNTER_cnp_handled) == U32_MAX; i++)
		msleep(100);
	KUNIT_EXPECT_EQ(test, cached(xdev, XSC_COUNTER_cnp_handled),
			BIT_ULL(32) + 1);

	xsc_stats_watch_optional(xdev, false);
	fake_take_count(fake);
	fresh(xdev, XSC_COUNTER_cnp_handled);
	KUNIT_EXPECT_EQ(test, congestion->asked, 0);
}

static struct kunit_case stats_cache_cases[] = {
	KUNIT_CASE(one_refresh_serves_a_lifespan),
	KUNIT_CASE(commands_are_in_flight_together),
	KUNIT_CASE(failed_query_keeps_its_values_and_spares_the_rest),
	KUNIT_CASE(late_reply_is_used),
	KUNIT_CASE(slow_query_is_not_sent_twice),
	KUNIT_CASE(fall_is_confirmed_within_one_read),
	KUNIT_CASE(closed_mailbox_gives_the_last_values),
	KUNIT_CASE(totals_outlast_a_reset_that_clears_the_card),
	KUNIT_CASE(failed_function_is_not_asked_when_it_stops),
	KUNIT_CASE_PARAM(start_lists_what_firmware_gave, start_gen_params),
	KUNIT_CASE_SLOW(optional_counters_are_read_only_while_watched),
	{}
};

static struct kunit_suite stats_cache_suite = {
	.name = "xsc-stats-cache",
	.init = xsc_fake_function_init,
	.exit = xsc_fake_function_exit,
	.test_cases = stats_cache_cases,
};

kunit_test_suite(stats_cache_suite);
