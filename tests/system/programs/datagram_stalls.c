// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The card stops sending datagrams, as it does while its link is paused. */
#include "lib/datagram.h"
#include "lib/inject.h"

/* More than the card's queue takes from processes */
#define BURST 128

static void post_burst(const struct route *route)
{
	struct request requests[BURST];

	for (u64 id = 0; id < BURST; id++) {
		post_receive(&route->b, 0, 100, id);
		prepare_datagram(&requests[id], route, 8, id);
	}
	post(&route->a, link_requests(requests, BURST));
}

static void waiting_qps_hold_up_nobody(void)
{
	struct options deep = { .depth = BURST }, shared = deep;
	struct route first, second, doomed = new_route(deep), local;
	u32 next[2] = {};

	shared.send_cq = new_cq(device_a(), 2 * BURST);
	first = route_between(new_ud_end(device_a(), shared), new_ud_end(device_b(), deep));
	second = route_between(new_ud_end(device_a(), shared), new_ud_end(device_b(), deep));
	local = route_between(new_ud_end(device_a(), deep), new_ud_end(device_a(), deep));

	model_set(device_a(), "mad_stall=on");
	post_burst(&first);
	post_burst(&second);
	post_burst(&doomed);
	check(is_empty(doomed.a.qp->send_cq));
	check_equal(ibv_destroy_qp(doomed.a.qp), 0);
	check_datagram(&local, 8);
	model_set(device_a(), "mad_stall=off");

	for (int i = 0; i < 2 * BURST; i++) {
		struct ibv_wc wc = next_completion(shared.send_cq);

		check_equal(wc.status, IBV_WC_SUCCESS);
		check_equal(wc.wr_id, next[wc.qp_num == second.a.qp->qp_num]++);
	}
	for (u64 id = 0; id < BURST; id++)
		expect_received(&second.b, id);
}

static void stuck_queue_is_restarted(void)
{
	struct route route = new_route((struct options) { .depth = BURST });
	struct route fresh = new_route((struct options) {});
	u64 dropped = read_counter(device_a(), "ud_tx_dropped");

	model_set(device_a(), "mad_stall=on");
	post_burst(&route);
	for (u64 id = 0; id < BURST; id++)
		expect_sent(&route.a, id);
	model_set(device_a(), "mad_stall=off");
	check_datagram(&fresh, 8);
	check(read_counter(device_a(), "ud_tx_dropped") > dropped);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(waiting_qps_hold_up_nobody),
		CASE(stuck_queue_is_restarted),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
