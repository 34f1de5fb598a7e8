# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# Regions at their full sizes, and tables that are fragmented or shared.
# vm: --stock
# timeout: 1800

# shellcheck source=tests/system/helpers/memory.sh
. "$here/helpers/memory.sh"

test_more_than_a_gibibyte_from_malloc() {
	large_regions from_malloc many_buffers
	huge_pages never
	(ulimit -l unlimited && as_user large_regions from_malloc many_buffers)
}

test_regions_may_overlap() {
	large_regions around_another_region
	huge_pages never
	large_regions around_another_region
}

test_fragmented_table_takes_a_collapsed_region() {
	with_small_page_table 16384
	huge_pages never
	large_regions fragmented_table
}

longest_region_behind_an_iommu() {
	large_regions longest_region
}

# The guest's options give the page table 1,024 entries.
user_of_one_port_cannot_starve_the_other() {
	DEVICE_A=xscale_2 start_hoarder
	expect_eq "$(resource page_table/user occ)" 960 "users' entries"
	expect_eq "$(resource page_table occ)" 0 "the first port's own entries"
	expect_failure counts regions
	expect_kernel_served
}
