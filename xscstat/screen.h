/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The frames of the live views. */
#ifndef XSCSTAT_SCREEN_H
#define XSCSTAT_SCREEN_H

#include "xscstat.h"

#define COLUMNS	80

/* How many lines a frame should have at most: one fewer than the terminal, or than 24. */
size_t frame_rows(void);

/* Whether lines beyond that would be lost from sight, as they are not in a file. */
bool is_terminal(void);

FILE *begin_frame(void);

/* Replaces what the terminal shows, as far as there is room. */
void end_frame(FILE *frame);

/* In 11 columns */
void print_rate(FILE *frame, double bits_per_second);

/* Pads or cuts the text to so many columns. */
void print_cell(FILE *frame, const char *text, int width);

#endif
