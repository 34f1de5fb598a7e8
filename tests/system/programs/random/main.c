// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Runs random verbs programs on the cards and on soft-RoCE, and compares what happens. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "differences.h"
#include "runner.h"

static const char usage[] =
	"Usage: random_programs [OPTION...]\n"
	"  -s SEED     of the first program (1); each later one takes the next\n"
	"  -n COUNT    of programs (1)\n"
	"  -r COUNT    run each so often (1), to bring out a race\n"
	"  -j COUNT    run so many at once (1)\n"
	"  -p SECONDS  without a step that make a hang\n"
	"  -k          keep going after a failure, and list no program\n"
	"  -l          only list the programs\n"
	"  -x          test soft-RoCE in place of the cards, which tests this test\n";

static struct {
	u64 seed, count, repeats, jobs, patience;
	bool keep_going, list_only, soft_only;
} options = { 1, 1, 1, 1, PATIENCE_SECONDS };

static struct tally {
	atomic_ullong taken, passed, failed, repeated, steps, completions;
} *tally;

static struct features features;
static const char *chip;

static struct ibv_context *open_by_name(const char *name)
{
	struct ibv_device **list = must(ibv_get_device_list(NULL)), **entry = list;
	struct ibv_context *context;

	while (*entry && strcmp(ibv_get_device_name(*entry), name))
		entry++;
	if (!*entry)
		fail("there is no device called '%s'", name);
	context = must(ibv_open_device(*entry));
	ibv_free_device_list(list);
	return context;
}

/* Soft-RoCE can do all that the card can. The runners would inherit device_a(), if it were used. */
static void find_features(void)
{
	struct device card = { .context = open_by_name(getenv("DEVICE_A") ?: "xscale_0") };
	const struct ibv_device_attr *limits = &card.limits;
	struct ibv_port_attr port;

	check_equal(ibv_query_device(card.context, &card.limits), 0);
	check_equal(ibv_query_port(card.context, 1, &port), 0);
	chip = limits->vendor_part_id == 0x1021 ? "diamond" :
	       limits->vendor_part_id == 0x1023 ? "diamond-next" : "andes";
	features = (struct features) {
		.send_sges = strcmp(chip, "andes") ? 1 : 2,
		.inline_size = inline_limit(&card),
		.mtu = 128 << port.active_mtu,
		.atomics = limits->atomic_cap != IBV_ATOMIC_NONE,
	};
	check_equal(ibv_close_device(card.context), 0);
}

struct text {
	FILE *file;
	char *bytes;
	size_t size;
};

static FILE *begin_text(struct text *text)
{
	text->file = must(open_memstream(&text->bytes, &text->size));
	return text->file;
}

static void drop_text(struct text *text)
{
	fclose(text->file);
	free(text->bytes);
}

/* In one write, so that the reports of two jobs do not mingle. The verdict comes last. */
static void report(const struct program *program, const char *culprit, struct text *verdict)
{
	struct text whole;
	FILE *out = begin_text(&whole);

	fflush(verdict->file);
	if (!options.keep_going)
		print_program(out, program);
	fprintf(out, "FAILED: seed %llu %s: %s", program->seed, culprit, verdict->bytes);
	fprintf(out, "Replay: tools/vm --debug --rxe --chip %s -- %srandom_programs%s -s %llu\n",
		chip, geteuid() ? "setpriv --reuid=user --regid=user --clear-groups " : "",
		options.soft_only ? " -x" : "", program->seed);
	fflush(out);
	check_equal(write(STDERR_FILENO, whole.bytes, whole.size), whole.size);
	drop_text(&whole);
}

/* Finishes a run that has been started. With @tested, it must also agree with that trace. */
static bool judge_run(struct runner *runner, const struct trace *tested)
{
	const struct program *program = runner->program;

	for (int attempt = 1;; attempt++) {
		const char *culprit = runner->trace->soft ? "on soft-RoCE" : "on the cards";
		/* When it is the test that is being tested, every slip counts. */
		bool last = options.soft_only || attempt == permitted_attempts(runner->trace);
		struct text verdict;
		bool good = finish_run(begin_text(&verdict), runner, options.patience);

		if (good && tested) {
			culprit = "differs";
			good = traces_agree(verdict.file, program, tested, runner->trace);
		}
		if (!good && last)
			report(program, culprit, &verdict);
		drop_text(&verdict);
		if (good)
			tally->repeated += attempt - 1;
		if (good || last)
			return good;
		start_run(runner);
	}
}

static bool try_program(struct runner *tested, struct runner *reference)
{
	const struct program *program = tested->program;

	start_run(tested);
	start_run(reference);
	if (!judge_run(tested, NULL)) {
		stop_runner(reference);
		return false;
	}
	if (!judge_run(reference, tested->trace))
		return false;
	tally->steps += program->step_count;
	for (int id = 0; id < program->work_count; id++)
		tally->completions += tested->trace->outcomes[id].completed;
	return true;
}

static void run_job(void)
{
	struct program *program = shared_memory(sizeof(*program));
	struct runner tested = new_runner(program, options.soft_only);
	struct runner reference = new_runner(program, true);

	while (options.keep_going || !tally->failed) {
		u64 turn = tally->taken++;

		if (turn >= options.count * options.repeats)
			break;
		generate(program, options.seed + turn / options.repeats, &features);
		if (try_program(&tested, &reference))
			tally->passed++;
		else
			tally->failed++;
	}
	stop_runner(&tested);
	stop_runner(&reference);
}

static bool run_jobs(void)
{
	double start = now();

	tally = shared_memory(sizeof(*tally));
	for (u64 job = 0; job < options.jobs; job++) {
		pid_t child = fork();

		check(child >= 0);
		if (!child) {
			run_job();
			exit(EXIT_SUCCESS);
		}
	}
	while (wait(NULL) > 0)
		;
	printf("%llu programs passed, with %llu steps and %llu completions, and %llu failed, ",
	       tally->passed, tally->steps, tally->completions, tally->failed);
	printf("in %.0f s; %llu runs on soft-RoCE were repeated\n", now() - start, tally->repeated);
	return tally->passed == options.count * options.repeats;
}

static void list_programs(void)
{
	static struct program program;

	for (u64 i = 0; i < options.count; i++) {
		generate(&program, options.seed + i, &features);
		print_program(stdout, &program);
	}
}

static bool parse_options(int argc, char **argv)
{
	for (int option; (option = getopt(argc, argv, "s:n:r:j:p:klx")) != -1;) {
		switch (option) {
		case 's':
			options.seed = parse_number(optarg);
			break;
		case 'n':
			options.count = parse_number(optarg);
			break;
		case 'r':
			options.repeats = parse_number(optarg);
			break;
		case 'j':
			options.jobs = parse_number(optarg);
			break;
		case 'p':
			options.patience = parse_number(optarg);
			break;
		case 'k':
			options.keep_going = true;
			break;
		case 'l':
			options.list_only = true;
			break;
		case 'x':
			options.soft_only = true;
			break;
		default:
			return false;
		}
	}
	return optind == argc && options.count && options.repeats && options.jobs &&
	       options.patience;
}

int main(int argc, char **argv)
{
	if (!parse_options(argc, argv)) {
		fputs(usage, stderr);
		return 2;
	}
	find_features();
	if (!options.list_only)
		return run_jobs() ? EXIT_SUCCESS : EXIT_FAILURE;
	list_programs();
	return EXIT_SUCCESS;
}
