// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Giving a datagram to a process. Nothing that a sender chooses can fail the QP. */
#include <linux/if_vlan.h>

#include "address/address.h"
#include "ud.h"

static void ud_fill_recv(struct xsc_ud *ud, struct xsc_ib_ud_wqe *wqe,
			 const struct xsc_datagram *parsed, void *message)
{
	const struct xsc_transport *transport = &parsed->transport;
	u32 length = sizeof(parsed->grh) + transport->length;
	u8 flags = (transport->solicited ? XSC_IB_UD_SOLICITED : 0) |
		   (transport->with_imm ? XSC_IB_UD_WITH_IMM : 0);
	struct ib_sge sges[XSC_UD_MAX_SGE];

	if (xsc_ud_read_sges(&ud->rq, wqe, sges) < length) {
		xsc_ud_count(ud->port, XSC_COUNTER_ud_rx_too_long);
		return;
	}
	if (xsc_ud_scatter(ud->pd, sges, message, length)) {
		WRITE_ONCE(ud->rq.state, IB_QPS_ERR);
		xsc_ib_fail_qp(ud->qp, XSC_REPORT_NOTHING);
		xsc_ud_complete(ud, &ud->rq, IB_WC_LOC_PROT_ERR, 0);
		return;
	}

	wqe->remote_qpn = transport->source_qpn;
	wqe->length = length;
	wqe->imm = transport->imm;
	wqe->flags = flags;
	wqe->sl = xsc_ib_completion_sl(parsed->ipv6, parsed->tagged,
				       parsed->vlan_tci >> VLAN_PRIO_SHIFT);
	xsc_ud_complete(ud, &ud->rq, IB_WC_SUCCESS, flags);
}

static void ud_deliver(struct xsc_ud *ud, const struct xsc_datagram *parsed, void *message)
{
	struct xsc_ud_wq *rq = &ud->rq;
	struct xsc_ib_ud_wqe *wqe;

	guard(spinlock)(&rq->lock);
	if (rq->state < IB_QPS_RTR || rq->state == IB_QPS_ERR) {
		xsc_ud_count(ud->port, XSC_COUNTER_ud_rx_no_qp);
		return;
	}
	if (parsed->transport.qkey != rq->qkey) {
		xsc_ud_count(ud->port, XSC_COUNTER_ud_rx_bad_qkey);
		return;
	}

	wqe = xsc_ud_next_request(rq);
	if (wqe)
		ud_fill_recv(ud, wqe, parsed, message);
	else
		xsc_ud_count(ud->port, XSC_COUNTER_ud_rx_no_buffer);
}

/* @message is the GRH and the payload. */
void xsc_ud_receive(struct xsc_ud_port *port, const struct xsc_datagram *parsed, void *message)
{
	struct xsc_ud *ud;

	guard(rcu)();
	ud = xa_load(&port->qps, parsed->transport.dest_qpn);
	if (ud)
		ud_deliver(ud, parsed, message);
	else
		xsc_ud_count(port, XSC_COUNTER_ud_rx_no_qp);
}
