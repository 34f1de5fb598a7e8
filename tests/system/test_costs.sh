# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Costs that are counted, not timed.

test_doorbells_are_batched() {
	cost doorbell_cost
}

test_kernel_consumers_doorbells_are_batched() {
	modprobe xsc_verbs_test
	defer rmmod xsc_verbs_test
	cost kernel_doorbell_cost
}

test_kernel_route_is_batched() {
	as_user cost kernel_route
}

test_helper_thread_sleeps() {
	cost helper_sleeps_while_nothing_comes helper_sleeps_through_unsolicited_messages
}

test_firmware_round_trips() {
	cost query_port_cost connection_cost registration
}
