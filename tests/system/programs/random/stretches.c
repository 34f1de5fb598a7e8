// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The generator's actions that post much and poll nothing, so that a device must go on alone. */
#include "generator.h"

/* Waits for the last WRITE that is bound to land, and whose bytes are known. */
void watch_memory(struct generator *gen, struct endpoint *end)
{
	struct queue *sends = &end->sends;

	for (int i = sends->started - 1; i >= sends->certain; i--) {
		const struct work *work = work_at(gen, sends, i);

		if (is_write(work) && work->length && work->fates == SUCCEEDS &&
		    !work->needs_fence && !work->before_local_fault) {
			add_step(gen, WATCH_MEMORY, end)->work = sends->works[i];
			return;
		}
	}
}

void go_without_polling(struct generator *gen, struct endpoint *end)
{
	for (int left = between(gen, 1, 3); left; left--) {
		post_receives(gen, end->peer);
		post_sends(gen, end);
	}
	watch_memory(gen, end);
}

static void flood_receives(struct generator *gen, struct endpoint *end)
{
	if (end->srq)
		expect_arrivals(gen, end, room_in(&end->receives));
	while (!end->srq && can_receive(end) && room_in(&end->receives) > 0)
		post_receives(gen, end);
}

/* Fills a deep queue with requests that all differ. Their receives come before, or after. */
void flood(struct generator *gen, struct endpoint *end)
{
	bool receives_first = end->peer->srq || chance(gen, 60);

	/* So many datagrams at once may be dropped. */
	if (!end->connection->intact || end->connection->fault || end->connection->datagrams ||
	    room_in(&end->sends) <= MAX_DEPTH || gen->program->lives[end->life].rnr_retry < 7 ||
	    !has_room_for(gen, 2 * MAX_DEEP) || gen->arena_used > ARENA_SIZE / 3)
		return;
	gen->flooding = true;
	if (receives_first)
		flood_receives(gen, end->peer);
	while (can_send(end) && room_in(&end->sends) > 0)
		post_sends(gen, end);
	if (!receives_first)
		flood_receives(gen, end->peer);
	gen->flooding = false;
	if (chance(gen, 70))
		watch_memory(gen, end);
}
