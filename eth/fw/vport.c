// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Firmware commands for a function's receive rules, and for a PF's VFs. */
#include "port.h"
#include "vport.h"

#define XSC_OP_QUERY_NIC_VPORT_CONTEXT	0x820
#define XSC_OP_MODIFY_NIC_VPORT_CONTEXT	0x821
#define XSC_OP_QUERY_VPORT_STATE	0x822
#define XSC_OP_MODIFY_VPORT_STATE	0x823
#define XSC_OP_MODIFY_UNICAST		0x837
#define XSC_OP_SET_VPORT_RATE_LIMIT	0x1600

#define XSC_SELECT_PROMISCUOUS		BIT(0)
#define XSC_SELECT_ALL_MULTICAST	BIT(1)
#define XSC_SELECT_PERMANENT_MAC	BIT(2)
#define XSC_SELECT_CURRENT_MAC		BIT(3)
#define XSC_SELECT_ADDRESS_LIST		BIT(4)
#define XSC_SELECT_SPOOFCHK		BIT(6)
#define XSC_SELECT_TRUST		BIT(7)

#define XSC_VPORT_SPOOFCHK		BIT(0)
#define XSC_VPORT_TRUST			BIT(1)
#define XSC_VPORT_PROMISCUOUS		BIT(2)
#define XSC_VPORT_ALL_MULTICAST		BIT(3)
#define XSC_VPORT_ALLOWED		BIT(4)
#define XSC_VPORT_LIST			GENMASK(7, 5)

#define XSC_LIST_OF_VLANS		2
#define XSC_LIST_OF_PORT_VLANS		3
#define XSC_NO_BOND			0xffff

#define XSC_ADMIN_STATE			GENMASK(3, 0)

struct xsc_vport_context {
	u8 reserved0[44];
	u8 settings;
	u8 reserved1[3];
	__be16 vlan_protocol;
	__be16 vlan;
	u8 vlan_priority;
	u8 permanent_mac[ETH_ALEN];
	u8 current_mac[ETH_ALEN];
	u8 reserved2[7];
};

struct xsc_query_vport_reply {
	struct xsc_reply_header header;
	struct xsc_vport_context context;
};

struct xsc_vport_context_request {
	struct xsc_request_header header;
	__le32 vport;
	__be16 flags;
	__be16 mask;
	__be16 bond;
	u8 reserved0[3];
	u8 select;
	u8 reserved1[2];
	struct xsc_vport_context context;
	u8 list[2];		/* only sent with XSC_SELECT_ADDRESS_LIST */
} __packed;

struct xsc_vport_state_request {
	struct xsc_request_header header;
	__le32 vport;
	u8 state;
	u8 reserved[3];
};

struct xsc_vport_rate_request {
	struct xsc_request_header header;
	u8 other_vport;
	u8 reserved0;
	__be16 vport;
	u8 reserved1[4];
	__be32 rate;
};

struct xsc_unicast_request {
	struct xsc_request_header header;
	__be16 handle;
	u8 add;
	u8 mac[ETH_ALEN];
	u8 reserved;
};

struct xsc_unicast_reply {
	struct xsc_reply_header header;
	__be16 handle;
};

static_assert(sizeof(struct xsc_unicast_request) == 18);
static_assert(sizeof(struct xsc_vport_context_request) == 98);
static_assert(sizeof(struct xsc_vport_rate_request) == 20);

static const u8 xsc_admin_states[] = {
	[IFLA_VF_LINK_STATE_DISABLE] = 0,
	[IFLA_VF_LINK_STATE_ENABLE] = 1,
	[IFLA_VF_LINK_STATE_AUTO] = 2,
};

static __le32 xsc_eth_vport_of(const struct ifla_vf_info *vf)
{
	return xsc_other_vport(vf->vf + 1);
}

static int xsc_eth_modify_vport(struct xsc_device *xdev,
				struct xsc_vport_context_request *request)
{
	struct xsc_port_reply reply;
	u32 len = sizeof(*request);

	if (!(request->select & XSC_SELECT_ADDRESS_LIST))
		len -= sizeof(request->list);
	request->header.opcode = cpu_to_be16(XSC_OP_MODIFY_NIC_VPORT_CONTEXT);
	return xsc_exec(xdev, request, len, &reply, sizeof(reply));
}

