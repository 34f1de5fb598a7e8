// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a UD QP refuses, fails, flushes and drops. */
#include <fcntl.h>
#include <linux/udmabuf.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/datagram.h"
#include "lib/raw.h"

static void what_is_not_supported_is_refused(void)
{
	static const struct ibv_qp_cap too_much[] = {
		{ .max_send_wr = 16385 }, { .max_recv_wr = 16385 }, { .max_send_sge = UD_SGES + 1 },
		{ .max_recv_sge = UD_SGES + 1 }, { .max_inline_data = UD_INLINE + 1 },
	};
	struct ibv_srq_init_attr srq = { .attr = { .max_wr = 8, .max_sge = 1 } };
	struct ibv_ah_attr group = { .port_num = 1, .is_global = 1, .grh.dgid.raw = { 0xff, 2 } };
	struct end end = new_ud_end(device_a(), (struct options) {});
	struct ibv_qp_init_attr init = {
		.qp_type = IBV_QPT_UD, .send_cq = end.qp->send_cq, .recv_cq = end.qp->recv_cq,
	};

	for_each(cap, too_much) {
		init.cap = *cap;
		check_refused(ibv_create_qp(end.qp->pd, &init), EINVAL);
	}
	init.cap = end.cap;
	init.srq = must(ibv_create_srq(end.qp->pd, &srq));
	check_refused(ibv_create_qp(end.qp->pd, &init), EOPNOTSUPP);
	check_refused(ibv_create_ah(end.qp->pd, &group), EOPNOTSUPP);
	check_equal(ibv_attach_mcast(end.qp, &group.grh.dgid, 0), EOPNOTSUPP);
}

static int try_post(const struct route *route, struct request *request)
{
	struct ibv_send_wr *bad;

	return ibv_post_send(route->a.qp, &request->wr, &bad);
}

static void bad_requests_are_not_posted(void)
{
	struct route route = new_route((struct options) {});
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(route.a.qp);
	struct request requests[4];

	for_each(request, requests)
		prepare_datagram(request, &route, UD_INLINE + 1, 1);
	requests[0].wr.opcode = IBV_WR_RDMA_WRITE;
	requests[1].wr.num_sge = UD_SGES + 1;
	requests[2].wr.send_flags |= IBV_SEND_INLINE;
	requests[3].wr.wr.ud.ah = NULL;
	for_each(request, requests)
		check_equal(try_post(&route, request), EINVAL);

	ibv_wr_start(qp);
	qp->wr_flags = IBV_SEND_SIGNALED;
	for (u32 i = 0; i < route.a.cap.max_send_wr + 2; i++) {
		ibv_wr_send(qp);
		ibv_wr_set_ud_addr(qp, route.ah, route.b.qp->qp_num, QKEY);
		ibv_wr_set_inline_data(qp, route.a.buffer, 8);
	}
	check_equal(ibv_wr_complete(qp), ENOMEM);
	check_datagram(&route, 8);
}

/* The send queue alone stops, until the QP is taken back to RTS. */
static void expect_send_failure(struct route *route, struct request *request,
				enum ibv_wc_status status)
{
	struct route back = route_between(route->b, route->a);

	post(&route->a, &request->wr);
	post_datagram(route, 8, 2);
	expect(route->a.qp->send_cq, 1, status);
	expect_flushes(route->a.qp->send_cq, 2, 1);
	check_equal(state_of(&route->a), IBV_QPS_SQE);
	check_datagram(&back, 8);
	move_ud(&route->a, IBV_QPS_RTS);
	check_datagram(route, 8);
}

