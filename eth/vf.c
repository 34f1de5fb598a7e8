// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a PF sets for its VFs. */
#include <linux/etherdevice.h>
#include <linux/rtnetlink.h>

#include "eth.h"

struct xsc_vf {
	u8 mac[ETH_ALEN];
};

/*
 * Learns a VF's address, or gives it back one that a reset took away. The VF
 * works without.
 */
static void xsc_sync_vf_mac(struct xsc_eth *eth, u16 vf)
{
	u8 *known = eth->vfs[vf].mac;
	u8 mac[ETH_ALEN];

	if (xsc_read_vf_mac(eth->xdev, vf, mac))
		eth_zero_addr(mac);
	if (is_zero_ether_addr(known))
		memcpy(known, mac, ETH_ALEN);
	else if (!ether_addr_equal_unaligned(known, mac))
		xsc_write_vf_mac(eth->xdev, vf, known);
}

/* Follows each change in the number of VFs, and each reset. */
void xsc_sync_vfs(struct xsc_eth *eth)
{
	unsigned int count;

	ASSERT_RTNL();
	count = READ_ONCE(eth->xdev->vfs);
	if (count != eth->vf_count) {
		kfree(eth->vfs);
		eth->vfs = kzalloc_objs(*eth->vfs, count);
		eth->vf_count = eth->vfs ? count : 0;
	}
	for (u16 vf = 0; vf < eth->vf_count; vf++)
		xsc_sync_vf_mac(eth, vf);
}

int xsc_get_vf_config(struct net_device *netdev, int vf,
		      struct ifla_vf_info *info)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	if (vf >= eth->vf_count)
		return -EINVAL;
	info->vf = vf;
	memcpy(info->mac, eth->vfs[vf].mac, ETH_ALEN);
	return 0;
}

int xsc_set_vf_mac(struct net_device *netdev, int vf, u8 *mac)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	int err;

	if (vf >= eth->vf_count || is_multicast_ether_addr(mac))
		return -EINVAL;
	err = xsc_write_vf_mac(eth->xdev, vf, mac);
	if (!err)
		memcpy(eth->vfs[vf].mac, mac, ETH_ALEN);
	return err;
}
