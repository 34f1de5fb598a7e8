// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Marks a function as failed, stops its DMA, and resets it. */
#include "../function.h"

/* How long firmware has to show that it is alive, once the function fails */
#define XSC_PING_TIMEOUT	(2 * HZ)

/* Says which step of a start failed, but not again at each retry. */
int xsc_pci_check_step(struct xsc_function *fn, const char *what, int err)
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
void xsc_pci_mark_failed(struct xsc_function *fn, const char *reason)
{
	if (!xsc_life_fail(&fn->life, reason))
		return;
	dev_err(xsc_dev(fn), "failed: %s\n", reason);

	rcu_read_lock();
	for (int kind = 0; kind < XSC_CLIENTS; kind++) {
		struct xsc_client *client = rcu_dereference(fn->clients[kind]);

		if (client)
			client->ops->failed(client);
	}
	rcu_read_unlock();
}

/* Unlike xsc_exec(), this works for a failed function. */
static int xsc_pci_exec_failed(struct xsc_function *fn, u16 opcode, u32 value,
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

static bool xsc_pci_ask_for_reset(struct xsc_function *fn)
{
	u32 id = FIELD_PREP(XSC_SHORT_VALUE, fn->xdev.fw.function_id);

	return !xsc_pci_exec_failed(fn, XSC_OP_FUNCTION_RESET, id,
				    XSC_COMMAND_TIMEOUT);
}

/* Unlike a PCIe reset, firmware's reset leaves the VFs running. */
static bool xsc_pci_try_firmware_reset(struct xsc_function *fn)
{
	int err;

	/* If this gets no reply, the mailbox is closed and the rest fails. */
	err = xsc_pci_exec_failed(fn, XSC_OP_DUMMY, 0, XSC_PING_TIMEOUT);
	/*
	 * Until the capabilities have been read there is no function id to
	 * reset, and this driver has made no queue.
	 */
	if (!fn->xdev.fw.max_request)
		return err != -ENODEV && !fn->needs_pci_reset;
	if (xsc_pci_ask_for_reset(fn))
		return true;
	if (!xsc_pci_ask_for_reset(fn))
		return false;
	dev_notice(xsc_dev(fn), "firmware reset the function when asked again\n");
	return true;
}

/*
 * Queues that a failure has left running are destroyed first, while there is
 * still DMA to send the command with. They would otherwise come back to life
 * with the next start, and write to buffers that had been given back.
 */
void xsc_pci_stop_dma(struct xsc_function *fn)
{
	struct pci_dev *pdev = fn->xdev.pdev;

	lockdep_assert_held(&fn->dma_lock);
	if (!fn->dma_enabled)
		return;
	if (xsc_has_failed(&fn->xdev) || atomic_read(&fn->abandoned))
		fn->needs_pci_reset = !xsc_pci_try_firmware_reset(fn);
	xsc_mailbox_close(fn->mailbox);
	fn->dma_enabled = false;
	pci_clear_master(pdev);
	if (pci_device_is_present(pdev))
		pci_wait_for_pending_transaction(pdev);
}

/* Stops the DMA of a function if it has failed. */
void xsc_pci_quiesce(struct xsc_function *fn)
{
	mutex_lock(&fn->dma_lock);
	if (xsc_has_failed(&fn->xdev))
		xsc_pci_stop_dma(fn);
	mutex_unlock(&fn->dma_lock);
}

void xsc_fail(struct xsc_device *xdev, const char *reason)
{
	struct xsc_function *fn = xsc_function_of(xdev);

	xsc_pci_mark_failed(fn, reason);
	xsc_pci_quiesce(fn);
}
EXPORT_SYMBOL_GPL(xsc_fail);

/* For a failure after which there is no use in asking firmware anything. */
void xsc_pci_fail_mailbox(struct xsc_function *fn, const char *reason)
{
	xsc_pci_mark_failed(fn, reason);
	xsc_mailbox_close(fn->mailbox);
	xsc_pci_quiesce(fn);
}

/*
 * For a card without FLR. The device locks rank before the devlink lock, which
 * the caller holds, so they can only be tried.
 */
static int xsc_pci_reset_without_flr(struct pci_dev *pdev)
{
	struct pci_dev *bridge = pci_upstream_bridge(pdev);
	int err = -EAGAIN;

	/* The kernel would reset the slot, with the PF and every other VF. */
	if (pdev->is_virtfn)
		return -ENOTTY;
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

void xsc_pci_was_reset(struct xsc_function *fn)
{
	fn->needs_pci_reset = false;
	xsc_mailbox_forget(fn->mailbox);
}

bool xsc_pci_reset(struct xsc_function *fn)
{
	struct pci_dev *pdev = fn->xdev.pdev;
	int err;

	err = pcie_reset_flr(pdev, PCI_RESET_DO_RESET);
	if (err)
		err = xsc_pci_reset_without_flr(pdev);
	/* Also after a failure, as a reset of its PF clears a VF's state. */
	pci_restore_state(pdev);
	if (err)
		return false;
	xsc_pci_was_reset(fn);
	return true;
}
