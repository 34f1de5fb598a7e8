# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# The kernel's storage targets on xscale_0, each with a RAM disk, and their initiators on
# soft-RoCE. KIND_target sets one up as the manual does. KIND_connect leaves its disk in $disk.

# shellcheck source=tests/system/helpers/faults.sh
. "${here:?}/helpers/faults.sh"

configfs=/sys/kernel/config
nqn=nqn.2014-08.org.example:xsc
iqn=iqn.2014-08.org.example:xsc

# Targets and initiators alike use only the initial namespace. There, a packet for the card
# takes the cable only if its address has no local route.
share_the_namespace() {
	in_soft rdma link delete rxe0
	in_soft ip link set soft0 netns 1
	echo 1 >/proc/sys/net/ipv4/conf/all/accept_local
	ip -batch - <<-END
		link set soft0 up
		address add 192.0.2.3/32 dev soft0
		route delete local 192.0.2.1 table local
		route add 192.0.2.1 dev soft0 src 192.0.2.3
		neighbour add 192.0.2.1 dev soft0 lladdr $(</sys/class/net/xsc0/address)
	END
	rdma link add rxe0 type rxe netdev soft0
	defer restore_the_namespaces
}

restore_the_namespaces() {
	rdma link delete rxe0
	echo 0 >/proc/sys/net/ipv4/conf/all/accept_local
	ip route add local 192.0.2.1 dev xsc0 table local
	ip link set soft0 netns soft
	in_soft ip -batch - <<-END
		link set soft0 up
		address add 192.0.2.3/24 dev soft0
		address add 2001:db8::3/64 dev soft0 nodad
	END
	in_soft rdma link add rxe0 type rxe netdev soft0
}

# load MODULE...: until the test ends.
load() {
	local module

	modprobe -a "$@"
	for module; do
		defer rmmod "$module"
	done
}

make_directory() {
	mkdir "$1"
	defer rmdir "$1"
}

# make_link TARGET NAME
make_link() {
	ln -s "$1" "$2"
	defer rm -f "$2"
}

# The RDMA core keeps the targets' pool of CQs for as long as the device lasts.
release_shared_cqs() {
	rmmod xsc_ib
	modprobe xsc_ib
	xsc-network
}

prepare_storage() {
	defer release_shared_cqs
	share_the_namespace
	modprobe brd rd_nr=2 rd_size=32768
	load "$@"
	mountpoint -q $configfs || mount -t configfs configfs $configfs
	log_start=$(dmesg | wc -l)
}

# Leaves in $disk the block device that matches a pattern.
find_disk() {
	disk=$(compgen -G "/dev/$1")
}

# nvme_target [ADDRESS]. It stays until the guest ends: lockdep can object to the removal of a
# port on any card, since it takes the locks of the listener and of a connection for one.
nvme_target() {
	local subsystem=$configfs/nvmet/subsystems/$nqn port=$configfs/nvmet/ports/1

	prepare_storage nvme_rdma
	[[ ! -e $port ]] || return 0
	modprobe nvmet_rdma
	mkdir $subsystem $subsystem/namespaces/1 $port
	echo 1 >$subsystem/attr_allow_any_host
	echo -n /dev/ram1 >$subsystem/namespaces/1/device_path
	echo 1 >$subsystem/namespaces/1/enable
	echo rdma >$port/addr_trtype
	echo ipv4 >$port/addr_adrfam
	echo "${1:-0.0.0.0}" >$port/addr_traddr
	echo 4420 >$port/addr_trsvcid
	ln -s $subsystem $port/subsystems/$nqn
}

nvme_connect() {
	nvme connect -t rdma -a 192.0.2.1 -s 4420 -n $nqn
	defer nvme_disconnect
	wait_for find_disk 'nvme?n1'
}

nvme_disconnect() {
	nvme disconnect -n $nqn
}

# Makes a RAM disk LUN 0 of a portal group.
add_lun() {
	local store=$configfs/target/core/iblock_0/ram

	make_directory "${store%/*}"
	make_directory $store
	echo udev_path=/dev/ram0 >$store/control
	echo 1 >$store/enable
	make_directory "${1%/*}"
	make_directory "$1"
	make_directory "$1/lun/lun_0"
	make_link $store "$1/lun/lun_0/ram"
}

