# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# The numbers of objects that the device reports, in full.
# timeout: 3600

# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"

test_pds_regions_and_srqs() {
	counts pds regions srqs
}

test_qps() {
	counts qps
}

test_cqs() {
	defer rebind
	use_every_channel
	(($(reported max_cq) > 30000)) || fail "max_cq is $(reported max_cq)"
	counts cqs
}
