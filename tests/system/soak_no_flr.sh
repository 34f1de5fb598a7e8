# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# A card that offers no function-level reset.
# vm: --set flr=off;d3hot=none

# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"
# shellcheck source=tests/system/helpers/sriov.sh
. "$here/helpers/sriov.sh"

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

test_vf_returns_after_a_bus_reset() {
	local before

	before=$(health recover)
	start_vfs 1
	xsc-model $address set firmware=hang
	expect_recovery "$before"
	wait_for in_vf0 ping -q -c 1 -W 1 192.0.2.2
}

is_retrying() {
	[[ $(card=pci/$1 diagnosis) == *'state: retrying'* ]]
}

test_hung_vf_does_not_reset_the_card() {
	local before vf

	before="$(health error) $(resets)"
	start_vfs 1
	vf=$(address_of 0)
	xsc-model "$vf" set firmware=hang
	wait_for is_retrying "$vf"
	xsc-model "$vf" set firmware=ok
	wait_for in_vf0 ping -q -c 1 -W 1 192.0.2.2
	expect_eq "$(health error) $(resets)" "$before" "the PF's failures and PCIe resets"

	# Commands that it has left unanswered can still be written to, so their memory is kept.
	write_for_now /sys/kernel/debug/dma-api/num_errors 0
	set_vfs 0
	expect_match "$(dmesg)" "$vf: cannot be reset, so its memory stays allocated"
}
