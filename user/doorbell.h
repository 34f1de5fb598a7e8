/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Ringing for a process that has no doorbell page. */
#ifndef XSC_DOORBELL_H
#define XSC_DOORBELL_H

#include <linux/xsc/format.h>
#include <rdma/ib_verbs.h>

struct xsc_cq;
struct xsc_qp;

#define XSC_QUEUES_PER_LEAF	256

enum xsc_queue_kind {
	XSC_RC_QPS,
	XSC_UD_QPS,
	XSC_CQS,
	XSC_QUEUE_KINDS
};

/* The queues of one context, which its doorbell files may ring. */
struct xsc_ringer {
	struct mutex mutex;		/* the list, and changes to the leaves */
	struct list_head files;
	struct xsc_device *xdev;
	/* By number. An xarray's look-up would cost more than all the rest of a ring. */
	struct xsc_ringer_entry **leaves[XSC_QUEUE_KINDS][XSC_MAX_QUEUES / XSC_QUEUES_PER_LEAF];
};

/* A doorbell of one queue, worked out in advance. */
struct xsc_bell {
	void __iomem *reg;
	u64 word;		/* with an index of 0 */
	u32 index_mask;
	const u32 *index;	/* in the process's status */
};

/* A QP's or CQ's place in its context's ringer. All zero for the kernel's own. */
struct xsc_ringer_entry {
	struct xsc_bell bells[XSC_ARM_COUNT];	/* by enum xsc_arm; a QP's by enum xsc_doorbell */
	struct xsc_ringer *ringer;
	struct xsc_ringer_entry **slot;
};

struct xsc_doorbell_file {
	struct ib_uobject uobject;
	struct list_head node;
	struct mutex mutex ____cacheline_aligned;	/* held for each ring */
	struct xsc_ringer *ringer;			/* NULL once revoked */
};

void xsc_init_ringer(struct xsc_ringer *ringer, struct xsc_device *xdev);
void xsc_free_ringer(struct xsc_ringer *ringer);
int xsc_allow_qp_rings(struct xsc_qp *qp, struct ib_udata *udata);
int xsc_allow_cq_rings(struct xsc_cq *cq, struct ib_udata *udata);
void xsc_forbid_rings(struct xsc_ringer_entry *entry);
void xsc_open_doorbell_file(struct xsc_doorbell_file *file, struct xsc_ringer *ringer);
void xsc_revoke_doorbell_file(struct ib_uobject *uobject, enum rdma_remove_reason why);
long xsc_doorbell_ioctl(struct file *filp, unsigned int command, unsigned long number);

#endif
