/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef MODEL_COUNTERS_H
#define MODEL_COUNTERS_H

#define PRIORITIES 8

/* Each list gives a counter's constant, its name, and how many there are of it. */
#define FUNCTION_COUNTERS(X) \
	X(FN_TX_PKTS, rdma_tx_pkts_func, 1) \
	X(FN_TX_PAYLOAD, rdma_tx_payload_bytes, 1) \
	X(FN_RX_PKTS, rdma_rx_pkts_func, 1) \
	X(FN_RX_PAYLOAD, rdma_rx_payload_bytes, 1) \
	X(OUT_OF_SEQUENCE, out_of_sequence, 1) \
	X(PACKET_SEQ_ERR, packet_seq_err, 1) \
	X(OUT_OF_BUFFER, out_of_buffer, 1) \
	X(RNR_NAK_RETRY_ERR, rnr_nak_retry_err, 1) \
	X(LOCAL_ACK_TIMEOUT_ERR, local_ack_timeout_err, 1) \
	X(RX_READ_REQUESTS, rx_read_requests, 1) \
	X(RX_WRITE_REQUESTS, rx_write_requests, 1) \
	X(DUPLICATE_REQUESTS, duplicate_requests, 1) \
	X(FN_TX_BYTES, rdma_tx_bytes_func, 1) \
	X(FN_RX_BYTES, rdma_rx_bytes_func, 1)

#define PORT_COUNTERS(X) \
	X(RDMA_TX_PKTS, rdma_tx_pkts, 1) \
	X(RDMA_TX_BYTES, rdma_tx_bytes, 1) \
	X(RDMA_RX_PKTS, rdma_rx_pkts, 1) \
	X(RDMA_RX_BYTES, rdma_rx_bytes, 1) \
	X(NP_CNP_SENT, np_cnp_sent, 1) \
	X(RP_CNP_HANDLED, rp_cnp_handled, 1) \
	X(NP_ECN_MARKED, np_ecn_marked_roce_packets, 1) \
	X(RP_CNP_IGNORED, rp_cnp_ignored, 1) \
	X(READ_RSP_OUT_OF_SEQ, read_rsp_out_of_seq, 1) \
	X(IMPLIED_NAK_SEQ_ERR, implied_nak_seq_err, 1) \
	X(OUT_OF_SEQUENCE_SR, out_of_sequence_sr, 1) \
	X(PACKET_SEQ_ERR_SR, packet_seq_err_sr, 1) \
	X(NDP_RX_PKTS, rdma_ndp_rx_pkts, 1) \
	X(NDP_RX_TRIMMED, rdma_ndp_rx_trimmed_pkts, 1) \
	X(NDP_TRIMMED_SR, rdma_ndp_trimmed_pkts_sr, 1) \
	X(PORT_BAD_ICRC, rx_icrc_encapsulated, 1) \
	X(RTT_REQ_SENT, roce_rtt_req_sent, 1) \
	X(RTT_REQ_RCVD, roce_rtt_req_rcvd, 1) \
	X(RTT_RSP_SENT, roce_rtt_rsp_sent, 1) \
	X(RTT_RSP_RCVD, roce_rtt_rsp_rcvd, 1) \
	X(VE_RTT_REQ_SENT, veroce_rtt_req_sent, 1) \
	X(VE_RTT_REQ_RCVD, veroce_rtt_req_rcvd, 1) \
	X(VE_RTT_RSP_SENT, veroce_rtt_rsp_sent, 1) \
	X(VE_RTT_RSP_RCVD, veroce_rtt_rsp_rcvd, 1) \
	X(TX_PAUSE, tx_pause, 1) \
	X(RX_PAUSE, rx_pause, 1) \
	X(RX_FCS_ERRORS, rx_fcs_errors, 1) \
	X(RX_DISCARDS, rx_discards, 1) \
	X(TX_MULTICAST, tx_multicast_phy, 1) \
	X(TX_BROADCAST, tx_broadcast_phy, 1) \
	X(RX_MULTICAST, rx_multicast_phy, 1) \
	X(RX_BROADCAST, rx_broadcast_phy, 1) \
	X(ETH_OUT_OF_BUFFER, eth_out_of_buffer, 1) \
	X(TX_UNICAST, tx_unicast_phy, 1) \
	X(RX_UNICAST, rx_unicast_phy, 1) \
	X(LINK_UP_COUNT, link_up_cnt, 1) \
	X(LINK_DOWN_COUNT, link_down_cnt, 1) \
	X(CC_CNP_HANDLED, cnp_handled, 1) \
	X(CC_ALPHA_RECOVERY, alpha_recovery, 1) \
	X(CC_RESET_TIMEOUT, reset_timeout, 1) \
	X(CC_RESET_BYTECOUNT, reset_bytecount, 1) \
	X(STORMS, tx_pause_storm_triggered, 1) \
	X(STORM_WARNINGS, tx_pause_storm_warn, 1) \
	X(PRIO_TX_BYTES, tx_bytes_prio, PRIORITIES) \
	X(PRIO_RX_BYTES, rx_bytes_prio, PRIORITIES) \
	X(PRIO_TX_PKTS, tx_pkts_prio, PRIORITIES) \
	X(PRIO_RX_PKTS, rx_pkts_prio, PRIORITIES) \
	X(PRIO_TX_PAUSE, tx_pause_prio, PRIORITIES) \
	X(PRIO_TX_PAUSE_US, tx_pause_duration_prio, PRIORITIES) \
	X(PRIO_RX_PAUSE, rx_pause_prio, PRIORITIES) \
	X(PRIO_RX_PAUSE_US, rx_pause_duration_prio, PRIORITIES) \
	X(PRIO_RX_DISCARDS, rx_discards_prio, PRIORITIES)

#define CARD_COUNTERS(X) \
	X(LOOPBACK_PKTS, rdma_loopback_pkts, 1) \
	X(LOOPBACK_BYTES, rdma_loopback_bytes, 1) \
	X(CARD_BAD_ICRC, global_rx_icrc_encapsulated, 1) \
	X(REQ_CQE_ERROR, req_cqe_error, 1) \
	X(RESP_CQE_ERROR, resp_cqe_error, 1) \
	X(CQE_MSG_CODE_ERROR, cqe_msg_code_error, 1)

#define COUNTER_CONSTANT(id, name, n) id, id##_LAST = (id) + (n) - 1,

enum counter {
	FUNCTION_COUNTERS(COUNTER_CONSTANT)
	PORT_COUNTERS(COUNTER_CONSTANT)
	CARD_COUNTERS(COUNTER_CONSTANT)
	COUNTERS,
	FIRST_PORT_COUNTER = RDMA_TX_PKTS,
	FIRST_CARD_COUNTER = LOOPBACK_PKTS,
};

#endif
