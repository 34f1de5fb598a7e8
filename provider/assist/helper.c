// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A context's helper thread, which serves assisted queues while their owner does not
 * poll. It sleeps until a ring raises an event. While completions keep coming and nobody
 * sleeps on them, it leaves the rings unarmed, and only looks now and then. For an owner who
 * sleeps only on solicited ones, it arms the rings likewise.
 *
 * A backlog and an SRQ's member are impatient: their peers wait until completions are taken.
 * For those, it looks often enough to take over when the owner stops polling.
 */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "assist.h"

/* Less than a sender's first wait for a receive request */
#define XSC_LOOK_AGAIN_MS	1
#define XSC_DOZE_MS		250
#define XSC_UNTIL_EVENT		UINT_MAX

/* Helpers work with this held for reading, so that no child of fork() inherits their locks. */
static pthread_rwlock_t fork_lock = PTHREAD_RWLOCK_INITIALIZER;

static void before_fork(void)
{
	pthread_rwlock_wrlock(&fork_lock);
}

static void after_fork_in_parent(void)
{
	pthread_rwlock_unlock(&fork_lock);
}

static void after_fork_in_child(void)
{
	pthread_rwlock_init(&fork_lock, NULL);
}

static void watch_forks(void)
{
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* A child of fork() has the context, but the thread and the rings' events stay with the parent. */
bool xsc_helper_is_inherited(const struct xsc_context *ctx)
{
	return ctx->helper.process != getpid();
}

/* Returns false once the device has gone. */
static bool take_events(struct xsc_helper *helper)
{
	struct xsc_ring *ring;
	struct ibv_cq *cq;

	while (!ibv_get_cq_event(helper->channel, &cq, (void **)&ring)) {
		struct xsc_assistant *assistant = ring->assistant;

		ring->armed = false;
		pthread_mutex_lock(&helper->mutex);
		if (!assistant->leaving && !xsc_is_listed(&assistant->helper_node))
			list_add_tail(&helper->due, &assistant->helper_node);
		pthread_mutex_unlock(&helper->mutex);
		ibv_ack_cq_events(cq, 1);
	}
	return errno == EAGAIN;
}

/* Needs the CQ's mutex. */
void xsc_count_impatient(struct xsc_assistant *assistant, bool impatient)
{
	assistant->impatient += impatient ? 1 : -1;
	if (!impatient)
		return;
	assistant->was_impatient = true;
	if (atomic_exchange(&assistant->dozing, false))
		xsc_arm_rings(assistant);
}

static bool has_traffic(struct xsc_assistant *assistant)
{
	u32 before = assistant->taken_before;

	assistant->taken_before = READ_ONCE(assistant->taken);
	return assistant->taken_before != before;
}

/* Returns the milliseconds until the next look. */
static unsigned int serve(struct xsc_assistant *assistant)
{
	struct xsc_cq *cq = assistant->cq;
	bool polled = atomic_exchange(&assistant->polled, false);
	enum xsc_arm arm = READ_ONCE(cq->completions.status.armed);
	bool impatient, leave_unarmed;

	/* A queue that grows impatient now either is seen, or sees this and arms the rings. */
	assistant->dozing = true;
	impatient = atomic_exchange(&assistant->was_impatient, false) || assistant->impatient;
	if (impatient)
		assistant->dozing = false;

	leave_unarmed = arm != XSC_ARM_ANY && (polled || !impatient);
	if (!leave_unarmed || arm || !polled || !has_traffic(assistant)) {
		xsc_mutex_lock(&cq->mutex);
		if (leave_unarmed && arm)
			xsc_arm_rings_for_solicited(assistant);
		xsc_make_progress(assistant);
		leave_unarmed &= has_traffic(assistant);
		if (!leave_unarmed)
			xsc_arm_rings(assistant);
		xsc_mutex_unlock(&cq->mutex);
	}
	return !leave_unarmed ? XSC_UNTIL_EVENT : impatient ? XSC_LOOK_AGAIN_MS : XSC_DOZE_MS;
}

static unsigned int serve_those_due(struct xsc_helper *helper)
{
	struct xsc_assistant *assistant, *next;
	unsigned int soonest = XSC_UNTIL_EVENT;

	pthread_mutex_lock(&helper->mutex);
	list_for_each_safe(&helper->due, assistant, next, helper_node) {
		unsigned int wait = serve(assistant);

		if (wait == XSC_UNTIL_EVENT)
			list_del_init(&assistant->helper_node);
		soonest = min(soonest, wait);
	}
	pthread_mutex_unlock(&helper->mutex);
	return soonest;
}

static void *run(void *argument)
{
	struct xsc_helper *helper = argument;
	struct pollfd stop_and_events[] = {
		{ .fd = helper->stop_fd, .events = POLLIN },
		{ .fd = helper->channel->fd, .events = POLLIN },
	};
	unsigned int wait = XSC_UNTIL_EVENT;
	bool ended = false;

	pthread_setname_np(pthread_self(), "xsc_helper");
	while (!ended) {
		poll(stop_and_events, 2, wait == XSC_UNTIL_EVENT ? -1 : (int)wait);
		pthread_rwlock_rdlock(&fork_lock);
		ended = stop_and_events[0].revents ||
			(stop_and_events[1].revents && !take_events(helper));
		if (!ended)
			wait = serve_those_due(helper);
		pthread_rwlock_unlock(&fork_lock);
	}
	return NULL;
}

/* The application's signals are for its own threads. */
static int start_thread(struct xsc_helper *helper)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	sigset_t all, before;
	cpu_set_t anywhere;
	int err;

	pthread_once(&once, watch_forks);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	err = pthread_create(&helper->thread, NULL, run, helper);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (err)
		return err;

	/* Not tied to the CPU on which its creator may spin. The kernel keeps it in the cpuset. */
	memset(&anywhere, 0xff, sizeof(anywhere));
	pthread_setaffinity_np(helper->thread, sizeof(anywhere), &anywhere);
	return 0;
}

