// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <getopt.h>
#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "xscstat.h"

#define EXIT_USAGE	2

#define MIN_INTERVAL	0.05
#define MAX_INTERVAL	86400
#define MAX_COUNT	1e9

static const char usage[] =
	"Usage: xscstat [OPTION]... [DEVICE]...\n"
	"Show the identity, PCIe uplink and port of Yunsilicon XSC RDMA devices.\n"
	"DEVICE is an RDMA device, a netdev or a PCI address. The default is all.\n"
	"\n"
	"  -w, --watch             show live throughput, errors and congestion\n"
	"  -i, --interval SECONDS  watch at this interval (default 1)\n"
	"  -c, --count N           watch for N intervals, then stop\n"
	"  -j, --json              print JSON; when watching, one object a line\n"
	"  -h, --help              show this text\n";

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

static void parse_options(int argc, char **argv, struct options *options)
{
	static const struct option known[] = {
		{ "watch", no_argument, NULL, 'w' },
		{ "interval", required_argument, NULL, 'i' },
		{ "count", required_argument, NULL, 'c' },
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int option;

	while ((option = getopt_long(argc, argv, "wi:c:jh", known, NULL)) != -1) {
		switch (option) {
		case 'w':
			options->watch = true;
			break;
		case 'i':
			options->interval = parse_number("--interval", optarg, MIN_INTERVAL,
							 MAX_INTERVAL);
			options->watch = true;
			break;
		case 'c':
			options->count = parse_count(optarg);
			options->watch = true;
			break;
		case 'j':
			options->json = true;
			break;
		case 'h':
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		default:
			errx(EXIT_USAGE, "try 'xscstat --help'");
		}
	}
}

/* Also as other tools print them: "xscale_0/1", and a PCI address without its domain. */
static bool is_called(const struct device *device, const char *name)
{
	const char *without_domain = strchr(device->pci_address, ':');
	size_t length = strlen(device->name);

	if (!strncmp(name, device->name, length) && (!name[length] || !strcmp(name + length, "/1")))
		return true;
	return (*name && !strcmp(name, device->netdev)) || !strcasecmp(name, device->pci_address) ||
	       (without_domain && !strcasecmp(name, without_domain + 1));
}

static const struct device *pick(const struct device *devices, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (is_called(&devices[i], name))
			return &devices[i];

	fprintf(stderr, "xscstat: no such device: '%s'. The XSC devices are:", name);
	for (size_t i = 0; i < count; i++)
		fprintf(stderr, " %s", devices[i].name);
	fprintf(stderr, "\n");
	exit(EXIT_FAILURE);
}

static struct device *pick_all(const struct device *devices, size_t count, char **names,
			       size_t wanted)
{
	struct device *picked = calloc(wanted, sizeof(*picked));

	if (!picked)
		err(EXIT_FAILURE, NULL);
	for (size_t i = 0; i < wanted; i++)
		picked[i] = *pick(devices, count, names[i]);
	return picked;
}

/* A write that failed earlier has emptied the buffer, so the flush alone would succeed. */
void flush_output(void)
{
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write");
}

int main(int argc, char **argv)
{
	struct options options = { .interval = 1 };
	struct device *devices;
	size_t count;

	/* The user's locale chooses the graph. What sysfs holds is taken as UTF-8 in any. */
	setlocale(LC_CTYPE, "");
	options.unicode = !strcmp(nl_langinfo(CODESET), "UTF-8");
	setlocale(LC_CTYPE, "C.UTF-8");

	parse_options(argc, argv, &options);
	count = find_devices(&devices);
	if (!count)
		errx(EXIT_FAILURE, "no XSC RDMA device found: is xsc_ib loaded?");
	if (optind < argc) {
		devices = pick_all(devices, count, argv + optind, argc - optind);
		count = argc - optind;
	}

	if (options.watch)
		watch(devices, count, &options);
	else
		show_summary(devices, count, &options);
	flush_output();
	return EXIT_SUCCESS;
}
