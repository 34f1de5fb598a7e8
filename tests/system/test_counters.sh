# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Which counters there are, where they show, and what reading them costs.

# shellcheck source=tests/system/helpers/counters.sh
. "${here:?}/helpers/counters.sh"

port=$sysfs/xscale_0/ports/1

vendor_names() {
	echo rdma_{tx,rx}_{pkts,bytes,pkts_func,payload_bytes} np_cnp_sent rp_cnp_{handled,ignored} \
		np_ecn_marked_roce_packets out_of_{sequence,buffer} packet_seq_err rnr_nak_retry_err \
		local_ack_timeout_err rx_{read,write}_requests duplicate_requests \
		global_{rdma_loopback_{pkts,bytes},rx_icrc_encapsulated} \
		global_{{req,resp}_cqe_error,cqe_msg_code_error}
	if [[ $(xsc-model xscale_0 get chip) == andes ]]; then
		echo read_rsp_out_of_seq implied_nak_seq_err
		return
	fi
	echo {out_of_sequence,packet_seq_err}_sr rdma_ndp_{rx_pkts,rx_trimmed_pkts,trimmed_pkts_sr} \
		rx_icrc_encapsulated
	[[ ${1-} == old ]] || echo {,ve}roce_rtt_{req,rsp}_{sent,rcvd}
}

expect_vendor_names() {
	# shellcheck disable=SC2046
	expect_eq "$(names_of from_directory $sysfs/xscale_0/hw_counters)" \
		"$(sorted $(vendor_names "$@"))" "the device's counters"
}

test_names_and_values_agree_everywhere() {
	local ours='^(duplicate_request|stats_query_errors|(ud|qp)_\w+|rx_(fcs_errors|discards)|link_down_cnt) '

	transfer -o mixed -n 50
	expect_vendor_names
	from_directory $port/hw_counters | sort >of_port
	from_netlink xscale_0 | sort | diff of_port -
	from_directory $sysfs/xscale_0/hw_counters | sort |
		diff <(grep -Ev "$ours" of_port) -
	expect_eq "$(grep -Ec "$ours" of_port)" 15
	expect_match "$(as_user rdma statistic show)" \
		"rx_write_requests $(counter xscale_1 rx_write_requests) "
}

soak_each_name_has_its_own_value_in_every_version() {
	model_set xscale_0 reset_clears=all
	rebind_with stats_version=0
	expect_vendor_names old
	expect_own_values xscale_0 1000

	for version in 1 7; do
		xsc-model xscale_0 set stats_version=$version
		rebind
		expect_vendor_names
		expect_own_values xscale_0 "${version}000000"
	done
}

soak_older_firmware_is_asked_in_older_ways() {
	model_set xscale_0 reset_clears=all
	rebind_with stats_max_length=256 stats_max_request=0
	expect_vendor_names old
	expect_own_values xscale_0 5
	expect_eq "$(counter xscale_0 stats_query_errors)" 0
}

test_standard_counters() {
	local name

	transfer -n 20
	expect_eq "$(<$port/counters/port_xmit_data)" $(($(counter xscale_0 rdma_tx_bytes) / 4))
	expect_eq "$(<$port/counters/port_rcv_data)" $(($(counter xscale_0 rdma_rx_bytes) / 4))
	for name in port unicast; do
		expect_eq "$(<$port/counters/${name}_xmit_packets)" "$(counter xscale_0 rdma_tx_pkts)"
		expect_eq "$(<$port/counters/${name}_rcv_packets)" "$(counter xscale_0 rdma_rx_pkts)"
	done
}

soak_narrow_fields_saturate_and_the_manual_lists_the_zeros() {
	local zeros

	model_set xscale_0 reset_clears=all
	defer rebind
	xsc-model xscale_0 set counter_fill=0
	wait_for prints 255 cat $port/counters/link_downed
	expect_eq "$(<$port/counters/port_rcv_errors)" 65535

	zeros=$(sed -n '/^These have no source/,/^$/p' "$here/../../Documentation/counters.rst" |
		grep -oE '\w+_\w+' | sort | xargs)
	expect_eq "$(from_directory $port/counters | sed -n 's/ 0$//p' | sort | xargs)" "$zeros"
}

