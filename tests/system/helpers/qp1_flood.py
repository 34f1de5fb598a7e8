# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Floods xscale_0, whose driver is slow to look, with datagrams for a UD QP that it does not have.

Usage: qp1_flood.py SOURCE_MAC TARGET_MAC, in the initial network namespace.
"""

import time

import qp1_frames
import roce

RING = 1024
DATAGRAM = qp1_frames.build(4, "rtu", {"source_qpn": roce.UD_QPNS[0], "psn": roce.UD_QPNS[-1]})
MAD = qp1_frames.build(4, "drep", {})


def drops(name):
    return int((qp1_frames.COUNTERS.parent / "hw_counters" / f"ud_rx_{name}").read_text())


def repeat_until(condition, step):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "gave up"
        step()


def flood(wire, count):
    for _ in range(count):
        wire.send(DATAGRAM)


def flood_with_a_mad_behind(wire):
    """The MAD arrives, and every datagram is accounted for."""
    count = RING - 100
    goal = qp1_frames.count("drep") + 1, drops("no_qp") + drops("overload") + count
    flood(wire, count)
    wire.send(MAD)
    repeat_until(
        lambda: (qp1_frames.count("drep"), drops("no_qp") + drops("overload")) == goal,
        lambda: time.sleep(0.05),
    )


def main():
    overload, ring_full = drops("overload"), drops("ring_full")
    with qp1_frames.open_wire() as wire:
        repeat_until(lambda: drops("overload") > overload, lambda: flood_with_a_mad_behind(wire))
        assert drops("ring_full") == ring_full, "the ring had room"
        repeat_until(lambda: drops("ring_full") > ring_full, lambda: flood(wire, RING))


main()
