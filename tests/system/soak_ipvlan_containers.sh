# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Containers that share the port's MAC address. The debug kernel has no ipvlan.
# vm: --stock

# shellcheck source=tests/system/helpers/containers.sh
. "${here:?}/helpers/containers.sh"

test_ipvlan() {
	three_pods_talk '' ipvlan mode l2
}

test_ipvlan_on_a_vlan() {
	add_parent_vlan 7
	three_pods_talk .7 ipvlan mode l2
}
