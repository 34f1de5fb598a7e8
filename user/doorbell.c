// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Doorbell files. Their ioctls name a queue of the file's context, and the kernel rings it
 * with the index in its status. The dispatch of a uverbs method would triple the cost.
 *
 * A ring holds only its file's mutex, so threads that each have a file share nothing.
 * Whoever takes a queue away passes through the mutexes of all the context's files.
 */
#include <linux/nospec.h>

#include "ud/ud.h"
#include "xsc_ib.h"

static_assert(XSC_LAST_UD_QPN - XSC_FIRST_UD_QPN < XSC_MAX_QUEUES);

void xsc_init_ringer(struct xsc_ringer *ringer, struct xsc_device *xdev)
{
	mutex_init(&ringer->mutex);
	INIT_LIST_HEAD(&ringer->files);
	ringer->xdev = xdev;
}

void xsc_free_ringer(struct xsc_ringer *ringer)
{
	for (int kind = 0; kind < XSC_QUEUE_KINDS; kind++)
		for (int i = 0; i < ARRAY_SIZE(ringer->leaves[kind]); i++)
			kfree(ringer->leaves[kind][i]);
}

static int allow_rings(struct xsc_ringer_entry *entry, struct ib_udata *udata,
		       enum xsc_queue_kind kind, u32 number)
{
	struct xsc_ucontext *ucontext = rdma_udata_to_drv_context(udata, struct xsc_ucontext,
								  ibucontext);
	struct xsc_ringer *ringer = &ucontext->ringer;
	struct xsc_ringer_entry ***leaf = &ringer->leaves[kind][number / XSC_QUEUES_PER_LEAF];

	guard(mutex)(&ringer->mutex);
	if (!*leaf) {
		/* Pairs with find_entry(). */
		smp_store_release(leaf, kzalloc_objs(**leaf, XSC_QUEUES_PER_LEAF,
						     GFP_KERNEL_ACCOUNT));
		if (!*leaf)
			return -ENOMEM;
	}
	entry->ringer = ringer;
	entry->slot = *leaf + number % XSC_QUEUES_PER_LEAF;
	smp_store_release(entry->slot, entry); /* likewise */
	return 0;
}

static struct xsc_bell make_bell(struct xsc_device *xdev, enum xsc_doorbell db, u64 word,
				 const u32 *index)
{
	return (struct xsc_bell){
		.reg = xdev->bar + xdev->doorbells[db],
		.word = word,
		.index_mask = xsc_doorbell_word(xdev->format, db, 0, U32_MAX),
		.index = index,
	};
}

int xsc_allow_qp_rings(struct xsc_qp *qp, struct ib_udata *udata)
{
	struct xsc_device *xdev = xsc_card(qp->ibqp.device);
	u32 qpn = qp->ibqp.qp_num;

	if (qp->ud)
		return allow_rings(&qp->ringer, udata, XSC_UD_QPS, qpn - XSC_FIRST_UD_QPN);

	for (enum xsc_doorbell db = XSC_DB_SEND; db <= XSC_DB_RECV; db++)
		qp->ringer.bells[db] =
			make_bell(xdev, db, xsc_doorbell_word(xdev->format, db, qpn, 0),
				  &(db == XSC_DB_SEND ? qp->sq : qp->rq).status->head);
	return allow_rings(&qp->ringer, udata, XSC_RC_QPS, qpn);
}

int xsc_allow_cq_rings(struct xsc_cq *cq, struct ib_udata *udata)
{
	struct xsc_device *xdev = xsc_card(cq->ibcq.device);

	for (enum xsc_arm arm = 0; arm < XSC_ARM_COUNT; arm++)
		cq->ringer.bells[arm] =
			make_bell(xdev, xsc_cq_doorbell(arm),
				  xsc_cq_doorbell_word(xdev->format, cq->hw.cqn, 0, arm),
				  &cq->completions.buffer.status->consumed);
	return allow_rings(&cq->ringer, udata, XSC_CQS, cq->hw.cqn);
}

/* On return no ring is under way, so the queue's number may go to another process. */
void xsc_forbid_rings(struct xsc_ringer_entry *entry)
{
	struct xsc_doorbell_file *file;

	if (!entry->ringer)
		return;

	guard(mutex)(&entry->ringer->mutex);
	WRITE_ONCE(*entry->slot, NULL);
	list_for_each_entry(file, &entry->ringer->files, node) {
		mutex_lock(&file->mutex);
		mutex_unlock(&file->mutex);
	}
}

