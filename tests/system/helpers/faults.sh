# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2034
#
# Ways to upset the first card, for the tests of faults and recovery.

# Removing and adding the devices takes a while on a loaded machine.
patience=90

address=0000:01:00.0
card=pci/$address
function=/sys/bus/pci/devices/$address
driver=/sys/bus/pci/drivers/xsc_pci

bind() {
	echo $address >$driver/bind
}

unbind() {
	[[ ! -e $function/driver ]] || echo $address >$driver/unbind
}

rebind() {
	unbind
	bind
	xsc-network
}

# write_for_now FILE VALUE: until the test ends.
write_for_now() {
	defer sh -c "echo $(<"$1") >$1"
	echo "$2" >"$1"
}

# Leaves the card unbound, and binds it again when the test ends.
start_unbound() {
	defer rebind
	unbind
}

without_other_drivers() {
	write_for_now /sys/bus/auxiliary/drivers_autoprobe 0
}

allow_failed_allocations() {
	local kind

	for kind in /sys/kernel/debug/fail{slab,_page_alloc}; do
		write_for_now "$kind/ignore-gfp-wait" N
		write_for_now "$kind/verbose" 0
	done
}

# health FIELD: of the reporter, such as state, error or recover.
health() {
	devlink health show $card reporter fw | sed -n "s/.* $1 \([a-z0-9]*\).*/\1/p"
}

diagnosis() {
	devlink health diagnose $card reporter fw
}

has_been_reset() {
	(($(resets) >= $1))
}

hold_recovery() {
	defer devlink health set $card reporter fw auto_recover true
	devlink health set $card reporter fw auto_recover false
}

# A QP number that is given twice is the quickest failure there is.
provoke_failure() {
	xsc-model $address set fault=reissue:opcode=0x500
	churn 1 || true
}

# Needs tools/vm --suspendable.
suspend_briefly() {
	defer sh -c 'echo none >/sys/power/pm_test'
	write_for_now /sys/module/suspend/parameters/pm_test_delay 2
	echo platform >/sys/power/pm_test
	echo freeze >/sys/power/state
}

start_bystander() {
	rm -f bystander.out
	background bystander >bystander.out
	bystander=$!
	wait_for test -s bystander.out
}

expect_bystander_told() {
	wait "$bystander" || fail "the application was not told, or could not close"
}

pings() {
	ping -q -c 1 -W 1 "$@" &>/dev/null
}

is_active() {
	grep -qs ACTIVE "/sys/class/infiniband/$1/ports/1/state" &&
		grep -qs :ffff: "/sys/class/infiniband/$1/ports/1/gids/"?
}

# Only waits: nothing is configured again.
expect_traffic() {
	wait_for pings 192.0.2.2
	wait_for is_active xscale_0
	churn 1
	wait_for prints working qp1_state
}

qp1_state() {
	[[ $(devlink health diagnose $card reporter qp1) =~ state:\ ([a-z]+) ]] && echo "${BASH_REMATCH[1]}"
}

resets() {
	xsc-model $address get resets
}

# expect_recovery RECOVERIES_BEFORE
expect_recovery() {
	wait_for prints $(($1 + 1)) health recover
	expect_eq "$(health state)" healthy
	expect_match "$(diagnosis)" 'running: true.*quarantined_buffers: 0 abandoned_objects: 0'
	expect_traffic
}

expect_empty_after_unbind() {
	unbind
	expect_eq "$(xsc-model $address get objects)" 0 "objects left $1"
}

fail_each_command_of_probe() {
	local nth hit=1 refused=0

	for ((nth = 1; hit; nth++)); do
		xsc-model $address set fault=fail:nth=$nth
		bind 2>/dev/null || refused=$((refused + 1))
		hit=$(xsc-model $address get faults)
		xsc-model $address set fault=none
		expect_empty_after_unbind "after failing command $nth"
	done
	# Five commands come before the EQs, of which each CPU has one, and errors another.
	((refused >= 6 + $(nproc))) || fail "only $refused probes failed"
}

