// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Which frames the card lets through, RoCE included. It knows of VLANs, extra
 * addresses and receive modes only while the interface is up, so an open
 * restores them after a reset too.
 */
#include <linux/etherdevice.h>

#include "eth.h"

/*
 * An extra unicast address, such as a macvlan's. Promiscuous mode would do for
 * Ethernet, but the card may take RoCE only at an address that it was given.
 */
struct xsc_address {
	struct hlist_node node;
	u8 mac[ETH_ALEN];
	u16 handle;
	bool wanted;
	bool on_card;
};

/* Finds or adds an entry. New ones go last, so the oldest get room first. */
static struct xsc_address *xsc_eth_list_address(struct xsc_eth *eth,
						const u8 *mac)
{
	struct xsc_address *address, *last = NULL;

	hlist_for_each_entry(address, &eth->addresses, node) {
		if (ether_addr_equal(address->mac, mac))
			return address;
		last = address;
	}

	address = kzalloc_obj(*address, GFP_ATOMIC);
	if (!address)
		return NULL;
	ether_addr_copy(address->mac, mac);
	if (last)
		hlist_add_behind(&address->node, &last->node);
	else
		hlist_add_head(&address->node, &eth->addresses);
	return address;
}

static void xsc_eth_unlist_address(struct xsc_address *address)
{
	hlist_del(&address->node);
	kfree(address);
}

/* Reads the stack's own list, since the core gives no copy after a reset. */
static int xsc_eth_mark_wanted(struct xsc_eth *eth)
{
	struct net_device *netdev = eth->netdev;
	struct xsc_address *address;
	struct netdev_hw_addr *ha;
	int err = 0;

	hlist_for_each_entry(address, &eth->addresses, node)
		address->wanted = false;

	netif_addr_lock_bh(netdev);
	netdev_for_each_uc_addr(ha, netdev) {
		if (ether_addr_equal(ha->addr, netdev->dev_addr))
			continue;
		address = xsc_eth_list_address(eth, ha->addr);
		if (address)
			address->wanted = true;
		else
			err = -EAGAIN;
	}
	netif_addr_unlock_bh(netdev);
	return err;
}

static int xsc_eth_take_off_card(struct xsc_eth *eth,
				 struct xsc_address *address)
{
	if (!address->on_card)
		return 0;
	return xsc_eth_remove_unicast(eth->xdev, address->mac, address->handle);
}

/* One that firmware does not let go of stays listed, for the next attempt. */
static int xsc_eth_remove_unwanted(struct xsc_eth *eth)
{
	struct xsc_address *address;
	struct hlist_node *next;
	int err = 0;

	hlist_for_each_entry_safe(address, next, &eth->addresses, node) {
		if (address->wanted)
			continue;
		if (xsc_eth_take_off_card(eth, address))
			err = -EIO;
		else
			xsc_eth_unlist_address(address);
	}
	return err;
}

static void xsc_eth_report_shortage(struct xsc_eth *eth, const u8 *mac, int err)
{
	if (eth->short_of_addresses)
		return;
	netdev_warn(eth->netdev,
		    "%s %pM: going promiscuous, and RoCE may not reach that address or later ones; use ipvlan or VFs in place of macvlans\n",
		    err == -ENOMEM ? "the card has no room for" :
				     "firmware cannot add the address",
		    mac);
}

static int xsc_eth_add_missing(struct xsc_eth *eth)
{
	struct xsc_address *address;
	int err = 0;

	hlist_for_each_entry(address, &eth->addresses, node) {
		if (address->on_card)
			continue;
		err = xsc_eth_add_unicast(eth->xdev, address->mac,
					  &address->handle);
		if (err == -ENOMEM || err == -EOPNOTSUPP) {
			xsc_eth_report_shortage(eth, address->mac, err);
			eth->short_of_addresses = true;
		}
		if (err)
			return err;
		address->on_card = true;
	}
	eth->short_of_addresses = false;
	return 0;
}

/*
 * Gives the card the stack's addresses, and says whether it now has them all.
 * Returns an error only if another attempt may do better.
 */
