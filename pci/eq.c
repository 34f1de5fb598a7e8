// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Event queues, through which the card reports on CQs and QPs. */
#include <linux/interrupt.h>
#include <linux/slab.h>

#include "function.h"
#include "trace.h"

#define XSC_OP_CREATE_EQ	0x301
#define XSC_OP_DESTROY_EQ	0x302

#define XSC_EQ_ENTRIES		1024
#define XSC_EQ_REPORT_EVERY	64

/* What an overflow does is not known, so there is room for an event from every CQ. */
#define XSC_CQS_PER_EQ		(XSC_EQ_ENTRIES - XSC_EQ_REPORT_EVERY)

struct xsc_eqe {
	u8 type;
	u8 subtype;
	__le16 queue;
	u8 reserved[3];
	u8 owner;
};

#define XSC_EQE_QUEUE		GENMASK(14, 0)
#define XSC_EQE_OWNER		0x80
#define XSC_EQ_SIZE		(XSC_EQ_ENTRIES * sizeof(struct xsc_eqe))

/* The rest are those of enum xsc_qp_event. */
enum {
	XSC_EQE_COMPLETION	= 0x00,
	XSC_EQE_CQ_ERROR	= 0x04,
	XSC_EQE_INTERNAL_ERROR	= 0x08,
};

struct xsc_create_eq_request {
	struct xsc_request_header header;
	__be16 vector;
	__be16 page_count;
	u8 log_entries;
	u8 reserved0;
	__be16 function_id;
	u8 is_async;
	u8 reserved1[7];
	__be64 pages[XSC_EQ_SIZE / XSC_PAGE_SIZE];
};

static_assert(offsetof(struct xsc_create_eq_request, pages) == 24);

struct xsc_eq {
	spinlock_t lock;	/* held while events are delivered */
	u32 consumed;
	u32 eqn;
	struct xsc_buffer *ring;
	struct xsc_function *fn;
	atomic_t cq_count;
	int irq;
	char name[40];
} ____cacheline_aligned_in_smp;

static void xsc_ring_eq(struct xsc_eq *eq, bool arm)
{
	struct xsc_function *fn = eq->fn;
	u64 word = (u64)arm << fn->xdev.chip->eq_number_bits | eq->eqn;
	unsigned int bits = fn->xdev.chip->eq_index_bits;

	xsc_write_register(&fn->xdev, fn->xdev.bar + fn->eqs.doorbell,
			   word << bits | (eq->consumed & GENMASK(bits - 1, 0)));
}

static void xsc_deliver(struct xsc_eq *eq, const struct xsc_eqe *eqe, bool interrupted)
{
	u32 number = le16_get_bits(eqe->queue, XSC_EQE_QUEUE);
	struct xsc_eqs *eqs = &eq->fn->eqs;
	struct xsc_hw_cq *cq;
	u8 type = eqe->type;

	trace_xsc_queue_event(xsc_dev(eq->fn), eq->eqn, type, number);
	switch (type) {
	case XSC_EQE_COMPLETION:
	case XSC_EQE_INTERNAL_ERROR:
		/* Destroying a CQ takes every EQ's lock, so this one needs no reference. */
		cq = xa_load(&eqs->cqs, number);
		if (cq)
			cq->complete(cq, interrupted);
		break;
	case XSC_EQE_CQ_ERROR:
		cq = xa_load(&eqs->cqs, number);
		if (cq)
			cq->error(cq);
		break;
	case XSC_QP_EVENT_FATAL:
	case XSC_QP_EVENT_REQUEST:
	case XSC_QP_EVENT_ACCESS:
		atomic_notifier_call_chain(&eqs->qp_listeners, type, &number);
		break;
	}
}

/* One lap at most: arming an EQ that has more raises another interrupt. */
static void xsc_service_eq(struct xsc_eq *eq, bool interrupted)
{
	const struct xsc_eqe *ring = eq->ring->cpu;
	unsigned int count;

	guard(spinlock_irqsave)(&eq->lock);
	for (count = 0; count < XSC_EQ_ENTRIES; count++) {
		const struct xsc_eqe *eqe = &ring[eq->consumed % XSC_EQ_ENTRIES];

		if (!(READ_ONCE(eqe->owner) & XSC_EQE_OWNER) != !(eq->consumed & XSC_EQ_ENTRIES))
			break;
		/* Read the entry after its owner bit. */
		dma_rmb();
		xsc_deliver(eq, eqe, interrupted);
		eq->consumed++;
		if ((count + 1) % XSC_EQ_REPORT_EVERY == 0)
			xsc_ring_eq(eq, false);
	}
	if (count || interrupted)
		xsc_ring_eq(eq, true);
}

