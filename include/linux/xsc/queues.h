/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Firmware commands for CQs and QPs. All may sleep. A destruction returns false
 * if the queue had to be abandoned, and the caller then abandons its ring too.
 */
#ifndef XSC_QUEUES_H
#define XSC_QUEUES_H

#include <linux/xsc/command.h>

/*
 * The handlers run in atomic context, and not after xsc_destroy_cq() has
 * returned. Unless @interrupted, they may be inside any call to this module.
 */
struct xsc_hw_cq {
	u32 cqn;
	unsigned int vector;
	struct xsc_eq *eq;
	bool abandoned;		/* an abandoned QP may still complete on it */
	bool for_port;		/* from the Ethernet port's own reserve */
	bool for_user;
	void (*complete)(struct xsc_hw_cq *cq, bool interrupted);
	void (*error)(struct xsc_hw_cq *cq);
};

/*
 * The caller sets @cq's vector and handlers, and presets the ring. The CQ
 * starts unarmed. If firmware lets that vector have no more CQs, another is
 * chosen.
 */
int xsc_create_cq(struct xsc_device *xdev, struct xsc_hw_cq *cq,
		  const struct xsc_pages *pages, u32 entries,
		  bool ignore_overrun);
bool xsc_destroy_cq(struct xsc_device *xdev, struct xsc_hw_cq *cq);

/*
 * On return, the handlers have finished with every event that the card had
 * written before the call.
 */
void xsc_deliver_cq_events(struct xsc_device *xdev, struct xsc_hw_cq *cq);
void xsc_deliver_qp_events(struct xsc_device *xdev);

enum xsc_qp_type {
	XSC_QP_RC	= 0,
	XSC_QP_MAD	= 1,
	XSC_QP_RAW	= 2,
	XSC_QP_RAW_TSO	= 6,
};

struct xsc_qp_desc {
	enum xsc_qp_type type;
	u32 sq_segs;
	u32 rq_segs;
	u32 pdn;
	u32 send_cqn;
	u32 recv_cqn;
	struct xsc_pages pages;		/* the RQ, then the SQ */
};

struct xsc_raw_qp_context {
	__be32 remote_qpn;
	u8 reserved0[8];
	__be32 send_psn;
	__be32 recv_psn;
	u8 reserved1[4];
	__be16 udp_sport;
	u8 reserved2[2];
	u8 mtu_mode;
	u8 reserved3[2];
	u8 retry_count;
	u8 rnr_retry;
	u8 dscp;
	u8 reserved4;
	u8 hop_limit;
	u8 dmac[ETH_ALEN];
	u8 smac[ETH_ALEN];
	u8 dip[16];
	u8 sip[16];
	__be16 ipv6;
	u8 reserved5[2];
	u8 tagged;
	u8 priority;
	__be16 vlan_id;
	u8 out_port;
	u8 pcie_no;
	u8 reserved6[2];
	__be16 function_id;
	u8 max_reads_as_requester;
	u8 max_reads_as_responder;
	u8 no_wait;
	u8 reserved7[3];
	__be32 access;
};

enum xsc_qp_transition {
	XSC_QP_RESET_TO_INIT	= 0x502,
	XSC_QP_INIT_TO_RTR	= 0x503,
	XSC_QP_RTR_TO_RTS	= 0x504,
	XSC_QP_RTS_TO_RTS	= 0x505,
	XSC_QP_TO_ERROR		= 0x507,
	XSC_QP_RTS_TO_SQD	= 0x508,
	XSC_QP_SQD_TO_RTS	= 0x509,
	XSC_QP_TO_RESET		= 0x50a,
	XSC_QP_INIT_TO_INIT	= 0x50e,
	XSC_QP_SQD_TO_SQD	= 0x511,
};

int xsc_create_qp(struct xsc_device *xdev, const struct xsc_qp_desc *desc,
		  u32 *qpn);

/* Writes what CREATE_QP and CREATE_MULTI_QP take, and returns its end. */
void *xsc_describe_qp(struct xsc_device *xdev, void *at,
		      const struct xsc_qp_desc *desc);
int xsc_adopt_qps(struct xsc_device *xdev, u32 first, u32 count);

/*
 * A NULL @context stands for all zeros. @set_access applies the context's
 * access rights.
 */
int xsc_transition_qp(struct xsc_device *xdev, u32 qpn,
		      enum xsc_qp_transition transition,
		      const struct xsc_raw_qp_context *context,
		      bool set_access);

/*
 * Takes XSC_QP_TO_ERROR with the QP's last context, or XSC_QP_TO_RESET with
 * NULL. Returns whether the card has let go of the QP's buffers. The QP's
 * events have been delivered.
 */
bool xsc_stop_qp(struct xsc_device *xdev, u32 qpn,
		 enum xsc_qp_transition transition,
		 const struct xsc_raw_qp_context *context);

/* The QP must be in RESET. */
bool xsc_destroy_qp(struct xsc_device *xdev, u32 qpn);

#endif
