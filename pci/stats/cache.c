// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The cache between the readers of counters and firmware. A reader that finds
 * its snapshot too old sends all of the snapshot's queries at once and waits
 * for them. Those who come meanwhile queue on the lock and find it fresh.
 */
#include "../function.h"

/*
 * A read must end within a second, and may first wait this long behind another
 * reader in the RDMA core.
 */
#define XSC_READER_WAIT		msecs_to_jiffies(400)
#define XSC_START_ATTEMPTS	2

/* Sees every wrap of a 32-bit counter, at up to 400 million a second. */
#define XSC_WATCH_PERIOD	secs_to_jiffies(10)

static const unsigned long xsc_snapshot_queries[XSC_SNAPSHOTS] = {
	[XSC_SNAPSHOT_RDMA] = BIT(XSC_QUERY_RDMA) | BIT(XSC_QUERY_GLOBAL) |
			      BIT(XSC_QUERY_CONGESTION) | BIT(XSC_QUERY_ETH) |
			      BIT(XSC_QUERY_FLAPS),
	[XSC_SNAPSHOT_ETH] = GENMASK(XSC_QUERY_DISCARDS, XSC_QUERY_ETH),
	[XSC_SNAPSHOT_DROPS] = BIT(XSC_QUERY_ETH),
};

static struct xsc_stats *xsc_stats_of(struct xsc_device *xdev)
{
	return &xsc_function_of(xdev)->stats;
}

static int xsc_stats_submit(struct xsc_stats *stats, enum xsc_query_type type)
{
	struct xsc_function *fn = xsc_function_of(stats->xdev);
	int err;

	if (!stats->running || xsc_has_failed(&fn->xdev))
		return -ENODEV;
	err = xsc_mailbox_submit(fn->mailbox, &stats->queries[type].cmd);
	__assign_bit(type, &stats->outstanding, !err);
	return err;
}

/* After -ETIMEDOUT the query is still outstanding. */
static int xsc_stats_collect(struct xsc_stats *stats, enum xsc_query_type type,
			     unsigned long deadline)
{
	struct xsc_query *query = &stats->queries[type];
	long left = deadline - jiffies;

	if (!xsc_mailbox_wait_timeout(&query->cmd, max(left, 0)))
		return -ETIMEDOUT;
	__clear_bit(type, &stats->outstanding);
	return xsc_query_decode(query, stats->xdev, &stats->totals);
}

/* Takes the queries that succeed out of @stale. Returns those to ask again. */
static unsigned long xsc_stats_ask(struct xsc_stats *stats, unsigned long asked,
				   unsigned long *stale, unsigned long deadline)
{
	unsigned long sent = 0, again = 0;
	unsigned int type;

	for_each_set_bit(type, &asked, XSC_QUERIES) {
		/*
		 * A query from an earlier refresh is not sent again until its
		 * reply has come and been counted.
		 */
		if (test_bit(type, &stats->outstanding) &&
		    xsc_stats_collect(stats, type, jiffies) == -ETIMEDOUT)
			continue;
		if (xsc_stats_submit(stats, type))
			break;
		__set_bit(type, &sent);
	}
	for_each_set_bit(type, &sent, XSC_QUERIES) {
		int err = xsc_stats_collect(stats, type, deadline);

		__assign_bit(type, stale, err);
		__assign_bit(type, &again, err == -EAGAIN || err == -EBUSY);
	}
	return again;
}

static void xsc_stats_refresh(struct xsc_stats *stats, unsigned long queries,
			      unsigned long deadline)
{
	unsigned long stale = queries & stats->answered, again;

	again = xsc_stats_ask(stats, stale, &stale, deadline);
	xsc_stats_ask(stats, again, &stale, deadline);
	xsc_stats_add(stats->xdev, XSC_COUNTER_stats_query_errors,
		      hweight_long(stale));
}

/**
 * xsc_stats_read() - get the totals of some counters, all from one snapshot
 * @xdev: the function
 * @snapshot: the one that has the counters
 * @lifespan: how many jiffies old it may be
 * @counters: values of &enum xsc_counter
 * @count: how many
 * @values: for their totals; 0 for those that the function does not supply
 *
 * Cannot fail: if firmware does, or is slow, the totals are the last good ones
 * and stats_query_errors rises.
 */
void xsc_stats_read(struct xsc_device *xdev, enum xsc_snapshot snapshot,
		    unsigned long lifespan, const u8 *counters,
		    unsigned int count, u64 *values)
{
	unsigned long queries = xsc_snapshot_queries[snapshot];
	unsigned long deadline = jiffies + XSC_READER_WAIT;
	struct xsc_stats *stats = xsc_stats_of(xdev);

	mutex_lock(&stats->lock);
	if (get_jiffies_64() - stats->refreshed[snapshot] > lifespan) {
		if (!stats->watching)
			queries &= ~BIT(XSC_QUERY_CONGESTION);
		xsc_stats_refresh(stats, queries, deadline);
		stats->refreshed[snapshot] = get_jiffies_64();
	}
	for (unsigned int i = 0; i < XSC_SW_COUNTERS; i++)
		stats->totals.total[XSC_FIRST_SW_COUNTER + i] =
			atomic64_read(&stats->software[i]);
	for (unsigned int i = 0; i < count; i++)
		values[i] = stats->totals.total[counters[i]];
	mutex_unlock(&stats->lock);
}
EXPORT_SYMBOL_GPL(xsc_stats_read);

