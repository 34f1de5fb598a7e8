// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Zeroed memory for objects and for their buffers, and huge pages for regions. */
#include <sys/mman.h>
#include <unistd.h>

#include "xsc.h"

/* What an application's allocator is told that it is asked for */
#define XSC_BUFFER_RESOURCE	((uint64_t)RDMA_DRIVER_XSC << 32)

#define XSC_COLLAPSE_TRIES	3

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

/* A page that the kernel is busy with gives EAGAIN, but so does one that is pinned. */
static bool collapse_range(uintptr_t start, uintptr_t end)
{
	for (int tries = 0; tries < XSC_COLLAPSE_TRIES; tries++) {
		if (!madvise((void *)start, end - start, MADV_COLLAPSE))
			return true;
		if (errno != EAGAIN)
			break;
	}
	return false;
}

/*
 * Returns whether all but the ends is in huge pages now. An end can be collapsed only
 * with its neighbours, and so only if they belong to the same mapping.
 */
bool xsc_collapse(void *addr, size_t length)
{
	uintptr_t start = (uintptr_t)addr, end = start + length;
	uintptr_t inner_start = align(start, XSC_IB_HUGE_PAGE);
	uintptr_t inner_end = align_down(end, XSC_IB_HUGE_PAGE);

	if (inner_start < inner_end && !collapse_range(inner_start, inner_end))
		return false;
	if (start != inner_start)
		collapse_range(inner_start - XSC_IB_HUGE_PAGE, inner_start);
	if (end != inner_end && inner_start <= inner_end)
		collapse_range(inner_end, inner_end + XSC_IB_HUGE_PAGE);
	return true;
}
