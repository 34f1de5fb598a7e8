/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Every counter, once. Whoever includes this file first defines
 *
 *	XSC_COUNTER(name, query, pf_offset, vf_offset, valid, shown)
 *
 * The offsets are bytes into the query's reply; 0 means that a function of
 * that kind lacks the counter. "valid" names the chips that have it, with V1
 * if it needs a reply of version 1 or later. "shown" names its lists (see
 * enum xsc_counter_list). The names are ABI.
 */

/* RoCE traffic, of the port and of the function */
XSC_COUNTER(rdma_tx_pkts, RDMA, 16, 0, ALL, DEVICE | RAW)
XSC_COUNTER(rdma_tx_bytes, RDMA, 24, 0, ALL, DEVICE | RAW)
XSC_COUNTER(rdma_rx_pkts, RDMA, 32, 0, ALL, DEVICE | RAW)
XSC_COUNTER(rdma_rx_bytes, RDMA, 40, 0, ALL, DEVICE | RAW)
XSC_COUNTER(np_cnp_sent, RDMA, 48, 0, ALL, DEVICE | RAW)
XSC_COUNTER(rp_cnp_handled, RDMA, 56, 0, ALL, DEVICE | RAW)
XSC_COUNTER(np_ecn_marked_roce_packets, RDMA, 64, 0, ALL, DEVICE | RAW)
XSC_COUNTER(rp_cnp_ignored, RDMA, 72, 0, ALL, DEVICE | RAW)
XSC_COUNTER(read_rsp_out_of_seq, RDMA, 80, 0, ANDES, DEVICE | RAW)
XSC_COUNTER(implied_nak_seq_err, RDMA, 88, 0, ANDES, DEVICE | RAW)
XSC_COUNTER(out_of_sequence, RDMA, 96, 48, ALL, DEVICE | RAW)
XSC_COUNTER(packet_seq_err, RDMA, 104, 56, ALL, DEVICE | RAW)
XSC_COUNTER(out_of_buffer, RDMA, 112, 64, ALL, DEVICE | RAW)
XSC_COUNTER(rnr_nak_retry_err, RDMA, 120, 72, ALL, DEVICE | RAW)
XSC_COUNTER(local_ack_timeout_err, RDMA, 128, 80, ALL, DEVICE | RAW)
XSC_COUNTER(rx_read_requests, RDMA, 136, 88, ALL, DEVICE | RAW)
XSC_COUNTER(rx_write_requests, RDMA, 144, 96, ALL, DEVICE | RAW)
XSC_COUNTER(duplicate_requests, RDMA, 152, 104, ALL, DEVICE | RAW)
XSC_COUNTER(rdma_tx_pkts_func, RDMA, 160, 16, ALL, DEVICE | RAW)
XSC_COUNTER(rdma_tx_payload_bytes, RDMA, 168, 24, ALL, DEVICE | RAW)
XSC_COUNTER(rdma_rx_pkts_func, RDMA, 176, 32, ALL, DEVICE | RAW)
XSC_COUNTER(rdma_rx_payload_bytes, RDMA, 184, 40, ALL, DEVICE | RAW)
XSC_COUNTER(rdma_loopback_pkts, RDMA, 192, 0, ALL, RAW)
XSC_COUNTER(rdma_loopback_bytes, RDMA, 200, 0, ALL, RAW)
XSC_COUNTER(out_of_sequence_sr, RDMA, 208, 0, DIAMOND, DEVICE | RAW)
XSC_COUNTER(packet_seq_err_sr, RDMA, 216, 0, DIAMOND, DEVICE | RAW)
XSC_COUNTER(rdma_ndp_rx_pkts, RDMA, 224, 0, DIAMOND, DEVICE | RAW)
XSC_COUNTER(rdma_ndp_rx_trimmed_pkts, RDMA, 232, 0, DIAMOND, DEVICE | RAW)
XSC_COUNTER(rdma_ndp_trimmed_pkts_sr, RDMA, 240, 0, DIAMOND, DEVICE | RAW)
XSC_COUNTER(rx_icrc_encapsulated, RDMA, 248, 0, DIAMOND, DEVICE | RAW)
XSC_COUNTER(roce_rtt_req_sent, RDMA, 256, 0, DIAMOND | V1, DEVICE | RAW)
XSC_COUNTER(roce_rtt_req_rcvd, RDMA, 264, 0, DIAMOND | V1, DEVICE | RAW)
XSC_COUNTER(roce_rtt_rsp_sent, RDMA, 272, 0, DIAMOND | V1, DEVICE | RAW)
XSC_COUNTER(roce_rtt_rsp_rcvd, RDMA, 280, 0, DIAMOND | V1, DEVICE | RAW)
XSC_COUNTER(veroce_rtt_req_sent, RDMA, 288, 0, DIAMOND | V1, DEVICE | RAW)
XSC_COUNTER(veroce_rtt_req_rcvd, RDMA, 296, 0, DIAMOND | V1, DEVICE | RAW)
XSC_COUNTER(veroce_rtt_rsp_sent, RDMA, 304, 0, DIAMOND | V1, DEVICE | RAW)
XSC_COUNTER(veroce_rtt_rsp_rcvd, RDMA, 312, 0, DIAMOND | V1, DEVICE | RAW)

