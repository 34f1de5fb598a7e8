// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Memory, time, and text that comes from others. */
#include <err.h>
#include <limits.h>
#include <pwd.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>
#include <wctype.h>

#include "xscstat.h"

static void *or_exit(void *memory)
{
	if (!memory)
		err(EXIT_FAILURE, NULL);
	return memory;
}

void *allocate(size_t size)
{
	return or_exit(calloc(1, size ?: 1));
}

/* For one more item. The array doubles whenever its count is a power of two. */
void *make_room(void *array, size_t count, size_t item_size)
{
	if (count & (count - 1))
		return array;
	return or_exit(reallocarray(array, 2 * count ?: 1, item_size));
}

char *format_list(const char *pattern, va_list arguments)
{
	char *text;

	return or_exit(vasprintf(&text, pattern, arguments) < 0 ? NULL : text);
}

char *format(const char *pattern, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, pattern);
	text = format_list(pattern, arguments);
	va_end(arguments);
	return text;
}

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

void sleep_for(double seconds)
{
	struct timespec time = { .tv_sec = seconds };

	time.tv_nsec = (seconds - time.tv_sec) * 1e9;
	nanosleep(&time, NULL);
}

/* A write that failed earlier has emptied the buffer, so the flush alone would succeed. */
void flush_output(void)
{
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write");
}

/* The C library takes these for printable, but they reorder the rest of a line. */
static bool sets_direction(wchar_t character)
{
	return (character >= 0x202a && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069);
}

/* A description or a process's name is anyone's text: it must not steer a terminal. */
void make_printable(char *text)
{
	while (*text) {
		mbstate_t state = {};
		wchar_t character;
		ssize_t length = mbrtowc(&character, text, strlen(text), &state);

		if (length > 0 && iswprint(character) && !sets_direction(character))
			text += length;
		else
			*text++ = '?';
	}
}

/* Fills @text, of TEXT_SIZE, from the file whose path the rest gives. False if it stays empty. */
bool read_text(char *text, const char *pattern, ...)
{
	char path[PATH_MAX];
	va_list arguments;
	size_t length = 0;
	FILE *file;

	va_start(arguments, pattern);
	vsnprintf(path, sizeof(path), pattern, arguments);
	va_end(arguments);
	file = fopen(path, "re");
	if (file) {
		length = fread(text, 1, TEXT_SIZE - 1, file);
		fclose(file);
	}
	while (length && text[length - 1] == '\n')
		length--;
	text[length] = '\0';
	make_printable(text);
	return length;
}

static void name_user(char *text, uid_t uid)
{
	const struct passwd *entry = getpwuid(uid);

	if (entry)
		snprintf(text, TEXT_SIZE, "%s", entry->pw_name);
	else
		snprintf(text, TEXT_SIZE, "%u", uid);
	make_printable(text);
}

/* The RDMA core names the thread that made an object. What /proc hides is left empty. */
struct process process_of(__u32 thread)
{
	struct process process = { .pid = thread };
	char *path = format("/proc/%u/status", thread), *line = NULL;
	FILE *status = fopen(path, "re");
	unsigned int id;
	size_t size;

	free(path);
	if (!status)
		return process;
	while (getline(&line, &size, status) > 0) {
		if (sscanf(line, "Tgid: %u", &id) == 1)
			process.pid = id;
		else if (sscanf(line, "Uid: %u", &id) == 1)
			name_user(process.user, id);
	}
	free(line);
	fclose(status);
	read_text(process.command, "/proc/%u/comm", process.pid);
	return process;
}
