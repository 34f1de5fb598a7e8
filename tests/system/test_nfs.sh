# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# A kernel consumer: the NFS server on our card, with its client on soft-RoCE.
# vm: --rxe
# timeout: 900

start_server() {
	mkdir -p export /var/lib/nfs /run/rpcbind
	mount -t tmpfs tmpfs export
	defer umount export
	modprobe -a nfsd rpcrdma
	mount -t nfsd nfsd /proc/fs/nfsd
	defer umount /proc/fs/nfsd
	background rpcbind -f
	wait_for listening 111
	exportfs -o rw,fsid=1,insecure,no_root_squash "192.0.2.3:$PWD/export"
	defer exportfs -ua
	background rpc.mountd -F -N 4 -p 20048
	rpc.nfsd --rdma=20049 2
	defer rpc.nfsd 0
	wait_for listening 20048
}

soak_file_is_written_and_read_back() {
	local size=$((64 << 20)) before

	start_server
	mkdir mounted
	in_soft mount -t nfs -o vers=3,proto=rdma,port=20049,nolock "192.0.2.1:$PWD/export" mounted
	defer umount mounted
	head -c $size /dev/urandom >original
	before=$(counter xscale_0 rdma_tx_payload_bytes)

	dd if=original of=mounted/file bs=1M oflag=direct
	cmp original export/file
	expect_eq "$(dd if=mounted/file bs=1M iflag=direct | cksum)" "$(cksum <original)" checksum
	(($(counter xscale_0 rdma_tx_payload_bytes) - before >= size)) || fail "it bypassed the card"
}
