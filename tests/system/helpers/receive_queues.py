# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Connects many times to the peer's namespace, and prints how many queues received there."""

import os
import socket
import sys

SO_INCOMING_NAPI_ID = 56
FIRST_PORT = 20000
FLOWS = 32

address = sys.argv[1]
family = socket.AF_INET6 if ":" in address else socket.AF_INET
clients = [socket.socket(family) for _ in range(FLOWS)]
with open("/run/netns/peer") as peer:
    os.setns(peer, os.CLONE_NEWNET)
server = socket.create_server((address, 5003), family=family)

queues = set()
for port, client in enumerate(clients, FIRST_PORT):
    client.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    client.bind(("", port))
    client.connect((address, 5003))
    with server.accept()[0] as connection:
        queues.add(connection.getsockopt(socket.SOL_SOCKET, SO_INCOMING_NAPI_ID))
print(len(queues - {0}))
