// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * ibv_post_send() and ibv_post_recv(). post_sends() and post_recvs() are the whole
 * verbs. In front of each stands a shortcut for one request with one SGE on a running
 * queue, which needs no loop and so saves few registers. It refuses nothing itself.
 */
#include "xsc.h"

/*
 * The verbs belong to the context, not to the QP. A queue that software serves keeps
 * its lock taken for good, so that a shortcut need ask why only if it finds it taken.
 */
void xsc_divert_sends(struct xsc_qp *qp, xsc_post_send_fn *post)
{
	qp->post_send = post;
	qp->queues.sq.lock = (struct xsc_lock){ .held = true };
}

void xsc_divert_recvs(struct xsc_qp *qp, xsc_post_recv_fn *post)
{
	qp->post_recv = post;
	qp->queues.rq.lock = (struct xsc_lock){ .held = true };
}

static __always_inline int end_list(const struct xsc_format *format, struct xsc_wq *wq,
				    enum xsc_doorbell db, bool posted, int err)
{
	if (likely(posted))
		return xsc_end_post(format, wq, db, wq->status.head, err);
	xsc_unlock(&wq->lock);
	return err;
}

/* What was refused may be a READ that has to be split, or be short of room because of one. */
static __attribute__((noinline)) int post_the_rest(struct xsc_qp *qp,
						   const struct ibv_send_wr *first,
						   struct ibv_send_wr **bad_wr,
						   const struct ibv_send_wr *wr)
{
	int err = xsc_post_sends_in_pieces(qp, &wr);

	if (err)
		*bad_wr = (struct ibv_send_wr *)wr;
	return end_list(qp->queues.format, &qp->queues.sq, XSC_DB_SEND, wr != first, err);
}

static __always_inline int post_sends(const struct xsc_format *format, struct ibv_qp *ibqp,
				      struct ibv_send_wr *first, struct ibv_send_wr **bad_wr)
{
	struct xsc_queues *queues = &to_xsc_qp(ibqp)->queues;
	const struct ibv_send_wr *wr = first;
	int err;

	xsc_lock(&queues->sq.lock);
	err = xsc_post_sends(format, queues, &wr);
	if (unlikely(err))
		return post_the_rest(to_xsc_qp(ibqp), first, bad_wr, wr);
	return end_list(format, &queues->sq, XSC_DB_SEND, first, 0);
}

static __always_inline int divert_or(struct ibv_qp *qp, struct ibv_send_wr *wr,
				     struct ibv_send_wr **bad_wr, xsc_post_send_fn *post)
{
	if (unlikely(to_xsc_qp(qp)->post_send))
		return to_xsc_qp(qp)->post_send(qp, wr, bad_wr);
	return post(qp, wr, bad_wr);
}

static __always_inline int post_one_send(const struct xsc_format *format, struct ibv_qp *ibqp,
					 struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr,
					 bool is_inline, xsc_post_send_fn *otherwise)
{
	struct xsc_queues *queues = &to_xsc_qp(ibqp)->queues;
	struct xsc_wq *sq = &queues->sq;
	u32 head;

	if (unlikely(!xsc_trylock(&sq->lock)))
		return divert_or(ibqp, wr, bad_wr, otherwise);

	head = sq->status.head;
	if (likely(xsc_wq_has_room(sq, head) &&
		   (is_inline ? !xsc_write_inline(format, queues, head, wr, 1) :
				xsc_write_usual(format, queues, head, wr)))) {
		head += sq->stride;
		xsc_set_head(sq, head);
		return xsc_end_post(format, sq, XSC_DB_SEND, head, 0);
	}
	xsc_unlock(&sq->lock);
	return otherwise(ibqp, wr, bad_wr);
}

static __always_inline int post_send(const struct xsc_format *format, struct ibv_qp *qp,
				     struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr,
				     xsc_post_send_fn *one_inline, xsc_post_send_fn *list)
{
	if (!wr || wr->next || wr->num_sge != 1)
		return divert_or(qp, wr, bad_wr, list);
	if (wr->send_flags & IBV_SEND_INLINE)
		return xsc_is_inline(wr) ? one_inline(qp, wr, bad_wr) :
					   divert_or(qp, wr, bad_wr, list);
	return post_one_send(format, qp, wr, bad_wr, false, list);
}

static __always_inline int post_recvs(const struct xsc_format *format, struct ibv_qp *ibqp,
				      struct ibv_recv_wr *first, struct ibv_recv_wr **bad_wr)
{
	struct xsc_queues *queues = &to_xsc_qp(ibqp)->queues;
	const struct ibv_recv_wr *wr = first;
	int err;

