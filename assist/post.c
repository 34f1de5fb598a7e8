// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Taking an assisted QP's requests, and feeding them to the card as it has room. */
#include "assist.h"
#include "queue/post.h"

/* A receiver sees each WQE of a SEND or of a WRITE with immediate, so those are staged instead. */
static bool can_split_wr(const struct ib_send_wr *wr)
{
	return wr->opcode == IB_WR_RDMA_WRITE || wr->opcode == IB_WR_RDMA_READ;
}

static bool has_earlier_jobs(const struct xsc_job_queue *queue)
{
	return !list_empty(&queue->on_card) || !list_empty(&queue->received) ||
	       !list_empty(&queue->copying);
}

static void start_job_gather(struct xsc_job *job)
{
	/* An earlier READ may be filling the memory that is to be copied. */
	if (job->wr.send_flags & IB_SEND_FENCE && has_earlier_jobs(job->queue))
		return;
	job->copied = xsc_alloc_staging(job) && xsc_start_copy(job, job->length);
}

/* Returns false if the request has to wait, or has failed. So does start_recv_job(). */
static bool start_send_job(struct xsc_job *job, u32 room)
{
	struct xsc_wq *sq = job->queue->card;
	struct xsc_queues *queues = sq->queues;
	struct ib_send_wr *wr = &job->wr;
	u32 head = sq->status.head, pieces = 1;

	if (job->staged && !job->copied) {
		start_job_gather(job);
		return false;
	}
	if (can_split_wr(wr))
		pieces = xsc_count_pieces(queues, wr->opcode, job->sge_count);
	if (room < max(pieces, 1) * sq->stride)
		return false;

	if (job->staged) {
		job->sges[0] = xsc_staging_sge(job, 0, job->length);
		wr->num_sge = 1;
	}
	if (pieces > 1) {
		head = xsc_split_request(queues, xsc_begin_wr(queues->format, queues, head, wr),
					 head, job->sges, job->sge_count);
	} else {
		xsc_write_send(queues->format, queues, head, wr);
		head += sq->stride;
	}
	xsc_set_head(sq, head);
	return true;
}

static bool start_recv_job(struct xsc_job *job, u32 room)
{
	struct xsc_wq *rq = job->queue->card;
	struct ib_sge stage;

	if (!room || (job->staged && !xsc_alloc_staging(job)))
		return false;

	stage = xsc_staging_sge(job, 0, job->length);
	xsc_write_recv(rq->queues->format, rq, (uintptr_t)job, job->staged ? &stage : job->sges,
		       job->staged ? 1 : job->sge_count);
	return true;
}

/* Moves as much of the backlog to the card as fits, with one doorbell. Needs the assist's lock. */
void xsc_feed_jobs(struct xsc_job_queue *queue)
{
	struct xsc_wq *card = queue->card;
	struct xsc_job *job;
	u32 head, end;

	if (list_empty(&queue->backlog))
		return;

	xsc_lock(&card->lock);
	head = card->status.head;
	end = xsc_wq_end(card);
	while ((job = xsc_first_job(&queue->backlog)) && !job->copy_cqes) {
		if (job->status || queue->failed || xsc_wq_is_stopped(card)) {
			if (has_earlier_jobs(queue))
				break;
			job->wc = (struct ib_wc){ .status = IB_WC_WR_FLUSH_ERR };
			xsc_finish_job(job);
		} else if (xsc_wq_is_recv(card) ? start_recv_job(job, end - card->status.head) :
						  start_send_job(job, end - card->status.head)) {
			list_move_tail(&job->node, &queue->on_card);
		} else if (!job->status) {
			break;
		}
	}
	if (card->status.head != head)
		xsc_announce_requests(card);
	xsc_unlock(&card->lock);
}

/* Takes a free job, which the caller must then pass to accept_job(). */
static struct xsc_job *alloc_job(struct xsc_job_queue *queue, u64 wr_id)
{
	u32 most = queue->depth + (xsc_wq_is_stopped(queue->card) ? XSC_DRAIN_MARKERS : 0);
	struct xsc_job *job;

	if (!xsc_wq_capacity(queue->card))
		return ERR_PTR(-EINVAL);
	/* Pairs with free_job(). */
	if (atomic_read_acquire(&queue->used) >= most)
		return ERR_PTR(-ENOMEM);

	job = llist_entry(llist_del_first(&queue->free), struct xsc_job, free_node);
	job->wr_id = wr_id;
	job->status = IB_WC_SUCCESS;
	job->length = 0;
	job->sge_count = 0;
	job->copy_cqes = 0;
	job->copied = false;
	job->solicited = false;
	return job;
}

