# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# A card that offers no function-level reset.
# vm: --set flr=off;d3hot=none

# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"

test_failure_is_cured_by_firmware() {
	local before resets

	before=$(health recover)
	resets=$(resets)
	start_bystander
	provoke_failure
	expect_bystander_told
	expect_recovery "$before"
	expect_eq "$(resets)" "$resets" "PCIe resets"
}

test_hang_is_cured_by_a_bus_reset() {
	local before resets

	before=$(health recover)
	resets=$(resets)
	start_bystander
	xsc-model $address set firmware=hang
	expect_bystander_told
	expect_recovery "$before"
	has_been_reset $((resets + 1))
}

test_hang_that_nothing_cures_is_waited_out() {
	local before

	before=$(health recover)
	model_set $address flr_cures_hang=off
	xsc-model $address set firmware=hang
	wait_for has_been_reset $(($(resets) + 2))
	expect_eq "$(health state)" error
	xsc-model $address set firmware=ok
	expect_recovery "$before"
}
