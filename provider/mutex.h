/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A lock whose waiters sleep, since its holder may copy a long message or register memory.
 * It is inlined: a pair of calls to pthread's costs as much as writing a WQE. Zero is free.
 */
#ifndef XSC_MUTEX_H
#define XSC_MUTEX_H

#include "dialect.h"

enum { XSC_MUTEX_FREE, XSC_MUTEX_HELD, XSC_MUTEX_AWAITED };

struct xsc_mutex {
	u32 state;
};

void xsc_mutex_wait(struct xsc_mutex *mutex) __attribute__((cold));
void xsc_mutex_wake(struct xsc_mutex *mutex) __attribute__((cold));

static __always_inline void xsc_mutex_lock(struct xsc_mutex *mutex)
{
	if (!__sync_bool_compare_and_swap(&mutex->state, XSC_MUTEX_FREE, XSC_MUTEX_HELD))
		xsc_mutex_wait(mutex);
}

static __always_inline void xsc_mutex_unlock(struct xsc_mutex *mutex)
{
	if (xchg(&mutex->state, XSC_MUTEX_FREE) == XSC_MUTEX_AWAITED)
		xsc_mutex_wake(mutex);
}

#endif
