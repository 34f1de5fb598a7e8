# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# Probing cards that are old, odd or broken.

# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"

soak_reload_modules() {
	reload_driver
	churn 1
}

soak_devices_are_whole_when_announced() {
	local other=0000:02:00.0 reader

	defer xsc-network
	unbind
	echo $other >"$driver/unbind"
	background python3 "$here/helpers/read_new_devices.py" 2 >listening
	reader=$!
	wait_for test -s listening
	bind &
	echo $other >"$driver/bind"
	wait $!
	wait $reader
}

test_refused_commands() {
	start_unbound
	without_other_drivers
	fail_each_command_of_probe
}

soak_failed_allocations() {
	start_unbound
	without_other_drivers
	fail_allocations_of_probe 17
}

test_absurd_capabilities() {
	local lie

	start_unbound
	defer xsc-model $address set cap_patch=none cmdq_version=0x32 fault=none
	for lie in cap_patch={28:1:0,30:1:255,41:1:0,73:1:2,104:2:4,102:2:0xffff,368:2:8} \
		cmdq_version=0x31 fault=garble:opcode={0x10a,0x100} fault=short:opcode=0x100; do
		xsc-model $address set cap_patch=none cmdq_version=0x32 "$lie"
		expect_failure bind 2>/dev/null
		expect_empty_after_unbind "by $lie"
	done
}

test_function_without_rdma() {
	start_unbound
	defer xsc-model $address set features_off=0
	defer unbind
	xsc-model $address set features_off=1
	bind
	[[ -e $function/net && ! -e $function/infiniband ]]
}

soak_oldest_firmware() {
	local extended plain

	with_firmware cap_level=0 unsupported=0x408+0x1101 unsupported_status=0x52 ring_start=31 \
		ring_owner=0 eq_starts_armed=off low_numbers=on
	extended=$(count_of CREATE_CQ_EX)
	plain=$(count_of CREATE_CQ)
	churn 1
	expect_eq "$(count_of CREATE_CQ)" $((plain + 2)) "count of CREATE_CQ"
	expect_eq "$(count_of CREATE_CQ_EX)" "$extended" "count of CREATE_CQ_EX"
}

soak_small_mailbox_and_vectors_on_request() {
	with_firmware max_cmd_in=1024 cap_msix=off
	defer xsc-model $address set fault=none
	faults refused_in_pieces
}

soak_firmware_without_reset_or_enable_msix() {
	local interrupts

	with_firmware unsupported=0x10c+0x850
	interrupts=$(xsc-model $address get interrupts)
	churn 1
	(($(xsc-model $address get interrupts) > interrupts))
	provoke_failure
	expect_recovery 0
}

soak_recorded_capabilities_start_the_model() {
	local file=/sys/kernel/debug/xsc/$address/capabilities own recorded limits

	own=$(<$file)
	start_unbound
	defer xsc-model $address set "capabilities=$own" capabilities=none cap_patch=none
	defer unbind
	xsc-model $address set send_segments=8 cqe_size=64 log_queue_depth=8 cap_patch=336:1:9
	rebind
	recorded=$(<$file)
	limits=$(ibv_devinfo -v -d xscale_0)

	unbind
	xsc-model $address set "capabilities=$own" cap_patch=none
	expect_eq "$(xsc-model $address get cqe_size)" 32 cqe_size
	xsc-model $address set "capabilities=$recorded"
	rebind
	expect_eq "$(<$file)" "$recorded" capabilities
	expect_eq "$(ibv_devinfo -v -d xscale_0)" "$limits" limits
	churn 1
}
