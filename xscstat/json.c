// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Building JSON. A reading of counters is also a JSON object, of names and totals. */
#include "xscstat.h"

/* What is not known is null. */
void add_text(struct json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, text && *text ? json_object_new_string(text) : NULL);
}

void add_count(struct json_object *object, const char *key, __u64 count)
{
	json_object_object_add(object, key, json_object_new_uint64(count));
}

void add_flag(struct json_object *object, const char *key, bool flag)
{
	json_object_object_add(object, key, json_object_new_boolean(flag));
}

struct json_object *add_object(struct json_object *parent, const char *key)
{
	struct json_object *object = json_object_new_object();

	json_object_object_add(parent, key, object);
	return object;
}

struct json_object *add_array(struct json_object *parent, const char *key)
{
	struct json_object *array = json_object_new_array();

	json_object_object_add(parent, key, array);
	return array;
}

struct json_object *append_object(struct json_object *array)
{
	struct json_object *object = json_object_new_object();

	json_object_array_add(array, object);
	return object;
}

static void print_and_free(struct json_object *object, int style)
{
	puts(json_object_to_json_string_ext(object, style | JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(object);
}

/* These two free the object. */
void print_json_line(struct json_object *object)
{
	print_and_free(object, JSON_C_TO_STRING_PLAIN);
}

void print_json_document(struct json_object *object)
{
	print_and_free(object, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED);
}

bool has_counter(struct json_object *counters, const char *name)
{
	return json_object_object_get(counters, name);
}

__u64 value_of(struct json_object *counters, const char *name)
{
	return json_object_get_uint64(json_object_object_get(counters, name));
}

/* A counter that has just been enabled has not risen. One that fell was rebound. */
__u64 rise_of(struct json_object *before, struct json_object *after, const char *name)
{
	if (!has_counter(before, name) || value_of(after, name) < value_of(before, name))
		return 0;
	return value_of(after, name) - value_of(before, name);
}
