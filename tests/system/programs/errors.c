// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Requests that fail on the card: their statuses, their events and the flushes that follow. */
#include "lib/work.h"

#define BUFFER_SIZE (64 * KIB)

static void wrong_lkey(struct pair *pair, struct request *request)
{
	request->sge[0].lkey ^= 1;
}

static void past_local_end(struct pair *pair, struct request *request)
{
	request->sge[0].addr += BUFFER_SIZE - request->sge[0].length + 1;
}

static void read_only_locally(struct pair *pair, struct request *request)
{
	request->sge[0] = span(new_region(pair->a.qp->pd, 4 * KIB, 0), 0, 100);
}

static void wrong_rkey(struct pair *pair, struct request *request)
{
	request->wr.wr.rdma.rkey ^= 1;
}

static void no_remote_right(struct pair *pair, struct request *request)
{
	unsigned int needed = request->wr.opcode == IBV_WR_RDMA_READ ? IBV_ACCESS_REMOTE_READ :
								       IBV_ACCESS_REMOTE_WRITE;

	target_region(request, new_region(pair->b.qp->pd, 4 * KIB, ALL_ACCESS & ~needed), 0);
}

static void deregistered(struct pair *pair, struct request *request)
{
	struct ibv_mr *mr = new_region(pair->b.qp->pd, 4 * KIB, ALL_ACCESS);

	target_region(request, mr, 0);
	check_equal(ibv_dereg_mr(mr), 0);
}

static void short_receive(struct pair *pair, struct request *request)
{
	post_receive(&pair->b, 0, request->sge[0].length - 1, 9);
}

static void receive_past_end(struct pair *pair, struct request *request)
{
	post_receive(&pair->b, BUFFER_SIZE - 1, request->sge[0].length, 9);
}

static void no_receive(struct pair *pair, struct request *request)
{
	pair->a.attr.rnr_retry = 1;
	reconnect(pair);
}

static void peer_gone(struct pair *pair, struct request *request)
{
	pair->a.attr.retry_cnt = 1;
	reconnect(pair);
	move_to(&pair->b, IBV_QPS_RESET);
}

static const struct failure {
	struct {
		const char *name;
		void (*apply)(struct pair *pair, struct request *request);
	} fault;
	enum ibv_wr_opcode opcode;
	enum ibv_wc_status status;
	enum ibv_wc_status receiver_status;
} failures[] = {
	{ CASE(wrong_lkey), IBV_WR_SEND, IBV_WC_LOC_PROT_ERR },
	{ CASE(past_local_end), IBV_WR_RDMA_WRITE, IBV_WC_LOC_PROT_ERR },
	{ CASE(read_only_locally), IBV_WR_RDMA_READ, IBV_WC_LOC_PROT_ERR },
	{ CASE(wrong_rkey), IBV_WR_RDMA_WRITE, IBV_WC_REM_ACCESS_ERR },
	{ CASE(wrong_rkey), IBV_WR_RDMA_READ, IBV_WC_REM_ACCESS_ERR },
	{ CASE(no_remote_right), IBV_WR_RDMA_WRITE, IBV_WC_REM_ACCESS_ERR },
	{ CASE(no_remote_right), IBV_WR_RDMA_READ, IBV_WC_REM_ACCESS_ERR },
	{ CASE(deregistered), IBV_WR_RDMA_WRITE, IBV_WC_REM_ACCESS_ERR },
	{ CASE(short_receive), IBV_WR_SEND, IBV_WC_REM_INV_REQ_ERR, IBV_WC_LOC_LEN_ERR },
	{ CASE(receive_past_end), IBV_WR_SEND, IBV_WC_REM_OP_ERR, IBV_WC_LOC_PROT_ERR },
	{ CASE(no_receive), IBV_WR_SEND, IBV_WC_RNR_RETRY_EXC_ERR },
	{ CASE(peer_gone), IBV_WR_RDMA_WRITE, IBV_WC_RETRY_EXC_ERR },
};

static void check_responder(const struct pair *pair, const struct failure *failure)
{
	if (failure->status == IBV_WC_REM_ACCESS_ERR)
		check(expect_event(device_b(), IBV_EVENT_QP_ACCESS_ERR).element.qp == pair->b.qp);
	else if (failure->receiver_status)
		check(expect(pair->b.qp->recv_cq, 9, failure->receiver_status).vendor_err);
	else
		return;
	check_equal(state_of(&pair->b), IBV_QPS_ERR);
}

