// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A process of the lowest priority fills every wait with a loop, whose turns are then taken off. */
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "check.h"
#include "meter.h"

static volatile u64 *turns;
static double turn_length;

static void fill_waits(void)
{
	check(!prctl(PR_SET_PDEATHSIG, SIGKILL));
	check(!sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){}));
	for (volatile u64 *count = turns;;)
		++*count;
}

/* A turn is given its share of the timer's ticks, so that those of a wait do not count either. */
static void start_meter(void)
{
	double start;
	u64 before;

	turns = mmap(NULL, sizeof(*turns), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	check(turns != MAP_FAILED);
	if (!fork())
		fill_waits();

	usleep(10000);
	turn_length = 1e9;
	for (int attempt = 0; attempt < 5; attempt++) {
		double length;

		start = now();
		before = *turns;
		usleep(20000);
		length = (now() - start) * 1e9 / (*turns - before);
		turn_length = length < turn_length ? length : turn_length;
	}
}

double read_meter(void)
{
	if (!turns)
		start_meter();
	return now() * 1e9 - *turns * turn_length;
}

static int by_value(const void *a, const void *b)
{
	const double *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

double median(double *samples, int count)
{
	qsort(samples, count, sizeof(*samples), by_value);
	return samples[count / 2];
}
