# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Virtual functions: their identity, their traffic and their life.

# shellcheck source=tests/system/helpers/sriov.sh
. "${here:?}/helpers/sriov.sh"

soak_each_vf_has_its_own_identity() {
	defer set_vfs 0
	set_vfs 4
	expect_eq "$(sort -u $pf/{,virtfn?/}net/*/address | wc -l)" 5 addresses
	expect_eq "$(sort -u $pf/{,virtfn?/}infiniband/*/node_guid | wc -l)" 5 'node GUIDs'
	expect_eq "$(sort -u $pf/{,virtfn?/}infiniband/*/sys_image_guid | wc -l)" 1 'system GUIDs'
	expect_eq "$(sort -u $pf/virtfn?/infiniband/*/hca_type)" 1112 hca_type
	expect_eq "$(link_field env xsc0 '.vfinfo_list[].address')" "$(cat $pf/virtfn?/net/*/address)"
	expect_eq "$(devlink_port_of "$(name_of 0 net)")" virtual
}

test_a_vf_has_no_say_over_the_port() {
	local vf

	defer set_vfs 0
	set_vfs 1
	vf=$(name_of 0 net)
	expect_match "$(ethtool "$vf")" 100000baseCR4
	expect_failure dcb pfc show dev "$vf"
	expect_unsupported ethtool -s "$vf" autoneg off speed 25000
	expect_unsupported ethtool --set-fec "$vf" encoding off
	expect_unsupported ethtool -m "$vf"
	expect_unsupported ethtool -p "$vf" 1
	expect_failure ethtool --set-tunable "$vf" pfc-prevention-tout 0
	expect_failure devlink dev param show "pci/$(address_of 0)" name cnp_dscp
}

test_traffic_to_a_vf_the_pf_and_the_wire() {
	local other

	start_vfs 2
	copy_over_tcp in_vf0 in_vf1 192.0.2.11
	copy_over_tcp in_vf0 env 192.0.2.1
	copy_over_tcp in_vf0 in_peer 192.0.2.2
	copy_over_tcp in_peer in_vf1 192.0.2.11
	for other in vf1 xscale_0 xscale_1; do
		between vf0 $other -o mixed -n 20 -s 16K
		between $other vf0 -o mixed -n 20 -s 16K
	done
}

vf_counters() {
	grep -r --exclude=lifespan '' "/sys/class/infiniband/$1/hw_counters" | sort
}

soak_a_vf_counts_only_its_own_traffic() {
	local idle writes

	start_vfs 2
	idle=$(vf_counters vf1)
	expect_eq "$(wc -l <<<"$idle")" 12 'the number of counters'
	writes=$(counter xscale_0 rx_write_requests)

	between xscale_1 vf0 -n 7 -s 100
	between xscale_1 vf0 -o read -n 3 -s 100
	between vf0 xscale_1 -n 5 -s 1000
	expect_eq "$(counter vf0 rx_write_requests) $(counter vf0 rx_read_requests)" '7 3' requests
	# The trial of QP1's copier has moved 256 bytes each way.
	expect_eq "$(counter vf0 rdma_rx_payload_bytes)" $((256 + 700)) rdma_rx_payload_bytes
	expect_eq "$(counter vf0 rdma_tx_payload_bytes)" $((256 + 5300)) rdma_tx_payload_bytes
	expect_eq "$(counter xscale_0 rx_write_requests)" "$writes" "the PF's requests"

	between xscale_1 xscale_0 -n 7
	expect_eq "$(vf_counters vf1)" "$idle" "the other VF's counters"
}

