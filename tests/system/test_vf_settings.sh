# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# What a PF sets for a VF, seen in its Ethernet and its RoCE frames.

# shellcheck source=tests/system/helpers/sriov.sh
. "${here:?}/helpers/sriov.sh"

vf_field() {
	link_field env xsc0 ".vfinfo_list[0].$1"
}

# sent_frames: in hexadecimal, the first that the VF sends for a ping and for a WRITE
sent_frames() {
	xsc-model xsc0 set capture=any
	in_vf0 ping -qc 1 -W 5 "$ADDRESS_B" >&2
	between vf0 xscale_1 -n 1 -s 100 >&2
	xsc-model xsc0 get captured | grep "^.\{12\}$(link_field in_vf0 vf0 .address | tr -d :)"
}

soak_vlan() {
	export ADDRESS_A=203.0.113.10 ADDRESS_B=203.0.113.2

	start_vfs 1
	start_vlan
	in_vf0 ip address add $ADDRESS_A/24 dev vf0
	expect_failure in_vf0 ping -c 1 -W 1 $ADDRESS_B

	ip link set xsc0 vf 0 vlan 7 qos 5
	expect_eq "$(vf_field 'vlan_list[0] | "\(.vlan) \(.qos)"')" '7 5'
	wait_for in_vf0 ping -c 1 -W 1 $ADDRESS_B
	sent_frames >frames
	grep -E '^.{24}8100a007080045.{16}01' frames
	grep -E '^.{24}8100a007080045.{16}11.{24}12b7' frames
	expect_failure grep -vE '^.{24}8100a007' frames
	expect_failure answers 192.0.2.10

	expect_failure ip link set xsc0 vf 0 vlan 4095
	expect_failure ip link set xsc0 vf 0 vlan 7 qos 8
	ip link set xsc0 vf 0 vlan 0
	wait_for answers 192.0.2.10
}

# send_as SOURCE: from the VF, a frame that the peer counts as RoCE, and one that it does not
send_as() {
	local ip=4500002c000040004011b6b5c000020ac0000202 udp=c00012b700180000 type

	for type in "0800$ip${udp}8100ffff00000001$(printf '%020d' 0)" "88b5$(printf '%092d' 0)"; do
		basenc -d --base16 <<<"021F67000002${1^^}${type^^}" | in_vf0 socat -u - INTERFACE:vf0
	done
}

frames_from() {
	xsc-model xsc0 get captured | grep -c "^.\{12\}$1" || true
}

test_spoofchk() {
	local own

	start_vfs 1
	own=$(link_field in_vf0 vf0 .address | tr -d :)
	xsc-model xsc0 set capture=any
	ip link set xsc0 vf 0 spoofchk off
	send_as 020000000066
	wait_for prints 2 frames_from 020000000066

	ip link set xsc0 vf 0 spoofchk on
	expect_eq "$(vf_field spoofchk)" true
	send_as 020000000067
	in_vf0 ping -c 1 -W 5 192.0.2.2
	between vf0 xscale_1 -n 1
	expect_eq "$(frames_from 020000000067)" 0 'forged frames'
	(($(frames_from "$own") >= 2))
}

soak_only_a_trusted_vf_changes_its_assigned_address() {
	local assigned chosen=02:00:00:00:00:66

	start_vfs 1
	assigned=$(link_field in_vf0 vf0 .address)
	ip link set xsc0 vf 0 mac "$assigned"
	expect_refusal 'not permitted' in_vf0 ip link set vf0 address $chosen
	between xscale_1 vf0 -n 1
	expect_match "$(in_peer ip neighbour show 192.0.2.10)" "$assigned"

	ip link set xsc0 vf 0 trust on
	expect_eq "$(vf_field trust)" true
	in_vf0 ip link set vf0 address $chosen
	in_peer ip neighbour flush dev xsc1
	between xscale_1 vf0 -n 1
	expect_match "$(in_peer ip neighbour show 192.0.2.10)" $chosen
}

vf_health() {
	devlink -j health show "pci/$(address_of 0)" reporter fw | jq -r '.health[][].state'
}

