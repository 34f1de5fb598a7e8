# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# For the tests of counters. A "reader" is a command that prints NAME VALUE lines.

sysfs=/sys/class/infiniband

# Readers of one device
from_netlink() {
	rdma statistic show link "$1/1" | cut -d' ' -f3- | xargs -n2
}

from_directory() {
	local file

	for file in "$1"/*; do
		[[ $file == */lifespan ]] || echo "${file##*/} $(<"$file")"
	done
}

from_ethtool() {
	"${@:2}" ethtool -S "$1" | sed -n 's/^ \+\(.*\): /\1 /p'
}

from_model() {
	xsc-model "$1" get counters
}

# Readers of both cards, with names that start with A. and B.
rdma_counters() {
	from_netlink "${DEVICE_A:-xscale_0}" | sed 's/^/A./'
	from_netlink "${DEVICE_B:-xscale_1}" | sed 's/^/B./'
}

ethernet_counters() {
	from_ethtool xsc0 | sed 's/^/A./'
	from_ethtool xsc1 in_peer | sed 's/^/B./'
}

# value_of NAME READER...
value_of() {
	"${@:2}" | sed -n "s/^$1 \+\([0-9]\+\) *$/\1/p" | grep .
}

names_of() {
	"$@" | cut -d' ' -f1 | sort | xargs
}

sorted() {
	printf '%s\n' "$@" | sort | xargs
}

# Prints NAME=RISE for each counter that has moved since the file "before" was written. One that
# matches $ignored is left out, unless the arguments name it.
rises() {
	local -A before
	local name value moved=()

	while read -r name value; do
		before[$name]=$value
	done <before
	"${reader:-rdma_counters}" >after
	while read -r name value; do
		[[ $name =~ ${ignored:-^..rdma_[tr]x_} && " $* " != *" $name="* ]] && continue
		((value == before[$name])) || moved+=("$name=$((value - before[$name]))")
	done <after
	sorted "${moved[@]}"
}

# expect_rises NAME=RISE... -- COMMAND...
# The command must raise these counters by exactly so much. No other may move, except for those
# that match $ignored: by default the packet and byte counters. $reader chooses the counters.
expect_rises() {
	local wanted=() deadline

	while [[ $1 != -- ]]; do
		wanted+=("$1")
		shift
	done
	"${reader:-rdma_counters}" >before
	"${@:2}"
	deadline=$((SECONDS + 15))
	until prints "$(sorted "${wanted[@]}")" rises "${wanted[@]}"; do
		((SECONDS < deadline)) ||
			fail "rose: $(rises "${wanted[@]}"); expected: $(sorted "${wanted[@]}")"
	done
}

# with_fault DEVICE KEY=FAULT COMMAND...
with_fault() {
	defer xsc-model "$1" set "${2%%=*}=none"
	xsc-model "$1" set "$2"
	"${@:3}"
}

# set_lifespan DEVICE MILLISECONDS: of the port, until the test ends.
set_lifespan() {
	defer write_file "$sysfs/$1/ports/1/hw_counters/lifespan" 10
	write_file "$sysfs/$1/ports/1/hw_counters/lifespan" "$2"
}

write_file() {
	echo "$2" >"$1"
}

enable_optional() {
	defer rdma statistic unset link "$1/1" optional-counters
	rdma statistic set link "$1/1" optional-counters "$2"
}

address_of() {
	basename "$(realpath "$sysfs/$1/device")"
}

debugfs_of() {
	echo "/sys/kernel/debug/xsc/$(address_of "$1")"
}

# Binds the first card anew, so that its totals start again from what the card holds.
rebind() {
	echo 0000:01:00.0 >/sys/bus/pci/drivers/xsc_pci/unbind
	echo 0000:01:00.0 >/sys/bus/pci/drivers/xsc_pci/bind
	xsc-network
}

# rebind_with KEY=VALUE...: until the test ends.
rebind_with() {
	local setting

	defer rebind
	for setting; do
		model_set xscale_0 "$setting"
	done
	rebind
}

# How often the firmware has executed a command
times_asked() {
	xsc-model "$1" get command_counts | sed -n "s/^$2 //p" | grep . || echo 0
}

# expect_own_values DEVICE BASE: gives each counter on the card a different value above 2^32.
expect_own_values() {
	local name value
	local -A on_card

	xsc-model "$1" set counter_fill="$2"
	while read -r name value; do
		on_card[$name]=$value
	done < <(from_model "$1")
	from_directory "$sysfs/$1/hw_counters" >shown
	while read -r name value; do
		((value > 2 ** 32)) || fail "$name is only $value"
		expect_eq "$value" "${on_card[${name#global_}]}" "$name"
	done <shown
}
