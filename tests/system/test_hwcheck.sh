# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# timeout: 900
#
# What make hwcheck runs on a real card, tried on the emulated one.

hwcheck=/src/tests/hardware/run

test_report_tells_a_missing_pd_check_and_nothing_else() {
	model_set xscale_0 physical_pd_check=off
	expect_failure $hwcheck xscale_0 >results
	cat hwcheck-xscale_0.txt
	expect_eq "$(grep '^not ok' results)" "not ok a key of the kernel is refused in a user's PD"
	expect_eq "$(tail -n 1 hwcheck-xscale_0.txt)" '14 passed, 1 failed'
	expect_match "$(<hwcheck-xscale_0.txt)" 'fw_ver.*rdma_tx_payload_bytes'
	expect_failure test -e /sys/module/xsc_bait
}

test_wrong_device_is_refused() {
	expect_match "$($hwcheck mlx5_0 2>&1)" 'not an XSC device'
	expect_match "$($hwcheck '' 2>&1)" 'not an XSC device'
	expect_eq "$(ls)" '' 'what was written'
}
