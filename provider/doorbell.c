// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The two routes to a doorbell, and the other calls that the data path makes to the kernel. */
#include <sched.h>
#include <sys/mman.h>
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
static int call(struct ibv_context *context, u16 object, u16 method, u32 handle,
		const struct xsc_ib_doorbell *doorbell)
{
	for (;;) {
		DECLARE_COMMAND_BUFFER(cmd, object, method, 2);
		int err;

		fill_attr_in_obj(cmd, XSC_IB_ATTR_HANDLE, handle);
		if (doorbell)
			fill_attr_in_ptr(cmd, XSC_IB_ATTR_DOORBELL, doorbell);
		err = execute_ioctl(context, cmd);
		/* Another thread's destroy has the object to itself until it is refused. */
		if (likely(err != EBUSY))
			return err;
		sched_yield();
	}
}

static struct ibv_qp *qp_of(struct xsc_queues *queues)
{
	return &container_of(queues, struct xsc_qp, queues)->vqp.qp;
}

void xsc_ring_in_kernel(struct ibv_qp *qp, enum xsc_doorbell db, u32 head)
{
	call(qp->context, UVERBS_OBJECT_QP, XSC_IB_METHOD_QP_RING, qp->handle,
	     &(struct xsc_ib_doorbell){ db, head });
}

void xsc_host_ring_wq(struct xsc_wq *wq)
{
	enum xsc_doorbell db = xsc_wq_is_recv(wq) ? XSC_DB_RECV : XSC_DB_SEND;
	u32 head = wq->status.head;

	if (wq->host.doorbell)
		xsc_ring_mapped(wq->queues->format, wq, db, head);
	else
		xsc_ring_in_kernel(qp_of(wq->queues), db, head);
}

/* The tail of xsc_end_post(), out of line so that posting itself makes no call. */
int xsc_announce_and_unlock(struct xsc_wq *wq, int err)
{
	xsc_announce_requests(wq);
	xsc_unlock(&wq->lock);
	return err;
}

void xsc_host_report_failure(struct xsc_queues *queues)
{
	struct ibv_qp *qp = qp_of(queues);

	call(qp->context, UVERBS_OBJECT_QP, XSC_IB_METHOD_QP_FAIL, qp->handle, NULL);
}

int xsc_host_ring_cq(struct xsc_completions *completions, u32 consumed, enum xsc_arm arm)
{
	struct xsc_cq *cq = container_of(completions, struct xsc_cq, completions);
	struct ibv_cq *ibcq = &cq->vcq.cq;
	void *doorbell = to_xsc_context(ibcq->context)->doorbells[xsc_cq_doorbell(arm)];

	if (!doorbell)
		return call(ibcq->context, UVERBS_OBJECT_CQ, XSC_IB_METHOD_CQ_RING, ibcq->handle,
			    &(struct xsc_ib_doorbell){ arm, consumed });

	xsc_write_doorbell(completions->format, doorbell,
			   xsc_cq_doorbell_word(completions->format, cq->cqn, consumed, arm));
	return 0;
}

void xsc_host_wake(struct xsc_cq_buffer *buffer)
{
	struct ibv_cq *cq = &container_of(buffer, struct xsc_cq, completions.buffer)->vcq.cq;

	call(cq->context, UVERBS_OBJECT_CQ, XSC_IB_METHOD_CQ_WAKE, cq->handle, NULL);
}

void xsc_raise_srq_limit(struct ibv_srq *srq)
{
	call(srq->context, UVERBS_OBJECT_SRQ, XSC_IB_METHOD_SRQ_LIMIT, srq->handle, NULL);
}
