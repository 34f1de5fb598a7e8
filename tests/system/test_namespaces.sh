# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# The RDMA device moves between network namespaces, which takes it from its users.
# vm: --append ib_core.netns_mode=0

# shellcheck source=tests/system/helpers/faults.sh
. "$here/helpers/faults.sh"

is_blocked_or_gone() {
	[[ ! -e /proc/$1 || $(<"/proc/$1/stat") == *') '[DZ]' '* ]]
}

has_no_verbs() {
	[[ ! $(compgen -G "$function/infiniband_verbs/*") ]]
}

soak_move_under_traffic() {
	defer rebind
	ip netns attach home $$
	defer ip netns delete home
	start_bystander
	rdma dev set xscale_0 netns peer
	expect_bystander_told
	in_peer rdma dev set xscale_0 netns home
	expect_traffic
}

test_reload_keeps_the_namespace() {
	defer rebind
	rdma dev set xscale_0 netns peer
	devlink dev reload $card
	in_peer rdma dev show xscale_0
	expect_failure rdma dev show xscale_0
}

# Firmware holds the move up at QP1, after the verbs' part of the device has gone.
soak_removal_during_a_move() {
	local rdma_function move removal

	defer rebind
	churn 1
	rdma_function=$(basename "$function"/xsc_pci.rdma.*)
	model_set $address firmware=hang
	rdma dev set xscale_0 netns peer &
	move=$!
	wait_for has_no_verbs
	wait_for is_blocked_or_gone $move
	echo "$rdma_function" >"$function/$rdma_function/driver/unbind" &
	removal=$!
	wait_for is_blocked_or_gone $removal
	xsc-model $address set firmware=ok
	wait $move
	wait $removal
	expect_failure in_peer rdma dev show xscale_0
}
