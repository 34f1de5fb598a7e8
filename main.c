// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The module, and its binding to a PCI function. A reset destroys all of an RDMA device's
 * objects, so the binding registers a new device each time, with the last one's name.
 */
#include <linux/module.h>
#include <net/net_namespace.h>
#include <rdma/ib_cache.h>

#include "xsc_ib.h"

#define XSC_NAME_PATTERN	"xscale_%d"

/* After this many starts without QP1, keep the device anyway: RC still works. */
#define XSC_QP1_ATTEMPTS	3

struct xsc_binding {
	struct xsc_client client;
	struct xsc_device *xdev;
	struct xsc_ib_dev __rcu *dev;
	unsigned int qp1_failures;

	/* What the previous device had, for the next one to inherit */
	char name[IB_DEVICE_NAME_MAX];
	char description[IB_DEVICE_NODE_DESC_MAX];
	struct net *net;
};

static struct xsc_binding *to_binding(struct xsc_client *client)
{
	return container_of(client, struct xsc_binding, client);
}

/* Needs no RCU lock, since xsc_pci runs start, stop and netdev_changed one at a time. */
static struct xsc_ib_dev *started_device(struct xsc_client *client)
{
	return rcu_dereference_protected(to_binding(client)->dev, true);
}

static void unbind_device(struct xsc_binding *binding, struct xsc_ib_dev *dev)
{
	RCU_INIT_POINTER(binding->dev, NULL);
	synchronize_net();
	xsc_ib_free_device(dev);
}

static int register_with_last_name(struct xsc_binding *binding, struct xsc_ib_dev *dev)
{
	struct ib_device *ibdev = &dev->ibdev;
	struct device *parent = ibdev->dev.parent;
	int err;

	memcpy(ibdev->node_desc, binding->description, sizeof(ibdev->node_desc));
	err = ib_register_device(ibdev, binding->name, parent);
	/* Another device has taken the name meanwhile. */
	return err == -ENFILE ? ib_register_device(ibdev, XSC_NAME_PATTERN, parent) : err;
}

/* The core registers a device even if its MAD layer fails, so check that QP1 exists. */
static bool should_retry_qp1(struct xsc_binding *binding, struct xsc_ib_dev *dev)
{
	if (dev->ud.gsi || !(dev->xdev->caps.features & XSC_FEATURE_RDMA_CM)) {
		binding->qp1_failures = 0;
		return false;
	}
	xsc_qp1_has_failed(dev->xdev, "cannot be created", -EIO);
	return xsc_has_failed(dev->xdev) || ++binding->qp1_failures < XSC_QP1_ATTEMPTS;
}

static int xsc_ib_start(struct xsc_client *client)
{
	struct xsc_binding *binding = to_binding(client);
	struct xsc_device *xdev = binding->xdev;
	struct xsc_ib_dev *dev;
	int err;

	dev = xsc_ib_alloc_device(xdev, binding->net ?: &init_net);
	if (!dev)
		return -ENOMEM;
	rcu_assign_pointer(binding->dev, dev);

	/* This also allocates the port's data, so that no later change of netdev can fail. */
	err = ib_device_set_netdev(&dev->ibdev, xdev->netdev, XSC_IB_PORT) ?:
	      register_with_last_name(binding, dev);
	if (!err && should_retry_qp1(binding, dev)) {
		ib_unregister_device(&dev->ibdev);
		err = -EIO;
	}
	if (err) {
		unbind_device(binding, dev);
		return err;
	}

	if (binding->net)
		put_net(binding->net);
	binding->net = NULL;
	return 0;
}

static void xsc_ib_stop(struct xsc_client *client)
{
	struct xsc_binding *binding = to_binding(client);
	struct xsc_ib_dev *dev = started_device(client);
	struct ib_device *ibdev = &dev->ibdev;

	/* Remember the namespace. If that is being destroyed, init_net gets the next device. */
	rcu_read_lock();
	binding->net = maybe_get_net(rdma_dev_net(ibdev));
	rcu_read_unlock();

	/* Users hear of a failure before they lose the device. */
	flush_work(&dev->fatal_work);
	ib_unregister_device(ibdev);
	/* ib_register_device() would take a name with a '%' for a format. */
	if (!strchr(dev_name(&ibdev->dev), '%'))
		strscpy(binding->name, dev_name(&ibdev->dev));
	memcpy(binding->description, ibdev->node_desc, sizeof(ibdev->node_desc));
	unbind_device(binding, dev);
}

