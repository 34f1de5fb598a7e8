// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Live throughput, and the error and congestion counters that are rising. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "xscstat.h"

#define HISTORY		40
#define CLEAR_SCREEN	"\033[H\033[J"

enum { TX, RX, DIRECTIONS };

static const struct {
	const char *label;
	const char *json_key;
	const char *port_bytes;
	const char *function_bytes;	/* all that a VF has */
} directions[DIRECTIONS] = {
	[TX] = { "tx", "tx_bits_per_second", "rdma_tx_bytes", "rdma_tx_payload_bytes" },
	[RX] = { "rx", "rx_bits_per_second", "rdma_rx_bytes", "rdma_rx_payload_bytes" },
};

struct sample {
	double rate[DIRECTIONS];	/* bits per second */
	struct json_object *rises;	/* of the counters that have a meaning */
};

struct monitor {
	const struct device *device;
	struct json_object *counters;	/* the last good reading */
	double read_at;
	int error;			/* of the last attempt */
	struct sample history[HISTORY];	/* the oldest first */
};

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

static __u64 value_of(struct json_object *counters, const char *name)
{
	return json_object_get_uint64(json_object_object_get(counters, name));
}

/* A counter that has just been enabled has not risen. One that fell was rebound. */
static __u64 rise(struct json_object *before, struct json_object *after, const char *name)
{
	if (!json_object_object_get(before, name) || value_of(after, name) < value_of(before, name))
		return 0;
	return value_of(after, name) - value_of(before, name);
}

static void compare(struct sample *sample, const struct monitor *monitor,
		    struct json_object *counters, double seconds)
{
	for (int i = 0; i < DIRECTIONS; i++) {
		const char *name = monitor->device->is_vf ? directions[i].function_bytes :
							    directions[i].port_bytes;

		sample->rate[i] = rise(monitor->counters, counters, name) * 8.0 / seconds;
	}
	json_object_object_foreach(counters, name, unused) {
		__u64 amount = rise(monitor->counters, counters, name);

		if (amount && counter_meaning(name))
			json_object_object_add(sample->rises, name, json_object_new_uint64(amount));
	}
}

static void take_sample(struct monitor *monitor)
{
	struct json_object *counters = read_counters(monitor->device->name);
	struct sample *latest = &monitor->history[HISTORY - 1];
	double time;

	monitor->error = counters ? 0 : errno;
	time = now();
	json_object_put(monitor->history[0].rises);
	memmove(monitor->history, monitor->history + 1, (HISTORY - 1) * sizeof(*latest));
	*latest = (struct sample){ .rises = json_object_new_object() };
	if (!counters)
		return;

	compare(latest, monitor, counters, time - monitor->read_at);
	json_object_put(monitor->counters);
	monitor->counters = counters;
	monitor->read_at = time;
}

static void print_rate(double rate)
{
	static const char *const units[] = { "b/s", "kb/s", "Mb/s", "Gb/s" };
	size_t unit = 0;

	for (; rate >= 1000 && unit < ARRAY_SIZE(units) - 1; unit++)
		rate /= 1000;
	printf("%6.1f %-4s", rate, units[unit]);
}

static void print_graph(const struct monitor *monitor, int direction, bool unicode)
{
	static const char *const blocks[] = { "▁", "▂", "▃", "▄",
					      "▅", "▆", "▇", "█" };
	static const char *const ascii[] = { "_", ".", ":", "-", "=", "+", "*", "#" };
	const char *const *levels = unicode ? blocks : ascii;
	double peak = 0;

	for (int i = 0; i < HISTORY; i++)
		if (monitor->history[i].rate[direction] > peak)
			peak = monitor->history[i].rate[direction];

	printf("  %s ", directions[direction].label);
	print_rate(monitor->history[HISTORY - 1].rate[direction]);
	printf("  ");
	for (int i = 0; i < HISTORY; i++) {
		double rate = monitor->history[i].rate[direction];

		/* The lowest level is for silence alone. */
		printf("%s", levels[rate ? 1 + (int)(rate / peak * (ARRAY_SIZE(blocks) - 2)) : 0]);
	}
	printf("  peak ");
	print_rate(peak);
	printf("\n");
}

/* A rise stays on show for as long as the graph remembers it. */
static void print_rises(const struct monitor *monitor)
{
	bool quiet = true;

	json_object_object_foreach(monitor->counters, name, unused) {
		__u64 sum = 0;

		for (int i = 0; i < HISTORY; i++)
			sum += value_of(monitor->history[i].rises, name);
		if (!sum)
			continue;
		printf("  %-27s +%-7llu %s\n", name, sum, counter_meaning(name));
		quiet = false;
	}
	if (quiet)
		printf("  no errors or congestion\n");
}

static void print_monitor(const struct monitor *monitor, const struct options *options)
{
	printf("%s\n", monitor->device->name);
	if (monitor->error) {
		printf("  cannot read the counters: %s\n\n", strerror(monitor->error));
		return;
	}
	for (int i = 0; i < DIRECTIONS; i++)
		print_graph(monitor, i, options->unicode);
	print_rises(monitor);
	printf("\n");
}

static void print_json(const struct monitor *monitor)
{
	const struct sample *latest = &monitor->history[HISTORY - 1];
	struct json_object *line = json_object_new_object();

	json_object_object_add(line, "name", json_object_new_string(monitor->device->name));
	if (monitor->error) {
		json_object_object_add(line, "error",
				       json_object_new_string(strerror(monitor->error)));
	} else {
		for (int i = 0; i < DIRECTIONS; i++)
			json_object_object_add(line, directions[i].json_key,
					       json_object_new_uint64(latest->rate[i]));
		json_object_object_add(line, "rising", json_object_get(latest->rises));
		json_object_object_add(line, "counters", json_object_get(monitor->counters));
	}
	puts(json_object_to_json_string_ext(line, JSON_C_TO_STRING_PLAIN));
	json_object_put(line);
}

static void print_all(const struct monitor *monitors, size_t count, const struct options *options)
{
	if (!options->json && isatty(STDOUT_FILENO))
		printf(CLEAR_SCREEN);
	for (size_t i = 0; i < count; i++) {
		if (options->json)
			print_json(&monitors[i]);
		else
			print_monitor(&monitors[i], options);
	}
	flush_output();
}

void watch(const struct device *devices, size_t count, const struct options *options)
{
	struct timespec interval = { .tv_sec = options->interval };
	struct monitor *monitors = calloc(count, sizeof(*monitors));

	if (!monitors)
		err(EXIT_FAILURE, NULL);
	interval.tv_nsec = (options->interval - interval.tv_sec) * 1e9;

	for (size_t i = 0; i < count; i++) {
		monitors[i].device = &devices[i];
		take_sample(&monitors[i]);
	}
	for (unsigned long done = 0; !options->count || done < options->count; done++) {
		nanosleep(&interval, NULL);
		for (size_t i = 0; i < count; i++)
			take_sample(&monitors[i]);
		print_all(monitors, count, options);
	}
}
