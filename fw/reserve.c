// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/cleanup.h>

#include "reserve.h"

/* Delays a refill, so that it does not hold up the commands that follow a new PD or key. */
#define XSC_RESERVE_DELAY	(HZ / 10)

static bool xsc_reserve_take_ready(struct xsc_reserve *reserve, u32 *number)
{
	guard(spinlock)(&reserve->lock);
	return kfifo_get(&reserve->ready, number);
}

static bool xsc_reserve_take_surplus(struct xsc_reserve *reserve, unsigned int level, u32 *number)
{
	guard(spinlock)(&reserve->lock);
	return kfifo_get(&reserve->spent, number) ||
	       (kfifo_len(&reserve->ready) > level && kfifo_get(&reserve->ready, number));
}

static void xsc_reserve_put(struct xsc_reserve *reserve, u32 number, bool usable)
{
	bool kept;

	spin_lock(&reserve->lock);
	kept = usable ? kfifo_put(&reserve->ready, number) : kfifo_put(&reserve->spent, number);
	spin_unlock(&reserve->lock);
	if (!kept)
		reserve->ops->free(reserve->xdev, number);
}

static int xsc_reserve_set_level(struct xsc_reserve *reserve, unsigned int level)
{
	u32 number;
	int err;

	while (xsc_reserve_take_surplus(reserve, level, &number))
		reserve->ops->free(reserve->xdev, number);

	while (kfifo_len(&reserve->ready) < level) {
		err = reserve->ops->alloc(reserve->xdev, &number);
		if (err)
			return err;
		xsc_reserve_put(reserve, number, true);
	}
	return 0;
}

static void xsc_reserve_work(struct work_struct *work)
{
	struct xsc_reserve *reserve = container_of(work, struct xsc_reserve, work.work);
	int err = xsc_reserve_set_level(reserve, XSC_RESERVE_LEVEL);

	if (err && err != -ENOMEM && err != -ENODEV)
		queue_delayed_work(system_dfl_wq, &reserve->work, HZ);
}

/* In a burst, the work starts before the reserve has run out. */
static void xsc_reserve_changed(struct xsc_reserve *reserve)
{
	if (kfifo_len(&reserve->ready) < XSC_RESERVE_LEVEL / 2)
		mod_delayed_work(system_dfl_wq, &reserve->work, 0);
	else
		queue_delayed_work(system_dfl_wq, &reserve->work, XSC_RESERVE_DELAY);
}

void xsc_reserve_fill(struct xsc_reserve *reserve)
{
	mod_delayed_work(system_dfl_wq, &reserve->work, 0);
	flush_delayed_work(&reserve->work);
}

void xsc_reserve_empty(struct xsc_reserve *reserve)
{
	cancel_delayed_work_sync(&reserve->work);
	xsc_reserve_set_level(reserve, 0);
}

int xsc_reserve_take(struct xsc_reserve *reserve, u32 *number)
{
	int err = 0;

	if (!xsc_reserve_take_ready(reserve, number))
		err = reserve->ops->alloc(reserve->xdev, number);

	/* Firmware's last numbers may be spent ones that we still hold, or be part of a refill. */
	if (err == -ENOMEM) {
		xsc_reserve_fill(reserve);
		err = xsc_reserve_take_ready(reserve, number) ? 0 : -ENOMEM;
	}
	if (!err)
		xsc_reserve_changed(reserve);
	return err;
}

void xsc_reserve_give(struct xsc_reserve *reserve, u32 number)
{
	xsc_reserve_put(reserve, number, reserve->ops->reusable);
	xsc_reserve_changed(reserve);
}

void xsc_reserve_init(struct xsc_reserve *reserve, struct xsc_device *xdev,
		      const struct xsc_reserve_ops *ops)
{
	reserve->xdev = xdev;
	reserve->ops = ops;
	INIT_DELAYED_WORK(&reserve->work, xsc_reserve_work);
	spin_lock_init(&reserve->lock);
	INIT_KFIFO(reserve->ready);
	INIT_KFIFO(reserve->spent);
}
