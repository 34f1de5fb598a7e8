# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# One run each of UCX, libfabric, rsockets and fio. soak_middleware.sh has the breadth.

# shellcheck source=tests/system/middleware.sh
. "${here:?}/middleware.sh"

soak_ucx_tag() {
	who=user ucx tag_bw 4096 100
}

soak_ucx_put() {
	fenced_ucx ucp_put_bw 65536 20
}

soak_ucx_get() {
	ucx ucp_get 65536 20
}

test_libfabric_rxm() {
	who=user rxm 65536 20
}

test_rstream() {
	who=user locked=8192 rsockets 65536 20
}

soak_fio_send() {
	who=user locked=8192 fio_job send
}
