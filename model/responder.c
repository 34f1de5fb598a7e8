// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The receiving half of a reliable connection. */

#include "queues.h"

/* Room for new responses behind a full set of repeated ones. */
#define RESPONSE_SLOTS	(2 * MAX_READS)

static struct response *response_at(struct responder *r, u32 index)
{
	return &r->responses[index % RESPONSE_SLOTS];
}

static bool owes_responses(const struct responder *r)
{
	return r->responses_done != r->responses_queued;
}

static void send_ack(struct qp *qp, u8 syndrome, u32 psn)
{
	struct responder *r = &qp->rsp;

	if (owes_responses(r)) {
		/* A NAK that waits says all that an ACK for an earlier packet would. */
		if (r->ack_waiting && r->ack_syndrome != AETH_ACK && syndrome == AETH_ACK &&
		    psn_diff(psn, r->ack_psn) < 0)
			return;
		r->ack_waiting = true;
		r->ack_syndrome = syndrome;
		r->ack_psn = psn;
		return;
	}
	r->ack_waiting = false;
	rc_send_headers(qp, &qp->path, (struct roce) {
		.opcode = BTH_ACK, .syndrome = syndrome, .psn = psn, .msn = r->msn,
	});
}

/* Ends the connection, once the requests before this one have had their answers. */
static void send_fatal_nak(struct qp *qp, u8 syndrome, u32 psn)
{
	while (responder_step(qp))
		;
	if (qp->state != QP_ERR)
		send_ack(qp, syndrome, psn);
}

/* For an error that consumes no receive WQE. */
static void refuse_request(struct qp *qp, u8 syndrome, u32 psn)
{
	const struct xsc_model *fn = qp->object.owner;
	enum event_type event = syndrome == AETH_NAK_ACCESS ? EQE_QP_ACCESS :
				syndrome == AETH_NAK_INVALID ? EQE_QP_INVALID : EQE_QP_FATAL;

	send_fatal_nak(qp, syndrome, psn);
	if (qp->state == QP_ERR)
		return;
	if (fn->chip->diamond && fn->set->responder_error_cqe && qp->rq.entries)
		cq_complete(qp, &(struct completion) {
			.responder = true, .operation = OP_WRITE, .error = ERR_REMOTE_ACCESS,
		});
	qp_fail(qp, event);
}

static void refuse_into_wqe(struct qp *qp, const struct roce *roce, u8 syndrome,
			    enum wqe_error error)
{
	send_fatal_nak(qp, syndrome, roce->psn);
	if (qp->state == QP_ERR)
		return;
	receive_wqe_complete(qp, (struct completion) {
		.operation = qp->rsp.operation,
		.with_imm = bth_flags(roce->opcode) & HAS_IMM,
		.error = error,
	});
	qp_enter(qp, QP_ERR);
}

static u8 nak_for(enum memory_result result)
{
	return result == MEMORY_DENIED ? AETH_NAK_ACCESS : AETH_NAK_OPERATION;
}

static enum memory_result remote_access(struct qp *qp, const struct segment *segment, u32 offset,
					const void *buf, u32 length, enum access access)
{
	/* An empty request needs no key, but it does need the QP's consent. */
	if (!(qp->rsp.access & access))
		return MEMORY_DENIED;
	return memory_access(qp, segment, offset, (void *)buf, length, access);
}

static struct segment remote_segment(const struct roce *roce, u32 length)
{
	return (struct segment) { roce->address, roce->rkey, length };
}

static bool send_read_response(struct qp *qp, struct response *response)
{
	u32 length = min(qp->mtu, response->source.length - response->sent);
	bool first = !response->sent, last = response->sent + length == response->source.length;
	struct roce roce = {
		.opcode = first ? (last ? BTH_READ_ONLY : BTH_READ_FIRST) :
				  (last ? BTH_READ_LAST : BTH_READ_MIDDLE),
		.syndrome = AETH_ACK,
		.qpn = qp->remote_qpn,
		.psn = psn_add(response->psn, response->sent / qp->mtu),
		.msn = response->msn,
		.payload_length = length,
	};
	u8 frame[FRAME_MAX], *payload = packet_begin(frame, &qp->path, &roce);
	enum memory_result result = remote_access(qp, &response->source, response->sent, payload,
						  length, ACCESS_REMOTE_READ);

	if (result) {
		qp->rsp.responses_queued = qp->rsp.responses_done;
		refuse_request(qp, nak_for(result), roce.psn);
		return false;
	}
	response->sent += length;
	rc_send(qp, frame, payload + length);
	return last;
}

