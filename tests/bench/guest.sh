#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#
# Usage: tools/vm --rxe -- tests/bench/guest.sh
#
# What the driver costs the card, and how fast the emulated card is beside soft-RoCE.

set -eu -o pipefail
shopt -s inherit_errexit
# shellcheck source=tests/system/lib.sh
. "${0%/*}/../system/lib.sh"

# perftest COLUMN PROGRAM SERVER-DEVICE CLIENT-DEVICE [OPTION...]
perftest() {
	"$2" -F -x 1 -d "$3" "${@:5}" >/dev/null &
	wait_for listening 18515
	"$2" -F -x 1 -d "$4" "${@:5}" localhost | awk -v column="$1" '$1 ~ /^[0-9]+$/ { print $column }'
	wait $!
}

# Soft-RoCE talks to itself, which is its fastest: no packet crosses an emulated NIC.
beside_rxe() {
	local ours theirs

	ours=$(perftest "$3" "$4" xscale_1 xscale_0 "${@:5}")
	theirs=$(perftest "$3" "$4" rxe0 rxe0 "${@:5}")
	awk "BEGIN { printf \"the emulator's $1: xsc=%s rxe=%s ratio=%.2f (goal: $2)\n\", \
		$ours, $theirs, $ours / $theirs }"
}

modprobe xsc_verbs_test
cost doorbell_cost kernel_doorbell_cost query_port_cost connection_cost registration | grep goal
cost helper_beside_sends helper_beside_an_srq | grep goal
as_user cost kernel_route | grep goal
"${0%/*}/scrape.sh"
beside_rxe 'ib_write_bw at 64 KiB, MiB/s' 'at least 10' 4 ib_write_bw -n 3000
beside_rxe 'ib_write_lat at 2 bytes, median us' 'at most 1' 5 ib_write_lat -n 2000
