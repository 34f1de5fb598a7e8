// SPDX-License-Identifier: GPL-2.0-or-later
/* The emulated XSC card as a QEMU PCIe device. All of it runs under the big lock. */

#include "qemu/osdep.h"
#include "hw/pci/msix.h"
#include "hw/pci/pci_device.h"
#include "hw/pci/pcie.h"
#include "hw/qdev-properties.h"
#include "migration/vmstate.h"
#include "net/net.h"
#include "qapi/error.h"
#include "qapi/visitor.h"
#include "qemu/main-loop.h"
#include "qemu/module.h"
#include "qemu/timer.h"

#include "xsc_model.h"

#define TYPE_XSC_FUNCTION	"xsc-function"
#define TYPE_XSC_PF		"xsc"
#define TYPE_XSC_VF		"xsc-vf"

#define REGISTER_BAR		0
#define MSIX_BAR		2
#define MSIX_BAR_SIZE		0x4000
#define MSIX_PENDING_OFFSET	0x2000
/* Prefetchable, or two of 256 MiB and the VFs' would have to fit below 4 GiB. */
#define BAR_TYPE		(PCI_BASE_ADDRESS_MEM_TYPE_64 | PCI_BASE_ADDRESS_MEM_PREFETCH)

#define PM_VERSION		3
#define PM_CAP			0x60
#define MSIX_CAP		0x70
#define PCIE_CAP		0xa0
#define AER_CAP			0x100
#define ARI_CAP			0x150
#define SRIOV_CAP		0x160

/* The VFs of two PFs interleave. */
#define VF_OFFSET		0x80
#define VF_STRIDE		2

struct xsc_function {
	PCIDevice pci;
	struct xsc_model *model;
	MemoryRegion registers;
	MemoryRegion msix;

	/* PF only */
	PCIDevice *first_port;
	NICConf conf;
	NICState *nic;
	QEMUBH *work;
	QEMUTimer *timer;
};

static struct xsc_function *to_xsc(void *object)
{
	return OBJECT_CHECK(struct xsc_function, object, TYPE_XSC_FUNCTION);
}

static bool xsc_in_d3hot(const PCIDevice *pci)
{
	return pci->pm_cap && pci->config[PM_CAP + PCI_PM_CTRL] & PCI_PM_CTRL_STATE_MASK;
}

static enum xsc_model_dma xsc_dma(struct xsc_function *xsc, uint64_t addr, void *buf, size_t len,
				  DMADirection dir)
{
	/* RAM only, so that a stray address cannot reach a device's registers. */
	MemTxAttrs attrs = { .memory = true, .requester_id = pci_requester_id(&xsc->pci) };

	if (!xsc->pci.bus_master_enable_region.enabled || xsc_in_d3hot(&xsc->pci))
		return XSC_MODEL_DMA_DISABLED;
	if (pci_dma_rw(&xsc->pci, addr, buf, len, dir, attrs) != MEMTX_OK)
		return XSC_MODEL_DMA_FAULT;
	return XSC_MODEL_DMA_DONE;
}

static enum xsc_model_dma xsc_dma_read(void *ctx, uint64_t addr, void *buf, size_t len)
{
	return xsc_dma(ctx, addr, buf, len, DMA_DIRECTION_TO_DEVICE);
}

static enum xsc_model_dma xsc_dma_write(void *ctx, uint64_t addr, const void *buf, size_t len)
{
	return xsc_dma(ctx, addr, (void *)buf, len, DMA_DIRECTION_FROM_DEVICE);
}

static void xsc_interrupt(void *ctx, unsigned int msix_entry)
{
	struct xsc_function *xsc = ctx;

	if (msix_enabled(&xsc->pci))
		msix_notify(&xsc->pci, msix_entry);
}

static void xsc_pcie_error(void *ctx, enum xsc_model_aer severity)
{
	static const uint32_t status[] = {
		[XSC_MODEL_AER_CORRECTABLE] = PCI_ERR_COR_BAD_TLP,
		[XSC_MODEL_AER_NONFATAL] = PCI_ERR_UNC_COMP_ABORT,
		[XSC_MODEL_AER_FATAL] = PCI_ERR_UNC_MALF_TLP,
	};
	struct xsc_function *xsc = ctx;
	PCIEAERErr err = {
		.status = status[severity],
		.source_id = pci_requester_id(&xsc->pci),
		.flags = severity == XSC_MODEL_AER_CORRECTABLE ? PCIE_AER_ERR_IS_CORRECTABLE : 0,
	};

	pcie_aer_inject_error(&xsc->pci, &err);
}

