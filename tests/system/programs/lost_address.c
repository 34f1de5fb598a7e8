// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The first card loses an IP address that QPs and address handles send from. */
#include <stdlib.h>
#include <string.h>

#include "lib/datagram.h"

#define ADDRESS "192.0.2.77"

static void delete_address(void)
{
	check_equal(system("ip address flush dev xsc0 to " ADDRESS), 0);
}

/* Returns the first card with that address as its GID. */
static struct device *add_address(struct device *device)
{
	*device = *device_a();
	check_equal(system("ip address add " ADDRESS "/24 dev xsc0"), 0);
	device->gid = find_gid(device->context, ADDRESS);
	return device;
}

static void lose_address(const struct device *device)
{
	struct ibv_gid_entry entry;

	delete_address();
	patiently("the GID to go")
		if (ibv_query_gid_ex(device->context, 1, device->gid.gid_index, &entry, 0))
			break;
}

static struct pair pair_from(struct device *device)
{
	struct pair pair = {
		new_end(device, (struct options) {}), new_end(device_b(), (struct options) {})
	};

	connect_ends(&pair.a, &pair.b);
	check_traffic(&pair);
	return pair;
}

static struct ibv_qp *next_failed_qp(const struct device *device)
{
	struct ibv_async_event event;

	do {
		patiently("an event")
			if (is_readable(device->context->async_fd))
				break;
		check_equal(ibv_get_async_event(device->context, &event), 0);
		ibv_ack_async_event(&event);
	} while (event.event_type == IBV_EVENT_GID_CHANGE);
	check_equal(event.event_type, IBV_EVENT_QP_FATAL);
	return event.element.qp;
}

static void only_its_connections_fail(void)
{
	struct device device;
	struct pair doomed = pair_from(add_address(&device)), moved = pair_from(&device);
	struct pair other = pair_from(device_a());

	moved.a.device = device_a();
	moved.a.attr.ah_attr.grh.sgid_index = device_a()->gid.gid_index;
	reconnect(&moved);
	post_receive(&doomed.a, 0, 100, 1);

	lose_address(&device);
	check(next_failed_qp(&device) == doomed.a.qp);
	expect_flushes(doomed.a.qp->recv_cq, 1, 1);
	check_equal(state_of(&doomed.a), IBV_QPS_ERR);

	memset(doomed.a.buffer, 1, 100);
	memset(doomed.b.buffer, 0, 100);
	post_simple(&doomed, IBV_WR_RDMA_WRITE, 100, 2);
	expect_flushes(doomed.a.qp->send_cq, 2, 1);
	check_traffic(&moved);
	check_traffic(&other);
	check(is_filled(doomed.b.buffer, 100, 0));
}

static void its_address_handles_stay_dead(void)
{
	struct device device;
	struct route route = route_between(new_ud_end(add_address(&device), (struct options) {}),
					   new_ud_end(device_b(), (struct options) {}));

	check_datagram(&route, 8);
	lose_address(&device);
	post_datagram(&route, 8, 1);
	expect(route.a.qp->send_cq, 1, IBV_WC_LOC_QP_OP_ERR);
	check_equal(state_of(&route.a), IBV_QPS_SQE);

	/* The address may be someone else's when it comes back. */
	add_address(&device);
	move_ud(&route.a, IBV_QPS_RTS);
	post_datagram(&route, 8, 2);
	expect(route.a.qp->send_cq, 2, IBV_WC_LOC_QP_OP_ERR);

	move_ud(&route.a, IBV_QPS_RTS);
	route.ah = new_ah(device.pd, &device, device_b());
	check_datagram(&route, 8);
	lose_address(&device);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(only_its_connections_fail),
		CASE(its_address_handles_stay_dead),
	};

	atexit(delete_address);
	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
