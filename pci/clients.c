// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * xsc_eth and xsc_ib. Their auxiliary devices last as long as the function is
 * bound, and they are stopped and started with it, under the devlink lock.
 */
#include <linux/slab.h>
#include <net/devlink.h>

#include "function.h"

static void xsc_adev_release(struct device *dev)
{
	kfree(container_of(dev, struct xsc_adev, adev.dev));
}

static int xsc_adev_add(struct xsc_function *fn, enum xsc_client_kind kind,
			const char *name)
{
	struct xsc_adev *xadev = kzalloc_obj(*xadev);
	int err;

	if (!xadev)
		return -ENOMEM;
	xadev->xdev = &fn->xdev;
	xadev->adev.name = name;
	xadev->adev.id = fn->id;
	xadev->adev.dev.parent = xsc_dev(fn);
	xadev->adev.dev.release = xsc_adev_release;

	err = auxiliary_device_init(&xadev->adev);
	if (err) {
		kfree(xadev);
		return err;
	}
	err = auxiliary_device_add(&xadev->adev);
	if (err) {
		auxiliary_device_uninit(&xadev->adev);
		return err;
	}
	fn->adevs[kind] = xadev;
	return 0;
}

int xsc_adevs_add(struct xsc_function *fn)
{
	int err = xsc_adev_add(fn, XSC_CLIENT_ETH, "eth");

	if (!err && fn->xdev.caps.features & XSC_FEATURE_RDMA)
		err = xsc_adev_add(fn, XSC_CLIENT_RDMA, "rdma");
	return err;
}

void xsc_adevs_remove(struct xsc_function *fn)
{
	for (int kind = XSC_CLIENTS - 1; kind >= 0; kind--) {
		if (fn->adevs[kind])
			auxiliary_device_destroy(&fn->adevs[kind]->adev);
		fn->adevs[kind] = NULL;
	}
}

static struct xsc_client *xsc_clients_get(struct xsc_function *fn,
					  enum xsc_client_kind kind)
{
	return rcu_dereference_check(fn->clients[kind],
				     devl_lock_is_held(priv_to_devlink(fn)));
}

/* The RDMA device may have started first, or may outlast the netdev. */
static void xsc_pci_publish_netdev(struct xsc_function *fn,
				   struct net_device *netdev)
{
	struct xsc_client *rdma = xsc_clients_get(fn, XSC_CLIENT_RDMA);

	if (fn->xdev.netdev == netdev)
		return;
	fn->xdev.netdev = netdev;
	if (rdma && rdma->started)
		rdma->ops->netdev_changed(rdma);
}

/* A driver that fails to start does not keep the other from starting. */
int xsc_clients_start(struct xsc_function *fn)
{
	static const char *const steps[XSC_CLIENTS] = {
		[XSC_CLIENT_ETH] = "start the netdev",
		[XSC_CLIENT_RDMA] = "start the RDMA device",
	};
	int first_err = 0;

	for (int kind = 0; kind < XSC_CLIENTS; kind++) {
		struct xsc_client *client = xsc_clients_get(fn, kind);
		int err;

		if (!client || client->started)
			continue;
		err = xsc_has_failed(&fn->xdev) ? -EIO :
						  client->ops->start(client);
		client->started = !xsc_pci_check_step(fn, steps[kind], err);
		if (client->started && kind == XSC_CLIENT_ETH)
			xsc_pci_publish_netdev(fn, client->netdev);
		first_err = first_err ?: err;
	}
	return first_err;
}

static void xsc_clients_stop_one(struct xsc_client *client)
{
	if (client && client->started) {
		client->started = false;
		client->ops->stop(client);
	}
}

void xsc_clients_stop(struct xsc_function *fn)
{
	xsc_clients_stop_one(xsc_clients_get(fn, XSC_CLIENT_RDMA));
	xsc_clients_stop_one(xsc_clients_get(fn, XSC_CLIENT_ETH));
}

void xsc_attach(struct xsc_device *xdev, enum xsc_client_kind kind,
		struct xsc_client *client)
{
	struct xsc_function *fn = xsc_function_of(xdev);

	devl_lock(priv_to_devlink(fn));
	rcu_assign_pointer(fn->clients[kind], client);
	xsc_life_extend(&fn->life);
	devl_unlock(priv_to_devlink(fn));
}
EXPORT_SYMBOL_GPL(xsc_attach);

void xsc_detach(struct xsc_device *xdev, enum xsc_client_kind kind)
{
	struct xsc_function *fn = xsc_function_of(xdev);

	devl_lock(priv_to_devlink(fn));
	if (kind == XSC_CLIENT_ETH)
		xsc_pci_publish_netdev(fn, NULL);
	xsc_clients_stop_one(xsc_clients_get(fn, kind));
	RCU_INIT_POINTER(fn->clients[kind], NULL);
	devl_unlock(priv_to_devlink(fn));
	synchronize_net();
}
EXPORT_SYMBOL_GPL(xsc_detach);

void xsc_clients_link_changed(struct xsc_function *fn)
{
	struct xsc_client *eth;

	rcu_read_lock();
	eth = xsc_clients_get(fn, XSC_CLIENT_ETH);
	if (eth)
		eth->ops->link_changed(eth);
	rcu_read_unlock();
}

void xsc_clients_qp_event(struct xsc_function *fn, u32 qpn,
			  enum xsc_qp_event event)
{
	struct xsc_client *rdma;

	rcu_read_lock();
	rdma = xsc_clients_get(fn, XSC_CLIENT_RDMA);
	if (rdma)
		rdma->ops->qp_event(rdma, qpn, event);
	rcu_read_unlock();
}

void xsc_clients_vfs_changed(struct xsc_function *fn)
{
	struct xsc_client *eth = xsc_clients_get(fn, XSC_CLIENT_ETH);

	if (eth && eth->started)
		eth->ops->vfs_changed(eth);
}
