// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Paths. The card has no table of them: they travel in a QP's context, or in each datagram. */
#include <linux/etherdevice.h>
#include <rdma/ib_addr.h>

#include "address.h"

#define XSC_PRIORITY_MASK	7

/*
 * A UD completion's service level has the kind of packet in its low three bits, as with mlx5:
 * UCX reads those, and drops what it then cannot match. But ibv_init_ah_from_wc() copies the
 * whole byte into the reply's address. So on a VLAN the priority rides above them, with a mark
 * that no real service level has.
 */
#define XSC_SL_IPV6		1
#define XSC_SL_IPV4		2
#define XSC_SL_PRIORITY		GENMASK(6, 4)
#define XSC_SL_HAS_PRIORITY	BIT(7)

u8 xsc_ib_completion_sl(bool ipv6, bool tagged, u8 priority)
{
	return (ipv6 ? XSC_SL_IPV6 : XSC_SL_IPV4) |
	       (tagged ? XSC_SL_HAS_PRIORITY | FIELD_PREP(XSC_SL_PRIORITY, priority) : 0);
}

static u8 sl_to_priority(u8 sl)
{
	return sl & XSC_SL_HAS_PRIORITY ? FIELD_GET(XSC_SL_PRIORITY, sl) : sl & XSC_PRIORITY_MASK;
}

static void xsc_ib_port_mac(struct ib_device *ibdev, u8 *mac)
{
	struct net_device *netdev = ib_device_get_netdev(ibdev, XSC_IB_PORT);

	memcpy(mac, netdev ? netdev->dev_addr : xsc_card(ibdev)->caps.mac, ETH_ALEN);
	dev_put(netdev);
}

static bool gid_is_ipv6(const union ib_gid *gid)
{
	return !ipv6_addr_v4mapped((const struct in6_addr *)gid);
}

int xsc_ib_resolve_path(struct ib_device *ibdev, const struct rdma_ah_attr *attr,
			struct xsc_path *path)
{
	const struct ib_global_route *grh = rdma_ah_read_grh(attr);

	if (gid_is_ipv6(&grh->sgid_attr->gid) != gid_is_ipv6(&grh->dgid))
		return -EINVAL;

	*path = (struct xsc_path){
		.dgid = grh->dgid,
		.ipv6 = gid_is_ipv6(&grh->dgid),
		.flow_label = grh->flow_label & IB_GRH_FLOWLABEL_MASK,
		.traffic_class = grh->traffic_class,
		.hop_limit = grh->hop_limit,
		.sl = sl_to_priority(rdma_ah_get_sl(attr)),
	};
	memcpy(path->dmac, attr->roce.dmac, ETH_ALEN);
	return xsc_ib_set_source(path, grh->sgid_attr);
}

static void gid_to_context_ip(u8 *ip, const union ib_gid *gid, bool ipv6)
{
	size_t bytes = ipv6 ? sizeof(struct in6_addr) : sizeof(struct in_addr);

	memcpy_and_pad(ip, sizeof(*gid), gid->raw + sizeof(*gid) - bytes, bytes, 0);
}

/* All but the UDP source port, which may depend on both QPs' numbers. */
void xsc_ib_apply_path(struct ib_device *ibdev, struct xsc_qp_context *context,
		       const struct xsc_path *path)
{
	context->loopback = path->local;
	context->ipv6 = path->ipv6;
	context->dscp = path->traffic_class >> 2;
	context->hop_limit = path->hop_limit;
	context->tagged = path->tagged;
	context->vlan_id = path->vlan_id;
	context->priority = path->tagged ? path->sl : 0;
	gid_to_context_ip(context->sip, &path->sgid, path->ipv6);
	gid_to_context_ip(context->dip, &path->dgid, path->ipv6);

	/* The card's loopback is only known to work with the port's own MAC address. */
	if (path->local)
		xsc_ib_port_mac(ibdev, context->smac);
	else
		memcpy(context->smac, path->smac, ETH_ALEN);
	memcpy(context->dmac, path->local ? context->smac : path->dmac, ETH_ALEN);
}

enum ib_mtu xsc_ib_active_mtu(struct ib_device *ibdev)
{
	struct net_device *netdev = ib_device_get_netdev(ibdev, XSC_IB_PORT);
	bool jumbo = netdev && iboe_get_mtu(READ_ONCE(netdev->mtu)) == IB_MTU_4096;

	dev_put(netdev);
	return jumbo ? IB_MTU_4096 : IB_MTU_1024;
}
