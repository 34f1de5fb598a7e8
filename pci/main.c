// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The PCI driver. */
#include <linux/crash_dump.h>
#include <linux/idr.h>
#include <linux/module.h>
#include <net/devlink.h>

#include "function.h"

static DEFINE_IDA(xsc_ids);

/* A bus reset that finds no driver bound leaves the configuration blank. */
static void xsc_pci_restore_bars(struct pci_dev *pdev)
{
	u32 low, high;

	pci_read_config_dword(pdev, PCI_BASE_ADDRESS_0, &low);
	pci_read_config_dword(pdev, PCI_BASE_ADDRESS_1, &high);
	if (!pdev->is_virtfn && !(low & PCI_BASE_ADDRESS_MEM_MASK) && !high)
		pci_restore_state(pdev);
}

static int xsc_pci_map(struct xsc_function *fn)
{
	struct pci_dev *pdev = fn->xdev.pdev;
	int err;

	/* A 64-bit doorbell needs one write: halves from two CPUs would mix. */
	if (fn->xdev.format->wide_doorbells && !IS_ENABLED(CONFIG_64BIT))
		return dev_err_probe(&pdev->dev, -ENODEV,
				     "this chip needs a 64-bit host\n");
	if (!(pci_resource_flags(pdev, 0) & IORESOURCE_MEM))
		return dev_err_probe(&pdev->dev, -ENODEV,
				     "BAR 0 is not memory\n");

	fn->xdev.bar = pcim_iomap_region(pdev, 0, KBUILD_MODNAME);
	if (IS_ERR(fn->xdev.bar))
		return xsc_pci_check_step(fn, "map BAR 0",
					  PTR_ERR(fn->xdev.bar));
	xsc_pci_restore_bars(pdev);
	err = pci_enable_device_mem(pdev);
	if (err)
		return xsc_pci_check_step(fn, "enable the device", err);

	dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	dma_set_max_seg_size(&pdev->dev, SZ_2G);

	/*
	 * Saved with bus mastering off, so that restoring the state after a
	 * reset does not let the card reach rings that are gone.
	 */
	pci_clear_master(pdev);
	err = pci_save_state(pdev);
	if (err)
		pci_disable_device(pdev);
	return xsc_pci_check_step(fn, "save the PCI state", err);
}

static void xsc_pci_init_function(struct xsc_function *fn, struct pci_dev *pdev,
				  const struct pci_device_id *id)
{
	const struct xsc_chip *chip = &xsc_chips[id->driver_data % XSC_CHIPS];

	fn->xdev.chip = chip;
	fn->xdev.port_role = id->driver_data / XSC_CHIPS;
	fn->xdev.pdev = pdev;
	fn->xdev.devlink = priv_to_devlink(fn);
	fn->xdev.generation = chip->generation;
	fn->xdev.format = xsc_format_of(chip->generation);
	fn->xdev.gsi_sl = XSC_GSI_SL_AUTO;
	/* The queues of a kernel that has crashed are still running. */
	fn->needs_pci_reset = is_kdump_kernel();
	xsc_lifecycle_init(fn);
	pci_set_drvdata(pdev, fn);
}

static void xsc_pci_suspend(struct pci_dev *pdev)
{
	struct xsc_function *fn = pci_get_drvdata(pdev);

	devl_lock(priv_to_devlink(fn));
	xsc_life_suspend(&fn->life);
	devl_unlock(priv_to_devlink(fn));
}

static void xsc_pci_resume(struct pci_dev *pdev)
{
	struct xsc_function *fn = pci_get_drvdata(pdev);

	devl_lock(priv_to_devlink(fn));
	xsc_life_resume(&fn->life);
	devl_unlock(priv_to_devlink(fn));
}

/* Returns whether the card has let go of its memory. */
static bool xsc_pci_tear_down(struct xsc_function *fn)
{
	bool quiet;

	devl_lock(priv_to_devlink(fn));
	xsc_life_suspend(&fn->life);
	quiet = xsc_pci_drain(fn);
	devl_unlock(priv_to_devlink(fn));
	if (!quiet)
		dev_warn(xsc_dev(fn),
			 "cannot be reset, so its memory stays allocated\n");
	return quiet;
}

/* The next kernel must find the card quiet. */
static void xsc_pci_shutdown(struct pci_dev *pdev)
{
	xsc_pci_tear_down(pci_get_drvdata(pdev));
}

static void xsc_pci_remove(struct pci_dev *pdev)
{
	struct xsc_function *fn = pci_get_drvdata(pdev);
	bool quiet;

	if (pdev->is_virtfn)
		device_link_remove(&pdev->dev, &pci_physfn(pdev)->dev);
	xsc_sriov_disable(fn);
	xsc_adevs_remove(fn);
	quiet = xsc_pci_tear_down(fn);
	xsc_life_exit(&fn->life);
	xsc_debugfs_remove(&fn->xdev);
	xsc_devlink_unregister(fn);
	xsc_stats_exit(&fn->xdev);
	xsc_mailbox_destroy(fn->mailbox, !quiet);
	pci_disable_device(pdev);
	ida_free(&xsc_ids, fn->id);
	devlink_free(priv_to_devlink(fn));
}

