// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* UD QPs carry what the verbs promise. */
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "lib/datagram.h"

static void small_sizes(void)
{
	struct route route = new_route((struct options) {});

	for (u32 length = 0; length <= 8; length++)
		check_datagram(&route, length);
	check_datagram(&route, 256);
}

static void largest_sizes(void)
{
	struct route route = new_route((struct options) {});

	for (u32 length = UD_MTU - 4; length <= UD_MTU; length++)
		check_datagram(&route, length);
}

static bool is_ipv4(void)
{
	return IN6_IS_ADDR_V4MAPPED((struct in6_addr *)&device_a()->gid.gid);
}

static void grh_leads_back_to_the_sender(void)
{
	struct route route = new_route((struct options) {}), back = { route.b, route.a };
	const union ibv_gid *from = &device_a()->gid.gid, *to = &device_b()->gid.gid;
	struct ibv_wc wc = check_datagram(&route, 100);
	struct ibv_grh *grh = (void *)route.b.buffer;

	if (is_ipv4()) {
		check(!memcmp(route.b.buffer + 32, from->raw + 12, 4));
		check(!memcmp(route.b.buffer + 36, to->raw + 12, 4));
	} else {
		check(!memcmp(&grh->sgid, from, sizeof(*from)));
		check(!memcmp(&grh->dgid, to, sizeof(*to)));
	}
	back.ah = must(ibv_create_ah_from_wc(route.b.qp->pd, &wc, grh, 1));
	check_datagram(&back, 100);
}

/* Cuts @length bytes into pieces, some empty, that lie apart and in reverse order. */
static int cut_up(const struct ibv_mr *mr, struct ibv_sge *sges, u32 length)
{
	int count = 1 + random() % UD_SGES;

	for (int i = 0; i < count; i++) {
		u32 part = i == count - 1 ? length : random() % (length / 2 + 1);

		sges[i] = span(mr, (UD_SGES - i) * 3 * UD_MTU + random() % UD_MTU, part);
		length -= part;
	}
	return count;
}

static void join(u8 *to, const struct ibv_sge *sges, int count)
{
	for (int i = 0; i < count; i++)
		to = mempcpy(to, (void *)(uintptr_t)sges[i].addr, sges[i].length);
}

static void post_as_batch(struct ibv_qp_ex *qp, const struct ibv_send_wr *wr)
{
	struct ibv_data_buf bufs[UD_SGES];

	ibv_wr_start(qp);
	qp->wr_id = wr->wr_id;
	qp->wr_flags = wr->send_flags & ~IBV_SEND_INLINE;
	if (wr->opcode == IBV_WR_SEND)
		ibv_wr_send(qp);
	else
		ibv_wr_send_imm(qp, wr->imm_data);
	ibv_wr_set_ud_addr(qp, wr->wr.ud.ah, wr->wr.ud.remote_qpn, wr->wr.ud.remote_qkey);
	for (int i = 0; i < wr->num_sge; i++)
		bufs[i] = (struct ibv_data_buf) { (void *)(uintptr_t)wr->sg_list[i].addr,
						  wr->sg_list[i].length };
	if (wr->send_flags & IBV_SEND_INLINE)
		ibv_wr_set_inline_data_list(qp, wr->num_sge, bufs);
	else
		ibv_wr_set_sge_list(qp, wr->num_sge, wr->sg_list);
	check_equal(ibv_wr_complete(qp), 0);
}

static void send_random_shape(const struct route *route, u64 id, bool as_batch)
{
	bool is_inline = random() % 3 == 0, with_imm = random() % 2;
	u32 most = is_inline ? UD_INLINE : UD_MTU, length = random() % 4 ? random() % most : most;
	struct ibv_sge from[UD_SGES], to[UD_SGES];
	struct ibv_recv_wr *bad, receive = { .wr_id = id, .sg_list = to };
	u8 sent[UD_MTU], received[GRH_BYTES + UD_MTU];
	struct request request;
	struct ibv_wc wc;

	trying("datagram %llu, of %u bytes", id, length);
	receive.num_sge = cut_up(route->b.mr, to, GRH_BYTES + length);
	check_equal(ibv_post_recv(route->b.qp, &receive, &bad), 0);

	prepare_datagram(&request, route, 0, id);
	request.wr.sg_list = from;
	request.wr.num_sge = cut_up(route->a.mr, from, length);
	request.wr.send_flags |= is_inline ? IBV_SEND_INLINE : 0;
	request.wr.opcode = with_imm ? IBV_WR_SEND_WITH_IMM : IBV_WR_SEND;
	request.wr.imm_data = htonl(id);
	join(sent, from, request.wr.num_sge);
	if (as_batch)
		post_as_batch(ibv_qp_to_qp_ex(route->a.qp), &request.wr);
	else
		post(&route->a, &request.wr);

	expect_sent(&route->a, id);
	wc = expect_received(&route->b, id);
	check_equal(wc.byte_len, GRH_BYTES + length);
	check_equal(!!(wc.wc_flags & IBV_WC_WITH_IMM), with_imm);
	check(!with_imm || wc.imm_data == htonl(id));
	join(received, to, receive.num_sge);
	check(!memcmp(received + GRH_BYTES, sent, length));
}

