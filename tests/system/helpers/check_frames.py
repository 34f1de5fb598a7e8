# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Usage: check_frames.py CAPTURE 'SELECTION: EXPECTATION'...

Both are lists of FIELD=VALUE, with the fields of roce.parse(). Some frame must match each
selection, and all that do must meet its expectation. Every frame's checksums must be right.
"""

import sys

import roce


def matches(frame, terms):
    pairs = (term.split("=") for term in terms.split())
    return all(str(getattr(frame, field)) == value for field, value in pairs)


frames = list(roce.read_capture(sys.argv[1]))
for frame in frames:
    assert frame.intact, f"wrong checksum: {frame}"
for rule in sys.argv[2:]:
    selection, expectation = rule.split(": ")
    selected = [frame for frame in frames if matches(frame, selection)]
    assert selected, f"no frame has {selection}"
    for frame in selected:
        assert matches(frame, expectation), f"not {expectation}: {frame}"
