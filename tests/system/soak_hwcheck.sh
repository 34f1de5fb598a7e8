# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# What make hwcheck finds out with another vendor's device as its peer.
# vm: --rxe
# timeout: 1800

test_report_tells_that_standard_datagrams_do_not_pass() {
	PEER=rxe0 expect_failure /src/tests/hardware/run xscale_0 >results
	expect_eq "$(grep -c '^not ok' results)" 2 'the count of failures'
	expect_eq "$(grep -c '^not ok .* receives standard datagrams' results)" 2
	grep '^ok .* sends standard datagrams' results
}
