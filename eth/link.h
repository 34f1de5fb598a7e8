/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef XSC_LINK_H
#define XSC_LINK_H

#include <linux/ethtool.h>

struct xsc_eth;

struct xsc_link_settings {
	/* What the card reports, read again only after the link has changed */
	struct ethtool_link_ksettings reported;
	bool fresh;

	/* What the user has chosen, which a reset may make the card forget */
	struct ethtool_link_ksettings modes;
	bool modes_chosen;
	u32 fec;		/* or 0 */
	bool led_chosen;
	bool blinking;
};

/* Needs no lock. */
static inline void xsc_eth_link_has_changed(struct xsc_link_settings *link)
{
	WRITE_ONCE(link->fresh, false);
}

int xsc_eth_restore_link(struct xsc_eth *eth);

int xsc_eth_get_link_ksettings(struct net_device *netdev,
			       struct ethtool_link_ksettings *out);
int xsc_eth_set_link_ksettings(struct net_device *netdev,
			       const struct ethtool_link_ksettings *in);
int xsc_eth_get_link_ext_state(struct net_device *netdev,
			       struct ethtool_link_ext_state_info *info);
int xsc_eth_get_fecparam(struct net_device *netdev,
			 struct ethtool_fecparam *fec);
int xsc_eth_set_fecparam(struct net_device *netdev,
			 struct ethtool_fecparam *fec);
int xsc_eth_set_phys_id(struct net_device *netdev,
			enum ethtool_phys_id_state state);
int xsc_eth_get_module_page(struct net_device *netdev,
			    const struct ethtool_module_eeprom *page,
			    struct netlink_ext_ack *extack);

#endif
