/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Event queues, completion queues, keys and queue pairs. */
#ifndef MODEL_QUEUES_H
#define MODEL_QUEUES_H

#include "card.h"

#define SEGMENT_SIZE		16
#define MAX_SEND_SEGMENTS	32
#define MAX_RECV_SEGMENTS	4
#define MAX_MESSAGE		BIT(30)
#define MAX_READS		64
#define CACHED_WQES		64
#define QP_CONTEXT_SIZE		104

static inline u64 ring_address(const u64 *pages, u64 offset)
{
	return pages[offset / PAGE_SIZE] + offset % PAGE_SIZE;
}

enum event_type {
	EQE_COMPLETION = 0x00,
	EQE_CQ_ERROR = 0x04,
	EQE_QP_FATAL = 0x05,
	EQE_QP_INVALID = 0x10,
	EQE_QP_ACCESS = 0x11,
};

struct held_event {
	STAILQ_ENTRY(held_event) link;
	u8 type;
	u16 queue;
};

struct eq {
	struct object object;
	u64 *pages;
	u32 entries;
	u32 produced, consumed;
	u32 msix_entry;
	bool armed;
	/* Events that wait for room. */
	STAILQ_HEAD(, held_event) held;
};

enum cq_arm { CQ_DISARMED, CQ_KEEP, CQ_ARM_ANY, CQ_ARM_SOLICITED };

struct cq {
	struct object object;
	u64 *pages;
	u32 page_count, pages_missing;
	u32 entries, stride;
	u64 produced, consumed;
	/* The value of @produced after the last entry that wakes a solicited-only CQ. */
	u64 solicited_at;
	u32 eqn;
	enum cq_arm arm;
	bool ignore_overrun, overflowed;
	u32 users;
};

struct completion {
	enum operation operation;
	enum wqe_error error;
	bool responder, solicited, with_imm, parse_header;
	u8 checksum_errors;
	u32 imm, length, hash, wqe_id;
};

enum access {
	ACCESS_LOCAL_READ = BIT(0),
	ACCESS_LOCAL_WRITE = BIT(1),
	ACCESS_REMOTE_READ = BIT(2),
	ACCESS_REMOTE_WRITE = BIT(3),
	ACCESS_ATOMIC = BIT(4),
};

struct key {
	struct object object;
	bool valid, physical;
	u8 key_byte, access, page_shift;
	u32 pdn;
	u64 start, length;
	u32 mtt_base, mtt_count;
};

struct pd {
	struct object object;
	u32 users;
};

struct segment {
	u64 address;
	u32 key;
	u32 length;
	bool unchecked;			/* a DMA address, whatever the key */
};

struct wqe {
	enum operation operation;
	enum wqe_error error;
	bool with_imm, solicited, signalled, is_inline, fence;
	u8 checksums;
	u32 id, length;
	/* The immediate data, or the segmentation word of an Ethernet WQE. */
	u32 imm;
	struct segment remote;
	u64 operand, compare;
	u32 first_psn, packets;
	u32 segment_count;
	union {
		struct segment segments[MAX_SEND_SEGMENTS];
		u8 data[MAX_SEND_SEGMENTS * SEGMENT_SIZE];
	};
};

struct receive_wqe {
	struct segment segments[MAX_RECV_SEGMENTS];
	u64 capacity;
};

/* Counts are of WQEs and run freely. */
struct work_queue {
	u32 offset, entries, segments;
	u32 posted, completed;
	u32 cqn;
};

struct requester {
	/* The WQEs from sq.completed up to @fetched, each at its count modulo the size. */
	struct wqe *cache;
	u32 fetched;
	/* The next WQE and packet to send, which a retransmission moves back. */
	u32 sending, send_psn;
	u32 unacked_psn, unsent_psn, next_wqe_psn;
	u8 retry_limit, rnr_limit, read_limit;
	u8 retries, rnr_retries, reads;
	bool went_back;
	u8 silent_ticks;
	u64 tick_at, resume_at;
};

/* A READ or atomic that is yet to be answered. */
struct response {
	struct segment source;
	u32 psn, msn, sent;
	bool atomic, repeated;
	u64 original;
};

struct responder {
	u32 expected_psn, msn;
	/* The message under way, or OP_UNKNOWN. */
	enum operation operation;
	struct segment target;
	struct receive_wqe wqe;
	u32 received;
	bool nak_sent, rnr_sent;
	u8 read_limit, access;

	struct response *responses;
	u32 responses_queued, responses_done;
	/* An ACK or NAK may not overtake them. */
	bool ack_waiting;
	u8 ack_syndrome;
	u32 ack_psn;
	/* The last atomics, so that a repeated one is not executed twice. */
	struct response *atomics;
	u32 atomics_done;
};

struct reaction_point {
	u32 increases_left, alpha_updates_left;
	u64 bytes, period_ends;
};

