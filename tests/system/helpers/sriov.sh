# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Virtual functions of the first card. VF n is the RDMA device vfn, and the netdev vfn
# in a namespace of that name, with the address 192.0.2.1n.

# shellcheck source=tests/system/helpers/ethernet.sh
. "${here:?}/helpers/ethernet.sh"

pf=/sys/bus/pci/devices/0000:01:00.0

in_vf0() {
	nsenter --net=/run/netns/vf0 "$@"
}

in_vf1() {
	nsenter --net=/run/netns/vf1 "$@"
}

set_vfs() {
	echo "$1" >$pf/sriov_numvfs
}

# name_of VF net|infiniband
name_of() {
	ls "$pf/virtfn$1/$2"
}

address_of() {
	basename "$(readlink "$pf/virtfn$1")"
}

has_ipv4_gid() {
	grep -qs :ffff: "/sys/class/infiniband/$1/ports/1/gids/"?
}

has_tried_qp1() {
	[[ $(devlink health diagnose "pci/$(address_of "$1")" reporter qp1) == *working* ]]
}

configure_vf() {
	rdma dev set "$(name_of "$1" infiniband)" name "vf$1"
	ip link set "$(name_of "$1" net)" name "vf$1" netns "vf$1"
	"in_vf$1" ip link set "vf$1" mtu 9000 up
	"in_vf$1" ip address add "192.0.2.1$1/24" dev "vf$1"
	wait_for prints '4: ACTIVE' cat "/sys/class/infiniband/vf$1/ports/1/state"
	wait_for has_ipv4_gid "vf$1"
	wait_for has_tried_qp1 "$1"
}

start_vfs() {
	local vf

	defer on_both ip neighbour flush dev NETDEV
	for ((vf = 0; vf < $1; vf++)); do
		ip netns add vf$vf
		defer ip netns delete vf$vf
	done
	defer set_vfs 0
	set_vfs "$1"
	for ((vf = 0; vf < $1; vf++)); do
		configure_vf $vf
	done
}

# between DEVICE DEVICE OPTION...
between() {
	DEVICE_A=$1 DEVICE_B=$2 nice -n 19 transfer "${@:3}"
}

rebind_vf() {
	local address

	address=$(address_of "$1")
	echo "$address" >/sys/bus/pci/drivers/xsc_pci/unbind
	echo "$address" >/sys/bus/pci/drivers/xsc_pci/bind
}
