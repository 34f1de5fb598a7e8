# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# What is on the cable, judged by the kernel's soft-RoCE, by tshark and by the specification.
# vm: --rxe

# shellcheck source=tests/system/applications.sh
. "${here:?}/applications.sh"

start_capture() {
	background in_soft tcpdump -i soft0 -Z root --immediate-mode -B 32768 -U -w capture 2>tcpdump.log
	tcpdump=$!
	wait_for grep -q listening tcpdump.log
}

# A ping that has reached the file shows that everything before it has.
end_capture() {
	ping -qc 1 -p "$(printf end-of-capture | od -An -tx1 | tr -d ' ')" 192.0.2.3
	wait_for grep -q end-of-capture capture
	kill_quietly "$tcpdump"
}

check_frames() {
	python3 "${here:?}/helpers/check_frames.py" capture "$@"
}

both_ways_with_rxe() {
	DEVICE_B=rxe0 "$@"
	DEVICE_A=rxe0 "$@"
}

soak_addressing() {
	local a=02:1f:67:00:00:01 b=02:1f:67:00:00:02 rules=() row prefix vlan priority kind

	add_vlan env xsc0 1
	add_vlan in_peer xsc1 2
	start_capture
	for row in '192.0.2. 0 0' '2001:db8:: 0 0' '203.0.113. 100 5' '2001:db8:100:: 100 5'; do
		read -r prefix vlan priority <<<"$row"
		rping_between in_peer env "${prefix}2"
		ADDRESS_A=${prefix}1 ADDRESS_B=${prefix}2 \
			datagrams grh_leads_back_to_the_sender extended_cq_names_the_sender
		rules+=("kind=tunnelled source=${prefix}1: source_mac=$a target_mac=$b vlan=$vlan"
			"kind=tunnelled "{source,target}"=${prefix}1: priority=$((vlan ? 3 : 0))")
		for kind in mad rc; do
			rules+=("kind=$kind source=${prefix}1: source_mac=$a target_mac=$b"
				"kind=$kind source=${prefix}2: source_mac=$b target_mac=$a"
				"kind=$kind target=${prefix}1: vlan=$vlan priority=$priority"
				"kind=$kind target=${prefix}2: vlan=$vlan priority=$priority")
		done
	done
	end_capture
	check_frames "${rules[@]}"
}

test_path_attributes() {
	# The kernel folds a flow label into a port: 0xc000 | (0x2345 ^ 0x12345 >> 14).
	local path=(-o mixed -n 10 -t 0x68 -f 0x12345)
	local ttl=(net.ipv4.ip_default_ttl net.ipv6.conf.xsc0.hop_limit)

	# The RDMA core replaces the caller's hop limit with that of the route.
	defer sysctl -q "${ttl[@]/%/=64}"
	sysctl -q "${ttl[@]/%/=33}"
	start_capture
	transfer "${path[@]}"
	ADDRESS_A=2001:db8::1 ADDRESS_B=2001:db8::2 transfer "${path[@]}"
	end_capture
	check_frames source={192.0.2.1,2001:db8::1}': hops=33' 'kind=rc: dscp=26 source_port=58177'
}

soak_type_of_service_of_a_connection() {
	start_capture
	serve in_peer ucmatose -b 192.0.2.2
	wait_for cm_listening in_peer
	ucmatose -s 192.0.2.2 -t 104
	served
	end_capture
	check_frames 'kind=rc: dscp=26' 'kind=mad source=192.0.2.1: dscp=26'
}

soak_tshark_decodes_everything() {
	local opcode

	start_capture
	rping_between in_peer env 192.0.2.2
	rping_between in_peer env 2001:db8::2
	transfer -o mixed -n 60 -s 4K -m 1024
	end_capture
	tshark -n -r capture -Y udp.dstport==4791 -T fields -e infiniband.bth.opcode -e _ws.malformed \
		-o infiniband.try_heuristic_first:FALSE >decoded
	expect_failure grep -v '^[0-9]*.$' decoded
	for opcode in {0..17} 100; do
		grep -qw "^$opcode" decoded || fail "no packet has opcode $opcode"
	done
}

test_rxe_carries_every_operation() {
	both_ways_with_rxe transfer -o mixed -n 100 -s 20K
	both_ways_with_rxe transfer -o mixed -n 100 -s 3K -m 1024
	ADDRESS_A=2001:db8::1 ADDRESS_B=2001:db8::3 DEVICE_B=rxe0 transfer -o mixed -n 50
	both_ways_with_rxe requests empty_requests_inside_a_chain
}

test_datagrams_with_rxe() {
	local cases=(small_sizes largest_sizes random_shapes)

	DEVICE_B=rxe0 datagrams "${cases[@]}"
	ADDRESS_A=2001:db8::1 ADDRESS_B=2001:db8::3 DEVICE_B=rxe0 datagrams small_sizes
	model_set xscale_0 standard_datagrams=on
	DEVICE_A=rxe0 DEVICE_B=xscale_0 datagrams "${cases[@]}" grh_leads_back_to_the_sender
}

soak_tshark_decodes_both_forms_of_datagram() {
	start_capture
	datagrams random_shapes
	DEVICE_B=rxe0 datagrams random_shapes
	end_capture
	check_frames 'kind=tunnelled: target=192.0.2.2' 'kind=ud: target=192.0.2.3'
	tshark -n -r capture -Y udp.dstport==4791 -T fields -e udp.length -e ip.dst \
		-e infiniband.bth.opcode -e infiniband.bth.destqp -e infiniband.deth.q_key \
		-e infiniband.deth.srcqp -e _ws.malformed -o infiniband.try_heuristic_first:FALSE >packets
	# It takes 256 bytes that are sent to QP 1 for a MAD, and ours are random.
	awk -F '\t' -v OFS='\t' '$4 == "0x000001" && $1 ~ /^(288|292)$/ { $7 = "" } { $1 = ""; print }' \
		packets | sort | uniq -c | tee decoded
	expect_eq "$(grep -Ec '\.2\s+10[01]\s+0x0+1\s+0x0+11223344\s+0x0*f8....\s$' decoded)" 2
	expect_eq "$(grep -Ec '\.3\s+10[01]\s+0x\w+\s+0x0+11223344\s+0x0*f8....\s$' decoded)" 2
	expect_eq "$(wc -l <decoded)" 4 'the kinds of packet'
}

soak_rxe_connects() {
	rping_between in_soft env 192.0.2.3
	rping_between env in_soft 192.0.2.1
	rping_between in_soft env 2001:db8::3
	rping_between env in_soft 2001:db8::1
}

soak_rxe_with_loss() {
	model_set xscale_0 loss=1%
	both_ways_with_rxe transfer -o mixed -n 300 -s 16K
}

# For the matrix, since andes neither sends nor answers them.
rxe_atomics() {
	both_ways_with_rxe atomics values_are_right each_addition_happens_once
}

soak_rxe_refuses_the_same_requests() {
	both_ways_with_rxe states responder_depth_0_serves_no_read_or_atomic \
		later_rights_do_not_override_depth_0
	DEVICE_B=rxe0 states empty_requests_need_the_right_to_write
}
