// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Every permitted difference between the card and soft-RoCE, with its reason. Nothing else asks
 * which device it is dealing with.
 *
 * The generator avoids some more:
 *
 * - The card sends an empty READ as a WRITE, so a peer with no resources for READs serves it.
 * - With a max_rd_atomic of 0, soft-RoCE holds a READ for ever, and the card sends it.
 * - Soft-RoCE cannot leave SQD with an empty queue that has wrapped: it never ends the drain.
 * - After a bad datagram, the card's QP is in SQE, and soft-RoCE's in ERR.
 * - The card fails a datagram that is longer than the MTU, and soft-RoCE drops it in silence.
 */
#include "differences.h"

/*
 * What the specification leaves open. Besides these:
 *
 * - Capacities may exceed what was asked, so a queue is filled to what its creation returned.
 * - Only wr_id, status and qp_num mean anything in a failed completion.
 * - Completions of different queues come in any order, and so QPs take an SRQ's requests in any.
 * - A request that races with a failure may end in any of its fates.
 * - A completion that was there before an arming may end it, or not.
 * - An asynchronous event that nobody waited for may be lost to a reset or a destruction.
 */

/* It is undefined for a SEND or a WRITE. */
bool has_byte_len(const struct work *work)
{
	return work->is_receive || fetches(work);
}

/* IBV_WC_GRH is for datagrams, and an immediate for receives. Soft-RoCE sets both more widely. */
unsigned int fixed_wc_flags(const struct work *work)
{
	return work->is_receive ? ~IBV_WC_GRH : ~IBV_WC_WITH_IMM;
}

bool bytes_are_fixed(const struct work *work, bool polled_on_both)
{
	/* A buffer is undefined until its completion is polled, and the card copies this late. */
	if (work->is_receive && work->piece_count > 1 && !polled_on_both)
		return false;
	/* Only a poll clears the GRH, which has each device's own addresses. */
	if (work->is_receive && work->datagram && work->partner != NONE && !polled_on_both)
		return false;
	/* The card splits this, and the pieces that are within the region get through. */
	if (work->fault == PAST_REMOTE_END && work->piece_count > 1)
		return false;
	/* A request that is cut short may have moved any part of its data. */
	return !work->bytes_open && !work->before_local_fault;
}

/* Where the card departs from the specification, and no driver can help it */

/*
 * It acknowledges a message to an SRQ before the provider looks at the request. If that is bad or
 * too short, the receiver must fail, but the generator lets the sender succeed.
 */

/*
 * It cannot be given a max_dest_rd_atomic of 0, so the QP loses its rights instead, as on mlx5. The
 * NAK is then the card's choice, and may be an access error in place of an invalid request.
 */
static enum ibv_wc_status corrected_card_status(const struct work *work, enum ibv_wc_status status)
{
	if (work->fault == NO_READ_RESOURCES && status == IBV_WC_REM_ACCESS_ERR)
		return IBV_WC_REM_INV_REQ_ERR;
	return status;
}

/* What the card promises beyond the specification, and is held to */

/* Soft-RoCE loses the request that a QP had begun to fill when it failed or was reset. */
bool srqs_lose_no_request(const struct trace *trace)
{
	return !trace->soft;
}

/* Soft-RoCE leaves a QP's completions in the CQ when the QP is reset or destroyed. */
bool removes_old_completions(const struct trace *trace)
{
	return !trace->soft;
}

/*
 * Soft-RoCE flushes from a work queue, some time after the move to ERR has returned. The card's
 * promise is only for a CQ whose queues all go straight to the card.
 */
bool flushes_before_later_completions(const struct trace *trace, const struct cq_plan *cq)
{
	return !trace->soft && !cq->assisted;
}

/* Where soft-RoCE reports something other than it should */

static bool fails_before_sending(const struct work *work)
{
	return is_local(work->fault) && !fetches(work);
}

/* When it cannot read a message, it flushes the whole queue: that request and earlier ones too. */
unsigned int permitted_fates(const struct trace *trace, const struct work *work)
{
	if (trace->soft && (work->before_local_fault || fails_before_sending(work)))
		return work->fates | FLUSHED;
	return work->fates;
}

enum ibv_wc_status corrected_status(const struct trace *trace, const struct program *program,
				    int id)
{
	enum ibv_wc_status status = trace->outcomes[id].wc.status;
	const struct work *work = &program->works[id];
	enum fault fault = work->fault;

	if (!trace->soft)
		return corrected_card_status(work, status);
	if (status == IBV_WC_WR_FLUSH_ERR && work->fates == FAILS && fails_before_sending(work))
		return IBV_WC_LOC_PROT_ERR;

	/* It takes any trouble with a receive's buffer for a malformed request. */
	if (work->is_receive && work->partner != NONE)
		fault = program->works[work->partner].fault;
	if (status == IBV_WC_LOC_QP_OP_ERR && work->is_receive)
		return fault == SHORT_RECEIVE ? IBV_WC_LOC_LEN_ERR : IBV_WC_LOC_PROT_ERR;
	if (status == IBV_WC_REM_OP_ERR && fault == SHORT_RECEIVE)
		return IBV_WC_REM_INV_REQ_ERR;
	return status;
}