static void send_random_shapes(bool as_batches)
{
	struct route route = new_route((struct options) { .buffer_size = 256 * KIB });

	fill_pattern(route.a.buffer, route.a.mr->length, 1);
	for (u64 id = 0; id < 200; id++)
		send_random_shape(&route, id, as_batches);
}

static void random_shapes(void)
{
	send_random_shapes(false);
}

/* Not with soft-RoCE as the sender: its ibv_wr_set_*_list() get the length wrong. */
static void random_shapes_in_batches(void)
{
	send_random_shapes(true);
}

static void regions_may_have_any_iova(void)
{
	struct route route = new_route((struct options) {});
	const u64 iova = 0x7000000 + 4001;
	u8 *start = route.a.buffer + 4001;
	struct ibv_mr *mr = must(ibv_reg_mr_iova(route.a.qp->pd, start, 9000, iova, 0));
	struct request request;

	fill_pattern(start + 9000 - UD_MTU, UD_MTU, 1);
	post_receive(&route.b, 0, GRH_BYTES + UD_MTU, 1);
	prepare_datagram(&request, &route, 0, 1);
	request.sge[0] = (struct ibv_sge) { iova + 9000 - UD_MTU, UD_MTU, mr->lkey };
	post(&route.a, &request.wr);
	expect_received(&route.b, 1);
	check(has_pattern(route.b.buffer + GRH_BYTES, UD_MTU, 1));
}

static void extended_cq_names_the_sender(void)
{
	struct ibv_cq_init_attr_ex init = { .cqe = 8, .wc_flags = IBV_WC_STANDARD_FLAGS };
	struct ibv_cq_ex *cq = must(ibv_create_cq_ex(device_b()->context, &init));
	struct route route = route_between(new_ud_end(device_a(), (struct options) {}),
		new_ud_end(device_b(), (struct options) { .recv_cq = ibv_cq_ex_to_cq(cq) }));

	post_receive(&route.b, 0, 100, 7);
	post_datagram(&route, 10, 1);
	start_polling(cq);
	check(cq->wr_id == 7 && cq->status == IBV_WC_SUCCESS);
	check_equal(ibv_wc_read_byte_len(cq), GRH_BYTES + 10);
	check_equal(ibv_wc_read_src_qp(cq), route.a.qp->qp_num);
	check_equal(ibv_wc_read_wc_flags(cq), IBV_WC_GRH);
	/* UCX takes the IP version from these bits. */
	check_equal(ibv_wc_read_sl(cq) & 7, is_ipv4() ? 2 : 1);
	ibv_end_poll(cq);
}

static void only_signalled_sends_complete(void)
{
	struct route route = new_route((struct options) {});
	struct route all = new_route((struct options) { .signal_all = true });
	struct request request;

	for (u64 id = 1; id <= 200; id++) {
		post_receive(&route.b, 0, 100, id);
		prepare_datagram(&request, &route, 8, id);
		request.wr.send_flags = id % 50 ? 0 : IBV_SEND_SIGNALED;
		post(&route.a, &request.wr);
		expect_received(&route.b, id);
		if (request.wr.send_flags)
			expect_sent(&route.a, id);
	}
	post_receive(&all.b, 0, 100, 1);
	prepare_datagram(&request, &all, 8, 1);
	request.wr.send_flags = 0;
	post(&all.a, &request.wr);
	expect_sent(&all.a, 1);
	expect_received(&all.b, 1);
}

