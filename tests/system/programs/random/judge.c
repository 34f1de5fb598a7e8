// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Holds one trace to the rules of ordering and completion, and compares two. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "differences.h"

[[gnu::format(printf, 4, 5)]]
static bool blame(FILE *out, const struct program *program, int id, const char *format, ...)
{
	va_list arguments;

	fprintf(out, "#%d of qp%d ", id, program->lives[program->works[id].life].qp);
	va_start(arguments, format);
	vfprintf(out, format, arguments);
	va_end(arguments);
	fprintf(out, "\n        ");
	print_work(out, program, id);
	return false;
}

static enum fate fate_of(enum ibv_wc_status status)
{
	switch (status) {
	case IBV_WC_SUCCESS:
		return SUCCEEDS;
	case IBV_WC_WR_FLUSH_ERR:
		return FLUSHED;
	case IBV_WC_RETRY_EXC_ERR:
		return TIMES_OUT;
	default:
		return FAILS;
	}
}

/* The order of two polls that overlap is unknown. */
static bool came_before(const struct outcome *a, const struct outcome *b)
{
	if (a->poll_began == b->poll_began)
		return a->place_in_poll < b->place_in_poll;
	return a->poll_ended < b->poll_began;
}

static bool completion_is_possible(FILE *out, const struct program *program,
				   const struct trace *trace, int id)
{
	const struct outcome *outcome = &trace->outcomes[id];
	const struct work *work = &program->works[id];
	enum ibv_wc_status status = outcome->wc.status;
	u32 ended_at = trace->ended_at[work->life];
	u32 last_wqe_at = trace->last_wqe_at[work->life];

	if (!(fate_of(status) & permitted_fates(trace, work)))
		return blame(out, program, id, "ended with '%s'", ibv_wc_status_str(status));
	if (status == IBV_WC_SUCCESS && !work->signalled)
		return blame(out, program, id, "gave a completion that was not asked for");
	if (outcome->wc.qp_num != outcome->qp_num)
		return blame(out, program, id, "names QP number %u, not %u", outcome->wc.qp_num,
			     outcome->qp_num);
	if (removes_old_completions(trace) && ended_at && outcome->poll_began > ended_at)
		return blame(out, program, id, "completed after its QP was reset or destroyed");
	if (is_arrival(work) && last_wqe_at && outcome->poll_began > last_wqe_at)
		return blame(out, program, id, "completed after IBV_EVENT_QP_LAST_WQE_REACHED");
	return true;
}

/* What the requests of a queue so far have shown. */
struct history {
	int last, missing;
	bool failed;
};

static bool follows_history(FILE *out, const struct program *program, const struct trace *trace,
			    int id, struct history *history)
{
	const struct outcome *outcome = &trace->outcomes[id];
	const struct work *work = &program->works[id];

	if (!outcome->completed) {
		bool silent = !work->signalled && work->fates & SUCCEEDS && !history->failed;

		if (!silent && history->missing == NONE)
			history->missing = id;
		return true;
	}
	if (history->missing != NONE)
		return blame(out, program, history->missing, "never completed, though #%d did", id);
	if (history->last != NONE && came_before(outcome, &trace->outcomes[history->last]))
		return blame(out, program, id, "completed before #%d", history->last);
	if (history->failed && outcome->wc.status != IBV_WC_WR_FLUSH_ERR)
		return blame(out, program, id, "ended with '%s' after #%d had failed",
			     ibv_wc_status_str(outcome->wc.status), history->last);
	history->last = id;
	history->failed = outcome->wc.status != IBV_WC_SUCCESS;
	return completion_is_possible(out, program, trace, id);
}

/* Otherwise a busy CQ could hold a flush back for ever. */
static bool flush_is_prompt(FILE *out, const struct program *program, const struct trace *trace,
			    int id)
{
	const struct outcome *flush = &trace->outcomes[id];
	const struct work *work = &program->works[id];
	u32 moved_at = trace->moved_to_error_at[work->life];

	if (!flush->completed || flush->wc.status != IBV_WC_WR_FLUSH_ERR ||
	    flush->posted_at > moved_at)
		return true;
	for (int other = 0; other < program->work_count; other++) {
		const struct outcome *later = &trace->outcomes[other];

		if (program->works[other].cq == work->cq && later->completed &&
		    later->posted_at > moved_at && later->wc.status != IBV_WC_WR_FLUSH_ERR &&
		    came_before(later, flush))
			return blame(out, program, id,
				     "was flushed behind #%d, which was posted after the move to ERR",
				     other);
	}
	return true;
}

/* An SRQ gives out its oldest request, but one that a discarded QP gives back may come late. */
static bool took_the_oldest(FILE *out, const struct program *program, const struct trace *trace,
			    int id)
{
	const struct outcome *arrival = &trace->outcomes[id];
	const struct work *work = &program->works[id];
	u32 discard_at = trace->first_discard_at[work->srq];

	if (discard_at && discard_at < arrival->poll_ended)
		return true;
	for (int other = 0; other < program->work_count; other++) {
		const struct outcome *earlier = &trace->outcomes[other];

		if (program->works[other].srq != work->srq || !earlier->completed ||
		    earlier->request <= arrival->request)
			continue;
		if (earlier->poll_ended < arrival->posted_at ||
		    (program->works[other].life == work->life && other < id))
			return blame(out, program, id, "took #%d, after #%d had taken #%d",
				     arrival->request, other, earlier->request);
	}
	return true;
}