/* The spelling that monitoring software knows */
XSC_COUNTER(duplicate_request, RDMA, 152, 104, ALL, PORT)

/* The whole card */
XSC_COUNTER(global_rdma_loopback_pkts, GLOBAL, 8, 0, ALL, DEVICE | RAW_GLOBAL)
XSC_COUNTER(global_rdma_loopback_bytes, GLOBAL, 16, 0, ALL, DEVICE | RAW_GLOBAL)
XSC_COUNTER(global_rx_icrc_encapsulated, GLOBAL, 24, 0, ALL, DEVICE | RAW_GLOBAL)
XSC_COUNTER(global_req_cqe_error, GLOBAL, 32, 0, ALL, DEVICE | RAW_GLOBAL)
XSC_COUNTER(global_resp_cqe_error, GLOBAL, 40, 0, ALL, DEVICE | RAW_GLOBAL)
XSC_COUNTER(global_cqe_msg_code_error, GLOBAL, 48, 0, ALL, DEVICE | RAW_GLOBAL)

/* Congestion-control events */
XSC_COUNTER(cnp_handled, CONGESTION, 8, 0, ALL, OPTIONAL)
XSC_COUNTER(alpha_recovery, CONGESTION, 12, 0, ALL, OPTIONAL)
XSC_COUNTER(reset_timeout, CONGESTION, 16, 0, ALL, OPTIONAL)
XSC_COUNTER(reset_bytecount, CONGESTION, 20, 0, ALL, OPTIONAL)
XSC_COUNTER(fastcc_cnp_evt_delivered, CONGESTION, 24, 0, DIAMOND | V1, OPTIONAL)
XSC_COUNTER(fastcc_rtt_rsp_evt_delivered, CONGESTION, 28, 0, DIAMOND | V1, OPTIONAL)
XSC_COUNTER(fastcc_ooo_evt_delivered, CONGESTION, 32, 0, DIAMOND | V1, OPTIONAL)
XSC_COUNTER(fastcc_rto_evt_delivered, CONGESTION, 36, 0, DIAMOND | V1, OPTIONAL)
XSC_COUNTER(fastcc_tx_evt_delivered, CONGESTION, 40, 0, DIAMOND | V1, OPTIONAL)
XSC_COUNTER(fastcc_create_evt_delivered, CONGESTION, 44, 0, DIAMOND | V1, OPTIONAL)
XSC_COUNTER(fastcc_rtt_req_evt_delivered, CONGESTION, 48, 0, DIAMOND | V1, OPTIONAL)
XSC_COUNTER(fastcc_cnp_evt_drop, CONGESTION, 52, 0, DIAMOND | V1, OPTIONAL)
XSC_COUNTER(fastcc_rtt_rsp_evt_drop, CONGESTION, 56, 0, DIAMOND | V1, OPTIONAL)
XSC_COUNTER(fastcc_ooo_evt_drop, CONGESTION, 60, 0, DIAMOND | V1, OPTIONAL)
XSC_COUNTER(fastcc_rto_evt_drop, CONGESTION, 64, 0, DIAMOND | V1, OPTIONAL)
XSC_COUNTER(fastcc_tx_evt_drop, CONGESTION, 68, 0, DIAMOND | V1, OPTIONAL)
XSC_COUNTER(fastcc_create_evt_drop, CONGESTION, 72, 0, DIAMOND | V1, OPTIONAL)
XSC_COUNTER(fastcc_update_win_cnt, CONGESTION, 76, 0, DIAMOND | V1, OPTIONAL)
XSC_COUNTER(fastcc_update_rate_cnt, CONGESTION, 80, 0, DIAMOND | V1, OPTIONAL)

