# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Containers that each have a VF of the first card, and see only its RDMA device.
# vm: --append ib_core.netns_mode=0

# shellcheck source=tests/system/applications.sh
. "${here:?}/applications.sh"

pf=/sys/bus/pci/devices/0000:01:00.0

in_pod0() {
	ip netns exec pod0 "$@"
}

in_pod1() {
	ip netns exec pod1 "$@"
}

set_vfs() {
	echo "$1" >$pf/sriov_numvfs
}

give_vf() {
	local vf=$pf/virtfn$1 device

	wait_for compgen -G "$vf/net/*"
	wait_for compgen -G "$vf/infiniband/*"
	device=$(ls "$vf/infiniband")
	ip link set "$(ls "$vf/net")" name net1 netns "pod$1" up
	rdma dev set "$device" netns "pod$1"
	"in_pod$1" ip address add "198.18.0.1$1/24" dev net1
	wait_for "in_pod$1" grep -rqs :ffff: "/sys/class/infiniband/$device/ports/1/gids"
	expect_eq "$("in_pod$1" rdma -j dev | jq -r '.[].ifname')" "$device" 'what the pod sees'
}

test_each_pod_has_a_vf() {
	local pod

	for pod in pod0 pod1; do
		ip netns add $pod
		defer ip netns delete $pod
	done
	defer set_vfs 0
	set_vfs 2
	give_vf 0
	give_vf 1
	rping_between in_pod1 in_pod0 198.18.0.11
}
