// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the device and its port report. None of it costs a firmware command. */
#include <linux/ethtool.h>
#include <rdma/ib_mad.h>

#include "address/address.h"
#include "assist/assist.h"
#include "xsc_ib.h"

/* The driver's choice, since the GID table is software; see address/gids.c. */
#define XSC_GIDS	256

int xsc_ib_query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			struct ib_udata *udata)
{
	const struct xsc_ib_geometry *geometry = &to_xsc_dev(ibdev)->geometry;
	struct xsc_device *xdev = xsc_card(ibdev);
	const struct xsc_caps *caps = &xdev->caps;

	*attr = (struct ib_device_attr){
		.fw_ver = caps->fw_ver,
		.sys_image_guid = caps->board_guid ?: ibdev->node_guid,
		.vendor_id = xdev->pdev->vendor,
		.vendor_part_id = xdev->pdev->device,
		.hw_ver = caps->hw_rev,
		.device_cap_flags = IB_DEVICE_PORT_ACTIVE_EVENT | IB_DEVICE_SYS_IMAGE_GUID |
				    IB_DEVICE_RC_RNR_NAK_GEN,
		.max_mr_size = caps->max_mr_size,
		.page_size_cap = caps->mr_page_sizes,
		.max_pd = xsc_user_limit(xdev, XSC_RESOURCE_PDS),
		.max_cq = xsc_user_limit(xdev, XSC_RESOURCE_CQS),
		.max_qp = xsc_user_limit(xdev, XSC_RESOURCE_QPS),
		.max_cqe = xsc_max_cqe(geometry),
		.max_qp_wr = xsc_ib_max_qp_wr(geometry),
		.max_send_sge = XSC_ASSIST_MAX_SGE,
		.max_recv_sge = XSC_ASSIST_MAX_SGE,
		.max_sge_rd = XSC_ASSIST_MAX_SGE,
		.max_qp_rd_atom = caps->max_reads_as_responder,
		.max_qp_init_rd_atom = caps->max_reads_as_requester,
		.atomic_cap = geometry->flags & XSC_IB_GEOMETRY_ATOMICS ? IB_ATOMIC_HCA :
									  IB_ATOMIC_NONE,
		.max_pkeys = 1,
		.local_ca_ack_delay = caps->ack_delay,
	};
	attr->max_mr = min(xsc_user_limit(xdev, XSC_RESOURCE_KEYS),
			   xsc_user_limit(xdev, XSC_RESOURCE_PAGE_TABLE));
	attr->max_res_rd_atom = caps->max_reads_as_responder * attr->max_qp;
	if (caps->features & XSC_FEATURE_RDMA_CM)
		attr->max_ah = XSC_MAX_AH;
	return ib_no_udata_io(udata);
}

int xsc_ib_modify_device(struct ib_device *ibdev, int mask, struct ib_device_modify *modify)
{
	if (mask & ~IB_DEVICE_MODIFY_NODE_DESC)
		return -EOPNOTSUPP;
	if (mask)
		memcpy(ibdev->node_desc, modify->node_desc, sizeof(ibdev->node_desc));
	return 0;
}

void xsc_ib_get_fw_str(struct ib_device *ibdev, char *str)
{
	strscpy(str, xsc_card(ibdev)->caps.fw_string, IB_FW_VERSION_NAME_MAX);
}

/* ib_get_eth_speed() would take the RTNL on every read of a port's sysfs file. */
static void query_port_rate(struct xsc_device *xdev, struct ib_port_attr *attr)
{
	static const struct {
		u32 lane_speed;
		u16 speed;
	} speeds[] = {
		{ SPEED_10000, IB_SPEED_FDR10 },
		{ SPEED_25000, IB_SPEED_EDR },
		{ SPEED_50000, IB_SPEED_HDR },
		{ SPEED_100000, IB_SPEED_NDR },
	};
	struct xsc_link link;

	/* Monitoring tools fail on a port without a rate, so an unknown one is the lowest. */
	attr->active_speed = IB_SPEED_SDR;
	attr->active_width = IB_WIDTH_1X;

	xsc_get_link(xdev, &link);
	for (int i = 0; i < ARRAY_SIZE(speeds); i++) {
		if (!link.speed || link.speed != speeds[i].lane_speed * link.lanes)
			continue;
		attr->active_speed = speeds[i].speed;
		attr->active_width = link.lanes == 8 ? IB_WIDTH_8X :
				     link.lanes == 4 ? IB_WIDTH_4X :
				     link.lanes == 2 ? IB_WIDTH_2X : IB_WIDTH_1X;
	}
}

int xsc_ib_query_port(struct ib_device *ibdev, u32 port, struct ib_port_attr *attr)
{
	struct net_device *netdev = ib_device_get_netdev(ibdev, port);

	attr->state = IB_PORT_DOWN;
	attr->phys_state = IB_PORT_PHYS_STATE_DISABLED;
	attr->active_mtu = xsc_ib_active_mtu(ibdev);
	if (netdev) {
		attr->state = ib_get_curr_port_state(netdev);
		if (attr->state == IB_PORT_ACTIVE)
			attr->phys_state = IB_PORT_PHYS_STATE_LINK_UP;
		else if (netif_running(netdev))
			attr->phys_state = IB_PORT_PHYS_STATE_POLLING;
		dev_put(netdev);
	}

	attr->max_mtu = IB_MTU_4096;
	attr->max_msg_sz = XSC_MAX_MESSAGE;
	attr->gid_tbl_len = XSC_GIDS;
	attr->pkey_tbl_len = 1;
	attr->ip_gids = true;
	attr->max_vl_num = 1;
	if (xsc_card(ibdev)->caps.features & XSC_FEATURE_RDMA_CM)
		attr->port_cap_flags = IB_PORT_CM_SUP;
	query_port_rate(xsc_card(ibdev), attr);
	return 0;
}

int xsc_ib_get_port_immutable(struct ib_device *ibdev, u32 port,
			      struct ib_port_immutable *immutable)
{
	immutable->gid_tbl_len = XSC_GIDS;
	immutable->pkey_tbl_len = 1;
	immutable->core_cap_flags = RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP;
	if (xsc_card(ibdev)->caps.features & XSC_FEATURE_RDMA_CM)
		immutable->max_mad_size = IB_MGMT_MAD_SIZE;
	else
		immutable->core_cap_flags &= ~(RDMA_CORE_CAP_IB_MAD | RDMA_CORE_CAP_IB_CM);
	return 0;
}

enum rdma_link_layer xsc_ib_get_link_layer(struct ib_device *ibdev, u32 port)
{
	return IB_LINK_LAYER_ETHERNET;
}

int xsc_ib_query_pkey(struct ib_device *ibdev, u32 port, u16 index, u16 *pkey)
{
	if (index)
		return -EINVAL;

	*pkey = IB_DEFAULT_PKEY_FULL;
	return 0;
}
