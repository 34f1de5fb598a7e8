// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Firmware commands for classification, scheduling and PFC. */
#include <linux/iopoll.h>
#include <linux/unaligned.h>

#include "port.h"
#include "qos.h"

#define XSC_OP_SET_DSCP_PMT		0x1000
#define XSC_OP_GET_DSCP_PMT		0x1001
#define XSC_OP_SET_TRUST_MODE		0x1002
#define XSC_OP_GET_TRUST_MODE		0x1003
#define XSC_OP_SET_PFC			0x1008
#define XSC_OP_GET_PFC			0x1009
#define XSC_OP_SET_RATE_LIMIT		0x100a
#define XSC_OP_GET_RATE_LIMIT		0x100b
#define XSC_OP_SET_SP			0x100c
#define XSC_OP_GET_SP			0x100d
#define XSC_OP_SET_WEIGHT		0x100e
#define XSC_OP_GET_WEIGHT		0x100f
#define XSC_OP_SET_WATCHDOG_EN		0x1014
#define XSC_OP_GET_WATCHDOG_EN		0x1015
#define XSC_OP_SET_WATCHDOG_PERIOD	0x1016
#define XSC_OP_GET_WATCHDOG_PERIOD	0x1017
#define XSC_OP_SET_PFC_DROP_TH		0x1018
#define XSC_OP_GET_PFC_CFG_STATUS	0x1019
#define XSC_OP_SET_PFC_NEW		0x101a
#define XSC_OP_GET_PFC_CFG_STATUS_NEW	0x101b
#define XSC_OP_SET_PFC_NEW_V1		0x1021
#define XSC_OP_GET_LLDP_STATUS		0x1500
#define XSC_OP_SET_LLDP_STATUS		0x1501

#define XSC_LIMIT_A_PRIORITY	1
#define XSC_LLDP_OWNER		1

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

struct xsc_set_rate_request {
	struct xsc_request_header header;
	u8 mac_port;
	u8 reserved0[7];
	__be32 rate;
	__be32 limit;
	u8 level;
	u8 priority;
	u8 reserved1[6];
};

struct xsc_get_rates_request {
	struct xsc_request_header header;
	u8 mac_port;
	u8 reserved0[43];
	u8 level;
	u8 reserved1[3];
};

struct xsc_get_rates_reply {
	struct xsc_reply_header header;
	__be32 rates[XSC_PRIORITIES];
	u8 unused[8];
};

struct xsc_lldp_request {
	struct xsc_request_header header;
	__be32 host;
	u8 subject;
	u8 reserved[3];
};

static int xsc_eth_qos_call(struct xsc_device *xdev, u16 opcode, const u8 *in,
			    u32 in_len, struct xsc_qos_reply *reply,
			    u32 out_len)
{
	struct xsc_qos_request request = { XSC_REQUEST(opcode, 0),
					   xdev->caps.mac_port };

	if (in)
		memcpy(request.payload, in, in_len);
	return xsc_exec(xdev, &request,
			offsetof(struct xsc_qos_request, payload) + in_len,
			reply, sizeof(reply->header) + out_len);
}

static int xsc_eth_qos_get(struct xsc_device *xdev, u16 opcode,
			   struct xsc_qos_reply *reply, u32 len)
{
	return xsc_eth_qos_call(xdev, opcode, NULL, 0, reply, len);
}

static int xsc_eth_qos_set(struct xsc_device *xdev, u16 opcode,
			   const u8 payload[8])
{
	struct xsc_qos_reply reply;

	return xsc_eth_qos_call(xdev, opcode, payload, 8, &reply, 0);
}

/* For a reply of @len bytes that starts with a flag for each priority. */
static int xsc_eth_qos_get_flags(struct xsc_device *xdev, u16 opcode, u32 len,
				 u8 *bitmap)
{
	struct xsc_qos_reply reply;
	int err;

	err = xsc_eth_qos_get(xdev, opcode, &reply, len);
	*bitmap = 0;
	for (int priority = 0; priority < XSC_PRIORITIES; priority++)
		*bitmap |= !!reply.payload[priority] << priority;
	return err;
}

int xsc_eth_get_trust(struct xsc_device *xdev, bool *pcp)
{
	struct xsc_qos_reply reply;
	int err;

	err = xsc_eth_qos_get(xdev, XSC_OP_GET_TRUST_MODE, &reply, 8);
	*pcp = reply.payload[0];
	return err;
}

