// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Which kernel QPs are assisted, and the life of one. */
#include "assist.h"

/* Consumers size their CQs by max_qp_wr, so assistance does not raise it above max_cqe. */
u32 xsc_ib_max_qp_wr(const struct xsc_ib_geometry *geometry)
{
	return max(geometry->max_qp_depth, min(XSC_ASSIST_MAX_WR, xsc_max_cqe(geometry)));
}

/* The core gives a READ as many SGEs as a SEND, and the card takes only one. */
bool xsc_ib_needs_assist(const struct xsc_ib_geometry *geometry, const struct ib_qp_cap *cap)
{
	return max(cap->max_send_wr, cap->max_recv_wr) > geometry->max_qp_depth ||
	       cap->max_send_sge > 1 || cap->max_recv_sge > geometry->recv_segs;
}

static struct xsc_job *job_at(const struct xsc_job_queue *queue, u32 index)
{
	return queue->jobs + index * queue->job_size;
}

static u32 count_jobs(const struct xsc_job_queue *queue)
{
	return queue->jobs ? queue->depth + XSC_DRAIN_MARKERS : 0;
}

/* Also takes the queue's jobs off its CQ. */
static void free_all_jobs(struct xsc_job_queue *queue)
{
	xsc_lock(&queue->cq->completions.doorbell_lock);
	init_llist_head(&queue->free);
	for (u32 i = 0; i < count_jobs(queue); i++) {
		list_del_init(&job_at(queue, i)->node);
		__llist_add(&job_at(queue, i)->free_node, &queue->free);
	}
	atomic_set(&queue->used, 0);
	xsc_unlock(&queue->cq->completions.doorbell_lock);
	queue->failed = false;
	queue->event = XSC_ARM_NONE;
}

static int init_job_queue(struct xsc_assist *assist, struct xsc_job_queue *queue,
			  struct xsc_wq *card, struct ib_cq *ibcq, u32 depth, u32 max_sge,
			  u32 max_inline)
{
	u32 sges = max_t(u32, max_sge, 1 + DIV_ROUND_UP(max_inline, sizeof(struct ib_sge)));

	*queue = (struct xsc_job_queue){
		.assist = assist,
		.card = card,
		.cq = to_xsc_cq(ibcq),
		.job_size = struct_size_t(struct xsc_job, sges, sges),
		.depth = depth,
		.max_sge = max_sge,
		.backlog = LIST_HEAD_INIT(queue->backlog),
		.on_card = LIST_HEAD_INIT(queue->on_card),
		.received = LIST_HEAD_INIT(queue->received),
		.copying = LIST_HEAD_INIT(queue->copying),
	};
	queue->jobs = kvcalloc(depth + XSC_DRAIN_MARKERS, queue->job_size, GFP_KERNEL);
	if (!queue->jobs)
		return -ENOMEM;

	for (u32 i = 0; i < count_jobs(queue); i++) {
		job_at(queue, i)->queue = queue;
		INIT_LIST_HEAD(&job_at(queue, i)->node);
	}
	free_all_jobs(queue);
	return 0;
}

static void destroy_job_queue(struct xsc_job_queue *queue)
{
	for (u32 i = 0; i < count_jobs(queue); i++)
		xsc_free_staging(job_at(queue, i));
	kvfree(queue->jobs);
}

static void on_private_completion(struct ib_cq *cq, void *context)
{
	queue_work(system_bh_wq, &((struct xsc_assist *)context)->progress);
}

static int create_private_cq(struct xsc_assist *assist, struct ib_qp_init_attr *card)
{
	struct ib_device *ibdev = assist->qp->ibqp.device;
	struct ib_cq_init_attr attr = {
		.cqe = card->cap.max_send_wr + card->cap.max_recv_wr +
		       2 * xsc_job_copier_depth(ibdev),
		.comp_vector = card->recv_cq->comp_vector,
	};
	struct ib_cq *cq = ib_create_cq(ibdev, on_private_completion, NULL, assist, &attr);

	if (IS_ERR(cq))
		return PTR_ERR(cq);
	assist->cq = cq;
	card->send_cq = cq;
	card->recv_cq = cq;
	return 0;
}

