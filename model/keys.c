// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The keys through which a test steers the card. */

#include "keys.h"
#include "queues.h"

#define SETTING(field)		.name = #field, .offset = offsetof(struct settings, field)
#define PROBE(field)		.name = #field, .per_function = true, \
				.offset = offsetof(struct probes, field)
#define HITS(key, type, rule)	.name = key, .time = READ_ONLY, .get = get_number, \
				.offset = offsetof(struct type, rule.hits)

#define NUMBER(value, low, high) .initial = #value, .lowest = (low), .highest = (high), \
				.set = set_number, .get = get_number
#define CHOICE(value, list)	.initial = value, .choices = list, \
				.set = set_choice, .get = get_choice
/* A number that has to be one of the list. */
#define LISTED(value, list)	.initial = #value, .choices = list, \
				.set = set_listed, .get = get_number
#define SWITCH(value)		CHOICE(#value, "off|on")
#define FRACTION		.initial = "0", .set = set_fraction, .get = get_fraction
#define TALLY			.time = READ_ONLY, .get = get_number
#define REPORT(key, getter)	.name = key, .time = READ_ONLY, .get = getter
#define ACTION(key, setter)	.name = key, .time = WHEN_POWERED, .set = setter

#define PCIE_SPEEDS		"chip|2.5|5|8|16|32"
#define RAW_FAULTS \
	"none|rx_error|rx_long|rx_short|tx_error|tx_extra|tx_stale|tx_stall|cq_error"
#define PCIE_WIDTHS		"1|2|4|8|16"

static key_setter set_several;

static void resume(struct xsc_model *fn)
{
	port_wake(fn->port);
}

static void update_link(struct xsc_model *fn)
{
	link_update(fn->port);
}

static void announce_link(struct xsc_model *fn)
{
	bool was_up = fn->port->link_up;

	link_update(fn->port);
	if (fn->port->link_up == was_up)
		port_announce(fn->port, EVENT_LINK);
}

static void announce_module(struct xsc_model *fn)
{
	link_update(fn->port);
	port_announce(fn->port, EVENT_MODULE);
}

