# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# Firmware gives a new queue the number of one that is still in use.

# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"

# The commands that could destroy or overwrite the number's first holder
harm_done() {
	xsc-model $address get command_counts | grep -E '^(DESTROY_QP|DESTROY_CQ|SET_CQ_BUF_PA) '
}

# expect_reissue_caught OPCODE KIND COMMAND...
expect_reissue_caught() {
	local harm

	hold_recovery
	defer xsc-model $address set fault=none
	harm=$(harm_done)
	xsc-model $address set "fault=reissue:opcode=$1"
	expect_failure "${@:3}"
	expect_eq "$(xsc-model $address get faults)" 1 faults
	expect_eq "$(harm_done)" "$harm" commands
	wait_for prints error health state
	expect_match "$(diagnosis)" "$2 number twice"
	devlink health recover $card reporter fw
	expect_eq "$(health state)" healthy
}

soak_qp_of_another_process() {
	start_bystander
	expect_reissue_caught 0x500 QP churn 1
	expect_bystander_told
	expect_traffic
}

test_qp_of_the_ethernet_driver() {
	ip link set xsc0 down
	ip link set xsc0 up
	expect_reissue_caught 0x500 QP churn 1
	expect_traffic
}

soak_ethernet_send_queue() {
	ip link set xsc0 down
	expect_reissue_caught 0x500 QP ip link set xsc0 up
	ip link set xsc0 up
	expect_traffic
}

# With this base, any number is a possible one for a receive queue.
soak_ethernet_receive_queues() {
	with_firmware rss_base=0
	ip link set xsc0 down
	expect_reissue_caught 0x515 QP ip link set xsc0 up
	ip link set xsc0 up
	expect_traffic
}

test_cq() {
	expect_reissue_caught 0x408 CQ churn 1
	expect_traffic
}

soak_cq_made_in_pieces() {
	with_firmware max_cmd_in=1024
	expect_reissue_caught 0x406 CQ ibv_rc_pingpong -d xscale_0 -g 0 -r 30000
	expect_traffic
}

test_eq() {
	start_unbound
	defer xsc-model $address set fault=none
	xsc-model $address set fault=reissue:opcode=0x301:nth=2
	expect_failure bind
	expect_match "$(busybox dmesg)" 'EQ number twice'
	expect_empty_after_unbind "by a repeated EQ number"
}
