# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Connects many times to the peer's namespace, and prints how many queues received there."""

import os
import socket
import sys

SO_INCOMING_NAPI_ID = 56
# The key is random, so the flows must differ in many bits for it to be sure to part them.
PORTS = range(1100, 65000, 2003)

address = sys.argv[1]
family = socket.AF_INET6 if ":" in address else socket.AF_INET
clients = [socket.socket(family) for _ in PORTS]
with open("/run/netns/peer") as peer:
    os.setns(peer, os.CLONE_NEWNET)
server = socket.create_server((address, 5003), family=family)

queues = set()
for port, client in zip(PORTS, clients):
    client.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    client.bind(("", port))
    client.connect((address, 5003))
    with server.accept()[0] as connection:
        queues.add(connection.getsockopt(socket.SOL_SOCKET, SO_INCOMING_NAPI_ID))
print(len(queues - {0}))
