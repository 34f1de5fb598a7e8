# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# More kinds of container, and what may happen to them.
# timeout: 1800

# shellcheck source=tests/system/helpers/containers.sh
. "${here:?}/helpers/containers.sh"
# shellcheck source=tests/system/middleware.sh
. "$here/middleware.sh"
# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"

test_macvlan() {
	three_pods_talk
}

test_macvlan_on_a_vlan() {
	add_parent_vlan 7
	three_pods_talk .7
}

test_vlan_with_its_own_mac_address() {
	add_pod 1 '' vlan id 9
	add_pod 101 '' vlan id 9
	record 0
	rping_between in_pod1 in_pod101 198.18.0.1
	expect_source 0 "$(mac_of 1)" 0009
	pods_talk 1 101 2001:db8:18::
}

# As through a switch that strips priority tags. The stack's own ARP would not get through.
test_vlan_0_and_untagged_meet() {
	add_pod 1 '' vlan id 0
	add_pod 101
	in_pod1 ip neighbour add 198.18.0.101 lladdr "$(mac_of 101)" dev net1
	in_pod101 ip neighbour add 198.18.0.1 lladdr "$(mac_of 1)" dev net1
	pods_talk 1 101
	pods_talk 101 1
}

test_pod_changes_its_mac_address() {
	add_pod 1
	add_pod 101
	in_pod1 ip link set net1 address "$(mac_of 55)"
	wait_for card_has 0 "unicast $(mac_of 55)"
	card_lacks 0 "unicast $(mac_of 1)"
	record 0
	pods_talk 1 101
	expect_source 0 "$(mac_of 55)"
}

test_pods_outlast_a_new_port_address_and_a_restart() {
	restore_address_later
	restart_later
	add_parent_vlan 7
	add_pod 1 .7
	add_pod 101 .7
	ip link set xsc0 address "$(mac_of 55)"
	pods_talk 1 101

	ip link set xsc0 down
	card_lacks 0 'unicast .*'
	ip link set xsc0 up
	wait_for in_pod1 ping -qc 1 -W 1 198.18.0.101
	pods_talk 1 101
}

test_pods_come_and_go_while_the_card_is_down() {
	local recoveries

	add_parent_vlan 7
	add_pod 1 .7
	add_pod 2 '' vlan id 9
	add_pod 101 .7
	recoveries=$(health recover)
	hold_recovery
	provoke_failure
	wait_for prints error health state
	delete_pod 2
	in_pod1 ip link set net1 address "$(mac_of 55)"
	devlink health recover "$card" reporter fw
	expect_recovery "$recoveries"

	expect_eq "$(xsc-model xscale_0 get filters | grep -E '^(unicast|vlan)' | sort | xargs)" \
		"unicast $(mac_of 55) vlan 7" 'the filters'
	pods_talk 1 101
}

test_pod_is_deleted_under_traffic() {
	local client

	add_pod 1
	add_pod 2
	add_pod 101
	record 0
	background between 1 101 198.18.0. transfer -n 1G 2>transfer.log
	client=$!
	wait_for prints "$(mac_of 1 | tr -d :)" recorded 0 13-24
	delete_pod 1
	expect_failure wait $client
	expect_match "$(<transfer.log)" '[Ff]lush'
	pods_talk 2 101
}

# The copier of QP1 has to take a pod's address then, and another's when that goes.
test_host_without_an_address() {
	restart_later
	ip address flush dev xsc0 scope global
	add_pod 1
	add_pod 2
	add_pod 101
	pods_talk 2 101
	delete_pod 1
	pods_talk 2 101
}

test_firmware_without_extra_addresses() {
	model_set xscale_0 unsupported=0x837
	add_pod 1
	add_pod 101
	wait_for in_pod1 ping -qc 1 -W 1 198.18.0.101
	expect_match "$(dmesg)" "firmware cannot add the address $(mac_of 1)"
	delete_pod 1
	wait_for card_has 0 'promiscuous off'
}

test_refused_addition_and_removal_are_repeated() {
	xsc-model xscale_0 set fault=fail:opcode=0x837:count=2
	add_pod 1
	wait_for card_has 0 "unicast $(mac_of 1)"
	wait_for card_has 0 'promiscuous off'

	xsc-model xscale_0 set fault=fail:opcode=0x837
	delete_pod 1
	wait_for card_lacks 0 'unicast .*'
	expect_eq "$(xsc-model xscale_0 get faults)" 1 'the refusals'
}

test_promiscuity_cures_a_card_that_ties_addresses_to_vlans() {
	model_set xscale_0 unicast_vlans=off
	add_parent_vlan 7
	add_pod 1 .7
	add_pod 101 .7
	defer ip link set xsc0 promisc off
	ip link set xsc0 promisc on
	pods_talk 1 101
}

# UCX reads a completion's sl, which on a VLAN has more bits set.
test_ucx_takes_datagrams_on_a_vlan() {
	restart_later
	defer on_both ip link delete NETDEV.7
	on_both ip address flush dev NETDEV scope global
	on_both ip link add link NETDEV name NETDEV.7 up type vlan id 7
	ip address add 192.0.2.1/24 dev xsc0.7
	in_peer ip address add 192.0.2.2/24 dev xsc1.7
	record 0
	UCX_TLS=ud_verbs ucx tag_lat 64 20
	expect_eq "$(recorded 0 25-28)" 8100 'the EtherType'
}
