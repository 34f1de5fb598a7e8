// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Starts and stops a function, in the same way for a probe, a reload and any
 * recovery. recovery/state.c decides when. The devlink lock is held throughout.
 */
#include <net/devlink.h>

#include "function.h"

#define XSC_MIN_PAUSE		HZ

/*
 * A command that timed out keeps its mailbox slot until a PCIe reset. With more
 * than this many, the next start does that reset.
 */
#define XSC_MAX_UNANSWERED	8

static struct xsc_function *xsc_function_of_life(struct xsc_life *life)
{
	return container_of(life, struct xsc_function, life);
}

static void xsc_pci_disconnect(struct xsc_function *fn)
{
	mutex_lock(&fn->dma_lock);
	xsc_pci_stop_dma(fn);
	mutex_unlock(&fn->dma_lock);
	xsc_boot_leave_board(fn);
}

static int xsc_pci_connect(struct xsc_function *fn)
{
	int err;

	if (!pci_device_is_present(fn->xdev.pdev))
		return xsc_pci_check_step(fn, "reach the card", -ENODEV);
	if (fn->needs_pci_reset ||
	    xsc_mailbox_unanswered(fn->mailbox) > XSC_MAX_UNANSWERED) {
		xsc_pci_reset(fn);
		/*
		 * If the reset failed, take the slots back all the same, or the
		 * mailbox would run out of them.
		 */
		if (xsc_mailbox_unanswered(fn->mailbox) > XSC_MAX_UNANSWERED)
			xsc_mailbox_forget(fn->mailbox);
	}

	mutex_lock(&fn->dma_lock);
	xsc_mailbox_attach(fn->mailbox);
	pci_set_master(fn->xdev.pdev);
	fn->dma_enabled = true;
	err = xsc_mailbox_open(fn->mailbox);
	/*
	 * A VF loses its configuration space when its PF is reset. Resetting it
	 * at the next try restores that.
	 */
	if (err)
		fn->needs_pci_reset = true;
	mutex_unlock(&fn->dma_lock);

	err = xsc_pci_check_step(fn, "open the mailbox", err) ?: xsc_boot(fn);
	if (err)
		xsc_pci_disconnect(fn);
	return err;
}

static int xsc_pci_start_card(struct xsc_function *fn)
{
	int err = xsc_pci_connect(fn);

	if (err)
		return err;
	err = xsc_pci_check_step(fn, "set up interrupts",
				 xsc_interrupts_start(fn));
	if (err) {
		xsc_pci_disconnect(fn);
		return err;
	}
	xsc_boot_read_mac(&fn->xdev);
	xsc_monitor_start(fn);
	xsc_stats_start(&fn->xdev);
	fn->card_started = true;
	return 0;
}

static void xsc_pci_stop_card(struct xsc_function *fn)
{
	if (!fn->card_started)
		return;
	fn->card_started = false;
	xsc_stats_stop(&fn->xdev);
	xsc_monitor_stop(fn);
	xsc_interrupts_stop(fn);
	xsc_pci_disconnect(fn);
}

/* Restores what a reset loses, apart from what xsc_eth and xsc_ib own. */
static int xsc_pci_restore_card(struct xsc_function *fn)
{
	return xsc_pci_check_step(fn, "register the resources",
				  xsc_resources_renew(fn)) ?:
	       xsc_pci_check_step(fn, "enable the VFs again",
				  xsc_sriov_restore(fn)) ?:
	       xsc_pci_check_step(fn, "restore congestion control",
				  xsc_cc_restore(fn));
}

static int xsc_pci_op_start(struct xsc_life *life)
{
	struct xsc_function *fn = xsc_function_of_life(life);
	int err;

	if (!fn->card_started) {
		err = xsc_pci_start_card(fn) ?: xsc_pci_restore_card(fn);
		if (err) {
			xsc_pci_stop_card(fn);
			return err;
		}
	}
	return xsc_clients_start(fn);
}

static void xsc_pci_op_stop(struct xsc_life *life)
{
	struct xsc_function *fn = xsc_function_of_life(life);

	xsc_pci_quiesce(fn);
	xsc_clients_stop(fn);
	xsc_pci_stop_card(fn);
}

/*
 * Makes sure, if that can be done, that a suspended function never again
 * writes to the memory that it was given.
 */
bool xsc_pci_drain(struct xsc_function *fn)
{
	if (pci_device_is_present(fn->xdev.pdev) &&
	    (fn->needs_pci_reset || xsc_mailbox_unanswered(fn->mailbox)) &&
	    !xsc_pci_reset(fn))
		return false;
	xsc_pci_forget_objects(fn);
	return true;
}

static void xsc_pci_op_quiesce(struct xsc_life *life)
{
	xsc_pci_quiesce(xsc_function_of_life(life));
}

static void xsc_pci_op_lock(struct xsc_life *life)
{
	devl_lock(priv_to_devlink(xsc_function_of_life(life)));
}

static void xsc_pci_op_unlock(struct xsc_life *life)
{
	devl_unlock(priv_to_devlink(xsc_function_of_life(life)));
}

static int xsc_pci_op_report(struct xsc_life *life, const char *reason)
{
	return devlink_health_report(xsc_function_of_life(life)->health.fw,
				     reason, NULL);
}

static void xsc_pci_op_mark_healthy(struct xsc_life *life, bool recovered)
{
	struct xsc_function *fn = xsc_function_of_life(life);

	if (recovered) {
		dev_info(xsc_dev(fn), "recovered\n");
		devlink_health_reporter_recovery_done(fn->health.fw);
	}
	xsc_health_set(fn->health.fw, true);
}

static const struct xsc_life_ops xsc_function_life = {
	.lock = xsc_pci_op_lock,
	.unlock = xsc_pci_op_unlock,
	.start = xsc_pci_op_start,
	.stop = xsc_pci_op_stop,
	.quiesce = xsc_pci_op_quiesce,
	.report = xsc_pci_op_report,
	.mark_healthy = xsc_pci_op_mark_healthy,
};

void xsc_lifecycle_init(struct xsc_function *fn)
{
	mutex_init(&fn->dma_lock);
	spin_lock_init(&fn->quarantine_lock);
	INIT_LIST_HEAD(&fn->quarantine);
	INIT_LIST_HEAD(&fn->board_node);
	for (int kind = 0; kind < XSC_OBJECT_KINDS; kind++)
		ida_init(&fn->numbers[kind]);
	xsc_monitor_init(fn);
	xsc_stats_init(&fn->xdev);
	xsc_life_init(&fn->life, &xsc_function_life, XSC_MIN_PAUSE);
}