enum qp_type { QP_RC = 0, QP_MAD = 1, QP_RAW = 2, QP_RAW_TSO = 6, QP_RAW_TX = 7 };
enum qp_state { QP_RESET, QP_INIT, QP_RTR, QP_RTS, QP_SQER, QP_SQD, QP_ERR };

struct qp {
	struct object object;
	enum qp_type type;
	enum qp_state state;
	u32 pdn;
	u64 *pages;
	struct work_queue sq, rq;

	bool is_ready, is_timed;
	u64 paced_until;

	TAILQ_ENTRY(qp) ready_link;
	TAILQ_ENTRY(qp) timed_link;

	/* The state to enter when the flush handshake has been polled often enough. */
	u32 flush_polls_left;
	enum qp_state flush_target;

	bool stalled;
	bool attached;			/* to the transmit scheduler */
	u8 context[QP_CONTEXT_SIZE];
	struct path path;
	bool loopback;
	u32 remote_qpn, mtu;
	u32 bytes;
	struct requester req;
	struct responder rsp;
	struct reaction_point rp;
	u64 last_cnp_at;
};

static inline bool qp_is_raw(const struct qp *qp)
{
	return qp->type >= QP_RAW;
}

static inline bool qp_receives(const struct qp *qp)
{
	return qp->state == QP_RTR || qp->state == QP_RTS || qp->state == QP_SQD;
}

/* eq.c */
void eq_post(struct eq *eq, enum event_type type, u32 queue);
void eq_doorbell(struct eq *eq, u32 index, bool arm);
void eq_free(struct eq *eq);

/* cq.c */
void cq_complete(struct qp *qp, const struct completion *done);
void cq_doorbell(struct cq *cq, u32 index, enum cq_arm arm);
void cq_free(struct cq *cq);

/* memory.c */
enum memory_result { MEMORY_OK, MEMORY_DENIED, MEMORY_FAULT };

static inline enum wqe_error memory_error(enum memory_result result, enum wqe_error if_denied)
{
	return result == MEMORY_DENIED ? if_denied : result ? ERR_DATA_DMA : WQE_OK;
}

/* These two check a range, and copy nothing, if @buf is NULL. */
enum memory_result memory_access(struct qp *qp, const struct segment *segment, u32 offset,
				 void *buf, u32 length, enum access access);
enum memory_result memory_scatter(struct qp *qp, const struct segment *segments, u32 count,
				  u32 offset, void *buf, u32 length, enum access access);
void key_free(struct key *key);
void stale_keys_clear(struct xsc_model *fn);
void pd_use(struct xsc_model *fn, u32 pdn, int change);

/* qp.c */
void qp_free(struct qp *qp);
void qp_doorbell(struct qp *qp, bool send, u32 index);

/* qp_state.c */
void qp_enter(struct qp *qp, enum qp_state state);
void qp_fail(struct qp *qp, enum event_type event);
void qp_print_loopbacks(struct xsc_model *fn, FILE *out);

/* qp_bytes.c */
void qp_count_bytes(struct qp *qp, const struct packet *packet, bool sent);

/* wqe.c */
void wqe_fetch(struct qp *qp, u32 index, struct wqe *wqe);
void wqe_complete(struct qp *qp, const struct wqe *wqe, enum wqe_error error);
enum wqe_error receive_wqe_fetch(struct qp *qp, struct receive_wqe *wqe);
enum wqe_error receive_wqe_fill(struct qp *qp, const struct receive_wqe *wqe, u32 offset,
				const u8 *data, u32 length);
void receive_wqe_complete(struct qp *qp, struct completion done);

/* engine.c */
void qp_wake(struct qp *qp);
void qp_rung(struct qp *qp);
void qp_wake_at(struct qp *qp, u64 when);
void qp_unschedule(struct qp *qp);

/* rc.c */
void rc_send(struct qp *qp, u8 *frame, const u8 *payload_end);
void rc_send_headers(struct qp *qp, const struct path *path, struct roce roce);
void rc_receive(struct xsc_model *fn, const struct packet *packet);

/* Each step sends at most one packet or WQE, and returns false if it had nothing to do. */
bool requester_step(struct qp *qp);
bool responder_step(struct qp *qp);
bool gsi_step(struct qp *qp);
bool ethernet_step(struct qp *qp);

/* Each timer function does what is due, and asks to be woken for the rest. */
void requester_timers(struct qp *qp);
void congestion_timers(struct qp *qp);

void requester_receive(struct qp *qp, const struct roce *roce);
void responder_receive(struct qp *qp, const struct roce *roce);
void gsi_resume(struct xsc_model *fn);
void gsi_receive(struct xsc_model *fn, const struct packet *packet);
void ethernet_receive(struct xsc_model *fn, const struct packet *packet);

void congestion_marked(struct qp *qp);
void congestion_notified(struct xsc_model *fn, struct qp *qp);
void congestion_sent(struct qp *qp, u32 bytes);

#endif