int xsc_eth_set_trust(struct xsc_device *xdev, bool pcp)
{
	u8 payload[8] = { pcp };

	return xsc_eth_qos_set(xdev, XSC_OP_SET_TRUST_MODE, payload);
}

int xsc_eth_get_dscp_map(struct xsc_device *xdev, u8 priorities[XSC_DSCPS])
{
	struct xsc_qos_reply reply;
	int err;

	err = xsc_eth_qos_get(xdev, XSC_OP_GET_DSCP_PMT, &reply,
			      sizeof(reply.payload));
	for (int dscp = 0; !err && dscp < XSC_DSCPS; dscp++) {
		priorities[dscp] = reply.payload[dscp];
		if (priorities[dscp] >= XSC_PRIORITIES)
			err = -EPROTO;
	}
	return err;
}

int xsc_eth_map_dscp(struct xsc_device *xdev, u8 dscp, u8 priority)
{
	u8 payload[8] = { dscp, priority };

	return xsc_eth_qos_set(xdev, XSC_OP_SET_DSCP_PMT, payload);
}

int xsc_eth_get_scheduler(struct xsc_device *xdev,
			  struct xsc_scheduler *scheduler)
{
	struct xsc_qos_reply reply;
	int err;

	err = xsc_eth_qos_get(xdev, XSC_OP_GET_WEIGHT, &reply, 16);
	memcpy(scheduler->weights, reply.payload, XSC_PRIORITIES);
	return err ?: xsc_eth_qos_get_flags(xdev, XSC_OP_GET_SP, 16,
					    &scheduler->strict);
}

int xsc_eth_set_scheduler(struct xsc_device *xdev,
			  const struct xsc_scheduler *scheduler)
{
	u8 ranks[XSC_PRIORITIES];

	for (int i = 0; i < XSC_PRIORITIES; i++)
		ranks[i] = scheduler->strict & BIT(i) ? i + 1 : 0;
	return xsc_eth_qos_set(xdev, XSC_OP_SET_WEIGHT, scheduler->weights) ?:
	       xsc_eth_qos_set(xdev, XSC_OP_SET_SP, ranks);
}

int xsc_eth_get_pfc(struct xsc_device *xdev, u8 *lossless)
{
	return xsc_eth_qos_get_flags(xdev, XSC_OP_GET_PFC, 9, lossless);
}

static int xsc_eth_two_byte_call(struct xsc_device *xdev, u16 opcode, u8 first,
				 u8 second, struct xsc_qos_reply *reply,
				 u32 out_len)
{
	struct xsc_two_byte_request request = { XSC_REQUEST(opcode, 0), first,
						second };

	return xsc_exec(xdev, &request, sizeof(request), reply,
			sizeof(reply->header) + out_len);
}

static int xsc_eth_query_pfc_change(struct xsc_device *xdev)
{
	struct xsc_qos_reply reply;
	int err;

	err = xsc_eth_two_byte_call(xdev, XSC_OP_GET_PFC_CFG_STATUS_NEW,
				    xdev->caps.mac_port, 0, &reply, 2);
	if (err)
		return err;
	/* Byte 0 says that firmware is still at work, byte 1 that it failed. */
	if (reply.payload[0])
		return -EINPROGRESS;
	return reply.payload[1] ? -EIO : 0;
}

/* For the commands after which firmware works in the background. */
static int xsc_eth_request_pfc(struct xsc_device *xdev, u16 opcode,
			       const u8 *in, u32 in_len, u32 out_len)
{
	struct xsc_qos_reply reply;
	int err;

	err = xsc_eth_qos_call(xdev, opcode, in, in_len, &reply, out_len);
	switch (reply.header.status) {
	case XSC_PFC_STARTED:
		return read_poll_timeout(xsc_eth_query_pfc_change, err,
					 err != -EINPROGRESS, XSC_PFC_POLL_US,
					 XSC_PFC_TIMEOUT_US, false,
					 xdev) ?: err;
	case XSC_PFC_BUSY:
		return -EBUSY;
	case XSC_PFC_REFUSED:
		return -EINVAL;
	default:
		return err;
	}
}

static int xsc_eth_set_threshold(struct xsc_device *xdev, u8 priority,
				 enum xsc_threshold threshold)
{
	struct xsc_qos_reply reply;

