// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Uses xscale_0 and xscale_1 as a kernel consumer does. Reading a file in this module's
 * debugfs directory runs the case of that name on QPs within the card's limits and
 * beyond them, in each poll mode, and counts the failed checks.
 * Reading "costs" gives what a post and a poll take.
 * Reading "exposed" gives a kernel key of the first device and a DMA address that it reaches.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/random.h>
#include <rdma/ib_mad.h>

#include "cases.h"

static struct ib_device *devices[2];
static struct dentry *directory;
static struct end exposed;
static DEFINE_MUTEX(running);

struct end a, b;
unsigned int failures;

void check_completions(struct queue *queue, int count, enum ib_wc_status status)
{
	CHECK(atomic_read(&queue->completed) == count);
	for (int n = 0; n < count; n++) {
		const struct request *request = &queue->requests[n];

		CHECK(request->completions == 1 && request->rank == n);
		CHECK(request->wc.status == status);
	}
}

static void traffic(void)
{
	static const struct {
		enum ib_wr_opcode request;
		enum ib_wc_opcode completion;
	} opcodes[] = {
		{ IB_WR_SEND, IB_WC_SEND },
		{ IB_WR_RDMA_WRITE_WITH_IMM, IB_WC_RDMA_WRITE },
		{ IB_WR_RDMA_WRITE, IB_WC_RDMA_WRITE },
		{ IB_WR_RDMA_READ, IB_WC_RDMA_READ },
		{ IB_WR_SEND_WITH_INV, IB_WC_SEND },
	};
	const struct ib_wc *immediate = &b.receive.requests[1].wc;
	const int count = ARRAY_SIZE(opcodes);
	u8 window[4][SLOT];

	get_random_bytes(a.slots, count * SLOT);
	get_random_bytes(window, sizeof(window));
	CHECK(!copy_to_user(window_at(&b, 0), window, sizeof(window)));
	CHECK(!post_receive(&b, 0) && !post_receive(&b, 1) && !post_receive(&b, 2));
	for (int n = 0; n < count; n++)
		CHECK(!post_send(&a, &b, n, opcodes[n].request, IB_SEND_SIGNALED));
	CHECK(wait_completed(&a.send, count) && wait_completed(&b.receive, 3));

	for (int n = 0; n < count; n++)
		CHECK(a.send.requests[n].wc.opcode == opcodes[n].completion);
	CHECK(immediate->qp == b.qp && immediate->byte_len == SLOT);
	CHECK(immediate->wc_flags == IB_WC_WITH_IMM);
	CHECK(be32_to_cpu(immediate->ex.imm_data) == 0x01020301);
	CHECK(!copy_from_user(window, window_at(&b, 0), sizeof(window)));
	CHECK(!memcmp(a.slots[0], b.slots[0], SLOT) && !memcmp(a.slots[1], window[1], 3 * SLOT));
	CHECK(!memcmp(a.slots[4], b.slots[2], SLOT) && !b.receive.requests[2].wc.wc_flags);
	CHECK(post_send(&a, &b, 0, IB_WR_REG_MR, 0) == -EOPNOTSUPP);
	check_completions(&a.send, count, IB_WC_SUCCESS);
}

static void one_send(void)
{
	get_random_bytes(a.slots[0], SLOT);
	CHECK(!post_receive(&b, 0) && !post_send(&a, &b, 0, IB_WR_SEND, IB_SEND_SIGNALED));
	CHECK(wait_completed(&a.send, 1) && wait_completed(&b.receive, 1));
	CHECK(!memcmp(a.slots[0], b.slots[0], SLOT));
	check_completions(&a.send, 1, IB_WC_SUCCESS);
}

/* B has no receive posted, so the sends stay in their queue. */
static void fill_queues(int count)
{
	for (int n = 0; n < count; n++) {
		CHECK(!post_send(&a, &b, n, IB_WR_SEND, n % 2 ? IB_SEND_SIGNALED : 0));
		CHECK(!post_receive(&a, n));
	}
}

static void check_flushed(int count)
{
	check_completions(&a.send, count, IB_WC_WR_FLUSH_ERR);
	check_completions(&a.receive, count, IB_WC_WR_FLUSH_ERR);
}

static void drain_empty_queues(void)
{
	ib_drain_qp(a.qp);
	check_flushed(0);
	CHECK(!connect_ends(&a, &b));
	traffic();
}

static void drain_full_queues(void)
{
	fill_queues(DEPTH);
	CHECK(post_send(&a, &b, 0, IB_WR_SEND, 0) == -ENOMEM && post_receive(&a, 0) == -ENOMEM);
	ib_drain_qp(a.qp);
	check_flushed(DEPTH);
}

