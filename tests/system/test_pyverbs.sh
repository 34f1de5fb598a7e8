# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# The generic tests of rdma-core. The number is how many must pass.
# timeout: 1200

pyverbs() {
	python3 "${here:?}/helpers/pyverbs_suite.py" xscale_0 "$@"
}

test_generic_suite() {
	defer sysctl -q vm.nr_hugepages=0
	sysctl -q vm.nr_hugepages=16
	pyverbs 65
}

# For the matrix, on a card that takes several receive SGEs.
qp_suite() {
	pyverbs 5 test_qp
}

# For the matrix, on the chips that have them. The other two tests need XRC.
atomic_suite() {
	pyverbs 7 test_atomic
}
