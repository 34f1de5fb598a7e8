// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Firmware commands for the Ethernet port. */
#include <linux/slab.h>

#include "port.h"

#define XSC_OP_CREATE_MULTI_QP		0x515
#define XSC_OP_ENABLE_NIC_HCA		0x810
#define XSC_OP_DISABLE_NIC_HCA		0x811
#define XSC_OP_MODIFY_NIC_HCA		0x812
#define XSC_OP_MODIFY_RAW_QP		0x81f
#define XSC_OP_SET_MTU			0x1100
#define XSC_OP_SET_PORT_ADMIN_STATUS	0x1801

#define XSC_RSS_UPDATE_KEY		BIT(0)
#define XSC_RSS_UPDATE_FIELDS		BIT(1)
#define XSC_RSS_UPDATE_FUNCTION		BIT(2)
#define XSC_RSS_UPDATE_QUEUES		BIT(3)
#define XSC_RSS_DROP_FRAMES		BIT(4)

/* In a deeper queue, the receive doorbell could not tell full from empty. */
#define XSC_MAX_RAW_DEPTH		1024

#define XSC_QP_DESCRIPTION_LEN		24

/* What firmware is told that a receive buffer has beyond the MTU */
#define XSC_BUFFER_SLACK		270

struct xsc_create_rqs_request {
	struct xsc_request_header header;
	__be16 count;
	u8 type;
	u8 reserved;
	__be32 length;
};

struct xsc_attach_sq_request {
	struct xsc_request_header header;
	u8 pcie_no;
	u8 reserved0[7];
	__be16 qpn;
	u8 reserved1[2];
	__be16 function_id;
	u8 reserved2[2];
	u8 out_port;
	u8 reserved3[7];
};

struct xsc_enable_nic_request {
	struct xsc_request_header header;
	__be16 flags;
	__be16 mask;
	u8 mac[ETH_ALEN];
	u8 reserved0[2];
	u8 rss;
	u8 hash_function;
	__be16 first_rq;
	__be16 rq_count;
	u8 reserved1[2];
	__be32 hash_fields;
};

struct xsc_modify_nic_request {
	struct xsc_request_header header;
	__be16 flags;
	__be16 mask;
	u8 reserved0[8];
	u8 change;
	u8 rss;
	__be16 first_rq;
	__be16 rq_count;
	u8 hash_function;
	u8 reserved1;
	__be32 hash_fields;
	u8 key[XSC_HASH_KEY_LEN];
};

struct xsc_disable_nic_request {
	struct xsc_request_header header;
	__be16 flags;
};

struct xsc_admin_status_request {
	struct xsc_request_header header;
	__be16 up;
};

struct xsc_mtu_request {
	struct xsc_request_header header;
	__be16 max_frame;
	__be16 min_buffer;
	u8 mac_port;
	u8 reserved;
};

struct xsc_enable_nic_reply {
	struct xsc_reply_header header;
	u8 reserved[2];
};

static_assert(sizeof(struct xsc_attach_sq_request) == 32);
static_assert(sizeof(struct xsc_enable_nic_request) == 32);
static_assert(sizeof(struct xsc_modify_nic_request) == 84);

static size_t xsc_eth_description_len(u32 pages)
{
	return XSC_QP_DESCRIPTION_LEN + pages * sizeof(__be64);
}

void xsc_eth_get_port_caps(struct xsc_device *xdev, struct xsc_port_caps *caps)
{
	u32 rq_segs, rq_pages, room, listable;

	caps->offloads = !(xdev->caps.features & XSC_FEATURE_NO_OFFLOADS);
	caps->rss = caps->offloads ||
		    xdev->caps.features & XSC_FEATURE_RSS_ANYWAY;
	caps->max_depth = min3(XSC_MAX_RAW_DEPTH, xdev->fw.max_raw_depth,
			       xdev->caps.max_cq_depth / 2);
	caps->max_gather = min_not_zero(xdev->caps.send_segs - 1,
					(u32)xdev->chip->max_raw_gather);
	caps->recv_segs = xdev->format->raw_recv_segs ?: xdev->caps.recv_segs;

	/* One command has to describe all the receive queues. */
	rq_segs = caps->max_depth * caps->recv_segs;
	rq_pages = DIV_ROUND_UP(rq_segs * sizeof(struct xsc_seg),
				XSC_PAGE_SIZE);
	room = xdev->fw.max_request - sizeof(struct xsc_create_rqs_request);
	listable = room / xsc_eth_description_len(rq_pages);
	caps->max_channels = caps->rss ? min(xdev->comp_vectors, listable) : 1;
}

