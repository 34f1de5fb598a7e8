// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A QP's states and attributes. */
#include <string.h>

#include "lib/work.h"

static const enum ibv_qp_state states[] = {
	IBV_QPS_RESET, IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS, IBV_QPS_SQD, IBV_QPS_ERR,
};

static void go_by_reset_to(struct end *end, enum ibv_qp_state goal)
{
	for_each(state, states)
		if (*state <= goal)
			move_to(end, *state);
}

static struct end new_aimed_end(void)
{
	struct pair pair = new_unconnected_pair((struct options) {});

	aim_at(&pair.a, &pair.b);
	return pair.a;
}

static bool is_legal(enum ibv_qp_state from, enum ibv_qp_state to)
{
	static const unsigned int onward[] = {
		[IBV_QPS_RESET] = 1 << IBV_QPS_INIT,
		[IBV_QPS_INIT] = 1 << IBV_QPS_INIT | 1 << IBV_QPS_RTR | 1 << IBV_QPS_ERR,
		[IBV_QPS_RTR] = 1 << IBV_QPS_RTS | 1 << IBV_QPS_ERR,
		[IBV_QPS_RTS] = 1 << IBV_QPS_RTS | 1 << IBV_QPS_SQD | 1 << IBV_QPS_ERR,
		[IBV_QPS_SQD] = 1 << IBV_QPS_RTS | 1 << IBV_QPS_SQD | 1 << IBV_QPS_ERR,
		[IBV_QPS_ERR] = 1 << IBV_QPS_ERR,
	};

	return to == IBV_QPS_RESET || onward[from] & 1 << to;
}

static void every_transition(void)
{
	struct end end = new_aimed_end();

	for_each(from, states) {
		for_each(to, states) {
			int mask = IBV_QP_STATE | (*to > *from ? required_attributes(*to) : 0);
			bool legal = is_legal(*from, *to);

			trying("state %d to %d", *from, *to);
			if (state_of(&end) != *from)
				go_by_reset_to(&end, *from);
			end.attr.qp_state = *to;
			check_equal(ibv_modify_qp(end.qp, &end.attr, mask), legal ? 0 : EINVAL);
			check_equal(state_of(&end), legal ? *to : *from);
		}
	}
}

static void check_same_path(const struct ibv_ah_attr *got, const struct ibv_ah_attr *set)
{
	check(!memcmp(&got->grh.dgid, &set->grh.dgid, sizeof(set->grh.dgid)));
	check_equal(got->grh.sgid_index, set->grh.sgid_index);
	check_equal(got->grh.flow_label, set->grh.flow_label);
	check_equal(got->grh.traffic_class, set->grh.traffic_class);
	check_equal(got->grh.hop_limit, set->grh.hop_limit);
	check_equal(got->sl, set->sl);
	check_equal(got->is_global, 1);
	check_equal(got->port_num, 1);
}

static void query_returns_what_was_set(void)
{
	struct options options = { .depth = 100, .inline_size = 20, .signal_all = true };
	struct pair pair = new_unconnected_pair(options);
	struct ibv_qp_attr got, *set = &pair.a.attr;
	struct ibv_qp_init_attr init;

	set->qp_access_flags = IBV_ACCESS_REMOTE_READ;
	set->path_mtu = IBV_MTU_1024;
	set->rq_psn = 0x123456;
	set->sq_psn = 0xabcdef;
	set->max_rd_atomic = 3;
	set->max_dest_rd_atomic = 2;
	set->min_rnr_timer = 9;
	set->timeout = 11;
	set->retry_cnt = 5;
	set->rnr_retry = 6;
	set->ah_attr.sl = 3;
	set->ah_attr.grh.flow_label = 0x54321;
	set->ah_attr.grh.traffic_class = 0x6a;
	connect_ends(&pair.a, &pair.b);

	check_equal(ibv_query_qp(pair.a.qp, &got, IBV_QP_DEST_QPN * 2 - 1, &init), 0);
	check_equal(got.qp_state, IBV_QPS_RTS);
	check_equal(got.cur_qp_state, IBV_QPS_RTS);
	check_equal(got.qp_access_flags, set->qp_access_flags);
	check_equal(got.path_mtu, set->path_mtu);
	check_equal(got.dest_qp_num, set->dest_qp_num);
	check_equal(got.rq_psn, set->rq_psn);
	check_equal(got.sq_psn, set->sq_psn);
	check_equal(got.max_rd_atomic, set->max_rd_atomic);
	check_equal(got.max_dest_rd_atomic, set->max_dest_rd_atomic);
	check_equal(got.min_rnr_timer, set->min_rnr_timer);
	check_equal(got.timeout, set->timeout);
	check_equal(got.retry_cnt, set->retry_cnt);
	check_equal(got.rnr_retry, set->rnr_retry);
	check_equal(got.port_num, 1);
	check_same_path(&got.ah_attr, &set->ah_attr);
	check(!memcmp(&got.cap, &pair.a.cap, sizeof(got.cap)));
	check(!memcmp(&init.cap, &pair.a.cap, sizeof(got.cap)));
	check_equal(init.sq_sig_all, 1);

	check(!got.qkey && !got.pkey_index && !got.sq_draining && !got.alt_pkey_index);
	check(!got.alt_port_num && !got.alt_timeout && !got.alt_ah_attr.is_global);
}

