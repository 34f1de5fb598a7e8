// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <sys/resource.h>
#include <unistd.h>

#include "inject.h"

/* Returns the first line that xsc-model prints, which lasts until the next call. */
static const char *run_model(const struct device *device, const char *verb, const char *argument)
{
	const char *name = ibv_get_device_name(device->context->device);
	const char *argv[5] = { "xsc-model", name, verb, argument };
	posix_spawn_file_actions_t actions;
	static char output[32];
	int ends[2], status;
	pid_t pid;

	check_equal(pipe(ends), 0);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	check_equal(posix_spawnp(&pid, argv[0], &actions, NULL, (char **)argv, environ), 0);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);

	check_equal(waitpid(pid, &status, 0), pid);
	check_equal(status, 0);
	memset(output, 0, sizeof(output));
	check(read(ends[0], output, sizeof(output) - 1) >= 0);
	close(ends[0]);
	output[strcspn(output, "\n")] = '\0';
	return output;
}

void model_set(const struct device *device, const char *format, ...)
{
	va_list arguments;
	char *setting;

	va_start(arguments, format);
	check(vasprintf(&setting, format, arguments) > 0);
	va_end(arguments);
	run_model(device, "set", setting);
	free(setting);
}

u64 model_get(const struct device *device, const char *key)
{
	return parse_number(run_model(device, "get", key));
}

int fail_allocation(int nth)
{
	static int file;
	char text[16] = "";

	file = file ?: open("/proc/thread-self/fail-nth", O_RDWR);
	check(pread(file, text, sizeof(text) - 1, 0) > 0);
	check(dprintf(file, "%d", nth) > 0);
	return atoi(text);
}

void limit_locked_memory(size_t bytes)
{
	const uid_t nobody = 65534;

	check_equal(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit) { bytes, bytes }), 0);
	check(getuid() || !setuid(nobody));
}
