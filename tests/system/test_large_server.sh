# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# More CPUs than the other tests have.
# vm: --cpus 6 --set vectors=68

# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"

affinity_files() {
	sed -nE "s|^ *([0-9]+):.*xsc_eq[1-9][0-9]*@pci:$address.*|/proc/irq/\1/smp_affinity_list|p" \
		/proc/interrupts
}

affinities() {
	affinity_files | xargs cat | xargs
}

test_each_cpu_has_a_vector() {
	expect_eq "$(reported num_comp_vectors)" "$(nproc)" vectors
	expect_eq "$(affinities)" "$(seq -s ' ' 0 $(($(nproc) - 1)))" affinities
}

set_first_affinity() {
	echo "$1" >"$(affinity_files | sed -n 1p)"
}

test_reload_keeps_an_affinity() {
	defer set_first_affinity 0
	set_first_affinity 3-4
	devlink dev reload $card
	expect_eq "$(affinities)" '3-4 1 2 3 4 5' affinities
	expect_traffic
}

test_traffic_and_a_recovery() {
	local before

	before=$(health recover)
	defer ethtool -L xsc0 combined "$(channels)"
	use_every_channel
	start_bystander
	provoke_failure
	expect_bystander_told
	expect_recovery "$before"
	expect_eq "$(channels)" "$(nproc)" channels
}
