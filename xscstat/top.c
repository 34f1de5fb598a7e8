// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* --top: throughput by process, as a table or as JSON. */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "screen.h"
#include "senders.h"

#define NOT_SUPPORTED	"not supported: firmware does not count each QP's bytes"

#define USER_WIDTH	8
#define COMMAND_WIDTH	15
#define PEERS_WIDTH	26

/* Beyond this a command is too long to show, and the table says how to run it. */
#define LONGEST_COMMAND	(2 * COLUMNS)
#define LONGEST_PROMPT	strlen("  To bind new QPs, as root: ")

static double rate_of(const struct usage *usage, __u64 bytes)
{
	return usage->seconds ? bytes * 8.0 / usage->seconds : 0;
}

static const char *describe_error(int error)
{
	return error == EOPNOTSUPP ? NOT_SUPPORTED : strerror(error);
}

/* The peer of the busiest QP, and how many others there are */
static void print_peers(FILE *frame, const struct qp_share *shares, size_t count)
{
	struct json_object *peers = json_object_new_object();
	const char *first = NULL;
	char others[TEXT_SIZE] = "";

	for (size_t i = 0; shares && i < count; i++) {
		const char *peer = shares[i].qp->is_ud ? "(datagrams)" : shares[i].qp->peer;

		if (*peer)
			add_flag(peers, peer, true);
		if (*peer && !first)
			first = peer;
	}
	if (json_object_object_length(peers) > 1)
		snprintf(others, sizeof(others), " +%d", json_object_object_length(peers) - 1);
	if (first && strlen(first) + strlen(others) > PEERS_WIDTH)
		print_cell(frame, first, PEERS_WIDTH - strlen(others));
	else
		fputs(first ?: "-", frame);
	fprintf(frame, "%s\n", others);
	json_object_put(peers);
}

static void print_row(FILE *frame, const struct process *owner, double rate,
		      const struct qp_share *shares, size_t count)
{
	if (owner->pid)
		fprintf(frame, "%8u ", owner->pid);
	else
		fprintf(frame, "%8s ", "-");
	print_cell(frame, *owner->user ? owner->user : "-", USER_WIDTH);
	fputc(' ', frame);
	print_cell(frame, *owner->command ? owner->command : "?", COMMAND_WIDTH);
	fputc(' ', frame);
	print_rate(frame, rate);
	fprintf(frame, " %6zu  ", count);
	print_peers(frame, shares, count);
}

static struct process owner_of(const struct qp_share *share)
{
	struct process owner = share->owner;

	if (*share->qp->module)
		snprintf(owner.command, TEXT_SIZE, "[%.*s]", TEXT_SIZE - 3, share->qp->module);
	return owner;
}

static char *command_to_show(const struct usage *usage)
{
	char *command = usage->error ? NULL : binding_command(usage);

	if (!command || strlen(command) <= LONGEST_COMMAND)
		return command;
	free(command);
	return format("xscstat --top --json -c 1 %s | jq -r .unbound.command | sh",
		      usage->device->name);
}

static bool has_unbound_row(const struct usage *usage)
{
	return usage->unbound || usage->unbound_count;
}

static void print_senders(FILE *frame, const struct usage *usage, size_t most)
{
	size_t shown = usage->sender_count > most ? most - 1 : usage->sender_count;
	struct process rest = {};
	size_t rest_qps = 0;
	__u64 rest_bytes = 0;

	for (size_t i = 0; i < usage->sender_count; i++) {
		const struct sender *sender = &usage->senders[i];
		struct process owner = owner_of(sender->shares);

		if (i < shown) {
			print_row(frame, &owner, rate_of(usage, sender->bytes), sender->shares,
				  sender->count);
		} else {
			rest_bytes += sender->bytes;
			rest_qps += sender->count;
		}
	}
	if (shown == usage->sender_count)
		return;
	snprintf(rest.command, TEXT_SIZE, "(%zu more)", usage->sender_count - shown);
	print_row(frame, &rest, rate_of(usage, rest_bytes), NULL, rest_qps);
}

static void print_usage(FILE *frame, const struct usage *usage, size_t most_senders)
{
	char *command = command_to_show(usage);

	print_cell(frame, usage->device->name, 2 * USER_WIDTH + 1);
	if (usage->error) {
		fprintf(frame, " %s\n", describe_error(usage->error));
		return;
	}
	fprintf(frame, " %-*s ", COMMAND_WIDTH, "(all)");
	print_rate(frame, rate_of(usage, usage->sent));
	fprintf(frame, " %6zu  received ", usage->bound_count + usage->unbound_count);
	print_rate(frame, rate_of(usage, usage->received));
	fprintf(frame, "%s\n", usage->stale ? " stale" : usage->late ? " late" : "");

	print_senders(frame, usage, most_senders);
	if (usage->ended)
		print_row(frame, &(struct process){ .command = "(ended)" },
			  rate_of(usage, usage->ended), NULL, 0);
	if (has_unbound_row(usage))
		print_row(frame, &(struct process){ .command = "(not bound)" },
			  rate_of(usage, usage->unbound), usage->shares + usage->bound_count,
			  usage->unbound_count);
	if (command)
		fprintf(frame, "  To bind %s, as root: %s\n",
			usage->unbound_count ? "them" : "new QPs", command);
	free(command);
}

