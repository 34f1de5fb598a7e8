# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# The long forms of the fault tests, with the leak detector on.
# vm: --append kmemleak=on
# timeout: 3600

# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"

test_each_command_of_all_probes() {
	start_unbound
	fail_each_command_of_probe
}

test_each_allocation_of_probe() {
	start_unbound
	without_other_drivers
	fail_allocations_of_probe 1
}

# The cores of the network and of RDMA make thousands more, which tell nothing of the driver.
test_each_own_allocation_of_all_probes() {
	local modules_start=0xffffffffa0000000 faults=/sys/kernel/debug/fail

	start_unbound
	write_for_now ${faults}slab/require-start $modules_start
	write_for_now ${faults}slab/stacktrace-depth 5
	write_for_now ${faults}_page_alloc/require-start $modules_start
	write_for_now ${faults}_page_alloc/stacktrace-depth 10
	fail_allocations_of_probe 1
}

test_failing_verbs() {
	allow_failed_allocations
	faults refused_commands exhausted_card failed_allocations more_cqs_than_events
}

test_rebind_under_traffic() {
	rebind_under_traffic 50
}

test_kill_at_random() {
	kill_at_random 100
}

test_link_flaps() {
	flap_link 200
}

test_lost_replies() {
	local fault before resets

	resets=$(resets)
	for fault in drop:opcode=0x408 lose:opcode=0x207 bad_index:opcode=0x503; do
		before=$(health recover)
		xsc-model $address set fault=$fault
		churn 1 || true
		expect_recovery "$before"
	done
	expect_eq "$(resets)" "$resets" "PCIe resets"
}

test_command_that_runs_after_the_recovery() {
	local before

	before=$(health recover)
	xsc-model $address set fault=delay:opcode=0x408:ms=30000
	churn 1 || true
	expect_recovery "$before"
	expect_recovery $((before + 1))
	expect_match "$(diagnosis)" 'ran a command late'
}

test_each_refused_destruction() {
	local opcode

	for opcode in 0x401 0x205 0x50a:count=2; do
		expect_abandoned $opcode churn_and_expect_quarantine
	done
	expect_abandoned 0x202 churn 1
}

restarts() {
	busybox dmesg | grep -c 'xsc0: a queue has stopped working' || true
}

# The pauses double from half a second, so five restarts cannot fit in seven seconds.
test_queue_that_keeps_breaking_is_restarted_ever_later() {
	local count stamps

	background ping -q -i 0.05 192.0.2.2
	for count in 1 2 3 4 5; do
		xsc-model $address set raw_fault=cq_error
		wait_for prints $count restarts
	done
	stamps=$(busybox dmesg | sed -n 's/^\[ *\([0-9]*\)\..*xsc0: a queue has stopped.*/\1/p')
	((${stamps##*$'\n'} - ${stamps%%$'\n'*} >= 7)) || fail "restarts at $stamps"
	expect_traffic
}

test_hang_that_a_reset_does_not_cure() {
	local before resets

	before=$(health recover)
	resets=$(xsc-model $address get resets)
	model_set $address flr_cures_hang=off
	xsc-model $address set firmware=hang
	wait_for has_been_reset $((resets + 2))
	xsc-model $address set firmware=ok
	expect_recovery "$before"
}
