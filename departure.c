// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Waking the processes that sleep on a CQ when their device goes. The core would flush
 * their QPs and destroy their CQs in one sweep, and with each CQ its unread events.
 */
#include <linux/delay.h>

#include "ud/ud.h"
#include "xsc_ib.h"

/* For all processes together. Only one that arms a CQ and ignores the event takes this long. */
#define XSC_WAKE_TIMEOUT	(HZ / 2)

static bool is_of_a_process(const struct ib_qp *ibqp, const void *unused)
{
	return ibqp->uobject;
}

static void stop_user_qps(struct xsc_ib_dev *dev)
{
	xsc_ib_fail_qps(dev, XSC_REPORT_NOTHING, is_of_a_process, NULL);
	xsc_ud_fail_all(&dev->ud);
	flush_workqueue(dev->wq);
}

/* The context of a process's CQ is its completion channel. */
static bool has_channel(const struct xsc_cq *cq)
{
	return cq->ibcq.uobject && cq->ibcq.cq_context;
}

/* All of them: only the provider knows where the flushes of an assisted queue end up. */
static void wake_user_cqs(struct xsc_ib_dev *dev)
{
	unsigned long cqn;
	struct xsc_cq *cq;

	guard(mutex)(&dev->watch_mutex);
	xa_for_each(&dev->cqs, cqn, cq)
		if (has_channel(cq))
			xsc_ib_raise_completion_event(cq);
}

static bool has_unread_events(struct xsc_ib_dev *dev)
{
	unsigned long cqn;
	struct xsc_cq *cq;

	guard(mutex)(&dev->watch_mutex);
	xa_for_each(&dev->cqs, cqn, cq)
		if (has_channel(cq) && READ_ONCE(cq->events_raised) !=
				       READ_ONCE(cq->completions.buffer.status->events_read))
			return true;
	return false;
}

/* Precedes the core's sweep. */
void xsc_ib_flush_processes(struct xsc_ib_dev *dev)
{
	unsigned long deadline;

	stop_user_qps(dev);
	wake_user_cqs(dev);
	deadline = jiffies + XSC_WAKE_TIMEOUT;
	while (has_unread_events(dev) && time_before(jiffies, deadline))
		msleep(20);
}
