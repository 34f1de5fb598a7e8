# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# rdma statistic qp, and xscstat --top.

# shellcheck source=tests/system/helpers/counters.sh
. "${here:?}/helpers/counters.sh"
# shellcheck source=tests/system/helpers/talkers.sh
. "$here/helpers/talkers.sh"

# bytes_of FILTER...: of the sets that match
bytes_of() {
	as_user rdma statistic qp show "$@" | grep -oP 'qp_bytes \K\d+' | xargs
}

set_bytes() {
	bytes_of link xscale_0/1
}

samples() {
	times_asked xscale_0 GET_BYTE_CNT
}

has_sampled() {
	(($(samples) >= $1))
}

await_samples() {
	wait_for has_sampled $(($(samples) + ${1:-2}))
}

soak_binding_by_process() {
	local total

	total=$(counter xscale_0 qp_bytes)
	bind_automatically pid
	start_talker one
	start_talker two
	tell one 'connect 2' 'write 1000'
	tell two 'connect 1' 'write 30000' 'datagram 7'
	wait_for prints 2000 bytes_of link xscale_0/1 pid "${pids[one]}"
	wait_for prints 30007 bytes_of link xscale_0/1 pid "${pids[two]}"
	expect_eq "$(rdma statistic qp show link xscale_0/1 | grep -oP '[a-z]+_[a-z_]+' | sort -u)" qp_bytes

	# Nothing is lost in the last moment of a QP, or made up when the card clears its count.
	tell one 'write 10' reconnect 'write 100' destroy
	wait_for prints 2220 bytes_of link xscale_0/1 pid "${pids[one]}"
	tell two 'write 5'
	kill_quietly "${pids[two]}"
	expect_eq "$(counter xscale_0 qp_bytes)" $((total + 32232))
}

test_binding_by_type() {
	bind_automatically type
	start_talker one
	start_talker two
	tell one 'connect 1' 'write 100' 'datagram 1'
	tell two 'connect 1' 'write 200' 'datagram 2'
	wait_for prints '300 3' set_bytes
}

soak_binding_by_hand_and_sampling_only_meanwhile() {
	local before set

	before=$(samples)
	start_talker job
	tell job 'connect 3' 'write 1000'
	expect_eq "$(samples)" "$before" "samples with nothing bound"

	rdma statistic qp bind link xscale_0/1 lqpn "${qps[0]}"
	set=$(rdma -j statistic qp show link xscale_0/1 | jq '.[0].cntn')
	rdma statistic qp bind link xscale_0/1 lqpn "${qps[1]}" cntn "$set"
	expect_failure rdma statistic qp bind link xscale_0/1 lqpn 1
	tell job 'write 20'
	wait_for prints 40 set_bytes
	xscstat --prometheus xscale_0 | grep "cntn=\"$set\",pid=\"${pids[job]}\",command=\"talker\".* 40$"

	rdma statistic qp unbind link xscale_0/1 cntn "$set" lqpn "${qps[1]}"
	tell job 'write 300'
	wait_for prints 340 set_bytes

	rdma statistic qp unbind link xscale_0/1 cntn "$set"
	expect_eq "$(set_bytes)" ''
	before=$(samples)
	tell job 'write 1000' reconnect
	xscstat --top --count 1 --interval 0.2
	expect_eq "$(samples)" "$before" "samples after the last unbinding"
}

has_risen() {
	(($(counter xscale_0 "$1") > $2))
}

soak_wraps_and_faulty_samples() {
	local before round

	bind_automatically pid
	start_talker job
	tell job 'connect 1' 'write 5000'
	for round in 1 2 3; do
		xsc-model xscale_0 set qp_bytes=all:+3000000000
		wait_for prints $((5000 + round * 3000000000)) set_bytes
	done

	with_fault xscale_0 fault=short:opcode=0x1900 await_samples 4
	expect_eq "$(set_bytes)" 9000005000 "the total after a blank reply"

	before=$(counter xscale_0 stats_query_errors)
	with_fault xscale_0 fault=fail:opcode=0x1900:count=all tell job 'write 1'
	wait_for has_risen stats_query_errors "$before"
	xsc-model xscale_0 set fault=none
	wait_for prints 9000005001 set_bytes

	before=$(counter xscale_0 qp_late_samples)
	with_fault xscale_0 fault=delay:opcode=0x1900:ms=500 await_samples
	wait_for has_risen qp_late_samples "$before"
}

