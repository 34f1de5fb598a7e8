// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Firmware's numbered objects. The lowest free number is taken, so numbers return at once. */

#include "queues.h"

static const char *const type_names[OBJECT_TYPES] = { "EQ", "CQ", "QP", "PD", "key" };

/* The first of @run consecutive clear bits in [@first, @end), or NO_NUMBER. */
u32 bitmap_find(const u64 *bitmap, u32 first, u32 end, u32 run)
{
	for (u32 bit = first; bit < end; bit++) {
		if (bitmap[bit / 64] == UINT64_MAX) {
			bit |= 63;
			first = bit + 1;
		} else if (bitmap[bit / 64] & BIT(bit % 64)) {
			first = bit + 1;
		} else if (bit + 1 - first >= run) {
			return first;
		}
	}
	return NO_NUMBER;
}

void bitmap_fill(u64 *bitmap, u32 first, u32 run, bool value)
{
	for (u32 bit = first; bit < first + run; bit++)
		bitmap[bit / 64] = (bitmap[bit / 64] & ~BIT(bit % 64)) | (u64)value << bit % 64;
}

void *object_add(struct xsc_model *fn, enum object_type type, u32 number, size_t size)
{
	struct object *object = zalloc(size);

	object->owner = fn;
	object->number = number;
	object->serial = ++fn->card->objects_made;
	fn->card->objects[type][number] = object;
	bitmap_fill(fn->card->numbers_used[type], number, 1, true);
	fn->live[type]++;
	return object;
}

/* Numbers below the preferred one trip fewer drivers, so they are given out last. */
u32 number_find(const struct xsc_model *fn, enum object_type type, u32 lowest, u32 preferred,
		u32 end)
{
	const u64 *used = fn->card->numbers_used[type];
	u32 number = fn->set->low_numbers ? NO_NUMBER : bitmap_find(used, preferred, end, 1);

	return number == NO_NUMBER ? bitmap_find(used, lowest, end, 1) : number;
}

void *object_new(struct xsc_model *fn, enum object_type type, u32 lowest, u32 preferred, u32 end,
		 size_t size)
{
	u32 number = number_find(fn, type, lowest, preferred, end);

	return number == NO_NUMBER ? NULL : object_add(fn, type, number, size);
}

void *object_find(const struct xsc_model *fn, enum object_type type, u64 number)
{
	struct object *object = number < MAX_OBJECTS ? fn->card->objects[type][number] : NULL;

	return object && object->owner == fn ? object : NULL;
}

const struct object *object_newest(const struct xsc_model *fn, enum object_type type)
{
	const struct object *newest = NULL;

	for (u32 number = 0; number < MAX_OBJECTS; number++) {
		const struct object *object = object_find(fn, type, number);

		if (object && (!newest || object->serial > newest->serial))
			newest = object;
	}
	return newest;
}

/* Finds an object that the driver names, and which therefore has to exist. */
void *object_named(struct xsc_model *fn, enum object_type type, u64 number, const char *by)
{
	void *object = object_find(fn, type, number);

	if (!object && !fn->objects_lost)
		complain(fn, "%s: this function has no %s %#x", by, type_names[type], (u32)number);
	return object;
}

void object_free(struct object *object, enum object_type type)
{
	struct xsc_model *fn = object->owner;

	fn->card->objects[type][object->number] = NULL;
	bitmap_fill(fn->card->numbers_used[type], object->number, 1, false);
	fn->live[type]--;
	free(object);
}

void complain_in_use(struct xsc_model *fn, const char *what, u32 number)
{
	if (!fn->sabotaged)
		complain(fn, "%s %#x is destroyed while it is in use", what, number);
}

static void destroy(void *object, enum object_type type)
{
	switch (type) {
	case OBJ_EQ:
		return eq_free(object);
	case OBJ_CQ:
		return cq_free(object);
	case OBJ_QP:
		return qp_free(object);
	case OBJ_KEY:
		return key_free(object);
	default:
		return object_free(object, type);
	}
}

void objects_destroy(struct xsc_model *fn)
{
	for (enum object_type type = 0; type < OBJECT_TYPES; type++) {
		for (u32 number = 0; fn->live[type]; number++) {
			void *object = object_find(fn, type, number);

			if (object)
				destroy(object, type);
		}
	}
	stale_keys_clear(fn);
	free(fn->key_zero);
	fn->key_zero = NULL;
}

u32 objects_live(const struct xsc_model *fn)
{
	u32 total = 0;

	for (enum object_type type = 0; type < OBJECT_TYPES; type++)
		total += fn->live[type];
	return total;
}

void objects_print(struct xsc_model *fn, FILE *out)
{
	u32 regions = !!fn->key_zero + fn->stale_keys;

	for (u32 index = 0; index < MAX_OBJECTS; index++) {
		const struct key *key = object_find(fn, OBJ_KEY, index);

		regions += key && key->valid;
	}
	fprintf(out, "eq=%u cq=%u qp=%u pd=%u key=%u mr=%u mtt=%u", fn->live[OBJ_EQ],
		fn->live[OBJ_CQ], fn->live[OBJ_QP], fn->live[OBJ_PD], fn->live[OBJ_KEY], regions,
		fn->mtt_entries);
}
