/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the parser of datagrams needs of the kernel, beyond kernel.h. */
#ifndef FUZZ_FRAME_KERNEL_H
#define FUZZ_FRAME_KERNEL_H

#include <arpa/inet.h>
#include <zlib.h>

#define U64_MAX			(~0ULL)
#define CSUM_MANGLED_0		0xffff
#define VLAN_ETH_HLEN		18
#define IB_UDP_BYTES		8
#define IB_BTH_BYTES		12
#define IB_DETH_BYTES		8
#define IB_OPCODE_UD_SEND_ONLY	0x64
#define IB_OPCODE_UD_SEND_ONLY_WITH_IMMEDIATE	0x65
#define IB_DEFAULT_PKEY_PARTIAL	0x7fff
#define ROCE_V2_UDP_DPORT	4791

#define cpu_to_be32		htobe32
#define crc32_le(crc, at, size)	((u32)~crc32((u32)~(crc), (const u8 *)(at), size))
#define ip_is_fragment(ip)	(ntohs((ip)->frag_off) & 0x3fff)

struct vlan_ethhdr {
	u8 h_dest[ETH_ALEN];
	u8 h_source[ETH_ALEN];
	u8 h_vlan_proto[2];
	u8 h_vlan_TCI[2];
	u8 h_vlan_encapsulated_proto[2];
};

static inline u32 get_unaligned_le32(const u8 *at)
{
	return __builtin_bswap32(get_unaligned_be32(at));
}

static inline void put_unaligned_le32(u32 value, void *at)
{
	value = htole32(value);
	memcpy(at, &value, sizeof(value));
}

static inline u16 ip_fast_csum(const void *header, unsigned int words)
{
	u32 sum = 0;

	for (unsigned int i = 0; i < 2 * words; i++)
		sum += get_unaligned_be16(header + 2 * i);
	return sum % 0xffff;
}

#endif