bool obeys_rules(FILE *out, const struct program *program, const struct trace *trace)
{
	struct history histories[MAX_LIVES][2];

	for (int life = 0; life < program->life_count; life++)
		for (int queue = 0; queue < 2; queue++)
			histories[life][queue] = (struct history) { NONE, NONE };
	for (int id = 0; id < program->work_count; id++) {
		const struct work *work = &program->works[id];

		if (!trace->outcomes[id].posted_at || is_srq_request(work))
			continue;
		if (is_arrival(work) && !took_the_oldest(out, program, trace, id))
			return false;
		if (!follows_history(out, program, trace, id,
				     &histories[work->life][work->is_receive]))
			return false;
		if (flushes_before_later_completions(trace, &program->cqs[work->cq]) &&
		    !flush_is_prompt(out, program, trace, id))
			return false;
	}
	return true;
}

static bool completions_agree(FILE *out, const struct program *program, const struct trace *tested,
			      const struct trace *reference, int id)
{
	const struct outcome *a = &tested->outcomes[id], *b = &reference->outcomes[id];
	enum ibv_wc_status status = corrected_status(tested, program, id);
	enum ibv_wc_status wanted = corrected_status(reference, program, id);
	const struct work *work = &program->works[id];
	unsigned int flags = fixed_wc_flags(work);
	const struct {
		const char *name;
		bool defined;
		u32 got, wanted;
	} fields[] = {
		{ "opcode", true, a->wc.opcode, b->wc.opcode },
		{ "byte_len", has_byte_len(work), a->wc.byte_len, b->wc.byte_len },
		{ "wc_flags", true, a->wc.wc_flags & flags, b->wc.wc_flags & flags },
		{ "imm_data", b->wc.wc_flags & flags & IBV_WC_WITH_IMM,
		  a->wc.imm_data, b->wc.imm_data },
		{ "data with checksum", true, a->checksum, b->checksum },
	};

	/* Each has been held to the request's fates, so this is a race that went both ways. */
	if (!a->completed || !b->completed || fate_of(status) != fate_of(wanted))
		return true;
	if (status != wanted)
		return blame(out, program, id, "ended with '%s', and on soft-RoCE with '%s'",
			     ibv_wc_status_str(status), ibv_wc_status_str(wanted));
	if (status != IBV_WC_SUCCESS)
		return true;
	for_each(field, fields)
		if (field->defined && field->got != field->wanted)
			return blame(out, program, id, "has %s %#x, and on soft-RoCE %#x",
				     field->name, field->got, field->wanted);
	return true;
}

/* Never beyond the region. */
static void overlook(u8 *wanted, const u8 *got, u32 offset, u32 length)
{
	if (length > ARENA_SIZE - offset)
		length = ARENA_SIZE - offset;
	memcpy(wanted + offset, got + offset, length);
}

/* Nothing excuses a write to a piece that the request had no right to. */
static void overlook_pieces(u8 *wanted, const u8 *got, const struct work *work)
{
	for (u32 i = 0; i < work->piece_count; i++)
		if (!has_bad_piece(work) || i != work->bad_piece)
			overlook(wanted, got, work->pieces[i].offset, work->pieces[i].length);
}

static bool memories_agree(FILE *out, const struct program *program, const struct trace *tested,
			   const struct trace *reference)
{
	static u8 wanted[MEMORY_SIZE];
	const u8 *got = tested->memory;
	u32 offset = 0;

	memcpy(wanted, reference->memory, MEMORY_SIZE);
	for (int id = 0; id < program->work_count; id++) {
		const struct work *work = &program->works[id];
		bool polled = tested->outcomes[id].completed && reference->outcomes[id].completed;

		if (bytes_are_fixed(work, polled))
			continue;
		if (is_write(work) || is_atomic(work))
			overlook(wanted, got, work->remote, work->length);
		if (work->is_receive || fetches(work))
			overlook_pieces(wanted, got, work);
	}
	if (!memcmp(got, wanted, MEMORY_SIZE))
		return true;
	while (got[offset] == wanted[offset])
		offset++;
	fprintf(out, "the byte at %#x ends as %#x, and on soft-RoCE as %#x\n", offset, got[offset],
		wanted[offset]);
	return false;
}

bool traces_agree(FILE *out, const struct program *program, const struct trace *tested,
		  const struct trace *reference)
{
	for (int i = 0; i < program->step_count; i++) {
		int got = corrected_result(tested, program, i);
		int wanted = corrected_result(reference, program, i);

		if (got != wanted) {
			fprintf(out, "a step gave %d, and on soft-RoCE %d\n", got, wanted);
			print_step(out, program, i);
			return false;
		}
	}
	for (int id = 0; id < program->work_count; id++)
		if (!completions_agree(out, program, tested, reference, id))
			return false;
	return memories_agree(out, program, tested, reference);
}
