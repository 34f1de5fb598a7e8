/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Firmware commands for the Ethernet port and its raw queues. All may sleep. */
#ifndef XSC_PORT_H
#define XSC_PORT_H

#include <linux/if_vlan.h>
#include <linux/xsc/queues.h>

#define XSC_MAX_MTU		9600
#define XSC_MAX_FRAME		9800

/* The fastest link that any card has */
#define XSC_MAX_MBPS		400000

/* A header, two VLAN tags and the FCS */
#define XSC_FRAME_OVERHEAD	(ETH_HLEN + 2 * VLAN_HLEN + ETH_FCS_LEN)

/* The flags of the commands that open the port or change its receive rules */
#define XSC_NIC_PARSE_HEADER		BIT(0)
#define XSC_NIC_RSS			BIT(1)
#define XSC_NIC_BYPASS			BIT(2)
#define XSC_NIC_DROP_RULE		BIT(3)
#define XSC_NIC_ISOLATE			BIT(4)
#define XSC_NIC_STRIP_VLAN		BIT(5)
#define XSC_NIC_PORT_OWNER		(XSC_NIC_DROP_RULE | XSC_NIC_ISOLATE)

u16 xsc_eth_role_flags(struct xsc_device *xdev);

struct xsc_port_reply {
	struct xsc_reply_header header;
	__be32 value;
};

struct xsc_byte_reply {
	struct xsc_reply_header header;
	u8 value;
	u8 reserved;
};

struct xsc_port_caps {
	bool offloads;		/* checksums, TSO, VLAN filter, receive hash */
	bool rss;
	u32 max_channels;
	u32 max_depth;		/* WQEs of a queue */
	u32 max_gather;		/* data segments of a send WQE */
	u32 recv_segs;		/* per WQE */
};

void xsc_eth_get_port_caps(struct xsc_device *xdev, struct xsc_port_caps *caps);

/* The card spreads flows over receive queues with consecutive numbers. */
struct xsc_rq_range {
	u32 first;
	u32 count;
};

/* The queues are destroyed one by one, like any QP. */
int xsc_eth_create_rqs(struct xsc_device *xdev, const struct xsc_qp_desc *descs,
		       u32 count, struct xsc_rq_range *rqs);

/* Hands a new raw send queue to the transmit scheduler. */
int xsc_eth_attach_sq(struct xsc_device *xdev, u32 qpn);

/* RoCE too needs the link raised and the port open. */
int xsc_eth_set_admin_status(struct xsc_device *xdev, bool up);
int xsc_eth_open_port(struct xsc_device *xdev, const u8 *mac,
		      const struct xsc_rq_range *rqs);
void xsc_eth_close_port(struct xsc_device *xdev);

/* These let an open port change its receive queues without disturbing RoCE. */
int xsc_eth_pause_rqs(struct xsc_device *xdev, const struct xsc_rq_range *rqs);
int xsc_eth_resume_rqs(struct xsc_device *xdev, const struct xsc_rq_range *rqs);

#define XSC_HASH_KEY_LEN		52

#define XSC_HASH_XOR			0
#define XSC_HASH_TOEPLITZ		1

#define XSC_HASH_IPV4_SOURCE		BIT(0)
#define XSC_HASH_IPV4_PROTOCOL		BIT(1)
#define XSC_HASH_IPV4_DESTINATION	BIT(2)
#define XSC_HASH_IPV4_SOURCE_PORT	BIT(3)
#define XSC_HASH_IPV4_DESTINATION_PORT	BIT(4)
#define XSC_HASH_IPV6_SOURCE		BIT(5)
#define XSC_HASH_IPV6_DESTINATION	BIT(6)
#define XSC_HASH_IPV6_SOURCE_PORT	BIT(7)
#define XSC_HASH_IPV6_DESTINATION_PORT	BIT(8)
#define XSC_HASH_ALL_FIELDS		GENMASK(8, 0)

struct xsc_hash {
	u32 fields;
	u8 function;
	u8 key[XSC_HASH_KEY_LEN];
};

/* The port must be open. Opening it selects Toeplitz over all fields. */
int xsc_eth_set_hash(struct xsc_device *xdev, const struct xsc_hash *hash);

int xsc_eth_set_port_mtu(struct xsc_device *xdev, u32 mtu);

#endif
