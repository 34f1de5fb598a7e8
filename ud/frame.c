// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Checking frames. The card filters on little more than the UDP port. */
#include <linux/bitfield.h>
#include <linux/crc32.h>
#include <linux/if_vlan.h>
#include <linux/unaligned.h>
#include <net/ip.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_pack.h>

#include "frame.h"

#define XSC_PKEY_BASE	GENMASK(14, 0)

static_assert(sizeof(struct xsc_transport_headers) == IB_UDP_BYTES + IB_BTH_BYTES + IB_DETH_BYTES);

/* Frames are not aligned, so their headers are copied here first. */
struct headers {
	union xsc_grh ip;
	struct xsc_transport_headers transport;
};

static u32 roce_header_bytes(bool ipv6)
{
	return sizeof(struct headers) - (ipv6 ? 0 : offsetof(union xsc_grh, v4));
}

static void *ip_header_of(struct headers *headers, bool ipv6)
{
	return (void *)(headers + 1) - roce_header_bytes(ipv6);
}

/* Covers what no router changes: the other fields, and InfiniBand's LRH, count as all ones. */
static u32 invariant_crc(const void *packet, u32 length, bool ipv6)
{
	u32 bytes = roce_header_bytes(ipv6), crc;
	const u64 lrh = U64_MAX;
	struct headers masked;

	memcpy(ip_header_of(&masked, ipv6), packet, bytes);
	if (ipv6) {
		masked.ip.v6.priority = 0xf;
		memset(masked.ip.v6.flow_lbl, 0xff, sizeof(masked.ip.v6.flow_lbl));
		masked.ip.v6.hop_limit = 0xff;
	} else {
		masked.ip.v4.tos = 0xff;
		masked.ip.v4.ttl = 0xff;
		masked.ip.v4.check = CSUM_MANGLED_0;
	}
	masked.transport.udp.check = CSUM_MANGLED_0;
	masked.transport.dest_qpn |= cpu_to_be32(~(u32)XSC_24_BITS);

	crc = crc32_le(U32_MAX, &lrh, sizeof(lrh));
	crc = crc32_le(crc, ip_header_of(&masked, ipv6), bytes);
	return ~crc32_le(crc, packet + bytes, length - bytes);
}

/* Puts the ICRC at @end, and returns the length of the frame. */
u32 xsc_ud_seal(void *frame, u32 ip_offset, u32 end, bool ipv6)
{
	put_unaligned_le32(invariant_crc(frame + ip_offset, end - ip_offset, ipv6), frame + end);
	return end + XSC_ICRC_BYTES;
}

static bool ipv4_is_valid(const struct iphdr *ip, u32 udp_length)
{
	return ip->version == 4 && ip->ihl == sizeof(*ip) / 4 && ip->protocol == IPPROTO_UDP &&
	       ntohs(ip->tot_len) == sizeof(*ip) + udp_length && !ip_is_fragment(ip) &&
	       !ip_fast_csum(ip, ip->ihl);
}

static bool ipv6_is_valid(const struct ipv6hdr *ip, u32 udp_length)
{
	return ip->version == 6 && ip->nexthdr == IPPROTO_UDP &&
	       ntohs(ip->payload_len) == udp_length;
}

/* Reads all but the immediate. */
static bool parse_transport(const struct xsc_transport_headers *headers,
			    struct xsc_transport *transport)
{
	bool with_imm = headers->opcode == IB_OPCODE_UD_SEND_ONLY_WITH_IMMEDIATE;
	u32 udp_length = ntohs(headers->udp.len);

	*transport = (struct xsc_transport){
		.dest_qpn = ntohl(headers->dest_qpn) & XSC_24_BITS,
		.source_qpn = ntohl(headers->source_qpn) & XSC_24_BITS,
		.qkey = ntohl(headers->qkey),
		/* Wraps, and so is too long, if the packet ends among its headers. */
		.length = udp_length - sizeof(*headers) - (with_imm ? sizeof(transport->imm) : 0) -
			  FIELD_GET(XSC_BTH_PAD, headers->flags) - XSC_ICRC_BYTES,
		.with_imm = with_imm,
		.solicited = headers->flags & XSC_BTH_SOLICITED,
	};
	if (transport->dest_qpn == 1 && xsc_is_ud_qpn(transport->source_qpn)) {
		transport->dest_qpn = ntohl(headers->psn) & XSC_24_BITS;
		/* The tunnel does not lead to the MAD layer. */
		if (!xsc_is_ud_qpn(transport->dest_qpn))
			return false;
	}

