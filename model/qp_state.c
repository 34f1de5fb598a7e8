// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A queue pair's states and context. */

#include <arpa/inet.h>

#include "command.h"
#include "queues.h"

/* Offsets in a transition request. */
enum {
	CONTEXT = 12,
	REMOTE_QPN = 12,
	SEND_PSN = 24,
	RECEIVE_PSN = 28,
	UDP_PORT = 36,
	MTU_MODE = 40,
	RETRY_COUNT = 43,
	RNR_RETRY = 44,
	DSCP = 45,
	STATE = 46,
	HOP_LIMIT = 47,
	DMAC = 48,
	SMAC = 54,
	DIP = 60,
	SIP = 76,
	IP_TYPE = 92,
	VLAN_VALID = 96,
	VLAN_PRIORITY = 97,
	VLAN_ID = 98,
	OUT_PORT = 100,
	PCIE_NO = 101,
	FUNCTION_ID = 104,
	MAX_SRA = 106,
	MAX_RRA = 107,
	NO_NEED_WAIT = 108,
	ACCESS_FLAGS = 112,
};

#define ANY_STATE	(-1)
#define REMOTE_ACCESS	(ACCESS_REMOTE_READ | ACCESS_REMOTE_WRITE | ACCESS_ATOMIC)

static const struct transition {
	u16 opcode;
	int from;
	enum qp_state to;
} transitions[] = {
	{ 0x502, QP_RESET, QP_INIT },
	{ 0x50e, QP_INIT, QP_INIT },
	{ 0x503, QP_INIT, QP_RTR },
	{ 0x504, QP_RTR, QP_RTS },
	{ 0x505, QP_RTS, QP_RTS },
	{ 0x506, QP_SQER, QP_RTS },
	{ 0x508, QP_RTS, QP_SQD },
	{ 0x511, QP_SQD, QP_SQD },
	{ 0x509, QP_SQD, QP_RTS },
	{ 0x507, ANY_STATE, QP_ERR },
	{ 0x50a, ANY_STATE, QP_RESET },
};

static u32 flush_count(const struct qp *qp, const struct work_queue *queue)
{
	u32 outstanding = queue->posted - queue->completed;

	switch (qp->object.owner->set->hardware_flush) {
	case FLUSH_ALL:
		return outstanding;
	case FLUSH_HALF:
		return outstanding / 2;
	default:
		return 0;
	}
}

static void flush(struct qp *qp)
{
	struct wqe wqe;

	for (u32 n = flush_count(qp, &qp->sq); n; n--) {
		wqe_fetch(qp, qp->sq.completed, &wqe);
		wqe_complete(qp, &wqe, ERR_FLUSH);
	}
	for (u32 n = flush_count(qp, &qp->rq); n; n--)
		receive_wqe_complete(qp, (struct completion) { .error = ERR_FLUSH });
}

static void forget_everything(struct qp *qp)
{
	free(qp->req.cache);
	free(qp->rsp.responses);
	free(qp->rsp.atomics);
	qp->req = (struct requester) {};
	qp->rsp = (struct responder) { .operation = OP_UNKNOWN, .access = REMOTE_ACCESS };
	qp->rp = (struct reaction_point) {};
	qp->stalled = false;
	if (qp->object.owner->set->qp_bytes_reset)
		qp->bytes = 0;
	qp->sq.posted = 0;
	qp->sq.completed = 0;
	qp->rq.posted = 0;
	qp->rq.completed = 0;
	memset(qp->context, 0, sizeof(qp->context));
}

void qp_enter(struct qp *qp, enum qp_state state)
{
	bool stops = state == QP_ERR && qp->state != QP_ERR;

	qp->state = state;
	if (state == QP_RTS)
		qp_wake(qp);
	if (state == QP_ERR || state == QP_RESET)
		qp_unschedule(qp);
	if (state == QP_RESET)
		forget_everything(qp);
	if (stops && !qp_is_raw(qp))
		flush(qp);
}

void qp_fail(struct qp *qp, enum event_type event)
{
	qp_enter(qp, QP_ERR);
	eq_post(qp->object.owner->async_eq, event, qp->object.number);
}

static u8 read_depth(const struct request *req, u32 offset)
{
	return arg(req, offset, 1) ?: BIT(req->fn->set->log_read_depth);
}

