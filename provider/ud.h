/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* UD QPs, which the kernel serves in software. queue/ud.h has the protocol. */
#ifndef XSC_PROVIDER_UD_H
#define XSC_PROVIDER_UD_H

#include "xsc.h"
#include "queue/ud.h"

/* ibv_query_device() has one set of limits for every kind of QP. */
static_assert(XSC_UD_MAX_WR == XSC_MAX_WR && XSC_UD_MAX_SGE == XSC_MAX_SGE);

struct xsc_ud_wq {
	struct xsc_ib_ud_status status;
	struct xsc_lock lock;		/* the poster's */
	u32 tail;			/* written under the CQ's mutex */
	struct xsc_ud_ring ring;
	struct xsc_source source;
	struct xsc_cq *cq;
	u32 qp_num;
	bool recv;
};

struct xsc_ud_qp {
	struct xsc_ud_wq sq;
	struct xsc_ud_wq rq;
	u8 send_flags;			/* that every request gets */
	struct xsc_ib_ud_wqe *building;	/* by ibv_wr_*() */
	struct xsc_qp qp;		/* with no queue on the card */
};

#define to_xsc_ud_qp(ptr)	container_of(ptr, struct xsc_ud_qp, qp.vqp.qp)

/* ud_post.c */
extern const struct ibv_qp_ex xsc_ud_wr_ops;
int xsc_ud_post_send(struct ibv_qp *ibqp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr);
int xsc_ud_post_recv(struct ibv_qp *ibqp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);

#endif
