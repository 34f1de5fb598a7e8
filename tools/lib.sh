# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
#
# What the tools share: where things are cached, and how a long step is run.

set -euo pipefail

checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
cache=${XSC_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/xsc}
mkdir -p "$cache/steps"
cache=$(realpath "$cache")
root=$cache/root
# Inside the private root, the cache is /cache and the checkout is /src.
out=/cache/out/$(printf %s "$checkout" | sha256sum | cut -c-12)
host_out=$cache/${out#/cache/}
mkdir -p "$host_out"
kernel_series=7.3

say() { printf '%s\n' "$*" >&2; }
die() { say "${0##*/}: $*"; exit 1; }

# Runs a command in the private root, as root there, whoever the caller is.
in_root() {
	local kvm=() identity=(--unshare-user --uid 0 --gid 0)

	[[ -w /dev/kvm ]] && kvm=(--dev-bind /dev/kvm /dev/kvm)
	((EUID)) || identity=()
	bwrap --bind "$root" / --dev /dev --proc /proc --perms 1777 --tmpfs /tmp "${kvm[@]}" \
		--ro-bind /etc/resolv.conf /etc/resolv.conf --ro-bind /etc/hosts /etc/hosts \
		--bind "$cache" /cache --ro-bind "$checkout" /src "${identity[@]}" \
		--chdir /src --die-with-parent --clearenv --setenv HOME /tmp --setenv LANG C.UTF-8 \
		--setenv PATH /usr/sbin:/usr/bin --setenv TERM "${TERM:-dumb}" --setenv OUT "$out" \
		--setenv http_proxy "${http_proxy:-}" --setenv PYTHONDONTWRITEBYTECODE 1 "$@"
}

# fakeroot stands in for the users that a single-id namespace lacks.
as_installer() {
	in_root env DEBIAN_FRONTEND=noninteractive FAKEROOTDONTTRYCHOWN=1 fakeroot "$@"
}

fingerprint() { cat "$@" | sha256sum | cut -c-12; }

show_progress() {
	local start=$SECONDS shown=$SECONDS line

	while read -r line; do
		((SECONDS - shown < 20)) && continue
		shown=$SECONDS
		say "  $1: $((SECONDS - start)) s, ${line:0:70}"
	done
}

# logged LOG WHAT COMMAND...: reports progress while COMMAND runs, and shows the log if it fails.
logged() {
	local log=$1 what=$2 status
	shift 2

	# Not inside a condition, where the command would run without -e.
	set +e
	(set -e; "$@") 2>&1 </dev/null | tee "$log" | show_progress "$what"
	status=$?
	set -e
	if ((status)); then
		tail -n 40 "$log" >&2
		die "$what failed; the whole log is $log"
	fi
}

# step NAME INPUTS COMMAND...: runs COMMAND unless it has succeeded with the same INPUTS.
# A step that was interrupted runs again, and picks up from what it left.
step() {
	local name=$1 inputs=$2 stamp=$cache/steps/$1
	shift 2

	[[ -f $stamp && $(<"$stamp") == "$inputs" ]] && return
	(
		flock 9
		[[ -f $stamp && $(<"$stamp") == "$inputs" ]] && exit
		rm -f "$stamp"
		say "Setting up $name"
		logged "$stamp.log" "$name" "$@"
		printf %s "$inputs" >"$stamp"
	) 9>"$stamp.lock"
}

# kernel_name stock|debug: the kernel's directory in the cache, and its step. The name holds
# the inputs, so that checkouts which differ in them do not rebuild each other's kernel.
kernel_name() {
	case $1 in
	stock) echo "stock-$kernel_series" ;;
	debug) echo "debug-$(fingerprint "$checkout/tools/config/debug.config")" ;;
	esac
}

# exported_tree NAME: brings /cache/NAME/linux, a kernel tree with the driver in it, up to date.
# It is made of hard links, which is safe since the export replaces files and never rewrites one.
exported_tree() {
	step "$1-tree" "$kernel_series" in_root bash -ec \
		"rm -rf /cache/$1/linux; mkdir -p /cache/$1; cp -al /cache/linux /cache/$1"
	in_root tools/export kernel "/cache/$1/linux"
}

# Variables of kbuild that make any warning of the compiler or of sparse an error.
# shellcheck disable=SC2034
strict_build=(W=1e C=1 'CF=-Wsparse-error -include /src/tools/config/sparse.h' PAHOLE=none)
