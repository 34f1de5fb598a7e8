/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The CQs and QPs that the driver creates for itself. */
#ifndef XSC_INTERNAL_H
#define XSC_INTERNAL_H

#include "xsc_ib.h"

struct xsc_loopback {
	struct ib_qp *source;
	struct ib_qp *sink;
	struct xsc_path path;
	bool connected;
	atomic_t addresses_changed;	/* set this to have the GID chosen again */
};

int xsc_create_internal_cq(struct ib_device *ibdev, struct ib_cq **cq, ib_comp_handler handler,
			   void *context, u32 depth);
int xsc_create_internal_qp(struct ib_pd *pd, struct ib_qp **qp, enum ib_qp_type type,
			   struct ib_cq *send_cq, u32 send_depth, struct ib_cq *recv_cq,
			   u32 recv_depth);
int xsc_poll_or_arm(struct ib_cq *cq, int count, struct ib_wc *wc);

int xsc_loopback_create(struct xsc_loopback *loop, struct ib_pd *pd, struct ib_cq *cq, u32 depth);
void xsc_loopback_destroy(struct xsc_loopback *loop);
bool xsc_loopback_has_address(struct ib_device *ibdev);
int xsc_loopback_connect_at(struct xsc_loopback *loop, int index);
int xsc_loopback_connect(struct xsc_loopback *loop);
void xsc_loopback_disconnect(struct xsc_loopback *loop);

#endif
