# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# More CPUs than the other tests have.
# vm: --cpus 6 --set vectors=68

# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"

test_each_cpu_has_a_vector() {
	local irq cpus=()

	expect_eq "$(reported num_comp_vectors)" "$(nproc)" vectors
	while read -r irq; do
		cpus+=("$(<"/proc/irq/$irq/smp_affinity_list")")
	done < <(grep -E "xsc_eq[1-9][0-9]*@pci:$address" /proc/interrupts | cut -d: -f1)
	expect_eq "${cpus[*]}" "$(seq -s ' ' 0 $(($(nproc) - 1)))" affinities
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