static void each_failure_has_its_status(void)
{
	struct pair pair = new_pair((struct options) { .buffer_size = BUFFER_SIZE });
	struct request chain[3];
	struct ibv_wc wc;

	for_each(failure, failures) {
		trying("%s with opcode %d", failure->fault.name, failure->opcode);
		prepare(&chain[0], &pair, failure->opcode, 100, 0);
		prepare(&chain[1], &pair, IBV_WR_RDMA_WRITE, 100, 1);
		prepare(&chain[2], &pair, IBV_WR_RDMA_WRITE, 100, 2);
		chain[0].wr.send_flags = 0;
		chain[1].wr.send_flags = 0;
		failure->fault.apply(&pair, &chain[0]);
		post_receive(&pair.a, 0, 8, 3);
		post(&pair.a, link_requests(chain, 3));

		wc = expect(pair.a.qp->send_cq, 0, failure->status);
		check(wc.vendor_err);
		check_equal(wc.qp_num, pair.a.qp->qp_num);
		check_equal(state_of(&pair.a), IBV_QPS_ERR);
		expect_flushes(pair.a.qp->send_cq, 1, 2);
		expect_flushes(pair.a.qp->recv_cq, 3, 1);
		check_responder(&pair, failure);

		reconnect(&pair);
		check_traffic(&pair);
	}
}

static void unsignalled_success_before_a_failure_is_not_flushed(void)
{
	struct pair pair = new_pair((struct options) {});
	struct request chain[2];

	prepare(&chain[0], &pair, IBV_WR_RDMA_WRITE, 8, 0);
	prepare(&chain[1], &pair, IBV_WR_RDMA_WRITE, 8, 1);
	chain[0].wr.send_flags = 0;
	wrong_rkey(&pair, &chain[1]);
	post(&pair.a, link_requests(chain, 2));
	expect(pair.a.qp->send_cq, 1, IBV_WC_REM_ACCESS_ERR);
	post_simple(&pair, IBV_WR_SEND, 8, 2);
	expect_flushes(pair.a.qp->send_cq, 2, 1);
}

static void full_queues_flush_in_order(void)
{
	struct pair pair = new_pair((struct options) {});
	const struct ibv_qp_cap *cap = &pair.a.cap;
	struct request request;

	for (u32 id = 0; id < cap->max_send_wr; id++) {
		prepare(&request, &pair, IBV_WR_SEND, 8, id);
		request.wr.send_flags = id % 3 ? 0 : IBV_SEND_SIGNALED;
		post(&pair.a, &request.wr);
	}
	for (u32 id = 0; id < cap->max_recv_wr; id++)
		post_receive(&pair.a, 0, 8, 1000 + id);
	move_to(&pair.a, IBV_QPS_ERR);
	expect_flushes(pair.a.qp->send_cq, 0, cap->max_send_wr);
	expect_flushes(pair.a.qp->recv_cq, 1000, cap->max_recv_wr);
}

static void error_in_mid_traffic_completes_each_request_once(void)
{
	struct pair pair = new_pair((struct options) {});

	for (u32 round = 0; round < 8; round++) {
		bool flushing = false;

		for (int id = 0; id < 64; id++)
			post_simple(&pair, IBV_WR_RDMA_WRITE, round * 8 * KIB, id);
		move_to(&pair.a, IBV_QPS_ERR);
		for (int id = 0; id < 64; id++) {
			struct ibv_wc wc = next_completion(pair.a.qp->send_cq);

			flushing |= wc.status != IBV_WC_SUCCESS;
			check_equal(wc.wr_id, id);
			check_equal(wc.status, flushing ? IBV_WC_WR_FLUSH_ERR : IBV_WC_SUCCESS);
		}
		check(is_empty(pair.a.qp->send_cq));
		reconnect(&pair);
	}
}

static void failed_qp_spares_others_on_its_cq(void)
{
	struct ibv_cq *cq = new_cq(device_a(), 64);
	struct options shared = { .send_cq = cq, .recv_cq = cq };
	struct pair failing = new_uneven_pair(shared, (struct options) {});
	struct pair healthy = new_uneven_pair(shared, (struct options) {});

	post_receive(&failing.a, 0, 8, 1);
	post_failing_send(&failing, 0);
	expect(cq, 0, IBV_WC_LOC_PROT_ERR);
	expect_flushes(cq, 1, 1);
	check_traffic(&healthy);
	check_equal(ibv_destroy_qp(failing.a.qp), 0);
	check_traffic(&healthy);
}

