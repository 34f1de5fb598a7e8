# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# For the tests of counters. A "reader" is a command that prints NAME VALUE lines. Starting a
# program is slow in the guest, so these use the shell's own means where they can.

sysfs=/sys/class/infiniband

# Readers of one device
from_netlink() {
	local text

	text=$(rdma statistic show link "$1/1")
	# shellcheck disable=SC2086
	printf '%s %s\n' ${text#*/1}
}

from_directory() {
	local file

	for file in "$1"/*; do
		[[ $file == */lifespan ]] || echo "${file##*/} $(<"$file")"
	done
}

from_ethtool() {
	local text

	text=$("${@:2}" ethtool -S "$1")
	text=${text#*:}
	# shellcheck disable=SC2086
	printf '%s %s\n' ${text//:/}
}

from_model() {
	xsc-model "$1" get counters
}

prefixed() {
	local line

	"${@:2}" >unprefixed
	while read -r line; do
		echo "$1$line"
	done <unprefixed
}

# Readers of both cards, with names that start with A. and B.
rdma_counters() {
	prefixed A. from_directory "$sysfs/${DEVICE_A:-xscale_0}/ports/1/hw_counters"
	prefixed B. from_directory "$sysfs/${DEVICE_B:-xscale_1}/ports/1/hw_counters"
}

netlink_counters() {
	prefixed A. from_netlink xscale_0
	prefixed B. from_netlink xscale_1
}

ethernet_counters() {
	prefixed A. from_ethtool xsc0
	prefixed B. from_ethtool xsc1 in_peer
}

# value_of NAME READER...
value_of() {
	[[ $'\n'$("${@:2}") =~ $'\n'$1\ +([0-9]+) ]] && echo "${BASH_REMATCH[1]}"
}

names_of() {
	"$@" | cut -d' ' -f1 | sort | xargs
}

sorted() {
	printf '%s\n' "$@" | sort | xargs
}

# Whether the counters in $before have risen as $wanted says. If not, $wrong says how.
rose_as_wanted() {
	local name value

	wrong=
	"${reader:-rdma_counters}" >reading
	while read -r name value; do
		[[ $name =~ ${ignored:-^..rdma_[tr]x_} && ! ${wanted[$name]-} ]] && continue
		((value -= ${before[$name]}, value == ${wanted[$name]-0})) ||
			wrong+=" $name rose by $value, not ${wanted[$name]-0};"
	done <reading
	[[ ! $wrong ]]
}

# expect_rises NAME=RISE... -- COMMAND...
# The command must raise these counters by exactly so much. No other may move, except for those
# that match $ignored: by default the packet and byte counters. $reader chooses the counters.
expect_rises() {
	local -A before wanted
	local name value wrong deadline

	"${reader:-rdma_counters}" >reading
	while read -r name value; do
		before[$name]=$value
	done <reading
	for (( ; ; )); do
		name=${1%=*} value=${1#*=}
		shift
		[[ $name != -- ]] || break
		[[ ${before[$name]-} ]] || fail "there is no counter $name"
		wanted[$name]=$value
	done

	"$@"
	deadline=$((SECONDS + 15))
	until rose_as_wanted; do
		((SECONDS < deadline)) || fail "$wrong"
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
	value_of "$2" xsc-model "$1" get command_counts || echo 0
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
		expect_eq "$value" "${on_card[$name]-${on_card[${name#global_}]}}" "$name"
	done <shown
}
