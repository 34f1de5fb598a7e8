# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# The long forms of the UD tests.
# timeout: 1800

# shellcheck source=tests/system/applications.sh
. "${here:?}/applications.sh"

test_perftest_options() {
	local options

	for options in -a -b '-q 4' -e -R --use_old_post_send '-l 5'; do
		# shellcheck disable=SC2086
		perftest ib_send_bw -c UD $options
	done
	perftest ib_send_lat -c UD -a
}

test_stuck_queue_is_restarted() {
	defer xsc-model xscale_0 set mad_stall=off
	datagram_stalls stuck_queue_is_restarted
	expect_match "$(devlink health diagnose pci/0000:01:00.0 reporter qp1)" 'cannot send a frame'
	rping_between in_peer env 192.0.2.2
}

test_mtu_follows_the_interface() {
	defer ip link set xsc0 mtu 9000
	ip link set xsc0 mtu 1500
	datagram_errors length_and_address_handle_are_checked
}

test_one_address_on_two_vlans() {
	in_peer ip address add 203.0.113.2/32 dev xsc1
	defer in_peer ip address delete 203.0.113.2/32 dev xsc1
	wait_for grep -qs ffff:cb00:7102 /sys/class/infiniband/xscale_1/ports/1/gids/?
	add_vlan env xsc0 1
	add_vlan in_peer xsc1 2
	ADDRESS_A=203.0.113.1 ADDRESS_B=203.0.113.2 datagrams small_sizes
}
