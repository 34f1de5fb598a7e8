# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# What every system test can use. A test is a function named test_*. It runs in a
# shell of its own, under -e, in an empty directory.

fail() {
	echo "FAILED: $*" >&2
	exit 1
}

# expect_eq ACTUAL EXPECTED [WHAT]
expect_eq() {
	[[ $1 == "$2" ]] || fail "${3:-value} is '$1', expected '$2'"
}

# expect_match TEXT REGEX [WHAT]
expect_match() {
	[[ $1 =~ $2 ]] || fail "${3:-text} does not match '$2': $1"
}

# The negation that -e does not ignore.
expect_failure() {
	if "$@"; then
		fail "should have failed: $*"
	fi
}

# Repeats a command until it succeeds, ever less often: a long wait leaves the host to other guests.
wait_for() {
	local deadline=$((SECONDS + ${patience:-30})) pause_us=50000

	until "$@"; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*"
		busybox usleep $pause_us
		pause_us=$((pause_us < 800000 ? pause_us * 5 / 4 : pause_us))
	done
}

# prints EXPECTED COMMAND...: a condition for wait_for.
prints() {
	[[ $("${@:2}") == "$1" ]]
}

# Runs a command when the test ends, however it ends. The last deferred runs first.
defer() {
	deferred=("$(printf '%q ' "$@")" "${deferred[@]}")
}

# Starts a command that is killed when the test ends. Its pid is $!.
background() {
	"$@" &
	defer kill_quietly $!
}

kill_quietly() {
	pkill -KILL -P "$1" || true
	kill -KILL "$1" 2>/dev/null || true
	wait "$1" 2>/dev/null || true
}

# model_set DEVICE KEY=VALUE: until the test ends.
model_set() {
	defer xsc-model "$1" set "${2%%=*}=$(xsc-model "$1" get "${2%%=*}")"
	xsc-model "$1" set "$2"
}

# ip netns exec would also mount a sysfs without the counters.
in_peer() {
	nsenter --net=/run/netns/peer "$@"
}

in_soft() {
	nsenter --net=/run/netns/soft "$@"
}

as_user() {
	setpriv --reuid=user --regid=user --clear-groups "$@"
}

is_diamond() {
	[[ $(</sys/class/infiniband/xscale_0/device/device) == 0x102? ]]
}

# counter DEVICE NAME
counter() {
	echo "$(<"/sys/class/infiniband/$1/ports/1/hw_counters/$2")"
}

# listening PORT [in_peer]: whether a TCP server is ready.
listening() {
	[[ $("${@:2}" ss -Hltn "sport = :$1") ]]
}

# VFs go first, or the PCI core warns under lockdep, as it does with any driver.
unload_driver() {
	[[ ! ${XSC_ON_VFS-} ]] || echo 0 | tee /sys/bus/pci/devices/0000:0[12]:00.0/sriov_numvfs
	rmmod xsc_ib xsc_eth xsc_pci
}

reload_driver() {
	unload_driver
	modprobe -a xsc_pci xsc_eth xsc_ib
	xsc-network
}
