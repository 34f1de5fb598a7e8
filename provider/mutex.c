// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The contended halves of struct xsc_mutex. */
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "mutex.h"

void xsc_mutex_wait(struct xsc_mutex *mutex)
{
	while (xchg(&mutex->state, XSC_MUTEX_AWAITED) != XSC_MUTEX_FREE)
		syscall(SYS_futex, &mutex->state, FUTEX_WAIT_PRIVATE, XSC_MUTEX_AWAITED, NULL);
}

void xsc_mutex_wake(struct xsc_mutex *mutex)
{
	syscall(SYS_futex, &mutex->state, FUTEX_WAKE_PRIVATE, 1);
}
