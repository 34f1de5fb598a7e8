// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Firmware commands for queue pairs. */
#include <linux/iopoll.h>
#include <linux/slab.h>

#include "../function.h"

#define XSC_OP_CREATE_QP		0x500
#define XSC_OP_DESTROY_QP		0x501
#define XSC_OP_QUERY_QP_FLUSH_STATUS	0x518

#define XSC_FLUSH_POLL_US		200
#define XSC_FLUSH_TIMEOUT_US		(10 * USEC_PER_SEC)

struct xsc_qp_description {
	__be16 wanted_qpn;
	__be16 page_count;
	u8 type;
	u8 log_sq_segs;
	u8 log_rq_segs;
	u8 reserved0;
	__be32 pdn;
	__be16 send_cqn;
	__be16 recv_cqn;
	__be16 function_id;
	u8 page_shift;
	u8 reserved1[5];
	__be64 pages[];
};

struct xsc_qp_request {
	struct xsc_request_header header;
	__be32 qpn;
};

struct xsc_modify_qp_request {
	struct xsc_qp_request qp;
	struct xsc_raw_qp_context context;
};

static_assert(sizeof(struct xsc_qp_description) == 24);
static_assert(sizeof(struct xsc_modify_qp_request) == 116);

void *xsc_describe_qp(struct xsc_device *xdev, void *at,
		      const struct xsc_qp_desc *desc)
{
	struct xsc_qp_description *raw = at;

	*raw = (struct xsc_qp_description){
		.wanted_qpn = cpu_to_be16(desc->type == XSC_QP_MAD),
		.page_count = cpu_to_be16(desc->pages.count),
		.type = desc->type,
		.log_sq_segs = order_base_2(desc->sq_segs),
		.log_rq_segs = order_base_2(desc->rq_segs),
		.pdn = cpu_to_be32(desc->pdn),
		.send_cqn = cpu_to_be16(desc->send_cqn),
		.recv_cqn = cpu_to_be16(desc->recv_cqn),
		.function_id = cpu_to_be16(xdev->fw.function_id),
		.page_shift = XSC_PAGE_SHIFT,
	};
	xsc_list_pages(raw->pages, &desc->pages, 0, desc->pages.count);
	return raw->pages + desc->pages.count;
}
EXPORT_SYMBOL_GPL(xsc_describe_qp);

/* Takes charge of QPs that firmware has just made. */
int xsc_adopt_qps(struct xsc_device *xdev, u32 first, u32 count)
{
	int err = -ENOMEM;

	if (first + count <= XSC_MAX_QUEUES)
		err = xsc_claim_numbers(xdev, XSC_OBJECT_QP, first, count);
	for (u32 i = 0; err == -ENOMEM && i < count; i++)
		if (!xsc_release_object(xdev, XSC_OP_DESTROY_QP, first + i))
			xsc_fail(xdev,
				 "firmware will not undo the creation of a QP");
	return err;
}
EXPORT_SYMBOL_GPL(xsc_adopt_qps);

int xsc_create_qp(struct xsc_device *xdev, const struct xsc_qp_desc *desc,
		  u32 *qpn)
{
	struct xsc_request_header *request;
	struct xsc_short_reply reply;
	size_t len;
	int err;

	len = sizeof(*request) + struct_size_t(struct xsc_qp_description, pages,
					       desc->pages.count);
	if (len > xdev->fw.max_request)
		return -EINVAL;
	request = kmalloc(len, GFP_KERNEL);
	if (!request)
		return -ENOMEM;
	*request = (struct xsc_request_header)XSC_REQUEST(XSC_OP_CREATE_QP, 0);
	xsc_describe_qp(xdev, request + 1, desc);
	err = xsc_exec(xdev, request, len, &reply, sizeof(reply));
	kfree(request);
	if (err)
		return err;

	*qpn = be32_get_bits(reply.value, XSC_NUMBER);
	err = xsc_adopt_qps(xdev, *qpn, 1);
	if (err)
		return err;
	/* Drain the events of any earlier QP that had this number. */
	xsc_deliver_qp_events(xdev);
	return 0;
}
EXPORT_SYMBOL_GPL(xsc_create_qp);

int xsc_transition_qp(struct xsc_device *xdev, u32 qpn,
		      enum xsc_qp_transition transition,
		      const struct xsc_raw_qp_context *context, bool set_access)
{
	struct xsc_modify_qp_request request = {
		.qp = { XSC_REQUEST(transition, set_access), cpu_to_be32(qpn) },
	};
	struct xsc_short_reply reply;

	if (context)
		request.context = *context;
	request.context.no_wait = true;
	return xsc_call(xdev, &request, &reply);
}
EXPORT_SYMBOL_GPL(xsc_transition_qp);

static int xsc_pci_query_flush(struct xsc_device *xdev, u32 qpn)
{
	struct xsc_qp_request request = {
		XSC_REQUEST(XSC_OP_QUERY_QP_FLUSH_STATUS, 0), cpu_to_be32(qpn)
	};
	struct xsc_reply_header reply;

	return xsc_call(xdev, &request, &reply);
}

static int xsc_pci_wait_for_flush(struct xsc_device *xdev, u32 qpn)
{
	int err;

	read_poll_timeout(xsc_pci_query_flush, err,
			  !err || err == -ENODEV || err == -EOPNOTSUPP,
			  XSC_FLUSH_POLL_US, XSC_FLUSH_TIMEOUT_US, false, xdev,
			  qpn);
	return err;
}

/*
 * The vendor's driver takes any status but success to mean that the QP is
 * flushing, and waits for ever. Here the wait is bounded. If it times out and
 * the status was not one of the flush statuses, the transition may really have
 * been refused, and is sent once more.
 */
static int xsc_pci_flush_qp(struct xsc_device *xdev, u32 qpn,
			    enum xsc_qp_transition transition,
			    const struct xsc_raw_qp_context *context)
{
	for (int tries = 0; tries < 2; tries++) {
		int status = xsc_transition_qp(xdev, qpn, transition, context,
					       false);
		int err = status ? xsc_pci_wait_for_flush(xdev, qpn) : 0;

		if (!err || status == -EINPROGRESS)
			return err;
	}
	return -EIO;
}

bool xsc_stop_qp(struct xsc_device *xdev, u32 qpn,
		 enum xsc_qp_transition transition,
		 const struct xsc_raw_qp_context *context)
{
	int err = xsc_pci_flush_qp(xdev, qpn, transition, context);

	/*
	 * The function has already failed: xsc_fail() only waits until its DMA
	 * has stopped, after which the QP's buffers are safe.
	 */
	if (err && xsc_has_failed(xdev)) {
		xsc_fail(xdev, "firmware will not stop a QP");
		err = 0;
	}
	xsc_deliver_qp_events(xdev);
	return !err;
}
EXPORT_SYMBOL_GPL(xsc_stop_qp);

bool xsc_destroy_qp(struct xsc_device *xdev, u32 qpn)
{
	xsc_disclaim_number(xdev, XSC_OBJECT_QP, qpn);
	return xsc_release_object(xdev, XSC_OP_DESTROY_QP, qpn);
}
EXPORT_SYMBOL_GPL(xsc_destroy_qp);
