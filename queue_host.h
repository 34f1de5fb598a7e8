/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The kernel's side of the code in queue/. */
#ifndef XSC_QUEUE_HOST_H
#define XSC_QUEUE_HOST_H

#include <linux/list.h>
#include <linux/spinlock.h>
#include <linux/xarray.h>
#include <rdma/ib_verbs.h>

#define VERB(name)	IB_##name
#define REFUSAL(error)	(-(error))

#define verbs_qp_cap	ib_qp_cap
#define verbs_recv_wr	ib_recv_wr
#define verbs_send_wr	ib_send_wr
#define verbs_sge	ib_sge
#define verbs_wc	ib_wc
#define verbs_wc_status	ib_wc_status

#define xsc_wr_imm(wr)		((wr)->ex.imm_data)
#define xsc_wr_atomic		atomic_wr
#define xsc_wr_rdma		rdma_wr

/* The structure of any other request ends before those fields. */
static inline bool xsc_wr_has_rdma(const struct ib_send_wr *wr)
{
	return wr->opcode != IB_WR_SEND && wr->opcode != IB_WR_SEND_WITH_IMM;
}

/* ib_drain_qp() posts a marker, even to a queue that is full. */
#define XSC_DRAIN_MARKERS	1

/* A completion for a request that is not outstanding would have a freed wr_cqe called. */
#define XSC_CHECK_EVERY_CQE	true

#define xsc_list				list_head
#define xsc_list_node				list_head
#define xsc_list_init				INIT_LIST_HEAD
#define xsc_list_node_init			INIT_LIST_HEAD
#define xsc_list_end(list)			(list)
#define xsc_list_first				list_first_entry_or_null
#define xsc_list_append(list, node)		list_add_tail(node, list)
#define xsc_list_insert(list, node, before)	((void)(list), list_add_tail(node, before))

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
	/* The poller's last find, since a lookup costs more than the rest of a completion */
	struct xsc_queues *last;
	u32 last_qpn;
};

static __always_inline struct xsc_queues *xsc_host_find(struct xsc_cq_host *host, u32 qpn)
{
	if (unlikely(!host->last || host->last_qpn != qpn)) {
		host->last = xa_load(&host->queues, qpn);
		host->last_qpn = qpn;
	}
	return host->last;
}

static inline void xsc_host_set_wc_qp(struct ib_wc *wc, const struct xsc_queues_host *host)
{
	wc->qp = host->qp;
}

static inline void xsc_host_set_wc_imm(struct ib_wc *wc, __be32 imm)
{
	wc->ex.imm_data = imm;
}

#endif
