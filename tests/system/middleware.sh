# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Runs the programs that come with UCX, libfabric, rsockets and fio, on two hosts. None is told
# which card or transport to use.

# shellcheck source=tests/system/applications.sh
. "${here:?}/applications.sh"
# shellcheck source=tests/system/helpers/hosts.sh
. "$here/helpers/hosts.sh"

is_serving() {
	[[ -e /proc/$server ]] || fail "the server has ended: $(<server.log)"
	"$@"
}

# serve_on_host PORT|cm COMMAND...
serve_on_host() {
	local ready=(listening "$1")

	[[ $1 == cm ]] && ready=(cm_listening)
	serve on_host 1 "${@:2}"
	patience=120 wait_for is_serving "${ready[@]}" in_peer
}

client() {
	on_host 0 "$@" >client.log 2>&1 || fail "the client failed: $(<client.log) $(<server.log)"
	served
	cat client.log server.log
}

# ucx TEST SIZE COUNT [COMPLAINTS]: ucx_perftest cannot check its data, so that is left to MPI.
ucx() {
	# Without a terminal it expects to have been started by mpirun.
	local command=(sh -c 'exec ucx_perftest "$@" </dev/ptmx' -) bytes=(0 $(($2 * $3)))

	[[ $1 == ucp_get ]] && bytes=($(($2 * $3)) 0)
	serve_on_host 13337 "${command[@]}"
	expect_received "${bytes[@]}" client "${command[@]}" 192.0.2.2 -t "$1" -s "$2" -n "$3" -w 1
	expect_match "$(<client.log)" "Final: +$3 "
	expect_eq "$(sed -nE 's/.*UCX +(ERROR|WARN) .*: //p; t; /UCX +(ERROR|WARN)/p' ./*.log | sort -u)" \
		"${4-}" "what UCX complained of"
}

# For the tests that end with ucp_worker_fence(), whose default mode UCX 1.18 has only for mlx5.
fenced_ucx() {
	ucx "$@" $'Unsupported operation\nflush(remote) is not supported'
}

# rxm SIZE COUNT
rxm() {
	local command=(fi_pingpong -p 'verbs;ofi_rxm' -e rdm -c -S "$1" -I "$2")

	serve_on_host 47592 "${command[@]}"
	expect_received $(($1 * $2)) $(($1 * $2)) client "${command[@]}" 192.0.2.2
	expect_match "$(<client.log)" " $2 +=$2 "
}

# rsockets SIZE COUNT [OPTION...]
rsockets() {
	local command=(rstream -T verify -S "$1" -C "$2" -I 1 "${@:3}")

	serve_on_host cm "${command[@]}"
	expect_received $(($1 * $2)) $(($1 * $2)) client "${command[@]}" -s 192.0.2.2
	# It exits with 0 after a failed transfer, but then prints no result.
	expect_match "$(<client.log)" 'custom +[0-9]'
	expect_match "$(<server.log)" 'custom +[0-9]'
}

# fio_job VERB: fio allows no RNR retry, so the server needs a request for each of the 64 SENDs.
fio_job() {
	local bytes=(0 $((4 << 20))) command=(fio --name=job --ioengine=rdma --port=8998 --thread --bs=64k
		--size=4m)

	[[ $1 == read ]] && bytes=($((4 << 20)) 0)
	# Only SENDs pass through the server's job, which can then check them.
	[[ $1 == send ]] && command+=(--verify=pattern --verify_pattern=0x0123456789abcdef)
	serve_on_host cm "${command[@]}" --rw=read --iodepth=64
	expect_received "${bytes[@]}" client "${command[@]}" --rw=write --do_verify=0 \
		--hostname=192.0.2.2 --verb="$1"
	expect_match "$(<client.log)" 'WRITE: .* io=4096KiB'
}
