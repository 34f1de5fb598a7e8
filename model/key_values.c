// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* How each kind of key is set and read. */

#include "command.h"
#include "keys.h"
#include "queues.h"

#define LIST_SEPARATORS	"+, \t"

static u64 *number_of(struct xsc_model *fn, const struct model_key *key)
{
	return key_value(fn, key);
}

bool set_number(struct xsc_model *fn, const struct model_key *key, char *text,
		struct xsc_model_error *err)
{
	return parse_number(text, key->lowest, key->highest, number_of(fn, key), err);
}

void get_number(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	fprintf(out, "%llu", (unsigned long long)*number_of(fn, key));
}

bool set_choice(struct xsc_model *fn, const struct model_key *key, char *text,
		struct xsc_model_error *err)
{
	return parse_choice(text, key->choices, number_of(fn, key), err);
}

void get_choice(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	print_choice(out, key->choices, *number_of(fn, key));
}

bool set_listed(struct xsc_model *fn, const struct model_key *key, char *text,
		struct xsc_model_error *err)
{
	char *next = (char *)key->choices;
	u64 value;

	if (parse_number(text, 0, UINT64_MAX, &value, err)) {
		do {
			if (strtoull(next, &next, 0) == value) {
				*number_of(fn, key) = value;
				return true;
			}
		} while (*next++);
	}
	return refuse(err, "\"%s\" is not one of %s", text, key->choices);
}

bool set_fraction(struct xsc_model *fn, const struct model_key *key, char *text,
		  struct xsc_model_error *err)
{
	char *end;
	double value = strtod(text, &end);

	if (end != text && !strcmp(end, "%"))
		value /= 100;
	else if (end == text || *end)
		value = -1;
	if (!(value >= 0 && value <= 1))
		return refuse(err, "\"%s\" is not a fraction from 0 to 1, or a percentage", text);
	*number_of(fn, key) = value * FRACTION_ONE + 0.5;
	return true;
}

void get_fraction(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	fprintf(out, "%g", (double)*number_of(fn, key) / FRACTION_ONE);
}

bool set_command_rule(struct xsc_model *fn, const struct model_key *key, char *text,
		      struct xsc_model_error *err)
{
	return parse_command_rule(text, key_value(fn, key), err);
}

void get_command_rule(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	print_command_rule(out, key_value(fn, key));
}

bool set_frame_rule(struct xsc_model *fn, const struct model_key *key, char *text,
		    struct xsc_model_error *err)
{
	struct rule *rule = key_value(fn, key);

	return parse_frame_rule(text, rule, rule == &fn->set->tx_fault, err);
}

void get_frame_rule(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	print_frame_rule(out, key_value(fn, key));
}

/* The first item of a list that may be "none". strtok_r() gives the others. */
static char *first_item(char *text, char **rest)
{
	return strcmp(text, "none") ? strtok_r(text, LIST_SEPARATORS, rest) : NULL;
}

bool set_opcodes(struct xsc_model *fn, const struct model_key *key, char *text,
		 struct xsc_model_error *err)
{
	struct opcode_list list = {};
	char *rest;
	u64 opcode;

	for (char *item = first_item(text, &rest); item;
	     item = strtok_r(NULL, LIST_SEPARATORS, &rest)) {
		if (list.count == ARRAY_SIZE(list.opcodes))
			return refuse(err, "there are more than %u opcodes", list.count);
		if (!parse_number(item, 0, UINT16_MAX, &opcode, err))
			return false;
		list.opcodes[list.count++] = opcode;
	}
	fn->set->unsupported = list;
	return true;
}

void get_opcodes(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	const struct opcode_list *list = &fn->set->unsupported;

	fputs(list->count ? "" : "none", out);
	for (u32 i = 0; i < list->count; i++)
		fprintf(out, "%s%#x", i ? "+" : "", list->opcodes[i]);
}

bool set_patches(struct xsc_model *fn, const struct model_key *key, char *text,
		 struct xsc_model_error *err)
{
	struct capability_patches patches = {};
	char *rest;

	for (char *item = first_item(text, &rest); item;
	     item = strtok_r(NULL, LIST_SEPARATORS, &rest)) {
		char *offset = strsep(&item, ":"), *size = strsep(&item, ":");
		struct capability_patch *patch = &patches.fields[patches.count];

		if (patches.count++ == ARRAY_SIZE(patches.fields) || !item)
			return refuse(err, "give up to 8 of OFFSET:SIZE:VALUE");
		if (!parse_number(offset, 1, 519, &patch->offset, err) ||
		    !parse_number(size, 1, 8, &patch->size, err) ||
		    !parse_number(item, 0, UINT64_MAX >> (64 - 8 * patch->size), &patch->value,
				  err))
			return false;
	}
	fn->set->cap_patch = patches;
	return true;
}

