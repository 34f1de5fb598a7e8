// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* --check: runs each check on each device, and reports what they find. */
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

#define PLAIN_CHARACTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@"

static const char *const verdicts[] = {
	[HEALTHY] = "ok", [NOTE] = "note", [UNCHECKED] = "unchecked", [FAULT] = "fault",
};

static const struct {
	const char *subject;
	void (*run)(struct exam *exam);
	bool without_rdma;
} checks[] = {
	{ "driver", check_driver, true },
	{ "qp1", check_qp1, false },
	{ "link", check_link, false },
	{ "address", check_address, false },
	{ "pcie", check_pcie, false },
	{ "mtu", check_mtu, false },
	{ "lossless", check_lossless, false },
	{ "congestion", check_congestion_control, false },
	{ "resources", check_resources, false },
};

static char **phrases;
static size_t phrase_count;

const char *phrase(const char *pattern, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, pattern);
	text = format_list(pattern, arguments);
	va_end(arguments);
	APPEND(phrases, phrase_count, text);
	return text;
}

/* A cure gets pasted into root's shell, and a container names its own interfaces. */
const char *shell_word(const char *text)
{
	const char *quoted = "";

	if (!text[strspn(text, PLAIN_CHARACTERS)])
		return text;
	for (; *text; text++)
		quoted = *text == '\'' ? phrase("%s'\\''", quoted) : phrase("%s%c", quoted, *text);
	return phrase("'%s'", quoted);
}

const char *beside_netdev(const struct exam *exam, const char *command)
{
	const char *namespace = exam->netdev.namespace;

	return *namespace ? phrase("nsenter --net=%s %s", shell_word(namespace), command) : command;
}

const char *devlink_name(const struct exam *exam)
{
	return phrase("pci/%s", exam->device->pci_address);
}

struct cure reload_cure(const struct exam *exam)
{
	return RUN(phrase("devlink dev reload %s", devlink_name(exam)),
		   "only if it lasts, since this ends every RDMA job on the function");
}

void report(struct exam *exam, enum verdict verdict, struct cure cure, const char *pattern, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, pattern);
	text = format_list(pattern, arguments);
	va_end(arguments);
	if (verdict > exam->verdict)
		exam->verdict = verdict;

	if (exam->findings) {
		struct json_object *finding = append_object(exam->findings);

		add_text(finding, "status", verdicts[verdict]);
		add_text(finding, "check", exam->subject);
		add_text(finding, "finding", text);
		add_text(finding, "command", cure.command);
		add_text(finding, "advice", cure.advice);
	} else {
		printf("%s: %s: %s: %s.", exam->device->name, verdicts[verdict], exam->subject,
		       text);
		if (cure.command)
			printf(" Cure: %s", cure.command);
		if (cure.advice)
			printf("%s%s", cure.command ? "  # " : " Advice: ", cure.advice);
		printf("\n");
		flush_output();
	}
	free(text);
	while (phrase_count)
		free(phrases[--phrase_count]);
}

void report_unread(struct exam *exam, const char *what, int error)
{
	bool refused = error == EPERM || error == EACCES;

	if (error == EOPNOTSUPP)
		report(exam, UNCHECKED, NO_CURE, "this firmware or driver does not give %s", what);
	else
		report(exam, UNCHECKED, ADVISE(refused ? "run this as root on the host" : NULL),
		       "cannot read %s: %s", what, strerror(error));
}

bool can_reach_netdev(struct exam *exam)
{
	if (exam->netdev_error)
		report(exam, UNCHECKED, ADVISE("run this in the interface's namespace, or as root"),
		       "the interface is not in this network namespace");
	return !exam->netdev_error;
}

bool can_ask_firmware(struct exam *exam)
{
	if (exam->firmware_is_ill)
		report(exam, UNCHECKED, NO_CURE, "firmware is not answering");
	return !exam->firmware_is_ill;
}

static void begin_exam(struct exam *exam, const struct device *device)
{
	exam->device = device;
	if (!device->has_rdma)
		return;
	if (!find_netdev(device->pci_address, &exam->netdev))
		exam->netdev_error = errno;
	exam->first_reading = read_all_counters(exam);
}

static void run_checks(struct exam *exam, double interval)
{
	bool failed = check_health(exam);

	exam->subject = "temperature";
	check_temperature(exam);
	/* All else that is wrong with a failed card follows from that. */
	if (failed)
		return;

	/* Reading the counters is the one way to try firmware that never waits for long. */
	if (exam->device->has_rdma)
		check_counters(exam, interval);
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		exam->subject = checks[i].subject;
		if (exam->device->has_rdma || checks[i].without_rdma)
			checks[i].run(exam);
	}
}

static void finish_exam(struct exam *exam, struct json_object *list, double interval)
{
	struct json_object *entry = list ? append_object(list) : NULL;

	if (entry) {
		add_text(entry, "name", exam->device->name);
		add_text(entry, "pci_address", exam->device->pci_address);
		exam->findings = add_array(entry, "findings");
	}
	run_checks(exam, interval);

	if (exam->verdict == NOTE)
		exam->verdict = HEALTHY;
	if (entry)
		add_text(entry, "status", verdicts[exam->verdict]);
	else if (exam->verdict == HEALTHY)
		printf("%s: %s\n", exam->device->name, verdicts[HEALTHY]);
	json_object_put(exam->first_reading);
	free(exam->netdev.uppers);
}

int check(const struct device *devices, size_t count, const struct options *options)
{
	struct json_object *list = options->json ? json_object_new_array() : NULL;
	struct exam *exams = allocate(count * sizeof(*exams));
	enum verdict worst = HEALTHY;

	for (size_t i = 0; i < count; i++)
		begin_exam(&exams[i], &devices[i]);
	sleep_for(options->interval);
	for (size_t i = 0; i < count; i++) {
		finish_exam(&exams[i], list, options->interval);
		if (exams[i].verdict > worst)
			worst = exams[i].verdict;
	}
	if (list)
		print_json_document(list);
	free(exams);
	return worst == FAULT ? EXIT_FAILURE : worst == UNCHECKED ? EXIT_UNCHECKED : EXIT_SUCCESS;
}
