/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef XSC_ETH_H
#define XSC_ETH_H

#include <linux/ethtool.h>
#include <linux/netdevice.h>

#include "fw/port.h"
#include "fw/vport.h"
#include "link.h"
#include "qos.h"
#include "rss.h"
#include "stats.h"
#include "vf.h"

#define XSC_MIN_DEPTH	64

/* Events for netdev_work_sched() */
#define XSC_WORK_LINK		BIT(0)
#define XSC_WORK_RESTART	BIT(1)

struct xsc_eth_config {
	u32 mtu;
	u32 channels;
	u32 rx_depth;
	u32 tx_depth;
};

/* The netdev's private data. Its settings change under the RTNL. */
struct xsc_eth {
	struct xsc_device *xdev;
	struct net_device *netdev;
	struct xsc_port_caps caps;
	struct xsc_eth_config config;
	bool started;			/* false during a reset */
	struct xsc_channels *channels;	/* NULL while down or stopped */
	bool rx_modes[XSC_RX_MODES];
	struct hlist_head addresses;	/* extra unicast ones */
	bool short_of_addresses;
	bool mac_is_unsent;		/* it was set during a reset */
	bool admin_up_refused;
	DECLARE_BITMAP(vlans, VLAN_N_VID);
	struct xsc_link_settings link;
	struct xsc_rss rss;
	struct xsc_qos qos;
	struct xsc_drops drops;
	struct xsc_vf *vfs;
	unsigned int vf_count;
	struct xsc_client client;
	struct timer_list restart_timer;
	unsigned long last_restart;	/* of the queues, in jiffies */
	unsigned long restart_backoff;
	struct xsc_channel_stats stats[];	/* caps.max_channels */
};

/*
 * Whether the card takes commands. When it does not, or a command ends in
 * -ENODEV, a start is still to come, and will send the netdev's settings.
 */
static inline bool xsc_eth_has_card(struct xsc_eth *eth)
{
	return READ_ONCE(eth->started) && !xsc_has_failed(eth->xdev);
}

/* datapath/ */
int xsc_eth_channels_open(struct xsc_eth *eth);
void xsc_eth_channels_close(struct xsc_eth *eth);
int xsc_eth_channels_restart(struct xsc_eth *eth);
int xsc_eth_reconfigure(struct xsc_eth *eth,
			const struct xsc_eth_config *config);
netdev_tx_t xsc_eth_xmit(struct sk_buff *skb, struct net_device *netdev);
netdev_features_t xsc_eth_features_check(struct sk_buff *skb,
					 struct net_device *netdev,
					 netdev_features_t features);

/* filters.c */
int xsc_eth_filters_open(struct xsc_eth *eth);
void xsc_eth_filters_close(struct xsc_eth *eth);
int xsc_eth_add_vlan(struct net_device *netdev, __be16 protocol, u16 vlan);
int xsc_eth_kill_vlan(struct net_device *netdev, __be16 protocol, u16 vlan);
int xsc_eth_set_mac_address(struct net_device *netdev, void *address);
void xsc_eth_use_permanent_mac(struct net_device *netdev);
int xsc_eth_restore_mac_address(struct xsc_eth *eth);
int xsc_eth_set_rx_mode(struct net_device *netdev,
			struct netdev_hw_addr_list *unicast,
			struct netdev_hw_addr_list *multicast);

/* recovery.c */
void xsc_eth_attach(struct xsc_eth *eth);
void xsc_eth_detach(struct xsc_eth *eth);
int xsc_eth_port_up(struct xsc_eth *eth);
void xsc_eth_port_down(struct xsc_eth *eth);
void xsc_eth_port_work(struct net_device *netdev, unsigned long events);

/* devlink.c */
int xsc_eth_add_devlink_port(struct auxiliary_device *adev,
			     struct net_device *netdev);

/* dcb.c */
#ifdef CONFIG_DCB
int xsc_eth_dcb_init(void);
void xsc_eth_dcb_exit(void);
void xsc_eth_dcb_attach(struct net_device *netdev);
#else
static inline int xsc_eth_dcb_init(void) { return 0; }
static inline void xsc_eth_dcb_exit(void) {}
static inline void xsc_eth_dcb_attach(struct net_device *netdev) {}
#endif

/* ethtool.c */
extern const struct ethtool_ops xsc_eth_ethtool_ops;

#endif