void get_patches(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	const struct capability_patches *patches = &fn->set->cap_patch;

	fputs(patches->count ? "" : "none", out);
	for (u32 i = 0; i < patches->count; i++)
		fprintf(out, "%s%u:%u:%#llx", i ? "+" : "", (u32)patches->fields[i].offset,
			(u32)patches->fields[i].size, (unsigned long long)patches->fields[i].value);
}

bool set_counter(struct xsc_model *fn, const struct model_key *key, char *text,
		 struct xsc_model_error *err)
{
	char *name = trim(strsep(&text, ":="));
	u64 *value = counter_named(fn, name);

	if (!text)
		return refuse(err, "give NAME:VALUE or NAME:+RISE");
	if (!value)
		return refuse(err, "there is no counter \"%s\"", name);
	return parse_preset(text, UINT64_MAX, value, err);
}

bool set_counter_fill(struct xsc_model *fn, const struct model_key *key, char *text,
		      struct xsc_model_error *err)
{
	u64 base;

	/* With a value of its own in each counter, a wrong offset shows. */
	if (!strcmp(text, "zero"))
		counters_fill(fn, 0, 0);
	else if (parse_number(text, 0, UINT64_MAX, &base, err))
		counters_fill(fn, base, 0x0102030405);
	else
		return false;
	return true;
}

bool set_seed(struct xsc_model *fn, const struct model_key *key, char *text,
	      struct xsc_model_error *err)
{
	return parse_number(text, 0, UINT64_MAX, &fn->port->random, err);
}

bool set_capture(struct xsc_model *fn, const struct model_key *key, char *text,
		 struct xsc_model_error *err)
{
	struct capture *capture = &fn->port->capture;
	bool on = strcmp(text, "none");

	if (on && !parse_frame_kind(text, &capture->kind, err))
		return false;
	capture->on = on;
	capture->count = 0;
	return true;
}

void get_captured(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	const struct capture *capture = &fn->port->capture;

	for (u32 i = 0; i < capture->count; i++) {
		fputs(i ? "\n" : "", out);
		print_hex(out, capture->frames[i].head, capture->frames[i].length);
	}
}

bool inject_frame(struct xsc_model *fn, const struct model_key *key, char *text,
		  struct xsc_model_error *err)
{
	u8 frame[FRAME_MAX];
	u32 length = sizeof(frame);

	if (!parse_hex(text, frame, &length, err))
		return false;
	if (length < ETH_HEADER)
		return refuse(err, "a frame has at least %u bytes", ETH_HEADER);
	port_enqueue(fn->port, NULL, frame, length, false);
	return true;
}

bool raise_event(struct xsc_model *fn, const struct model_key *key, char *text,
		 struct xsc_model_error *err)
{
	u64 events;

	if (!parse_number(text, 0, UINT8_MAX, &events, err))
		return false;
	firmware_event(fn, events);
	return true;
}

bool raise_aer(struct xsc_model *fn, const struct model_key *key, char *text,
	       struct xsc_model_error *err)
{
	u64 severity;

	if (!parse_choice(text, "correctable|nonfatal|fatal", &severity, err))
		return false;
	fn->host->pcie_error(fn->ctx, severity);
	return true;
}

void get_carrier(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	fputs(fn->port->link_up ? "up" : "down", out);
}

void get_counters(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	counters_print(fn, out);
}

void get_objects(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	fprintf(out, "%u", objects_live(fn));
}

void get_object_counts(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	objects_print(fn, out);
}

void get_loopback_qps(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	qp_print_loopbacks(fn, out);
}

void get_command_counts(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	firmware_print_counts(fn, out);
}

void get_recent_commands(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	const struct probes *probes = &fn->probes;
	u64 first = probes->fetched - min(probes->fetched, COMMAND_SLOTS);

	for (u64 i = first; i < probes->fetched; i++)
		fprintf(out, "%s%#x", i > first ? " " : "",
			probes->recent_opcodes[i % COMMAND_SLOTS]);
}

void get_last_complaint(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	fputs(fn->probes.last_complaint, out);
}