static const struct model_key keys[] = {
	{ .name = "settings", .set = set_several },

	{ SETTING(chip), CHOICE("andes", "andes|diamond|diamond-next"), .time = BEFORE_POWER_ON },
	{ SETTING(device_id), LISTED(0, "0|0x1011|0x1051|0x1111|0x1151"), .time = BEFORE_POWER_ON },
	{ SETTING(bar), CHOICE("chip", "chip|small|full"), .time = BEFORE_POWER_ON },
	{ SETTING(flr), SWITCH(on), .time = BEFORE_POWER_ON },
	{ SETTING(d3hot), CHOICE("resets", "none|keeps|resets"), .time = BEFORE_POWER_ON },
	{ SETTING(vfs), NUMBER(4, 0, MAX_VFS), .time = BEFORE_POWER_ON },
	{ SETTING(vectors), NUMBER(8, 1, 256), .time = BEFORE_POWER_ON },
	{ SETTING(pf_id), NUMBER(0, 0, 1), .time = BEFORE_POWER_ON },
	{ SETTING(pcie_no), NUMBER(0, 0, 1), .time = WHEN_IDLE },
	{ SETTING(pcie_speed), CHOICE("chip", PCIE_SPEEDS) },
	{ SETTING(pcie_width), LISTED(16, PCIE_WIDTHS) },
	{ SETTING(pcie_max_speed), CHOICE("chip", PCIE_SPEEDS) },
	{ SETTING(pcie_max_width), LISTED(16, PCIE_WIDTHS) },
	{ PROBE(present), SWITCH(on) },
	{ ACTION("aer", raise_aer) },

	{ SETTING(capabilities), .set = set_recording, .get = get_recording, .time = WHEN_IDLE },
	{ SETTING(cap_level), NUMBER(9, 0, MAX_CAP_LEVEL), .time = WHEN_IDLE },
	{ SETTING(cap_unreported), CHOICE("junk", "junk|zero|filled") },
	{ SETTING(cap_msix), SWITCH(on) },
	{ SETTING(cap_patch), .set = set_patches, .get = get_patches },
	{ SETTING(cmdq_version), NUMBER(0x32, 0, UINT16_MAX) },
	{ SETTING(features_off), NUMBER(0, 0, UINT32_MAX), .time = WHEN_IDLE },
	{ SETTING(send_segments), LISTED(0, "0|4|8|16|32"), .time = WHEN_IDLE },
	{ SETTING(recv_segments), LISTED(1, "1|2|4"), .time = WHEN_IDLE },
	{ SETTING(cqe_size), LISTED(32, "32|64"), .time = WHEN_IDLE },
	{ SETTING(log_queue_depth), NUMBER(10, 4, 15), .time = WHEN_IDLE },
	{ SETTING(log_cq_size), NUMBER(15, 4, 20), .time = WHEN_IDLE },
	{ SETTING(log_read_depth), NUMBER(4, 0, 6), .time = WHEN_IDLE },
	{ SETTING(multi_doorbell), SWITCH(off), .time = WHEN_IDLE },
	{ SETTING(mtu_8192), SWITCH(off), .time = WHEN_IDLE },
	{ SETTING(max_cmd_in), NUMBER(10240, 512, UINT16_MAX), .time = WHEN_IDLE },
	{ SETTING(msix_base), NUMBER(0x123, 0, 0xb00), .time = WHEN_IDLE },
	{ SETTING(func_id), NUMBER(0x402, 0x210, 0x7f0), .time = WHEN_IDLE },
	{ SETTING(rss_base), NUMBER(0x7100, 0, 0x7c00), .time = WHEN_IDLE },
	{ SETTING(mad_qpn), NUMBER(0x10b, 1, 0x7f00) },
	{ SETTING(low_numbers), SWITCH(off), .time = WHEN_IDLE },
	{ SETTING(mtt_size), NUMBER(262144, 1, 1 << 20) },
	{ SETTING(pd_limit), NUMBER(32768, 0, MAX_OBJECTS) },
	{ SETTING(key_limit), NUMBER(32768, 0, MAX_OBJECTS) },
	{ SETTING(cq_limit), NUMBER(32768, 0, MAX_OBJECTS) },
	{ SETTING(qp_limit), NUMBER(32768, 0, MAX_OBJECTS) },

	{ SETTING(strict), SWITCH(on) },
	{ PROBE(firmware), CHOICE("ok", "ok|fail|hang"), .changed = resume },
	{ PROBE(fault), .set = set_command_rule, .get = get_command_rule },
	{ HITS("faults", probes, fault), .per_function = true },
	{ PROBE(lose_interrupts), NUMBER(0, 0, UINT32_MAX) },
	{ PROBE(transport_error), NUMBER(0, 0, UINT32_MAX) },
	{ SETTING(firmware_latency_us), NUMBER(0, 0, UINT32_MAX) },
	{ SETTING(reverse_replies), SWITCH(off) },
	{ SETTING(reply_lag_us), NUMBER(0, 0, UINT32_MAX) },
	{ SETTING(mark_blocks), SWITCH(on) },
	{ SETTING(unsupported), .set = set_opcodes, .get = get_opcodes },
	{ SETTING(unsupported_status), LISTED(0x02, "0x02|0x52") },
	{ SETTING(ring_start), NUMBER(27, 0, 31), .time = WHEN_IDLE, .changed = mailbox_rewind },
	{ SETTING(ring_owner), NUMBER(1, 0, 1), .time = WHEN_IDLE, .changed = mailbox_rewind },
	{ SETTING(flr_resets_rings), SWITCH(off) },
	{ SETTING(flr_cures_hang), SWITCH(on) },
	{ ACTION("event", raise_event) },

	{ SETTING(health_period_ms), NUMBER(100, 0, UINT32_MAX) },
	{ PROBE(syndrome), CHOICE("none", "none|firmware|hot|hardware|pci") },
	{ PROBE(nic_disabled), SWITCH(off) },
	{ SETTING(temperature), CHOICE("normal", "normal|warm|hot"),
	  .changed = temperature_changed },
	{ SETTING(boot_ms), NUMBER(0, 0, UINT32_MAX) },
	{ SETTING(reset_forgets), CHOICE("any", "never|pci|any") },

	{ REPORT("filters", get_filters) },
	{ REPORT("rss", get_rss) },
	{ SETTING(unicast_limit), NUMBER(16, 0, MAX_EXTRA_MACS) },
	{ SETTING(unicast_vlans), SWITCH(on) },
	{ SETTING(promiscuous_roce), SWITCH(off) },
	{ SETTING(port_drop_rule), SWITCH(on) },

	{ REPORT("vf_settings", get_vf_settings) },
	{ SETTING(trust_guards), CHOICE("address", "none|address|all") },
	{ SETTING(vf_vector_pool), NUMBER(40, 0, MAX_VFS * MAX_VF_VECTORS) },

	{ PROBE(raw_fault), CHOICE("none", RAW_FAULTS) },
	{ SETTING(eq_starts_armed), SWITCH(on) },
	{ SETTING(shared_vectors), SWITCH(on) },
	{ SETTING(hardware_flush), CHOICE("off", "off|on|half") },
	{ SETTING(flush_polls), NUMBER(0, 0, UINT32_MAX) },
	{ SETTING(flush_status), NUMBER(0x4c, 1, UINT8_MAX) },
	{ SETTING(physical_pd_check), SWITCH(on) },
	{ SETTING(rc_dma_keys), SWITCH(on) },
	{ SETTING(raw_opcode_on_rc), SWITCH(off) },
	{ SETTING(wide_wqe_id), SWITCH(off) },
	{ PROBE(lose_completions), NUMBER(0, 0, UINT32_MAX) },
	{ SETTING(responder_error_cqe), SWITCH(off) },
	{ SETTING(strict_loopback), SWITCH(off) },
	{ SETTING(loopback_needs_nic), SWITCH(on) },
	{ SETTING(mad_loopback), SWITCH(on) },
	{ SETTING(long_mad_error), SWITCH(off) },
	{ SETTING(mad_fcs), SWITCH(off) },
	{ SETTING(mad_stall), SWITCH(off), .changed = gsi_resume },
	{ SETTING(standard_datagrams), SWITCH(off) },
	{ SETTING(pf_multicast), SWITCH(on) },
	{ SETTING(recognises_ip), SWITCH(off) },
	{ SETTING(ack_timeout_ms), NUMBER(128, 1, 3600000) },
	{ SETTING(rnr_timer), NUMBER(14, 0, 31) },
	{ SETTING(prompt), SWITCH(on) },
	{ SETTING(window), NUMBER(64, 16, 4096) },

	{ SETTING(link), CHOICE("up", "down|up"), .changed = update_link },
	{ REPORT("carrier", get_carrier) },
	{ SETTING(link_speed), CHOICE("chip", LINK_SPEEDS), .changed = announce_link },
	{ SETTING(admin_refused), SWITCH(off), .changed = update_link },
	{ SETTING(link_down_reason), NUMBER(6, 1, UINT32_MAX) },
	{ SETTING(partner_megabits), NUMBER(0, 0, 400000), .changed = announce_link },
	{ SETTING(partner_fec), CHOICE("any", "any|off|rs|baser"), .changed = update_link },
	{ SETTING(module), CHOICE("copper", "none|copper|sfp|qsfp|cmis"),
	  .changed = announce_module },
	{ SETTING(module_celsius), NUMBER(35, 0, 127) },
	{ SETTING(module_rx_uw), NUMBER(500, 0, 6553) },
	{ REPORT("port_settings", get_port_settings) },
	{ SETTING(rate_limit_by), CHOICE("priority", "priority|limit_id") },
	{ SETTING(stall_us), NUMBER(500000, 0, UINT32_MAX) },
	{ SETTING(lldp_period_ms), NUMBER(0, 0, UINT32_MAX), .changed = resume },
	{ SETTING(pfc_polls), NUMBER(0, 0, UINT32_MAX) },
	{ SETTING(lossless_priorities), NUMBER(8, 0, PRIORITIES) },
	{ SETTING(loss), FRACTION },
	{ SETTING(corrupt), FRACTION },
	{ SETTING(duplicate), FRACTION },
	{ SETTING(reorder), FRACTION },
	{ SETTING(ecn), FRACTION },
	{ .name = "seed", .initial = "1", .set = set_seed },
	{ SETTING(tx_fault), .set = set_frame_rule, .get = get_frame_rule },
	{ SETTING(rx_fault), .set = set_frame_rule, .get = get_frame_rule },
	{ HITS("tx_faults", settings, tx_fault) },
	{ HITS("rx_faults", settings, rx_fault) },
	{ ACTION("inject", inject_frame) },
	{ .name = "capture", .set = set_capture },
	{ REPORT("captured", get_captured) },

	{ SETTING(notification_point), SWITCH(on), .changed = notification_point_changed },
	{ SETTING(reaction_point), SWITCH(on), .changed = reaction_point_changed },
	{ REPORT("congestion", get_congestion) },
	{ SETTING(cc_rounds), NUMBER(5, 1, 1000) },
	{ SETTING(cc_period_us), NUMBER(1000, 1, UINT32_MAX) },
	{ SETTING(cc_bytes), NUMBER(0x40000000, 1, UINT32_MAX) },

	{ REPORT("counters", get_counters) },
	{ ACTION("counter", set_counter) },
	{ ACTION("counter_fill", set_counter_fill) },
	{ SETTING(counter_bits), LISTED(64, "32|64") },
	{ SETTING(reset_clears), CHOICE("function", "none|function|all") },
	{ SETTING(stats_version), NUMBER(1, 0, UINT16_MAX) },
	{ SETTING(stats_max_request), NUMBER(1, 0, 1) },
	{ SETTING(stats_max_length), NUMBER(2048, 16, 2048) },
	{ SETTING(stats_form), CHOICE("true", "true|other|invalid") },
	{ SETTING(global_stats_refused), SWITCH(off) },
	{ .name = "qp_bytes", .time = WHEN_POWERED, .set = set_qp_bytes, .get = get_qp_bytes },
	{ SETTING(qp_bytes_of), CHOICE("sent", "sent|both|frames") },
	{ SETTING(qp_bytes_start), NUMBER(0xfffff000, 0, UINT32_MAX) },
	{ SETTING(qp_bytes_reset), SWITCH(on) },

	{ PROBE(commands), TALLY },
	{ PROBE(round_trips), TALLY },
	{ PROBE(peak_commands), NUMBER(0, 0, 0) },
	{ REPORT("command_counts", get_command_counts) },
	{ REPORT("recent_commands", get_recent_commands) },
	{ PROBE(doorbells), TALLY },
	{ PROBE(interrupts), TALLY },
	{ PROBE(resets), TALLY },
	{ REPORT("objects", get_objects) },
	{ REPORT("object_counts", get_object_counts) },
	{ REPORT("loopback_qps", get_loopback_qps) },
	{ PROBE(complaints), TALLY },
	{ REPORT("last_complaint", get_last_complaint) },
	{ PROBE(expect_complaints), SWITCH(off) },
};

