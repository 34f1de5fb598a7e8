// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The kernel's part. This program's own ioctl() takes the place of the C library's. */
#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <infiniband/driver.h>
#include <rdma/ib_user_ioctl_cmds.h>

#include "stand_in.h"

#define DOORBELL_BYTES	(16 << 20)
#define MAX_DEPTH	32768
#define MAX_CQS		256

static const struct verbs_device_ops *provider;
static const struct card *card;
static struct card_qp *last_qp;
static struct ring cqs[MAX_CQS];	/* by handle */
static struct ring *last_srq;
static int doorbells;

struct card_qp *newest_qp(void)
{
	return last_qp;
}

static void *buffer_of(struct ib_uverbs_ioctl_hdr *command, unsigned int id, bool output)
{
	for (int i = 0; i < command->num_attrs; i++) {
		struct ib_uverbs_attr *attr = &command->attrs[i];

		if (attr->attr_id != id)
			continue;
		if (output)
			return memset(pointer_to(attr->data), 0, attr->len);
		return attr->len > sizeof(attr->data) ? pointer_to(attr->data) : &attr->data;
	}
	return NULL;
}

void *argument(struct ib_uverbs_ioctl_hdr *command, unsigned int id)
{
	return buffer_of(command, id, false);
}

void *result(struct ib_uverbs_ioctl_hdr *command, unsigned int id)
{
	return buffer_of(command, id, true);
}

static __u64 *handle(struct ib_uverbs_ioctl_hdr *command, unsigned int id)
{
	for (int i = 0; i < command->num_attrs; i++)
		if (command->attrs[i].attr_id == id)
			return &command->attrs[i].data;
	return NULL;
}

static void put_u32(struct ib_uverbs_ioctl_hdr *command, unsigned int id, uint32_t value)
{
	*(uint32_t *)result(command, id) = value;
}

static bool device_method(struct ib_uverbs_ioctl_hdr *command, void *response)
{
	static uint32_t keys;
	uint8_t verb;
	void *reply;

	if (command->method_id == UVERBS_METHOD_GET_CONTEXT) {
		put_u32(command, UVERBS_ATTR_GET_CONTEXT_NUM_COMP_VECTORS, 1);
		result(command, UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT);
		card->open(card, response);
		return true;
	}
	if (command->method_id != UVERBS_METHOD_INVOKE_WRITE)
		return false;

	/* The old commands all succeed, and most with an answer of zeros. */
	verb = *(uint32_t *)argument(command, UVERBS_ATTR_WRITE_CMD);
	reply = result(command, UVERBS_ATTR_CORE_OUT);
	if (reply && verb == IB_USER_VERBS_CMD_QUERY_DEVICE) {
		struct ib_uverbs_query_device_resp *limits = reply;

		limits->max_cqe = 1 << 22;
		limits->max_qp_wr = MAX_DEPTH;
	} else if (verb == IB_USER_VERBS_CMD_REG_MR) {
		((struct ib_uverbs_reg_mr_resp *)reply)->lkey = ++keys << 8;
	} else if (verb == IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL) {
		/* No event ever comes. */
		((struct ib_uverbs_create_comp_channel_resp *)reply)->fd = eventfd(0, 0);
	}
	return true;
}

static void create_cq(struct ib_uverbs_ioctl_hdr *command, const void *request, void *response)
{
	uint32_t *depth = argument(command, UVERBS_ATTR_CREATE_CQ_CQE);
	static unsigned int count;

	require(count < MAX_CQS);
	*handle(command, UVERBS_ATTR_CREATE_CQ_HANDLE) = count;
	put_u32(command, UVERBS_ATTR_CREATE_CQ_RESP_CQE, *depth);
	card->create_cq(&cqs[count++], *depth, request, response);
}

static void create_srq(struct ib_uverbs_ioctl_hdr *command, const void *request)
{
	put_u32(command, UVERBS_ATTR_CREATE_SRQ_RESP_MAX_WR,
		*(uint32_t *)argument(command, UVERBS_ATTR_CREATE_SRQ_MAX_WR));
	put_u32(command, UVERBS_ATTR_CREATE_SRQ_RESP_MAX_SGE, 1);
	last_srq = calloc(1, sizeof(*last_srq));
	if (card->create_srq)
		card->create_srq(last_srq, request);
}

