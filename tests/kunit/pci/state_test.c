// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The life of a function, with a fake card below it and devlink's rules above.
 */
#include <kunit/test.h>
#include <linux/mutex.h>
#include <linux/prandom.h>

#include "recovery/state.h"

/* No pause ends by itself: the test runs the work when it is due. */
#define PAUSE	(600 * HZ)

enum event {
	FAIL,
	SUSPEND,
	RESUME,
	EXTEND,
	RECOVER_BY_HAND,
	TOGGLE_AUTO_RECOVER,
	TOGGLE_GRACE_PERIOD,
	BREAK_NEXT_START,
	FAIL_IN_NEXT_START,
	RUN_WORK,
	EVENTS
};

struct world {
	struct xsc_life life;
	struct kunit *test;
	struct rnd_state random;
	struct mutex lock;	/* stands for devlink's, and guards the rest */

	bool started;
	bool poisoned;		/* has failed, and not been stopped since */
	bool suspended;
	unsigned int broken_starts;
	bool fail_in_start;

	bool error;
	bool by_hand;
	bool left_to_operator;	/* the last report was */
	bool grace_period;
	unsigned int errors, recoveries;
	bool meddle;		/* an event comes during an unlocked report */
};

static struct world *world_of(struct xsc_life *life)
{
	return container_of(life, struct world, life);
}

static void fake_lock(struct xsc_life *life)
{
	mutex_lock(&world_of(life)->lock);
}

static void fake_unlock(struct xsc_life *life)
{
	mutex_unlock(&world_of(life)->lock);
}

static void fail(struct world *world)
{
	world->poisoned = true;
	xsc_life_fail(&world->life, "provoked");
}

static int xsc_fake_start(struct xsc_life *life)
{
	struct world *world = world_of(life);

	KUNIT_EXPECT_FALSE(world->test, world->suspended);
	KUNIT_EXPECT_FALSE(world->test, world->poisoned);
	if (world->broken_starts) {
		world->broken_starts--;
		world->started = false;
		return -EIO;
	}
	world->started = true;
	if (world->fail_in_start)
		fail(world);
	world->fail_in_start = false;
	return 0;
}

static void fake_stop(struct xsc_life *life)
{
	world_of(life)->started = false;
	world_of(life)->poisoned = false;
}

static void fake_quiesce(struct xsc_life *life)
{
}

/* As devlink_health_reporter_recover() */
static int recover(struct world *world)
{
	int err = world->error ? xsc_life_recover(&world->life) : 0;

	if (world->error && !err) {
		world->recoveries++;
		world->error = false;
	}
	return err;
}

/* Needs the lock. */
static void apply(struct world *world, enum event event)
{
	switch (event) {
	case FAIL:
		fail(world);
		break;
	case SUSPEND:
		world->suspended = true;
		xsc_life_suspend(&world->life);
		break;
	case RESUME:
		world->suspended = false;
		xsc_life_resume(&world->life);
		break;
	case EXTEND:
		xsc_life_extend(&world->life);
		break;
	case RECOVER_BY_HAND:
		recover(world);
		break;
	case TOGGLE_AUTO_RECOVER:
		world->by_hand = !world->by_hand;
		break;
	case TOGGLE_GRACE_PERIOD:
		world->grace_period = !world->grace_period;
		break;
	case BREAK_NEXT_START:
		world->broken_starts++;
		break;
	case FAIL_IN_NEXT_START:
		world->fail_in_start = true;
		break;
	default:
		break;
	}
}

static u32 below(struct world *world, u32 limit)
{
	return prandom_u32_state(&world->random) % limit;
}

static void meddle(struct world *world)
{
	while (world->meddle && !below(world, 3))
		apply(world, below(world, RUN_WORK));
}

/*
 * As devlink_health_report(), which takes the lock only for parts of its work
 */
static int fake_report(struct xsc_life *life, const char *reason)
{
	struct world *world = world_of(life);
	bool was_error;

	guard(mutex)(&world->lock);
	meddle(world);
	was_error = world->error;
	world->error = true;
	world->errors++;
	world->left_to_operator = world->by_hand;
	if (world->by_hand)
		return 0;
	if (was_error || world->grace_period)
		return -ECANCELED;
	meddle(world);
	return recover(world);
}

static void fake_mark_healthy(struct xsc_life *life, bool recovered)
{
	world_of(life)->error = false;
	world_of(life)->recoveries += recovered;
}

static const struct xsc_life_ops fake_ops = {
	.lock = fake_lock,
	.unlock = fake_unlock,
	.start = xsc_fake_start,
	.stop = fake_stop,
	.quiesce = fake_quiesce,
	.report = fake_report,
	.mark_healthy = fake_mark_healthy,
};

static void happen(struct world *world, enum event event)
{
	if (event == RUN_WORK) {
		flush_delayed_work(&world->life.work);
		return;
	}
	guard(mutex)(&world->lock);
	apply(world, event);
}

