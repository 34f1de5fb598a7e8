# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# The kernel's NVMe, iSER and SRP targets, with default settings on both sides.
# In a guest of their own, since the NVMe target stays.
# vm: --rxe --cpus 3
# timeout: 300

# shellcheck source=tests/system/helpers/storage.sh
. "${here:?}/helpers/storage.sh"

test_nvme_target() {
	serves nvme
	# In units of 16 bytes: the writes of 4 KiB came inside their commands.
	expect_eq "$(nvme id-ctrl "$disk" -o json | jq .ioccsz)" $(((64 + 4096) / 16)) "capsule size"
}

soak_iser_target() {
	serves iser
}

soak_srp_target() {
	serves srp
	expect_eq "$(ls /sys/class/infiniband_srp)" srp-rxe0-1 "the initiator's ports"
	expect_match "$(dmesg)" 'xscale_0: refused to give peers a key to all of memory'
}
