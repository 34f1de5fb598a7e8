# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Congestion control, set with devlink and seen in the CNPs.

# shellcheck source=tests/system/helpers/ethernet.sh
. "${here:?}/helpers/ethernet.sh"

sender=0000:01:00.0
receiver=0000:02:00.0

# param PCI_ADDRESS NAME
param() {
	devlink -j dev param show "pci/$1" name "$2" | jq '.param[][0].values[0].value'
}

# set_for_now PCI_ADDRESS NAME VALUE
set_for_now() {
	defer set_congestion "$1" "$2" "$(param "$1" "$2")"
	set_congestion "$@"
}

congestion_counters() {
	echo "$(counter xscale_1 np_cnp_sent) $(counter xscale_0 rp_cnp_handled)" \
		"$(counter xscale_0 rp_cnp_ignored)"
}

# expect_cnps SENT HANDLED IGNORED: for three packets that a switch has marked
expect_cnps() {
	local sent handled ignored marked

	read -r sent handled ignored < <(congestion_counters)
	marked=$(counter xscale_1 np_ecn_marked_roce_packets)
	xsc-model xsc0 set tx_fault=ecn:kind=request:count=3
	transfer -n 3 -s 100
	wait_for prints $((marked + 3)) counter xscale_1 np_ecn_marked_roce_packets
	wait_for prints "$((sent + $1)) $((handled + $2)) $((ignored + $3))" congestion_counters
}

test_each_side_and_the_cnps() {
	set_for_now $receiver cnp_dscp 40
	xsc-model xscale_1 set capture=cnp
	expect_cnps 3 3 0
	expect_eq $((0x$(xsc-model xscale_1 get captured | sed -n '1s/^.\{30\}\(..\).*/\1/p') >> 2)) 40 DSCP

	set_for_now $sender dcqcn_rp_enable false
	set_for_now $receiver cnp_interval_us 60000000
	expect_cnps 1 0 1
	set_for_now $receiver dcqcn_np_enable false
	expect_cnps 0 0 0
}

# The names on the right are the card's.
soak_each_parameter_changes_only_itself() {
	local -A names=(
		[cnp_dscp]=cnp_dscp [cnp_priority]=cnp_pcp [cnp_interval_us]=cnp_tx_interval
		[dcqcn_initial_alpha]=init_alpha [dcqcn_alpha_gain]=g
		[dcqcn_alpha_timer]=evt_period_alpha [dcqcn_decrease_period]=rate_rdc_period
		[dcqcn_min_decrease_factor]=min_dec_factor [dcqcn_increase_timer]=evt_period_rsttime
		[dcqcn_increase_bytes]=bytecount [dcqcn_fast_recovery_rounds]=threshold
		[dcqcn_ai_rate]=ai [dcqcn_hai_rate]=hai [dcqcn_max_hai_factor]=max_hai_factor
	)
	local name old before

	defer reload_driver
	for name in "${!names[@]}"; do
		before=$(xsc-model xsc0 get congestion)
		[[ $before =~ $'\n'${names[$name]}\ ([0-9]+) ]]
		old=${BASH_REMATCH[1]}
		set_congestion $sender "$name" $((old ^ 1))
		expect_eq "$(xsc-model xsc0 get congestion)" \
			"${before/$'\n'${names[$name]} $old/$'\n'${names[$name]} $((old ^ 1))}" "after $name"
	done
}

test_refusals_change_nothing() {
	local before

	before=$(xsc-model xsc0 get congestion)
	expect_refusal 'at most 63' set_congestion $sender cnp_dscp 64
	expect_refusal 'at most 7' set_congestion $sender cnp_priority 8
	xsc-model xsc0 set fault=fail:opcode=0x1034
	expect_failure set_congestion $sender dcqcn_ai_rate 12345
	# devlink reads once, and the driver before and after it writes.
	xsc-model xsc0 set fault=garble:opcode=0x1042:nth=3
	expect_refusal 'would make it' set_congestion $sender dcqcn_ai_rate 12345
	expect_eq "$(xsc-model xsc0 get congestion)" "$before"
}
