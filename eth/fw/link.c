// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Firmware commands for the physical link and its module. */
#include <linux/linkmode.h>

#include "link.h"
#include "port.h"

#define XSC_OP_ACCESS_REG		0x805
#define XSC_OP_QUERY_LINK_INFO		0x832
#define XSC_OP_MODIFY_LINK_INFO		0x834
#define XSC_OP_QUERY_FEC_PARAM		0x835
#define XSC_OP_MODIFY_FEC_PARAM		0x836
#define XSC_OP_QUERY_PORT_PRESENT	0x839
#define XSC_OP_SET_LED_STATUS		0x1228
#define XSC_OP_GET_LINK_SUB_STATE	0x1800

#define XSC_LINK_MODE_BITS	min(128, __ETHTOOL_LINK_MODE_MASK_NBITS)

#define XSC_FEC_MODES		(ETHTOOL_FEC_NONE | ETHTOOL_FEC_AUTO | \
				 ETHTOOL_FEC_OFF | ETHTOOL_FEC_RS | \
				 ETHTOOL_FEC_BASER)

#define XSC_NO_LED		0xff

#define XSC_MODULE_REGISTER	0x9014
#define XSC_MODULE_MAX_READ	32

#define xsc_pf_call(xdev, request, reply) ({				\
	struct xsc_device *__xdev = (xdev);				\
									\
	__xdev->caps.is_vf ? -EOPNOTSUPP : xsc_call(__xdev, request, reply); \
})

/* Firmware numbers connectors, link modes and FEC modes as ethtool does. */
struct xsc_link_info {
	u8 up;
	u8 connector;
	u8 duplex;
	u8 autoneg;
	__be32 speed;		/* Mb/s in a request, and a code in a reply */
	__be64 supported;
	__be64 advertised;
	u8 reserved[16];
	__be64 supported_speeds[2];
	__be64 advertised_speeds[2];
};

struct xsc_link_request {
	struct xsc_request_header header;
	struct xsc_link_info info;
};

struct xsc_link_reply {
	struct xsc_reply_header header;
	struct xsc_link_info info;
};

struct xsc_fec_request {
	struct xsc_request_header header;
	__be32 mode;
};

struct xsc_fec_reply {
	struct xsc_reply_header header;
	__be32 active;
	__be32 configured;
	u8 unused[4];
};

struct xsc_led_request {
	struct xsc_request_header header;
	u8 pf_id;
	u8 reserved;
};

struct xsc_module_access {
	u8 reserved0[2];
	__be16 reg;
	u8 reserved1[4];
	u8 mac_port;
	u8 status;
	u8 i2c_address;
	u8 page;
	u8 offset;
	u8 length;
	u8 data[384];
};

struct xsc_module_request {
	struct xsc_request_header header;
	struct xsc_module_access access;
};

struct xsc_module_reply {
	struct xsc_reply_header header;
	struct xsc_module_access access;
};

static_assert(sizeof(struct xsc_link_request) == 80);
static_assert(sizeof(struct xsc_module_request) == 406);

static void xsc_eth_unpack_modes(unsigned long *modes, __be64 others,
				 const __be64 speeds[2])
{
	u64 words[] = {
		be64_to_cpu(speeds[0] | others), be64_to_cpu(speeds[1])
	};

	bitmap_from_arr64(modes, words, XSC_LINK_MODE_BITS);
}

static void xsc_eth_pack_modes(__be64 speeds[2], const unsigned long *modes)
{
	u64 words[2];

	bitmap_to_arr64(words, modes, XSC_LINK_MODE_BITS);
	speeds[0] = cpu_to_be64(words[0]);
	speeds[1] = cpu_to_be64(words[1]);
}

int xsc_eth_read_link_modes(struct xsc_device *xdev,
			    struct ethtool_link_ksettings *modes)
{
	struct xsc_request_header request =
		XSC_REQUEST(XSC_OP_QUERY_LINK_INFO, 0);
	unsigned long *advertised = modes->link_modes.advertising;
	unsigned long *supported = modes->link_modes.supported;
	struct xsc_link_reply reply;
	int err;

	err = xsc_call(xdev, &request, &reply);
	if (err)
		return err;

