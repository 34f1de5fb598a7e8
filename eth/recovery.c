// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Brings the port up and down, for the user and around each reset. The netdev
 * stays through a reset, with all that has been set on it. It is not detached:
 * the core would then refuse to open it or to change its address, and neither a
 * bond nor a network manager asks twice.
 */
#include <linux/etherdevice.h>
#include <linux/rtnetlink.h>

#include "eth.h"

#define XSC_MAX_BACKOFF	(8 * HZ)

static void xsc_eth_update_carrier(struct xsc_eth *eth)
{
	struct xsc_link link;

	xsc_get_link(eth->xdev, &link);
	if (link.up && !xsc_has_failed(eth->xdev))
		netif_carrier_on(eth->netdev);
	else
		netif_carrier_off(eth->netdev);
}

/*
 * The VFs share the PF's link, so it stays up while there are any. A refusal is
 * no error: the port may be shared, or set to stay up. So a request to go down
 * is repeated only once.
 */
static void xsc_eth_update_admin_status(struct xsc_eth *eth)
{
	bool up = eth->channels || eth->xdev->vfs;
	bool refused;
	int err;

	err = xsc_eth_set_admin_status(eth->xdev, up);
	refused = err && err != -EOPNOTSUPP;
	eth->admin_up_refused = refused && up;
	if (refused && !up)
		xsc_eth_set_admin_status(eth->xdev, false);
}

/* A link that is down is polled, which paces the attempts to bring it up. */
static void xsc_eth_follow_link(struct xsc_eth *eth)
{
	struct xsc_link link;

	xsc_get_link(eth->xdev, &link);
	if (!link.up && eth->admin_up_refused)
		xsc_eth_update_admin_status(eth);
	if (eth->channels)
		xsc_eth_update_carrier(eth);
}

int xsc_eth_port_up(struct xsc_eth *eth)
{
	int err = xsc_eth_channels_open(eth);

	if (err)
		return err;
	err = xsc_eth_filters_open(eth);
	if (err) {
		xsc_eth_channels_close(eth);
		return err;
	}
	xsc_eth_update_admin_status(eth);
	xsc_eth_update_carrier(eth);
	return 0;
}

void xsc_eth_port_down(struct xsc_eth *eth)
{
	netif_carrier_off(eth->netdev);
	if (!eth->channels)
		return;
	xsc_eth_filters_close(eth);
	xsc_eth_channels_close(eth);
	xsc_eth_update_admin_status(eth);
}

static void xsc_eth_restart_timer(struct timer_list *timer)
{
	struct xsc_eth *eth = timer_container_of(eth, timer, restart_timer);

	netdev_work_sched(eth->netdev, XSC_WORK_RESTART);
}

/*
 * Queues that keep breaking are restarted after ever longer waits. A timer does
 * the waiting, since this runs under the RTNL.
 */
static void xsc_eth_restart_queues(struct xsc_eth *eth)
{
	unsigned long due = eth->last_restart + eth->restart_backoff;
	unsigned long expiry = due + XSC_MAX_BACKOFF;

	if (time_in_range_open(jiffies, eth->last_restart, due)) {
		mod_timer(&eth->restart_timer, due);
		return;
	}
	if (!time_in_range(jiffies, eth->last_restart, expiry))
		eth->restart_backoff = 0;

	netdev_warn(eth->netdev,
		    "a queue has stopped working: restarting them all\n");
	if (xsc_eth_channels_restart(eth))
		mod_timer(&eth->restart_timer, jiffies + HZ);
	eth->last_restart = jiffies;
	eth->restart_backoff = clamp(2 * eth->restart_backoff, HZ / 2,
				     XSC_MAX_BACKOFF);
}

void xsc_eth_port_work(struct net_device *netdev, unsigned long events)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	if (!xsc_eth_has_card(eth))
		return;
	if (events & XSC_WORK_RESTART && eth->channels)
		xsc_eth_restart_queues(eth);
	if (events & XSC_WORK_LINK)
		xsc_eth_follow_link(eth);
}

/* A reset may bring other firmware, and a VF a new address from its PF. */
static void xsc_eth_follow_caps(struct xsc_eth *eth)
{
	struct xsc_eth_config *config = &eth->config;
	struct net_device *netdev = eth->netdev;
	const u8 *mac = eth->xdev->caps.mac;
	struct xsc_port_caps caps;

	xsc_eth_get_port_caps(eth->xdev, &caps);
	config->channels = min(config->channels, caps.max_channels);
	config->rx_depth = min(config->rx_depth, caps.max_depth);
	config->tx_depth = min(config->tx_depth, caps.max_depth);
	eth->caps = caps;
	eth->caps.max_channels = min(caps.max_channels, netdev->num_tx_queues);
	netdev_update_features(netdev);

	if (ether_addr_equal(netdev->perm_addr, mac))
		return;
	memcpy(netdev->perm_addr, mac, ETH_ALEN);
	if (netdev->addr_assign_type == NET_ADDR_PERM)
		xsc_eth_use_permanent_mac(netdev);
}