static void xsc_ib_netdev_changed(struct xsc_client *client)
{
	struct xsc_ib_dev *dev = started_device(client);

	ib_device_set_netdev(&dev->ibdev, dev->xdev->netdev, XSC_IB_PORT);
	if (dev->xdev->netdev && ib_device_try_get(&dev->ibdev)) {
		rdma_roce_rescan_device(&dev->ibdev);
		ib_device_put(&dev->ibdev);
	}
}

static void xsc_ib_failed(struct xsc_client *client)
{
	struct xsc_ib_dev *dev = rcu_dereference(to_binding(client)->dev);

	if (dev)
		queue_work(dev->wq, &dev->fatal_work);
}

static void xsc_ib_qp_event(struct xsc_client *client, u32 qpn, enum xsc_qp_event event)
{
	struct xsc_ib_dev *dev = rcu_dereference(to_binding(client)->dev);
	enum xsc_qp_report report = XSC_REPORT_FATAL;
	struct xsc_qp *qp;

	if (!dev)
		return;
	if (event == XSC_QP_EVENT_REQUEST)
		report = XSC_REPORT_REQUEST;
	else if (event == XSC_QP_EVENT_ACCESS)
		report = XSC_REPORT_ACCESS;

	guard(spinlock_irqsave)(&dev->qps.xa_lock);
	qp = xa_load(&dev->qps, qpn);
	if (qp)
		xsc_ib_fail_qp(qp, report);
}

static const struct xsc_client_ops xsc_ib_client_ops = {
	.start = xsc_ib_start,
	.stop = xsc_ib_stop,
	.netdev_changed = xsc_ib_netdev_changed,
	.failed = xsc_ib_failed,
	.qp_event = xsc_ib_qp_event,
};

static int xsc_ib_probe(struct auxiliary_device *adev, const struct auxiliary_device_id *id)
{
	struct xsc_binding *binding = kzalloc_obj(*binding);

	if (!binding)
		return -ENOMEM;
	binding->xdev = xsc_device_of(adev);
	/* Use the auxiliary device's id: the first free name may be a resetting function's. */
	snprintf(binding->name, sizeof(binding->name), XSC_NAME_PATTERN, adev->id);
	strscpy(binding->description, "Yunsilicon XSC RoCE adapter");
	binding->client.ops = &xsc_ib_client_ops;
	auxiliary_set_drvdata(adev, binding);
	xsc_attach(binding->xdev, XSC_CLIENT_RDMA, &binding->client);
	return 0;
}

static void xsc_ib_remove(struct auxiliary_device *adev)
{
	struct xsc_binding *binding = auxiliary_get_drvdata(adev);

	xsc_detach(binding->xdev, XSC_CLIENT_RDMA);
	if (binding->net)
		put_net(binding->net);
	kfree(binding);
}

static const struct auxiliary_device_id xsc_ib_ids[] = {
	{ .name = XSC_ADEV_RDMA },
	{}
};
MODULE_DEVICE_TABLE(auxiliary, xsc_ib_ids);

static struct auxiliary_driver xsc_ib_driver = {
	.probe = xsc_ib_probe,
	.remove = xsc_ib_remove,
	.id_table = xsc_ib_ids,
};

static int __init xsc_ib_init(void)
{
	int err = ib_register_client(&xsc_ib_disassociate_client);

	if (err)
		return err;
	err = auxiliary_driver_register(&xsc_ib_driver);
	if (err)
		ib_unregister_client(&xsc_ib_disassociate_client);
	return err;
}
module_init(xsc_ib_init);

static void __exit xsc_ib_exit(void)
{
	auxiliary_driver_unregister(&xsc_ib_driver);
	ib_unregister_client(&xsc_ib_disassociate_client);
}
module_exit(xsc_ib_exit);

MODULE_DESCRIPTION("Yunsilicon XSC RDMA driver");
MODULE_LICENSE("Dual BSD/GPL");
