// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Behind a translating IOMMU, any pages can be made to look like large ones. */
#include <rdma/ib_verbs.h>

#include "large_pages.h"

static int link_pages(struct xsc_window *window, struct ib_umem *umem)
{
	struct device *dev = umem->ibdev->dma_device;
	struct scatterlist *sg;
	int i, err;

	for_each_sgtable_sg(&umem->sgt_append.sgt, sg, i) {
		err = dma_iova_link(dev, &window->state, sg_phys(sg),
				    window->offset + window->linked, sg->length, DMA_BIDIRECTIONAL,
				    umem->dma_attrs);
		if (err)
			return err;
		window->linked += sg->length;
		cond_resched();
	}
	return dma_iova_sync(dev, &window->state, window->offset, window->linked);
}

/* The core's own mapping starts on a large page, wherever in one the IOVA starts. */
bool xsc_ib_open_window(struct xsc_window *window, struct ib_umem *umem, unsigned long page_size)
{
	size_t slack = page_size - PAGE_SIZE;

	/* A dma-buf's pages are known only to its exporter. */
	if (umem->is_dmabuf || offset_in_page(umem->iova) != ib_umem_offset(umem))
		return false;
	if (!dma_iova_try_alloc(umem->ibdev->dma_device, &window->state, 0,
				ib_umem_num_pages(umem) * PAGE_SIZE + slack))
		return false;

	window->offset = (umem->iova - window->state.addr) & slack;
	if (!link_pages(window, umem))
		return true;
	xsc_ib_close_window(window, umem);
	return false;
}

void xsc_ib_close_window(struct xsc_window *window, struct ib_umem *umem)
{
	struct device *dev = umem->ibdev->dma_device;

	if (window->linked)
		dma_iova_unlink(dev, &window->state, window->offset, window->linked,
				DMA_BIDIRECTIONAL, umem->dma_attrs);
	if (dma_use_iova(&window->state))
		dma_iova_free(dev, &window->state);
	*window = (struct xsc_window){};
}
