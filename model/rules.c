// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Rules that aim a fault at commands or frames, such as "fail:opcode=0x500:nth=2". */

#include <string.h>

#include "settings.h"

#define SEPARATORS	":, \t"

static const char command_actions[] =
	"none|fail|drop|lose|delay|repeat|garble|bad_index|short|reissue";
static const char frame_actions[] =
	"none|drop|corrupt|ecn|duplicate|reorder|fcs|congest|stall|storm";
static const char frame_kinds[] =
	"any|ethernet|roce|request|send|write|read|atomic|read_response|ack|mad|cnp";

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
