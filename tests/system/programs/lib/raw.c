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

/* The kernel writes a new object's handle in the place of @handle. */
static int invoke(int fd, u16 object, u16 method, u32 *handle)
{
	struct ib_uverbs_attr attr = { .attr_id = XSC_IB_ATTR_HANDLE, .data = *handle };
	struct ib_uverbs_ioctl_hdr header = {
		.length = sizeof(header) + sizeof(attr),
		.object_id = object,
		.method_id = method,
		.num_attrs = 1,
		.driver_id = RDMA_DRIVER_XSC,
	};
	u8 message[sizeof(header) + sizeof(attr)];

	memcpy(mempcpy(message, &header, sizeof(header)), &attr, sizeof(attr));
	if (ioctl(fd, RDMA_VERBS_IOCTL, message))
		return errno;
	memcpy(&attr, message + sizeof(header), sizeof(attr));
	*handle = attr.data;
	return 0;
}

int raw_method(int fd, u16 object, u16 method, u32 handle)
{
	return invoke(fd, object, method, &handle);
}

int open_doorbell_file(int fd)
{
	u32 file = 0;

	check_equal(invoke(fd, XSC_IB_OBJECT_DOORBELL, XSC_IB_METHOD_DOORBELL_OPEN, &file), 0);
	return file;
}

int raw_ring(int file, unsigned long command, unsigned long number)
{
	return ioctl(file, command, number) ? errno : 0;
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
	struct raw_cq_reply cq_reply;
	struct ib_uverbs_create_qp_resp qp_reply;
	struct ib_uverbs_create_cq_resp core;
	struct raw_create_qp qp;

	check_equal(raw_command(fd, IB_USER_VERBS_CMD_CREATE_CQ, &cq, sizeof(cq), &cq_reply,
				sizeof(cq_reply)), 0);
	memcpy(&core, cq_reply.core, sizeof(core));
	qp = valid_create_qp(core.cq_handle);
	check_equal(raw_command(fd, IB_USER_VERBS_CMD_CREATE_QP, &qp, sizeof(qp), &qp_reply,
				sizeof(qp_reply)), 0);
	return (struct raw_qp) {
		.handle = qp_reply.qp_handle,
		.cq_number = cq_reply.driver.cqn,
		.file = open_doorbell_file(fd),
		.number = qp_reply.qpn,
		.wqes = (u8 *)qp.driver.buffer,
		.cqes = (u8 *)cq.driver.buffer,
		.sq_status = (struct xsc_ib_wq_status *)qp.driver.sq_status,
		.rq_status = (struct xsc_ib_wq_status *)qp.driver.rq_status,
		.cq_status = (struct xsc_ib_cq_status *)cq.driver.status,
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

void ring_qp(const struct raw_qp *qp, enum xsc_doorbell kind, u32 index)
{
	bool sends = kind == XSC_DB_SEND;

	(sends ? qp->sq_status : qp->rq_status)->head = index;
	check_equal(raw_ring(qp->file, sends ? XSC_IB_RING_SEND : XSC_IB_RING_RECV, qp->number), 0);
}

void ring_cq(const struct raw_qp *qp, enum xsc_arm arm, u32 index)
{
	qp->cq_status->consumed = index;
	check_equal(raw_ring(qp->file, XSC_IB_RING_CQ(arm), qp->cq_number), 0);
}