/* It refuses any batch with ENOSPC, where its lists give ENOMEM or EINVAL. */
int corrected_result(const struct trace *trace, const struct program *program, int index)
{
	const struct step *step = &program->steps[index];

	if (!trace->soft || step->kind != POST || trace->results[index] != ENOSPC)
		return trace->results[index];
	for (int i = 0; i < step->count; i++)
		if (program->works[step->work + i].refusal == QUEUE_FULL)
			return ENOMEM;
	return EINVAL;
}

/* A datagram that it loops back never passes the code that sets the length and the checksum. */
bool completes_ip_headers(const struct trace *trace)
{
	return !trace->soft;
}

/* It raises IBV_EVENT_QP_LAST_WQE_REACHED whenever a failed QP's task runs. */
bool repeats_last_wqe(const struct trace *trace)
{
	return trace->soft;
}

/* It announces a drained queue although nobody asked it to. */
bool is_needless_event(const struct trace *trace, enum ibv_event_type type)
{
	return trace->soft && type == IBV_EVENT_SQ_DRAINED;
}

/* Where soft-RoCE has to be driven differently to give the right result */

/* They only spare locks, so its QPs use the plain PD and its CQs are never single-threaded. */
bool has_thread_domains(const struct trace *trace)
{
	return !trace->soft;
}

/* It checks the keys of an SRQ's request against the QP's PD, so its SRQs are in that one. */
bool srqs_use_their_own_pd(const struct trace *trace)
{
	return !trace->soft;
}

/* Its CQs end at 32,767 entries, so they get only what the program needs, and no ballast. */
bool has_large_cqs(const struct trace *trace)
{
	return !trace->soft;
}

/*
 * It finds a bad piece only when it gets there, and has moved the earlier ones by then. The card
 * must send nothing, so on soft-RoCE the earlier pieces get bad keys too.
 */
bool checks_every_piece_first(const struct trace *trace)
{
	return !trace->soft;
}

/*
 * Its reset keeps the requester's place in the queue and the state of an unfinished READ, which
 * corrupt the next connection. A new QP stands in for one that has been reset.
 */
bool survives_reset(const struct trace *trace)
{
	return !trace->soft;
}

/*
 * It frees a QP while the peer's task is still handing it a packet, and KASAN reports that. So its
 * QPs are only reset, which stops their tasks, and are destroyed together when the program ends.
 */
bool survives_destruction(const struct trace *trace)
{
	return !trace->soft;
}

/* It enters ERR a moment after the completion or the event, so the program waits for that too. */
bool fails_before_reporting(const struct trace *trace)
{
	return !trace->soft;
}

/* Its kernel does not hear of receives posted in ERR, so the QP is moved to ERR once more. */
bool flushes_late_receives(const struct trace *trace)
{
	return !trace->soft;
}

/* Back in RTS it waits for a doorbell, which a refused post rings. */
bool resumes_by_itself(const struct trace *trace)
{
	return !trace->soft;
}

/* An error does not end its solicited arming. Where one has to, it is armed for everything. */
bool errors_are_solicited(const struct trace *trace)
{
	return !trace->soft;
}

/* Its ibv_wr_set_*_list() add up the lengths wrongly, so such a batch is posted as a list. */
bool batches_take_lists(const struct trace *trace)
{
	return !trace->soft;
}

/*
 * When it retries a fenced request, it waits for the READs behind that one too, for ever. It gets
 * only the fences that the data depends on, and those are never behind a retry.
 */
unsigned int usable_send_flags(const struct trace *trace, const struct work *work)
{
	return trace->soft && !work->needs_fence ? work->flags & ~IBV_SEND_FENCE : work->flags;
}

/* Its ibv_wr_set_inline_data() leaves this flag to the caller. */
unsigned int batch_inline_flag(const struct trace *trace)
{
	return trace->soft ? IBV_SEND_INLINE : 0;
}

/* Its ibv_next_poll() unlocks the CQ when it finds no more, so the program brings its own lock. */
bool extended_polls_exclude_each_other(const struct trace *trace)
{
	return !trace->soft;
}

/*
 * Its tasks check a QP's state and then act on it unlocked, so on rare occasions they run a request
 * that was posted after the move to ERR. Its run is repeated before it counts. The card's never is.
 */
int permitted_attempts(const struct trace *trace)
{
	return trace->soft ? 3 : 1;
}
