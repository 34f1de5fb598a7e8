// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The counters by name, for tests. */

#include "card.h"

#define COUNTER_NAME(id, name, n) { #name, id, n },

static const struct counter_name {
	const char *name;
	enum counter first;
	unsigned int count;
} names[] = {
	FUNCTION_COUNTERS(COUNTER_NAME)
	PORT_COUNTERS(COUNTER_NAME)
	CARD_COUNTERS(COUNTER_NAME)
};

/* A counter that exists for each priority has the priority after its name. */
static void name_of(enum counter id, char *name, size_t size)
{
	const struct counter_name *row = names;

	while (id >= row->first + row->count)
		row++;
	if (row->count > 1)
		snprintf(name, size, "%s%u", row->name, id - row->first);
	else
		snprintf(name, size, "%s", row->name);
}

u64 *counter_named(struct xsc_model *fn, const char *wanted)
{
	char name[48];

	for (enum counter id = 0; id < COUNTERS; id++) {
		name_of(id, name, sizeof(name));
		if (!strcmp(name, wanted))
			return counter(fn, id);
	}
	return NULL;
}

void counters_print(struct xsc_model *fn, FILE *out)
{
	char name[48];

	for (enum counter id = 0; id < COUNTERS; id++) {
		name_of(id, name, sizeof(name));
		fprintf(out, "%s%s %llu", id ? "\n" : "", name,
			(unsigned long long)*counter(fn, id));
	}
}

void counters_fill(struct xsc_model *fn, u64 base, u64 step)
{
	for (enum counter id = 0; id < COUNTERS; id++)
		*counter(fn, id) = base + (id + 1) * step;
}

void counters_reset(struct xsc_model *fn)
{
	enum counter end = fn->set->reset_clears == CLEARS_ALL && !is_vf(fn) ? COUNTERS :
			   fn->set->reset_clears ? FIRST_PORT_COUNTER : 0;

	for (enum counter id = 0; id < end; id++)
		*counter(fn, id) = 0;
}
