# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# The Ethernet port's counters, raised by their real causes and read with ethtool.

# shellcheck source=tests/system/helpers/counters.sh
. "${here:?}/helpers/counters.sh"

reader=ethernet_counters
# The network stack sends frames of its own, at priority 0.
ignored='^..[tr]x_(roce_|prio0_(packets|bytes)|.*cast_phy)'

# standard NAME ETHTOOL_ARGUMENT...: one of the second card's standard statistics
standard() {
	in_peer ethtool "${@:2}" | sed -n "s/.*$1: *//p"
}

private() {
	value_of "$1" from_ethtool xsc1 in_peer
}

# of_link NAME: one of the receive statistics that ip shows for the second card
of_link() {
	in_peer ip -j -s -s link show xsc1 | jq ".[0].stats64.rx.$1"
}

missed_frames_are_shown() {
	prints $(($(private rx_discards) + $(private rx_out_of_buffer))) of_link missed_errors
}

test_standard_statistics_are_not_repeated() {
	expect_failure grep -E '^[rt]x_(packets|bytes|errors|dropped|multicast|csum_\w+|tso) ' \
		<(from_ethtool xsc0)
}

test_roce_traffic_and_its_priority() {
	# DSCP 26 has priority 3. A SEND has 58 bytes of headers, and its ACK 62.
	expect_rises {A.tx,B.rx,B.tx,A.rx}_{roce,prio3}_packets=4 \
		{A.tx,B.rx}_{roce,prio3}_bytes=$((4 * 158)) {B.tx,A.rx}_{roce,prio3}_bytes=$((4 * 62)) \
		-- transfer -o send -n 4 -s 100 -d 1 -t $((26 << 2))
}

# send_frames COUNT DESTINATION: from the first card
send_frames() {
	local i

	for ((i = 0; i < $1; i++)); do
		printf '%b' "\\x${2//:/\\x}\\x02\\x00\\x00\\x00\\x00\\x09\\x88\\xb5$(printf '%050d' 0)" |
			socat -u - INTERFACE:xsc0
	done
}

silence_the_stack() {
	defer xsc-network
	defer sysctl -qw net.ipv6.conf.xsc0.disable_ipv6=0
	defer in_peer sysctl -qw net.ipv6.conf.xsc1.disable_ipv6=0
	sysctl -qw net.ipv6.conf.xsc0.disable_ipv6=1
	in_peer sysctl -qw net.ipv6.conf.xsc1.disable_ipv6=1
	ip neighbour flush dev xsc0
	in_peer ip neighbour flush dev xsc1
}

soak_frames_by_destination() {
	local ignored='^..[tr]x_prio0_'

	silence_the_stack
	expect_rises {A.tx,B.rx}_unicast_phy=1 -- send_frames 1 02:1f:67:00:00:02
	expect_rises {A.tx,B.rx}_multicast_phy=2 -- send_frames 2 01:00:5e:00:00:63
	expect_rises {A.tx,B.rx}_broadcast_phy=3 -- send_frames 3 ff:ff:ff:ff:ff:ff
	expect_eq "$(standard MulticastFramesReceivedOK -S xsc1 --all-groups)" \
		"$(private rx_multicast_phy)"
	expect_eq "$(standard BroadcastFramesReceivedOK -S xsc1 --all-groups)" \
		"$(private rx_broadcast_phy)"
}

receive_errors() {
	cat $sysfs/xscale_1/ports/1/counters/port_rcv_errors
}

soak_fcs_errors() {
	local before

	before=$(receive_errors)
	expect_rises B.rx_fcs_errors=2 -- with_fault xscale_1 rx_fault=fcs:kind=request:count=2 transfer
	expect_eq "$(standard FrameCheckSequenceErrors -S xsc1 --all-groups)" "$(private rx_fcs_errors)"
	wait_for prints "$(private rx_fcs_errors)" of_link crc_errors
	expect_eq "$(of_link errors)" "$(private rx_fcs_errors)"
	expect_eq "$(receive_errors)" $((before + 2))
}

