/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The provider's side of the code in queue/. */
#ifndef XSC_QUEUE_HOST_H
#define XSC_QUEUE_HOST_H

#include <infiniband/verbs.h>

#include "dialect.h"

#define VERB(name)	IBV_##name
#define REFUSAL(error)	(error)

#define verbs_qp_cap	ibv_qp_cap
#define verbs_recv_wr	ibv_recv_wr
#define verbs_send_wr	ibv_send_wr
#define verbs_sge	ibv_sge
#define verbs_wc	ibv_wc
#define verbs_wc_status	ibv_wc_status

#define xsc_wr_imm(wr)		((wr)->imm_data)
#define xsc_wr_atomic(request)	(&(request)->wr.atomic)
#define xsc_wr_rdma(request)	(&(request)->wr.rdma)

/* Every request has those fields, and to copy them costs less than to ask. */
static inline bool xsc_wr_has_rdma(const struct ibv_send_wr *wr)
{
	return true;
}

#define XSC_DRAIN_MARKERS	0

/* A success that the card invents harms only this process, and the check costs a fifth more. */
#define XSC_CHECK_EVERY_CQE	false

#define xsc_list				list_head
#define xsc_list_node				list_node
#define xsc_list_init				list_head_init
#define xsc_list_node_init			list_node_init
#define xsc_list_end(list)			(&(list)->n)
#define xsc_list_first				list_top
#define xsc_list_append				list_add_tail
#define xsc_list_insert(list, node, before)	list_add_before(list, before, node)

static inline bool xsc_is_listed(const struct list_node *node)
{
	return node->next != node;
}

/* A spinlock that is inlined: the calls to pthread's cost more than posting a receive. */
struct xsc_lock {
	u32 held;
	bool unshared;		/* one thread owns the object, and takes no lock */
};

static inline void xsc_lock_init(struct xsc_lock *lock)
{
	*lock = (struct xsc_lock){};
}

static __always_inline bool xsc_trylock(struct xsc_lock *lock)
{
	return unlikely(lock->unshared) ||
	       !(__atomic_fetch_or(&lock->held, 1, __ATOMIC_ACQUIRE) & 1);
}

static __always_inline void xsc_lock(struct xsc_lock *lock)
{
	while (unlikely(!xsc_trylock(lock)))
		while (READ_ONCE(lock->held))
#if __has_builtin(__builtin_ia32_pause)
			__builtin_ia32_pause();
#else
			continue;
#endif
}

static __always_inline void xsc_unlock(struct xsc_lock *lock)
{
	__atomic_store_n(&lock->held, 0, __ATOMIC_RELEASE);
}

struct xsc_wq_host {
	void *doorbell;		/* NULL if the kernel rings it */
	u64 word;		/* the doorbell's, with an index of 0; or else the ioctl */
};

struct xsc_queues_host {
	u32 qp_num;
};

struct xsc_cq_host {
	struct xsc_queues **table;	/* the context's, by QP number */
};

static __always_inline struct xsc_queues *xsc_host_find(struct xsc_cq_host *host, u32 qpn)
{
	return host->table[qpn];
}

static __always_inline void xsc_host_set_wc_qp(struct ibv_wc *wc,
					       const struct xsc_queues_host *host)
{
	wc->qp_num = host->qp_num;
}

static __always_inline void xsc_host_set_wc_imm(struct ibv_wc *wc, __be32 imm)
{
	wc->imm_data = imm;
}

#endif
