// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Keeps memory from being freed while the card may still write to it. */
#include <linux/dma-mapping.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "function.h"

/*
 * A failed card does no DMA, but has to be allowed it again to be sent the
 * reset command, and until that has run its old queues may come back to life.
 */
void xsc_release_memory(struct xsc_device *xdev, struct xsc_held *held)
{
	struct xsc_health *health = &xsc_function_of(xdev)->health;

	if (!xsc_has_failed(xdev)) {
		held->release(held);
		return;
	}

	if (!try_module_get(held->owner)) {
		dev_warn_once(&xdev->pdev->dev, "leaking memory that the card may still write\n");
		return;
	}
	guard(spinlock_irqsave)(&health->lock);
	list_add_tail(&held->node, &health->held);
}
EXPORT_SYMBOL_GPL(xsc_release_memory);

void xsc_release_held(struct xsc_function *fn)
{
	struct xsc_held *held, *next;
	LIST_HEAD(list);

	scoped_guard(spinlock_irqsave, &fn->health.lock)
		list_splice_init(&fn->health.held, &list);

	list_for_each_entry_safe(held, next, &list, node) {
		struct module *owner = held->owner;

		held->release(held);
		module_put(owner);
	}
}

static void xsc_release_buffer(struct xsc_held *held)
{
	struct xsc_buffer *buffer = container_of(held, struct xsc_buffer, held);

	dma_free_coherent(buffer->dev, buffer->size, buffer->cpu, buffer->dma);
	kfree(buffer);
}

struct xsc_buffer *xsc_alloc_buffer(struct xsc_device *xdev, size_t size)
{
	struct xsc_buffer *buffer = kzalloc_obj(*buffer);

	if (!buffer)
		return NULL;
	buffer->size = size;
	buffer->dev = &xdev->pdev->dev;
	/* No owner: this module deals with what is held before it lets go of the function. */
	buffer->held.release = xsc_release_buffer;
	buffer->cpu = dma_alloc_coherent(buffer->dev, size, &buffer->dma,
					 GFP_KERNEL | __GFP_NOWARN);
	if (!buffer->cpu) {
		kfree(buffer);
		return NULL;
	}
	return buffer;
}
EXPORT_SYMBOL_GPL(xsc_alloc_buffer);

void xsc_free_buffer(struct xsc_device *xdev, struct xsc_buffer *buffer)
{
	if (buffer)
		xsc_release_memory(xdev, &buffer->held);
}
EXPORT_SYMBOL_GPL(xsc_free_buffer);
