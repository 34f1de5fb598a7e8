// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Extra unicast addresses, such as those of macvlans. Promiscuous mode would
 * do for Ethernet, but the card may take RoCE only at an address that it has.
 */
#include <linux/etherdevice.h>

#include "addresses.h"
#include "fw/unicast.h"

struct xsc_address {
	struct hlist_node node;
	u8 mac[ETH_ALEN];
	u16 handle;
	bool wanted;
	bool on_card;
};

/* A new one goes last, so that the oldest gets the next room on the card. */
static struct xsc_address *xsc_list_address(struct xsc_eth *eth, const u8 *mac)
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

static void xsc_unlist_address(struct xsc_address *address)
{
	hlist_del(&address->node);
	kfree(address);
}

/* From the stack's own list, since the core offers no snapshot after a reset. */
static int xsc_mark_wanted(struct xsc_eth *eth)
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
		address = xsc_list_address(eth, ha->addr);
		if (address)
			address->wanted = true;
		else
			err = -EAGAIN;
	}
	netif_addr_unlock_bh(netdev);
	return err;
}

static int xsc_take_off_card(struct xsc_eth *eth, struct xsc_address *address)
{
	if (!address->on_card)
		return 0;
	return xsc_remove_unicast(eth->xdev, address->mac, address->handle);
}

/* One that firmware does not let go of stays listed, for the next attempt. */
static int xsc_remove_unwanted(struct xsc_eth *eth)
{
	struct xsc_address *address;
	struct hlist_node *next;
	int err = 0;

	hlist_for_each_entry_safe(address, next, &eth->addresses, node) {
		if (address->wanted)
			continue;
		if (xsc_take_off_card(eth, address))
			err = -EIO;
		else
			xsc_unlist_address(address);
	}
	return err;
}

static void xsc_report_shortage(struct xsc_eth *eth, const u8 *mac, int err)
{
	if (eth->short_of_addresses)
		return;
	netdev_warn(eth->netdev,
		    "%s %pM: going promiscuous, and RoCE may not reach that address or later ones; use ipvlan or VFs in place of macvlans\n",
		    err == -ENOMEM ? "the card has no room for" :
				     "firmware cannot add the address", mac);
}

static int xsc_add_missing(struct xsc_eth *eth)
{
	struct xsc_address *address;
	int err = 0;

	hlist_for_each_entry(address, &eth->addresses, node) {
		if (address->on_card)
			continue;
		err = xsc_add_unicast(eth->xdev, address->mac,
				      &address->handle);
		if (err == -ENOMEM || err == -EOPNOTSUPP) {
			xsc_report_shortage(eth, address->mac, err);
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
int xsc_sync_addresses(struct xsc_eth *eth, bool *complete)
{
	int listed = xsc_mark_wanted(eth);
	int removed, added;

	removed = xsc_remove_unwanted(eth);
	added = xsc_add_missing(eth);
	*complete = !listed && !added;
	if (added == -ENOMEM || added == -EOPNOTSUPP)
		added = 0;
	return listed ?: removed ?: added;
}

void xsc_withdraw_addresses(struct xsc_eth *eth)
{
	struct xsc_address *address;

	hlist_for_each_entry(address, &eth->addresses, node)
		xsc_take_off_card(eth, address);
	xsc_forget_addresses(eth);
}

/* For a card that has none of them any more. */
void xsc_forget_addresses(struct xsc_eth *eth)
{
	struct xsc_address *address;
	struct hlist_node *next;

	hlist_for_each_entry_safe(address, next, &eth->addresses, node)
		xsc_unlist_address(address);
}
