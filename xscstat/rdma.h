/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the RDMA core says over netlink. On failure each of these leaves errno set. */
#ifndef XSCSTAT_RDMA_H
#define XSCSTAT_RDMA_H

#include "xscstat.h"

struct qp {
	__u32 number;
	__u32 thread;			/* that made it, or 0 if it is gone or not to be seen */
	char module[TEXT_SIZE];		/* for the kernel's, in place of that */
	bool is_ud;

	char peer[TEXT_SIZE];		/* empty unless it is connected */
	__u32 peer_number;
	bool on_wire;			/* the peer is not this function, so the next three count */
	bool tagged;
	__u8 pcp;
	__u8 dscp;

	bool bound;
	__u32 set;
	__u64 bytes;			/* sent while it was bound */
};

/* The RC and UD QPs, in the order of their numbers, without those of the driver itself */
struct qps {
	struct qp *all;
	size_t count;
};

struct counter_set {
	__u32 id;
	__u32 thread;			/* 0 unless it was made for one */
	bool manual;
	__u64 bytes;
};

struct counter_sets {
	struct counter_set *all;
	size_t count;
};

/* An object of names and totals, or NULL */
struct json_object *read_counters(const char *device);

/* The caller frees the arrays, which are empty after a failure. */
bool read_qps(const char *device, struct qps *qps);
bool read_counter_sets(const char *device, struct counter_sets *sets);

/* An enum rdma_nl_counter_mode, or -1 */
int read_binding_mode(const char *device);

#endif
