/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Counts all that the guest executes, in any process, worker or interrupt, but not its waits.
 * For tools/vm --count-instructions, where the one CPU's clock ticks once per instruction.
 */
#ifndef METER_H
#define METER_H

/* Only the difference between two readings means something. */
double read_meter(void);

/* Sorts the samples. */
double median(double *samples, int count);

#endif
