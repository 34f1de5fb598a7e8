/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef XSC_IB_H
#define XSC_IB_H

#include <linux/xsc/device.h>
#include <rdma/ib_verbs.h>

#include "counters.h"

#define XSC_IB_PORT		1

struct xsc_ib_dev {
	struct ib_device ibdev;
	struct xsc_device *xdev;
	struct xarray qps;
	struct workqueue_struct *wq;
	struct notifier_block device_events;
	struct notifier_block qp_events;
	struct xsc_ib_counters counters;
};

static inline struct xsc_ib_dev *to_xsc_dev(struct ib_device *ibdev)
{
	return container_of(ibdev, struct xsc_ib_dev, ibdev);
}

#endif
