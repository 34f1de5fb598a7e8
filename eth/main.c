// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The network interface of one function. */
#include <linux/etherdevice.h>
#include <linux/module.h>
#include <linux/sizes.h>

#include "eth.h"

#define XSC_DEFAULT_RX_DEPTH	512

/* Outlasts any firmware command, and any pause that a switch would allow. */
#define XSC_TX_TIMEOUT		(15 * HZ)

#define XSC_OFFLOADS	(NETIF_F_IP_CSUM | NETIF_F_IPV6_CSUM | NETIF_F_TSO | \
			 NETIF_F_TSO6 | NETIF_F_RXCSUM | NETIF_F_RXHASH)

static int xsc_eth_open(struct net_device *netdev)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	int err;

	netif_tx_stop_all_queues(netdev);
	err = xsc_eth_has_card(eth) ? xsc_eth_port_up(eth) : 0;
	return err == -ENODEV ? 0 : err;
}

static int xsc_eth_close(struct net_device *netdev)
{
	xsc_eth_port_down(netdev_priv(netdev));
	return 0;
}

static int xsc_eth_change_mtu(struct net_device *netdev, int mtu)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct xsc_eth_config config;
	int err;

	config = eth->config;
	config.mtu = mtu;
	err = xsc_eth_reconfigure(eth, &config);
	if (!err)
		WRITE_ONCE(netdev->mtu, mtu);
	return err;
}

static void xsc_eth_tx_timeout(struct net_device *netdev, unsigned int queue)
{
	netdev_work_sched(netdev, XSC_WORK_RESTART);
}

static netdev_features_t xsc_eth_possible_features(struct xsc_eth *eth)
{
	netdev_features_t features = NETIF_F_SG;

	if (eth->caps.offloads)
		features |= XSC_OFFLOADS;
	/* Scatter-gather would only add a copy here, and TSO depends on it. */
	if (eth->caps.max_gather == 1)
		features &= ~(NETIF_F_SG | NETIF_F_ALL_TSO);
	return features;
}

/* After a reset the card may run other firmware, with fewer offloads. */
static netdev_features_t xsc_eth_fix_features(struct net_device *netdev,
					      netdev_features_t features)
{
	netdev_features_t possible;

	possible = xsc_eth_possible_features(netdev_priv(netdev));
	return features & (possible | ~(XSC_OFFLOADS | NETIF_F_SG));
}

static const struct net_device_ops xsc_netdev_ops = {
	.ndo_open = xsc_eth_open,
	.ndo_stop = xsc_eth_close,
	.ndo_start_xmit = xsc_eth_xmit,
	.ndo_features_check = xsc_eth_features_check,
	.ndo_set_rx_mode_async = xsc_eth_set_rx_mode,
	.ndo_set_mac_address = xsc_eth_set_mac_address,
	.ndo_vlan_rx_add_vid = xsc_eth_add_vlan,
	.ndo_vlan_rx_kill_vid = xsc_eth_kill_vlan,
	.ndo_validate_addr = eth_validate_addr,
	.ndo_change_mtu = xsc_eth_change_mtu,
	.ndo_get_vf_config = xsc_eth_get_vf_config,
	.ndo_set_vf_mac = xsc_eth_set_vf_mac,
	.ndo_set_vf_vlan = xsc_eth_set_vf_vlan,
	.ndo_set_vf_spoofchk = xsc_eth_set_vf_spoofchk,
	.ndo_set_vf_trust = xsc_eth_set_vf_trust,
	.ndo_set_vf_rate = xsc_eth_set_vf_rate,
	.ndo_set_vf_link_state = xsc_eth_set_vf_link_state,
	.ndo_tx_timeout = xsc_eth_tx_timeout,
	.ndo_work = xsc_eth_port_work,
	.ndo_fix_features = xsc_eth_fix_features,
	.ndo_get_stats64 = xsc_eth_get_stats64,
};

