// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Runs every test, or those named on the command line, and reports in TAP. */

#include <sys/wait.h>
#include <unistd.h>

#include "rig.h"

static struct test {
	const char *name;
	void (*run)(void);
} tests[256];
static unsigned int test_count;

void add_test(const char *name, void (*run)(void))
{
	CHECK(test_count < ARRAY_SIZE(tests));
	tests[test_count++] = (struct test) { name, run };
}

static bool passes(const struct test *test)
{
	int status;
	pid_t child;

	fflush(stdout);
	child = fork();
	if (!child) {
		test->run();
		unplug_all();
		exit(0);
	}
	return child > 0 && waitpid(child, &status, 0) == child && !status;
}

static bool is_chosen(const struct test *test, char **names)
{
	for (char **name = names; *name; name++)
		if (!strcmp(*name, test->name))
			return true;
	return !*names;
}

int main(int argc, char **argv)
{
	unsigned int run = 0, failed = 0;

	puts("TAP version 13");
	for (const struct test *test = tests; test < tests + test_count; test++) {
		bool ok;

		if (!is_chosen(test, argv + 1))
			continue;
		ok = passes(test);
		failed += !ok;
		printf("%s %u - %s\n", ok ? "ok" : "not ok", ++run, test->name);
	}
	printf("1..%u\n", run);
	return failed || !run;
}
