// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The sending half of a reliable connection, with go-back-N retransmission. */

#include "queues.h"

#define ACK_INTERVAL		16
#define RNR_FOREVER		7
/*
 * A timeout takes several silent ticks, with a turn for everyone else between
 * them. A host that stalls for a while therefore causes none.
 */
#define TICKS_PER_TIMEOUT	4
#define MAX_BACKOFF		4

static struct wqe *cached(struct qp *qp, u32 index)
{
	return &qp->req.cache[index % CACHED_WQES];
}

static bool awaits_response(const struct wqe *wqe)
{
	return wqe->operation >= OP_READ;
}

static void fail(struct qp *qp, enum wqe_error error)
{
	wqe_complete(qp, cached(qp, qp->sq.completed), error);
	qp_enter(qp, QP_ERR);
}

static void start_tick(struct qp *qp)
{
	const struct xsc_model *fn = qp->object.owner;
	u64 timeout = fn->set->ack_timeout_ms * MS << min(qp->req.retries, MAX_BACKOFF);

	qp->req.tick_at = fn->port->now + timeout / TICKS_PER_TIMEOUT;
	qp_wake_at(qp, qp->req.tick_at);
}

static void restart_timer(struct qp *qp)
{
	qp->req.silent_ticks = 0;
	start_tick(qp);
}

static void go_back(struct qp *qp)
{
	qp->req.sending = qp->sq.completed;
	qp->req.send_psn = qp->req.unacked_psn;
	qp_wake(qp);
}

/* Completes, in order, the WQEs that have been acknowledged or have failed. */
static void retire(struct qp *qp)
{
	struct requester *r = &qp->req;

	while (qp->sq.completed != r->fetched) {
		const struct wqe *wqe = cached(qp, qp->sq.completed);

		if (wqe->error) {
			fail(qp, wqe->error);
			return;
		}
		if (psn_diff(r->unacked_psn, wqe->first_psn + wqe->packets) < 0)
			return;
		r->reads -= awaits_response(wqe);
		wqe_complete(qp, wqe, WQE_OK);
	}
}

static void make_progress(struct qp *qp, u32 unacked_psn)
{
	struct requester *r = &qp->req;

	r->unacked_psn = unacked_psn;
	r->retries = 0;
	r->rnr_retries = 0;
	r->went_back = false;
	restart_timer(qp);
	qp_wake(qp);
	retire(qp);
	if (qp->state != QP_ERR && psn_diff(unacked_psn, r->send_psn) > 0)
		go_back(qp);
}

static void retry(struct qp *qp)
{
	struct requester *r = &qp->req;

	if (r->retries == r->retry_limit) {
		fail(qp, ERR_RETRIES);
		return;
	}
	r->retries++;
	r->went_back = true;
	restart_timer(qp);
	go_back(qp);
}

/* What was already on its way shows the same loss again, and is no reason to go back twice. */
static void recover(struct qp *qp, enum counter cause)
{
	count(qp->object.owner, cause, 1);
	if (!qp->req.went_back)
		retry(qp);
}

/* Takes everything before @psn as done. False if the QP has failed, or a response is missing. */
static bool acknowledge(struct qp *qp, u32 psn)
{
	while (qp->state != QP_ERR && psn_diff(psn, qp->req.unacked_psn) > 0) {
		const struct wqe *wqe = cached(qp, qp->sq.completed);
		u32 end = psn_add(wqe->first_psn, wqe->packets);

		if (awaits_response(wqe)) {
			recover(qp, IMPLIED_NAK_SEQ_ERR);
			return false;
		}
		make_progress(qp, psn_diff(psn, end) < 0 ? psn : end);
	}
	return qp->state != QP_ERR;
}

/* The delay that an RNR NAK asks for: 10, 20, 30, 40, 60, 80, 120 ... microseconds. */
static u64 rnr_delay(u32 code)
{
	if (code == 1)
		return 10 * US;
	code = code ?: 32;
	return (code & 1 ? 15 * US : 10 * US) << code / 2;
}

static void wait_for_receiver(struct qp *qp, u32 code)
{
	struct xsc_model *fn = qp->object.owner;
	struct requester *r = &qp->req;

	count(fn, RNR_NAK_RETRY_ERR, 1);
	if (r->resume_at)
		return;
	if (r->rnr_limit != RNR_FOREVER && r->rnr_retries++ == r->rnr_limit) {
		fail(qp, ERR_RNR_RETRIES);
		return;
	}
	r->retries = 0;
	r->resume_at = fn->port->now + rnr_delay(code);
	qp_wake_at(qp, r->resume_at);
	go_back(qp);
}

