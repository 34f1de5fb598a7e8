/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CASES_H
#define CASES_H

#include "ends.h"

/* More than the emulated card's queues hold */
#define DEEP		1500

#define CHECK(condition) (failures += WARN_ON(!(condition)))

/* Connected before each case. B has a window. */
extern struct end a, b;
extern unsigned int failures;

void check_completions(struct queue *queue, int count, enum ib_wc_status status);

/* costs.c */
void sample_costs(void);
void show_costs(struct seq_file *file, const char *what);
void many_writes(void);
void bare_commands(void);

/* wide.c */
void wide_requests(void);
void deep_queues_keep_their_order(void);
void deep_queues_drain(void);
void bad_key_in_a_wide_send(void);
void bad_key_in_a_wide_receive(void);
void oversized_requests_are_refused(void);

#endif
