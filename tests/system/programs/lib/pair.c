// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "pair.h"

static bool gid_matches(const struct ibv_gid_entry *entry, const char *address)
{
	const struct in6_addr *gid = (const void *)&entry->gid;
	char text[INET6_ADDRSTRLEN];

	if (entry->gid_type != IBV_GID_TYPE_ROCE_V2)
		return false;
	if (!address)
		return IN6_IS_ADDR_V4MAPPED(gid);
	if (IN6_IS_ADDR_V4MAPPED(gid))
		inet_ntop(AF_INET, &gid->s6_addr32[3], text, sizeof(text));
	else
		inet_ntop(AF_INET6, gid, text, sizeof(text));
	return !strcmp(text, address);
}

struct ibv_gid_entry find_gid(struct ibv_context *context, const char *address)
{
	struct ibv_gid_entry table[64];

	/* The kernel adds a GID some time after its address. */
	patiently("the GID") {
		ssize_t count = ibv_query_gid_table(context, table, ARRAY_SIZE(table), 0);

		for (ssize_t i = 0; i < count; i++)
			if (gid_matches(&table[i], address))
				return table[i];
	}
}

static void open_device(struct device *device, const char *name, const char *address)
{
	struct ibv_device **list = must(ibv_get_device_list(NULL));
	struct ibv_device **entry = list;

	while (*entry && strcmp(ibv_get_device_name(*entry), name))
		entry++;
	if (!*entry)
		fail("there is no device called '%s'", name);
	device->context = must(ibv_open_device(*entry));
	ibv_free_device_list(list);

	check_equal(ibv_query_device(device->context, &device->limits), 0);
	device->pd = must(ibv_alloc_pd(device->context));
	device->gid = find_gid(device->context, address);
}

struct device *device_a(void)
{
	static struct device device;

	if (!device.context)
		open_device(&device, getenv("DEVICE_A") ?: "xscale_0", getenv("ADDRESS_A"));
	return &device;
}

struct device *device_b(void)
{
	static struct device device;

	if (!device.context)
		open_device(&device, getenv("DEVICE_B") ?: "xscale_1", getenv("ADDRESS_B"));
	return &device;
}

static bool is_diamond(const struct device *device)
{
	return (device->limits.vendor_part_id & ~0xf) == 0x1020;
}

u32 inline_limit(const struct device *device)
{
	return getenv("ASSISTED") ? MAX_INLINE : is_diamond(device) ? 64 : 32;
}

struct ibv_mr *new_region(struct ibv_pd *pd, size_t size, unsigned int access)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	check(memory != MAP_FAILED);
	return must(ibv_reg_mr(pd, memory, size, access));
}

struct ibv_cq *new_cq(struct device *device, int size)
{
	return must(ibv_create_cq(device->context, size, NULL, NULL, 0));
}

struct ibv_cq *new_waking_cq(struct device *device, int vector)
{
	struct ibv_comp_channel *channel = must(ibv_create_comp_channel(device->context));

	return must(ibv_create_cq(device->context, 256, NULL, channel, vector));
}

static struct ibv_qp_attr default_attributes(const struct device *device)
{
	return (struct ibv_qp_attr) {
		.port_num = 1,
		.qp_access_flags = ALL_ACCESS & ~IBV_ACCESS_LOCAL_WRITE,
		.path_mtu = IBV_MTU_4096,
		.rq_psn = FIRST_PSN,
		.sq_psn = FIRST_PSN,
		.max_rd_atomic = 4,
		.max_dest_rd_atomic = 4,
		.min_rnr_timer = 12,
		.timeout = 16,
		.retry_cnt = 7,
		.rnr_retry = 7,
		.ah_attr = {
			.port_num = 1,
			.is_global = 1,
			.grh = { .sgid_index = device->gid.gid_index, .hop_limit = 64 },
		},
	};
}