bool responder_step(struct qp *qp)
{
	struct responder *r = &qp->rsp;
	struct response *response;

	if (!qp_receives(qp) || !owes_responses(r))
		return false;
	response = response_at(r, r->responses_done);
	if (response->atomic)
		rc_send_headers(qp, &qp->path, (struct roce) {
			.opcode = BTH_ATOMIC_ACK, .syndrome = AETH_ACK, .psn = response->psn,
			.msn = response->msn, .operand = response->original,
		});
	else if (!send_read_response(qp, response))
		return true;

	r->responses_done++;
	if (r->ack_waiting && !owes_responses(r))
		send_ack(qp, r->ack_syndrome, r->ack_psn);
	return true;
}

static void queue_response(struct qp *qp, struct response response)
{
	struct responder *r = &qp->rsp;

	if (!r->responses)
		r->responses = zalloc(RESPONSE_SLOTS * sizeof(*r->responses));
	*response_at(r, r->responses_queued++) = response;
	qp_wake(qp);
}

static void advance(struct responder *r, u32 psns, bool message_ends)
{
	r->expected_psn = psn_add(r->expected_psn, psns);
	r->msn = psn_add(r->msn, message_ends);
	r->nak_sent = false;
	r->rnr_sent = false;
}

static u32 read_psns(const struct qp *qp, const struct roce *roce)
{
	return div_round_up(roce->dma_length, qp->mtu) ?: 1;
}

static struct response read_response(const struct qp *qp, const struct roce *roce)
{
	return (struct response) {
		.source = remote_segment(roce, roce->dma_length),
		.psn = roce->psn,
		.msn = qp->rsp.msn,
	};
}

static void receive_read(struct qp *qp, const struct roce *roce)
{
	struct segment source = remote_segment(roce, roce->dma_length);

	count(qp->object.owner, RX_READ_REQUESTS, 1);
	if (remote_access(qp, &source, 0, NULL, source.length, ACCESS_REMOTE_READ)) {
		refuse_request(qp, AETH_NAK_ACCESS, roce->psn);
		return;
	}
	advance(&qp->rsp, read_psns(qp, roce), true);
	queue_response(qp, read_response(qp, roce));
}

static void receive_atomic(struct qp *qp, const struct roce *roce)
{
	struct segment target = remote_segment(roce, 8);
	struct response response = { .psn = roce->psn, .atomic = true };
	struct responder *r = &qp->rsp;
	enum memory_result result;
	u8 value[8] = {};

	if (!has_feature(qp->object.owner, FEATURE_ATOMICS) || roce->address % 8) {
		refuse_request(qp, AETH_NAK_INVALID, roce->psn);
		return;
	}
	result = remote_access(qp, &target, 0, value, 8, ACCESS_ATOMIC);
	response.original = get_le(value, 8);
	if (!result && (roce->opcode == BTH_FETCH_ADD || response.original == roce->compare)) {
		put_le(value, 8,
		       roce->operand + (roce->opcode == BTH_FETCH_ADD ? response.original : 0));
		result = remote_access(qp, &target, 0, value, 8,
				       ACCESS_ATOMIC | ACCESS_LOCAL_WRITE);
	}
	if (result) {
		refuse_request(qp, nak_for(result), roce->psn);
		return;
	}

	advance(r, 1, true);
	response.msn = r->msn;
	if (!r->atomics)
		r->atomics = zalloc(MAX_READS * sizeof(*r->atomics));
	r->atomics[r->atomics_done++ % MAX_READS] = response;
	queue_response(qp, response);
}

static bool place_send(struct qp *qp, const struct roce *roce, unsigned int flags)
{
	struct responder *r = &qp->rsp;
	enum wqe_error error = flags & STARTS ? receive_wqe_fetch(qp, &r->wqe) : WQE_OK;

	if (!error)
		error = receive_wqe_fill(qp, &r->wqe, r->received, roce->payload,
					 roce->payload_length);
	if (error)
		refuse_into_wqe(qp, roce,
				error == ERR_RECEIVE_LENGTH ? AETH_NAK_INVALID : AETH_NAK_OPERATION,
				error);
	return !error;
}

static bool place_write(struct qp *qp, const struct roce *roce, unsigned int flags)
{
	struct responder *r = &qp->rsp;
	enum memory_result result = MEMORY_OK;
	u64 total = (u64)r->received + roce->payload_length;

	if (flags & STARTS) {
		count(qp->object.owner, RX_WRITE_REQUESTS, 1);
		r->target = remote_segment(roce, roce->dma_length);
		result = remote_access(qp, &r->target, 0, NULL, r->target.length,
				       ACCESS_REMOTE_WRITE);
	}
	if (flags & ENDS ? total != r->target.length : total >= r->target.length) {
		refuse_request(qp, AETH_NAK_INVALID, roce->psn);
		return false;
	}
	if (!result)
		result = remote_access(qp, &r->target, r->received, roce->payload,
				       roce->payload_length, ACCESS_REMOTE_WRITE);
	if (result && flags & HAS_IMM)
		refuse_into_wqe(qp, roce, nak_for(result), memory_error(result, ERR_REMOTE_KEY));
	else if (result)
		refuse_request(qp, nak_for(result), roce->psn);
	return !result;
}

