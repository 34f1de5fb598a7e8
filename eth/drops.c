// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The frames that the port has dropped, for the standard statistics. Their
 * readers may not sleep, and so not ask firmware: they get a recent copy.
 */
#include <linux/xsc/stats.h>

#include "eth.h"

#define XSC_DROPS_IDLE_AGE	secs_to_jiffies(5)
#define XSC_DROPS_WATCHED_AGE	secs_to_jiffies(1)

static void xsc_copy_drops(struct work_struct *work)
{
	struct xsc_eth *eth = from_work(eth, work, drops.work.work);
	static const u8 counters[] = {
		XSC_COUNTER_rx_fcs_errors,
		XSC_COUNTER_rx_discards,
		XSC_COUNTER_rx_out_of_buffer,
	};
	u64 values[ARRAY_SIZE(counters)];

	WRITE_ONCE(eth->drops.copied, jiffies);
	if (netif_device_present(eth->netdev)) {
		xsc_stats_read(eth->xdev, XSC_SNAPSHOT_DROPS,
			       XSC_STATS_LIFESPAN, counters,
			       ARRAY_SIZE(counters), values);
		atomic64_set(&eth->drops.crc_errors, values[0]);
		atomic64_set(&eth->drops.missed, values[1] + values[2]);
	}
	queue_delayed_work(system_freezable_wq, &eth->drops.work,
			   XSC_DROPS_IDLE_AGE);
}

/* A VF has no such counters. */
void xsc_drops_start(struct xsc_eth *eth)
{
	INIT_DELAYED_WORK(&eth->drops.work, xsc_copy_drops);
	if (eth->xdev->caps.is_vf)
		disable_delayed_work(&eth->drops.work);
	queue_delayed_work(system_freezable_wq, &eth->drops.work, 0);
}

void xsc_drops_stop(struct xsc_eth *eth)
{
	disable_delayed_work_sync(&eth->drops.work);
}

void xsc_add_drops(struct xsc_eth *eth, struct rtnl_link_stats64 *stats)
{
	struct xsc_drops *drops = &eth->drops;

	stats->rx_crc_errors = atomic64_read(&drops->crc_errors);
	stats->rx_errors += stats->rx_crc_errors;
	stats->rx_missed_errors = atomic64_read(&drops->missed);

	if (time_after(jiffies,
		       READ_ONCE(drops->copied) + XSC_DROPS_WATCHED_AGE))
		mod_delayed_work(system_freezable_wq, &drops->work, 0);
}
