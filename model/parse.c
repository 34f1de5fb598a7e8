// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Numbers and choices, as people type them. */

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "settings.h"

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

bool parse_preset(char *text, u64 highest, u64 *value, struct xsc_model_error *err)
{
	const char *start = trim(text);
	bool add = *start == '+';
	u64 number;

	if (!parse_number(start + add, 0, highest, &number, err))
		return false;
	*value = add ? *value + number : number;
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

bool parse_hex(const char *text, u8 *bytes, u32 *length, struct xsc_model_error *err)
{
	u32 room = *length;

	for (*length = 0; *text; text += 2, text += strspn(text, " :\t\n")) {
		if (!isxdigit((u8)text[0]) || !isxdigit((u8)text[1]) || *length == room)
			return refuse(err, "give up to %u bytes as pairs of hex digits", room);
		bytes[(*length)++] = strtoul((char []) { text[0], text[1], '\0' }, NULL, 16);
	}
	return true;
}

void print_hex(FILE *out, const u8 *bytes, u32 length)
{
	for (u32 i = 0; i < length; i++)
		fprintf(out, "%02x", bytes[i]);
}

void print_mac(FILE *out, const u8 *mac)
{
	fprintf(out, "%02x:%02x:%02x:%02x:%02x:%02x", mac[0], mac[1], mac[2], mac[3], mac[4],
		mac[5]);
}
