#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#
# Usage: tools/vm --count-instructions --set vectors=39 -- tests/bench/watch.sh
#
# What the kernel's look for failed QPs costs each second, with 10,000 idle CQs.

set -eu -o pipefail

mountpoint -q /sys/kernel/tracing || mount -t tracefs tracefs /sys/kernel/tracing
cd /sys/kernel/tracing

# The other card's passes are the shorter half, so the upper quartile is this card's median.
crowd keep_idle_cqs | {
	read -r _
	echo 1 | tee events/workqueue/workqueue_execute_{start,end}/enable >/dev/null
	read -r _
}
sed -n 's/.* \([0-9.]*\): workqueue_execute_\([a-z]*\): work struct \([^:]*\):.* watch_for_failures.*/\1 \2 \3/p' trace |
	awk '$2 == "start" { began[$3] = $1 } $2 == "end" && began[$3] { print $1 - began[$3] }' |
	sort -g | awk '{ pass[NR] = $1 } END {
		if (!NR) exit 1
		printf "looking through 10,000 idle CQs, once a second: %.0f\n", pass[int(NR * 3 / 4)] * 1e9
	}'