soak_discards() {
	local before

	before=$(receive_errors)
	expect_rises B.rx_discards=2 B.rx_prio0_discards=2 \
		-- with_fault xscale_1 rx_fault=drop:kind=request:count=2 transfer
	wait_for missed_frames_are_shown
	expect_eq "$(receive_errors)" $((before + 2))
}

test_pause_frames() {
	expect_rises B.tx_pause=3 A.rx_pause=3 \
		-- with_fault xscale_1 rx_fault=congest:kind=request:count=3 transfer -n 5
	expect_match "$(ethtool -a xsc0 2>&1)" 'not supported'
}

test_pfc_frames() {
	local ignored="$ignored|prio3_(packets|bytes|pause_duration)"

	defer dcb pfc set dev xsc0 prio-pfc all:off
	defer in_peer dcb pfc set dev xsc1 prio-pfc all:off
	dcb pfc set dev xsc0 prio-pfc 3:on
	in_peer dcb pfc set dev xsc1 prio-pfc 3:on
	expect_rises {B.tx,A.rx}_prio3_pause=2 \
		-- with_fault xscale_1 rx_fault=congest:kind=request:count=2 transfer -n 5 -t $((26 << 2))
}

test_pause_storms() {
	local ignored="$ignored|_pause$"

	expect_rises B.tx_pause_storm_warn=1 -- with_fault xscale_1 rx_fault=stall:kind=request transfer
	expect_rises B.tx_pause_storm_{warn,triggered}=1 \
		-- with_fault xscale_1 rx_fault=storm:kind=request transfer
}

flap() {
	xsc-model xscale_1 set link=down
	wait_for prints '1: DOWN' cat $sysfs/xscale_1/ports/1/state
	xsc-model xscale_1 set link=up
	xsc-network
}

soak_link_flaps() {
	expect_rises B.link_down_cnt=1 B.link_up_cnt=1 -- flap
	expect_eq "$(standard 'Link Down Events' -I xsc1)" "$(private link_down_cnt)"
	expect_eq "$(<$sysfs/xscale_1/ports/1/counters/link_downed)" "$(private link_down_cnt)"
}

soak_counters_that_firmware_lacks_are_absent() {
	defer reload_driver
	model_set xscale_1 unsupported=0x1213+0x833
	reload_driver
	from_ethtool xsc1 in_peer >shown
	grep rx_fcs_errors shown
	expect_failure grep -E 'link_down_cnt|prio3_pause' shown
	expect_eq "$(standard 'Link Down Events' -I xsc1) $(private stats_query_errors)" ' 0'
}

soak_hung_firmware_leaves_the_last_values() {
	local packets errors

	transfer
	packets=$(private rx_roce_packets)
	errors=$(private stats_query_errors)
	model_set xscale_1 firmware=hang
	expect_eq "$(private rx_roce_packets)" "$packets"
	(($(private stats_query_errors) > errors))
}

# Every frame that the port took was either delivered or found the ring empty.
accounted_for() {
	echo $(($(of_link packets) + $(private rx_out_of_buffer)))
}

soak_empty_receive_ring() {
	local total dropped sys=(ip netns exec peer tee)

	defer in_peer ethtool -G xsc1 rx "$(in_peer ethtool --json -g xsc1 | jq '.[0].rx')"
	in_peer ethtool -G xsc1 rx 64
	xsc-network
	silence_the_stack
	total=$(accounted_for) dropped=$(private rx_out_of_buffer)

	# After each poll the ring is now left alone for three seconds.
	defer ip netns exec peer bash -c 'echo 20000 >/sys/class/net/xsc1/gro_flush_timeout'
	echo 3000000000 | "${sys[@]}" /sys/class/net/xsc1/gro_flush_timeout
	head -c $((500 * 60)) /dev/zero | tr '\0' '\377' >frames
	socat -u -b 60 OPEN:frames INTERFACE:xsc0
	wait_for prints $((total + 500)) accounted_for
	(($(private rx_out_of_buffer) > dropped))
	wait_for missed_frames_are_shown
}