static size_t table_height(const struct usage *usages, size_t count, size_t most_senders)
{
	size_t height = 1;

	for (const struct usage *usage = usages; usage < usages + count; usage++) {
		char *command = command_to_show(usage);

		height += 1 + !!usage->ended + has_unbound_row(usage);
		height += usage->sender_count < most_senders ? usage->sender_count : most_senders;
		if (command)
			height += 1 + (LONGEST_PROMPT + strlen(command)) / COLUMNS;
		free(command);
	}
	return height;
}

static void print_table(const struct usage *usages, size_t count)
{
	size_t most_senders = is_terminal() ? frame_rows() : SIZE_MAX;
	FILE *frame = begin_frame();

	while (is_terminal() && most_senders > 2 &&
	       table_height(usages, count, most_senders) > frame_rows())
		most_senders--;
	fprintf(frame, "%8s %-*s %-*s %11s %6s  %s\n", "PID", USER_WIDTH, "USER", COMMAND_WIDTH,
		"COMMAND", "SENT", "QPS", "PEERS");
	for (size_t i = 0; i < count; i++)
		print_usage(frame, &usages[i], most_senders);
	end_frame(frame);
}

static void add_traffic(struct json_object *object, const struct usage *usage, __u64 bytes)
{
	add_count(object, "bytes", bytes);
	add_count(object, "bits_per_second", rate_of(usage, bytes));
}

static void add_owner(struct json_object *object, const struct qp_share *share)
{
	struct process owner = owner_of(share);

	json_object_object_add(object, "pid", owner.pid ? json_object_new_uint64(owner.pid) : NULL);
	add_text(object, "command", owner.command);
	add_text(object, "user", owner.user);
}

static struct json_object *append_qp(struct json_object *list, const struct qp *qp)
{
	struct json_object *object = append_object(list);

	add_count(object, "lqpn", qp->number);
	add_text(object, "type", qp->is_ud ? "UD" : "RC");
	add_text(object, "peer", qp->peer);
	json_object_object_add(object, "rqpn",
			       *qp->peer ? json_object_new_uint64(qp->peer_number) : NULL);
	return object;
}

static void add_senders(struct json_object *list, const struct usage *usage)
{
	for (size_t i = 0; i < usage->sender_count; i++) {
		const struct sender *sender = &usage->senders[i];
		struct json_object *object = append_object(list), *qps;

		add_owner(object, sender->shares);
		add_traffic(object, usage, sender->bytes);
		qps = add_array(object, "qps");
		for (size_t j = 0; j < sender->count; j++)
			add_traffic(append_qp(qps, sender->shares[j].qp), usage,
				    sender->shares[j].bytes);
	}
}

static void add_unbound(struct json_object *object, const struct usage *usage)
{
	const struct qp_share *shares = usage->shares + usage->bound_count;
	char *command = binding_command(usage);
	struct json_object *qps;

	add_traffic(object, usage, usage->unbound);
	qps = add_array(object, "qps");
	for (size_t i = 0; i < usage->unbound_count; i++)
		add_owner(append_qp(qps, shares[i].qp), &shares[i]);
	add_text(object, "command", command);
	free(command);
}

static void print_usage_as_json(const struct usage *usage)
{
	struct json_object *line = json_object_new_object();

	add_text(line, "name", usage->device->name);
	if (usage->error) {
		add_text(line, "error", describe_error(usage->error));
	} else {
		add_traffic(add_object(line, "sent"), usage, usage->sent);
		add_traffic(add_object(line, "received"), usage, usage->received);
		add_senders(add_array(line, "processes"), usage);
		add_traffic(add_object(line, "ended"), usage, usage->ended);
		add_unbound(add_object(line, "unbound"), usage);
		add_flag(line, "late", usage->late);
		add_flag(line, "stale", usage->stale);
	}
	print_json_line(line);
}

int show_top(const struct device *devices, size_t count, const struct options *options)
{
	struct usage *usages = allocate(count * sizeof(*usages));
	bool supported = false;

	for (size_t i = 0; i < count; i++) {
		usages[i].device = &devices[i];
		measure_usage(&usages[i]);
		supported |= usages[i].error != EOPNOTSUPP;
	}
	if (!supported)
		errx(EXIT_FAILURE, "--top is " NOT_SUPPORTED);

	for (unsigned long done = 0; !options->count || done < options->count; done++) {
		sleep_for(options->interval);
		for (size_t i = 0; i < count; i++) {
			measure_usage(&usages[i]);
			if (options->json)
				print_usage_as_json(&usages[i]);
		}
		if (!options->json)
			print_table(usages, count);
		flush_output();
	}
	return EXIT_SUCCESS;
}
