/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Kernel consumers' RC QPs that are deeper or wider than the card's. Requests wait
 * in software, and go to the card as they are, in pieces, or through a staging
 * buffer. The CPU cannot follow a DMA address, so the card does that copy too.
 *
 * The card's queues signal every request on a private CQ, whose interrupt drives
 * all progress. The consumer's CQs get their completions from software, in order.
 */
#ifndef XSC_ASSIST_H
#define XSC_ASSIST_H

#include <linux/llist.h>

#include "qp/internal.h"

/* Lets a storage target move 1 MiB in 16 requests. NVMe's cannot count to 256 of them. */
#define XSC_ASSIST_MAX_SGE	16U
#define XSC_ASSIST_MAX_WR	16384U

/* A staging buffer is contiguous. The widest consumer, NFS, needs 64 KiB. */
#define XSC_ASSIST_MAX_STAGED	SZ_128K

/* A request. It is free, or on one list of its queue's, or on its CQ's. */
struct xsc_job {
	struct list_head node;
	struct llist_node free_node;
	struct xsc_job_queue *queue;
	u64 wr_id;
	enum ib_wc_status status;	/* of its copy */
	u32 length;
	u8 sge_count;
	u8 copy_cqes;			/* CQEs still to come for its copy */
	bool signaled;
	bool staged;
	bool copied;
	bool solicited;
	union {
		struct ib_send_wr wr;	/* until the card has it */
		struct ib_rdma_wr rdma;
		struct ib_atomic_wr atomic;
		struct ib_wc wc;	/* once the card has completed it */
	};

	/* The staging buffer, kept for the job's next use. Only the card reads and writes it. */
	void *stage;
	dma_addr_t stage_dma;
	u32 stage_size;

	struct ib_sge sges[];	/* inline data follows the first */
};

struct xsc_job_queue {
	struct xsc_assist *assist;
	struct xsc_wq *card;
	struct xsc_cq *cq;		/* the consumer's */
	void *jobs;			/* one more than the depth, for a drain's marker */
	size_t job_size;
	u32 depth;
	u32 max_sge;

	/* The poller gives jobs back without the lock. */
	struct llist_head free;
	atomic_t used;

	struct list_head backlog;
	struct list_head on_card;
	struct list_head received;	/* receives that wait for the copier */
	struct list_head copying;	/* receives whose copy is under way */
	bool failed;			/* so that all later requests are flushed */
	enum xsc_arm event;		/* the strictest arming that new completions satisfy */
};

struct xsc_assist {
	struct xsc_qp *qp;
	struct ib_cq *cq;
	struct work_struct progress;
	struct delayed_work setup;	/* connects the copier, and retries allocations */
	struct xsc_loopback copier;

	spinlock_t lock;		/* protects the rest, and posting to the copier */
	struct xsc_job_queue sq;
	struct xsc_job_queue rq;
	enum {
		XSC_COPIER_DOWN,
		XSC_COPIER_WANTED,
		XSC_COPIER_UP,
		XSC_COPIER_BROKEN,
	} copier_state;
};

static inline struct xsc_job *xsc_first_job(struct list_head *list)
{
	return list_first_entry_or_null(list, struct xsc_job, node);
}

static inline struct ib_sge xsc_staging_sge(const struct xsc_job *job, u32 offset, u32 length)
{
	return (struct ib_sge){ job->stage_dma + offset, length,
				job->queue->assist->qp->ibqp.pd->local_dma_lkey };
}

/*
 * The card has no SEND with invalidate, so it goes as a plain SEND. The receiver sees that no
 * key was invalidated, and every one in Linux then invalidates the key itself.
 */
static inline struct ib_send_wr xsc_without_invalidation(const struct ib_send_wr *wr)
{
	struct ib_send_wr plain = *wr;

	if (plain.opcode == IB_WR_SEND_WITH_INV)
		plain.opcode = IB_WR_SEND;
	return plain;
}

/* completion.c */
void xsc_finish_job(struct xsc_job *job);
int xsc_ib_poll_jobs(struct xsc_cq *cq, int count, struct ib_wc *wc);

/* copy.c */
bool xsc_alloc_staging(struct xsc_job *job);
void xsc_free_staging(struct xsc_job *job);
bool xsc_start_copy(struct xsc_job *job, u32 length);
void xsc_copy_completed(struct xsc_job *job, enum ib_wc_status status);
u32 xsc_job_copier_depth(struct ib_device *ibdev);
int xsc_create_job_copier(struct xsc_assist *assist);
void xsc_ib_assist_setup(struct work_struct *work);

/* post.c */
void xsc_feed_jobs(struct xsc_job_queue *queue);
int xsc_ib_assist_post_send(struct xsc_assist *assist, const struct ib_send_wr **wr);
int xsc_ib_assist_post_recv(struct xsc_assist *assist, const struct ib_recv_wr **wr);

/* progress.c */
void xsc_ib_assist_progress(struct work_struct *work);

/* qp.c */
u32 xsc_ib_max_qp_wr(const struct xsc_ib_geometry *geometry);
bool xsc_ib_needs_assist(const struct xsc_ib_geometry *geometry, const struct ib_qp_cap *cap);
int xsc_ib_assist_create(struct xsc_qp *qp, struct ib_qp_init_attr *init,
			 struct ib_qp_init_attr *card);
void xsc_ib_assist_destroy(struct xsc_assist *assist);

#endif
