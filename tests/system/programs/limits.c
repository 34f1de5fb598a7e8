// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the device advertises can be used to the full, and anything more is refused. */
#include <stdlib.h>
#include <string.h>

#include "lib/work.h"

/* The card's own limits, as shipped */
#define CARD_DEPTH	1024
#define CARD_CQE	32704

/* The sizes at which rounding, shifting and signs go wrong. */
struct sizes {
	u32 values[8];
};

static struct sizes awkward_sizes(u32 max)
{
	return (struct sizes) { { 0, 1, 3, max, max + 1, 1U << 31, (1U << 31) + 1, ~0U } };
}

static struct ibv_qp_init_attr small_qp(void)
{
	struct ibv_cq *cq = new_cq(device_a(), 1);

	return (struct ibv_qp_init_attr) { .qp_type = IBV_QPT_RC, .send_cq = cq, .recv_cq = cq,
					   .cap = { 1, 1, 1, 1 } };
}

static void check_qp_sizes(size_t offset, u32 max)
{
	const struct ibv_qp_init_attr small = small_qp();
	const struct sizes sizes = awkward_sizes(max);

	for_each(size, sizes.values) {
		struct ibv_qp_init_attr init = small;
		u32 *field = (void *)&init.cap + offset;
		struct ibv_qp *qp;

		trying("%u at offset %zu of the capacities", *size, offset);
		*field = *size;
		if (*size > max) {
			check_refused(ibv_create_qp(device_a()->pd, &init), EINVAL);
			continue;
		}
		qp = must(ibv_create_qp(device_a()->pd, &init));
		check(*field >= *size && *field <= max);
		check_equal(ibv_destroy_qp(qp), 0);
	}
}

#define CAPACITY(field) offsetof(struct ibv_qp_cap, field)

static void qp_sizes(void)
{
	const struct ibv_device_attr *limits = &device_a()->limits;

	check(limits->max_sge >= 16 && limits->max_sge_rd >= 16 && limits->max_cqe >= 1000000);
	check_qp_sizes(CAPACITY(max_send_wr), limits->max_qp_wr);
	check_qp_sizes(CAPACITY(max_recv_wr), limits->max_qp_wr);
	check_qp_sizes(CAPACITY(max_send_sge), limits->max_sge);
	check_qp_sizes(CAPACITY(max_recv_sge), limits->max_sge);
	check_qp_sizes(CAPACITY(max_inline_data), MAX_INLINE);
}

static void cq_sizes(void)
{
	struct ibv_context *context = device_a()->context;
	const u32 max = device_a()->limits.max_cqe;
	const struct sizes sizes = awkward_sizes(max);

	for_each(size, sizes.values) {
		struct ibv_cq *cq;

		trying("%u entries", *size);
		if (!*size || *size > max) {
			check_refused(ibv_create_cq(context, *size, NULL, NULL, 0), EINVAL);
			continue;
		}
		cq = new_cq(device_a(), *size);
		check((u32)cq->cqe >= *size);
		check_equal(ibv_destroy_cq(cq), 0);
	}
	check_refused(ibv_create_cq(context, 1, NULL, NULL, context->num_comp_vectors), EINVAL);
}

static void check_srq_size(struct ibv_srq_attr attr, bool allowed)
{
	struct ibv_srq_init_attr init = { .attr = attr };
	struct ibv_srq *srq;

	trying("%u requests of %u SGEs", attr.max_wr, attr.max_sge);
	if (!allowed) {
		check_refused(ibv_create_srq(device_a()->pd, &init), EINVAL);
		return;
	}
	srq = must(ibv_create_srq(device_a()->pd, &init));
	check(init.attr.max_wr >= attr.max_wr && init.attr.max_sge >= attr.max_sge);
	check_equal(ibv_destroy_srq(srq), 0);
}

static void srq_sizes(void)
{
	const u32 max_wr = device_a()->limits.max_srq_wr, max_sge = device_a()->limits.max_srq_sge;
	const struct sizes depths = awkward_sizes(max_wr), sges = awkward_sizes(max_sge);

	for_each(size, depths.values)
		check_srq_size((struct ibv_srq_attr) { *size, 1 }, *size && *size <= max_wr);
	for_each(size, sges.values)
		check_srq_size((struct ibv_srq_attr) { 1, *size }, *size <= max_sge);
}

static void check_queues_fill(u32 depth)
{
	struct pair pair = new_pair((struct options) { .depth = depth });
	const u32 sends = pair.a.cap.max_send_wr, receives = pair.b.cap.max_recv_wr;
	struct ibv_recv_wr *bad_receive, *list = must(calloc(receives + 1, sizeof(*list)));
	struct request *chain = must(calloc(sends + 1, sizeof(*chain)));
	struct ibv_send_wr *bad;

	trying("a depth of %u", depth);
	for (u32 id = 0; id < receives; id++)
		list[id] = (struct ibv_recv_wr) { .wr_id = id, .next = &list[id + 1] };
	check_equal(ibv_post_recv(pair.b.qp, list, &bad_receive), ENOMEM);
	check(bad_receive == &list[receives]);

	for (u32 id = 0; id <= sends; id++)
		prepare(&chain[id], &pair, id < depth ? IBV_WR_SEND : IBV_WR_RDMA_WRITE, 0, id);
	check_equal(ibv_post_send(pair.a.qp, link_requests(chain, sends + 1), &bad), ENOMEM);
	check(bad == &chain[sends].wr);

	for (u32 id = 0; id < sends; id++)
		expect_sent(&pair.a, id);
	for (u32 id = 0; id < depth; id++)
		expect_received(&pair.b, id);
	check(is_empty(pair.a.qp->send_cq) && is_empty(pair.b.qp->recv_cq));
}

