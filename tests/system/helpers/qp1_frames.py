# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Sends good and bad frames from xsc1 to the QP1 of xscale_0, and counts those that get through.

Usage: qp1_frames.py SOURCE_MAC TARGET_MAC, in the initial network namespace.
"""

import ipaddress
import os
import socket
import struct
import sys
import time
from pathlib import Path

import roce

# The connection manager counts these two, and ignores them when they name no connection.
MESSAGES = {"rtu": 0x14, "drep": 0x16}
COUNTERS = Path("/sys/class/infiniband/xscale_0/ports/1/cm_rx_msgs")

GOOD = [{}, {"pkey": 0x7FFF}, {"trailer": 4}, {"psn": roce.UD_QPNS[0]}]
BAD = [
    {"opcode": 0x65},
    {"opcode": 0x04},
    {"bth_flags": 0x01},
    {"bth_flags": 0x10},
    {"pkey": 0x8001},
    {"qkey": 0x11111111},
    {"qpn": 0},
    {"source_qpn": roce.UD_QPNS[0], "psn": 1},
    {"udp_error": 4},
    {"udp_error": -4},
    {"ip_error": 4},
    {"ip_error": 60000},
    {"icrc_error": 1},
    {"size": 0},
    {"size": 24},
    {"size": 252},
    {"size": 260},
    {"size": 4096},
    {"size": 8900},
    *({"cut": cut} for cut in (1, 4, 5, 200, 260, 264, 268)),
]
BAD_IN_IPV4 = [{"checksum_error": 1}, {"fragment": 0x2000}, {"first_byte": 0x46}]


def ip_header(version, length, fields):
    if version == 6:
        addresses = b"".join(ipaddress.ip_address(f"2001:db8::{n}").packed for n in (2, 1))
        return struct.pack("!IHBB", 6 << 28, length, 17, 64) + addresses
    first_byte, fragment = fields("first_byte", 0x45), fields("fragment", 0x4000)
    head = struct.pack("!BxH2xHBB", first_byte, 20 + length, fragment, 64, 17)
    addresses = socket.inet_aton("192.0.2.2") + socket.inet_aton("192.0.2.1")
    checksum = roce.ip_checksum(head + addresses) ^ fields("checksum_error", 0)
    return head + checksum.to_bytes(2) + addresses


def build(version, message, changes):
    """A frame that is right in everything but the changes, its ICRC included."""
    fields = changes.get
    size = fields("size", 256)
    mad = struct.pack("!BBBB12xH", 1, 7, 2, 3, MESSAGES[message]).ljust(size, b"\0")[:size]
    length = 8 + 12 + 8 + size + 4
    packet = (
        ip_header(version, length + fields("ip_error", 0), fields)
        + struct.pack("!HHH2x", 0xC000, roce.PORT, length + fields("udp_error", 0))
        + struct.pack("!BB", fields("opcode", roce.UD_SEND), fields("bth_flags", 0))
        + struct.pack("!HII", fields("pkey", 0xFFFF), fields("qpn", 1), fields("psn", 0))
        + struct.pack("!II", fields("qkey", 0x80010000), fields("source_qpn", 1))
        + mad
    )
    packet += (int.from_bytes(roce.icrc(packet)) ^ fields("icrc_error", 0)).to_bytes(4)
    macs = bytes.fromhex((sys.argv[2] + sys.argv[1]).replace(":", ""))
    frame = macs + (roce.IPV6 if version == 6 else roce.IPV4).to_bytes(2) + packet
    return frame[: len(frame) - fields("cut", 0)] + bytes(fields("trailer", 0))


def count(message):
    return int((COUNTERS / message).read_text())


def gets_through(wire, version, changes):
    """A good frame follows the one on trial, so its arrival says that the trial is over."""
    trials, markers = count("rtu"), count("drep")
    wire.send(build(version, "rtu", changes))
    wire.send(build(version, "drep", {}))
    deadline = time.monotonic() + 60
    while count("drep") == markers:
        assert time.monotonic() < deadline, f"QP1 stopped after IPv{version} with {changes}"
        time.sleep(0.001)
    return count("rtu") > trials


def open_wire():
    os.setns(os.open("/run/netns/peer", os.O_RDONLY))
    wire = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
    wire.bind(("xsc1", 0))
    return wire


def main():
    with open_wire() as wire:
        for version in 4, 6:
            for changes in BAD + (BAD_IN_IPV4 if version == 4 else []):
                assert not gets_through(wire, version, changes), f"took IPv{version}: {changes}"
            for changes in GOOD:
                assert gets_through(wire, version, changes), f"dropped IPv{version}: {changes}"


if __name__ == "__main__":
    main()
