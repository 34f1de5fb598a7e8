# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# Failures that take a reset, and the other ways to lose a device.

# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"

test_devlink_info() {
	local info

	info=$(devlink dev info $card)
	expect_match "$info" 'driver xsc_pci.*serial_number [[:alnum:]]'
	expect_match "$info" "asic.rev $(</sys/class/infiniband/xscale_0/hw_rev)"
	expect_eq "${info##* fw }" "$(</sys/class/infiniband/xscale_0/fw_ver)" "firmware version"
}

test_tracepoints() {
	local trace

	write_for_now /sys/kernel/tracing/events/xsc/enable 1
	churn 1
	ping -c 1 192.0.2.2
	trace=$(</sys/kernel/tracing/trace)
	expect_match "$trace" "xsc_command: $address id=[0-9]+ opcode=0x500"
	expect_match "$trace" "xsc_reply: $address id=[0-9]+ opcode=0x500 status=0"
	expect_match "$trace" "xsc_queue_event: $address"
}

test_queue_details() {
	local qps

	start_bystander
	qps=$(rdma -dd resource show qp link xscale_0/1 | sed s/drv_//g)
	expect_match "$(grep 'comm bystander' -A 1 <<<"$qps")" \
		'sq_depth [1-9][0-9]* rq_depth [1-9][0-9]* send_cq [0-9]+ recv_cq [0-9]+ udp_sport [4-6][0-9]{4}'
	# Of a kernel QP the driver also knows the indices, and QP1 keeps receives posted.
	expect_match "$qps" 'rq_posted [1-9][0-9]* rq_outstanding [1-9]'
}

test_devlink_reload() {
	start_bystander
	devlink dev reload $card
	expect_bystander_told
	expect_traffic
}

test_function_level_reset() {
	model_set $address flr_resets_rings=on
	start_bystander
	echo 1 >$function/reset
	expect_bystander_told
	expect_traffic
}

test_pcie_errors() {
	local kind before

	for kind in nonfatal fatal; do
		before=$(health recover)
		start_bystander
		xsc-model $address set aer=$kind
		expect_bystander_told
		expect_recovery "$before"
	done
	expect_match "$(diagnosis)" 'PCI error'
}

test_hung_firmware() {
	local before

	before=$(health recover)
	devlink health dump clear $card reporter fw
	start_bystander
	xsc-model $address set firmware=hang event=1
	expect_bystander_told
	expect_recovery "$before"
	expect_match "$(devlink health dump show $card reporter fw)" \
		'firmware does not answer.*opcode: 0x831 submitted_ns: [0-9]+ answered: false'
}

is_holding_memory() {
	[[ $(diagnosis) == *'running: false'*'held_buffers: '[1-9]* ]]
}

test_memory_is_held_until_firmware_has_reset() {
	local before resets

	before=$(health recover)
	resets=$(xsc-model $address get resets)
	start_bystander
	defer xsc-model $address set firmware=ok
	xsc-model $address set firmware=fail
	ip link set xsc0 down
	expect_bystander_told

	wait_for has_been_reset $((resets + 2))
	wait_for is_holding_memory
	expect_eq "$(health state)" error
	expect_failure rmmod xsc_ib
	xsc-model $address set firmware=ok
	expect_recovery "$before"
}

test_recovery_by_hand() {
	local before

	before=$(health recover)
	hold_recovery
	start_bystander
	provoke_failure
	expect_bystander_told
	wait_for prints error health state
	is_holding_memory
	expect_failure churn 1
	devlink health recover $card reporter fw
	expect_recovery "$before"
}

test_kernel_consumer_gets_its_flushes() {
	local before

	before=$(health recover)
	hold_recovery
	modprobe xsc_verbs_test
	xsc-model $address set fault=fail:opcode=0x507:count=2
	expect_eq "$(</sys/kernel/debug/xsc_verbs_test/drain_once)" 0 "failed checks"
	rmmod xsc_verbs_test
	wait_for prints error health state
	devlink health recover $card reporter fw
	expect_recovery "$before"
}

test_impossible_numbers() {
	local before

	before=$(health recover)
	xsc-model $address set fault=garble:opcode=0x200
	churn 1 || true
	expect_recovery "$before"
	expect_match "$(diagnosis)" 'impossible key index'
}

test_unbind_a_failed_card() {
	defer rebind
	devlink health set $card reporter fw auto_recover false
	provoke_failure
	wait_for prints error health state
	expect_empty_after_unbind "on a failed card"
}

test_surprise_removal() {
	start_bystander
	xsc-model $address set present=off
	expect_bystander_told
	echo 1 >$function/remove
	xsc-model xscale_0 set present=on
	echo 1 >/sys/bus/pci/rescan
	expect_traffic
}

test_rebind_under_traffic() {
	rebind_under_traffic 2
}
