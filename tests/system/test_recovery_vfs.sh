# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# What the troubles of a PF mean for its VFs.

# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"
# shellcheck source=tests/system/helpers/sriov.sh
. "$here/helpers/sriov.sh"

vf_failures() {
	card=pci/$(address_of 0) health error
}

vf_carrier_changes() {
	ip netns exec vf0 cat /sys/class/net/vf0/carrier_changes
}

has_served() {
	(($(counter vf0 rx_write_requests) > $1))
}

# expect_vf_unharmed COMMAND...: one connection carries traffic before, during and after it.
expect_vf_unharmed() {
	local traffic changes

	changes=$(vf_carrier_changes)
	background between xscale_1 vf0 -n 100000000 -d 2
	traffic=$!
	wait_for has_served 10
	"$@"
	wait_for has_served $(($(counter vf0 rx_write_requests) + 10))
	kill -0 $traffic
	expect_eq "$(vf_failures) $(vf_carrier_changes)" "0 $changes" "failures and link changes"
}

upset_the_pf() {
	local before

	before=$(health recover)
	devlink dev reload $card
	expect_traffic
	provoke_failure
	expect_recovery "$before"
	ip link set xsc0 down
}

soak_vfs_notice_no_reload_failure_or_close() {
	restart_later
	start_vfs 1
	expect_vf_unharmed upset_the_pf
}

expect_vfs_back() {
	local vf

	expect_traffic
	for vf in 0 1; do
		wait_for "in_vf$vf" ping -q -c 1 -W 1 192.0.2.2
		wait_for is_active vf$vf
	done
	between vf0 vf1
}

soak_vfs_return_after_a_reset_of_the_pf() {
	start_vfs 2
	stream in_vf0 in_peer 192.0.2.2
	background between xscale_1 vf1 -n 100000000 -d 2 2>/dev/null
	echo 1 >$function/reset
	wait_for prints 1 vf_failures
	expect_vfs_back
	xsc-model $address set aer=fatal
	wait_for prints 2 vf_failures
	expect_vfs_back
}

vfs_return_after_a_suspend() {
	start_vfs 2
	suspend_briefly
	expect_vfs_back
	expect_eq "$(vf_failures)" 0 failures
}

test_pcie_error_with_a_vf_that_has_no_driver() {
	local before

	before=$(health recover)
	write_for_now $function/sriov_drivers_autoprobe 0
	defer set_vfs 0
	set_vfs 1
	xsc-model $address set aer=fatal
	expect_recovery "$before"
}
