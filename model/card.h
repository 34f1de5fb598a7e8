/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A card has one or two ports. A port has a PF and that PF's VFs. */
#ifndef MODEL_CARD_H
#define MODEL_CARD_H

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "chip.h"
#include "counters.h"
#include "packet.h"
#include "settings.h"

#define PAGE_SIZE		4096
#define MAX_PORTS		2
#define MAX_VFS			8
#define MIN_VF_VECTORS		5
#define MAX_VF_VECTORS		16
#define MAX_OBJECTS		32768
/* QP numbers from here on are for raw queues. */
#define FIRST_RAW_QPN		0x6000
#define MAX_MTT			((1 << 20) + 64)
#define COMMAND_SLOTS		32
#define COMMAND_TYPES		192
#define RSS_KEY_SIZE		52
#define VLAN_IDS		4096
#define MAX_GROUPS		64
#define MAX_EXTRA_MACS		128
#define DEFAULT_REQUEST_LENGTH	10240

#define US			1000ULL
#define MS			(1000 * US)
#define NEVER			UINT64_MAX

enum object_type { OBJ_EQ, OBJ_CQ, OBJ_QP, OBJ_PD, OBJ_KEY, OBJECT_TYPES };

/* The head of everything that firmware hands out by number. */
struct object {
	struct xsc_model *owner;
	u32 number;
	u64 serial;			/* rises with each object that the card makes */
};

STAILQ_HEAD(frame_list, queued_frame);
TAILQ_HEAD(qp_list, qp);
TAILQ_HEAD(command_list, command);

struct mtt_entry {
	u64 address;
	u32 key_index;
	bool written;
};

struct card {
	unsigned int users;
	struct port *ports[MAX_PORTS];
	u8 mac[MAC_SIZE];		/* of the first port; gives the GUID and serial number */
	struct object *objects[OBJECT_TYPES][MAX_OBJECTS];
	u64 numbers_used[OBJECT_TYPES][MAX_OBJECTS / 64];
	u64 objects_made;
	/* Entries of the region table that were still valid when their index was released. */
	struct key *stale_keys[MAX_OBJECTS];
	/* Grown on demand: most of a full table would never be used. */
	struct mtt_entry *mtt;
	u32 mtt_length;
	u64 mtt_used[MAX_MTT / 64];
	u64 counters[COUNTERS];
};

/* Offsets in the reply to GET_CC_CFG. */
enum {
	CC_ENABLE_RP = 12,
	CC_ENABLE_NP = 16,
	CC_CNP_ECN = 56,
	CC_DATA_ECN = 60,
	CC_CNP_INTERVAL = 64,
	CC_CNP_DSCP = 72,
	CC_CNP_PCP = 76,
	CC_SIZE = 212,
};

struct rate_limit {
	u64 kilobits;			/* a second; 0 is no limit */
	u64 busy_until;			/* with what has been sent */
};

struct qos {
	bool trust_pcp;
	u8 dscp_map[64];
	u8 pcp_map[PRIORITIES];
	u8 default_priority;
	u8 strict[PRIORITIES];
	u8 weight[PRIORITIES];
	u8 pfc;
	u8 pfc_wanted;
	u32 pfc_polls_left;
	bool pfc_working;
	bool host_lldp;
	bool watchdog;
	u32 storm_us, storm_warning_us;
	struct rate_limit port_rate, rates[PRIORITIES];
};

/* What the driver has asked of the link. All zeros is how it starts. */
struct phy {
	u32 forced_megabits;		/* 0 is autonegotiation */
	u32 withheld;			/* the speed codes that are not advertised */
	u32 fec;
	bool led_blinks;
};

struct queued_frame {
	STAILQ_ENTRY(queued_frame) link;
	struct xsc_model *target;	/* NULL if it came from the cable */
	bool looped;			/* by its QP's own port setting, whatever its address */
	u32 length;
	u8 data[];
};

struct capture {
	bool on;
	u64 kind;
	unsigned int count;
	struct {
		u32 length;
		u8 head[128];
	} frames[64];
};

struct port {
	unsigned int users;
	struct settings set;
	struct card *card;
	/* Indexed by vport number: the PF, then its VFs. */
	struct xsc_model *functions[1 + MAX_VFS];
	unsigned int enabled_vfs;
	/* A reset has undone ENABLE_HCA, which the drivers of the VFs cannot know. */
	bool vfs_lost;
	bool dynamic_vectors;
	bool drop_rule;
	u64 counters[COUNTERS];
	u64 random;

