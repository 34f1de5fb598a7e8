# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# PFC, ETS and classification, set with dcb and seen in the traffic.

# shellcheck source=tests/system/helpers/ethernet.sh
. "${here:?}/helpers/ethernet.sh"

lossless() {
	dcb -j pfc show dev xsc0 | jq -c '[.prio_pfc | indices(true)[]]'
}

ets() {
	dcb -j ets show dev xsc0 | jq -c ".$1"
}

# priorities_of DSCP [IN NETDEV]
priorities_of() {
	"${2:-env}" dcb -N -j app show dev "${3:-xsc0}" dscp-prio |
		jq -c "[.dscp_prio[]? | select(.[0] == $1)[1]]"
}

# expect_priority PRIORITY OPTION...: of four WRITEs, as they leave and as they arrive
expect_priority() {
	local sent received

	sent=$(statistic env xsc0 "tx_prio$1_packets")
	received=$(statistic in_peer xsc1 "rx_prio$1_packets")
	transfer -n 4 -s 100 "${@:2}"
	wait_for prints $((sent + 4)) statistic env xsc0 "tx_prio$1_packets"
	wait_for prints $((received + 4)) statistic in_peer xsc1 "rx_prio$1_packets"
}

check_pfc() {
	defer dcb pfc set dev xsc0 prio-pfc all:off
	dcb pfc set dev xsc0 prio-pfc 3:on
	expect_eq "$(lossless)" '[3]'
	dcb pfc set dev xsc0 prio-pfc 3:off 1:on
	expect_eq "$(lossless)" '[1]'
}

check_pfc_limit() {
	expect_failure dcb pfc set dev xsc0 prio-pfc all:on 1:off
	expect_eq "$(lossless)" '[1]'
}

test_pfc() {
	model_set xsc0 pfc_polls=3
	model_set xsc0 lossless_priorities=2
	expect_eq "$(lossless)" '[]'
	check_pfc
	check_pfc_limit
	dcb pfc set dev xsc0 prio-pfc 7:on
	expect_eq "$(lossless)" '[1,7]'
	expect_failure dcb pfc set dev xsc0 delay 100
}

soak_pfc_on_older_firmware() {
	model_set xsc0 unsupported=0x1021
	model_set xsc0 pfc_polls=3
	model_set xsc0 lossless_priorities=2
	check_pfc
	check_pfc_limit
}

test_pfc_on_the_oldest_firmware() {
	model_set xsc0 unsupported=0x1021+0x101a+0x101b
	model_set xsc0 unsupported_status=0x52
	model_set xsc0 pfc_polls=3
	check_pfc
	check_pfc_limit
}

soak_congestion_pauses_only_the_lossless_priority() {
	local name=tx_prio3_pause_duration paused global

	defer on_both dcb pfc set dev NETDEV prio-pfc all:off
	on_both dcb pfc set dev NETDEV prio-pfc 3:on
	paused=$(statistic in_peer xsc1 $name)
	global=$(statistic env xsc0 rx_pause)

	xsc-model xsc1 set rx_fault=congest:kind=request
	transfer -t $((8 << 2))
	expect_eq "$(statistic env xsc0 rx_pause)" $((global + 1)) rx_pause
	expect_eq "$(statistic in_peer xsc1 $name)" "$paused" $name

	xsc-model xsc1 set rx_fault=congest:kind=request
	transfer -t $((26 << 2))
	(($(statistic in_peer xsc1 $name) > paused))
	expect_eq "$(statistic env xsc0 rx_prio3_pause_duration)" "$(statistic in_peer xsc1 $name)"
}

test_ets() {
	local shares='[30,5,5,60,0,0,0,0]'

	expect_eq "$(ets 'tc_bw | add')" 100
	expect_eq "$(ets prio_tc)" '[0,1,2,3,4,5,6,7]'
	defer dcb ets set dev xsc0 tc-tsa all:ets tc-bw all:12 0:16
	dcb ets set dev xsc0 tc-tsa all:ets 6:strict 7:strict tc-bw all:0 0:30 1:5 2:5 3:60
	expect_eq "$(ets tc_bw)" "$shares"
	expect_eq "$(ets 'tc_tsa | indices("strict")')" '[6,7]'

	expect_failure dcb ets set dev xsc0 prio-tc 3:1
	expect_failure dcb ets set dev xsc0 tc-tsa 5:cbs
	xsc-model xsc0 set fault=fail:opcode=0x100c
	expect_failure dcb ets set dev xsc0 tc-bw 0:60 3:30
	expect_eq "$(ets tc_bw)" "$shares"
}

test_dscp_map_steers_rdma() {
	expect_eq "$(priorities_of 26) $(priorities_of 26 in_peer xsc1)" '[3] [3]'
	expect_priority 3 -t $((26 << 2))

	defer on_both dcb app replace dev NETDEV dscp-prio 26:3
	on_both dcb app replace dev NETDEV dscp-prio 26:2
	expect_eq "$(priorities_of 26)" '[2]'
	expect_priority 2 -t $((26 << 2))

	xsc-model xsc0 set fault=fail:opcode=0x1000
	expect_failure dcb app add dev xsc0 dscp-prio 26:6
	expect_failure dcb app add dev xsc0 stream-port-prio 80:6
	expect_eq "$(priorities_of 26)" '[2]'
}

