// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hw_counters and "rdma statistic". The device's set is the start of the port's. */
#include "xsc_ib.h"

static void xsc_ib_append_counters(struct xsc_ib_dev *dev, enum xsc_counter_list list)
{
	struct xsc_ib_counters *set = &dev->counters;

	set->count += xsc_stats_list(dev->xdev, list, set->ids + set->count);
}

static struct xsc_ib_counters *xsc_ib_list_counters(struct xsc_ib_dev *dev)
{
	struct xsc_ib_counters *set = &dev->counters;

	if (set->count)
		return set;
	xsc_ib_append_counters(dev, XSC_LIST_DEVICE);
	/* The core refuses an empty set, so if firmware supplies none, use the port's first. */
	set->device_count = max(set->count, 1);
	xsc_ib_append_counters(dev, XSC_LIST_PORT);
	if (dev->usage.supported) {
		set->qp_bytes = set->count;
		set->ids[set->count++] = XSC_COUNTER_qp_bytes;
		set->ids[set->count++] = XSC_COUNTER_qp_late_samples;
	}
	set->first_optional = set->count;
	xsc_ib_append_counters(dev, XSC_LIST_OPTIONAL);

	for (unsigned int i = 0; i < set->count; i++) {
		set->descs[i].name = xsc_counter_name(set->ids[i]);
		set->descs[i].flags = i < set->first_optional ? 0 : IB_STAT_FLAG_OPTIONAL;
	}
	return set;
}

struct rdma_hw_stats *xsc_ib_alloc_hw_device_stats(struct ib_device *ibdev)
{
	struct xsc_ib_counters *set = xsc_ib_list_counters(to_xsc_dev(ibdev));

	return rdma_alloc_hw_stats_struct(set->descs, set->device_count,
					  RDMA_HW_STATS_DEFAULT_LIFESPAN);
}

struct rdma_hw_stats *xsc_ib_alloc_hw_port_stats(struct ib_device *ibdev, u32 port)
{
	struct xsc_ib_counters *set = xsc_ib_list_counters(to_xsc_dev(ibdev));
	struct rdma_hw_stats *stats;

	/*
	 * Before it adds the device, the core asks for a set to hold the history of bound QPs.
	 * Only the lack of that one makes "rdma statistic qp" say that it is not supported.
	 */
	if (!to_xsc_dev(ibdev)->usage.supported && !device_is_registered(&ibdev->dev))
		return NULL;

	stats = rdma_alloc_hw_stats_struct(set->descs, set->count, RDMA_HW_STATS_DEFAULT_LIFESPAN);
	if (stats)
		bitmap_set(stats->is_disabled, set->first_optional,
			   set->count - set->first_optional);
	return stats;
}

/* Fills in the whole set: netlink prints only as many as are returned, and sysfs caches no less. */
int xsc_ib_get_hw_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats, u32 port, int index)
{
	struct xsc_ib_dev *dev = to_xsc_dev(ibdev);

	/* Of the core's two port sets, the one behind sysfs is read first, during registration. */
	if (port && !dev->counters.port_stats)
		dev->counters.port_stats = stats;
	xsc_stats_read(dev->xdev, XSC_SNAPSHOT_RDMA, stats->lifespan, dev->counters.ids,
		       stats->num_counters, stats->value);
	return stats->num_counters;
}

/* The core calls this for changes only, under the set's lock. */
int xsc_ib_modify_hw_stat(struct ib_device *ibdev, u32 port, unsigned int index, bool enable)
{
	struct xsc_ib_dev *dev = to_xsc_dev(ibdev);

	dev->counters.enabled += enable ? 1 : -1;
	xsc_stats_watch_optional(dev->xdev, dev->counters.enabled > 0);
	return 0;
}
