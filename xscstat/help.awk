# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#
# Turns the tables of Documentation/counters.rst into rows of C: a name, its scope and its help.

function direction(name) {
	return name ~ /^(rdma_)?tx_/ ? ", outgoing" : name ~ /^(rdma_)?rx_/ ? ", incoming" : ""
}

function end_row(    names, count, i, help) {
	if (cell[1] ~ /``/) {
		gsub(/[`,]/, "", cell[1])
		help = cell[4]
		gsub(/`| \([mn]\)$/, "", help)
		gsub(/[\\"]/, "'", help)
		count = split(cell[1], names, " ")
		for (i = 1; i <= count; i++)
			printf "{ \"%s\", \"%s\", \"%s Unit: %s%s.\" },\n", names[i], cell[2], help,
			       cell[3], (count > 1 ? direction(names[i]) : "")
	}
	cell[1] = ""
	column = 0
}

/^   \* - / { end_row(); cell[column = 1] = substr($0, 8); next }
column && /^     - / { cell[++column] = substr($0, 8); next }
column && /^       / { cell[column] = cell[column] " " substr($0, 8); next }
{ end_row() }
END { end_row() }
