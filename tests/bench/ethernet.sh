#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#
# Usage: tools/vm --count-instructions --rxe -- tests/bench/ethernet.sh
#
# The instructions that Ethernet traffic costs on xsc_eth, and on virtio_net beside it.

set -eu -o pipefail

goal='goal: no more than virtio_net'

# prepare NETDEV [COMMAND...]: COMMAND enters the netdev's namespace.
prepare() {
	"${@:2}" ip link set "$1" mtu 1500
	"${@:2}" ip neighbour replace 192.0.2.99 lladdr 02:00:00:00:00:99 dev "$1"
}

frames_at_xsc0() { cat /sys/class/net/xsc0/statistics/rx_packets; }
frames_at_soft0() { ip netns exec soft cat /sys/class/net/soft0/statistics/rx_packets; }

# measure BYSTANDER ARG...: the cable floods every frame, so the device that takes no part has to
# drop them by their address, before they cost the guest anything.
measure() {
	local before

	before=$("frames_at_$1")
	packet_cost "${@:2}"
	(($("frames_at_$1") - before < 50)) || { echo "$1 received the others' frames" >&2; return 1; }
}

# compare udp|tcp NOTE WHAT...: a line for each figure of packet_cost
compare() {
	local xsc virtio

	xsc=$(measure soft0 "$1" /proc/$$/ns/net 192.0.2.1) || return
	virtio=$(measure xsc0 "$1" /run/netns/soft 192.0.2.3) || return
	paste <(printf '%s\n' "${@:3}") <(echo "$xsc") <(echo "$virtio") |
		awk -F '\t' -v note="$2" '{ printf "%s: xsc=%s virtio_net=%s (%s)\n", $1, $2, $3, note }'
}

prepare xsc0
prepare xsc1 ip netns exec peer
prepare soft0 ip netns exec soft

compare tcp 'only xsc has offloads' "a byte of TCP "{sent,received}", both ends, by default"

# On this cable QEMU gives virtio-net no checksum offload and no TSO.
ethtool -K xsc0 rx off tx off tso off >/dev/null
compare tcp "$goal" "a byte of TCP "{sent,received}", both ends, no offloads"
compare udp "$goal" "a small UDP packet "{sent,received}

# The kernel's interrupt moderation costs a lone packet a timer, and virtio_net does not use it.
echo 0 >/sys/class/net/xsc0/gro_flush_timeout
compare udp "$goal" "a small UDP packet "{sent,received}", no interrupt moderation"