static void receive_data(struct qp *qp, const struct roce *roce, enum operation operation)
{
	unsigned int flags = bth_flags(roce->opcode);
	bool uses_wqe = operation == OP_SEND || flags & HAS_IMM;
	struct xsc_model *fn = qp->object.owner;
	struct responder *r = &qp->rsp;

	if (uses_wqe && qp->rq.posted == qp->rq.completed) {
		count(fn, OUT_OF_BUFFER, 1);
		r->rnr_sent = true;
		send_ack(qp, AETH_RNR | fn->set->rnr_timer, roce->psn);
		return;
	}
	if (flags & STARTS) {
		r->operation = operation;
		r->received = 0;
	}
	if (!(operation == OP_SEND ? place_send : place_write)(qp, roce, flags))
		return;
	r->received += roce->payload_length;
	advance(r, 1, flags & ENDS);

	if (flags & ENDS)
		r->operation = OP_UNKNOWN;
	if (flags & ENDS && uses_wqe)
		receive_wqe_complete(qp, (struct completion) {
			.operation = operation,
			.solicited = roce->solicited,
			.with_imm = flags & HAS_IMM,
			.imm = roce->imm,
			.length = r->received,
		});
	if (roce->ack_request)
		send_ack(qp, AETH_ACK, roce->psn);
}

/* The requester has gone back, and will ask again for what comes after this. */
static void repeat_response(struct qp *qp, struct response response)
{
	struct responder *r = &qp->rsp;

	while (owes_responses(r)) {
		const struct response *last = response_at(r, r->responses_queued - 1);

		if (psn_diff(last->psn, response.psn) < 0)
			break;
		r->responses_queued--;
	}
	response.repeated = true;
	if (r->responses_queued - r->responses_done < MAX_READS)
		queue_response(qp, response);
}

static void receive_duplicate(struct qp *qp, const struct roce *roce)
{
	unsigned int flags = bth_flags(roce->opcode);
	struct responder *r = &qp->rsp;

	count(qp->object.owner, DUPLICATE_REQUESTS, 1);
	if (roce->opcode == BTH_READ) {
		if (roce->dma_length <= MAX_MESSAGE &&
		    psn_diff(r->expected_psn, roce->psn) >= (int)read_psns(qp, roce))
			repeat_response(qp, read_response(qp, roce));
	} else if (flags & HAS_ATOMIC) {
		for (u32 age = 1; age <= min(r->atomics_done, MAX_READS); age++) {
			struct response saved = r->atomics[(r->atomics_done - age) % MAX_READS];

			if (saved.psn == roce->psn) {
				repeat_response(qp, saved);
				return;
			}
		}
	} else if (roce->ack_request || flags & ENDS) {
		send_ack(qp, AETH_ACK, psn_add(r->expected_psn, PSN_MASK));
	}
}

static void receive_early(struct qp *qp)
{
	struct responder *r = &qp->rsp;

	/* After an RNR NAK, the rest of what was on its way is no sign of loss. */
	if (r->rnr_sent)
		return;
	count(qp->object.owner, OUT_OF_SEQUENCE, 1);
	if (!r->nak_sent)
		send_ack(qp, AETH_NAK_SEQUENCE, r->expected_psn);
	r->nak_sent = true;
}

/* A repeated response may be one that the requester has had already, so it does not count. */
static bool takes_another_read(const struct responder *r)
{
	u32 reads = 0;

	for (u32 i = r->responses_done; i != r->responses_queued; i++)
		reads += !r->responses[i % RESPONSE_SLOTS].repeated;
	return reads < r->read_limit;
}

static bool is_valid(const struct qp *qp, const struct roce *roce, enum operation operation)
{
	unsigned int flags = bth_flags(roce->opcode);
	const struct responder *r = &qp->rsp;

	if (!flags || r->operation != (flags & STARTS ? OP_UNKNOWN : operation) ||
	    roce->dma_length > MAX_MESSAGE)
		return false;
	if (!(flags & HAS_PAYLOAD))
		return !roce->payload_length && takes_another_read(r);
	return flags & ENDS ? roce->payload_length <= qp->mtu : roce->payload_length == qp->mtu;
}

void responder_receive(struct qp *qp, const struct roce *roce)
{
	enum operation operation = roce->opcode < BTH_WRITE ? OP_SEND : OP_WRITE;
	int ahead = psn_diff(roce->psn, qp->rsp.expected_psn);

	if (ahead < 0)
		receive_duplicate(qp, roce);
	else if (ahead > 0)
		receive_early(qp);
	else if (!is_valid(qp, roce, operation))
		refuse_request(qp, AETH_NAK_INVALID, roce->psn);
	else if (roce->opcode < BTH_READ)
		receive_data(qp, roce, operation);
	else if (roce->opcode == BTH_READ)
		receive_read(qp, roce);
	else
		receive_atomic(qp, roce);
}
