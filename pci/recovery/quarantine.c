// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Keeps memory from being freed while the card may still write to it. */
#include <linux/dma-mapping.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "../function.h"

void xsc_release_memory(struct xsc_device *xdev, struct xsc_dma_memory *memory)
{
	struct xsc_function *fn = xsc_function_of(xdev);

	if (!memory->abandoned && !xsc_has_failed(xdev)) {
		memory->release(memory);
		return;
	}

	if (!try_module_get(memory->owner)) {
		dev_warn_once(xsc_dev(fn),
			      "leaking memory that the card may still write\n");
		return;
	}
	spin_lock(&fn->quarantine_lock);
	list_add_tail(&memory->node, &fn->quarantine);
	spin_unlock(&fn->quarantine_lock);
}
EXPORT_SYMBOL_GPL(xsc_release_memory);

size_t xsc_quarantine_count(struct xsc_function *fn)
{
	size_t count;

	spin_lock(&fn->quarantine_lock);
	count = list_count_nodes(&fn->quarantine);
	spin_unlock(&fn->quarantine_lock);
	return count;
}

void xsc_quarantine_release(struct xsc_function *fn)
{
	struct xsc_dma_memory *memory, *next;
	LIST_HEAD(list);

	spin_lock(&fn->quarantine_lock);
	list_splice_init(&fn->quarantine, &list);
	spin_unlock(&fn->quarantine_lock);

	list_for_each_entry_safe(memory, next, &list, node) {
		struct module *owner = memory->owner;

		memory->release(memory);
		module_put(owner);
	}
}

static void xsc_pci_release_buffer(struct xsc_dma_memory *memory)
{
	struct xsc_buffer *buffer = container_of(memory, struct xsc_buffer,
						 memory);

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
	/*
	 * It needs no module reference, since xsc_pci empties the quarantine
	 * before it unbinds.
	 */
	buffer->memory.release = xsc_pci_release_buffer;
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
		xsc_release_memory(xdev, &buffer->memory);
}
EXPORT_SYMBOL_GPL(xsc_free_buffer);
