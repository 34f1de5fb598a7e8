// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The statistics commands. */

#include "command.h"

enum {
	QUERY_PRIO_STATS = 0x829,
	QUERY_PFC_PRIO_STATS = 0x833,
	QUERY_STORM_STATS = 0x1202,
	QUERY_UNICAST_STATS = 0x1211,
	QUERY_FLAPPING_STATS = 0x1213,
	QUERY_STORM_WARNINGS = 0x1216,
	QUERY_DISCARD_STATS = 0x1219,
};

#define ANDES_PF_COUNTERS	24
#define VERSION_0_COUNTERS	30

static const enum counter pf_form[] = {
	RDMA_TX_PKTS, RDMA_TX_BYTES, RDMA_RX_PKTS, RDMA_RX_BYTES, NP_CNP_SENT, RP_CNP_HANDLED,
	NP_ECN_MARKED, RP_CNP_IGNORED, READ_RSP_OUT_OF_SEQ, IMPLIED_NAK_SEQ_ERR, OUT_OF_SEQUENCE,
	PACKET_SEQ_ERR, OUT_OF_BUFFER, RNR_NAK_RETRY_ERR, LOCAL_ACK_TIMEOUT_ERR, RX_READ_REQUESTS,
	RX_WRITE_REQUESTS, DUPLICATE_REQUESTS, FN_TX_PKTS, FN_TX_PAYLOAD, FN_RX_PKTS,
	FN_RX_PAYLOAD, LOOPBACK_PKTS, LOOPBACK_BYTES, OUT_OF_SEQUENCE_SR, PACKET_SEQ_ERR_SR,
	NDP_RX_PKTS, NDP_RX_TRIMMED, NDP_TRIMMED_SR, PORT_BAD_ICRC, RTT_REQ_SENT, RTT_REQ_RCVD,
	RTT_RSP_SENT, RTT_RSP_RCVD, VE_RTT_REQ_SENT, VE_RTT_REQ_RCVD, VE_RTT_RSP_SENT,
	VE_RTT_RSP_RCVD,
};

static const enum counter vf_form[] = {
	FN_TX_PKTS, FN_TX_PAYLOAD, FN_RX_PKTS, FN_RX_PAYLOAD, OUT_OF_SEQUENCE, PACKET_SEQ_ERR,
	OUT_OF_BUFFER, RNR_NAK_RETRY_ERR, LOCAL_ACK_TIMEOUT_ERR, RX_READ_REQUESTS,
	RX_WRITE_REQUESTS, DUPLICATE_REQUESTS,
};

static const enum counter global_form[] = {
	LOOPBACK_PKTS, LOOPBACK_BYTES, CARD_BAD_ICRC, REQ_CQE_ERROR, RESP_CQE_ERROR,
	CQE_MSG_CODE_ERROR,
};

static const enum counter eth_pf_form[] = {
	RDMA_TX_PKTS, RDMA_TX_BYTES, RDMA_RX_PKTS, RDMA_RX_BYTES, TX_PAUSE, RX_PAUSE,
	RX_FCS_ERRORS, RX_DISCARDS, TX_MULTICAST, TX_BROADCAST, RX_MULTICAST, RX_BROADCAST,
	LOOPBACK_PKTS, LOOPBACK_BYTES, ETH_OUT_OF_BUFFER,
};

static const enum counter eth_vf_form[] = { FN_TX_PKTS, FN_TX_BYTES, FN_RX_PKTS, FN_RX_BYTES };

static const enum counter old_form[] = {
	RDMA_TX_PKTS, RDMA_TX_BYTES, RDMA_RX_PKTS, RDMA_RX_BYTES, NP_CNP_SENT, RP_CNP_HANDLED,
	NP_ECN_MARKED, RP_CNP_IGNORED, TX_PAUSE, RX_PAUSE, RX_FCS_ERRORS, RX_DISCARDS,
	OUT_OF_SEQUENCE, PACKET_SEQ_ERR, OUT_OF_BUFFER, RNR_NAK_RETRY_ERR, LOCAL_ACK_TIMEOUT_ERR,
	RX_READ_REQUESTS, RX_WRITE_REQUESTS, DUPLICATE_REQUESTS, FN_TX_PKTS, FN_TX_PAYLOAD,
	FN_RX_PKTS, FN_RX_PAYLOAD, LOOPBACK_PKTS, LOOPBACK_BYTES,
};

static const enum counter traffic_form[] = {
	PRIO_TX_BYTES, PRIO_RX_BYTES, PRIO_TX_PKTS, PRIO_RX_PKTS,
};

static const enum counter pause_form[] = {
	PRIO_TX_PAUSE, PRIO_TX_PAUSE_US, PRIO_RX_PAUSE, PRIO_RX_PAUSE_US,
};

static void put_counter(struct request *req, u32 offset, enum counter id)
{
	u64 value = *counter(req->fn, id);

	reply(req, offset, 8, req->fn->set->counter_bits == 32 ? (u32)value : value);
}