static u8 check_path(struct request *req)
{
	struct xsc_model *fn = req->fn;
	u32 out_port = arg(req, OUT_PORT, 1);

	if (arg(req, REMOTE_QPN, 1) || arg(req, DSCP, 1) > 63 || arg(req, IP_TYPE, 2) > 1)
		return reject(req, "bad remote_qpn, dscp or ip_type");
	if (arg(req, MTU_MODE, 1) > 1U + has_feature(fn, FEATURE_MTU_8192))
		return reject(req, "there is no mtu_mode %u", (u32)arg(req, MTU_MODE, 1));
	if (arg(req, VLAN_VALID, 1) > 1 ||
	    (arg(req, VLAN_VALID, 1) &&
	     (arg(req, VLAN_PRIORITY, 1) > 7 || arg(req, VLAN_ID, 2) > 0xfff)))
		return reject(req, "bad VLAN fields");
	/* The vendor's upstream driver always sends 0. */
	if (out_port != fn->set->pf_id && out_port != loopback_port(fn) &&
	    (out_port || fn->set->strict))
		return reject(req, "qp_out_port %u is neither this PF nor loopback", out_port);
	if (arg(req, PCIE_NO, 1) != fn->set->pcie_no)
		return reject(req, "pcie_no is not this function's");
	if (read_depth(req, MAX_RRA) > BIT(fn->set->log_read_depth))
		return reject(req, "max_rra is above the capability");
	return own_function(req, FUNCTION_ID) ? STATUS_OK : STATUS_BAD_PARAM;
}

static void load_responder(const struct request *req, struct qp *qp)
{
	static const u32 mtus[] = { 1024, 4096, 8192 };
	struct path *path = &qp->path;

	memcpy(path->dmac, req->in + DMAC, MAC_SIZE);
	memcpy(path->smac, req->in + SMAC, MAC_SIZE);
	memcpy(path->dip, req->in + DIP, sizeof(path->dip));
	memcpy(path->sip, req->in + SIP, sizeof(path->sip));
	path->ipv6 = arg(req, IP_TYPE, 2);
	path->tagged = arg(req, VLAN_VALID, 1);
	path->tci = arg(req, VLAN_PRIORITY, 1) << 13 | arg(req, VLAN_ID, 2);
	path->udp_port = arg(req, UDP_PORT, 2);
	path->traffic_class = arg(req, DSCP, 1) << 2 | cc_value(req->fn->port, CC_DATA_ECN);
	path->hop_limit = arg(req, HOP_LIMIT, 1);

	qp->loopback = arg(req, OUT_PORT, 1) == loopback_port(req->fn);
	qp->remote_qpn = arg(req, REMOTE_QPN, 4);
	qp->mtu = mtus[arg(req, MTU_MODE, 1)];
	qp->rsp.expected_psn = arg(req, RECEIVE_PSN, 4) & PSN_MASK;
	qp->rsp.read_limit = read_depth(req, MAX_RRA);
}

static u8 load_requester(struct request *req, struct qp *qp)
{
	struct requester *r = &qp->req;

	if (arg(req, RETRY_COUNT, 1) > 7 || arg(req, RNR_RETRY, 1) > 7)
		return reject(req, "a retry count is above 7");
	if (read_depth(req, MAX_SRA) > BIT(req->fn->set->log_read_depth))
		return reject(req, "max_sra is above the capability");
	r->send_psn = arg(req, SEND_PSN, 4) & PSN_MASK;
	r->unacked_psn = r->send_psn;
	r->unsent_psn = r->send_psn;
	r->next_wqe_psn = r->send_psn;
	r->retry_limit = arg(req, RETRY_COUNT, 1);
	r->rnr_limit = arg(req, RNR_RETRY, 1);
	r->read_limit = read_depth(req, MAX_SRA);
	return STATUS_OK;
}

static u8 load_context(struct request *req, struct qp *qp, const struct transition *transition)
{
	u32 access = arg(req, ACCESS_FLAGS, 4);
	u8 status = STATUS_OK;

	if (req->version && access > 7)
		return reject(req, "unknown access flags %#x", access);
	if (transition->to == QP_RTR) {
		status = check_path(req);
		if (!status)
			load_responder(req, qp);
	} else if (transition->from == QP_RTR) {
		status = load_requester(req, qp);
	}
	if (status)
		return status;
	if (req->version)
		qp->rsp.access = access * ACCESS_REMOTE_READ;
	memcpy(qp->context, req->in + CONTEXT, min(req->in_length - CONTEXT, QP_CONTEXT_SIZE));
	return STATUS_OK;
}

