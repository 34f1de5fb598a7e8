# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2034
#
# Every setting is on the card again after a reset, which makes the card forget it.

# shellcheck source=tests/system/helpers/sriov.sh
. "${here:?}/helpers/sriov.sh"

patience=90

card_settings() {
	local report

	for report in port_settings congestion rss; do
		xsc-model xsc0 get $report
	done
	xsc-model "$(address_of 0)" get vf_settings
}

set_everything() {
	ethtool -s xsc0 autoneg off speed 25000
	ethtool --set-fec xsc0 encoding baser
	ethtool -X xsc0 hkey "$(rss_key a5)" hfunc xor
	ethtool -N xsc0 rx-flow-hash udp6 sd
	ethtool --set-tunable xsc0 pfc-prevention-tout 250
	dcb -b - <<-END
		dcbx set dev xsc0 host ieee
		apptrust set dev xsc0 order pcp
		app replace dev xsc0 dscp-prio 10:4
		pfc set dev xsc0 prio-pfc 4:on
		ets set dev xsc0 tc-tsa all:ets 7:strict tc-bw all:10 0:40 7:0
		maxrate set dev xsc0 tc-maxrate 2:1600000Bps
	END
	set_congestion "${pf##*/}" dcqcn_np_enable false
	set_congestion "${pf##*/}" cnp_dscp 40
	set_congestion "${pf##*/}" dcqcn_ai_rate 77
	set_congestion "${pf##*/}" dcqcn_alpha_timer 78
	echo 7 >$pf/virtfn0/sriov_vf_msix_count
	ip link set xsc0 vf 0 mac 02:00:00:00:00:10 vlan 7 qos 2 spoofchk on trust on \
		max_tx_rate 100 state enable
}

has_settings() {
	card_settings >now
	cmp -s now "$1"
}

soak_settings_outlast_resets() {
	defer reload_driver
	defer set_vfs 0
	defer sh -c "echo 1 >$pf/sriov_drivers_autoprobe"
	echo 0 >$pf/sriov_drivers_autoprobe
	set_vfs 1
	set_everything
	card_settings | tee chosen

	devlink dev reload "pci/${pf##*/}"
	card_settings | diff chosen -
	echo 1 >$pf/reset
	card_settings | diff chosen -

	# A setting that fails to return has the recovery tried again.
	xsc-model xsc0 set fault=fail:opcode=0x836
	model_set xsc0 syndrome=firmware
	wait_for prints 1 xsc-model xsc0 get faults
	wait_for has_settings chosen
	wait_for answers 192.0.2.2

	# One that firmware no longer has costs only itself.
	model_set xsc0 unsupported=0x836
	devlink dev reload "pci/${pf##*/}"
	diff <(grep -v '^fec' chosen) <(card_settings | grep -v '^fec')
	wait_for answers 192.0.2.2
}
