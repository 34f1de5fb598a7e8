# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Lockdown cannot be undone, so it has a boot of its own. At boot it would refuse unsigned modules.
# vm: --append lsm=lockdown

test_root_maps_no_register_under_lockdown() {
	echo integrity >/sys/kernel/security/lockdown
	expect_match "$(devlink dev param set pci/0000:01:00.0 name shared_doorbells value true \
		cmode runtime 2>&1)" 'Under kernel lockdown'
	isolation no_register_can_be_mapped
	transfer -o mixed -n 50
}
