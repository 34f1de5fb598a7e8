/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Datagrams. The card has no UD transport, only a raw Ethernet queue meant for QP1,
 * so software builds and parses whole frames for QP1 and for processes' UD QPs.
 *
 * Every lock that a process takes on the way is a spinlock, held for one datagram,
 * so none can be descheduled while others wait. They nest in this order: a send
 * queue's, then the wire's or a receive queue's, then a PD's.
 */
#ifndef XSC_UD_H
#define XSC_UD_H

#include <rdma/ib_mad.h>

#include "frame.h"
#include "queue/ud.h"
#include "xsc_ib.h"

#define XSC_GSI_MAX_SGE	2

/* A datagram to be sent. */
struct xsc_outgoing {
	struct xsc_path path;
	struct xsc_transport transport;
	/* Writes the payload, without sleeping. */
	int (*gather)(void *source, void *payload);
	void *source;
};

struct xsc_ud_wq {
	spinlock_t lock;	/* protects the rest, and the ring's requests from @done on */
	struct xsc_ud_ring ring;
	struct xsc_ib_ud_status *status;
	struct xsc_cq *cq;
	u32 done;		/* our own count, since the process can overwrite the status's */
	u32 qkey;
	enum ib_qp_state state;	/* in RESET, the QP and its memory may be gone */
};

/* A process's UD QP. */
struct xsc_ud {
	struct xsc_qp *qp;
	struct xsc_ud_port *port;
	struct xsc_pd *pd;
	u32 qpn;
	struct rcu_head rcu;
	struct xsc_ud_wq rq;
	struct xsc_ud_wq sq;

	/* Under the send queue's lock */
	u32 psn;
	bool waiting;		/* for room on the wire */
	void *local_frame;
};

static inline struct xsc_ib_dev *xsc_ud_dev(struct xsc_ud_port *port)
{
	return container_of(port, struct xsc_ib_dev, ud);
}

static inline void xsc_ud_count(struct xsc_ud_port *port, enum xsc_counter drop)
{
	xsc_stats_count(xsc_ud_dev(port)->xdev, drop);
}

/* A request cannot name a privileged Q_Key: that asks for the QP's own. */
static inline u32 xsc_ud_qkey(u32 requested, u32 own)
{
	return requested & IB_QP_SET_QKEY ? own : requested;
}

/* build.c */
int xsc_ud_build(void *frame, const struct xsc_outgoing *out);

/* copier.c: all of it sleeps, and has one caller at a time */
struct xsc_copier *xsc_copier_create(struct ib_pd *pd, struct xsc_buffer *memory,
				     struct work_struct *on_port_change);
void xsc_copier_destroy(struct xsc_copier *copier);
void xsc_copier_self_test(struct xsc_copier *copier, void *from, void *to, u32 length);
int xsc_copy_in(struct xsc_copier *copier, void *to, const struct ib_sge *from, int count);
int xsc_copy_out(struct xsc_copier *copier, const struct ib_sge *to, void *from, u32 length);

/* gsi.c and gsi_queues.c: the QP that the MAD layer sees */
int xsc_gsi_create(struct xsc_qp *qp, struct ib_qp_init_attr *init);
void xsc_gsi_destroy(struct xsc_gsi *gsi);
int xsc_gsi_post_send(struct xsc_gsi *gsi, const struct ib_send_wr **wr);
int xsc_gsi_post_recv(struct xsc_gsi *gsi, const struct ib_recv_wr **wr);
int xsc_gsi_poll(struct xsc_gsi *gsi, struct ib_cq *ibcq, int count, struct ib_wc *wc);
bool xsc_gsi_has_completions(struct xsc_gsi *gsi, struct ib_cq *ibcq);
void xsc_gsi_receive(struct xsc_gsi *gsi, const struct xsc_datagram *parsed, const void *message);
void xsc_gsi_kick(struct xsc_gsi *gsi);

/* port.c */
bool xsc_ud_test_netdev(struct xsc_ud_port *port, bool (*test)(const struct net_device *netdev));
bool xsc_ud_has_link(struct xsc_ud_port *port);
void xsc_ud_report_failure(struct xsc_ud_port *port, const char *what, int err);
void xsc_ud_resume_senders(struct xsc_ud_port *port);
void xsc_ud_dispatch(struct xsc_ud_port *port, void *frame, u32 length);

/* qp.c */
int xsc_ud_create(struct xsc_qp *qp, struct ib_qp_init_attr *init, struct ib_udata *udata);
void xsc_ud_destroy(struct xsc_ud *ud);
void xsc_ud_fail_all(struct xsc_ud_port *port);

/* recv.c */
void xsc_ud_receive(struct xsc_ud_port *port, const struct xsc_datagram *parsed, void *message);

/* regions.c */
int xsc_ud_add_region(struct xsc_mr *mr, int access);
void xsc_ud_remove_region(struct xsc_mr *mr);
int xsc_ud_gather(struct xsc_pd *pd, const struct ib_sge *sges, void *to, u32 length);
int xsc_ud_scatter(struct xsc_pd *pd, const struct ib_sge *sges, void *from, u32 length);

/* ring.c */
struct xsc_ib_ud_wqe *xsc_ud_next_request(struct xsc_ud_wq *wq);
u64 xsc_ud_read_sges(const struct xsc_ud_wq *wq, struct xsc_ib_ud_wqe *wqe, struct ib_sge *sges);
void xsc_ud_complete(struct xsc_ud *ud, struct xsc_ud_wq *wq, enum ib_wc_status status, u8 flags);
void xsc_ud_set_wq_state(struct xsc_ud *ud, struct xsc_ud_wq *wq, enum ib_qp_state state,
			 enum ib_qp_state opens_at);

/* send.c */
void xsc_ud_send(struct xsc_ud *ud);
void xsc_ud_init_port(struct xsc_ud_port *port);

/* wire.c */
struct xsc_wire *xsc_wire_create(struct xsc_ud_port *port, struct ib_pd *pd);
void xsc_wire_destroy(struct xsc_wire *wire);
int xsc_ud_transmit(struct xsc_ud_port *port, const struct xsc_outgoing *out, void *local_frame);

#endif