	return xsc_eth_two_byte_call(xdev, XSC_OP_SET_PFC_DROP_TH, priority,
				     threshold, &reply, 0);
}

/* Returns -EINPROGRESS until enough polls in a row find the priority empty. */
static int xsc_eth_query_drain(struct xsc_device *xdev, u8 priority,
			       int *streak)
{
	struct xsc_qos_reply reply;
	int err;

	err = xsc_eth_two_byte_call(xdev, XSC_OP_GET_PFC_CFG_STATUS,
				    priority, 0, &reply, 0);
	if (err == -ENODEV)
		return err;
	*streak = err ? 0 : *streak + 1;
	return *streak < XSC_DRAINED_POLLS ? -EINPROGRESS : 0;
}

/* The oldest firmware leaves it to the driver to drain the priority. */
static int xsc_eth_drain_and_switch_pfc(struct xsc_device *xdev, u8 priority,
					bool on)
{
	u8 change[5] = { priority, on, on ? XSC_PFC_ENABLE : XSC_PFC_DISABLE };
	int err, restored, streak = 0;
	enum xsc_threshold threshold;
	struct xsc_qos_reply reply;

	err = xsc_eth_set_threshold(xdev, priority, XSC_THRESHOLD_CLEAR);
	if (err)
		return err;
	err = read_poll_timeout(xsc_eth_query_drain, err, err != -EINPROGRESS,
				XSC_DRAIN_POLL_US, XSC_PFC_TIMEOUT_US, false,
				xdev, priority, &streak) ?: err;
	if (!err)
		err = xsc_eth_qos_call(xdev, XSC_OP_SET_PFC, change,
				       sizeof(change), &reply, sizeof(change));

	/* The threshold must suit the state that the priority is left in. */
	if (err)
		on = !on;
	threshold = on ? XSC_THRESHOLD_LOSSLESS : XSC_THRESHOLD_LOSSY;
	restored = xsc_eth_set_threshold(xdev, priority, threshold);
	return err ?: restored;
}

/* Takes one priority from its state in @lossless to the other. */
static int xsc_eth_toggle_pfc(struct xsc_device *xdev, u8 lossless, u8 priority)
{
	bool on = !(lossless & BIT(priority));
	u8 change[5] = { priority, on, on ? XSC_PFC_ENABLE : XSC_PFC_DISABLE,
			 lossless };
	int err;

	err = xsc_eth_request_pfc(xdev, XSC_OP_SET_PFC_NEW, change,
				  sizeof(change), sizeof(change));
	if (err != -EOPNOTSUPP)
		return err;
	/* The oldest firmware allows only one lossless priority. */
	if (on && lossless)
		return -EINVAL;
	return xsc_eth_drain_and_switch_pfc(xdev, priority, on);
}

/* Turns priorities off first, since a card can have only so many on. */
static int xsc_eth_step_pfc(struct xsc_device *xdev, u8 *lossless, u8 wanted)
{
	while (*lossless != wanted) {
		u8 off = *lossless & ~wanted, priority;
		int err;

		priority = __ffs(off ?: *lossless ^ wanted);
		err = xsc_eth_toggle_pfc(xdev, *lossless, priority);
		if (err)
			return err;
		*lossless ^= BIT(priority);
	}
	return 0;
}

int xsc_eth_set_pfc(struct xsc_device *xdev, u8 lossless)
{
	u8 before, now;
	int err;

	err = xsc_eth_request_pfc(xdev, XSC_OP_SET_PFC_NEW_V1, &lossless, 1, 0);
	if (err != -EOPNOTSUPP)
		return err;

	err = xsc_eth_get_pfc(xdev, &before);
	if (err)
		return err;
	now = before;
	err = xsc_eth_step_pfc(xdev, &now, lossless);
	if (err)
		xsc_eth_step_pfc(xdev, &now, before);
	return err;
}

/*
 * Only the reply to a change says how many priorities may be lossless, so this
 * turns off one that is off already. @lossless is the present bitmap.
 */
