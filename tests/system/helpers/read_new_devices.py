# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Usage: read_new_devices.py COUNT

Reads and opens each of COUNT RDMA devices the moment that a uevent announces it.
"""

import socket
import subprocess
import sys
from pathlib import Path

NETLINK_KOBJECT_UEVENT, KERNEL_GROUP, SO_RCVBUFFORCE = 15, 1, 33
FILES = ("board_id", "fw_ver", "hca_type", "hw_rev", "node_*", "hw_counters/*", "ports/1/*state",
         "ports/1/rate", "ports/1/*counters/*")

events = socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, NETLINK_KOBJECT_UEVENT)
events.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 1 << 22)
events.bind((0, KERNEL_GROUP))
events.settimeout(120)
print("listening", flush=True)

for _ in range(int(sys.argv[1])):
    while True:
        action, _, path = events.recv(4096).split(b"\0")[0].decode().partition("@")
        device = Path("/sys" + path)
        if action == "add" and device.parent.name == "infiniband":
            break
    for pattern in FILES:
        assert [file.read_text() for file in device.glob(pattern)], f"no {pattern}"
    subprocess.run(["ibv_devinfo", "-v", "-d", device.name], check=True)
