/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A random verbs program, as data. It names no device, address or key, so that the same one runs
 * anywhere. Each thread has its own connections, and shares CQs and contexts with the others.
 */
#ifndef PROGRAM_H
#define PROGRAM_H

#include <stdio.h>

#include "../lib/work.h"

#define SIDES 2
#define MAX_THREADS 3
#define MAX_CQS 8
#define MAX_SRQS (SIDES * MAX_THREADS)
#define MAX_QPS 96
#define MAX_LIVES 256
#define MAX_STEPS 1024
#define MAX_WORKS 8192
#define NONE (-1)

#define MAX_DEPTH 16
/* The most requests that a device may make of a queue for which MAX_DEPTH were asked. */
#define MAX_CAPACITY 64
/* The same two for a deep queue. */
#define MAX_DEEP 1300
#define MAX_DEEP_CAPACITY 2048
#define MAX_PIECES 16
#define LONG_MESSAGE 9000
#define MAX_MESSAGE 70000
#define GRH_SIZE 40

/* Addresses are offsets in one arena. A second region covers its start, and grants no rights. */
#define ARENA_SIZE (512 * KIB)
#define READ_ONLY_SIZE (12 * KIB)

/* Beyond these, and those of struct features, a queue is assisted. */
#define CARD_DEPTH 1024
#define CARD_CQ_SIZE 32704

/* What the chip itself can do. A seed gives the same program wherever these are the same. */
struct features {
	u32 send_sges;
	u32 inline_size;
	u32 mtu;		/* of the port, in bytes */
	bool atomics;
};

struct cq_plan {
	int side;
	int owner;		/* the thread that arms it */
	bool shared;		/* between threads */
	bool extended;
	bool single_threaded;
	bool assisted;		/* some queue of it is, or may be */
	u32 size;		/* that the program needs */
	u32 large_size;		/* to ask for instead, or 0 */
	u32 ballast;		/* the room that idle QPs take in it */
};

/* It belongs to one thread, and so do its QPs' receive CQs. */
struct srq_plan {
	int side;
	u32 depth, sges;
	bool own_pd;
	bool runs_dry;		/* messages may come before their requests */
};

struct qp_plan {
	int side, thread;
	int send_cq, recv_cq;
	int srq;		/* or NONE */
	int life_count;
	bool datagrams;		/* it is UD */
	struct ibv_qp_cap cap;
	bool signal_all;
	bool extended;
	bool thread_domain;
	int most_events;	/* asynchronous ones */
	int awaited_events;	/* the first so many */
};

/* A QP from its creation or a reset until the next. */
struct life {
	int qp;
	u32 psn;
	u8 rnr_retry;
	u8 max_rd_atomic, max_dest_rd_atomic;
};

enum fault {
	NO_FAULT,
	BAD_LKEY,
	PAST_LOCAL_END,
	NO_LOCAL_RIGHT,
	BAD_RKEY,
	PAST_REMOTE_END,
	NO_REMOTE_RIGHT,
	NO_READ_RESOURCES,
	NO_RECEIVE,
	SHORT_RECEIVE,
	BAD_RECEIVE_KEY,
	PAST_RECEIVE_END,
	READ_ONLY_RECEIVE,
};

enum refusal {
	ACCEPTED,
	QUEUE_FULL,
	TOO_MANY_SGES,
	INLINE_TOO_LONG,
	WITH_THE_REST,		/* of a list or a batch that is refused or aborted */
};

/* Why a datagram that has been sent is dropped. */
enum loss {
	DELIVERED,
	WRONG_QKEY,
	RECEIVE_TOO_SHORT,
	NOTHING_POSTED,
};

/* How a request may end. Where it races with a failure, there is more than one way. */
enum fate {
	SUCCEEDS = 1,
	FAILS = 2,
	FLUSHED = 4,
	TIMES_OUT = 8,
};

struct range {
	u32 offset, length;
};

/*
 * A send or receive request. Its index is its wr_id.
 *
 * Which request of an SRQ a message gets depends on timing. So a QP with an SRQ has arrivals where
 * others have receives: each stands for whichever request its partner takes, and is never posted.
 */
struct work {
	int life, cq;		/* NONE for a request of an SRQ */
	int srq;		/* NONE unless it is that, or an arrival */
	bool is_receive;
	enum ibv_wr_opcode opcode;
	unsigned int flags;
	bool signalled;		/* by its flags, by its QP, or by being a receive */
	u32 piece_count;
	struct range pieces[MAX_PIECES];
	u32 length;
	u32 remote;
	u64 operand, swap;	/* the first is also the immediate */
	enum fault fault;
	u32 bad_piece;		/* where the fault is in a buffer of its own */
	enum refusal refusal;
	bool needs_fence;	/* it sends what the previous request fetched */
	bool filler;
	bool datagram;		/* it is on a UD QP */
	enum loss loss;
	int partner;		/* the receive that a send consumes, and the reverse */

