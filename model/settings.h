/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the keys steer. Documentation/model.rst says what each one means. */
#ifndef MODEL_SETTINGS_H
#define MODEL_SETTINGS_H

#include <stdio.h>

#include "bytes.h"
#include "xsc_model.h"

/* A fraction is stored as a multiple of 2^-32. */
#define FRACTION_ONE		BIT(32)

/* In the order of the card's speed codes. The last two are not codes. */
#define LINK_SPEEDS \
	"unknown|10G|25G|40G|50G|50G-2|100G-2|100G|200G|200G-8|400G-8|400G|invalid|chip"
#define SPEED_OF_CHIP		13

enum { BAR_OF_CHIP, BAR_SMALL, BAR_FULL };
enum { FIRMWARE_OK, FIRMWARE_FAIL, FIRMWARE_HANG };
enum { UNREPORTED_JUNK, UNREPORTED_ZERO, UNREPORTED_FILLED };
enum { FLUSH_NONE, FLUSH_ALL, FLUSH_HALF };
enum { CLEARS_NONE, CLEARS_FUNCTION, CLEARS_ALL };
enum { D3HOT_NONE, D3HOT_KEEPS, D3HOT_RESETS };
enum { FORGETS_NEVER, FORGETS_PCI, FORGETS_ANY };
enum { TEMPERATURE_NORMAL, TEMPERATURE_WARM, TEMPERATURE_HOT };
enum { QP_BYTES_SENT, QP_BYTES_BOTH, QP_BYTES_FRAMES };
enum { MODULE_NONE, MODULE_COPPER, MODULE_SFP, MODULE_QSFP, MODULE_CMIS };
enum { GUARDS_NONE, GUARDS_ADDRESS, GUARDS_ALL };
enum { RATE_BY_PRIORITY, RATE_BY_LIMIT_ID };
enum { FORM_TRUE, FORM_OTHER, FORM_INVALID };

enum raw_fault {
	RAW_NONE,
	RAW_RX_ERROR,
	RAW_RX_LONG,
	RAW_RX_SHORT,
	RAW_TX_ERROR,
	RAW_TX_EXTRA,
	RAW_TX_STALE,
	RAW_TX_STALL,
	RAW_CQ_ERROR,
};

enum command_action {
	FAULT_NONE,
	FAULT_FAIL,
	FAULT_DROP,
	FAULT_LOSE,
	FAULT_DELAY,
	FAULT_REPEAT,
	FAULT_GARBLE,
	FAULT_BAD_INDEX,
	FAULT_SHORT,
	FAULT_REISSUE,
};

enum frame_action {
	FRAME_INTACT,
	FRAME_DROP,
	FRAME_CORRUPT,
	FRAME_ECN,
	FRAME_DUPLICATE,
	FRAME_REORDER,
	FRAME_FCS,
	FRAME_CONGEST,
	FRAME_STALL,
	FRAME_STORM,
};

enum frame_kind {
	KIND_ANY,
	KIND_ETHERNET,
	KIND_ROCE,
	KIND_REQUEST,
	KIND_SEND,
	KIND_WRITE,
	KIND_READ,
	KIND_ATOMIC,
	KIND_READ_RESPONSE,
	KIND_ACK,
	KIND_MAD,
	KIND_CNP,
};

/* "Do this to @count of the commands or frames that match, from the @nth on." */
struct rule {
	u64 action;
	u64 opcode;
	u64 kind;
	u64 nth;
	u64 count;
	u64 status;
	u64 delay_ms;
	u64 seen;
	u64 hits;
};

struct opcode_list {
	u16 opcodes[64];
	unsigned int count;
};

struct capability_patch {
	u64 offset, size, value;
};

struct capability_patches {
	struct capability_patch fields[8];
	unsigned int count;
};

#define CAPS_SIZE		520
#define MAX_CAP_LEVEL		9

