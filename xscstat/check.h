/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the parts of --check share. */
#ifndef XSCSTAT_CHECK_H
#define XSCSTAT_CHECK_H

#include "netdev.h"

/* From the best to the worst. A note leaves a device healthy. */
enum verdict { HEALTHY, NOTE, UNCHECKED, FAULT };

struct exam {
	const struct device *device;
	const char *subject;		/* of the check under way */
	enum verdict verdict;		/* the worst so far */
	struct json_object *findings;	/* NULL if they are printed as they come */

	struct json_object *first_reading;
	struct netdev netdev;
	int netdev_error;
	bool firmware_is_ill;		/* so a question to it would only wait */
};

/* A command that can be pasted into root's shell, and advice in words. Either may be NULL. */
struct cure {
	const char *command;
	const char *advice;
};

#define RUN(command, advice)	((struct cure){ command, advice })
#define ADVISE(advice)		RUN(NULL, advice)
#define NO_CURE			RUN(NULL, NULL)

#define READ_KERNEL_LOG	"if that does not help, read the kernel log"

/* One line of the report */
void report(struct exam *exam, enum verdict verdict, struct cure cure, const char *pattern, ...)
	__attribute__((format(printf, 4, 5)));

/* Reports that @what could not be read, because of @error. */
void report_unread(struct exam *exam, const char *what, int error);

/* Each of these reports the check as unmade if it returns false. */
bool can_reach_netdev(struct exam *exam);
bool can_ask_firmware(struct exam *exam);

/* These give text that lasts until the next finding has been reported. */
const char *phrase(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
const char *shell_word(const char *text);
const char *beside_netdev(const struct exam *exam, const char *command);
const char *devlink_name(const struct exam *exam);
struct cure reload_cure(const struct exam *exam);

/* check_card.c */
void check_driver(struct exam *exam);
bool check_health(struct exam *exam);	/* true if the card has failed */
void check_temperature(struct exam *exam);
void check_qp1(struct exam *exam);
void check_pcie(struct exam *exam);
void check_resources(struct exam *exam);
void check_congestion_control(struct exam *exam);

/* check_port.c */
void check_link(struct exam *exam);
void check_address(struct exam *exam);
void check_mtu(struct exam *exam);

/* check_lossless.c */
void check_lossless(struct exam *exam);

/* check_counters.c: compares two readings, @interval seconds apart */
struct json_object *read_all_counters(const struct exam *exam);
void check_counters(struct exam *exam, double interval);

#endif
