/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Firmware commands for a function's receive rules, and for a PF's VFs. */
#ifndef XSC_VPORT_H
#define XSC_VPORT_H

#include <linux/if_link.h>
#include <linux/xsc/command.h>

/* A new address is set with VLAN 0, and again with each registered VLAN. */
int xsc_eth_set_port_mac(struct xsc_device *xdev, const u8 *mac, u16 vlan);
int xsc_eth_set_port_vlan(struct xsc_device *xdev, u16 vlan, bool on);

/* Gives -ENOMEM if the card has no room for another address. */
int xsc_eth_add_unicast(struct xsc_device *xdev, const u8 *mac, u16 *handle);
int xsc_eth_remove_unicast(struct xsc_device *xdev, const u8 *mac, u16 handle);

enum xsc_rx_mode {
	XSC_RX_PROMISCUOUS,
	XSC_RX_ALL_MULTICAST,
	XSC_RX_MODES
};

int xsc_eth_set_port_mode(struct xsc_device *xdev, enum xsc_rx_mode mode,
			  bool on);

/* Each of these fills in, or sends, its part of @vf. No command reads rates. */
int xsc_eth_read_vf_context(struct xsc_device *xdev, struct ifla_vf_info *vf);
int xsc_eth_read_vf_state(struct xsc_device *xdev, struct ifla_vf_info *vf);
int xsc_eth_write_vf_mac(struct xsc_device *xdev,
			 const struct ifla_vf_info *vf);
int xsc_eth_write_vf_vlan(struct xsc_device *xdev,
			  const struct ifla_vf_info *vf, bool on);
int xsc_eth_write_vf_spoofchk(struct xsc_device *xdev,
			      const struct ifla_vf_info *vf);
int xsc_eth_write_vf_trust(struct xsc_device *xdev,
			   const struct ifla_vf_info *vf);
int xsc_eth_write_vf_rate(struct xsc_device *xdev,
			  const struct ifla_vf_info *vf);
int xsc_eth_write_vf_state(struct xsc_device *xdev,
			   const struct ifla_vf_info *vf);

#endif
