# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# The verbs, through the provider. Root rings the card's doorbells itself and an
# ordinary user rings through the kernel, so what uses them is run as both.

as_both() {
	"$@"
	as_user "$@"
}

test_requests() {
	as_both requests
}

test_batches() {
	as_both batches mixed_requests_reuse_slots aborted_batch_sends_nothing \
		failed_batch_sends_nothing batch_after_error_is_flushed
}

test_states() {
	as_user states
}

test_errors() {
	as_both errors
}

test_completions() {
	as_both completions
}

soak_limits() {
	limits
}

soak_regions() {
	defer sysctl -q vm.nr_hugepages=0
	sysctl -q vm.nr_hugepages=8
	regions
}

soak_srq() {
	as_both srq
	srq_rules
	# Both ends of a thousand connections lock more than a user's 8 MiB.
	(ulimit -l 16384 && as_user srq_rules)
}

test_wide_requests() {
	as_both wide
	defer model_set xscale_1 firmware_latency_us=0
	model_set xscale_1 firmware_latency_us=100000
	wide region_that_goes_is_not_written
}

soak_assisted_queues_keep_the_same_rules() {
	export ASSISTED=1
	as_both requests
	test_batches
	as_both errors
	as_both completions
	as_user races
	independence
}

test_races() {
	as_both races
}

test_independence() {
	as_both independence
}

test_atomics() {
	if is_diamond; then
		as_both atomics values_are_right each_addition_happens_once bad_targets_fail
		ASSISTED=1 atomics values_are_right bad_targets_fail
	else
		atomics absent_and_refused
	fi
}

test_two_qps_of_one_card() {
	DEVICE_B=xscale_0 transfer -o mixed -n 100 -s 16K
}

test_kernel_callers() {
	local name

	modprobe xsc_verbs_test
	defer rmmod xsc_verbs_test
	for name in traffic drain_empty_queues drain_full_queues post_after_error \
		failure_flushes_both_ends failed_send_flushes_the_other_cq srq_is_refused \
		global_rkey_is_refused; do
		expect_eq "$(cat "/sys/kernel/debug/xsc_verbs_test/$name")" 0 "failures in $name"
	done
}

test_kernel_callers_beyond_the_cards_limits() {
	local name

	modprobe xsc_verbs_test
	defer rmmod xsc_verbs_test
	for name in wide_requests deep_queues_keep_their_order deep_queues_drain \
		bad_key_in_a_wide_{send,receive} oversized_requests_are_refused; do
		expect_eq "$(cat "/sys/kernel/debug/xsc_verbs_test/$name")" 0 "failures in $name"
	done
}

# An event whose interrupt is lost waits in its queue, where the next verb finds it.
test_kernel_handlers_run_outside_verbs() {
	modprobe xsc_verbs_test
	defer rmmod xsc_verbs_test
	defer model_set xscale_0 lose_interrupts=0
	model_set xscale_0 lose_interrupts=10000
	expect_eq "$(</sys/kernel/debug/xsc_verbs_test/completion_amid_verbs)" 0 failures
}

soak_qp1_can_be_drained() {
	defer reload_driver
	modprobe xsc_verbs_test
	defer rmmod xsc_verbs_test
	expect_eq "$(</sys/kernel/debug/xsc_verbs_test/drain_qp1)" 0 failures
}