static void each_arming_gives_one_event(void)
{
	struct ibv_cq *sends = new_waking_cq(device_a(), 0), *cq = new_waking_cq(device_b(), 0);
	struct route route =
		route_between(new_ud_end(device_a(), (struct options) { .send_cq = sends }),
			      new_ud_end(device_b(), (struct options) { .recv_cq = cq }));
	struct request request;

	check_equal(ibv_req_notify_cq(sends, 0), 0);
	check_equal(ibv_req_notify_cq(cq, 0), 0);
	check_datagram(&route, 8);
	expect_wakeup(sends);
	expect_wakeup(cq);
	check_datagram(&route, 8);

	check_equal(ibv_req_notify_cq(cq, 1), 0);
	check_datagram(&route, 8);
	check_datagram(&route, 8);
	check(!is_readable(cq->channel->fd) && !is_readable(sends->channel->fd));
	post_receive(&route.b, 0, 100, 1);
	prepare_datagram(&request, &route, 8, 1);
	request.wr.send_flags |= IBV_SEND_SOLICITED;
	post(&route.a, &request.wr);
	expect_wakeup(cq);

	/* As on the card, a completion that is already there counts. */
	check_equal(ibv_req_notify_cq(cq, 1), 0);
	expect_wakeup(cq);
	expect_received(&route.b, 1);
}

static void cq_is_shared_with_rc(void)
{
	struct options shared = { .recv_cq = new_cq(device_b(), 64) };
	struct pair pair = new_uneven_pair((struct options) {}, shared);
	struct route route = route_between(new_ud_end(device_a(), (struct options) {}),
					   new_ud_end(device_b(), shared));
	u64 next[2] = {};

	for (u64 id = 0; id < 20; id++) {
		post_receive(&pair.b, 0, 100, id);
		post_receive(&route.b, 0, 100, id);
		post_simple(&pair, IBV_WR_SEND, 8, id);
		post_datagram(&route, 8, id);
		expect_sent(&pair.a, id);
	}
	for (int i = 0; i < 40; i++) {
		struct ibv_wc wc = next_completion(shared.recv_cq);
		bool is_ud = wc.qp_num == route.b.qp->qp_num;

		check_equal(wc.status, IBV_WC_SUCCESS);
		check_equal(wc.wr_id, next[is_ud]++);
		check_equal(wc.wc_flags, is_ud ? IBV_WC_GRH : 0);
	}

	/* What a destroyed QP had waiting goes with it. */
	post_receive(&route.b, 0, 100, 1);
	move_ud(&route.b, IBV_QPS_ERR);
	check_equal(ibv_destroy_qp(route.b.qp), 0);
	check(is_empty(shared.recv_cq));
	check_traffic(&pair);
}

/* On one device, where no datagram can be lost on the way. */
static void deepest_queues_can_be_filled(void)
{
	enum { DEPTH = 16384 };
	struct end end = new_ud_end(device_a(), (struct options) { .depth = DEPTH });
	struct request *requests = must(calloc(DEPTH + 1, sizeof(*requests)));
	struct route route = route_between(end, end);
	struct ibv_recv_wr *bad_receive;
	struct ibv_send_wr *bad;

	check(end.cap.max_send_wr == DEPTH && end.cap.max_recv_wr == DEPTH);
	for (u64 id = 0; id <= DEPTH; id++)
		prepare_datagram(&requests[id], &route, 1, id);
	for (u64 id = 0; id < DEPTH; id++)
		post_receive(&end, 8, 100, id);
	check_equal(ibv_post_recv(end.qp, &(struct ibv_recv_wr) {}, &bad_receive), ENOMEM);
	check_equal(ibv_post_send(end.qp, link_requests(requests, DEPTH + 1), &bad), ENOMEM);
	check(bad == &requests[DEPTH].wr);
	for (u64 id = 0; id < DEPTH; id++) {
		expect_sent(&end, id);
		expect_received(&end, id);
	}
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(small_sizes),
		CASE(largest_sizes),
		CASE(grh_leads_back_to_the_sender),
		CASE(random_shapes),
		CASE(random_shapes_in_batches),
		CASE(regions_may_have_any_iova),
		CASE(extended_cq_names_the_sender),
		CASE(only_signalled_sends_complete),
		CASE(each_arming_gives_one_event),
		CASE(cq_is_shared_with_rc),
		CASE(deepest_queues_can_be_filled),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
