// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The PF's side of SR-IOV. Each VF starts itself, through its own mailbox. */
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

static int xsc_sriov_set_vectors(struct xsc_function *fn, u16 vf, u16 vectors)
{
	struct xsc_vf_vectors_request request = {
		.header = XSC_REQUEST(XSC_OP_SET_MSIX_VEC_COUNT, 0),
		.other_function = true,
		.vport = cpu_to_be16(vf + 1),
		.vectors = cpu_to_be16(vectors),
	};
	struct xsc_vfs_reply reply;

	if (!fn->xdev.fw.vf_vectors_total)
		return 0;
	return xsc_call(&fn->xdev, &request, &reply);
}

static u16 xsc_sriov_vectors_of(struct xsc_function *fn, u16 vf)
{
	return fn->vf_vectors[vf] ?: fn->xdev.fw.vf_vectors_min;
}

static void xsc_sriov_fw_disable(struct xsc_function *fn, u16 count)
{
	struct xsc_disable_vfs_request request = {
		.header = XSC_REQUEST(XSC_OP_DISABLE_HCA, 1),
		.count = cpu_to_be16(count),
		.pooled_vectors = !!fn->xdev.fw.vf_vectors_total,
	};
	struct xsc_vfs_reply reply;

	xsc_call(&fn->xdev, &request, &reply);
}

static int xsc_sriov_fw_enable(struct xsc_function *fn, u16 count)
{
	struct xsc_enable_vfs_request request = {
		.header = XSC_REQUEST(XSC_OP_ENABLE_HCA, 1),
		.count = cpu_to_be16(count),
		.max_vectors = cpu_to_be16(U16_MAX),
		.cpus = cpu_to_be16(num_online_cpus()),
		.switch_mode = XSC_SWITCH_LEGACY,
		.pooled_vectors = !!fn->xdev.fw.vf_vectors_total,
	};
	struct xsc_vfs_reply reply;
	int err;

	err = xsc_call(&fn->xdev, &request, &reply);
	if (err)
		return err;
	for (u16 vf = 0; vf < count; vf++) {
		err = xsc_sriov_set_vectors(fn, vf,
					    xsc_sriov_vectors_of(fn, vf));
		if (err) {
			xsc_sriov_fw_disable(fn, count);
			return err;
		}
	}
	return 0;
}

static void xsc_sriov_set_count(struct xsc_function *fn, unsigned int count)
{
	WRITE_ONCE(fn->xdev.vfs, count);
	xsc_clients_vfs_changed(fn);
}

/* The caller holds the devlink lock, so the function cannot be restarted. */
static int xsc_sriov_prepare(struct xsc_function *fn, int count)
{
	int err;

	if (!fn->card_started)
		return -ENODEV;
	if (count > fn->xdev.fw.max_vfs) {
		dev_err(xsc_dev(fn), "firmware is set up for at most %u VFs\n",
			fn->xdev.fw.max_vfs);
		return -ERANGE;
	}

	fn->vf_vectors = kzalloc_objs(*fn->vf_vectors, count);
	if (!fn->vf_vectors)
		return -ENOMEM;
	err = xsc_sriov_fw_enable(fn, count);
	if (err)
		kfree(fn->vf_vectors);
	else
		xsc_sriov_set_count(fn, count);
	return err;
}

void xsc_sriov_disable(struct xsc_function *fn)
{
	unsigned int count = fn->xdev.vfs;

	pci_disable_sriov(fn->xdev.pdev);
	if (!count)
		return;

	/* xsc_eth clears the VFs' settings while firmware still knows them. */
	devl_lock(priv_to_devlink(fn));
	xsc_sriov_set_count(fn, 0);
	xsc_sriov_fw_disable(fn, count);
	kfree(fn->vf_vectors);
	devl_unlock(priv_to_devlink(fn));
}

int xsc_sriov_configure(struct pci_dev *pdev, int count)
{
	struct xsc_function *fn = pci_get_drvdata(pdev);
	int err;

	if (!count) {
		if (pci_vfs_assigned(pdev))
			return -EBUSY;
		xsc_sriov_disable(fn);
		return 0;
	}

	devl_lock(priv_to_devlink(fn));
	err = xsc_sriov_prepare(fn, count);
	devl_unlock(priv_to_devlink(fn));
	if (err)
		return err;
	err = pci_enable_sriov(pdev, count);
	if (err)
		xsc_sriov_disable(fn);
	return err ?: count;
}

u32 xsc_sriov_get_total_msix(struct pci_dev *pdev)
{
	struct xsc_function *fn = pci_get_drvdata(pdev);

	return fn->xdev.fw.vf_vectors_total;
}

static int xsc_sriov_resize_vf(struct xsc_function *fn, u16 vf, u32 vectors)
{
	struct xsc_firmware *fw = &fn->xdev.fw;
	u32 total = vectors;
	int err;

	if (!fw->vf_vectors_total)
		return -EOPNOTSUPP;
	if (vectors < fw->vf_vectors_min || vectors > fw->vf_vectors_max) {
		dev_err(xsc_dev(fn), "a VF has %u to %u vectors\n",
			fw->vf_vectors_min, fw->vf_vectors_max);
		return -ERANGE;
	}
	for (u16 other = 0; other < fn->xdev.vfs; other++)
		total += other == vf ? 0 : xsc_sriov_vectors_of(fn, other);
	if (total > fw->vf_vectors_total)
		return -ENOSPC;

	err = xsc_sriov_set_vectors(fn, vf, vectors);
	if (!err)
		fn->vf_vectors[vf] = vectors;
	return err;
}

/* The core makes sure that the VF has no driver. 0 stands for the default. */
int xsc_sriov_set_msix_count(struct pci_dev *vf_pdev, int count)
{
	struct xsc_function *fn = pci_get_drvdata(pci_physfn(vf_pdev));
	int vf = pci_iov_vf_id(vf_pdev);
	int err = -ENODEV;

	devl_lock(priv_to_devlink(fn));
	count = count ?: fn->xdev.fw.vf_vectors_min;
	if (in_range(vf, 0, fn->xdev.vfs))
		err = xsc_sriov_resize_vf(fn, vf, count);
	devl_unlock(priv_to_devlink(fn));
	return err;
}

/* VFs stay on the bus while the PF restarts, but firmware may forget them. */
int xsc_sriov_restore(struct xsc_function *fn)
{
	return fn->xdev.vfs ? xsc_sriov_fw_enable(fn, fn->xdev.vfs) : 0;
}
