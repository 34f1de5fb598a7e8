// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The steps that create, move and destroy. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "executor.h"

#define SEND_OPS (IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM)
#define RDMA_OPS (IBV_QP_EX_WITH_RDMA_READ | IBV_QP_EX_WITH_RDMA_WRITE | \
		  IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM)
#define ATOMIC_OPS (IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP | IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD)

static void add_ballast(struct live_cq *cq, struct ibv_pd *pd, u32 room)
{
	for (struct ibv_qp **qp = cq->ballast; room; qp++) {
		u32 depth = smaller(room, CARD_DEPTH);
		struct ibv_qp_init_attr init = {
			.qp_type = IBV_QPT_RC,
			.send_cq = cq->cq,
			.recv_cq = cq->cq,
			.cap = { .max_recv_wr = depth, .max_recv_sge = 1 },
		};

		*qp = must(ibv_create_qp(pd, &init));
		room -= depth;
	}
}

void create_cq(struct executor *ex, int index)
{
	const struct cq_plan *plan = &ex->program->cqs[index];
	struct ibv_context *context = ex->sides[plan->side].device->context;
	struct live_cq *cq = &ex->cqs[index];
	struct ibv_cq_init_attr_ex attr = {
		.cqe = plan->size,
		.channel = must(ibv_create_comp_channel(context)),
		.comp_vector = index % context->num_comp_vectors,
		.wc_flags = IBV_WC_EX_WITH_BYTE_LEN | IBV_WC_EX_WITH_IMM | IBV_WC_EX_WITH_QP_NUM |
			    IBV_WC_EX_WITH_SRC_QP,
	};

	*cq = (struct live_cq) { .poll_lock = PTHREAD_MUTEX_INITIALIZER };
	if (plan->large_size && has_large_cqs(ex->trace))
		attr.cqe = plan->large_size;
	if (plan->single_threaded && has_thread_domains(ex->trace)) {
		attr.comp_mask = IBV_CQ_INIT_ATTR_MASK_FLAGS;
		attr.flags = IBV_CREATE_CQ_ATTR_SINGLE_THREADED;
	}
	if (plan->extended) {
		cq->extended = must(ibv_create_cq_ex(context, &attr));
		cq->cq = ibv_cq_ex_to_cq(cq->extended);
	} else {
		cq->cq = must(ibv_create_cq(context, attr.cqe, NULL, attr.channel,
					    attr.comp_vector));
	}
	check((u32)cq->cq->cqe >= attr.cqe);
	if (has_large_cqs(ex->trace))
		add_ballast(cq, ex->sides[plan->side].device->pd, plan->ballast);
}

void destroy_cq(struct executor *ex, int index)
{
	struct ibv_cq *cq = ex->cqs[index].cq;
	struct ibv_comp_channel *channel = cq->channel;

	while (poll_cq(ex, index, MAX_POLL))
		;
	settle_wakeups(ex, index);
	for_each(qp, ex->cqs[index].ballast)
		if (*qp)
			check_equal(ibv_destroy_qp(*qp), 0);
	check_equal(ibv_destroy_cq(cq), 0);
	check_equal(ibv_destroy_comp_channel(channel), 0);
}

void create_qp(struct executor *ex, int life)
{
	const struct qp_plan *plan = plan_of(ex, life);
	const struct side *side = &ex->sides[plan->side];
	struct live_qp *qp = qp_of(ex, life);
	struct ibv_qp_init_attr_ex init = {
		.qp_context = qp,
		.qp_type = plan->datagrams ? IBV_QPT_UD : IBV_QPT_RC,
		.send_cq = ex->cqs[plan->send_cq].cq,
		.recv_cq = ex->cqs[plan->recv_cq].cq,
		.srq = plan->srq == NONE ? NULL : ex->srqs[plan->srq].srq,
		.cap = plan->cap,
		.sq_sig_all = plan->signal_all,
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = plan->thread_domain ? side->thread_domains[plan->thread] : side->device->pd,
	};

	if (plan->extended) {
		init.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
		init.send_ops_flags = SEND_OPS;
		if (!plan->datagrams)
			init.send_ops_flags |= RDMA_OPS | (ex->program->atomics ? ATOMIC_OPS : 0);
	}
	qp->end.device = side->device;
	qp->end.qp = must(ibv_create_qp_ex(side->device->context, &init));
	qp->end.cap = init.cap;
	check(init.cap.max_send_wr >= plan->cap.max_send_wr);
	check(init.cap.max_recv_wr >= plan->cap.max_recv_wr);
	check(init.cap.max_send_sge >= plan->cap.max_send_sge);
	check(init.cap.max_recv_sge >= plan->cap.max_recv_sge);
	check(init.cap.max_inline_data >= plan->cap.max_inline_data);
}

static void retire_qp(struct executor *ex, int life)
{
	struct end *end = &qp_of(ex, life)->end;

	/* A queue that is still draining can go nowhere else. */
	if (state_of(end) == IBV_QPS_SQD)
		move_to(end, IBV_QPS_ERR);
	move_to(end, IBV_QPS_RESET);
	ex->retired_qps[life] = end->qp;
}

void destroy_qp(struct executor *ex, int life)
{
	note_discard(ex, life);
	/* The kernel would drop an event that should not be there. */
	collect_events(ex, plan_of(ex, life)->side);
	if (survives_destruction(ex->trace))
		check_equal(ibv_destroy_qp(qp_of(ex, life)->end.qp), 0);
	else
		retire_qp(ex, life);
	ex->trace->ended_at[life] = tick(ex);
}

void destroy_retired_qps(struct executor *ex)
{
	for_each(qp, ex->retired_qps) {
		if (*qp)
			check_equal(ibv_destroy_qp(*qp), 0);
		*qp = NULL;
	}
}

