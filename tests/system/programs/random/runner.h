/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A process that executes programs on one pair of devices, and is replaced if it hangs or dies. */
#ifndef RUNNER_H
#define RUNNER_H

#include <sys/types.h>

#include "trace.h"

#define SOFT_DEVICE "rxe0"

struct runner {
	const struct program *program;
	struct trace *trace;
	pid_t pid;
	int socket;
};

/* Zeroed memory that the processes forked later share. */
void *shared_memory(size_t size);

/* The program must be in shared memory. */
struct runner new_runner(const struct program *program, bool soft);
void start_run(struct runner *runner);
/* Explains a failure. It is a hang if no thread finishes a step for @patience seconds. */
bool finish_run(FILE *out, struct runner *runner, int patience);
void stop_runner(struct runner *runner);

#endif
