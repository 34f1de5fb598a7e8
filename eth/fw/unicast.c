// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Firmware commands for a function's extra unicast addresses. */
#include <linux/if_ether.h>
#include <linux/xsc/command.h>

#include "unicast.h"

#define XSC_OP_MODIFY_UNICAST	0x837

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

static int xsc_modify_unicast(struct xsc_device *xdev, const u8 *mac, bool add,
			      u16 *handle)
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

int xsc_add_unicast(struct xsc_device *xdev, const u8 *mac, u16 *handle)
{
	return xsc_modify_unicast(xdev, mac, true, handle);
}

int xsc_remove_unicast(struct xsc_device *xdev, const u8 *mac, u16 handle)
{
	return xsc_modify_unicast(xdev, mac, false, &handle);
}
