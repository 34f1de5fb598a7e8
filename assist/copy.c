// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Has the card gather a wide SEND into a staging buffer, or scatter a wide receive from
 * one: each SGE is one SEND over a loopback connection. That is in the consumer's PD, so
 * its keys are checked, and belongs to one QP, so a bad key fails no other.
 */
#include "assist.h"
#include "queue/post.h"

#define XSC_COPIER_DEPTH	256U

static void queue_setup_work(struct xsc_assist *assist, unsigned long delay)
{
	queue_delayed_work(to_xsc_dev(assist->cq->device)->wq, &assist->setup, delay);
}

void xsc_free_staging(struct xsc_job *job)
{
	if (!job->stage)
		return;
	ib_dma_unmap_single(job->queue->assist->cq->device, job->stage_dma, job->stage_size,
			    DMA_BIDIRECTIONAL);
	kfree(job->stage);
	job->stage = NULL;
}

/* Consumers treat a failed post as fatal, so if memory is short the request waits for it. */
bool xsc_alloc_staging(struct xsc_job *job)
{
	struct xsc_assist *assist = job->queue->assist;
	struct ib_device *ibdev = assist->cq->device;
	void *stage;

	if (job->stage && job->stage_size >= job->length)
		return true;

	xsc_free_staging(job);
	job->stage_size = kmalloc_size_roundup(job->length);
	stage = kzalloc(job->stage_size, GFP_ATOMIC | __GFP_NOWARN);
	if (stage) {
		job->stage_dma = ib_dma_map_single(ibdev, stage, job->stage_size,
						   DMA_BIDIRECTIONAL);
		if (!ib_dma_mapping_error(ibdev, job->stage_dma)) {
			job->stage = stage;
			return true;
		}
	}
	kfree(stage);
	queue_setup_work(assist, HZ / 100);
	return false;
}

static bool copier_has_room(struct ib_qp *ibqp, bool recv, u32 count)
{
	struct xsc_queues *queues = &to_xsc_qp(ibqp)->queues;
	struct xsc_wq *wq = recv ? &queues->rq : &queues->sq;

	return xsc_wq_end(wq) - wq->status.head >= count * wq->stride;
}

/* Writes a SEND and its receive for each SGE that the first @length bytes reach. */
static void post_job_copy(struct xsc_job *job, u32 length)
{
	struct xsc_assist *assist = job->queue->assist;
	struct xsc_queues *source = &to_xsc_qp(assist->copier.source)->queues;
	struct xsc_wq *sink = &to_xsc_qp(assist->copier.sink)->queues.rq;
	bool gathers = job->queue == &assist->sq;
	u32 head = source->sq.status.head;

	for (u32 i = 0, done = 0; done < length; i++) {
		u32 bytes = min(job->sges[i].length, length - done);
		struct ib_sge theirs = { job->sges[i].addr, bytes, job->sges[i].lkey };
		struct ib_sge ours = xsc_staging_sge(job, done, bytes);
		struct ib_send_wr wr = {
			.wr_id = (uintptr_t)job,
			.opcode = IB_WR_SEND,
			.sg_list = gathers ? &theirs : &ours,
			.num_sge = 1,
		};

		xsc_write_recv(source->format, sink, wr.wr_id, gathers ? &ours : &theirs, 1);
		xsc_write_usual(source->format, source, head, &wr);
		head += source->sq.stride;
		job->copy_cqes += 2;
		done += bytes;
	}
	xsc_announce_requests(sink);
	xsc_set_head(&source->sq, head);
	xsc_announce_requests(&source->sq);
}

/* Returns false if the job has to wait, or has been given a status. Needs the assist's lock. */
bool xsc_start_copy(struct xsc_job *job, u32 length)
{
	struct xsc_assist *assist = job->queue->assist;

	if (assist->copier_state == XSC_COPIER_DOWN) {
		assist->copier_state = XSC_COPIER_WANTED;
		queue_setup_work(assist, 0);
	} else if (assist->copier_state == XSC_COPIER_BROKEN) {
		job->status = IB_WC_GENERAL_ERR;
	}
	if (assist->copier_state != XSC_COPIER_UP ||
	    !copier_has_room(assist->copier.source, false, job->sge_count) ||
	    !copier_has_room(assist->copier.sink, true, job->sge_count))
		return false;

	post_job_copy(job, length);
	return true;
}

/* A job keeps its buffers until both ends have completed or flushed all its parts. */
void xsc_copy_completed(struct xsc_job *job, enum ib_wc_status status)
{
	struct xsc_assist *assist = job->queue->assist;

	job->copy_cqes--;
	if (likely(!status))
		return;

	/* A bad key is the consumer's error. Keep it over what the copier's other QP reports. */
	if (job->status != IB_WC_LOC_PROT_ERR)
		job->status = status == IB_WC_LOC_PROT_ERR ? status : IB_WC_GENERAL_ERR;
	if (assist->copier_state != XSC_COPIER_UP)
		return;
	assist->copier_state = XSC_COPIER_BROKEN;
	xsc_ib_fail_qp(to_xsc_qp(assist->copier.source), XSC_REPORT_NOTHING);
	xsc_ib_fail_qp(to_xsc_qp(assist->copier.sink), XSC_REPORT_NOTHING);
}

u32 xsc_job_copier_depth(struct ib_device *ibdev)
{
	return min(XSC_COPIER_DEPTH, to_xsc_dev(ibdev)->geometry.max_qp_depth);
}

int xsc_create_job_copier(struct xsc_assist *assist)
{
	return xsc_loopback_create(&assist->copier, assist->qp->ibqp.pd, assist->cq,
				   xsc_job_copier_depth(assist->cq->device));
}

/* The copier is connected at its first use: the SRP target never has one, nor iSER's on andes. */
void xsc_ib_assist_setup(struct work_struct *work)
{
	struct xsc_assist *assist = container_of(work, struct xsc_assist, setup.work);

	if (READ_ONCE(assist->copier_state) == XSC_COPIER_WANTED) {
		/* Use the QP's own GID: if that goes away, the QP fails anyway. */
		int index = READ_ONCE(assist->qp->attr.ah_attr.grh.sgid_index);
		int err = xsc_create_job_copier(assist) ?:
			  xsc_loopback_connect_at(&assist->copier, index);

		if (err)
			ibdev_warn_ratelimited(assist->cq->device,
					       "QP %u fails: its wide messages need two more QPs, connected to each other: %pe\n",
					       assist->qp->ibqp.qp_num, ERR_PTR(err));
		scoped_guard(spinlock_irq, &assist->lock)
			assist->copier_state = err ? XSC_COPIER_BROKEN : XSC_COPIER_UP;
	}
	queue_work(system_bh_wq, &assist->progress);
}
