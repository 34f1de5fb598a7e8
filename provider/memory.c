// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Zeroed memory for objects and for their rings. */
#include <sys/mman.h>

#include "xsc.h"

void *xsc_alloc_object(size_t bytes)
{
	void *object = aligned_alloc(XSC_CACHE_LINE, align(bytes, XSC_CACHE_LINE));

	return object ? memset(object, 0, bytes) : NULL;
}

int xsc_alloc_ring(struct xsc_ring *ring, size_t bytes)
{
	ring->bytes = bytes;
	ring->memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);
	if (ring->memory == MAP_FAILED)
		return errno;

	if (ibv_dontfork_range(ring->memory, bytes)) {
		munmap(ring->memory, bytes);
		return ENOMEM;
	}
	return 0;
}

void xsc_free_ring(struct xsc_ring *ring)
{
	ibv_dofork_range(ring->memory, ring->bytes);
	munmap(ring->memory, ring->bytes);
}
