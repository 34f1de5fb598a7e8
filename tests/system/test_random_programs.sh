# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# Random verbs programs, on the cards and on soft-RoCE. Root rings the card's doorbells
# itself, and an ordinary user rings through the kernel.
# vm: --rxe

soak_as_root() {
	random_programs -j 6 -s 1 -n 120
}

test_as_user() {
	as_user random_programs -j 6 -s 1001 -n 120
}

# For the matrix: the diamond chips add atomics, and have other limits.
a_few() {
	random_programs -j 6 -s 2001 -n 20
	as_user random_programs -j 6 -s 3001 -n 20
}
