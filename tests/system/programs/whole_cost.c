// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * What the whole guest executes for verbs that sleep or that others finish; see lib/meter.h.
 * Each case prints lines of "WHAT|INSTRUCTIONS", for tests/bench/beside_rxe.sh. A connection goes
 * to ADDRESS_B, in the network namespace whose file NAMESPACE_B names.
 */
#include <fcntl.h>
#include <rdma/rdma_cma.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/datagram.h"
#include "lib/inject.h"
#include "lib/meter.h"

#define LIST		16
#define ROUNDS		5
#define TIMEOUT_MS	5000

/* As many as the kernel module sends for one read of its file */
#define BARE_COMMANDS	1000

/* What else the guest does only ever adds, so the least of some rounds is the cost. */
#define least_per(repeats, statement) ({					\
	double least = 1e18;							\
										\
	for (int round = 0; round < ROUNDS; round++) {				\
		double cost = -read_meter();					\
										\
		for (int turn = 0; turn < (repeats); turn++)			\
			statement;						\
		cost = (cost + read_meter()) / (repeats);			\
		least = cost < least ? cost : least;				\
	}									\
	least;									\
})

static bool is_ours(const struct device *device)
{
	return device->limits.vendor_id == 0x1f67;
}

static u64 commands(void)
{
	if (!is_ours(device_a()))
		return 0;
	return model_get(device_a(), "commands") + model_get(device_b(), "commands");
}

/* Sleeps, since a loop that polled would be counted. */
static void collect(struct ibv_cq *cq, int count)
{
	struct ibv_wc wc[LIST];
	bool armed = false;

	while (count) {
		int found = ibv_poll_cq(cq, count, wc);
		void *context;

		for (int i = 0; i < found; i++)
			check_equal(wc[i].status, IBV_WC_SUCCESS);
		count -= found;
		if (found)
			continue;
		if (armed) {
			check(!ibv_get_cq_event(cq->channel, &cq, &context));
			ibv_ack_cq_events(cq, 1);
		} else {
			check(!ibv_req_notify_cq(cq, 0));
		}
		armed = !armed;
	}
}

static struct end sleeping_end(struct device *device)
{
	return new_ud_end(device, (struct options){ .send_cq = new_waking_cq(device, 0),
						    .recv_cq = new_waking_cq(device, 0) });
}

static void send_datagrams(const struct route *route, struct request *list, int count, u32 length)
{
	for (int i = 0; i < count; i++)
		post_receive(&route->b, 0, GRH_BYTES + length, i);
	post(&route->a, &list->wr);
	collect(route->b.qp->recv_cq, count);
	collect(route->a.qp->send_cq, count);
}

static void datagrams(void)
{
	static const struct { u32 length, count; } mixes[] = { { 64, 1 }, { 64, LIST }, { 3000, 1 },
							       { 3000, 5 } };
	struct route route = route_between(sleeping_end(device_a()), sleeping_end(device_b()));
	struct request list[LIST];

	for_each(mix, mixes) {
		for (u32 i = 0; i < mix->count; i++)
			prepare_datagram(&list[i], &route, mix->length, i);
		link_requests(list, mix->count);
		printf("a UD message of %u bytes, %u at a time, sent and received|%.0f\n",
		       mix->length, mix->count,
		       least_per(50, send_datagrams(&route, list, mix->count, mix->length)) /
		       mix->count);
	}
}

/* The commands include those of the driver's background work, as the instructions do. */
static void report_with_commands(const char *what, double cost, u64 before, int repeats)
{
	printf("%s|%.0f|%.2f\n", what, cost, (double)(commands() - before) / (ROUNDS * repeats));
}

static void regions(void)
{
	static const size_t sizes[] = { 4 * KIB, 300 * KIB };
	enum { REPEATS = 100 };
	struct ibv_pd *pd = device_a()->pd;
	void *memory = new_region(pd, MIB, ALL_ACCESS)->addr;

	for_each(size, sizes) {
		struct ibv_mr *made[ROUNDS * REPEATS], **mr = made;
		u64 before = commands();
		char what[64];
		double cost;

		cost = least_per(REPEATS, *mr++ = must(ibv_reg_mr(pd, memory, *size, ALL_ACCESS)));
		snprintf(what, sizeof(what), "reg_mr of %zu KiB", *size / KIB);
		report_with_commands(what, cost, before, REPEATS);
		while (mr != made)
			check(!ibv_dereg_mr(*--mr));
	}
}

