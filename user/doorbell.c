// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Doorbell files. Their ioctls name a queue of the file's context, and the kernel rings it
 * with the index in its status. The dispatch of a uverbs method would triple the cost.
 *
 * An ioctl holds only its file's mutex, so threads that each have a file share nothing.
 * Removing a queue takes each file's mutex in turn, to wait for the ioctls under way.
 */
#include <linux/nospec.h>

#include "ud/ud.h"
#include "xsc_ib.h"

static_assert(XSC_LAST_UD_QPN - XSC_FIRST_UD_QPN < XSC_MAX_QUEUES);

void xsc_init_db_table(struct xsc_db_table *table, struct xsc_device *xdev)
{
	mutex_init(&table->mutex);
	INIT_LIST_HEAD(&table->files);
	table->xdev = xdev;
}

void xsc_free_db_table(struct xsc_db_table *table)
{
	for (int kind = 0; kind < XSC_QUEUE_KINDS; kind++)
		for (int i = 0; i < ARRAY_SIZE(table->leaves[kind]); i++)
			kfree(table->leaves[kind][i]);
}

static int add_db_entry(struct xsc_db_entry *entry, struct ib_udata *udata,
			enum xsc_queue_kind kind, u32 number)
{
	struct xsc_ucontext *ucontext = rdma_udata_to_drv_context(udata, struct xsc_ucontext,
								  ibucontext);
	struct xsc_db_table *table = &ucontext->db_table;
	struct xsc_db_entry ***leaf = &table->leaves[kind][number / XSC_QUEUES_PER_LEAF];

	guard(mutex)(&table->mutex);
	if (!*leaf) {
		/* Pairs with find_db_entry(). */
		smp_store_release(leaf, kzalloc_objs(**leaf, XSC_QUEUES_PER_LEAF,
						     GFP_KERNEL_ACCOUNT));
		if (!*leaf)
			return -ENOMEM;
	}
	entry->table = table;
	entry->slot = *leaf + number % XSC_QUEUES_PER_LEAF;
	smp_store_release(entry->slot, entry); /* likewise */
	return 0;
}

static struct xsc_db_write make_db_write(struct xsc_device *xdev, enum xsc_doorbell db, u64 word,
					 const u32 *index)
{
	return (struct xsc_db_write){
		.reg = xdev->bar + xdev->doorbells[db],
		.word = word,
		.index_mask = xsc_doorbell_word(xdev->format, db, 0, U32_MAX),
		.index = index,
	};
}

int xsc_db_add_qp(struct xsc_qp *qp, struct ib_udata *udata)
{
	struct xsc_device *xdev = xsc_card(qp->ibqp.device);
	u32 qpn = qp->ibqp.qp_num;

	if (qp->ud)
		return add_db_entry(&qp->db_entry, udata, XSC_UD_QPS, qpn - XSC_FIRST_UD_QPN);

	for (enum xsc_doorbell db = XSC_DB_SEND; db <= XSC_DB_RECV; db++)
		qp->db_entry.writes[db] =
			make_db_write(xdev, db, xsc_doorbell_word(xdev->format, db, qpn, 0),
				      &(db == XSC_DB_SEND ? qp->sq : qp->rq).status->head);
	return add_db_entry(&qp->db_entry, udata, XSC_RC_QPS, qpn);
}

int xsc_db_add_cq(struct xsc_cq *cq, struct ib_udata *udata)
{
	struct xsc_device *xdev = xsc_card(cq->ibcq.device);

	for (enum xsc_arm arm = 0; arm < XSC_ARM_COUNT; arm++)
		cq->db_entry.writes[arm] =
			make_db_write(xdev, xsc_cq_doorbell(arm),
				      xsc_cq_doorbell_word(xdev->format, cq->hw.cqn, 0, arm),
				      &cq->completions.buffer.status->consumed);
	return add_db_entry(&cq->db_entry, udata, XSC_CQS, cq->hw.cqn);
}

/* On return no ioctl can ring the queue, so its number may go to another process. */
void xsc_db_remove(struct xsc_db_entry *entry)
{
	struct xsc_doorbell_file *file;

	if (!entry->table)
		return;

	guard(mutex)(&entry->table->mutex);
	WRITE_ONCE(*entry->slot, NULL);
	list_for_each_entry(file, &entry->table->files, node) {
		mutex_lock(&file->mutex);
		mutex_unlock(&file->mutex);
	}
}

