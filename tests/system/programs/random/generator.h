/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The generator's picture of a program so far. It knows which requests are bound to complete, and
 * so what a program may wait for, and which race with a failure. It predicts no status, field or
 * byte: those come from soft-RoCE.
 */
#ifndef GENERATOR_H
#define GENERATOR_H

#include "program.h"

#define MAX_CONNECTIONS 3

/* The counts are positions in works[], where each request stays for the life of the QP. */
struct queue {
	short works[MAX_WORKS];
	int posted;
	int started;		/* nothing holds these back */
	int certain;		/* nothing can change how these end */
	int polled;		/* these take no room any more */
	int paired;		/* these have a partner, or need none */
	int depth, cq;
	int peak;		/* of the room that it takes in its CQ */
};

enum phase {
	ABSENT,
	IN_RESET,
	IN_INIT,
	UP,
	DOOMED,			/* a faulty request will fail it, or has */
	CUT_OFF,		/* it may fail by itself, or never */
	IN_ERROR,
};

/* The counts are of requests. A message that races with a failure may take one, or not. */
struct shared_queue {
	int index;
	u32 shortest, longest;	/* of its requests; a sound message fits any */
	int posted;
	int promised;		/* to arrivals */
	int claimed;		/* at most so many have been taken */
	int polled;		/* at least so many */
	int limit;		/* or 0 */
	bool limit_silent;	/* it cannot have been reached */
};

struct endpoint {
	struct connection *connection;
	struct endpoint *peer;
	enum phase phase;
	int qp, life;
	struct queue sends, receives;
	struct shared_queue *srq;
	bool last_wqe_seen;
	u32 counter;		/* the word that its atomics work on */
	u64 counter_value;
	bool paused;		/* in SQD */
	bool stray_sends;	/* a new receive might catch a send of the broken connection */
	bool event_due, event_held;
};

struct connection {
	struct endpoint ends[2];
	bool datagrams;		/* its ends are UD QPs, which send only to each other */
	bool intact;
	enum fault fault;	/* it gets at most one */
	struct endpoint *culprit;
	bool culprit_fetches;
	bool culprit_may_miss_it;	/* and then would go on sending */
};

struct arming {
	struct step *step;	/* NULL unless the CQ is armed */
	int waker;		/* a request that is bound to end it */
	bool silent;		/* nothing can have ended it */
	bool littered;		/* the CQ may hold completions of a past life */
};

struct generator {
	struct program *program;
	const struct features *features;
	u64 dice;
	u32 arena_used;
	u32 fault_percent;
	u32 wide_percent;	/* 0 keeps the whole program within the card's limits */
	u32 deep_percent;
	u32 datagram_percent;	/* of connections */
	bool flooding;		/* requests are tiny and sound */

	/* The rest is about the thread that is being generated. */
	int thread;
	int connection_count;
	struct connection connections[MAX_CONNECTIONS];
	struct arming armings[MAX_CQS];
	struct shared_queue srqs[SIDES];
	u32 srq_percent;	/* of QPs */
	int dying_life;		/* its destruction waits for an acknowledgment */
};

#define for_each_endpoint(end, gen) \
	for (int i_ = 0; i_ < 2 * (gen)->connection_count && \
	     ((end) = &(gen)->connections[i_ / 2].ends[i_ % 2]); i_++)

/* dice.c */
u64 random_bits(struct generator *gen);
u32 between(struct generator *gen, u32 least, u32 most);
bool chance(struct generator *gen, u32 percent);
#define one_of(gen, array) ((array)[between(gen, 0, ARRAY_SIZE(array) - 1)])

/* forecast.c */
struct work *work_at(struct generator *gen, const struct queue *queue, int position);
int room_in(const struct queue *queue);
int unpaired(struct generator *gen, struct endpoint *end, struct queue *queue);
bool is_awaitable(struct generator *gen, struct endpoint *end, struct queue *queue, int position);
void forecast_post(struct generator *gen, struct endpoint *end, int id);
void forecast_resumption(struct generator *gen, struct endpoint *end);
void forecast_polled(struct generator *gen, struct endpoint *end, struct queue *queue,
		     int position);
