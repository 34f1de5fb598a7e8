// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Firmware commands for classification, scheduling and priority flow control. */
#include <linux/iopoll.h>

#include "qos.h"

#define XSC_OP_SET_DSCP_PMT		0x1000
#define XSC_OP_GET_DSCP_PMT		0x1001
#define XSC_OP_SET_TRUST_MODE		0x1002
#define XSC_OP_GET_TRUST_MODE		0x1003
#define XSC_OP_SET_PFC			0x1008
#define XSC_OP_GET_PFC			0x1009
#define XSC_OP_SET_SP			0x100c
#define XSC_OP_GET_SP			0x100d
#define XSC_OP_SET_WEIGHT		0x100e
#define XSC_OP_GET_WEIGHT		0x100f
#define XSC_OP_SET_PFC_DROP_TH		0x1018
#define XSC_OP_GET_PFC_CFG_STATUS	0x1019
#define XSC_OP_SET_PFC_NEW		0x101a
#define XSC_OP_GET_PFC_CFG_STATUS_NEW	0x101b
#define XSC_OP_SET_PFC_NEW_V1		0x1021

/* Statuses that only the newer PFC commands have */
#define XSC_PFC_REFUSED		8
#define XSC_PFC_BUSY		11
#define XSC_PFC_STARTED		115

#define XSC_PFC_ENABLE		0
#define XSC_PFC_DISABLE		1

#define XSC_PFC_POLL_US		(100 * USEC_PER_MSEC)
#define XSC_DRAIN_POLL_US	200
#define XSC_PFC_TIMEOUT_US	(8 * USEC_PER_SEC)
#define XSC_DRAINED_POLLS	3

enum xsc_threshold {
	XSC_THRESHOLD_CLEAR	= 0,
	XSC_THRESHOLD_LOSSY	= 2,
	XSC_THRESHOLD_LOSSLESS	= 3,
};

/* The commands differ in how much of these they send and receive. */
struct xsc_qos_request {
	struct xsc_request_header header;
	u8 mac_port;
	u8 reserved[7];
	u8 payload[8];
};

struct xsc_qos_reply {
	struct xsc_reply_header header;
	u8 payload[XSC_DSCPS + 8];
};

struct xsc_two_byte_request {
	struct xsc_request_header header;
	u8 first;
	u8 second;
};

static int xsc_qos_call(struct xsc_device *xdev, u16 opcode, const u8 *in, u32 in_len,
			struct xsc_qos_reply *reply, u32 out_len)
{
	struct xsc_qos_request request = { XSC_REQUEST(opcode, 0), xdev->caps.mac_port };

	if (in)
		memcpy(request.payload, in, in_len);
	return xsc_exec(xdev, &request, offsetof(struct xsc_qos_request, payload) + in_len,
			reply, sizeof(reply->header) + out_len);
}

static int xsc_qos_get(struct xsc_device *xdev, u16 opcode, struct xsc_qos_reply *reply, u32 len)
{
	return xsc_qos_call(xdev, opcode, NULL, 0, reply, len);
}

static int xsc_qos_set(struct xsc_device *xdev, u16 opcode, const u8 payload[8])
{
	struct xsc_qos_reply reply;

	return xsc_qos_call(xdev, opcode, payload, 8, &reply, 0);
}

/* For a reply of @len bytes that starts with a flag for each priority. */
static int xsc_qos_get_flags(struct xsc_device *xdev, u16 opcode, u32 len, u8 *bitmap)
{
	struct xsc_qos_reply reply;
	int err = xsc_qos_get(xdev, opcode, &reply, len);

	*bitmap = 0;
	for (int priority = 0; priority < XSC_PRIORITIES; priority++)
		*bitmap |= !!reply.payload[priority] << priority;
	return err;
}

int xsc_get_trust(struct xsc_device *xdev, bool *pcp)
{
	struct xsc_qos_reply reply;
	int err = xsc_qos_get(xdev, XSC_OP_GET_TRUST_MODE, &reply, 8);

	*pcp = reply.payload[0];
	return err;
}

int xsc_set_trust(struct xsc_device *xdev, bool pcp)
{
	u8 payload[8] = { pcp };

	return xsc_qos_set(xdev, XSC_OP_SET_TRUST_MODE, payload);
}

int xsc_get_dscp_map(struct xsc_device *xdev, u8 priorities[XSC_DSCPS])
{
	struct xsc_qos_reply reply;
	int err = xsc_qos_get(xdev, XSC_OP_GET_DSCP_PMT, &reply, sizeof(reply.payload));

	for (int dscp = 0; !err && dscp < XSC_DSCPS; dscp++) {
		priorities[dscp] = reply.payload[dscp];
		if (priorities[dscp] >= XSC_PRIORITIES)
			err = -EPROTO;
	}
	return err;
}

int xsc_map_dscp(struct xsc_device *xdev, u8 dscp, u8 priority)
{
	u8 payload[8] = { dscp, priority };

	return xsc_qos_set(xdev, XSC_OP_SET_DSCP_PMT, payload);
}

int xsc_get_scheduler(struct xsc_device *xdev, struct xsc_scheduler *scheduler)
{
	struct xsc_qos_reply reply;
	int err = xsc_qos_get(xdev, XSC_OP_GET_WEIGHT, &reply, 16);

	memcpy(scheduler->weights, reply.payload, XSC_PRIORITIES);
	return err ?: xsc_qos_get_flags(xdev, XSC_OP_GET_SP, 16, &scheduler->strict);
}