static void receive_ack(struct qp *qp, const struct roce *roce)
{
	if (roce->syndrome < AETH_RNR) {
		acknowledge(qp, psn_add(roce->psn, 1));
		return;
	}
	if (!acknowledge(qp, roce->psn))
		return;

	if (roce->syndrome >> 5 == AETH_RNR >> 5)
		wait_for_receiver(qp, roce->syndrome - AETH_RNR);
	else if (roce->syndrome == AETH_NAK_SEQUENCE)
		recover(qp, PACKET_SEQ_ERR);
	else if (roce->syndrome == AETH_NAK_INVALID)
		fail(qp, ERR_NAK_INVALID);
	else if (roce->syndrome == AETH_NAK_ACCESS)
		fail(qp, ERR_NAK_ACCESS);
	else if (roce->syndrome == AETH_NAK_OPERATION)
		fail(qp, ERR_NAK_OPERATION);
}

static enum wqe_error place_response(struct qp *qp, const struct wqe *wqe, const struct roce *roce)
{
	u32 offset = psn_diff(roce->psn, wqe->first_psn) * qp->mtu, length = roce->payload_length;
	bool atomic = roce->opcode == BTH_ATOMIC_ACK;
	const u8 *data = roce->payload;
	u8 original[8];

	if (atomic ? wqe->operation < OP_COMPARE_SWAP : wqe->operation != OP_READ)
		return ERR_RESPONSE;
	if (atomic) {
		put_le(original, sizeof(original), roce->operand);
		data = original;
		length = sizeof(original);
	}
	if (length != min(qp->mtu, wqe->length - offset))
		return ERR_RESPONSE;
	return memory_error(memory_access(qp, wqe->segments, offset, (void *)data, length,
					  ACCESS_LOCAL_WRITE), ERR_LOCAL_KEY);
}

static void receive_response(struct qp *qp, const struct roce *roce)
{
	const struct wqe *wqe;
	enum wqe_error error;
	u32 index = qp->sq.completed;

	do
		wqe = cached(qp, index++);
	while (psn_diff(roce->psn, wqe->first_psn + wqe->packets) >= 0);

	if (!acknowledge(qp, wqe->first_psn))
		return;
	if (roce->psn != qp->req.unacked_psn) {
		recover(qp, READ_RSP_OUT_OF_SEQ);
		return;
	}
	error = place_response(qp, wqe, roce);
	if (error)
		fail(qp, error);
	else
		make_progress(qp, psn_add(roce->psn, 1));
}

void requester_receive(struct qp *qp, const struct roce *roce)
{
	struct requester *r = &qp->req;

	/* A slow peer that is still answering repeated requests must not be sent more of them. */
	r->silent_ticks = 0;
	if (psn_diff(roce->psn, r->unacked_psn) < 0 || psn_diff(r->unsent_psn, roce->psn) <= 0)
		return;
	if (roce->opcode == BTH_ACK)
		receive_ack(qp, roce);
	else
		receive_response(qp, roce);
}

void requester_timers(struct qp *qp)
{
	struct xsc_model *fn = qp->object.owner;
	struct requester *r = &qp->req;

	if (r->resume_at > fn->port->now) {
		qp_wake_at(qp, r->resume_at);
	} else if (r->resume_at) {
		r->resume_at = 0;
		restart_timer(qp);
		qp_wake(qp);
	} else if (r->unacked_psn == r->unsent_psn) {
		return;
	} else if (r->tick_at > fn->port->now) {
		qp_wake_at(qp, r->tick_at);
	} else if (r->send_psn == r->unacked_psn ||
		   ((qp->is_ready || qp->paced_until) && r->sending != r->fetched) ||
		   ++r->silent_ticks < TICKS_PER_TIMEOUT) {
		/* A QP that is waiting for its turn to send has yet to ask for an answer. */
		start_tick(qp);
	} else {
		count(fn, LOCAL_ACK_TIMEOUT_ERR, 1);
		retry(qp);
	}
}