int xsc_eth_create_rqs(struct xsc_device *xdev, const struct xsc_qp_desc *descs,
		       u32 count, struct xsc_rq_range *rqs)
{
	struct xsc_create_rqs_request *request;
	size_t len = sizeof(*request);
	struct xsc_port_reply reply;
	void *next;
	int err;

	for (u32 i = 0; i < count; i++)
		len += xsc_eth_description_len(descs[i].pages.count);
	request = kmalloc(len, GFP_KERNEL);
	if (!request)
		return -ENOMEM;
	*request = (struct xsc_create_rqs_request){
		.header = XSC_REQUEST(XSC_OP_CREATE_MULTI_QP, 0),
		.count = cpu_to_be16(count),
		.type = XSC_QP_RAW,
		.length = cpu_to_be32(len),
	};
	next = request + 1;
	for (u32 i = 0; i < count; i++)
		next = xsc_describe_qp(xdev, next, &descs[i]);
	err = xsc_exec(xdev, request, len, &reply, sizeof(reply));
	kfree(request);
	if (err)
		return err;

	rqs->first = be32_get_bits(reply.value, XSC_NUMBER);
	rqs->count = count;
	if (rqs->first < xdev->fw.rss_qpn_base ||
	    rqs->first + count > XSC_MAX_QUEUES) {
		xsc_fail(xdev,
			 "firmware gave impossible numbers to receive queues");
		return -EIO;
	}
	return xsc_adopt_qps(xdev, rqs->first, count);
}

int xsc_eth_attach_sq(struct xsc_device *xdev, u32 qpn)
{
	struct xsc_firmware *fw = &xdev->fw;
	struct xsc_attach_sq_request request = {
		.header = XSC_REQUEST(XSC_OP_MODIFY_RAW_QP, 0),
		.pcie_no = fw->pcie_no,
		.qpn = cpu_to_be16(qpn),
		.function_id = cpu_to_be16(fw->function_id),
		.out_port = xdev->caps.pf_id,
	};
	struct xsc_short_reply reply;

	return xsc_call(xdev, &request, &reply);
}

u16 xsc_eth_role_flags(struct xsc_device *xdev)
{
	static const u16 flags[] = {
		[XSC_ROLE_OWNER] = XSC_NIC_PORT_OWNER,
		[XSC_ROLE_BYPASS] = XSC_NIC_BYPASS,
	};

	return flags[xdev->port_role];
}

static __be16 xsc_eth_first_rq(struct xsc_device *xdev,
			       const struct xsc_rq_range *rqs)
{
	return cpu_to_be16(rqs->first - xdev->fw.rss_qpn_base);
}

int xsc_eth_set_admin_status(struct xsc_device *xdev, bool up)
{
	struct xsc_admin_status_request request = {
		XSC_REQUEST(XSC_OP_SET_PORT_ADMIN_STATUS, 0), cpu_to_be16(up)
	};
	struct xsc_port_reply reply;
	int err;

	err = xdev->caps.is_vf ? 0 : xsc_call(xdev, &request, &reply);
	/* The link may change with no event to say so. */
	if (!err)
		xsc_refresh_link(xdev);
	return err;
}