static void expect_receive_failure(struct route *route, struct ibv_sge sge)
{
	struct ibv_recv_wr *bad, wr = { .wr_id = 1, .sg_list = &sge, .num_sge = 1 };

	check_equal(ibv_post_recv(route->b.qp, &wr, &bad), 0);
	post_receive(&route->b, 0, 100, 2);
	post_datagram(route, 8, 1);
	expect_sent(&route->a, 1);
	expect(route->b.qp->recv_cq, 1, IBV_WC_LOC_PROT_ERR);
	expect_flushes(route->b.qp->recv_cq, 2, 1);
	check_equal(state_of(&route->b), IBV_QPS_ERR);
	move_ud(&route->b, IBV_QPS_RESET);
	start_ud(&route->b);
	check_datagram(route, 8);
}

static void expect_useless(struct route *route, struct ibv_sge sge)
{
	struct route back = route_between(route->b, route->a);
	struct request request;

	trying("address %#lx with key %#x", sge.addr, sge.lkey);
	prepare_datagram(&request, route, 0, 1);
	request.wr.send_flags = 0;
	request.sge[0] = sge;
	expect_send_failure(route, &request, IBV_WC_LOC_PROT_ERR);
	expect_receive_failure(&back, sge);
}

static void keys_are_checked(void)
{
	struct route route = new_route((struct options) {});
	struct ibv_pd *other_pd = must(ibv_alloc_pd(device_a()->context));
	struct ibv_mr *mr = route.a.mr, *gone = new_region(mr->pd, PAGE, ALL_ACCESS);
	struct ibv_mr *read_only = new_region(route.b.qp->pd, PAGE, 0);
	const struct ibv_sge useless[] = {
		{ (uintptr_t)mr->addr, 100, mr->lkey ^ 1 },
		span(mr, -1, 100),
		span(mr, mr->length - 99, 100),
		{ -50, 100, mr->lkey },
		span(new_region(other_pd, PAGE, ALL_ACCESS), 0, 100),
		span(gone, 0, 100),
	};

	check_equal(ibv_dereg_mr(gone), 0);
	for_each(sge, useless)
		expect_useless(&route, *sge);
	expect_receive_failure(&route, span(read_only, 0, 100));
	check(is_filled(read_only->addr, PAGE, 0));
}

static void region_may_go_while_a_receive_waits(void)
{
	struct route route = new_route((struct options) {});

	post_receive(&route.b, 0, 100, 1);
	check_equal(ibv_dereg_mr(route.b.mr), 0);
	post_datagram(&route, 8, 1);
	expect(route.b.qp->recv_cq, 1, IBV_WC_LOC_PROT_ERR);
	check(is_filled(route.b.buffer, 100, 0));
}

/* Needs root, for /dev/udmabuf. */
static void dma_buf_cannot_be_copied(void)
{
	struct route route = new_route((struct options) {});
	int file = memfd_create("dma-buf", MFD_ALLOW_SEALING), buffer;
	struct udmabuf_create create = { .memfd = file, .size = PAGE };
	struct ibv_mr *mr;

	check_equal(ftruncate(file, PAGE), 0);
	check_equal(fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK), 0);
	buffer = ioctl(open("/dev/udmabuf", O_RDWR), UDMABUF_CREATE, &create);
	mr = must(ibv_reg_dmabuf_mr(route.a.qp->pd, 0, PAGE, 0, buffer, ALL_ACCESS));
	expect_useless(&route, (struct ibv_sge) { 0, 100, mr->lkey });
}

static void length_and_address_handle_are_checked(void)
{
	struct route route = new_route((struct options) {});
	struct ibv_pd *other_pd = must(ibv_alloc_pd(device_a()->context));
	struct ibv_port_attr port;
	struct request request;
	u32 mtu;

	check_equal(ibv_query_port(device_a()->context, 1, &port), 0);
	mtu = 128 << port.active_mtu;
	check_datagram(&route, mtu);
	prepare_datagram(&request, &route, mtu + 1, 1);
	expect_send_failure(&route, &request, IBV_WC_LOC_LEN_ERR);

	prepare_datagram(&request, &route, 8, 1);
	request.wr.wr.ud.ah = new_ah(other_pd, device_a(), device_b());
	expect_send_failure(&route, &request, IBV_WC_LOC_QP_OP_ERR);
}