soak_a_new_driver_finds_what_the_card_has_kept() {
	defer dcb app replace dev xsc0 dscp-prio 10:1 46:5
	defer dcb pfc set dev xsc0 prio-pfc all:off
	dcb app replace dev xsc0 dscp-prio 10:4
	dcb app del dev xsc0 dscp-prio 46:5
	dcb pfc set dev xsc0 prio-pfc 4:on
	rmmod xsc_eth
	modprobe xsc_eth
	xsc-network
	expect_eq "$(priorities_of 10) $(priorities_of 46) $(lossless)" '[4] [] [4]'
}

has_gid() {
	grep -qs ":$2\$" "/sys/class/infiniband/$1/ports/1/gids/"*
}

soak_trust_chooses_between_dscp_and_pcp() {
	export ADDRESS_A=203.0.113.1 ADDRESS_B=203.0.113.2

	defer on_both ip link delete NETDEV.7
	on_both ip link add link NETDEV name NETDEV.7 up type vlan id 7
	ip address add $ADDRESS_A/24 dev xsc0.7
	in_peer ip address add $ADDRESS_B/24 dev xsc1.7
	wait_for has_gid xscale_0 cb00:7101
	wait_for has_gid xscale_1 cb00:7102

	expect_match "$(dcb apptrust show dev xsc0)" 'order: dscp *$'
	expect_priority 3 -t $((26 << 2)) -l 5
	defer on_both dcb apptrust set dev NETDEV order dscp
	on_both dcb apptrust set dev NETDEV order pcp
	expect_priority 5 -t $((26 << 2)) -l 5

	expect_failure dcb apptrust set dev xsc0 order dscp pcp
	expect_match "$(dcb apptrust show dev xsc0)" 'order: pcp *$'
}

soak_maxrate_slows_only_its_priority() {
	defer dcb maxrate set dev xsc0 tc-maxrate all:0
	dcb maxrate set dev xsc0 tc-maxrate 3:500Bps
	expect_eq "$(on_card xsc0 port_settings priority_kbps)" '0 0 0 512 0 0 0 0'
	expect_eq "$(dcb -j maxrate show dev xsc0 | jq -c .tc_maxrate)" '[0,0,0,512,0,0,0,0]'
	expect_paced 512 transfer -n 64 -s 4K -t $((26 << 2))
	transfer -n 1000 -s 64K -t $((8 << 2))

	expect_failure dcb maxrate set dev xsc0 tc-maxrate 3:400000001Bps
	xsc-model xsc0 set fault=fail:opcode=0x100a:nth=2
	expect_failure dcb maxrate set dev xsc0 tc-maxrate 1:1600Bps 2:1600Bps
	expect_eq "$(on_card xsc0 port_settings priority_kbps)" '0 0 0 512 0 0 0 0'
}

# storms_after_stall MILLISECONDS: with that timeout, for a stall of half a second
storms_after_stall() {
	local before

	before=$(statistic env xsc0 tx_pause_storm_triggered)
	ethtool --set-tunable xsc0 pfc-prevention-tout "$1"
	xsc-model xsc0 set rx_fault=stall:kind=ack
	transfer >&2
	echo $(($(statistic env xsc0 tx_pause_storm_triggered) - before))
}

test_watchdog() {
	defer ethtool --set-tunable xsc0 pfc-prevention-tout 1000
	expect_eq "$(storms_after_stall 600) $(storms_after_stall 400) $(storms_after_stall 0)" '0 1 0'
	expect_match "$(ethtool --get-tunable xsc0 pfc-prevention-tout)" ': 0$'
	ethtool --set-tunable xsc0 pfc-prevention-tout 65535
	expect_failure ethtool --set-tunable xsc0 pfc-prevention-tout 4001
	expect_match "$(ethtool --get-tunable xsc0 pfc-prevention-tout)" ': 400$'
}

# inject_lldp SOURCE: the last byte of its address
inject_lldp() {
	xsc-model xsc0 set "inject=0180c200000e0200000000${1}88cc$(printf '%092d' 0)"
}

test_lldp_is_handed_to_the_host() {
	background tcpdump -Z root -p -eni xsc0 -c 1 ether proto 0x88cc &>seen
	wait_for grep -q listening seen
	expect_match "$(dcb dcbx show dev xsc0)" '^lld-managed ieee'
	inject_lldp 01

	defer dcb dcbx set dev xsc0 lld-managed ieee
	dcb dcbx set dev xsc0 host ieee
	expect_match "$(dcb dcbx show dev xsc0)" '^host ieee'
	inject_lldp 02
	wait_for grep -q 02:00:00:00:00:02 seen
	expect_failure dcb dcbx set dev xsc0 host cee
}

pfc_cap() {
	dcb -j pfc show dev xsc0 | jq .pfc_cap
}

soak_number_of_lossless_priorities() {
	defer reload_driver
	model_set xsc0 lossless_priorities=3
	reload_driver
	expect_eq "$(pfc_cap) $(lossless)" '3 []'
	model_set xsc0 unsupported=0x1021+0x101a+0x101b
	reload_driver
	expect_eq "$(pfc_cap)" 1
}