static void xsc_eth_describe_netdev(struct xsc_eth *eth)
{
	struct net_device *netdev = eth->netdev;

	SET_NETDEV_DEV(netdev, &eth->xdev->pdev->dev);
	eth_hw_addr_set(netdev, eth->xdev->caps.mac);
	netdev->netdev_ops = &xsc_netdev_ops;
	netdev->ethtool_ops = &xsc_eth_ethtool_ops;
	netdev->stat_ops = &xsc_eth_stat_ops;
	xsc_eth_dcb_attach(netdev);
	netdev->watchdog_timeo = XSC_TX_TIMEOUT;
	netdev->max_mtu = XSC_MAX_MTU;
	netdev->priv_flags |= IFF_LIVE_ADDR_CHANGE | IFF_UNICAST_FLT;
	netdev_sw_irq_coalesce_default_on(netdev);

	netdev->hw_features = xsc_eth_possible_features(eth);
	netdev->features = netdev->hw_features | NETIF_F_HIGHDMA;
	netdev->vlan_features = netdev->features;
	if (eth->caps.offloads)
		netdev->features |= NETIF_F_HW_VLAN_CTAG_FILTER;

	/*
	 * TCP keeps its data in blocks of 32 KiB. A frame no longer than that
	 * has at most three pieces, its headers included, and needs no copy.
	 */
	if (eth->caps.max_gather <= 3)
		netif_set_tso_max_size(netdev, SZ_32K);
	netif_carrier_off(netdev);
}

static int xsc_eth_probe(struct auxiliary_device *adev,
			 const struct auxiliary_device_id *id)
{
	struct xsc_device *xdev = xsc_device_of(adev);
	struct xsc_port_caps caps;
	struct net_device *netdev;
	struct xsc_eth *eth;
	int err;

	xsc_eth_get_port_caps(xdev, &caps);
	netdev = alloc_etherdev_mq(struct_size(eth, stats, caps.max_channels),
				   caps.max_channels);
	if (!netdev)
		return -ENOMEM;
	err = xsc_eth_add_devlink_port(adev, netdev);
	if (err) {
		free_netdev(netdev);
		return dev_err_probe(&adev->dev, err,
				     "cannot add the devlink port\n");
	}

	eth = netdev_priv(netdev);
	eth->xdev = xdev;
	eth->netdev = netdev;
	eth->caps = caps;
	eth->config = (struct xsc_eth_config){
		.mtu = netdev->mtu,
		.channels = umin(caps.max_channels,
				 netif_get_num_default_rss_queues()),
		.rx_depth = min(caps.max_depth, XSC_DEFAULT_RX_DEPTH),
		.tx_depth = caps.max_depth,
	};
	xsc_eth_rss_init(eth);
	xsc_eth_describe_netdev(eth);
	auxiliary_set_drvdata(adev, eth);
	xsc_eth_start_stats(eth);
	xsc_eth_attach(eth);
	return 0;
}

static void xsc_eth_remove(struct auxiliary_device *adev)
{
	struct xsc_eth *eth = auxiliary_get_drvdata(adev);

	xsc_eth_detach(eth);
	xsc_eth_stop_stats(eth);
	/* The VFs may go on running, so their settings stay on the card. */
	kvfree(eth->vfs);
	free_netdev(eth->netdev);
}

static const struct auxiliary_device_id xsc_eth_ids[] = {
	{ .name = XSC_ADEV_ETH },
	{}
};
MODULE_DEVICE_TABLE(auxiliary, xsc_eth_ids);

static struct auxiliary_driver xsc_eth_driver = {
	.probe = xsc_eth_probe,
	.remove = xsc_eth_remove,
	.id_table = xsc_eth_ids,
};

static int __init xsc_eth_init(void)
{
	int err = xsc_eth_dcb_init();

	if (err)
		return err;
	err = auxiliary_driver_register(&xsc_eth_driver);
	if (err)
		xsc_eth_dcb_exit();
	return err;
}
module_init(xsc_eth_init);

static void __exit xsc_eth_exit(void)
{
	auxiliary_driver_unregister(&xsc_eth_driver);
	xsc_eth_dcb_exit();
}
module_exit(xsc_eth_exit);

MODULE_DESCRIPTION("Yunsilicon XSC Ethernet driver");
MODULE_LICENSE("Dual BSD/GPL");