# fail_allocations_of_probe STEP
fail_allocations_of_probe() {
	local nth cache left=0 refused=0

	allow_failed_allocations
	# Only kmalloc(): the kernel itself warns once it has failed to make an entry in /proc/irq.
	write_for_now /sys/kernel/debug/failslab/cache-filter Y
	for cache in /sys/kernel/slab/kmalloc-[0-9]*; do
		echo 1 >"$cache/failslab"
	done
	for ((nth = 1; !left; nth += $1)); do
		left=$(failing_write $nth $driver/bind $address) || refused=$((refused + 1))
		expect_empty_after_unbind "after failing allocation $nth"
	done
	((refused)) || fail "no probe failed"
}

rebind_under_traffic() {
	local round

	for ((round = 0; round < $1; round++)); do
		start_bystander
		unbind
		expect_bystander_told
		expect_empty_after_unbind "by an application"
		bind
		xsc-network
	done
	expect_traffic
}

kill_at_random() {
	local round

	RANDOM=5
	for ((round = 0; round < $1; round++)); do
		local commands=$(($(xsc-model $address get commands) + RANDOM % 40))

		churn 1000000 &
		wait_for has_answered $commands
		kill -KILL $!
		wait $! || expect_eq $? 137 status
	done
	expect_traffic
}

has_answered() {
	(($(xsc-model $address get commands) > $1))
}

link_is() {
	[[ $(</sys/class/net/xsc0/carrier) == "$1" &&
		$(</sys/class/infiniband/xscale_0/ports/1/state) == *"$2" ]]
}

# Every other flap is over before the driver can have looked.
flap_link() {
	local round

	defer xsc-model $address set link=up
	for ((round = 0; round < $1; round += 2)); do
		xsc-model $address set link=down link=up link=down
		wait_for link_is 0 DOWN
		xsc-model $address set link=up
		wait_for link_is 1 ACTIVE
	done
	expect_traffic
}

# with_firmware KEY=VALUE...: until the test ends.
with_firmware() {
	local setting

	start_unbound
	for setting; do
		model_set $address "$setting"
	done
	defer unbind
	rebind
}

count_of() {
	xsc-model $address get command_counts | sed -n "s/^$1 //p"
}

# reported LIMIT: as query_device gives it, such as max_cq.
reported() {
	ibv_devinfo -v -d xscale_0 | sed -n "s/^\t$1:\t*//p"
}

# Ethernet then has the most queues that it can.
use_every_channel() {
	ethtool -L xsc0 combined "$(ethtool -l xsc0 | awk '/^Combined/ && !seen++ { print $2 }')"
}

logged() {
	[[ $(busybox dmesg) == *"$1"* ]]
}

# expect_connection ADDRESS_OF_THE_PEER PORT: through rdma_cm, and so through QP1.
expect_connection() {
	local peer=$1 port=$2 server

	background in_peer rping -s -a "$peer" -p "$port" -C 1
	server=$!
	wait_for is_listening "$port"
	timeout 60 rping -c -a "$peer" -p "$port" -C 1 -V
	wait $server
}

is_listening() {
	in_peer rdma resource show cm_id | grep "LISTEN.*:$1" >/dev/null
}

channels() {
	ethtool -l xsc0 | awk '/^Combined/ { count = $2 } END { print count }'
}

# expect_abandoned FAULT COMMAND...: and that no other user notices.
expect_abandoned() {
	local errors resets

	errors=$(health error)
	resets=$(resets)
	start_bystander
	xsc-model $address set "fault=fail:opcode=$1"
	"${@:2}"
	wait_for has_abandoned
	expect_traffic
	kill -0 "$bystander"

	devlink dev reload $card
	expect_bystander_told
	expect_match "$(diagnosis)" 'quarantined_buffers: 0 abandoned_objects: 0'
	expect_eq "$(health error) $(resets)" "$errors $resets" "failures and PCIe resets"
	expect_traffic
}

has_abandoned() {
	[[ $(diagnosis) == *'abandoned_objects: '[1-9]* ]]
}

churn_and_expect_quarantine() {
	churn 1
	expect_match "$(diagnosis)" 'quarantined_buffers: [1-9]'
}
