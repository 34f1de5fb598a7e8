// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <getopt.h>
#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "xscstat.h"

#define MIN_INTERVAL	0.05
#define MAX_INTERVAL	86400
#define MAX_COUNT	1e9

static const char usage[] =
	"Usage: xscstat [OPTION]... [DEVICE]...\n"
	"Show the identity, PCIe uplink and port of Yunsilicon XSC RDMA devices.\n"
	"DEVICE is an RDMA device, a netdev or a PCI address. The default is all.\n"
	"\n"
	"  -k, --check             say what is wrong, and how to cure it\n"
	"  -w, --watch             show live throughput, errors and congestion\n"
	"  -t, --top               show live throughput by process\n"
	"  -p, --prometheus        print every counter in Prometheus's text format\n"
	"\n"
	"  -i, --interval SECONDS  between two readings (default 1)\n"
	"  -c, --count N           stop a live view after N intervals\n"
	"  -j, --json              print JSON; in a live view, one object a line\n"
	"  -h, --help              show this text\n"
	"\n"
	"Alone, --interval and --count imply --watch. The status of --check is 0 if all\n"
	"is well, 1 after a fault, and 3 if it found none but could not check everything.\n";

struct view {
	int letter;
	const char *option;
	int (*show)(const struct device *devices, size_t count, const struct options *options);
	const char *takes;		/* the letters of the other options that apply */
	bool without_rdma;		/* it also covers functions that have no RDMA device */
};

enum { SUMMARY, WATCH };

static const struct view views[] = {
	[SUMMARY] = { 0, NULL, show_summary, "j", false },
	[WATCH] = { 'w', "--watch", watch, "icj", false },
	{ 't', "--top", show_top, "icj", false },
	{ 'k', "--check", check, "ij", true },
	{ 'p', "--prometheus", show_metrics, "", true },
};

static double parse_number(const char *option, const char *text, double least, double most)
{
	char *end;
	double value = strtod(text, &end);

	if (end[strspn(end, " \t\n")] || !(value >= least && value <= most))
		errx(EXIT_USAGE, "%s takes a number from %g to %.0f, not '%s'", option, least, most,
		     text);
	return value;
}

static unsigned long parse_count(const char *text)
{
	double value = parse_number("--count", text, 1, MAX_COUNT);

	if (value != (unsigned long)value)
		errx(EXIT_USAGE, "--count takes a whole number, not '%s'", text);
	return value;
}

static const struct view *choose_view(const struct view *earlier, int letter)
{
	for (const struct view *view = views; view < views + ARRAY_SIZE(views); view++) {
		if (view->letter != letter)
			continue;
		if (earlier && earlier != view)
			errx(EXIT_USAGE, "%s does not go with %s", view->option, earlier->option);
		return view;
	}
	errx(EXIT_USAGE, "try 'xscstat --help'");
}

static void check_applies(const struct view *view, bool given, int letter, const char *option)
{
	if (given && !strchr(view->takes, letter))
		errx(EXIT_USAGE, "%s does not go with %s", option, view->option);
}

static const struct view *parse_options(int argc, char **argv, struct options *options)
{
	static const struct option known[] = {
		{ "check", no_argument, NULL, 'k' },
		{ "watch", no_argument, NULL, 'w' },
		{ "top", no_argument, NULL, 't' },
		{ "prometheus", no_argument, NULL, 'p' },
		{ "interval", required_argument, NULL, 'i' },
		{ "count", required_argument, NULL, 'c' },
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	const struct view *view = NULL;
	int option;

	while ((option = getopt_long(argc, argv, "kwtpi:c:jh", known, NULL)) != -1) {
		switch (option) {
		case 'i':
			options->interval = parse_number("--interval", optarg, MIN_INTERVAL,
							 MAX_INTERVAL);
			break;
		case 'c':
			options->count = parse_count(optarg);
			break;
		case 'j':
			options->json = true;
			break;
		case 'h':
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		default:
			view = choose_view(view, option);
		}
	}

	if (!view)
		view = &views[options->interval || options->count ? WATCH : SUMMARY];
	check_applies(view, options->interval, 'i', "--interval");
	check_applies(view, options->count, 'c', "--count");
	check_applies(view, options->json, 'j', "--json");
	options->interval = options->interval ?: 1;
	return view;
}

/* Also as other tools print them: "xscale_0/1", "pci/0000:01:00.0" and "01:00.0". */
static bool is_called(const struct device *device, const char *name)
{
	const char *without_domain = strchr(device->pci_address, ':');
	size_t length = strlen(device->name);

	if (!strncmp(name, "pci/", strlen("pci/")))
		name += strlen("pci/");
	if (!strncmp(name, device->name, length) && (!name[length] || !strcmp(name + length, "/1")))
		return true;
	return (*name && !strcmp(name, device->netdev)) || !strcasecmp(name, device->pci_address) ||
	       (without_domain && !strcasecmp(name, without_domain + 1));
}

static struct device *pick(struct device *devices, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (is_called(&devices[i], name))
			return &devices[i];

	fprintf(stderr, "xscstat: not an XSC device: '%s'. These are:", name);
	for (size_t i = 0; i < count; i++)
		fprintf(stderr, " %s", devices[i].name);
	fprintf(stderr, "\n");
	exit(EXIT_FAILURE);
}

/* Keeps those that are named, in that order and once each. Returns how many. */
static size_t pick_all(struct device *devices, size_t count, char **names)
{
	size_t picked = 0;

	for (; *names; names++) {
		struct device *device = pick(devices, count, *names), displaced;

		if (device < devices + picked)
			continue;
		displaced = devices[picked];
		devices[picked++] = *device;
		*device = displaced;
	}
	return picked;
}

int main(int argc, char **argv)
{
	struct options options = {};
	const struct view *view;
	struct device *devices;
	size_t count;
	int status;

	/* The user's locale chooses the graph. What sysfs holds is taken as UTF-8 in any. */
	setlocale(LC_CTYPE, "");
	options.unicode = !strcmp(nl_langinfo(CODESET), "UTF-8");
	setlocale(LC_CTYPE, "C.UTF-8");

	view = parse_options(argc, argv, &options);
	count = find_devices(&devices);
	if (view->without_rdma)
		count = add_functions_without_rdma(&devices, count);
	if (!count && view->without_rdma)
		errx(EXIT_FAILURE, "no XSC card found: does 'lspci -d 1f67:' list one?");
	if (!count)
		errx(EXIT_FAILURE, "no XSC RDMA device found: 'xscstat --check' says why");
	if (optind < argc)
		count = pick_all(devices, count, argv + optind);

	status = view->show(devices, count, &options);
	flush_output();
	free(devices);
	return status;
}
