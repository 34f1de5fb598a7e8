/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The queues of a UD QP, which the card never sees. Each is a ring of requests in
 * the process's memory, and each count has one writer:
 *
 * - The poster writes a request and moves the head. For sends it then calls the kernel.
 * - The kernel writes the outcome into the request and moves "done". It raises the
 *   CQ's event if that is armed.
 * - The poller reports the requests up to "done", and moves a tail of its own.
 *
 * The kernel sets XSC_IB_UD_STOPPED after its last completion. The poller then flushes
 * the rest, which needs no kernel and so works when the device has gone. A reset closes
 * the queue, and the provider then takes the head and the tail back to "done".
 */
#ifndef XSC_QUEUE_UD_H
#define XSC_QUEUE_UD_H

#include "queue.h"

#define XSC_UD_MAX_WR		16384
#define XSC_UD_MAX_SGE		16
#define XSC_UD_MAX_INLINE	256

struct xsc_ud_ring {
	void *wqes;
	u32 depth;		/* a power of two */
	u32 stride;
	u32 max_sge;
};

static_assert(sizeof(struct verbs_sge) == sizeof(struct ib_uverbs_sge));

static inline struct xsc_ib_ud_wqe *xsc_ud_wqe(const struct xsc_ud_ring *ring, u32 count)
{
	return ring->wqes + (count & (ring->depth - 1)) * ring->stride;
}

static inline void *xsc_ud_data(struct xsc_ib_ud_wqe *wqe)
{
	return wqe + 1;
}

static inline u32 xsc_ud_max_inline(const struct xsc_ud_ring *ring)
{
	return ring->max_sge * sizeof(struct verbs_sge);
}

static inline size_t xsc_ud_ring_bytes(const struct xsc_ud_ring *ring)
{
	return ring->depth * ring->stride;
}

static inline void xsc_fit_ud_ring(struct xsc_ud_ring *ring, u32 *max_wr, u32 *max_sge)
{
	ring->depth = roundup_pow_of_two(*max_wr ?: 1);
	ring->max_sge = *max_sge ?: 1;
	ring->stride = sizeof(struct xsc_ib_ud_wqe) + xsc_ud_max_inline(ring);
	*max_wr = ring->depth;
	*max_sge = ring->max_sge;
}

/* Raises @cap to what the QP will really take. Its buffer holds the RQ and then the SQ. */
static inline int xsc_fit_ud(struct verbs_qp_cap *cap, struct xsc_ud_ring *rq,
			     struct xsc_ud_ring *sq)
{
	if (cap->max_send_wr > XSC_UD_MAX_WR || cap->max_recv_wr > XSC_UD_MAX_WR ||
	    cap->max_send_sge > XSC_UD_MAX_SGE || cap->max_recv_sge > XSC_UD_MAX_SGE ||
	    cap->max_inline_data > XSC_UD_MAX_INLINE)
		return REFUSAL(EINVAL);

	cap->max_send_sge = max_t(u32, cap->max_send_sge,
				  DIV_ROUND_UP(cap->max_inline_data, sizeof(struct verbs_sge)));
	xsc_fit_ud_ring(rq, &cap->max_recv_wr, &cap->max_recv_sge);
	xsc_fit_ud_ring(sq, &cap->max_send_wr, &cap->max_send_sge);
	cap->max_inline_data = xsc_ud_max_inline(sq);
	return 0;
}

/* Whether a request that is done gives a completion, and one that @arm asks an event for. */
static inline bool xsc_ud_is_due(enum xsc_arm arm, u8 status, u8 flags, bool recv)
{
	if (status != VERB(WC_SUCCESS))
		return true;
	if (arm == XSC_ARM_SOLICITED)
		return recv && flags & XSC_IB_UD_SOLICITED;
	return recv || flags & XSC_IB_UD_SIGNALED;
}

#endif