static int accept_job(struct xsc_job *job, int err)
{
	struct xsc_job_queue *queue = job->queue;

	if (!err && job->staged && job->length > XSC_ASSIST_MAX_STAGED) {
		ibdev_warn_ratelimited(queue->assist->qp->ibqp.device,
				       "refused a message of %u bytes in %u SGEs: no more than %u can be copied\n",
				       job->length, job->sge_count, XSC_ASSIST_MAX_STAGED);
		err = -EINVAL;
	}
	if (err) {
		llist_add(&job->free_node, &queue->free);
		return err;
	}
	atomic_inc(&queue->used);
	list_add_tail(&job->node, &queue->backlog);
	return 0;
}

/* Saturates, since a receive's SGEs may add up to more than 32 bits can hold. */
static u32 add_lengths(u32 a, u32 b)
{
	return min_t(u64, (u64)a + b, U32_MAX);
}

/* Merges adjacent SGEs, as a large buffer's pages often are, which saves WQEs and copies. */
static int job_save_sges(struct xsc_job *job, const struct ib_sge *sge, u32 count)
{
	struct ib_sge *last = NULL;

	if (count > job->queue->max_sge)
		return -EINVAL;

	for (; count; count--, sge++) {
		if (!sge->length)
			continue;
		if (last && last->lkey == sge->lkey && last->addr + last->length == sge->addr) {
			last->length = add_lengths(last->length, sge->length);
		} else {
			last = &job->sges[job->sge_count++];
			*last = *sge;
		}
		job->length = add_lengths(job->length, sge->length);
	}
	return 0;
}

static int job_save_inline(struct xsc_job *job, const struct ib_sge *sge, int count)
{
	u32 most = job->queue->card->queues->max_inline;
	void *data = &job->sges[1];

	for (; count > 0; count--, sge++) {
		if (sge->length > most - job->length)
			return -EINVAL;
		memcpy(data + job->length, (void *)(uintptr_t)sge->addr, sge->length);
		job->length += sge->length;
	}
	job->sges[job->sge_count++] = (struct ib_sge){ (uintptr_t)data, job->length };
	return 0;
}

static int job_save_send(struct xsc_job *job, const struct ib_send_wr *posted)
{
	struct xsc_qp *qp = job->queue->assist->qp;
	struct ib_send_wr *wr = &job->wr;
	bool atomic;
	int err;

	*wr = xsc_without_invalidation(posted);
	if ((u32)wr->opcode >= XSC_SEND_OPS || !qp->queues.max_sge[wr->opcode])
		return -EOPNOTSUPP;

	atomic = xsc_is_atomic(qp->queues.format, wr->opcode);
	if (atomic)
		job->atomic = *atomic_wr(posted);
	else if (xsc_wr_has_rdma(wr))
		job->rdma = *rdma_wr(posted);

	if (xsc_is_inline(wr))
		err = job_save_inline(job, wr->sg_list, wr->num_sge);
	else
		err = job_save_sges(job, wr->sg_list, wr->num_sge);
	if (err || job->length > XSC_MAX_MESSAGE ||
	    (atomic && (job->length != XSC_ATOMIC_BYTES || job->sge_count != 1)))
		return -EINVAL;

	job->signaled = qp->signal_all || wr->send_flags & IB_SEND_SIGNALED;
	job->staged = job->sge_count > qp->queues.max_sge[wr->opcode] && !can_split_wr(wr);
	wr->wr_id = (uintptr_t)job;
	wr->send_flags |= IB_SEND_SIGNALED;
	wr->sg_list = job->sges;
	wr->num_sge = job->sge_count;
	return 0;
}

static int job_save_recv(struct xsc_job *job, const struct ib_recv_wr *wr)
{
	int err = job_save_sges(job, wr->sg_list, wr->num_sge);

	job->signaled = true;
	job->staged = job->sge_count > job->queue->card->stride;
	return err;
}

/* Takes one of the two lists, and leaves it at the first request that was not posted. */
static int post_jobs(struct xsc_job_queue *queue, const struct ib_send_wr **send,
		     const struct ib_recv_wr **recv)
{
	int err = 0;

	guard(spinlock_irqsave)(&queue->assist->lock);
	while (send ? !!*send : !!*recv) {
		struct xsc_job *job = alloc_job(queue, send ? (*send)->wr_id : (*recv)->wr_id);

		err = PTR_ERR_OR_ZERO(job) ?:
		      accept_job(job, send ? job_save_send(job, *send) : job_save_recv(job, *recv));
		if (err)
			break;
		if (send)
			*send = (*send)->next;
		else
			*recv = (*recv)->next;
	}
	xsc_feed_jobs(queue);
	/* A flush may have made an event due, but no handler may run inside a verb. */
	if (unlikely(queue->event))
		queue_work(system_bh_wq, &queue->assist->progress);
	return err;
}

int xsc_ib_assist_post_send(struct xsc_assist *assist, const struct ib_send_wr **wr)
{
	return post_jobs(&assist->sq, wr, NULL);
}

int xsc_ib_assist_post_recv(struct xsc_assist *assist, const struct ib_recv_wr **wr)
{
	return post_jobs(&assist->rq, NULL, wr);
}
