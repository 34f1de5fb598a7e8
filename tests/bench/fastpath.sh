#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#
# Usage: tools/env tests/bench/fastpath.sh
#
# The fast path of our provider beside Debian's mlx5 and erdma, on the host itself.

set -euo pipefail
cd "${0%/*}"

build=$OUT/bench
mkdir -p "$build"
make -s -C ../../provider O="$OUT/provider" RDMA_CORE=/cache/rdma-core >&2
cc -O2 -D_GNU_SOURCE -Wall -Werror -rdynamic -o "$build/fastpath" ./*.c -libverbs \
	-I../../provider -I../../include -I../../include/uapi \
	-isystem /cache/rdma-core/build/include -isystem /cache/rdma-core

for card in andes diamond diamond-next mlx5 erdma; do
	directory=$OUT/provider
	[[ $card == mlx5 || $card == erdma ]] &&
		directory=$(pkg-config --variable=libdir libibverbs)/libibverbs
	# Providers take tuning from the environment.
	env -i valgrind -q --tool=callgrind --collect-atstart=no --combine-dumps=yes \
		--compress-strings=no --compress-pos=no --dump-instr=yes \
		--callgrind-out-file="$build/$card.profile" "$build/fastpath" "$card" "$directory"
	cat "$build/$card.profile"
	env -i "$build/fastpath" "$card" "$directory"
done | awk -f fastpath.awk
