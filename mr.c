// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Protection domains and memory regions. */
#include "ud/ud.h"
#include "xsc_ib.h"

/* A region of small pages may take 1/16 of the free page table before it is collapsed. */
#define XSC_FAIR_FRACTION	16

int xsc_ib_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct xsc_pd *pd = to_xsc_pd(ibpd);

	rwlock_init(&pd->lock);
	xa_init(&pd->regions);
	xa_init_flags(&pd->ahs, XA_FLAGS_ALLOC1);
	return ib_no_udata_io(udata) ?:
	       xsc_alloc_pd(&to_xsc_dev(ibpd->device)->keys, ibpd->uobject, &pd->pdn);
}

int xsc_ib_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct xsc_pd *pd = to_xsc_pd(ibpd);
	int err = ib_no_udata_io(udata);

	if (err)
		return err;

	xa_destroy(&pd->regions);
	xa_destroy(&pd->ahs);
	xsc_free_pd(&to_xsc_dev(ibpd->device)->keys, ibpd->uobject, pd->pdn, pd->abandoned);
	return 0;
}

/* NCCL and UCX always ask for remote atomics, so a card without them ignores the flag. */
static u8 key_access(struct xsc_ib_dev *dev, int access)
{
	if (!(dev->geometry.flags & XSC_IB_GEOMETRY_ATOMICS))
		access &= ~IB_ACCESS_REMOTE_ATOMIC;

	return (access & IB_ACCESS_LOCAL_WRITE ? XSC_KEY_LOCAL_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_READ ? XSC_KEY_REMOTE_READ : 0) |
	       (access & IB_ACCESS_REMOTE_WRITE ? XSC_KEY_REMOTE_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_ATOMIC ? XSC_KEY_REMOTE_ATOMIC : 0);
}

static struct ib_mr *create_mr(struct ib_pd *ibpd, struct xsc_region *region, int access,
			       struct xsc_pinned *pinned)
{
	struct xsc_ib_dev *dev = to_xsc_dev(ibpd->device);
	struct xsc_mr *mr;
	int err;

	mr = kzalloc_obj(*mr);
	if (!mr)
		return ERR_PTR(-ENOMEM);

	region->pdn = to_xsc_pd(ibpd)->pdn;
	region->user = ibpd->uobject;
	region->access = key_access(dev, access);
	err = xsc_create_key(&dev->keys, region, &mr->key);
	if (err) {
		kfree(mr);
		return ERR_PTR(err);
	}

	mr->ibmr.device = ibpd->device;
	mr->ibmr.pd = ibpd;
	mr->ibmr.lkey = mr->key.value;
	mr->ibmr.rkey = mr->key.value;
	mr->ibmr.iova = region->iova;
	mr->ibmr.length = region->length;
	mr->pinned = pinned;
	return &mr->ibmr;
}

struct ib_mr *xsc_ib_get_dma_mr(struct ib_pd *ibpd, int access)
{
	if (access & (IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC)) {
		ibdev_notice_ratelimited(ibpd->device,
					 "refused to give peers a key to all of memory: without fast registration, the card cannot be a storage initiator\n");
		return ERR_PTR(-EOPNOTSUPP);
	}
	return create_mr(ibpd, &(struct xsc_region){ .physical = true }, access, NULL);
}

/* Returns 0 if no page size of the card can map the memory at @iova. */
static unsigned long choose_mr_page_size(struct xsc_pinned *pinned, u64 iova)
{
	struct ib_umem *umem = pinned->umem;
	unsigned long sizes = xsc_card(umem->ibdev)->caps.mr_page_sizes;
	unsigned long found = ib_umem_find_best_pgsz(umem, sizes, iova);
	unsigned long wanted;

	/* Pages larger than the region would only waste the IOMMU's addresses. */
	sizes &= GENMASK(ilog2(umem->length), 0);
	wanted = sizes ? rounddown_pow_of_two(sizes) : 0;
	if (found && wanted > found && xsc_ib_map_iova(&pinned->iova_map, umem, wanted))
		return wanted;
	return found;
}

static dma_addr_t *list_mr_pages(struct xsc_pinned *pinned, unsigned long page_size, u32 count)
{
	dma_addr_t *pages;

	if (!pinned->iova_map.linked)
		return xsc_ib_list_pages(pinned->umem, page_size);

	pages = kvmalloc_objs(*pages, count);
	for (u32 i = 0; pages && i < count; i++)
		pages[i] = round_down(xsc_iova_start(&pinned->iova_map), page_size) +
			   (dma_addr_t)i * page_size;
	return pages;
}