/* Makes a VF suspend before its PF, and resume after it. */
static int xsc_pci_link_to_pf(struct pci_dev *pdev)
{
	if (pdev->is_virtfn &&
	    !device_link_add(&pdev->dev, &pci_physfn(pdev)->dev,
			     DL_FLAG_STATELESS))
		return -ENOMEM;
	return 0;
}

static int xsc_pci_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct xsc_function *fn = xsc_devlink_alloc(&pdev->dev);
	int err;

	if (!fn) {
		pci_err(pdev, "cannot allocate the devlink instance\n");
		return -ENOMEM;
	}
	xsc_pci_init_function(fn, pdev, id);

	fn->id = ida_alloc(&xsc_ids, GFP_KERNEL);
	if (fn->id < 0) {
		err = xsc_pci_check_step(fn, "allocate an id", fn->id);
		goto free_function;
	}
	err = xsc_pci_map(fn);
	if (err)
		goto free_id;
	err = xsc_pci_create_mailbox(fn);
	if (err)
		goto disable_device;

	devl_lock(priv_to_devlink(fn));
	err = xsc_pci_check_step(fn, "register with devlink",
				 xsc_devlink_register(fn));
	if (err) {
		devl_unlock(priv_to_devlink(fn));
		goto destroy_mailbox;
	}
	err = xsc_life_resume(&fn->life);
	if (err)
		xsc_life_suspend(&fn->life);
	devl_unlock(priv_to_devlink(fn));
	if (!err)
		err = xsc_pci_check_step(fn, "add the auxiliary devices",
					 xsc_adevs_add(fn));
	if (!err)
		err = xsc_pci_check_step(fn, "link the VF to its PF",
					 xsc_pci_link_to_pf(pdev));
	if (err) {
		xsc_pci_remove(pdev);
		return err;
	}

	xsc_debugfs_add(&fn->xdev);
	if (!fn->xdev.chip->is_vf)
		pcie_print_link_status(pdev);
	return 0;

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

/* Even an error that is not fatal may have cost a doorbell or a completion. */
static pci_ers_result_t xsc_pci_error_detected(struct pci_dev *pdev,
					       pci_channel_state_t state)
{
	xsc_pci_fail_mailbox(pci_get_drvdata(pdev), "PCI error");
	xsc_pci_suspend(pdev);
	if (state != pci_channel_io_perm_failure)
		return PCI_ERS_RESULT_NEED_RESET;

	/*
	 * The core also declares a working card lost if one of its VFs has no
	 * driver, so the function keeps trying to start.
	 */
	xsc_pci_resume(pdev);
	return PCI_ERS_RESULT_DISCONNECT;
}

static pci_ers_result_t xsc_pci_slot_reset(struct pci_dev *pdev)
{
	struct xsc_function *fn = pci_get_drvdata(pdev);

	devl_lock(priv_to_devlink(fn));
	/* A reset through sysfs may have resumed it meanwhile. */
	xsc_life_suspend(&fn->life);
	pci_restore_state(pdev);
	xsc_pci_was_reset(fn);
	devl_unlock(priv_to_devlink(fn));
	return PCI_ERS_RESULT_RECOVERED;
}

static const struct pci_error_handlers xsc_error_handlers = {
	.error_detected = xsc_pci_error_detected,
	.slot_reset = xsc_pci_slot_reset,
	.resume = xsc_pci_resume,
	.reset_prepare = xsc_pci_suspend,
	.reset_done = xsc_pci_resume,
};

static int xsc_pci_pm_suspend(struct device *dev)
{
	xsc_pci_suspend(to_pci_dev(dev));
	return 0;
}

static int xsc_pci_pm_resume(struct device *dev)
{
	xsc_pci_resume(to_pci_dev(dev));
	return 0;
}

static DEFINE_SIMPLE_DEV_PM_OPS(xsc_pm_ops, xsc_pci_pm_suspend,
				xsc_pci_pm_resume);

#define XSC_PCI_DEVICE(id, chip, role)					\
	{ PCI_VDEVICE(YUNSILICON, id),					\
	  .driver_data = XSC_CHIP_##chip + XSC_CHIPS * XSC_ROLE_##role },

static const struct pci_device_id xsc_pci_ids[] = {
#include <linux/xsc/pci_ids.h>
	{}
};
MODULE_DEVICE_TABLE(pci, xsc_pci_ids);

static struct pci_driver xsc_pci_driver = {
	.name = KBUILD_MODNAME,
	.id_table = xsc_pci_ids,
	.probe = xsc_pci_probe,
	.remove = xsc_pci_remove,
	.shutdown = xsc_pci_shutdown,
	.driver.pm = pm_sleep_ptr(&xsc_pm_ops),
	.sriov_configure = xsc_sriov_configure,
	.sriov_get_vf_total_msix = xsc_sriov_get_total_msix,
	.sriov_set_msix_vec_count = xsc_sriov_set_msix_count,
	.err_handler = &xsc_error_handlers,
};

static int __init xsc_pci_init(void)
{
	int err;

	xsc_debugfs_init();
	err = pci_register_driver(&xsc_pci_driver);
	if (err)
		xsc_debugfs_exit();
	return err;
}
module_init(xsc_pci_init);

static void __exit xsc_pci_exit(void)
{
	pci_unregister_driver(&xsc_pci_driver);
	xsc_debugfs_exit();
}
module_exit(xsc_pci_exit);

MODULE_DESCRIPTION("Yunsilicon XSC PCI function driver");
MODULE_LICENSE("Dual BSD/GPL");
