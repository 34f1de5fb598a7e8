// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Taking a device from its processes. The core flushes their QPs and destroys their CQs in one
 * sweep, which discards unread events. So a process that sleeps on a CQ is woken first.
 */
#include <linux/delay.h>

#include "ud/ud.h"
#include "xsc_ib.h"

/* How long to wait, in all, for processes to read their events. Most do so at once. */
#define XSC_WAKE_TIMEOUT	(HZ / 2)

static bool is_user_qp(const struct ib_qp *ibqp, const void *unused)
{
	return ibqp->uobject;
}

/* uverbs keeps a CQ's completion channel in cq_context. */
static bool cq_has_channel(const struct xsc_cq *cq)
{
	return cq->ibcq.uobject && cq->ibcq.cq_context;
}

/* Wakes every CQ, since only the provider knows which one an assisted queue flushes to. */
static void wake_user_cqs(struct xsc_ib_dev *dev)
{
	unsigned long cqn;
	struct xsc_cq *cq;

	guard(mutex)(&dev->watch_mutex);
	xa_for_each(&dev->cqs, cqn, cq)
		if (cq_has_channel(cq))
			xsc_ib_raise_completion_event(cq);
}

static bool has_unread_events(struct xsc_ib_dev *dev)
{
	unsigned long cqn;
	struct xsc_cq *cq;

	guard(mutex)(&dev->watch_mutex);
	xa_for_each(&dev->cqs, cqn, cq)
		if (cq_has_channel(cq) && READ_ONCE(cq->events_raised) !=
				       READ_ONCE(cq->completions.buffer.status->events_read))
			return true;
	return false;
}

/* The core calls this before it adds clients: at registration, and after a change of namespace. */
int xsc_ib_enable(struct ib_device *ibdev)
{
	struct xsc_ib_dev *dev = to_xsc_dev(ibdev);

	WRITE_ONCE(dev->disassociating, false);
	WRITE_ONCE(dev->doorbells_mapped, false);
	return 0;
}

static int disassociate_client_add(struct ib_device *ibdev)
{
	return ibdev->ops.enable_driver == xsc_ib_enable ? 0 : -EOPNOTSUPP;
}

static void disassociate_client_remove(struct ib_device *ibdev, void *unused)
{
	struct xsc_ib_dev *dev = to_xsc_dev(ibdev);
	unsigned long deadline;

	/* Pairs with xsc_ib_mmap(): either it sees this, or this sees its mapping. */
	smp_store_mb(dev->disassociating, true);
	/* Revoke the doorbell pages now: the core does so only after destroying the queues. */
	if (READ_ONCE(dev->doorbells_mapped))
		rdma_user_mmap_disassociate(ibdev);

	xsc_ib_fail_qps(dev, XSC_REPORT_NOTHING, is_user_qp, NULL);
	xsc_ud_fail_all(&dev->ud);
	flush_workqueue(dev->wq);

	wake_user_cqs(dev);
	deadline = jiffies + XSC_WAKE_TIMEOUT;
	while (has_unread_events(dev) && time_before(jiffies, deadline))
		msleep(20);
}

/*
 * A removal and a change of namespace both take the device from its users, and only an ib_client
 * hears of the latter. The core removes the newest client first, so this one runs while uverbs
 * still has the device.
 */
struct ib_client xsc_ib_disassociate_client = {
	.name = KBUILD_MODNAME,
	.add = disassociate_client_add,
	.remove = disassociate_client_remove,
	.no_kverbs_req = true,
};
