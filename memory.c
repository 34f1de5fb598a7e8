// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Memory that is handed to the card, and given back only when the card has let go of it. */
#include <linux/vmalloc.h>
#include <rdma/iter.h>

#include "xsc_ib.h"

static void release_pinned(struct xsc_held *held)
{
	struct xsc_pinned *pinned = container_of(held, struct xsc_pinned, held);
	struct ib_device *ibdev = pinned->umem->ibdev;

	ib_umem_release(pinned->umem);
	put_device(&ibdev->dev);
	kfree(pinned);
}

/* Takes over @umem, which may be an error pointer. */
struct xsc_pinned *xsc_ib_hold(struct ib_umem *umem)
{
	struct xsc_pinned *pinned;

	if (IS_ERR(umem))
		return ERR_CAST(umem);

	pinned = kzalloc_obj(*pinned);
	if (!pinned) {
		ib_umem_release(umem);
		return ERR_PTR(-ENOMEM);
	}

	/* After a failure, the release comes when this RDMA device is long gone. */
	get_device(&umem->ibdev->dev);
	pinned->umem = umem;
	pinned->held.owner = THIS_MODULE;
	pinned->held.release = release_pinned;
	return pinned;
}

void xsc_ib_unpin(struct xsc_pinned *pinned)
{
	xsc_release_memory(xsc_card(pinned->umem->ibdev), &pinned->held);
}

/* The caller frees the list with kvfree(). */
dma_addr_t *xsc_ib_list_pages(struct ib_umem *umem, unsigned long page_size)
{
	struct ib_block_iter iter;
	dma_addr_t *pages;
	size_t count = 0;

	pages = kvmalloc_objs(*pages, ib_umem_num_dma_blocks(umem, page_size));
	if (!pages)
		return NULL;

	rdma_umem_for_each_dma_block(umem, &iter, page_size)
		pages[count++] = rdma_block_iter_dma_address(&iter);
	return pages;
}

static void *map_notice(struct ib_umem *umem, size_t offset)
{
	struct sg_page_iter iter;
	struct page *page;
	void *mapped;

	__sg_page_iter_start(&iter, umem->sgt_append.sgt.sgl, umem->sgt_append.sgt.orig_nents,
			     offset >> PAGE_SHIFT);
	__sg_page_iter_next(&iter);
	page = sg_page_iter_page(&iter);

	mapped = vmap(&page, 1, VM_MAP, PAGE_KERNEL);
	return mapped ? mapped + offset_in_page(offset) : NULL;
}

int xsc_ib_pin_ring(struct ib_device *ibdev, struct xsc_ring *ring, u64 addr, size_t bytes,
		    size_t notice_bytes)
{
	struct xsc_pinned *pinned;

	if (!PAGE_ALIGNED(addr) || overflows_type(addr, unsigned long))
		return -EINVAL;

	pinned = xsc_ib_hold(ib_umem_get_va(ibdev, addr, bytes + notice_bytes,
					    IB_ACCESS_LOCAL_WRITE));
	if (IS_ERR(pinned))
		return PTR_ERR(pinned);

	ring->pinned = pinned;
	ring->pages.count = DIV_ROUND_UP(bytes, XSC_PAGE_SIZE);
	ring->pages.list = xsc_ib_list_pages(pinned->umem, XSC_PAGE_SIZE);
	ring->notice = map_notice(pinned->umem, bytes);
	if (!ring->pages.list || !ring->notice) {
		xsc_ib_release_ring(ibdev, ring);
		return -ENOMEM;
	}
	return 0;
}

int xsc_ib_alloc_ring(struct ib_device *ibdev, struct xsc_ring *ring, size_t bytes)
{
	ring->buffer = xsc_alloc_buffer(xsc_card(ibdev), bytes);
	if (!ring->buffer)
		return -ENOMEM;

	ring->pages = xsc_buffer_pages(ring->buffer);
	return 0;
}

void xsc_ib_release_ring(struct ib_device *ibdev, struct xsc_ring *ring)
{
	if (ring->buffer) {
		xsc_free_buffer(xsc_card(ibdev), ring->buffer);
		return;
	}
	vunmap(PTR_ALIGN_DOWN(ring->notice, PAGE_SIZE));
	kvfree(ring->pages.list);
	xsc_ib_unpin(ring->pinned);
}
