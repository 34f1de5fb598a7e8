# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# timeout: 900
#
# What make hwcheck runs on a real card, tried on the emulated one.

hwcheck=/src/tests/hardware/run

soak_report_tells_of_missing_key_checks_and_nothing_else() {
	local capabilities

	model_set xscale_0 physical_pd_check=off
	model_set xscale_0 raw_opcode_on_rc=on
	PEER=xscale_1 expect_failure $hwcheck xscale_0 >results
	cat hwcheck-xscale_0.txt
	expect_eq "$(grep '^not ok' results)" "not ok a key of the kernel is refused in a user's PD
not ok the RAW and MAD opcodes do not let a user's QP skip the key check"
	expect_eq "$(tail -n 1 hwcheck-xscale_0.txt)" '20 passed, 2 failed'
	expect_match "$(<hwcheck-xscale_0.txt)" 'fw_ver.*rdma_tx_payload_bytes'
	capabilities=$(</sys/kernel/debug/xsc/0000:01:00.0/capabilities)
	expect_match "$(grep ^tools/vm hwcheck-xscale_0.txt)" "--set 'capabilities=$capabilities;"
	expect_failure test -e /sys/module/xsc_bait
}

# For the matrix, on diamond-next.
misplaced_wqe_id_is_found() {
	wqes id_comes_back_where_we_put_it
	model_set xscale_0 wide_wqe_id=on
	expect_failure wqes id_comes_back_where_we_put_it
}

test_wrong_device_is_refused() {
	expect_match "$($hwcheck mlx5_0 2>&1)" 'not an XSC device'
	expect_match "$($hwcheck '' 2>&1)" 'not an XSC device'
	expect_eq "$(ls)" '' 'what was written'
}
