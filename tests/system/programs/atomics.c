// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Compare-and-swap and fetch-and-add, from device A on the memory of device B. */
#include "lib/work.h"

#define ADD IBV_WR_ATOMIC_FETCH_AND_ADD
#define SWAP IBV_WR_ATOMIC_CMP_AND_SWP
#define ATOMIC_OPS (IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP | IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD)

/* All their bytes differ, so that a slip in byte order shows. */
#define X 0x0102030405060708ULL
#define Y 0x1122334455667788ULL

static const struct row {
	enum ibv_wr_opcode opcode;
	u64 before, compare_or_add, swap, after;
} rows[] = {
	{ ADD, X, Y, 0, X + Y },
	{ ADD, 0xffffffff, 1, 0, 1ULL << 32 },
	{ ADD, ~0ULL, 2, 0, 1 },
	{ SWAP, X, X, Y, Y },
	{ SWAP, X, X ^ 1ULL << 63, Y, X },
};

static void prepare_atomic(struct request *request, const struct pair *pair, const struct row *row,
			   u64 id)
{
	prepare(request, pair, row->opcode, sizeof(u64), id);
	request->sge[0].addr += id * sizeof(u64);
	request->wr.wr.atomic.remote_addr = (uintptr_t)pair->b.buffer;
	request->wr.wr.atomic.rkey = pair->b.mr->rkey;
	request->wr.wr.atomic.compare_add = row->compare_or_add;
	request->wr.wr.atomic.swap = row->swap;
}

static void post_classic(const struct pair *pair, const struct row *row)
{
	struct request request;

	prepare_atomic(&request, pair, row, 0);
	post(&pair->a, &request.wr);
}

static void post_batch(const struct pair *pair, const struct row *row)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(pair->a.qp);
	u64 address = (uintptr_t)pair->b.buffer;
	u32 rkey = pair->b.mr->rkey;

	ibv_wr_start(qp);
	qp->wr_id = 0;
	qp->wr_flags = IBV_SEND_SIGNALED;
	if (row->opcode == ADD)
		ibv_wr_atomic_fetch_add(qp, rkey, address, row->compare_or_add);
	else
		ibv_wr_atomic_cmp_swp(qp, rkey, address, row->compare_or_add, row->swap);
	ibv_wr_set_sge(qp, pair->a.mr->lkey, (uintptr_t)pair->a.buffer, sizeof(u64));
	check_equal(ibv_wr_complete(qp), 0);
}

static void values_are_right(void)
{
	struct pair pair = new_uneven_pair((struct options) { .send_ops = ATOMIC_OPS },
					   (struct options) {});
	u64 *result = (u64 *)pair.a.buffer, *target = (u64 *)pair.b.buffer;

	check_equal(pair.a.device->limits.atomic_cap, IBV_ATOMIC_HCA);
	for (int batch = 0; batch < 2; batch++) {
		for_each(row, rows) {
			struct ibv_wc wc;

			trying("row %td, batch %d", row - rows, batch);
			*target = row->before;
			*result = 0;
			(batch ? post_batch : post_classic)(&pair, row);
			wc = expect_sent(&pair.a, 0);
			check_equal(wc.opcode, completion_opcode(row->opcode));
			check_equal(wc.byte_len, sizeof(u64));
			check_equal(*result, row->before);
			check_equal(*target, row->after);
		}
	}
}

/* On a lossy wire this shows that a repeated request is answered, and not run again. */
static void each_addition_happens_once(void)
{
	struct pair pair = new_pair((struct options) { .depth = 512 });
	struct request request;

	for (int id = 0; id < 512; id++) {
		prepare_atomic(&request, &pair, &(struct row) { ADD, .compare_or_add = 1 }, id);
		post(&pair.a, &request.wr);
	}
	for (int id = 0; id < 512; id++) {
		expect_sent(&pair.a, id);
		check_equal(((u64 *)pair.a.buffer)[id], id);
	}
	check_equal(*(u64 *)pair.b.buffer, 512);
}

static void bad_targets_fail(void)
{
	struct pair pair = new_pair((struct options) {});
	struct ibv_mr *mr = new_region(pair.b.qp->pd, 8, ALL_ACCESS & ~IBV_ACCESS_REMOTE_ATOMIC);
	struct request request;

	prepare_atomic(&request, &pair, rows, 0);
	request.wr.wr.atomic.remote_addr += 4;
	post(&pair.a, &request.wr);
	expect(pair.a.qp->send_cq, 0, IBV_WC_REM_INV_REQ_ERR);
	check(is_filled(pair.b.buffer, 16, 0));

	reconnect(&pair);
	request.wr.wr.atomic.remote_addr = (uintptr_t)mr->addr;
	request.wr.wr.atomic.rkey = mr->rkey;
	post(&pair.a, &request.wr);
	expect(pair.a.qp->send_cq, 0, IBV_WC_REM_ACCESS_ERR);
	check(is_filled(mr->addr, 8, 0));
}

static void absent_and_refused(void)
{
	struct pair pair = new_pair((struct options) {});
	struct request request;
	struct ibv_send_wr *bad;

	check_equal(pair.a.device->limits.atomic_cap, IBV_ATOMIC_NONE);
	for_each(row, rows) {
		prepare_atomic(&request, &pair, row, 0);
		check_equal(ibv_post_send(pair.a.qp, &request.wr, &bad), EOPNOTSUPP);
	}
}

/* No chip passes all of these: the caller names the cases that apply. */
int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(values_are_right),
		CASE(each_addition_happens_once),
		CASE(bad_targets_fail),
		CASE(absent_and_refused),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
