/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef XSC_VF_H
#define XSC_VF_H

#include <linux/netdevice.h>

struct xsc_eth;

void xsc_eth_sync_vfs(struct xsc_eth *eth);
int xsc_eth_restore_vf_settings(struct xsc_eth *eth);

int xsc_eth_get_vf_config(struct net_device *netdev, int vf,
			  struct ifla_vf_info *info);
int xsc_eth_set_vf_mac(struct net_device *netdev, int vf, u8 *mac);
int xsc_eth_set_vf_vlan(struct net_device *netdev, int vf, u16 vlan, u8 qos,
			__be16 protocol);
int xsc_eth_set_vf_spoofchk(struct net_device *netdev, int vf, bool on);
int xsc_eth_set_vf_trust(struct net_device *netdev, int vf, bool on);
int xsc_eth_set_vf_rate(struct net_device *netdev, int vf, int min_rate,
			int max_rate);
int xsc_eth_set_vf_link_state(struct net_device *netdev, int vf, int state);

#endif
