// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Completion channels, shared CQs, the extended polling interface and thread domains. */
#include <endian.h>

#include "lib/work.h"

static struct pair new_waking_pair(void)
{
	struct options a = { .send_cq = new_waking_cq(device_a(), 0),
			     .recv_cq = new_waking_cq(device_a(), 0) };
	struct options b = { .recv_cq = new_waking_cq(device_b(), 0) };

	return new_uneven_pair(a, b);
}

static void arm(struct ibv_cq *cq)
{
	check_equal(ibv_req_notify_cq(cq, 0), 0);
}

static void one_event_per_arming(void)
{
	struct pair pair = new_waking_pair();
	struct ibv_cq *cq = pair.b.qp->recv_cq;

	for (int round = 0; round < 20; round++) {
		check_traffic(&pair);
		check_traffic(&pair);
		check(!is_readable(cq->channel->fd));
		arm(cq);
		check_traffic(&pair);
		expect_wakeup(cq);
	}
}

static void every_vector_delivers_events(void)
{
	for (int vector = 0; vector < device_a()->context->num_comp_vectors; vector++) {
		struct ibv_cq *cq = new_waking_cq(device_a(), vector);
		struct pair pair = new_uneven_pair((struct options) { .send_cq = cq },
						   (struct options) {});

		arm(cq);
		check_traffic(&pair);
		expect_wakeup(cq);
	}
}

static void solicited_arming_waits_for_a_solicited_message(void)
{
	struct pair pair = new_waking_pair();
	struct ibv_cq *cq = pair.b.qp->recv_cq;
	struct request request;

	check_equal(ibv_req_notify_cq(cq, 1), 0);
	check_traffic(&pair);
	check_traffic(&pair);
	check(!is_readable(cq->channel->fd));

	post_receive(&pair.b, 0, 8, 1);
	prepare(&request, &pair, IBV_WR_SEND, 8, 2);
	request.wr.send_flags |= IBV_SEND_SOLICITED;
	post(&pair.a, &request.wr);
	expect_wakeup(cq);
	expect_received(&pair.b, 1);

	check_equal(ibv_req_notify_cq(cq, 1), 0);
	post_receive(&pair.b, 0, 8, 3);
	move_to(&pair.b, IBV_QPS_ERR);
	expect_wakeup(cq);
}

static void solicited_arming_does_not_narrow_an_earlier_one(void)
{
	struct pair pair = new_waking_pair();

	arm(pair.b.qp->recv_cq);
	check_equal(ibv_req_notify_cq(pair.b.qp->recv_cq, 1), 0);
	check_traffic(&pair);
	expect_wakeup(pair.b.qp->recv_cq);
}

static void flushes_wake_their_own_cq(void)
{
	struct pair pair = new_waking_pair();
	struct ibv_cq *send_cq = pair.a.qp->send_cq, *recv_cq = pair.a.qp->recv_cq;

	/* The first round is posted before the error, the others after it. */
	for (int id = 0; id < 3; id++) {
		trying("round %d", id);
		arm(send_cq);
		arm(recv_cq);
		post_simple(&pair, IBV_WR_SEND, 8, id);
		post_receive(&pair.a, 0, 8, 100 + id);
		if (!id)
			move_to(&pair.a, IBV_QPS_ERR);
		expect_wakeup(send_cq);
		expect_wakeup(recv_cq);
		expect_flushes(send_cq, id, 1);
		expect_flushes(recv_cq, 100 + id, 1);
	}
}

static void failed_send_wakes_the_receive_cq(void)
{
	struct pair pair = new_waking_pair();

	post_receive(&pair.a, 0, 8, 1);
	arm(pair.a.qp->recv_cq);
	post_failing_send(&pair, 0);
	expect_wakeup(pair.a.qp->recv_cq);
	expect_flushes(pair.a.qp->recv_cq, 1, 1);
	check_equal(state_of(&pair.a), IBV_QPS_ERR);
	expect(pair.a.qp->send_cq, 0, IBV_WC_LOC_PROT_ERR);
}

static void remote_fault_wakes_a_sleeping_responder(void)
{
	struct pair pair = new_waking_pair();
	struct request request;

	post_receive(&pair.b, 0, 8, 1);
	arm(pair.b.qp->recv_cq);
	prepare(&request, &pair, IBV_WR_RDMA_WRITE, 8, 0);
	request.wr.wr.rdma.rkey ^= 1;
	post(&pair.a, &request.wr);
	expect_wakeup(pair.b.qp->recv_cq);
	expect_flushes(pair.b.qp->recv_cq, 1, 1);
}