	unsigned int fates;
	bool bytes_open;	/* it may have written all, some or none of its bytes */
	bool before_local_fault;
};

enum step_kind {
	CREATE,
	MOVE,			/* to INIT, SQD, ERR or RESET */
	FORBIDDEN_MOVE,
	RESUME,			/* from SQD */
	CONNECT,
	QUERY,
	AWAIT_FAILURE,		/* by querying */
	DESTROY,
	START_DESTROY,		/* in a new thread, where it waits for an acknowledgment */
	DESTROY_BUSY_CQ,
	POST,
	FILL,			/* posts as many of its fillers as the device has room for */
	POLL,
	AWAIT_COMPLETION,
	WATCH_MEMORY,		/* until a WRITE has landed, with no call of any verb */
	START_POLL,		/* skipped, like its end, if its request has been polled already */
	END_POLL,
	ARM,
	AWAIT_WAKEUP,
	EXPECT_NO_WAKEUP,
	AWAIT_EVENT,
	ACK_EVENT,
	POST_TO_SRQ,
	ARM_LIMIT,
	AWAIT_LIMIT,
	EXPECT_NO_LIMIT,
	AWAIT_LAST_WQE,		/* and then empties the CQ */
};

enum interface { LIST, BATCH, ABORTED_BATCH };

struct step {
	enum step_kind kind;
	int life, peer_life, cq, srq;
	int work, count;	/* the first request and their number, a poll's size, or a limit */
	enum interface interface;
	u32 taken, spare;	/* FILL: the places in use already, and those to leave free */
	enum ibv_qp_state state;
	enum ibv_mtu mtu;
	bool failed;		/* the QP is failing, or this step shows that it has */
	bool solicited_only;
	bool woken_by_error;
	bool ack_late;
	bool delayed;		/* so that messages get there first */
};

struct program {
	u64 seed;
	bool atomics;
	int thread_count, cq_count, srq_count, qp_count, life_count, step_count, work_count;
	int first_step[MAX_THREADS + 1];
	struct cq_plan cqs[MAX_CQS];
	struct srq_plan srqs[MAX_SRQS];
	struct qp_plan qps[MAX_QPS];
	struct life lives[MAX_LIVES];
	struct step steps[MAX_STEPS];
	struct work works[MAX_WORKS];
};

static inline u32 smaller(u32 a, u32 b)
{
	return a < b ? a : b;
}

static inline bool is_srq_request(const struct work *work)
{
	return work->life == NONE;
}

static inline bool is_arrival(const struct work *work)
{
	return work->srq != NONE && !is_srq_request(work);
}

static inline bool is_atomic(const struct work *work)
{
	return work->opcode == IBV_WR_ATOMIC_CMP_AND_SWP ||
	       work->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD;
}

static inline bool is_write(const struct work *work)
{
	return !work->is_receive &&
	       (work->opcode == IBV_WR_RDMA_WRITE || work->opcode == IBV_WR_RDMA_WRITE_WITH_IMM);
}

/* Whether data comes back from the responder. */
static inline bool fetches(const struct work *work)
{
	return work->opcode == IBV_WR_RDMA_READ || is_atomic(work);
}

static inline bool is_local(enum fault fault)
{
	return fault >= BAD_LKEY && fault <= NO_LOCAL_RIGHT;
}

static inline bool is_in_receive(enum fault fault)
{
	return fault >= BAD_RECEIVE_KEY && fault <= READ_ONLY_RECEIVE;
}

static inline bool has_bad_piece(const struct work *work)
{
	if (is_arrival(work))
		return false;
	return work->is_receive ? is_in_receive(work->fault) : is_local(work->fault);
}

static inline u32 bytes_before(const struct work *work, u32 piece)
{
	u32 bytes = 0;

	while (piece--)
		bytes += work->pieces[piece].length;
	return bytes;
}

static inline bool denies_access(enum fault fault)
{
	return fault >= BAD_RKEY && fault <= NO_REMOTE_RIGHT;
}

/* The arena's first contents, from a multiple of 8 on. */
static inline void fill_arena(u64 *words, u32 offset, u32 length, u64 seed)
{
	for (u32 i = 0; i < length / 8; i++)
		words[i] = (seed * ARENA_SIZE + offset / 8 + i + 1) * 0x9e3779b97f4a7c15;
}

void generate(struct program *program, u64 seed, const struct features *features);

void print_program(FILE *out, const struct program *program);
void print_step(FILE *out, const struct program *program, int index);
void print_work(FILE *out, const struct program *program, int id);

#endif