static int xsc_eth_sync_addresses(struct xsc_eth *eth, bool *complete)
{
	int listed = xsc_eth_mark_wanted(eth);
	int removed, added;

	removed = xsc_eth_remove_unwanted(eth);
	added = xsc_eth_add_missing(eth);
	*complete = !listed && !added;
	if (added == -ENOMEM || added == -EOPNOTSUPP)
		added = 0;
	return listed ?: removed ?: added;
}

/* Empties the list without telling the card. */
static void xsc_eth_forget_addresses(struct xsc_eth *eth)
{
	struct xsc_address *address;
	struct hlist_node *next;

	hlist_for_each_entry_safe(address, next, &eth->addresses, node)
		xsc_eth_unlist_address(address);
}

/* Firmware that lacks the command for a filter is taken to pass everything. */
static int xsc_eth_ignore_unsupported(int err)
{
	return err == -EOPNOTSUPP ? 0 : err;
}

static int xsc_eth_register_vlan(struct xsc_eth *eth, u16 vlan, bool on)
{
	int err = xsc_eth_set_port_vlan(eth->xdev, vlan, on);

	return xsc_eth_ignore_unsupported(err);
}

/* VLAN 0 needs no rule: it only carries a priority. */
static int xsc_eth_change_vlan(struct net_device *netdev, u16 vlan, bool on)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	int err;

	if (!vlan)
		return 0;
	err = eth->channels ? xsc_eth_register_vlan(eth, vlan, on) : 0;
	if (err == -ENODEV)
		err = 0;
	__assign_bit(vlan, eth->vlans, on && !err);
	return err;
}

int xsc_eth_add_vlan(struct net_device *netdev, __be16 protocol, u16 vlan)
{
	return xsc_eth_change_vlan(netdev, vlan, true);
}

int xsc_eth_kill_vlan(struct net_device *netdev, __be16 protocol, u16 vlan)
{
	return xsc_eth_change_vlan(netdev, vlan, false);
}

static int xsc_eth_switch_mode(struct xsc_eth *eth, enum xsc_rx_mode mode,
			       bool on)
{
	int err;

	if (on == eth->rx_modes[mode])
		return 0;
	err = xsc_eth_set_port_mode(eth->xdev, mode, on);
	if (!err)
		eth->rx_modes[mode] = on;
	return err;
}

/* A VF may get no multicast unless it asks for all, so the stack filters it. */
static int xsc_eth_apply_rx_mode(struct xsc_eth *eth)
{
	struct net_device *netdev = eth->netdev;
	int addresses, groups, others;
	bool complete;

	addresses = xsc_eth_sync_addresses(eth, &complete);
	groups = xsc_eth_switch_mode(eth, XSC_RX_ALL_MULTICAST, true);
	others = xsc_eth_switch_mode(eth, XSC_RX_PROMISCUOUS,
				     netdev->flags & IFF_PROMISC || !complete);

	if (groups == -EOPNOTSUPP)
		netdev_warn_once(netdev,
				 "firmware does not allow all-multicast mode\n");
	if (others == -EOPNOTSUPP)
		netdev_warn_once(netdev,
				 "firmware does not allow promiscuous mode\n");
	return addresses ?: xsc_eth_ignore_unsupported(groups) ?:
	       xsc_eth_ignore_unsupported(others);
}

/* If this fails, the core calls it again later. */
int xsc_eth_set_rx_mode(struct net_device *netdev,
			struct netdev_hw_addr_list *unicast,
			struct netdev_hw_addr_list *multicast)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	return xsc_eth_has_card(eth) ? xsc_eth_apply_rx_mode(eth) : 0;
}

/* The core does not set the receive mode after every change that needs it. */
static void xsc_eth_renew_rx_mode(struct xsc_eth *eth)
{
	if (xsc_eth_apply_rx_mode(eth))
		netif_rx_mode_schedule_retry(eth->netdev);
}

