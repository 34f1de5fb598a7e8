// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Cases for QPs that are wider or deeper than the card's. */
#include <linux/random.h>

#include "cases.h"

#define WIDE_BYTES	(WIDE * SLOT)

/* WIDE slots, backwards from @first + WIDE - 1, so that none adjoins the next. */
static void describe_slots(const struct end *end, int first, struct ib_sge *sges)
{
	for (int i = 0; i < WIDE; i++)
		sges[i] = (struct ib_sge) { end->dma + (first + WIDE - 1 - i) * SLOT, SLOT,
					    end->pd->local_dma_lkey };
}

static int send_sges(int n, enum ib_wr_opcode opcode, int flags, struct ib_sge *sges, int count)
{
	struct ib_rdma_wr request = describe_send(&a, &b, n, opcode, flags | IB_SEND_SIGNALED);

	request.remote_addr = b.window->iova;
	request.wr.sg_list = sges;
	request.wr.num_sge = count;
	return ib_post_send(a.qp, &request.wr, NULL);
}

static int receive_sges(int n, struct ib_sge *sges, int count)
{
	struct ib_recv_wr wr = { .wr_cqe = &b.receive.requests[n].cqe, .sg_list = sges,
				 .num_sge = count };

	return ib_post_recv(b.qp, &wr, NULL);
}

/* The bytes go from A's lower slots to B's window, to A's upper slots, and to B's lower ones. */
void wide_requests(void)
{
	struct ib_sge lower[WIDE], upper[WIDE], sink[WIDE];
	const struct request *received = b.receive.requests;
	u8 first[SLOT];

	describe_slots(&a, 0, lower);
	describe_slots(&a, WIDE, upper);
	describe_slots(&b, 0, sink);
	get_random_bytes(a.slots, WIDE_BYTES);
	CHECK(!receive_sges(0, sink, WIDE) && !receive_sges(1, sink, WIDE));
	CHECK(!send_sges(0, IB_WR_RDMA_WRITE_WITH_IMM, 0, lower, WIDE));
	CHECK(!send_sges(1, IB_WR_RDMA_READ, 0, upper, WIDE));
	CHECK(!send_sges(2, IB_WR_SEND, IB_SEND_FENCE, upper, WIDE));
	CHECK(wait_completed(&a.send, 3) && wait_completed(&b.receive, 2));
	CHECK(!copy_from_user(first, window_at(&b, 0), SLOT));
	CHECK(!memcmp(first, a.slots[WIDE - 1], SLOT));
	CHECK(!memcmp(a.slots, a.slots[WIDE], WIDE_BYTES) && !memcmp(a.slots, b.slots, WIDE_BYTES));
	CHECK(a.send.requests[1].wc.byte_len == WIDE_BYTES);
	CHECK(received[0].wc.byte_len == WIDE_BYTES && received[1].wc.byte_len == WIDE_BYTES);

	get_random_bytes(a.slots, WIDE_BYTES);
	CHECK(!send_sges(3, IB_WR_RDMA_WRITE, 0, lower, WIDE));
	CHECK(!send_sges(4, IB_WR_RDMA_READ, 0, upper, WIDE));
	CHECK(wait_completed(&a.send, 5) && !memcmp(a.slots, a.slots[WIDE], WIDE_BYTES));

	/* A short message leaves the rest of a wide receive alone. */
	memset(b.slots, 0xa5, WIDE_BYTES);
	lower[1].length = 1;
	CHECK(!receive_sges(2, sink, WIDE) && !send_sges(5, IB_WR_SEND, 0, lower, 2));
	CHECK(wait_completed(&a.send, 6) && wait_completed(&b.receive, 3));
	CHECK(received[2].wc.byte_len == SLOT + 1 && b.slots[WIDE - 2][0] == a.slots[WIDE - 2][0]);
	CHECK(!memchr_inv(b.slots, 0xa5, (WIDE - 2) * SLOT));
	CHECK(!memchr_inv(&b.slots[WIDE - 2][1], 0xa5, SLOT - 1));

	check_completions(&a.send, 6, IB_WC_SUCCESS);
	check_completions(&b.receive, 3, IB_WC_SUCCESS);
}

static atomic_t out_of_order;

/* Message n has n as its immediate. */
static void count_receive(struct ib_cq *cq, struct ib_wc *wc)
{
	int rank = atomic_read(&b.receive.completed);

	if (wc->status || be32_to_cpu(wc->ex.imm_data) != rank)
		atomic_inc(&out_of_order);
	atomic_set_release(&b.receive.completed, rank + 1);
}

