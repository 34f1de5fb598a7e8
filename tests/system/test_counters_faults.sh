# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# No counter steps back or shows a false zero, whatever firmware does.

# shellcheck source=tests/system/helpers/counters.sh
. "${here:?}/helpers/counters.sh"

port=$sysfs/xscale_0/ports/1
card=0000:01:00.0

# READs, so that the counter is the first card's
add_reads() {
	DEVICE_A=xscale_1 DEVICE_B=xscale_0 transfer -o read -n "$1"
}

reads() {
	counter xscale_0 rx_read_requests
}

errors_exceed() {
	(($(counter xscale_0 stats_query_errors) > $1))
}

values() {
	from_netlink xscale_0 | grep -v stats_query_errors
	from_directory $sysfs/xscale_0/hw_counters
	from_directory $port/counters
}

# expect_stale_then_fresh KEY=BROKEN KEY=MENDED
expect_stale_then_fresh() {
	local total errors

	add_reads 3
	total=$(reads)
	values >good
	errors=$(counter xscale_0 stats_query_errors)

	defer xsc-model xscale_0 set "$2"
	xsc-model xscale_0 set "$1"
	xsc-model xscale_0 set counter=rx_read_requests:+5
	values | diff good -
	errors_exceed "$errors"
	expect_eq "$(reads)" "$total"
	wait_for errors_exceed "$(counter xscale_0 stats_query_errors)"

	xsc-model xscale_0 set "$2"
	patience=90 wait_for prints $((total + 5)) reads
}

test_failing_firmware() {
	expect_stale_then_fresh firmware=fail firmware=ok
}

soak_slow_firmware_is_not_reset() {
	local resets total errors

	resets=$(times_asked xscale_0 FUNCTION_RESET)
	total=$(reads)
	errors=$(counter xscale_0 stats_query_errors)
	xsc-model xscale_0 set counter=rx_read_requests:+5 fault=delay:opcode=0x1203:ms=4000
	expect_eq "$(reads)" "$total"
	errors_exceed "$errors"
	wait_for prints $((total + 5)) reads
	expect_eq "$(times_asked xscale_0 FUNCTION_RESET)" "$resets"
}

test_reading_that_falls_a_little_adds_nothing() {
	local total

	defer rebind
	xsc-model xscale_0 set counter=rx_read_requests:1000000
	total=$(reads)
	xsc-model xscale_0 set counter=rx_read_requests:999999
	expect_eq "$(reads)" "$total"
	xsc-model xscale_0 set counter=rx_read_requests:1000002
	expect_eq "$(reads)" $((total + 2))
}

soak_scrapes_stay_fresh_among_many_commands() {
	local errors job

	errors=$(counter xscale_0 stats_query_errors)
	model_set xscale_0 firmware_latency_us=100000
	xsc-model xscale_0 set peak_commands=0
	background faults hundreds_create_qps
	job=$!
	wait_for prints 31 xsc-model xscale_0 get peak_commands
	while kill -0 $job 2>/dev/null; do
		reads
	done
	wait $job
	expect_eq "$(counter xscale_0 stats_query_errors)" "$errors" stats_query_errors
}

soak_reply_in_the_wrong_form() {
	expect_stale_then_fresh stats_form=other stats_form=true
	expect_stale_then_fresh stats_form=invalid stats_form=true
}

soak_short_reply() {
	expect_stale_then_fresh fault=short:opcode=0x1203:count=all fault=none
}

soak_late_reply_harms_nothing() {
	local total

	total=$(reads)
	with_fault xscale_0 fault=delay:opcode=0x1203:ms=2500 expect_eq "$(reads)" "$total"
	reads
	add_reads 4
	wait_for prints $((total + 4)) reads
	wait_for prints 1 xsc-model xscale_0 get faults
	expect_eq "$(reads)" $((total + 4))
}

soak_failed_global_query_hides_nothing_else() {
	local total errors

	total=$(reads)
	errors=$(counter xscale_0 stats_query_errors)
	with_fault xscale_0 fault=fail:opcode=0x1210:count=all add_reads 2
	expect_eq "$(reads)" $((total + 2))
	errors_exceed "$errors"

	defer rebind
	defer xsc-model xscale_0 set fault=none
	rebind
	expect_failure compgen -G "$port/hw_counters/global_*"
	expect_rises A.rx_read_requests=2 -- add_reads 2
}

