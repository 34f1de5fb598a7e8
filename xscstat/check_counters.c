// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* --check: counters that are stale, and errors that are rising. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "rdma.h"

#define STALE	"stats_query_errors"

struct json_object *read_all_counters(const struct exam *exam)
{
	struct json_object *counters = read_counters(exam->device->name);

	if (counters && !exam->netdev_error)
		add_ethtool_counters(&exam->netdev, counters);
	return counters;
}

/* Reports it if the two readings may be one snapshot, in which nothing can rise. */
static void check_lifespan(struct exam *exam, double interval)
{
	char text[TEXT_SIZE];
	double lifespan;

	read_attribute(exam->device->name, "ports/1/hw_counters/lifespan", text);
	lifespan = atof(text) / 1000;
	if (lifespan >= interval)
		report(exam, UNCHECKED, ADVISE(phrase("use --interval %d", (int)lifespan + 1)),
		       "the counters may be stale for %g s, which is their lifespan", lifespan);
}

static void report_rises(struct exam *exam, struct json_object *counters)
{
	json_object_object_foreach(counters, name, unused) {
		const struct meaning *meaning = counter_meaning(name);
		__u64 rise = rise_of(exam->first_reading, counters, name);

		if (rise && meaning && meaning->cure && strcmp(name, STALE))
			report(exam, FAULT, ADVISE(meaning->cure), "%s rose by %llu: %s", name,
			       rise, meaning->meaning);
	}
}

void check_counters(struct exam *exam, double interval)
{
	struct json_object *counters = read_all_counters(exam);

	exam->subject = "counters";
	if (!counters || !exam->first_reading) {
		report_unread(exam, "the counters", counters ? ENODEV : errno);
		json_object_put(counters);
		return;
	}

	exam->firmware_is_ill = rise_of(exam->first_reading, counters, STALE);
	if (exam->firmware_is_ill)
		report(exam, FAULT, reload_cure(exam),
		       "they are stale, because firmware fails or is slow to give them");
	else
		check_lifespan(exam, interval);

	exam->subject = "errors";
	if (!has_counter(counters, "out_of_sequence"))
		report_unread(exam, "the RDMA counters", EOPNOTSUPP);
	if (!has_counter(counters, "rx_fcs_errors") && !exam->device->is_vf)
		report_unread(exam, "the Ethernet counters", EOPNOTSUPP);
	report_rises(exam, counters);
	json_object_put(counters);
}