struct side {
	struct rdma_event_channel *channel;
	struct rdma_cm_id *id;
	struct ibv_cq *cq;
};

static void await(struct side *side, enum rdma_cm_event_type type)
{
	struct rdma_cm_event *event;

	check(!rdma_get_cm_event(side->channel, &event));
	check_equal(event->event, type);
	side->id = event->id;
	rdma_ack_cm_event(event);
}

static void give_qp(struct side *side)
{
	struct ibv_qp_init_attr init = { .qp_type = IBV_QPT_RC, .cap = { 16, 16, 1, 1 } };

	side->cq = side->cq ?: must(ibv_create_cq(side->id->verbs, 32, NULL, NULL, 0));
	init.send_cq = side->cq;
	init.recv_cq = side->cq;
	check(!rdma_create_qp(side->id, NULL, &init));
}

static void hang_up(struct side *side)
{
	await(side, RDMA_CM_EVENT_DISCONNECTED);
	rdma_destroy_qp(side->id);
	check(!rdma_destroy_id(side->id));
}

static void connect_once(struct side *client, struct side *server, struct sockaddr *address)
{
	check(!rdma_create_id(client->channel, &client->id, NULL, RDMA_PS_TCP));
	check(!rdma_resolve_addr(client->id, NULL, address, TIMEOUT_MS));
	await(client, RDMA_CM_EVENT_ADDR_RESOLVED);
	check(!rdma_resolve_route(client->id, TIMEOUT_MS));
	await(client, RDMA_CM_EVENT_ROUTE_RESOLVED);
	give_qp(client);
	check(!rdma_connect(client->id, NULL));

	await(server, RDMA_CM_EVENT_CONNECT_REQUEST);
	give_qp(server);
	check(!rdma_accept(server->id, NULL));
	await(client, RDMA_CM_EVENT_ESTABLISHED);
	await(server, RDMA_CM_EVENT_ESTABLISHED);

	check(!rdma_disconnect(client->id));
	hang_up(server);
	hang_up(client);
}

static void connections(void)
{
	enum { REPEATS = 10 };
	struct side client = { must(rdma_create_event_channel()) };
	struct side server = { must(rdma_create_event_channel()) };
	struct rdma_addrinfo hints = { .ai_port_space = RDMA_PS_TCP }, *peer;
	int home = open("/proc/self/ns/net", O_RDONLY);
	struct rdma_cm_id *listener;
	double cost;
	u64 before;

	check(!rdma_getaddrinfo(must(getenv("ADDRESS_B")), "7471", &hints, &peer));
	check(!setns(open(must(getenv("NAMESPACE_B")), O_RDONLY), CLONE_NEWNET));
	check(!rdma_create_id(server.channel, &listener, NULL, RDMA_PS_TCP));
	check(!rdma_bind_addr(listener, peer->ai_dst_addr) && !rdma_listen(listener, 1));
	check(!setns(home, CLONE_NEWNET));

	connect_once(&client, &server, peer->ai_dst_addr);
	before = commands();
	cost = least_per(REPEATS, connect_once(&client, &server, peer->ai_dst_addr));
	report_with_commands("an rdma_cm connection, both ends, up and down", cost, before,
			     REPEATS);
}

static void send_bare_commands(void)
{
	FILE *file = must(fopen("/sys/kernel/debug/xsc_verbs_test/bare_commands", "r"));

	check_equal(fgetc(file), '0');
	fclose(file);
}

static void bare_command(void)
{
	printf("a bare mailbox command|%.0f\n", least_per(1, send_bare_commands()) / BARE_COMMANDS);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(datagrams), CASE(regions), CASE(connections), CASE(bare_command),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
