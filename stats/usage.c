// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The card's count of a QP's bytes has 32 bits, so a work item samples the bound QPs and
 * adds up the rises. The core holds a set's lock around each of its calls, and readers of
 * the port take that lock too, so none of those calls waits for firmware.
 */
#include <linux/inet.h>

#include "xsc_ib.h"

#define XSC_FASTEST_LINK	400000	/* Mb/s */

/* Enough that one sample may fail with no wrap missed. */
#define XSC_SAMPLES_PER_WRAP	3

struct xsc_counter_set {
	struct rdma_counter core;
	u64 bytes;
};

static struct xsc_usage *usage_of(struct xsc_qp *qp)
{
	return &to_xsc_dev(qp->ibqp.device)->usage;
}

/*
 * The least time in which a count can wrap. It may cover both directions of the link,
 * and traffic that stays in the card has only PCIe to limit it.
 */
static s64 wrap_time_us(struct xsc_ib_dev *dev)
{
	struct xsc_link link;

	xsc_get_link(dev->xdev, &link);
	return div_u64(BIT_ULL(32) * BITS_PER_BYTE,
		       max(2 * (link.speed ?: XSC_FASTEST_LINK), dev->usage.pcie_speed));
}

static unsigned long sampling_period(struct xsc_ib_dev *dev)
{
	return usecs_to_jiffies(div_u64(wrap_time_us(dev), XSC_SAMPLES_PER_WRAP));
}

static void add_qp_bytes(struct xsc_qp *qp, u32 bytes)
{
	struct xsc_counter_set *set = xa_load(&usage_of(qp)->sets, qp->usage.set);

	if (set)
		set->bytes += bytes;
	qp->usage.bytes += bytes;
	xsc_stats_add(xsc_card(qp->ibqp.device), XSC_COUNTER_qp_bytes, bytes);
}

static bool qp_is_sampled(const struct xsc_qp *qp)
{
	return qp->usage.running && qp->usage.set;
}

static void start_sampling(struct xsc_qp *qp)
{
	struct xsc_ib_dev *dev = to_xsc_dev(qp->ibqp.device);

	list_add_tail(&qp->usage.node, &dev->usage.sampled);
	queue_delayed_work(dev->wq, &dev->usage.work, sampling_period(dev));
}

static void end_sampling(struct xsc_qp *qp)
{
	list_del(&qp->usage.node);
	qp->usage.has_reading = false;
	if (!qp->ibqp.counter)
		qp->usage.set = 0;
}

/* A torn read or a blank reply would pass for a wrap, and add gigabytes. */
static bool any_count_fell(struct xsc_usage *usage, u32 qps)
{
	for (u32 i = 0; i < qps; i++) {
		const struct xsc_qp_usage *own = &usage->batch[i]->usage;
		u32 count = usage->query.counts[i];

		if (!own->has_reading)
			continue;
		if (count - own->reading > S32_MAX || (own->reading && !count))
			return true;
	}
	return false;
}

static void record_sample(struct xsc_ib_dev *dev, struct xsc_qp *qp, u32 count, ktime_t asked_at,
			  ktime_t wrap_possible_before)
{
	struct xsc_qp_usage *own = &qp->usage;

	if (own->has_reading) {
		add_qp_bytes(qp, count - own->reading);
		if (ktime_before(own->asked_at, wrap_possible_before))
			xsc_stats_count(dev->xdev, XSC_COUNTER_qp_late_samples);
	}
	own->has_reading = true;
	own->reading = count;
	own->asked_at = asked_at;
}

static void sample_batch(struct xsc_ib_dev *dev, u32 qps)
{
	struct xsc_usage *usage = &dev->usage;
	ktime_t asked_at = ktime_get(), horizon;
	int err;

	lockdep_assert_held(&usage->mutex);
	scoped_guard(spinlock, &usage->sets.xa_lock) {
		for (u32 i = 0; i < qps; i++) {
			usage->query.qpns[i] = usage->batch[i]->queues.qpn;
			usage->batch[i]->usage.leaving = !usage->batch[i]->ibqp.counter;
		}
	}
	err = xsc_query_byte_counts(dev->xdev, &usage->query, qps);
	if (err || any_count_fell(usage, qps))
		err = xsc_query_byte_counts(dev->xdev, &usage->query, qps);
	if (err && err != -ENODEV)
		xsc_stats_count(dev->xdev, XSC_COUNTER_stats_query_errors);
	horizon = ktime_sub_us(ktime_get(), wrap_time_us(dev));

	guard(spinlock)(&usage->sets.xa_lock);
	for (u32 i = 0; i < qps; i++) {
		struct xsc_qp *qp = usage->batch[i];

		if (!err)
			record_sample(dev, qp, usage->query.counts[i], asked_at, horizon);
		if (qp->usage.leaving && !qp->ibqp.counter)
			end_sampling(qp);
	}
}

