// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Makes the ends of a region as contiguous as the huge pages between them. */
#include <linux/highmem.h>
#include <linux/migrate.h>
#include <linux/pagemap.h>
#include <rdma/xsc-abi.h>

#include "large_pages.h"

#define XSC_BLOCK_PAGES		(XSC_IB_HUGE_PAGE / PAGE_SIZE)

/* A pinned page cannot move, and one in the swap cache may be under writeback. */
static bool can_migrate_all(const struct migrate_vma *move)
{
	for (unsigned long i = 0; i < move->npages; i++) {
		struct page *page = migrate_pfn_to_page(move->src[i]);

		if (!page || !(move->src[i] & MIGRATE_PFN_MIGRATE) || PageCompound(page) ||
		    folio_test_swapcache(page_folio(page)))
			return false;
	}
	return true;
}

static void migrate_pages_to(struct migrate_vma *move, struct page *first)
{
	guard(mmap_read_lock)(current->mm);
	move->vma = vma_lookup(current->mm, move->start);
	if (!move->vma || !vma_is_anonymous(move->vma) || migrate_vma_setup(move))
		return;

	if (can_migrate_all(move)) {
		for (unsigned long i = 0; i < move->npages; i++) {
			get_page(first + i);
			lock_page(first + i);
			copy_highpage(first + i, migrate_pfn_to_page(move->src[i]));
			move->dst[i] = migrate_pfn(page_to_pfn(first + i));
		}
	}
	migrate_vma_pages(move);
	migrate_vma_finalize(move);
}

/* Gives the NUMA node of the page at @addr, or NUMA_NO_NODE if it is huge or absent. */
static int node_of_small_page(unsigned long addr)
{
	struct page *page;
	int node;

	if (get_user_pages_fast(addr, 1, 0, &page) != 1)
		return NUMA_NO_NODE;
	node = folio_size(page_folio(page)) < XSC_IB_HUGE_PAGE ? page_to_nid(page) : NUMA_NO_NODE;
	put_page(page);
	return node;
}

/* Moves pages to where they would lie in a huge page, and frees the rest of that. */
static void migrate_region_end(unsigned long start, unsigned long end)
{
	int node = start < end ? node_of_small_page(start) : NUMA_NO_NODE;
	struct migrate_vma move = {
		.start = start,
		.end = end,
		.pgmap_owner = &move,
		.flags = MIGRATE_VMA_SELECT_SYSTEM,
	};
	struct page *block;

	if (node == NUMA_NO_NODE)
		return;
	move.src = kcalloc(2 * XSC_BLOCK_PAGES, sizeof(*move.src), GFP_KERNEL);
	if (!move.src)
		return;
	move.dst = move.src + XSC_BLOCK_PAGES;

	/* Not from movable memory, out of which pinning would move the pages again. */
	block = alloc_pages_node(node, GFP_HIGHUSER | __GFP_NOWARN, ilog2(XSC_BLOCK_PAGES));
	if (block) {
		split_page(block, ilog2(XSC_BLOCK_PAGES));
		migrate_pages_to(&move, block + start / PAGE_SIZE % XSC_BLOCK_PAGES);
		for (int i = 0; i < XSC_BLOCK_PAGES; i++)
			put_page(block + i);
	}
	kfree(move.src);
}

/*
 * A mapping seldom starts or ends on a huge page, as malloc()'s do not, and no process
 * can have such an end collapsed. If this fails too, the region takes small entries.
 */
void xsc_ib_migrate_ends(unsigned long start, size_t length)
{
	unsigned long first = untagged_addr(start) & PAGE_MASK;
	unsigned long end = PAGE_ALIGN(untagged_addr(start) + length);
	unsigned long head_end = min(ALIGN(first, XSC_IB_HUGE_PAGE), end);

	if (!IS_ENABLED(CONFIG_DEVICE_MIGRATION) || end <= first || head_end < first)
		return;
	migrate_region_end(first, head_end);
	migrate_region_end(max(ALIGN_DOWN(end, XSC_IB_HUGE_PAGE), head_end), end);
}