int xsc_set_scheduler(struct xsc_device *xdev, const struct xsc_scheduler *scheduler)
{
	u8 ranks[XSC_PRIORITIES];

	for (int priority = 0; priority < XSC_PRIORITIES; priority++)
		ranks[priority] = scheduler->strict & BIT(priority) ? priority + 1 : 0;
	return xsc_qos_set(xdev, XSC_OP_SET_WEIGHT, scheduler->weights) ?:
	       xsc_qos_set(xdev, XSC_OP_SET_SP, ranks);
}

int xsc_get_pfc(struct xsc_device *xdev, u8 *lossless)
{
	return xsc_qos_get_flags(xdev, XSC_OP_GET_PFC, 9, lossless);
}

static int xsc_two_byte_call(struct xsc_device *xdev, u16 opcode, u8 first, u8 second,
			     struct xsc_qos_reply *reply, u32 out_len)
{
	struct xsc_two_byte_request request = { XSC_REQUEST(opcode, 0), first, second };

	return xsc_exec(xdev, &request, sizeof(request), reply, sizeof(reply->header) + out_len);
}

static int xsc_query_pfc_change(struct xsc_device *xdev)
{
	struct xsc_qos_reply reply;
	int err;

	err = xsc_two_byte_call(xdev, XSC_OP_GET_PFC_CFG_STATUS_NEW, xdev->caps.mac_port, 0,
				&reply, 2);
	if (err)
		return err;
	/* Whether it is still at work, and then whether it failed */
	if (reply.payload[0])
		return -EINPROGRESS;
	return reply.payload[1] ? -EIO : 0;
}

/* For the commands after which firmware works in the background. */
static int xsc_request_pfc(struct xsc_device *xdev, u16 opcode, const u8 *in, u32 in_len,
			   u32 out_len)
{
	struct xsc_qos_reply reply;
	int err = xsc_qos_call(xdev, opcode, in, in_len, &reply, out_len);

	switch (reply.header.status) {
	case XSC_PFC_STARTED:
		return read_poll_timeout(xsc_query_pfc_change, err, err != -EINPROGRESS,
					 XSC_PFC_POLL_US, XSC_PFC_TIMEOUT_US, false, xdev) ?: err;
	case XSC_PFC_BUSY:
		return -EBUSY;
	case XSC_PFC_REFUSED:
		return -EINVAL;
	default:
		return err;
	}
}

static int xsc_set_threshold(struct xsc_device *xdev, u8 priority, enum xsc_threshold threshold)
{
	struct xsc_qos_reply reply;

	return xsc_two_byte_call(xdev, XSC_OP_SET_PFC_DROP_TH, priority, threshold, &reply, 0);
}

/* Returns -EINPROGRESS until the priority has been found empty often enough in a row. */
static int xsc_query_drain(struct xsc_device *xdev, u8 priority, int *streak)
{
	struct xsc_qos_reply reply;
	int err = xsc_two_byte_call(xdev, XSC_OP_GET_PFC_CFG_STATUS, priority, 0, &reply, 0);

	if (err == -ENODEV)
		return err;
	*streak = err ? 0 : *streak + 1;
	return *streak < XSC_DRAINED_POLLS ? -EINPROGRESS : 0;
}

/* The oldest firmware leaves it to the driver to drain the priority. */
static int xsc_drain_and_switch_pfc(struct xsc_device *xdev, u8 priority, bool on)
{
	u8 change[5] = { priority, on, on ? XSC_PFC_ENABLE : XSC_PFC_DISABLE };
	struct xsc_qos_reply reply;
	int err, restored, streak = 0;

	err = xsc_set_threshold(xdev, priority, XSC_THRESHOLD_CLEAR);
	if (err)
		return err;
	err = read_poll_timeout(xsc_query_drain, err, err != -EINPROGRESS, XSC_DRAIN_POLL_US,
				XSC_PFC_TIMEOUT_US, false, xdev, priority, &streak) ?: err;
	if (!err)
		err = xsc_qos_call(xdev, XSC_OP_SET_PFC, change, sizeof(change), &reply,
				   sizeof(change));

	restored = xsc_set_threshold(xdev, priority, (err ? !on : on) ? XSC_THRESHOLD_LOSSLESS :
									XSC_THRESHOLD_LOSSY);
	return err ?: restored;
}

/* Takes one priority from its state in @lossless to the other. */
static int xsc_toggle_pfc(struct xsc_device *xdev, u8 lossless, u8 priority)
{
	bool on = !(lossless & BIT(priority));
	u8 change[5] = { priority, on, on ? XSC_PFC_ENABLE : XSC_PFC_DISABLE, lossless };
	int err;

	err = xsc_request_pfc(xdev, XSC_OP_SET_PFC_NEW, change, sizeof(change), sizeof(change));
	if (err != -EOPNOTSUPP)
		return err;
	/* The oldest has one lossless priority. */
	return on && lossless ? -EINVAL : xsc_drain_and_switch_pfc(xdev, priority, on);
}

/* Turns priorities off first, since a card can have only so many on. */
static int xsc_step_pfc(struct xsc_device *xdev, u8 *lossless, u8 wanted)
{
	while (*lossless != wanted) {
		u8 priority = __ffs((*lossless & ~wanted) ?: *lossless ^ wanted);
		int err = xsc_toggle_pfc(xdev, *lossless, priority);

		if (err)
			return err;
		*lossless ^= BIT(priority);
	}
	return 0;
}

int xsc_set_pfc(struct xsc_device *xdev, u8 lossless)
{
	u8 before, now;
	int err;

	err = xsc_request_pfc(xdev, XSC_OP_SET_PFC_NEW_V1, &lossless, 1, 0);
	if (err != -EOPNOTSUPP)
		return err;

	err = xsc_get_pfc(xdev, &before);
	if (err)
		return err;
	now = before;
	err = xsc_step_pfc(xdev, &now, lossless);
	if (err)
		xsc_step_pfc(xdev, &now, before);
	return err;
}
