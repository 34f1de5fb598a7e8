/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The one figure that the card keeps for each QP: a count of bytes, which wraps at 32 bits. */
#ifndef XSC_FW_BYTE_COUNTS_H
#define XSC_FW_BYTE_COUNTS_H

#include <linux/xsc/command.h>

#define XSC_BYTE_COUNTS		128

/* GET_BYTE_CNT's request and reply have one layout. */
struct xsc_byte_counts_message {
	struct xsc_request_header header;
	__be32 qps;
	__be32 qpns[XSC_BYTE_COUNTS];
	__be32 counts[XSC_BYTE_COUNTS];
	__be32 timestamp;
};

static_assert(sizeof(struct xsc_byte_counts_message) == 1040);

/* The caller allocates this ahead, since destroying a QP must not wait for memory. */
struct xsc_byte_counts {
	u32 qpns[XSC_BYTE_COUNTS];
	u32 counts[XSC_BYTE_COUNTS];
	struct xsc_byte_counts_message request;
	struct xsc_byte_counts_message reply;
};

/* Fills in the counts of the first @qps numbers. */
int xsc_query_byte_counts(struct xsc_device *xdev, struct xsc_byte_counts *query, u32 qps);

#endif
