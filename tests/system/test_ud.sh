# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# UD QPs, with our programs and with other people's.

# shellcheck source=tests/system/applications.sh
. "${here:?}/applications.sh"

# What as_user does, in a form that in_peer can run.
unprivileged=(setpriv --reuid=user --regid=user --clear-groups)

test_datagrams() {
	datagrams
	as_user datagrams random_shapes each_arming_gives_one_event cq_is_shared_with_rc
}

test_ipv6_and_local_delivery() {
	local cases=(small_sizes largest_sizes grh_leads_back_to_the_sender) sent

	ADDRESS_A=2001:db8::1 ADDRESS_B=2001:db8::2 datagrams "${cases[@]}"
	sent=$(counter xscale_0 rdma_tx_pkts_func)
	DEVICE_B=xscale_0 as_user datagrams "${cases[@]}"
	expect_eq "$(counter xscale_0 rdma_tx_pkts_func)" "$sent" 'what the card has sent'
}

test_errors() {
	datagram_errors dma_buf_cannot_be_copied
	as_user datagram_errors what_is_not_supported_is_refused bad_requests_are_not_posted \
		keys_are_checked region_may_go_while_a_receive_waits error_state_flushes_and_wakes \
		length_and_address_handle_are_checked sends_wait_for_rts \
		drops_are_counted_and_cost_no_receive garbage_in_the_rings_harms_nobody
}

test_only_the_ports_addresses_are_served() {
	ip neighbour replace 192.0.2.3 dev xsc0 \
		lladdr "$(in_peer ip -j link show xsc1 | jq -r '.[0].address')"
	defer ip neighbour delete 192.0.2.3 dev xsc0
	datagram_errors datagram_for_another_address_is_dropped
}

test_stalled_card() {
	defer xsc-model xscale_0 set mad_stall=off
	datagram_stalls waiting_qps_hold_up_nobody
}

# Without its interrupts the driver looks at the ring only now and then, as on a swamped host.
soak_flood_spares_mads_or_is_counted() {
	model_set xscale_0 lose_interrupts=1000000
	python3 "$here/helpers/qp1_flood.py" \
		"$(in_peer ip -j link show xsc1 | jq -r '.[0].address')" "$(</sys/class/net/xsc0/address)"
}

soak_ud_pingpong() {
	pingpong ibv_ud_pingpong -c -s 4096
	pingpong "${unprivileged[@]}" ibv_ud_pingpong -c -e
}

test_udaddy() {
	serve in_peer udaddy -b 192.0.2.2 -c 2
	wait_for cm_listening in_peer
	expect_match "$(as_user udaddy -s 192.0.2.2 -c 2)" 'data transfers complete'
	served
}

soak_perftest() {
	perftest ib_send_bw -c UD
	perftest ib_send_lat -c UD
}
