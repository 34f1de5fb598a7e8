// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The headers of the frames that QP1 sends. */
#include <linux/if_vlan.h>
#include <net/inet_ecn.h>
#include <net/ip.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_pack.h>

#include "ud.h"

#define XSC_PSN_MASK	GENMASK(23, 0)

static void build_ethernet(struct ib_ud_header *header, const struct xsc_path *path)
{
	__be16 type = htons(path->ipv6 ? ETH_P_IPV6 : ETH_P_IP);
	struct ib_unpacked_eth *eth = &header->eth;

	memcpy(eth->dmac_h, path->dmac, sizeof(eth->dmac_h));
	memcpy(eth->dmac_l, path->dmac + sizeof(eth->dmac_h), sizeof(eth->dmac_l));
	memcpy(eth->smac_h, path->smac, sizeof(eth->smac_h));
	memcpy(eth->smac_l, path->smac + sizeof(eth->smac_h), sizeof(eth->smac_l));

	if (path->tagged) {
		header->vlan.tag = htons(path->sl << VLAN_PRIO_SHIFT | path->vlan_id);
		header->vlan.type = type;
	} else {
		eth->type = type;
	}
}

static void build_ip(struct ib_ud_header *header, const struct xsc_path *path)
{
	u8 traffic_class = (path->traffic_class & ~INET_ECN_MASK) | INET_ECN_ECT_0;

	if (path->ipv6) {
		header->grh.traffic_class = traffic_class;
		header->grh.flow_label = htonl(path->flow_label);
		header->grh.hop_limit = path->hop_limit;
		header->grh.source_gid = path->sgid;
		header->grh.destination_gid = path->dgid;
		return;
	}

	header->ip4.tos = traffic_class;
	header->ip4.frag_off = htons(IP_DF);
	header->ip4.ttl = path->hop_limit;
	header->ip4.saddr = ((const struct in6_addr *)&path->sgid)->s6_addr32[3];
	header->ip4.daddr = ((const struct in6_addr *)&path->dgid)->s6_addr32[3];
	header->ip4.check = ib_ud_ip4_csum(header);
}

/* Returns the offset at which the MAD goes. */
u32 xsc_gsi_build_headers(void *frame, const struct xsc_path *path,
			  const struct xsc_gsi_transport *transport)
{
	struct ib_ud_header header;

	ib_ud_header_init(XSC_MAD_BYTES, false, true, path->tagged, false, path->ipv6 ? 6 : 4, true,
			  false, &header);
	build_ethernet(&header, path);
	build_ip(&header, path);

	header.udp.sport = htons(rdma_get_udp_sport(path->flow_label, 1, transport->dest_qpn));
	header.udp.dport = htons(ROCE_V2_UDP_DPORT);
	header.bth.solicited_event = transport->solicited;
	header.bth.pkey = htons(IB_DEFAULT_PKEY_FULL);
	header.bth.destination_qpn = htonl(transport->dest_qpn);
	header.bth.psn = htonl(transport->psn & XSC_PSN_MASK);
	header.deth.qkey = htonl(transport->qkey);
	header.deth.source_qpn = htonl(1);
	return ib_ud_header_pack(&header, frame);
}
