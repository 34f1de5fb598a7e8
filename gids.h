/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The addresses of the port and of the interfaces on it: VLANs, macvlans and the like. */
#ifndef XSC_GIDS_H
#define XSC_GIDS_H

#include "xsc_ib.h"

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

#endif
