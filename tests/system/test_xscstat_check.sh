# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Each finding of xscstat --check, and that its cure works.

# shellcheck source=tests/system/helpers/counters.sh
. "${here:?}/helpers/counters.sh"
# shellcheck source=tests/system/helpers/talkers.sh
. "$here/helpers/talkers.sh"

address=0000:01:00.0

# Leaves the lines in "report", and prints the status.
status_of_check() {
	local status=0

	${caller-} xscstat --check --interval 0.1 "${subject:-$address}" >report || status=$?
	cat report >&2
	echo $status
}

# expect_report STATUS PATTERN...: a line for each pattern, and no other
expect_report() {
	local pattern

	expect_eq "$(status_of_check)" "$1" "the status"
	for pattern in "${@:2}"; do
		grep -qE "^[^ ]+: $pattern" report || fail "no line matches '$pattern'"
	done
	expect_eq "$(wc -l <report)" $(($# - 1)) "the number of lines"
}

# A condition for wait_for
finds() {
	[[ $(status_of_check) == 1 ]] && grep -E "$1" report
}

expect_healthy() {
	wait_for prints 0 status_of_check
}

# Runs the command that the report gives.
apply_cure() {
	sed -n 's/.* Cure: //p' report | grep . | sh -ex
}

test_a_healthy_guest() {
	expect_eq "$(xscstat --check | xargs)" 'xscale_0: ok xscale_1: ok'
	subject=xscale_1 caller=in_peer expect_report 0 'ok$'
	caller=as_user expect_report 0 'ok$'
	expect_eq "$(xscstat --check --json -i 0.1 xscale_0 | jq -c '.[0] | [.status, .findings]')" \
		'["ok",[]]'
}

soak_what_cannot_be_checked_is_neither_healthy_nor_a_fault() {
	subject=xscale_1 caller=as_user expect_report 3 'unchecked: mtu: .*as root' 'unchecked: lossless'

	set_lifespan xscale_0 5000
	expect_report 3 'unchecked: counters: .*stale for 5 s.* --interval 6'
}

soak_old_firmware_is_neither_healthy_nor_a_fault() {
	rebind_with unsupported=0x1203+0x1009+0x1042
	expect_report 3 'unchecked: '{errors,lossless,congestion}': this firmware'
}

soak_an_interface_that_is_down() {
	defer xsc-network
	in_peer ip link set xsc1 down
	subject=xscale_1 caller=as_user expect_report 1 'fault: link: the link is down' unchecked{,}
	subject=xscale_1 expect_report 1 'fault: link: the interface xsc1 is down'
	apply_cure
	subject=xscale_1 expect_healthy
}

# expect_link_reason KEY=VALUE PATTERN
expect_link_reason() {
	model_set xscale_0 "$1"
	wait_for finds "fault: link: the link of xsc0 is down: $2"
}

soak_a_link_that_is_down_and_why() {
	defer expect_healthy
	expect_link_reason link=down 'autonegotiation finds no partner. Advice: check the cable'
	expect_link_reason link_down_reason=22 "RS FEC does not lock. Cure: ethtool --set-fec xsc0"
	expect_link_reason link_down_reason=999 'the card gives no reason'
	expect_link_reason module=none 'no cable is plugged in'
}

test_a_slow_pcie_link() {
	model_set xscale_0 pcie_width=8
	expect_report 0 'note: pcie: 16 GT/s x8' 'ok$'
	model_set xscale_0 pcie_speed=8
	expect_report 1 "fault: pcie: 8 GT/s x8 carries 63 Gb/s, less than the port's 100.* 16 GT/s x16"
	expect_eq "$(xscstat --check --json -i 0.1 xscale_0 |
		jq -c '.[0] | [.status, (.findings[] | .check, .advice[:6])]')" '["fault","pcie","reseat"]'
}

soak_an_mtu_at_which_rdma_cm_fails() {
	local mtu

	defer ip link set xsc0 mtu 9000
	for mtu in 1120 2143 4192; do
		ip link set xsc0 mtu $mtu
		expect_report 0 'ok$'
	done
	for mtu in 2144 4191; do
		ip link set xsc0 mtu $mtu
		expect_report 1 "fault: mtu: rdma_cm cannot connect over xsc0: at an MTU of $mtu"
	done
	apply_cure
	expect_healthy

	ip link add link xsc0 name "v';id" mtu 1119 up type vlan id 5
	defer ip link delete "v';id"
	expect_report 1 "fault: mtu: .* over v';id: at an MTU of 1119"
	apply_cure
	expect_healthy
}

forget_default_class() {
	echo 0 >/sys/kernel/config/rdma_cm/xscale_0/ports/1/default_roce_tos
	rmdir /sys/kernel/config/rdma_cm/xscale_0 || true
}

soak_roce_on_a_lossy_priority() {
	defer dcb pfc set dev xsc0 prio-pfc all:off
	dcb pfc set dev xsc0 prio-pfc 3:on
	caller=as_user expect_report 3 "unchecked: lossless: cannot read rdma_cm's default.* as root"
	expect_report 1 'fault: lossless: by default .* class 0 on priority 0, .* 3 is lossless.* 104'
	defer forget_default_class
	apply_cure
	expect_report 0 'ok$'

	start_talker job
	tell job 'class 104' 'connect 1'
	expect_report 0 'ok$'
	tell job 'class 32' 'connect 2'
	expect_report 1 "fault: lossless: 2 of the QPs, .* talker .* 32 on priority 1.* class 104"
	tell job destroy destroy

	defer dcb apptrust set dev xsc0 order dscp
	dcb apptrust set dev xsc0 order pcp
	expect_report 1 'fault: lossless: 1 of the QPs, .* 104 on priority 0' 'fault: lossless: by default'
	apply_cure
	expect_report 0 'ok$'
}

soak_congestion_control_that_is_off() {
	local side

	for side in rp np; do
		defer devlink dev param set pci/$address name dcqcn_${side}_enable value true cmode runtime
		devlink dev param set pci/$address name dcqcn_${side}_enable value false cmode runtime
		expect_report 1 "fault: congestion: congestion control is off.*dcqcn_${side}_enable"
		apply_cure
		expect_report 0 'ok$'
	done
}

soak_a_page_table_that_is_nearly_full() {
	rebind_with mtt_size=1024
	start_talker job
	tell job 'register 12'
	expect_report 0 'ok$'
	tell job 'register 2'
	expect_report 1 'fault: resources: the page table is nearly full: .* of their 960 .*huge pages'
}

test_stale_counters() {
	model_set xscale_0 fault=fail:opcode=0x1203:count=all
	expect_report 1 'fault: counters: they are stale' 'unchecked: '{lossless,congestion}': firmware'
}

keep_raising() {
	local name

	while true; do
		for name; do
			xsc-model xscale_0 set counter="$name:+1"
		done
	done
}

test_errors_that_are_rising() {
	xsc-model xscale_0 set counter=rx_fcs_errors:+70000
	background keep_raising np_cnp_sent
	expect_eq "$(xscstat --check xscale_0)" 'xscale_0: ok' "with old errors, and congestion"
	kill_quietly $!

	background keep_raising rx_fcs_errors
	wait_for finds 'fault: errors: rx_fcs_errors rose by [0-9]+: frames arrive damaged.* Advice: clean'
}

soak_a_failed_card() {
	defer devlink health set pci/$address reporter fw auto_recover true
	devlink health set pci/$address reporter fw auto_recover false
	xsc-model $address set fault=reissue:opcode=0x500
	churn 1 || true
	wait_for finds 'fault: health: the card has failed'
	expect_report 1 'fault: health'
	xscstat --prometheus $address | grep '^xsc_read_success.*"rdma"} 0'
	apply_cure
	expect_healthy
}

test_an_overheated_card() {
	model_set xscale_0 temperature=hot
	wait_for finds 'fault: temperature: the card is overheated'
	xsc-model xscale_0 set temperature=normal
	expect_healthy
}

qp1_has_failed() {
	[[ $(devlink health diagnose pci/$address reporter qp1) == *'state: failed'* ]]
}

soak_a_broken_qp1() {
	model_set xscale_0 rc_dma_keys=off
	background knock 192.0.2.2
	patience=120 wait_for qp1_has_failed
	expect_report 1 "fault: qp1: rdma_cm's datagrams do not get through"
	xsc-model xscale_0 set rc_dma_keys=on
	wait $!
	expect_healthy
}

soak_missing_drivers() {
	defer xsc-network
	rmmod xsc_ib
	expect_report 1 'fault: driver: .* xsc_ib is not loaded'
	xscstat --prometheus | grep -Fx "xsc_read_success{pci_address=\"$address\",source=\"rdma\"} 0"
	modprobe xsc_ib

	rmmod xsc_eth
	expect_report 1 'fault: link: .* xsc_eth is not loaded' 'unchecked: '{mtu,lossless}
	modprobe xsc_eth

	echo $address >/sys/bus/pci/drivers/xsc_pci/unbind
	expect_report 1 'fault: driver: the card has no driver'
	apply_cure
	wait_for finds 'fault: link: the interface .* is down'
}

soak_a_vf_leaves_the_ports_settings_to_its_pf() {
	local pf=$sysfs/xscale_0/device

	defer write_file $pf/sriov_numvfs 0
	write_file $pf/sriov_numvfs 1
	ip link set "$(ls $pf/virtfn0/net)" up
	subject=$(ls $pf/virtfn0/infiniband)
	expect_healthy
	expect_report 0 "note: congestion: the PF's" 'note: address: the port has no address' 'ok$'
}
