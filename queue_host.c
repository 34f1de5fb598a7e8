// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the code in queue/ asks of the kernel. None of it sleeps. */
#include "xsc_ib.h"

void xsc_host_ring_wq(struct xsc_wq *wq)
{
	struct xsc_queues *queues = wq->queues;

	xsc_ring_wq(xsc_card(queues->host.qp->device),
		    xsc_wq_is_recv(wq) ? XSC_DB_RECV : XSC_DB_SEND, queues->qpn, wq->status.head);
}

int xsc_host_ring_cq(struct xsc_completions *completions, u32 consumed, enum xsc_arm arm)
{
	struct xsc_cq *cq = container_of(completions, struct xsc_cq, completions);

	xsc_ring_cq(xsc_card(cq->ibcq.device), cq->hw.cqn, consumed, arm);
	return 0;
}

void xsc_host_report_failure(struct xsc_queues *queues)
{
	xsc_ib_fail_qp(to_xsc_qp(queues->host.qp), XSC_REPORT_NOTHING);
}

void xsc_host_wake(struct xsc_cq_buffer *buffer)
{
	struct xsc_cq *cq = container_of(buffer, struct xsc_cq, completions.buffer);

	queue_work(to_xsc_dev(cq->ibcq.device)->wq, &cq->wake_work);
}
