// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The two routes to a doorbell, and the other calls that the data path makes to the kernel. */
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <rdma/ib_user_ioctl_cmds.h>

#include "xsc.h"

int xsc_map_doorbells(struct xsc_context *ctx, const __u64 *offsets)
{
	size_t page_size = sysconf(_SC_PAGESIZE);

	/* A 32-bit process cannot make one 64-bit write, so the kernel rings for it. */
	if (sizeof(long) < sizeof(u64) && xsc_format_of(ctx->geometry.generation)->wide_doorbells)
		return 0;

	for (int db = 0; db < XSC_DB_COUNT; db++) {
		size_t in_page = offsets[db] % page_size;
		void *page = mmap(NULL, page_size, PROT_WRITE, MAP_SHARED, ctx->vctx.context.cmd_fd,
				  offsets[db] - in_page);

		if (page == MAP_FAILED)
			return errno;
		ctx->doorbells[db] = page + in_page;
	}
	return 0;
}

void xsc_unmap_doorbells(struct xsc_context *ctx)
{
	size_t page_size = sysconf(_SC_PAGESIZE);

	for (int db = 0; db < XSC_DB_COUNT && ctx->doorbells[db]; db++)
		munmap(ctx->doorbells[db] - (uintptr_t)ctx->doorbells[db] % page_size, page_size);
}

/* Fails only once the device has gone, and then every request completes by a flush. */
static int call(struct ibv_context *context, u16 object, u16 method, u32 handle)
{
	for (;;) {
		DECLARE_COMMAND_BUFFER(cmd, object, method, 1);
		int err;

		fill_attr_in_obj(cmd, XSC_IB_ATTR_HANDLE, handle);
		err = execute_ioctl(context, cmd);
		/* Another thread's destroy has the object to itself until it is refused. */
		if (likely(err != EBUSY))
			return err;
		sched_yield();
	}
}

static __attribute__((noinline, cold)) int ring_first(struct xsc_context *ctx,
						      unsigned long command, unsigned long number)
{
	return syscall(SYS_ioctl, (long)xsc_find_doorbell_file(ctx), command, number);
}

/* Fails likewise. The C library's ioctl() takes twice the instructions of syscall(). */
static __always_inline int ring(struct xsc_context *ctx, unsigned long command,
				unsigned long number)
{
	long fd = READ_ONCE(ctx->doorbell_files[xsc_seat]);

	return likely(fd >= 0) ? syscall(SYS_ioctl, fd, command, number) :
				 ring_first(ctx, command, number);
}

static struct ibv_qp *qp_of(struct xsc_queues *queues)
{
	return &container_of(queues, struct xsc_qp, queues)->vqp.qp;
}

void xsc_ring_ud_qp(struct ibv_qp *qp)
{
	ring(to_xsc_context(qp->context), XSC_IB_RING_UD_SEND, qp->qp_num);
}

static __always_inline void ring_wq_in_kernel(struct xsc_wq *wq)
{
	struct ibv_qp *qp = qp_of(wq->queues);

	ring(to_xsc_context(qp->context), wq->host.word, qp->qp_num);
}

void xsc_host_ring_wq(struct xsc_wq *wq)
{
	if (wq->host.doorbell)
		xsc_ring_mapped(wq->queues->format, wq,
				xsc_wq_is_recv(wq) ? XSC_DB_RECV : XSC_DB_SEND, wq->status.head);
	else
		ring_wq_in_kernel(wq);
}

/* The two other tails of xsc_end_post(), out of line so that posting itself makes no call. */
int xsc_flush_and_unlock(struct xsc_wq *wq, int err)
{
	xsc_flush_posted(wq);
	xsc_unlock(&wq->lock);
	return err;
}

int xsc_ring_and_unlock(struct xsc_wq *wq, int err)
{
	ring_wq_in_kernel(wq);
	xsc_unlock(&wq->lock);
	return err;
}

void xsc_host_report_failure(struct xsc_queues *queues)
{
	struct ibv_qp *qp = qp_of(queues);

	call(qp->context, UVERBS_OBJECT_QP, XSC_IB_METHOD_QP_FAIL, qp->handle);
}

int xsc_host_ring_cq(struct xsc_completions *completions, u32 consumed, enum xsc_arm arm)
{
	struct xsc_cq *cq = container_of(completions, struct xsc_cq, completions);
	struct xsc_context *ctx = to_xsc_context(cq->vcq.cq.context);
	void *doorbell = ctx->doorbells[xsc_cq_doorbell(arm)];

	if (!doorbell)
		return ring(ctx, XSC_IB_RING_CQ(arm), cq->cqn) ? errno : 0;

	xsc_write_doorbell(completions->format, doorbell,
			   xsc_cq_doorbell_word(completions->format, cq->cqn, consumed, arm));
	return 0;
}

void xsc_host_wake(struct xsc_cq_buffer *buffer)
{
	struct ibv_cq *cq = &container_of(buffer, struct xsc_cq, completions.buffer)->vcq.cq;

	call(cq->context, UVERBS_OBJECT_CQ, XSC_IB_METHOD_CQ_WAKE, cq->handle);
}

void xsc_raise_srq_limit(struct ibv_srq *srq)
{
	call(srq->context, UVERBS_OBJECT_SRQ, XSC_IB_METHOD_SRQ_LIMIT, srq->handle);
}
