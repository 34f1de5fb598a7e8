// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Keeps memory from being freed while the card may still write to it. */
#include <linux/dma-mapping.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "function.h"

void xsc_release_memory(struct xsc_device *xdev, struct xsc_held *held)
{
	struct xsc_function *fn = xsc_function_of(xdev);

	if (!held->abandoned && !xsc_has_failed(xdev)) {
		held->release(held);
		return;
	}

	if (!try_module_get(held->owner)) {
		dev_warn_once(xsc_dev(fn),
			      "leaking memory that the card may still write\n");
		return;
	}
	spin_lock(&fn->held_lock);
	list_add_tail(&held->node, &fn->held);
	spin_unlock(&fn->held_lock);
}
EXPORT_SYMBOL_GPL(xsc_release_memory);

size_t xsc_count_held(struct xsc_function *fn)
{
	size_t count;

	spin_lock(&fn->held_lock);
	count = list_count_nodes(&fn->held);
	spin_unlock(&fn->held_lock);
	return count;
}

void xsc_release_held(struct xsc_function *fn)
{
	struct xsc_held *held, *next;
	LIST_HEAD(list);

	spin_lock(&fn->held_lock);
	list_splice_init(&fn->held, &list);
	spin_unlock(&fn->held_lock);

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
