// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Event queues. */

#include "command.h"
#include "queues.h"

#define EQE_SIZE	8
#define FIRST_EQN	0x15
#define EQ_NUMBERS	256
#define MAX_LOG_SIZE	10

static void interrupt_if_due(struct eq *eq)
{
	/* Before ENABLE_MSIX the interrupt would be lost, and the arming with it. */
	if (eq->armed && eq->produced != eq->consumed && can_interrupt(eq->object.owner)) {
		eq->armed = false;
		interrupt(eq->object.owner, eq->msix_entry);
	}
}

static void write_event(struct eq *eq, u8 type, u32 queue)
{
	u64 address = ring_address(eq->pages, eq->produced % eq->entries * EQE_SIZE);
	u8 entry[EQE_SIZE] = { type };

	put_le(entry + 2, 2, queue);
	entry[7] = eq->produced & eq->entries ? 0x80 : 0;
	dma_publish(eq->object.owner, address, entry, EQE_SIZE, "an event");
	eq->produced++;
}

static bool has_room(const struct eq *eq)
{
	return eq->produced - eq->consumed < eq->entries;
}

void eq_post(struct eq *eq, enum event_type type, u32 queue)
{
	struct held_event *event;

	if (!eq)
		return;
	if (has_room(eq)) {
		write_event(eq, type, queue);
		interrupt_if_due(eq);
		return;
	}
	/* A driver cannot prevent errors, but it alone decides how many CQs are armed. */
	if (type == EQE_COMPLETION && STAILQ_EMPTY(&eq->held))
		complain(eq->object.owner, "EQ %#x: no room for the event of CQ %#x",
			 eq->object.number, queue);
	event = zalloc(sizeof(*event));
	event->type = type;
	event->queue = queue;
	STAILQ_INSERT_TAIL(&eq->held, event, link);
}

void eq_doorbell(struct eq *eq, u32 index, bool arm)
{
	struct xsc_model *fn = eq->object.owner;
	u32 advance = low_bits(index - eq->consumed, fn->chip->eq.index_bits);
	struct held_event *event;

	if (advance > eq->produced - eq->consumed) {
		complain(fn, "EQ %#x: index %#x is not between %#x and %#x", eq->object.number,
			 index, eq->consumed, eq->produced);
		return;
	}
	eq->consumed += advance;
	eq->armed |= arm;
	while (has_room(eq) && (event = STAILQ_FIRST(&eq->held))) {
		STAILQ_REMOVE_HEAD(&eq->held, link);
		write_event(eq, event->type, event->queue);
		free(event);
	}
	interrupt_if_due(eq);
}

static void check_owner_bits(struct request *req, const struct eq *eq)
{
	u8 page[PAGE_SIZE];

	for (u32 offset = 0; offset < eq->entries * EQE_SIZE; offset += EQE_SIZE) {
		if (offset % PAGE_SIZE == 0 &&
		    !dma_read(req->fn, ring_address(eq->pages, offset), page,
			      min(eq->entries * EQE_SIZE, PAGE_SIZE), "an EQ"))
			return;
		if (!(page[offset % PAGE_SIZE + 7] & 0x80)) {
			reject(req, "the owner bit of entry %u is not set", offset / EQE_SIZE);
			return;
		}
	}
}

static bool vector_has_eq(const struct xsc_model *fn, u32 entry)
{
	for (u32 number = 0; number < EQ_NUMBERS; number++) {
		const struct eq *eq = object_find(fn, OBJ_EQ, number);

		if (eq && eq->msix_entry == entry)
			return true;
	}
	return false;
}

u8 create_eq(struct request *req)
{
	struct xsc_model *fn = req->fn;
	u32 entry = arg(req, 8, 2) - msix_base(fn);
	u32 pages = arg(req, 10, 2), log_size = arg(req, 12, 1), async = arg(req, 16, 1);
	struct eq *eq;

	if (entry >= msix_count(fn) || entry == 1 || entry == 2)
		return reject(req, "vector %#x is not one for an EQ", (u32)arg(req, 8, 2));
	if (log_size > MAX_LOG_SIZE || pages != div_round_up(EQE_SIZE << log_size, PAGE_SIZE))
		return reject(req, "2^%u entries in %u pages", log_size, pages);
	if (async > 1 || (async && fn->async_eq))
		return reject(req, "there is one asynchronous EQ");
	if (!own_function(req, 14) || !page_list_ok(req, 24, pages, PAGE_SIZE))
		return STATUS_BAD_PARAM;
	if (!fn->set->shared_vectors && vector_has_eq(fn, entry))
		return STATUS_BAD_PARAM;

	eq = object_new(fn, OBJ_EQ, 0, FIRST_EQN, EQ_NUMBERS, sizeof(*eq));
	if (!eq)
		return STATUS_NO_EQN;
	eq->pages = page_list_copy(req, 24, pages);
	eq->entries = BIT(log_size);
	eq->msix_entry = entry;
	eq->armed = fn->set->eq_starts_armed;
	STAILQ_INIT(&eq->held);
	if (async)
		fn->async_eq = eq;
	check_owner_bits(req, eq);
	reply(req, 8, 4, eq->object.number);
	return STATUS_OK;
}

void eq_free(struct eq *eq)
{
	struct held_event *event;

	while ((event = STAILQ_FIRST(&eq->held))) {
		STAILQ_REMOVE_HEAD(&eq->held, link);
		free(event);
	}
	if (eq->object.owner->async_eq == eq)
		eq->object.owner->async_eq = NULL;
	free(eq->pages);
	object_free(&eq->object, OBJ_EQ);
}

u8 destroy_eq(struct request *req)
{
	struct eq *eq = object_named(req->fn, OBJ_EQ, arg(req, 8, 4), req->name);

	if (!eq)
		return STATUS_INVAL_RES;
	eq_free(eq);
	return STATUS_OK;
}
