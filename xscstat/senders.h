/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Who sent how much in one interval. */
#ifndef XSCSTAT_SENDERS_H
#define XSCSTAT_SENDERS_H

#include "rdma.h"

struct qp_share {
	const struct qp *qp;
	struct process owner;
	__u64 bytes;
};

/* A process or a kernel module, with its QPs that are bound */
struct sender {
	const struct qp_share *shares;
	size_t count;
	__u64 bytes;
};

struct usage_reading {
	struct json_object *counters;
	__u64 bound_bytes_before;	/* the port's qp_bytes before the QPs were listed */
	struct qps qps;
	int mode;
	double time;
};

/* Starts zeroed, but for the device. */
struct usage {
	const struct device *device;
	struct usage_reading reading;
	__u64 bytes_ahead;		/* by which qp_bytes has overtaken the function's total */
	__u64 bytes_shown;		/* the part of qp_bytes that the rows have had */

	/* Of the last interval. With an error there is nothing else. */
	int error;
	double seconds;
	__u64 sent;
	__u64 received;
	__u64 ended;			/* by bound QPs that are gone */
	__u64 unbound;
	bool late;
	bool stale;
	struct qp_share *shares;	/* the bound QPs, and then the others */
	size_t bound_count;
	size_t unbound_count;
	struct sender *senders;		/* the busiest first */
	size_t sender_count;
};

void measure_usage(struct usage *usage);

/* What would give the unbound traffic rows of its own, or NULL. The caller frees it. */
char *binding_command(const struct usage *usage);

#endif