/* Requests that are copied alternate with those that are not. Only the last is signalled. */
static void post_deep_sends(void)
{
	struct ib_sge sges[WIDE];

	describe_slots(&a, 0, sges);
	for (int n = 0; n < DEEP; n++) {
		struct ib_rdma_wr request = describe_send(&a, &b, 0, IB_WR_SEND_WITH_IMM,
							  n == DEEP - 1 ? IB_SEND_SIGNALED : 0);

		request.wr.ex.imm_data = cpu_to_be32(n);
		request.wr.sg_list = sges;
		request.wr.num_sge = n % 50 ? 1 : 3;
		CHECK(!ib_post_send(a.qp, &request.wr, NULL));
	}
}

void deep_queues_keep_their_order(void)
{
	struct ib_sge sges[WIDE];

	describe_slots(&b, 0, sges);
	atomic_set(&out_of_order, 0);
	b.receive.requests[0].cqe.done = count_receive;
	for (int n = 0; n < DEEP; n++)
		CHECK(!receive_sges(0, sges, n % 5 ? 1 : WIDE));
	CHECK(receive_sges(0, sges, 1) == -ENOMEM);
	post_deep_sends();
	CHECK(wait_completed(&a.send, 1) && wait_completed(&b.receive, DEEP));
	CHECK(!atomic_read(&out_of_order));
	check_completions(&a.send, 1, IB_WC_SUCCESS);
}

/* B has no receive posted, so the sends stay in their queue. The QP then works again. */
void deep_queues_drain(void)
{
	post_deep_sends();
	CHECK(post_send(&a, &b, 0, IB_WR_SEND, 0) == -ENOMEM);
	ib_drain_qp(a.qp);
	CHECK(a.send.requests[0].completions == DEEP);
	CHECK(a.send.requests[0].wc.status == IB_WC_WR_FLUSH_ERR);

	a.send.requests[0].completions = 0;
	atomic_set(&a.send.completed, 0);
	CHECK(!connect_ends(&a, &b));
	wide_requests();
}

static void check_failed_second(struct queue *queue)
{
	CHECK(wait_completed(queue, 3));
	CHECK(queue->requests[0].wc.status == IB_WC_SUCCESS);
	CHECK(queue->requests[1].wc.status == IB_WC_LOC_PROT_ERR && queue->requests[1].rank == 1);
	CHECK(queue->requests[2].wc.status == IB_WC_WR_FLUSH_ERR);
}

void bad_key_in_a_wide_send(void)
{
	struct ib_sge sges[WIDE];

	describe_slots(&a, 0, sges);
	sges[5].lkey ^= 1;
	CHECK(!post_receive(&a, 0) && !post_receive(&b, 0) && !post_receive(&b, 1));
	CHECK(!send_sges(0, IB_WR_SEND, 0, sges, 1) && !send_sges(1, IB_WR_SEND, 0, sges, WIDE) &&
	      !send_sges(2, IB_WR_SEND, 0, sges, 1));
	check_failed_second(&a.send);
	CHECK(wait_completed(&a.receive, 1) && wait_completed(&b.receive, 1));
	check_completions(&a.receive, 1, IB_WC_WR_FLUSH_ERR);
}

void bad_key_in_a_wide_receive(void)
{
	struct ib_sge from[WIDE], to[WIDE];

	describe_slots(&a, 0, from);
	describe_slots(&b, 0, to);
	CHECK(!receive_sges(0, to, WIDE));
	to[5].lkey ^= 1;
	CHECK(!receive_sges(1, to, WIDE) && !receive_sges(2, to, 1));
	CHECK(!send_sges(0, IB_WR_SEND, 0, from, WIDE) && !send_sges(1, IB_WR_SEND, 0, from, WIDE));
	check_failed_second(&b.receive);
}

void oversized_requests_are_refused(void)
{
	struct ib_sge sges[WIDE + 1] = {};

	describe_slots(&a, 0, sges);
	CHECK(send_sges(0, IB_WR_RDMA_READ, 0, sges, WIDE + 1) == -EINVAL);
	CHECK(receive_sges(0, sges, WIDE + 1) == -EINVAL);
	sges[0].length = SZ_128K;
	CHECK(send_sges(0, IB_WR_SEND, 0, sges, WIDE) == -EINVAL);
	CHECK(receive_sges(0, sges, WIDE) == -EINVAL);
	wide_requests();
}
