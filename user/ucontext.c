// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* User contexts, and the doorbell pages for the few that may have them. */
#include "xsc_ib.h"

struct xsc_doorbell_page {
	struct rdma_user_mmap_entry entry;
	unsigned long pfn;
};

static int add_doorbell_mmap_entry(struct xsc_ucontext *ucontext, enum xsc_doorbell db, u64 *offset)
{
	struct xsc_device *xdev = xsc_card(ucontext->ibucontext.device);
	phys_addr_t address = pci_resource_start(xdev->pdev, 0) + xdev->doorbells[db];
	struct xsc_doorbell_page *page;
	int err;

	page = kzalloc_obj(*page);
	if (!page)
		return -ENOMEM;

	page->pfn = PHYS_PFN(address);
	err = rdma_user_mmap_entry_insert(&ucontext->ibucontext, &page->entry, PAGE_SIZE);
	if (err) {
		kfree(page);
		return err;
	}

	ucontext->doorbells[db] = &page->entry;
	*offset = rdma_user_mmap_get_offset(&page->entry) + offset_in_page(address);
	return 0;
}

int xsc_ib_alloc_ucontext(struct ib_ucontext *ibucontext, struct ib_udata *udata)
{
	struct xsc_ib_dev *dev = to_xsc_dev(ibucontext->device);
	struct xsc_ib_alloc_ucontext_resp resp = { .geometry = dev->geometry };
	int err = ib_is_udata_in_empty(udata);

	if (err)
		return err;

	xsc_init_db_table(&to_xsc_ucontext(ibucontext)->db_table, dev->xdev);
	if (xsc_may_map_doorbells(dev->xdev)) {
		resp.flags = XSC_IB_CONTEXT_DOORBELLS;
		for (int db = 0; db < XSC_DB_COUNT && !err; db++)
			err = add_doorbell_mmap_entry(to_xsc_ucontext(ibucontext), db,
						      &resp.doorbells[db]);
	}

	err = err ?: ib_respond_udata(udata, resp);
	if (err)
		xsc_ib_dealloc_ucontext(ibucontext);
	return err;
}

void xsc_ib_dealloc_ucontext(struct ib_ucontext *ibucontext)
{
	for (int db = 0; db < XSC_DB_COUNT; db++)
		rdma_user_mmap_entry_remove(to_xsc_ucontext(ibucontext)->doorbells[db]);
	xsc_free_db_table(&to_xsc_ucontext(ibucontext)->db_table);
}

/* The core revokes the mappings itself, but only for a driver that has this operation. */
void xsc_ib_disassociate_ucontext(struct ib_ucontext *ibucontext)
{
}

int xsc_ib_mmap(struct ib_ucontext *ibucontext, struct vm_area_struct *vma)
{
	struct rdma_user_mmap_entry *entry = rdma_user_mmap_entry_get(ibucontext, vma);
	struct xsc_ib_dev *dev = to_xsc_dev(ibucontext->device);
	int err = -EPERM;

	if (!entry)
		return -EINVAL;

	/* Pairs with disassociate_client_remove(). */
	smp_store_mb(dev->doorbells_mapped, true);
	/* Asked again: the descriptor may have passed to a less privileged process. */
	if (!READ_ONCE(dev->disassociating) && xsc_may_map_doorbells(dev->xdev))
		err = rdma_user_mmap_io(ibucontext, vma,
					container_of(entry, struct xsc_doorbell_page, entry)->pfn,
					PAGE_SIZE, pgprot_noncached(vma->vm_page_prot), entry);
	rdma_user_mmap_entry_put(entry);
	return err;
}

void xsc_ib_mmap_free(struct rdma_user_mmap_entry *entry)
{
	kfree(container_of(entry, struct xsc_doorbell_page, entry));
}
