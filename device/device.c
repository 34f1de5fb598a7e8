// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* An RDMA device: its operations, its allocation and its release. */
#include <linux/module.h>
#include <net/addrconf.h>

#include "address/address.h"
#include "ud/ud.h"
#include "xsc_ib.h"

static const struct ib_device_ops xsc_ib_ops = {
	.owner = THIS_MODULE,
	.driver_id = RDMA_DRIVER_XSC,
	.uverbs_abi_ver = XSC_UVERBS_ABI_VERSION,
	.uverbs_no_driver_id_binding = 1,
	.uverbs_robust_udata = 1,

	.add_gid = xsc_ib_add_gid,
	.alloc_hw_device_stats = xsc_ib_alloc_hw_device_stats,
	.alloc_hw_port_stats = xsc_ib_alloc_hw_port_stats,
	.alloc_pd = xsc_ib_alloc_pd,
	.alloc_ucontext = xsc_ib_alloc_ucontext,
	.create_ah = xsc_ib_create_ah,
	.create_cq = xsc_ib_create_cq,
	.create_qp = xsc_ib_create_qp,
	.create_srq = xsc_ib_create_srq,
	.create_user_ah = xsc_ib_create_user_ah,
	.create_user_cq = xsc_ib_create_user_cq,
	.dealloc_pd = xsc_ib_dealloc_pd,
	.dealloc_ucontext = xsc_ib_dealloc_ucontext,
	.del_gid = xsc_ib_del_gid,
	.dereg_mr = xsc_ib_dereg_mr,
	.destroy_ah = xsc_ib_destroy_ah,
	.destroy_cq = xsc_ib_destroy_cq,
	.destroy_qp = xsc_ib_destroy_qp,
	.destroy_srq = xsc_ib_destroy_srq,
	.device_group = &xsc_ib_device_group,
	.disassociate_ucontext = xsc_ib_disassociate_ucontext,
	.enable_driver = xsc_ib_enable,
	.fill_res_qp_entry = xsc_ib_fill_res_qp_entry,
	.get_dev_fw_str = xsc_ib_get_fw_str,
	.get_dma_mr = xsc_ib_get_dma_mr,
	.get_hw_stats = xsc_ib_get_hw_stats,
	.get_link_layer = xsc_ib_get_link_layer,
	.get_port_immutable = xsc_ib_get_port_immutable,
	.mmap = xsc_ib_mmap,
	.mmap_free = xsc_ib_mmap_free,
	.modify_device = xsc_ib_modify_device,
	.modify_hw_stat = xsc_ib_modify_hw_stat,
	.modify_qp = xsc_ib_modify_qp,
	.modify_srq = xsc_ib_modify_srq,
	.poll_cq = xsc_ib_poll_cq,
	.post_recv = xsc_ib_post_recv,
	.post_send = xsc_ib_post_send,
	.pre_destroy_cq = xsc_ib_pre_destroy_cq,
	.process_mad = xsc_ib_process_mad,
	.query_device = xsc_ib_query_device,
	.query_pkey = xsc_ib_query_pkey,
	.query_port = xsc_ib_query_port,
	.query_qp = xsc_ib_query_qp,
	.reg_user_mr = xsc_ib_reg_user_mr,
	.reg_user_mr_dmabuf = xsc_ib_reg_user_mr_dmabuf,
	.req_notify_cq = xsc_ib_req_notify_cq,

	INIT_RDMA_OBJ_SIZE(ib_ah, xsc_ah, ibah),
	INIT_RDMA_OBJ_SIZE(ib_cq, xsc_cq, ibcq),
	INIT_RDMA_OBJ_SIZE(ib_pd, xsc_pd, ibpd),
	INIT_RDMA_OBJ_SIZE(ib_qp, xsc_qp, ibqp),
	INIT_RDMA_OBJ_SIZE(ib_srq, xsc_srq, ibsrq),
	INIT_RDMA_OBJ_SIZE(ib_ucontext, xsc_ucontext, ibucontext),
};

static void init_device_attrs(struct xsc_ib_dev *dev)
{
	const struct xsc_device *xdev = dev->xdev;
	const struct xsc_caps *caps = &xdev->caps;
	struct ib_device *ibdev = &dev->ibdev;

	dev->geometry = (struct xsc_ib_geometry){
		.generation = xdev->generation,
		.send_segs = caps->send_segs,
		.recv_segs = caps->recv_segs,
		.cqe_size = caps->cqe_size,
		.max_qp_depth = caps->max_qp_depth,
		.max_cq_depth = caps->max_cq_depth,
	};
	if (xdev->format->atomics && caps->features & XSC_FEATURE_ATOMIC)
		dev->geometry.flags |= XSC_IB_GEOMETRY_ATOMICS;

	ibdev->node_type = RDMA_NODE_IB_CA;
	ibdev->phys_port_cnt = 1;
	ibdev->num_comp_vectors = xdev->comp_vectors;
	ibdev->dev.parent = &xdev->pdev->dev;
	addrconf_addr_eui48((u8 *)&ibdev->node_guid, caps->mac);
	ib_set_device_ops(ibdev, &xsc_ib_ops);
	if (IS_ENABLED(CONFIG_INFINIBAND_USER_ACCESS))
		ibdev->driver_def = xsc_ib_methods;
}

static void device_fatal_work(struct work_struct *work)
{
	struct xsc_ib_dev *dev = container_of(work, struct xsc_ib_dev, fatal_work);
	struct ib_event fatal = { .device = &dev->ibdev, .event = IB_EVENT_DEVICE_FATAL };

	/* Stops the card's DMA, so it must precede the flushes that give buffers back. */
	xsc_fail(dev->xdev, "the RDMA device has failed");

	xsc_ib_fail_qps(dev, XSC_REPORT_NOTHING, NULL, NULL);
	xsc_ud_fail_all(&dev->ud);

	if (ib_device_try_get(&dev->ibdev)) {
		ib_dispatch_event(&fatal);
		ib_device_put(&dev->ibdev);
	}
}

struct xsc_ib_dev *xsc_ib_alloc_device(struct xsc_device *xdev, struct net *net)
{
	struct xsc_ib_dev *dev = ib_alloc_device_with_net(xsc_ib_dev, ibdev, net);

	if (!dev)
		return NULL;

	/* Storage consumers wait for flush completions while reclaiming memory. */
	dev->wq = alloc_workqueue("xsc_ib", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	if (!dev->wq) {
		ib_dealloc_device(&dev->ibdev);
		return NULL;
	}

	dev->xdev = xdev;
	INIT_WORK(&dev->fatal_work, device_fatal_work);
	xa_init_flags(&dev->qps, XA_FLAGS_LOCK_IRQ);
	xsc_ib_init_gids(dev);
	xsc_ud_init_port(&dev->ud);
	xsc_keys_start(&dev->keys, xdev);
	init_device_attrs(dev);
	xsc_ib_init_usage(dev);
	xsc_ib_start_watch(dev);
	return dev;
}

void xsc_ib_free_device(struct xsc_ib_dev *dev)
{
	xsc_stats_watch_optional(dev->xdev, false);
	disable_delayed_work_sync(&dev->watch);
	xsc_ib_exit_usage(dev);
	destroy_workqueue(dev->wq);
	xsc_keys_stop(&dev->keys);
	ib_dealloc_device(&dev->ibdev);
}
