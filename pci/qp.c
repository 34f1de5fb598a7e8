// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Firmware commands for queue pairs. */
#include <linux/iopoll.h>
#include <linux/slab.h>

#include "function.h"

#define XSC_OP_CREATE_QP		0x500
#define XSC_OP_DESTROY_QP		0x501
#define XSC_OP_QUERY_QP			0x50b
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

struct xsc_raw_qp_context {
	__be32 remote_qpn;
	u8 reserved0[8];
	__be32 send_psn;
	__be32 recv_psn;
	u8 reserved1[4];
	__be16 udp_sport;
	u8 reserved2[2];
	u8 mtu_mode;
	u8 reserved3[2];
	u8 retry_count;
	u8 rnr_retry;
	u8 dscp;
	u8 reserved4;
	u8 hop_limit;
	u8 dmac[ETH_ALEN];
	u8 smac[ETH_ALEN];
	u8 dip[16];
	u8 sip[16];
	__be16 ipv6;
	u8 reserved5[2];
	u8 tagged;
	u8 priority;
	__be16 vlan_id;
	u8 out_port;
	u8 pcie_no;
	u8 reserved6[2];
	__be16 function_id;
	u8 max_reads_as_requester;
	u8 max_reads_as_responder;
	u8 no_wait;
	u8 reserved7[3];
	__be32 access;
};

struct xsc_qp_request {
	struct xsc_request_header header;
	__be32 qpn;
};

struct xsc_modify_qp_request {
	struct xsc_qp_request qp;
	struct xsc_raw_qp_context context;
};

struct xsc_query_qp_reply {
	struct xsc_reply_header header;
	struct xsc_raw_qp_context context;
};

static_assert(sizeof(struct xsc_qp_description) == 24);
static_assert(sizeof(struct xsc_modify_qp_request) == 116);

void *xsc_describe_qp(struct xsc_device *xdev, void *at, const struct xsc_qp_desc *desc)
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
		.function_id = cpu_to_be16(xsc_function_of(xdev)->fw.function_id),
		.page_shift = XSC_PAGE_SHIFT,
	};
	xsc_list_pages(raw->pages, &desc->pages, 0, desc->pages.count);
	return raw->pages + desc->pages.count;
}

/* Takes charge of QPs that firmware has just made. */
int xsc_adopt_qps(struct xsc_device *xdev, u32 first, u32 count)
{
	int err = -ENOMEM;

	if (first + count <= XSC_MAX_QUEUES)
		err = xsc_claim_numbers(xsc_function_of(xdev), XSC_OBJECT_QP, first, count);
	for (u32 i = 0; err == -ENOMEM && i < count; i++)
		xsc_release_object(xdev, XSC_OP_DESTROY_QP, first + i);
	return err;
}

int xsc_create_qp(struct xsc_device *xdev, const struct xsc_qp_desc *desc, u32 *qpn)
{
	size_t len = sizeof(struct xsc_request_header) +
		     struct_size_t(struct xsc_qp_description, pages, desc->pages.count);
	struct xsc_function *fn = xsc_function_of(xdev);
	struct xsc_request_header *request;
	struct xsc_short_reply reply;
	int err;

	if (len > fn->fw.max_request)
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
	/* Events for the number's last holder must find nobody. */
	xsc_deliver_events(xdev);
	return 0;
}
EXPORT_SYMBOL_GPL(xsc_create_qp);

static void xsc_encode_context(struct xsc_function *fn, struct xsc_raw_qp_context *raw,
			       const struct xsc_qp_context *context)
{
	raw->remote_qpn = be32_encode_bits(context->remote_qpn, XSC_NUMBER);
	raw->send_psn = be32_encode_bits(context->send_psn, XSC_NUMBER);
	raw->recv_psn = be32_encode_bits(context->recv_psn, XSC_NUMBER);
	raw->udp_sport = cpu_to_be16(context->udp_sport);
	raw->mtu_mode = context->mtu_4096;
	raw->retry_count = context->retry_count;
	raw->rnr_retry = context->rnr_retry;
	raw->dscp = context->dscp;
	raw->hop_limit = context->hop_limit;
	memcpy(raw->dmac, context->dmac, sizeof(raw->dmac));
	memcpy(raw->smac, context->smac, sizeof(raw->smac));
	memcpy(raw->dip, context->dip, sizeof(raw->dip));
	memcpy(raw->sip, context->sip, sizeof(raw->sip));
	raw->ipv6 = cpu_to_be16(context->ipv6);
	raw->tagged = context->tagged;
	raw->priority = context->priority;
	raw->vlan_id = cpu_to_be16(context->vlan_id);
	raw->max_reads_as_requester = context->max_reads_as_requester;
	raw->max_reads_as_responder = context->max_reads_as_responder;
	raw->access = cpu_to_be32(context->access);
	if (!context->connected)
		return;

	/* The hosts are numbered after the network ports. */
	raw->out_port = context->loopback ? fn->fw.network_ports + fn->fw.pcie_no :
					    fn->xdev.caps.pf_id;
	raw->pcie_no = fn->fw.pcie_no;
	raw->function_id = cpu_to_be16(fn->fw.function_id);
}

