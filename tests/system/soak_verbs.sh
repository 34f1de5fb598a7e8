# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# The long forms of the verbs tests.
# timeout: 1800

# shellcheck source=tests/system/lossy_wire.sh
. "${here:?}/lossy_wire.sh"

test_gibibyte_on_a_lossy_wire() {
	transfer_on_lossy_wire 1024
}

test_indices_wrap() {
	batches indices_wrap
	as_user batches indices_wrap
	ASSISTED=1 batches indices_wrap
}

test_cq_holds_a_million() {
	limits cq_holds_a_million
}
