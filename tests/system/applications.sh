# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Runs other people's programs, with the server on xscale_1 and the client on xscale_0.

# gid_index DEVICE: that of its IPv4 address.
gid_index() {
	local file

	for file in "/sys/class/infiniband/$1/ports/1/gids/"?; do
		[[ $(<"$file") == 0000:*:ffff:* ]] && echo "${file##*/}" && return
	done
	fail "$1 has no IPv4 address"
}

# add_vlan IN NETDEV HOST: until the test ends.
add_vlan() {
	"$1" ip -batch - <<-END
		link add link $2 name vlan100 up type vlan id 100 egress-qos-map 0:5
		address add 203.0.113.$3/24 dev vlan100
		address add 2001:db8:100::$3/64 dev vlan100 nodad
	END
	defer "$1" ip link delete vlan100
	wait_for grep -q "2001:0db8:0100:.*$3" /sys/class/infiniband/"xscale_$(($3 - 1))"/ports/1/gids/?
}

# cm_listening [in_peer]: whether an rdma_cm server is ready.
cm_listening() {
	[[ $("$@" rdma resource show cm_id) == *LISTEN* ]]
}

# serve COMMAND...: starts the server that served will wait for.
serve() {
	background "$@" >server.log 2>&1
	server=$!
}

served() {
	wait "$server" || fail "the server failed: $(<server.log)"
}

# perftest PROGRAM [OPTION...]: as $who, by default root.
perftest() {
	local options=("$@" -F -n 5) ready=(listening 18515)

	echo "${options[*]}"
	is_diamond && options+=(--no_ddp)
	[[ ${who-} ]] && options=(setpriv --reuid="$who" --regid="$who" --clear-groups "${options[@]}")
	[[ " $* " == *" -R "* ]] && ready=(cm_listening)

	serve in_peer "${options[@]}" -d xscale_1 -x "$(gid_index xscale_1)"
	wait_for "${ready[@]}" in_peer
	"${options[@]}" -d xscale_0 -x "$(gid_index xscale_0)" 192.0.2.2 >client.log ||
		fail "the client failed: $(<client.log) $(<server.log)"
	served
	grep -Eq '^ [0-9]+ +[0-9]+ +[0-9.]+ +[0-9.]+' client.log || fail "no result: $(<client.log)"
}

pingpong() {
	serve in_peer "$@" -n 100 -d xscale_1 -g "$(gid_index xscale_1)"
	wait_for listening 18515 in_peer
	"$@" -n 100 -d xscale_0 -g "$(gid_index xscale_0)" 192.0.2.2 >client.log
	served
	expect_match "$(<client.log)" '100 iters in'
	# With -c, this is all that the server does about wrong bytes.
	expect_failure grep 'invalid data' server.log
}

# rping_between IN_SERVER IN_CLIENT ADDRESS [OPTION...]: each IN_ is in_peer, in_soft or env.
rping_between() {
	serve "$1" rping -s -a "$3" -V -C 3 -S 10000 "${@:4}"
	wait_for cm_listening "$1"
	"$2" rping -c -a "$3" -V -C 3 -S 10000 -v "${@:4}" >client.log
	served
	expect_eq "$(grep -c '^ping data' client.log)" 3 "the count of pings"
}
