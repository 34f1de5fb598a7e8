// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Protection domains and memory regions. */
#include "ud/ud.h"
#include "xsc_ib.h"

int xsc_ib_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct xsc_pd *pd = to_xsc_pd(ibpd);

	rwlock_init(&pd->lock);
	xa_init(&pd->regions);
	xa_init_flags(&pd->ahs, XA_FLAGS_ALLOC1);
	return ib_no_udata_io(udata) ?: xsc_alloc_pd(&to_xsc_dev(ibpd->device)->keys, &pd->pdn);
}

int xsc_ib_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct xsc_pd *pd = to_xsc_pd(ibpd);
	int err = ib_no_udata_io(udata);

	if (err)
		return err;

	xa_destroy(&pd->regions);
	xa_destroy(&pd->ahs);
	xsc_free_pd(&to_xsc_dev(ibpd->device)->keys, pd->pdn);
	return 0;
}

/* Takes an entry out of one of @pd's tables, and waits for whoever has found it there. */
void xsc_ib_withdraw(struct xsc_pd *pd, struct xarray *table, unsigned long index)
{
	guard(write_lock)(&pd->lock);
	xa_erase(table, index);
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

static struct ib_mr *map_pinned(struct ib_pd *ibpd, struct xsc_pinned *pinned, u64 iova, int access)
{
	const struct xsc_caps *caps = &xsc_card(ibpd->device)->caps;
	struct xsc_region region = { .iova = iova, .length = pinned->umem->length };
	unsigned long page_size;
	struct ib_mr *ibmr;

	page_size = ib_umem_find_best_pgsz(pinned->umem, caps->mr_page_sizes, iova);
	if (!page_size)
		return ERR_PTR(-EINVAL);
	if (ib_umem_num_dma_blocks(pinned->umem, page_size) > caps->max_mtt)
		return ERR_PTR(-ENOMEM);

	region.page_shift = ilog2(page_size);
	region.page_count = ib_umem_num_dma_blocks(pinned->umem, page_size);
	region.pages = xsc_ib_list_pages(pinned->umem, page_size);
	if (!region.pages)
		return ERR_PTR(-ENOMEM);

	ibmr = create_mr(ibpd, &region, access, pinned);
	kvfree(region.pages);
	return ibmr;
}

/* Takes over @umem, which may be an error pointer. */
static struct ib_mr *register_umem(struct ib_pd *ibpd, struct ib_umem *umem, u64 iova, int access)
{
	struct xsc_pinned *pinned = xsc_ib_hold(umem);
	struct ib_mr *ibmr;

	if (IS_ERR(pinned))
		return ERR_CAST(pinned);

	ibmr = map_pinned(ibpd, pinned, iova, access);
	if (IS_ERR(ibmr))
		xsc_ib_unpin(pinned);
	return ibmr;
}

static int check_region(struct ib_pd *ibpd, u64 iova, u64 length, int access, struct ib_dmah *dmah)
{
	if (dmah || access & IB_ZERO_BASED)
		return -EOPNOTSUPP;
	if (length > xsc_card(ibpd->device)->caps.max_mr_size || iova + length < iova)
		return -EINVAL;
	return 0;
}

struct ib_mr *xsc_ib_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length, u64 iova, int access,
				 struct ib_dmah *dmah, struct ib_udata *udata)
{
	int err = check_region(ibpd, iova, length, access, dmah) ?: ib_no_udata_io(udata);
	struct ib_mr *ibmr;

	if (err)
		return ERR_PTR(err);
	if (!length)
		return create_mr(ibpd, &(struct xsc_region){ .iova = iova }, access, NULL);

	ibmr = register_umem(ibpd, ib_umem_get_va(ibpd->device, start, length, access), iova,
			     access);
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
	int err = check_region(ibpd, iova, length, access, dmah);
	struct ib_umem_dmabuf *dmabuf;

	if (err)
		return ERR_PTR(err);

	dmabuf = ib_umem_dmabuf_get_pinned(ibpd->device, offset, length, fd, access);
	if (IS_ERR(dmabuf))
		return ERR_CAST(dmabuf);
	return register_umem(ibpd, &dmabuf->umem, iova, access);
}

int xsc_ib_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct xsc_mr *mr = to_xsc_mr(ibmr);
	int err = ib_no_udata_io(udata);

	if (err)
		return err;

	xsc_ud_remove_region(mr);
	xsc_destroy_key(&to_xsc_dev(ibmr->device)->keys, &mr->key);
	if (mr->pinned)
		xsc_ib_unpin(mr->pinned);
	kfree(mr);
	return 0;
}
