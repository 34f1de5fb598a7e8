// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Firmware commands for completion queues. */
#include <linux/slab.h>

#include "../function.h"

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

#define XSC_PLAIN_CQ_LEN	offsetof(struct xsc_cq_request, page_shift)

static int xsc_pci_send_create_cq(struct xsc_device *xdev,
				  const struct xsc_cq_request *context,
				  size_t context_len,
				  const struct xsc_pages *pages,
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

static int xsc_pci_create_small_cq(struct xsc_function *fn,
				   struct xsc_cq_request *request,
				   const struct xsc_pages *pages,
				   struct xsc_cq_reply *reply)
{
	int err;

	if (!READ_ONCE(fn->lacks_create_cq_ex)) {
		request->header.opcode = cpu_to_be16(XSC_OP_CREATE_CQ_EX);
		err = xsc_pci_send_create_cq(&fn->xdev, request,
					     sizeof(*request), pages, reply);
		if (err != -EOPNOTSUPP)
			return err;
		WRITE_ONCE(fn->lacks_create_cq_ex, true);
	}

	request->header.opcode = cpu_to_be16(XSC_OP_CREATE_CQ);
	return xsc_pci_send_create_cq(&fn->xdev, request, XSC_PLAIN_CQ_LEN,
				      pages, reply);
}

static int xsc_pci_adopt_cq(struct xsc_function *fn, u32 cqn)
{
	int err = -ENOMEM;

	if (cqn < XSC_MAX_QUEUES)
		err = xsc_claim_numbers(&fn->xdev, XSC_OBJECT_CQ, cqn, 1);
	if (err == -ENOMEM &&
	    !xsc_release_object(&fn->xdev, XSC_OP_DESTROY_CQ, cqn))
		xsc_fail(&fn->xdev,
			 "firmware will not undo the creation of a CQ");
	return err;
}

static bool xsc_pci_release_cq(struct xsc_function *fn, struct xsc_hw_cq *cq)
{
	if (cq->abandoned)
		return false;
	xsc_disclaim_number(&fn->xdev, XSC_OBJECT_CQ, cq->cqn);
	cq->abandoned = !xsc_release_object(&fn->xdev, XSC_OP_DESTROY_CQ,
					    cq->cqn);
	return !cq->abandoned;
}

static void xsc_pci_uncharge_cq(struct xsc_function *fn, struct xsc_hw_cq *cq)
{
	if (!cq->for_port)
		xsc_uncharge(&fn->xdev, XSC_RESOURCE_CQS, 1, cq->for_user);
}

int xsc_create_cq(struct xsc_device *xdev, struct xsc_hw_cq *cq,
		  const struct xsc_pages *pages, u32 entries,
		  bool ignore_overrun)
{
	struct xsc_function *fn = xsc_function_of(xdev);
	struct xsc_cq_request request = {
		.page_count = cpu_to_be16(pages->count),
		.function_id = cpu_to_be16(xdev->fw.function_id),
		.log_entries = ilog2(entries),
		.page_shift = XSC_PAGE_SHIFT,
		.ignore_overrun = ignore_overrun,
		.wide_page_count = cpu_to_be32(pages->count),
	};
	struct xsc_cq_reply reply;
	bool large;
	u32 eqn;
	int err;

	if (!cq->for_port &&
	    xsc_charge(xdev, XSC_RESOURCE_CQS, 1, cq->for_user))
		return -ENOMEM;
	err = xsc_eq_attach_cq(fn, cq, &eqn);
	if (err)
		goto uncharge;
	request.eqn = cpu_to_be16(eqn);

	/* A page list that does not fit in the command is sent afterwards. */
	large = sizeof(request) + pages->count * sizeof(__be64) >=
		xdev->fw.max_request;
	if (large) {
		request.header.opcode = cpu_to_be16(XSC_OP_SET_CQ_CONTEXT);
		request.header.version = cpu_to_be16(1);
		err = xsc_call(xdev, &request, &reply);
	} else {
		err = xsc_pci_create_small_cq(fn, &request, pages, &reply);
	}
	if (err)
		goto leave_eq;

	cq->cqn = be32_to_cpu(reply.cqn);
	err = xsc_pci_adopt_cq(fn, cq->cqn);
	if (err)
		goto leave_eq;

	if (large)
		err = xsc_write_pages(xdev, XSC_OP_SET_CQ_BUF_PA,
				      be32_to_cpu(reply.first_page), pages);
	err = err ?: xsc_eq_publish_cq(fn, cq);
	if (err)
		goto destroy_cq;
	return 0;

destroy_cq:
	/*
	 * The caller frees the ring after an error, so a CQ that cannot be
	 * destroyed needs a reset.
	 */
	if (!xsc_pci_release_cq(fn, cq))
		xsc_fail(xdev, "firmware will not undo the creation of a CQ");
leave_eq:
	xsc_eq_detach_cq(fn, cq);
uncharge:
	xsc_pci_uncharge_cq(fn, cq);
	return err;
}
EXPORT_SYMBOL_GPL(xsc_create_cq);

bool xsc_destroy_cq(struct xsc_device *xdev, struct xsc_hw_cq *cq)
{
	struct xsc_function *fn = xsc_function_of(xdev);

	/* Handlers are stopped first, since one may ring the doorbell. */
	xsc_eq_unpublish_cq(fn, cq);
	if (xsc_pci_release_cq(fn, cq))
		xsc_eq_detach_cq(fn, cq);
	xsc_pci_uncharge_cq(fn, cq);
	return !cq->abandoned;
}
EXPORT_SYMBOL_GPL(xsc_destroy_cq);
