// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A context's doorbell files. The kernel counts the calls in progress on a file, so each
 * thread that rings has a seat, with a file of its own in every context that it uses.
 * Seat 0 is for the threads that have no other yet, and never has a file.
 */
#include <sys/resource.h>
#include <unistd.h>

#include "xsc.h"

#define XSC_FIRST_SEAT	1

__thread unsigned int xsc_seat;

static atomic_uint occupants[XSC_SEATS];
static pthread_key_t leaving;
static bool can_leave;

static void leave_seat(void *seat)
{
	occupants[(uintptr_t)seat]--;
}

static void create_key(void)
{
	can_leave = !pthread_key_create(&leaving, leave_seat);
}

/* The first of the emptiest, so that a new thread takes over the files of one that has ended. */
static unsigned int take_seat(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	unsigned int seat;

	for (unsigned int fewest = 0;; fewest++) {
		for (seat = XSC_FIRST_SEAT; seat < XSC_SEATS; seat++) {
			unsigned int seen = fewest;

			if (!atomic_compare_exchange_strong(&occupants[seat], &seen, fewest + 1))
				continue;
			pthread_once(&once, create_key);
			if (can_leave)
				pthread_setspecific(leaving, (void *)(uintptr_t)seat);
			return seat;
		}
	}
}

void xsc_init_doorbell_files(struct xsc_context *ctx)
{
	memset(ctx->doorbell_files, -1, sizeof(ctx->doorbell_files));
}

/* A descriptor is the lowest that is free, so this leaves most of them to the application. */
static bool is_spare(int fd)
{
	struct rlimit most;

	getrlimit(RLIMIT_NOFILE, &most);
	return fd < most.rlim_cur / 4;
}

static int open_file(struct xsc_context *ctx, unsigned int seat)
{
	DECLARE_COMMAND_BUFFER(cmd, XSC_IB_OBJECT_DOORBELL, XSC_IB_METHOD_DOORBELL_OPEN, 1);
	struct ib_uverbs_attr *handle = fill_attr_out_fd(cmd, XSC_IB_ATTR_HANDLE, 0);
	int fd, err = execute_ioctl(&ctx->vctx.context, cmd);

	if (err)
		return err;
	fd = read_attr_fd(XSC_IB_ATTR_HANDLE, handle);
	err = seat == XSC_FIRST_SEAT || is_spare(fd) ? 0 : EMFILE;
	if (err || cmpxchg(&ctx->doorbell_files[seat], -1, fd) != -1)
		close(fd);
	return err;
}

/* Precedes the first queue that the kernel rings, so that no post fails for want of a file. */
int xsc_need_doorbell_file(struct xsc_context *ctx)
{
	return READ_ONCE(ctx->doorbell_files[XSC_FIRST_SEAT]) < 0 ? open_file(ctx, XSC_FIRST_SEAT) :
								    0;
}

/* For a thread that has none in @ctx. If none can be spared, its seat shares the first. */
int xsc_find_doorbell_file(struct xsc_context *ctx)
{
	int *file;

	xsc_seat = xsc_seat ?: take_seat();
	file = &ctx->doorbell_files[xsc_seat];
	if (READ_ONCE(*file) < 0 && open_file(ctx, xsc_seat))
		cmpxchg(file, -1, ctx->doorbell_files[XSC_FIRST_SEAT]);
	return READ_ONCE(*file);
}

void xsc_close_doorbell_files(struct xsc_context *ctx)
{
	int *files = ctx->doorbell_files;

	for (unsigned int seat = XSC_FIRST_SEAT; seat < XSC_SEATS; seat++)
		if (files[seat] >= 0 &&
		    (seat == XSC_FIRST_SEAT || files[seat] != files[XSC_FIRST_SEAT]))
			close(files[seat]);
}
