// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Event queues, through which the card reports on CQs and QPs. */
#include <linux/interrupt.h>
#include <linux/slab.h>

#include "../function.h"
#include "../trace.h"

#define XSC_OP_CREATE_EQ	0x301
#define XSC_OP_DESTROY_EQ	0x302

#define XSC_EQ_ENTRIES		1024
#define XSC_EQ_REPORT_EVERY	64

/* An EQ has room for an event from each of its CQs, so it cannot overflow. */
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
	struct list_head node;
	struct xsc_buffer *ring;
	u32 consumed;
	u32 eqn;
	unsigned int cq_count;
};

/* Its first EQ lasts as long as it does. More are made when they are needed. */
struct xsc_vector {
	spinlock_t lock;	/* held while events are delivered */
	struct list_head eqs;	/* changes under both locks */
	struct xarray cqs;	/* those whose events may come here */
	struct mutex mutex;	/* guards the EQs' counts */
	struct xsc_function *fn;
	unsigned int entry;
	int irq;
} ____cacheline_aligned_in_smp;

static struct xsc_vector *xsc_eq_async_vector(struct xsc_function *fn)
{
	return &fn->eqs.vectors[0];
}

static struct xsc_vector *xsc_eq_comp_vector(struct xsc_function *fn,
					     unsigned int index)
{
	return &fn->eqs.vectors[1 + index];
}

static void xsc_eq_doorbell(struct xsc_function *fn, struct xsc_eq *eq,
			    bool arm)
{
	const struct xsc_chip *chip = fn->xdev.chip;
	u64 word;

	word = (u64)arm << chip->eq_number_bits | eq->eqn;
	word <<= chip->eq_index_bits;
	word |= eq->consumed & GENMASK(chip->eq_index_bits - 1, 0);
	xsc_write_register(&fn->xdev, fn->xdev.bar + fn->eqs.doorbell, word);
}

static void xsc_eq_dispatch(struct xsc_vector *vector, u8 type, u32 number,
			    bool interrupted)
{
	struct xsc_hw_cq *cq;

	switch (type) {
	case XSC_EQE_COMPLETION:
	case XSC_EQE_INTERNAL_ERROR:
		/* The CQ stays, since destroying it takes vector->lock. */
		cq = xa_load(&vector->cqs, number);
		if (cq)
			cq->complete(cq, interrupted);
		break;
	case XSC_EQE_CQ_ERROR:
		cq = xa_load(&vector->cqs, number);
		if (cq)
			cq->error(cq);
		break;
	case XSC_QP_EVENT_FATAL:
	case XSC_QP_EVENT_REQUEST:
	case XSC_QP_EVENT_ACCESS:
		xsc_clients_qp_event(vector->fn, number, type);
		break;
	}
}

/*
 * Handles one ring of events at most. If more are waiting, arming the EQ raises
 * another interrupt.
 */
static void xsc_eq_service(struct xsc_vector *vector, struct xsc_eq *eq,
			   bool interrupted)
{
	const struct xsc_eqe *ring = eq->ring->cpu;
	struct xsc_function *fn = vector->fn;
	unsigned int count;

	for (count = 0; count < XSC_EQ_ENTRIES; count++) {
		const struct xsc_eqe *eqe;
		u32 number;
		bool owner;

		eqe = &ring[eq->consumed % XSC_EQ_ENTRIES];
		owner = READ_ONCE(eqe->owner) & XSC_EQE_OWNER;
		if (owner != !!(eq->consumed & XSC_EQ_ENTRIES))
			break;
		/* Read the entry after its owner bit. */
		dma_rmb();
		number = le16_get_bits(eqe->queue, XSC_EQE_QUEUE);
		trace_xsc_queue_event(xsc_dev(fn), eq->eqn, eqe->type, number);
		xsc_eq_dispatch(vector, eqe->type, number, interrupted);
		eq->consumed++;
		if ((count + 1) % XSC_EQ_REPORT_EVERY == 0)
			xsc_eq_doorbell(fn, eq, false);
	}
	if (count || interrupted)
		xsc_eq_doorbell(fn, eq, true);
}

static void xsc_eq_service_vector(struct xsc_vector *vector, bool interrupted)
{
	unsigned long flags;
	struct xsc_eq *eq;

	spin_lock_irqsave(&vector->lock, flags);
	list_for_each_entry(eq, &vector->eqs, node)
		xsc_eq_service(vector, eq, interrupted);
	spin_unlock_irqrestore(&vector->lock, flags);
}

static irqreturn_t xsc_eq_interrupt(int irq, void *vector)
{
	xsc_eq_service_vector(vector, true);
	return IRQ_HANDLED;
}

static void xsc_eq_flush_vector(struct xsc_vector *vector)
{
	/* Handlers raise softirqs, which are to run as this ends. */
	local_bh_disable();
	xsc_eq_service_vector(vector, false);
	local_bh_enable();
}