static void post_after_error(void)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };

	CHECK(!ib_modify_qp(a.qp, &attr, IB_QP_STATE));
	for (int n = 0; n < 3; n++) {
		CHECK(!post_send(&a, &b, n, IB_WR_SEND, 0) && wait_completed(&a.send, n + 1));
		CHECK(!post_receive(&a, n) && wait_completed(&a.receive, n + 1));
	}
	check_flushed(3);
}

static void failure_flushes_both_ends(void)
{
	struct ib_qp_attr attr = { .qp_access_flags = 0 };

	CHECK(!ib_modify_qp(b.qp, &attr, IB_QP_ACCESS_FLAGS));
	CHECK(!post_receive(&a, 0) && !post_receive(&b, 0));
	CHECK(!post_send(&a, &b, 0, IB_WR_RDMA_WRITE, 0) && !post_send(&a, &b, 1, IB_WR_SEND, 0));
	CHECK(wait_completed(&a.send, 2));
	CHECK(a.send.requests[0].wc.status != IB_WC_WR_FLUSH_ERR);
	CHECK(a.send.requests[0].wc.vendor_err);
	CHECK(a.send.requests[1].wc.status == IB_WC_WR_FLUSH_ERR);
	CHECK(wait_completed(&a.receive, 1) && wait_completed(&b.receive, 1));
	check_completions(&a.receive, 1, IB_WC_WR_FLUSH_ERR);
	check_completions(&b.receive, 1, IB_WC_WR_FLUSH_ERR);
	CHECK(wait_event_count(&b, IB_EVENT_QP_ACCESS_ERR, 1));
}

/* With IB_POLL_DIRECT, nothing polls the send CQ. */
static void failed_send_flushes_the_other_cq(void)
{
	struct ib_qp_attr attr = { .qp_access_flags = 0 };

	CHECK(!ib_modify_qp(b.qp, &attr, IB_QP_ACCESS_FLAGS));
	CHECK(!post_receive(&a, 0) && !post_send(&a, &b, 0, IB_WR_RDMA_WRITE, 0));
	CHECK(wait_completed(&a.receive, 1));
	check_completions(&a.receive, 1, IB_WC_WR_FLUSH_ERR);
}

static ib_comp_handler cores_handler;

static void checking_handler(struct ib_cq *cq, void *context)
{
	CHECK(!is_inside_a_verb(&a));
	cores_handler(cq, context);
}

static void completion_amid_verbs(void)
{
	cores_handler = a.send.cq->comp_handler;
	a.send.cq->comp_handler = checking_handler;
	for (int n = 0; n < 4; n++) {
		struct ib_cq *other;

		CHECK(!post_send(&a, &b, n, IB_WR_RDMA_WRITE, IB_SEND_SIGNALED));
		other = ib_alloc_cq(a.device, NULL, 1, 0, IB_POLL_DIRECT);
		CHECK(!IS_ERR(other));
		if (!IS_ERR(other))
			ib_free_cq(other);
		CHECK(wait_completed(&a.send, n + 1));
	}
}

static void srq_is_refused(void)
{
	struct ib_srq_init_attr init = { .attr = { .max_wr = DEPTH, .max_sge = 1 } };

	CHECK(!a.device->attrs.max_srq);
	CHECK(ib_create_srq(a.pd, &init) == ERR_PTR(-EOPNOTSUPP));
}

static void global_rkey_is_refused(void)
{
	CHECK(ib_alloc_pd(a.device, IB_PD_UNSAFE_GLOBAL_RKEY) == ERR_PTR(-EOPNOTSUPP));
}

static void ignore_sent_mad(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc)
{
}

/* The MAD layer keeps its receive queue full, and never restarts QP1. A failed drain warns. */
static void drain_qp1(void)
{
	struct ib_mad_agent *agent = ib_register_mad_agent(devices[0], 1, IB_QPT_GSI, NULL, 0,
							   ignore_sent_mad, NULL, NULL, 0);

	CHECK(!IS_ERR(agent));
	if (IS_ERR(agent))
		return;
	ib_drain_rq(agent->qp);
	ib_drain_sq(agent->qp);
	ib_unregister_mad_agent(agent);
}

static const struct ib_qp_cap narrow = { DEPTH, DEPTH, 1, 1 };
static const struct ib_qp_cap wide = { DEPTH, DEPTH, WIDE, WIDE };
static const struct ib_qp_cap deep = { DEEP, DEEP, WIDE, WIDE };

