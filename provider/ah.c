// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Address handles. The kernel keeps the address, and a request names it by number. */
#include "xsc.h"

DECLARE_DRV_CMD(xsc_create_ah_cmd, IB_USER_VERBS_CMD_CREATE_AH, empty, xsc_ib_create_ah_resp);

struct ibv_ah *xsc_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	struct xsc_ah *ah = calloc(1, sizeof(*ah));
	struct xsc_create_ah_cmd_resp resp = {};
	int err;

	if (!ah)
		return NULL;

	err = ibv_cmd_create_ah(pd, &ah->ibah, attr, &resp.ibv_resp, sizeof(resp));
	if (err) {
		free(ah);
		return xsc_refuse(err);
	}
	ah->number = resp.ah;
	return &ah->ibah;
}

int xsc_destroy_ah(struct ibv_ah *ibah)
{
	int err = ibv_cmd_destroy_ah(ibah);

	if (!err)
		free(container_of(ibah, struct xsc_ah, ibah));
	return err;
}