static void put_counters(struct request *req, u32 offset, const enum counter *form, u32 count)
{
	for (u32 i = 0; i < count; i++)
		put_counter(req, offset + 8 * i, form[i]);
}

/* Writes is_pf, and returns whether the PF's form follows. */
static bool choose_form(struct request *req)
{
	u32 form = req->fn->set->stats_form;
	bool pf = is_vf(req->fn) == (form == FORM_OTHER);

	reply(req, 8, 1, form == FORM_INVALID ? 0xa5 : pf);
	return pf;
}

u8 query_rdma_stats(struct request *req)
{
	const struct settings *set = req->fn->set;
	/* A version above 1 stands for firmware that is newer than every driver. */
	u32 version = set->stats_version > 1 ? set->stats_version :
					       min(req->version, set->stats_version);

	if (!own_mac_port(req, 8, 1))
		return STATUS_BAD_PARAM;
	if (req->out_length > set->stats_max_length)
		return STATUS_BAD_OUTBUF;
	if (req->version > set->stats_max_request)
		return STATUS_NOT_SUPPORTED;
	reply(req, 6, 2, version);
	reply(req, 10, 2, version);

	if (!choose_form(req)) {
		put_counters(req, 16, vf_form, ARRAY_SIZE(vf_form));
	} else if (!req->fn->chip->diamond) {
		put_counters(req, 16, pf_form, ANDES_PF_COUNTERS);
	} else {
		put_counters(req, 16, pf_form, version ? ARRAY_SIZE(pf_form) : VERSION_0_COUNTERS);
		/* Counters 8 and 9 are not this chip's. */
		memset(req->out + 80, 0, 16);
	}
	return STATUS_OK;
}

u8 query_global_stats(struct request *req)
{
	const struct xsc_model *fn = req->fn;

	if (is_vf(fn) || fn->set->pf_id)
		return fn->set->global_stats_refused ? STATUS_NOT_SUPPORTED : STATUS_OK;
	put_counters(req, 8, global_form, ARRAY_SIZE(global_form));
	return STATUS_OK;
}

u8 query_eth_stats(struct request *req)
{
	if (!own_mac_port(req, 8, 1))
		return STATUS_BAD_PARAM;
	if (choose_form(req))
		put_counters(req, 16, eth_pf_form, ARRAY_SIZE(eth_pf_form) - !req->version);
	else
		put_counters(req, 16, eth_vf_form, ARRAY_SIZE(eth_vf_form));
	return STATUS_OK;
}

u8 query_old_stats(struct request *req)
{
	if (!own_mac_port(req, 8, 1))
		return STATUS_BAD_PARAM;
	put_counters(req, 8, old_form, ARRAY_SIZE(old_form));
	return STATUS_OK;
}

static void put_priorities(struct request *req, const enum counter *form, u32 count)
{
	for (u32 i = 0; i < PRIORITIES * count; i++)
		put_counter(req, 8 + 8 * i, form[i % count] + i / count);
}

u8 query_port_stats(struct request *req)
{
	enum feature needed = FEATURE_DISCARD_STATS;

	if (!own_mac_port(req, 8, 1))
		return STATUS_BAD_PARAM;
	switch (req->opcode) {
	case QUERY_PRIO_STATS:
		put_priorities(req, traffic_form, ARRAY_SIZE(traffic_form));
		return STATUS_OK;
	case QUERY_PFC_PRIO_STATS:
		needed = FEATURE_PFC_STATS;
		put_priorities(req, pause_form, ARRAY_SIZE(pause_form));
		break;
	case QUERY_UNICAST_STATS:
		needed = FEATURE_UNICAST_STATS;
		reply(req, 8, 1, 1);
		put_counters(req, 16, (enum counter []) { TX_UNICAST, RX_UNICAST }, 2);
		break;
	case QUERY_FLAPPING_STATS:
		needed = FEATURE_FLAP_STATS;
		put_counters(req, 8, (enum counter []) { LINK_UP_COUNT, LINK_DOWN_COUNT }, 2);
		break;
	case QUERY_STORM_STATS:
		needed = FEATURE_STORM_STATS;
		put_counter(req, 8, STORMS);
		break;
	case QUERY_STORM_WARNINGS:
		needed = FEATURE_STORM_WARNINGS;
		put_counter(req, 8, STORM_WARNINGS);
		break;
	case QUERY_DISCARD_STATS:
		put_priorities(req, (enum counter []) { PRIO_RX_DISCARDS }, 1);
		break;
	}
	if (has_feature(req->fn, needed))
		return STATUS_OK;
	reject(req, "feature bit %u is not set", needed);
	return STATUS_NOT_SUPPORTED;
}

u8 query_cc_stats(struct request *req)
{
	if (!own_mac_port(req, 12, 4))
		return STATUS_BAD_PARAM;
	for (enum counter id = CC_CNP_HANDLED; id <= CC_RESET_BYTECOUNT; id++)
		reply(req, 8 + 4 * (id - CC_CNP_HANDLED), 4, *counter(req->fn, id));
	return STATUS_OK;
}
