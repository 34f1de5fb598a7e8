# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# The netdev: its data path and its settings.

# shellcheck source=tests/system/helpers/ethernet.sh
. "${here:?}/helpers/ethernet.sh"

tcp_checksum_errors() {
	in_peer nstat -asz TcpInCsumErrors | awk '/^Tcp/ { print $2 }'
}

# expect_tso_since COUNT: diamond-next takes a frame in one piece, so it is offered none.
expect_tso_since() {
	if [[ $(xsc-model xsc0 get chip) == diamond-next ]]; then
		expect_match "$(ethtool -k xsc0)" 'tx-scatter-gather: off.*tcp-segmentation-offload: off'
		expect_eq "$(statistic env xsc0 tx_linearized)" 0 tx_linearized
	else
		(($(queue_statistic xsc0 tx-hw-gso-packets) > $1))
	fi
}

test_tcp_over_ipv4_and_ipv6() {
	local tso verified

	tso=$(queue_statistic xsc0 tx-hw-gso-packets)
	verified=$(in_peer queue_statistic xsc1 rx-csum-unnecessary)
	copy_both_ways
	expect_tso_since "$tso"
	(($(in_peer queue_statistic xsc1 rx-csum-unnecessary) > verified))

	tso=$(queue_statistic xsc0 tx-hw-gso-packets)
	copy_both_ways '[2001:db8::1]' '[2001:db8::2]'
	expect_tso_since "$tso"
	expect_eq "$(in_peer queue_statistic xsc1 rx-csum-bad) $(tcp_checksum_errors)" '0 0' 'bad checksums'
}

# The peer checks in software what each combination puts on the wire.
soak_offloads_off() {
	local feature tso verified

	defer ethtool -K xsc0 sg on tx on tso on
	defer in_peer ethtool -K xsc1 rx on
	in_peer ethtool -K xsc1 rx off
	verified=$(in_peer queue_statistic xsc1 rx-csum-unnecessary)
	copy_over_tcp env in_peer 192.0.2.2
	for feature in tso tx sg; do
		ethtool -K xsc0 $feature off
		tso=$(queue_statistic xsc0 tx-hw-gso-packets)
		copy_over_tcp env in_peer 192.0.2.2
		expect_eq "$(queue_statistic xsc0 tx-hw-gso-packets)" "$tso" 'TSO frames'
	done
	expect_eq "$(in_peer queue_statistic xsc1 rx-csum-unnecessary)" "$verified" 'verified frames'
	expect_eq "$(tcp_checksum_errors)" 0 TcpInCsumErrors
}

# Pages from a file are pieces of 4 KiB, more than a WQE holds.
soak_frames_in_many_pieces() {
	local joined

	joined=$(statistic env xsc0 tx_linearized)
	head -c 300K /dev/urandom >sent
	background in_peer socat -u TCP-LISTEN:5001,reuseaddr CREATE:received
	wait_for listening 5001 in_peer
	python3 -c "import socket
socket.create_connection(('192.0.2.2', 5001)).sendfile(open('sent', 'rb'))"
	wait $!
	cmp sent received
	if [[ $(xsc-model xsc0 get send_segments) == 4 ]]; then
		(($(statistic env xsc0 tx_linearized) > joined))
	fi
}

# checksum_errors Udp|Icmp
checksum_errors() {
	nstat -asz "$1InCsumErrors" | awk '/InCsumErrors/ { print $2 }'
}

# inject_ipv4 HEX: a packet with these headers and 18 bytes of zeros, for xsc0.
inject_ipv4() {
	xsc-model xsc0 set \
		"inject=$(link_field env xsc0 .address | tr -d :)0200000000090800$1$(printf '%036d' 0)"
}

test_bad_checksum_is_not_vouched_for() {
	local ip=4500002e000040004011b6bbc0000202c0000201 udp=13881388001a1234 bad errors

	bad=$(queue_statistic xsc0 rx-csum-bad)
	errors=$(checksum_errors Udp)
	inject_ipv4 $ip$udp
	wait_for prints $((errors + 1)) checksum_errors Udp
	expect_eq "$(queue_statistic xsc0 rx-csum-bad)" $((bad + 1)) 'bad checksums'
}

soak_only_tcp_and_udp_are_vouched_for() {
	local ip=4500002e000040004001b6cbc0000202c0000201 icmp=0800123400010001 errors verified host

	model_set xsc0 recognises_ip=on
	errors=$(checksum_errors Icmp)
	inject_ipv4 $ip$icmp
	wait_for prints $((errors + 1)) checksum_errors Icmp

	# Nor can the card have checked a datagram that came in fragments.
	verified=$(queue_statistic xsc0 rx-csum-unnecessary)
	answers 2001:db8::2
	for host in 192.0.2.1 2001:db8::1; do
		in_peer bash -c "dd if=/dev/zero bs=20000 count=1 >/dev/udp/$host/9"
	done
	answers 192.0.2.2
	expect_eq "$(queue_statistic xsc0 rx-csum-unnecessary)" "$verified" 'verified frames'
}

