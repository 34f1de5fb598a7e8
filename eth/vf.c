// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a PF sets for its VFs. Firmware enforces it. */
#include <linux/etherdevice.h>
#include <linux/rtnetlink.h>

#include "eth.h"

/* A setting that firmware has not reported. The core leaves it out. */
#define XSC_UNKNOWN	U32_MAX

struct xsc_vf {
	struct ifla_vf_info info;
	bool mac_assigned;	/* so that only a trusted VF may change it */
};

/* Gives the defaults for whatever firmware does not report. */
static void xsc_eth_read_vf(struct xsc_device *xdev, u32 vf,
			    struct ifla_vf_info *info)
{
	*info = (struct ifla_vf_info){
		.vf = vf,
		.vlan_proto = htons(ETH_P_8021Q),
		.spoofchk = XSC_UNKNOWN,
		.trusted = XSC_UNKNOWN,
		.rss_query_en = XSC_UNKNOWN,
	};
	xsc_eth_read_vf_context(xdev, info);
	xsc_eth_read_vf_state(xdev, info);
}

static int xsc_eth_update_vf_vlan(struct xsc_device *xdev,
				  const struct ifla_vf_info *old,
				  const struct ifla_vf_info *new)
{
	if (!new->vlan && !new->qos)
		return old->vlan || old->qos ?
		       xsc_eth_write_vf_vlan(xdev, old, false) : 0;
	if (new->vlan == old->vlan && new->qos == old->qos &&
	    new->vlan_proto == old->vlan_proto)
		return 0;
	return xsc_eth_write_vf_vlan(xdev, new, true);
}

/* Sends each difference but the address, even if another of them fails. */
static int xsc_eth_update_vf(struct xsc_device *xdev,
			     const struct ifla_vf_info *old,
			     const struct ifla_vf_info *new)
{
	int err = xsc_eth_update_vf_vlan(xdev, old, new);

	if (new->spoofchk != old->spoofchk && new->spoofchk != XSC_UNKNOWN)
		err = xsc_eth_write_vf_spoofchk(xdev, new) ?: err;
	if (new->trusted != old->trusted && new->trusted != XSC_UNKNOWN)
		err = xsc_eth_write_vf_trust(xdev, new) ?: err;
	if (new->max_tx_rate != old->max_tx_rate)
		err = xsc_eth_write_vf_rate(xdev, new) ?: err;
	if (new->linkstate != old->linkstate)
		err = xsc_eth_write_vf_state(xdev, new) ?: err;
	return err;
}

static int xsc_eth_change_vf(struct net_device *netdev,
			     const struct ifla_vf_info *new)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct xsc_vf *vf = &eth->vfs[new->vf];
	int err;

	err = xsc_eth_update_vf(eth->xdev, &vf->info, new);
	if (!err)
		vf->info = *new;
	return err;
}

static int xsc_eth_restore_vf(struct xsc_device *xdev, const struct xsc_vf *vf)
{
	const struct ifla_vf_info *info = &vf->info;
	struct ifla_vf_info now;
	int err;

	xsc_eth_read_vf(xdev, info->vf, &now);
	err = xsc_eth_update_vf(xdev, &now, info);
	if (vf->mac_assigned || (is_valid_ether_addr(now.mac) &&
				 !ether_addr_equal(now.mac, info->mac)))
		err = xsc_eth_write_vf_mac(xdev, info) ?: err;
	return xsc_restored(xdev, "a VF's settings", err);
}

int xsc_eth_restore_vf_settings(struct xsc_eth *eth)
{
	int err = 0;

	for (u32 vf = 0; !err && vf < eth->vf_count; vf++)
		err = xsc_eth_restore_vf(eth->xdev, &eth->vfs[vf]);
	return err;
}

/* Firmware might hand on to the next VFs what was meant for these. */
static void xsc_eth_clear_vfs(struct xsc_eth *eth)
{
	struct ifla_vf_info plain = { .spoofchk = XSC_UNKNOWN };

	for (plain.vf = 0; plain.vf < eth->vf_count; plain.vf++) {
		struct ifla_vf_info *info = &eth->vfs[plain.vf].info;

		/* It may have a limit from before this driver was loaded. */
		info->max_tx_rate = XSC_UNKNOWN;
		xsc_eth_update_vf(eth->xdev, info, &plain);
	}
}

