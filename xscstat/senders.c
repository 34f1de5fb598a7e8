// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Divides a function's traffic among the owners of its QPs. */
#include <err.h>
#include <errno.h>
#include <rdma/rdma_netlink.h>
#include <stdlib.h>
#include <string.h>

#include "senders.h"

#define ORDER(left, right)	(((left) > (right)) - ((left) < (right)))

static void drop_reading(struct usage_reading *reading)
{
	json_object_put(reading->counters);
	free(reading->qps.all);
	*reading = (struct usage_reading){};
}

/* Returns an error number. */
static int take_usage_reading(const char *device, struct usage_reading *reading)
{
	struct json_object *before = read_counters(device);
	bool supported = has_counter(before, "qp_bytes");

	if (!before)
		return errno;
	reading->bound_bytes_before = value_of(before, "qp_bytes");
	json_object_put(before);
	if (!supported)
		return EOPNOTSUPP;

	reading->mode = read_binding_mode(device);
	if (!read_qps(device, &reading->qps))
		return errno;
	reading->counters = read_counters(device);
	reading->time = now();
	return reading->counters ? 0 : errno;
}

static int by_number(const void *left, const void *right)
{
	return ORDER(((const struct qp *)left)->number, ((const struct qp *)right)->number);
}

/* The card soon gives a freed number to another QP. */
static __u64 rise_of_qp(const struct qps *earlier, const struct qp *qp)
{
	const struct qp *same = NULL;

	if (earlier->count)
		same = bsearch(qp, earlier->all, earlier->count, sizeof(*qp), by_number);
	if (!same || (qp->thread && same->thread != qp->thread) || same->bytes > qp->bytes)
		return qp->bytes;
	return qp->bytes - same->bytes;
}

static int compare_owners(const struct qp_share *left, const struct qp_share *right)
{
	return ORDER(right->qp->bound, left->qp->bound) ?:
	       ORDER(left->owner.pid, right->owner.pid) ?:
	       strcmp(left->qp->module, right->qp->module);
}

static int by_owner_then_bytes(const void *a, const void *b)
{
	const struct qp_share *left = a, *right = b;

	return compare_owners(left, right) ?: ORDER(right->bytes, left->bytes) ?:
	       by_number(left->qp, right->qp);
}

static int by_bytes(const void *a, const void *b)
{
	const struct sender *left = a, *right = b;

	return ORDER(right->bytes, left->bytes) ?: compare_owners(left->shares, right->shares);
}

static int by_thread(const void *a, const void *b)
{
	return ORDER(((const struct qp_share *)a)->qp->thread,
		     ((const struct qp_share *)b)->qp->thread);
}

static void list_shares(struct usage *usage, const struct qps *earlier)
{
	const struct qps *qps = &usage->reading.qps;
	struct qp_share *shares = allocate(qps->count * sizeof(*shares));

	for (size_t i = 0; i < qps->count; i++) {
		shares[i].qp = &qps->all[i];
		shares[i].bytes = rise_of_qp(earlier, &qps->all[i]);
		usage->bound_count += qps->all[i].bound;
	}
	usage->unbound_count = qps->count - usage->bound_count;

	/* So that /proc is read once for each thread */
	qsort(shares, qps->count, sizeof(*shares), by_thread);
	for (size_t i = 0; i < qps->count; i++)
		shares[i].owner = i && !by_thread(&shares[i - 1], &shares[i]) ?
				  shares[i - 1].owner : process_of(shares[i].qp->thread);
	qsort(shares, qps->count, sizeof(*shares), by_owner_then_bytes);
	usage->shares = shares;
}

/* Returns their bytes. */
static __u64 list_senders(struct usage *usage)
{
	__u64 bytes = 0;

	for (size_t i = 0; i < usage->bound_count; i++) {
		const struct qp_share *share = &usage->shares[i];

		if (!i || compare_owners(share - 1, share))
			APPEND(usage->senders, usage->sender_count,
			       (struct sender){ .shares = share });
		usage->senders[usage->sender_count - 1].count++;
		usage->senders[usage->sender_count - 1].bytes += share->bytes;
		bytes += share->bytes;
	}
	if (usage->sender_count)
		qsort(usage->senders, usage->sender_count, sizeof(*usage->senders), by_bytes);
	return bytes;
}

static __u64 excess(__u64 amount, __u64 part)
{
	return amount > part ? amount - part : 0;
}

/*
 * What the bound QPs did not send. They are sampled a moment before the function is, so in one
 * interval they lag and in the next they catch up. That must not pass for another sender.
 */
static __u64 unbound_bytes(struct usage *usage, __u64 bound)
{
	__u64 explained = bound + usage->bytes_ahead;

	usage->bytes_ahead = excess(explained, usage->sent);
	if (usage->bytes_ahead > bound / 4)
		usage->bytes_ahead = bound / 4;
	if (!usage->unbound_count && usage->reading.mode == RDMA_COUNTER_MODE_AUTO)
		return 0;
	return excess(usage->sent, explained);
}

static void divide_traffic(struct usage *usage, const struct usage_reading *earlier)
{
	struct json_object *before = earlier->counters, *after = usage->reading.counters;

	usage->seconds = usage->reading.time - earlier->time;
	usage->sent = rise_of(before, after, "rdma_tx_payload_bytes");
	usage->received = rise_of(before, after, "rdma_rx_payload_bytes");
	usage->late = rise_of(before, after, "qp_late_samples");
	usage->stale = rise_of(before, after, "stats_query_errors");

	list_shares(usage, &earlier->qps);
	if (before == after)
		usage->bytes_shown = value_of(after, "qp_bytes");
	usage->bytes_shown += list_senders(usage);
	usage->ended = excess(usage->reading.bound_bytes_before, usage->bytes_shown);
	usage->bytes_shown += usage->ended;
	usage->unbound = unbound_bytes(usage, rise_of(before, after, "qp_bytes"));
}

void measure_usage(struct usage *usage)
{
	struct usage_reading earlier = usage->reading;

	free(usage->shares);
	free(usage->senders);
	*usage = (struct usage){
		.device = usage->device,
		.bytes_ahead = usage->bytes_ahead,
		.bytes_shown = usage->bytes_shown,
	};
	usage->error = take_usage_reading(usage->device->name, &usage->reading);
	if (usage->error)
		drop_reading(&usage->reading);
	else
		divide_traffic(usage, earlier.counters ? &earlier : &usage->reading);
	drop_reading(&earlier);
}

/* The core binds either every new QP by itself, or none but those that it is told to. */
char *binding_command(const struct usage *usage)
{
	const struct qp_share *unbound = usage->shares + usage->bound_count;
	const char *name = usage->device->name;
	char *command;
	size_t size;
	FILE *text;

	if (!usage->unbound_count)
		return usage->reading.mode != RDMA_COUNTER_MODE_NONE ? NULL :
		       format("rdma statistic qp set link %s/1 auto pid on", name);

	text = open_memstream(&command, &size);
	if (!text)
		err(EXIT_FAILURE, NULL);
	if (usage->reading.mode == RDMA_COUNTER_MODE_AUTO)
		fprintf(text, "rdma statistic qp set link %s/1 auto off; ", name);
	fprintf(text, "for n in");
	for (size_t i = 0; i < usage->unbound_count; i++)
		fprintf(text, " %u", unbound[i].qp->number);
	fprintf(text, "; do rdma statistic qp bind link %s/1 lqpn $n; done", name);
	if (fclose(text))
		err(EXIT_FAILURE, NULL);
	return command;
}
