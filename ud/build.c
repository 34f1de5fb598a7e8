// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Building frames. The core's ib_ud_header_init() leaves the immediate and the
 * padding out of its lengths, and packs field by field from tables.
 */
#include <linux/if_vlan.h>
#include <net/inet_ecn.h>
#include <net/ip.h>
#include <net/ipv6.h>
#include <rdma/ib_pack.h>

#include "ud.h"

/* Frames are not aligned, so each header is made on the stack. Returns its end. */
static void *append_header(void *at, const void *header, size_t bytes)
{
	return memcpy(at, header, bytes) + bytes;
}

static void *build_ethernet(void *at, const struct xsc_path *path)
{
	__be16 tag[] = { htons(ETH_P_8021Q), htons(path->sl << VLAN_PRIO_SHIFT | path->vlan_id) };
	__be16 type = htons(path->ipv6 ? ETH_P_IPV6 : ETH_P_IP);

	at = append_header(at, path->dmac, ETH_ALEN);
	at = append_header(at, path->smac, ETH_ALEN);
	if (path->tagged)
		at = append_header(at, tag, sizeof(tag));
	return append_header(at, &type, sizeof(type));
}

static u8 ect_traffic_class(const struct xsc_path *path)
{
	return (path->traffic_class & ~INET_ECN_MASK) | INET_ECN_ECT_0;
}

static void *build_ipv4(void *at, const struct xsc_path *path, u32 udp_length)
{
	struct iphdr ip = {
		.version = 4,
		.ihl = sizeof(ip) / 4,
		.tos = ect_traffic_class(path),
		.tot_len = htons(sizeof(ip) + udp_length),
		.frag_off = htons(IP_DF),
		.ttl = path->hop_limit,
		.protocol = IPPROTO_UDP,
	};

	ip.saddr = ((const struct in6_addr *)&path->sgid)->s6_addr32[3];
	ip.daddr = ((const struct in6_addr *)&path->dgid)->s6_addr32[3];
	ip_send_check(&ip);
	return append_header(at, &ip, sizeof(ip));
}

static void *build_ipv6(void *at, const struct xsc_path *path, u32 udp_length)
{
	struct ipv6hdr ip = {
		.payload_len = htons(udp_length),
		.nexthdr = IPPROTO_UDP,
		.hop_limit = path->hop_limit,
	};

	ip6_flow_hdr(&ip, ect_traffic_class(path), htonl(path->flow_label));
	ip.saddr = *(const struct in6_addr *)&path->sgid;
	ip.daddr = *(const struct in6_addr *)&path->dgid;
	return append_header(at, &ip, sizeof(ip));
}

static void *build_transport(void *at, const struct xsc_outgoing *out, u32 udp_length, u32 pad)
{
	const struct xsc_transport *transport = &out->transport;
	u32 source = transport->source_qpn, dest = transport->dest_qpn & XSC_24_BITS;
	bool tunnelled = xsc_is_ud_qpn(source) && xsc_is_ud_qpn(dest);
	struct xsc_transport_headers headers = {
		.udp.source = htons(rdma_get_udp_sport(out->path.flow_label, source, dest)),
		.udp.dest = htons(ROCE_V2_UDP_DPORT),
		.udp.len = htons(udp_length),
		.opcode = transport->with_imm ? IB_OPCODE_UD_SEND_ONLY_WITH_IMMEDIATE :
						IB_OPCODE_UD_SEND_ONLY,
		.flags = FIELD_PREP(XSC_BTH_PAD, pad) |
			 FIELD_PREP(XSC_BTH_SOLICITED, transport->solicited),
		.pkey = htons(IB_DEFAULT_PKEY_FULL),
		.dest_qpn = htonl(tunnelled ? 1 : dest),
		.psn = htonl(tunnelled ? dest : transport->psn & XSC_24_BITS),
		.qkey = htonl(transport->qkey),
		.source_qpn = htonl(source),
	};

	at = append_header(at, &headers, sizeof(headers));
	if (transport->with_imm)
		at = append_header(at, &transport->imm, sizeof(transport->imm));
	return at;
}

/* Returns the length of the frame, or the error of @out's gather(). */
int xsc_ud_build(void *frame, const struct xsc_outgoing *out)
{
	const struct xsc_transport *transport = &out->transport;
	const struct xsc_path *path = &out->path;
	u32 padded = ALIGN(transport->length, 4), pad = padded - transport->length;
	u32 udp_length = sizeof(struct xsc_transport_headers) + padded + XSC_ICRC_BYTES +
			 (transport->with_imm ? sizeof(transport->imm) : 0);
	void *ip = build_ethernet(frame, path), *at;
	int err;

	at = path->ipv6 ? build_ipv6(ip, path, udp_length) : build_ipv4(ip, path, udp_length);
	at = build_transport(at, out, udp_length, pad);
	err = out->gather(out->source, at);
	if (err)
		return err;

	memset(at + transport->length, 0, pad);
	return xsc_ud_seal(frame, ip - frame, at + padded - frame, path->ipv6);
}
