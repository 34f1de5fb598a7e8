/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Firmware commands for a function's Ethernet port and its raw queues. All may sleep. */
#ifndef XSC_PORT_H
#define XSC_PORT_H

#include <linux/if_vlan.h>
#include <linux/xsc/queues.h>

#define XSC_MAX_MTU		9600
#define XSC_MAX_FRAME		9800

/* A header, two VLAN tags and the FCS */
#define XSC_FRAME_OVERHEAD	(ETH_HLEN + 2 * VLAN_HLEN + ETH_FCS_LEN)

struct xsc_port_caps {
	bool offloads;		/* checksums, TSO, the VLAN filter and the receive hash */
	u32 max_channels;
	u32 max_depth;		/* WQEs of a queue, whose CQ may be twice as long */
	u32 max_gather;		/* data segments of a send WQE */
	u32 recv_segs;		/* per WQE */
};

void xsc_get_port_caps(struct xsc_device *xdev, struct xsc_port_caps *caps);

/* Receive queues with consecutive numbers, over which the card spreads flows. */
struct xsc_rq_range {
	u32 first;
	u32 count;
};

/* The queues are destroyed one by one, like any QP. */
int xsc_create_rqs(struct xsc_device *xdev, const struct xsc_qp_desc *descs, u32 count,
		   struct xsc_rq_range *rqs);

/* Hands a new raw send queue to the transmit scheduler. */
int xsc_attach_sq(struct xsc_device *xdev, u32 qpn);

/* RoCE too needs the link raised and the port open. */
void xsc_set_admin_status(struct xsc_device *xdev, bool up);
int xsc_open_port(struct xsc_device *xdev, const u8 *mac, const struct xsc_rq_range *rqs);
void xsc_close_port(struct xsc_device *xdev);

/* These let an open port change its receive queues without disturbing RoCE. */
int xsc_pause_rqs(struct xsc_device *xdev, const struct xsc_rq_range *rqs);
int xsc_resume_rqs(struct xsc_device *xdev, const struct xsc_rq_range *rqs);

int xsc_set_port_mtu(struct xsc_device *xdev, u32 mtu);

/* A new address is set with VLAN 0, and then again with each VLAN that is registered. */
int xsc_set_port_mac(struct xsc_device *xdev, const u8 *mac, u16 vlan);
int xsc_set_port_vlan(struct xsc_device *xdev, u16 vlan, bool on);

enum xsc_rx_mode {
	XSC_RX_PROMISCUOUS,
	XSC_RX_ALL_MULTICAST,
	XSC_RX_MODES
};

int xsc_set_port_mode(struct xsc_device *xdev, enum xsc_rx_mode mode, bool on);

/* The address that a VF finds when it next starts. All zeros has it make one up. */
int xsc_read_vf_mac(struct xsc_device *xdev, u16 vf, u8 *mac);
int xsc_write_vf_mac(struct xsc_device *xdev, u16 vf, const u8 *mac);

#endif
