# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# Failures that take a reset, and the other ways to lose a device.

# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"
# shellcheck source=tests/system/helpers/ethernet.sh
. "$here/helpers/ethernet.sh"

test_devlink_info() {
	local info

	info=$(devlink dev info $card)
	expect_match "$info" 'driver xsc_pci.*serial_number [[:alnum:]]'
	expect_match "$info" "asic.rev $(</sys/class/infiniband/xscale_0/hw_rev)"
	expect_eq "${info##* fw }" "$(</sys/class/infiniband/xscale_0/fw_ver)" "firmware version"
}

test_tracepoints() {
	local trace

	write_for_now /sys/kernel/tracing/events/xsc/enable 1
	churn 1
	ping -c 1 192.0.2.2
	trace=$(</sys/kernel/tracing/trace)
	expect_match "$trace" "xsc_command: $address id=[0-9]+ opcode=0x500"
	expect_match "$trace" "xsc_reply: $address id=[0-9]+ opcode=0x500 status=0"
	expect_match "$trace" "xsc_queue_event: $address"
}

test_queue_details() {
	local qps

	start_bystander
	qps=$(rdma -dd resource show qp link xscale_0/1 | sed s/drv_//g)
	expect_match "$(grep 'comm bystander' -A 1 <<<"$qps")" \
		'sq_depth [1-9][0-9]* rq_depth [1-9][0-9]* send_cq [0-9]+ recv_cq [0-9]+ udp_sport [4-6][0-9]{4}'
	# Of a kernel QP the driver also knows the indices, and QP1 keeps receives posted.
	expect_match "$qps" 'rq_posted [1-9][0-9]* rq_outstanding [1-9]'
}

# All that an operator can see of the netdev's configuration
configuration() {
	ip -j -d link show | jq -S 'map(del(.linkinfo.info_slave_data.link_failure_count))'
	ip -j address | jq 'map([.ifname, .addr_info[].local])'
	ip route
	ethtool -g xsc0
	ethtool -l xsc0
	ethtool -k xsc0
	xsc-model $address get filters | sort
	cat /sys/class/infiniband/xscale_0/node_desc
}

configure_much() {
	defer ethtool -G xsc0 rx 512
	ethtool -G xsc0 rx 128
	defer ethtool -K xsc0 tso on
	ethtool -K xsc0 tso off
	defer ip link set xsc0 promisc off
	ip link set xsc0 promisc on
	start_vlan
	defer ip route delete 198.51.100.0/24
	ip route add 198.51.100.0/24 via 192.0.2.2
	write_for_now /sys/class/infiniband/xscale_0/node_desc rack7
	wait_for vlan_answers
	wait_for has_settled
	configuration >configured
}

has_settled() {
	[[ ! $(ip address show tentative) ]]
}

is_as_configured() {
	configuration | diff configured -
}

expect_same_netdev() {
	expect_traffic
	wait_for is_as_configured
	wait_for vlan_answers
	pings -M 'do' -s 8972 192.0.2.2
}

test_devlink_reload() {
	local before

	before=$(resets)
	configure_much
	start_bystander
	devlink dev reload $card
	expect_bystander_told
	expect_same_netdev
	expect_eq "$(resets)" "$before" "PCIe resets"
}

test_function_level_reset() {
	model_set $address flr_resets_rings=on
	configure_much
	start_bystander
	echo 1 >$function/reset
	expect_bystander_told
	expect_same_netdev
}

soak_pcie_errors() {
	local kind before

	configure_much
	for kind in nonfatal fatal; do
		before=$(health recover)
		start_bystander
		xsc-model $address set aer=$kind
		expect_bystander_told
		expect_recovery "$before"
		expect_same_netdev
	done
	expect_match "$(diagnosis)" 'PCI error'
}

suspend_and_resume() {
	local before

	before=$(health error)
	configure_much
	FROZEN=1 start_bystander
	suspend_briefly
	expect_bystander_told
	expect_same_netdev
	expect_eq "$(health error)" "$before" failures
}

soak_hang_of_an_idle_card() {
	local before total

	before=$(health recover)
	configure_much
	total=$(counter xscale_0 rx_read_requests)
	devlink health dump clear $card reporter fw
	xsc-model $address set firmware=hang
	expect_recovery "$before"
	expect_same_netdev
	expect_match "$(devlink health dump show $card reporter fw)" \
		'firmware does not answer.*submitted_ns: [0-9]+ answered: false'
	xsc-model $address set counter=rx_read_requests:+1000
	(($(counter xscale_0 rx_read_requests) >= total + 1000))
}

test_error_in_the_health_report() {
	local before

	before=$(health recover)
	model_set $address syndrome=firmware
	expect_recovery "$before"
	expect_match "$(diagnosis)" 'internal error'
}

soak_lost_reply_needs_no_pcie_reset() {
	local before resets

	before=$(health recover)
	resets=$(resets)
	start_bystander
	xsc-model $address set fault=drop:opcode=0x1203
	counter xscale_0 rdma_tx_pkts
	expect_bystander_told
	expect_recovery "$before"
	expect_eq "$(resets)" "$resets" "PCIe resets"
}

soak_refused_command_in_a_recovery() {
	local before

	before=$(health recover)
	# The queue of QP1's wire, without which the core registers the device all the same
	xsc-model $address set fault=fail:opcode=0x500:nth=$((1 + $(channels))) aer=nonfatal
	expect_recovery "$before"
	expect_eq "$(xsc-model $address get faults)" 1 faults
	expect_connection 192.0.2.2 7174
}

soak_bond_keeps_its_member() {
	local index

	defer xsc-network
	defer ip link delete bond7
	ip link add bond7 type bond mode active-backup miimon 100
	ip address flush dev xsc0
	ip link set xsc0 down
	ip link set xsc0 master bond7
	ip link set bond7 up
	ip address add 192.0.2.1/24 dev bond7
	index=$(</sys/class/net/xsc0/ifindex)
	devlink dev reload $card
	wait_for pings 192.0.2.2
	expect_eq "$(</sys/class/net/bond7/lower_xsc0/ifindex)" "$index" index
}

test_names_and_namespaces_are_kept() {
	local other=pci/0000:02:00.0

	defer rdma dev set renamed name xscale_1
	rdma dev set xscale_1 name renamed
	devlink dev reload $other
	wait_for is_active renamed
	wait_for pings 192.0.2.2
}

soak_name_of_a_failed_card_is_not_taken() {
	local before

	before=$(health recover)
	hold_recovery
	provoke_failure
	wait_for prints error health state
	echo xsc_pci.rdma.1 >/sys/bus/auxiliary/drivers/xsc_ib/unbind
	echo xsc_pci.rdma.0 >/sys/bus/auxiliary/drivers/xsc_ib/unbind
	echo xsc_pci.rdma.0 >/sys/bus/auxiliary/drivers/xsc_ib/bind
	echo xsc_pci.rdma.1 >/sys/bus/auxiliary/drivers/xsc_ib/bind
	expect_eq "$(ls /sys/class/infiniband)" xscale_1 devices
	devlink health recover $card reporter fw
	expect_recovery "$before"
}

test_interface_that_is_down_stays_down() {
	restart_later
	ip link set xsc0 down
	devlink dev reload $card
	expect_eq "$(link_field env xsc0 '.flags | index("UP")')" null
	ip link set xsc0 up
	wait_for pings 192.0.2.2
}

# A network manager or a bond does not try again when the card is back.
test_changes_during_a_failure_take_effect() {
	local before

	before=$(health recover)
	restart_later
	restore_address_later
	hold_recovery
	provoke_failure
	wait_for prints error health state
	ip link set xsc0 mtu 4000 address 02:00:00:00:00:77
	ip link set xsc0 down
	ip link set xsc0 up
	start_vlan
	expect_eq "$(</sys/class/net/xsc0/carrier) $(qp1_state)" '0 stopped' 'carrier and QP1'
	expect_match "$(ethtool -G xsc0 rx 128 2>&1 || true)" busy

	devlink health recover $card reporter fw
	in_peer ip neighbour flush dev xsc1 nud all
	expect_recovery "$before"
	wait_for vlan_answers
	pings -M 'do' -s 3972 192.0.2.2
	expect_match "$(in_peer ip neighbour show 192.0.2.1)" 02:00:00:00:00:77
}

soak_refused_vlan_does_not_keep_the_port_down() {
	local before

	before=$(health recover)
	hold_recovery
	provoke_failure
	wait_for prints error health state
	start_vlan
	xsc-model $address set fault=fail:opcode=0x821:count=2
	devlink health recover $card reporter fw
	expect_recovery "$before"
	logged 'will not register VLAN 7'
}

soak_interface_that_is_opened_during_a_hang_comes_up() {
	local before

	before=$(health recover)
	restart_later
	ip link set xsc0 down
	xsc-model $address set firmware=hang
	ip link set xsc0 up
	expect_recovery "$before"
}

soak_idle_card_that_refuses_everything_is_reset() {
	local before

	before=$(health recover)
	defer xsc-model $address set firmware=ok
	xsc-model $address set firmware=fail
	wait_for prints error health state
	expect_match "$(diagnosis)" 'refuses every command'
	xsc-model $address set firmware=ok
	expect_recovery "$before"
}

is_holding_memory() {
	[[ $(diagnosis) == *'running: false'*'quarantined_buffers: '[1-9]* ]]
}

soak_memory_is_quarantined_until_firmware_has_reset() {
	local before

	before=$(health recover)
	start_bystander
	defer xsc-model $address set firmware=ok
	xsc-model $address set firmware=fail
	kill "$bystander"

	wait_for has_been_reset $(($(resets) + 2))
	is_holding_memory
	expect_eq "$(health state)" error
	expect_failure rmmod xsc_ib
	xsc-model $address set firmware=ok
	expect_recovery "$before"
}

test_object_that_firmware_keeps_is_abandoned() {
	expect_abandoned 0x501 churn_and_expect_quarantine
	expect_abandoned 0x205 faults undead_region_is_out_of_reach
}

soak_recovery_by_hand() {
	local before

	before=$(health recover)
	hold_recovery
	start_bystander
	provoke_failure
	wait_for grep -q told bystander.out
	wait_for prints error health state
	is_holding_memory
	expect_failure churn 1
	devlink health recover $card reporter fw
	expect_bystander_told
	expect_recovery "$before"
}

soak_kernel_consumer_gets_its_flushes() {
	local before

	before=$(health recover)
	hold_recovery
	modprobe xsc_verbs_test
	xsc-model $address set fault=fail:opcode=0x507:count=2
	expect_eq "$(</sys/kernel/debug/xsc_verbs_test/drain_once)" 0 "failed checks"
	rmmod xsc_verbs_test
	wait_for prints error health state
	devlink health recover $card reporter fw
	expect_recovery "$before"
}

soak_impossible_numbers() {
	local before

	before=$(health recover)
	xsc-model $address set fault=garble:opcode=0x200
	churn 1 || true
	expect_recovery "$before"
	expect_match "$(diagnosis)" 'impossible key index'
}

soak_unbind_a_failed_card() {
	defer rebind
	devlink health set $card reporter fw auto_recover false
	provoke_failure
	wait_for prints error health state
	expect_empty_after_unbind "on a failed card"
}

soak_pcie_error_while_unbound() {
	start_unbound
	xsc-model $address set aer=fatal
	wait_for logged 'device recovery'
	rebind
	expect_traffic
}

test_surprise_removal() {
	start_bystander
	xsc-model $address set present=off
	expect_bystander_told
	echo 1 >$function/remove
	xsc-model xscale_0 set present=on
	echo 1 >/sys/bus/pci/rescan
	xsc-network
	expect_traffic
}

soak_rebind_under_traffic() {
	rebind_under_traffic 2
}
