# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# RoCE on the interfaces above the port's own, and what happens when an address goes.

# shellcheck source=tests/system/helpers/containers.sh
. "${here:?}/helpers/containers.sh"
# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"

test_macvlan() {
	add_pod 1
	add_pod 101
	record 0
	pods_talk 1 101
	expect_source 0 "$(mac_of 1)"
	card_has 0 'promiscuous off'

	delete_pod 1
	wait_for card_lacks 0 "unicast $(mac_of 1)"
}

soak_macvlan_on_a_vlan() {
	add_parent_vlan 7
	add_pod 1 .7
	add_pod 101 .7
	record 0
	rping_between in_pod1 in_pod101 2001:db8:18::1
	expect_source 0 "$(mac_of 1)" 0007

	# The request has priority 3, and the reply is made from its completion.
	record 1
	between 1 101 198.18.0. datagrams grh_leads_back_to_the_sender
	expect_source 1 "$(mac_of 101)" 6007
	card_has 0 'promiscuous off'
}

soak_two_pods_of_one_card() {
	model_set xscale_0 strict_loopback=on
	model_set xscale_0 mad_loopback=off
	add_pod 1
	add_pod 2
	record 0
	pods_talk 1 2
	expect_eq "$(recorded 0 1-)" '' 'what went on the wire'
}

soak_vlan_0_with_its_own_mac_address() {
	add_pod 1 '' vlan id 0
	add_pod 101 '' vlan id 0
	record 0
	rping_between in_pod101 in_pod1 198.18.0.101
	expect_source 0 "$(mac_of 1)" 0000
}

soak_card_runs_out_of_addresses() {
	model_set xscale_0 unicast_limit=1
	add_pod 1
	add_pod 2
	add_pod 3
	add_pod 101
	wait_for card_has 0 'promiscuous on'
	in_pod3 ping -qc 1 198.18.0.101
	expect_eq "$(dmesg | grep -c 'xsc0: the card has no room for')" 1 'the number of warnings'

	delete_pod 3
	delete_pod 1
	wait_for card_has 0 'promiscuous off'
	rping_between in_pod2 in_pod101 198.18.0.2
}

soak_pods_outlast_a_reset() {
	add_pod 1
	add_pod 2
	add_pod 101
	echo 1 >"$function/reset"
	expect_traffic
	pods_talk 1 101
	pods_talk 1 2
	card_has 0 'promiscuous off'
}

test_qps_fail_when_their_address_goes() {
	lost_address
}