void xsc_deliver_qp_events(struct xsc_device *xdev)
{
	xsc_eq_flush_vector(xsc_eq_async_vector(xsc_function_of(xdev)));
}
EXPORT_SYMBOL_GPL(xsc_deliver_qp_events);

void xsc_deliver_cq_events(struct xsc_device *xdev, struct xsc_hw_cq *cq)
{
	struct xsc_function *fn = xsc_function_of(xdev);

	xsc_eq_flush_vector(xsc_eq_comp_vector(fn, cq->vector));
}
EXPORT_SYMBOL_GPL(xsc_deliver_cq_events);

/* An EQ whose interrupt was lost would otherwise never be armed again. */
void xsc_eq_poll_all(struct xsc_function *fn)
{
	for (unsigned int i = 0; i < fn->eqs.count; i++)
		xsc_eq_flush_vector(&fn->eqs.vectors[i]);
}

static int xsc_eq_send_create(struct xsc_vector *vector, struct xsc_eq *eq)
{
	struct xsc_pages pages = xsc_buffer_pages(eq->ring);
	struct xsc_device *xdev = &vector->fn->xdev;
	struct xsc_create_eq_request request = {
		.header = XSC_REQUEST(XSC_OP_CREATE_EQ, 0),
		.vector = cpu_to_be16(xdev->fw.vector_base + vector->entry),
		.page_count = cpu_to_be16(pages.count),
		.log_entries = ilog2(XSC_EQ_ENTRIES),
		.function_id = cpu_to_be16(xdev->fw.function_id),
		.is_async = vector->entry == XSC_VECTOR_ASYNC,
	};
	struct xsc_short_reply reply;
	int err;

	xsc_list_pages(request.pages, &pages, 0, ARRAY_SIZE(request.pages));
	err = xsc_call(xdev, &request, &reply);
	if (err)
		return err;

	eq->eqn = be32_to_cpu(reply.value);
	if (eq->eqn >> xdev->chip->eq_number_bits) {
		xsc_fail(xdev, "firmware gave an impossible EQ number");
		return -EIO;
	}
	err = xsc_claim_numbers(xdev, XSC_OBJECT_EQ, eq->eqn, 1);
	if (err == -ENOMEM)
		eq->ring->memory.abandoned =
			!xsc_release_object(xdev, XSC_OP_DESTROY_EQ, eq->eqn);
	return err;
}

static struct xsc_eq *xsc_eq_create(struct xsc_vector *vector)
{
	struct xsc_device *xdev = &vector->fn->xdev;
	struct xsc_eq *eq = kzalloc_obj(*eq);
	struct xsc_eqe *ring;
	int err = -ENOMEM;

	if (!eq)
		return ERR_PTR(err);
	eq->ring = xsc_alloc_buffer(xdev, XSC_EQ_SIZE);
	if (!eq->ring)
		goto free;
	ring = eq->ring->cpu;
	for (unsigned int i = 0; i < XSC_EQ_ENTRIES; i++)
		ring[i].owner = XSC_EQE_OWNER;
	err = xsc_eq_send_create(vector, eq);
	if (err)
		goto free;

	spin_lock_irq(&vector->lock);
	list_add_tail(&eq->node, &vector->eqs);
	xsc_eq_doorbell(vector->fn, eq, true);
	spin_unlock_irq(&vector->lock);
	return eq;

free:
	xsc_free_buffer(xdev, eq->ring);
	kfree(eq);
	return ERR_PTR(err);
}

static void xsc_eq_destroy(struct xsc_vector *vector, struct xsc_eq *eq)
{
	struct xsc_device *xdev = &vector->fn->xdev;

	spin_lock_irq(&vector->lock);
	list_del(&eq->node);
	spin_unlock_irq(&vector->lock);

	/* An EQ on which an abandoned CQ remains is abandoned too. */
	xsc_disclaim_number(xdev, XSC_OBJECT_EQ, eq->eqn);
	eq->ring->memory.abandoned = eq->cq_count ||
		!xsc_release_object(xdev, XSC_OP_DESTROY_EQ, eq->eqn);
	xsc_free_buffer(xdev, eq->ring);
	kfree(eq);
}

static struct xsc_eq *xsc_eq_reserve(struct xsc_vector *vector, bool may_grow)
{
	struct xsc_eq *eq;

	mutex_lock(&vector->mutex);
	list_for_each_entry(eq, &vector->eqs, node)
		if (eq->cq_count < XSC_CQS_PER_EQ)
			goto found;
	eq = may_grow ? xsc_eq_create(vector) : ERR_PTR(-ENOMEM);
	if (IS_ERR(eq))
		goto unlock;
found:
	eq->cq_count++;
unlock:
	mutex_unlock(&vector->mutex);
	return eq;
}

