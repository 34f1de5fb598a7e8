/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Every permitted difference between the card and soft-RoCE. differences.c gives the reasons. */
#ifndef DIFFERENCES_H
#define DIFFERENCES_H

#include "trace.h"

/* What the specification leaves open */
bool has_byte_len(const struct work *work);
unsigned int fixed_wc_flags(const struct work *work);
bool bytes_are_fixed(const struct work *work, bool polled_on_both);

/* What the card promises beyond it */
bool srqs_lose_no_request(const struct trace *trace);
bool removes_old_completions(const struct trace *trace);
bool flushes_before_later_completions(const struct trace *trace, const struct cq_plan *cq);

/* Where a device reports something other than it should */
unsigned int permitted_fates(const struct trace *trace, const struct work *work);
enum ibv_wc_status corrected_status(const struct trace *trace, const struct program *program,
				    int id);
int corrected_result(const struct trace *trace, const struct program *program, int index);
bool completes_ip_headers(const struct trace *trace);
bool repeats_last_wqe(const struct trace *trace);
bool is_needless_event(const struct trace *trace, enum ibv_event_type type);

/* Where soft-RoCE has to be driven differently to give the right result */
bool has_thread_domains(const struct trace *trace);
bool srqs_use_their_own_pd(const struct trace *trace);
bool has_large_cqs(const struct trace *trace);
bool checks_every_piece_first(const struct trace *trace);
bool survives_reset(const struct trace *trace);
bool survives_destruction(const struct trace *trace);
bool fails_before_reporting(const struct trace *trace);
bool flushes_late_receives(const struct trace *trace);
bool resumes_by_itself(const struct trace *trace);
bool errors_are_solicited(const struct trace *trace);
bool batches_take_lists(const struct trace *trace);
unsigned int usable_send_flags(const struct trace *trace, const struct work *work);
unsigned int batch_inline_flag(const struct trace *trace);
bool extended_polls_exclude_each_other(const struct trace *trace);
int permitted_attempts(const struct trace *trace);

#endif
