// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * An application whose device is taken away. It prints a line once traffic flows both ways, and
 * succeeds if it is then told of a fatal error on device A and can release all that it has. A UD QP
 * must be flushed besides, and threads that sleep on CQs must wake to their flushes. Its
 * doorbell files must be revoked.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/datagram.h"
#include "lib/raw.h"

/* A suspend: the process cannot read its events before its CQs are gone. */
static bool frozen;

/* Keeps one WRITE going. Errors are to be expected, and end nothing. */
static void keep_busy(const struct pair *pair)
{
	struct ibv_send_wr *bad;
	struct request request;
	struct ibv_wc wc;

	if (ibv_poll_cq(pair->a.qp->send_cq, 1, &wc) != 1 || wc.status)
		return;
	prepare(&request, pair, IBV_WR_RDMA_WRITE, 16 * KIB, 1);
	ibv_post_send(pair->a.qp, &request.wr, &bad);
}

static void wait_for_fatal_event(const struct pair *pair, const struct pair *reverse)
{
	struct ibv_context *context = pair->a.device->context;
	struct ibv_async_event event;

	/* The test may first provoke a fault that takes the driver 20 seconds to give up on. */
	patiently_for(20 + 2 * PATIENCE_SECONDS, "IBV_EVENT_DEVICE_FATAL") {
		keep_busy(pair);
		keep_busy(reverse);
		if (!is_readable(context->async_fd))
			continue;
		check_equal(ibv_get_async_event(context, &event), 0);
		ibv_ack_async_event(&event);
		if (event.event_type == IBV_EVENT_DEVICE_FATAL)
			return;
	}
}

static void *sleep_until_flushed(void *argument)
{
	struct end *end = argument;
	struct ibv_cq *cq = end->qp->recv_cq;
	struct ibv_wc wc;
	void *context;

	if (ibv_get_cq_event(cq->channel, &cq, &context))
		check(frozen && errno == EIO);
	else
		ibv_ack_cq_events(cq, 1);
	check_equal(ibv_poll_cq(cq, 1, &wc), 1);
	check_equal(wc.status, IBV_WC_WR_FLUSH_ERR);
	return NULL;
}

static pthread_t start_sleeper(struct end *end, u32 sges)
{
	struct ibv_cq *cq = new_waking_cq(device_a(), 0);
	pthread_t thread;

	*end = new_end(device_a(), (struct options){ .sges = sges, .recv_cq = cq });
	move_to(end, IBV_QPS_INIT);
	post_receive(end, 0, 100, 1);
	check_equal(ibv_req_notify_cq(cq, 0), 0);
	check_equal(pthread_create(&thread, NULL, sleep_until_flushed, end), 0);
	return thread;
}

int main(void)
{
	struct pair pair, reverse;
	struct end ud, plain, assisted;
	pthread_t sleepers[2];
	int doorbells;

	frozen = getenv("FROZEN");
	/* Without this, libibverbs reports an error for objects that the kernel has destroyed. */
	setenv("RDMAV_ALLOW_DISASSOC_DESTROY", "1", 1);
	pair = new_pair((struct options){});
	reverse = (struct pair){ pair.b, pair.a };
	check_traffic(&pair);
	post_simple(&pair, IBV_WR_RDMA_WRITE, 16 * KIB, 1);
	post_simple(&reverse, IBV_WR_RDMA_WRITE, 16 * KIB, 1);
	ud = new_ud_end(device_a(), (struct options){});
	post_receive(&ud, 0, 100, 1);
	sleepers[0] = start_sleeper(&plain, 1);
	sleepers[1] = start_sleeper(&assisted, 4);
	doorbells = open_doorbell_file(device_a()->context->cmd_fd);
	check_equal(raw_ring(doorbells, XSC_IB_RING_RECV, plain.qp->qp_num), 0);
	puts("running");
	fflush(stdout);

	wait_for_fatal_event(&pair, &reverse);
	expect_flushes(ud.qp->recv_cq, 1, 1);
	for_each(sleeper, sleepers)
		check_equal(pthread_join(*sleeper, NULL), 0);
	puts("told");
	fflush(stdout);
	patiently("the doorbell file to be revoked")
		if (raw_ring(doorbells, XSC_IB_RING_RECV, plain.qp->qp_num) == EIO)
			break;
	destroy_end(&plain);
	destroy_end(&assisted);
	destroy_end(&ud);
	destroy_end(&pair.a);
	destroy_end(&pair.b);
	check_equal(ibv_dealloc_pd(device_a()->pd), 0);
	check_equal(ibv_close_device(device_a()->context), 0);
	return 0;
}
