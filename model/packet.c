// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <libdeflate.h>
#include <string.h>

#include "packet.h"

#define IPV4_HEADER	20
#define IPV4_HEADER_MAX	60
#define IPV6_HEADER	40
#define UDP_HEADER	8
#define TCP_HEADER	20
#define BTH_SIZE	12
#define DETH_SIZE	8
#define CNP_RESERVED	16
#define ROCE_PORT	4791

unsigned int bth_flags(u8 opcode)
{
	static const u8 flags[] = {
		[BTH_SEND + POS_FIRST] = HAS_PAYLOAD | STARTS,
		[BTH_SEND + POS_MIDDLE] = HAS_PAYLOAD,
		[BTH_SEND + POS_LAST] = HAS_PAYLOAD | ENDS,
		[BTH_SEND + POS_LAST_IMM] = HAS_PAYLOAD | ENDS | HAS_IMM,
		[BTH_SEND + POS_ONLY] = HAS_PAYLOAD | STARTS | ENDS,
		[BTH_SEND + POS_ONLY_IMM] = HAS_PAYLOAD | STARTS | ENDS | HAS_IMM,
		[BTH_WRITE + POS_FIRST] = HAS_PAYLOAD | STARTS | HAS_RETH,
		[BTH_WRITE + POS_MIDDLE] = HAS_PAYLOAD,
		[BTH_WRITE + POS_LAST] = HAS_PAYLOAD | ENDS,
		[BTH_WRITE + POS_LAST_IMM] = HAS_PAYLOAD | ENDS | HAS_IMM,
		[BTH_WRITE + POS_ONLY] = HAS_PAYLOAD | STARTS | ENDS | HAS_RETH,
		[BTH_WRITE + POS_ONLY_IMM] = HAS_PAYLOAD | STARTS | ENDS | HAS_RETH | HAS_IMM,
		[BTH_READ] = STARTS | ENDS | HAS_RETH,
		[BTH_READ_FIRST] = HAS_PAYLOAD | STARTS | HAS_AETH,
		[BTH_READ_MIDDLE] = HAS_PAYLOAD,
		[BTH_READ_LAST] = HAS_PAYLOAD | ENDS | HAS_AETH,
		[BTH_READ_ONLY] = HAS_PAYLOAD | STARTS | ENDS | HAS_AETH,
		[BTH_ACK] = STARTS | ENDS | HAS_AETH,
		[BTH_ATOMIC_ACK] = STARTS | ENDS | HAS_AETH | HAS_ORIGINAL,
		[BTH_COMPARE_SWAP] = STARTS | ENDS | HAS_ATOMIC,
		[BTH_FETCH_ADD] = STARTS | ENDS | HAS_ATOMIC,
	};

	return opcode < ARRAY_SIZE(flags) ? flags[opcode] : 0;
}

/* The headers between the BTH and the payload. */
static u32 extension_size(u8 opcode)
{
	unsigned int flags = bth_flags(opcode);

	if (opcode == BTH_CNP)
		return CNP_RESERVED;
	if (bth_is_datagram(opcode))
		return DETH_SIZE + (opcode == BTH_DATAGRAM_IMM ? 4 : 0);
	return (flags & HAS_RETH ? 16 : 0) + (flags & HAS_IMM ? 4 : 0) +
	       (flags & HAS_AETH ? 4 : 0) + (flags & HAS_ATOMIC ? 28 : 0) +
	       (flags & HAS_ORIGINAL ? 8 : 0);
}

static void parse_roce(struct packet *packet)
{
	const u8 *udp = packet->frame + packet->transport;
	const u8 *bth = udp + UDP_HEADER, *next = bth + BTH_SIZE;
	u32 length = packet->end - packet->transport;
	struct roce *roce = &packet->roce;
	unsigned int flags;
	u32 overhead;

	if (get_be(udp + 2, 2) != ROCE_PORT || length < UDP_HEADER + BTH_SIZE + ICRC_SIZE)
		return;

	packet->is_roce = true;
	roce->opcode = bth[0];
	roce->solicited = bth[1] >> 7;
	roce->qpn = get_be(bth + 5, 3);
	roce->ack_request = bth[8] >> 7;
	roce->psn = get_be(bth + 9, 3);

	overhead = UDP_HEADER + BTH_SIZE + extension_size(bth[0]) + bits(bth[1], 5, 4) + ICRC_SIZE;
	packet->malformed = length < overhead || get_be(udp + 4, 2) != length ||
			    bits(bth[1], 3, 0);
	if (packet->malformed)
		return;
	roce->payload = next + extension_size(roce->opcode);
	roce->payload_length = length - overhead;

	flags = bth_flags(roce->opcode);
	if (flags & (HAS_RETH | HAS_ATOMIC)) {
		roce->address = get_be(next, 8);
		roce->rkey = get_be(next + 8, 4);
	}
	if (flags & HAS_RETH)
		roce->dma_length = get_be(next + 12, 4);
	if (flags & HAS_ATOMIC) {
		roce->operand = get_be(next + 12, 8);
		roce->compare = get_be(next + 20, 8);
	}
	if (flags & HAS_IMM)
		roce->imm = get_be(roce->payload - 4, 4);
	if (flags & HAS_AETH) {
		roce->syndrome = next[0];
		roce->msn = get_be(next + 1, 3);
	}
	if (flags & HAS_ORIGINAL)
		roce->operand = get_be(next + 4, 8);
}