struct end new_end(struct device *device, struct options options)
{
	u32 sges = options.sges ?: getenv("ASSISTED") ? (u32)device->limits.max_sge : 0;
	u32 depth = options.depth ?: 64;
	struct ibv_qp_init_attr_ex init = {
		.qp_type = IBV_QPT_RC,
		.send_cq = options.send_cq ?: new_cq(device, depth),
		.recv_cq = options.recv_cq ?: new_cq(device, depth),
		.srq = options.srq,
		.cap = {
			.max_send_wr = depth,
			.max_recv_wr = depth,
			.max_send_sge = sges ?: is_diamond(device) ? 1U : 2U,
			.max_recv_sge = sges ?: 1,
			.max_inline_data = options.inline_size,
		},
		.sq_sig_all = options.signal_all,
		.comp_mask = IBV_QP_INIT_ATTR_PD |
			     (options.send_ops ? IBV_QP_INIT_ATTR_SEND_OPS_FLAGS : 0),
		.pd = options.pd ?: device->pd,
		.send_ops_flags = options.send_ops,
	};
	struct end end = { .device = device, .attr = default_attributes(device) };

	end.qp = must(ibv_create_qp_ex(device->context, &init));
	end.cap = init.cap;
	end.mr = new_region(init.pd, options.buffer_size ?: 64 * KIB, ALL_ACCESS);
	end.buffer = end.mr->addr;
	return end;
}

void destroy_end(struct end *end)
{
	struct ibv_cq *send_cq = end->qp->send_cq, *recv_cq = end->qp->recv_cq;

	check_equal(ibv_destroy_qp(end->qp), 0);
	check_equal(ibv_destroy_cq(send_cq), 0);
	check_equal(ibv_destroy_cq(recv_cq), 0);
	check_equal(ibv_dereg_mr(end->mr), 0);
}

int required_attributes(enum ibv_qp_state state)
{
	switch (state) {
	case IBV_QPS_INIT:
		return IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;
	case IBV_QPS_RTR:
		return IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
		       IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
	case IBV_QPS_RTS:
		return IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_TIMEOUT |
		       IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY;
	default:
		return 0;
	}
}

void aim_at(struct end *end, const struct end *peer)
{
	end->attr.dest_qp_num = peer->qp->qp_num;
	end->attr.ah_attr.grh.dgid = peer->device->gid.gid;
}

void move_to(struct end *end, enum ibv_qp_state state)
{
	int error;

	end->attr.qp_state = state;
	error = ibv_modify_qp(end->qp, &end->attr, IBV_QP_STATE | required_attributes(state));
	if (error)
		fail("moving a QP to state %d: %s", state, strerror(error));
}

enum ibv_qp_state state_of(const struct end *end)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	check_equal(ibv_query_qp(end->qp, &attr, IBV_QP_STATE, &init), 0);
	return attr.qp_state;
}

void connect_ends(struct end *a, struct end *b)
{
	aim_at(a, b);
	aim_at(b, a);
	for (enum ibv_qp_state state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++) {
		move_to(a, state);
		move_to(b, state);
	}
}

void reconnect(struct pair *pair)
{
	move_to(&pair->a, IBV_QPS_RESET);
	move_to(&pair->b, IBV_QPS_RESET);
	/* Packets of the old connection may still be on their way: make them stale duplicates. */
	pair->a.attr.sq_psn = (pair->a.attr.sq_psn + 0x100000) & 0xffffff;
	pair->b.attr.rq_psn = pair->a.attr.sq_psn;
	connect_ends(&pair->a, &pair->b);
}

struct pair new_unconnected_pair(struct options options)
{
	return (struct pair) { new_end(device_a(), options), new_end(device_b(), options) };
}

struct pair new_uneven_pair(struct options a, struct options b)
{
	struct pair pair = { new_end(device_a(), a), new_end(device_b(), b) };

	connect_ends(&pair.a, &pair.b);
	return pair;
}

struct pair new_pair(struct options options)
{
	return new_uneven_pair(options, options);
}
