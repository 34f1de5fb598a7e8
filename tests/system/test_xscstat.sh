# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# xscstat, run by an ordinary user.

# shellcheck source=tests/system/helpers/counters.sh
. "${here:?}/helpers/counters.sh"

device=$sysfs/xscale_0

# field FILTER: of the first card's summary
field() {
	as_user xscstat --json xscale_0 | jq -r ".[0] | $1"
}

test_summary() {
	as_user xscstat | tee summary
	grep -x "xscale_0: Yunsilicon $(<$device/board_id) at 0000:01:00.0" summary
	grep -F "type $(<$device/hca_type), revision $(<$device/hw_rev)" summary
	grep -F "Firmware   $(<$device/fw_ver)" summary
	grep -F "node $(<$device/node_guid), system image $(<$device/sys_image_guid)" summary
	grep -F 'PCIe 16 GT/s x16 (252 Gb/s), maximum 16 GT/s x16 (252 Gb/s)' summary
	grep -F 'ACTIVE (LinkUp), 100 Gb/s, RDMA MTU 4096' summary
	grep -F 'xsc0, MTU 9000' summary
	grep -F 'xsc1, in another network namespace' summary
	expect_failure grep Warning summary
}

test_json() {
	transfer
	expect_eq "$(as_user xscstat --json | jq -r '.[].name' | xargs)" 'xscale_0 xscale_1'
	expect_eq "$(field .fw_ver)" "$(<$device/fw_ver)"
	expect_eq "$(field '.port | tojson')" \
		'{"state":"ACTIVE","phys_state":"LinkUp","rate_gbps":100,"mtu":4096,"netdev":"xsc0","netdev_mtu":9000}'
	expect_eq "$(field .counters.rdma_tx_bytes)" "$(counter xscale_0 rdma_tx_bytes)"
}

test_slow_uplink_is_flagged() {
	model_set xscale_0 pcie_width=8
	expect_eq "$(field .uplink.limits_port)" false
	model_set xscale_0 pcie_speed=8
	expect_eq "$(field '.uplink | [.limits_port, .current.speed_gts, .current.width,
		.maximum.width] | tojson')" '[true,8,8,16]'
	xscstat xscale_0 | grep "cannot carry the port's 100 Gb/s: try a faster or wider slot"
}

test_node_desc_stays_text() {
	defer write_file $device/node_desc "$(<$device/node_desc)"
	printf '"a\\b" %%s \303\251 \033[2J \377' >$device/node_desc
	expect_eq "$(field .node_desc)" '"a\b" %s é ?[2J ?'
	xscstat >summary
	expect_failure grep $'\033' summary
}

soak_a_device_has_several_names() {
	local name

	for name in xscale_1 xscale_1/1 xsc1 {,pci/}0000:02:00.0 02:00.0; do
		expect_eq "$(xscstat "$name" | grep -o '^\w\+')" xscale_1
	done
}

# expect_refusal STATUS MESSAGE ARGUMENT...
expect_refusal() {
	local status=0

	xscstat "${@:3}" >output 2>message || status=$?
	expect_eq "$status $(<output)" "$1 "
	expect_match "$(<message)" "$2"
}

soak_mistakes_get_clear_messages() {
	local interval

	expect_refusal 1 "not an XSC device: 'xscale_9'.*: xscale_0 xscale_1" xscale_0 xscale_9
	expect_refusal 1 'not an XSC device' --watch xscale_
	expect_refusal 2 'xscstat --help' --wotch
	expect_refusal 2 '--top does not go with --check' --check --top
	expect_refusal 2 '--count does not go with --check' --count 2 --check
	expect_refusal 2 '--json does not go with --prometheus' --prometheus --json
	expect_refusal 2 'whole number' --count 1.5
	for interval in 0 -1 nan 1x ''; do
		expect_refusal 2 'takes a number from' --interval "$interval"
	done
	xscstat --help | grep -e --watch

	defer xsc-network
	defer modprobe xsc_ib
	rmmod xsc_ib
	expect_refusal 1 'no XSC RDMA device found'
}