static void parse_ip(struct packet *packet, u32 offset)
{
	const u8 *ip = packet->frame + offset;
	u32 room = packet->length - offset;
	bool fragment = false;
	u32 header, total;

	if (packet->ethertype == ETHERTYPE_IPV4 && room >= IPV4_HEADER && ip[0] >> 4 == 4) {
		header = bits(ip[0], 3, 0) * 4;
		total = get_be(ip + 2, 2);
		fragment = bits(get_be(ip + 6, 2), 13, 0);
		packet->traffic_class = ip[1];
		packet->protocol = ip[9];
		packet->source = ip + 12;
		packet->address_size = 4;
	} else if (packet->ethertype == ETHERTYPE_IPV6 && room >= IPV6_HEADER && ip[0] >> 4 == 6) {
		header = IPV6_HEADER;
		total = header + get_be(ip + 4, 2);
		packet->ipv6 = true;
		packet->traffic_class = bits(get_be(ip, 2), 11, 4);
		packet->protocol = ip[6];
		packet->source = ip + 8;
		packet->address_size = 16;
	} else {
		return;
	}
	if (header < IPV4_HEADER || header > total || total > room)
		return;
	packet->ip = offset;
	packet->end = offset + total;

	if (fragment)
		return;
	if (packet->protocol == PROTOCOL_TCP && total - header >= TCP_HEADER)
		packet->transport = offset + header;
	if (packet->protocol == PROTOCOL_UDP && total - header >= UDP_HEADER) {
		packet->transport = offset + header;
		parse_roce(packet);
	}
}

bool packet_parse(struct packet *packet, const u8 *frame, u32 length)
{
	u32 offset = ETH_HEADER;

	*packet = (struct packet) { .frame = frame, .length = length };
	if (length < ETH_HEADER)
		return false;
	if (get_be(frame + 12, 2) == ETHERTYPE_VLAN && length >= ETH_HEADER + 4) {
		packet->tagged = true;
		packet->tci = get_be(frame + 14, 2);
		offset += 4;
	}
	packet->ethertype = get_be(frame + offset - 2, 2);
	parse_ip(packet, offset);
	return true;
}

/* The CRC covers everything that a router leaves alone; the rest counts as ones. */
static u32 icrc(const struct packet *packet)
{
	u8 masked[8 + IPV4_HEADER_MAX + UDP_HEADER + BTH_SIZE];
	u32 headers = packet->transport - packet->ip + UDP_HEADER + BTH_SIZE;
	u8 *ip = masked + 8, *udp = ip + packet->transport - packet->ip;
	u32 rest = packet->ip + headers;

	memset(masked, 0xff, 8);
	memcpy(ip, packet->frame + packet->ip, headers);
	if (packet->ipv6) {
		ip[0] |= 0x0f;
		memset(ip + 1, 0xff, 3);
		ip[7] = 0xff;
	} else {
		ip[1] = 0xff;
		ip[8] = 0xff;
		memset(ip + 10, 0xff, 2);
	}
	memset(udp + 6, 0xff, 2);
	udp[UDP_HEADER + 4] = 0xff;
	return libdeflate_crc32(libdeflate_crc32(0, masked, 8 + headers), packet->frame + rest,
				packet->end - ICRC_SIZE - rest);
}

bool packet_icrc_ok(const struct packet *packet)
{
	return icrc(packet) == get_le(packet->frame + packet->end - ICRC_SIZE, ICRC_SIZE);
}

static u8 *put_link_header(u8 *frame, const struct path *path)
{
	u8 *next = mempcpy(mempcpy(frame, path->dmac, MAC_SIZE), path->smac, MAC_SIZE);

	if (path->tagged) {
		put_be(next, 2, ETHERTYPE_VLAN);
		put_be(next + 2, 2, path->tci);
		next += 4;
	}
	put_be(next, 2, path->ipv6 ? ETHERTYPE_IPV6 : ETHERTYPE_IPV4);
	return next + 2;
}

