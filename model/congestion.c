// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * DCQCN. Marks draw CNPs, and a CNP starts the timers and the byte counter of
 * a recovery. It slows nothing down.
 */

#include "queues.h"

void congestion_marked(struct qp *qp)
{
	struct xsc_model *fn = qp->object.owner;
	const struct port *port = fn->port;
	struct path path = qp->path;

	if (!cc_value(port, CC_ENABLE_NP) ||
	    (qp->last_cnp_at && port->now < qp->last_cnp_at + cc_value(port, CC_CNP_INTERVAL) * US))
		return;
	qp->last_cnp_at = port->now;
	path.traffic_class = cc_value(port, CC_CNP_DSCP) << 2 | cc_value(port, CC_CNP_ECN);
	path.tci = cc_value(port, CC_CNP_PCP) << 13 | low_bits(path.tci, 13);
	count(fn, NP_CNP_SENT, 1);
	rc_send_headers(qp, &path, (struct roce) { .opcode = BTH_CNP });
}

static u64 next_period(struct qp *qp)
{
	const struct xsc_model *fn = qp->object.owner;
	u64 when = fn->port->now + fn->set->cc_period_us * US;

	qp_wake_at(qp, when);
	return when;
}

void congestion_notified(struct xsc_model *fn, struct qp *qp)
{
	if (!qp || !cc_value(fn->port, CC_ENABLE_RP)) {
		count(fn, RP_CNP_IGNORED, 1);
		return;
	}
	count(fn, RP_CNP_HANDLED, 1);
	count(fn, CC_CNP_HANDLED, 1);
	qp->rp = (struct reaction_point) {
		.increases_left = fn->set->cc_rounds,
		.alpha_updates_left = fn->set->cc_rounds,
		.period_ends = next_period(qp),
	};
}

void congestion_sent(struct qp *qp, u32 bytes)
{
	struct xsc_model *fn = qp->object.owner;
	struct reaction_point *rp = &qp->rp;

	if (!rp->increases_left)
		return;
	rp->bytes += bytes;
	if (rp->bytes >= fn->set->cc_bytes) {
		rp->bytes = 0;
		rp->increases_left--;
		count(fn, CC_RESET_BYTECOUNT, 1);
	}
}

void congestion_timers(struct qp *qp)
{
	struct xsc_model *fn = qp->object.owner;
	struct reaction_point *rp = &qp->rp;

	if (!rp->alpha_updates_left || qp->state == QP_ERR)
		return;
	if (rp->period_ends > fn->port->now) {
		qp_wake_at(qp, rp->period_ends);
		return;
	}
	count(fn, CC_ALPHA_RECOVERY, 1);
	if (rp->increases_left) {
		rp->increases_left--;
		count(fn, CC_RESET_TIMEOUT, 1);
	}
	if (--rp->alpha_updates_left)
		rp->period_ends = next_period(qp);
}