/* With @can_collapse, -ENOSPC asks the provider to make huge pages of the memory and retry. */
static struct ib_mr *create_pinned_mr(struct ib_pd *ibpd, struct xsc_pinned *pinned, u64 iova,
				      int access, bool can_collapse)
{
	struct xsc_region region = { .iova = iova, .length = pinned->umem->length };
	unsigned long page_size = choose_mr_page_size(pinned, iova);
	struct xsc_device *xdev = xsc_card(ibpd->device);
	struct ib_mr *ibmr;

	if (!page_size)
		return ERR_PTR(-EINVAL);
	region.page_shift = ilog2(page_size);
	region.pages.count = ib_umem_num_dma_blocks(pinned->umem, page_size);

	can_collapse &= page_size < XSC_IB_HUGE_PAGE && !pinned->iova_map.linked;
	if (can_collapse &&
	    region.pages.count > xsc_user_room(xdev, XSC_RESOURCE_PAGE_TABLE) / XSC_FAIR_FRACTION)
		return ERR_PTR(-ENOSPC);

	region.pages.list = list_mr_pages(pinned, page_size, region.pages.count);
	if (!region.pages.list)
		return ERR_PTR(-ENOMEM);
	ibmr = create_mr(ibpd, &region, access, pinned);
	kvfree(region.pages.list);

	/* Firmware may lack enough consecutive entries, and huge pages need fewer. */
	if (can_collapse && ibmr == ERR_PTR(-ENOMEM) &&
	    xsc_user_room(xdev, XSC_RESOURCE_KEYS))
		return ERR_PTR(-ENOSPC);
	return ibmr;
}

/* Takes over @umem, which may be an error pointer. */
static struct ib_mr *register_umem(struct ib_pd *ibpd, struct ib_umem *umem, u64 iova, int access,
				   bool can_collapse)
{
	struct xsc_pinned *pinned = xsc_ib_adopt_umem(umem);
	struct ib_mr *ibmr;

	if (IS_ERR(pinned))
		return ERR_CAST(pinned);

	ibmr = create_pinned_mr(ibpd, pinned, iova, access, can_collapse);
	if (IS_ERR(ibmr))
		xsc_ib_unpin(pinned);
	return ibmr;
}

static int check_mr_args(struct ib_pd *ibpd, u64 iova, u64 length, int access, struct ib_dmah *dmah)
{
	if (dmah || access & IB_ZERO_BASED)
		return -EOPNOTSUPP;
	if (length > xsc_card(ibpd->device)->caps.max_mr_size || iova + length < iova)
		return -EINVAL;
	return 0;
}

/* The provider need not send a request, which leaves @req as it is. */
static int read_mr_request(struct ib_udata *udata, struct xsc_ib_reg_mr *req)
{
	int err = udata && udata->inlen ? ib_copy_validate_udata_in(udata, *req, reserved) : 0;

	if (err)
		return err;
	if (req->reserved)
		return -EINVAL;
	if (req->flags & ~(XSC_IB_MR_CAN_COLLAPSE | XSC_IB_MR_GATHER_ENDS))
		return -EOPNOTSUPP;
	return ib_respond_empty_udata(udata);
}

struct ib_mr *xsc_ib_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length, u64 iova, int access,
				 struct ib_dmah *dmah, struct ib_udata *udata)
{
	struct xsc_ib_reg_mr req = {};
	struct ib_mr *ibmr;
	int err;

	err = check_mr_args(ibpd, iova, length, access, dmah) ?: read_mr_request(udata, &req);
	if (err)
		return ERR_PTR(err);
	if (!length)
		return create_mr(ibpd, &(struct xsc_region){ .iova = iova }, access, NULL);

	if (req.flags & XSC_IB_MR_GATHER_ENDS)
		xsc_ib_migrate_ends(start, length);
	ibmr = register_umem(ibpd, ib_umem_get_va(ibpd->device, start, length, access), iova,
			     access, req.flags & XSC_IB_MR_CAN_COLLAPSE);
	if (IS_ERR(ibmr))
		return ibmr;

	err = xsc_ud_add_region(to_xsc_mr(ibmr), access);
	if (err) {
		xsc_ib_dereg_mr(ibmr, NULL);
		return ERR_PTR(err);
	}
	return ibmr;
}

struct ib_mr *xsc_ib_reg_user_mr_dmabuf(struct ib_pd *ibpd, u64 offset, u64 length, u64 iova,
					int fd, int access, struct ib_dmah *dmah,
					struct uverbs_attr_bundle *attrs)
{
	int err = check_mr_args(ibpd, iova, length, access, dmah);
	struct ib_umem_dmabuf *dmabuf;

	if (err)
		return ERR_PTR(err);

	dmabuf = ib_umem_dmabuf_get_pinned(ibpd->device, offset, length, fd, access);
	if (IS_ERR(dmabuf))
		return ERR_CAST(dmabuf);
	return register_umem(ibpd, &dmabuf->umem, iova, access, false);
}

int xsc_ib_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct xsc_mr *mr = to_xsc_mr(ibmr);
	int err = ib_no_udata_io(udata);

	if (err)
		return err;

	xsc_ud_remove_region(mr);
	if (!xsc_destroy_key(&to_xsc_dev(ibmr->device)->keys, &mr->key))
		xsc_ib_abandon_mr(mr);
	if (mr->pinned)
		xsc_ib_unpin(mr->pinned);
	kfree(mr);
	return 0;
}
