/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What xsc_pci keeps about one PCI function, from bind to unbind. */
#ifndef XSC_FUNCTION_H
#define XSC_FUNCTION_H

#include <linux/xsc/device.h>

#include "mailbox.h"

/* The capabilities that only commands need. Like xsc_caps, read again after each reset. */
struct xsc_firmware {
	u16 level;
	u16 function_id;
	u8 pcie_no;
	u8 network_ports;
	u8 traffic_classes;
	u16 rss_qpn_base;
	u32 max_raw_depth;	/* WQEs of an Ethernet queue */
	u32 max_frame;
	u32 max_request;	/* bytes, at most XSC_MAX_REQUEST */
	u32 max_reply;
	u16 max_vfs;
	u16 vf_vectors_total;	/* 0 unless VFs draw their vectors from a pool */
	u16 vf_vectors_min;
	u16 vf_vectors_max;
	u16 vector_base;
	u16 vectors;
};

struct xsc_function {
	struct xsc_device xdev;
	struct xsc_firmware fw;
	struct xsc_mailbox *mailbox;
};

static inline struct xsc_function *xsc_function_of(struct xsc_device *xdev)
{
	return container_of(xdev, struct xsc_function, xdev);
}

static inline int xsc_exec(struct xsc_device *xdev, const void *request, u32 request_len,
			   void *reply, u32 reply_len)
{
	return xsc_mailbox_exec(xsc_function_of(xdev)->mailbox, request, request_len,
				reply, reply_len);
}

/* For a request and a reply that are as long as their types. */
#define xsc_call(xdev, request, reply) \
	xsc_exec(xdev, request, sizeof(*(request)), reply, sizeof(*(reply)))

/* Stops the card's DMA, closes the mailbox and has the function reset. May sleep. */
void xsc_fail(struct xsc_device *xdev, const char *reason);

/* Whether the function has failed and not been restarted yet. */
bool xsc_has_failed(struct xsc_device *xdev);

/* The word with which a command names a port: 0 is the PF's, VF n has n + 1. */
static inline __le32 xsc_other_vport(u16 vport)
{
	return cpu_to_le32(1 | swab16(vport) << 1);
}

#endif