int xsc_eth_open_port(struct xsc_device *xdev, const u8 *mac,
		      const struct xsc_rq_range *rqs)
{
	bool parse = !(xdev->caps.features & XSC_FEATURE_NO_OFFLOADS);
	u16 role = xsc_eth_role_flags(xdev);
	struct xsc_enable_nic_request request = {
		.header = XSC_REQUEST(XSC_OP_ENABLE_NIC_HCA, 0),
		.flags = cpu_to_be16(role | (parse ? XSC_NIC_PARSE_HEADER : 0)),
		.mask = cpu_to_be16(role | XSC_NIC_PARSE_HEADER | XSC_NIC_RSS |
				    XSC_NIC_BYPASS | XSC_NIC_STRIP_VLAN),
		.rss = true,
		.hash_function = XSC_HASH_TOEPLITZ,
		.first_rq = xsc_eth_first_rq(xdev, rqs),
		.rq_count = cpu_to_be16(rqs->count),
		.hash_fields = cpu_to_be32(XSC_HASH_ALL_FIELDS),
	};
	struct xsc_enable_nic_reply reply;

	memcpy(request.mac, mac, ETH_ALEN);
	return xsc_call(xdev, &request, &reply);
}

void xsc_eth_close_port(struct xsc_device *xdev)
{
	/* The rule that drops the port's frames would drop the VFs' too. */
	u16 kept = READ_ONCE(xdev->vfs) ? XSC_NIC_DROP_RULE : 0;
	struct xsc_disable_nic_request request = {
		XSC_REQUEST(XSC_OP_DISABLE_NIC_HCA, 0),
		cpu_to_be16(xsc_eth_role_flags(xdev) & ~kept)
	};
	struct xsc_port_reply reply;

	/* An open port would steer frames to QP numbers that get reused. */
	if (xsc_call(xdev, &request, &reply))
		xsc_fail(xdev, "firmware will not close the port");
}

static int xsc_eth_change_rss(struct xsc_device *xdev, u8 change,
			      struct xsc_modify_nic_request *request)
{
	struct xsc_port_reply reply;

	request->header.opcode = cpu_to_be16(XSC_OP_MODIFY_NIC_HCA);
	request->flags = cpu_to_be16(XSC_NIC_RSS);
	request->mask = cpu_to_be16(XSC_NIC_RSS);
	request->change = change;
	request->rss = true;
	return xsc_call(xdev, request, &reply);
}

int xsc_eth_pause_rqs(struct xsc_device *xdev, const struct xsc_rq_range *rqs)
{
	struct xsc_modify_nic_request request = {
		.first_rq = xsc_eth_first_rq(xdev, rqs),
	};

	return xsc_eth_change_rss(xdev, XSC_RSS_DROP_FRAMES, &request);
}

int xsc_eth_resume_rqs(struct xsc_device *xdev, const struct xsc_rq_range *rqs)
{
	struct xsc_modify_nic_request request = {
		.first_rq = xsc_eth_first_rq(xdev, rqs),
		.rq_count = cpu_to_be16(rqs->count),
	};

	return xsc_eth_change_rss(xdev, XSC_RSS_UPDATE_QUEUES, &request);
}

int xsc_eth_set_hash(struct xsc_device *xdev, const struct xsc_hash *hash)
{
	struct xsc_modify_nic_request request = {
		.hash_function = hash->function,
		.hash_fields = cpu_to_be32(hash->fields),
	};

	memcpy(request.key, hash->key, sizeof(request.key));
	return xsc_eth_change_rss(xdev, XSC_RSS_UPDATE_KEY |
				  XSC_RSS_UPDATE_FIELDS |
				  XSC_RSS_UPDATE_FUNCTION, &request);
}

int xsc_eth_set_port_mtu(struct xsc_device *xdev, u32 mtu)
{
	struct xsc_mtu_request request = {
		.header = XSC_REQUEST(XSC_OP_SET_MTU, 0),
		.max_frame = cpu_to_be16(mtu + XSC_FRAME_OVERHEAD),
		.min_buffer = cpu_to_be16(mtu + XSC_BUFFER_SLACK),
		.mac_port = xdev->caps.mac_port,
	};
	struct xsc_reply_header reply;

	return xsc_call(xdev, &request, &reply);
}
