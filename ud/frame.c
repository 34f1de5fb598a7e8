// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Checking QP1's frames. The card filters on little more than the UDP port. */
#include <linux/bitfield.h>
#include <linux/crc32.h>
#include <linux/if_vlan.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/udp.h>
#include <linux/unaligned.h>
#include <net/ip.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_pack.h>

#include "frame.h"

#define XSC_BTH_PAD_AND_VERSION	GENMASK(5, 0)
#define XSC_PKEY_BASE		GENMASK(14, 0)
#define XSC_QPN			GENMASK(23, 0)

/* Everything between the IP header and the MAD. */
struct transport_headers {
	struct udphdr udp;
	u8 opcode;
	u8 flags;
	__be16 pkey;
	__be32 dest_qpn;	/* the top byte is for congestion marks */
	__be32 psn;
	__be32 qkey;
	__be32 source_qpn;
};

static_assert(sizeof(struct transport_headers) == IB_UDP_BYTES + IB_BTH_BYTES + IB_DETH_BYTES);
static_assert(XSC_MAD_BYTES == IB_MGMT_MAD_SIZE);

#define XSC_UDP_LENGTH	(sizeof(struct transport_headers) + XSC_MAD_BYTES + XSC_ICRC_BYTES)

/* Frames are not aligned, so their headers are copied here first. */
struct headers {
	union {
		struct iphdr v4;
		struct ipv6hdr v6;
	};
	struct transport_headers transport;
};

static u32 ip_bytes(bool ipv6)
{
	return ipv6 ? sizeof(struct ipv6hdr) : sizeof(struct iphdr);
}

static void read_headers(struct headers *headers, const void *mad, bool ipv6)
{
	const void *transport = mad - sizeof(headers->transport);

	if (ipv6)
		memcpy(&headers->v6, transport - sizeof(headers->v6), sizeof(headers->v6));
	else
		memcpy(&headers->v4, transport - sizeof(headers->v4), sizeof(headers->v4));
	memcpy(&headers->transport, transport, sizeof(headers->transport));
}

/* Covers what no router changes: the other fields, and InfiniBand's LRH, count as all ones. */
static u32 invariant_crc(const void *mad, bool ipv6)
{
	const u64 lrh = U64_MAX;
	struct headers masked;
	u32 crc;

	read_headers(&masked, mad, ipv6);
	if (ipv6) {
		masked.v6.priority = 0xf;
		memset(masked.v6.flow_lbl, 0xff, sizeof(masked.v6.flow_lbl));
		masked.v6.hop_limit = 0xff;
	} else {
		masked.v4.tos = 0xff;
		masked.v4.ttl = 0xff;
		masked.v4.check = CSUM_MANGLED_0;
	}
	masked.transport.udp.check = CSUM_MANGLED_0;
	masked.transport.dest_qpn |= cpu_to_be32(~(u32)XSC_QPN);

	crc = crc32_le(U32_MAX, &lrh, sizeof(lrh));
	crc = crc32_le(crc, &masked, ip_bytes(ipv6));
	crc = crc32_le(crc, &masked.transport, sizeof(masked.transport));
	return ~crc32_le(crc, mad, XSC_MAD_BYTES);
}

/* Appends the ICRC, and returns the length of the frame. */
u32 xsc_gsi_seal(void *frame, u32 mad_offset, bool ipv6)
{
	void *mad = frame + mad_offset;

	put_unaligned_le32(invariant_crc(mad, ipv6), mad + XSC_MAD_BYTES);
	return mad_offset + XSC_MAD_BYTES + XSC_ICRC_BYTES;
}

static bool ipv4_is_valid(const struct iphdr *ip)
{
	return ip->version == 4 && ip->ihl == sizeof(*ip) / 4 && ip->protocol == IPPROTO_UDP &&
	       ntohs(ip->tot_len) == sizeof(*ip) + XSC_UDP_LENGTH && !ip_is_fragment(ip) &&
	       !ip_fast_csum(ip, ip->ihl);
}

static bool ipv6_is_valid(const struct ipv6hdr *ip)
{
	return ip->version == 6 && ip->nexthdr == IPPROTO_UDP &&
	       ntohs(ip->payload_len) == XSC_UDP_LENGTH;
}

static bool transport_is_valid(const struct transport_headers *transport)
{
	return ntohs(transport->udp.dest) == ROCE_V2_UDP_DPORT &&
	       ntohs(transport->udp.len) == XSC_UDP_LENGTH &&
	       transport->opcode == IB_OPCODE_UD_SEND_ONLY &&
	       !(transport->flags & XSC_BTH_PAD_AND_VERSION) &&
	       (ntohs(transport->pkey) & XSC_PKEY_BASE) == IB_DEFAULT_PKEY_PARTIAL &&
	       FIELD_GET(XSC_QPN, ntohl(transport->dest_qpn)) == 1 &&
	       ntohl(transport->qkey) == IB_QP1_QKEY;
}

/* @length may count a frame check sequence or padding after the ICRC. */
bool xsc_gsi_parse(const void *frame, u32 length, struct xsc_gsi_frame *parsed)
{
	const struct vlan_ethhdr *eth = frame;
	struct headers headers;
	const void *mad;
	u16 type;

	if (length < VLAN_ETH_HLEN)
		return false;

	*parsed = (struct xsc_gsi_frame){ .ip_offset = ETH_HLEN };
	type = get_unaligned_be16(&eth->h_vlan_proto);
	if (type == ETH_P_8021Q) {
		parsed->ip_offset = VLAN_ETH_HLEN;
		parsed->vlan_tci = get_unaligned_be16(&eth->h_vlan_TCI);
		type = get_unaligned_be16(&eth->h_vlan_encapsulated_proto);
	}
	if (type != ETH_P_IP && type != ETH_P_IPV6)
		return false;

	parsed->ipv6 = type == ETH_P_IPV6;
	parsed->mad_offset = parsed->ip_offset + ip_bytes(parsed->ipv6) + sizeof(headers.transport);
	if (length < parsed->mad_offset + XSC_MAD_BYTES + XSC_ICRC_BYTES)
		return false;

	mad = frame + parsed->mad_offset;
	read_headers(&headers, mad, parsed->ipv6);
	parsed->source_qpn = FIELD_GET(XSC_QPN, ntohl(headers.transport.source_qpn));
	memcpy(parsed->smac, eth->h_source, ETH_ALEN);

	return (parsed->ipv6 ? ipv6_is_valid(&headers.v6) : ipv4_is_valid(&headers.v4)) &&
	       transport_is_valid(&headers.transport) &&
	       invariant_crc(mad, parsed->ipv6) == get_unaligned_le32(mad + XSC_MAD_BYTES);
}
