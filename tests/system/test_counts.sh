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

# An EQ has 1024 entries, and the card has more vectors than the guest has CPUs.
test_spare_vectors_take_more_cqs() {
	(($(reported max_cq) > 1024 * $(nproc))) || fail "max_cq is $(reported max_cq)"
}

test_spare_eqs_can_be_done_without() {
	local most

	most=$(reported max_cq)
	start_unbound
	model_set $address fault=fail:opcode=0x301:nth=$(($(nproc) + 2)):status=0x44
	rebind
	expect_eq "$(xsc-model $address get faults)" 1 faults
	(($(reported max_cq) < most)) || fail "max_cq is still $most"
	churn 1
}
