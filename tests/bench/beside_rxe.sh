#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#
# Usage: tools/vm --rxe --count-instructions --set firmware_latency_us=100 -- tests/bench/beside_rxe.sh
#
# Instructions of the whole guest, from one card to the other and from soft-RoCE to itself,
# which is its cheapest way. Each mailbox command adds its bare cost to the goal.

set -eu -o pipefail
# shellcheck source=tests/system/lib.sh
. "${0%/*}/../system/lib.sh"

cases=(datagrams regions connections)

modprobe xsc_verbs_test
cat /sys/kernel/debug/xsc_verbs_test/costs
{
	whole_cost bare_command
	DEVICE_A=rxe0 DEVICE_B=rxe0 ADDRESS_B=192.0.2.3 NAMESPACE_B=/run/netns/soft \
		in_soft whole_cost "${cases[@]}"
	ADDRESS_B=192.0.2.2 NAMESPACE_B=/run/netns/peer whole_cost "${cases[@]}"
} | awk -F '|' '
	NF < 2 { next }
	!bare { bare = $2; print $1 ": " bare; next }
	!($1 in rxe) { rxe[$1] = $2; next }
	{
		goal = rxe[$1] + $3 * bare
		printf "%s: xsc=%d rxe=%d", $1, $2, rxe[$1]
		if ($3)
			printf " commands=%.1f", $3
		printf " (goal: at most %d)%s\n", goal, ($2 > goal ? " MISSED" : "")
	}'