soak_the_pf_sets_the_mac_address() {
	local mac=02:12:34:56:78:9a

	start_vfs 2
	ip link set xsc0 vf 1 mac $mac
	expect_failure ip link set xsc0 vf 1 mac 01:00:5e:00:00:01
	expect_failure ip link set xsc0 vf 2 mac $mac
	xsc-model xsc0 set fault=fail:opcode=0x821
	expect_failure ip link set xsc0 vf 1 mac 02:00:00:00:00:01
	expect_eq "$(link_field env xsc0 '.vfinfo_list[1].address')" $mac

	devlink dev reload "pci/$(address_of 1)"
	expect_eq "$(link_field in_vf1 vf1 .address)" $mac
	wait_for has_ipv4_gid vf1
	between xscale_1 vf1
	between xscale_1 vf0
	expect_match "$(in_peer ip neighbour show 192.0.2.11)" $mac
}

soak_multicast_and_vlans_reach_a_vf() {
	start_vfs 1
	in_vf0 ip address add 2001:db8::10/64 dev vf0 nodad
	wait_for answers 2001:db8::10
	start_vlan
	in_vf0 ip link add link vf0 name vf0.7 up type vlan id 7
	in_vf0 ip address add 203.0.113.10/24 dev vf0.7
	wait_for answers 203.0.113.10
}

# The model checks the order. An announcement could hand the key tables to the host.
soak_a_vf_starts_as_under_the_vendors_driver() {
	model_set xsc0 cap_msix=off
	start_vfs 1
	expect_match "$(xsc-model vf0 get command_counts)" 'ANNOUNCE_DRIVER_INSTANCE 0'

	model_set xsc0 cap_msix=on
	model_set xsc0 unsupported=0x115+0x10c+0x11c+0x851
	rebind_vf 0
	configure_vf 0
	between vf0 xscale_1
}

soak_link_follows_the_port() {
	start_vfs 1
	defer xsc-network
	model_set xsc0 link=down
	wait_for prints DOWN link_field in_vf0 vf0 .operstate
	xsc-model xsc0 set link=up
	wait_for answers 192.0.2.10
}

has_written() {
	(($(counter "$1" rx_write_requests) > 10))
}

load_the_vfs() {
	start_vfs 2
	stream in_vf0 in_vf1 192.0.2.11
	stream in_vf1 in_peer 192.0.2.2
	background between vf0 vf1 -n 100000000 -d 2 2>/dev/null
	background between xscale_1 vf0 -n 100000000 -d 2 2>/dev/null
	wait_for has_written vf0
	wait_for has_written vf1
}

soak_disable_under_traffic() {
	load_the_vfs
	set_vfs 0
	[[ ! -e /sys/class/infiniband/vf0 && ! -e /sys/class/infiniband/vf1 ]]
	transfer

	set_vfs 1
	configure_vf 0
	between vf0 xscale_1
}

# An unbind runs the same code, but the PCI core then fails its own check of its rescan lock.
soak_removing_the_pf_removes_its_vfs() {
	load_the_vfs
	echo 1 >$pf/remove
	expect_eq "$(compgen -G '/sys/bus/pci/devices/0000:01:*')" '' 'what is left of the card'
	echo 1 >/sys/bus/pci/rescan
	xsc-network
	transfer
}

soak_vfs_outlast_a_reload_of_the_pf() {
	start_vfs 1
	ip link set xsc0 vf 0 mac 02:12:34:56:78:9b
	rebind_vf 0
	configure_vf 0
	devlink dev reload "pci/${pf##*/}"
	wait_for answers 192.0.2.10
	between vf0 xscale_1
	expect_eq "$(link_field env xsc0 '.vfinfo_list[0].address')" 02:12:34:56:78:9b
}

soak_refusal_leaves_no_vfs() {
	defer set_vfs 0
	defer devlink dev reload "pci/${pf##*/}"
	model_set xsc0 cap_patch=60:2:2
	devlink dev reload "pci/${pf##*/}"
	expect_refusal range set_vfs 3
	xsc-model xsc0 set fault=fail:opcode=0x104
	expect_failure set_vfs 2
	expect_eq "$(<$pf/sriov_numvfs) $(link_field env xsc0 '.vfinfo_list | length')" '0 0'
	set_vfs 2
	expect_eq "$(link_field env xsc0 '.vfinfo_list | length')" 2
}
