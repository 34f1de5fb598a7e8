# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# Faults that the driver rides out with no reset.

# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"

# Runs cases of the program, none of which may reset the card.
survive() {
	local before

	before=$(health error)
	defer xsc-model $address set fault=none
	faults "$@"
	expect_eq "$(health error)" "$before" failures
}

soak_refused_commands() {
	survive refused_commands exhausted_card last_keys_and_pds
}

test_reissued_pds_and_keys() {
	survive reissued_pds_and_keys
}

test_failed_allocations() {
	allow_failed_allocations
	survive failed_allocations
}

test_late_repeated_and_garbled_replies() {
	survive odd_replies
}

test_reordered_and_lagging_replies() {
	model_set $address firmware_latency_us=2000
	model_set $address reverse_replies=on
	model_set $address reply_lag_us=3000
	model_set $address mark_blocks=off
	churn 3 &
	churn 3
	wait $!
}

test_lost_interrupts_and_doorbells() {
	survive lost_interrupts unfetched_requests
}

test_skipped_completion_fails_its_qp() {
	survive skipped_completion
}

test_slow_flush() {
	model_set $address flush_polls=3
	churn 2
	expect_match "$(xsc-model $address get command_counts)" QUERY_QP_FLUSH_STATUS
}

test_any_status_means_that_a_qp_is_flushing() {
	local before stops

	before=$(health error)
	model_set $address flush_polls=3
	model_set $address flush_status=1
	errors full_queues_flush_in_order
	stops=$(($(count_of 2RST) - $(count_of DESTROY_QP)))
	churn 2
	expect_eq $(($(count_of 2RST) - $(count_of DESTROY_QP))) $stops "2RST beyond one for each QP"
	expect_eq "$(health error)" "$before" failures
}

soak_control_path() {
	survive reserves_spare_the_wait pages_are_written_together
}

test_kill_at_random() {
	kill_at_random 5
}

test_link_flaps() {
	flap_link 10
}

test_failed_link_query_is_repeated() {
	defer xsc-model $address set link=up
	xsc-model $address set fault=fail:opcode=0x831 link=down
	wait_for link_is 0 DOWN
	xsc-model $address set fault=fail:opcode=0x822 link=up
	wait_for link_is 1 ACTIVE
}

soak_lost_link_events() {
	defer xsc-model $address set link=up lose_interrupts=0
	xsc-model $address set lose_interrupts=1000000 link=down
	wait_for link_is 0 DOWN
	xsc-model $address set link=up
	wait_for link_is 1 ACTIVE
}

temperature() {
	devlink -j health show $card reporter temperature | jq -r '.health[][0].state'
}

alarms() {
	devlink -j health diagnose $card reporter temperature | jq .alarms
}

test_overheating_shows_until_it_ends() {
	local before

	before=$(alarms)
	model_set $address temperature=hot
	wait_for prints error temperature
	wait_for logged 'over-temperature protection'
	expect_match "$(devlink health recover $card reporter temperature 2>&1)" 'still hot'
	xsc-model $address set temperature=normal
	wait_for prints healthy temperature
	expect_eq "$(alarms)" $((before + 1)) alarms
}

# Most of these spells fall between two periodic readings of the health report.
test_brief_overheating_clears_itself() {
	for _ in 1 2 3; do
		xsc-model $address set temperature=hot
		wait_for prints error temperature
		xsc-model $address set temperature=normal
		wait_for prints healthy temperature
	done
}

test_alarm_without_an_end_is_cleared_by_hand() {
	xsc-model $address set event=2
	wait_for prints error temperature
	wait_for logged 'the card is hot'
	devlink health recover $card reporter temperature
	expect_eq "$(temperature)" healthy
}

test_busy_firmware_is_asked_again() {
	local opcode before

	before=$(diagnosis)
	for opcode in 0x500 0x207 0x501 0x401 0x205; do
		xsc-model $address set fault=fail:opcode=$opcode:count=5:status=6
		churn 1
		expect_eq "$(xsc-model $address get faults)" 5 "faults of $opcode"
	done
	expect_eq "$(diagnosis)" "$before" diagnosis
}

soak_slow_reply_resets_nothing() {
	local before

	before=$(health error)
	xsc-model $address set fault=delay:opcode=0x500:ms=5000
	churn 1
	expect_eq "$(health error)" "$before" failures
}
