# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Debian's monitoring tools, unchanged and without privilege.

# shellcheck source=tests/system/helpers/counters.sh
. "${here:?}/helpers/counters.sh"
# shellcheck source=tests/system/helpers/talkers.sh
. "$here/helpers/talkers.sh"

start_exporter() {
	background as_user prometheus-node-exporter --web.listen-address=127.0.0.1:9100 \
		--collector.disable-defaults --collector.infiniband "$@"
	patience=120 wait_for listening 9100
}

# expect_tools_to_work STATE: that of the first card's port, as ibstat spells it
expect_tools_to_work() {
	local device

	curl -sf --noproxy '*' http://127.0.0.1:9100/metrics >metrics
	grep -x 'node_scrape_collector_success{collector="infiniband"} 1' metrics
	for device in xscale_0 xscale_1; do
		grep "^node_infiniband_info{board_id=\"M.*device=\"$device\",firmware_version=\"v" metrics
		grep "^node_infiniband_port_packets_transmitted_total{device=\"$device\".* $(
			counter $device rdma_tx_pkts | xargs printf %g)$" metrics
	done

	as_user ibstat xscale_0 >status
	grep "CA type: $(<$sysfs/xscale_0/hca_type)" status
	grep "State: $1" status
	as_user ibv_devinfo -v >devinfo
	expect_eq "$(grep -c "board_id:.*$(<$sysfs/xscale_0/board_id)" devinfo)" 2
}

soak_tools_with_the_link_up_and_down_and_firmware_hung() {
	# Small totals, which the exporter prints in full
	model_set xscale_0 reset_clears=all
	model_set xscale_1 reset_clears=all
	reload_driver
	transfer -n 10
	start_exporter
	expect_tools_to_work Active

	defer xsc-network
	model_set xscale_0 link=down
	wait_for prints '1: DOWN' cat $sysfs/xscale_0/ports/1/state
	expect_tools_to_work Down
	xsc-model xscale_0 set link=up
	xsc-network

	model_set xscale_0 firmware=hang
	expect_tools_to_work Active
	(($(counter xscale_0 stats_query_errors) > 0))
}

# metric NAME LABELS: its value in xsc.prom
metric() {
	grep -F "$1{device=\"xscale_0\",pci_address=\"0000:01:00.0\",$2}" xsc.prom | sed 's/.* //'
}

soak_xscstat_feeds_the_text_file_collector() {
	local name

	defer write_file $sysfs/xscale_0/node_desc "$(<$sysfs/xscale_0/node_desc)"
	env printf 'a"} 1\nb\\ \377' >$sysfs/xscale_0/node_desc
	enable_optional xscale_0 cnp_handled
	bind_automatically pid
	start_talker job
	tell job 'name x",y="\z' 'class 104' 'connect 2' 'write 1000' destroy reconnect

	as_user xscstat --prometheus xscale_0 xscale_1 xsc0 >xsc.prom
	promtool check metrics <xsc.prom
	grep -F 'node_desc="a\"} 1?b\\ ?"} 1' xsc.prom
	grep -E '^xsc_qp_set_bytes_total.*,command="x\\",y=\\"\\\\z",user="user"} 2000$' xsc.prom
	grep -x '# HELP xsc_rx_fcs_errors_total Frames with a bad checksum. Unit: frames.' xsc.prom
	expect_eq "$(metric xsc_rdma_tx_bytes_total 'scope="port"')" "$(counter xscale_0 rdma_tx_bytes)"
	expect_eq "$(metric xsc_tx_prio_bytes_total 'scope="port",priority="3"')" \
		"$(value_of tx_prio3_bytes from_ethtool xsc0)"
	for name in $(names_of from_netlink xscale_0) $(names_of from_ethtool xsc0); do
		grep -q "^xsc_${name/prio[0-7]/prio}_total{device=\"xscale_0\"" xsc.prom ||
			fail "$name is missing"
	done
	for name in $(names_of from_netlink xscale_0); do
		grep -q "^# HELP xsc_${name}_total .* Unit: " xsc.prom || fail "$name has no help"
	done

	grep '^xsc_read_success{device="xscale_1".*"ethtool"} 0' xsc.prom
	xscstat --prometheus | grep '^xsc_tx_pause_total{device="xscale_1"'

	start_exporter --collector.textfile --collector.textfile.directory=.
	curl -sf --noproxy '*' http://127.0.0.1:9100/metrics >metrics
	grep -x 'node_textfile_scrape_error 0' metrics
	grep '^xsc_out_of_sequence_total{device="xscale_1"' metrics
}

test_perftest_reports_our_counters() {
	local options=(-n 100 -s 4096 -F)

	background in_peer ib_write_bw -d xscale_1 "${options[@]}"
	wait_for listening 18515 in_peer
	ib_write_bw -d xscale_0 "${options[@]}" -W hw_counters/rdma_tx_payload_bytes,counters/port_xmit_packets \
		192.0.2.2 | tee report
	grep -x '\s*hw_counters/rdma_tx_payload_bytes=409600' report
	grep -x '\s*counters/port_xmit_packets=100' report
}

soak_a_container_sees_identity_and_netlink_but_no_counter_files() {
	local file

	ip netns add container
	defer ip netns delete container
	for file in hca_type hw_rev board_id fw_ver node_guid sys_image_guid; do
		expect_eq "$(ip netns exec container cat $sysfs/xscale_0/$file)" "$(<$sysfs/xscale_0/$file)"
	done
	ip netns exec container find $sysfs/xscale_0/ -type f -readable >files
	expect_failure grep counters files
	# Empty GID entries refuse to be read. What matters is that the kernel survives.
	ip netns exec container xargs cat <files &>/dev/null || true
	expect_match "$(ip netns exec container rdma statistic show link xscale_0/1)" rx_write_requests
}