static void check_step_refused(struct end *end, enum ibv_qp_state to, struct ibv_qp_attr attr)
{
	attr.qp_state = to;
	check_equal(ibv_modify_qp(end->qp, &attr, IBV_QP_STATE | required_attributes(to)), EINVAL);
	check_equal(state_of(end), to - 1);
}

#define with(field, value) ({ \
	struct ibv_qp_attr attr = end->attr; \
	trying("%s = %s", #field, #value); \
	attr.field = (value); \
	attr; \
})

static void bad_attributes_change_nothing(void)
{
	struct pair pair = new_unconnected_pair((struct options) {});
	const int requester_reads = device_a()->limits.max_qp_init_rd_atom;
	const int responder_reads = device_a()->limits.max_qp_rd_atom;
	struct end *end = &pair.a;

	aim_at(end, &pair.b);
	check_step_refused(end, IBV_QPS_INIT, with(port_num, 2));
	check_step_refused(end, IBV_QPS_INIT, with(pkey_index, 1));
	move_to(end, IBV_QPS_INIT);
	check_step_refused(end, IBV_QPS_RTR, with(path_mtu, 0));
	check_step_refused(end, IBV_QPS_RTR, with(path_mtu, IBV_MTU_256));
	check_step_refused(end, IBV_QPS_RTR, with(path_mtu, IBV_MTU_512));
	check_step_refused(end, IBV_QPS_RTR, with(path_mtu, IBV_MTU_2048));
	check_step_refused(end, IBV_QPS_RTR, with(path_mtu, IBV_MTU_4096 + 1));
	check_step_refused(end, IBV_QPS_RTR, with(ah_attr.is_global, 0));
	check_step_refused(end, IBV_QPS_RTR, with(max_dest_rd_atomic, responder_reads + 1));
	move_to(end, IBV_QPS_RTR);
	check_step_refused(end, IBV_QPS_RTS, with(max_rd_atomic, requester_reads + 1));
	check_step_refused(end, IBV_QPS_RTS, with(retry_cnt, 8));
	check_step_refused(end, IBV_QPS_RTS, with(rnr_retry, 8));

	move_to(end, IBV_QPS_RESET);
	connect_ends(&pair.a, &pair.b);
	check_traffic(&pair);
}

static void posting_too_early_is_refused(void)
{
	struct pair pair = new_unconnected_pair((struct options) {});
	struct ibv_recv_wr *bad_receive, receive = {};
	struct request request;
	struct ibv_send_wr *bad;

	check_equal(ibv_post_recv(pair.a.qp, &receive, &bad_receive), EINVAL);
	check(bad_receive == &receive);
	aim_at(&pair.a, &pair.b);
	prepare(&request, &pair, IBV_WR_SEND, 8, 1);
	for (enum ibv_qp_state state = IBV_QPS_RESET; state < IBV_QPS_RTS; state++) {
		move_to(&pair.a, state);
		check_equal(ibv_post_send(pair.a.qp, &request.wr, &bad), EINVAL);
		check(bad == &request.wr);
	}
}