static int xsc_eth_switch_vport(struct xsc_device *xdev, __le32 vport,
				u8 select, u8 settings)
{
	struct xsc_vport_context_request request = {
		.vport = vport,
		.select = select,
		.context.settings = settings,
	};

	return xsc_eth_modify_vport(xdev, &request);
}

static int xsc_eth_change_mac(struct xsc_device *xdev, __le32 vport, u8 which,
			      const u8 *mac, u16 vlan)
{
	u16 role = xsc_eth_role_flags(xdev);
	struct xsc_vport_context_request request = {
		.vport = vport,
		.flags = cpu_to_be16(role),
		.mask = cpu_to_be16(role | XSC_NIC_BYPASS),
		.bond = cpu_to_be16(XSC_NO_BOND),
		.select = XSC_SELECT_ADDRESS_LIST | which,
		.context.settings = XSC_VPORT_ALLOWED,
		.context.vlan = cpu_to_be16(vlan),
	};

	if (which == XSC_SELECT_CURRENT_MAC)
		memcpy(request.context.current_mac, mac, ETH_ALEN);
	else
		memcpy(request.context.permanent_mac, mac, ETH_ALEN);
	return xsc_eth_modify_vport(xdev, &request);
}

int xsc_eth_set_port_mac(struct xsc_device *xdev, const u8 *mac, u16 vlan)
{
	int err = xsc_eth_change_mac(xdev, 0, XSC_SELECT_CURRENT_MAC, mac,
				     vlan);

	/* Firmware has no status of its own for a VF that is not trusted. */
	if (err != -EIO || !xdev->caps.is_vf)
		return err;
	pci_err(xdev->pdev,
		"address refused: if the PF has set one, it must trust this VF\n");
	return -EPERM;
}

int xsc_eth_set_port_vlan(struct xsc_device *xdev, u16 vlan, bool on)
{
	u16 owner = xsc_eth_role_flags(xdev) & XSC_NIC_PORT_OWNER;
	struct xsc_vport_context_request request = {
		.flags = cpu_to_be16(owner),
		.mask = cpu_to_be16(owner),
		.select = XSC_SELECT_ADDRESS_LIST,
		.context.settings =
			FIELD_PREP(XSC_VPORT_LIST, XSC_LIST_OF_VLANS) |
			FIELD_PREP(XSC_VPORT_ALLOWED, on),
		.context.vlan = cpu_to_be16(vlan),
	};

	return xsc_eth_modify_vport(xdev, &request);
}

int xsc_eth_set_port_mode(struct xsc_device *xdev, enum xsc_rx_mode mode,
			  bool on)
{
	if (mode == XSC_RX_PROMISCUOUS)
		return xsc_eth_switch_vport(xdev, 0, XSC_SELECT_PROMISCUOUS,
					    on ? XSC_VPORT_PROMISCUOUS : 0);
	return xsc_eth_switch_vport(xdev, 0, XSC_SELECT_ALL_MULTICAST,
				    on ? XSC_VPORT_ALL_MULTICAST : 0);
}

static int xsc_eth_modify_unicast(struct xsc_device *xdev, const u8 *mac,
				  bool add, u16 *handle)
{
	struct xsc_unicast_request request = {
		.header = XSC_REQUEST(XSC_OP_MODIFY_UNICAST, 0),
		.handle = cpu_to_be16(add ? 0 : *handle),
		.add = add,
	};
	struct xsc_unicast_reply reply;
	int err;

	memcpy(request.mac, mac, ETH_ALEN);
	err = xsc_call(xdev, &request, &reply);
	if (!err)
		*handle = be16_to_cpu(reply.handle);
	return err;
}

int xsc_eth_add_unicast(struct xsc_device *xdev, const u8 *mac, u16 *handle)
{
	return xsc_eth_modify_unicast(xdev, mac, true, handle);
}

int xsc_eth_remove_unicast(struct xsc_device *xdev, const u8 *mac, u16 handle)
{
	return xsc_eth_modify_unicast(xdev, mac, false, &handle);
}