/* The number of VFs changes only to or from zero, so no entry is ever kept. */
void xsc_eth_sync_vfs(struct xsc_eth *eth)
{
	unsigned int count;

	ASSERT_RTNL();
	count = READ_ONCE(eth->xdev->vfs);
	if (count == eth->vf_count)
		return;

	if (xsc_eth_has_card(eth))
		xsc_eth_clear_vfs(eth);
	kvfree(eth->vfs);
	eth->vfs = kvzalloc_objs(*eth->vfs, count);
	eth->vf_count = eth->vfs ? count : 0;
	for (u32 vf = 0; vf < eth->vf_count; vf++)
		xsc_eth_read_vf(eth->xdev, vf, &eth->vfs[vf].info);
}

int xsc_eth_get_vf_config(struct net_device *netdev, int vf,
			  struct ifla_vf_info *info)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	if (vf >= eth->vf_count)
		return -EINVAL;
	*info = eth->vfs[vf].info;
	return 0;
}

/* The VF reads its address when it starts. Given zeros, it makes one up. */
int xsc_eth_set_vf_mac(struct net_device *netdev, int vf, u8 *mac)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct ifla_vf_info info;
	int err;

	if (xsc_eth_get_vf_config(netdev, vf, &info) ||
	    is_multicast_ether_addr(mac))
		return -EINVAL;
	memcpy(info.mac, mac, ETH_ALEN);
	err = xsc_eth_write_vf_mac(eth->xdev, &info);
	if (!err)
		eth->vfs[vf] = (struct xsc_vf){ info, .mac_assigned = true };
	return err;
}

int xsc_eth_set_vf_vlan(struct net_device *netdev, int vf, u16 vlan, u8 qos,
			__be16 protocol)
{
	struct ifla_vf_info info;

	if (xsc_eth_get_vf_config(netdev, vf, &info) || vlan >= VLAN_VID_MASK ||
	    qos > FIELD_MAX(VLAN_PRIO_MASK))
		return -EINVAL;
	if (!eth_type_vlan(protocol))
		return -EPROTONOSUPPORT;
	info.vlan = vlan;
	info.qos = qos;
	info.vlan_proto = protocol;
	return xsc_eth_change_vf(netdev, &info);
}

int xsc_eth_set_vf_spoofchk(struct net_device *netdev, int vf, bool on)
{
	struct ifla_vf_info info;

	if (xsc_eth_get_vf_config(netdev, vf, &info))
		return -EINVAL;
	info.spoofchk = on;
	return xsc_eth_change_vf(netdev, &info);
}

int xsc_eth_set_vf_trust(struct net_device *netdev, int vf, bool on)
{
	struct ifla_vf_info info;

	if (xsc_eth_get_vf_config(netdev, vf, &info))
		return -EINVAL;
	info.trusted = on;
	return xsc_eth_change_vf(netdev, &info);
}

int xsc_eth_set_vf_rate(struct net_device *netdev, int vf, int min_rate,
			int max_rate)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct ifla_vf_info info;
	int err;

	if (xsc_eth_get_vf_config(netdev, vf, &info))
		return -EINVAL;
	if (max_rate < 0 || max_rate > XSC_MAX_MBPS)
		return -ERANGE;
	if (min_rate)
		return -EOPNOTSUPP;

	/*
	 * Always sent. No command reads a limit back, so the card may have one
	 * from before this driver was loaded.
	 */
	info.max_tx_rate = max_rate;
	err = xsc_eth_write_vf_rate(eth->xdev, &info);
	if (!err)
		eth->vfs[vf].info = info;
	return err;
}

int xsc_eth_set_vf_link_state(struct net_device *netdev, int vf, int state)
{
	struct ifla_vf_info info;

	if (xsc_eth_get_vf_config(netdev, vf, &info) || state < 0 ||
	    state >= __IFLA_VF_LINK_STATE_MAX)
		return -EINVAL;
	info.linkstate = state;
	return xsc_eth_change_vf(netdev, &info);
}
