// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Parsing what people type: numbers, choices, and rules such as "fail:opcode=0x500:nth=2". */

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "settings.h"

#define SEPARATORS	":, \t"

static const char command_actions[] = "none|fail|drop|lose|delay|repeat|garble|bad_index|short";
static const char frame_actions[] =
	"none|drop|corrupt|ecn|duplicate|reorder|fcs|congest|stall|storm";
static const char frame_kinds[] =
	"any|ethernet|roce|request|send|write|read|atomic|read_response|ack|mad|cnp";

bool refuse(struct xsc_model_error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(err->text, sizeof(err->text), format, args);
	va_end(args);
	return false;
}

char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isspace((u8)end[-1]))
		*--end = '\0';
	while (isspace((u8)*text))
		text++;
	return text;
}

bool parse_number(const char *text, u64 lowest, u64 highest, u64 *value,
		  struct xsc_model_error *err)
{
	unsigned long long number;
	char *end;

	errno = 0;
	number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (!isdigit((u8)*text) || *end || errno || number < lowest || number > highest)
		return refuse(err, "\"%s\" is not a number from %llu to %llu", text,
			      (unsigned long long)lowest, (unsigned long long)highest);
	*value = number;
	return true;
}

/* @choices is a list such as "off|on", and a choice's value is its position. */
bool parse_choice(const char *text, const char *choices, u64 *value, struct xsc_model_error *err)
{
	const char *choice = choices;

	for (u64 position = 0; *choice; position++) {
		size_t length = strcspn(choice, "|");

		if (length == strlen(text) && !strncasecmp(choice, text, length)) {
			*value = position;
			return true;
		}
		choice += length + !!choice[length];
	}
	return refuse(err, "\"%s\" is not one of %s", text, choices);
}

void print_choice(FILE *out, const char *choices, u64 value)
{
	while (value--)
		choices = strchr(choices, '|') + 1;
	fprintf(out, "%.*s", (int)strcspn(choices, "|"), choices);
}

bool parse_frame_kind(const char *text, u64 *kind, struct xsc_model_error *err)
{
	return parse_choice(text, frame_kinds, kind, err);
}

static bool parse_option(char *name, struct rule *rule, bool command, struct xsc_model_error *err)
{
	char *value = strchr(name, '=');

	if (!value)
		return refuse(err, "\"%s\" is not NAME=VALUE", name);
	*value++ = '\0';
	if (!strcmp(name, "nth"))
		return parse_number(value, 1, UINT32_MAX, &rule->nth, err);
	if (!strcmp(name, "count"))
		return parse_number(strcmp(value, "all") ? value : "0xffffffffffffffff", 1,
				    UINT64_MAX, &rule->count, err);
	if (!command && !strcmp(name, "kind"))
		return parse_frame_kind(value, &rule->kind, err);
	if (command && !strcmp(name, "opcode"))
		return parse_number(value, 0, UINT16_MAX, &rule->opcode, err);
	if (command && !strcmp(name, "status"))
		return parse_number(value, 1, UINT8_MAX, &rule->status, err);
	if (command && !strcmp(name, "ms"))
		return parse_number(value, 0, UINT32_MAX, &rule->delay_ms, err);
	return refuse(err, "\"%s\" is not one of nth|count|%s", name,
		      command ? "opcode|status|ms" : "kind");
}

static bool parse_rule(char *text, struct rule *rule, bool command, struct xsc_model_error *err)
{
	const char *actions = command ? command_actions : frame_actions;
	char *rest, *word = strtok_r(text, SEPARATORS, &rest);

	*rule = (struct rule) { .nth = 1, .count = 1, .status = 1 };
	if (!parse_choice(word ?: "", actions, &rule->action, err))
		return false;
	while ((word = strtok_r(NULL, SEPARATORS, &rest)))
		if (!parse_option(word, rule, command, err))
			return false;
	return true;
}

bool parse_command_rule(char *text, struct rule *rule, struct xsc_model_error *err)
{
	struct rule parsed;

	if (!parse_rule(text, &parsed, true, err))
		return false;
	if (parsed.action == FAULT_DELAY && !parsed.delay_ms)
		return refuse(err, "delay needs ms=MILLISECONDS");
	*rule = parsed;
	return true;
}

bool parse_frame_rule(char *text, struct rule *rule, bool sending, struct xsc_model_error *err)
{
	struct rule parsed;

	if (!parse_rule(text, &parsed, false, err))
		return false;
	if (sending ? parsed.action >= FRAME_FCS :
		      parsed.action == FRAME_DUPLICATE || parsed.action == FRAME_REORDER)
		return refuse(err, "that happens only to frames that are %s",
			      sending ? "received" : "sent");
	*rule = parsed;
	return true;
}

static void print_range(FILE *out, const struct rule *rule)
{
	fprintf(out, ":nth=%llu:count=%llu", (unsigned long long)rule->nth,
		(unsigned long long)rule->count);
}

void print_command_rule(FILE *out, const struct rule *rule)
{
	print_choice(out, command_actions, rule->action);
	if (!rule->action)
		return;
	fprintf(out, ":opcode=%#x:status=%#x:ms=%u", (u32)rule->opcode, (u32)rule->status,
		(u32)rule->delay_ms);
	print_range(out, rule);
}

void print_frame_rule(FILE *out, const struct rule *rule)
{
	print_choice(out, frame_actions, rule->action);
	if (!rule->action)
		return;
	fputs(":kind=", out);
	print_choice(out, frame_kinds, rule->kind);
	print_range(out, rule);
}

/* For one more command or frame that matches: the action if it is to be hit, otherwise 0. */
unsigned int rule_apply(struct rule *rule)
{
	if (!rule->action || ++rule->seen < rule->nth || rule->hits == rule->count)
		return 0;
	rule->hits++;
	return rule->action;
}
