# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2034,SC2154
#
# Ways to fill the card's tables, and to see what they hold.

# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"

# 64 of each. The QPs are 96, of which the last 32 numbers are for raw queues.
few_objects=(cap_patch=372:4:96+68:2:64+62:2:95+376:4:64+380:4:64+45:1:6
	qp_limit=64 cq_limit=64 pd_limit=64 key_limit=63)

# resource TABLE[/user] size|occ
resource() {
	devlink resource show "$card" | awk -v path="$1" -v field="$2" '
		$1 == "name" { name = $2 == "user" ? table "/user" : table = $2 }
		$1 == "name" && name == path { for (i = 3; i < NF; i++) if ($i == field) print $(i + 1) }'
}

# An ordinary user, who goes on asking for more until the test ends. Its pid is $hoarder.
start_hoarder() {
	background bash -c 'ulimit -l 262144 && exec "$@"' - \
		setpriv --reuid=user --regid=user --clear-groups counts hoard >hoarder.log
	hoarder=$!
	wait_for grep -q full hoarder.log
}

expect_kernel_served() {
	defer xsc-network
	ip link set xsc0 mtu 1500
	use_every_channel
	ip link set xsc0 mtu 9000
	wait_for ping -q -c 1 -W 2 192.0.2.2
	modprobe xsc_verbs_test
	defer rmmod xsc_verbs_test
	expect_eq "$(</sys/kernel/debug/xsc_verbs_test/traffic)" 0 failures
}

# with_small_page_table ENTRIES: on the first card, where large_regions then registers.
with_small_page_table() {
	with_firmware "mtt_size=$1"
	export DEVICE_A=xscale_1 DEVICE_B=xscale_0 REGION_SIZE=16M
}

# huge_pages always|never: until the test ends.
huge_pages() {
	local file=/sys/kernel/mm/transparent_hugepage/enabled

	defer sh -c "echo $(grep -oP '(?<=\[)\w+' $file) >$file"
	echo "$1" >$file
}

mark_log() {
	log_lines=$(dmesg | wc -l)
}

# Prints what has been logged about a table since mark_log.
logged_about() {
	dmesg | tail -n "+$((log_lines + 1))" | grep "$address: resource $1 is full" || true
}