static void receive_posted_in_init_works_in_rtr(void)
{
	struct pair pair = new_unconnected_pair((struct options) {});

	aim_at(&pair.a, &pair.b);
	aim_at(&pair.b, &pair.a);
	move_to(&pair.b, IBV_QPS_INIT);
	post_receive(&pair.b, 0, 8, 1);
	move_to(&pair.b, IBV_QPS_RTR);
	go_by_reset_to(&pair.a, IBV_QPS_RTS);
	post_simple(&pair, IBV_WR_SEND, 8, 2);
	expect_received(&pair.b, 1);
}

static void sqd_holds_sends_until_rts(void)
{
	struct pair pair = new_pair((struct options) {});
	struct pair backward = { pair.b, pair.a };

	move_to(&pair.a, IBV_QPS_SQD);
	post_simple(&pair, IBV_WR_RDMA_WRITE, 8, 1);
	check_traffic(&backward);
	check_traffic(&backward);
	check(is_empty(pair.a.qp->send_cq));
	pair.a.attr.qp_state = IBV_QPS_RTS;
	check_equal(ibv_modify_qp(pair.a.qp, &pair.a.attr, IBV_QP_STATE), 0);
	expect_sent(&pair.a, 1);
}

static void access_can_be_withdrawn_in_rts(void)
{
	struct pair pair = new_pair((struct options) {});

	check_traffic(&pair);
	pair.b.attr.qp_access_flags = IBV_ACCESS_REMOTE_READ;
	check_equal(ibv_modify_qp(pair.b.qp, &pair.b.attr, IBV_QP_ACCESS_FLAGS), 0);
	check_traffic(&pair);
	post_simple(&pair, IBV_WR_RDMA_WRITE, 8, 1);
	check(next_completion(pair.a.qp->send_cq).status != IBV_WC_SUCCESS);
}

static void post_remote(struct pair *pair, enum ibv_wr_opcode opcode, u32 length)
{
	struct request request;

	prepare(&request, pair, opcode, length, 1);
	if (opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
		request.wr.wr.atomic.compare_add = 1;
		request.wr.wr.atomic.rkey = pair->b.mr->rkey;
	}
	post(&pair->a, &request.wr);
}

/* Cards differ in which NAK they send. */
static void check_not_served(struct pair *pair, enum ibv_wr_opcode opcode, u32 length)
{
	enum ibv_wc_status status;

	memset(pair->a.buffer, 0xaa, 8);
	memset(pair->b.buffer, 0xbb, 8);
	post_remote(pair, opcode, length);
	status = next_completion(pair->a.qp->send_cq).status;
	check(status == IBV_WC_REM_ACCESS_ERR || status == IBV_WC_REM_INV_REQ_ERR);
	check(is_filled(pair->a.buffer, 8, 0xaa) && is_filled(pair->b.buffer, 8, 0xbb));
}

static void check_served(struct pair *pair, enum ibv_wr_opcode opcode, u32 length)
{
	post_remote(pair, opcode, length);
	expect_sent(&pair->a, 1);
}

static struct pair pair_with_responder_depth(u8 depth)
{
	struct pair pair = new_unconnected_pair((struct options) {});

	pair.b.attr.max_dest_rd_atomic = depth;
	connect_ends(&pair.a, &pair.b);
	return pair;
}

static void change_responder_depth(struct end *end, u8 depth)
{
	move_to(end, IBV_QPS_SQD);
	end->attr.max_dest_rd_atomic = depth;
	check_equal(ibv_modify_qp(end->qp, &end->attr, IBV_QP_STATE | IBV_QP_MAX_DEST_RD_ATOMIC),
		    0);
	end->attr.qp_state = IBV_QPS_RTS;
	check_equal(ibv_modify_qp(end->qp, &end->attr, IBV_QP_STATE), 0);
}

static void responder_depth_0_serves_no_read_or_atomic(void)
{
	struct pair pair = pair_with_responder_depth(0);
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	check_equal(ibv_query_qp(pair.b.qp, &attr, IBV_QP_ACCESS_FLAGS, &init), 0);
	check_equal(attr.qp_access_flags, pair.b.attr.qp_access_flags);
	check_served(&pair, IBV_WR_RDMA_WRITE, 8);
	check_not_served(&pair, IBV_WR_RDMA_READ, 8);

	if (device_a()->limits.atomic_cap && device_b()->limits.atomic_cap) {
		pair = pair_with_responder_depth(1);
		check_served(&pair, IBV_WR_ATOMIC_FETCH_AND_ADD, 8);
		pair = pair_with_responder_depth(0);
		check_not_served(&pair, IBV_WR_ATOMIC_FETCH_AND_ADD, 8);
	}
}