static void create_qp(struct ib_uverbs_ioctl_hdr *command, const void *request, void *response)
{
	struct ibv_qp_cap *cap = argument(command, UVERBS_ATTR_CREATE_QP_CAP);
	unsigned int number = last_qp ? last_qp->number + 1 : 2;

	last_qp = calloc(1, sizeof(*last_qp));
	*last_qp = (struct card_qp){
		.number = number,
		.cq = &cqs[*handle(command, UVERBS_ATTR_CREATE_QP_SEND_CQ_HANDLE)],
		.recv_cq = &cqs[*handle(command, UVERBS_ATTR_CREATE_QP_RECV_CQ_HANDLE)],
		.srq = handle(command, UVERBS_ATTR_CREATE_QP_SRQ_HANDLE) ? last_srq : NULL,
	};
	put_u32(command, UVERBS_ATTR_CREATE_QP_RESP_QP_NUM, number);
	card->create_qp(last_qp, cap, request, response);
}

static bool answer(struct ib_uverbs_ioctl_hdr *command)
{
	void *request, *response;

	if (command->method_id & UVERBS_ID_NS_MASK || command->object_id & UVERBS_ID_NS_MASK)
		return card->own_method && card->own_method(command);

	request = argument(command, UVERBS_ATTR_UHW_IN);
	response = result(command, UVERBS_ATTR_UHW_OUT);
	if (command->object_id == UVERBS_OBJECT_DEVICE)
		return device_method(command, response);

	if (command->object_id == UVERBS_OBJECT_CQ && command->method_id == UVERBS_METHOD_CQ_CREATE)
		create_cq(command, request, response);
	else if (command->object_id == UVERBS_OBJECT_QP &&
		 command->method_id == UVERBS_METHOD_QP_CREATE)
		create_qp(command, request, response);
	else if (command->object_id == UVERBS_OBJECT_SRQ)
		create_srq(command, request);
	else if (command->object_id == UVERBS_OBJECT_QP)
		result(command, UVERBS_ATTR_DESTROY_QP_RESP);
	else
		return command->object_id == UVERBS_OBJECT_ASYNC_EVENT ||
		       command->object_id == UVERBS_OBJECT_MR;
	return true;
}

int ioctl(int fd, unsigned long request, ...)
{
	va_list rest;
	bool known;

	va_start(rest, request);
	known = request == RDMA_VERBS_IOCTL && answer(va_arg(rest, struct ib_uverbs_ioctl_hdr *));
	va_end(rest);
	if (!known)
		errno = EPROTONOSUPPORT;
	return known ? 0 : -1;
}

/* The provider's constructor finds this definition before that of libibverbs. */
void verbs_register_driver(const struct verbs_device_ops *ops)
{
	provider = ops;
}

/* libibverbs opens no device file for a device without a sysfs entry, so that is added late. */
static struct verbs_context *attach(struct ibv_device *ibdev, int unopened, void *data)
{
	struct verbs_device *device = verbs_get_device(ibdev);

	device->ops = provider;
	device->sysfs = calloc(1, sizeof(*device->sysfs));
	device->sysfs->abi_ver = provider->match_max_abi_version;
	return provider->alloc_context(ibdev, doorbells, data);
}

struct ibv_context *open_card(const struct card *chosen, const char *directory)
{
	static const struct verbs_device_ops first_ops = { .alloc_context = attach };
	struct verbs_sysfs_dev sysfs = { .abi_ver = 1 };
	struct verbs_device *device;
	char *path;

	card = chosen;
	require(asprintf(&path, "%s/lib%s-rdmav%d.so", directory, card->provider,
			 IBVERBS_PABI_VERSION) > 0);
	if (!dlopen(path, RTLD_NOW))
		errx(1, "%s", dlerror());

	doorbells = memfd_create("doorbells", 0);
	require(!ftruncate(doorbells, DOORBELL_BYTES));
	device = provider->alloc_device(&sysfs);
	require(device);
	device->ops = &first_ops;
	return ibv_open_device(&device->device);
}
