// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Takes on the capabilities of a real card, as its QUERY_HCA_CAP gave them. */

#include "command.h"
#include "keys.h"

/* These bytes say where a function is and what it is called, so they stay the model's. */
static const struct {
	u16 first, end;
} own_fields[] = {
	{ 0, 8 },			/* the header */
	{ 60, 62 },			/* max_vfs */
	{ 75, 76 },			/* mac_port */
	{ 102, 106 },			/* vectors */
	{ 180, 184 },			/* hw_feature_flag, which features() takes over */
	{ 184, 200 }, { 201, 202 },	/* function ids */
	{ 204, 236 },			/* board_sn */
	{ 246, 247 },			/* nif_port_num */
	{ 284, 328 },			/* glb_func_id, and the doorbells */
	{ 416, 494 },			/* function ids */
	{ 496, 502 },			/* the pool of vectors for VFs */
	{ 504, 520 },			/* the send doorbell bank */
};

static bool is_own(u32 offset)
{
	for (u32 i = 0; i < ARRAY_SIZE(own_fields); i++)
		if (offset >= own_fields[i].first && offset < own_fields[i].end)
			return true;
	return false;
}

void recording_replay(struct request *req)
{
	const struct recording *recording = &req->fn->set->capabilities;

	for (u32 offset = 0; recording->loaded && offset < CAPS_SIZE; offset++)
		if (!is_own(offset))
			req->out[offset] = recording->bytes[offset];
}

static u64 larger(u64 a, u64 b)
{
	return a > b ? a : b;
}

/* The model has to behave as it reports. Where it has one limit for two, the larger serves. */
static bool adopt_limits(struct xsc_model *fn, const u8 *caps, struct xsc_model_error *err)
{
	u64 level = get_be(caps + 6, 2), flags = get_be(caps + 180, 4);
	const struct {
		const char *key;
		u64 value;
	} limits[] = {
		{ "cap_level", min(level, MAX_CAP_LEVEL) },
		{ "send_segments", caps[28] },
		{ "recv_segments", caps[30] },
		{ "cqe_size", flags & BIT(FEATURE_CQE_64) ? 64 : 32 },
		{ "log_queue_depth", larger(caps[33], caps[58]) },
		{ "log_cq_size", caps[41] },
		{ "log_read_depth", larger(bits(caps[57], 5, 0), bits(caps[59], 5, 0)) },
		{ "rss_base", get_be(caps + 76, 2) },
		{ "max_cmd_in", level >= 1 ? get_be(caps + 368, 2) : DEFAULT_REQUEST_LENGTH },
		{ "mtt_size", level >= 2 ? get_be(caps + 384, 4) : BIT(min(caps[34], 32)) },
	};
	char value[24];

	for (u32 i = 0; i < ARRAY_SIZE(limits); i++) {
		snprintf(value, sizeof(value), "%llu", (unsigned long long)limits[i].value);
		if (!xsc_model_set(fn, limits[i].key, value, err))
			return false;
	}
	return true;
}

bool set_recording(struct xsc_model *fn, const struct model_key *key, char *text,
		   struct xsc_model_error *err)
{
	struct recording recording = { .loaded = strcmp(text, "none") };
	struct settings before = *fn->set;
	u32 length = CAPS_SIZE;

	if (recording.loaded) {
		if (!parse_hex(text, recording.bytes, &length, err))
			return false;
		if (length != CAPS_SIZE)
			return refuse(err, "give %u bytes, not %u", CAPS_SIZE, length);
		if (!adopt_limits(fn, recording.bytes, err)) {
			*fn->set = before;
			return false;
		}
	}
	fn->set->capabilities = recording;
	return true;
}

void get_recording(struct xsc_model *fn, const struct model_key *key, FILE *out)
{
	if (fn->set->capabilities.loaded)
		print_hex(out, fn->set->capabilities.bytes, CAPS_SIZE);
	else
		fputs("none", out);
}
