// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "byte_counts.h"

#define XSC_GET_BYTE_CNT	0x1900

int xsc_query_byte_counts(struct xsc_device *xdev, struct xsc_byte_counts *query, u32 qps)
{
	struct xsc_byte_counts_message *request = &query->request;
	int err;

	if (min(xdev->fw.max_request, xdev->fw.max_reply) < sizeof(*request))
		return -EOPNOTSUPP;

	memset(request, 0, sizeof(*request));
	request->header.opcode = cpu_to_be16(XSC_GET_BYTE_CNT);
	request->qps = cpu_to_be32(qps);
	cpu_to_be32_array(request->qpns, query->qpns, qps);
	err = xsc_call(xdev, request, &query->reply);
	if (!err)
		be32_to_cpu_array(query->counts, query->reply.counts, qps);
	return err;
}