/* A rule matches an address and a VLAN together, so each VLAN needs its own. */
static int xsc_eth_register_address(struct xsc_eth *eth, const u8 *mac)
{
	int err = xsc_eth_set_port_mac(eth->xdev, mac, 0);
	unsigned int vlan;

	if (err || !eth->channels)
		return err;
	for_each_set_bit(vlan, eth->vlans, VLAN_N_VID) {
		err = xsc_eth_set_port_mac(eth->xdev, mac, vlan);
		if (xsc_eth_ignore_unsupported(err))
			return err;
	}
	return 0;
}

int xsc_eth_set_mac_address(struct net_device *netdev, void *address)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct sockaddr *sa = address;
	int err;

	err = eth_prepare_mac_addr_change(netdev, sa);
	if (err)
		return err;
	err = xsc_eth_has_card(eth) ?
	      xsc_eth_register_address(eth, sa->sa_data) : -ENODEV;
	if (err && err != -ENODEV) {
		if (err != -EOPNOTSUPP &&
		    xsc_eth_register_address(eth, netdev->dev_addr))
			netdev_err(netdev,
				   "firmware will not take the old address back\n");
		return err;
	}

	eth_commit_mac_addr_change(netdev, sa);
	eth->mac_is_unsent = err;
	/* The old address may now be an extra one, and the new one not. */
	if (eth->channels && !err)
		xsc_eth_renew_rx_mode(eth);
	return 0;
}

/* Goes back to the address that firmware gave, which it always allows. */
void xsc_eth_use_permanent_mac(struct net_device *netdev)
{
	netdev->addr_assign_type = NET_ADDR_PERM;
	eth_hw_addr_set(netdev, netdev->perm_addr);
	call_netdevice_notifiers(NETDEV_CHANGEADDR, netdev);
}

/* An open sends the address too, but does not say if a VF may not have it. */
int xsc_eth_restore_mac_address(struct xsc_eth *eth)
{
	int err;

	if (!eth->mac_is_unsent)
		return 0;
	err = xsc_eth_register_address(eth, eth->netdev->dev_addr);
	if (err == -EPERM || err == -EOPNOTSUPP || err == -EINVAL) {
		netdev_warn(eth->netdev, "firmware refuses the address %pM\n",
			    eth->netdev->dev_addr);
		xsc_eth_use_permanent_mac(eth->netdev);
		err = 0;
	}
	eth->mac_is_unsent = err;
	return err;
}

static void xsc_eth_withdraw_vlans(struct xsc_eth *eth, unsigned int end)
{
	unsigned int vlan;

	for_each_set_bit(vlan, eth->vlans, end)
		xsc_eth_register_vlan(eth, vlan, false);
}

/*
 * A user's open can fail and be repeated. After a reset nobody is there to
 * delete the VLAN, so one that is refused twice waits for the next open.
 */
static int xsc_eth_restore_vlan(struct xsc_eth *eth, u16 vlan)
{
	int err = xsc_eth_register_vlan(eth, vlan, true);

	if (err && !eth->started)
		err = xsc_eth_register_vlan(eth, vlan, true);
	if (!err || err == -ENODEV)
		return err;
	netdev_err(eth->netdev, "firmware will not register VLAN %u\n", vlan);
	return eth->started ? err : 0;
}

/* A port that has just been opened has no filters, so this sends them all. */
int xsc_eth_filters_open(struct xsc_eth *eth)
{
	unsigned int vlan;

	xsc_eth_forget_addresses(eth);
	memset(eth->rx_modes, 0, sizeof(eth->rx_modes));

	for_each_set_bit(vlan, eth->vlans, VLAN_N_VID) {
		int err = xsc_eth_restore_vlan(eth, vlan);

		if (err) {
			xsc_eth_withdraw_vlans(eth, vlan);
			return err;
		}
	}
	xsc_eth_renew_rx_mode(eth);
	return 0;
}

void xsc_eth_filters_close(struct xsc_eth *eth)
{
	struct xsc_address *address;

	hlist_for_each_entry(address, &eth->addresses, node)
		xsc_eth_take_off_card(eth, address);
	xsc_eth_forget_addresses(eth);
	xsc_eth_withdraw_vlans(eth, VLAN_N_VID);
	for (enum xsc_rx_mode mode = 0; mode < XSC_RX_MODES; mode++)
		xsc_eth_switch_mode(eth, mode, false);
}