static void close_descriptors(struct xsc_helper *helper)
{
	close(helper->stop_fd);
	ibv_destroy_comp_channel(helper->channel);
	helper->channel = NULL;
}

static int start(struct xsc_context *ctx)
{
	struct xsc_helper *helper = &ctx->helper;
	int err;

	helper->channel = ibv_create_comp_channel(&ctx->vctx.context);
	if (!helper->channel)
		return errno;

	list_head_init(&helper->due);
	helper->process = getpid();
	helper->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (helper->stop_fd < 0 || fcntl(helper->channel->fd, F_SETFL, O_NONBLOCK))
		err = errno;
	else
		err = start_thread(helper);
	if (err)
		close_descriptors(helper);
	return err;
}

int xsc_hold_helper(struct xsc_context *ctx)
{
	int err;

	pthread_mutex_lock(&ctx->helper.life_mutex);
	err = ctx->helper.users ? 0 : start(ctx);
	ctx->helper.users += !err;
	pthread_mutex_unlock(&ctx->helper.life_mutex);
	return err;
}

/* A thread that stayed would keep a process alive whose own threads have all ended. */
void xsc_release_helper(struct xsc_context *ctx)
{
	pthread_mutex_lock(&ctx->helper.life_mutex);
	if (!--ctx->helper.users)
		xsc_stop_helper(ctx);
	pthread_mutex_unlock(&ctx->helper.life_mutex);
}

void xsc_stop_helper(struct xsc_context *ctx)
{
	struct xsc_helper *helper = &ctx->helper;

	if (!helper->channel)
		return;

	if (!xsc_helper_is_inherited(ctx)) {
		eventfd_write(helper->stop_fd, 1);
		pthread_join(helper->thread, NULL);
	}
	/* The rings of CQs that were never destroyed go with the context. */
	helper->channel->refcnt = 0;
	close_descriptors(helper);
}

/* On return the thread uses @assistant only for an event that it has yet to acknowledge. */
void xsc_helper_forget(struct xsc_context *ctx, struct xsc_assistant *assistant)
{
	pthread_mutex_lock(&ctx->helper.mutex);
	assistant->leaving = true;
	list_del_init(&assistant->helper_node);
	pthread_mutex_unlock(&ctx->helper.mutex);
}