test_watch_shows_throughput_and_what_rises() {
	background as_user env LC_ALL=C.UTF-8 xscstat --interval 0.5 >screen
	background as_user xscstat --json --interval 0.5 xscale_1 >lines
	wait_for grep -q 'no errors or congestion' screen
	wait_for test -s lines
	with_fault xscale_0 tx_fault=ecn:kind=request:count=3 transfer -n 100

	wait_for grep -q 'np_cnp_sent  *+3  *this card is asking senders to slow down' screen
	wait_for grep -q '^  tx .*[kM]b/s  ▁.*█.*peak' screen
	expect_failure grep rx_write_requests screen
	wait_for prints 3 jq -s 'map(.rising.np_cnp_sent) | add' lines
	jq -se 'any(.rx_bits_per_second > 10 * .tx_bits_per_second)' lines
}

test_watch_sees_errors_beyond_the_narrow_counters() {
	xsc-model xscale_1 set counter=rx_fcs_errors:+70000 counter=link_down_cnt:+300
	background as_user xscstat --interval 0.2 xscale_1 >screen
	wait_for grep -q 'no errors or congestion' screen
	xsc-model xscale_1 set counter=rx_fcs_errors:+2 counter=link_down_cnt:+1
	wait_for grep -q 'rx_fcs_errors  *+2 ' screen
	wait_for grep -q 'link_down_cnt  *+1 ' screen
}

# Leaves the last whole frame that a terminal got in the file "frame".
last_frame_has() {
	tr -d '\r' <typescript | awk -v RS='\033\\[H\033\\[J' '{ whole = last; last = $0 }
		END { printf "%s", whole }' >frame
	(($(grep -c "$2" frame) >= $1))
}

expect_frame_to_fit() {
	cat frame
	expect_eq "$(grep -c '^xscale_' frame)" 8 "the devices on show"
	(($(wc -l <frame) < 24 && $(LC_ALL=C.UTF-8 wc -L <frame) <= 80)) || fail "it does not fit"
}

soak_eight_devices_fit_a_terminal() {
	local card

	for card in xscale_{0,1}; do
		defer write_file "$sysfs/$card/device/sriov_numvfs" 0
		write_file "$sysfs/$card/device/sriov_numvfs" 3
	done
	script -qfc 'stty rows 24 cols 80; LC_ALL=C.UTF-8 xscstat -i 0.5' /dev/null >typescript &
	defer kill_quietly $!
	wait_for last_frame_has 8 'no errors'
	expect_frame_to_fit

	for card in "$sysfs"/*; do
		xsc-model "${card##*/}" set counter=out_of_{sequence,buffer}:+123456789012 \
			counter={packet_seq,local_ack_timeout,rnr_nak_retry}_err:+1
	done
	wait_for last_frame_has 8 rising:
	expect_frame_to_fit
}

test_watch_stops_after_a_count() {
	expect_eq "$(xscstat --json --count 2 --interval 0.1 | jq -r .name | xargs)" \
		'xscale_0 xscale_1 xscale_0 xscale_1'
}

test_watch_says_when_figures_are_stale() {
	model_set xscale_0 firmware=fail
	xscstat --count 1 --interval 0.2 xscale_0 | grep 'stats_query_errors .* stale'
}

recovered() {
	[[ $(tail -n 1 lines) == *'"counters"'* ]]
}

soak_watch_follows_a_device_that_comes_back() {
	background xscstat --json --interval 0.3 xscale_0 >lines
	wait_for test -s lines
	defer xsc-network
	defer modprobe xsc_ib
	rmmod xsc_ib
	wait_for grep -q '"error":"No such device"' lines
	modprobe xsc_ib
	xsc-network
	wait_for recovered
}

test_lost_output_is_an_error() {
	expect_failure xscstat --json >/dev/full
	expect_failure timeout 20 xscstat --json --interval 0.1 >/dev/full 2>errors
	expect_match "$(<errors)" 'cannot write'
}

soak_every_meaning_belongs_to_a_counter() {
	local name

	sed -n 's/^\t{ "\(\w*\)",.*/\1/p' "$here/../../xscstat/meanings.c" | grep . >names
	while read -r name; do
		grep -q "^XSC_COUNTER($name," "$here/../../include/linux/xsc/counter_table.h" ||
			fail "no counter is called $name"
	done <names
	# The rest of a line of --watch takes 39 columns.
	expect_failure grep -E '^\s\{ "\w+", "[^"]{42}' "$here/../../xscstat/meanings.c"
}
