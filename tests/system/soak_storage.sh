# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2034,SC2154
#
# The storage targets lose their connections under load, and serve again.
# In a guest of their own, since the NVMe target stays.
# vm: --rxe --cpus 3
# timeout: 600

# shellcheck source=tests/system/helpers/storage.sh
. "${here:?}/helpers/storage.sh"

# Initiators wait 10 s between attempts, and may first wait 30 s for a command.
patience=120

has_sent_since() {
	(($(counter xscale_0 rdma_tx_payload_bytes) - $1 > 4 << 20))
}

# The numbers of the targets' QPs that are connected
connections() {
	rdma -j resource show qp link xscale_0/1 |
		jq '.[] | select(.comm == "rdma_cm" and .state == "RTS") | .lqpn'
}

has_lost_one_of() {
	[[ $(comm -23 <(sort <<<"$1") <(connections | sort)) ]]
}

start_load() {
	local before

	before=$(counter xscale_0 rdma_tx_payload_bytes)
	fio --filename="$disk" --ioengine=libaio --direct=1 --rw=randrw --time_based --runtime=1h \
		--thread --output=load.log --name=small --bs=4k --iodepth="${depth:-64}" \
		--name=large --bs=1m --iodepth="${depth:-16}" 2>/dev/null &
	load=$!
	defer stop_load
	wait_for has_sent_since "$before"
}

# It ends only when all its I/O has.
stop_load() {
	kill "$load" 2>/dev/null || true
	wait "$load" 2>/dev/null || true
}

is_readable() {
	dd if="$disk" of=/dev/null bs=4k count=1 iflag=direct status=none 2>/dev/null
}

expect_service() {
	stop_load
	wait_for is_readable
	verify_disk
}

disconnect() {
	start_load
	"$1_disconnect"
	stop_load
	wait_for prints '' connections
	"$1_connect"
	verify_disk
}

pull_the_cable() {
	local before

	before=$(connections)
	[[ $before ]] || fail "nothing is connected"
	start_load
	model_set xscale_0 link=down
	wait_for has_lost_one_of "$before"
	xsc-model xscale_0 set link=up
	expect_service
}

reload_card() {
	start_load
	devlink dev reload $card
}

hang_card() {
	local before

	before=$(health recover)
	start_load
	xsc-model $address set firmware=hang
	wait_for prints $((before + 1)) health recover
}

# outlasts_faults KIND
outlasts_faults() {
	"$1_target"
	"$1_connect"
	disconnect "$1"
	pull_the_cable
	reload_card
	expect_service
	hang_card
	expect_service
}

test_nvme_outlasts_faults() {
	outlasts_faults nvme
}

test_iser_outlasts_faults() {
	outlasts_faults iser
}

test_srp_outlasts_faults() {
	srp_listen
	# What this subshell exports is removed when it ends, as the manual asks after a reset.
	(
		deferred=()
		trap run_deferred EXIT
		srp_export
		srp_connect
		disconnect srp
		# On soft-RoCE it retries for ever, and so takes 5 s to abort each command.
		depth=4 pull_the_cable
		reload_card
		srp_disconnect
	)
	srp_export
	srp_connect
	verify_disk
}

# For a guest of its own, without lockdep: see nvme_target().
nvme_on_one_address_is_set_up_again() {
	local link=$configfs/nvmet/ports/1/subsystems/$nqn

	nvme_target 192.0.2.1
	nvme_connect
	reload_card
	rm $link
	ln -s $configfs/nvmet/subsystems/$nqn $link
	expect_service
}

test_iser_on_one_address_is_set_up_again() {
	local switch=$configfs/target/iscsi/$iqn/tpgt_1/np/192.0.2.1:3260/iser

	iser_target 192.0.2.1
	iser_connect
	reload_card
	echo 0 >$switch
	echo 1 >$switch
	expect_service
}

# The host then asks for no invalidation, where it can name a buffer with one key.
test_nvme_host_that_registers_less() {
	modprobe nvme_rdma register_always=N
	serves nvme
}
