# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# The connection manager, and with it QP1.

# shellcheck source=tests/system/applications.sh
. "${here:?}/applications.sh"

set_mtu() {
	ip link set xsc0 mtu "$1"
	in_peer ip link set xsc1 mtu "$1"
}

test_ipv4_and_ipv6() {
	rping_between in_peer env 192.0.2.2
	rping_between env in_peer 2001:db8::1
}

test_local_address() {
	rping_between env env 192.0.2.1
	rping_between env env 2001:db8::1
}

test_interface_mtus() {
	local row mtu active works

	defer set_mtu 9000
	for row in '1500 1024 yes' '2143 1024 yes' '2144 1024 no' '4191 1024 no' '4192 4096 yes'; do
		read -r mtu active works <<<"$row"
		set_mtu "$mtu"
		expect_match "$(ibv_devinfo -d xscale_0)" "active_mtu:\s+$active "
		if [[ $works == yes ]]; then
			rping_between in_peer env 192.0.2.2
		else
			serve in_peer rping -s -a 192.0.2.2
			wait_for cm_listening in_peer
			expect_failure rping -c -a 192.0.2.2 -C 1
			kill_quietly "$server"
		fi
	done
}

test_bad_frames_are_dropped() {
	python3 "${here:?}/helpers/qp1_frames.py" \
		"$(in_peer ip -j link show xsc1 | jq -r '.[0].address')" "$(</sys/class/net/xsc0/address)"
	rping_between in_peer env 192.0.2.2
}
