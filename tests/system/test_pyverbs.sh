# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# The generic tests of rdma-core. The number is how many must pass: all that soft-RoCE passes,
# less those that need a feature which the chip reports absent.
# timeout: 1200

suite=(python3 "${here:?}/helpers/pyverbs_suite.py" xscale_0)

# generic_suite env|as_user
generic_suite() {
	local passes=79

	is_diamond && passes=88
	defer sysctl -q vm.nr_hugepages=0
	sysctl -q vm.nr_hugepages=16
	"$1" "${suite[@]}" $passes
}

soak_generic_suite() {
	generic_suite env
}

# For the soak's matrix.
generic_suite_as_user() {
	generic_suite as_user
}

# For the matrix, on a card that takes several receive SGEs.
qp_suite() {
	"${suite[@]}" 16 test_qp
}

# For the matrix, on the chips that have them. The other two tests need XRC.
atomic_suite() {
	"${suite[@]}" 7 test_atomic
}