static u8 *put_ip_header(u8 *ip, const struct path *path, u32 udp_length)
{
	if (path->ipv6) {
		put_be(ip, 4, 6U << 28 | path->traffic_class << 20);
		put_be(ip + 4, 2, udp_length);
		ip[6] = PROTOCOL_UDP;
		ip[7] = path->hop_limit;
		return mempcpy(mempcpy(ip + 8, path->sip, 16), path->dip, 16);
	}
	ip[0] = 0x45;
	ip[1] = path->traffic_class;
	put_be(ip + 2, 2, IPV4_HEADER + udp_length);
	put_be(ip + 4, 4, 0x4000);
	ip[8] = path->hop_limit;
	ip[9] = PROTOCOL_UDP;
	memcpy(ip + 12, path->sip, 4);
	memcpy(ip + 16, path->dip, 4);
	ipv4_set_checksum(ip);
	return ip + IPV4_HEADER;
}

u8 *packet_begin(u8 *frame, const struct path *path, const struct roce *roce)
{
	u32 extension = extension_size(roce->opcode), pad = -roce->payload_length & 3;
	u32 length = UDP_HEADER + BTH_SIZE + extension + roce->payload_length + pad + ICRC_SIZE;
	u8 *udp = put_ip_header(put_link_header(frame, path), path, length);
	u8 *bth = udp + UDP_HEADER, *next = bth + BTH_SIZE;
	unsigned int flags = bth_flags(roce->opcode);

	memset(udp, 0, UDP_HEADER + BTH_SIZE + extension);
	put_be(udp, 2, path->udp_port);
	put_be(udp + 2, 2, ROCE_PORT);
	put_be(udp + 4, 2, length);

	bth[0] = roce->opcode;
	bth[1] = roce->solicited << 7 | pad << 4;
	put_be(bth + 2, 2, 0xffff);
	bth[4] = roce->opcode == BTH_CNP ? 0x40 : 0;
	put_be(bth + 5, 3, roce->qpn);
	bth[8] = roce->ack_request << 7;
	put_be(bth + 9, 3, roce->psn);

	if (flags & (HAS_RETH | HAS_ATOMIC)) {
		put_be(next, 8, roce->address);
		put_be(next + 8, 4, roce->rkey);
	}
	if (flags & HAS_RETH)
		put_be(next + 12, 4, roce->dma_length);
	if (flags & HAS_ATOMIC) {
		put_be(next + 12, 8, roce->operand);
		put_be(next + 20, 8, roce->compare);
	}
	if (flags & HAS_IMM)
		put_be(next + extension - 4, 4, roce->imm);
	if (flags & HAS_AETH) {
		next[0] = roce->syndrome;
		put_be(next + 1, 3, roce->msn);
	}
	if (flags & HAS_ORIGINAL)
		put_be(next + 4, 8, roce->operand);
	return next + extension;
}

void packet_finish(struct packet *packet, u8 *frame, const u8 *payload_end)
{
	/* The headers after the Ethernet one are whole words. */
	u32 length = payload_end - frame, pad = (ETH_HEADER - length) & 3;

	memset(frame + length, 0, pad);
	length += pad;
	packet_parse(packet, frame, length + ICRC_SIZE);
	put_le(frame + length, ICRC_SIZE, icrc(packet));
}

static u32 add_words(u32 sum, const u8 *data, u32 length)
{
	for (u32 i = 0; i + 1 < length; i += 2)
		sum += data[i] << 8 | data[i + 1];
	return length & 1 ? sum + (data[length - 1] << 8) : sum;
}

static u16 fold(u32 sum)
{
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return ~sum;
}

static u16 ipv4_checksum(const u8 *header)
{
	return fold(add_words(0, header, bits(header[0], 3, 0) * 4));
}

bool ipv4_checksum_ok(const struct packet *packet)
{
	return !ipv4_checksum(packet->frame + packet->ip);
}

void ipv4_set_checksum(u8 *header)
{
	put_be(header + 10, 2, 0);
	put_be(header + 10, 2, ipv4_checksum(header));
}

u16 transport_checksum(const struct packet *packet)
{
	u32 length = packet->end - packet->transport;
	u32 pseudo = add_words(packet->protocol + length, packet->source, 2 * packet->address_size);

	return fold(add_words(pseudo, packet->frame + packet->transport, length));
}
