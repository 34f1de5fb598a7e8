# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# vm: --append lockdown=integrity

test_root_maps_no_register_under_lockdown() {
	isolation no_register_can_be_mapped
	transfer -o mixed -n 50
}
