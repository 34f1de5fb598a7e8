/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One row of the table of keys. */
#ifndef MODEL_KEYS_H
#define MODEL_KEYS_H

#include "card.h"

enum key_time {
	ANY_TIME,
	/* It changes what a driver has been told, so the port must have no object. */
	WHEN_IDLE,
	BEFORE_POWER_ON,
	WHEN_POWERED,
	READ_ONLY,
};

struct model_key;

typedef bool key_setter(struct xsc_model *fn, const struct model_key *key, char *text,
			struct xsc_model_error *err);
typedef void key_getter(struct xsc_model *fn, const struct model_key *key, FILE *out);

struct model_key {
	const char *name;
	enum key_time time;
	const char *initial;
	key_setter *set;
	key_getter *get;

	/* Where the value is: in the function's probes, or else in the port's settings. */
	bool per_function;
	size_t offset;
	const char *choices;
	u64 lowest, highest;
	void (*changed)(struct xsc_model *fn);
};

static inline void *key_value(struct xsc_model *fn, const struct model_key *key)
{
	return (key->per_function ? (u8 *)&fn->probes : (u8 *)fn->set) + key->offset;
}

/* key_values.c */
key_setter set_number, set_choice, set_listed, set_fraction, set_command_rule, set_frame_rule;
key_setter set_opcodes, set_patches, set_counter, set_counter_fill, set_seed, set_capture;
key_setter inject_frame, raise_event, raise_aer;
key_getter get_number, get_choice, get_fraction, get_command_rule, get_frame_rule, get_opcodes;
key_getter get_patches, get_counters, get_objects, get_object_counts, get_command_counts;
key_getter get_recent_commands, get_last_complaint, get_captured, get_carrier, get_loopback_qps;

/* addresses.c */
key_getter get_filters;

/* dcqcn.c */
key_getter get_congestion;
void notification_point_changed(struct xsc_model *fn);
void reaction_point_changed(struct xsc_model *fn);

/* nic.c */
key_getter get_rss;

/* qos.c */
key_getter get_port_settings;

/* vf.c */
key_getter get_vf_settings;

/* qp_bytes.c */
key_setter set_qp_bytes;
key_getter get_qp_bytes;

/* recording.c */
key_setter set_recording;
key_getter get_recording;

#endif
