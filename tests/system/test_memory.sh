# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# Large regions, and the kernel's share of the card's tables.

# shellcheck source=tests/system/helpers/memory.sh
. "$here/helpers/memory.sh"

test_small_pages_are_collapsed() {
	with_small_page_table 1024
	huge_pages never
	large_regions whole_huge_pages inside_a_mapping shared_memory
	mark_log
	large_regions refusal_of_huge_pages_is_respected refusal_of_huge_pages_is_respected
	expect_match "$(logged_about page_table)" \
		$'^[^\n]*large_regions wants 4096, and 960 of 960 entries are left.: use huge pages[^\n]*$'
}

soak_user_cannot_starve_the_kernel() {
	local table

	with_firmware "${few_objects[@]}"
	mark_log
	start_hoarder
	expect_kernel_served
	for table in keys pds cqs qps; do
		expect_eq "$(resource $table/user occ)" "$(resource $table/user size)" "users' $table"
		expect_eq "$(logged_about $table | wc -l)" 1 "lines about $table"
	done
	expect_match "$(xsc-model "$address" get object_counts)" "mtt=$(resource page_table occ)\b"

	kill_quietly "$hoarder"
	for table in page_table keys pds cqs qps; do
		wait_for prints 0 resource $table/user occ
	done
}

# The debug kernel cannot move pages for a driver.
ends_are_gathered() {
	with_small_page_table 1024
	large_regions from_malloc ragged_ends ends_in_use_lose_no_store \
		pinned_pages_stay_where_they_are
}

iommu_gives_large_entries() {
	with_small_page_table 1024
	large_regions small_pages_at_any_iova
}
