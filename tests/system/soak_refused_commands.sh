# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
#
# Each command of a reload and of a recovery is refused.
# vm: --two-ports
# timeout: 3600

# shellcheck source=tests/system/helpers/restarts.sh
. "$here/helpers/restarts.sh"

test_each_command_refused() {
	on_both_ports fail
}