# ping compares what comes back. Frames up to 256 bytes are copied.
soak_frame_sizes_and_mtus() {
	local mtu size

	defer xsc-network
	for size in 0 17 18 214 215; do
		answers 192.0.2.2 -s $size -p a55a01
	done
	for mtu in 1280 1500 4000 9600; do
		on_both ip link set NETDEV mtu $mtu
		answers 192.0.2.2 -M 'do' -s $((mtu - 28)) -p a55a01
	done
	copy_both_ways
	expect_failure ip link set xsc0 mtu 9601

	in_peer ip link set xsc1 mtu 1500
	expect_failure answers 192.0.2.2 -s 4000
	answers 192.0.2.2
}

test_vlan() {
	start_vlan
	answers 203.0.113.2 -M 'do' -s 8972
	copy_both_ways 203.0.113.1 203.0.113.2
	expect_eq "$(tcp_checksum_errors)" 0 TcpInCsumErrors
}

soak_vlans_outlast_a_new_address_and_a_restart() {
	restart_later
	start_vlan
	restore_address_later
	ip link set xsc0 address 02:00:00:00:00:77
	wait_for vlan_answers

	ip link set xsc0 down
	ip link set xsc0 address 02:00:00:00:00:78
	ip link set xsc0 up
	wait_for vlan_answers
}

# The stack would count a frame on a VLAN that it does not have.
soak_deleted_vlan_is_filtered_out() {
	local before

	start_vlan
	wait_for vlan_answers
	ip link delete xsc0.7
	defer ip link add link xsc0 name xsc0.7 type vlan id 7
	before=$(link_field env xsc0 '.stats64.rx.bytes')
	expect_failure in_peer ping -c 3 -i 0.2 -W 1 -s 8000 -b 203.0.113.255
	(($(link_field env xsc0 '.stats64.rx.bytes') < before + 8000))
}

# Neighbour discovery is multicast.
test_multicast_is_asked_for() {
	model_set xsc0 pf_multicast=off
	on_both ip neighbour flush dev NETDEV
	in_peer ping -c 1 -W 5 2001:db8::1
}

soak_flows_are_spread_over_the_channels() {
	expect_eq "$(receive_queues 192.0.2.2) $(receive_queues 2001:db8::2)" '2 2' queues
	defer in_peer ethtool -L xsc1 combined 2
	in_peer ethtool -L xsc1 combined 1
	expect_eq "$(receive_queues 192.0.2.2)" 1 queues
}

queue_totals_are_the_netdevs() {
	prints "$(link_field env xsc0 '.stats64 | "\(.rx.packets) \(.tx.packets)"')" \
		queue_statistic xsc0 rx-packets tx-packets
}

test_queue_statistics_outlast_their_channels() {
	receive_queues 192.0.2.2
	wait_for queue_totals_are_the_netdevs
	defer ethtool -L xsc0 combined 2
	ethtool -L xsc0 combined 1
	wait_for queue_totals_are_the_netdevs
}

rings() {
	ethtool --json -g xsc0 | jq -r '.[0] | "\(.rx) \(.tx)"'
}

soak_short_rings_wrap() {
	defer xsc-network
	defer on_both ethtool -G NETDEV rx 512 tx 1024
	on_both ethtool -G NETDEV rx 100 tx 64
	expect_eq "$(rings)" '128 64' rings
	expect_failure ethtool -G xsc0 tx 63
	expect_failure ethtool -G xsc0 rx 1025
	on_both ip link set NETDEV mtu 1280
	defer ethtool -K xsc0 tso on
	ethtool -K xsc0 tso off
	copy_both_ways
	# In fragments, this is most of a ring at once.
	answers 192.0.2.2 -s 65000
}

# at_least NUMBER FILE
at_least() {
	(($(<"$2") >= $1))
}

