/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The provider's side of the code in queue/. */
#ifndef XSC_QUEUE_HOST_H
#define XSC_QUEUE_HOST_H

#include <infiniband/verbs.h>

#include "dialect.h"
#include "queue/send.h"

#define VERB(name)	IBV_##name
#define REFUSAL(error)	(error)

#define verbs_qp_cap	ibv_qp_cap
#define verbs_qp_state	ibv_qp_state
#define verbs_recv_wr	ibv_recv_wr
#define verbs_send_wr	ibv_send_wr
#define verbs_sge	ibv_sge
#define verbs_srq_attr	ibv_srq_attr
#define verbs_wc	ibv_wc
#define verbs_wc_status	ibv_wc_status

#define XSC_HOST_DRAINS		0
#define XSC_HOST_DOUBTS_CQES	0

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
	void *doorbell;		/* NULL if the kernel rings it, or the queue has stopped */
	void *mapped;
	u64 word;		/* the doorbell's, with an index of 0 */
	int lone_sge;		/* the SGE count that the short path of post_recv takes */
	bool one_segment;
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

static inline void xsc_host_follow_state(struct xsc_wq_host *host, bool stopped)
{
	host->doorbell = stopped ? NULL : host->mapped;
	host->lone_sge = host->doorbell && host->one_segment ? 1 : INT_MIN;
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

static __always_inline void xsc_host_read_send(struct xsc_send *send, const struct ibv_send_wr *wr,
					       bool atomics)
{
	send->imm = wr->imm_data;
	send->remote_addr = wr->wr.rdma.remote_addr;
	send->rkey = wr->wr.rdma.rkey;

	if (atomics && unlikely(send->opcode >= IBV_WR_ATOMIC_CMP_AND_SWP)) {
		send->remote_addr = wr->wr.atomic.remote_addr;
		send->rkey = wr->wr.atomic.rkey;
		send->compare_add = wr->wr.atomic.compare_add;
		send->swap = wr->wr.atomic.swap;
	}
}

#endif
