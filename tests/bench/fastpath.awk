# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#
# Makes tables from callgrind's profiles and the "time" lines of fastpath.

function remember(name) {
	if (!(name in known))
		known[order[++cases] = name]
}

# The better of the two peers, or 0 if neither ran the case
function peer(figures, name,    a, b) {
	# A card that has SRQs copies nothing.
	if (name == "SRQ, 64 KiB")
		return figures["andes", "memcpy, 64 KiB"]
	a = figures["mlx5", name]
	b = figures["erdma", name]
	return a && (!b || a < b) ? a : b
}

function table(title, figures, goal, variations,    i, c, name, worst, value) {
	printf "\n%-32s", title
	for (c = 1; c <= 5; c++)
		printf "%13s", cards[c]
	printf "   worst/best peer (goal: at most %.1f)\n", goal

	for (i = 1; i <= cases; i++) {
		name = order[i]
		if (variation[name] != variations)
			continue
		worst = 0
		printf "%-32s", name
		for (c = 1; c <= 5; c++) {
			value = figures[cards[c], name]
			printf "%13s", value ? sprintf("%.1f", value) : "-"
			if (c <= 3 && value > worst)
				worst = value
		}
		value = peer(figures, name)
		if (value)
			printf "   %.2f%s", worst / value, (worst / value > goal ? " MISSED" : "")
		print ""
	}
}

BEGIN {
	split("andes diamond diamond-next mlx5 erdma", cards, " ")
	remember(both = "post one WRITE and poll it")
}

/^desc: Trigger:/ {
	requests = split($0, field, "|") == 5 ? field[4] : 0
	if (requests) {
		remember(field[3])
		variation[field[3]] = field[5] + 0
	}
	key = field[2] SUBSEP field[3]
}

/^ob=/ { in_caller = $0 ~ /\/fastpath$/ }

# The line after a call repeats the cost of what was called.
/^calls=/ { getline; next }

/^0x/ && requests && !in_caller { instructions[key] += $3 / requests }

/^time\|/ {
	split($0, field, "|")
	nanoseconds[field[2], field[3]] = field[4] + 0
}

END {
	for (c = 1; c <= 5; c++) {
		post = cards[c] SUBSEP "post_send, 1 WRITE"
		poll = cards[c] SUBSEP "poll_cq, 1 send"
		instructions[cards[c], both] = instructions[post] + instructions[poll]
		nanoseconds[cards[c], both] = nanoseconds[post] + nanoseconds[poll]
	}
	table("Instructions per request", instructions, 0.5, 0)
	table("Instructions, variations", instructions, 1, 1)
	table("Nanoseconds, with no card", nanoseconds, 1, 0)
	table("Nanoseconds, variations", nanoseconds, 1, 1)
	printf "post+poll xsc=%.0f best-peer=%.0f\n", instructions["andes", both],
	       peer(instructions, both)
}