static void later_rights_do_not_override_depth_0(void)
{
	struct pair pair = pair_with_responder_depth(0);

	check_equal(ibv_modify_qp(pair.b.qp, &pair.b.attr, IBV_QP_ACCESS_FLAGS), 0);
	check_not_served(&pair, IBV_WR_RDMA_READ, 8);
}

static void responder_depth_can_change_in_sqd(void)
{
	struct pair pair = pair_with_responder_depth(0);

	change_responder_depth(&pair.b, 1);
	check_served(&pair, IBV_WR_RDMA_READ, 8);
	change_responder_depth(&pair.b, 0);
	check_not_served(&pair, IBV_WR_RDMA_READ, 8);
}

static void later_depth_does_not_override_rights(void)
{
	struct pair pair = pair_with_responder_depth(0);

	pair.b.attr.qp_access_flags = IBV_ACCESS_REMOTE_WRITE;
	check_equal(ibv_modify_qp(pair.b.qp, &pair.b.attr, IBV_QP_ACCESS_FLAGS), 0);
	change_responder_depth(&pair.b, 1);
	check_not_served(&pair, IBV_WR_RDMA_READ, 8);
}

static void requester_depth_0_reads_one_at_a_time(void)
{
	struct pair pair = new_unconnected_pair((struct options) { .buffer_size = 256 * KIB });
	struct request chain[16];

	pair.a.attr.max_rd_atomic = 0;
	pair.b.attr.max_dest_rd_atomic = 1;
	connect_ends(&pair.a, &pair.b);
	for (size_t id = 0; id < ARRAY_SIZE(chain); id++)
		prepare(&chain[id], &pair, IBV_WR_RDMA_READ, 128 * KIB, id);
	post(&pair.a, link_requests(chain, ARRAY_SIZE(chain)));
	for (size_t id = 0; id < ARRAY_SIZE(chain); id++)
		expect_sent(&pair.a, id);
}

/* An empty READ is among them, since it goes out as a WRITE. */
static void empty_requests_need_the_right_to_write(void)
{
	static const enum ibv_wr_opcode opcodes[] = { IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ };

	for_each(opcode, opcodes) {
		struct pair pair = new_pair((struct options) {});

		trying("opcode %d", *opcode);
		check_served(&pair, *opcode, 0);
		pair.b.attr.qp_access_flags = IBV_ACCESS_REMOTE_READ;
		check_equal(ibv_modify_qp(pair.b.qp, &pair.b.attr, IBV_QP_ACCESS_FLAGS), 0);
		check_served(&pair, IBV_WR_RDMA_READ, 8);
		check_not_served(&pair, *opcode, 0);
	}
}

static void qp_works_again_after_error_and_reset(void)
{
	struct pair pair = new_pair((struct options) {});

	for (int round = 0; round < 3; round++) {
		check_traffic(&pair);
		post_receive(&pair.a, 0, 8, 1);
		post_simple(&pair, IBV_WR_SEND, 8, 2);
		move_to(&pair.a, IBV_QPS_ERR);
		/* The other flush is left for the reset to discard. */
		expect(pair.a.qp->send_cq, 2, IBV_WC_WR_FLUSH_ERR);
		reconnect(&pair);
		check(is_empty(pair.a.qp->recv_cq));
	}
	check_traffic(&pair);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(every_transition),
		CASE(query_returns_what_was_set),
		CASE(bad_attributes_change_nothing),
		CASE(posting_too_early_is_refused),
		CASE(receive_posted_in_init_works_in_rtr),
		CASE(sqd_holds_sends_until_rts),
		CASE(access_can_be_withdrawn_in_rts),
		CASE(responder_depth_0_serves_no_read_or_atomic),
		CASE(later_rights_do_not_override_depth_0),
		CASE(responder_depth_can_change_in_sqd),
		CASE(later_depth_does_not_override_rights),
		CASE(requester_depth_0_reads_one_at_a_time),
		CASE(empty_requests_need_the_right_to_write),
		CASE(qp_works_again_after_error_and_reset),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
