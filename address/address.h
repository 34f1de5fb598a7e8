/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The addresses of the port and of the interfaces on it: VLANs, macvlans and the like. */
#ifndef XSC_ADDRESS_H
#define XSC_ADDRESS_H

#include "xsc_ib.h"

/* gids.c */
void xsc_ib_init_gids(struct xsc_ib_dev *dev);
int xsc_ib_add_gid(const struct ib_gid_attr *attr, void **context);
int xsc_ib_del_gid(const struct ib_gid_attr *attr, void **context);

/* These three are for any context. */
int xsc_ib_set_source(struct xsc_path *path, const struct ib_gid_attr *attr);
bool xsc_ib_has_source(struct xsc_ib_dev *dev, const struct xsc_path *path);
bool xsc_ib_has_gid(struct xsc_ib_dev *dev, const union ib_gid *gid, bool tagged, u16 vlan_id);

/* These two need the QP's mutex. */
void xsc_ib_bind_source(struct xsc_qp *qp, const struct xsc_path *path);
void xsc_ib_unbind_source(struct xsc_qp *qp);

/* path.c */
u8 xsc_ib_completion_sl(bool ipv6, bool tagged, u8 priority);
int xsc_ib_resolve_path(struct ib_device *ibdev, const struct rdma_ah_attr *attr,
			struct xsc_path *path);
void xsc_ib_apply_path(struct ib_device *ibdev, struct xsc_qp_context *context,
		       const struct xsc_path *path);
enum ib_mtu xsc_ib_active_mtu(struct ib_device *ibdev);

#endif
