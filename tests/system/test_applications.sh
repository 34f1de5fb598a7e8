# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Programs that we did not write, unmodified.

# shellcheck source=tests/system/applications.sh
. "${here:?}/applications.sh"

test_rc_pingpong() {
	pingpong ibv_rc_pingpong -c
	pingpong ibv_rc_pingpong -c -N -e
}

soak_srq_pingpong() {
	pingpong ibv_srq_pingpong -c
}

soak_ucmatose() {
	serve in_peer ucmatose -b 192.0.2.2 -c 4
	wait_for cm_listening in_peer
	expect_match "$(ucmatose -s 192.0.2.2 -c 4)" 'data transfers complete'
	served
}

soak_qperf() {
	serve in_peer qperf
	wait_for listening 19765 in_peer
	qperf -cm1 -t 1 192.0.2.2 rc_bw rc_lat rc_rdma_read_bw quit | tee client.log
	served
	expect_eq "$(grep -Ec '(bw|latency) += +[0-9.]*[1-9]' client.log)" 3 "the count of results"
}

soak_libfabric() {
	local options=(-p verbs -e msg -I 20 -S 4096 -c)

	serve in_peer fi_pingpong "${options[@]}" -d xscale_1
	wait_for listening 47592 in_peer
	expect_match "$(fi_pingpong "${options[@]}" -d xscale_0 192.0.2.2)" '4k +20 +=20'
	served
}
