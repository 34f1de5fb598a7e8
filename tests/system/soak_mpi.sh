# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Each MPI library at every power of two, for root and for an ordinary user.
# vm: --stock
# vm: --stock --chip diamond
# timeout: 1200

# shellcheck source=tests/system/mpi.sh
. "${here:?}/mpi.sh"

everywhere() {
	local who

	for who in root user; do
		on_two_hosts "$1" 2
		on_one_host "$1" 2
	done
}

test_mpich() {
	everywhere mpich
}

test_open_mpi_over_ucx() {
	everywhere open_mpi_ucx
}

test_open_mpi_over_libfabric() {
	everywhere open_mpi_ofi
}

# Each rank's SRQ then serves several QPs. The alltoall alone brings each card four messages of 4 MiB.
test_two_ranks_on_each_host() {
	who=user expect_received $((16 << 20)) $((16 << 20)) job mpich host0:2,host1:2 4 64
}

test_accumulate() {
	expect_received 16 8 job mpich host0,host1 2 count
	expect_received 16 8 job open_mpi_ucx host0,host1 2 count -x UCX_FENCE_MODE=weak
}

# This also shows that the other tests would notice a job that fell back to TCP.
test_open_mpi_needs_telling() {
	local before

	before=$(counter xscale_1 rdma_rx_payload_bytes)
	job open_mpi host0,host1 2 4096
	expect_eq "$(counter xscale_1 rdma_rx_payload_bytes)" "$before" "the payload received"
}

# large_job_uses TRANSPORT: UCX is told to expect 1,000 ranks. No counter tells UD's payload from RC's.
large_job_uses() {
	UCX_NUM_EPS=1000 UCX_LOG_LEVEL=info UCX_LOG_FILE=$PWD/ucx.%h on_two_hosts mpich 256
	expect_eq "$(grep -ho 'inter-node.*' ucx.host? | grep -o '[a-z]*_verbs' | sort -u)" "$1" "the transport"
}

test_large_job_goes_by_ud() {
	large_job_uses ud_verbs
}

test_large_job_can_be_kept_on_rc() {
	UCX_TLS=rc,sm,self large_job_uses rc_verbs
}
