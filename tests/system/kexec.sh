# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# The next kernel finds the card quiet. It runs the same test again, so each has a boot
# of its own, in soak_matrix.

# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"

is_second_kernel() {
	[[ $(</proc/cmdline) == *second_kernel* ]]
}

# load_kernel -l|-p
load_kernel() {
	kexec "$1" "$XSC_IMAGE" --initrd="$XSC_INITRD" \
		--append="$(</proc/cmdline) second_kernel nr_cpus=1 XSC_RESETS=$(resets)"
	start_bystander
}

test_kexec() {
	if ! is_second_kernel; then
		load_kernel -l
		kexec -e
	fi
	# An EQ goes last, and this kernel has destroyed none.
	(($(count_of DESTROY_EQ) > 0)) || fail "the first kernel left its queues running"
	expect_traffic
}

test_kdump() {
	if ! is_second_kernel; then
		load_kernel -p
		# A panic on the console would fail the run.
		echo 0 >/sys/class/tty/ttyS0/console
		echo c >/proc/sysrq-trigger
	fi
	[[ -e /proc/vmcore ]]
	expect_eq "$(resets)" $((XSC_RESETS + 1)) "PCIe resets"
	expect_traffic
}
