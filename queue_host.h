/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The kernel's side of the code in queue/. */
#ifndef XSC_QUEUE_HOST_H
#define XSC_QUEUE_HOST_H

#include <linux/spinlock.h>
#include <linux/xarray.h>
#include <rdma/ib_verbs.h>

#include "queue/send.h"

#define VERB(name)	IB_##name
#define REFUSAL(error)	(-(error))

#define verbs_qp_cap	ib_qp_cap
#define verbs_qp_state	ib_qp_state
#define verbs_recv_wr	ib_recv_wr
#define verbs_send_wr	ib_send_wr
#define verbs_sge	ib_sge
#define verbs_srq_attr	ib_srq_attr
#define verbs_wc	ib_wc
#define verbs_wc_status	ib_wc_status

/* ib_drain_qp() posts a marker, even to a queue that is full. */
#define XSC_HOST_DRAINS	1

/* A completion for a request that is not outstanding would have a freed wr_cqe called. */
#define XSC_HOST_DOUBTS_CQES	1

struct xsc_lock {
	spinlock_t lock;	/* covers what its container says */
	unsigned long flags;
};

#define xsc_lock_init(l)	spin_lock_init(&(l)->lock)

static inline void xsc_lock(struct xsc_lock *l)
{
	unsigned long flags;

	spin_lock_irqsave(&l->lock, flags);
	l->flags = flags;
}

static inline void xsc_unlock(struct xsc_lock *l)
{
	spin_unlock_irqrestore(&l->lock, l->flags);
}

struct xsc_wq_host {};

struct xsc_queues_host {
	struct ib_qp *qp;
};

struct xsc_cq_host {
	/* The struct xsc_queues that complete here, by number. */
	struct xarray queues;
};

static inline struct xsc_queues *xsc_host_find(struct xsc_cq_host *host, u32 qpn)
{
	return xa_load(&host->queues, qpn);
}

static inline void xsc_host_follow_state(struct xsc_wq_host *host, bool stopped)
{
}

static inline void xsc_host_set_wc_qp(struct ib_wc *wc, const struct xsc_queues_host *host)
{
	wc->qp = host->qp;
}

static inline void xsc_host_set_wc_imm(struct ib_wc *wc, __be32 imm)
{
	wc->ex.imm_data = imm;
}

static inline void xsc_host_read_send(struct xsc_send *send, const struct ib_send_wr *wr,
				      bool atomics)
{
	send->imm = wr->ex.imm_data;

	switch (wr->opcode) {
	case IB_WR_RDMA_WRITE:
	case IB_WR_RDMA_WRITE_WITH_IMM:
	case IB_WR_RDMA_READ:
		send->remote_addr = rdma_wr(wr)->remote_addr;
		send->rkey = rdma_wr(wr)->rkey;
		break;
	case IB_WR_ATOMIC_CMP_AND_SWP:
	case IB_WR_ATOMIC_FETCH_AND_ADD:
		send->remote_addr = atomic_wr(wr)->remote_addr;
		send->rkey = atomic_wr(wr)->rkey;
		send->compare_add = atomic_wr(wr)->compare_add;
		send->swap = atomic_wr(wr)->swap;
		break;
	default:
		break;
	}
}

#endif
