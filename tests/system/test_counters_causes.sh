# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Each RDMA counter that all chips have, raised by its real cause. A sends and B receives.

# shellcheck source=tests/system/helpers/counters.sh
. "${here:?}/helpers/counters.sh"

# Ethernet, IPv4, UDP, BTH and ICRC; then the extra headers of a WRITE and of an ACK
headers=58 reth=16 aeth=4

is_andes() {
	[[ $(<$sysfs/xscale_0/hca_type) != 102? ]]
}

# The diamond chips count bad ICRCs twice over, and only andes has the two READ counters.
on_andes() {
	if is_andes; then echo "$1"; fi
}

on_diamond() {
	is_andes || echo "$1"
}

test_port_packets_and_bytes() {
	local sent=$((7 * (headers + reth + 1000))) acked=$((7 * (headers + aeth)))

	ignored='_func$|payload' expect_rises B.rx_write_requests=7 \
		A.rdma_tx_pkts=7 B.rdma_rx_pkts=7 A.rdma_tx_bytes=$sent B.rdma_rx_bytes=$sent \
		B.rdma_tx_pkts=7 A.rdma_rx_pkts=7 B.rdma_tx_bytes=$acked A.rdma_rx_bytes=$acked \
		-- transfer -n 7 -s 1000 -d 1
}

test_function_packets_and_payload() {
	ignored='^..rdma_.x_(pkts|bytes)$' expect_rises \
		A.rdma_tx_pkts_func=5 B.rdma_rx_pkts_func=5 B.rdma_tx_pkts_func=5 A.rdma_rx_pkts_func=5 \
		A.rdma_tx_payload_bytes=4995 B.rdma_rx_payload_bytes=4995 \
		-- transfer -o send -n 5 -s 999 -d 1
}

test_rx_write_requests() {
	expect_rises B.rx_write_requests=1000 \
		A.rdma_tx_payload_bytes=9000000 B.rdma_rx_payload_bytes=9000000 \
		-- transfer -o write -n 1000 -s 9000
}

test_rx_read_requests() {
	expect_rises B.rx_read_requests=1000 \
		B.rdma_tx_payload_bytes=9000000 A.rdma_rx_payload_bytes=9000000 \
		-- transfer -o read -n 1000 -s 9000
}

test_loopback() {
	ignored='_func$|payload' expect_rises A.rx_write_requests=3 A.global_rdma_loopback_pkts=6 \
		A.global_rdma_loopback_bytes=$((3 * (2 * headers + reth + aeth + 100))) \
		-- env DEVICE_B=xscale_0 transfer -n 3 -s 100 -d 1
}

test_ecn_marks_and_cnps() {
	expect_rises B.np_ecn_marked_roce_packets=3 B.np_cnp_sent=3 A.rp_cnp_handled=3 \
		-- with_fault xscale_0 tx_fault=ecn:kind=request:count=3 transfer -o send -n 9
}

test_marks_without_cnps() {
	model_set xscale_1 notification_point=off
	expect_rises B.np_ecn_marked_roce_packets=2 \
		-- with_fault xscale_0 tx_fault=ecn:kind=request:count=2 transfer -o send -n 9
}

test_cnp_lost_on_its_way() {
	with_fault xscale_1 tx_fault=drop:kind=cnp \
		expect_rises B.np_ecn_marked_roce_packets=2 B.np_cnp_sent=2 A.rp_cnp_handled=1 \
		-- with_fault xscale_0 tx_fault=ecn:kind=request:count=2 transfer -o send -n 9
}

test_rp_cnp_ignored() {
	model_set xscale_0 reaction_point=off
	expect_rises B.np_ecn_marked_roce_packets=4 B.np_cnp_sent=4 A.rp_cnp_ignored=4 \
		-- with_fault xscale_0 tx_fault=ecn:kind=request:count=4 transfer -o send -n 9
}

test_out_of_sequence_and_packet_seq_err() {
	expect_rises B.out_of_sequence=1 A.packet_seq_err=1 B.rx_write_requests=1 \
		-- with_fault xscale_0 tx_fault=drop:kind=write:nth=2 transfer -s 16K
}

test_local_ack_timeout_err() {
	expect_rises A.local_ack_timeout_err=2 \
		-- with_fault xscale_0 tx_fault=drop:kind=send:count=2 transfer -o send -s 8
}

test_duplicate_requests() {
	expect_rises B.duplicate_requests=3 B.duplicate_request=3 \
		-- with_fault xscale_0 tx_fault=duplicate:kind=request:count=3 transfer -o send -n 9
}

test_read_rsp_out_of_seq() {
	# shellcheck disable=SC2046
	expect_rises $(on_andes A.read_rsp_out_of_seq=1) \
		B.rx_read_requests=1 B.duplicate_requests=1 B.duplicate_request=1 \
		-- with_fault xscale_1 tx_fault=drop:kind=read_response transfer -o read -s 8K
}

test_implied_nak_seq_err() {
	# shellcheck disable=SC2046
	expect_rises $(on_andes A.implied_nak_seq_err=1) B.rx_read_requests=1 \
		B.rx_write_requests=1 B.duplicate_requests=2 B.duplicate_request=2 \
		-- with_fault xscale_1 tx_fault=drop:kind=read_response provoke read_then_write
}

test_out_of_buffer_and_rnr_nak_retry_err() {
	expect_rises B.out_of_buffer=3 A.rnr_nak_retry_err=3 A.global_req_cqe_error=1 \
		-- provoke three_sends_without_a_receive
}

test_rx_icrc_encapsulated() {
	# shellcheck disable=SC2046
	expect_rises B.global_rx_icrc_encapsulated=1 $(on_diamond B.rx_icrc_encapsulated=1) \
		A.local_ack_timeout_err=1 \
		-- with_fault xscale_0 tx_fault=corrupt:kind=request transfer -o send -s 8
}

test_req_cqe_error() {
	expect_rises A.global_req_cqe_error=1 -- provoke send_with_a_bad_key
}

test_resp_cqe_error() {
	expect_rises B.global_resp_cqe_error=1 A.global_req_cqe_error=1 \
		-- provoke send_longer_than_its_receive
}

test_cqe_msg_code_error() {
	expect_rises A.global_cqe_msg_code_error=1 A.global_req_cqe_error=1 \
		-- provoke overwritten_opcode
}

test_congestion_events_by_time() {
	local reader=netlink_counters

	enable_optional xscale_0 cnp_handled,alpha_recovery,reset_timeout,reset_bytecount
	model_set xscale_0 cc_rounds=3
	expect_rises B.np_ecn_marked_roce_packets=1 B.np_cnp_sent=1 A.rp_cnp_handled=1 \
		A.cnp_handled=1 A.alpha_recovery=3 A.reset_timeout=3 \
		-- with_fault xscale_0 tx_fault=ecn:kind=request transfer -o send
}

test_congestion_events_by_bytes() {
	local reader=netlink_counters

	enable_optional xscale_0 reset_timeout,reset_bytecount
	model_set xscale_0 cc_rounds=2
	model_set xscale_0 cc_bytes=8192
	model_set xscale_0 cc_period_us=60000000
	expect_rises B.np_ecn_marked_roce_packets=1 B.np_cnp_sent=1 A.rp_cnp_handled=1 \
		A.reset_bytecount=2 \
		-- with_fault xscale_0 tx_fault=ecn:kind=request transfer -o send -s 64K
}