/* The Ethernet port */
XSC_COUNTER(tx_roce_packets, ETH, 16, 16, ALL, ETHTOOL)
XSC_COUNTER(tx_roce_bytes, ETH, 24, 24, ALL, ETHTOOL)
XSC_COUNTER(rx_roce_packets, ETH, 32, 32, ALL, ETHTOOL)
XSC_COUNTER(rx_roce_bytes, ETH, 40, 40, ALL, ETHTOOL)
XSC_COUNTER(tx_pause, ETH, 48, 0, ALL, ETHTOOL)
XSC_COUNTER(rx_pause, ETH, 56, 0, ALL, ETHTOOL)
XSC_COUNTER(rx_fcs_errors, ETH, 64, 0, ALL, ETHTOOL)
XSC_COUNTER(rx_discards, ETH, 72, 0, ALL, ETHTOOL)
XSC_COUNTER(tx_multicast_phy, ETH, 80, 0, ALL, ETHTOOL)
XSC_COUNTER(tx_broadcast_phy, ETH, 88, 0, ALL, ETHTOOL)
XSC_COUNTER(rx_multicast_phy, ETH, 96, 0, ALL, ETHTOOL)
XSC_COUNTER(rx_broadcast_phy, ETH, 104, 0, ALL, ETHTOOL)
XSC_COUNTER(rx_out_of_buffer, ETH, 128, 0, ALL | V1, ETHTOOL)
XSC_COUNTER(tx_unicast_phy, UNICAST, 16, 0, ALL, ETHTOOL)
XSC_COUNTER(rx_unicast_phy, UNICAST, 24, 0, ALL, ETHTOOL)
XSC_COUNTER(link_up_cnt, FLAPS, 8, 0, ALL, ETHTOOL)
XSC_COUNTER(link_down_cnt, FLAPS, 16, 0, ALL, ETHTOOL)
XSC_COUNTER(tx_pause_storm_triggered, STORMS, 8, 0, ALL, ETHTOOL)
XSC_COUNTER(tx_pause_storm_warn, STORM_WARNINGS, 8, 0, ALL, ETHTOOL)

#define XSC_PRIORITY_COUNTERS(p) \
XSC_COUNTER(tx_prio##p##_bytes, PRIORITY, 8 + 32 * (p), 0, ALL, ETHTOOL) \
XSC_COUNTER(rx_prio##p##_bytes, PRIORITY, 16 + 32 * (p), 0, ALL, ETHTOOL) \
XSC_COUNTER(tx_prio##p##_packets, PRIORITY, 24 + 32 * (p), 0, ALL, ETHTOOL) \
XSC_COUNTER(rx_prio##p##_packets, PRIORITY, 32 + 32 * (p), 0, ALL, ETHTOOL) \
XSC_COUNTER(tx_prio##p##_pause, PFC, 8 + 32 * (p), 0, ANDES, ETHTOOL) \
XSC_COUNTER(tx_prio##p##_pause_duration, PFC, 16 + 32 * (p), 0, ALL, ETHTOOL) \
XSC_COUNTER(rx_prio##p##_pause, PFC, 24 + 32 * (p), 0, ANDES, ETHTOOL) \
XSC_COUNTER(rx_prio##p##_pause_duration, PFC, 32 + 32 * (p), 0, ALL, ETHTOOL) \
XSC_COUNTER(rx_prio##p##_discards, DISCARDS, 8 + 8 * (p), 0, ALL, ETHTOOL)

XSC_PRIORITY_COUNTERS(0)
XSC_PRIORITY_COUNTERS(1)
XSC_PRIORITY_COUNTERS(2)
XSC_PRIORITY_COUNTERS(3)
XSC_PRIORITY_COUNTERS(4)
XSC_PRIORITY_COUNTERS(5)
XSC_PRIORITY_COUNTERS(6)
XSC_PRIORITY_COUNTERS(7)

/* Kept by the driver */
XSC_COUNTER(stats_query_errors, NONE, 0, 0, ALL, PORT | ETHTOOL)

#undef XSC_PRIORITY_COUNTERS
#undef XSC_COUNTER