int xsc_eth_get_max_lossless(struct xsc_device *xdev, u8 lossless, u8 *max)
{
	u8 change[5] = { ffz(lossless), false, XSC_PFC_DISABLE, lossless };
	struct xsc_qos_reply reply;
	int err;

	*max = XSC_PRIORITIES;
	if (lossless == U8_MAX)
		return 0;
	err = xsc_eth_qos_call(xdev, XSC_OP_SET_PFC_NEW, change, sizeof(change),
			       &reply, sizeof(change));
	if (!err && in_range(reply.payload[4], 1, XSC_PRIORITIES))
		*max = reply.payload[4];
	if (err != -EOPNOTSUPP)
		return err;

	/* Firmware with neither of the newer commands allows one. */
	if (xsc_eth_query_pfc_change(xdev) == -EOPNOTSUPP)
		*max = 1;
	return 0;
}

int xsc_eth_get_rates(struct xsc_device *xdev, u32 rates[XSC_PRIORITIES])
{
	struct xsc_get_rates_request request = {
		.header = XSC_REQUEST(XSC_OP_GET_RATE_LIMIT, 0),
		.mac_port = xdev->caps.mac_port,
		.level = XSC_LIMIT_A_PRIORITY,
	};
	struct xsc_get_rates_reply reply;
	int err;

	err = xsc_call(xdev, &request, &reply);
	be32_to_cpu_array(rates, reply.rates, XSC_PRIORITIES);
	return err;
}

static int xsc_eth_set_rate(struct xsc_device *xdev, u8 priority, u32 rate)
{
	struct xsc_set_rate_request request = {
		.header = XSC_REQUEST(XSC_OP_SET_RATE_LIMIT, 0),
		.mac_port = xdev->caps.mac_port,
		.rate = cpu_to_be32(rate),
		.limit = cpu_to_be32(priority),
		.level = XSC_LIMIT_A_PRIORITY,
		.priority = priority,
	};
	struct xsc_reply_header reply;

	return xsc_call(xdev, &request, &reply);
}

int xsc_eth_set_rates(struct xsc_device *xdev, const u32 rates[XSC_PRIORITIES])
{
	u32 before[XSC_PRIORITIES];
	int err, i;

	err = xsc_eth_get_rates(xdev, before);
	if (err)
		return err;
	for (i = 0; i < XSC_PRIORITIES; i++) {
		if (rates[i] == before[i])
			continue;
		err = xsc_eth_set_rate(xdev, i, rates[i]);
		if (err)
			goto put_back;
	}
	return 0;

put_back:
	while (i--)
		if (rates[i] != before[i])
			xsc_eth_set_rate(xdev, i, before[i]);
	return err;
}

int xsc_eth_get_watchdog(struct xsc_device *xdev, struct xsc_watchdog *watchdog)
{
	struct xsc_qos_reply reply;
	int err;

	err = xsc_eth_qos_get(xdev, XSC_OP_GET_WATCHDOG_EN, &reply, 8);
	watchdog->on = reply.payload[0];
	err = err ?: xsc_eth_qos_get(xdev, XSC_OP_GET_WATCHDOG_PERIOD,
				     &reply, 8);
	watchdog->period_us = clamp(get_unaligned_be32(reply.payload), 1,
				    XSC_MAX_WATCHDOG_US);
	return err;
}

int xsc_eth_set_watchdog(struct xsc_device *xdev,
			 const struct xsc_watchdog *watchdog)
{
	u8 on[8] = { watchdog->on }, period[8] = {};
	int err = 0;

	put_unaligned_be32(watchdog->period_us, period);
	if (watchdog->on)
		err = xsc_eth_qos_set(xdev, XSC_OP_SET_WATCHDOG_PERIOD, period);
	return err ?: xsc_eth_qos_set(xdev, XSC_OP_SET_WATCHDOG_EN, on);
}

static int xsc_eth_lldp_call(struct xsc_device *xdev, u16 opcode, bool *host)
{
	struct xsc_lldp_request request = {
		XSC_REQUEST(opcode, 0), cpu_to_be32(*host), XSC_LLDP_OWNER
	};
	struct xsc_port_reply reply;
	int err;

	err = xsc_call(xdev, &request, &reply);
	*host = reply.value;
	return err;
}

int xsc_eth_get_lldp_owner(struct xsc_device *xdev, bool *host)
{
	*host = false;
	return xsc_eth_lldp_call(xdev, XSC_OP_GET_LLDP_STATUS, host);
}

int xsc_eth_set_lldp_owner(struct xsc_device *xdev, bool host)
{
	return xsc_eth_lldp_call(xdev, XSC_OP_SET_LLDP_STATUS, &host);
}
