// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>

#include "datagram.h"

struct end new_ud_end(struct device *device, struct options options)
{
	u32 depth = options.depth ?: 64;
	struct ibv_qp_init_attr_ex init = {
		.qp_type = IBV_QPT_UD,
		.send_cq = options.send_cq ?: new_cq(device, depth),
		.recv_cq = options.recv_cq ?: new_cq(device, depth),
		.cap = { depth, depth, UD_SGES, UD_SGES, UD_INLINE },
		.sq_sig_all = options.signal_all,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.pd = options.pd ?: device->pd,
		.send_ops_flags = IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM,
	};
	struct end end = { .device = device, .attr = { .port_num = 1, .qkey = QKEY } };

	end.qp = must(ibv_create_qp_ex(device->context, &init));
	end.cap = init.cap;
	end.mr = new_region(init.pd, options.buffer_size ?: 64 * KIB, IBV_ACCESS_LOCAL_WRITE);
	end.buffer = end.mr->addr;
	start_ud(&end);
	return end;
}

void move_ud(struct end *end, enum ibv_qp_state state)
{
	int mask = IBV_QP_STATE;

	if (state == IBV_QPS_INIT)
		mask |= IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY;
	if (state == IBV_QPS_RTS && end->attr.qp_state == IBV_QPS_RTR)
		mask |= IBV_QP_SQ_PSN;
	end->attr.qp_state = state;
	check_equal(ibv_modify_qp(end->qp, &end->attr, mask), 0);
}

void start_ud(struct end *end)
{
	for (enum ibv_qp_state state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++)
		move_ud(end, state);
}

struct ibv_ah *new_ah(struct ibv_pd *pd, const struct device *from, const struct device *to)
{
	struct ibv_ah_attr attr = {
		.port_num = 1,
		.is_global = 1,
		.sl = UD_SL,
		.grh = { .dgid = to->gid.gid, .sgid_index = from->gid.gid_index, .hop_limit = 64 },
	};

	return must(ibv_create_ah(pd, &attr));
}

struct route route_between(struct end a, struct end b)
{
	return (struct route) { a, b, new_ah(a.qp->pd, a.device, b.device) };
}

struct route new_route(struct options options)
{
	return route_between(new_ud_end(device_a(), options), new_ud_end(device_b(), options));
}

void prepare_datagram(struct request *request, const struct route *route, u32 length, u64 id)
{
	prepare(request, &(struct pair) { route->a, route->b }, IBV_WR_SEND, length, id);
	request->wr.wr.ud.ah = route->ah;
	request->wr.wr.ud.remote_qpn = route->b.qp->qp_num;
	request->wr.wr.ud.remote_qkey = QKEY;
}

void post_datagram(const struct route *route, u32 length, u64 id)
{
	struct request request;

	prepare_datagram(&request, route, length, id);
	post(&route->a, &request.wr);
}

struct ibv_wc check_datagram(const struct route *route, u32 length)
{
	static u64 id = 1000000;
	struct ibv_wc wc;

	fill_pattern(route->a.buffer, length, ++id);
	post_receive(&route->b, 0, GRH_BYTES + length, id);
	post_datagram(route, length, id);
	check_equal(expect_sent(&route->a, id).opcode, IBV_WC_SEND);

	wc = expect_received(&route->b, id);
	check_equal(wc.opcode, IBV_WC_RECV);
	check_equal(wc.byte_len, GRH_BYTES + length);
	check_equal(wc.qp_num, route->b.qp->qp_num);
	check_equal(wc.src_qp, route->a.qp->qp_num);
	check_equal(wc.wc_flags & (IBV_WC_GRH | IBV_WC_WITH_IMM), IBV_WC_GRH);
	check(has_pattern(route->b.buffer + GRH_BYTES, length, id));
	return wc;
}

u64 read_counter(const struct device *device, const char *name)
{
	char path[IBV_SYSFS_PATH_MAX + 100];
	FILE *file;
	u64 value;

	snprintf(path, sizeof(path), "%s/ports/1/hw_counters/%s",
		 device->context->device->ibdev_path, name);
	file = must(fopen(path, "r"));
	check_equal(fscanf(file, "%llu", &value), 1);
	fclose(file);
	return value;
}

void expect_counter(const struct device *device, const char *name, u64 value)
{
	patiently(name)
		if (read_counter(device, name) >= value)
			break;
	check_equal(read_counter(device, name), value);
}
