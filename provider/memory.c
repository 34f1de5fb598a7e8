// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Zeroed memory for objects and for their rings. */
#include <sys/mman.h>
#include <unistd.h>

#include "xsc.h"

/* What an application's allocator is told that it is asked for */
#define XSC_RING_RESOURCE	((uint64_t)RDMA_DRIVER_XSC << 32)

void *xsc_alloc_object(size_t bytes)
{
	void *object = aligned_alloc(XSC_CACHE_LINE, align(bytes, XSC_CACHE_LINE));

	return object ? memset(object, 0, bytes) : NULL;
}

static void release(struct xsc_ring *ring)
{
	struct xsc_allocator *own = &ring->allocator;

	if (own->free)
		own->free(own->pd, own->context, ring->memory, XSC_RING_RESOURCE);
	else
		munmap(ring->memory, ring->bytes);
}

/* @pd, which may be NULL, can bring an allocator. */
int xsc_alloc_ring(struct xsc_ring *ring, struct ibv_pd *pd, size_t bytes)
{
	struct xsc_allocator *own = pd ? &to_xsc_pd(pd)->allocator : NULL;
	size_t page_size = sysconf(_SC_PAGESIZE);

	*ring = (struct xsc_ring){ .memory = IBV_ALLOCATOR_USE_DEFAULT };
	ring->bytes = align(bytes, page_size);
	if (own && own->alloc)
		ring->memory = own->alloc(own->pd, own->context, ring->bytes, page_size,
					  XSC_RING_RESOURCE);
	if (!ring->memory)
		return ENOMEM;

	if (ring->memory != IBV_ALLOCATOR_USE_DEFAULT) {
		ring->allocator = *own;
		memset(ring->memory, 0, ring->bytes);
	} else {
		ring->memory = mmap(NULL, ring->bytes, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (ring->memory == MAP_FAILED)
			return errno;
	}

	if (ibv_dontfork_range(ring->memory, ring->bytes)) {
		release(ring);
		return ENOMEM;
	}
	return 0;
}

void xsc_free_ring(struct xsc_ring *ring)
{
	ibv_dofork_range(ring->memory, ring->bytes);
	release(ring);
}
