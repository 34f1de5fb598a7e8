// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The generator's only source of chance: SplitMix64, so that a seed means the same everywhere. */
#include "generator.h"

u64 random_bits(struct generator *gen)
{
	u64 bits = gen->dice += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

u32 between(struct generator *gen, u32 least, u32 most)
{
	check(least <= most);
	return least + random_bits(gen) % (most - least + 1ULL);
}

bool chance(struct generator *gen, u32 percent)
{
	return between(gen, 0, 99) < percent;
}