const char *xsc_model_key(unsigned int index)
{
	return index < ARRAY_SIZE(keys) ? keys[index].name : NULL;
}

static const struct model_key *find_key(const char *name, struct xsc_model_error *err)
{
	for (u32 i = 0; i < ARRAY_SIZE(keys); i++)
		if (!strcmp(keys[i].name, name))
			return &keys[i];
	refuse(err, "there is no key \"%s\"", name);
	return NULL;
}

static bool is_idle(const struct port *port)
{
	for (u32 vport = 0; vport <= MAX_VFS; vport++)
		if (port->functions[vport] && objects_live(port->functions[vport]))
			return false;
	return true;
}

static bool is_settable(const struct xsc_model *fn, const struct model_key *key,
			struct xsc_model_error *err)
{
	if (key->time == READ_ONLY)
		return refuse(err, "it can only be read");
	if (key->time == BEFORE_POWER_ON && fn->powered)
		return refuse(err, "it can be set only before power-on");
	if (key->time == WHEN_POWERED && !fn->powered)
		return refuse(err, "it can be set only after power-on");
	if (key->time == WHEN_IDLE && !is_idle(fn->port))
		return refuse(err, "it can be set only while no driver is bound");
	return true;
}

bool xsc_model_set(struct xsc_model *fn, const char *name, const char *value,
		   struct xsc_model_error *err)
{
	const struct model_key *key = find_key(name, err);
	struct xsc_model_error why;
	char *text;
	bool done;

