# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Seven hundred random verbs programs on each chip.
# vm: --rxe
# vm: --chip diamond --rxe
# vm: --chip diamond-next --rxe
# timeout: 3600

# Each chip has seeds of its own.
first_seed() {
	echo $(($(</sys/class/infiniband/xscale_0/device/device) * 10000 + $1))
}

test_as_root() {
	random_programs -j 6 -s "$(first_seed 0)" -n 350
}

test_as_user() {
	as_user random_programs -j 6 -s "$(first_seed 5000)" -n 350
}
