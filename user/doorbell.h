/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Ringing doorbells for a process that has no doorbell page. */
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
struct xsc_db_table {
	struct mutex mutex;		/* protects the list, and changes to the leaves */
	struct list_head files;
	struct xsc_device *xdev;
	/* A two-level table by queue number: an xarray's lookup would more than double the cost. */
	struct xsc_db_entry **leaves[XSC_QUEUE_KINDS][XSC_MAX_QUEUES / XSC_QUEUES_PER_LEAF];
};

/* The register write that rings one queue, worked out in advance. */
struct xsc_db_write {
	void __iomem *reg;
	u64 word;		/* with an index of 0 */
	u32 index_mask;
	const u32 *index;	/* in the process's status */
};

/* A QP's or CQ's entry in its context's table. All zero for a kernel consumer's. */
struct xsc_db_entry {
	/* Indexed by enum xsc_arm for a CQ, and by enum xsc_doorbell for a QP */
	struct xsc_db_write writes[XSC_ARM_COUNT];
	struct xsc_db_table *table;
	struct xsc_db_entry **slot;
};

struct xsc_doorbell_file {
	struct ib_uobject uobject;
	struct list_head node;
	struct mutex mutex ____cacheline_aligned;	/* held during each ioctl */
	struct xsc_db_table *table;			/* NULL once revoked */
};

void xsc_init_db_table(struct xsc_db_table *table, struct xsc_device *xdev);
void xsc_free_db_table(struct xsc_db_table *table);
int xsc_db_add_qp(struct xsc_qp *qp, struct ib_udata *udata);
int xsc_db_add_cq(struct xsc_cq *cq, struct ib_udata *udata);
void xsc_db_remove(struct xsc_db_entry *entry);
void xsc_open_doorbell_file(struct xsc_doorbell_file *file, struct xsc_db_table *table);
void xsc_revoke_doorbell_file(struct ib_uobject *uobject, enum rdma_remove_reason why);
long xsc_doorbell_ioctl(struct file *filp, unsigned int command, unsigned long number);

#endif
