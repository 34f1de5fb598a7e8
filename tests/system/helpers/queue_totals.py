# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Prints the packets that a netdev has received and sent, as the sum of its queue statistics."""

import socket
import struct
import sys

NETLINK_GENERIC, REQUEST, DUMP = 16, 0x1, 0x300
CONTROLLER, GET_FAMILY, FAMILY_ID, FAMILY_NAME = 16, 3, 1, 2
QSTATS_GET, IFINDEX, RX_PACKETS, TX_PACKETS = 12, 1, 8, 10


def ask(family, flags, command, kind, value):
    """Sends one attribute, and returns those of the first reply as numbers."""
    body = struct.pack("BBxxHH", command, 1, 4 + len(value), kind) + value
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_GENERIC) as netlink:
        netlink.send(struct.pack("IHHII", 16 + len(body), family, flags, 0, 0) + body)
        reply = netlink.recv(65536)
    rest, found = reply[20:struct.unpack_from("I", reply)[0]], {}
    while rest:
        length, kind = struct.unpack_from("HH", rest)
        found[kind] = int.from_bytes(rest[4:length], sys.byteorder)
        rest = rest[(length + 3) & ~3:]
    return found


netdev = ask(CONTROLLER, REQUEST, GET_FAMILY, FAMILY_NAME, b"netdev\0\0")[FAMILY_ID]
index = struct.pack("I", socket.if_nametoindex(sys.argv[1]))
totals = ask(netdev, REQUEST | DUMP, QSTATS_GET, IFINDEX, index)
print(totals[RX_PACKETS], totals[TX_PACKETS])
