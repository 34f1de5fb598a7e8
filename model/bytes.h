/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Fields are read and written by offset and size, as the card's layouts give them. */
#ifndef MODEL_BYTES_H
#define MODEL_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define BIT(n)			(1ULL << (n))

static inline u64 min(u64 a, u64 b)
{
	return a < b ? a : b;
}

static inline u64 div_round_up(u64 n, u64 divisor)
{
	return (n + divisor - 1) / divisor;
}

static inline u64 low_bits(u64 value, unsigned int width)
{
	return value & (BIT(width) - 1);
}

static inline u64 bits(u64 value, unsigned int high, unsigned int low)
{
	return low_bits(value >> low, high - low + 1);
}

static inline u64 get_be(const u8 *p, unsigned int size)
{
	u64 value = 0;

	for (unsigned int i = 0; i < size; i++)
		value = value << 8 | p[i];
	return value;
}

static inline u64 get_le(const u8 *p, unsigned int size)
{
	u64 value = 0;

	while (size--)
		value = value << 8 | p[size];
	return value;
}

static inline void put_be(u8 *p, unsigned int size, u64 value)
{
	for (; size--; value >>= 8)
		p[size] = value;
}

static inline void put_le(u8 *p, unsigned int size, u64 value)
{
	for (unsigned int i = 0; i < size; i++, value >>= 8)
		p[i] = value;
}

#endif
