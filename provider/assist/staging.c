// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Staging memory. A queue must have room for its longest request, or it could never
 * finish. Room for more than one is a luxury, which must not take the locked memory
 * that the application will want for itself.
 */
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "staging.h"

#define XSC_HUGE_PAGE		(2UL << 20)

/* An eighth of the smallest card's page table, should none of it get huge pages */
#define XSC_MOST_LUXURY		(128ULL << 20)

/* An idle queue always keeps the first, which inline data needs, and never more than the second. */
#define XSC_LEAST_IDLE		(16 << 10)
#define XSC_MOST_IDLE		(16 << 20)

/* The limit is the process's, and so is this. */
static atomic_size_t luxury_in_use;
static size_t luxury_limit;

static bool may_lock_any_amount(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	syscall(SYS_capget, &header, sets);
	return sets[CAP_TO_INDEX(CAP_IPC_LOCK)].effective & CAP_TO_MASK(CAP_IPC_LOCK);
}

static void set_luxury_limit(void)
{
	struct rlimit locked;

	getrlimit(RLIMIT_MEMLOCK, &locked);
	luxury_limit = may_lock_any_amount() ? XSC_MOST_LUXURY :
					       min_t(u64, locked.rlim_cur / 4, XSC_MOST_LUXURY);
}

/* No queue gets more than half of what is left, so that the later ones get some too. */
static size_t affordable(u64 wanted)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	size_t used = luxury_in_use;

	pthread_once(&once, set_luxury_limit);
	return used < luxury_limit ? min_t(u64, wanted, (luxury_limit - used) / 2) : 0;
}

/* The kernel aligns a mapping of whole huge pages. */
static size_t mapped_bytes(size_t bytes)
{
	return bytes < XSC_HUGE_PAGE ? bytes : align(bytes, XSC_HUGE_PAGE);
}

void xsc_free_arena(struct xsc_arena *arena)
{
	/* If the device has gone this fails, and the kernel releases the pages by itself. */
	if (arena->mr)
		ibv_dereg_mr(arena->mr);
	if (arena->memory)
		xsc_free_object(arena->memory, mapped_bytes(arena->bytes));
	luxury_in_use -= arena->luxury;
	free(arena);
}

static struct xsc_arena *new_arena(struct ibv_pd *pd, size_t least, size_t luxury)
{
	struct xsc_arena *arena = calloc(1, sizeof(*arena));

	if (!arena)
		return NULL;

	arena->bytes = align(least + luxury, sysconf(_SC_PAGESIZE));
	arena->luxury = luxury;
	luxury_in_use += luxury;
	arena->memory = xsc_alloc_object(mapped_bytes(arena->bytes));
	if (arena->memory && arena->bytes >= XSC_HUGE_PAGE)
		madvise(arena->memory, mapped_bytes(arena->bytes), MADV_HUGEPAGE);
	if (arena->memory)
		arena->mr = ibv_reg_mr(pd, arena->memory, arena->bytes, IBV_ACCESS_LOCAL_WRITE);
	if (arena->mr)
		return arena;
	xsc_free_arena(arena);
	return NULL;
}

/* The last one lives until its stages have been released. */
static void replace_arena(struct xsc_staging *staging, struct xsc_arena *arena)
{
	if (staging->arena && xsc_arena_is_idle(staging->arena))
		xsc_free_arena(staging->arena);
	staging->arena = arena;
}

/* Makes sure of room for @least bytes, and tries for @wanted. */
int xsc_reserve_staging(struct xsc_staging *staging, u32 least, u64 wanted)
{
	size_t have = staging->arena ? staging->arena->bytes : 0, luxury = 0;
	size_t unit = xsc_stage_bytes(least);
	struct xsc_arena *arena = NULL;

	if (likely(have >= unit && have >= wanted) || !least)
		return 0;

	/* Growth doubles at least, so that it takes few registrations. */
	if (!staging->limited && wanted > unit)
		luxury = affordable(max_t(u64, wanted, 2 * have) - unit) / unit * unit;
	if (have >= unit && luxury + 2 * unit <= 2 * have)
		return 0;

	if (luxury) {
		arena = new_arena(staging->pd, unit, luxury);
		staging->limited = !arena;
	}
	if (!arena && have < unit)
		arena = new_arena(staging->pd, unit, 0);
	if (arena)
		replace_arena(staging, arena);
	return arena || have >= unit ? 0 : ENOMEM;
}

void xsc_free_staging(struct xsc_staging *staging)
{
	replace_arena(staging, NULL);
}

/* For a queue that has nothing to stage. To keep memory for its next request is a luxury too. */
void xsc_trim_staging(struct xsc_staging *staging)
{
	struct xsc_arena *arena = staging->arena;
	size_t more;

	if (!arena || arena->bytes <= XSC_LEAST_IDLE)
		return;

	more = arena->bytes - arena->luxury;
	if (arena->bytes > XSC_MOST_IDLE || affordable(more) < more) {
		xsc_free_staging(staging);
	} else if (more) {
		arena->luxury += more;
		luxury_in_use += more;
	}
}
