# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# TCP, QP1 and kernel callers work however DMA addresses relate to memory.
# vm: --iommu --append iommu.strict=1
# vm: --iommu --append iommu=pt
# vm: --append swiotlb=force

# shellcheck source=tests/system/applications.sh
. "${here:?}/applications.sh"
# shellcheck source=tests/system/helpers/ethernet.sh
. "$here/helpers/ethernet.sh"

test_connection_and_traffic() {
	local case=traffic

	# No user memory works through bounce buffers, but a refusal needs a MAD each way.
	if [[ $(</proc/cmdline) == *swiotlb=force* ]]; then
		case=one_send
		knock 192.0.2.2
		(($(</sys/kernel/debug/swiotlb/io_tlb_used))) || fail "nothing was bounced"
	else
		expect_match "$(</sys/class/infiniband/xscale_0/device/iommu_group/type)" 'DMA|identity'
		rping_between in_peer env 192.0.2.2
	fi
	copy_both_ways 192.0.2.1 192.0.2.2
	modprobe xsc_verbs_test
	defer rmmod xsc_verbs_test
	expect_eq "$(cat /sys/kernel/debug/xsc_verbs_test/$case)" 0 failures
}
