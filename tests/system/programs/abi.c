// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The kernel follows the rules for the lengths of requests and replies, and checks each field. */
#include <string.h>

#include "lib/raw.h"
#include "lib/work.h"

#define POISON 0xa5
#define TAIL 16
#define PUT(buffer, value) ({ \
	typeof(value) copy = (value); \
	memcpy(buffer, &copy, sizeof(copy)); \
	sizeof(copy); \
})

/* Each of these writes a valid request and returns its length. */
static size_t get_context(void *in)
{
	return PUT(in, (struct ib_uverbs_get_context) {});
}

static size_t alloc_pd(void *in)
{
	return PUT(in, (struct ib_uverbs_alloc_pd) {});
}

static size_t reg_mr(void *in)
{
	struct ib_uverbs_reg_mr command = { .start = (uintptr_t)in, .hca_va = (uintptr_t)in,
					    .length = 1, .pd_handle = device_a()->pd->handle };

	return PUT(in, command);
}

static size_t create_cq(void *in)
{
	return PUT(in, valid_create_cq());
}

static size_t create_qp(void *in)
{
	return PUT(in, valid_create_qp(new_cq(device_a(), 1)->handle));
}

static size_t modify_qp(void *in)
{
	struct end end = new_end(device_a(), (struct options) {});
	struct ib_uverbs_modify_qp command = { .qp_handle = end.qp->handle,
					       .attr_mask = IBV_QP_STATE };

	return PUT(in, command);
}

static size_t create_srq(void *in)
{
	struct ib_uverbs_create_srq command = { .pd_handle = device_a()->pd->handle, .max_wr = 1 };

	return PUT(in, command);
}

static const struct verb {
	struct {
		const char *name;
		size_t (*write)(void *in);
	} request;
	u32 command;
	size_t core_reply, driver_request, driver_reply;
} verbs[] = {
	{ CASE(get_context), IB_USER_VERBS_CMD_GET_CONTEXT,
	  sizeof(struct ib_uverbs_get_context_resp), 0, sizeof(struct xsc_ib_alloc_ucontext_resp) },
	{ CASE(alloc_pd), IB_USER_VERBS_CMD_ALLOC_PD, sizeof(struct ib_uverbs_alloc_pd_resp) },
	{ CASE(reg_mr), IB_USER_VERBS_CMD_REG_MR, sizeof(struct ib_uverbs_reg_mr_resp) },
	{ CASE(create_cq), IB_USER_VERBS_CMD_CREATE_CQ, sizeof(struct ib_uverbs_create_cq_resp),
	  sizeof(struct xsc_ib_create_cq), sizeof(struct xsc_ib_create_cq_resp) },
	{ CASE(create_qp), IB_USER_VERBS_CMD_CREATE_QP, sizeof(struct ib_uverbs_create_qp_resp),
	  sizeof(struct xsc_ib_create_qp) },
	{ CASE(modify_qp), IB_USER_VERBS_CMD_MODIFY_QP },
	{ CASE(create_srq), IB_USER_VERBS_CMD_CREATE_SRQ,
	  sizeof(struct ib_uverbs_create_srq_resp) },
};

static u8 reply[256];

/* Lengthens or shortens a valid request and its reply. A longer request ends in @last. */
static int call(const struct verb *verb, int request_change, u8 last, int reply_change)
{
	int fd = verb->request.write == get_context ? open_raw() : device_a()->context->cmd_fd;
	size_t reply_size = verb->core_reply + verb->driver_reply + reply_change;
	u8 request[256] = {};
	size_t size = verb->request.write(request) + request_change;

	trying("%s, request %+d, reply %+d", verb->request.name, request_change, reply_change);
	if (request_change > 0)
		request[size - 1] = last;
	memset(reply, POISON, sizeof(reply));
	return raw_command(fd, verb->command, request, size, verb->core_reply ? reply : NULL,
			   reply_size);
}

static void request_lengths(void)
{
	for_each(verb, verbs) {
		check_equal(call(verb, 0, 0, 0), 0);
		check_equal(call(verb, TAIL, 0, 0), 0);
		check_equal(call(verb, TAIL, 1, 0), EOPNOTSUPP);
		for (size_t cut = 4; cut <= verb->driver_request; cut += 4)
			check_equal(call(verb, -cut, 0, 0), EINVAL);
	}
}

static void reply_lengths(void)
{
	for_each(verb, verbs) {
		const u8 *end = reply + verb->core_reply + verb->driver_reply;

		if (!verb->core_reply)
			continue;
		check_equal(call(verb, 0, 0, TAIL), 0);
		check(is_filled(end, TAIL, 0) && is_filled(end + TAIL, TAIL, POISON));
		if (!verb->driver_reply)
			continue;
		check_equal(call(verb, 0, 0, -4), 0);
		check(is_filled(end - 4, TAIL, POISON));
	}
}

