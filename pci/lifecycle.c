// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Starts and stops a function, in the same way for a probe, a reload and any
 * recovery. state.c decides when. The devlink lock is held throughout.
 */
#include <net/devlink.h>

#include "function.h"
#include "stats.h"

#define XSC_MIN_PAUSE		HZ

/* How long firmware has to show that it is alive, once the function fails */
#define XSC_LAST_CHANCE		(2 * HZ)

/* Each keeps a slot of the mailbox until the next PCIe reset. */
#define XSC_MAX_UNANSWERED	8

static struct xsc_function *xsc_function_of_life(struct xsc_life *life)
{
	return container_of(life, struct xsc_function, life);
}

/* Says which step of a start failed, but not again at each retry. */
int xsc_check_step(struct xsc_function *fn, const char *what, int err)
{
	if (err && !fn->life.pause)
		dev_err(xsc_dev(fn), "cannot %s (%pe)\n", what, ERR_PTR(err));
	return err;
}

bool xsc_has_failed(struct xsc_device *xdev)
{
	return READ_ONCE(xsc_function_of(xdev)->life.failure);
}
EXPORT_SYMBOL_GPL(xsc_has_failed);

/* For any context. From here on commands fail, but DMA has yet to stop. */
void xsc_note_failure(struct xsc_function *fn, const char *reason)
{
	if (!xsc_life_fail(&fn->life, reason))
		return;
	dev_err(xsc_dev(fn), "failed: %s\n", reason);
	xsc_clients_fail(fn);
}

/* Unlike xsc_exec(), this works for a failed function. */
static int xsc_last_command(struct xsc_function *fn, u16 opcode, u32 value,
			    unsigned long timeout)
{
	struct xsc_short_request request = {
		XSC_REQUEST(opcode, 0), cpu_to_be32(value)
	};
	struct xsc_short_reply reply;
	struct xsc_command cmd = {
		.request = &request,
		.request_len = sizeof(request),
		.reply = &reply,
		.reply_len = sizeof(reply),
		.urgent = true,
	};
	int err;

	err = xsc_mailbox_submit(fn->mailbox, &cmd);
	if (err)
		return err;
	if (!xsc_mailbox_wait_timeout(&cmd, timeout))
		xsc_mailbox_close(fn->mailbox);
	return xsc_mailbox_wait(&cmd);
}

/* Unlike a PCIe reset, firmware's spares the VFs. */
static bool xsc_try_firmware_reset(struct xsc_function *fn)
{
	u32 id = FIELD_PREP(XSC_SHORT_VALUE, fn->xdev.fw.function_id);
	int err;

	/* If this gets no reply, the mailbox is closed and the rest fails. */
	err = xsc_last_command(fn, XSC_OP_DUMMY, 0, XSC_LAST_CHANCE);
	/* Before the first capabilities there is no id, and no queue. */
	if (!fn->xdev.fw.max_request)
		return err != -ENODEV && !fn->needs_pci_reset;
	for (int tries = 0; tries < 2; tries++)
		if (!xsc_last_command(fn, XSC_OP_FUNCTION_RESET, id,
				      XSC_COMMAND_TIMEOUT))
			return true;
	return false;
}

/*
 * Queues that a failure has left running are destroyed first, while there is
 * still DMA to send the command with. They would otherwise come back to life
 * with the next start, and write to buffers that had been given back.
 */
static void xsc_stop_dma(struct xsc_function *fn)
{
	struct pci_dev *pdev = fn->xdev.pdev;

	lockdep_assert_held(&fn->dma_lock);
	if (!fn->dma_enabled)
		return;
	if (xsc_has_failed(&fn->xdev) || atomic_read(&fn->abandoned))
		fn->needs_pci_reset = !xsc_try_firmware_reset(fn);
	xsc_mailbox_close(fn->mailbox);
	fn->dma_enabled = false;
	pci_clear_master(pdev);
	if (pci_device_is_present(pdev))
		pci_wait_for_pending_transaction(pdev);
}

static void xsc_quiesce(struct xsc_life *life)
{
	struct xsc_function *fn = xsc_function_of_life(life);

	mutex_lock(&fn->dma_lock);
	if (xsc_has_failed(&fn->xdev))
		xsc_stop_dma(fn);
	mutex_unlock(&fn->dma_lock);
}

void xsc_fail(struct xsc_device *xdev, const char *reason)
{
	struct xsc_function *fn = xsc_function_of(xdev);

	xsc_note_failure(fn, reason);
	xsc_quiesce(&fn->life);
}
EXPORT_SYMBOL_GPL(xsc_fail);

/* For a failure after which there is no use in asking firmware anything. */
void xsc_lose_mailbox(struct xsc_function *fn, const char *reason)
{
	xsc_note_failure(fn, reason);
	xsc_mailbox_close(fn->mailbox);
	xsc_quiesce(&fn->life);
}

/* The locks' usual order has them before devlink's, so they are only tried. */
static int xsc_reset_by_other_means(struct pci_dev *pdev)
{
	struct pci_dev *bridge = pci_upstream_bridge(pdev);
	int err = -EAGAIN;

	if (bridge && !pci_dev_trylock(bridge))
		return err;
	if (pci_dev_trylock(pdev)) {
		err = __pci_reset_function_locked(pdev);
		pci_dev_unlock(pdev);
	}
	if (bridge)
		pci_dev_unlock(bridge);
	return err;
}

void xsc_note_pci_reset(struct xsc_function *fn)
{
	fn->needs_pci_reset = false;
	xsc_mailbox_forget(fn->mailbox);
}

