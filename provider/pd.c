// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Protection, thread and parent domains, and memory regions. */
#include "assist/assist.h"

DECLARE_DRV_CMD(xsc_reg_mr_cmd, IB_USER_VERBS_CMD_REG_MR, xsc_ib_reg_mr, empty);

/* A shorter region would save too few entries of the page table to be worth a huge page. */
#define XSC_LEAST_TO_COLLAPSE	(256 << 10)

/* Ends a constructor: returns @object, or frees it and sets errno. */
static void *keep_unless(int err, void *object)
{
	if (!err)
		return object;
	free(object);
	return xsc_refuse(err);
}

struct ibv_pd *xsc_alloc_pd(struct ibv_context *context)
{
	struct xsc_pd *pd = calloc(1, sizeof(*pd));
	struct ib_uverbs_alloc_pd_resp resp;
	struct ibv_alloc_pd cmd;

	if (!pd)
		return NULL;
	return keep_unless(ibv_cmd_alloc_pd(context, &pd->ibpd, &cmd, sizeof(cmd), &resp,
					    sizeof(resp)), pd);
}

struct ibv_pd *xsc_alloc_parent_domain(struct ibv_context *context,
				       struct ibv_parent_domain_init_attr *attr)
{
	struct xsc_pd *pd;

	if (ibv_check_alloc_parent_domain(attr))
		return NULL;
	if (!check_comp_mask(attr->comp_mask, IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS |
					      IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT))
		return xsc_refuse(EOPNOTSUPP);
	if (attr->comp_mask & IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS &&
	    !(attr->alloc && attr->free))
		return xsc_refuse(EINVAL);

	pd = calloc(1, sizeof(*pd));
	if (!pd)
		return NULL;

	pd->base = to_xsc_pd(attr->pd);
	pd->base->users++;
	if (attr->td) {
		pd->td = container_of(attr->td, struct xsc_td, ibtd);
		pd->td->users++;
	}
	if (attr->comp_mask & IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS)
		pd->allocator = (struct xsc_allocator){
			.alloc = attr->alloc,
			.free = attr->free,
			.pd = &pd->ibpd,
		};
	if (attr->comp_mask & IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT)
		pd->allocator.context = attr->pd_context;
	ibv_initialize_parent_domain(&pd->ibpd, attr->pd);
	return &pd->ibpd;
}

int xsc_dealloc_pd(struct ibv_pd *ibpd)
{
	struct xsc_pd *pd = to_xsc_pd(ibpd);
	int err;

	if (pd->users)
		return EBUSY;

	if (pd->base) {
		pd->base->users--;
		if (pd->td)
			pd->td->users--;
	} else {
		err = ibv_cmd_dealloc_pd(ibpd);
		if (err)
			return err;
	}
	free(pd);
	return 0;
}

struct ibv_td *xsc_alloc_td(struct ibv_context *context, struct ibv_td_init_attr *attr)
{
	struct xsc_td *td;

	if (attr->comp_mask)
		return xsc_refuse(EOPNOTSUPP);

	td = calloc(1, sizeof(*td));
	if (!td)
		return NULL;

	td->ibtd.context = context;
	return &td->ibtd;
}

int xsc_dealloc_td(struct ibv_td *ibtd)
{
	struct xsc_td *td = container_of(ibtd, struct xsc_td, ibtd);

	if (td->users)
		return EBUSY;

	free(td);
	return 0;
}

static struct xsc_mr *new_mr(struct ibv_pd *pd, size_t length, uint64_t iova, int access)
{
	struct xsc_mr *mr = malloc(sizeof(*mr));

	if (mr)
		*mr = (struct xsc_mr){
			.pd_handle = pd->handle,
			.writable = access & IBV_ACCESS_LOCAL_WRITE,
			.iova = iova,
			.length = length,
		};
	return mr;
}

static struct ibv_mr *keep_mr_unless(int err, struct xsc_mr *mr)
{
	if (!err)
		xsc_add_region(mr);
	return keep_unless(err, mr);
}

static int ask_for_mr(struct ibv_pd *pd, struct xsc_mr *mr, int access, u32 flags)
{
	struct xsc_reg_mr_cmd cmd = { .flags = flags };
	struct ib_uverbs_reg_mr_resp resp;

	return ibv_cmd_reg_mr(pd, mr->memory, mr->length, mr->iova, access, &mr->vmr, &cmd.ibv_cmd,
			      flags ? sizeof(cmd) : sizeof(cmd.ibv_cmd), &resp, sizeof(resp));
}

struct ibv_mr *xsc_reg_mr(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova, int access)
{
	struct xsc_mr *mr = new_mr(pd, length, iova, access);
	bool can_collapse = length >= XSC_LEAST_TO_COLLAPSE &&
			    !((iova - (uintptr_t)addr) % XSC_IB_HUGE_PAGE);
	int err;

	if (!mr)
		return NULL;
	mr->memory = addr;
	err = ask_for_mr(pd, mr, access, can_collapse ? XSC_IB_MR_CAN_COLLAPSE : 0);
	if (can_collapse && err == ENOSPC)
		err = ask_for_mr(pd, mr, access,
				 xsc_collapse(addr, length) ? XSC_IB_MR_GATHER_ENDS : 0);
	return keep_mr_unless(err, mr);
}

struct ibv_mr *xsc_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova,
				 int fd, int access)
{
	struct xsc_mr *mr = new_mr(pd, length, iova, access);

	if (!mr)
		return NULL;
	mr->is_dmabuf = true;
	return keep_mr_unless(ibv_cmd_reg_dmabuf_mr(pd, offset, length, iova, fd, access, &mr->vmr,
						    NULL), mr);
}

int xsc_dereg_mr(struct verbs_mr *vmr)
{
	struct xsc_mr *mr = container_of(vmr, struct xsc_mr, vmr);
	int err;

	/* First, since the kernel may give the key to another thread at once. */
	xsc_remove_region(mr);
	err = ibv_cmd_dereg_mr(vmr);
	if (err)
		xsc_add_region(mr);
	else
		free(mr);
	return err;
}
