# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Debian's perftest, with each option on the programs that allow it.

# shellcheck source=tests/system/applications.sh
. "${here:?}/applications.sh"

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

test_all_sizes() {
	perftests -a "${bandwidth[@]}" "${latency[@]}"
}

test_both_directions() {
	perftests -b "${bandwidth[@]}"
}

test_many_qps() {
	perftests '-q 16' "${bandwidth[@]}"
}

test_rdma_cm() {
	perftests -R "${bandwidth[@]}" "${latency[@]}"
}

test_events() {
	perftests -e ib_{send,read}_{bw,lat}
}

test_srq() {
	perftests --use-srq ib_send_{bw,lat}
}

# For the matrix, on the chips that have them.
atomics() {
	perftests '' ib_atomic_{bw,lat}
	perftests '-A CMP_AND_SWAP' ib_atomic_bw
}

test_old_post_send() {
	perftests --use_old_post_send "${bandwidth[@]}" "${latency[@]}"
}