static void error_state_flushes_and_wakes(void)
{
	struct ibv_cq *cq = new_waking_cq(device_a(), 0);
	struct end end = new_ud_end(device_a(), (struct options) { .recv_cq = cq });
	struct route route = route_between(end, end);

	post_receive(&end, 0, 100, 1);
	post_receive(&end, 0, 100, 2);
	move_ud(&end, IBV_QPS_SQD);
	post_datagram(&route, 8, 1);
	check_equal(ibv_req_notify_cq(cq, 1), 0);
	move_ud(&end, IBV_QPS_ERR);
	expect_wakeup(cq);
	expect_flushes(cq, 1, 2);
	post_datagram(&route, 8, 2);
	expect_flushes(end.qp->send_cq, 1, 2);

	check_equal(ibv_req_notify_cq(cq, 0), 0);
	post_receive(&end, 0, 100, 3);
	expect_wakeup(cq);
	expect_flushes(cq, 3, 1);

	post_receive(&end, 0, 100, 4);
	move_ud(&end, IBV_QPS_RESET);
	start_ud(&end);
	check(is_empty(cq));
	check_datagram(&route, 8);
}

static void sends_wait_for_rts(void)
{
	struct route route = new_route((struct options) {});
	struct request request;

	move_ud(&route.a, IBV_QPS_RESET);
	prepare_datagram(&request, &route, 8, 1);
	for (enum ibv_qp_state state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++) {
		check_equal(try_post(&route, &request), EINVAL);
		move_ud(&route.a, state);
	}

	move_ud(&route.a, IBV_QPS_SQD);
	post_receive(&route.b, 0, 100, 1);
	post(&route.a, &request.wr);
	check(is_empty(route.a.qp->send_cq));
	move_ud(&route.a, IBV_QPS_RTS);
	expect_sent(&route.a, 1);
	expect_received(&route.b, 1);
}

static void expect_drop(const struct route *route, struct request *request,
			const struct device *where, const char *counter)
{
	u64 before = read_counter(where, counter);

	trying("%s", counter);
	post(&route->a, &request->wr);
	expect_sent(&route->a, 1);
	expect_counter(where, counter, before + 1);
	check(is_empty(route->b.qp->recv_cq));
	prepare_datagram(request, route, 61, 1);
}

static void drops_are_counted_and_cost_no_receive(void)
{
	struct route route = new_route((struct options) {});
	struct request request;

	prepare_datagram(&request, &route, 61, 1);
	expect_drop(&route, &request, device_b(), "ud_rx_no_buffer");

	move_ud(&route.b, IBV_QPS_RESET);
	move_ud(&route.b, IBV_QPS_INIT);
	post_receive(&route.b, 0, GRH_BYTES + 60, 9);
	expect_drop(&route, &request, device_b(), "ud_rx_no_qp");
	move_ud(&route.b, IBV_QPS_RTR);
	expect_drop(&route, &request, device_b(), "ud_rx_too_long");
	request.wr.wr.ud.remote_qkey ^= 1;
	expect_drop(&route, &request, device_b(), "ud_rx_bad_qkey");
	request.wr.wr.ud.remote_qpn ^= 0x1000;
	expect_drop(&route, &request, device_b(), "ud_rx_no_qp");
	request.wr.wr.ud.remote_qpn = 1;
	expect_drop(&route, &request, device_a(), "ud_tx_dropped");

	/* With its top bit set, a Q_Key stands for the sender's own. */
	request.wr.wr.ud.remote_qkey = 0x80010000;
	request.sge[0].length = 60;
	post(&route.a, &request.wr);
	expect_received(&route.b, 9);
}

