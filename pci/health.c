// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * What follows a failure. The alarm stops DMA and tells the other drivers. It
 * does not take the devlink lock, whose holder may be waiting for just that.
 * The recovery then reports to devlink, and restarts the function until it runs.
 */
#include <net/devlink.h>

#include "function.h"

#define XSC_MAX_RETRY_DELAY	(8 * HZ)

/* Keeps a card that fails as soon as it is started from being reset without a pause. */
#define XSC_MIN_UPTIME		HZ

bool xsc_has_failed(struct xsc_device *xdev)
{
	struct xsc_health *health = &xsc_function_of(xdev)->health;

	guard(spinlock_irqsave)(&health->lock);
	return health->failed;
}
EXPORT_SYMBOL_GPL(xsc_has_failed);

void xsc_note_failure(struct xsc_function *fn, const char *reason)
{
	struct xsc_health *health = &fn->health;

	guard(spinlock_irqsave)(&health->lock);
	if (health->failed)
		return;
	health->failed = true;
	health->reason = reason;
	/* Whoever is starting or stopping the function also deals with its failure. */
	health->wants_recovery = READ_ONCE(fn->running);
	queue_work(system_dfl_wq, &health->alarm);
}

void xsc_forget_failure(struct xsc_function *fn)
{
	flush_work(&fn->health.alarm);
	guard(spinlock_irqsave)(&fn->health.lock);
	fn->health.failed = false;
}

void xsc_start_dma(struct xsc_function *fn)
{
	guard(mutex)(&fn->health.dma_lock);
	pci_set_master(fn->xdev.pdev);
	fn->health.dma_running = true;
	fn->health.started = jiffies;
}

void xsc_stop_dma(struct xsc_function *fn)
{
	struct pci_dev *pdev = fn->xdev.pdev;

	guard(mutex)(&fn->health.dma_lock);
	if (!fn->health.dma_running)
		return;
	fn->health.dma_running = false;
	pci_clear_master(pdev);
	if (pci_device_is_present(pdev))
		pci_wait_for_pending_transaction(pdev);
}

void xsc_fail(struct xsc_device *xdev, const char *reason)
{
	struct xsc_function *fn = xsc_function_of(xdev);

	xsc_note_failure(fn, reason);
	xsc_mailbox_close(fn->mailbox);
	xsc_stop_dma(fn);
}
EXPORT_SYMBOL_GPL(xsc_fail);

/* Costs firmware nothing. A VF is not told when its PF is reset, and it with it. */
void xsc_check_health(struct xsc_function *fn)
{
	u16 command;

	xsc_mailbox_check(fn->mailbox);
	pci_read_config_word(fn->xdev.pdev, PCI_COMMAND, &command);
	if (!(command & PCI_COMMAND_MASTER))
		xsc_fail(&fn->xdev, "the function was reset from outside");
}

static void xsc_alarm(struct work_struct *work)
{
	struct xsc_function *fn = container_of(work, struct xsc_function, health.alarm);
	struct xsc_health *health = &fn->health;

	dev_err(xsc_dev(fn), "failed: %s\n", health->reason);
	xsc_stop_dma(fn);
	xsc_announce_failure(fn);
	if (!health->wants_recovery)
		return;

	atomic_set(&health->unreported, true);
	mod_delayed_work(system_dfl_long_wq, &health->recovery,
			 time_in_range(jiffies, health->started, health->started + XSC_MIN_UPTIME) ?
			 XSC_MIN_UPTIME : 0);
}

static void xsc_retry_later(struct xsc_health *health)
{
	health->retry_delay = clamp(2 * health->retry_delay, HZ, XSC_MAX_RETRY_DELAY);
	queue_delayed_work(system_dfl_long_wq, &health->recovery, health->retry_delay);
}

/* Returns 0 once the function runs. Otherwise, unless it is suspended, it will be tried again. */
static int xsc_restart(struct xsc_function *fn)
{
	int err;

	if (fn->suspended)
		return -EBUSY;
	if (fn->running && !xsc_has_failed(&fn->xdev))
		return 0;

	xsc_stop(fn);
	err = xsc_start(fn);
	if (err) {
		if (!fn->health.retry_delay)
			dev_err(xsc_dev(fn), "cannot restart (%pe), still trying\n", ERR_PTR(err));
		xsc_retry_later(&fn->health);
		return err;
	}
	fn->health.retry_delay = 0;
	dev_info(xsc_dev(fn), "restarted\n");
	return 0;
}

/* Stops the function until xsc_resume(). Both take the devlink lock as held. */
void xsc_suspend(struct xsc_function *fn)
{
	fn->suspended = true;
	xsc_stop(fn);
}

