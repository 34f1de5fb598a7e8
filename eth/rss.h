/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef XSC_RSS_H
#define XSC_RSS_H

#include <linux/ethtool.h>

#include "fw/port.h"

struct xsc_eth;

struct xsc_rss {
	struct xsc_hash hash;
	bool chosen;		/* by the user */
	bool on_card;
};

static inline bool xsc_eth_hash_covers_flows(const struct xsc_rss *rss)
{
	return (READ_ONCE(rss->hash.fields) | XSC_HASH_IPV4_PROTOCOL) ==
	       XSC_HASH_ALL_FIELDS;
}

void xsc_eth_rss_init(struct xsc_eth *eth);
int xsc_eth_restore_rss(struct xsc_eth *eth);

u32 xsc_eth_get_rxfh_key_size(struct net_device *netdev);
int xsc_eth_get_rxfh(struct net_device *netdev,
		     struct ethtool_rxfh_param *rxfh);
int xsc_eth_set_rxfh(struct net_device *netdev, struct ethtool_rxfh_param *rxfh,
		     struct netlink_ext_ack *extack);
int xsc_eth_get_rxfh_fields(struct net_device *netdev,
			    struct ethtool_rxfh_fields *flow);
int xsc_eth_set_rxfh_fields(struct net_device *netdev,
			    const struct ethtool_rxfh_fields *flow,
			    struct netlink_ext_ack *extack);

#endif
