/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The RoCEv2 frame that carries one management datagram. */
#ifndef XSC_GSI_FRAME_H
#define XSC_GSI_FRAME_H

#include <linux/if_ether.h>
#include <linux/types.h>

#define XSC_MAD_BYTES	256
#define XSC_ICRC_BYTES	4

/* What the two transport headers say. */
struct xsc_gsi_transport {
	u32 dest_qpn;
	u32 qkey;
	u32 psn;
	bool solicited;
};

/* Where the parts of a valid frame are, and what its receiver needs from them. */
struct xsc_gsi_frame {
	u32 ip_offset;
	u32 mad_offset;
	u32 source_qpn;
	u8 smac[ETH_ALEN];
	u16 vlan_tci;		/* 0 without a tag */
	bool ipv6;
};

bool xsc_gsi_parse(const void *frame, u32 length, struct xsc_gsi_frame *parsed);
u32 xsc_gsi_seal(void *frame, u32 mad_offset, bool ipv6);

#endif
