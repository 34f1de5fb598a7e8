// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Zeroed memory for objects and for their buffers. */
#include <sys/mman.h>
#include <unistd.h>

#include "xsc.h"

/* What an application's allocator is told that it is asked for */
#define XSC_BUFFER_RESOURCE	((uint64_t)RDMA_DRIVER_XSC << 32)

/*
 * Not from the heap. The kernel writes to the status in a CQ or QP, and while the
 * device is being removed it may do so after the object has been destroyed here.
 */
void *xsc_alloc_object(size_t bytes)
{
	void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return pages == MAP_FAILED ? NULL : pages;
}

void xsc_free_object(void *object, size_t bytes)
{
	munmap(object, bytes);
}

static void release(struct xsc_buffer *buffer)
{
	struct xsc_allocator *own = &buffer->allocator;

	if (own->free)
		own->free(own->pd, own->context, buffer->memory, XSC_BUFFER_RESOURCE);
	else
		xsc_free_object(buffer->memory, buffer->bytes);
}

/* @pd, which may be NULL, can bring an allocator. */
int xsc_alloc_buffer(struct xsc_buffer *buffer, struct ibv_pd *pd, size_t bytes)
{
	struct xsc_allocator *own = pd ? &to_xsc_pd(pd)->allocator : NULL;
	size_t page_size = sysconf(_SC_PAGESIZE);

	*buffer = (struct xsc_buffer){ .memory = IBV_ALLOCATOR_USE_DEFAULT };
	buffer->bytes = align(bytes, page_size);
	if (own && own->alloc)
		buffer->memory = own->alloc(own->pd, own->context, buffer->bytes, page_size,
					    XSC_BUFFER_RESOURCE);
	if (!buffer->memory)
		return ENOMEM;

	if (buffer->memory != IBV_ALLOCATOR_USE_DEFAULT) {
		buffer->allocator = *own;
		memset(buffer->memory, 0, buffer->bytes);
	} else {
		buffer->memory = xsc_alloc_object(buffer->bytes);
		if (!buffer->memory)
			return errno;
	}

	if (ibv_dontfork_range(buffer->memory, buffer->bytes)) {
		release(buffer);
		return ENOMEM;
	}
	return 0;
}

void xsc_free_buffer(struct xsc_buffer *buffer)
{
	ibv_dofork_range(buffer->memory, buffer->bytes);
	release(buffer);
}
