// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Virtual functions, as their PF sees them. Each starts itself, through its own mailbox. */
#include <linux/etherdevice.h>
#include <linux/xsc/port.h>
#include <net/devlink.h>

#include "function.h"

#define XSC_OP_ENABLE_HCA		0x104
#define XSC_OP_DISABLE_HCA		0x105
#define XSC_OP_SET_MSIX_VEC_COUNT	0x852

#define XSC_SWITCH_LEGACY		1

struct xsc_enable_vfs_request {
	struct xsc_request_header header;
	__be16 count;
	__be16 max_vectors;
	__be16 cpus;
	u8 bypass;
	u8 switch_mode;
	u8 pooled_vectors;
	u8 reserved;
};

struct xsc_disable_vfs_request {
	struct xsc_request_header header;
	__be16 count;
	u8 bypass;
	u8 switch_mode;
	u8 pooled_vectors;
	u8 reserved;
};

struct xsc_vf_vectors_request {
	struct xsc_request_header header;
	u8 other_function;
	u8 reserved0;
	__be16 vport;
	__be16 vectors;
	u8 reserved1[4];
};

struct xsc_vfs_reply {
	struct xsc_reply_header header;
	u8 reserved[4];
};

static int xsc_give_vectors(struct xsc_function *fn, u16 vf)
{
	struct xsc_vf_vectors_request request = {
		.header = XSC_REQUEST(XSC_OP_SET_MSIX_VEC_COUNT, 0),
		.other_function = true,
		.vport = cpu_to_be16(vf + 1),
		.vectors = cpu_to_be16(fn->fw.vf_vectors_min),
	};
	struct xsc_vfs_reply reply;

	return fn->fw.vf_vectors_total ? xsc_call(&fn->xdev, &request, &reply) : 0;
}

/* Learns a VF's address, or gives it back one that a reset took away. The VF works without. */
static void xsc_sync_vf_mac(struct xsc_function *fn, u16 vf)
{
	u8 *known = fn->vfs.macs[vf].address;
	u8 mac[ETH_ALEN];

	if (xsc_read_vf_mac(&fn->xdev, vf, mac))
		eth_zero_addr(mac);
	if (is_zero_ether_addr(known))
		memcpy(known, mac, ETH_ALEN);
	else if (!ether_addr_equal_unaligned(known, mac))
		xsc_write_vf_mac(&fn->xdev, vf, known);
}

static void xsc_withdraw_vfs(struct xsc_function *fn)
{
	struct xsc_disable_vfs_request request = {
		.header = XSC_REQUEST(XSC_OP_DISABLE_HCA, 1),
		.count = cpu_to_be16(fn->vfs.count),
		.pooled_vectors = !!fn->fw.vf_vectors_total,
	};
	struct xsc_vfs_reply reply;

	xsc_call(&fn->xdev, &request, &reply);
}

static int xsc_announce_vfs(struct xsc_function *fn)
{
	struct xsc_enable_vfs_request request = {
		.header = XSC_REQUEST(XSC_OP_ENABLE_HCA, 1),
		.count = cpu_to_be16(fn->vfs.count),
		.max_vectors = cpu_to_be16(U16_MAX),
		.cpus = cpu_to_be16(num_online_cpus()),
		.switch_mode = XSC_SWITCH_LEGACY,
		.pooled_vectors = !!fn->fw.vf_vectors_total,
	};
	struct xsc_vfs_reply reply;
	int err;

	err = xsc_call(&fn->xdev, &request, &reply);
	if (err)
		return err;
	for (u16 vf = 0; vf < fn->vfs.count; vf++) {
		err = xsc_give_vectors(fn, vf);
		if (err) {
			xsc_withdraw_vfs(fn);
			return err;
		}
		xsc_sync_vf_mac(fn, vf);
	}
	return 0;
}

static void xsc_forget_vfs(struct xsc_function *fn)
{
	kfree(fn->vfs.macs);
	fn->vfs.macs = NULL;
	fn->vfs.count = 0;
}

static int xsc_prepare_vfs(struct xsc_function *fn, int count)
{
	int err;

	/* The devlink lock keeps the function from being restarted meanwhile. */
	guard(devl)(priv_to_devlink(fn));
	guard(mutex)(&fn->vfs.lock);
	if (!fn->running)
		return -ENODEV;
	if (count > fn->fw.max_vfs) {
		dev_err(xsc_dev(fn), "firmware is set up for at most %u VFs\n", fn->fw.max_vfs);
		return -ERANGE;
	}

	fn->vfs.macs = kzalloc_objs(*fn->vfs.macs, count);
	if (!fn->vfs.macs)
		return -ENOMEM;
	fn->vfs.count = count;
	err = xsc_announce_vfs(fn);
	if (err)
		xsc_forget_vfs(fn);
	return err;
}

void xsc_disable_vfs(struct xsc_function *fn)
{
	pci_disable_sriov(fn->xdev.pdev);

	guard(devl)(priv_to_devlink(fn));
	guard(mutex)(&fn->vfs.lock);
	if (fn->vfs.count)
		xsc_withdraw_vfs(fn);
	xsc_forget_vfs(fn);
}

int xsc_sriov_configure(struct pci_dev *pdev, int count)
{
	struct xsc_function *fn = pci_get_drvdata(pdev);
	int err;

	if (!count) {
		if (pci_vfs_assigned(pdev))
			return -EBUSY;
		xsc_disable_vfs(fn);
		return 0;
	}

	err = xsc_prepare_vfs(fn, count);
	if (err)
		return err;
	err = pci_enable_sriov(pdev, count);
	if (err)
		xsc_disable_vfs(fn);
	return err ?: count;
}

/* A restart of the PF leaves its VFs on the bus, but firmware may have forgotten them. */
void xsc_restore_vfs(struct xsc_function *fn)
{
	int err;

	guard(mutex)(&fn->vfs.lock);
	err = fn->vfs.count ? xsc_announce_vfs(fn) : 0;
	if (err)
		dev_warn(xsc_dev(fn), "cannot enable the VFs again (%pe)\n", ERR_PTR(err));
}

int xsc_get_vf_mac(struct xsc_device *xdev, unsigned int vf, u8 *mac)
{
	struct xsc_vfs *vfs = &xsc_function_of(xdev)->vfs;

	guard(mutex)(&vfs->lock);
	if (vf >= vfs->count)
		return -EINVAL;
	memcpy(mac, vfs->macs[vf].address, ETH_ALEN);
	return 0;
}
EXPORT_SYMBOL_GPL(xsc_get_vf_mac);

int xsc_set_vf_mac(struct xsc_device *xdev, unsigned int vf, const u8 *mac)
{
	struct xsc_vfs *vfs = &xsc_function_of(xdev)->vfs;
	int err;

	guard(mutex)(&vfs->lock);
	if (vf >= vfs->count || is_multicast_ether_addr(mac))
		return -EINVAL;
	err = xsc_write_vf_mac(xdev, vf, mac);
	if (!err)
		memcpy(vfs->macs[vf].address, mac, ETH_ALEN);
	return err;
}
EXPORT_SYMBOL_GPL(xsc_set_vf_mac);
