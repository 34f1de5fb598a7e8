// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "screen.h"

#define ROWS		24
#define CLEAR_SCREEN	"\033[H\033[J"

static char *frame_text;
static size_t frame_size;

bool is_terminal(void)
{
	return isatty(STDOUT_FILENO);
}

static struct winsize terminal_size(void)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || size.ws_row < 3 || !size.ws_col)
		size = (struct winsize){ .ws_row = ROWS, .ws_col = COLUMNS };
	return size;
}

size_t frame_rows(void)
{
	return terminal_size().ws_row - 1;
}

/* The length in bytes of the start of @text that fits in @columns, which get what is left. */
static int fit(const char *text, int *columns)
{
	const char *end = text;
	wchar_t character;
	int length;

	while ((length = mbtowc(&character, end, strnlen(end, MB_CUR_MAX))) > 0 &&
	       wcwidth(character) <= *columns) {
		*columns -= wcwidth(character);
		end += length;
	}
	return end - text;
}

void print_cell(FILE *frame, const char *text, int width)
{
	int left = width, length = fit(text, &left);

	if (text[length]) {
		left = width - 1;
		length = fit(text, &left);
	}
	fprintf(frame, "%.*s%s%*s", length, text, text[length] ? "+" : "", left, "");
}

void print_rate(FILE *frame, double bits_per_second)
{
	static const char *const units[] = { "b/s", "kb/s", "Mb/s", "Gb/s", "Tb/s" };
	size_t unit = 0;

	for (; bits_per_second >= 1000 && unit < ARRAY_SIZE(units) - 1; unit++)
		bits_per_second /= 1000;
	fprintf(frame, "%6.1f %-4s", bits_per_second, units[unit]);
}

FILE *begin_frame(void)
{
	FILE *frame = open_memstream(&frame_text, &frame_size);

	if (!frame)
		err(EXIT_FAILURE, NULL);
	return frame;
}

static size_t rows_taken(const char *line)
{
	size_t rows = 0;
	int length;

	do {
		int columns = terminal_size().ws_col;

		length = fit(line, &columns);
		line += length;
		rows++;
	} while (*line && length);
	return rows;
}

static void fill_terminal(char *text)
{
	size_t left = frame_rows();

	printf(CLEAR_SCREEN);
	while (text && *text) {
		const char *line = strsep(&text, "\n");

		if (rows_taken(line) > left) {
			/* In the cursor's row, so with no newline */
			printf("(the window is too small for the rest)");
			return;
		}
		left -= rows_taken(line);
		puts(line);
	}
}

void end_frame(FILE *frame)
{
	if (fclose(frame))
		err(EXIT_FAILURE, NULL);
	if (is_terminal())
		fill_terminal(frame_text);
	else
		puts(frame_text);
	free(frame_text);
}
