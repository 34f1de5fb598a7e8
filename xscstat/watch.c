// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Live throughput, and the error and congestion counters that are rising. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "rdma.h"
#include "screen.h"

#define HISTORY		40

/* Of a device that has one line for both directions */
#define SHORT_GRAPH	14
#define NAME_WIDTH	16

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

static void compare(struct sample *sample, const struct monitor *monitor,
		    struct json_object *counters, double seconds)
{
	for (int i = 0; i < DIRECTIONS; i++) {
		const char *name = monitor->device->is_vf ? directions[i].function_bytes :
							    directions[i].port_bytes;

		sample->rate[i] = rise_of(monitor->counters, counters, name) * 8.0 / seconds;
	}
	json_object_object_foreach(counters, name, unused) {
		__u64 amount = rise_of(monitor->counters, counters, name);

		if (amount && counter_meaning(name))
			add_count(sample->rises, name, amount);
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

static double peak_of(const struct monitor *monitor, int direction, int samples)
{
	double peak = 0;

	for (int i = HISTORY - samples; i < HISTORY; i++)
		if (monitor->history[i].rate[direction] > peak)
			peak = monitor->history[i].rate[direction];
	return peak;
}

static void print_graph(FILE *frame, const struct monitor *monitor, int direction, int samples,
			bool unicode)
{
	static const char *const blocks[] = { "▁", "▂", "▃", "▄",
					      "▅", "▆", "▇", "█" };
	static const char *const ascii[] = { "_", ".", ":", "-", "=", "+", "*", "#" };
	const char *const *levels = unicode ? blocks : ascii;
	double peak = peak_of(monitor, direction, samples);

	fprintf(frame, "  %s ", directions[direction].label);
	print_rate(frame, monitor->history[HISTORY - 1].rate[direction]);
	fputs(samples == HISTORY ? "  " : " ", frame);
	for (int i = HISTORY - samples; i < HISTORY; i++) {
		double rate = monitor->history[i].rate[direction];

		/* The lowest level is for silence alone. */
		fputs(levels[rate ? 1 + (int)(rate / peak * (ARRAY_SIZE(blocks) - 2)) : 0], frame);
	}
}

/* A rise stays on show for as long as the graph remembers it. Errors come before congestion. */
static struct json_object *recent_rises(const struct monitor *monitor)
{
	struct json_object *rises = json_object_new_object();

	for (int errors = 1; errors >= 0 && !monitor->error; errors--) {
		json_object_object_foreach(monitor->counters, name, unused) {
			__u64 sum = 0;

			for (int i = 0; i < HISTORY; i++)
				sum += value_of(monitor->history[i].rises, name);
			if (sum && !!counter_meaning(name)->cure == errors)
				add_count(rises, name, sum);
		}
	}
	return rises;
}

/* Lines for the rises, or for saying that there are none */
static size_t rise_lines(const struct monitor *monitor)
{
	struct json_object *rises = recent_rises(monitor);
	size_t lines = json_object_object_length(rises) ?: 1;

	json_object_put(rises);
	return lines;
}

static void print_rise(FILE *frame, const char *name, __u64 amount)
{
	const char *unit = " kMGTPE";
	char text[TEXT_SIZE];

	for (; amount >= 100000; unit++)
		amount /= 1000;
	snprintf(text, sizeof(text), "%llu%c", amount, *unit);
	fprintf(frame, "  %-28s +%-6s %s\n", name, text, counter_meaning(name)->meaning);
}

/* The rises that get no line of their own share the last one. */
static void print_rises(FILE *frame, const struct monitor *monitor, size_t lines)
{
	struct json_object *rises = recent_rises(monitor);
	size_t count = json_object_object_length(rises), shown = 0;
	int room = COLUMNS - strlen(" and 99 more");

	if (monitor->error)
		fprintf(frame, "  cannot read the counters: %s\n", strerror(monitor->error));
	else if (!count)
		fprintf(frame, "  no errors or congestion\n");

	json_object_object_foreach(rises, name, amount) {
		if (count <= lines || shown + 1 < lines) {
			print_rise(frame, name, json_object_get_uint64(amount));
		} else if (shown + 1 == lines) {
			room -= fprintf(frame, "  %srising: %s", shown ? "also " : "", name);
		} else if ((int)strlen(name) + 2 <= room) {
			room -= fprintf(frame, ", %s", name);
		} else {
			fprintf(frame, " and %zu more", count - shown);
			break;
		}
		shown++;
	}
	if (count > lines)
		fprintf(frame, "\n");
	json_object_put(rises);
}

static void print_in_full(FILE *frame, const struct monitor *monitor, bool unicode)
{
	fprintf(frame, "%s\n", monitor->device->name);
	for (int i = 0; i < DIRECTIONS && !monitor->error; i++) {
		print_graph(frame, monitor, i, HISTORY, unicode);
		fprintf(frame, "  peak ");
		print_rate(frame, peak_of(monitor, i, HISTORY));
		fprintf(frame, "\n");
	}
	print_rises(frame, monitor, SIZE_MAX);
}

static void print_in_brief(FILE *frame, const struct monitor *monitor, size_t lines, bool unicode)
{
	print_cell(frame, monitor->device->name, NAME_WIDTH);
	for (int i = 0; i < DIRECTIONS && !monitor->error; i++)
		print_graph(frame, monitor, i, SHORT_GRAPH, unicode);
	fprintf(frame, "\n");
	print_rises(frame, monitor, lines);
}

/* The height of a frame in which each device has @fixed lines, and at most @most for its rises */
static size_t frame_height(const struct monitor *monitors, size_t count, size_t fixed, size_t most)
{
	size_t height = 0;

	for (size_t i = 0; i < count; i++) {
		size_t lines = rise_lines(&monitors[i]);

		height += fixed + (lines < most ? lines : most);
	}
	return height;
}

static void print_frame(const struct monitor *monitors, size_t count, bool unicode)
{
	size_t rows = frame_rows(), lines = rows;
	bool in_full = frame_height(monitors, count, 2 + DIRECTIONS, SIZE_MAX) - 1 <= rows;
	FILE *frame = begin_frame();

	while (lines > 1 && frame_height(monitors, count, 1, lines) > rows)
		lines--;
	for (size_t i = 0; i < count; i++) {
		if (in_full && i)
			fprintf(frame, "\n");
		if (in_full)
			print_in_full(frame, &monitors[i], unicode);
		else
			print_in_brief(frame, &monitors[i], lines, unicode);
	}
	end_frame(frame);
}

static void print_sample(const struct monitor *monitor)
{
	const struct sample *latest = &monitor->history[HISTORY - 1];
	struct json_object *line = json_object_new_object();

	add_text(line, "name", monitor->device->name);
	if (monitor->error) {
		add_text(line, "error", strerror(monitor->error));
	} else {
		for (int i = 0; i < DIRECTIONS; i++)
			add_count(line, directions[i].json_key, latest->rate[i]);
		add_standard_counters(monitor->device->name, monitor->counters);
		json_object_object_add(line, "rising", json_object_get(latest->rises));
		json_object_object_add(line, "counters", json_object_get(monitor->counters));
	}
	print_json_line(line);
}

int watch(const struct device *devices, size_t count, const struct options *options)
{
	struct monitor *monitors = allocate(count * sizeof(*monitors));

	for (size_t i = 0; i < count; i++) {
		monitors[i].device = &devices[i];
		take_sample(&monitors[i]);
	}
	for (unsigned long done = 0; !options->count || done < options->count; done++) {
		sleep_for(options->interval);
		for (size_t i = 0; i < count; i++) {
			take_sample(&monitors[i]);
			if (options->json)
				print_sample(&monitors[i]);
		}
		if (!options->json)
			print_frame(monitors, count, options->unicode);
		flush_output();
	}
	return EXIT_SUCCESS;
}
