// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The function's devlink port. An instance may keep no port across its reload,
 * while the netdev must outlast one. So the port has an instance of its own,
 * nested in the PCI function's.
 */
#include <net/devlink.h>

#include "eth.h"

static const struct devlink_ops xsc_port_devlink_ops;

static void xsc_eth_remove_devlink_port(void *port)
{
	struct devlink *devlink = priv_to_devlink(port);

	devlink_port_unregister(port);
	devlink_unregister(devlink);
	devlink_free(devlink);
}

/* Call before registering @netdev. Unbinding @adev removes the port. */
int xsc_eth_add_devlink_port(struct auxiliary_device *adev,
			     struct net_device *netdev)
{
	/* udev would add a port's name to the interface's. */
	struct devlink_port_attrs attrs = { .no_phys_port_name = true };
	struct xsc_device *xdev = xsc_device_of(adev);
	struct devlink_port *port;
	struct devlink *devlink;
	int err;

	devlink = devlink_alloc(&xsc_port_devlink_ops, sizeof(*port),
				&adev->dev);
	if (!devlink)
		return -ENOMEM;
	port = devlink_priv(devlink);

	if (xdev->caps.is_vf) {
		attrs.flavour = DEVLINK_PORT_FLAVOUR_VIRTUAL;
	} else {
		attrs.flavour = DEVLINK_PORT_FLAVOUR_PHYSICAL;
		attrs.phys.port_number = xdev->caps.pf_id;
	}
	devlink_port_attrs_set(port, &attrs);
	err = devl_nested_devlink_set(xdev->devlink, devlink) ?:
	      devlink_port_register(devlink, port, 0);
	if (err) {
		devlink_free(devlink);
		return err;
	}
	devlink_register(devlink);
	SET_NETDEV_DEVLINK_PORT(netdev, port);
	return devm_add_action_or_reset(&adev->dev, xsc_eth_remove_devlink_port,
					port);
}
