// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The PCI driver. */
#include <linux/idr.h>
#include <linux/module.h>
#include <net/devlink.h>

#include "function.h"
#include "stats.h"

#define PCI_VENDOR_ID_YUNSILICON	0x1f67

static DEFINE_IDA(xsc_ids);

static int xsc_map_function(struct xsc_function *fn)
{
	struct pci_dev *pdev = fn->xdev.pdev;
	int err;

	/* Two halves from different CPUs would interleave. */
	if (fn->xdev.format->wide_doorbells && !IS_ENABLED(CONFIG_64BIT))
		return dev_err_probe(&pdev->dev, -ENODEV, "this chip needs a 64-bit host\n");
	if (!(pci_resource_flags(pdev, 0) & IORESOURCE_MEM))
		return dev_err_probe(&pdev->dev, -ENODEV, "BAR 0 is not memory\n");

	fn->xdev.bar = pcim_iomap_region(pdev, 0, KBUILD_MODNAME);
	if (IS_ERR(fn->xdev.bar))
		return PTR_ERR(fn->xdev.bar);
	err = pci_enable_device_mem(pdev);
	if (err)
		return err;

	dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	dma_set_max_seg_size(&pdev->dev, SZ_2G);

	/* What a reset restores must not let the card reach rings that are gone. */
	pci_clear_master(pdev);
	err = pci_save_state(pdev);
	if (err)
		pci_disable_device(pdev);
	return err;
}

static void xsc_init_function(struct xsc_function *fn, struct pci_dev *pdev,
			      const struct xsc_chip *chip)
{
	fn->xdev.chip = chip;
	fn->xdev.pdev = pdev;
	fn->xdev.generation = chip->generation;
	fn->xdev.format = xsc_format_of(chip->generation);
	fn->xdev.gsi_sl = XSC_GSI_SL_AUTO;
	INIT_LIST_HEAD(&fn->board_node);
	xsc_numbers_init(fn);
	xsc_eqs_init(fn);
	xsc_events_init(fn);
	pci_set_drvdata(pdev, fn);
}

/* Returns whether the card has let go of its memory. If not, that is never freed. */
static bool xsc_retire(struct xsc_function *fn)
{
	guard(devl)(priv_to_devlink(fn));
	xsc_suspend(fn);
	if (!xsc_make_harmless(fn)) {
		dev_warn(xsc_dev(fn), "cannot be reset, so its memory stays allocated\n");
		return false;
	}
	xsc_release_held(fn);
	return true;
}

static void xsc_remove(struct pci_dev *pdev)
{
	struct xsc_function *fn = pci_get_drvdata(pdev);
	bool harmless;

	xsc_disable_vfs(fn);
	harmless = xsc_retire(fn);
	xsc_debugfs_remove(&fn->xdev);
	xsc_qp1_health_exit(fn);
	xsc_health_exit(fn);
	xsc_devlink_unregister(fn);
	xsc_stats_destroy(&fn->xdev);
	xsc_mailbox_destroy(fn->mailbox, !harmless);
	pci_disable_device(pdev);
	ida_free(&xsc_ids, fn->id);
	devlink_free(priv_to_devlink(fn));
}

static int xsc_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct xsc_function *fn = xsc_devlink_alloc(&pdev->dev);
	int err;

	if (!fn)
		return -ENOMEM;
	xsc_init_function(fn, pdev, &xsc_chips[id->driver_data]);

	fn->id = ida_alloc(&xsc_ids, GFP_KERNEL);
	if (fn->id < 0) {
		err = fn->id;
		goto free_function;
	}
	err = xsc_map_function(fn);
	if (err)
		goto free_id;
	err = xsc_create_mailbox(fn);
	if (err)
		goto disable_device;
	err = xsc_stats_create(&fn->xdev);
	if (err)
		goto destroy_mailbox;
	err = xsc_health_init(fn);
	if (err)
		goto destroy_stats;
	err = xsc_qp1_health_init(fn);
	if (err)
		goto exit_health;

	devl_lock(priv_to_devlink(fn));
	err = xsc_devlink_register(fn);
	if (err) {
		devl_unlock(priv_to_devlink(fn));
		goto exit_qp1_health;
	}
	err = xsc_start(fn);
	fn->suspended = err;
	devl_unlock(priv_to_devlink(fn));
	if (err) {
		xsc_remove(pdev);
		return dev_err_probe(&pdev->dev, err, "cannot start the firmware\n");
	}

	xsc_debugfs_add(&fn->xdev);
	if (!fn->xdev.chip->is_vf)
		pcie_print_link_status(pdev);
	return 0;