static void reserved_fields_of_replies_are_zero(void)
{
	struct xsc_ib_alloc_ucontext_resp context = raw_get_context(open_raw());
	struct end end = new_end(device_a(), (struct options) {});
	struct ib_uverbs_query_qp query = { .qp_handle = end.qp->handle, .attr_mask = ~0 };
	struct ib_uverbs_query_qp_resp got, wanted;

	check(!context.reserved && !context.geometry.reserved);

	/* A new QP has its sizes, and no other attribute yet. */
	memset(&got, POISON, sizeof(got));
	check_equal(raw_command(device_a()->context->cmd_fd, IB_USER_VERBS_CMD_QUERY_QP, &query,
				sizeof(query), &got, sizeof(got)), 0);
	wanted = (struct ib_uverbs_query_qp_resp) {
		.max_send_wr = got.max_send_wr,
		.max_recv_wr = got.max_recv_wr,
		.max_send_sge = got.max_send_sge,
		.max_recv_sge = got.max_recv_sge,
		.max_inline_data = got.max_inline_data,
	};
	check(!memcmp(&got, &wanted, sizeof(got)));
}

#define check_spoilt(verb, valid, field, value, error) do { \
	typeof(valid) command = (valid); \
	u64 spoilt = (value); \
	trying("%s = %#llx", #field, spoilt); \
	command.driver.field = spoilt; \
	check_equal(raw_command(device_a()->context->cmd_fd, IB_USER_VERBS_CMD_##verb, &command, \
				sizeof(command), reply, sizeof(reply)), error); \
} while (0)

static void private_fields_are_checked(void)
{
	static const u32 bad_sizes[] = { 0, 1, RAW_DEPTH / 2, 4 * RAW_DEPTH + 1, 1 << 24, 1U << 31,
					 ~0U };
	struct raw_create_qp qp = valid_create_qp(new_cq(device_a(), 1)->handle);
	struct raw_create_cq cq = valid_create_cq();

	for_each(size, bad_sizes) {
		check_spoilt(CREATE_CQ, cq, entries, *size, EINVAL);
		check_spoilt(CREATE_QP, qp, rq_wqes, *size, EINVAL);
		check_spoilt(CREATE_QP, qp, sq_wqes, *size, EINVAL);
	}
	check_spoilt(CREATE_CQ, cq, reserved, 1, EINVAL);
	check_spoilt(CREATE_CQ, cq, buffer, cq.driver.buffer + 64, EINVAL);
	check_spoilt(CREATE_QP, qp, buffer, qp.driver.buffer + 64, EINVAL);
	check_spoilt(CREATE_CQ, cq, buffer, PAGE, EFAULT);
	check_spoilt(CREATE_QP, qp, buffer, PAGE, EFAULT);
	check_spoilt(CREATE_CQ, cq, buffer, -PAGE, EINVAL);
	check_spoilt(CREATE_QP, qp, buffer, -PAGE, EINVAL);

	check_spoilt(CREATE_CQ, cq, status, cq.driver.status + 2, EINVAL);
	check_spoilt(CREATE_CQ, cq, status, cq.driver.status + PAGE - 4, EINVAL);
	check_spoilt(CREATE_CQ, cq, status, PAGE, EFAULT);
	check_spoilt(CREATE_CQ, cq, status, -2 * PAGE, EFAULT);
	check_spoilt(CREATE_CQ, cq, status, (uintptr_t)bad_sizes & -PAGE, EFAULT);
	check_spoilt(CREATE_QP, qp, rq_status, qp.driver.rq_status + 2, EINVAL);
	check_spoilt(CREATE_QP, qp, rq_status, qp.driver.rq_status - PAGE, EINVAL);
	check_spoilt(CREATE_QP, qp, rq_status, qp.driver.rq_status + PAGE - 4, EINVAL);
	check_spoilt(CREATE_QP, qp, sq_status, qp.driver.rq_status + PAGE - 4, EINVAL);
}

static void unknown_region_flags_are_refused(void)
{
	struct {
		struct ib_uverbs_reg_mr core;
		struct xsc_ib_reg_mr driver;
	} mr = {};

	reg_mr(&mr.core);
	check_spoilt(REG_MR, mr, flags, XSC_IB_MR_CAN_COLLAPSE | XSC_IB_MR_GATHER_ENDS, 0);
	check_spoilt(REG_MR, mr, flags, XSC_IB_MR_GATHER_ENDS << 1, EOPNOTSUPP);
	check_spoilt(REG_MR, mr, reserved, 1, EINVAL);
}

static void unknown_doorbells_are_refused(void)
{
	static const u32 commands[] = { XSC_IB_RING_SEND - 1, XSC_IB_RING_CQ(XSC_ARM_COUNT), ~0U };
	struct raw_qp qp = new_raw_qp();

	for_each(command, commands) {
		check_equal(raw_ring(qp.file, *command, qp.number), ENOTTY);
		check_equal(raw_ring(qp.file, *command, qp.cq_number), ENOTTY);
	}
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(request_lengths),
		CASE(reply_lengths),
		CASE(reserved_fields_of_replies_are_zero),
		CASE(private_fields_are_checked),
		CASE(unknown_region_flags_are_refused),
		CASE(unknown_doorbells_are_refused),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