/* Takes up to @most QPs from the head of the list, and moves them to its tail. */
static u32 next_sample_batch(struct xsc_usage *usage, size_t most)
{
	struct xsc_qp *qp;
	u32 qps = 0;

	guard(spinlock)(&usage->sets.xa_lock);
	list_for_each_entry(qp, &usage->sampled, usage.node) {
		usage->batch[qps++] = qp;
		if (qps == min(most, XSC_BYTE_COUNTS))
			break;
	}
	for (u32 i = 0; i < qps; i++)
		list_move_tail(&usage->batch[i]->usage.node, &usage->sampled);
	return qps;
}

static void sampling_work(struct work_struct *work)
{
	struct xsc_ib_dev *dev = container_of(work, struct xsc_ib_dev, usage.work.work);
	unsigned long start = jiffies, period = sampling_period(dev), busy;
	struct xsc_usage *usage = &dev->usage;
	size_t left;

	scoped_guard(spinlock, &usage->sets.xa_lock) {
		left = list_count_nodes(&usage->sampled);
		usage->sample_now = false;
	}
	while (left) {
		u32 qps;

		guard(mutex)(&usage->mutex);
		qps = next_sample_batch(usage, left);
		if (!qps)
			break;
		sample_batch(dev, qps);
		left -= qps;
	}

	/* Rest as long as the round took, so that sampling uses at most half of firmware. */
	busy = jiffies - start;
	guard(spinlock)(&usage->sets.xa_lock);
	if (!list_empty(&usage->sampled))
		mod_delayed_work(dev->wq, &usage->work,
				 usage->sample_now ? 0 : max(period, 2 * busy) - busy);
}

static void sample_one_qp(struct xsc_qp *qp)
{
	struct xsc_ib_dev *dev = to_xsc_dev(qp->ibqp.device);

	guard(mutex)(&dev->usage.mutex);
	scoped_guard(spinlock, &dev->usage.sets.xa_lock)
		if (!qp_is_sampled(qp))
			return;
	dev->usage.batch[0] = qp;
	sample_batch(dev, 1);
}

/* Nothing says whether the card clears a count in RESET, so each run has its own first reading. */
void xsc_ib_start_usage(struct xsc_qp *qp)
{
	scoped_guard(spinlock, &usage_of(qp)->sets.xa_lock) {
		qp->usage.running = true;
		if (!qp_is_sampled(qp))
			return;
		start_sampling(qp);
	}
	sample_one_qp(qp);
}

void xsc_ib_stop_usage(struct xsc_qp *qp)
{
	struct xsc_usage *usage = usage_of(qp);

	scoped_guard(spinlock, &usage->sets.xa_lock) {
		if (!qp_is_sampled(qp)) {
			qp->usage.running = false;
			return;
		}
	}
	sample_one_qp(qp);

	guard(mutex)(&usage->mutex);
	guard(spinlock)(&usage->sets.xa_lock);
	if (qp_is_sampled(qp))
		end_sampling(qp);
	qp->usage.running = false;
}

/* A UD QP is not the card's, so the driver counts what it sends. */
void xsc_ib_count_datagram(struct xsc_qp *qp, u32 bytes)
{
	if (!READ_ONCE(qp->ibqp.counter))
		return;

	guard(spinlock)(&usage_of(qp)->sets.xa_lock);
	add_qp_bytes(qp, bytes);
}

/* An operator's binding starts and ends with a sample, which should not wait for its turn. */
static void sample_now_if_manual(struct rdma_counter *counter)
{
	struct xsc_ib_dev *dev = to_xsc_dev(counter->device);

	if (counter->mode.mode != RDMA_COUNTER_MODE_MANUAL)
		return;
	dev->usage.sample_now = true;
	mod_delayed_work(dev->wq, &dev->usage.work, 0);
}

static int xsc_ib_counter_bind_qp(struct rdma_counter *counter, struct ib_qp *ibqp, u32 port)
{
	struct xsc_qp *qp = to_xsc_qp(ibqp);
	struct xsc_usage *usage = usage_of(qp);
	bool was_sampled;
	int err;

	if (ibqp->qp_type != IB_QPT_RC && ibqp->qp_type != IB_QPT_UD)
		return -EOPNOTSUPP;

	/* Ids are cyclic, so that a QP's last sample cannot be added to a later set. */
	if (!counter->id) {
		err = xa_alloc_cyclic(&usage->sets, &counter->id,
				      container_of(counter, struct xsc_counter_set, core),
				      xa_limit_31b, &usage->next_set, GFP_KERNEL);
		if (err < 0)
			return err;
	}

	guard(spinlock)(&usage->sets.xa_lock);
	if (ibqp->counter) {
		/* Another binding came first. The core frees a new set with no call to us. */
		if (!counter->res.valid)
			__xa_erase(&usage->sets, counter->id);
		return -EINVAL;
	}
	was_sampled = qp_is_sampled(qp);
	WRITE_ONCE(ibqp->counter, counter);
	qp->usage.set = counter->id;
	if (qp_is_sampled(qp) && !was_sampled)
		start_sampling(qp);
	sample_now_if_manual(counter);
	return 0;
}

