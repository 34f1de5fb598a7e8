// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Causes of counted events that transfer cannot give. Name one case on the command line. */
#include <endian.h>
#include <stdio.h>
#include <string.h>

#include "lib/work.h"

#define WQE_ALIGN	64
#define WQE_ADDRESS_AT	24
#define ODD_OFFSET	0x1238
#define UNKNOWN_OPCODE	0x1d

/* The first attempt and two retries */
static void three_sends_without_a_receive(void)
{
	struct pair pair = new_unconnected_pair((struct options) {});

	pair.a.attr.rnr_retry = 2;
	connect_ends(&pair.a, &pair.b);
	post_simple(&pair, IBV_WR_SEND, 8, 1);
	expect(pair.a.qp->send_cq, 1, IBV_WC_RNR_RETRY_EXC_ERR);
}

static void read_then_write(void)
{
	struct pair pair = new_pair((struct options) {});
	struct request requests[2];

	prepare(&requests[0], &pair, IBV_WR_RDMA_READ, 8, 1);
	prepare(&requests[1], &pair, IBV_WR_RDMA_WRITE, 8, 2);
	post(&pair.a, link_requests(requests, ARRAY_SIZE(requests)));
	expect_sent(&pair.a, 1);
	expect_sent(&pair.a, 2);
}

/* The flush of the second is not an error of its own. */
static void send_with_a_bad_key(void)
{
	struct pair pair = new_pair((struct options) {});

	post_failing_send(&pair, 1);
	post_simple(&pair, IBV_WR_RDMA_WRITE, 8, 2);
	expect(pair.a.qp->send_cq, 1, IBV_WC_LOC_PROT_ERR);
	expect(pair.a.qp->send_cq, 2, IBV_WC_WR_FLUSH_ERR);
}

static void send_longer_than_its_receive(void)
{
	struct pair pair = new_pair((struct options) {});

	post_receive(&pair.b, 0, 8, 1);
	post_simple(&pair, IBV_WR_SEND, 16, 1);
	expect(pair.b.qp->recv_cq, 1, IBV_WC_LOC_LEN_ERR);
	expect(pair.a.qp->send_cq, 1, IBV_WC_REM_INV_REQ_ERR);
}

/* The provider does not say where its rings are, so look through our anonymous memory. */
static u8 *find_wqe(u64 remote_address)
{
	FILE *maps = must(fopen("/proc/self/maps", "r"));
	unsigned long start, end;
	char line[512], name;

	while (fgets(line, sizeof(line), maps)) {
		if (sscanf(line, "%lx-%lx rw-p %*s %*s %*s %c", &start, &end, &name) != 2 ||
		    !strstr(line, " rw-p "))
			continue;
		for (; start < end; start += WQE_ALIGN)
			if (le64toh(*(u64 *)(start + WQE_ADDRESS_AT)) == remote_address)
				return (u8 *)start;
	}
	fail("the WQE is nowhere to be found");
}

static void overwritten_opcode(void)
{
	struct pair pair = new_pair((struct options) { .send_ops = IBV_QP_EX_WITH_RDMA_WRITE });
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(pair.a.qp);
	/* Valid, so that only the opcode can fail the request, and found nowhere else. */
	u64 target = (uintptr_t)pair.b.buffer + ODD_OFFSET;

	ibv_wr_start(qp);
	qp->wr_flags = IBV_SEND_SIGNALED;
	ibv_wr_rdma_write(qp, pair.b.mr->rkey, target);
	ibv_wr_set_sge(qp, pair.a.mr->lkey, (uintptr_t)pair.a.buffer, 8);
	*find_wqe(target) = UNKNOWN_OPCODE;
	check_equal(ibv_wr_complete(qp), 0);
	check(next_completion(pair.a.qp->send_cq).status != IBV_WC_SUCCESS);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(three_sends_without_a_receive),
		CASE(read_then_write),
		CASE(send_with_a_bad_key),
		CASE(send_longer_than_its_receive),
		CASE(overwritten_opcode),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
