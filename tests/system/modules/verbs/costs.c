// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a kernel consumer's verbs cost. Nanoseconds are instructions under --count-instructions. */
#include <linux/delay.h>
#include <linux/sched/clock.h>
#include <linux/seq_file.h>
#include <linux/sort.h>

#include "cases.h"
#include "xsc_ib.h"

#define SAMPLES		201
#define MESSAGES	2048
#define BARE_COMMANDS	1000
#define OP_DUMMY	0x10d

enum { NOTHING, POST, POLL, MEASURES };

static u32 samples[MEASURES][SAMPLES];

static int by_value(const void *first, const void *second)
{
	return cmp_int(*(const u32 *)first, *(const u32 *)second);
}

static u32 median(u32 *values)
{
	sort(values, SAMPLES, sizeof(*values), by_value, NULL);
	return values[SAMPLES / 2];
}

/* Polls as the core does, in batches, and stops at the poll that finds the completion. */
static void sample_write(int turn)
{
	struct ib_rdma_wr write = describe_send(&a, &b, 0, IB_WR_RDMA_WRITE, IB_SEND_SIGNALED);
	struct ib_sge sge = { a.dma, SLOT, a.pd->local_dma_lkey };
	int err, found = 0;
	struct ib_wc wc;
	u64 start;

	write.wr.sg_list = &sge;
	write.wr.num_sge = 1;
	start = sched_clock();
	samples[NOTHING][turn] = sched_clock() - start;

	start = sched_clock();
	err = ib_post_send(a.qp, &write.wr, NULL);
	samples[POST][turn] = sched_clock() - start;
	for (int tries = 0; !err && !found && tries < 10000; tries++) {
		fsleep(100);
		start = sched_clock();
		found = ib_poll_cq(a.send.cq, 1, &wc);
		samples[POLL][turn] = sched_clock() - start;
	}
	CHECK(found == 1 && wc.status == IB_WC_SUCCESS);
}

/* For ends whose CQs the core does not poll. */
void sample_costs(void)
{
	for (int turn = 0; turn < SAMPLES; turn++)
		sample_write(turn);
}

void show_costs(struct seq_file *file, const char *what)
{
	u32 nothing = median(samples[NOTHING]);

	seq_printf(file, "a kernel consumer's WRITE%s: post %u, poll %u\n", what,
		   median(samples[POST]) - nothing, median(samples[POLL]) - nothing);
}

/* For whoever counts the doorbells. */
void many_writes(void)
{
	for (int turn = 0; turn < MESSAGES; turn++)
		sample_write(0);
}

void bare_commands(void)
{
	for (int i = 0; i < BARE_COMMANDS; i++)
		CHECK(!xsc_simple_call(xsc_card(a.device), OP_DUMMY, 0, NULL));
}
