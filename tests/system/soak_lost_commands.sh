# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# Each command of a reload and of a recovery is lost.
# vm: --two-ports
# timeout: 7200
# mostly waits

# shellcheck source=tests/system/helpers/restarts.sh
. "$here/helpers/restarts.sh"

# The driver reads the card's drops every few seconds, and that is the command lost here.
test_command_in_flight_is_written_off() {
	local before

	before=$(health recover)
	xsc-model $address set fault=drop:nth=1
	wait_for prints 1 xsc-model $address get faults
	xsc-model $address set fault=none syndrome=pci
	expect_recovery "$before"
	expect_match "$(diagnosis)" 'reports a PCI error .*unanswered_commands: 1$'
}

test_each_command_lost() {
	on_both_ports drop
}
