#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#
# What reading the counters costs firmware and the reader.
# Usage: tools/vm --rxe -- tests/bench/scrape.sh

set -eu -o pipefail

port=/sys/class/infiniband/xscale_0/ports/1
rxe=/sys/class/infiniband/rxe0/ports/1
readers=32
rounds=9

model() {
	xsc-model xscale_0 "$@"
}

refreshes() {
	model get command_counts | sed -n 's/^QUERY_HW_STATS_RDMA //p'
}

milliseconds() {
	echo $((${EPOCHREALTIME/./} / 1000))
}

median() {
	printf '%s\n' "$@" | sort -n | sed -n "$(($# / 2 + 1))p"
}

ratio() {
	awk "BEGIN { printf \"%.2f\", $1 / $2 }"
}

cost_of_a_refresh() {
	local trips commands

	sleep 0.5
	trips=$(model get round_trips) commands=$(model get commands)
	cat $port/hw_counters/rdma_tx_pkts >/dev/null
	echo $(($(model get round_trips) - trips)) $(($(model get commands) - commands))
}

# The median, since the netdev's periodic query may fall into any one reading.
one_refresh() {
	local costs trips commands

	model set firmware_latency_us=100000
	mapfile -t costs < <(for _ in {1..5}; do cost_of_a_refresh; done)
	model set firmware_latency_us=0
	read -r trips commands <<<"$(median "${costs[@]}")"
	echo "scrape: round trips per refresh: $trips, for $commands commands (goal: 1)"
}

# The core caches hw_counters but not counters/, so half of the readers take each.
many_readers() {
	local directories=(hw_counters counters) pids=() pid before start lifespans

	before=$(refreshes) start=$(milliseconds)
	for ((i = 0; i < readers; i++)); do
		scrape "$port/${directories[i % 2]}" 4000 >/dev/null &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
	lifespans=$((($(milliseconds) - start) / $(<$port/hw_counters/lifespan)))
	echo "scrape: refreshes per lifespan under $readers readers:" \
		"$(ratio $(($(refreshes) - before)) $lifespans) (goal: at most 1)"
}

# In turns, so that both suffer alike from whatever else the host does.
sweep_cost() {
	local ours=() theirs=() xsc soft

	for ((i = 0; i < rounds; i++)); do
		ours+=("$(scrape $port/hw_counters 500)")
		theirs+=("$(scrape $rxe/hw_counters 500)")
	done
	xsc=$(median "${ours[@]}") soft=$(median "${theirs[@]}")
	echo "scrape: ns per counter in a sweep of hw_counters, in the VM, median of $rounds:" \
		"xsc=$xsc rxe=$soft ratio=$(ratio "$xsc" "$soft") (goal: at most 1.2)"
}

one_refresh
many_readers
sweep_cost