static void let_time_pass(struct world *world)
{
	for (int i = 0; i < 64; i++)
		happen(world, RUN_WORK);
}

static int world_init(struct kunit *test)
{
	struct world *world = kunit_kzalloc(test, sizeof(*world), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, world);
	world->test = test;
	mutex_init(&world->lock);
	xsc_life_init(&world->life, &fake_ops, PAUSE);
	happen(world, RESUME);
	test->priv = world;
	return 0;
}

static void world_exit(struct kunit *test)
{
	struct world *world = test->priv;

	xsc_life_exit(&world->life);
}

static void expect_running(struct world *world, u32 seed)
{
	KUNIT_ASSERT_EQ_MSG(world->test, world->life.state, XSC_RUNNING,
			    "seed %u", seed);
	KUNIT_ASSERT_TRUE_MSG(world->test, world->started && !world->poisoned,
			      "seed %u", seed);
	KUNIT_ASSERT_FALSE_MSG(world->test, world->error, "seed %u", seed);
}

static void failure_is_counted_once(struct kunit *test)
{
	struct world *world = test->priv;

	world->broken_starts = 5;
	happen(world, FAIL);
	let_time_pass(world);
	expect_running(world, 0);
	KUNIT_EXPECT_EQ(test, world->errors, 1);
	KUNIT_EXPECT_EQ(test, world->recoveries, 1);
}

static void pauses_grow_to_a_limit(struct kunit *test)
{
	static const unsigned long pauses[] = { 4, 8, 8, 8 };
	struct world *world = test->priv;

	world->broken_starts = UINT_MAX;
	happen(world, FAIL);
	happen(world, RUN_WORK);
	KUNIT_EXPECT_LE(test, world->life.pause, 2 * PAUSE);
	if (world->life.pause < 2 * PAUSE)
		happen(world, RUN_WORK);
	for (int i = 0; i < ARRAY_SIZE(pauses); i++) {
		happen(world, RUN_WORK);
		KUNIT_EXPECT_EQ(test, world->life.pause, pauses[i] * PAUSE);
	}
}

static void operator_may_keep_it_failed(struct kunit *test)
{
	struct world *world = test->priv;

	world->by_hand = true;
	happen(world, FAIL);
	happen(world, EXTEND);
	let_time_pass(world);
	KUNIT_EXPECT_EQ(test, world->life.state, XSC_FAILED);
	KUNIT_EXPECT_TRUE(test, world->error && world->poisoned);
	happen(world, RECOVER_BY_HAND);
	expect_running(world, 0);
}

/* Ends the events, and gives the card @broken_starts from now on. */
static void settle(struct world *world, unsigned int broken_starts)
{
	scoped_guard(mutex, &world->lock) {
		world->meddle = false;
		world->fail_in_start = false;
		world->broken_starts = broken_starts;
		if (world->suspended)
			apply(world, RESUME);
	}
	let_time_pass(world);
}

static void any_events_end_running_or_retrying(struct kunit *test)
{
	struct world *world = test->priv;
	unsigned int retrying = 0;

	for (u32 seed = 1; seed <= 1000; seed++) {
		prandom_seed_state(&world->random, seed);
		world->meddle = true;
		for (int step = 0; step <= seed % 24; step++) {
			enum event event;

			scoped_guard(mutex, &world->lock)
				event = below(world, EVENTS);
			happen(world, event);
		}

		settle(world, UINT_MAX);
		if (world->life.state == XSC_FAILED) {
			KUNIT_ASSERT_TRUE_MSG(test, world->error, "seed %u",
					      seed);
			KUNIT_ASSERT_TRUE_MSG(test, world->left_to_operator,
					      "seed %u", seed);
			happen(world, RECOVER_BY_HAND);
		}
		if (world->life.state == XSC_RETRYING) {
			struct delayed_work *work = &world->life.work;

			KUNIT_ASSERT_TRUE_MSG(test, world->error, "seed %u",
					      seed);
			KUNIT_ASSERT_TRUE_MSG(test, delayed_work_pending(work),
					      "seed %u", seed);
			retrying++;
		} else {
			expect_running(world, seed);
		}

		settle(world, 0);
		expect_running(world, seed);
		KUNIT_ASSERT_FALSE(test,
				   delayed_work_pending(&world->life.work));
	}
	KUNIT_EXPECT_GT(test, retrying, 100);
}

static struct kunit_case state_cases[] = {
	KUNIT_CASE(failure_is_counted_once),
	KUNIT_CASE(pauses_grow_to_a_limit),
	KUNIT_CASE(operator_may_keep_it_failed),
	KUNIT_CASE_SLOW(any_events_end_running_or_retrying),
	{}
};

static struct kunit_suite state_suite = {
	.name = "xsc-state",
	.init = world_init,
	.exit = world_exit,
	.test_cases = state_cases,
};

kunit_test_suite(state_suite);