void xsc_open_doorbell_file(struct xsc_doorbell_file *file, struct xsc_db_table *table)
{
	mutex_init(&file->mutex);
	file->table = table;
	guard(mutex)(&table->mutex);
	list_add(&file->node, &table->files);
}

/* The core calls this when the file is closed, or its context, or when the device goes. */
void xsc_revoke_doorbell_file(struct ib_uobject *uobject, enum rdma_remove_reason why)
{
	struct xsc_doorbell_file *file = container_of(uobject, struct xsc_doorbell_file, uobject);

	guard(mutex)(&file->table->mutex);
	guard(mutex)(&file->mutex);
	list_del(&file->node);
	file->table = NULL;
}

static __always_inline struct xsc_db_entry *
find_db_entry(struct xsc_db_table *table, enum xsc_queue_kind kind, unsigned long number)
{
	struct xsc_db_entry **leaf;

	if (number >= XSC_MAX_QUEUES)
		return NULL;
	number = array_index_nospec(number, XSC_MAX_QUEUES);
	leaf = READ_ONCE(table->leaves[kind][number / XSC_QUEUES_PER_LEAF]);
	return leaf ? READ_ONCE(leaf[number % XSC_QUEUES_PER_LEAF]) : NULL;
}

static __always_inline void write_db(struct xsc_device *xdev, const struct xsc_db_write *write)
{
	xsc_write_register(xdev, write->reg,
			   write->word | (READ_ONCE(*write->index) & write->index_mask));
}

static __always_inline int ring_rc_qp(struct xsc_db_table *table, unsigned long qpn,
				      enum xsc_doorbell db)
{
	struct xsc_db_entry *entry = find_db_entry(table, XSC_RC_QPS, qpn);

	if (!entry)
		return -ENOENT;
	write_db(table->xdev, &entry->writes[db]);
	return 0;
}

static int ring_ud_qp(struct xsc_db_table *table, unsigned long qpn)
{
	struct xsc_db_entry *entry = find_db_entry(table, XSC_UD_QPS, qpn - XSC_FIRST_UD_QPN);

	if (!entry)
		return -ENOENT;
	xsc_ud_send(container_of(entry, struct xsc_qp, db_entry)->ud);
	return 0;
}

/*
 * Returns whether to pass an arming on to the card. An EQ has room for one event from each CQ,
 * so a process must not be able to add a second before the first has been handled.
 */
static __always_inline bool cq_needs_arming(struct xsc_cq *cq, enum xsc_arm arm)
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

static __always_inline int ring_cq(struct xsc_db_table *table, unsigned long cqn, enum xsc_arm arm)
{
	struct xsc_db_entry *entry = find_db_entry(table, XSC_CQS, cqn);

	if (!entry)
		return -ENOENT;
	if (!arm || cq_needs_arming(container_of(entry, struct xsc_cq, db_entry), arm))
		write_db(table->xdev, &entry->writes[arm]);
	return 0;
}

static int ring_queue(struct xsc_db_table *table, unsigned int command, unsigned long number)
{
	if (likely(command == XSC_IB_RING_SEND))
		return ring_rc_qp(table, number, XSC_DB_SEND);

	switch (command) {
	case XSC_IB_RING_RECV:
		return ring_rc_qp(table, number, XSC_DB_RECV);
	case XSC_IB_RING_UD_SEND:
		return ring_ud_qp(table, number);
	case XSC_IB_RING_CQ(XSC_ARM_NONE):
		return ring_cq(table, number, XSC_ARM_NONE);
	case XSC_IB_RING_CQ(XSC_ARM_SOLICITED):
		return ring_cq(table, number, XSC_ARM_SOLICITED);
	case XSC_IB_RING_CQ(XSC_ARM_ANY):
		return ring_cq(table, number, XSC_ARM_ANY);
	default:
		return -ENOTTY;
	}
}

long xsc_doorbell_ioctl(struct file *filp, unsigned int command, unsigned long number)
{
	struct xsc_doorbell_file *file = container_of(filp->private_data, struct xsc_doorbell_file,
						      uobject);

	guard(mutex)(&file->mutex);
	return likely(file->table) ? ring_queue(file->table, command, number) : -EIO;
}
