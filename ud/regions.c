// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Copying to and from a process's memory regions, with the checks that the card would make. */
#include <linux/highmem.h>
#include <linux/nospec.h>

#include "ud.h"

/* Pages that follow each other in physical memory. */
struct xsc_extent {
	size_t start;		/* from the start of the region's first page */
	struct page *page;
};

/* The umem's own list would have to be walked from its start for each datagram. */
struct xsc_cpu_region {
	bool writable;
	u32 count;
	struct xsc_extent extents[] __counted_by(count);
};

/* A key's low byte is random, and the rest is unique. */
static unsigned long key_index(u32 key)
{
	return key >> BITS_PER_BYTE;
}

int xsc_ud_add_region(struct xsc_mr *mr, int access)
{
	struct sg_table *table = &mr->pinned->umem->sgt_append.sgt;
	struct xsc_cpu_region *region;
	struct scatterlist *sg;
	size_t start = 0;
	int i;

	region = kvmalloc_flex(*region, extents, table->orig_nents, GFP_KERNEL_ACCOUNT);
	if (!region)
		return -ENOMEM;

	region->writable = access & IB_ACCESS_LOCAL_WRITE;
	region->count = table->orig_nents;
	for_each_sgtable_sg(table, sg, i) {
		region->extents[i] = (struct xsc_extent){ start, sg_page(sg) };
		start += sg->length;
	}
	mr->cpu = region;
	return xa_insert(&to_xsc_pd(mr->ibmr.pd)->regions, key_index(mr->ibmr.lkey), mr,
			 GFP_KERNEL_ACCOUNT);
}

void xsc_ud_remove_region(struct xsc_mr *mr)
{
	struct xsc_pd *pd = to_xsc_pd(mr->ibmr.pd);

	if (!mr->cpu)
		return;
	xsc_ib_pd_erase(pd, &pd->regions, key_index(mr->ibmr.lkey));
	kvfree(mr->cpu);
}

static struct page *region_page_at(const struct xsc_cpu_region *region, size_t offset)
{
	u32 first = 0, end = region->count;

	while (end - first > 1) {
		u32 middle = first + (end - first) / 2;

		if (region->extents[middle].start <= offset)
			first = middle;
		else
			end = middle;
	}
	return region->extents[first].page + (offset - region->extents[first].start) / PAGE_SIZE;
}

static bool mr_allows(const struct xsc_mr *mr, const struct ib_sge *sge, bool writing)
{
	const struct ib_mr *ibmr = &mr->ibmr;

	return ibmr->lkey == sge->lkey && (mr->cpu->writable || !writing) &&
	       sge->length <= ibmr->length && sge->addr - ibmr->iova <= ibmr->length - sge->length;
}

static int ud_copy_sge(struct xsc_pd *pd, const struct ib_sge *sge, void *buffer, u32 length,
		       bool writing)
{
	struct xsc_mr *mr = xa_load(&pd->regions, key_index(sge->lkey));
	size_t offset;

	if (!mr || !mr_allows(mr, sge, writing))
		return -EACCES;

	offset = ib_umem_offset(mr->pinned->umem) +
		 array_index_nospec((size_t)(sge->addr - mr->ibmr.iova), (size_t)mr->ibmr.length);
	while (length) {
		u32 part = min_t(size_t, length, PAGE_SIZE - offset_in_page(offset));
		struct page *page = region_page_at(mr->cpu, offset);

		if (writing)
			memcpy_to_page(page, offset_in_page(offset), buffer, part);
		else
			memcpy_from_page(buffer, page, offset_in_page(offset), part);
		offset += part;
		buffer += part;
		length -= part;
	}
	return 0;
}

/* @sges hold @length bytes or more. The key of an empty one is not looked at. */
static int ud_copy_sges(struct xsc_pd *pd, const struct ib_sge *sges, void *buffer, u32 length,
			bool writing)
{
	guard(read_lock)(&pd->lock);
	for (; length; sges++) {
		u32 part = min(length, sges->length);

		if (part && ud_copy_sge(pd, sges, buffer, part, writing))
			return -EACCES;
		buffer += part;
		length -= part;
	}
	return 0;
}

int xsc_ud_gather(struct xsc_pd *pd, const struct ib_sge *sges, void *to, u32 length)
{
	return ud_copy_sges(pd, sges, to, length, false);
}

int xsc_ud_scatter(struct xsc_pd *pd, const struct ib_sge *sges, void *from, u32 length)
{
	return ud_copy_sges(pd, sges, from, length, true);
}