/*
 * Reserves room for a CQ on an EQ of its vector. No card is known to let EQs
 * share a vector: if firmware refuses a further one, the CQ goes to another
 * vector.
 */
int xsc_eq_attach_cq(struct xsc_function *fn, struct xsc_hw_cq *cq, u32 *eqn)
{
	unsigned int vectors = fn->xdev.comp_vectors;

	for (unsigned int i = 0; i < vectors; i++) {
		unsigned int index = (cq->vector + i) % vectors;

		cq->eq = xsc_eq_reserve(xsc_eq_comp_vector(fn, index), !i);
		if (!IS_ERR(cq->eq)) {
			cq->vector = index;
			*eqn = cq->eq->eqn;
			return 0;
		}
	}
	return -ENOMEM;
}

void xsc_eq_detach_cq(struct xsc_function *fn, struct xsc_hw_cq *cq)
{
	struct xsc_vector *vector = xsc_eq_comp_vector(fn, cq->vector);

	mutex_lock(&vector->mutex);
	if (!--cq->eq->cq_count && !list_is_first(&cq->eq->node, &vector->eqs))
		xsc_eq_destroy(vector, cq->eq);
	mutex_unlock(&vector->mutex);
}

/* On return no handler of the CQ is running. */
void xsc_eq_unpublish_cq(struct xsc_function *fn, struct xsc_hw_cq *cq)
{
	xa_erase(&xsc_eq_comp_vector(fn, cq->vector)->cqs, cq->cqn);
	xa_erase(&xsc_eq_async_vector(fn)->cqs, cq->cqn);
	xsc_deliver_cq_events(&fn->xdev, cq);
	xsc_deliver_qp_events(&fn->xdev);
}

/* A CQ's errors come on the asynchronous vector. */
int xsc_eq_publish_cq(struct xsc_function *fn, struct xsc_hw_cq *cq)
{
	struct xsc_vector *vector = xsc_eq_comp_vector(fn, cq->vector);
	int err;

	/* Drain the events of any earlier CQ that had this number. */
	xsc_eq_unpublish_cq(fn, cq);
	err = xa_insert(&vector->cqs, cq->cqn, cq, GFP_KERNEL) ?:
	      xa_insert(&xsc_eq_async_vector(fn)->cqs, cq->cqn, cq, GFP_KERNEL);
	if (err)
		xsc_eq_unpublish_cq(fn, cq);
	return err;
}

static int xsc_eq_start_vector(struct xsc_function *fn, unsigned int index)
{
	struct xsc_vector *vector = &fn->eqs.vectors[index];
	struct pci_dev *pdev = fn->xdev.pdev;
	struct xsc_eq *eq;
	int err;

	spin_lock_init(&vector->lock);
	mutex_init(&vector->mutex);
	INIT_LIST_HEAD(&vector->eqs);
	xa_init(&vector->cqs);
	vector->fn = fn;
	vector->entry = index ? fn->xdev.chip->first_comp_vector + index - 1 :
				XSC_VECTOR_ASYNC;
	vector->irq = pci_irq_vector(pdev, vector->entry);

	eq = xsc_eq_create(vector);
	if (IS_ERR(eq))
		return PTR_ERR(eq);
	err = pci_request_irq(pdev, vector->entry, xsc_eq_interrupt, NULL,
			      vector, "xsc_eq%u@pci:%s", vector->entry,
			      pci_name(pdev));
	if (err) {
		xsc_eq_destroy(vector, eq);
		return err;
	}

	/* Firmware may read the MSI-X table only once, at ENABLE_MSIX. */
	if (index)
		xsc_affinity_start(fn, index - 1, vector->irq);
	return 0;
}

void xsc_eqs_stop(struct xsc_function *fn)
{
	struct xsc_eqs *eqs = &fn->eqs;

	for (unsigned int i = 0; i < eqs->count; i++) {
		struct xsc_vector *vector = &eqs->vectors[i];
		struct xsc_eq *eq, *next;

		xsc_affinity_stop(vector->irq);
		pci_free_irq(fn->xdev.pdev, vector->entry, vector);
		list_for_each_entry_safe(eq, next, &vector->eqs, node)
			xsc_eq_destroy(vector, eq);
	}
	eqs->count = 0;
	kfree(eqs->vectors);
}

int xsc_eqs_start(struct xsc_function *fn)
{
	struct xsc_eqs *eqs = &fn->eqs;

	eqs->vectors = kzalloc_objs(*eqs->vectors, 1 + fn->xdev.comp_vectors);
	if (!eqs->vectors)
		return -ENOMEM;

	for (; eqs->count <= fn->xdev.comp_vectors; eqs->count++) {
		int err = xsc_eq_start_vector(fn, eqs->count);

		if (err) {
			xsc_eqs_stop(fn);
			return err;
		}
	}
	return 0;
}