static int xsc_ib_counter_unbind_qp(struct ib_qp *ibqp, u32 port)
{
	struct xsc_qp *qp = to_xsc_qp(ibqp);

	guard(spinlock)(&usage_of(qp)->sets.xa_lock);
	if (!ibqp->counter)
		return -EINVAL;
	sample_now_if_manual(ibqp->counter);
	WRITE_ONCE(ibqp->counter, NULL);
	if (!qp->usage.running)
		qp->usage.set = 0;
	return 0;
}

/* The core calls this unconditionally, and has zeroed the set. */
static void xsc_ib_counter_init(struct rdma_counter *counter)
{
}

static int xsc_ib_counter_dealloc(struct rdma_counter *counter)
{
	xa_erase(&to_xsc_dev(counter->device)->usage.sets, counter->id);
	return 0;
}

/* The core assumes that a set has the port's layout, so use that and hide all but qp_bytes. */
static struct rdma_hw_stats *xsc_ib_counter_alloc_stats(struct rdma_counter *counter)
{
	struct xsc_ib_counters *port = &to_xsc_dev(counter->device)->counters;
	struct rdma_hw_stats *stats = rdma_alloc_hw_stats_struct(port->descs, port->count, 0);

	if (stats) {
		bitmap_fill(stats->is_disabled, port->count);
		__clear_bit(port->qp_bytes, stats->is_disabled);
	}
	return stats;
}

/*
 * The core would add each set to the port's values, and move a set that ends into a history.
 * A reader can catch a set in both, and a reset loses the history: either makes the port's
 * total step back. So the function keeps that total, and the core must add nothing to it. It
 * still shows a set that returns an error, but leaves it out of the sum.
 */
static int xsc_ib_counter_update_stats(struct rdma_counter *counter)
{
	struct xsc_counter_set *set = container_of(counter, struct xsc_counter_set, core);
	struct xsc_ib_dev *dev = to_xsc_dev(counter->device);

	guard(spinlock)(&dev->usage.sets.xa_lock);
	counter->stats->value[dev->counters.qp_bytes] = kref_read(&counter->kref) ? set->bytes : 0;
	return -EALREADY;
}

static const struct ib_device_ops xsc_ib_usage_ops = {
	.counter_alloc_stats = xsc_ib_counter_alloc_stats,
	.counter_bind_qp = xsc_ib_counter_bind_qp,
	.counter_dealloc = xsc_ib_counter_dealloc,
	.counter_init = xsc_ib_counter_init,
	.counter_unbind_qp = xsc_ib_counter_unbind_qp,
	.counter_update_stats = xsc_ib_counter_update_stats,

	INIT_RDMA_OBJ_SIZE(rdma_counter, xsc_counter_set, core),
};

static int put_qp_path(struct sk_buff *msg, struct xsc_qp *qp)
{
	const struct xsc_qp_context *context = &qp->context;
	char peer[INET6_ADDRSTRLEN];
	int err;

	guard(mutex)(&qp->mutex);
	if (qp->ibqp.qp_type != IB_QPT_RC || !context->connected)
		return 0;

	snprintf(peer, sizeof(peer), context->ipv6 ? "%pI6c" : "%pI4", context->dip);
	err = rdma_nl_put_driver_string(msg, "peer", peer);
	if (err || context->loopback)
		return err;
	err = rdma_nl_put_driver_u32(msg, "dscp", context->dscp);
	if (err || !context->tagged)
		return err;
	return rdma_nl_put_driver_u32(msg, "pcp", context->priority);
}

/* For "rdma -dd resource show qp": whom a QP talks to, and how much. */
int xsc_ib_put_qp_usage(struct sk_buff *msg, struct xsc_qp *qp)
{
	int err = put_qp_path(msg, qp);

	guard(spinlock)(&usage_of(qp)->sets.xa_lock);
	if (!err && qp->ibqp.counter)
		err = rdma_nl_put_driver_u32(msg, "cntn", qp->usage.set);
	if (err || (!qp->ibqp.counter && !qp->usage.bytes))
		return err;
	return rdma_nl_put_driver_u64(msg, "qp_bytes", qp->usage.bytes);
}

void xsc_ib_init_usage(struct xsc_ib_dev *dev)
{
	struct xsc_usage *usage = &dev->usage;

	mutex_init(&usage->mutex);
	xa_init_flags(&usage->sets, XA_FLAGS_ALLOC1);
	INIT_LIST_HEAD(&usage->sampled);
	INIT_DELAYED_WORK(&usage->work, sampling_work);
	usage->pcie_speed = pcie_bandwidth_available(dev->xdev->pdev, NULL, NULL, NULL);

	/* No feature bit announces the command. Firmware that has it may refuse an empty list. */
	usage->supported = xsc_query_byte_counts(dev->xdev, &usage->query, 0) != -EOPNOTSUPP;
	if (usage->supported)
		ib_set_device_ops(&dev->ibdev, &xsc_ib_usage_ops);
}

void xsc_ib_exit_usage(struct xsc_ib_dev *dev)
{
	disable_delayed_work_sync(&dev->usage.work);
	xa_destroy(&dev->usage.sets);
}
