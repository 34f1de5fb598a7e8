# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# The last test of every boot that has the leak detector on.

# An object is reported only when a second scan, some seconds later, finds it unchanged.
test_nothing_has_leaked() {
	reload_driver
	echo scan >/sys/kernel/debug/kmemleak
	sleep 6
	echo scan >/sys/kernel/debug/kmemleak
	expect_eq "$(</sys/kernel/debug/kmemleak)" '' leaks
}
