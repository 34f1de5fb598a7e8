# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""RoCEv2 frames as the specification has them, for judging the driver's and the card's."""

import ipaddress
import struct
import zlib
from types import SimpleNamespace

PORT = 4791
UD_SEND, UD_SEND_IMM = 0x64, 0x65
UD_QPNS = range(0xF80000, 0xF88000)
IPV4, IPV6, VLAN = 0x0800, 0x86DD, 0x8100


def icrc(packet):
    """The invariant CRC of an IP packet that does not have one yet."""
    masked = bytearray(packet)
    if packet[0] >> 4 == 6:
        masked[0] |= 0x0F
        udp, variant = 40, [1, 2, 3, 7]
    else:
        udp, variant = 20, [1, 8, 10, 11]
    for offset in [*variant, udp + 6, udp + 7, udp + 12]:
        masked[offset] = 0xFF
    return struct.pack("<I", zlib.crc32(b"\xff" * 8 + masked))


def ip_checksum(header):
    return -int.from_bytes(header) % 0xFFFF


def kind(bth):
    if bth[0] not in (UD_SEND, UD_SEND_IMM):
        return "rc"
    if int.from_bytes(bth[5:8]) != 1:
        return "ud"
    return "tunnelled" if int.from_bytes(bth[17:20]) in UD_QPNS else "mad"


def parse(frame):
    """The fields of a frame, or None if it is not RoCEv2."""
    tagged = int.from_bytes(frame[12:14]) == VLAN
    tag = int.from_bytes(frame[14:16]) if tagged else 0
    start = 18 if tagged else 14
    ethertype, packet = int.from_bytes(frame[start - 2:start]), frame[start:]
    if ethertype == IPV4:
        traffic_class, length, hops, protocol, source, target = struct.unpack_from(
            "!xBH4xBB2x4s4s", packet
        )
        udp = 20
    elif ethertype == IPV6:
        word, length, protocol, hops, source, target = struct.unpack_from("!IHBB16s16s", packet)
        traffic_class, length, udp = word >> 20 & 0xFF, length + 40, 40
    else:
        return None
    source_port, port = struct.unpack_from("!HH", packet, udp)
    if protocol != 17 or port != PORT:
        return None
    return SimpleNamespace(
        target_mac=frame[:6].hex(":"),
        source_mac=frame[6:12].hex(":"),
        vlan=tag & 0xFFF,
        priority=tag >> 13,
        source=str(ipaddress.ip_address(source)),
        target=str(ipaddress.ip_address(target)),
        dscp=traffic_class >> 2,
        hops=hops,
        source_port=source_port,
        kind=kind(packet[udp + 8:]),
        intact=icrc(packet[: length - 4]) == packet[length - 4:length]
        and (ethertype == IPV6 or not ip_checksum(packet[:20])),
    )


def read_capture(path):
    """The RoCEv2 frames in a pcap file of this machine's byte order."""
    with open(path, "rb") as file:
        file.read(24)
        while header := file.read(16):
            if fields := parse(file.read(struct.unpack("8xI4x", header)[0])):
                yield fields