static irqreturn_t xsc_eq_interrupt(int irq, void *eq)
{
	xsc_service_eq(eq, true);
	return IRQ_HANDLED;
}

void xsc_deliver_events(struct xsc_device *xdev)
{
	struct xsc_function *fn = xsc_function_of(xdev);

	/* Handlers raise softirqs, which are to run as this ends. */
	local_bh_disable();
	for (unsigned int i = 0; i < fn->eqs.count; i++)
		xsc_service_eq(&fn->eqs.queues[i], false);
	local_bh_enable();
}
EXPORT_SYMBOL_GPL(xsc_deliver_events);

/* An EQ whose interrupt was lost would never be armed again. */
static void xsc_sweep(struct work_struct *work)
{
	struct xsc_function *fn = container_of(work, struct xsc_function, eqs.sweep.work);

	xsc_deliver_events(&fn->xdev);
	xsc_check_health(fn);
	queue_delayed_work(system_dfl_wq, &fn->eqs.sweep, round_jiffies_relative(HZ));
}

/*
 * One for each CPU, or as many as it takes to hold @cqs. No card is known to let
 * EQs share a vector, and the chip's vectors are too few for VFs to have spare ones.
 */
unsigned int xsc_wanted_eqs(struct xsc_function *fn, u32 cqs)
{
	return max(num_online_cpus(), fn->xdev.chip->is_vf ? 0 : DIV_ROUND_UP(cqs, XSC_CQS_PER_EQ));
}

static struct xsc_eq *xsc_completion_eq(struct xsc_function *fn, unsigned int vector)
{
	return &fn->eqs.queues[1 + vector];
}

/* Makes room for a CQ, on *@vector if it can, and returns the EQ's number. */
int xsc_join_eq(struct xsc_function *fn, unsigned int *vector)
{
	unsigned int vectors = fn->eqs.count - 1;

	for (unsigned int i = 0; i < vectors; i++) {
		unsigned int candidate = (*vector + i) % vectors;
		struct xsc_eq *eq = xsc_completion_eq(fn, candidate);

		if (atomic_add_unless(&eq->cq_count, 1, XSC_CQS_PER_EQ)) {
			*vector = candidate;
			return eq->eqn;
		}
	}
	return -ENOMEM;
}

void xsc_leave_eq(struct xsc_function *fn, unsigned int vector)
{
	atomic_dec(&xsc_completion_eq(fn, vector)->cq_count);
}

void xsc_listen_qps(struct xsc_device *xdev, struct notifier_block *nb)
{
	atomic_notifier_chain_register(&xsc_function_of(xdev)->eqs.qp_listeners, nb);
}
EXPORT_SYMBOL_GPL(xsc_listen_qps);

void xsc_unlisten_qps(struct xsc_device *xdev, struct notifier_block *nb)
{
	atomic_notifier_chain_unregister(&xsc_function_of(xdev)->eqs.qp_listeners, nb);
}
EXPORT_SYMBOL_GPL(xsc_unlisten_qps);

static int xsc_send_create_eq(struct xsc_eq *eq, unsigned int entry)
{
	struct xsc_pages pages = xsc_buffer_pages(eq->ring);
	struct xsc_function *fn = eq->fn;
	struct xsc_create_eq_request request = {
		.header = XSC_REQUEST(XSC_OP_CREATE_EQ, 0),
		.vector = cpu_to_be16(fn->xdev.fw.vector_base + entry),
		.page_count = cpu_to_be16(pages.count),
		.log_entries = ilog2(XSC_EQ_ENTRIES),
		.function_id = cpu_to_be16(fn->xdev.fw.function_id),
		.is_async = entry == XSC_VECTOR_ASYNC,
	};
	struct xsc_short_reply reply;
	int err;

	xsc_list_pages(request.pages, &pages, 0, ARRAY_SIZE(request.pages));
	err = xsc_call(&fn->xdev, &request, &reply);
	if (err)
		return err;

	eq->eqn = be32_to_cpu(reply.value);
	if (eq->eqn >> fn->xdev.chip->eq_number_bits) {
		xsc_fail(&fn->xdev, "firmware gave an impossible EQ number");
		return -EIO;
	}
	err = xsc_claim_numbers(&fn->xdev, XSC_OBJECT_EQ, eq->eqn, 1);
	if (err == -ENOMEM)
		xsc_release_object(&fn->xdev, XSC_OP_DESTROY_EQ, eq->eqn);
	return err;
}