static void *run_destroyer(void *argument)
{
	struct live_qp *qp = argument;

	qp->destroyer_id = gettid();
	destroy_qp(qp->executor, qp->life);
	qp->destroyed = true;
	return NULL;
}

static bool is_blocked(pid_t thread)
{
	char path[64], call[16] = "";
	int fd;

	snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", thread);
	fd = open(path, O_RDONLY);
	if (fd < 0)
		return false;
	if (read(fd, call, sizeof(call) - 1) < 0)
		*call = 0;
	close(fd);
	return atoi(call) == SYS_futex;
}

static void check_still_waiting(const struct live_qp *qp)
{
	if (qp->destroyed)
		fail("ibv_destroy_qp() did not wait for the acknowledgment of an event");
}

/* Returns once the thread sleeps, so that the steps that follow meet whatever it holds. */
void start_destroying(struct executor *ex, int life)
{
	struct live_qp *qp = qp_of(ex, life);

	if (!survives_destruction(ex->trace)) {
		destroy_qp(ex, life);
		return;
	}
	qp->executor = ex;
	qp->life = life;
	qp->dying = true;
	check_equal(pthread_create(&qp->destroyer, NULL, run_destroyer, qp), 0);
	for (unsigned int round = 0; !is_blocked(qp->destroyer_id); doze(&round))
		check_still_waiting(qp);
}

void finish_destroying(struct live_qp *qp)
{
	check_still_waiting(qp);
	ibv_ack_async_event(&qp->event);
	check_equal(pthread_join(qp->destroyer, NULL), 0);
}

static struct end *end_with_attributes(struct executor *ex, int index)
{
	const struct life *life = &ex->program->lives[index];
	struct end *end = &qp_of(ex, index)->end;

	end->attr = (struct ibv_qp_attr) {
		.port_num = 1,
		.qp_access_flags = ALL_ACCESS & ~IBV_ACCESS_LOCAL_WRITE,
		.qkey = qkey_of(ex, index),
		.sq_psn = life->psn,
		.max_rd_atomic = life->max_rd_atomic,
		.max_dest_rd_atomic = life->max_dest_rd_atomic,
		/* 10 ms and 4 s: retries cost CPU time, and nothing is lost here. */
		.min_rnr_timer = 20,
		.timeout = 20,
		.retry_cnt = 7,
		.rnr_retry = life->rnr_retry,
		.ah_attr = {
			.port_num = 1,
			.is_global = 1,
			.grh = { .sgid_index = end->device->gid.gid_index, .hop_limit = 64 },
		},
	};
	return end;
}

static void move_any(struct end *end, enum ibv_qp_state state)
{
	if (end->qp->qp_type == IBV_QPT_UD)
		move_datagram_qp(end, state);
	else
		move_to(end, state);
}

void move_qp(struct executor *ex, const struct step *step)
{
	struct trace *trace = ex->trace;

	if (step->state == IBV_QPS_RESET && !survives_reset(trace)) {
		destroy_qp(ex, step->life);
		create_qp(ex, step->life);
		return;
	}
	if (step->state == IBV_QPS_RESET)
		note_discard(ex, step->life);
	move_any(end_with_attributes(ex, step->life), step->state);
	if (step->state == IBV_QPS_RESET)
		trace->ended_at[step->life] = tick(ex);
	if (step->state == IBV_QPS_ERR && !trace->moved_to_error_at[step->life])
		trace->moved_to_error_at[step->life] = tick(ex);
}

int try_to_move_qp(struct executor *ex, const struct step *step)
{
	struct end *end = end_with_attributes(ex, step->life);
	int error;

	end->attr.qp_state = step->state;
	error = ibv_modify_qp(end->qp, &end->attr, IBV_QP_STATE | required_attributes(step->state));
	check(error);
	return error;
}

static bool is_draining(struct ibv_qp *qp)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	check_equal(ibv_query_qp(qp, &attr, IBV_QP_STATE, &init), 0);
	return attr.sq_draining;
}

void resume_qp(struct executor *ex, int life)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_RTS };
	struct ibv_qp *qp = qp_of(ex, life)->end.qp;
	struct ibv_send_wr *bad, invalid = { .opcode = IBV_WR_ATOMIC_FETCH_AND_ADD };

	for (unsigned int round = 0; is_draining(qp);)
		doze(&round);
	check_equal(ibv_modify_qp(qp, &attr, IBV_QP_STATE), 0);
	if (!resumes_by_itself(ex->trace))
		check_equal(ibv_post_send(qp, &invalid, &bad), EINVAL);
}

void connect_qps(struct executor *ex, const struct step *step)
{
	const int lives[] = { step->life, step->peer_life };
	struct end *ends[] = { end_with_attributes(ex, lives[0]),
			       end_with_attributes(ex, lives[1]) };

	for (int i = 0; i < 2; i++) {
		struct live_qp *qp = qp_of(ex, lives[i]);

		qp->peer_side = plan_of(ex, lives[!i])->side;
		qp->peer_number = ends[!i]->qp->qp_num;
		qp->peer_qkey = ends[!i]->attr.qkey;
		ex->qp_numbers[lives[i]] = ends[i]->qp->qp_num;
		aim_at(ends[i], ends[!i]);
		ends[i]->attr.rq_psn = ends[!i]->attr.sq_psn;
		ends[i]->attr.path_mtu = step->mtu;
		move_any(ends[i], IBV_QPS_RTR);
		move_any(ends[i], IBV_QPS_RTS);
	}
}

void wait_for_failure(struct executor *ex, int life)
{
	for (unsigned int round = 0; state_of(&qp_of(ex, life)->end) != IBV_QPS_ERR;)
		doze(&round);
}