int xsc_eth_read_vf_context(struct xsc_device *xdev, struct ifla_vf_info *vf)
{
	struct xsc_vport_request request = {
		XSC_REQUEST(XSC_OP_QUERY_NIC_VPORT_CONTEXT, 0),
		xsc_eth_vport_of(vf)
	};
	struct xsc_query_vport_reply reply;
	struct xsc_vport_context *context;
	int err;

	err = xsc_call(xdev, &request, &reply);
	if (err)
		return err;

	context = &reply.context;
	memcpy(vf->mac, context->permanent_mac, ETH_ALEN);
	vf->spoofchk = FIELD_GET(XSC_VPORT_SPOOFCHK, context->settings);
	vf->trusted = FIELD_GET(XSC_VPORT_TRUST, context->settings);
	if (eth_type_vlan(context->vlan_protocol)) {
		vf->vlan_proto = context->vlan_protocol;
		vf->vlan = be16_to_cpu(context->vlan) & VLAN_VID_MASK;
		vf->qos = context->vlan_priority & FIELD_MAX(VLAN_PRIO_MASK);
	}
	return 0;
}

int xsc_eth_read_vf_state(struct xsc_device *xdev, struct ifla_vf_info *vf)
{
	struct xsc_vport_request request = {
		XSC_REQUEST(XSC_OP_QUERY_VPORT_STATE, 0), xsc_eth_vport_of(vf)
	};
	struct xsc_byte_reply reply;
	int err;

	err = xsc_call(xdev, &request, &reply);
	if (err)
		return err;
	for (u32 i = 0; i < ARRAY_SIZE(xsc_admin_states); i++)
		if (xsc_admin_states[i] == (reply.value & XSC_ADMIN_STATE))
			vf->linkstate = i;
	return 0;
}

int xsc_eth_write_vf_mac(struct xsc_device *xdev, const struct ifla_vf_info *vf)
{
	return xsc_eth_change_mac(xdev, xsc_eth_vport_of(vf),
				  XSC_SELECT_PERMANENT_MAC, vf->mac, vf->vlan);
}

int xsc_eth_write_vf_vlan(struct xsc_device *xdev,
			  const struct ifla_vf_info *vf, bool on)
{
	struct xsc_vport_context_request request = {
		.vport = xsc_eth_vport_of(vf),
		.select = XSC_SELECT_ADDRESS_LIST,
		.context.settings =
			FIELD_PREP(XSC_VPORT_LIST, XSC_LIST_OF_PORT_VLANS) |
			FIELD_PREP(XSC_VPORT_ALLOWED, on),
		.context.vlan_protocol = vf->vlan_proto,
		.context.vlan = cpu_to_be16(vf->vlan),
		.context.vlan_priority = vf->qos,
	};

	return xsc_eth_modify_vport(xdev, &request);
}

int xsc_eth_write_vf_spoofchk(struct xsc_device *xdev,
			      const struct ifla_vf_info *vf)
{
	return xsc_eth_switch_vport(xdev, xsc_eth_vport_of(vf),
				    XSC_SELECT_SPOOFCHK,
				    vf->spoofchk ? XSC_VPORT_SPOOFCHK : 0);
}

int xsc_eth_write_vf_trust(struct xsc_device *xdev,
			   const struct ifla_vf_info *vf)
{
	return xsc_eth_switch_vport(xdev, xsc_eth_vport_of(vf),
				    XSC_SELECT_TRUST,
				    vf->trusted ? XSC_VPORT_TRUST : 0);
}

int xsc_eth_write_vf_rate(struct xsc_device *xdev,
			  const struct ifla_vf_info *vf)
{
	struct xsc_vport_rate_request request = {
		.header = XSC_REQUEST(XSC_OP_SET_VPORT_RATE_LIMIT, 0),
		.other_vport = true,
		.vport = cpu_to_be16(vf->vf + 1),
		.rate = cpu_to_be32(vf->max_tx_rate),
	};
	struct xsc_reply_header reply;

	return xsc_call(xdev, &request, &reply);
}

int xsc_eth_write_vf_state(struct xsc_device *xdev,
			   const struct ifla_vf_info *vf)
{
	struct xsc_vport_state_request request = {
		.header = XSC_REQUEST(XSC_OP_MODIFY_VPORT_STATE, 0),
		.vport = xsc_eth_vport_of(vf),
		.state = xsc_admin_states[vf->linkstate],
	};
	struct xsc_reply_header reply;

	return xsc_call(xdev, &request, &reply);
}