static bool xsc_reset_pci(struct xsc_function *fn)
{
	struct pci_dev *pdev = fn->xdev.pdev;

	if (pcie_reset_flr(pdev, PCI_RESET_DO_RESET) &&
	    xsc_reset_by_other_means(pdev))
		return false;
	pci_restore_state(pdev);
	xsc_note_pci_reset(fn);
	return true;
}

/* Firmware has destroyed all of the function's objects. */
void xsc_card_is_clean(struct xsc_function *fn)
{
	fn->needs_pci_reset = false;
	atomic_set(&fn->abandoned, 0);
	xsc_forget_numbers(fn);
	xsc_end_quarantine(fn);
}

static void xsc_disconnect(struct xsc_function *fn)
{
	mutex_lock(&fn->dma_lock);
	xsc_stop_dma(fn);
	mutex_unlock(&fn->dma_lock);
	xsc_leave_board(fn);
}

static int xsc_connect(struct xsc_function *fn)
{
	int err;

	if (!pci_device_is_present(fn->xdev.pdev))
		return xsc_check_step(fn, "reach the card", -ENODEV);
	if (fn->needs_pci_reset ||
	    xsc_mailbox_unanswered(fn->mailbox) > XSC_MAX_UNANSWERED) {
		xsc_reset_pci(fn);
		/* Without a reset, the slots are still needed. */
		if (xsc_mailbox_unanswered(fn->mailbox) > XSC_MAX_UNANSWERED)
			xsc_mailbox_forget(fn->mailbox);
	}

	mutex_lock(&fn->dma_lock);
	xsc_mailbox_attach(fn->mailbox);
	pci_set_master(fn->xdev.pdev);
	fn->dma_enabled = true;
	err = xsc_mailbox_open(fn->mailbox);
	/* A VF loses its configuration when its PF is reset. */
	if (err)
		fn->needs_pci_reset = true;
	mutex_unlock(&fn->dma_lock);

	err = xsc_check_step(fn, "open the mailbox", err) ?: xsc_boot(fn);
	if (err)
		xsc_disconnect(fn);
	return err;
}

static int xsc_start_card(struct xsc_function *fn)
{
	int err = xsc_connect(fn);

	if (err)
		return err;
	err = xsc_check_step(fn, "set up interrupts", xsc_interrupts_start(fn));
	if (err) {
		xsc_disconnect(fn);
		return err;
	}
	xsc_read_mac(&fn->xdev);
	xsc_monitor_start(fn);
	xsc_stats_start(&fn->xdev);
	fn->card_started = true;
	return 0;
}

static void xsc_stop_card(struct xsc_function *fn)
{
	if (!fn->card_started)
		return;
	fn->card_started = false;
	xsc_stats_stop(&fn->xdev);
	xsc_monitor_stop(fn);
	xsc_interrupts_stop(fn);
	xsc_disconnect(fn);
}

/* What firmware forgets in a reset, and the auxiliary drivers do not own */
static int xsc_restore_card(struct xsc_function *fn)
{
	return xsc_check_step(fn, "enable the VFs again", xsc_restore_vfs(fn)) ?:
	       xsc_check_step(fn, "restore congestion control",
			      xsc_restore_congestion(fn));
}

static int xsc_start(struct xsc_life *life)
{
	struct xsc_function *fn = xsc_function_of_life(life);
	int err;

	if (!fn->card_started) {
		err = xsc_start_card(fn) ?: xsc_resources_renew(fn) ?:
		      xsc_restore_card(fn);
		if (err) {
			xsc_stop_card(fn);
			return err;
		}
	}
	return xsc_clients_start(fn);
}

static void xsc_stop(struct xsc_life *life)
{
	struct xsc_function *fn = xsc_function_of_life(life);

	xsc_quiesce(life);
	xsc_clients_stop(fn);
	xsc_stop_card(fn);
}

/*
 * Makes sure, if that can be done, that a suspended function never again
 * writes to the memory that it was given.
 */
bool xsc_retire(struct xsc_function *fn)
{
	if (pci_device_is_present(fn->xdev.pdev) &&
	    (fn->needs_pci_reset || xsc_mailbox_unanswered(fn->mailbox)) &&
	    !xsc_reset_pci(fn))
		return false;
	xsc_card_is_clean(fn);
	return true;
}

static void xsc_lock_life(struct xsc_life *life)
{
	devl_lock(priv_to_devlink(xsc_function_of_life(life)));
}

static void xsc_unlock_life(struct xsc_life *life)
{
	devl_unlock(priv_to_devlink(xsc_function_of_life(life)));
}

static int xsc_report(struct xsc_life *life, const char *reason)
{
	return devlink_health_report(xsc_function_of_life(life)->health.fw,
				     reason, NULL);
}

static void xsc_mark_healthy(struct xsc_life *life, bool recovered)
{
	struct xsc_function *fn = xsc_function_of_life(life);

	if (recovered) {
		dev_info(xsc_dev(fn), "recovered\n");
		devlink_health_reporter_recovery_done(fn->health.fw);
	}
	xsc_set_health(fn->health.fw, true);
}

static const struct xsc_life_ops xsc_function_life = {
	.lock = xsc_lock_life,
	.unlock = xsc_unlock_life,
	.start = xsc_start,
	.stop = xsc_stop,
	.quiesce = xsc_quiesce,
	.report = xsc_report,
	.mark_healthy = xsc_mark_healthy,
};

void xsc_lifecycle_init(struct xsc_function *fn)
{
	mutex_init(&fn->dma_lock);
	spin_lock_init(&fn->quarantine_lock);
	INIT_LIST_HEAD(&fn->quarantine);
	INIT_LIST_HEAD(&fn->board_node);
	xsc_life_init(&fn->life, &xsc_function_life, XSC_MIN_PAUSE);
}