static void xsc_log(void *ctx, const char *line)
{
	fprintf(stderr, "xsc-model: %s\n", line);
}

static void xsc_transmit(void *ctx, const uint8_t *frame, size_t len)
{
	struct xsc_function *xsc = ctx;

	qemu_send_packet(qemu_get_queue(xsc->nic), frame, len);
}

static uint64_t xsc_now(void *ctx)
{
	return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

static void xsc_run_soon(void *ctx)
{
	struct xsc_function *xsc = ctx;

	qemu_bh_schedule(xsc->work);
}

static void xsc_run_at(void *ctx, uint64_t when)
{
	struct xsc_function *xsc = ctx;

	timer_mod_ns(xsc->timer, when);
}

static const struct xsc_model_host xsc_host = {
	.dma_read = xsc_dma_read,
	.dma_write = xsc_dma_write,
	.interrupt = xsc_interrupt,
	.pcie_error = xsc_pcie_error,
	.log = xsc_log,
	.transmit = xsc_transmit,
	.now = xsc_now,
	.run_soon = xsc_run_soon,
	.run_at = xsc_run_at,
};

static void xsc_run(void *model)
{
	xsc_model_run(model);
}

static ssize_t xsc_receive(NetClientState *nc, const uint8_t *frame, size_t len)
{
	xsc_model_receive(qemu_get_nic_opaque(nc), frame, len);
	return len;
}

static NetClientInfo xsc_net_info = {
	.type = NET_CLIENT_DRIVER_NIC,
	.size = sizeof(NICState),
	.receive = xsc_receive,
};

static uint64_t xsc_register_read(void *model, hwaddr offset, unsigned int size)
{
	return xsc_model_read(model, offset, size);
}

static void xsc_register_write(void *model, hwaddr offset, uint64_t value, unsigned int size)
{
	xsc_model_write(model, offset, value, size);
}

/* Every width gets through, so that the model can complain about the wrong ones. */
static const MemoryRegionOps xsc_register_ops = {
	.read = xsc_register_read,
	.write = xsc_register_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
	.impl = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
};

static uint32_t xsc_config_read(PCIDevice *pci, uint32_t addr, int len)
{
	struct xsc_model_pci info = xsc_model_pci(to_xsc(pci)->model);

	if (!info.present)
		return UINT32_MAX >> (32 - 8 * len);

	pcie_cap_fill_link_ep_usp(pci, info.max_link.lanes, info.max_link.generation);
	pci_set_word(pci->config + PCIE_CAP + PCI_EXP_LNKSTA,
		     QEMU_PCI_EXP_LNKSTA_NLW(info.link.lanes) |
		     QEMU_PCI_EXP_LNKSTA_CLS(info.link.generation));
	pci_set_word_by_mask(pci->config + MSIX_CAP + PCI_MSIX_FLAGS, PCI_MSIX_FLAGS_QSIZE,
			     info.vectors - 1);
	return pci_default_read_config(pci, addr, len);
}

static void xsc_config_write(PCIDevice *pci, uint32_t addr, uint32_t value, int len)
{
	bool was_in_d3hot = xsc_in_d3hot(pci);

	pci_default_write_config(pci, addr, value, len);
	if (was_in_d3hot && !xsc_in_d3hot(pci) && xsc_model_pci(to_xsc(pci)->model).d3hot_resets)
		pci_device_reset(pci);
	pcie_aer_write_config(pci, addr, value, len);
	pcie_cap_flr_write_config(pci, addr, value, len);
}

static bool xsc_pm_realize(PCIDevice *pci, bool resets, Error **errp)
{
	if (pci_pm_init(pci, PM_CAP, errp) < 0)
		return false;
	pci_set_word(pci->config + PM_CAP + PCI_PM_PMC, PM_VERSION);
	pci_set_word(pci->config + PM_CAP + PCI_PM_CTRL, resets ? 0 : PCI_PM_CTRL_NO_SOFT_RESET);
	pci_set_word(pci->wmask + PM_CAP + PCI_PM_CTRL, PCI_PM_CTRL_STATE_MASK);
	return true;
}

static bool xsc_function_realize(struct xsc_function *xsc, Error **errp)
{
	struct xsc_model_pci info = xsc_model_pci(xsc->model);
	PCIDevice *pci = &xsc->pci;

	pci_config_set_vendor_id(pci->config, info.vendor_id);
	pci_config_set_device_id(pci->config, info.device_id);
	pci_set_word(pci->config + PCI_SUBSYSTEM_VENDOR_ID, info.vendor_id);
	pci_set_word(pci->config + PCI_SUBSYSTEM_ID, info.subsystem_id);

	memory_region_init_io(&xsc->registers, OBJECT(xsc), &xsc_register_ops, xsc->model,
			      "xsc-registers", info.bar_size);
	pci_register_bar(pci, REGISTER_BAR, BAR_TYPE, &xsc->registers);
	memory_region_init(&xsc->msix, OBJECT(xsc), "xsc-msix", MSIX_BAR_SIZE);
	pci_register_bar(pci, MSIX_BAR, BAR_TYPE, &xsc->msix);

	if (msix_init(pci, info.max_vectors, &xsc->msix, MSIX_BAR, 0, &xsc->msix, MSIX_BAR,
		      MSIX_PENDING_OFFSET, MSIX_CAP, errp))
		return false;
	for (unsigned int entry = 0; entry < info.max_vectors; entry++)
		msix_vector_use(pci, entry);

	if (info.d3hot && !xsc_pm_realize(pci, info.d3hot_resets, errp))
		return false;
	if (pcie_endpoint_cap_init(pci, PCIE_CAP) < 0) {
		error_setg(errp, "xsc needs a PCI Express bus");
		return false;
	}
	pcie_cap_deverr_init(pci);
	if (info.flr)
		pcie_cap_flr_init(pci);
	if (pcie_aer_init(pci, PCI_ERR_VER, AER_CAP, PCI_ERR_SIZEOF, errp) < 0)
		return false;
	pcie_ari_init(pci, ARI_CAP);
	return true;
}

static void xsc_function_exit(PCIDevice *pci)
{
	struct xsc_function *xsc = to_xsc(pci);

	xsc_model_power_off(xsc->model);
	pcie_aer_exit(pci);
	pcie_cap_exit(pci);
	msix_unuse_all_vectors(pci);
	msix_uninit(pci, &xsc->msix, &xsc->msix);
}

static void xsc_vf_realize(PCIDevice *pci, Error **errp)
{
	struct xsc_function *xsc = to_xsc(pci);
	struct xsc_function *pf = to_xsc(pcie_sriov_get_pf(pci));
	unsigned int index = pcie_sriov_vf_number(pci);
	char name[16];

	xsc_model_power_on_vf(xsc->model, pf->model, index);
	if (!xsc_function_realize(xsc, errp))
		return;
	snprintf(name, sizeof(name), "vf%u", index);
	object_property_add_const_link(OBJECT(pf), name, OBJECT(xsc));
}

static bool xsc_sriov_realize(struct xsc_function *xsc, Error **errp)
{
	struct xsc_model_pci info = xsc_model_pci(xsc->model);
	PCIDevice *pci = &xsc->pci;

	if (!info.total_vfs)
		return true;
	if (!pcie_sriov_pf_init(pci, SRIOV_CAP, TYPE_XSC_VF, info.vf_device_id, info.total_vfs,
				info.total_vfs, VF_OFFSET, VF_STRIDE, errp))
		return false;
	pci_set_byte(pci->config + SRIOV_CAP + PCI_SRIOV_FUNC_LINK, PCI_FUNC(pci->devfn));
	pcie_sriov_pf_init_vf_bar(pci, REGISTER_BAR, BAR_TYPE, info.vf_bar_size);
	pcie_sriov_pf_init_vf_bar(pci, MSIX_BAR, BAR_TYPE, MSIX_BAR_SIZE);
	return true;
}

static void xsc_pf_realize(PCIDevice *pci, Error **errp)
{
	struct xsc_function *xsc = to_xsc(pci);
	struct xsc_model *first = xsc->first_port ? to_xsc(xsc->first_port)->model : NULL;
	DeviceState *dev = DEVICE(pci);
	struct xsc_model_error err;

	qemu_macaddr_default_if_unset(&xsc->conf.macaddr);
	if (!xsc_model_power_on(xsc->model, xsc->conf.macaddr.a, first, &err)) {
		error_setg(errp, "%s", err.text);
		return;
	}
	if (!xsc_function_realize(xsc, errp) || !xsc_sriov_realize(xsc, errp)) {
		xsc_model_power_off(xsc->model);
		return;
	}
	/* With ARI, the guest finds a function only by following this chain. */
	if (first)
		pci_set_word(xsc->first_port->config + ARI_CAP + PCI_ARI_CAP,
			     PCI_FUNC(pci->devfn) << 8);

	xsc->work = qemu_bh_new_guarded(xsc_run, xsc->model, &dev->mem_reentrancy_guard);
	xsc->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, xsc_run, xsc->model);
	xsc->nic = qemu_new_nic(&xsc_net_info, &xsc->conf, TYPE_XSC_PF, dev->id,
				&dev->mem_reentrancy_guard, xsc->model);
	qemu_format_nic_info_str(qemu_get_queue(xsc->nic), xsc->conf.macaddr.a);
}

