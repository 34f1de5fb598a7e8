// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Matching the device, and opening it. */
#include "assist/assist.h"

static const struct verbs_match_ent xsc_matches[] = {
#define XSC_PCI_DEVICE(id, ...)	VERBS_PCI_MATCH(PCI_VENDOR_ID_YUNSILICON, id, NULL),
#include <linux/xsc/pci_ids.h>
	{}
};

static int query_device(struct ibv_context *context, const struct ibv_query_device_ex_input *input,
			struct ibv_device_attr_ex *attr, size_t attr_size)
{
	struct ibv_device_attr *base = &attr->orig_attr;
	struct ib_uverbs_ex_query_device_resp resp;
	size_t resp_size = sizeof(resp);
	int err;

	err = ibv_cmd_query_device_any(context, input, attr, attr_size, &resp, &resp_size);
	if (err)
		return err;

	ibv_read_ibdev_sysfs_file(base->fw_ver, sizeof(base->fw_ver),
				  verbs_get_device(context->device)->sysfs, "fw_ver");
	/* The kernel reports what its own consumers get. */
	base->max_qp_wr = XSC_MAX_WR;
	base->max_sge = XSC_MAX_SGE;
	base->max_sge_rd = XSC_MAX_SGE;
	base->max_cqe = XSC_MAX_CQE;
	base->max_srq = base->max_qp;
	base->max_srq_wr = XSC_MAX_SRQ_WR;
	base->max_srq_sge = XSC_MAX_SGE;
	return 0;
}

static int query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr)
{
	struct ibv_query_port cmd;

	return ibv_cmd_query_port(context, port, attr, &cmd, sizeof(cmd));
}

static void free_context(struct ibv_context *context)
{
	struct xsc_context *ctx = to_xsc_context(context);

	xsc_stop_helper(ctx);
	xsc_unmap_doorbells(ctx);
	xsc_close_doorbell_files(ctx);
	verbs_uninit_context(&ctx->vctx);
	free(ctx);
}

static const struct verbs_context_ops xsc_ops = {
	.alloc_parent_domain = xsc_alloc_parent_domain,
	.alloc_pd = xsc_alloc_pd,
	.alloc_td = xsc_alloc_td,
	.cq_event = xsc_cq_event,
	.create_ah = xsc_create_ah,
	.create_cq = xsc_create_cq,
	.create_cq_ex = xsc_create_cq_ex,
	.create_qp = xsc_create_qp,
	.create_qp_ex = xsc_create_qp_ex,
	.create_srq = xsc_create_srq,
	.dealloc_pd = xsc_dealloc_pd,
	.dealloc_td = xsc_dealloc_td,
	.dereg_mr = xsc_dereg_mr,
	.destroy_ah = xsc_destroy_ah,
	.destroy_cq = xsc_destroy_cq,
	.destroy_qp = xsc_destroy_qp,
	.destroy_srq = xsc_destroy_srq,
	.free_context = free_context,
	.modify_qp = xsc_modify_qp,
	.modify_srq = xsc_modify_srq,
	.post_srq_recv = xsc_post_srq_recv,
	.query_device_ex = query_device,
	.query_port = query_port,
	.query_qp = xsc_query_qp,
	.query_srq = xsc_query_srq,
	.reg_dmabuf_mr = xsc_reg_dmabuf_mr,
	.reg_mr = xsc_reg_mr,
	.req_notify_cq = xsc_req_notify_cq,
};

static struct verbs_context *alloc_context(struct ibv_device *device, int cmd_fd, void *data)
{
	struct xsc_alloc_context_resp resp = {};
	struct ibv_get_context cmd;
	struct xsc_context *ctx;
	int err;

	ctx = verbs_init_and_alloc_context(device, cmd_fd, ctx, vctx, RDMA_DRIVER_XSC);
	if (!ctx)
		return NULL;

	xsc_init_doorbell_files(ctx);
	pthread_mutex_init(&ctx->helper.life_mutex, NULL);
	pthread_mutex_init(&ctx->helper.mutex, NULL);
	err = ibv_cmd_get_context(&ctx->vctx, &cmd, sizeof(cmd), &resp.ibv_resp, sizeof(resp));
	ctx->geometry = resp.geometry;
	if (!err && ctx->geometry.generation >= XSC_GENERATIONS)
		err = EOPNOTSUPP;
	if (!err && resp.flags & XSC_IB_CONTEXT_DOORBELLS)
		err = xsc_map_doorbells(ctx, resp.doorbells);
	if (err) {
		free_context(&ctx->vctx.context);
		return xsc_refuse(err);
	}

	verbs_set_ops(&ctx->vctx, &xsc_ops);
	xsc_set_post_ops(ctx);
	verbs_set_ops(&ctx->vctx, &xsc_poll_ops[ctx->geometry.generation]);
	return &ctx->vctx;
}

static struct verbs_device *alloc_device(struct verbs_sysfs_dev *sysfs_dev)
{
	return calloc(1, sizeof(struct verbs_device));
}

static void uninit_device(struct verbs_device *device)
{
	free(device);
}

static const struct verbs_device_ops xsc_device_ops = {
	.name = "xsc",
	.match_min_abi_version = XSC_UVERBS_ABI_VERSION,
	.match_max_abi_version = XSC_UVERBS_ABI_VERSION,
	.match_table = xsc_matches,
	.alloc_device = alloc_device,
	.uninit_device = uninit_device,
	.alloc_context = alloc_context,
};

PROVIDER_DRIVER(xsc, xsc_device_ops);
