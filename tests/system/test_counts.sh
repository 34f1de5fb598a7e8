# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# The numbers of objects that the device reports, on a card that has few.

# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"

# 64 of each. The QPs are 96, of which the last 32 numbers are for raw queues.
test_each_count_can_be_reached() {
	with_firmware cap_patch=372:4:96+68:2:64+62:2:95+376:4:64+380:4:64+45:1:6 \
		qp_limit=64 cq_limit=64 pd_limit=64 key_limit=63
	use_every_channel
	counts
}

test_regions_are_limited_by_the_page_table() {
	with_firmware mtt_size=40
	counts regions
}

# An EQ has 1024 entries.
test_one_vector_takes_many_cqs() {
	local eqs

	eqs=$(count_of CREATE_EQ)
	(($(reported max_cq) > 32000)) || fail "max_cq is $(reported max_cq)"
	faults more_cqs_than_events
	expect_eq "$(count_of CREATE_EQ)" $((eqs + 1)) "count of CREATE_EQ"
}

test_cqs_move_on_if_eqs_cannot_share_a_vector() {
	model_set $address shared_vectors=off
	faults more_cqs_than_events
}
