# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# The netdev when firmware refuses, a queue misbehaves or memory runs out.

# shellcheck source=tests/system/helpers/ethernet.sh
. "${here:?}/helpers/ethernet.sh"

# SET_MTU, CREATE_CQ_EX, CREATE_QP, MODIFY_RAW_QP, CREATE_MULTI_QP and RTR2RTS_QP
starting=(0x1100 0x408:nth={1,4} 0x500:nth={1,2} 0x81f:nth=2 0x515 0x504:nth={1,4})

objects() {
	xsc-model xscale_0 get object_counts | grep -o 'cq=[0-9]* qp=[0-9]*'
}

soak_refused_open() {
	local fault before

	defer xsc-network
	ip link set xsc0 down
	before=$(objects)
	for fault in "${starting[@]}" 0x810; do
		xsc-model xsc0 set "fault=fail:opcode=$fault"
		expect_failure ip link set xsc0 up
		expect_eq "$(objects)" "$before" "objects after $fault"
	done
	xsc-network
	wait_for answers 192.0.2.2
}

expect_old_mtu_to_work() {
	expect_eq "$(</sys/class/net/xsc0/mtu)" 9000 MTU
	answers 192.0.2.2 -M 'do' -s 8972
}

test_refused_mtu_change_loses_nothing() {
	local fault

	for fault in "${starting[@]}" 0x812:nth={1,2}; do
		xsc-model xsc0 set "fault=fail:opcode=$fault"
		expect_failure ip link set xsc0 mtu 1500
		expect_old_mtu_to_work
	done
}

soak_function_is_reset_if_neither_mtu_starts() {
	xsc-model xsc0 set fault=fail:opcode=0x515:count=2
	expect_failure ip link set xsc0 mtu 1500
	wait_for answers 192.0.2.2
	expect_old_mtu_to_work
}

# The allocation that fails is one of the receive buffers, which are of order 2.
test_mtu_change_without_memory_loses_nothing() {
	local knobs=/sys/kernel/debug/fail_page_alloc

	defer sh -c "echo 0 >$knobs/probability"
	echo N >$knobs/ignore-gfp-wait
	echo N >$knobs/ignore-gfp-highmem
	echo 0 >$knobs/verbose
	echo 2 >$knobs/min-order
	echo 1 >$knobs/times
	echo 3000 >$knobs/space
	echo 100 >$knobs/probability
	expect_failure ip link set xsc0 mtu 9600
	expect_old_mtu_to_work
}

soak_refused_mac_address_is_not_taken() {
	local before nth

	start_vlan
	before=$(link_field env xsc0 .address)
	for nth in 1 2; do
		xsc-model xsc0 set fault=fail:opcode=0x821:nth=$nth
		expect_failure ip link set xsc0 address 02:00:00:00:00:77
		expect_eq "$(link_field env xsc0 .address)" "$before" address
		wait_for vlan_answers
	done
}

soak_refused_vlan() {
	restart_later
	xsc-model xsc0 set fault=fail:opcode=0x821
	expect_failure ip link add link xsc0 name xsc0.7 type vlan id 7

	# Firmware that has no filter passes every VLAN.
	xsc-model xsc0 set fault=fail:opcode=0x821:status=2
	start_vlan
	expect_eq "$(xsc-model xsc0 get faults)" 1 faults

	ip link set xsc0 down
	xsc-model xsc0 set fault=fail:opcode=0x821
	expect_failure ip link set xsc0 up
	ip link set xsc0 up
	wait_for vlan_answers
}

test_link_that_firmware_holds_up() {
	defer xsc-network
	model_set xsc0 admin_refused=on
	ip link set xsc0 down
	ip link set xsc0 up
	wait_for answers 192.0.2.2
}

test_link_comes_up_after_a_refusal() {
	defer xsc-network
	ip link set xsc0 down
	xsc-model xsc0 set fault=fail:opcode=0x1801:nth=1
	ip link set xsc0 up
	wait_for answers 192.0.2.2
	expect_eq "$(xsc-model xsc0 get faults)" 1 faults
}

# The switch would go on sending to a port that is closed.
test_link_goes_down_after_a_refusal() {
	defer xsc-network
	xsc-model xsc0 set fault=fail:opcode=0x1801:nth=1
	ip link set xsc0 down
	wait_for prints down xsc-model xsc0 get carrier
	expect_eq "$(xsc-model xsc0 get faults)" 1 faults
}

soak_unbind_under_traffic() {
	stream env in_peer 192.0.2.2
	stream in_peer env 192.0.2.1
	rmmod xsc_eth
	modprobe xsc_eth
	xsc-network
	copy_both_ways 192.0.2.1 192.0.2.2
}

soak_bad_completions_lose_only_their_frames() {
	local row fault name before

	for row in 'rx_error rx.errors' 'rx_long rx.errors' 'rx_short rx.errors' 'tx_error tx.errors'; do
		read -r fault name <<<"$row"
		before=$(link_field env xsc0 ".stats64.$name")
		xsc-model xsc0 set "raw_fault=$fault"
		answers 192.0.2.2 || true
		wait_for answers 192.0.2.2
		expect_eq "$(link_field env xsc0 ".stats64.$name")" $((before + 1)) "$name after $fault"
	done
}

restarts() {
	busybox dmesg | grep -c "$1: a queue has stopped working" || true
}

# After the second fault a frame is outstanding, and must not be taken for sent.
soak_surplus_completions_are_only_counted() {
	local fault before

	defer ethtool -L xsc0 combined 2
	ethtool -L xsc0 combined 1
	ping -q -c 3 -i 0.2 192.0.2.2
	for fault in tx_extra tx_stale; do
		before=$(statistic env xsc0 tx_surplus_completions)
		xsc-model xsc0 set raw_fault=$fault
		answers 192.0.2.2 || true
		expect_eq "$(restarts xsc0)" 0 restarts
		expect_eq "$(statistic env xsc0 tx_surplus_completions)" $((before + 1)) "after $fault"
		copy_both_ways 192.0.2.1 192.0.2.2
	done
}

soak_broken_queues_are_restarted() {
	local fault count=0

	# Meanwhile, a queue that is out of use must not be taken for a stuck one.
	defer in_peer ethtool -L xsc1 combined 2
	in_peer ethtool -L xsc1 combined 1

	background ping -q -i 0.2 192.0.2.2
	for fault in cq_error tx_stall; do
		xsc-model xsc0 set raw_fault=$fault
		patience=120 wait_for prints $((++count)) restarts xsc0
		wait_for answers 192.0.2.2
	done
	copy_both_ways 192.0.2.1 192.0.2.2
	expect_eq "$(restarts xsc1)" 0 "the peer's restarts"
}
