// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The counters by name, for tests. */

#include "card.h"

static const char *const names[COUNTERS] = {
	[FN_TX_PKTS] = "rdma_tx_pkts_func",
	[FN_TX_PAYLOAD] = "rdma_tx_payload_bytes",
	[FN_RX_PKTS] = "rdma_rx_pkts_func",
	[FN_RX_PAYLOAD] = "rdma_rx_payload_bytes",
	[OUT_OF_SEQUENCE] = "out_of_sequence",
	[PACKET_SEQ_ERR] = "packet_seq_err",
	[OUT_OF_BUFFER] = "out_of_buffer",
	[RNR_NAK_RETRY_ERR] = "rnr_nak_retry_err",
	[LOCAL_ACK_TIMEOUT_ERR] = "local_ack_timeout_err",
	[RX_READ_REQUESTS] = "rx_read_requests",
	[RX_WRITE_REQUESTS] = "rx_write_requests",
	[DUPLICATE_REQUESTS] = "duplicate_requests",
	[FN_TX_BYTES] = "rdma_tx_bytes_func",
	[FN_RX_BYTES] = "rdma_rx_bytes_func",
	[RDMA_TX_PKTS] = "rdma_tx_pkts",
	[RDMA_TX_BYTES] = "rdma_tx_bytes",
	[RDMA_RX_PKTS] = "rdma_rx_pkts",
	[RDMA_RX_BYTES] = "rdma_rx_bytes",
	[NP_CNP_SENT] = "np_cnp_sent",
	[RP_CNP_HANDLED] = "rp_cnp_handled",
	[NP_ECN_MARKED] = "np_ecn_marked_roce_packets",
	[RP_CNP_IGNORED] = "rp_cnp_ignored",
	[READ_RSP_OUT_OF_SEQ] = "read_rsp_out_of_seq",
	[IMPLIED_NAK_SEQ_ERR] = "implied_nak_seq_err",
	[OUT_OF_SEQUENCE_SR] = "out_of_sequence_sr",
	[PACKET_SEQ_ERR_SR] = "packet_seq_err_sr",
	[NDP_RX_PKTS] = "rdma_ndp_rx_pkts",
	[NDP_RX_TRIMMED] = "rdma_ndp_rx_trimmed_pkts",
	[NDP_TRIMMED_SR] = "rdma_ndp_trimmed_pkts_sr",
	[PORT_BAD_ICRC] = "rx_icrc_encapsulated",
	[RTT_REQ_SENT] = "roce_rtt_req_sent",
	[RTT_REQ_RCVD] = "roce_rtt_req_rcvd",
	[RTT_RSP_SENT] = "roce_rtt_rsp_sent",
	[RTT_RSP_RCVD] = "roce_rtt_rsp_rcvd",
	[VE_RTT_REQ_SENT] = "veroce_rtt_req_sent",
	[VE_RTT_REQ_RCVD] = "veroce_rtt_req_rcvd",
	[VE_RTT_RSP_SENT] = "veroce_rtt_rsp_sent",
	[VE_RTT_RSP_RCVD] = "veroce_rtt_rsp_rcvd",
	[TX_PAUSE] = "tx_pause",
	[RX_PAUSE] = "rx_pause",
	[RX_FCS_ERRORS] = "rx_fcs_errors",
	[RX_DISCARDS] = "rx_discards",
	[TX_MULTICAST] = "tx_multicast_phy",
	[TX_BROADCAST] = "tx_broadcast_phy",
	[RX_MULTICAST] = "rx_multicast_phy",
	[RX_BROADCAST] = "rx_broadcast_phy",
	[ETH_OUT_OF_BUFFER] = "eth_out_of_buffer",
	[TX_UNICAST] = "tx_unicast_phy",
	[RX_UNICAST] = "rx_unicast_phy",
	[LINK_UP_COUNT] = "link_up_cnt",
	[LINK_DOWN_COUNT] = "link_down_cnt",
	[CC_CNP_HANDLED] = "cnp_handled",
	[CC_ALPHA_RECOVERY] = "alpha_recovery",
	[CC_RESET_TIMEOUT] = "reset_timeout",
	[CC_RESET_BYTECOUNT] = "reset_bytecount",
	[STORMS] = "tx_pause_storm_triggered",
	[STORM_WARNINGS] = "tx_pause_storm_warn",
	[PRIO_TX_BYTES] = "tx_bytes_prio",
	[PRIO_RX_BYTES] = "rx_bytes_prio",
	[PRIO_TX_PKTS] = "tx_pkts_prio",
	[PRIO_RX_PKTS] = "rx_pkts_prio",
	[PRIO_TX_PAUSE] = "tx_pause_prio",
	[PRIO_TX_PAUSE_US] = "tx_pause_duration_prio",
	[PRIO_RX_PAUSE] = "rx_pause_prio",
	[PRIO_RX_PAUSE_US] = "rx_pause_duration_prio",
	[PRIO_RX_DISCARDS] = "rx_discards_prio",
	[LOOPBACK_PKTS] = "rdma_loopback_pkts",
	[LOOPBACK_BYTES] = "rdma_loopback_bytes",
	[CARD_BAD_ICRC] = "global_rx_icrc_encapsulated",
	[REQ_CQE_ERROR] = "req_cqe_error",
	[RESP_CQE_ERROR] = "resp_cqe_error",
	[CQE_MSG_CODE_ERROR] = "cqe_msg_code_error",
};

/* A counter that exists for each priority has the priority after its name. */
static void name_of(enum counter id, char *name, size_t size)
{
	u32 priority = (id - PRIO_TX_BYTES) % PRIORITIES;

	if (id >= PRIO_TX_BYTES && id < FIRST_CARD_COUNTER)
		snprintf(name, size, "%s%u", names[id - priority], priority);
	else
		snprintf(name, size, "%s", names[id]);
}

u64 *counter_named(struct xsc_model *fn, const char *wanted)
{
	char name[48];

	for (enum counter id = 0; id < COUNTERS; id++) {
		name_of(id, name, sizeof(name));
		if (!strcmp(name, wanted))
			return counter(fn, id);
	}
	return NULL;
}

void counters_print(struct xsc_model *fn, FILE *out)
{
	char name[48];

	for (enum counter id = 0; id < COUNTERS; id++) {
		name_of(id, name, sizeof(name));
		fprintf(out, "%s%s %llu", id ? "\n" : "", name,
			(unsigned long long)*counter(fn, id));
	}
}

void counters_fill(struct xsc_model *fn, u64 base, u64 step)
{
	for (enum counter id = 0; id < COUNTERS; id++)
		*counter(fn, id) = base + (id + 1) * step;
}

void counters_reset(struct xsc_model *fn)
{
	enum counter end = fn->set->reset_clears == CLEARS_ALL && !is_vf(fn) ? COUNTERS :
			   fn->set->reset_clears ? FIRST_PORT_COUNTER : 0;

	for (enum counter id = 0; id < end; id++)
		*counter(fn, id) = 0;
}
