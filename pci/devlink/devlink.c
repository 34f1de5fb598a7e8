// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Versions, reload, and who may map the doorbells. */
#include <linux/security.h>
#include <net/devlink.h>

#include "../function.h"

enum {
	XSC_PARAM_SHARED_DOORBELLS = DEVLINK_PARAM_GENERIC_ID_MAX + 1,
};

/*
 * The page lets its holder ring any queue and, on the small BAR, redirect the
 * mailbox.
 */
bool xsc_may_map_doorbells(struct xsc_device *xdev)
{
	return (READ_ONCE(xsc_function_of(xdev)->shared_doorbells) ||
		capable(CAP_SYS_RAWIO)) &&
	       !security_locked_down(LOCKDOWN_PCI_ACCESS);
}
EXPORT_SYMBOL_GPL(xsc_may_map_doorbells);

static int xsc_devlink_get_doorbells(struct devlink *devlink, u32 id,
				     struct devlink_param_gset_ctx *ctx,
				     struct netlink_ext_ack *extack)
{
	struct xsc_function *fn = devlink_priv(devlink);

	ctx->val.vbool = fn->shared_doorbells;
	return 0;
}

static int xsc_devlink_set_doorbells(struct devlink *devlink, u32 id,
				     struct devlink_param_gset_ctx *ctx,
				     struct netlink_ext_ack *extack)
{
	struct xsc_function *fn = devlink_priv(devlink);

	if (!capable(CAP_SYS_RAWIO)) {
		NL_SET_ERR_MSG_MOD(extack,
				   "Changing who gets the doorbells takes CAP_SYS_RAWIO");
		return -EPERM;
	}
	if (ctx->val.vbool && security_locked_down(LOCKDOWN_PCI_ACCESS)) {
		NL_SET_ERR_MSG_MOD(extack,
				   "Under kernel lockdown nobody gets the doorbells");
		return -EPERM;
	}
	WRITE_ONCE(fn->shared_doorbells, ctx->val.vbool);
	return 0;
}

static const struct devlink_param xsc_params[] = {
	DEVLINK_PARAM_DRIVER(XSC_PARAM_SHARED_DOORBELLS, "shared_doorbells",
			     DEVLINK_PARAM_TYPE_BOOL,
			     BIT(DEVLINK_PARAM_CMODE_RUNTIME),
			     xsc_devlink_get_doorbells,
			     xsc_devlink_set_doorbells, NULL),
};

static int xsc_devlink_info_get(struct devlink *devlink,
				struct devlink_info_req *req,
				struct netlink_ext_ack *extack)
{
	const char *asic_rev = DEVLINK_INFO_VERSION_GENERIC_ASIC_REV;
	const char *asic_id = DEVLINK_INFO_VERSION_GENERIC_ASIC_ID;
	const char *fw = DEVLINK_INFO_VERSION_GENERIC_FW;
	struct xsc_function *fn = devlink_priv(devlink);
	const struct xsc_caps *caps = &fn->xdev.caps;
	char id[8], rev[16];

	snprintf(id, sizeof(id), "0x%x", fn->xdev.pdev->device);
	snprintf(rev, sizeof(rev), "0x%x", caps->hw_rev);
	return devlink_info_serial_number_put(req, caps->serial) ?:
	       devlink_info_version_fixed_put(req, asic_id, id) ?:
	       devlink_info_version_fixed_put(req, asic_rev, rev) ?:
	       devlink_info_version_running_put(req, fw, caps->fw_string);
}

static int xsc_devlink_reload_down(struct devlink *devlink, bool netns_change,
				   enum devlink_reload_action action,
				   enum devlink_reload_limit limit,
				   struct netlink_ext_ack *extack)
{
	struct xsc_function *fn = devlink_priv(devlink);

	if (netns_change) {
		NL_SET_ERR_MSG_MOD(extack,
				   "Move the netdev and the RDMA device instead");
		return -EOPNOTSUPP;
	}
	if (fn->life.state == XSC_SUSPENDED) {
		NL_SET_ERR_MSG_MOD(extack, "The function is being reset");
		return -EBUSY;
	}
	xsc_life_suspend(&fn->life);
	return 0;
}

static int xsc_devlink_reload_up(struct devlink *devlink,
				 enum devlink_reload_action action,
				 enum devlink_reload_limit limit,
				 u32 *actions_performed,
				 struct netlink_ext_ack *extack)
{
	struct xsc_function *fn = devlink_priv(devlink);

	*actions_performed = BIT(DEVLINK_RELOAD_ACTION_DRIVER_REINIT);
	/*
	 * A failed start is tried a second time, because after an error devlink
	 * shows the reload as failed even once the function has recovered.
	 */
	return xsc_life_resume(&fn->life) ? xsc_life_resume(&fn->life) : 0;
}

static const struct devlink_ops xsc_devlink_ops = {
	.info_get = xsc_devlink_info_get,
	.reload_actions = BIT(DEVLINK_RELOAD_ACTION_DRIVER_REINIT),
	.reload_down = xsc_devlink_reload_down,
	.reload_up = xsc_devlink_reload_up,
};

struct xsc_function *xsc_devlink_alloc(struct device *dev)
{
	struct devlink *devlink;

	devlink = devlink_alloc(&xsc_devlink_ops, sizeof(struct xsc_function),
				dev);
	return devlink ? devlink_priv(devlink) : NULL;
}

/*
 * The caller holds the devlink lock until the function has started, so that no
 * request finds it half set up.
 */
int xsc_devlink_register(struct xsc_function *fn)
{
	struct devlink *devlink = priv_to_devlink(fn);
	int err;

	err = devl_params_register(devlink, xsc_params, ARRAY_SIZE(xsc_params));
	if (err)
		return err;
	err = xsc_cc_register(fn);
	if (err)
		goto unregister_params;
	err = xsc_health_init(fn);
	if (err)
		goto unregister_congestion;
	devl_register(devlink);
	return 0;

unregister_congestion:
	xsc_cc_unregister(fn);
unregister_params:
	devl_params_unregister(devlink, xsc_params, ARRAY_SIZE(xsc_params));
	return err;
}

void xsc_devlink_unregister(struct xsc_function *fn)
{
	struct devlink *devlink = priv_to_devlink(fn);

	devl_lock(devlink);
	devl_unregister(devlink);
	xsc_resources_exit(fn);
	xsc_health_exit(fn);
	xsc_cc_unregister(fn);
	devl_params_unregister(devlink, xsc_params, ARRAY_SIZE(xsc_params));
	devl_unlock(devlink);
}
