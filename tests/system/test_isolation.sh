# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# What an ordinary user cannot do. The heap is poisoned, so that a byte that escapes shows.
# vm: --append slab_debug=P

share_doorbells() {
	devlink dev param set pci/0000:01:00.0 name shared_doorbells value "$1" cmode runtime
}

test_user_maps_no_register() {
	as_user isolation no_register_can_be_mapped
	setpriv --bounding-set=-sys_rawio isolation no_register_can_be_mapped
	as_user unshare --map-root-user isolation no_register_can_be_mapped
}

test_root_maps_only_doorbells() {
	isolation only_offered_pages_can_be_mapped offer_ends_with_the_privilege
}

test_shared_doorbells_reach_a_user() {
	defer share_doorbells false
	share_doorbells true
	as_user isolation only_offered_pages_can_be_mapped
	as_user transfer -o mixed -n 50
}

test_sharing_doorbells_takes_the_capability() {
	expect_match "$(setpriv --bounding-set=-sys_rawio devlink dev param set pci/0000:01:00.0 \
		name shared_doorbells value true cmode runtime 2>&1)" 'takes CAP_SYS_RAWIO'
	as_user isolation no_register_can_be_mapped
}

test_user_rings_only_its_own_queues() {
	as_user isolation handles_of_another_context_are_refused index_cannot_name_another_queue
	as_user doorbells
}

test_user_gets_one_event_for_each_arming() {
	as_user isolation srq_limit_event_comes_once_per_arming
	setpriv --bounding-set=-sys_rawio isolation arming_again_and_again_floods_no_event_queue
}

test_keys() {
	modprobe xsc_verbs_test
	defer rmmod xsc_verbs_test
	read -r KERNEL_KEY KERNEL_ADDRESS </sys/kernel/debug/xsc_verbs_test/exposed
	export KERNEL_KEY KERNEL_ADDRESS
	as_user isolation key_of_another_pd_is_useless keys_of_the_kernel_are_useless \
		key_bytes_are_random
	as_user wqes
}

test_locked_memory_limit() {
	as_user isolation locked_memory_limit_holds
}

test_misuse_is_refused_and_not_logged() {
	as_user abi
	as_user errors each_failure_has_its_status cq_overrun_stops_its_qp_alone
	model_set xscale_0 expect_complaints=on
	as_user isolation garbage_in_rings_harms_no_one_else
	expect_eq "$(dmesg)" "" "the kernel's log"
}