# iser_target [ADDRESS]
iser_target() {
	local group=$configfs/target/iscsi/$iqn/tpgt_1 portal=${1:-0.0.0.0}:3260
	local dma_warnings=/sys/kernel/debug/dma-api/num_errors

	# The target syncs its reply buffers before it maps them, on any card.
	[[ ! -e $dma_warnings ]] || write_for_now $dma_warnings 0
	prepare_storage ib_isert ib_iser sd_mod
	make_directory $configfs/target/iscsi
	add_lun $group
	echo 0 >$group/attrib/authentication
	echo 1 >$group/attrib/generate_node_acls
	echo 0 >$group/attrib/demo_mode_write_protect
	make_directory "$group/np/$portal"
	echo 1 >"$group/np/$portal/iser"
	echo 1 >$group/enable

	echo "InitiatorName=$iqn-initiator" >/etc/iscsi/initiatorname.iscsi
	mkdir -p /run/lock
	background iscsid -f
	iscsiadm -m node -T $iqn -p 192.0.2.1 -I iser -o new
}

iser_connect() {
	iscsiadm -m node -T $iqn --login
	defer iser_disconnect
	wait_for find_disk 'sd?'
}

iser_disconnect() {
	[[ ! $(ls /sys/class/iscsi_session) ]] || iscsiadm -m node -T $iqn --logout
}

srp_target() {
	srp_listen
	srp_export
}

srp_listen() {
	prepare_storage ib_srpt ib_srp sd_mod
	make_directory $configfs/target/srpt
	echo 5555 >$configfs/target/srpt/discovery_auth/rdma_cm_port
}

srp_export() {
	local group initiator

	initiator=$(tr -d : </sys/class/infiniband/rxe0/ports/1/gids/0)
	initiator=0x0000${initiator#fe80}
	group=$configfs/target/srpt/0x$(tr -d : </sys/class/infiniband/xscale_0/ports/1/gids/0)/tpgt_1
	add_lun "$group"
	make_directory "$group/acls/$initiator"
	make_directory "$group/acls/$initiator/lun_0"
	make_link "$group/lun/lun_0" "$group/acls/$initiator/lun_0/ram"
	echo 1 >"$group/enable"
}

srp_connect() {
	local guid

	guid=$(</sys/module/ib_srpt/parameters/srpt_service_guid)
	guid=${guid#0x}
	echo "id_ext=$guid,ioc_guid=$guid,dest=192.0.2.1:5555" \
		>/sys/class/infiniband_srp/srp-rxe0-1/add_target
	defer srp_disconnect
	wait_for find_disk 'sd?'
}

srp_disconnect() {
	local port

	for port in $(compgen -G '/sys/class/srp_remote_ports/*'); do
		echo 1 >"$port/delete"
	done
	wait_for prints '' ls /sys/class/srp_remote_ports
}

# run_fio BLOCK-SIZE DEPTH SIZE [OPTION...]: writes at random, then reads back and compares.
run_fio() {
	fio --name=verify --filename="$disk" --ioengine=libaio --direct=1 --rw=randwrite \
		--bs="$1" --iodepth="$2" --size="$3" --verify=crc32c --verify_fatal=1 \
		--randrepeat=0 --output=fio.log "${@:4}"
}

verify_disk() {
	local before

	before=$(counter xscale_0 rdma_tx_payload_bytes)
	run_fio 4k 64 2m
	run_fio 1m 16 16m
	(($(counter xscale_0 rdma_tx_payload_bytes) - before >= 18 << 20)) ||
		fail "it bypassed the card"
}

expect_no_complaint() {
	expect_eq "$(dmesg | tail -n +$((log_start + 1)) |
		sed -nE '/queue full|failed|timeout|error|reducing/Ip')" '' "the kernel's log"
}

# serves KIND
serves() {
	"$1_target"
	"$1_connect"
	verify_disk
	expect_no_complaint
}