/* A real card's reply to QUERY_HCA_CAP. */
struct recording {
	bool loaded;
	u8 bytes[CAPS_SIZE];
};

/* A VF shares these with its PF. Where the chip has a value of its own, 0 stands for it. */
struct settings {
	u64 chip, bar, flr, d3hot, vfs, vectors, pf_id, pcie_no, device_id;
	u64 pcie_speed, pcie_width, pcie_max_speed, pcie_max_width;

	u64 send_segments, recv_segments, cqe_size, log_queue_depth, log_cq_size, log_read_depth;
	u64 cap_level, cap_unreported, cap_msix, features_off, multi_doorbell, mtu_8192;
	u64 msix_base, func_id, rss_base, mad_qpn, low_numbers, max_cmd_in, mtt_size, cmdq_version;
	u64 pd_limit, key_limit, cq_limit, qp_limit;
	struct capability_patches cap_patch;
	struct recording capabilities;

	u64 strict, firmware_latency_us, reverse_replies, reply_lag_us, mark_blocks;
	u64 ring_start, ring_owner, flr_resets_rings, flr_cures_hang, unsupported_status;
	struct opcode_list unsupported;

	u64 health_period_ms, temperature, boot_ms, reset_forgets;
	u64 unicast_limit, unicast_vlans, promiscuous_roce, port_drop_rule;

	u64 hardware_flush, flush_polls, flush_status, physical_pd_check, responder_error_cqe;
	u64 strict_loopback, loopback_needs_nic, mad_loopback, long_mad_error, mad_fcs;
	u64 rc_dma_keys, raw_opcode_on_rc, wide_wqe_id, pf_multicast, recognises_ip;
	u64 standard_datagrams, mad_stall;
	u64 ack_timeout_ms, rnr_timer, window, eq_starts_armed, shared_vectors, prompt;

	u64 link, link_speed, admin_refused, pfc_polls, lossless_priorities;
	u64 link_down_reason, partner_megabits, partner_fec, module, module_celsius, module_rx_uw;
	u64 rate_limit_by, stall_us, lldp_period_ms, trust_guards, vf_vector_pool;
	u64 loss, duplicate, reorder, corrupt, ecn;
	struct rule tx_fault, rx_fault;

	u64 stats_version, stats_max_length, stats_form, global_stats_refused, counter_bits;
	u64 stats_max_request, reset_clears, qp_bytes_of, qp_bytes_start, qp_bytes_reset;

	u64 notification_point, reaction_point, cc_rounds, cc_period_us, cc_bytes;
};

static inline const char *on_off(bool on)
{
	return on ? "on" : "off";
}

/* parse.c */
bool refuse(struct xsc_model_error *err, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
bool parse_number(const char *text, u64 lowest, u64 highest, u64 *value,
		  struct xsc_model_error *err);
bool parse_choice(const char *text, const char *choices, u64 *value, struct xsc_model_error *err);
void print_choice(FILE *out, const char *choices, u64 value);
/* Takes VALUE, or +RISE to add to @value. */
bool parse_preset(char *text, u64 highest, u64 *value, struct xsc_model_error *err);
/* @length gives the room in @bytes, and takes their number. */
bool parse_hex(const char *text, u8 *bytes, u32 *length, struct xsc_model_error *err);
void print_hex(FILE *out, const u8 *bytes, u32 length);
void print_mac(FILE *out, const u8 *mac);
char *trim(char *text);

/* rules.c */
bool parse_command_rule(char *text, struct rule *rule, struct xsc_model_error *err);
bool parse_frame_rule(char *text, struct rule *rule, bool sending, struct xsc_model_error *err);
bool parse_frame_kind(const char *text, u64 *kind, struct xsc_model_error *err);
void print_command_rule(FILE *out, const struct rule *rule);
void print_frame_rule(FILE *out, const struct rule *rule);
unsigned int rule_apply(struct rule *rule);

#endif
