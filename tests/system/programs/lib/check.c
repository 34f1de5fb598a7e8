// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <infiniband/verbs.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "check.h"

static char attempt[200];

void trying(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(attempt, sizeof(attempt), format, arguments);
	va_end(arguments);
}

void fail_at(const char *file, int line, const char *format, ...)
{
	va_list arguments;
	char message[400];

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	fprintf(stderr, "%s:%d: %s%s%s\n", file, line, message, *attempt ? ", trying " : "",
		attempt);
	exit(EXIT_FAILURE);
}

void check_equal_at(const char *file, int line, const char *text, s64 got, s64 wanted)
{
	if (got != wanted)
		fail_at(file, line, "%s is %lld (%#llx), not %lld", text, got,
			got, wanted);
}

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

void pause_before(double deadline, const char *what)
{
	if (now() > deadline)
		fail("gave up waiting for %s", what);
	/* The emulated card needs the host's CPU more than a spinning guest does. */
	usleep(500);
}

u64 parse_number(const char *text)
{
	static const char units[] = "KMG";
	char *end;
	u64 number = strtoull(text, &end, 0);
	const char *unit = *end ? strchr(units, *end) : NULL;

	if (end == text || *text == '-' || end[!!unit])
		fail("'%s' is not a number", text);
	return unit ? number << 10 * (unit - units + 1) : number;
}

static u64 pattern_word(u64 seed, size_t offset)
{
	u64 word = (seed + 1) * 0x9e3779b97f4a7c15 + offset * 0xd1342543de82ef95;

	return word ^ word >> 29;
}

void fill_pattern(void *buffer, size_t length, u64 seed)
{
	size_t whole = length & ~7UL;
	u64 word;

	for (size_t offset = 0; offset < whole; offset += 8) {
		word = pattern_word(seed, offset);
		memcpy(buffer + offset, &word, 8);
	}
	word = pattern_word(seed, whole);
	memcpy(buffer + whole, &word, length - whole);
}

bool has_pattern(const void *buffer, size_t length, u64 seed)
{
	size_t whole = length & ~7UL;
	u64 word;

	for (size_t offset = 0; offset < whole; offset += 8) {
		word = pattern_word(seed, offset);
		if (memcmp(buffer + offset, &word, 8))
			return false;
	}
	word = pattern_word(seed, whole);
	return !memcmp(buffer + whole, &word, length - whole);
}

bool is_filled(const void *buffer, size_t length, u8 byte)
{
	const u8 *bytes = buffer;

	return !length || (*bytes == byte && !memcmp(bytes, bytes + 1, length - 1));
}

static bool run_case(const struct test_case *test)
{
	double start = now();
	pid_t child = fork();
	int status;

	check(child >= 0);
	if (!child) {
		test->run();
		exit(EXIT_SUCCESS);
	}
	check_equal(waitpid(child, &status, 0), child);
	if (WIFSIGNALED(status))
		fprintf(stderr, "%s\n", strsignal(WTERMSIG(status)));
	printf("%s %s (%.1f s)\n", status ? "FAILED" : "ok", test->name, now() - start);
	fflush(stdout);
	return !status;
}

static const struct test_case *find_case(const struct test_case *cases, size_t count,
					 const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(cases[i].name, name))
			return &cases[i];
	fail("there is no case called '%s'", name);
}

int run_cases(const struct test_case *cases, size_t count, char **argv)
{
	bool passed = true;

	/* Loads the providers once, for all the cases. */
	ibv_free_device_list(must(ibv_get_device_list(NULL)));
	if (!argv[1])
		for (size_t i = 0; i < count; i++)
			passed &= run_case(&cases[i]);
	while (*++argv)
		passed &= run_case(find_case(cases, count, *argv));
	return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
