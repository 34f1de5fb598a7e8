# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# A little of everything that depends on the card's kind and settings, for the matrix to repeat.

# shellcheck source=tests/system/applications.sh
. "${here:?}/applications.sh"

test_data_path() {
	transfer -o mixed -n 100 -s 16K
	as_user requests empty_sges_in_every_position empty_requests_inside_a_chain
	batches mixed_requests_reuse_slots
	wide every_count_of_sges bad_last_sge_sends_no_piece remote_error_in_a_piece_completes_once
	as_user datagrams largest_sizes
}

test_failures() {
	errors each_failure_has_its_status error_in_mid_traffic_completes_each_request_once
	as_user completions flushes_wake_their_own_cq remote_fault_wakes_a_sleeping_responder
	srq failure_in_mid_traffic_loses_nothing
}

test_connections() {
	rping_between in_peer env 192.0.2.2
	rping_between env env 2001:db8::1
}