void xsc_open_doorbell_file(struct xsc_doorbell_file *file, struct xsc_ringer *ringer)
{
	mutex_init(&file->mutex);
	file->ringer = ringer;
	guard(mutex)(&ringer->mutex);
	list_add(&file->node, &ringer->files);
}

/* The core calls this when the file is closed, or its context, or when the device goes. */
void xsc_revoke_doorbell_file(struct ib_uobject *uobject, enum rdma_remove_reason why)
{
	struct xsc_doorbell_file *file = container_of(uobject, struct xsc_doorbell_file, uobject);

	guard(mutex)(&file->ringer->mutex);
	guard(mutex)(&file->mutex);
	list_del(&file->node);
	file->ringer = NULL;
}

static __always_inline struct xsc_ringer_entry *
find_entry(struct xsc_ringer *ringer, enum xsc_queue_kind kind, unsigned long number)
{
	struct xsc_ringer_entry **leaf;

	if (number >= XSC_MAX_QUEUES)
		return NULL;
	number = array_index_nospec(number, XSC_MAX_QUEUES);
	leaf = READ_ONCE(ringer->leaves[kind][number / XSC_QUEUES_PER_LEAF]);
	return leaf ? READ_ONCE(leaf[number % XSC_QUEUES_PER_LEAF]) : NULL;
}

static __always_inline void ring_bell(struct xsc_device *xdev, const struct xsc_bell *bell)
{
	xsc_write_register(xdev, bell->reg,
			   bell->word | (READ_ONCE(*bell->index) & bell->index_mask));
}

static __always_inline int ring_rc_qp(struct xsc_ringer *ringer, unsigned long qpn,
				      enum xsc_doorbell db)
{
	struct xsc_ringer_entry *entry = find_entry(ringer, XSC_RC_QPS, qpn);

	if (!entry)
		return -ENOENT;
	ring_bell(ringer->xdev, &entry->bells[db]);
	return 0;
}

static int ring_ud_qp(struct xsc_ringer *ringer, unsigned long qpn)
{
	struct xsc_ringer_entry *entry = find_entry(ringer, XSC_UD_QPS, qpn - XSC_FIRST_UD_QPN);

	if (!entry)
		return -ENOENT;
	xsc_ud_send(container_of(entry, struct xsc_qp, ringer)->ud);
	return 0;
}

/* An EQ has room for one event from each CQ, and every arming that reaches the card can add one. */
static __always_inline bool may_arm(struct xsc_cq *cq, enum xsc_arm arm)
{
	u32 before = xchg(&cq->card_armed, arm);

	/* Either the card is still armed so, or its event is on the way. */
	if (before == arm)
		return false;
	if (before) {
		xsc_deliver_cq_events(xsc_card(cq->ibcq.device), &cq->hw);
		WRITE_ONCE(cq->card_armed, arm);
	}
	return true;
}

static __always_inline int ring_cq(struct xsc_ringer *ringer, unsigned long cqn, enum xsc_arm arm)
{
	struct xsc_ringer_entry *entry = find_entry(ringer, XSC_CQS, cqn);

	if (!entry)
		return -ENOENT;
	if (!arm || may_arm(container_of(entry, struct xsc_cq, ringer), arm))
		ring_bell(ringer->xdev, &entry->bells[arm]);
	return 0;
}

static int ring_queue(struct xsc_ringer *ringer, unsigned int command, unsigned long number)
{
	if (likely(command == XSC_IB_RING_SEND))
		return ring_rc_qp(ringer, number, XSC_DB_SEND);

	switch (command) {
	case XSC_IB_RING_RECV:
		return ring_rc_qp(ringer, number, XSC_DB_RECV);
	case XSC_IB_RING_UD_SEND:
		return ring_ud_qp(ringer, number);
	case XSC_IB_RING_CQ(XSC_ARM_NONE):
		return ring_cq(ringer, number, XSC_ARM_NONE);
	case XSC_IB_RING_CQ(XSC_ARM_SOLICITED):
		return ring_cq(ringer, number, XSC_ARM_SOLICITED);
	case XSC_IB_RING_CQ(XSC_ARM_ANY):
		return ring_cq(ringer, number, XSC_ARM_ANY);
	default:
		return -ENOTTY;
	}
}

long xsc_doorbell_ioctl(struct file *filp, unsigned int command, unsigned long number)
{
	struct xsc_doorbell_file *file = container_of(filp->private_data, struct xsc_doorbell_file,
						      uobject);

	guard(mutex)(&file->mutex);
	return likely(file->ringer) ? ring_queue(file->ringer, command, number) : -EIO;
}
