// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "executor.h"
#include "runner.h"

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	check(memory != MAP_FAILED);
	return memory;
}

struct runner new_runner(const struct program *program, bool soft)
{
	struct runner runner = { program, shared_memory(sizeof(*runner.trace)) };

	runner.trace->soft = soft;
	return runner;
}

/* A zero byte asks for a run, and reports its end. Anything else is the runner's last words. */
[[gnu::noreturn]]
static void serve(const struct runner *runner, int socket)
{
	static struct executor executor;
	char byte;

	check_equal(prctl(PR_SET_PDEATHSIG, SIGKILL), 0);
	check_equal(dup2(socket, STDERR_FILENO), STDERR_FILENO);
	if (runner->trace->soft) {
		setenv("DEVICE_A", SOFT_DEVICE, true);
		setenv("DEVICE_B", SOFT_DEVICE, true);
	}
	open_executor(&executor, runner->program, runner->trace);
	while (read(socket, &byte, 1) == 1) {
		execute(&executor);
		check_equal(write(socket, "", 1), 1);
	}
	exit(EXIT_SUCCESS);
}

static void spawn(struct runner *runner)
{
	int sockets[2];

	check_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
	runner->pid = fork();
	check(runner->pid >= 0);
	if (!runner->pid)
		serve(runner, sockets[1]);
	close(sockets[1]);
	runner->socket = sockets[0];
}

void start_run(struct runner *runner)
{
	for (int thread = 0; thread < MAX_THREADS; thread++)
		runner->trace->current_step[thread] = NONE;
	if (!runner->pid)
		spawn(runner);
	check_equal(write(runner->socket, "", 1), 1);
}

static int reap(struct runner *runner)
{
	int status;

	kill(runner->pid, SIGKILL);
	check_equal(waitpid(runner->pid, &status, 0), runner->pid);
	close(runner->socket);
	runner->pid = 0;
	return status;
}

void stop_runner(struct runner *runner)
{
	if (runner->pid)
		reap(runner);
}

/* Counts its own naps, so that a pause of the whole guest is one of them and not a hang. */
static bool speaks_in_time(const struct runner *runner, int patience)
{
	struct pollfd socket = { .fd = runner->socket, .events = POLLIN };
	unsigned int steps_done = runner->trace->steps_done;

	for (int naps = 0; naps < patience; naps++) {
		if (poll(&socket, 1, 1000) == 1)
			return true;
		if (steps_done != runner->trace->steps_done)
			naps = -1;
		steps_done = runner->trace->steps_done;
	}
	return false;
}

bool finish_run(FILE *out, struct runner *runner, int patience)
{
	const struct program *program = runner->program;
	bool hung = !speaks_in_time(runner, patience);
	char words[1000] = "";
	int status;

	if (!hung && read(runner->socket, words, sizeof(words) - 1) == 1 && !*words)
		return obeys_rules(out, program, runner->trace);

	status = reap(runner);
	if (hung)
		fprintf(out, "it hangs\n");
	else if (*words)
		fputs(words, out);
	else
		fprintf(out, "it dies: %s\n", strsignal(WTERMSIG(status)));
	for (int thread = 0; thread < program->thread_count; thread++) {
		if (runner->trace->current_step[thread] == NONE)
			continue;
		fprintf(out, "  thread %d is at", thread);
		print_step(out, program, runner->trace->current_step[thread]);
	}
	/* What went wrong earlier may be the cause. */
	obeys_rules(out, program, runner->trace);
	return false;
}
