# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Instructions that must not grow with the number of other QPs. The benchmark takes 10,000.
# A command costs less if its reply is there at once, so none is.
# vm: --count-instructions --set firmware_latency_us=100

test_one_qp_costs_the_same_among_many() {
	CROWD=1500 crowd resetting destroying failing
}
