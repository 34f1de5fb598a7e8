// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The auxiliary devices that xsc_eth and xsc_ib bind to. */
#include <linux/slab.h>

#include "function.h"

static void xsc_adev_release(struct device *dev)
{
	kfree(container_of(dev, struct xsc_adev, adev.dev));
}

static int xsc_adev_add(struct xsc_function *fn, enum xsc_adev_kind kind, const char *name)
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
	int err = xsc_adev_add(fn, XSC_ADEV_KIND_ETH, "eth");

	if (!err && fn->xdev.caps.features & XSC_FEATURE_RDMA)
		err = xsc_adev_add(fn, XSC_ADEV_KIND_RDMA, "rdma");
	return err;
}

void xsc_adevs_remove(struct xsc_function *fn)
{
	for (int kind = XSC_ADEV_KINDS - 1; kind >= 0; kind--) {
		if (fn->adevs[kind])
			auxiliary_device_destroy(&fn->adevs[kind]->adev);
		fn->adevs[kind] = NULL;
	}
}
