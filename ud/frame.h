/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The RoCEv2 frame that carries one datagram. */
#ifndef XSC_UD_FRAME_H
#define XSC_UD_FRAME_H

#include <linux/if_ether.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/types.h>
#include <linux/udp.h>

#define XSC_MAX_PAYLOAD		4096
#define XSC_ICRC_BYTES		4

/* Ethernet with a tag, IPv6, the transport headers with an immediate, and the ICRC */
#define XSC_FRAME_OVERHEAD	(18 + 40 + 32 + XSC_ICRC_BYTES)
#define XSC_MAX_FRAME		(XSC_FRAME_OVERHEAD + XSC_MAX_PAYLOAD)

/*
 * The card is known to deliver only datagrams for QP 1. So one between two of our UD
 * QPs is tunnelled: it goes to QP 1, with the real number in place of the PSN. The
 * receiver knows it by its source QP. Soft-RoCE's numbers end at 2^20.
 */
#define XSC_FIRST_UD_QPN	0xf80000
#define XSC_LAST_UD_QPN		0xf87fff

static inline bool xsc_is_ud_qpn(u32 qpn)
{
	return qpn >= XSC_FIRST_UD_QPN && qpn <= XSC_LAST_UD_QPN;
}

/* What follows the IP header. Only an immediate comes between this and the payload. */
struct xsc_transport_headers {
	struct udphdr udp;
	u8 opcode;
	u8 flags;
	__be16 pkey;
	__be32 dest_qpn;	/* the top byte is for congestion marks */
	__be32 psn;
	__be32 qkey;
	__be32 source_qpn;
};

#define XSC_BTH_SOLICITED	BIT(7)
#define XSC_BTH_PAD		GENMASK(5, 4)
#define XSC_BTH_VERSION		GENMASK(3, 0)
#define XSC_24_BITS		GENMASK(23, 0)

/* What those headers say, whichever form they have. */
struct xsc_transport {
	u32 dest_qpn;
	u32 source_qpn;
	u32 qkey;
	u32 psn;		/* for sending only */
	u32 length;		/* of the payload */
	__be32 imm;
	bool with_imm;
	bool solicited;
};

/* The 40 bytes that verbs puts before a payload. They end with the IP header. */
union xsc_grh {
	struct ipv6hdr v6;
	struct {
		u8 zeros[sizeof(struct ipv6hdr) - sizeof(struct iphdr)];
		struct iphdr v4;
	};
};

/* What a receiver needs from a valid frame. */
struct xsc_datagram {
	union xsc_grh grh;
	struct xsc_transport transport;
	u32 payload_offset;
	u8 smac[ETH_ALEN];
	u16 vlan_tci;		/* 0 without a tag */
	bool tagged;
	bool ipv6;
};

bool xsc_ud_parse(const void *frame, u32 length, struct xsc_datagram *parsed);
bool xsc_ud_is_for_process(const void *frame, u32 length);
u32 xsc_ud_seal(void *frame, u32 ip_offset, u32 end, bool ipv6);

#endif
