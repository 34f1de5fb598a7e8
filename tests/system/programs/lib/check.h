/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Assertions, deadlines and tables of cases, for the programs that run in the guest. */
#ifndef CHECK_H
#define CHECK_H

#include <errno.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s64 s64;

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define for_each(item, array) \
	for (typeof(&(array)[0]) item = (array), last_##item = item + ARRAY_SIZE(array) - 1; \
	     item <= last_##item; item++)

#define KIB 1024UL
#define MIB (1024 * KIB)

/* Only a failing test waits this long, so it is generous enough for a loaded machine. */
#define PATIENCE_SECONDS 30

[[gnu::noreturn, gnu::format(printf, 3, 4)]]
void fail_at(const char *file, int line, const char *format, ...);
void check_equal_at(const char *file, int line, const char *text, s64 got, s64 wanted);

#define fail(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define check(condition) ((condition) ? (void)0 : fail("%s is false", #condition))
#define check_equal(got, wanted) check_equal_at(__FILE__, __LINE__, #got, got, wanted)

/* For calls that return a pointer, or NULL with errno set. */
#define must(call) ({ (call) ?: (fail("%s: %m", #call), NULL); })
#define check_refused(call, error) (errno = 0, check(!(call)), check_equal(errno, error))

/* Says what a loop is trying, for the message of any failure that follows. */
[[gnu::format(printf, 1, 2)]]
void trying(const char *format, ...);

/* Repeats its body until the body breaks out, and fails if that takes too long. */
#define patiently(what) patiently_for(PATIENCE_SECONDS, what)
#define patiently_for(seconds, what) \
	for (double deadline = now() + (seconds);; pause_before(deadline, what))
double now(void);
void pause_before(double deadline, const char *what);

/* A number as people type it: decimal or hex, with an optional K, M or G. */
u64 parse_number(const char *text);

/* Bytes that depend on both the seed and their position. */
void fill_pattern(void *buffer, size_t length, u64 seed);
bool has_pattern(const void *buffer, size_t length, u64 seed);
bool is_filled(const void *buffer, size_t length, u8 byte);

struct test_case {
	const char *name;
	void (*run)(void);
};

#define CASE(function) { #function, function }

/*
 * Runs the cases named on the command line, or all of them, each in a process of its own. What
 * a case leaves open is therefore released by the kernel, as it is for a program that crashes.
 */
int run_cases(const struct test_case *cases, size_t count, char **argv);

#endif
