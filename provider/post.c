// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* ibv_post_send() and ibv_post_recv(). */
#include "queue/post.h"
#include "xsc.h"

static __always_inline int post_send(const struct xsc_format *format, struct xsc_queues *queues,
				     const struct ibv_send_wr *first, struct ibv_send_wr **bad_wr)
{
	const struct ibv_send_wr *wr = first;
	int err;

	xsc_lock(&queues->sq.lock);
	err = xsc_post_sends(format, queues, &wr);
	if (unlikely(err))
		*bad_wr = (struct ibv_send_wr *)wr;
	if (unlikely(wr == first)) {
		xsc_unlock(&queues->sq.lock);
		return err;
	}
	return xsc_ring_and_unlock(format, queues, XSC_DB_SEND, queues->sq.head, err);
}

/* Entered with the queue's lock held. */
static __always_inline int post_recv_list(const struct xsc_format *format,
					  struct xsc_queues *queues,
					  const struct ibv_recv_wr *first,
					  struct ibv_recv_wr **bad_wr)
{
	const struct ibv_recv_wr *wr = first;
	int err;

	err = queues->rq.pool ? EINVAL : xsc_post_recvs(format, &queues->rq, &wr);
	if (unlikely(err))
		*bad_wr = (struct ibv_recv_wr *)wr;
	if (unlikely(wr == first)) {
		xsc_unlock(&queues->rq.lock);
		return err;
	}
	return xsc_ring_and_unlock(format, queues, XSC_DB_RECV, queues->rq.head, err);
}

/* One request with one buffer is what most applications post, and it needs no loop. */
static __always_inline int post_recv(const struct xsc_format *format, struct xsc_qp *qp,
				     struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr,
				     int (*list)(struct xsc_qp *qp, struct ibv_recv_wr *wr,
						 struct ibv_recv_wr **bad_wr))
{
	struct xsc_wq *rq = &qp->queues.rq;
	struct ibv_sge *sge;
	u32 head, slot;

	xsc_lock(&rq->lock);
	head = rq->head;
	if (unlikely(xsc_wq_is_full(rq, head) || wr->next || wr->num_sge != qp->lone_sge))
		return list(qp, wr, bad_wr);
	sge = wr->sg_list;
	if (unlikely(sge->length - 1 >= XSC_MAX_MESSAGE))
		return list(qp, wr, bad_wr);

	slot = head++ & rq->mask;
	xsc_set_seg(format, &rq->segs[slot], sge->addr, sge->length, sge->lkey);
	rq->requests[slot].wr_id = wr->wr_id;
	xsc_wq_publish(rq, head);
	return xsc_ring_and_unlock(format, &qp->queues, XSC_DB_RECV, head, 0);
}

#define DEFINE_POST(name, generation)							\
static int name##_post_send(struct ibv_qp *qp, struct ibv_send_wr *wr,			\
			    struct ibv_send_wr **bad_wr)				\
{											\
	return post_send(xsc_format_of(generation), &to_xsc_qp(qp)->queues, wr, bad_wr);\
}											\
static __attribute__((noinline)) int name##_post_recv_list(struct xsc_qp *qp,		\
		struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)			\
{											\
	return post_recv_list(xsc_format_of(generation), &qp->queues, wr, bad_wr);	\
}											\
static int name##_post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr,			\
			    struct ibv_recv_wr **bad_wr)				\
{											\
	return post_recv(xsc_format_of(generation), to_xsc_qp(qp), wr, bad_wr,		\
			 name##_post_recv_list);					\
}

XSC_FOR_EACH_GENERATION(DEFINE_POST)

#define POST_OPS(name, generation) \
	[generation] = { .post_send = name##_post_send, .post_recv = name##_post_recv },

const struct verbs_context_ops xsc_post_ops[XSC_GENERATIONS] = {
	XSC_FOR_EACH_GENERATION(POST_OPS)
};
