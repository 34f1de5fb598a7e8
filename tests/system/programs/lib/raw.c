// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "raw.h"

int open_raw(void)
{
	char path[100];
	int fd;

	snprintf(path, sizeof(path), "/dev/infiniband/%s", device_a()->context->device->dev_name);
	fd = open(path, O_RDWR);
	check(fd >= 0);
	return fd;
}

int raw_command(int fd, u32 command, const void *in, size_t in_size, void *out, size_t out_size)
{
	struct ib_uverbs_cmd_hdr header = { command, (sizeof(header) + in_size) / 4, out_size / 4 };
	u8 message[512];

	memcpy(message, &header, sizeof(header));
	memcpy(message + sizeof(header), in, in_size);
	if (out)
		memcpy(message + sizeof(header), &(u64) { (uintptr_t)out }, sizeof(u64));
	return write(fd, message, sizeof(header) + in_size) < 0 ? errno : 0;
}

int raw_method(int fd, u16 object, u16 method, u32 handle, const struct xsc_ib_doorbell *doorbell)
{
	struct ib_uverbs_attr attrs[2] = {
		{ .attr_id = XSC_IB_ATTR_HANDLE, .data = handle },
		{ .attr_id = XSC_IB_ATTR_DOORBELL, .len = sizeof(*doorbell) },
	};
	struct ib_uverbs_ioctl_hdr header = {
		.object_id = object,
		.method_id = method,
		.num_attrs = doorbell ? 2 : 1,
		.driver_id = RDMA_DRIVER_XSC,
	};
	u8 message[sizeof(header) + sizeof(attrs)];

	if (doorbell)
		memcpy(&attrs[1].data, doorbell, sizeof(*doorbell));
	header.length = sizeof(header) + header.num_attrs * sizeof(*attrs);
	memcpy(mempcpy(message, &header, sizeof(header)), attrs, sizeof(attrs));
	return ioctl(fd, RDMA_VERBS_IOCTL, message) ? errno : 0;
}

struct xsc_ib_alloc_ucontext_resp raw_get_context(int fd)
{
	struct ib_uverbs_get_context command = {};
	struct raw_context_reply reply;

	memset(&reply, 0xff, sizeof(reply));
	check_equal(raw_command(fd, IB_USER_VERBS_CMD_GET_CONTEXT, &command, sizeof(command),
				&reply, sizeof(reply)), 0);
	return reply.driver;
}

static u64 new_buffer(void)
{
	return (uintptr_t)memset(must(aligned_alloc(PAGE, RAW_BUFFER_BYTES)), 0, RAW_BUFFER_BYTES);
}

struct raw_create_cq valid_create_cq(void)
{
	struct ib_uverbs_create_cq core = { .cqe = RAW_DEPTH, .comp_channel = -1 };
	u64 buffer = new_buffer(), status = buffer + RAW_BUFFER_BYTES - PAGE;
	struct raw_create_cq command = { .driver = { buffer, status, .entries = 4 * RAW_DEPTH } };

	memcpy(command.core, &core, sizeof(core));
	return command;
}

struct raw_create_qp valid_create_qp(u32 cq_handle)
{
	u64 buffer = new_buffer(), status = buffer + RAW_BUFFER_BYTES - PAGE;
	struct raw_create_qp command = {
		.driver = { buffer, status, status + PAGE / 2, RAW_DEPTH, RAW_DEPTH },
	};
	struct ib_uverbs_create_qp core = {
		.pd_handle = device_a()->pd->handle,
		.send_cq_handle = cq_handle,
		.recv_cq_handle = cq_handle,
		.max_send_wr = RAW_DEPTH,
		.max_recv_wr = RAW_DEPTH,
		.qp_type = IB_UVERBS_QPT_RC,
	};

	memcpy(command.core, &core, sizeof(core));
	return command;
}

struct raw_qp new_raw_qp(void)
{
	struct raw_create_cq cq = valid_create_cq();
	const int fd = device_a()->context->cmd_fd;
	struct ib_uverbs_create_cq_resp cq_reply;
	struct ib_uverbs_create_qp_resp qp_reply;
	struct raw_create_qp qp;

	check_equal(raw_command(fd, IB_USER_VERBS_CMD_CREATE_CQ, &cq, sizeof(cq), &cq_reply,
				sizeof(cq_reply)), 0);
	qp = valid_create_qp(cq_reply.cq_handle);
	check_equal(raw_command(fd, IB_USER_VERBS_CMD_CREATE_QP, &qp, sizeof(qp), &qp_reply,
				sizeof(qp_reply)), 0);
	return (struct raw_qp) {
		.handle = qp_reply.qp_handle,
		.cq_handle = cq_reply.cq_handle,
		.number = qp_reply.qpn,
		.wqes = (u8 *)qp.driver.buffer,
		.cqes = (u8 *)cq.driver.buffer,
		.sq_status = (struct xsc_ib_wq_status *)qp.driver.sq_status,
	};
}

void raw_connect(u32 handle, const struct end *peer)
{
	struct ib_uverbs_modify_qp command = {
		.qp_handle = handle,
		.port_num = 1,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = peer->qp->qp_num,
		.sq_psn = peer->attr.rq_psn,
		.dest = { .is_global = 1, .port_num = 1, .hop_limit = 1,
			  .sgid_index = device_a()->gid.gid_index },
	};

	memcpy(command.dest.dgid, &peer->device->gid.gid, sizeof(command.dest.dgid));
	for (; command.qp_state <= IBV_QPS_RTS; command.qp_state++) {
		command.attr_mask = IBV_QP_STATE | required_attributes(command.qp_state);
		check_equal(raw_command(device_a()->context->cmd_fd, IB_USER_VERBS_CMD_MODIFY_QP,
					&command, sizeof(command), NULL, 0), 0);
	}
}

void ring_qp(u32 handle, enum xsc_doorbell kind, u32 index)
{
	check_equal(raw_method(device_a()->context->cmd_fd, UVERBS_OBJECT_QP, XSC_IB_METHOD_QP_RING,
			       handle, &(struct xsc_ib_doorbell) { kind, index }), 0);
}
