// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Which frames the card lets through, RoCE included. It knows of VLANs, extra
 * addresses and receive modes only while the interface is up, so an open
 * restores them after a reset too.
 */
#include <linux/etherdevice.h>

#include "addresses.h"
#include "eth.h"

/* Firmware that lacks the command for a filter is taken not to have it. */
static int xsc_unless_unfiltered(int err)
{
	return err == -EOPNOTSUPP ? 0 : err;
}

static int xsc_register_vlan(struct xsc_eth *eth, u16 vlan, bool on)
{
	return xsc_unless_unfiltered(xsc_set_port_vlan(eth->xdev, vlan, on));
}

/* VLAN 0 needs no rule: it only carries a priority. */
static int xsc_change_vlan(struct net_device *netdev, u16 vlan, bool on)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	int err;

	if (!vlan)
		return 0;
	err = eth->channels ? xsc_register_vlan(eth, vlan, on) : 0;
	__assign_bit(vlan, eth->vlans, on && !err);
	return err;
}

int xsc_add_vlan(struct net_device *netdev, __be16 protocol, u16 vlan)
{
	return xsc_change_vlan(netdev, vlan, true);
}

int xsc_kill_vlan(struct net_device *netdev, __be16 protocol, u16 vlan)
{
	return xsc_change_vlan(netdev, vlan, false);
}

static int xsc_switch_mode(struct xsc_eth *eth, enum xsc_rx_mode mode, bool on)
{
	int err;

	if (on == eth->rx_modes[mode])
		return 0;
	err = xsc_set_port_mode(eth->xdev, mode, on);
	if (!err)
		eth->rx_modes[mode] = on;
	return err;
}

/* The stack filters multicast, of which a VF may get none unless it asks for all. */
static int xsc_apply_rx_mode(struct xsc_eth *eth)
{
	struct net_device *netdev = eth->netdev;
	int addresses, groups, others;
	bool complete;

	addresses = xsc_sync_addresses(eth, &complete);
	groups = xsc_switch_mode(eth, XSC_RX_ALL_MULTICAST, true);
	others = xsc_switch_mode(eth, XSC_RX_PROMISCUOUS,
				 netdev->flags & IFF_PROMISC || !complete);

	if (groups == -EOPNOTSUPP)
		netdev_warn_once(netdev, "firmware does not allow all-multicast mode\n");
	if (others == -EOPNOTSUPP)
		netdev_warn_once(netdev, "firmware does not allow promiscuous mode\n");
	return addresses ?: xsc_unless_unfiltered(groups) ?:
	       xsc_unless_unfiltered(others);
}

/* An error has the core try again. */
int xsc_set_rx_mode(struct net_device *netdev,
		    struct netdev_hw_addr_list *unicast,
		    struct netdev_hw_addr_list *multicast)
{
	return xsc_apply_rx_mode(netdev_priv(netdev));
}

/* For changes that the core does not follow with a call of its own. */
static void xsc_renew_rx_mode(struct xsc_eth *eth)
{
	if (xsc_apply_rx_mode(eth))
		netif_rx_mode_schedule_retry(eth->netdev);
}

/* A rule matches an address and a VLAN together, so each VLAN needs a new one. */
static int xsc_register_address(struct xsc_eth *eth, const u8 *mac)
{
	int err = xsc_set_port_mac(eth->xdev, mac, 0);
	unsigned int vlan;

	if (err || !eth->channels)
		return err;
	for_each_set_bit(vlan, eth->vlans, VLAN_N_VID) {
		err = xsc_set_port_mac(eth->xdev, mac, vlan);
		if (xsc_unless_unfiltered(err))
			return err;
	}
	return 0;
}

int xsc_set_mac_address(struct net_device *netdev, void *address)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct sockaddr *sa = address;
	int err;

	err = eth_prepare_mac_addr_change(netdev, sa);
	if (err)
		return err;
	err = xsc_register_address(eth, sa->sa_data);
	if (err) {
		if (err != -EOPNOTSUPP &&
		    xsc_register_address(eth, netdev->dev_addr))
			netdev_err(netdev, "firmware will not take the old address back\n");
		return err;
	}

	eth_commit_mac_addr_change(netdev, sa);
	/* The old address may be an extra one now, and the new one no longer. */
	if (eth->channels)
		xsc_renew_rx_mode(eth);
	return 0;
}

static void xsc_withdraw_vlans(struct xsc_eth *eth, unsigned int end)
{
	unsigned int vlan;

	for_each_set_bit(vlan, eth->vlans, end)
		xsc_register_vlan(eth, vlan, false);
}

static int xsc_note_vlan(struct net_device *upper, int vlan, void *bitmap)
{
	__set_bit(vlan, bitmap);
	return 0;
}

/* The core does not tell a detached interface that a VLAN has gone. */
static void xsc_forget_deleted_vlans(struct xsc_eth *eth)
{
	DECLARE_BITMAP(in_use, VLAN_N_VID) = {};

	vlan_for_each(eth->netdev, xsc_note_vlan, in_use);
	bitmap_and(eth->vlans, eth->vlans, in_use, VLAN_N_VID);
}

/* For a port that has just been opened, after a close or after a reset. */
int xsc_filters_open(struct xsc_eth *eth)
{
	unsigned int vlan;

	xsc_forget_deleted_vlans(eth);
	xsc_forget_addresses(eth);
	memset(eth->rx_modes, 0, sizeof(eth->rx_modes));

	for_each_set_bit(vlan, eth->vlans, VLAN_N_VID) {
		int err = xsc_register_vlan(eth, vlan, true);

		if (err) {
			netdev_err(eth->netdev,
				   "firmware will not register VLAN %u\n", vlan);
			xsc_withdraw_vlans(eth, vlan);
			return err;
		}
	}
	xsc_renew_rx_mode(eth);
	return 0;
}

void xsc_filters_close(struct xsc_eth *eth)
{
	xsc_withdraw_addresses(eth);
	xsc_withdraw_vlans(eth, VLAN_N_VID);
	for (enum xsc_rx_mode mode = 0; mode < XSC_RX_MODES; mode++)
		xsc_switch_mode(eth, mode, false);
}