static void reset_and_destroy_remove_only_their_own_completions(void)
{
	struct options shared = { .recv_cq = new_cq(device_b(), 64) };
	struct pair pairs[3];

	for (int i = 0; i < 3; i++)
		pairs[i] = new_uneven_pair((struct options) {}, shared);
	for (int id = 0; id < 30; id++) {
		post_receive(&pairs[id % 3].b, 0, 8, id);
		post_simple(&pairs[id % 3], IBV_WR_SEND, 8, id);
		expect_sent(&pairs[id % 3].a, id);
	}
	reconnect(&pairs[0]);
	check_equal(ibv_destroy_qp(pairs[2].b.qp), 0);
	for (int id = 1; id < 30; id += 3)
		expect_received(&pairs[1].b, id);
	check_traffic(&pairs[0]);
}

static void check_extended_cq(struct ibv_cq_init_attr_ex attr, struct ibv_pd *pd)
{
	struct ibv_cq_ex *cq;
	struct request request;
	struct pair pair;

	attr.cqe = 8;
	attr.wc_flags = IBV_WC_EX_WITH_BYTE_LEN | IBV_WC_EX_WITH_IMM | IBV_WC_EX_WITH_QP_NUM;
	cq = must(ibv_create_cq_ex(device_b()->context, &attr));
	pair = new_uneven_pair((struct options) {},
			       (struct options) { .recv_cq = ibv_cq_ex_to_cq(cq), .pd = pd });

	/* Many times the CQ's size, so that the card must hear of the entries that are free. */
	for (u32 id = 0; id < 300; id += 2) {
		for (u32 i = id; i < id + 2; i++) {
			post_receive(&pair.b, 0, 300, i);
			prepare(&request, &pair, IBV_WR_SEND_WITH_IMM, i, i);
			request.wr.imm_data = htobe32(~i);
			post(&pair.a, &request.wr);
			expect_sent(&pair.a, i);
		}
		start_polling(cq);
		for (u32 i = id; i < id + 2; i++) {
			check_equal(cq->wr_id, i);
			check_equal(cq->status, IBV_WC_SUCCESS);
			check_equal(ibv_wc_read_opcode(cq), IBV_WC_RECV);
			check_equal(ibv_wc_read_byte_len(cq), i);
			check_equal(ibv_wc_read_wc_flags(cq), IBV_WC_WITH_IMM);
			check_equal(be32toh(ibv_wc_read_imm_data(cq)), ~i);
			check_equal(ibv_wc_read_qp_num(cq), pair.b.qp->qp_num);
			check_equal(ibv_next_poll(cq), i == id ? 0 : ENOENT);
		}
		ibv_end_poll(cq);
	}

	post_receive(&pair.b, 0, 8, 1);
	move_to(&pair.b, IBV_QPS_ERR);
	start_polling(cq);
	check_equal(cq->wr_id, 1);
	check_equal(cq->status, IBV_WC_WR_FLUSH_ERR);
	ibv_end_poll(cq);
	check_equal(ibv_destroy_qp(pair.b.qp), 0);
	check_equal(ibv_dereg_mr(pair.b.mr), 0);
	check_equal(ibv_destroy_cq(ibv_cq_ex_to_cq(cq)), 0);
}

static void extended_cq(void)
{
	check_extended_cq((struct ibv_cq_init_attr_ex) {}, NULL);
}

static void single_threaded_extended_cq(void)
{
	struct ibv_cq_init_attr_ex attr = { .comp_mask = IBV_CQ_INIT_ATTR_MASK_FLAGS,
					    .flags = IBV_CREATE_CQ_ATTR_SINGLE_THREADED };

	check_extended_cq(attr, NULL);
}

static void thread_domain(void)
{
	struct ibv_context *context = device_b()->context;
	struct ibv_td *td = must(ibv_alloc_td(context, &(struct ibv_td_init_attr) {}));
	struct ibv_parent_domain_init_attr domain = { .pd = device_b()->pd, .td = td };
	struct ibv_pd *parent = must(ibv_alloc_parent_domain(context, &domain));
	struct ibv_cq_init_attr_ex attr = { .comp_mask = IBV_CQ_INIT_ATTR_MASK_PD,
					    .parent_domain = parent };

	check_extended_cq(attr, parent);
	check_equal(ibv_dealloc_td(td), EBUSY);
	check_equal(ibv_dealloc_pd(parent), 0);
	check_equal(ibv_dealloc_td(td), 0);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(one_event_per_arming),
		CASE(every_vector_delivers_events),
		CASE(solicited_arming_waits_for_a_solicited_message),
		CASE(solicited_arming_does_not_narrow_an_earlier_one),
		CASE(flushes_wake_their_own_cq),
		CASE(failed_send_wakes_the_receive_cq),
		CASE(remote_fault_wakes_a_sleeping_responder),
		CASE(reset_and_destroy_remove_only_their_own_completions),
		CASE(extended_cq),
		CASE(single_threaded_extended_cq),
		CASE(thread_domain),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
