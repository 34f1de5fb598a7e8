# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# vm: --two-ports
#
# The functions of a card have different counters, and each counts its own traffic.

# shellcheck source=tests/system/helpers/counters.sh
. "${here:?}/helpers/counters.sh"

test_only_pf_0_has_the_global_counters() {
	expect_eq "$(names_of from_netlink xscale_2)" \
		"$(from_netlink xscale_0 | names_of grep -v ^global_)"
	[[ -e $(debugfs_of xscale_2)/counters && ! -e $(debugfs_of xscale_2)/global_counters ]]
	expect_eq "$(times_asked xscale_2 QUERY_HW_GLOBAL_STATS)" 0
}

second_ports() {
	DEVICE_A=xscale_2 DEVICE_B=xscale_3 "$@"
}

test_traffic_moves_only_its_own_port() {
	ignored=^$ expect_rises -- second_ports transfer -n 5
	second_ports expect_rises B.rx_write_requests=5 A.rdma_tx_payload_bytes=500 \
		-- transfer -n 5 -s 100
}

test_guids_tell_functions_from_cards() {
	expect_eq "$(sort -u $sysfs/xscale_[0-3]/node_guid | wc -l)" 4
	expect_eq "$(<$sysfs/xscale_2/sys_image_guid)" "$(<$sysfs/xscale_0/sys_image_guid)"
	[[ $(<$sysfs/xscale_1/sys_image_guid) != "$(<$sysfs/xscale_0/sys_image_guid)" ]]
}

test_a_vf_has_twelve_counters_in_its_own_order() {
	local pf=$sysfs/xscale_0/device vf

	defer write_file $pf/sriov_numvfs 0
	write_file $pf/sriov_numvfs 1
	vf=$(ls $pf/virtfn0/infiniband)
	expect_own_values "$vf" 0
	expect_eq "$(wc -l <shown)" 12
	expect_eq "$(head -n 5 "$(debugfs_of "$vf")/counters_names" | xargs)" \
		"$(echo rdma_{tx,rx}_{pkts_func,payload_bytes} out_of_sequence)"
	expect_eq "$(<"$sysfs/$vf/ports/1/counters/port_xmit_packets")" \
		"$(counter "$vf" rdma_tx_pkts_func)"
	expect_eq "$(counter "$vf" stats_query_errors)" 0
	expect_eq "$(xscstat --json "$vf" | jq -c '.[0] | [.virtual_function, .uplink.current.width]')" \
		'[true,16]'
}
