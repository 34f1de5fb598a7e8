/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Firmware commands that carry an RC QP's context. All may sleep. */
#ifndef XSC_FW_QP_H
#define XSC_FW_QP_H

#include <linux/xsc/queues.h>

/* Bits of xsc_qp_context.access */
#define XSC_QP_REMOTE_READ	BIT(0)
#define XSC_QP_REMOTE_WRITE	BIT(1)
#define XSC_QP_REMOTE_ATOMIC	BIT(2)

struct xsc_qp_context {
	u32 remote_qpn;
	u32 send_psn;
	u32 recv_psn;
	u16 udp_sport;
	bool mtu_4096;		/* otherwise 1024 */
	u8 retry_count;
	u8 rnr_retry;
	u8 max_reads_as_requester;
	u8 max_reads_as_responder;
	u8 access;

	bool connected;		/* the QP has reached RTR, so it has an egress port */
	bool loopback;		/* the path leads back to this host */
	bool ipv6;
	u8 dscp;
	u8 hop_limit;
	u8 dmac[ETH_ALEN];
	u8 smac[ETH_ALEN];
	u8 dip[16];		/* IPv4 takes the first four bytes */
	u8 sip[16];
	bool tagged;
	u8 priority;
	u16 vlan_id;
};

/* The card applies the context's access rights only with @set_access. */
int xsc_modify_qp(struct xsc_device *xdev, u32 qpn, enum xsc_qp_transition transition,
		  const struct xsc_qp_context *context, bool set_access);

/* As xsc_stop_qp(), given the QP's last context. */
bool xsc_stop_qp_in_error(struct xsc_device *xdev, u32 qpn, const struct xsc_qp_context *context);
int xsc_query_qp_psns(struct xsc_device *xdev, u32 qpn, u32 *send_psn, u32 *recv_psn);

#endif