int xsc_resume(struct xsc_function *fn)
{
	struct xsc_health *health = &fn->health;
	int err;

	fn->suspended = false;
	err = xsc_restart(fn);
	if (err)
		return err;

	if (atomic_xchg(&health->recovery_owed, false))
		devlink_health_reporter_recovery_done(health->reporter);
	devlink_health_reporter_state_update(health->reporter,
					     DEVLINK_HEALTH_REPORTER_STATE_HEALTHY);
	return 0;
}

static void xsc_recovery(struct work_struct *work)
{
	struct xsc_function *fn = container_of(work, struct xsc_function, health.recovery.work);
	struct xsc_health *health = &fn->health;

	/* Devlink calls xsc_recover(), unless it is told not to or still knows of an error. */
	if (atomic_xchg(&health->unreported, false)) {
		atomic_set(&health->recovery_owed, true);
		if (devlink_health_report(health->reporter, health->reason, NULL) != -ECANCELED)
			return;
	}

	guard(devl)(priv_to_devlink(fn));
	if (!fn->suspended)
		xsc_resume(fn);
}

static int xsc_recover(struct devlink_health_reporter *reporter, void *context,
		       struct netlink_ext_ack *extack)
{
	struct xsc_function *fn = devlink_health_reporter_priv(reporter);
	int err = xsc_restart(fn);

	/* Devlink counts this one itself. */
	if (!err)
		atomic_set(&fn->health.recovery_owed, false);
	return err;
}

static int xsc_diagnose(struct devlink_health_reporter *reporter, struct devlink_fmsg *fmsg,
			struct netlink_ext_ack *extack)
{
	struct xsc_function *fn = devlink_health_reporter_priv(reporter);
	struct xsc_health *health = &fn->health;
	const char *reason;
	size_t held;

	scoped_guard(spinlock_irqsave, &health->lock) {
		reason = health->reason;
		held = list_count_nodes(&health->held);
	}
	devlink_fmsg_bool_pair_put(fmsg, "running", fn->running && !xsc_has_failed(&fn->xdev));
	devlink_fmsg_string_pair_put(fmsg, "last_failure", reason ?: "none");
	devlink_fmsg_u32_pair_put(fmsg, "held_buffers", held);
	return 0;
}

static void xsc_dump_command(struct devlink_fmsg *fmsg, const struct xsc_command_record *record)
{
	char hex[8];

	devlink_fmsg_obj_nest_start(fmsg);
	snprintf(hex, sizeof(hex), "0x%x", record->opcode);
	devlink_fmsg_string_pair_put(fmsg, "opcode", hex);
	devlink_fmsg_u64_pair_put(fmsg, "submitted_ns", record->submitted);
	devlink_fmsg_bool_pair_put(fmsg, "answered", record->answered);
	if (record->answered) {
		snprintf(hex, sizeof(hex), "0x%x", record->status);
		devlink_fmsg_string_pair_put(fmsg, "status", hex);
		devlink_fmsg_u64_pair_put(fmsg, "duration_ns", record->duration);
	}
	devlink_fmsg_obj_nest_end(fmsg);
}

static int xsc_dump(struct devlink_health_reporter *reporter, struct devlink_fmsg *fmsg,
		    void *context, struct netlink_ext_ack *extack)
{
	struct xsc_function *fn = devlink_health_reporter_priv(reporter);
	struct xsc_command_record *records __free(kfree) =
		kmalloc_objs(*records, XSC_MAILBOX_SLOTS);
	unsigned int count;

	if (!records)
		return -ENOMEM;
	xsc_diagnose(reporter, fmsg, extack);
	count = xsc_mailbox_history(fn->mailbox, records);
	devlink_fmsg_arr_pair_nest_start(fmsg, "commands");
	for (unsigned int i = 0; i < count; i++)
		xsc_dump_command(fmsg, &records[i]);
	devlink_fmsg_arr_pair_nest_end(fmsg);
	return 0;
}

static const struct devlink_health_reporter_ops xsc_reporter_ops = {
	.name = "fw",
	.recover = xsc_recover,
	.diagnose = xsc_diagnose,
	.dump = xsc_dump,
};

int xsc_health_init(struct xsc_function *fn)
{
	struct xsc_health *health = &fn->health;

	spin_lock_init(&health->lock);
	mutex_init(&health->dma_lock);
	INIT_LIST_HEAD(&health->held);
	INIT_WORK(&health->alarm, xsc_alarm);
	INIT_DELAYED_WORK(&health->recovery, xsc_recovery);
	health->reporter = devlink_health_reporter_create(priv_to_devlink(fn), &xsc_reporter_ops,
							  fn);
	return PTR_ERR_OR_ZERO(health->reporter);
}

/* The function is suspended. */
void xsc_health_exit(struct xsc_function *fn)
{
	disable_work_sync(&fn->health.alarm);
	disable_delayed_work_sync(&fn->health.recovery);
	devlink_health_reporter_destroy(fn->health.reporter);
}