	/* While the port is at work, frames for it wait in the inbox. */
	bool busy;
	u64 now;
	u64 wake_at;
	u64 timers_due;
	struct frame_list inbox;
	struct qp_list ready, timed;

	bool admin_up;
	bool link_up;
	struct phy phy;
	struct queued_frame *overtaken;
	u64 overtaken_until;
	struct capture capture;
	struct qos qos;
	u8 dcqcn[CC_SIZE];
	u64 lldp_sent_at;
	/* When the rate limits let the QP that is taking a step go on. */
	u64 paced_until;
};

struct mailbox {
	u64 request_base, response_base;
	bool request_base_set, response_base_set;
	u32 request_pid, request_cid, response_pid, response_cid;
	bool owner;
	bool vector_set;
	u32 vector;
	u32 errors;
	bool doorbell;
	/* The commands that the present driver instance is waiting for. */
	u32 outstanding;
	u32 instance;
	struct command_list pending;

	/* A response that RSP_PID shows, and that has yet to reach memory. */
	u8 lagging[64];
	u64 lagging_address;
	u64 lagging_until;
};

/* What a PF sets for a VF. It outlasts the VF's resets. */
struct policy {
	u8 permanent_mac[MAC_SIZE];
	bool spoof_check;
	bool trusted;
	bool address_assigned;
	u8 vport_state;
	u8 vectors;
	/* The port VLAN's tag, or 0. */
	u16 vlan_protocol, vlan_tci;
	struct rate_limit rate;
};

struct nic {
	bool enabled;
	bool dropping;
	bool parse_header;
	bool strip_vlan;
	bool promiscuous;
	bool all_multicast;
	u8 mac[MAC_SIZE];
	/* All zeros is a free entry. */
	u8 extra_macs[MAX_EXTRA_MACS][MAC_SIZE];
	u32 extra_end;			/* of the entries that have ever been used */
	/* A receive rule matches @mac together with one of these. */
	u64 vlans[VLAN_IDS / 64];
	u8 groups[MAX_GROUPS][MAC_SIZE];
	u32 frame_limit;
	u32 rq_base, rq_count;
	u8 hash_function;
	u32 hash_fields;
	u8 hash_key[RSS_KEY_SIZE];
};

/* What a test can steer and read for one function. */
struct probes {
	u64 firmware, present, expect_complaints, lose_interrupts, transport_error, raw_fault;
	u64 lose_completions, syndrome, nic_disabled;
	struct rule fault;
	u64 commands, round_trips, peak_commands, doorbells, interrupts, resets;
	u64 complaints;
	u32 logged[2];			/* complaints, and expected ones */
	char last_complaint[200];
	u32 opcode_counts[COMMAND_TYPES];	/* by row of the command table */
	u16 recent_opcodes[COMMAND_SLOTS];
	u64 fetched;
};

struct xsc_model {
	const struct xsc_model_host *host;
	void *ctx;
	bool powered;
	struct port *port;
	struct settings *set;
	struct card *card;
	const struct chip *chip;
	unsigned int vport;

	struct probes probes;
	struct mailbox mailbox;
	u8 factory_mac[MAC_SIZE];
	struct policy policy;
	struct nic nic;
	u32 heartbeat;
	u64 boots_until;
	bool msix_enabled;
	u32 start_steps;
	u32 reset_info;
	u8 events;
	/* A reset took objects that their users may not know to be gone. */
	bool objects_lost;
	/* A command was made to fail, so the driver may have given up on an object. */
	bool sabotaged;
	u32 live[OBJECT_TYPES];
	u32 mtt_entries;
	u32 stale_keys;
	struct eq *async_eq;
	struct qp *mad_qp;
	/* Index 0 of the region table, which nobody allocates. */
	struct key *key_zero;
	u64 counters[COUNTERS];
};

static inline bool is_vf(const struct xsc_model *fn)
{
	return fn->vport;
}

static inline u64 *counter(struct xsc_model *fn, enum counter id)
{
	if (id < FIRST_PORT_COUNTER)
		return &fn->counters[id];
	return id < FIRST_CARD_COUNTER ? &fn->port->counters[id] : &fn->card->counters[id];
}