# A slow port takes four frames a second, and the byte limit is out of the way.
test_full_send_queue_stops_and_wakes() {
	local netdev=/sys/class/net/xsc0 limits sent

	limits=$netdev/queues/tx-0/byte_queue_limits
	defer ethtool -L xsc0 combined 2
	defer ethtool -G xsc0 tx 1024
	defer sh -c "echo 0 >$limits/limit_min"
	defer dcb maxrate set dev xsc0 tc-maxrate 0:0
	ethtool -L xsc0 combined 1
	ethtool -G xsc0 tx 64
	echo max >$limits/limit_min
	dcb maxrate set dev xsc0 tc-maxrate 0:16Bps

	sent=$(<$netdev/statistics/tx_packets)
	head -c $((300 * 500)) /dev/zero | tr '\0' '\377' >frames
	background socat -u -b 500 OPEN:frames INTERFACE:xsc0
	wait_for at_least $((60 * 500)) $limits/inflight
	expect_failure at_least $((65 * 500)) $limits/inflight
	dcb maxrate set dev xsc0 tc-maxrate 0:0
	wait_for at_least $((sent + 300)) $netdev/statistics/tx_packets
}

soak_changes_under_traffic() {
	local change packets changes

	defer xsc-network
	stream env in_peer 192.0.2.2
	stream in_peer env 192.0.2.1
	changes=$(</sys/class/net/xsc0/carrier_changes)
	for change in 'ethtool -L xsc0 combined 1' 'ip link set xsc0 mtu 9600' \
		'ethtool -L xsc0 combined 2' 'ip link set xsc0 mtu 9000'; do
		packets=$(link_field env xsc0 .stats64.rx.packets)
		$change
		(($(link_field env xsc0 .stats64.rx.packets) >= packets))
		wait_for answers 192.0.2.2
	done
	expect_eq "$(</sys/class/net/xsc0/carrier_changes)" "$changes" carrier_changes
	ip link set xsc0 down
	xsc-network
	wait_for answers 192.0.2.2
}

writes_exceed() {
	(($(counter xscale_1 rx_write_requests) > $1))
}

expect_more_writes() {
	wait_for writes_exceed $(($(counter xscale_1 rx_write_requests) + 10))
}

test_mtu_change_leaves_rdma_running() {
	local connection

	defer xsc-network
	background nice -n 19 transfer -n 100000000 -d 2
	connection=$!
	expect_more_writes
	ip link set xsc0 mtu 9600
	expect_more_writes
	kill -0 $connection
}

soak_mac_address_and_promiscuous_mode() {
	local original

	original=$(link_field env xsc0 .address)
	restore_address_later
	expect_failure ip link set xsc0 address 01:00:5e:00:00:01

	in_peer ip neighbour replace 192.0.2.1 lladdr 02:00:00:00:00:77 dev xsc1
	expect_failure answers 192.0.2.2
	ip link set xsc0 address 02:00:00:00:00:77
	answers 192.0.2.2

	ip link set xsc0 address "$original"
	background in_peer ping -q -i 0.2 192.0.2.1
	timeout 60 tcpdump -Z root -ni xsc0 -c 1 'ether dst 02:00:00:00:00:77'
}

soak_link_state_and_speed() {
	defer xsc-network
	model_set xsc0 link_speed=25G
	wait_for prints 25000 cat /sys/class/net/xsc0/speed
	expect_match "$(ethtool xsc0)" 'Speed: 25000Mb/s.*Duplex: Full.*Link detected: yes'
	expect_match "$(ethtool -i xsc0)" 'driver: xsc_eth.*firmware-version: v3\.14\.258'

	model_set xsc0 link=down
	wait_for prints 0 cat /sys/class/net/xsc0/carrier
	expect_match "$(ethtool xsc0)" 'Speed: Unknown.*Link detected: no'
	xsc-model xsc0 set link=up
	wait_for answers 192.0.2.2
}

# interrupts_for_pings NANOSECONDS: of the first card, with that time between its polls
interrupts_for_pings() {
	local before

	echo "$1" >/sys/class/net/xsc0/gro_flush_timeout
	before=$(xsc-model xsc0 get interrupts)
	in_peer ping -q -b -c 60 -i 0.002 -W 0.1 192.0.2.255 &>/dev/null || true
	echo $(($(xsc-model xsc0 get interrupts) - before))
}

soak_interrupts_are_coalesced() {
	expect_eq "$(cat /sys/class/net/xsc0/{gro_flush_timeout,napi_defer_hard_irqs} | xargs)" '20000 1'
	defer sh -c 'echo 20000 >/sys/class/net/xsc0/gro_flush_timeout'
	(($(interrupts_for_pings 0) > 2 * $(interrupts_for_pings 500000000)))
	wait_for answers 192.0.2.2
}

# udev would add a port's name to that of the interface.
test_devlink_port_leaves_the_name_alone() {
	expect_eq "$(devlink_port_of xsc0)" physical
	expect_failure cat /sys/class/net/xsc0/phys_port_name
	expect_match "$(devlink dev show pci/0000:01:00.0)" 'nested_devlink:.*auxiliary/xsc_pci.eth'
}