soak_address_that_is_refused_after_a_failure_is_dropped() {
	local assigned vf

	start_vfs 1
	vf=$(address_of 0)
	assigned=$(link_field in_vf0 vf0 .address)
	ip link set xsc0 vf 0 mac "$assigned"
	devlink health set "pci/$vf" reporter fw auto_recover false
	xsc-model "$vf" set fault=reissue:opcode=0x500
	between vf0 xscale_1 -n 1 || true
	wait_for prints error vf_health
	in_vf0 ip link set vf0 address 02:00:00:00:00:66

	devlink health recover "pci/$vf" reporter fw
	expect_eq "$(link_field in_vf0 vf0 .address)" "$assigned" address
	wait_for answers 192.0.2.10
}

soak_max_tx_rate() {
	start_vfs 1
	ip link set xsc0 vf 0 max_tx_rate 1
	expect_eq "$(vf_field rate.max_tx)" 1
	expect_paced 1000 between vf0 xscale_1 -n 64 -s 4K
	expect_paced 1000 copy_over_tcp in_vf0 in_peer 192.0.2.2
	expect_unsupported ip link set xsc0 vf 0 min_tx_rate 1
	expect_refusal range ip link set xsc0 vf 0 max_tx_rate 400001

	ip link set xsc0 vf 0 max_tx_rate 0
	between vf0 xscale_1 -n 1000 -s 64K
}

port_state() {
	cat "/sys/class/infiniband/$1/ports/1/state"
}

soak_state() {
	start_vfs 2
	ip link set xsc0 vf 0 state disable
	wait_for prints '1: DOWN' port_state vf0
	expect_failure answers 192.0.2.10
	answers 192.0.2.11

	ip link set xsc0 vf 0 state enable
	ip link set xsc0 vf 1 state enable
	defer wait_for answers 192.0.2.2
	model_set xsc0 link=down
	wait_for prints '1: DOWN' port_state xscale_0
	wait_for in_vf0 ping -c 1 -W 1 192.0.2.11
	between vf0 vf1 -n 1

	ip link set xsc0 vf 0 state auto
	wait_for prints '1: DOWN' port_state vf0
	expect_eq "$(vf_field link_state)" auto
}

give_vectors() {
	echo "$2" >"$pf/virtfn$1/sriov_vf_msix_count"
}

soak_share_of_the_vectors() {
	defer set_vfs 0
	defer sh -c "echo 1 >$pf/sriov_drivers_autoprobe"
	echo 0 >$pf/sriov_drivers_autoprobe
	set_vfs 3
	expect_eq "$(<$pf/sriov_vf_total_msix)" 40
	give_vectors 0 16
	give_vectors 1 16
	expect_refusal 'No space' give_vectors 2 9
	expect_refusal range give_vectors 2 4
	expect_refusal range give_vectors 1 17
	give_vectors 1 0
	give_vectors 2 9
	expect_match "$(lspci -vs "$(address_of 0)")" 'MSI-X:.* Count=16 '
	expect_match "$(lspci -vs "$(address_of 1)")" 'MSI-X:.* Count=5 '

	echo 1 >$pf/sriov_drivers_autoprobe
	address_of 0 >/sys/bus/pci/drivers/xsc_pci/bind
	ip netns add vf0
	defer ip netns delete vf0
	configure_vf 0
	between vf0 xscale_1 -n 1
	expect_refusal busy give_vectors 0 8
}

reload_ethernet() {
	rmmod xsc_eth
	"$@"
	modprobe xsc_eth
	xsc-network
}

soak_settings_stay_with_their_vfs() {
	local plain chosen

	defer xsc-network
	defer set_vfs 0
	set_vfs 1
	plain=$(link_field env xsc0 .vfinfo_list)
	ip link set xsc0 vf 0 vlan 7 qos 2 spoofchk on trust on state disable
	chosen=$(link_field env xsc0 .vfinfo_list)
	reload_ethernet
	expect_eq "$(link_field env xsc0 .vfinfo_list)" "$chosen"

	set_vfs 0
	set_vfs 1
	expect_eq "$(link_field env xsc0 .vfinfo_list)" "$plain"
}

expect_rate_on_card() {
	expect_eq "$(on_card "$(address_of 0)" vf_settings max_tx_rate)" "$1" 'the limit on the card'
}

test_rate_limit_outlasts_the_ethernet_driver() {
	defer xsc-network
	defer set_vfs 0
	set_vfs 1
	ip link set xsc0 vf 0 max_tx_rate 5
	reload_ethernet expect_rate_on_card 5
	expect_rate_on_card 5
	ip link set xsc0 vf 0 max_tx_rate 0
	expect_rate_on_card 0
}