soak_probe_goes_on_without_counters() {
	rebind_with unsupported=0x1203+0x1210
	# After three from the Ethernet port, the driver counts these itself.
	expect_eq "$(from_netlink xscale_0 | sed 1,3d | xargs)" \
		"$(printf '%s 0\n' stats_query_errors \
		ud_tx_dropped ud_rx_{malformed,no_qp,bad_qkey,no_buffer,too_long,overload,ring_full} \
		qp_{bytes,late_samples} | xargs)"
	transfer
}

carries_traffic() {
	[[ $(devlink health diagnose pci/$card reporter qp1) == *working* ]] &&
		grep -qs :ffff: $port/gids/?
}

# expect_totals_outlast COMMAND...
expect_totals_outlast() {
	local total name value

	add_reads 10
	total=$(reads)
	from_netlink xscale_0 >earlier
	"$@"
	wait_for carries_traffic
	while read -r name value; do
		(($(counter xscale_0 "$name") >= value)) || fail "$name stepped back"
	done <earlier
	add_reads 15
	expect_eq "$(reads)" $((total + 15))
}

soak_totals_outlast_a_reload() {
	local clears

	for clears in function all none; do
		model_set xscale_0 reset_clears=$clears
		expect_totals_outlast devlink dev reload pci/$card
	done
}

test_totals_outlast_a_function_level_reset() {
	model_set xscale_0 reset_clears=all
	expect_totals_outlast write_file /sys/bus/pci/devices/$card/reset 1
}

reload_rdma_driver() {
	rmmod xsc_ib
	modprobe xsc_ib
}

soak_totals_outlast_the_rdma_driver() {
	expect_totals_outlast reload_rdma_driver
}

test_events_that_nobody_has_read_outlast_a_reload() {
	local total

	total=$(reads)
	add_reads 6
	devlink dev reload pci/$card
	wait_for carries_traffic
	expect_eq "$(reads)" $((total + 6))
}

soak_reset_is_not_taken_for_a_wrap() {
	local total

	model_set xscale_0 reset_clears=all
	enable_optional xscale_0 cnp_handled
	xsc-model xscale_0 set counter=cnp_handled:+100
	total=$(value_of cnp_handled from_netlink xscale_0)
	devlink dev reload pci/$card
	wait_for carries_traffic
	enable_optional xscale_0 cnp_handled
	expect_eq "$(value_of cnp_handled from_netlink xscale_0)" "$total"
}

soak_counter_that_is_narrower_than_it_should_be() {
	local total

	rebind_with counter_bits=32
	xsc-model xscale_0 set counter=rx_read_requests:0xfffffffe
	total=$(reads)
	add_reads 5
	expect_eq "$(reads)" $((total + 3))
}

read_for_ever() {
	while true; do
		cat "$@" &>/dev/null || true
		rdma statistic show &>/dev/null || true
	done
}

soak_unbind_under_readers_while_queries_are_dropped() {
	local errors

	errors=$(counter xscale_0 stats_query_errors)
	background read_for_ever $port/{hw_,}counters/*
	background read_for_ever "$(debugfs_of xscale_0)"/*
	defer xsc-network
	defer write_file /sys/bus/pci/drivers/xsc_pci/bind $card
	defer xsc-model $card set fault=none
	xsc-model $card set fault=drop:opcode=0x1203:count=all
	wait_for errors_exceed "$errors"
	write_file /sys/bus/pci/drivers/xsc_pci/unbind $card
}

soak_open_files_outlive_their_device() {
	local total

	total=$(counter xscale_1 rx_write_requests)
	exec 3<$port/hw_counters/rdma_tx_pkts 4<$sysfs/xscale_0/hca_type \
		5<"$(debugfs_of xscale_0)/counters" 6<$sysfs/xscale_1/ports/1/hw_counters/rx_write_requests
	rebind
	expect_failure cat <&3
	expect_failure cat <&4
	expect_failure cat <&5
	expect_eq "$(cat <&6)" "$total"
}