	modes->base.port = reply.info.connector;
	modes->base.autoneg = !!reply.info.autoneg;
	xsc_eth_unpack_modes(supported, reply.info.supported,
			     reply.info.supported_speeds);
	xsc_eth_unpack_modes(advertised, reply.info.advertised,
			     reply.info.advertised_speeds);
	linkmode_and(advertised, advertised, supported);
	return 0;
}

int xsc_eth_read_module_presence(struct xsc_device *xdev, bool *present)
{
	struct xsc_vport_request request = {
		XSC_REQUEST(XSC_OP_QUERY_PORT_PRESENT, 0)
	};
	struct xsc_byte_reply reply;
	int err;

	if (xdev->caps.is_vf)
		request.vport = xsc_other_vport(xdev->caps.vf_id + 1);
	err = xsc_call(xdev, &request, &reply);
	*present = reply.value;
	return err;
}

int xsc_eth_read_down_reason(struct xsc_device *xdev, u32 *reason)
{
	struct xsc_request_header request =
		XSC_REQUEST(XSC_OP_GET_LINK_SUB_STATE, 0);
	struct xsc_port_reply reply;
	int err;

	err = xsc_call(xdev, &request, &reply);
	*reason = be32_to_cpu(reply.value);
	return err;
}

int xsc_eth_write_link_modes(struct xsc_device *xdev,
			     const struct ethtool_link_ksettings *modes)
{
	struct xsc_link_request request = {
		.header = XSC_REQUEST(XSC_OP_MODIFY_LINK_INFO, 0),
		.info.connector = modes->base.port,
		.info.duplex = DUPLEX_FULL,
		.info.autoneg = modes->base.autoneg,
		.info.speed = cpu_to_be32(modes->base.speed),
	};
	struct xsc_port_reply reply;

	xsc_eth_pack_modes(request.info.supported_speeds,
			   modes->link_modes.supported);
	xsc_eth_pack_modes(request.info.advertised_speeds,
			   modes->link_modes.advertising);
	return xsc_pf_call(xdev, &request, &reply);
}

int xsc_eth_read_fec(struct xsc_device *xdev, struct ethtool_fecparam *fec)
{
	struct xsc_padded_request request = {
		XSC_REQUEST(XSC_OP_QUERY_FEC_PARAM, 0)
	};
	struct xsc_fec_reply reply;
	int err;

	err = xsc_pf_call(xdev, &request, &reply);
	if (err)
		return err;
	fec->active_fec = be32_to_cpu(reply.active) & XSC_FEC_MODES;
	fec->fec = be32_to_cpu(reply.configured) & XSC_FEC_MODES;
	return 0;
}

int xsc_eth_write_fec(struct xsc_device *xdev, u32 mode)
{
	struct xsc_fec_request request = {
		XSC_REQUEST(XSC_OP_MODIFY_FEC_PARAM, 0), cpu_to_be32(mode)
	};
	struct xsc_port_reply reply;

	if (!is_power_of_2(mode) || mode & ~XSC_FEC_MODES)
		return -EINVAL;
	return xsc_pf_call(xdev, &request, &reply);
}

int xsc_eth_blink_led(struct xsc_device *xdev, bool on)
{
	struct xsc_led_request request = {
		.header = XSC_REQUEST(XSC_OP_SET_LED_STATUS, 0),
		.pf_id = on ? xdev->caps.pf_id : XSC_NO_LED,
	};
	struct xsc_port_reply reply;

	return xsc_pf_call(xdev, &request, &reply);
}

int xsc_eth_read_module(struct xsc_device *xdev,
			const struct ethtool_module_eeprom *page)
{
	struct xsc_module_request request = {
		.header = XSC_REQUEST(XSC_OP_ACCESS_REG, 0),
		.access.reg = cpu_to_be16(XSC_MODULE_REGISTER),
		.access.mac_port = xdev->caps.mac_port,
		.access.i2c_address = page->i2c_address,
		.access.page = page->page,
	};
	struct xsc_module_reply reply;
	u32 length;
	int err;

	for (u32 done = 0; done < page->length; done += length) {
		length = min(page->length - done, XSC_MODULE_MAX_READ);
		request.access.offset = page->offset + done;
		request.access.length = length;
		err = xsc_pf_call(xdev, &request, &reply);
		if (err)
			return err;
		if (reply.access.status)
			return -ENXIO;
		memcpy(page->data + done, reply.access.data, length);
	}
	return 0;
}
