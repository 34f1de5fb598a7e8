# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# The main job from end to end: Debian's ib_write_bw over the driver, seen in its counters.

# Each reader takes DEVICE, NAME, and as_user or env.
from_device_set() { "$3" cat "/sys/class/infiniband/$1/hw_counters/$2"; }
from_port_set() { "$3" cat "/sys/class/infiniband/$1/ports/1/hw_counters/$2"; }
from_netlink() { "$3" rdma statistic show link "$1/1" | grep -oP " $2 \K\d+"; }

# has_risen READER DEVICE NAME READER_IDENTITY BEFORE RISE
has_risen() {
	local rise=$(($("$1" "$2" "$3" "$4") - $5))

	((rise <= $6)) || fail "$3 of $2 rose by $rise, expected $6 ($1)"
	((rise == $6))
}

# counts_1000_writes as_user|env COMMAND...
counts_1000_writes() {
	local reader bytes writes

	bytes=$(counter xscale_0 rdma_tx_payload_bytes)
	writes=$(counter xscale_1 rx_write_requests)
	"${@:2}" "$1"
	for reader in from_device_set from_port_set from_netlink; do
		wait_for has_risen $reader xscale_0 rdma_tx_payload_bytes "$1" "$bytes" 65536000
		wait_for has_risen $reader xscale_1 rx_write_requests "$1" "$writes" 1000
	done
}

write_bw() {
	local server options=(-F -n 1000)

	is_diamond && options+=(--no_ddp)
	# The server enters the namespace as root, and gives up its privilege there.
	background in_peer bash -c "$(declare -f as_user); $1 ib_write_bw ${options[*]} -d xscale_1"
	server=$!
	wait_for listening 18515 in_peer
	"$1" ib_write_bw "${options[@]}" -d xscale_0 192.0.2.2
	wait $server
}

compared_writes() {
	expect_eq "$("$1" transfer -o write -n 1000 -s 64K)" \
		'1000 messages and 65536000 bytes arrived intact'
}

test_ib_write_bw_as_root() {
	counts_1000_writes env write_bw
}

test_ib_write_bw_as_user() {
	counts_1000_writes as_user write_bw
}

test_written_bytes_arrive() {
	counts_1000_writes as_user compared_writes
}

test_identity_is_readable_by_a_user() {
	cd /sys/class/infiniband/xscale_0 || return
	expect_eq "0x$(as_user cat hca_type)" "$(<device/device)" hca_type
	expect_match "$(as_user cat hw_rev)" '^(0x)?[0-9a-f]+$' hw_rev
}

test_unload_leaves_nothing_and_reload_works() {
	local address

	unload_driver
	for address in 0000:0{1,2}:00.0; do
		expect_eq "$(xsc-model "$address" get objects)" 0 "the count of objects on $address"
	done
	modprobe -a xsc_pci xsc_eth xsc_ib
	xsc-network
	counts_1000_writes env write_bw
}

test_ping_and_tcp() {
	local server

	ping -c 1 -w 30 -M 'do' -s 8972 192.0.2.2
	ping -c 1 -w 30 2001:db8::2
	head -c 4M /dev/urandom >sent
	background in_peer socat -u TCP-LISTEN:5001,reuseaddr CREATE:received
	server=$!
	wait_for listening 5001 in_peer
	socat -u OPEN:sent TCP:192.0.2.2:5001
	wait $server
	cmp sent received
}
