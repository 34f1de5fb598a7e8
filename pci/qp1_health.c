// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Tells the operator whether QP1 works, without which rdma_cm connects nothing. With no
 * recovery and no dump, a report does not take the devlink lock, whose holder may be
 * waiting for QP1 to stop.
 */
#include <net/devlink.h>

#include "function.h"

void xsc_qp1_is_sound(struct xsc_device *xdev, bool tried)
{
	struct xsc_qp1_health *qp1 = &xsc_function_of(xdev)->qp1;

	WRITE_ONCE(qp1->state, tried ? "working" : "untried");
	devlink_health_reporter_state_update(qp1->reporter, DEVLINK_HEALTH_REPORTER_STATE_HEALTHY);
}
EXPORT_SYMBOL_GPL(xsc_qp1_is_sound);

void xsc_qp1_has_failed(struct xsc_device *xdev, const char *what, int err)
{
	struct xsc_qp1_health *qp1 = &xsc_function_of(xdev)->qp1;

	/* That has been reported, and explains this. */
	if (xsc_has_failed(xdev))
		return;

	dev_err_ratelimited(&xdev->pdev->dev, "QP1 %s (%pe), so rdma_cm loses datagrams\n", what,
			    ERR_PTR(err));
	scoped_guard(mutex, &qp1->lock)
		snprintf(qp1->last_failure, sizeof(qp1->last_failure), "%s (%pe)", what,
			 ERR_PTR(err));
	WRITE_ONCE(qp1->state, "failed");
	devlink_health_report(qp1->reporter, what, NULL);
}
EXPORT_SYMBOL_GPL(xsc_qp1_has_failed);

static int xsc_diagnose_qp1(struct devlink_health_reporter *reporter, struct devlink_fmsg *fmsg,
			    struct netlink_ext_ack *extack)
{
	struct xsc_qp1_health *qp1 = devlink_health_reporter_priv(reporter);

	guard(mutex)(&qp1->lock);
	devlink_fmsg_string_pair_put(fmsg, "state", READ_ONCE(qp1->state));
	devlink_fmsg_string_pair_put(fmsg, "last_failure", qp1->last_failure);
	return 0;
}

static const struct devlink_health_reporter_ops xsc_qp1_reporter_ops = {
	.name = "qp1",
	.diagnose = xsc_diagnose_qp1,
};

int xsc_qp1_health_init(struct xsc_function *fn)
{
	struct xsc_qp1_health *qp1 = &fn->qp1;

	mutex_init(&qp1->lock);
	qp1->state = "untried";
	strscpy(qp1->last_failure, "none");
	qp1->reporter = devlink_health_reporter_create(priv_to_devlink(fn), &xsc_qp1_reporter_ops,
						       qp1);
	return PTR_ERR_OR_ZERO(qp1->reporter);
}

void xsc_qp1_health_exit(struct xsc_function *fn)
{
	devlink_health_reporter_destroy(fn->qp1.reporter);
}
