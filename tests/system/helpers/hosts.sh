# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Makes the guest's two cards look like two hosts. UCX, libfabric and MPI use every card that they
# find, and use shared memory between processes that seem to be on one machine.

# on_host 0|1 COMMAND...: runs COMMAND as $who, which is root or user, on the host of that card.
# It may lock $locked KiB. The default is the manual's: UCX alone registers more than Debian allows.
on_host() {
	local enter=(unshare --mount)

	(($1)) && enter=(nsenter --net=/run/netns/peer "${enter[@]}")
	# The debug kernel has neither, and only MPI needs them.
	[[ -e /proc/self/ns/uts ]] && enter+=(--uts --ipc)
	"${enter[@]}" "${here:?}/helpers/become_host" "$1" "${who:-root}" "${locked:-262144}" "${@:2}"
}

has_received() {
	(($(counter "$1" rdma_rx_payload_bytes) >= $2))
}

# expect_received BYTES_0 BYTES_1 COMMAND...: each card must receive at least so much RDMA payload.
# A library that cannot use a card falls back to TCP, and says nothing.
expect_received() {
	local card goals=("$1" "$2")

	for card in 0 1; do
		goals[card]=$((goals[card] + $(counter "xscale_$card" rdma_rx_payload_bytes)))
	done
	"${@:3}"
	for card in 0 1; do
		patience=10 wait_for has_received "xscale_$card" "${goals[card]}"
	done
}
