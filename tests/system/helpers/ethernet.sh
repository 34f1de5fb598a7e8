# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# For tests of the netdev. An IN argument is a command that enters a namespace, or env.

# statistic IN NETDEV NAME
statistic() {
	local all

	all=$("$1" ethtool -S "$2")
	[[ $all =~ \ $3:\ ([0-9]+) ]] || fail "$2 has no statistic $3"
	echo "${BASH_REMATCH[1]}"
}

# link_field IN NETDEV JQ_FILTER
link_field() {
	"$1" ip -j -s link show "$2" | jq -r ".[0]$3"
}

# answers ADDRESS [OPTION...]
answers() {
	ping -q -c 1 -W 2 "${@:2}" "$1" >/dev/null 2>&1
}

# copy_over_tcp IN_SENDER IN_RECEIVER ADDRESS: and compares what arrives.
copy_over_tcp() {
	local receiver

	[[ -e sent ]] || head -c 300K /dev/urandom >sent
	background "$2" socat -u -b 65536 TCP6-LISTEN:5001,reuseaddr CREATE:received
	receiver=$!
	wait_for listening 5001 "$2"
	"$1" socat -u -b 65536 OPEN:sent "TCP:$3:5001"
	wait "$receiver"
	cmp sent received
}

# The addresses default to the standard ones.
copy_both_ways() {
	copy_over_tcp env in_peer "${2:-192.0.2.2}"
	copy_over_tcp in_peer env "${1:-192.0.2.1}"
}

# stream IN_SENDER IN_RECEIVER ADDRESS: TCP until the test ends, paced to leave the guest some time.
stream() {
	local max_pacing_rate=setsockopt-int=1:47:200000

	background "$2" socat -u -b 65536 TCP6-LISTEN:5002,reuseaddr /dev/null 2>/dev/null
	wait_for listening 5002 "$2"
	background "$1" socat -u -b 65536 /dev/zero "TCP:$3:5002,$max_pacing_rate" 2>/dev/null
	wait_for streaming "$2"
}

streaming() {
	[[ $("$1" ss -Htn state established 'sport = :5002') ]]
}

# expect_refusal REGEX COMMAND...
expect_refusal() {
	expect_failure "${@:2}" &>refusal
	expect_match "$(<refusal)" "$1" "the answer to ${*:2}"
}

expect_unsupported() {
	expect_refusal 'not supported' "$@"
}

# on_card DEVICE REPORT NAME: one line of what the emulated card has been set to
on_card() {
	xsc-model "$1" get "$2" | sed -n "s/^$3 //p"
}

devlink_port_of() {
	devlink -j port | jq -r ".port[] | select(.netdev == \"$1\") | .flavour"
}

# rss_key BYTE: 52 of them, as ethtool takes a key
rss_key() {
	printf "$1:%.0s" {1..51}
	echo "$1"
}

# set_congestion PCI_ADDRESS NAME VALUE
set_congestion() {
	devlink dev param set "pci/$1" name "$2" value "$3" cmode runtime
}

receive_queues() {
	python3 "${here:?}/helpers/receive_queues.py" "$1"
}

on_both() {
	"${@/#NETDEV/xsc0}"
	in_peer "${@/#NETDEV/xsc1}"
}

# VLAN 7 on both cards, as 203.0.113.0/24, until the test ends.
start_vlan() {
	defer on_both ip link delete NETDEV.7
	on_both ip link add link NETDEV name NETDEV.7 up type vlan id 7
	ip address add 203.0.113.1/24 dev xsc0.7
	in_peer ip address add 203.0.113.2/24 dev xsc1.7
}

vlan_answers() {
	on_both ip neighbour flush dev NETDEV.7
	answers 203.0.113.2
}

restore_address_later() {
	defer in_peer ip neighbour flush dev xsc1 nud all
	defer ip link set xsc0 address "$(link_field env xsc0 .address)"
}

# A port that starts with a VLAN numbers its GIDs in another order, so it starts once more.
restart_later() {
	defer xsc-network
	defer ip link set xsc0 down
}

# expect_paced KBIT_PER_SECOND COMMAND...: which sends 256 KiB. Only too little time is a failure.
expect_paced() {
	local start=${EPOCHREALTIME/./}

	"${@:2}"
	((${EPOCHREALTIME/./} - start > 256 * 8 * 1000000 / $1)) || fail "too fast: ${*:2}"
}
