/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a function can do, and what it is called. */
#ifndef XSC_PUBLIC_CAPS_H
#define XSC_PUBLIC_CAPS_H

#include <linux/bits.h>
#include <linux/if_ether.h>
#include <linux/types.h>

#define XSC_SERIAL_LEN	32
#define XSC_GSI_SL_AUTO	(-1)

/* Bits of xsc_caps.features */
#define XSC_FEATURE_RDMA		BIT(0)
#define XSC_FEATURE_PFC_STATS		BIT(1)
#define XSC_FEATURE_STORM_STATS		BIT(3)
#define XSC_FEATURE_DISCARD_STATS	BIT(4)
#define XSC_FEATURE_RDMA_CM		BIT(5)
#define XSC_FEATURE_NO_OFFLOADS		BIT(6)
#define XSC_FEATURE_UNICAST_STATS	BIT(7)
#define XSC_FEATURE_FLAP_STATS		BIT(9)
#define XSC_FEATURES_HEALTH		(BIT(13) | BIT(14))
#define XSC_FEATURE_RSS_ANYWAY		BIT(16)
#define XSC_FEATURE_ATOMIC		BIT(17)
#define XSC_FEATURE_CQE64		BIT(21)
#define XSC_FEATURE_STORM_WARNING_STATS	BIT(24)

/*
 * Checked at probe, and cut down to what the doorbells and the mailbox can
 * express. Segment counts and depths are powers of two.
 */
struct xsc_caps {
	u32 features;
	u32 send_segs;		/* per WQE, 4 to 32 */
	u32 recv_segs;		/* per WQE, 1 to 4 */
	u32 cqe_size;
	u32 max_qp_depth;	/* WQEs of an RC queue, at least 64 */
	u32 max_cq_depth;	/* at least 256 */
	u32 max_qp;
	u32 raw_qps;		/* the part of max_qp that RC cannot use */
	u32 max_cq;
	u32 max_pd;
	u32 max_mr;
	u32 max_mtt;
	u64 max_mr_size;
	u64 mr_page_sizes;	/* bitmap */
	u8 max_reads_as_requester;
	u8 max_reads_as_responder;
	u8 ack_delay;

	bool is_vf;
	u8 pf_id;
	u16 vf_id;
	u8 mac_port;
	u8 mac[ETH_ALEN];	/* permanent, or random if there is none */
	__be64 board_guid;
	char serial[XSC_SERIAL_LEN + 1];
	u32 hw_rev;
	u64 fw_ver;		/* as verbs reports it */
	char fw_string[32];
};

/* The capabilities that only commands need. A reset may change them. */
struct xsc_firmware {
	u16 level;
	u16 function_id;
	u8 pcie_no;
	u8 network_ports;
	u16 rss_qpn_base;
	u32 max_raw_depth;	/* WQEs of an Ethernet queue */
	u32 max_request;	/* bytes, at most XSC_MAX_REQUEST */
	u32 max_reply;
	u16 max_vfs;
	u16 vf_vectors_total;	/* 0 unless VFs share a pool of vectors */
	u16 vf_vectors_min;
	u16 vf_vectors_max;
	u16 vector_base;
	u16 vectors;
};

#endif
