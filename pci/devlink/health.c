// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The devlink health reporters: fw, qp1 and temperature. */
#include <net/devlink.h>

#include "../function.h"

void xsc_health_set(struct devlink_health_reporter *reporter, bool healthy)
{
	devlink_health_reporter_state_update(reporter, healthy ?
		DEVLINK_HEALTH_REPORTER_STATE_HEALTHY :
		DEVLINK_HEALTH_REPORTER_STATE_ERROR);
}

static int xsc_health_recover_fw(struct devlink_health_reporter *reporter,
				 void *context, struct netlink_ext_ack *extack)
{
	struct xsc_function *fn = devlink_health_reporter_priv(reporter);
	int err = xsc_life_recover(&fn->life);

	if (!err)
		dev_info(xsc_dev(fn), "recovered\n");
	return err;
}

static int xsc_health_diagnose_fw(struct devlink_health_reporter *reporter,
				  struct devlink_fmsg *fmsg,
				  struct netlink_ext_ack *extack)
{
	struct xsc_function *fn = devlink_health_reporter_priv(reporter);
	static const char *const names[] = {
		[XSC_SUSPENDED] = "suspended",
		[XSC_RUNNING] = "running",
		[XSC_FAILED] = "failed",
		[XSC_RETRYING] = "retrying",
	};
	const char *reason = READ_ONCE(fn->life.last_failure);
	enum xsc_state state = fn->life.state;

	if (state == XSC_RUNNING && xsc_has_failed(&fn->xdev))
		state = XSC_FAILED;
	devlink_fmsg_string_pair_put(fmsg, "state", names[state]);
	devlink_fmsg_bool_pair_put(fmsg, "running", state == XSC_RUNNING);
	devlink_fmsg_string_pair_put(fmsg, "last_failure", reason ?: "none");
	devlink_fmsg_u32_pair_put(fmsg, "quarantined_buffers",
				  xsc_quarantine_count(fn));
	devlink_fmsg_u32_pair_put(fmsg, "abandoned_objects",
				  atomic_read(&fn->abandoned));
	devlink_fmsg_u32_pair_put(fmsg, "unanswered_commands",
				  xsc_mailbox_unanswered(fn->mailbox));
	return 0;
}

static void xsc_health_dump_command(struct devlink_fmsg *fmsg,
				    const struct xsc_command_record *record)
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
		devlink_fmsg_u64_pair_put(fmsg, "duration_ns",
					  record->duration);
	}
	devlink_fmsg_obj_nest_end(fmsg);
}

static int xsc_health_dump_fw(struct devlink_health_reporter *reporter,
			      struct devlink_fmsg *fmsg, void *context,
			      struct netlink_ext_ack *extack)
{
	struct xsc_function *fn = devlink_health_reporter_priv(reporter);
	struct xsc_command_record *records;
	unsigned int count;

	records = kmalloc_objs(*records, XSC_MAILBOX_SLOTS);
	if (!records)
		return -ENOMEM;
	xsc_health_diagnose_fw(reporter, fmsg, extack);
	count = xsc_mailbox_history(fn->mailbox, records);
	devlink_fmsg_arr_pair_nest_start(fmsg, "commands");
	for (unsigned int i = 0; i < count; i++)
		xsc_health_dump_command(fmsg, &records[i]);
	devlink_fmsg_arr_pair_nest_end(fmsg);
	kfree(records);
	return 0;
}

static const struct devlink_health_reporter_ops xsc_fw_reporter = {
	.name = "fw",
	.recover = xsc_health_recover_fw,
	.diagnose = xsc_health_diagnose_fw,
	.dump = xsc_health_dump_fw,
};

void xsc_qp1_is_sound(struct xsc_device *xdev, bool tried)
{
	struct xsc_health *health = &xsc_function_of(xdev)->health;

	WRITE_ONCE(health->qp1_state, tried ? "working" : "untried");
	xsc_health_set(health->qp1, true);
}
EXPORT_SYMBOL_GPL(xsc_qp1_is_sound);

void xsc_qp1_has_failed(struct xsc_device *xdev, const char *what, int err)
{
	struct xsc_health *health = &xsc_function_of(xdev)->health;

	/* The function's own failure has been reported, and is the cause. */
	if (xsc_has_failed(xdev))
		return;

	dev_err_ratelimited(&xdev->pdev->dev,
			    "QP1 %s (%pe), so rdma_cm loses datagrams\n", what,
			    ERR_PTR(err));
	mutex_lock(&health->qp1_lock);
	snprintf(health->qp1_failure, sizeof(health->qp1_failure), "%s (%pe)",
		 what, ERR_PTR(err));
	mutex_unlock(&health->qp1_lock);
	WRITE_ONCE(health->qp1_state, "failed");
	devlink_health_report(health->qp1, what, NULL);
}
EXPORT_SYMBOL_GPL(xsc_qp1_has_failed);

