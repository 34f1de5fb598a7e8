# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# Aims a fault at each command of a reload and of a recovery in turn. Both ports of the first
# card are at it together, since a lost command takes ten seconds to find.

# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"

syndromes=(firmware hardware)
syndrome=0

is_running() {
	[[ $(diagnosis) == *'state: running'* && $(health state) == healthy ]]
}

# reload FAULT
reload() {
	xsc-model "$address" set "$1"
	devlink dev reload "$card"
}

# recover FAULT: from a change in the health report, which takes no command to find.
recover() {
	local before

	before=$(health recover)
	syndrome=$((!syndrome))
	xsc-model "$address" set "$1" "syndrome=${syndromes[syndrome]}"
	wait_for has_recovered "$before"
}

has_recovered() {
	(($(health recover) > $1))
}

# If it loses the command that asks whether it is alive, the card is reset through PCIe.
# One sent just before the failure is not timed out, but written off by the recovery.
losses() {
	busybox dmesg | grep -cE "$address: .*(does not answer|when asked again)" || true
	resets
	diagnosis | sed 's/.*unanswered_commands: //'
}

# Whether any of those figures has risen. The first and the last can also fall.
has_noticed_loss() {
	paste <(echo "$1") <(losses) | awk '$2 > $1 { risen = 1 } END { exit !risen }'
}

is_back() {
	is_running && pings "$peer" && is_active "$device" && [[ $(qp1_state) == working ]]
}

# upset_each_command PORT ACTION OPERATION
upset_each_command() {
	local address=0000:01:00.$1 card=pci/0000:01:00.$1 device=xscale_$(($1 * 2))
	local peers=(192.0.2.2 198.51.100.2) peer nth losses hit=1

	peer=${peers[$1]}
	for ((nth = 1; hit; nth++)); do
		echo "port $1: $2 command $nth of $3"
		losses=$(losses)
		"$3" "fault=$2:nth=$nth"
		wait_for is_back
		hit=$(xsc-model "$address" get faults)
		xsc-model "$address" set fault=none
		# A lost command that nothing waits for is still to be found.
		[[ $2 == fail || $hit == 0 ]] || wait_for has_noticed_loss "$losses"
		wait_for is_back
		expect_connection "$peer" $((7174 + $1))
	done
	((nth > 30)) || fail "only $nth commands"
}

on_both_ports() {
	local reloads

	upset_each_command 0 "$1" reload &
	reloads=$!
	upset_each_command 1 "$1" recover
	wait $reloads
}
