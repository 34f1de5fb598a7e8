// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Firmware commands for completion queues. */
#include <linux/slab.h>

#include "function.h"

#define XSC_OP_CREATE_CQ	0x400
#define XSC_OP_DESTROY_CQ	0x401
#define XSC_OP_SET_CQ_CONTEXT	0x406
#define XSC_OP_SET_CQ_BUF_PA	0x407
#define XSC_OP_CREATE_CQ_EX	0x408

struct xsc_cq_request {
	struct xsc_request_header header;
	__be16 eqn;
	__be16 page_count;
	__be16 function_id;
	u8 log_entries;
	u8 type;
	/* Plain CREATE_CQ ends here */
	u8 page_shift;
	u8 ignore_overrun;
	u8 reserved[2];
	__be32 wide_page_count;
};

struct xsc_cq_reply {
	struct xsc_reply_header header;
	__be32 cqn;
	__be32 first_page;	/* from SET_CQ_CONTEXT */
};

static_assert(sizeof(struct xsc_cq_request) == 24);

static int xsc_send_cq_with_pages(struct xsc_device *xdev, const struct xsc_cq_request *context,
				  size_t context_len, const struct xsc_pages *pages,
				  struct xsc_cq_reply *reply)
{
	size_t len = context_len + pages->count * sizeof(__be64);
	void *request = kmalloc(len, GFP_KERNEL);
	int err;

	if (!request)
		return -ENOMEM;
	memcpy(request, context, context_len);
	xsc_list_pages(request + context_len, pages, 0, pages->count);
	err = xsc_exec(xdev, request, len, reply, sizeof(*reply));
	kfree(request);
	return err;
}

static int xsc_create_small_cq(struct xsc_function *fn, struct xsc_cq_request *request,
			       const struct xsc_pages *pages, struct xsc_cq_reply *reply)
{
	int err;

	if (!READ_ONCE(fn->lacks_create_cq_ex)) {
		request->header.opcode = cpu_to_be16(XSC_OP_CREATE_CQ_EX);
		err = xsc_send_cq_with_pages(&fn->xdev, request, sizeof(*request), pages, reply);
		if (err != -EOPNOTSUPP)
			return err;
		WRITE_ONCE(fn->lacks_create_cq_ex, true);
	}

	request->header.opcode = cpu_to_be16(XSC_OP_CREATE_CQ);
	return xsc_send_cq_with_pages(&fn->xdev, request,
				      offsetof(struct xsc_cq_request, page_shift), pages, reply);
}

/* Its pages follow, once its number is known to be sound. */
static int xsc_create_large_cq(struct xsc_device *xdev, struct xsc_cq_request *request,
			       struct xsc_cq_reply *reply)
{
	request->header = (struct xsc_request_header)XSC_REQUEST(XSC_OP_SET_CQ_CONTEXT, 1);
	return xsc_call(xdev, request, reply);
}

static int xsc_adopt_cq(struct xsc_function *fn, u32 cqn)
{
	int err = -ENOMEM;

	if (cqn < XSC_MAX_QUEUES)
		err = xsc_claim_numbers(&fn->xdev, XSC_OBJECT_CQ, cqn, 1);
	if (err == -ENOMEM &&
	    !xsc_release_object(&fn->xdev, XSC_OP_DESTROY_CQ, cqn))
		xsc_fail(&fn->xdev, "firmware will not undo the creation of a CQ");
	return err;
}

static bool xsc_release_cq(struct xsc_function *fn, struct xsc_hw_cq *cq)
{
	if (cq->abandoned)
		return false;
	xsc_disclaim_number(&fn->xdev, XSC_OBJECT_CQ, cq->cqn);
	cq->abandoned = !xsc_release_object(&fn->xdev, XSC_OP_DESTROY_CQ,
					    cq->cqn);
	return !cq->abandoned;
}

static void xsc_uncount_cq(struct xsc_function *fn, struct xsc_hw_cq *cq)
{
	if (!cq->for_port)
		xsc_uncharge(&fn->xdev, XSC_RESOURCE_CQS, 1, cq->for_user);
}

/* The port makes its CQs anew at every change, and must find them still to be had. */
static bool xsc_count_cq(struct xsc_function *fn, struct xsc_hw_cq *cq)
{
	return cq->for_port ||
	       !xsc_charge(&fn->xdev, XSC_RESOURCE_CQS, 1, cq->for_user);
}

int xsc_create_cq(struct xsc_device *xdev, struct xsc_hw_cq *cq, const struct xsc_pages *pages,
		  u32 entries, bool ignore_overrun)
{
	struct xsc_function *fn = xsc_function_of(xdev);
	struct xsc_cq_request request = {
		.page_count = cpu_to_be16(pages->count),
		.function_id = cpu_to_be16(fn->xdev.fw.function_id),
		.log_entries = ilog2(entries),
		.page_shift = XSC_PAGE_SHIFT,
		.ignore_overrun = ignore_overrun,
		.wide_page_count = cpu_to_be32(pages->count),
	};
	bool large = sizeof(request) + pages->count * sizeof(__be64) >= fn->xdev.fw.max_request;
	struct xsc_cq_reply reply;
	int eqn, err;

	if (!xsc_count_cq(fn, cq))
		return -ENOMEM;
	eqn = xsc_join_eq(fn, cq);
	if (eqn < 0) {
		err = eqn;
		goto uncount;
	}
	request.eqn = cpu_to_be16(eqn);

	err = large ? xsc_create_large_cq(xdev, &request, &reply) :
		      xsc_create_small_cq(fn, &request, pages, &reply);
	if (err)
		goto leave_eq;

	cq->cqn = be32_to_cpu(reply.cqn);
	err = xsc_adopt_cq(fn, cq->cqn);
	if (err)
		goto leave_eq;

	if (large)
		err = xsc_write_pages(xdev, XSC_OP_SET_CQ_BUF_PA, be32_to_cpu(reply.first_page),
				      pages);
	err = err ?: xsc_publish_cq(fn, cq);
	if (err)
		goto destroy_cq;
	return 0;

destroy_cq:
	/* The caller is about to free the ring. */
	if (!xsc_release_cq(fn, cq))
		xsc_fail(xdev, "firmware will not undo the creation of a CQ");
leave_eq:
	xsc_leave_eq(fn, cq);
uncount:
	xsc_uncount_cq(fn, cq);
	return err;
}
EXPORT_SYMBOL_GPL(xsc_create_cq);

bool xsc_destroy_cq(struct xsc_device *xdev, struct xsc_hw_cq *cq)
{
	struct xsc_function *fn = xsc_function_of(xdev);

	/* A handler that is still running may ring the CQ's doorbell. */
	xsc_unpublish_cq(fn, cq);
	if (xsc_release_cq(fn, cq))
		xsc_leave_eq(fn, cq);
	xsc_uncount_cq(fn, cq);
	return !cq->abandoned;
}
EXPORT_SYMBOL_GPL(xsc_destroy_cq);