static int xsc_health_diagnose_qp1(struct devlink_health_reporter *reporter,
				   struct devlink_fmsg *fmsg,
				   struct netlink_ext_ack *extack)
{
	struct xsc_function *fn = devlink_health_reporter_priv(reporter);
	struct xsc_health *health = &fn->health;

	devlink_fmsg_string_pair_put(fmsg, "state",
				     xsc_has_failed(&fn->xdev) ? "stopped" :
				     READ_ONCE(health->qp1_state));
	mutex_lock(&health->qp1_lock);
	devlink_fmsg_string_pair_put(fmsg, "last_failure", health->qp1_failure);
	mutex_unlock(&health->qp1_lock);
	return 0;
}

/*
 * With no recovery and no dump, a report does not take the devlink lock, whose
 * holder may be waiting for QP1 to stop.
 */
static const struct devlink_health_reporter_ops xsc_qp1_reporter = {
	.name = "qp1",
	.diagnose = xsc_health_diagnose_qp1,
};

/*
 * Only sets the state: devlink_health_report() would try to recover at once,
 * while the card is still hot. One spell raises up to two events and changes
 * the health report, but counts once.
 */
void xsc_health_temp_alarm(struct xsc_function *fn, bool hot)
{
	if (!atomic_xchg(&fn->health.alarm_raised, hot) && hot)
		atomic_inc(&fn->health.heat_alarms);
	xsc_health_set(fn->health.temperature, !hot);
}

/*
 * A card without health registers never says that it has cooled, so the
 * operator may clear the error.
 */
static int xsc_health_recover_temp(struct devlink_health_reporter *reporter,
				   void *context,
				   struct netlink_ext_ack *extack)
{
	struct xsc_function *fn = devlink_health_reporter_priv(reporter);

	if (READ_ONCE(fn->health.hot)) {
		NL_SET_ERR_MSG_MOD(extack, "The card is still hot");
		return -EBUSY;
	}
	atomic_set(&fn->health.alarm_raised, false);
	return 0;
}

static int xsc_health_diagnose_temp(struct devlink_health_reporter *reporter,
				    struct devlink_fmsg *fmsg,
				    struct netlink_ext_ack *extack)
{
	struct xsc_function *fn = devlink_health_reporter_priv(reporter);

	devlink_fmsg_u32_pair_put(fmsg, "alarms",
				  atomic_read(&fn->health.heat_alarms));
	return 0;
}

static const struct devlink_health_reporter_ops xsc_temperature_reporter = {
	.name = "temperature",
	.recover = xsc_health_recover_temp,
	.diagnose = xsc_health_diagnose_temp,
};

static int
xsc_health_add_reporter(struct xsc_function *fn,
			const struct devlink_health_reporter_ops *ops,
			struct devlink_health_reporter **reporter)
{
	*reporter = devl_health_reporter_create(priv_to_devlink(fn), ops, fn);
	return PTR_ERR_OR_ZERO(*reporter);
}

static void xsc_health_remove_reporter(struct devlink_health_reporter *reporter)
{
	if (!IS_ERR_OR_NULL(reporter))
		devl_health_reporter_destroy(reporter);
}

/* Both need the devlink lock. */
void xsc_health_exit(struct xsc_function *fn)
{
	xsc_health_remove_reporter(fn->health.temperature);
	xsc_health_remove_reporter(fn->health.qp1);
	xsc_health_remove_reporter(fn->health.fw);
}

int xsc_health_init(struct xsc_function *fn)
{
	struct xsc_health *health = &fn->health;
	int err;

	mutex_init(&health->qp1_lock);
	health->qp1_state = "untried";
	strscpy(health->qp1_failure, "none");
	err = xsc_health_add_reporter(fn, &xsc_fw_reporter, &health->fw) ?:
	      xsc_health_add_reporter(fn, &xsc_qp1_reporter, &health->qp1) ?:
	      xsc_health_add_reporter(fn, &xsc_temperature_reporter,
				      &health->temperature);
	if (err)
		xsc_health_exit(fn);
	return err;
}
