# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2034
#
# Jobs of an ordinary user that send when a test says so; see programs/talker.c.

declare -A orders answers pids

# start_talker NAME
start_talker() {
	local input output

	mkfifo "$1.in" "$1.out"
	exec {input}<>"$1.in" {output}<>"$1.out"
	(ulimit -l unlimited && exec setpriv --reuid=user --regid=user --clear-groups talker) \
		<&"$input" >&"$output" &
	defer kill_quietly $!
	orders[$1]=$input answers[$1]=$output pids[$1]=$!
}

# tell NAME ORDER...: waits until each is done, and leaves the numbers of the job's QPs in $qps.
tell() {
	local order

	for order in "${@:2}"; do
		echo "$order" >&"${orders[$1]}"
		read -rt 300 -u "${answers[$1]}" -a qps || fail "$1 did not $order"
	done
}

# bind_automatically CRITERIA: on the first card, until the test ends.
bind_automatically() {
	defer rdma statistic qp set link xscale_0/1 auto off
	rdma statistic qp set link xscale_0/1 auto "$1" on
}