soak_many_qps_are_sampled_in_batches_one_at_a_time() {
	bind_automatically pid
	start_talker job
	tell job 'connect 130'
	model_set xscale_0 firmware_latency_us=20000
	xsc-model xscale_0 set peak_commands=0
	await_samples 6
	expect_eq "$(xsc-model xscale_0 get peak_commands)" 1 "commands in flight"
	xsc-model xscale_0 set firmware_latency_us=0 qp_bytes=all:+1000
	wait_for prints 130000 set_bytes
	expect_eq "$(xscstat --top --json -c 1 -i 0.1 xscale_0 | jq '.processes[0].qps | length')" 130
}

# Leaves a file behind if the port's total ever falls.
watch_total() {
	local last=0 total

	while read -r total <$sysfs/xscale_0/ports/1/hw_counters/qp_bytes; do
		((total >= last)) || echo "$last, then $total" >fell
		last=$total
	done
}

soak_the_ports_total_outlasts_sets_and_the_device() {
	local total

	total=$(($(counter xscale_0 qp_bytes) + 3 * 4096))
	set_lifespan xscale_0 0
	rdma statistic qp set link xscale_0/1 auto pid on
	background watch_total
	for _ in 1 2 3; do
		transfer
	done
	kill_quietly $!
	expect_failure cat fell
	expect_eq "$(counter xscale_0 qp_bytes)" $total

	start_talker job
	tell job 'connect 1' 'write 9'
	devlink dev reload pci/0000:01:00.0
	expect_eq "$(counter xscale_0 qp_bytes)" $((total + 9))
}

soak_firmware_without_per_qp_counts() {
	rebind_with unsupported=0x1900
	expect_failure value_of qp_bytes from_netlink xscale_0
	expect_failure rdma statistic qp set link xscale_0/1 auto pid on 2>message
	grep 'not supported' message
	expect_failure xscstat --top xscale_0 2>message
	grep 'not supported' message
	xscstat --top --count 1 --interval 0.1 >table
	grep '^xscale_0  *not supported' table
	grep '^xscale_1  *(all)' table
	expect_rises A.rdma_tx_payload_bytes=4096 B.rdma_rx_payload_bytes=4096 B.rx_write_requests=1 \
		-- transfer
}

# top_total FILTER: the sum over all intervals so far
top_total() {
	head -n "$(wc -l <lines)" lines | jq -s "[.[] | $1] | add"
}

top_shows_nothing_unbound() {
	xscstat --top --json --count 1 --interval 0.1 xscale_0 | jq -e '.unbound.qps == []'
}

soak_top() {
	local old

	start_talker old
	tell old 'connect 2'
	old=${qps[*]}
	bind_automatically pid
	start_talker new
	tell new $'name "a\\\033[2J\377' 'connect 3'

	background as_user xscstat --top --json --interval 0.3 xscale_0 >lines
	background as_user xscstat --top --interval 0.3 xscale_0 >table
	wait_for test -s lines -a -s table
	tell old 'write 50000'
	wait_for prints 100000 top_total .unbound.bytes
	tell new 'write 1000'
	wait_for prints 3000 top_total ".processes[] | select(.pid == ${pids[new]}).bytes"
	expect_eq "$(head -n 1 lines | jq -c '.processes[] | [.command, .user, .qps[0].peer]')" \
		'["\"a\\?[2J?","user","192.0.2.2"]'

	wait_for grep -E "^ +${pids[new]} user +\"a\\\\\?\[2J\? +[0-9.]+ k?b/s +3  192.0.2.2$" table
	wait_for grep -E '\(not bound\) +[0-9.]+ [kM]b/s +2  192.0.2.2$' table
	expect_failure grep $'\033' table
	grep -F "auto off; for n in $old; do rdma" table

	sed -n 's/^  To bind them, as root: //p' table | sed -n 1p | sh -e
	top_shows_nothing_unbound
	tell old 'write 7'
	wait_for prints 14 top_total ".processes[] | select(.pid == ${pids[old]}).bytes"
}

test_top_keeps_what_a_short_job_sent() {
	xscstat --top --count 1 --interval 0.1 xscale_0 | grep 'To bind new QPs, as root: .* auto pid on'
	bind_automatically pid
	background xscstat --top --json --interval 0.1 xscale_0 >lines
	wait_for test -s lines
	kill -STOP $!
	transfer -n 5
	kill -CONT $!
	wait_for prints 20480 top_total .ended.bytes
}