	if (unlikely(!xsc_trylock(&queues->rq.lock))) {
		if (to_xsc_qp(ibqp)->post_recv)
			return to_xsc_qp(ibqp)->post_recv(ibqp, first, bad_wr);
		xsc_lock(&queues->rq.lock);
	}
	err = xsc_post_recvs(format, &queues->rq, &wr);
	if (unlikely(err))
		*bad_wr = (struct ibv_recv_wr *)wr;
	return end_list(format, &queues->rq, XSC_DB_RECV, wr != first, err);
}

/* Only for a card whose receive WQEs have one segment. */
static __always_inline int post_one_recv(const struct xsc_format *format, struct ibv_qp *ibqp,
					 struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr,
					 bool mapped, xsc_post_recv_fn *otherwise)
{
	struct xsc_qp *qp = to_xsc_qp(ibqp);
	struct xsc_wq *rq = &qp->queues.rq;
	const struct ibv_sge *sge = wr->sg_list;
	u32 head, slot, length;

	if (wr->next || wr->num_sge != 1)
		return otherwise(ibqp, wr, bad_wr);
	length = sge->length;
	if (unlikely((int)length <= 0 || !xsc_trylock(&rq->lock)))
		return (qp->post_recv ?: otherwise)(ibqp, wr, bad_wr);

	head = rq->status.head;
	if (unlikely(!xsc_wq_has_room(rq, head))) {
		xsc_unlock(&rq->lock);
		return otherwise(ibqp, wr, bad_wr);
	}

	slot = head++ & rq->mask;
	/* The RQ's ids are the first of the records. */
	qp->records[slot] = wr->wr_id;
	xsc_set_seg(format, rq->segs + slot, sge->addr, length, sge->lkey);
	xsc_set_head(rq, head);
	if (!mapped)
		return xsc_ring_and_unlock(rq, 0);
	xsc_ring_mapped(format, rq, XSC_DB_RECV, head);
	xsc_unlock(&rq->lock);
	return 0;
}

/* Compiled once per generation, with its format as a constant. */
#define DEFINE_POST(name, generation)							\
static __attribute__((noinline)) int name##_post_sends(struct ibv_qp *qp,		\
		struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)			\
{											\
	return post_sends(xsc_format_of(generation), qp, wr, bad_wr);			\
}											\
static __attribute__((noinline)) int name##_post_inline(struct ibv_qp *qp,		\
		struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)			\
{											\
	return post_one_send(xsc_format_of(generation), qp, wr, bad_wr, true,		\
			     name##_post_sends);					\
}											\
static __attribute__((noinline)) int name##_post_send(struct ibv_qp *qp,		\
		struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)			\
{											\
	return post_send(xsc_format_of(generation), qp, wr, bad_wr, name##_post_inline,	\
			 name##_post_sends);						\
}											\
static __attribute__((noinline)) int name##_post_recvs(struct ibv_qp *qp,		\
		struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)			\
{											\
	return post_recvs(xsc_format_of(generation), qp, wr, bad_wr);			\
}											\
static __attribute__((noinline)) int name##_post_recv(struct ibv_qp *qp,		\
		struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)			\
{											\
	return post_one_recv(xsc_format_of(generation), qp, wr, bad_wr, true,		\
			     name##_post_recvs);					\
}											\
static int name##_post_recv_unmapped(struct ibv_qp *qp, struct ibv_recv_wr *wr,		\
				     struct ibv_recv_wr **bad_wr)			\
{											\
	return post_one_recv(xsc_format_of(generation), qp, wr, bad_wr, false,		\
			     name##_post_recvs);					\
}

#define POST_OPS(name) \
	{ name##_post_send, name##_post_recv, name##_post_recv_unmapped, name##_post_recvs }

DEFINE_POST(andes, XSC_ANDES)
DEFINE_POST(diamond, XSC_DIAMOND)
DEFINE_POST(diamond_next, XSC_DIAMOND_NEXT)

void xsc_set_post_ops(struct xsc_context *ctx)
{
	static const struct {
		xsc_post_send_fn *send;
		xsc_post_recv_fn *one_recv;
		xsc_post_recv_fn *one_recv_unmapped;
		xsc_post_recv_fn *recvs;
	} table[XSC_GENERATIONS] = {
		[XSC_ANDES] = POST_OPS(andes),
		[XSC_DIAMOND] = POST_OPS(diamond),
		[XSC_DIAMOND_NEXT] = POST_OPS(diamond_next),
	};
	typeof(table + 0) ops = table + ctx->geometry.generation;

	verbs_set_ops(&ctx->vctx, &(struct verbs_context_ops){
		.post_send = ops->send,
		.post_recv = ctx->geometry.recv_segs != 1 ? ops->recvs :
			     ctx->doorbells[XSC_DB_RECV] ? ops->one_recv : ops->one_recv_unmapped,
	});
}
