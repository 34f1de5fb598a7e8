/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef XSC_ETH_DEVLINK_H
#define XSC_ETH_DEVLINK_H

#include <linux/netdevice.h>
#include <linux/xsc/device.h>

/* Call before registering @netdev. Unbinding @adev removes the port. */
int xsc_add_devlink_port(struct auxiliary_device *adev,
			 struct net_device *netdev);

#endif