	return ntohs(headers->udp.dest) == ROCE_V2_UDP_DPORT && IS_ALIGNED(udp_length, 4) &&
	       transport->length <= XSC_MAX_PAYLOAD &&
	       (with_imm || headers->opcode == IB_OPCODE_UD_SEND_ONLY) &&
	       !(headers->flags & XSC_BTH_VERSION) &&
	       (ntohs(headers->pkey) & XSC_PKEY_BASE) == IB_DEFAULT_PKEY_PARTIAL;
}

static u32 eth_header_bytes(const struct xsc_datagram *parsed)
{
	return parsed->tagged ? VLAN_ETH_HLEN : ETH_HLEN;
}

/* Returns the offset of the IP header, or 0 if there is none. */
static u32 parse_ethernet(const struct vlan_ethhdr *eth, struct xsc_datagram *parsed)
{
	u16 type = get_unaligned_be16(&eth->h_vlan_proto);
	bool tagged = type == ETH_P_8021Q;

	if (tagged)
		type = get_unaligned_be16(&eth->h_vlan_encapsulated_proto);
	if (type != ETH_P_IP && type != ETH_P_IPV6)
		return 0;

	memcpy(parsed->smac, eth->h_source, ETH_ALEN);
	parsed->tagged = tagged;
	parsed->vlan_tci = tagged ? get_unaligned_be16(&eth->h_vlan_TCI) : 0;
	parsed->ipv6 = type == ETH_P_IPV6;
	return eth_header_bytes(parsed);
}

/* Checks all but the ICRC. Returns its offset, or 0 if the frame is not valid. */
static u32 parse_frame_headers(const void *frame, u32 length, struct xsc_datagram *parsed)
{
	u32 ip_offset = length < VLAN_ETH_HLEN ? 0 : parse_ethernet(frame, parsed);
	struct xsc_transport *transport = &parsed->transport;
	struct headers headers = {};
	u32 offset, udp_length, end;

	if (!ip_offset)
		return 0;
	offset = ip_offset + roce_header_bytes(parsed->ipv6);
	if (length < offset)
		return 0;

	memcpy(ip_header_of(&headers, parsed->ipv6), frame + ip_offset, offset - ip_offset);
	udp_length = ntohs(headers.transport.udp.len);
	end = offset - sizeof(headers.transport) + udp_length - XSC_ICRC_BYTES;
	if (!parse_transport(&headers.transport, transport) || length < end + XSC_ICRC_BYTES ||
	    !(parsed->ipv6 ? ipv6_is_valid(&headers.ip.v6, udp_length) :
			     ipv4_is_valid(&headers.ip.v4, udp_length)))
		return 0;

	if (transport->with_imm) {
		memcpy(&transport->imm, frame + offset, sizeof(transport->imm));
		offset += sizeof(transport->imm);
	}
	parsed->grh = headers.ip;
	parsed->payload_offset = offset;
	return end;
}

/* @length may count a frame check sequence or padding after the ICRC. */
bool xsc_ud_parse(const void *frame, u32 length, struct xsc_datagram *parsed)
{
	u32 end = parse_frame_headers(frame, length, parsed), start;

	if (!end)
		return false;
	start = eth_header_bytes(parsed);
	return invariant_crc(frame + start, end - start, parsed->ipv6) ==
	       get_unaligned_le32(frame + end);
}

/* Reads only the headers, so it costs the same for every length. */
bool xsc_ud_is_for_process(const void *frame, u32 length)
{
	struct xsc_datagram parsed;

	return parse_frame_headers(frame, length, &parsed) && parsed.transport.dest_qpn != 1;
}