test_the_manual_describes_exactly_the_table() {
	sed -n 's/^XSC_COUNTER(\(\w*\),.*/\1/p' "$here/../../include/linux/xsc/counter_table.h" |
		sed 's/prio[0-7]/prioN/' | sort -u >table
	sed -n '/^   \* - /,/^     - /p' "$here/../../Documentation/counters.rst" |
		grep -oE '\w+_\w+' | sort | diff table -
	grep -qx rx_write_requests table
}

supported() {
	rdma statistic mode supported link xscale_0/1 | sed 1d | tr -d ' \n'
}

test_optional_counters_are_off_until_enabled() {
	local asked

	expect_match "$(supported)" ^cnp_handled,alpha_recovery,
	[[ ! -e $port/hw_counters/cnp_handled ]]
	asked=$(times_asked xscale_0 GET_CC_STAT)
	expect_failure value_of cnp_handled from_netlink xscale_0
	expect_eq "$(times_asked xscale_0 GET_CC_STAT)" "$asked"

	enable_optional xscale_0 cnp_handled
	value_of cnp_handled from_netlink xscale_0
	expect_failure value_of alpha_recovery from_netlink xscale_0
	(($(times_asked xscale_0 GET_CC_STAT) > asked))
}

test_all_optional_counters_fit_one_netlink_message() {
	local all

	all=$(supported)
	enable_optional xscale_0 "$all"
	value_of "${all##*,}" from_netlink xscale_0
}

soak_optional_counters_are_widened() {
	local before

	enable_optional xscale_0 cnp_handled
	xsc-model xscale_0 set counter=cnp_handled:0xfffffffe
	before=$(value_of cnp_handled from_netlink xscale_0)
	with_fault xscale_0 tx_fault=ecn:kind=request:count=3 transfer -n 9
	expect_eq "$(value_of cnp_handled from_netlink xscale_0)" $((before + 3))
	((before + 3 > 2 ** 32))
}

refreshes() {
	times_asked xscale_0 QUERY_HW_STATS_RDMA
}

read_everything() {
	cat $port/{hw_counters,counters}/* >/dev/null
	rdma statistic show link xscale_0/1 >/dev/null
}

test_any_number_of_readers_share_one_refresh() {
	local before start=$SECONDS readers=()

	set_lifespan xscale_0 10000
	before=$(refreshes)
	for _ in {1..8}; do
		read_everything &
		readers+=($!)
	done
	wait "${readers[@]}"
	(($(refreshes) - before <= 1 + (SECONDS - start + 1) / 10))
}

test_lifespan_0_shows_each_change() {
	local before

	set_lifespan xscale_1 0
	before=$(counter xscale_1 rx_write_requests)
	for i in 1 2 3; do
		transfer
		expect_eq "$(counter xscale_1 rx_write_requests)" $((before + i))
	done
}

refresh_takes_one_round_trip() {
	local trips before

	trips=$(xsc-model xscale_0 get round_trips)
	before=$(refreshes)
	counter xscale_0 rdma_tx_pkts
	wait_for prints $((before + 1)) refreshes
	prints $((trips + 1)) xsc-model xscale_0 get round_trips
}

# The netdev's periodic query can add a round trip, but never take one away.
test_a_refresh_is_one_round_trip() {
	model_set xscale_0 firmware_latency_us=200000
	wait_for refresh_takes_one_round_trip
}

soak_debugfs_gives_whole_snapshots() {
	local dir name value

	dir=$(debugfs_of xscale_0)
	transfer -o mixed -n 20
	paste -d' ' "$dir/counters_names" <(od -An -v -tu8 -w8 "$dir/counters_value" | tr -d ' ') |
		diff - <(tr -s ' ' <"$dir/counters" | sed 's/ $//')

	sed 's/^/global_/' "$dir/global_counters" >lines
	expect_eq "$(wc -l <lines)" 6
	sed 's/^rdma_loopback/global_&/' "$dir/counters" >>lines
	while read -r name value; do
		expect_eq "$value" "$(counter xscale_0 "$name")" "$name"
	done <lines
}