/* Returns once the send's completion is in its CQ, without polling that. */
static void complete_a_send(const struct pair *pair, u64 id)
{
	post_receive(&pair->b, 0, 8, id);
	post_simple(pair, IBV_WR_SEND, 8, id);
	expect_received(&pair->b, id);
	/* This follows the ACK on the wire. */
	post_receive(&pair->a, 0, 8, id);
	post_simple(&(struct pair) { pair->b, pair->a }, IBV_WR_SEND, 8, id);
	expect_received(&pair->a, id);
}

static void flushes_keep_their_places_in_a_cq_that_never_runs_empty(void)
{
	struct options shared = { .send_cq = new_cq(device_a(), 256) };
	struct pair busy = new_uneven_pair(shared, (struct options) {});
	struct pair failing = new_uneven_pair(shared, (struct options) {});

	/* With no receive at the other end, this stays in its queue. */
	post_simple(&failing, IBV_WR_SEND, 8, 1);
	complete_a_send(&busy, 0);
	move_to(&failing.a, IBV_QPS_ERR);
	complete_a_send(&busy, 2);
	post_simple(&failing, IBV_WR_SEND, 8, 3);

	for (int id = 0; id < 4; id++)
		expect(shared.send_cq, id, id % 2 ? IBV_WC_WR_FLUSH_ERR : IBV_WC_SUCCESS);
}

static void failure_shows_in_the_state_with_no_poll(void)
{
	struct pair pair = new_pair((struct options) {});

	post_failing_send(&pair, 0);
	patiently("the QP to fail")
		if (state_of(&pair.a) == IBV_QPS_ERR)
			break;

	/* The entry that was never polled must not fail the next connection. */
	reconnect(&pair);
	check_equal(state_of(&pair.a), IBV_QPS_RTS);
	check_traffic(&pair);
}

static void cq_overrun_stops_its_qp_alone(void)
{
	struct ibv_cq *cq = new_cq(device_a(), 4);
	struct options unassisted = { .depth = 256, .sges = 1, .send_cq = cq };
	struct pair pair = new_uneven_pair(unassisted, (struct options) {});
	struct pair healthy = new_pair((struct options) {});

	for (int id = 0; id < 256; id++)
		post_simple(&pair, IBV_WR_RDMA_WRITE, 8, id);
	check(expect_event(pair.a.device, IBV_EVENT_CQ_ERR).element.cq == cq);
	patiently("the QP to fail")
		if (state_of(&pair.a) == IBV_QPS_ERR)
			break;
	check_traffic(&healthy);
	check_equal(ibv_destroy_qp(pair.a.qp), 0);
	check_equal(ibv_destroy_cq(cq), 0);
}

static void cq_that_ignores_overruns_loses_no_failure(void)
{
	struct ibv_cq_init_attr_ex attr = {
		.cqe = 4,
		.comp_mask = IBV_CQ_INIT_ATTR_MASK_FLAGS,
		.flags = IBV_CREATE_CQ_ATTR_IGNORE_OVERRUN,
	};
	struct ibv_cq *cq = ibv_cq_ex_to_cq(must(ibv_create_cq_ex(device_a()->context, &attr)));
	struct options deep = { .depth = 256, .sges = 1, .send_cq = cq };
	struct pair failing = new_uneven_pair(deep, (struct options) {});
	struct pair busy = new_uneven_pair(deep, (struct options) {});
	int failures = 0;

	post_receive(&failing.a, 0, 8, 1);
	post_receive(&busy.b, 0, 8, 2);
	post_failing_send(&failing, 0);
	for (int id = 1; id <= 256; id++)
		post_simple(&busy, id < 256 ? IBV_WR_RDMA_WRITE : IBV_WR_SEND, 8, id);
	expect_received(&busy.b, 2);
	expect_flushes(failing.a.qp->recv_cq, 1, 1);
	for (int i = 0; i <= 256; i++)
		failures += next_completion(cq).status != IBV_WC_SUCCESS;
	check_equal(failures, 1);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(each_failure_has_its_status),
		CASE(unsignalled_success_before_a_failure_is_not_flushed),
		CASE(full_queues_flush_in_order),
		CASE(error_in_mid_traffic_completes_each_request_once),
		CASE(failed_qp_spares_others_on_its_cq),
		CASE(flushes_keep_their_places_in_a_cq_that_never_runs_empty),
		CASE(failure_shows_in_the_state_with_no_poll),
		CASE(cq_overrun_stops_its_qp_alone),
		CASE(cq_that_ignores_overruns_loses_no_failure),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
