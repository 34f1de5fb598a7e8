# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# The numbers of objects that the device reports, on a card that has few.

# shellcheck source=tests/system/helpers/memory.sh
. "$here/helpers/memory.sh"

soak_each_count_can_be_reached() {
	with_firmware "${few_objects[@]}"
	use_every_channel
	counts
}

soak_regions_are_limited_by_the_page_table() {
	with_firmware mtt_size=40
	counts regions
}

# An EQ has 1024 entries.
test_one_vector_takes_many_cqs() {
	local eqs

	eqs=$(count_of CREATE_EQ)
	(($(reported max_cq) > 30000)) || fail "max_cq is $(reported max_cq)"
	faults more_cqs_than_events
	expect_eq "$(count_of CREATE_EQ)" $((eqs + 1)) "count of CREATE_EQ"
}

soak_cqs_move_on_if_eqs_cannot_share_a_vector() {
	model_set $address shared_vectors=off
	faults more_cqs_than_events
}
