/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Registered memory that is taken and given back in the same order. */
#ifndef XSC_STAGING_H
#define XSC_STAGING_H

#include "xsc.h"

/* What is taken runs from @tail to @head, and may wrap. Both count bytes freely. */
struct xsc_arena {
	void *memory;
	size_t bytes;
	size_t luxury;
	struct ibv_mr *mr;
	u64 head;
	u64 tail;
};

struct xsc_staging {
	struct ibv_pd *pd;
	struct xsc_arena *arena;
	bool limited;		/* the kernel has refused more than the least */
};

struct xsc_stage {
	struct xsc_arena *arena;
	u64 end;
	struct ibv_sge sge;
};

int xsc_reserve_staging(struct xsc_staging *staging, u32 least, u64 wanted);
void xsc_trim_staging(struct xsc_staging *staging);
void xsc_free_staging(struct xsc_staging *staging);
void xsc_free_arena(struct xsc_arena *arena);

/* Whole cache lines, so that the card and the CPU never write the same one. */
static inline u64 xsc_stage_bytes(u32 length)
{
	return align(length, 64);
}

static inline bool xsc_arena_is_idle(const struct xsc_arena *arena)
{
	return arena->head == arena->tail;
}

/* For a length that has been reserved, this fails only until earlier stages are released. */
static __always_inline bool xsc_take_stage(struct xsc_staging *staging, u32 length,
					   struct xsc_stage *stage)
{
	size_t bytes = xsc_stage_bytes(length), offset;
	struct xsc_arena *arena = staging->arena;
	u64 start;

	if (unlikely(!length)) {
		*stage = (struct xsc_stage){};
		return true;
	}
	if (unlikely(!arena))
		return false;
	if (xsc_arena_is_idle(arena)) {
		arena->head = 0;
		arena->tail = 0;
	}

	start = arena->head;
	offset = start % arena->bytes;
	if (unlikely(offset + bytes > arena->bytes)) {
		start += arena->bytes - offset;
		offset = 0;
	}
	if (unlikely(start + bytes - arena->tail > arena->bytes))
		return false;

	arena->head = start + bytes;
	*stage = (struct xsc_stage){
		.arena = arena,
		.end = arena->head,
		.sge = { (uintptr_t)arena->memory + offset, length, arena->mr->lkey },
	};
	return true;
}

static __always_inline void xsc_release_stage(struct xsc_staging *staging, struct xsc_stage *stage)
{
	struct xsc_arena *arena = stage->arena;

	if (!arena)
		return;
	stage->arena = NULL;
	arena->tail = stage->end;
	if (unlikely(arena != staging->arena) && xsc_arena_is_idle(arena))
		xsc_free_arena(arena);
}

#endif
