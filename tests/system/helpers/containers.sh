# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Pods as Kubernetes' shared-device plugin has them: each is a network namespace with an interface
# of its own on a card's, and all see the same RDMA device. Pod N has the addresses 198.18.0.N and
# 2001:db8:18::N. Pods below 100 are on the first card, and the others on the second.

# shellcheck source=tests/system/applications.sh
. "${here:?}/applications.sh"
# shellcheck source=tests/system/helpers/ethernet.sh
. "$here/helpers/ethernet.sh"

card_of() {
	echo $(($1 >= 100))
}

mac_of() {
	printf '02:00:00:00:18:%02x' "$1"
}

# card_has CARD LINE: among its receive filters.
card_has() {
	grep -qx "$2" <(xsc-model "xscale_$1" get filters)
}

card_lacks() {
	! card_has "$@"
}

# add_pod N [PARENT_SUFFIX [TYPE...]]: until the test ends, or delete_pod. Defines in_podN.
add_pod() {
	local card host=env type=("${@:3}") own_mac=(address "$(mac_of "$1")")

	card=$(card_of "$1")
	((card)) && host=in_peer
	(($# > 2)) || type=(macvlan mode bridge)
	[[ ${type[0]} == ipvlan ]] && own_mac=()
	eval "in_pod$1() { nsenter --net=/run/netns/pod$1 \"\$@\"; }"

	ip netns add "pod$1"
	defer delete_pod "$1"
	$host ip link add link "xsc$card${2-}" name net1 "${own_mac[@]}" netns "pod$1" type "${type[@]}"
	"in_pod$1" ip -batch - <<-END
		link set lo up
		link set net1 up
		address add 198.18.0.$1/24 dev net1
		address add 2001:db8:18::$1/64 dev net1 nodad
	END
	wait_for grep -qs "^2001:0db8:0018:.*:$(printf %04d "$1")" \
		/sys/class/infiniband/"xscale_$card"/ports/1/gids/*
}

# A namespace goes some time after its name, so the interface is deleted first.
delete_pod() {
	[[ -e /run/netns/pod$1 ]] || return 0
	"in_pod$1" ip link delete net1 || true
	ip netns delete "pod$1"
}

# between A B PREFIX COMMAND...: runs a program of lib/pair.h with its ends in two pods.
between() {
	DEVICE_A=xscale_$(card_of "$1") ADDRESS_A=$3$1 DEVICE_B=xscale_$(card_of "$2") ADDRESS_B=$3$2 \
		"${@:4}"
}

# pods_talk A B [PREFIX]: through QP1, RC and UD.
pods_talk() {
	local prefix=${3:-198.18.0.}

	rping_between "in_pod$2" "in_pod$1" "$prefix$2"
	between "$1" "$2" "$prefix" datagrams grh_leads_back_to_the_sender
}

# three_pods_talk [PARENT_SUFFIX [TYPE...]]: in every way, across the cable and within a card.
three_pods_talk() {
	local pod prefix

	for pod in 1 2 101; do
		add_pod $pod "$@"
	done
	for prefix in 198.18.0. 2001:db8:18::; do
		for pod in 2 101; do
			pods_talk 1 $pod $prefix
			between $pod 1 $prefix transfer -o mixed -n 50
		done
	done
	card_has 0 'promiscuous off'
}

# record CARD: starts a record of the RoCE frames that it sends.
record() {
	xsc-model "xscale_$1" set capture=roce
}

# recorded CARD COLUMNS: the distinct values of those hexadecimal digits.
recorded() {
	xsc-model "xscale_$1" get captured | cut -c"$2" | sort -u | xargs
}

# expect_source CARD MAC [TAG]: of all the frames since record.
expect_source() {
	local expected=${2//:/}${3:+8100$3}

	expect_eq "$(recorded "$1" 13-$((12 + ${#expected})))" "$expected" "the source on the wire"
}

# add_parent_vlan ID: xsc0.ID and xsc1.ID, with no address.
add_parent_vlan() {
	defer on_both ip link delete "NETDEV.$1"
	on_both ip link add link NETDEV name "NETDEV.$1" up type vlan id "$1"
}
