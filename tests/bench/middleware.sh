# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Usage: tools/vm --rxe --cpus 3 -- tests/system/run --one /src/tests/bench/middleware.sh compare
#
# MPI and UCX as an ordinary user: on two hosts with a card each, and on soft-RoCE connected to
# itself. Both ranks spin, so the third CPU is left to the kernel's workers.

# shellcheck source=tests/system/mpi.sh
. "${here:?}/mpi.sh"
# shellcheck source=tests/system/middleware.sh
. "$here/middleware.sh"

who=user
messages=20000

# On one host UCX has to be kept from shared memory, and MPICH from its own. With its check of
# the destination GID, UCX drops the datagrams that soft-RoCE sends itself over IPv4.
on_rxe() {
	(ulimit -l unlimited && in_soft setpriv --reuid=user env HOME=/tmp UCX_TLS=rc \
		UCX_NET_DEVICES=rxe0:1 UCX_IB_GID_INDEX=1 UCX_UD_VERBS_ETH_DGID_CHECK=n \
		MPIR_CVAR_NOLOCAL=1 "$@")
}

rxe_packets() {
	in_soft rdma -j statistic show link rxe0/1 | jq '.[0].rcvd_pkts'
}

ucx_on_rxe() {
	local command=(sh -c 'exec ucx_perftest "$@" </dev/ptmx' -)

	background on_rxe "${command[@]}" >/dev/null
	wait_for listening 13337 in_soft
	on_rxe "${command[@]}" localhost -t tag_bw -s 8 -n $messages -w 1
}

message_rate() {
	awk '$1 == "Final:" { print $NF }' "$1"
}

# report WHAT OURS THEIRS GOAL
report() {
	awk "BEGIN { printf \"the emulator's $1: xsc=%s rxe=%s ratio=%.2f (goal: $4)\n\", $2, $3, $2 / $3 }"
}

compare() {
	local ours theirs

	cd /tmp || return
	taskset -pc 0,1 $$ >/dev/null
	serve_remote_shell
	expect_received 4000 4000 mpich host0,host1 2 ping_pong >xsc.log
	on_rxe mpirun.mpich -hosts localhost -n 2 exchange.mpich ping_pong >rxe.log
	(($(rxe_packets) >= 1000)) || fail 'MPI did not use soft-RoCE'
	read -r ours _ <xsc.log
	read -r theirs _ <rxe.log
	report 'MPI ping-pong of 8 bytes, us each way' "$ours" "$theirs" 'at most 0.5'

	ucx tag_bw 8 $messages >/dev/null
	ucx_on_rxe >rxe.log
	(($(rxe_packets) >= 1000 + messages)) || fail 'UCX did not use soft-RoCE'
	report "UCX messages of 8 bytes a second" "$(message_rate client.log)" \
		"$(message_rate rxe.log)" 'at least 2'
}
