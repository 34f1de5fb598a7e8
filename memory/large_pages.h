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
struct xsc_window {
	struct dma_iova_state state;
	size_t offset;
	size_t linked;		/* 0 if there is no window */
};

bool xsc_ib_open_window(struct xsc_window *window, struct ib_umem *umem, unsigned long page_size);
void xsc_ib_close_window(struct xsc_window *window, struct ib_umem *umem);

static inline dma_addr_t xsc_window_start(const struct xsc_window *window)
{
	return window->state.addr + window->offset;
}

#ifdef CONFIG_MIGRATION
void xsc_ib_gather_ends(unsigned long start, size_t length);
#else
static inline void xsc_ib_gather_ends(unsigned long start, size_t length) {}
#endif

#endif
