/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One end of an RC connection between kernel callers, with a record of its completions. */
#ifndef ENDS_H
#define ENDS_H

#include <rdma/ib_verbs.h>

#define DEPTH		32
#define SLOT		64
#define WIDE		16
#define WINDOW		SZ_64K

struct request {
	struct ib_cqe cqe;
	struct ib_wc wc;
	int completions;
	int rank;		/* among the completions of its CQ */
};

struct queue {
	struct ib_cq *cq;
	atomic_t completed;
	struct request requests[DEPTH];
};

/* Request n of either queue uses slot n of the buffer. */
struct end {
	struct ib_device *device;
	struct task_struct *caller;	/* of all its verbs */
	struct ib_pd *pd;
	struct ib_qp *qp;
	struct queue send, receive;
	atomic_t events[IB_EVENT_WQ_FATAL];
	u8 (*slots)[SLOT];
	dma_addr_t dma;
	struct ib_mr *window;		/* in the caller's process: no kernel memory has an rkey */
};

/* A failed open leaves an end that close_end() accepts. */
int open_end(struct end *end, struct ib_device *device, enum ib_poll_context context,
	     const struct ib_qp_cap *cap);
int open_window(struct end *end);
void close_end(struct end *end);
int connect_ends(struct end *a, struct end *b);

void __user *window_at(const struct end *end, size_t offset);
struct ib_rdma_wr describe_send(struct end *end, const struct end *peer, int n,
				enum ib_wr_opcode opcode, int flags);
int post_send(struct end *end, const struct end *peer, int n, enum ib_wr_opcode opcode, int flags);
int post_receive(struct end *end, int n);
bool is_inside_a_verb(const struct end *end);
bool wait_completed(struct queue *queue, int count);
bool wait_event_count(struct end *end, enum ib_event_type type, int count);

#endif