static void xsc_pf_exit(PCIDevice *pci)
{
	struct xsc_function *xsc = to_xsc(pci);

	pcie_sriov_pf_exit(pci);
	xsc_function_exit(pci);
	qemu_del_nic(xsc->nic);
	timer_free(xsc->timer);
	qemu_bh_delete(xsc->work);
}

static void xsc_reset(Object *obj, ResetType type)
{
	xsc_model_reset(to_xsc(obj)->model);
}

static void xsc_key_get(Object *obj, Visitor *v, const char *name, void *key, Error **errp)
{
	struct xsc_model_error err;
	char *value = xsc_model_get(to_xsc(obj)->model, key, &err);

	if (value)
		visit_type_str(v, name, &value, errp);
	else
		error_setg(errp, "%s", err.text);
	free(value);
}

static void xsc_key_set(Object *obj, Visitor *v, const char *name, void *key, Error **errp)
{
	struct xsc_model_error err;
	char *value;

	if (!visit_type_str(v, name, &value, errp))
		return;
	if (!xsc_model_set(to_xsc(obj)->model, key, value, &err))
		error_setg(errp, "%s", err.text);
	g_free(value);
}

static void xsc_instance_init(Object *obj)
{
	struct xsc_function *xsc = to_xsc(obj);

	xsc->model = xsc_model_new(&xsc_host, xsc);
}

