// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The fuzz targets as seeded property tests. */

#include "rig.h"

static void feed(void (*target)(const u8 *data, size_t size))
{
	u8 data[200];

	for (u32 seed = 1; seed <= 150; seed++) {
		rig_seed(seed);
		/* A zero changes nothing, so that the card gets past the first item. */
		for (u32 i = 0; i < sizeof(data); i++)
			data[i] = rig_random(2) ? rig_random(256) : 0;
		target(data, rig_random(sizeof(data)));
	}
}

TEST(no_packet_harms_another_connection)
{
	feed(hostile_packet);
}

TEST(no_wqe_harms_another_connection)
{
	feed(hostile_wqe);
}

TEST(every_command_is_answered_and_a_reset_cleans_up)
{
	feed(hostile_mailbox);
}
