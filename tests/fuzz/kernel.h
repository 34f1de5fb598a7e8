/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* As much of the kernel as the parsers need. It stands in for every header of theirs. */
#ifndef FUZZ_KERNEL_H
#define FUZZ_KERNEL_H

#include <assert.h>
#include <ctype.h>
#include <endian.h>
#include <linux/if_ether.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;

struct completion {};

#define U32_MAX			0xffffffffU
#define SZ_4K			(4 << 10)
#define SZ_64K			(64 << 10)
#define SZ_2M			(2 << 20)
#define SZ_256M			(256 << 20)
#define SZ_1G			(1024 << 20)

#define BIT(n)			(1UL << (n))
#define BIT_ULL			BIT
#define GENMASK(high, low)	((2UL << (high)) - BIT(low))
#define FIELD_PREP(mask, value)	((value) << __builtin_ctzl(mask))
#define FIELD_GET(mask, word)	(((word) & (mask)) >> __builtin_ctzl(mask))
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define IS_ALIGNED(value, unit)	(!((value) % (unit)))
#define __stringify(text)	#text
#define EXPORT_SYMBOL_IF_KUNIT(...)
#define READ_ONCE(value)	(value)
#define dma_rmb()		((void)0)

#define cpu_to_le32		htole32
#define cpu_to_le64		htole64
#define le16_to_cpu		le16toh
#define le32_to_cpu		le32toh
#define scnprintf		snprintf

static inline u64 min(u64 a, u64 b)
{
	return a < b ? a : b;
}

static inline u64 max(u64 a, u64 b)
{
	return a > b ? a : b;
}

static inline u64 min_not_zero(u64 a, u64 b)
{
	return a && b ? min(a, b) : max(a, b);
}

#define min3(a, b, c)		min(min(a, b), c)
#define is_power_of_2(n)	(__builtin_popcountl(n) == 1)
#define rounddown_pow_of_two(n)	BIT(63 - __builtin_clzl(n))

static inline u64 get_big_endian(const void *at, int size)
{
	const u8 *bytes = at;
	u64 value = 0;

	while (size--)
		value = value << 8 | *bytes++;
	return value;
}

#define get_unaligned_be16(at)	get_big_endian(at, 2)
#define get_unaligned_be32(at)	get_big_endian(at, 4)
#define get_unaligned_be64(at)	get_big_endian(at, 8)

#endif