int xsc_modify_qp(struct xsc_device *xdev, u32 qpn, enum xsc_qp_transition transition,
		  const struct xsc_qp_context *context, bool set_access)
{
	struct xsc_modify_qp_request request = {
		.qp = { XSC_REQUEST(transition, set_access), cpu_to_be32(qpn) },
		.context.no_wait = true,
	};
	struct xsc_short_reply reply;

	if (context)
		xsc_encode_context(xsc_function_of(xdev), &request.context, context);
	return xsc_call(xdev, &request, &reply);
}
EXPORT_SYMBOL_GPL(xsc_modify_qp);

static int xsc_query_flush(struct xsc_device *xdev, u32 qpn)
{
	struct xsc_qp_request request = {
		XSC_REQUEST(XSC_OP_QUERY_QP_FLUSH_STATUS, 0), cpu_to_be32(qpn)
	};
	struct xsc_reply_header reply;

	return xsc_call(xdev, &request, &reply);
}

static int xsc_wait_for_flush(struct xsc_device *xdev, u32 qpn)
{
	int err;

	read_poll_timeout(xsc_query_flush, err, !err || err == -ENODEV || err == -EOPNOTSUPP,
			  XSC_FLUSH_POLL_US, XSC_FLUSH_TIMEOUT_US, false, xdev, qpn);
	return err;
}

/*
 * Any status but success means that the QP is flushing. The vendor waits for ever. If the
 * wait is in vain, and the status was not one made for this, firmware is asked once more.
 */
static int xsc_flush_qp(struct xsc_device *xdev, u32 qpn, enum xsc_qp_transition transition,
			const struct xsc_qp_context *context)
{
	for (int tries = 0; tries < 2; tries++) {
		int status = xsc_modify_qp(xdev, qpn, transition, context, false);
		int err = status ? xsc_wait_for_flush(xdev, qpn) : 0;

		if (!err || status == -EINPROGRESS)
			return err;
	}
	return -EIO;
}

void xsc_stop_qp(struct xsc_device *xdev, u32 qpn, enum xsc_qp_transition transition,
		 const struct xsc_qp_context *context)
{
	if (xsc_flush_qp(xdev, qpn, transition, context))
		xsc_fail(xdev, "firmware will not stop a QP");
	xsc_deliver_events(xdev);
}
EXPORT_SYMBOL_GPL(xsc_stop_qp);

int xsc_query_qp_psns(struct xsc_device *xdev, u32 qpn, u32 *send_psn, u32 *recv_psn)
{
	struct xsc_short_request request = { XSC_REQUEST(XSC_OP_QUERY_QP, 0), cpu_to_be32(qpn) };
	struct xsc_query_qp_reply reply;
	int err;

	err = xsc_call(xdev, &request, &reply);
	if (err)
		return err;
	*send_psn = be32_get_bits(reply.context.send_psn, XSC_NUMBER);
	*recv_psn = be32_get_bits(reply.context.recv_psn, XSC_NUMBER);
	return 0;
}
EXPORT_SYMBOL_GPL(xsc_query_qp_psns);

void xsc_destroy_qp(struct xsc_device *xdev, u32 qpn)
{
	xsc_disclaim_number(xsc_function_of(xdev), XSC_OBJECT_QP, qpn);
	xsc_release_object(xdev, XSC_OP_DESTROY_QP, qpn);
}
EXPORT_SYMBOL_GPL(xsc_destroy_qp);
