# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# UCX, libfabric, rsockets and fio, for root and for an ordinary user. The sizes are those that
# go inline, through a library's own buffers, and straight from the caller's.
# vm: --stock
# vm: --stock --chip diamond
# timeout: 1200

# shellcheck source=tests/system/middleware.sh
. "${here:?}/middleware.sh"

# each_size COMMAND...: appends SIZE COUNT.
each_size() {
	local who

	for who in root user; do
		"$@" 8 200
		"$@" 2000 200
		"$@" $((4 << 20)) 3
	done
}

test_ucx_tag() {
	each_size ucx tag_bw
}

test_ucx_put() {
	each_size fenced_ucx ucp_put_bw
}

test_ucx_put_with_a_weak_fence() {
	UCX_FENCE_MODE=weak ucx ucp_put_bw 65536 20
}

test_ucx_get() {
	each_size ucx ucp_get
}

# Andes has none, so UCX does them in software.
test_ucx_atomics() {
	fenced_ucx ucp_fadd 8 100
}

test_libfabric_rxm() {
	each_size rxm
}

test_rstream() {
	locked=8192 each_size rsockets
}

test_fio() {
	local who verb

	for who in root user; do
		for verb in send write read; do
			locked=8192 fio_job $verb
		done
	done
}