	if (!key)
		return false;
	text = memcpy(zalloc(strlen(value) + 1), value, strlen(value));
	done = is_settable(fn, key, &why) && key->set(fn, key, trim(text), &why);
	free(text);
	if (!done)
		return refuse(err, "%s: %s", name, why.text);
	if (key->changed && fn->powered)
		key->changed(fn);
	return true;
}

char *xsc_model_get(struct xsc_model *fn, const char *name, struct xsc_model_error *err)
{
	const struct model_key *key = find_key(name, err);
	char *value = NULL;
	size_t length;
	FILE *out;

	if (!key)
		return NULL;
	if (!key->get || (key->time >= WHEN_POWERED && !fn->powered)) {
		refuse(err, "%s: %s", name, key->get ? "the card is off" : "it can only be set");
		return NULL;
	}
	out = open_memstream(&value, &length);
	if (!out)
		abort();
	key->get(fn, key, out);
	fclose(out);
	return value;
}

static bool set_several(struct xsc_model *fn, const struct model_key *key, char *text,
			struct xsc_model_error *err)
{
	for (char *item; (item = strsep(&text, ";"));) {
		char *name = trim(strsep(&item, "="));

		if (!*name && !item)
			continue;
		if (!item)
			return refuse(err, "\"%s\" is not KEY=VALUE", name);
		if (!xsc_model_set(fn, name, item, err))
			return false;
	}
	return true;
}

void keys_set_defaults(struct xsc_model *fn)
{
	struct xsc_model_error err;

	for (u32 i = 0; i < ARRAY_SIZE(keys); i++)
		if (keys[i].initial && !xsc_model_set(fn, keys[i].name, keys[i].initial, &err))
			abort();
}
