# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# A wire that loses, reorders and repeats 1% of the frames each way.

# transfer_on_lossy_wire MIB: messages average 32 KiB, so 33 of them make more than a MiB.
transfer_on_lossy_wire() {
	local card fault before bytes

	for card in xscale_0 xscale_1; do
		for fault in loss reorder duplicate; do
			model_set $card $fault=1%
		done
	done
	before=$(counter xscale_1 out_of_sequence)
	read -r _ _ _ bytes _ < <(transfer -o mixed -n $(($1 * 33)) -s 64K)
	((bytes >= $1 << 20)) || fail "only $bytes bytes were sent"
	(($(counter xscale_1 out_of_sequence) > before)) || fail "the wire lost nothing"
}
