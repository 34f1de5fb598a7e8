// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "qp.h"

#define XSC_OP_QUERY_QP	0x50b

struct xsc_query_qp_reply {
	struct xsc_reply_header header;
	struct xsc_raw_qp_context context;
};

static void xsc_encode_context(struct xsc_device *xdev, struct xsc_raw_qp_context *raw,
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

	/* Loopback goes out of a host's port, and those are numbered after the network ports. */
	raw->out_port = context->loopback ? xdev->fw.network_ports + xdev->fw.pcie_no :
					    xdev->caps.pf_id;
	raw->pcie_no = xdev->fw.pcie_no;
	raw->function_id = cpu_to_be16(xdev->fw.function_id);
}

int xsc_modify_qp(struct xsc_device *xdev, u32 qpn, enum xsc_qp_transition transition,
		  const struct xsc_qp_context *context, bool set_access)
{
	struct xsc_raw_qp_context raw = {};

	xsc_encode_context(xdev, &raw, context);
	return xsc_transition_qp(xdev, qpn, transition, &raw, set_access);
}

bool xsc_stop_qp_in_error(struct xsc_device *xdev, u32 qpn, const struct xsc_qp_context *context)
{
	struct xsc_raw_qp_context raw = {};

	xsc_encode_context(xdev, &raw, context);
	return xsc_stop_qp(xdev, qpn, XSC_QP_TO_ERROR, &raw);
}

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