static inline void count(struct xsc_model *fn, enum counter id, u64 n)
{
	*counter(fn, id) += n;
}

/* True once, if a test has asked for this fault. */
static inline bool take_raw_fault(struct xsc_model *fn, enum raw_fault fault)
{
	if (fn->probes.raw_fault != fault)
		return false;
	fn->probes.raw_fault = RAW_NONE;
	return true;
}

static inline struct xsc_model *port_pf(const struct port *port)
{
	return port->functions[0];
}

/* For work outside a run, when @port->now is stale. */
static inline u64 port_clock(const struct port *port)
{
	return port_pf(port)->host->now(port_pf(port)->ctx);
}

static inline bool has_wide_wqe_id(const struct xsc_model *fn)
{
	return fn->chip->wide_wqe_id || (fn->chip->diamond && fn->set->wide_wqe_id);
}

/* host.c */
void *zalloc(size_t size);
void complain(struct xsc_model *fn, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool dma_read(struct xsc_model *fn, u64 address, void *buf, size_t length, const char *what);
bool dma_write(struct xsc_model *fn, u64 address, const void *buf, size_t length, const char *what);
bool dma_publish(struct xsc_model *fn, u64 address, const u8 *entry, size_t size, const char *what);
bool can_interrupt(const struct xsc_model *fn);
void interrupt(struct xsc_model *fn, u32 msix_entry);

/* function.c */
u64 port_random(struct port *port);

/* engine.c */
void port_wake(struct port *port);
void port_wake_at(struct port *port, u64 when);
struct queued_frame *frame_copy(const u8 *frame, u32 length);
void port_enqueue(struct port *port, struct xsc_model *target, const u8 *frame, u32 length,
		  bool looped);
void port_end_pacing(struct port *port);
void port_forget(struct port *port, const struct xsc_model *target);

/* firmware.c */
bool firmware_lacks(const struct xsc_model *fn, u16 opcode);

/* capabilities.c */
bool full_bar(const struct xsc_model *fn);
u32 function_id(const struct xsc_model *fn);
u32 msix_base(const struct xsc_model *fn);
u32 msix_count(const struct xsc_model *fn);
u32 mac_port(const struct xsc_model *fn);
u32 loopback_port(const struct xsc_model *fn);
u32 send_segments(const struct xsc_model *fn);
u32 max_request_length(const struct xsc_model *fn);
u32 features(const struct xsc_model *fn);

enum feature {
	FEATURE_RDMA = 0,
	FEATURE_PFC_STATS = 1,
	FEATURE_STORM_STATS = 3,
	FEATURE_DISCARD_STATS = 4,
	FEATURE_RDMA_CM = 5,
	FEATURE_NO_OFFLOADS = 6,
	FEATURE_UNICAST_STATS = 7,
	FEATURE_FLAP_STATS = 9,
	FEATURE_MTU_8192 = 11,
	FEATURE_HEALTH_CHECKS = 13,
	FEATURE_HEALTH_REPORTS = 14,
	FEATURE_VLAN_STRIP = 15,
	FEATURE_ATOMICS = 17,
	FEATURE_SEND_BANK = 18,
	FEATURE_CQE_64 = 21,
	FEATURE_STORM_WARNINGS = 24,
};

static inline bool has_feature(const struct xsc_model *fn, enum feature feature)
{
	return features(fn) & BIT(feature);
}

/* objects.c */
#define NO_NUMBER		UINT32_MAX
u32 bitmap_find(const u64 *bitmap, u32 first, u32 end, u32 run);
void bitmap_fill(u64 *bitmap, u32 first, u32 run, bool value);
void *object_add(struct xsc_model *fn, enum object_type type, u32 number, size_t size);
u32 number_find(const struct xsc_model *fn, enum object_type type, u32 lowest, u32 preferred,
		u32 end);
void *object_new(struct xsc_model *fn, enum object_type type, u32 lowest, u32 preferred, u32 end,
		 size_t size);
void *object_find(const struct xsc_model *fn, enum object_type type, u64 number);
const struct object *object_newest(const struct xsc_model *fn, enum object_type type);
void *object_named(struct xsc_model *fn, enum object_type type, u64 number, const char *by);
void object_free(struct object *object, enum object_type type);
void objects_destroy(struct xsc_model *fn);
u32 objects_live(const struct xsc_model *fn);
void objects_print(struct xsc_model *fn, FILE *out);
void complain_in_use(struct xsc_model *fn, const char *what, u32 number);

/* mailbox.c */
void mailbox_reset(struct xsc_model *fn, bool rewind);
void mailbox_rewind(struct xsc_model *fn);
u32 mailbox_read(struct xsc_model *fn, enum reg reg);
void mailbox_write(struct xsc_model *fn, enum reg reg, u32 value);
void mailbox_run(struct xsc_model *fn);

/* link.c */
#define EVENT_LINK		BIT(0)
#define EVENT_WARM		BIT(1)
#define EVENT_HOT		BIT(2)
#define EVENT_MODULE		BIT(7)
enum { VPORT_DOWN, VPORT_UP, VPORT_AUTO };
void firmware_event(struct xsc_model *fn, u8 events);
void link_update(struct port *port);
void port_announce(struct port *port, u8 events);
bool vport_is_up(const struct xsc_model *fn);

/* phy.c */
u32 link_megabits(const struct port *port);
/* The reason that GET_LINK_SUB_STATE gives, or 0 if the link can come up. */
u32 phy_fault(const struct port *port);
void phy_reset(struct port *port);
void phy_print(const struct port *port, FILE *out);

/* nic.c */
void nic_reset(struct xsc_model *fn);

/* addresses.c */
bool has_extra_address(const struct xsc_model *fn, const u8 *mac);
/* The function's entry for this multicast address. All zeros finds a free one. */
u8 *nic_group(const struct xsc_model *fn, const u8 *mac);

/* health.c */
bool is_health_register(const struct xsc_model *fn, u64 offset);
u32 health_read(struct xsc_model *fn, u64 offset);
u32 boot_progress(const struct xsc_model *fn);
void health_reset(struct xsc_model *fn);
void temperature_changed(struct xsc_model *fn);

/* switch.c */
enum route { ROUTE_ETHERNET, ROUTE_MAD, ROUTE_RC, ROUTE_LOOPBACK };
void switch_send(struct xsc_model *fn, const struct packet *packet, enum route route);
void switch_send_roce(struct xsc_model *fn, const struct packet *packet, enum route route);
bool switch_wants(const struct port *port, const struct packet *packet);
void switch_receive(struct port *port, const struct packet *packet);
void function_receive(struct xsc_model *fn, const struct packet *packet, bool looped);

/* cable.c */
void cable_send(struct port *port, const struct packet *packet);
void cable_receive(struct port *port, const u8 *frame, u32 length);
void cable_run(struct port *port);
void cable_count_discard(struct port *port, const struct packet *packet);

/* qos.c */
void qos_power_on(struct port *port);
unsigned int qos_priority(const struct port *port, const struct packet *packet);

/* dcqcn.c */
void dcqcn_reset(struct port *port);

static inline u32 cc_value(const struct port *port, u32 offset)
{
	return get_be(port->dcqcn + offset, 4);
}

/* rates.c */
void rate_charge(struct port *port, struct rate_limit *limit, u32 bytes);

/* lldp.c */
bool lldp_agent_takes(const struct port *port, const struct packet *packet);
void lldp_run(struct port *port);

/* vf.c */
struct retagged {
	struct packet packet;
	u8 frame[FRAME_MAX];
};

void policy_reset(struct xsc_model *fn);
u32 vf_vector_pool(const struct xsc_model *fn);
bool may_use_address(const struct xsc_model *fn, const u8 *mac);
bool is_promiscuous(const struct xsc_model *fn);
/* These two return @packet, or its changed copy in @room, or NULL if it is dropped. */
const struct packet *port_vlan_push(const struct xsc_model *fn, const struct packet *packet,
				    struct retagged *room);
const struct packet *port_vlan_pop(const struct xsc_model *fn, const struct packet *packet,
				   struct retagged *room);

/* counters.c */
void counters_reset(struct xsc_model *fn);
void counters_print(struct xsc_model *fn, FILE *out);
void counters_fill(struct xsc_model *fn, u64 base, u64 step);
u64 *counter_named(struct xsc_model *fn, const char *name);

/* keys.c */
void keys_set_defaults(struct xsc_model *fn);

#endif