/* Sends the settings that a reset has cleared, before the port opens again. */
static int xsc_eth_restore_settings(struct xsc_eth *eth)
{
	xsc_eth_sync_vfs(eth);
	return xsc_eth_restore_vf_settings(eth) ?: xsc_eth_restore_link(eth) ?:
	       xsc_eth_restore_qos(eth) ?: xsc_eth_restore_mac_address(eth);
}

static int xsc_eth_resume_netdev(struct xsc_eth *eth)
{
	int err;

	xsc_eth_follow_caps(eth);
	err = xsc_eth_restore_settings(eth);
	if (!err && netif_running(eth->netdev))
		err = xsc_eth_port_up(eth);
	return err;
}

static int xsc_eth_register_netdev(struct xsc_eth *eth)
{
	u32 channels = eth->config.channels;

	xsc_eth_sync_vfs(eth);
	return xsc_eth_restore_qos(eth) ?:
	       netif_set_real_num_queues(eth->netdev, channels, channels) ?:
	       register_netdevice(eth->netdev);
}

static struct xsc_eth *xsc_eth_from_client(struct xsc_client *client)
{
	return container_of(client, struct xsc_eth, client);
}

static int xsc_eth_start(struct xsc_client *client)
{
	struct xsc_eth *eth = xsc_eth_from_client(client);
	int err;

	rtnl_lock();
	if (eth->netdev->reg_state == NETREG_REGISTERED)
		err = xsc_eth_resume_netdev(eth);
	else
		err = xsc_eth_register_netdev(eth);
	WRITE_ONCE(eth->started, !err);
	if (!err && !eth->channels && eth->xdev->vfs)
		xsc_eth_update_admin_status(eth);
	rtnl_unlock();
	if (!err)
		netdev_work_sched(eth->netdev, XSC_WORK_LINK);
	return err;
}

static void xsc_eth_stop(struct xsc_client *client)
{
	struct xsc_eth *eth = xsc_eth_from_client(client);

	rtnl_lock();
	WRITE_ONCE(eth->started, false);
	xsc_eth_port_down(eth);
	rtnl_unlock();
}

static void xsc_eth_vfs_changed(struct xsc_client *client)
{
	struct xsc_eth *eth = xsc_eth_from_client(client);

	rtnl_lock();
	xsc_eth_sync_vfs(eth);
	if (!eth->channels)
		xsc_eth_update_admin_status(eth);
	rtnl_unlock();
}

/* Drops the carrier at once, so that a bond need not wait for the recovery. */
static void xsc_eth_failed(struct xsc_client *client)
{
	netif_tx_stop_all_queues(client->netdev);
	netif_carrier_off(client->netdev);
}

static void xsc_eth_link_changed(struct xsc_client *client)
{
	xsc_eth_link_has_changed(&xsc_eth_from_client(client)->link);
	netdev_work_sched(client->netdev, XSC_WORK_LINK);
}

static const struct xsc_client_ops xsc_eth_client_ops = {
	.start = xsc_eth_start,
	.stop = xsc_eth_stop,
	.vfs_changed = xsc_eth_vfs_changed,
	.failed = xsc_eth_failed,
	.link_changed = xsc_eth_link_changed,
};

/* The netdev is registered at the first start, which may come only later. */
void xsc_eth_attach(struct xsc_eth *eth)
{
	timer_setup(&eth->restart_timer, xsc_eth_restart_timer, 0);
	eth->client.ops = &xsc_eth_client_ops;
	eth->client.netdev = eth->netdev;
	xsc_attach(eth->xdev, XSC_CLIENT_ETH, &eth->client);
}

void xsc_eth_detach(struct xsc_eth *eth)
{
	struct net_device *netdev = eth->netdev;

	rtnl_lock();
	dev_close(netdev);
	rtnl_unlock();
	xsc_detach(eth->xdev, XSC_CLIENT_ETH);

	if (netdev->reg_state == NETREG_REGISTERED)
		unregister_netdev(netdev);
	timer_shutdown_sync(&eth->restart_timer);
}
