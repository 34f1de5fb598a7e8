# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Messages arrive intact, once and in order, whatever the wire does.

# shellcheck source=tests/system/lossy_wire.sh
. "${here:?}/lossy_wire.sh"

test_mixed_operations() {
	transfer_on_lossy_wire 16
}

test_empty_requests_are_sent_again() {
	local nth

	defer xsc-model xscale_0 set tx_fault=none
	for nth in 2 50 59; do
		xsc-model xscale_0 set "tx_fault=drop,kind=request,nth=$nth"
		requests empty_requests_inside_a_chain
		expect_eq "$(xsc-model xscale_0 get tx_faults)" 1 "the count of dropped frames"
	done
}