/* Compares the parts that say where the QP is, and whom it talks to. */
static bool carries_context(const struct request *req, const struct qp *qp)
{
	return !memcmp(req->in + REMOTE_QPN, qp->context + REMOTE_QPN - CONTEXT, 4) &&
	       !memcmp(req->in + DMAC, qp->context + DMAC - CONTEXT, MAX_SRA - DMAC);
}

/* Until the handshake ends the QP goes on working, so its completions can come late. */
static u8 stop(struct request *req, struct qp *qp, enum qp_state state)
{
	const struct settings *set = req->fn->set;

	if (state == QP_ERR && !carries_context(req, qp) &&
	    unheard_of(req, "this without the QP's saved context"))
		return STATUS_BAD_PARAM;
	qp->flush_polls_left = arg(req, NO_NEED_WAIT, 1) ? set->flush_polls : 0;
	qp->flush_target = state;
	if (qp->flush_polls_left)
		return set->flush_status;
	qp_enter(qp, state);
	return STATUS_OK;
}

u8 modify_qp(struct request *req)
{
	struct qp *qp = object_named(req->fn, OBJ_QP, arg(req, 8, 4), req->name);
	const struct transition *transition = transitions;
	u8 status;

	if (!qp)
		return STATUS_INVAL_RES;
	while (transition->opcode != req->opcode)
		transition++;
	if (transition->from == ANY_STATE)
		return stop(req, qp, transition->to);

	if (qp_is_raw(qp) ? qp->state != QP_RESET || transition->from != QP_RTR :
			    (int)qp->state != transition->from) {
		/* A QP enters ERR by itself, and its driver may not know yet. */
		if (qp->state != QP_ERR)
			reject(req, "QP %#x is in state %u", qp->object.number, qp->state);
		return STATUS_BAD_QP_STATE;
	}
	status = qp_is_raw(qp) ? STATUS_OK : load_context(req, qp, transition);
	if (!status)
		qp_enter(qp, transition->to);
	return status;
}

u8 query_qp_flush(struct request *req)
{
	struct qp *qp = object_named(req->fn, OBJ_QP, arg(req, 8, 4), req->name);

	if (!qp)
		return STATUS_INVAL_RES;
	if (!qp->flush_polls_left) {
		/* After a transition that failed outright, the QP has not drained at all. */
		bool stopped = qp->state == QP_RESET || qp->state == QP_ERR;

		return stopped ? STATUS_OK : req->fn->set->flush_status;
	}
	if (--qp->flush_polls_left)
		return req->fn->set->flush_status;
	qp_enter(qp, qp->flush_target);
	return STATUS_OK;
}

u8 query_qp(struct request *req)
{
	struct qp *qp = object_named(req->fn, OBJ_QP, arg(req, 8, 4), req->name);
	const u32 shift = CONTEXT - HEADER_SIZE;

	if (!qp)
		return STATUS_INVAL_RES;
	memcpy(req->out + HEADER_SIZE, qp->context, QP_CONTEXT_SIZE);
	reply(req, SEND_PSN - shift, 4, qp->req.unsent_psn);
	reply(req, RECEIVE_PSN - shift, 4, qp->rsp.expected_psn);
	reply(req, STATE - shift, 1, qp->state);
	return STATUS_OK;
}

void qp_print_loopbacks(struct xsc_model *fn, FILE *out)
{
	const char *separator = "";
	char address[INET6_ADDRSTRLEN];

	for (u32 number = 0; number < MAX_OBJECTS; number++) {
		const struct qp *qp = object_find(fn, OBJ_QP, number);

		if (!qp || qp->state != QP_RTS || !qp->loopback)
			continue;
		inet_ntop(qp->path.ipv6 ? AF_INET6 : AF_INET, qp->path.sip, address,
			  sizeof(address));
		fprintf(out, "%s%s vlan=%u max_sra=%u max_rra=%u", separator, address,
			qp->path.tagged ? qp->path.tci % VLAN_IDS : 0,
			qp->context[MAX_SRA - CONTEXT], qp->context[MAX_RRA - CONTEXT]);
		separator = "\n";
	}
}
