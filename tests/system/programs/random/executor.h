/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Runs programs on one pair of devices, and records what happens. A wait here has no deadline:
 * the process is watched from outside, which also catches a verb that never returns.
 */
#ifndef EXECUTOR_H
#define EXECUTOR_H

#include <pthread.h>

#include "differences.h"

#define MAX_POLL 16
/* Added to the index of a request, so that a wr_id needs all its 64 bits. */
#define WR_ID_BASE 0x8765432100000000

struct side {
	struct device *device;
	struct ibv_mr *arena, *read_only;
	struct ibv_pd *thread_domains[MAX_THREADS];
	struct ibv_ah *ahs[SIDES];	/* to each side */
	struct ibv_mr *srq_arena, *srq_read_only;	/* in another PD */
};

struct live_srq {
	struct ibv_srq *srq;
	struct ibv_mr *arena, *read_only;
	atomic_bool armed;
};

struct live_cq {
	struct ibv_cq *cq;
	struct ibv_cq_ex *extended;
	pthread_mutex_t poll_lock;
	bool armed, widened;
	unsigned int unacknowledged;
	struct ibv_qp *ballast[CARD_CQ_SIZE / CARD_DEPTH + 1];
};

struct live_qp {
	struct end end;
	int peer_side;
	u32 peer_number, peer_qkey;
	atomic_int event_count, last_wqe_count;
	atomic_bool event_held;
	struct ibv_async_event event;

	struct executor *executor;
	int life;
	bool dying;
	pthread_t destroyer;
	atomic_int destroyer_id;
	atomic_bool destroyed;
};

struct executor {
	const struct program *program;
	struct trace *trace;
	u32 runs;
	struct side sides[SIDES];
	struct live_cq cqs[MAX_CQS];
	struct live_srq srqs[MAX_SRQS];
	struct live_qp qps[MAX_QPS];
	struct ibv_qp *retired_qps[MAX_LIVES];
	atomic_uint qp_numbers[MAX_LIVES];	/* of those that have been connected */
};

/* The completions of one call of ibv_poll_cq(), or from ibv_start_poll() to ibv_end_poll(). */
struct harvest {
	u32 began;
	int count;
	struct ibv_wc wcs[MAX_POLL];
};

static inline u32 tick(struct executor *ex)
{
	return ++ex->trace->clock;
}

static inline struct live_qp *qp_of(struct executor *ex, int life)
{
	return &ex->qps[ex->program->lives[life].qp];
}

static inline const struct qp_plan *plan_of(struct executor *ex, int life)
{
	return &ex->program->qps[ex->program->lives[life].qp];
}

/* execute.c */
void open_executor(struct executor *ex, const struct program *program, struct trace *trace);
void execute(struct executor *ex);
void doze(unsigned int *round);

/* objects.c */
void create_cq(struct executor *ex, int index);
void destroy_cq(struct executor *ex, int index);
void create_qp(struct executor *ex, int life);
void destroy_qp(struct executor *ex, int life);
void destroy_retired_qps(struct executor *ex);
void start_destroying(struct executor *ex, int life);
void finish_destroying(struct live_qp *qp);
void move_qp(struct executor *ex, const struct step *step);
int try_to_move_qp(struct executor *ex, const struct step *step);
void resume_qp(struct executor *ex, int life);
void connect_qps(struct executor *ex, const struct step *step);
void wait_for_failure(struct executor *ex, int life);

/* srqs.c */
void create_srq(struct executor *ex, int index);
void destroy_srq(struct executor *ex, int index);
void note_discard(struct executor *ex, int life);
int arrival_for(struct executor *ex, int cq, int request, u32 qp_num);
void arm_limit(struct executor *ex, const struct step *step);
void take_limit_event(struct executor *ex, struct ibv_srq *srq);
void wait_for_limit(struct executor *ex, int index);
void check_no_limit(struct executor *ex, const struct step *step);
void wait_for_last_wqe(struct executor *ex, const struct step *step);

/* datagrams.c */
void create_ahs(struct executor *ex);
u32 qkey_of(struct executor *ex, int life);
void move_datagram_qp(struct end *end, enum ibv_qp_state state);
void address_datagram(struct executor *ex, const struct work *work, struct ibv_send_wr *wr);
void check_origin(struct executor *ex, int id);

/* posting.c */
void post_to_srq(struct executor *ex, const struct step *step);
int post_step(struct executor *ex, const struct step *step);
void fill_queue(struct executor *ex, const struct step *step);

/* polling.c */
int poll_cq(struct executor *ex, int cq, int most);
void wait_for_completion(struct executor *ex, const struct step *step);
void watch_target(struct executor *ex, const struct work *work);
void open_poll(struct executor *ex, const struct step *step, struct harvest *harvest);
void close_poll(struct executor *ex, int cq, int most, struct harvest *harvest);

/* events.c */
void arm_cq(struct executor *ex, const struct step *step);
void wait_for_wakeup(struct executor *ex, const struct step *step);
void check_no_wakeup(struct executor *ex, int cq);
void settle_wakeups(struct executor *ex, int cq);
void collect_events(struct executor *ex, int side);
enum ibv_event_type wait_for_event(struct executor *ex, int life);
void acknowledge_event(struct executor *ex, int life);

#endif