static void xsc_send_destroy_eq(struct xsc_eq *eq)
{
	xsc_disclaim_number(&eq->fn->xdev, XSC_OBJECT_EQ, eq->eqn);
	xsc_release_object(&eq->fn->xdev, XSC_OP_DESTROY_EQ, eq->eqn);
}

static int xsc_create_eq(struct xsc_function *fn, struct xsc_eq *eq, unsigned int entry)
{
	struct xsc_device *xdev = &fn->xdev;
	struct xsc_eqe *ring;
	int err;

	spin_lock_init(&eq->lock);
	eq->fn = fn;
	eq->irq = pci_irq_vector(xdev->pdev, entry);
	snprintf(eq->name, sizeof(eq->name), "xsc_eq%u@pci:%s", entry, pci_name(xdev->pdev));

	eq->ring = xsc_alloc_buffer(xdev, XSC_EQ_SIZE);
	if (!eq->ring)
		return -ENOMEM;
	ring = eq->ring->cpu;
	for (unsigned int i = 0; i < XSC_EQ_ENTRIES; i++)
		ring[i].owner = XSC_EQE_OWNER;

	err = xsc_send_create_eq(eq, entry);
	if (err)
		goto free_ring;
	err = request_irq(eq->irq, xsc_eq_interrupt, 0, eq->name, eq);
	if (err)
		goto destroy_eq;
	xsc_service_eq(eq, true);
	return 0;

destroy_eq:
	xsc_send_destroy_eq(eq);
free_ring:
	xsc_free_buffer(xdev, eq->ring);
	return err;
}

void xsc_eqs_stop(struct xsc_function *fn)
{
	struct xsc_eqs *eqs = &fn->eqs;

	cancel_delayed_work_sync(&eqs->sweep);
	for (struct xsc_eq *eq = eqs->queues; eq < eqs->queues + eqs->count; eq++) {
		free_irq(eq->irq, eq);
		xsc_send_destroy_eq(eq);
		xsc_free_buffer(&fn->xdev, eq->ring);
	}
	eqs->count = 0;
	kfree(eqs->queues);
}

int xsc_eqs_start(struct xsc_function *fn)
{
	struct xsc_caps *caps = &fn->xdev.caps;
	struct xsc_eqs *eqs = &fn->eqs;

	eqs->queues = kzalloc_objs(*eqs->queues, 1 + eqs->vectors);
	if (!eqs->queues)
		return -ENOMEM;

	for (; eqs->count <= eqs->vectors; eqs->count++) {
		unsigned int entry = eqs->count ? fn->xdev.chip->first_comp_vector + eqs->count - 1 :
						  XSC_VECTOR_ASYNC;
		int err = xsc_create_eq(fn, &eqs->queues[eqs->count], entry);

		/* A spare one only makes room for more CQs. */
		if (err == -ENOMEM && eqs->count > fn->xdev.comp_vectors)
			break;
		if (err) {
			xsc_eqs_stop(fn);
			return err;
		}
	}

	caps->max_cq = min(caps->max_cq, (eqs->count - 1) * XSC_CQS_PER_EQ);
	queue_delayed_work(system_dfl_wq, &eqs->sweep, HZ);
	return 0;
}

void xsc_eqs_init(struct xsc_function *fn)
{
	xa_init(&fn->eqs.cqs);
	ATOMIC_INIT_NOTIFIER_HEAD(&fn->eqs.qp_listeners);
	INIT_DELAYED_WORK(&fn->eqs.sweep, xsc_sweep);
}
