// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Usage: knock ADDRESS
 *
 * Asks for a connection to a port where nobody listens, and expects the peer's refusal. That takes
 * a datagram each way through QP1, and no user memory.
 */
#include <rdma/rdma_cma.h>

#include "lib/check.h"

/* The core can miss a quick ARP reply, and then looks again only when this time is up. */
#define TIMEOUT_MS		5000
#define INVALID_SERVICE_ID	8

int main(int argc, char **argv)
{
	struct rdma_addrinfo hints = { .ai_port_space = RDMA_PS_TCP }, *peer;
	struct rdma_conn_param without_qp = { .qp_num = 2 };
	struct rdma_cm_id *id;

	check_equal(argc, 2);
	check(!rdma_getaddrinfo(argv[1], "7", &hints, &peer));
	check(!rdma_create_id(NULL, &id, NULL, RDMA_PS_TCP));
	check(!rdma_resolve_addr(id, NULL, peer->ai_dst_addr, TIMEOUT_MS));
	check(!rdma_resolve_route(id, TIMEOUT_MS));
	check(rdma_connect(id, &without_qp) && id->event);
	check_equal(id->event->event, RDMA_CM_EVENT_REJECTED);
	check_equal(id->event->status, INVALID_SERVICE_ID);
	return 0;
}