static void xsc_instance_finalize(Object *obj)
{
	xsc_model_free(to_xsc(obj)->model);
}

static const VMStateDescription xsc_vmstate = {
	.name = TYPE_XSC_FUNCTION,
	.unmigratable = true,
};

static void xsc_function_class_init(ObjectClass *class, void *data)
{
	PCIDeviceClass *pci = PCI_DEVICE_CLASS(class);
	DeviceClass *dev = DEVICE_CLASS(class);
	const char *key;

	pci->class_id = PCI_CLASS_NETWORK_ETHERNET;
	pci->config_read = xsc_config_read;
	pci->config_write = xsc_config_write;
	dev->vmsd = &xsc_vmstate;
	RESETTABLE_CLASS(class)->phases.hold = xsc_reset;

	for (unsigned int i = 0; (key = xsc_model_key(i)); i++)
		object_class_property_add(class, key, "string", xsc_key_get, xsc_key_set, NULL,
					  (void *)key);
}

static const Property xsc_pf_properties[] = {
	DEFINE_NIC_PROPERTIES(struct xsc_function, conf),
	DEFINE_PROP_LINK("first_port", struct xsc_function, first_port, TYPE_XSC_PF, PCIDevice *),
};

static void xsc_pf_class_init(ObjectClass *class, void *data)
{
	DeviceClass *dev = DEVICE_CLASS(class);

	PCI_DEVICE_CLASS(class)->realize = xsc_pf_realize;
	PCI_DEVICE_CLASS(class)->exit = xsc_pf_exit;
	dev->desc = "Yunsilicon XSC RoCE card";
	set_bit(DEVICE_CATEGORY_NETWORK, dev->categories);
	device_class_set_props(dev, xsc_pf_properties);
}

static void xsc_vf_class_init(ObjectClass *class, void *data)
{
	PCI_DEVICE_CLASS(class)->realize = xsc_vf_realize;
	PCI_DEVICE_CLASS(class)->exit = xsc_function_exit;
	DEVICE_CLASS(class)->user_creatable = false;
}

static const TypeInfo xsc_types[] = {
	{
		.name = TYPE_XSC_FUNCTION,
		.parent = TYPE_PCI_DEVICE,
		.abstract = true,
		.instance_size = sizeof(struct xsc_function),
		.instance_init = xsc_instance_init,
		.instance_finalize = xsc_instance_finalize,
		.class_init = xsc_function_class_init,
		.interfaces = (InterfaceInfo[]) { { INTERFACE_PCIE_DEVICE }, { } },
	}, {
		.name = TYPE_XSC_PF,
		.parent = TYPE_XSC_FUNCTION,
		.class_init = xsc_pf_class_init,
	}, {
		.name = TYPE_XSC_VF,
		.parent = TYPE_XSC_FUNCTION,
		.class_init = xsc_vf_class_init,
	},
};

DEFINE_TYPES(xsc_types)
