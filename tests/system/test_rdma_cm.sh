# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# The connection manager, and with it QP1.

# shellcheck source=tests/system/applications.sh
. "${here:?}/applications.sh"

set_mtu() {
	ip link set xsc0 mtu "$1"
	in_peer ip link set xsc1 mtu "$1"
}

test_ipv4_and_ipv6() {
	rping_between in_peer env 192.0.2.2
	rping_between env in_peer 2001:db8::1
}

soak_local_address() {
	rping_between env env 192.0.2.1
	rping_between env env 2001:db8::1
}

soak_interface_mtus() {
	local row mtu active works

	defer set_mtu 9000
	for row in '1500 1024 yes' '2143 1024 yes' '2144 1024 no' '4191 1024 no' '4192 4096 yes'; do
		read -r mtu active works <<<"$row"
		set_mtu "$mtu"
		expect_match "$(ibv_devinfo -d xscale_0)" "active_mtu:\s+$active "
		if [[ $works == yes ]]; then
			rping_between in_peer env 192.0.2.2
		else
			serve in_peer rping -s -a 192.0.2.2
			wait_for cm_listening in_peer
			expect_failure rping -c -a 192.0.2.2 -C 1
			kill_quietly "$server"
		fi
	done
	expect_eq "$(dmesg | grep -c 'xscale_1: refused a path MTU of 2048: .* 4192 or more')" 1 \
		'the number of explanations'
}

test_bad_frames_are_dropped() {
	local malformed bad_qkey

	malformed=$(counter xscale_0 ud_rx_malformed) bad_qkey=$(counter xscale_0 ud_rx_bad_qkey)
	python3 "${here:?}/helpers/qp1_frames.py" \
		"$(in_peer ip -j link show xsc1 | jq -r '.[0].address')" "$(</sys/class/net/xsc0/address)"
	rping_between in_peer env 192.0.2.2
	(($(counter xscale_0 ud_rx_malformed) > malformed))
	expect_eq "$(counter xscale_0 ud_rx_bad_qkey)" $((bad_qkey + 2))
}

# A frame that is too long fails the raw queue, and firmware refuses its next two starts.
soak_listener_outlasts_failed_restarts() {
	local frame

	serve env rping -s -a 192.0.2.1 -C 1
	wait_for cm_listening
	model_set xscale_0 long_mad_error=on
	xsc-model xscale_0 set fault=fail:opcode=0x502:count=2
	frame=$(PYTHONPATH=$here/helpers python3 -c \
		'import qp1_frames; print(qp1_frames.build(4, "rtu", {"size": 4400}).hex())' \
		02:00:00:00:00:01 "$(</sys/class/net/xsc0/address)")
	xsc-model xscale_0 set inject="$frame"
	wait_for prints 2 xsc-model xscale_0 get faults
	in_peer rping -c -a 192.0.2.1 -C 1
	served
	expect_match "$(qp1_health diagnose)" 'working.*cannot start its queue'
}

copier_is_at() {
	local qp="$1 max_sra=1 max_rra=1"

	expect_eq "$(xsc-model xscale_0 get loopback_qps)" "$qp"$'\n'"$qp" "the copier's QPs"
}

test_copier_connects_as_an_application_would() {
	knock 192.0.2.2
	copier_is_at '192.0.2.1 vlan=0'

	defer xsc-network
	defer ip address delete 2001:db8::1/64 dev xsc0
	ip address delete 192.0.2.1/24 dev xsc0
	wait_for lacks_ipv4
	knock 2001:db8::2
	copier_is_at '2001:db8::1 vlan=0'
}

lacks_ipv4() {
	! grep -qs :ffff: /sys/class/infiniband/xscale_0/ports/1/gids/?
}

qp1_health() {
	devlink health "$1" pci/0000:01:00.0 reporter qp1
}

# The MAD layer goes on waiting for an answer, so only its trace shows IB_WC_GENERAL_ERR.
soak_failed_copier_fails_the_request() {
	local tracing=/sys/kernel/tracing knocker

	defer sh -c "echo 0 >$tracing/events/ib_mad/enable"
	echo 1 >$tracing/events/ib_mad/ib_mad_send_done_handler/enable
	: >$tracing/trace
	model_set xscale_0 rc_dma_keys=off
	background knock 192.0.2.2
	knocker=$!
	wait_for grep -q 'WC Status' $tracing/trace
	expect_match "$(grep -m 1 'WC Status' $tracing/trace)" 'WC Status 21 '
	expect_match "$(qp1_health show) $(qp1_health diagnose)" 'state error.*failed.*cannot copy'
	expect_match "$(dmesg)" 'QP1 cannot copy'
	expect_failure grep ib_modify_qp <(dmesg)

	xsc-model xscale_0 set rc_dma_keys=on
	wait $knocker
	expect_match "$(qp1_health show) $(qp1_health diagnose)" 'state healthy.*working'
}

soak_copier_is_tried_before_it_is_needed() {
	defer knock 192.0.2.2
	model_set xscale_0 rc_dma_keys=off
	rmmod xsc_ib
	modprobe xsc_ib
	xsc-network
	expect_match "$(qp1_health show)" 'state error'
	expect_match "$(qp1_health diagnose) $(devlink health diagnose pci/0000:02:00.0 reporter qp1)" \
		'state: failed.*state: working'
}