static struct test_case {
	const char *name;
	void (*run)(void);
	bool once;	/* in one poll mode, since another would be unsafe or add nothing */
	const struct ib_qp_cap *cap;	/* if the case needs one kind of QP */
	bool no_window;	/* which is user memory, and so does not work through bounce buffers */
	bool direct;	/* the case polls the CQs itself */
} cases[] = {
	{ "traffic", traffic },
	{ "one_send", one_send, .no_window = true },
	{ "drain_empty_queues", drain_empty_queues },
	{ "drain_full_queues", drain_full_queues },
	{ "post_after_error", post_after_error },
	{ "failure_flushes_both_ends", failure_flushes_both_ends },
	{ "failed_send_flushes_the_other_cq", failed_send_flushes_the_other_cq },
	{ "completion_amid_verbs", completion_amid_verbs, .once = true },
	{ "srq_is_refused", srq_is_refused, .once = true, &narrow },
	{ "global_rkey_is_refused", global_rkey_is_refused, .once = true, &narrow },
	{ "drain_once", drain_full_queues, .once = true, &narrow },
	{ "drain_qp1", drain_qp1, .once = true, &narrow },
	{ "wide_requests", wide_requests, .once = true, &wide },
	{ "deep_queues_keep_their_order", deep_queues_keep_their_order, .once = true, &deep },
	{ "deep_queues_drain", deep_queues_drain, .once = true, &deep },
	{ "bad_key_in_a_wide_send", bad_key_in_a_wide_send, .once = true, &wide },
	{ "bad_key_in_a_wide_receive", bad_key_in_a_wide_receive, .once = true, &wide },
	{ "oversized_requests_are_refused", oversized_requests_are_refused, .once = true, &wide },
	{ "many_writes", many_writes, .cap = &narrow, .direct = true },
	{ "bare_commands", bare_commands, .once = true, &narrow, .no_window = true },
};

static int run_on(const struct test_case *test, const struct ib_qp_cap *cap)
{
	enum ib_poll_context mode = test->direct ? IB_POLL_DIRECT : 0;
	int err = 0;

	for (; mode <= IB_POLL_DIRECT && !err && !failures; mode++) {
		err = open_end(&a, devices[0], mode, cap) ?: open_end(&b, devices[1], mode, cap) ?:
		      (test->no_window ? 0 : open_window(&b)) ?: connect_ends(&a, &b);
		if (!err)
			test->run();
		close_end(&a);
		close_end(&b);
		if (test->once)
			break;
	}
	return err;
}

static int run_case(void *data, u64 *result)
{
	const struct test_case *test = data;
	int err;

	guard(mutex)(&running);
	failures = 0;
	err = test->cap ? run_on(test, test->cap) : run_on(test, &narrow) ?: run_on(test, &wide);
	*result = failures;
	return err;
}
DEFINE_DEBUGFS_ATTRIBUTE(case_fops, run_case, NULL, "%llu\n");

static int costs_of(struct seq_file *file, const struct ib_qp_cap *cap, const char *what)
{
	int err = run_on(&(struct test_case){ .run = sample_costs, .direct = true }, cap);

	if (err || failures)
		return err ?: -EIO;
	show_costs(file, what);
	return 0;
}

static int costs_show(struct seq_file *file, void *unused)
{
	guard(mutex)(&running);
	failures = 0;
	return costs_of(file, &narrow, "") ?: costs_of(file, &wide, " on a QP of 16 SGEs");
}
DEFINE_SHOW_ATTRIBUTE(costs);

static int exposed_show(struct seq_file *file, void *unused)
{
	seq_printf(file, "%#x %pad\n", exposed.pd->local_dma_lkey, &exposed.dma);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(exposed);

static int add_device(struct ib_device *device)
{
	static const char * const names[] = { "xscale_0", "xscale_1" };
	int index = match_string(names, ARRAY_SIZE(names), dev_name(&device->dev));

	if (index < 0 || devices[index])
		return -EOPNOTSUPP;
	devices[index] = device;
	return 0;
}

static void remove_device(struct ib_device *device, void *unused)
{
	debugfs_remove(directory);
	directory = NULL;
	close_end(&exposed);
}

static struct ib_client client = {
	.name = KBUILD_MODNAME,
	.add = add_device,
	.remove = remove_device,
};

static int __init start(void)
{
	int err = ib_register_client(&client);

	if (err)
		return err;
	err = -ENODEV;
	if (devices[0] && devices[1])
		err = open_end(&exposed, devices[0], IB_POLL_DIRECT, &narrow);
	if (err) {
		ib_unregister_client(&client);
		return err;
	}

	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_file("exposed", 0400, directory, NULL, &exposed_fops);
	debugfs_create_file("costs", 0400, directory, NULL, &costs_fops);
	for (int i = 0; i < ARRAY_SIZE(cases); i++)
		debugfs_create_file_unsafe(cases[i].name, 0400, directory, &cases[i], &case_fops);
	return 0;
}
module_init(start);

static void __exit stop(void)
{
	ib_unregister_client(&client);
}
module_exit(stop);

MODULE_DESCRIPTION("Tests of the verbs that kernel consumers use");
MODULE_LICENSE("Dual BSD/GPL");
