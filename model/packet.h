/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Frames as they are on the cable. */
#ifndef MODEL_PACKET_H
#define MODEL_PACKET_H

#include <string.h>

#include "bytes.h"

#define MAC_SIZE		6
#define ETH_HEADER		14
#define VLAN_TAG		4
#define ETH_MIN_FRAME		60
#define FRAME_MAX		9800
#define FCS_SIZE		4
#define ICRC_SIZE		4

#define ETHERTYPE_IPV4		0x0800
#define ETHERTYPE_VLAN		0x8100
#define ETHERTYPE_IPV6		0x86dd
#define ETHERTYPE_PAUSE		0x8808
#define PROTOCOL_TCP		6
#define PROTOCOL_UDP		17
#define ECN_CAPABLE		2
#define ECN_CE			3

#define PSN_MASK		0xffffff

enum bth_opcode {
	BTH_SEND = 0x00,		/* plus a position */
	BTH_WRITE = 0x06,		/* plus a position */
	BTH_READ = 0x0c,
	BTH_READ_FIRST,
	BTH_READ_MIDDLE,
	BTH_READ_LAST,
	BTH_READ_ONLY,
	BTH_ACK,
	BTH_ATOMIC_ACK,
	BTH_COMPARE_SWAP,
	BTH_FETCH_ADD,
	BTH_LAST_RC = 0x1f,
	BTH_DATAGRAM_IMM = 0x65,
	BTH_CNP = 0x81,
};

enum position { POS_FIRST, POS_MIDDLE, POS_LAST, POS_LAST_IMM, POS_ONLY, POS_ONLY_IMM };

enum bth_flag {
	STARTS = BIT(0),
	ENDS = BIT(1),
	HAS_PAYLOAD = BIT(2),
	HAS_RETH = BIT(3),
	HAS_IMM = BIT(4),
	HAS_AETH = BIT(5),
	HAS_ATOMIC = BIT(6),
	HAS_ORIGINAL = BIT(7),
};

enum syndrome {
	AETH_ACK = 0x1f,		/* with no credit count */
	AETH_RNR = 0x20,
	AETH_NAK_SEQUENCE = 0x60,
	AETH_NAK_INVALID,
	AETH_NAK_ACCESS,
	AETH_NAK_OPERATION,
};

/* The transport headers of a RoCEv2 packet. */
struct roce {
	u8 opcode;
	u8 syndrome;
	bool solicited;
	bool ack_request;
	u32 qpn;
	u32 psn;
	u32 msn;
	u32 rkey;
	u32 dma_length;
	u32 imm;
	u64 address;
	u64 operand;			/* to swap in or add, or the original value */
	u64 compare;
	u32 payload_length;
	const u8 *payload;
};

struct packet {
	const u8 *frame;
	u32 length;
	u16 ethertype;
	bool tagged;
	u16 tci;

	/* Each offset is 0 unless the whole header is there. */
	u32 ip;
	u32 transport;
	u32 end;			/* of the IP packet */
	bool ipv6;
	u8 traffic_class;
	u8 protocol;
	u8 address_size;
	const u8 *source;		/* the destination address follows */

	bool is_roce;
	bool malformed;
	struct roce roce;
};

/* Where a QP's packets go. */
struct path {
	u8 dmac[MAC_SIZE];
	u8 smac[MAC_SIZE];
	u8 dip[16];
	u8 sip[16];
	bool ipv6;
	bool tagged;
	u16 tci;
	u16 udp_port;
	u8 traffic_class;
	u8 hop_limit;
};

/* Positive if PSN @a comes after @b. */
static inline int32_t psn_diff(u32 a, u32 b)
{
	return (int32_t)((a - b) << 8) >> 8;
}

static inline u32 psn_add(u32 psn, u32 n)
{
	return (psn + n) & PSN_MASK;
}

static inline bool is_group(const u8 *mac)
{
	return mac[0] & 1;
}

static inline bool same_mac(const u8 *a, const u8 *b)
{
	return !memcmp(a, b, MAC_SIZE);
}

static inline bool is_unicast(const u8 *mac)
{
	return !is_group(mac) && get_be(mac, MAC_SIZE);
}

static inline bool bth_is_response(u8 opcode)
{
	return opcode >= BTH_READ_FIRST && opcode <= BTH_ATOMIC_ACK;
}

static inline bool bth_is_datagram(u8 opcode)
{
	return opcode >> 5 == 3;
}

/* 0 for an opcode that the card does not know. */
unsigned int bth_flags(u8 opcode);
/* False for a frame with no whole Ethernet header. */
bool packet_parse(struct packet *packet, const u8 *frame, u32 length);
bool packet_icrc_ok(const struct packet *packet);
/* Writes the headers and returns where the payload goes. */
u8 *packet_begin(u8 *frame, const struct path *path, const struct roce *roce);
/* Adds the padding and the ICRC, and describes the result. */
void packet_finish(struct packet *packet, u8 *frame, const u8 *payload_end);

bool ipv4_checksum_ok(const struct packet *packet);
/* 0 if the frame's TCP or UDP checksum is right. */
u16 transport_checksum(const struct packet *packet);
void ipv4_set_checksum(u8 *header);

#endif