exit_qp1_health:
	xsc_qp1_health_exit(fn);
exit_health:
	xsc_health_exit(fn);
destroy_stats:
	xsc_stats_destroy(&fn->xdev);
destroy_mailbox:
	xsc_mailbox_destroy(fn->mailbox, false);
disable_device:
	pci_disable_device(pdev);
free_id:
	ida_free(&xsc_ids, fn->id);
free_function:
	devlink_free(priv_to_devlink(fn));
	return err;
}

/* Also serves for shutdown, after which the next kernel must find the card quiet. */
static void xsc_reset_prepare(struct pci_dev *pdev)
{
	struct xsc_function *fn = pci_get_drvdata(pdev);

	guard(devl)(priv_to_devlink(fn));
	xsc_suspend(fn);
}

static void xsc_reset_done(struct pci_dev *pdev)
{
	struct xsc_function *fn = pci_get_drvdata(pdev);

	guard(devl)(priv_to_devlink(fn));
	xsc_resume(fn);
}

/* Even an error that is not fatal may have cost a doorbell or a completion. */
static pci_ers_result_t xsc_error_detected(struct pci_dev *pdev, pci_channel_state_t state)
{
	struct xsc_function *fn = pci_get_drvdata(pdev);

	xsc_fail(&fn->xdev, "PCI error");
	xsc_reset_prepare(pdev);
	return state == pci_channel_io_perm_failure ? PCI_ERS_RESULT_DISCONNECT :
						      PCI_ERS_RESULT_NEED_RESET;
}

static pci_ers_result_t xsc_slot_reset(struct pci_dev *pdev)
{
	pci_restore_state(pdev);
	return PCI_ERS_RESULT_RECOVERED;
}

static const struct pci_error_handlers xsc_error_handlers = {
	.error_detected = xsc_error_detected,
	.slot_reset = xsc_slot_reset,
	.resume = xsc_reset_done,
	.reset_prepare = xsc_reset_prepare,
	.reset_done = xsc_reset_done,
};

#define XSC_DEVICE(id, chip)	{ PCI_VDEVICE(YUNSILICON, id), .driver_data = XSC_CHIP_##chip }

static const struct pci_device_id xsc_pci_ids[] = {
	XSC_DEVICE(0x1011, ANDES),		/* metaConnect */
	XSC_DEVICE(0x1012, ANDES_VF),
	XSC_DEVICE(0x1021, DIAMOND),
	XSC_DEVICE(0x1023, DIAMOND_NEXT),
	XSC_DEVICE(0x1051, ANDES),		/* metaFusion */
	XSC_DEVICE(0x1052, ANDES_VF),
	XSC_DEVICE(0x1053, ANDES),
	XSC_DEVICE(0x1111, ANDES),		/* metaScale */
	XSC_DEVICE(0x1112, ANDES_VF),
	XSC_DEVICE(0x1151, ANDES),		/* metaVisor */
	XSC_DEVICE(0x1152, ANDES_VF),
	XSC_DEVICE(0x1153, ANDES),
	{}
};
MODULE_DEVICE_TABLE(pci, xsc_pci_ids);

static struct pci_driver xsc_pci_driver = {
	.name = KBUILD_MODNAME,
	.id_table = xsc_pci_ids,
	.probe = xsc_probe,
	.remove = xsc_remove,
	.shutdown = xsc_reset_prepare,
	.sriov_configure = xsc_sriov_configure,
	.err_handler = &xsc_error_handlers,
};

static int __init xsc_init(void)
{
	int err;

	xsc_debugfs_init();
	err = pci_register_driver(&xsc_pci_driver);
	if (err)
		xsc_debugfs_exit();
	return err;
}
module_init(xsc_init);

static void __exit xsc_exit(void)
{
	pci_unregister_driver(&xsc_pci_driver);
	xsc_debugfs_exit();
}
module_exit(xsc_exit);

MODULE_DESCRIPTION("Yunsilicon XSC PCI function driver");
MODULE_LICENSE("Dual BSD/GPL");
