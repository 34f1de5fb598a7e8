/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The card's page table is small, and a region has one page size throughout. These
 * let a region of small pages take large entries.
 */
#ifndef XSC_LARGE_PAGES_H
#define XSC_LARGE_PAGES_H

#include <linux/dma-mapping.h>
#include <rdma/ib_umem.h>

/* A second mapping of a umem in the IOMMU, which has the same offsets as the region's IOVA. */
struct xsc_iova_map {
	struct dma_iova_state state;
	size_t offset;
	size_t linked;		/* bytes mapped, or 0 if there is no mapping */
};

bool xsc_ib_map_iova(struct xsc_iova_map *map, struct ib_umem *umem, unsigned long page_size);
void xsc_ib_unmap_iova(struct xsc_iova_map *map, struct ib_umem *umem);

static inline dma_addr_t xsc_iova_start(const struct xsc_iova_map *map)
{
	return map->state.addr + map->offset;
}

#ifdef CONFIG_MIGRATION
void xsc_ib_migrate_ends(unsigned long start, size_t length);
#else
static inline void xsc_ib_migrate_ends(unsigned long start, size_t length) {}
#endif

#endif
