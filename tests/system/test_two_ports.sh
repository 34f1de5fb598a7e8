# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# vm: --two-ports
#
# The two ports of a card work, and fail, apart.

# shellcheck source=tests/system/helpers/ethernet.sh
. "${here:?}/helpers/ethernet.sh"

use_second_ports() {
	copy_both_ways 198.51.100.1 198.51.100.2
	DEVICE_A=xscale_2 DEVICE_B=xscale_3 transfer -o mixed -n 20
}

soak_second_port_works_without_the_first() {
	defer xsc-network
	model_set xsc0 link=down
	wait_for prints 0 cat /sys/class/net/xsc0/carrier
	use_second_ports
	ip link set xsc0 down
	use_second_ports
}

test_settings_belong_to_one_port() {
	defer xsc-network
	defer dcb pfc set dev xsc2 prio-pfc all:off
	dcb pfc set dev xsc2 prio-pfc 3:on
	ip link set xsc2 mtu 1500
	expect_match "$(dcb pfc show dev xsc2)" 3:on
	expect_match "$(dcb pfc show dev xsc0)" 3:off
	answers 192.0.2.2 -M 'do' -s 8972
}

test_reset_keeps_the_timer_that_either_port_set_last() {
	set_congestion 0000:01:00.0 dcqcn_alpha_timer 78
	set_congestion 0000:01:00.1 dcqcn_alpha_timer 79
	echo 1 >/sys/bus/pci/devices/0000:01:00.0/reset
	wait_for answers 192.0.2.2
	expect_match "$(xsc-model xsc0 get congestion)" 'evt_period_alpha 79'
	expect_match "$(xsc-model xsc2 get congestion)" 'evt_period_alpha 79'
}

soak_vf_of_the_second_port() {
	local pf=/sys/class/net/xsc2/device

	defer sh -c "echo 0 >$pf/sriov_numvfs"
	echo 1 >$pf/sriov_numvfs
	ip netns add vf
	defer ip netns delete vf
	ip link set "$(ls $pf/virtfn0/net)" name vf netns vf up
	ip -n vf address add 198.51.100.10/24 dev vf
	wait_for in_peer ping -q -c 1 -W 2 198.51.100.10
}
