# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Runs programs/mpi/exchange.c under Debian's two MPI libraries, as the manual says to. Hosts need
# names of their own, and so Debian's kernel: the debug kernel has no UTS namespaces.

# shellcheck source=tests/system/helpers/hosts.sh
. "${here:?}/helpers/hosts.sh"

# Each launcher takes HOSTS RANKS, and the argument of the program.
mpich() {
	on_host 0 mpirun.mpich -launcher rsh -launcher-exec "$here/helpers/remote_shell" \
		-hosts "$1" -n "$2" exchange.mpich "$3"
}

# Unbound, since each host would give its first rank the same CPU of the guest.
open_mpi() {
	on_host 0 mpirun.openmpi --mca plm_ssh_agent "$here/helpers/remote_shell" --allow-run-as-root \
		--bind-to none --host "$1" -n "$2" "${@:4}" exchange.openmpi "$3"
}

open_mpi_ucx() {
	open_mpi "$@" --mca pml ucx --mca osc ucx
}

open_mpi_ofi() {
	open_mpi "$@" --mca pml cm --mca mtl ofi --mca osc ucx
}

# bytes_for FACTOR: what each rank receives in the five operations.
bytes_for() {
	local size total=$((4 << 20))

	for ((size = 1; size < 4 << 20; size *= $1)); do
		((total += size))
	done
	echo $((5 * total))
}

# Open MPI's daemon detaches, and the ranks of a failed job would spin through later tests.
end_job() {
	pkill -KILL '^(exchange\.|prted)' || true
}

# The launchers reach the second host through this.
serve_remote_shell() {
	background on_host 1 socat TCP-LISTEN:5140,bind=host1,reuseaddr EXEC:sh,nofork,stderr
	wait_for listening 5140 in_peer
}

# job LAUNCHER HOSTS RANKS FACTOR|count [OPTION...]: a warning from a library fails it too.
job() {
	local result="counted to $((2 * $3))"

	[[ $4 == count ]] || result="each received $(bytes_for "$4") bytes intact"
	defer end_job
	[[ $2 != *host1* ]] || serve_remote_shell
	"$@" 2>&1 | tee job.log
	expect_eq "$(<job.log)" "$3 ranks $result" "the output"
}

# on_two_hosts LAUNCHER FACTOR
on_two_hosts() {
	expect_received "$(bytes_for "$2")" "$(bytes_for "$2")" job "$1" host0,host1 2 "$2"
}

# on_one_host LAUNCHER FACTOR: UCX takes shared memory for some of the messages, and the card for
# the rest. Those are more than one of the five operations has, on two ranks.
on_one_host() {
	expect_received $(($(bytes_for "$2") * 2 / 5)) 0 job "$1" host0:2 2 "$2"
}