void forecast_failure_seen(struct generator *gen, struct endpoint *end);
void forecast_move_to_error(struct generator *gen, struct endpoint *end);
void forecast_end_of_life(struct generator *gen, struct endpoint *end);
void forecast_arming(struct generator *gen, struct step *step);

/* sizes.c */
void plan_assistance(struct generator *gen);
void plan_capacities(struct generator *gen, struct endpoint *end);

/* compose.c: each adds a request to the program, and returns its index. */
u32 allocate(struct generator *gen, u32 length, u32 alignment);
int compose_send(struct generator *gen, struct endpoint *end);
int compose_plain_send(struct generator *gen, struct endpoint *end, enum ibv_wr_opcode opcode);
int compose_bad_datagram(struct generator *gen, struct endpoint *end);
int compose_message(struct generator *gen, struct endpoint *end);
int compose_receive(struct generator *gen, struct endpoint *end);
int compose_srq_request(struct generator *gen, struct shared_queue *srq, enum fault fault);
int compose_copy(struct generator *gen, int id);

/* The actions. Each adds steps to the program, unless it does not apply to the endpoint now. */
struct step *add_step(struct generator *gen, enum step_kind kind, const struct endpoint *end);
bool has_room_for(const struct generator *gen, int works);

/* traffic.c */
bool can_send(const struct endpoint *end);
bool can_receive(const struct endpoint *end);
void post_sends(struct generator *gen, struct endpoint *end);
void post_receives(struct generator *gen, struct endpoint *end);
void post_refused(struct generator *gen, struct endpoint *end);
void overflow_sends(struct generator *gen, struct endpoint *end);
void overflow_receives(struct generator *gen, struct endpoint *end);
void fail_datagram(struct generator *gen, struct endpoint *end);
void await_some(struct generator *gen, struct endpoint *end);
void await_all(struct generator *gen, struct endpoint *end);
void poll_once(struct generator *gen, struct endpoint *end);
struct step *start_poll(struct generator *gen, struct endpoint *end);
void arm(struct generator *gen, struct endpoint *end);
void check_wakeups(struct generator *gen, struct endpoint *end);

/* sharing.c */
void plan_srqs(struct generator *gen);
void join_srq(struct generator *gen, struct endpoint *end);
bool may_make_wait(struct generator *gen, const struct endpoint *end);
void expect_arrivals(struct generator *gen, struct endpoint *end, int count);
void send_ahead(struct generator *gen, struct endpoint *end);
void spoil_srq(struct generator *gen, struct endpoint *end);
void use_limit(struct generator *gen, struct endpoint *end);
void converge(struct generator *gen, struct endpoint *end);
void await_last_wqe(struct generator *gen, struct endpoint *end);

/* stretches.c */
void watch_memory(struct generator *gen, struct endpoint *end);
void go_without_polling(struct generator *gen, struct endpoint *end);
void flood(struct generator *gen, struct endpoint *end);

/* lifecycle.c */
void bring_up(struct generator *gen, struct endpoint *end);
void pause_sends(struct generator *gen, struct endpoint *end);
void resume_sends(struct generator *gen, struct endpoint *end);
void move_to_error(struct generator *gen, struct endpoint *end);
void move_wrongly(struct generator *gen, struct endpoint *end);
void query(struct generator *gen, struct endpoint *end);
void reset(struct generator *gen, struct endpoint *end);
void destroy(struct generator *gen, struct endpoint *end);
void destroy_busy_cq(struct generator *gen, struct endpoint *end);
void await_event(struct generator *gen, struct endpoint *end);
void finish_destroy(struct generator *gen, struct endpoint *end);

#endif
