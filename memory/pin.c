// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Memory that is handed to the card, and given back only when the card has let go of it. */
#include <linux/vmalloc.h>
#include <rdma/iter.h>

#include "xsc_ib.h"

static void release_pinned(struct xsc_dma_memory *memory)
{
	struct xsc_pinned *pinned = container_of(memory, struct xsc_pinned, memory);
	struct ib_device *ibdev = pinned->umem->ibdev;

	xsc_ib_unmap_iova(&pinned->iova_map, pinned->umem);
	ib_umem_release(pinned->umem);
	put_device(&ibdev->dev);
	kfree(pinned);
}

/* Takes over @umem, which may be an error pointer. */
struct xsc_pinned *xsc_ib_adopt_umem(struct ib_umem *umem)
{
	struct xsc_pinned *pinned;

	if (IS_ERR(umem))
		return ERR_CAST(umem);

	pinned = kzalloc_obj(*pinned);
	if (!pinned) {
		ib_umem_release(umem);
		return ERR_PTR(-ENOMEM);
	}

	/* Quarantined memory is released after a reset, which unregisters this RDMA device. */
	get_device(&umem->ibdev->dev);
	pinned->umem = umem;
	pinned->memory.owner = THIS_MODULE;
	pinned->memory.release = release_pinned;
	return pinned;
}

void xsc_ib_unpin(struct xsc_pinned *pinned)
{
	xsc_release_memory(xsc_card(pinned->umem->ibdev), &pinned->memory);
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

/* Aligned, because the kernel's atomic operations on it must not lock the bus. */
bool xsc_ib_is_status_address(u64 addr, size_t bytes)
{
	return IS_ALIGNED(addr, sizeof(u32)) && offset_in_page(addr) + bytes <= PAGE_SIZE &&
	       !overflows_type(addr, unsigned long);
}

/* Pins it without a umem, which would also map the page for the card. */
static int pin_status_page(struct xsc_queue_memory *memory, unsigned long addr)
{
	int pinned = pin_user_pages_fast(addr & PAGE_MASK, 1, FOLL_WRITE | FOLL_LONGTERM,
					 &memory->status_page);

	if (pinned != 1)
		return pinned ?: -EFAULT;
	memory->status = vmap(&memory->status_page, 1, VM_MAP, PAGE_KERNEL);
	return memory->status ? 0 : -ENOMEM;
}

int xsc_ib_pin_queue(struct ib_device *ibdev, struct xsc_queue_memory *memory, u64 addr,
		     size_t bytes, u64 status_addr)
{
	struct xsc_pinned *pinned;
	int err;

	if (!PAGE_ALIGNED(addr) || overflows_type(addr, unsigned long))
		return -EINVAL;

	pinned = xsc_ib_adopt_umem(ib_umem_get_va(ibdev, addr, bytes, IB_ACCESS_LOCAL_WRITE));
	if (IS_ERR(pinned))
		return PTR_ERR(pinned);

	memory->pinned = pinned;
	memory->pages.count = DIV_ROUND_UP(bytes, XSC_PAGE_SIZE);
	memory->pages.list = xsc_ib_list_pages(pinned->umem, XSC_PAGE_SIZE);
	err = memory->pages.list ? pin_status_page(memory, status_addr) : -ENOMEM;
	if (err)
		xsc_ib_release_queue(ibdev, memory);
	return err;
}

int xsc_ib_pin_qp(struct xsc_qp *qp, const struct xsc_ib_create_qp *req, size_t bytes,
		  size_t status_bytes)
{
	if (!xsc_ib_is_status_address(req->rq_status, status_bytes) ||
	    !xsc_ib_is_status_address(req->sq_status, status_bytes) ||
	    req->rq_status >> PAGE_SHIFT != req->sq_status >> PAGE_SHIFT)
		return -EINVAL;
	return xsc_ib_pin_queue(qp->ibqp.device, &qp->memory, req->buffer, bytes, req->sq_status);
}

/* Lets the kernel read a process's buffer. Returns NULL if memory is short. */
void *xsc_ib_map_queue(struct xsc_queue_memory *memory)
{
	struct ib_umem *umem = memory->pinned->umem;
	struct sg_page_iter iter;
	struct page **pages;
	size_t count = 0;

	pages = kvmalloc_objs(*pages, ib_umem_num_pages(umem));
	if (!pages)
		return NULL;

	for_each_sgtable_page(&umem->sgt_append.sgt, &iter, 0)
		pages[count++] = sg_page_iter_page(&iter);
	memory->mapped = vmap(pages, count, VM_MAP, PAGE_KERNEL);
	kvfree(pages);
	return memory->mapped;
}

int xsc_ib_alloc_queue(struct ib_device *ibdev, struct xsc_queue_memory *memory, size_t bytes)
{
	memory->buffer = xsc_alloc_buffer(xsc_card(ibdev), bytes);
	if (!memory->buffer)
		return -ENOMEM;

	memory->pages = xsc_buffer_pages(memory->buffer);
	return 0;
}

void xsc_ib_release_queue(struct ib_device *ibdev, struct xsc_queue_memory *memory)
{
	if (memory->buffer) {
		xsc_free_buffer(xsc_card(ibdev), memory->buffer);
		return;
	}
	vunmap(memory->mapped);
	vunmap(memory->status);
	if (memory->status_page)
		unpin_user_pages_dirty_lock(&memory->status_page, 1, true);
	kvfree(memory->pages.list);
	xsc_ib_unpin(memory->pinned);
}