/* Needs the address that follows B's to lead to B's port as well. */
static void datagram_for_another_address_is_dropped(void)
{
	struct route route = new_route((struct options) {});
	struct device stranger = *device_b();
	struct request request;

	stranger.gid.gid.raw[15]++;
	route.ah = new_ah(route.a.qp->pd, device_a(), &stranger);
	post_receive(&route.b, 0, 200, 1);
	prepare_datagram(&request, &route, 8, 1);
	expect_drop(&route, &request, device_b(), "ud_rx_no_qp");
}

static void raw_move(int fd, u32 handle, enum ibv_qp_state state, u32 mask)
{
	struct ib_uverbs_modify_qp command = {
		.qp_handle = handle, .qp_state = state, .attr_mask = IBV_QP_STATE | mask,
		.port_num = 1, .qkey = QKEY,
	};

	check_equal(raw_command(fd, IB_USER_VERBS_CMD_MODIFY_QP, &command, sizeof(command),
				NULL, 0), 0);
}

/* Mostly plausible values, so that the kernel reads on. */
static void scribble(struct xsc_ib_ud_wqe *wqe, const struct ibv_mr *mr, u32 qpn)
{
	struct ibv_sge *sge = (void *)(wqe + 1);

	fill_pattern(wqe, sizeof(*wqe) + sizeof(*sge), random());
	if (random() % 16 == 0)
		return;
	wqe->ah = 1;
	wqe->qkey = QKEY;
	wqe->remote_qpn = qpn;
	wqe->length %= 18;
	*sge = span(mr, random() % (mr->length + 200) - 100, random() % 4200);
}

static void garbage_in_the_rings_harms_nobody(void)
{
	const size_t stride = sizeof(struct xsc_ib_ud_wqe) + sizeof(struct ibv_sge);
	struct route route = new_route((struct options) {});
	struct raw_create_qp command = valid_create_qp(route.a.qp->send_cq->handle);
	struct xsc_ib_ud_status *rq = (void *)(uintptr_t)command.driver.rq_status;
	struct xsc_ib_ud_status *sq = (void *)(uintptr_t)command.driver.sq_status;
	void *wqes = (void *)(uintptr_t)command.driver.buffer;
	int fd = device_a()->context->cmd_fd;
	struct ib_uverbs_create_qp_resp qp;
	u32 received = 0;

	command.core[offsetof(struct ib_uverbs_create_qp, qp_type)] = IB_UVERBS_QPT_UD;
	check_equal(raw_command(fd, IB_USER_VERBS_CMD_CREATE_QP, &command, sizeof(command), &qp,
				sizeof(qp)), 0);
	check_equal(ibv_destroy_ah(route.ah), 0);
	new_ah(route.a.qp->pd, device_a(), device_a());

	for (int round = 0; round < 200; round++) {
		raw_move(fd, qp.qp_handle, IBV_QPS_RESET, 0);
		raw_move(fd, qp.qp_handle, IBV_QPS_INIT,
			 IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY);
		raw_move(fd, qp.qp_handle, IBV_QPS_RTR, 0);
		for (int i = 0; i < 2 * RAW_DEPTH; i++)
			scribble(wqes + i * stride, route.a.mr, qp.qpn);
		rq->head = round % 8 ? received + RAW_DEPTH : (u32)random();
		sq->head = round % 7 ? sq->done + RAW_DEPTH : (u32)random();
		raw_move(fd, qp.qp_handle, IBV_QPS_RTS, IBV_QP_SQ_PSN);
		received = rq->done;
	}
	check(received > 100);
	route = route_between(route.a, route.b);
	check_datagram(&route, 100);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(what_is_not_supported_is_refused),
		CASE(bad_requests_are_not_posted),
		CASE(keys_are_checked),
		CASE(region_may_go_while_a_receive_waits),
		CASE(dma_buf_cannot_be_copied),
		CASE(length_and_address_handle_are_checked),
		CASE(error_state_flushes_and_wakes),
		CASE(sends_wait_for_rts),
		CASE(drops_are_counted_and_cost_no_receive),
		CASE(datagram_for_another_address_is_dropped),
		CASE(garbage_in_the_rings_harms_nobody),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
