// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The state machine of a function. Its owner supplies the actions. */
#include <linux/minmax.h>

#include "state.h"

#define XSC_MAX_BACKOFF	8

static void xsc_life_schedule(struct xsc_life *life, unsigned long delay)
{
	mod_delayed_work(system_dfl_long_wq, &life->work, delay);
}

bool xsc_life_fail(struct xsc_life *life, const char *reason)
{
	unsigned long started = READ_ONCE(life->started);
	bool just_started;

	if (cmpxchg(&life->failure, NULL, reason))
		return false;
	WRITE_ONCE(life->last_failure, reason);
	cmpxchg(&life->unreported, NULL, reason);

	/* A card that fails as soon as it runs is not reset without a pause. */
	just_started = time_in_range(jiffies, started,
				     started + life->min_pause);
	xsc_life_schedule(life, just_started ? life->min_pause : 0);
	return true;
}

static void xsc_life_retry_later(struct xsc_life *life)
{
	life->state = XSC_RETRYING;
	if (!life->reported) {
		cmpxchg(&life->unreported, NULL, "it cannot be started");
		xsc_life_schedule(life, 0);
		return;
	}
	life->pause = clamp(2 * life->pause, life->min_pause,
			    XSC_MAX_BACKOFF * life->min_pause);
	xsc_life_schedule(life, life->pause);
}

static int xsc_life_start(struct xsc_life *life)
{
	int err;

	if (READ_ONCE(life->failure)) {
		life->ops->stop(life);
		WRITE_ONCE(life->failure, NULL);
	}
	err = life->ops->start(life);
	if (!err && READ_ONCE(life->failure))
		err = -EIO;
	if (err) {
		xsc_life_retry_later(life);
		return err;
	}
	life->state = XSC_RUNNING;
	life->pause = 0;
	WRITE_ONCE(life->started, jiffies);
	return 0;
}

static void xsc_life_show_health(struct xsc_life *life)
{
	if (life->state != XSC_RUNNING)
		return;
	life->ops->mark_healthy(life, life->reported);
	life->reported = false;
}

void xsc_life_suspend(struct xsc_life *life)
{
	life->state = XSC_SUSPENDED;
	life->ops->stop(life);
}

int xsc_life_resume(struct xsc_life *life)
{
	int err = xsc_life_start(life);

	xsc_life_show_health(life);
	return err;
}

/* On success, devlink counts the recovery and clears its error by itself. */
int xsc_life_recover(struct xsc_life *life)
{
	int err = life->state == XSC_SUSPENDED ? -EBUSY : xsc_life_start(life);

	if (!err)
		life->reported = false;
	return err;
}

void xsc_life_extend(struct xsc_life *life)
{
	if (life->state == XSC_RETRYING ||
	    (life->state == XSC_RUNNING && !READ_ONCE(life->failure)))
		xsc_life_resume(life);
}

static void xsc_life_report(struct xsc_life *life, const char *reason)
{
	int err;

	life->reported = true;
	WRITE_ONCE(life->last_failure, reason);
	life->ops->unlock(life);
	err = life->ops->report(life, reason);
	life->ops->lock(life);

	/*
	 * The function stays failed only if the operator has turned
	 * auto_recover off, in which case the report returns 0.
	 */
	if (life->state == XSC_RETRYING || (life->state == XSC_FAILED && err))
		xsc_life_retry_later(life);
	xsc_life_show_health(life);
}

static void xsc_life_work(struct work_struct *work)
{
	struct xsc_life *life = container_of(work, struct xsc_life, work.work);
	const char *reason;

	life->ops->quiesce(life);
	life->ops->lock(life);
	reason = xchg(&life->unreported, NULL);
	if (life->state == XSC_RUNNING && READ_ONCE(life->failure))
		life->state = XSC_FAILED;

	if (reason && !life->reported)
		xsc_life_report(life, reason);
	else if (life->state == XSC_RETRYING)
		xsc_life_resume(life);
	life->ops->unlock(life);
}

void xsc_life_init(struct xsc_life *life, const struct xsc_life_ops *ops,
		   unsigned long min_pause)
{
	*life = (struct xsc_life){ .ops = ops, .min_pause = min_pause };
	INIT_DELAYED_WORK(&life->work, xsc_life_work);
}

void xsc_life_exit(struct xsc_life *life)
{
	disable_delayed_work_sync(&life->work);
}