static int fit_cap_to_card(const struct xsc_ib_geometry *geometry, struct ib_qp_cap *cap)
{
	struct xsc_qp_shape shape;

	if (max(cap->max_send_wr, cap->max_recv_wr) > xsc_ib_max_qp_wr(geometry) ||
	    max(cap->max_send_sge, cap->max_recv_sge) > XSC_ASSIST_MAX_SGE)
		return -EINVAL;

	/* A READ may take a WQE for each SGE. */
	cap->max_send_wr = min(max(cap->max_send_wr, 1) * max(cap->max_send_sge, 1),
			       geometry->max_qp_depth);
	cap->max_recv_wr = min(cap->max_recv_wr, geometry->max_qp_depth);
	cap->max_send_sge = min(cap->max_send_sge, xsc_max_send_sge(geometry));
	cap->max_recv_sge = min(cap->max_recv_sge, geometry->recv_segs);
	return xsc_fit_qp(geometry, cap, false, &shape);
}

/* The card's queues are closed and empty, but a poster may still be at the backlog. */
static void assist_reset(struct xsc_assist *assist)
{
	disable_work_sync(&assist->progress);
	disable_delayed_work_sync(&assist->setup);
	scoped_guard(spinlock_irq, &assist->lock)
		assist->copier_state = XSC_COPIER_BROKEN;
	if (assist->copier.sink)
		xsc_loopback_disconnect(&assist->copier);

	scoped_guard(spinlock_irq, &assist->lock) {
		assist->copier_state = XSC_COPIER_DOWN;
		free_all_jobs(&assist->sq);
		free_all_jobs(&assist->rq);
	}
	enable_delayed_work(&assist->setup);
	/* An interrupt may have come while the work was disabled, so have it arm the CQ again. */
	enable_and_queue_work(system_bh_wq, &assist->progress);
}

static void assist_enter(struct xsc_qp *qp, enum ib_qp_state old, enum ib_qp_state state)
{
	if (state == IB_QPS_RESET)
		assist_reset(qp->assist);
	else if (state == IB_QPS_ERR)
		queue_work(system_bh_wq, &qp->assist->progress);
}

static const struct xsc_qp_ops assist_qp_ops = {
	.enter = assist_enter,
};

/*
 * Gives in @card the QP that the card is to have. The consumer gets no more SGEs than it
 * asked for: the NFS server would use them, and each wide SEND is a copy.
 */
int xsc_ib_assist_create(struct xsc_qp *qp, struct ib_qp_init_attr *init,
			 struct ib_qp_init_attr *card)
{
	const struct xsc_ib_geometry *geometry = &to_xsc_dev(qp->ibqp.device)->geometry;
	struct ib_qp_cap *cap = &init->cap;
	struct xsc_assist *assist;
	int err;

	*card = *init;
	err = fit_cap_to_card(geometry, &card->cap);
	if (err)
		return err;
	assist = kzalloc_obj(*assist);
	if (!assist)
		return -ENOMEM;

	assist->qp = qp;
	spin_lock_init(&assist->lock);
	INIT_WORK(&assist->progress, xsc_ib_assist_progress);
	INIT_DELAYED_WORK(&assist->setup, xsc_ib_assist_setup);
	cap->max_send_sge = max(cap->max_send_sge, 1);
	cap->max_recv_sge = max(cap->max_recv_sge, 1);
	cap->max_inline_data = card->cap.max_inline_data;
	err = init_job_queue(assist, &assist->sq, &qp->queues.sq, init->send_cq, cap->max_send_wr,
			     cap->max_send_sge, cap->max_inline_data) ?:
	      init_job_queue(assist, &assist->rq, &qp->queues.rq, init->recv_cq, cap->max_recv_wr,
			     cap->max_recv_sge, 0) ?:
	      create_private_cq(assist, card);
	/* Whoever asks for wide receives will use them, so a lack of QPs had better show now. */
	if (!err && cap->max_recv_sge > geometry->recv_segs)
		err = xsc_create_job_copier(assist);
	if (err) {
		xsc_ib_assist_destroy(assist);
		return err;
	}

	qp->assist = assist;
	qp->ops = &assist_qp_ops;
	ib_req_notify_cq(assist->cq, IB_CQ_NEXT_COMP);
	return 0;
}

/* Call this after the card's QP has been destroyed, or if it was never created. */
void xsc_ib_assist_destroy(struct xsc_assist *assist)
{
	disable_work_sync(&assist->progress);
	disable_delayed_work_sync(&assist->setup);
	xsc_loopback_destroy(&assist->copier);
	destroy_job_queue(&assist->sq);
	destroy_job_queue(&assist->rq);
	if (assist->cq)
		ib_destroy_cq(assist->cq);
	kfree(assist);
}