static void fetch(struct qp *qp)
{
	struct requester *r = &qp->req;
	struct wqe *wqe;

	if (!r->cache)
		r->cache = zalloc(CACHED_WQES * sizeof(*r->cache));
	wqe = cached(qp, r->fetched);
	wqe_fetch(qp, r->fetched++, wqe);
	if (!wqe->error &&
	    memory_scatter(qp, wqe->segments, wqe->segment_count, 0, NULL, wqe->length,
			   awaits_response(wqe) ? ACCESS_LOCAL_WRITE : ACCESS_LOCAL_READ))
		wqe->error = ERR_LOCAL_KEY;
	wqe->first_psn = r->next_wqe_psn;
	wqe->packets = wqe->error ? 0 : div_round_up(wqe->length, qp->mtu) ?: 1;
	r->next_wqe_psn = psn_add(wqe->first_psn, wqe->packets);
}

static u8 request_opcode(const struct wqe *wqe, u32 index)
{
	enum position position = index ? POS_MIDDLE : POS_FIRST;

	if (wqe->operation == OP_READ)
		return BTH_READ;
	if (awaits_response(wqe))
		return wqe->operation == OP_FETCH_ADD ? BTH_FETCH_ADD : BTH_COMPARE_SWAP;
	if (index + 1 == wqe->packets)
		position = (index ? POS_LAST : POS_ONLY) + wqe->with_imm;
	return (wqe->operation == OP_SEND ? BTH_SEND : BTH_WRITE) + position;
}

static void send_request(struct qp *qp, struct wqe *wqe)
{
	struct requester *r = &qp->req;
	u32 index = psn_diff(r->send_psn, wqe->first_psn), offset = index * qp->mtu;
	u32 psns = awaits_response(wqe) ? wqe->packets - index : 1;
	bool last = index + psns == wqe->packets;
	struct roce roce = {
		.opcode = request_opcode(wqe, index),
		.solicited = last && wqe->solicited && (wqe->operation == OP_SEND || wqe->with_imm),
		.ack_request = last || (index + 1) % ACK_INTERVAL == 0,
		.qpn = qp->remote_qpn,
		.psn = r->send_psn,
		.address = wqe->remote.address + offset,
		.rkey = wqe->remote.key,
		.dma_length = wqe->length - offset,
		.imm = wqe->imm,
		.operand = wqe->operand,
		.compare = wqe->compare,
		.payload_length = awaits_response(wqe) ? 0 : min(qp->mtu, wqe->length - offset),
	};
	u8 frame[FRAME_MAX], *payload = packet_begin(frame, &qp->path, &roce);

	if (wqe->is_inline)
		memcpy(payload, wqe->data, roce.payload_length);
	else
		wqe->error = memory_error(memory_scatter(qp, wqe->segments, wqe->segment_count,
							 offset, payload, roce.payload_length,
							 ACCESS_LOCAL_READ), ERR_LOCAL_KEY);
	if (wqe->error)
		return;

	if (r->send_psn == r->unacked_psn)
		restart_timer(qp);
	r->sending += last;
	r->send_psn = psn_add(r->send_psn, psns);
	if (psn_diff(r->send_psn, r->unsent_psn) > 0) {
		r->unsent_psn = r->send_psn;
		r->reads += awaits_response(wqe);
	}
	rc_send(qp, frame, payload + roce.payload_length);
}

static bool must_wait(const struct qp *qp, const struct wqe *wqe)
{
	const struct requester *r = &qp->req;

	if (psn_diff(r->send_psn, r->unacked_psn) >= (int)qp->object.owner->set->window)
		return true;
	if (r->unsent_psn != wqe->first_psn)
		return false;
	return qp->state == QP_SQD || (wqe->fence && r->reads) ||
	       (awaits_response(wqe) && r->reads >= r->read_limit);
}

bool requester_step(struct qp *qp)
{
	struct requester *r = &qp->req;
	struct wqe *wqe;

	if ((qp->state != QP_RTS && qp->state != QP_SQD) || r->resume_at)
		return false;
	if (r->sending == r->fetched) {
		if (qp->state == QP_SQD || r->fetched == qp->sq.posted ||
		    r->fetched - qp->sq.completed == CACHED_WQES)
			return false;
		fetch(qp);
	}

	wqe = cached(qp, r->sending);
	if (wqe->error) {
		retire(qp);
		return false;
	}
	if (must_wait(qp, wqe))
		return false;
	send_request(qp, wqe);
	return true;
}
