/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Firmware commands for a function's extra unicast addresses. Both sleep. */
#ifndef XSC_FW_UNICAST_H
#define XSC_FW_UNICAST_H

#include <linux/xsc/device.h>

/* Gives -ENOMEM if the card has no room for it. */
int xsc_add_unicast(struct xsc_device *xdev, const u8 *mac, u16 *handle);
int xsc_remove_unicast(struct xsc_device *xdev, const u8 *mac, u16 handle);

#endif
