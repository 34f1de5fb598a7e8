# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Debian's perftest, with each option on the programs that allow it.

# shellcheck source=tests/system/applications.sh
. "${here:?}/applications.sh"
# shellcheck source=tests/system/helpers/hosts.sh
. "$here/helpers/hosts.sh"

bandwidth=(ib_{send,write,read}_bw)
latency=(ib_{send,write,read}_lat)

# perftests OPTIONS PROGRAM...
perftests() {
	local options program

	read -ra options <<<"$1"
	for program in "${@:2}"; do
		perftest "$program" "${options[@]}"
	done
}

test_defaults() {
	perftests '' "${bandwidth[@]}" "${latency[@]}"
}

soak_all_sizes() {
	perftests -a "${bandwidth[@]}" "${latency[@]}"
}

soak_both_directions() {
	perftests -b "${bandwidth[@]}"
}

soak_many_qps() {
	perftests '-q 16' "${bandwidth[@]}"
}

soak_rdma_cm() {
	perftests -R "${bandwidth[@]}" "${latency[@]}"
}

soak_events() {
	perftests -e ib_{send,read}_{bw,lat}
}

soak_srq() {
	expect_received 10 $((5 * 65536)) perftests --use-srq ib_send_{bw,lat}
	who=user expect_received 10 $((5 * 65536)) perftests --use-srq ib_send_{bw,lat}
}

# The requests grow from 2 bytes to 8 MiB.
soak_srq_with_all_sizes() {
	expect_received 0 $((5 * ((16 << 20) - 2))) perftest ib_send_bw --use-srq -a
}

# For the soak's matrix. perftest's own buffer is more than Debian lets a user lock.
srq_in_other_ways() {
	local who

	ulimit -l 262144
	for who in root user; do
		expect_received 0 $((10 * ((16 << 20) - 2))) perftests '--use-srq -a' ib_send_{bw,lat}
		expect_received 0 $((4 * 5 * 65536)) perftest ib_send_bw --use-srq -q 4
		expect_received 0 $((5 * 65536)) perftest ib_send_bw --use-srq -e
		expect_received 0 $((5 * 65536)) perftest ib_send_bw --use-srq -R
	done
}

# For the matrix, on the chips that have them.
atomics() {
	perftests '' ib_atomic_{bw,lat}
	perftests '-A CMP_AND_SWAP' ib_atomic_bw
}

soak_old_post_send() {
	perftests --use_old_post_send "${bandwidth[@]}" "${latency[@]}"
}
