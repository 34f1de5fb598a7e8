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

/* Precedes the clients, at registration and again after a move between namespaces. */
int xsc_ib_enable(struct ib_device *ibdev)
{
	struct xsc_ib_dev *dev = to_xsc_dev(ibdev);

	WRITE_ONCE(dev->departing, false);
	WRITE_ONCE(dev->doorbells_mapped, false);
	return 0;
}

static int watch_own_device(struct ib_device *ibdev)
{
	return ibdev->ops.enable_driver == xsc_ib_enable ? 0 : -EOPNOTSUPP;
}

static void on_departure(struct ib_device *ibdev, void *unused)
{
	struct xsc_ib_dev *dev = to_xsc_dev(ibdev);
	unsigned long deadline;

	/* Pairs with xsc_ib_mmap(): either it sees this, or this sees its mapping. */
	smp_store_mb(dev->departing, true);
	/* The core would revoke them only after destroying the queues that they ring. */
	if (READ_ONCE(dev->doorbells_mapped))
		rdma_user_mmap_disassociate(ibdev);

	xsc_ib_fail_qps(dev, XSC_REPORT_NOTHING, is_of_a_process, NULL);
	xsc_ud_fail_all(&dev->ud);
	flush_workqueue(dev->wq);

	wake_user_cqs(dev);
	deadline = jiffies + XSC_WAKE_TIMEOUT;
	while (has_unread_events(dev) && time_before(jiffies, deadline))
		msleep(20);
}

/*
 * A removal and a move between namespaces both take the device from its users,
 * and only clients hear of the second. The core runs one of them at a time and
 * removes the newest client first, so uverbs still has the device when this does.
 */
struct ib_client xsc_ib_disassociate_client = {
	.name = KBUILD_MODNAME,
	.add = watch_own_device,
	.remove = on_departure,
	.no_kverbs_req = true,
};
