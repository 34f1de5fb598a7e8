/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * QP1. The card's is a raw Ethernet queue, so software builds and parses whole
 * frames, though verbs gives it only the DMA addresses of the payloads.
 */
#ifndef XSC_GSI_H
#define XSC_GSI_H

#include "frame.h"
#include "xsc_ib.h"

#define XSC_GSI_MAX_SGE	2

/* gsi.c: the QP that the MAD layer sees, which is all software */
int xsc_gsi_create(struct xsc_qp *qp, struct ib_qp_init_attr *init);
void xsc_gsi_destroy(struct xsc_gsi *gsi);
void xsc_gsi_enter(struct xsc_gsi *gsi, enum ib_qp_state state);
int xsc_gsi_post_send(struct xsc_gsi *gsi, const struct ib_send_wr **wr);
int xsc_gsi_post_recv(struct xsc_gsi *gsi, const struct ib_recv_wr **wr);
int xsc_gsi_poll(struct xsc_gsi *gsi, struct ib_cq *ibcq, int count, struct ib_wc *wc);
bool xsc_gsi_has_completions(struct xsc_gsi *gsi, struct ib_cq *ibcq);

/* gsi_wire.c: the card's side. All of it sleeps, and has one caller at a time. */
struct xsc_wire *xsc_wire_create(struct ib_pd *pd, struct work_struct *on_frame);
void xsc_wire_destroy(struct xsc_wire *wire);
void xsc_wire_try_copier(struct xsc_wire *wire);
void *xsc_wire_send_slot(struct xsc_wire *wire);
int xsc_wire_send(struct xsc_wire *wire, u32 length);
void *xsc_wire_receive(struct xsc_wire *wire, u32 *length);
void xsc_wire_recycle(struct xsc_wire *wire, void *frame);
int xsc_wire_copy_in(struct xsc_wire *wire, void *to, const struct ib_sge *from, int count);
int xsc_wire_copy_out(struct xsc_wire *wire, const struct ib_sge *to, void *from, u32 length);

/* loopback.c */
struct xsc_loopback {
	struct ib_qp *source;
	struct ib_qp *sink;
	struct xsc_path path;
	bool connected;
	atomic_t addresses_changed;	/* anyone may set this */
};

bool xsc_loopback_has_address(struct ib_device *ibdev);
int xsc_loopback_connect(struct xsc_loopback *loop);
void xsc_loopback_disconnect(struct xsc_loopback *loop);

/* gsi_build.c */
u32 xsc_gsi_build_headers(void *frame, const struct xsc_path *path,
			  const struct xsc_gsi_transport *transport);

#endif