static void queues_hold_exactly_what_they_report(void)
{
	check_queues_fill(1);
	check_queues_fill(16);
	check_queues_fill(CARD_DEPTH);
	check_queues_fill(device_a()->limits.max_qp_wr);
}

/* Fills the CQ from as many QPs as that takes, after polling it far enough to use up its slack. */
static void check_cq_fills(int size, int polled_before)
{
	const int depth = CARD_DEPTH;
	struct options options = { .depth = depth, .send_cq = new_cq(device_a(), size) };
	struct pair pair = new_uneven_pair(options, (struct options) {});
	struct ibv_cq *cq = options.send_cq;

	trying("%d entries, after %d", size, polled_before);
	while (polled_before--)
		check_traffic(&pair);
	for (int id = 0; id < cq->cqe; id++) {
		bool last = id % depth == depth - 1 || id == cq->cqe - 1;

		if (id && id % depth == 0)
			pair = new_uneven_pair(options, (struct options) {});
		if (last)
			post_receive(&pair.b, 0, 0, id);
		post_simple(&pair, last ? IBV_WR_SEND : IBV_WR_RDMA_WRITE, 0, id);
		if (last)
			expect_received(&pair.b, id);
	}
	for (int id = 0; id < cq->cqe; id++)
		check_equal(next_completion(cq).status, IBV_WC_SUCCESS);
	check(!is_readable(device_a()->context->async_fd));
}

static void cqs_hold_what_they_report(void)
{
	static const int polled_before[] = { 0, 31, 63, 127 };

	for_each(polled, polled_before)
		check_cq_fills(64, *polled);
	check_cq_fills(CARD_CQE, 63);
	check_cq_fills(2 * CARD_CQE, 63);
}

/* Takes long. */
static void cq_holds_a_million(void)
{
	check_cq_fills(1000000, 0);
}

static void most_reads_in_flight(void)
{
	struct pair pair = new_unconnected_pair((struct options) { .depth = 256 });

	pair.a.attr.max_rd_atomic = device_a()->limits.max_qp_init_rd_atom;
	pair.b.attr.max_dest_rd_atomic = device_b()->limits.max_qp_rd_atom;
	connect_ends(&pair.a, &pair.b);
	for (int id = 0; id < 256; id++)
		post_simple(&pair, IBV_WR_RDMA_READ, 64, id);
	for (int id = 0; id < 256; id++)
		expect_sent(&pair.a, id);
}

static void what_the_card_lacks_is_absent_and_refused(void)
{
	const struct ibv_device_attr *limits = &device_a()->limits;
	struct ibv_qp_init_attr init = small_qp();
	struct ibv_pd *pd = device_a()->pd;

	check(!limits->max_mw && !limits->max_mcast_grp);
	check(!(limits->device_cap_flags &
		(IBV_DEVICE_MEM_WINDOW | IBV_DEVICE_XRC | IBV_DEVICE_MEM_MGT_EXTENSIONS |
		 IBV_DEVICE_AUTO_PATH_MIG | IBV_DEVICE_SRQ_RESIZE)));
	init.qp_type = IBV_QPT_UC;
	check_refused(ibv_create_qp(pd, &init), EOPNOTSUPP);
	check_refused(ibv_alloc_mw(pd, IBV_MW_TYPE_1), EOPNOTSUPP);
	check_refused(ibv_reg_mr(pd, &init, sizeof(init), IBV_ACCESS_ON_DEMAND), EOPNOTSUPP);
	check_equal(ibv_resize_cq(init.send_cq, 100), EOPNOTSUPP);
}

static void port_is_described_in_full(void)
{
	struct ibv_port_attr port;
	__be16 pkey;

	check_equal(ibv_query_port(device_a()->context, 1, &port), 0);
	check_equal(port.state, IBV_PORT_ACTIVE);
	check_equal(port.link_layer, IBV_LINK_LAYER_ETHERNET);
	check_equal(port.max_mtu, IBV_MTU_4096);
	check_equal(port.active_mtu, IBV_MTU_4096);
	check_equal(port.max_msg_sz, 1 << 30);
	check(port.port_cap_flags & IBV_PORT_CM_SUP);
	check(port.port_cap_flags & IBV_PORT_IP_BASED_GIDS);
	check_equal(ibv_query_pkey(device_a()->context, 1, 0, &pkey), 0);
	check_equal(pkey, 0xffff);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(qp_sizes),
		CASE(cq_sizes),
		CASE(srq_sizes),
		CASE(queues_hold_exactly_what_they_report),
		CASE(cqs_hold_what_they_report),
		CASE(most_reads_in_flight),
		CASE(what_the_card_lacks_is_absent_and_refused),
		CASE(port_is_described_in_full),
	};
	static const struct test_case long_case = CASE(cq_holds_a_million);

	if (argv[1] && !strcmp(argv[1], long_case.name))
		return run_cases(&long_case, 1, argv);
	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
