// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Address handles. */
#include <rdma/ib_addr.h>

#include "address/address.h"
#include "xsc_ib.h"

int xsc_ib_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata)
{
	return xsc_ib_resolve_path(ibah->device, init->ah_attr, &to_xsc_ah(ibah)->path);
}

/* A process names it by a number, so it cannot send from an address that is not the port's. */
int xsc_ib_create_user_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init,
			  struct ib_udata *udata)
{
	atomic_t *count = &to_xsc_dev(ibah->device)->ud.ahs;
	struct xsc_pd *pd = to_xsc_pd(ibah->pd);
	struct xsc_ib_create_ah_resp resp = {};
	struct xsc_ah *ah = to_xsc_ah(ibah);
	int err;

	if (rdma_is_multicast_addr((struct in6_addr *)&init->ah_attr->grh.dgid))
		return -EOPNOTSUPP;
	err = ib_is_udata_in_empty(udata) ?: xsc_ib_create_ah(ibah, init, NULL);
	if (err)
		return err;
	if (!atomic_add_unless(count, 1, XSC_MAX_AH))
		return -ENOMEM;

	err = xa_alloc(&pd->ahs, &ah->number, ah, xa_limit_32b, GFP_KERNEL_ACCOUNT);
	if (err) {
		atomic_dec(count);
		return err;
	}

	resp.ah = ah->number;
	err = ib_respond_udata(udata, resp);
	if (err)
		xsc_ib_destroy_ah(ibah, 0);
	return err;
}

int xsc_ib_destroy_ah(struct ib_ah *ibah, u32 flags)
{
	struct xsc_pd *pd = to_xsc_pd(ibah->pd);
	struct xsc_ah *ah = to_xsc_ah(ibah);

	if (ah->number) {
		xsc_ib_pd_erase(pd, &pd->ahs, ah->number);
		atomic_dec(&to_xsc_dev(ibah->device)->ud.ahs);
	}
	return 0;
}
