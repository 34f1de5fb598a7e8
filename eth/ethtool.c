// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/ethtool.h>

#include "eth.h"

static int xsc_eth_begin_ethtool(struct net_device *netdev)
{
	return xsc_eth_has_card(netdev_priv(netdev)) ? 0 : -EBUSY;
}

static void xsc_eth_get_drvinfo(struct net_device *netdev,
				struct ethtool_drvinfo *info)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	strscpy(info->driver, KBUILD_MODNAME);
	strscpy(info->fw_version, eth->xdev->caps.fw_string);
	strscpy(info->bus_info, pci_name(eth->xdev->pdev));
}

static void xsc_eth_get_channels(struct net_device *netdev,
				 struct ethtool_channels *channels)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	channels->max_combined = eth->caps.max_channels;
	channels->combined_count = eth->config.channels;
}

static int xsc_eth_set_channels(struct net_device *netdev,
				struct ethtool_channels *channels)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct xsc_eth_config config;

	config = eth->config;
	config.channels = channels->combined_count;
	return xsc_eth_reconfigure(eth, &config);
}

static u32 xsc_eth_get_rx_ring_count(struct net_device *netdev)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	return eth->config.channels;
}

static void xsc_eth_get_ringparam(struct net_device *netdev,
				  struct ethtool_ringparam *rings,
				  struct kernel_ethtool_ringparam *more,
				  struct netlink_ext_ack *extack)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	rings->rx_max_pending = eth->caps.max_depth;
	rings->tx_max_pending = eth->caps.max_depth;
	rings->rx_pending = eth->config.rx_depth;
	rings->tx_pending = eth->config.tx_depth;
}

static int xsc_eth_set_ringparam(struct net_device *netdev,
				 struct ethtool_ringparam *rings,
				 struct kernel_ethtool_ringparam *more,
				 struct netlink_ext_ack *extack)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct xsc_eth_config config;

	if (rings->rx_pending < XSC_MIN_DEPTH ||
	    rings->tx_pending < XSC_MIN_DEPTH) {
		NL_SET_ERR_MSG_FMT_MOD(extack, "a ring has at least %d entries",
				       XSC_MIN_DEPTH);
		return -EINVAL;
	}
	config = eth->config;
	config.rx_depth = roundup_pow_of_two(rings->rx_pending);
	config.tx_depth = roundup_pow_of_two(rings->tx_pending);
	return xsc_eth_reconfigure(eth, &config);
}

const struct ethtool_ops xsc_eth_ethtool_ops = {
	.begin = xsc_eth_begin_ethtool,
	.get_drvinfo = xsc_eth_get_drvinfo,
	.get_link = ethtool_op_get_link,
	.get_link_ext_state = xsc_eth_get_link_ext_state,
	.get_link_ksettings = xsc_eth_get_link_ksettings,
	.set_link_ksettings = xsc_eth_set_link_ksettings,
	.get_fecparam = xsc_eth_get_fecparam,
	.set_fecparam = xsc_eth_set_fecparam,
	.get_module_eeprom_by_page = xsc_eth_get_module_page,
	.set_phys_id = xsc_eth_set_phys_id,
	.get_tunable = xsc_eth_get_tunable,
	.set_tunable = xsc_eth_set_tunable,
	.get_rxfh_key_size = xsc_eth_get_rxfh_key_size,
	.get_rxfh = xsc_eth_get_rxfh,
	.set_rxfh = xsc_eth_set_rxfh,
	.get_rxfh_fields = xsc_eth_get_rxfh_fields,
	.set_rxfh_fields = xsc_eth_set_rxfh_fields,
	.get_ts_info = ethtool_op_get_ts_info,
	.get_channels = xsc_eth_get_channels,
	.set_channels = xsc_eth_set_channels,
	.get_rx_ring_count = xsc_eth_get_rx_ring_count,
	.get_ringparam = xsc_eth_get_ringparam,
	.set_ringparam = xsc_eth_set_ringparam,
	.get_sset_count = xsc_eth_get_sset_count,
	.get_strings = xsc_eth_get_strings,
	.get_ethtool_stats = xsc_eth_get_ethtool_stats,
	.get_eth_mac_stats = xsc_eth_get_eth_mac_stats,
	.get_link_ext_stats = xsc_eth_get_link_ext_stats,
};
