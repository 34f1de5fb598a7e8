// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * ibv_post_send() and ibv_post_recv(). Each first tries for one request of the
 * usual kind, which needs no stack frame, and otherwise jumps to the full loop.
 */
#include "xsc.h"

typedef int send_path(struct xsc_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr);
typedef int recv_path(struct xsc_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);

static __always_inline int end_list(const struct xsc_format *format, struct xsc_wq *wq,
				    enum xsc_doorbell db, bool posted, int err)
{
	if (likely(posted))
		return xsc_ring_and_unlock(format, wq, db, wq->head, err);
	xsc_unlock(&wq->lock);
	return err;
}

/* The paths are entered with the queue's lock held. */
static __always_inline int send_list(const struct xsc_format *format, struct xsc_queues *queues,
				     const struct ibv_send_wr *first, struct ibv_send_wr **bad_wr)
{
	const struct ibv_send_wr *wr = first;
	int err = xsc_post_sends(format, queues, &wr);

	if (unlikely(err))
		*bad_wr = (struct ibv_send_wr *)wr;
	return end_list(format, &queues->sq, XSC_DB_SEND, wr != first, err);
}

static __always_inline int recv_list(const struct xsc_format *format, struct xsc_queues *queues,
				     const struct ibv_recv_wr *first, struct ibv_recv_wr **bad_wr)
{
	const struct ibv_recv_wr *wr = first;
	int err = queues->rq.pool ? EINVAL : xsc_post_recvs(format, &queues->rq, &wr);

	if (unlikely(err))
		*bad_wr = (struct ibv_recv_wr *)wr;
	return end_list(format, &queues->rq, XSC_DB_RECV, wr != first, err);
}

static __always_inline int end_single(const struct xsc_format *format, struct xsc_wq *sq, u32 head)
{
	head += sq->stride;
	xsc_wq_publish(sq, head);
	return xsc_ring_and_unlock(format, sq, XSC_DB_SEND, head, 0);
}

static __always_inline int send_single(const struct xsc_format *format, struct xsc_qp *qp,
				       struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr,
				       send_path *list)
{
	struct xsc_queues *queues = &qp->queues;
	u32 head = queues->sq.head;

	if (xsc_write_plain(format, queues, head, wr, 2) ||
	    (xsc_is_inline(wr) && wr->num_sge == 1 &&
	     !xsc_write_inline(format, queues, head, wr, 1)))
		return end_single(format, &queues->sq, head);
	return list(qp, wr, bad_wr);
}

static __always_inline int post_send(const struct xsc_format *format, struct xsc_qp *qp,
				     struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr,
				     send_path *single, send_path *list)
{
	struct xsc_wq *sq = &qp->queues.sq;
	u32 head;

	xsc_lock(&sq->lock);
	head = sq->head;
	if (!wr || wr->next || unlikely(xsc_wq_is_full(sq, head)))
		return list(qp, wr, bad_wr);
	if (!xsc_write_plain(format, &qp->queues, head, wr, 1))
		return single(qp, wr, bad_wr);
	return end_single(format, sq, head);
}

static __always_inline int post_recv(const struct xsc_format *format, struct xsc_qp *qp,
				     struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr,
				     recv_path *list, recv_path *wait)
{
	struct xsc_wq *rq = &qp->queues.rq;
	struct ibv_sge sge;
	size_t offset;
	u32 head;

	if (unlikely(!xsc_trylock(&rq->lock)))
		return wait(qp, wr, bad_wr);
	head = rq->head;
	if (unlikely(xsc_wq_is_full(rq, head) || wr->next || wr->num_sge != rq->host.lone_sge))
		return list(qp, wr, bad_wr);
	sge = *wr->sg_list;
	if (unlikely((int)sge.length <= 0))
		return list(qp, wr, bad_wr);

	/* The RQ's requests come first, and one is as long as a segment. */
	static_assert(sizeof(struct xsc_request) == sizeof(struct xsc_seg));
	offset = (head++ & rq->mask) * (u32)sizeof(struct xsc_seg);
	((struct xsc_request *)((void *)qp->requests + offset))->wr_id = wr->wr_id;
	xsc_set_seg(format, (void *)rq->segs + offset, sge.addr, sge.length, sge.lkey);
	xsc_wq_publish(rq, head);
	xsc_ring_mapped(format, rq, XSC_DB_RECV, head);
	xsc_unlock(&rq->lock);
	return 0;
}

#define PATH(name, kind)								\
static __attribute__((noinline)) int name(struct xsc_qp *qp,				\
		struct ibv_##kind##_wr *wr, struct ibv_##kind##_wr **bad_wr)

/* Compiled once per generation, with its format as a constant. */
#define DEFINE_POST(name, generation)							\
PATH(name##_send_list, send)								\
{											\
	return send_list(xsc_format_of(generation), &qp->queues, wr, bad_wr);		\
}											\
PATH(name##_send_single, send)								\
{											\
	return send_single(xsc_format_of(generation), qp, wr, bad_wr, name##_send_list);\
}											\
PATH(name##_recv_list, recv)								\
{											\
	return recv_list(xsc_format_of(generation), &qp->queues, wr, bad_wr);		\
}											\
PATH(name##_recv_wait, recv)								\
{											\
	xsc_lock(&qp->queues.rq.lock);							\
	return name##_recv_list(qp, wr, bad_wr);					\
}											\
static int name##_post_send(struct ibv_qp *qp, struct ibv_send_wr *wr,			\
			    struct ibv_send_wr **bad_wr)				\
{											\
	return post_send(xsc_format_of(generation), to_xsc_qp(qp), wr, bad_wr,		\
			 name##_send_single, name##_send_list);				\
}											\
static int name##_post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr,			\
			    struct ibv_recv_wr **bad_wr)				\
{											\
	return post_recv(xsc_format_of(generation), to_xsc_qp(qp), wr, bad_wr,		\
			 name##_recv_list, name##_recv_wait);				\
}

DEFINE_POST(andes, XSC_ANDES)
DEFINE_POST(diamond, XSC_DIAMOND)
DEFINE_POST(diamond_next, XSC_DIAMOND_NEXT)

#define POST_OPS(name)	{ .post_send = name##_post_send, .post_recv = name##_post_recv }

const struct verbs_context_ops xsc_post_ops[XSC_GENERATIONS] = {
	[XSC_ANDES] = POST_OPS(andes),
	[XSC_DIAMOND] = POST_OPS(diamond),
	[XSC_DIAMOND_NEXT] = POST_OPS(diamond_next),
};