void xsc_stats_add(struct xsc_device *xdev, enum xsc_counter counter,
		   u64 amount)
{
	struct xsc_stats *stats = xsc_stats_of(xdev);

	atomic64_add(amount, &stats->software[counter - XSC_FIRST_SW_COUNTER]);
}
EXPORT_SYMBOL_GPL(xsc_stats_add);

bool xsc_stats_has(struct xsc_device *xdev, enum xsc_counter counter)
{
	return test_bit(counter, xsc_stats_of(xdev)->totals.supplied);
}
EXPORT_SYMBOL_GPL(xsc_stats_has);

unsigned int xsc_stats_list(struct xsc_device *xdev, enum xsc_counter_list list,
			    u8 *counters)
{
	struct xsc_stats *stats = xsc_stats_of(xdev);

	guard(mutex)(&stats->lock);
	return xsc_totals_list(&stats->totals, xdev, list, counters);
}
EXPORT_SYMBOL_GPL(xsc_stats_list);

static void xsc_stats_sample_optional(struct xsc_stats *stats)
{
	xsc_stats_refresh(stats, BIT(XSC_QUERY_CONGESTION),
			  jiffies + XSC_READER_WAIT);
	queue_delayed_work(system_dfl_wq, &stats->watch, XSC_WATCH_PERIOD);
}

static void xsc_stats_watch(struct work_struct *work)
{
	struct xsc_stats *stats = container_of(work, struct xsc_stats,
					       watch.work);

	guard(mutex)(&stats->lock);
	if (stats->watching)
		xsc_stats_sample_optional(stats);
}

/*
 * The optional counters have 32 bits, so while they are enabled they are
 * sampled often enough to see every wrap.
 */
void xsc_stats_watch_optional(struct xsc_device *xdev, bool on)
{
	struct xsc_stats *stats = xsc_stats_of(xdev);

	guard(mutex)(&stats->lock);
	if (on && !stats->watching)
		xsc_stats_sample_optional(stats);
	stats->watching = on;
}
EXPORT_SYMBOL_GPL(xsc_stats_watch_optional);

static bool xsc_stats_form_refused(const struct xsc_query *query, int err)
{
	const struct xsc_reply_header *header = query->cmd.reply;

	return err == -EOPNOTSUPP || header->status == XSC_STATUS_BAD_REPLY_LEN;
}

/* For waiting until the mailbox itself ends the command. */
static unsigned long xsc_stats_no_deadline(void)
{
	return jiffies + MAX_JIFFY_OFFSET;
}

/* Finds the newest form that firmware accepts, and takes the first reading. */
static void xsc_stats_discover(struct xsc_stats *stats,
			       enum xsc_query_type type)
{
	struct xsc_query *query = &stats->queries[type];
	unsigned int fallbacks = 0, failures = 0;
	struct xsc_device *xdev = stats->xdev;
	int err = 0;

	query->type = type;
	query->restarted = true;
	while (xsc_query_prepare(query, xdev, fallbacks)) {
		err = xsc_stats_submit(stats, type) ?:
		      xsc_stats_collect(stats, type, xsc_stats_no_deadline());
		if (!err) {
			__set_bit(type, &stats->answered);
			return;
		}
		if (xsc_stats_form_refused(query, err))
			fallbacks++;
		else if (++failures == XSC_START_ATTEMPTS)
			break;
	}

	if (err && err != -EOPNOTSUPP && err != -ENODEV)
		pci_warn(xdev->pdev,
			 "no counters from statistics command %#x: %pe\n",
			 be16_to_cpup((const __be16 *)query->request),
			 ERR_PTR(err));
}

void xsc_stats_start(struct xsc_device *xdev)
{
	struct xsc_stats *stats = xsc_stats_of(xdev);

	guard(mutex)(&stats->lock);
	stats->running = true;
	if (xdev->caps.features & XSC_FEATURE_RDMA_CM)
		bitmap_set(stats->totals.supplied, XSC_FIRST_SW_COUNTER,
			   XSC_SW_COUNTERS);
	for (unsigned int type = 0; type < XSC_QUERIES; type++)
		xsc_stats_discover(stats, type);
}

void xsc_stats_stop(struct xsc_device *xdev)
{
	struct xsc_stats *stats = xsc_stats_of(xdev);
	unsigned int type;

	guard(mutex)(&stats->lock);
	for_each_set_bit(type, &stats->outstanding, XSC_QUERIES)
		xsc_stats_collect(stats, type, xsc_stats_no_deadline());
	/* Read once more, since the coming reset may clear the counters. */
	if (stats->running && !xsc_has_failed(xdev))
		xsc_stats_refresh(stats, stats->answered,
				  xsc_stats_no_deadline());
	stats->running = false;
	stats->watching = false;
}

void xsc_stats_init(struct xsc_device *xdev)
{
	struct xsc_stats *stats = xsc_stats_of(xdev);

	stats->xdev = xdev;
	mutex_init(&stats->lock);
	INIT_DELAYED_WORK(&stats->watch, xsc_stats_watch);
	__set_bit(XSC_COUNTER_stats_query_errors, stats->totals.supplied);
}

void xsc_stats_exit(struct xsc_device *xdev)
{
	cancel_delayed_work_sync(&xsc_stats_of(xdev)->watch);
}
