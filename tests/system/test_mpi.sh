# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# One job of each MPI library. soak_mpi.sh has every size, account and layout.
# vm: --stock

# shellcheck source=tests/system/mpi.sh
. "${here:?}/mpi.sh"

test_mpich() {
	who=user on_two_hosts mpich 16
}

soak_mpich_on_one_host() {
	on_one_host mpich 16
}

test_open_mpi_over_ucx() {
	on_two_hosts open_mpi_ucx 16
}

soak_open_mpi_over_libfabric() {
	who=user on_two_hosts open_mpi_ofi 16
}
