// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* An input is a frame from the wire. It is tried as it is, and with parts of it made right. */
#include "../../ud/frame.h"

static void try_frame(const u8 *frame, size_t size)
{
	struct xsc_datagram parsed;
	const struct xsc_transport *transport = &parsed.transport;

	if (!xsc_ud_parse(frame, size, &parsed))
		return;

	/* What the receiver relies on as it puts the GRH before the payload, and copies both */
	assert(transport->length <= XSC_MAX_PAYLOAD);
	assert(parsed.payload_offset + transport->length + XSC_ICRC_BYTES <= size);
	assert(parsed.payload_offset >= sizeof(parsed.grh));
	assert(parsed.ipv6 ? parsed.grh.v6.version == 6 : parsed.grh.v4.version == 4);
	/* Nothing from a process of ours is a MAD. */
	assert(transport->dest_qpn != 1 || !xsc_is_ud_qpn(transport->source_qpn));
}

/* Left to itself, the fuzzer seldom gets past so many fields that must agree. */
static void wrap_in_valid_headers(u8 *frame, u32 ip, u32 udp, u16 udp_length)
{
	struct ipv6hdr v6 = { .version = 6, .nexthdr = IPPROTO_UDP };
	struct iphdr v4 = { .version = 4, .ihl = 5, .protocol = IPPROTO_UDP };
	struct udphdr header = { .dest = htons(ROCE_V2_UDP_DPORT), .len = htons(udp_length) };
	bool ipv6 = udp - ip == sizeof(v6);
	__be16 tag = htons(ETH_P_8021Q), type = htons(ipv6 ? ETH_P_IPV6 : ETH_P_IP);

	v6.payload_len = htons(udp_length);
	v4.tot_len = htons(sizeof(v4) + udp_length);
	v4.check = htons(~ip_fast_csum(&v4, v4.ihl));
	memcpy(frame + 2 * ETH_ALEN, &tag, sizeof(tag));
	memcpy(frame + ip - sizeof(type), &type, sizeof(type));
	memcpy(frame + ip, ipv6 ? (void *)&v6 : &v4, udp - ip);
	memcpy(frame + udp, &header, sizeof(header));
}

int FUZZ_ENTRY(const u8 *data, size_t size)
{
	u8 *frame = malloc(size);

	try_frame(data, size);
	for (int form = 0; form < 4; form++) {
		u32 ip = form & 1 ? VLAN_ETH_HLEN : ETH_HLEN, udp = ip + (form & 2 ? 40 : 20);

		if (size < udp + sizeof(struct xsc_transport_headers) + XSC_ICRC_BYTES)
			break;
		memcpy(frame, data, size);
		xsc_ud_seal(frame, ip, size - XSC_ICRC_BYTES, form & 2);
		try_frame(frame, size);

		wrap_in_valid_headers(frame, ip, udp, size - udp);
		xsc_ud_seal(frame, ip, size - XSC_ICRC_BYTES, form & 2);
		try_frame(frame, size);
	}
	free(frame);
	return 0;
}
