/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What one device made of a program. It is in shared memory, and so outlives a hang or a crash. */
#ifndef TRACE_H
#define TRACE_H

#include <stdatomic.h>

#include "program.h"

/* Beyond the region, where requests that run past its end would land. */
#define MEMORY_SIZE (ARENA_SIZE + 72 * KIB)

/* Times are ticks of the trace's clock, which orders what threads do. Zero is never. */
struct outcome {
	u32 posted_at;
	u32 qp_num;
	atomic_bool completed;
	atomic_uint poll_began;
	u32 poll_ended;
	int place_in_poll;
	struct ibv_wc wc;
	int request;		/* of the SRQ, that an arrival took */
	u32 checksum;		/* of the bytes that it delivered, taken when it was polled */
};

struct trace {
	u8 memory[MEMORY_SIZE];
	bool soft;		/* the device is soft-RoCE */
	atomic_uint clock;
	atomic_uint steps_done;
	atomic_int current_step[MAX_THREADS];
	u32 moved_to_error_at[MAX_LIVES], ended_at[MAX_LIVES];
	u32 last_wqe_at[MAX_LIVES];
	atomic_uint first_discard_at[MAX_SRQS];	/* of one of its QPs, by a reset or a destroy */
	int results[MAX_STEPS];	/* an errno, a state or a type of event */
	struct outcome outcomes[MAX_WORKS];
};

/* judge.c: each explains the first fault that it finds, and returns whether there was none. */
bool obeys_rules(FILE *out, const struct program *program, const struct trace *trace);
bool traces_agree(FILE *out, const struct program *program, const struct trace *tested,
		  const struct trace *reference);

#endif
