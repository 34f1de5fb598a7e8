// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Behind a translating IOMMU, any pages can be made to look like large ones. */
#include <rdma/ib_verbs.h>

#include "large_pages.h"

static int link_iova_pages(struct xsc_iova_map *map, struct ib_umem *umem)
{
	struct device *dev = umem->ibdev->dma_device;
	struct scatterlist *sg;
	int i, err;

	for_each_sgtable_sg(&umem->sgt_append.sgt, sg, i) {
		err = dma_iova_link(dev, &map->state, sg_phys(sg),
				    map->offset + map->linked, sg->length, DMA_BIDIRECTIONAL,
				    umem->dma_attrs);
		if (err)
			return err;
		map->linked += sg->length;
		cond_resched();
	}
	return dma_iova_sync(dev, &map->state, map->offset, map->linked);
}

/*
 * Maps @umem again, at the same offset in a page of @page_size as its IOVA has. The core's own
 * mapping starts on a large page, so the card could not use large entries for it.
 */
bool xsc_ib_map_iova(struct xsc_iova_map *map, struct ib_umem *umem, unsigned long page_size)
{
	size_t slack = page_size - PAGE_SIZE;

	/* A dma-buf's pages are known only to its exporter. */
	if (umem->is_dmabuf || offset_in_page(umem->iova) != ib_umem_offset(umem))
		return false;
	if (!dma_iova_try_alloc(umem->ibdev->dma_device, &map->state, 0,
				ib_umem_num_pages(umem) * PAGE_SIZE + slack))
		return false;

	map->offset = (umem->iova - map->state.addr) & slack;
	if (!link_iova_pages(map, umem))
		return true;
	xsc_ib_unmap_iova(map, umem);
	return false;
}

void xsc_ib_unmap_iova(struct xsc_iova_map *map, struct ib_umem *umem)
{
	struct device *dev = umem->ibdev->dma_device;

	if (map->linked)
		dma_iova_unlink(dev, &map->state, map->offset, map->linked,
				DMA_BIDIRECTIONAL, umem->dma_attrs);
	if (dma_use_iova(&map->state))
		dma_iova_free(dev, &map->state);
	*map = (struct xsc_iova_map){};
}
