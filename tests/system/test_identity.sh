# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# What a card says about itself and its port.

# shellcheck source=tests/system/helpers/counters.sh
. "${here:?}/helpers/counters.sh"

device=$sysfs/xscale_0
port=$device/ports/1

identity() {
	cat $device/{hca_type,hw_rev,board_id,fw_ver,node_guid,sys_image_guid,node_type}
}

devinfo() {
	ibv_devinfo -v -d xscale_0 | sed -n "s/^\s*$1:\s*//p"
}

test_sysfs_netlink_and_verbs_agree() {
	local guid

	expect_eq "0x$(<$device/hca_type)" "$(<$device/device/device)"
	expect_eq "$(devinfo vendor_part_id)" $((0x$(<$device/hca_type)))
	expect_eq $(($(devinfo hw_ver))) $(($(<$device/hw_rev)))
	expect_match "$(<$device/board_id)" '^M[CFSV]-[0-9]+'
	expect_eq "$(<$device/node_type)" "1: CA"
	expect_eq "$(devinfo fw_ver)" "$(<$device/fw_ver)"
	rdma dev show xscale_0 | grep -F "fw $(<$device/fw_ver) "
	for guid in node_guid sys_image_guid; do
		expect_match "$(<$device/$guid)" '[1-9a-f]'
		expect_eq "$(devinfo $guid)" "$(<$device/$guid)"
		rdma dev show xscale_0 | grep "$guid $(<$device/$guid)"
	done
}

soak_identity_outlasts_a_reload() {
	identity >earlier
	reload_driver
	identity | diff earlier -
}

# The offsets are those of chip_ver_l, hotfix_num and the firmware's version.
soak_versions_are_the_cards() {
	rebind_with cap_patch=268:4:0x12340b13+272:4:0x56780030+336:4:0x02030104+340:4:77
	expect_eq "$(<$device/hw_rev)" 0xb130030
	expect_eq "$(<$device/fw_ver)" v2.3.260+77
}

test_node_desc_is_writable() {
	defer write_file $device/node_desc "$(<$device/node_desc)"
	printf 'rack 7, slot 2' >$device/node_desc
	expect_eq "$(<$device/node_desc)" 'rack 7, slot 2'
}

test_phys_state_tells_why_a_port_is_down() {
	defer xsc-network
	expect_eq "$(<$port/phys_state)" '5: LinkUp'
	model_set xscale_0 link=down
	wait_for prints '2: Polling' cat $port/phys_state
	ip link set xsc0 down
	wait_for prints '3: Disabled' cat $port/phys_state
	expect_eq "$(<$port/state)" '1: DOWN'
}

# The driver asks for the port's drops and its link every few seconds.
commands_on_demand() {
	xsc-model xscale_0 get command_counts | grep -vE 'QUERY_(HW_STATS_ETH|VPORT_STATE)'
}

link_polls() {
	xsc-model xscale_0 get command_counts | sed -n 's/^QUERY_VPORT_STATE //p'
}

test_reading_costs_no_command() {
	local commands polls start=$SECONDS

	commands=$(commands_on_demand)
	polls=$(link_polls)
	identity
	cat $device/node_desc $port/{state,phys_state,rate,link_layer}
	expect_eq "$(commands_on_demand)" "$commands"
	polls=$(($(link_polls) - polls))
	((polls <= 1 + (SECONDS - start) / 14)) || fail "the link was read $polls times"
}

rate() {
	cut -d' ' -f1 $port/rate
}

test_rate_follows_the_link() {
	local speed

	model_set xscale_0 link_speed=10G
	for speed in 10G 25G 40G 50G 50G-2 100G-2 100G 200G 200G-8 400G-8 400G; do
		xsc-model xscale_0 set link_speed=$speed
		wait_for prints "${speed%G*}" rate
	done
	expect_match "$(devinfo active_width) $(devinfo active_speed)" '^4X .* 100.0 Gbps'
}

poll_rate() {
	while true; do
		cat $port/rate &>/dev/null || true
		ibv_devinfo -v &>/dev/null || true
	done
}

soak_rate_can_be_polled_while_everything_changes() {
	background poll_rate
	for mtu in 1500 9000 1500 9000; do
		ip link set xsc0 down
		ip link set xsc0 mtu $mtu up
	done
	rebind
	(($(rate) >= 100))
}

soak_probe_reports_a_slow_pcie_link() {
	rebind_with pcie_speed=8 pcie_width=4
	busybox dmesg | grep '01:00.0: 31.504 Gb/s available PCIe bandwidth, limited by 8.0 GT/s PCIe x4'
}

test_gsi_sl_takes_only_a_level_or_auto() {
	local file input

	file=$(debugfs_of xscale_0)/gsi_sl
	expect_eq "$(stat -c %a "$file") $(<"$file")" '600 auto'
	defer write_file "$file" auto
	write_file "$file" 6
	for input in 8 -1 '' five 3x '1 2' 4294967299; do
		expect_match "$(write_file "$file" "$input" 2>&1 || true)" 'Invalid argument'
		expect_eq "$(<"$file")" 6
	done
	devlink dev reload pci/0000:01:00.0
	expect_eq "$(<"$file")" 6
}

add_vlan() {
	"${@:3}" ip link add link "$1" name tagged type vlan id 100
	defer "${@:3}" ip link delete tagged
	"${@:3}" ip address add "$2/24" dev tagged
	"${@:3}" ip link set tagged up
}

# The VLAN tags of the MADs that the first card sends to make a connection
mad_tags() {
	xsc-model xscale_0 set capture=mad
	rping -c -a 203.0.113.2 -C 1 >&2
	xsc-model xscale_0 get captured | cut -c25-32 | sort -u | xargs
}

rping_listens() {
	[[ $(in_peer rdma resource show cm_id) == *LISTEN* ]]
}

soak_gsi_sl_is_the_priority_on_the_wire() {
	local file

	file=$(debugfs_of xscale_0)/gsi_sl
	defer write_file "$file" auto
	defer xsc-model xscale_0 set capture=none
	add_vlan xsc0 203.0.113.1
	add_vlan xsc1 203.0.113.2 in_peer
	wait_for grep -qs cb00:7102 $sysfs/xscale_1/ports/1/gids/[0-9]
	background in_peer rping -s -P -a 203.0.113.2
	wait_for rping_listens

	write_file "$file" 5
	expect_eq "$(mad_tags)" 8100a064
	write_file "$file" 7
	expect_eq "$(mad_tags)" 8100e064
	write_file "$file" auto
	expect_eq "$(mad_tags)" 81000064
}
