/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A machine for the emulated card: memory, a clock, a hub, and the least of a
 * driver. It reaches the card through xsc_model.h alone.
 */
#ifndef RIG_H
#define RIG_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "xsc_model.h"

#define PAGE		4096
#define MILLISECOND	1000000ULL
#define SECOND		(1000 * MILLISECOND)
#define QUEUE_DEPTH	64
#define CQ_DEPTH	256
#define BUFFER_SIZE	(64 * PAGE)
#define BUFFER_IOVA	0x7f1234560000
#define ALL_ACCESS	0x1f
/* A few packets before the PSN wraps. */
#define FIRST_PSN	0xfffffa

#define CHECK(condition) \
	((condition) ? (void)0 : rig_fail(__FILE__, __LINE__, "%s", #condition))
#define CHECK_EQ(got, wanted)	rig_check_eq(__FILE__, __LINE__, #got, got, wanted)
#define CHECK_TEXT(got, part)	rig_check_text(__FILE__, __LINE__, got, part)

/* Defines a test that runs in a process of its own, on a fresh machine. */
#define TEST(name) \
	static void name(void); \
	static void __attribute__((constructor)) add_##name(void) { add_test(#name, name); } \
	static void name(void)

struct node {
	struct xsc_model *model;
	u8 mac[6];
	bool is_vf, bus_master, wants_run;
	u64 run_at;
	u32 interrupts[8];
	u32 complaints, pcie_errors;
	u32 frames_sent, last_frame_length;
	u8 last_frame[9800];

	/* What the driver knows. */
	u16 device_id;
	bool diamond, full_bar;
	u8 caps[520];
	u8 *requests, *responses;
	u32 request_slot, response_slot;
	u8 *async_ring, *completion_ring;
	u32 async_eq, completion_eq, async_seen, completions_seen;
	u8 reply[2048];
};

struct field {
	u32 offset, size;
	u64 value;
};

#define FIELDS(...)	((const struct field []) { __VA_ARGS__, {} })
#define NO_FIELDS	FIELDS({})

struct ring_cq {
	struct node *node;
	u8 *ring;
	u32 number, entries, stride, seen;
};

struct cqe {
	u8 error, opcode, checksum_errors;
	bool responder, with_imm;
	u32 qpn, imm, length, wqe_id, hash;
};

struct ring_qp {
	struct node *node;
	u8 *rq, *sq;
	u32 number, rq_segments, sq_segments, receives, sends;
};

/* One end of an RC connection, with a registered buffer. */
struct end {
	struct node *node;
	struct ring_cq cq;
	struct ring_qp qp;
	u32 pd, key;
	u8 *buffer;
};

enum work { SEND, WRITE, READ, MAD, RAW, COMPARE_SWAP, FETCH_ADD };
enum { SOLICITED = 1, SIGNALLED = 2, INLINE = 4, FENCED = 8 };

/* Offsets are into the two ends' buffers. */
struct work_request {
	enum work work;
	u32 local, remote, length, flags, imm;
	u64 operand, compare;
};

#define WR(...)		((struct work_request) { __VA_ARGS__ })

/* main.c */
void add_test(const char *name, void (*run)(void));

/* rig_machine.c */
void rig_fail(const char *file, int line, const char *format, ...)
	__attribute__((noreturn, format(printf, 3, 4)));
void rig_check_eq(const char *file, int line, const char *what, u64 got, u64 wanted);
void rig_check_text(const char *file, int line, const char *got, const char *part);
struct node *plug(const char *settings, struct node *first_port);
struct node *plug_vf(struct node *pf, unsigned int index);
void unplug_all(void);
void *dma_pages(size_t size);
/* Frees these pages, and all that were taken after them. */
void dma_give_back(void *first);
u64 bus_address(const void *memory);
void settle(void);
void pass_time(u64 nanoseconds);
/* Time passes, and no card gets to run. */
void stall_host(u64 nanoseconds);
void set(struct node *node, const char *settings);
const char *get(struct node *node, const char *key);
u64 get_value(struct node *node, const char *key);
u64 get_counter(struct node *node, const char *name);
/* Fails unless there was just one complaint since the last call, and it holds @part. */
void expect_complaint(struct node *node, const char *part);
void rig_seed(u64 seed);
u32 rig_random(u32 limit);

/* rig_mailbox.c */
enum { REQ_PID = 2, REQ_CID, RSP_PID = 6, RSP_CID, ERR_STS, VECTOR_ID };
enum { DB_SEND, DB_RECEIVE, DB_ARM, DB_CQ, DB_EQ };
u32 read_register(struct node *node, unsigned int reg);
void write_register(struct node *node, unsigned int reg, u32 value);
void doorbell(struct node *node, unsigned int kind, u32 queue, u32 index, u32 flags);
u64 cap(const struct node *node, u32 offset, u32 size);
u64 reply(const struct node *node, u32 offset, u32 size);
void attach_rings(struct node *node);
/* Returns the reply's blocks. */
u8 *submit(struct node *node, u8 idx, const u8 *in, u32 in_length, u32 out_length);
/* Takes the next response's first bytes into node->reply. Returns its idx, or -1. */
int take_response(struct node *node);
int execute(struct node *node, const u8 *in, u32 in_length, u32 out_length);
void fill(u8 *in, u16 opcode, const struct field *fields);
int command(struct node *node, u16 opcode, u32 length, const struct field *fields);
u32 create(struct node *node, u16 opcode, u32 length, const struct field *fields);
u32 put_pages(u8 *in, u32 offset, const u8 *memory, u32 size);
struct node *boot(struct node *node);
/* The next event's type << 16 | queue, or -1. */
int take_event(struct node *node, bool async);

/* rig_queues.c */
struct ring_cq make_cq(struct node *node, u32 entries);
bool poll_cq(struct ring_cq *cq, struct cqe *cqe);
struct cqe next_cqe(struct ring_cq *cq);
struct ring_qp make_qp(struct node *node, u8 type, u32 pd, const struct ring_cq *cq);
int transition(const struct ring_qp *qp, u16 opcode, const struct field *fields);
u32 make_key(struct node *node, u32 pd, u8 *buffer, u64 iova, u32 length, u8 access);
u32 make_physical_key(struct node *node, u32 pd);
void put_segment(const struct node *node, u8 *segment, u32 length, u32 key, u64 address);
u8 *begin_wqe(struct ring_qp *qp, enum work work, u32 segments, u32 length, u32 flags);
void ring_send(struct ring_qp *qp);
void post_receive(struct ring_qp *qp, u32 length, u32 key, u64 address);
struct end open_nic(struct node *node);
void enable_vfs(struct node *pf, u32 count);
void set_vlan(struct node *node, u32 vlan, bool on);
struct end make_end(struct node *node);
void connect_end(struct end *end, const struct end *peer, const struct field *changes);
void connect_nodes(struct end *a, struct node *first, struct end *b, struct node *second);
void connect_pair(struct end *a, struct end *b, const char *settings);
u8 *build_work(struct end *end, const struct end *peer, struct work_request wr);
void post(struct end *end, const struct end *peer, struct work_request wr);
/* Whether a WRITE succeeds, given the time to use up its retries. */
bool write_arrives(struct end *end, const struct end *peer);
void receive_into(struct end *end, u32 offset, u32 length);

/* hostile.c: each feeds arbitrary bytes to one parser, and checks what must hold anyway. */
void hostile_packet(const u8 *data, size_t size);
void hostile_wqe(const u8 *data, size_t size);
void hostile_mailbox(const u8 *data, size_t size);

#endif
