// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Lossless settings through dcbnl. They are read from firmware each time,
 * since its LLDP agent may change them.
 */
#include <net/dcbnl.h>

#include "eth.h"

static struct xsc_device *xsc_eth_xdev(struct net_device *netdev)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	return eth->xdev;
}

static int xsc_eth_getpfc(struct net_device *netdev, struct ieee_pfc *pfc)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	int err;

	err = xsc_eth_get_pfc(eth->xdev, &pfc->pfc_en);
	if (err)
		return err;
	pfc->pfc_cap = eth->qos.max_lossless;
	if (!pfc->pfc_cap &&
	    !xsc_eth_get_max_lossless(eth->xdev, pfc->pfc_en, &pfc->pfc_cap))
		eth->qos.max_lossless = pfc->pfc_cap;
	return 0;
}

static int xsc_eth_setpfc(struct net_device *netdev, struct ieee_pfc *pfc)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct xsc_qos qos = eth->qos;

	if (pfc->delay || pfc->mbc)
		return -EOPNOTSUPP;
	qos.lossless = pfc->pfc_en;
	return xsc_eth_choose_qos(eth, &qos, XSC_QOS_PFC);
}

static int xsc_eth_getmaxrate(struct net_device *netdev,
			      struct ieee_maxrate *max)
{
	u32 rates[XSC_PRIORITIES];
	int err;

	err = xsc_eth_get_rates(xsc_eth_xdev(netdev), rates);
	for (int tc = 0; tc < XSC_PRIORITIES; tc++)
		max->tc_maxrate[tc] = (u64)rates[tc] * XSC_RATE_UNIT_KBPS;
	return err;
}

/* A limit faster than any link is refused: its unit must be a mistake. */
static int xsc_eth_setmaxrate(struct net_device *netdev,
			      struct ieee_maxrate *max)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct xsc_qos qos = eth->qos;

	for (int tc = 0; tc < XSC_PRIORITIES; tc++) {
		u64 kbps = max->tc_maxrate[tc];

		if (kbps > XSC_MAX_MBPS * 1000) {
			netdev_warn(netdev,
				    "a limit of %llu kbit/s exceeds any link: does dcb pass bytes/s?\n",
				    kbps);
			return -ERANGE;
		}
		qos.rates[tc] = DIV_ROUND_UP_ULL(kbps, XSC_RATE_UNIT_KBPS);
	}
	return xsc_eth_choose_qos(eth, &qos, XSC_QOS_RATES);
}

static int xsc_eth_getets(struct net_device *netdev, struct ieee_ets *ets)
{
	struct xsc_scheduler scheduler;
	u32 weight = 0, percent = 100;
	int err;

	err = xsc_eth_get_scheduler(xsc_eth_xdev(netdev), &scheduler);
	if (err)
		return err;

	ets->ets_cap = XSC_PRIORITIES;
	for (int tc = 0; tc < XSC_PRIORITIES; tc++) {
		bool strict = scheduler.strict & BIT(tc);

		ets->prio_tc[tc] = tc;
		ets->tc_tsa[tc] = strict ? IEEE_8021QAZ_TSA_STRICT :
					   IEEE_8021QAZ_TSA_ETS;
		if (strict)
			scheduler.weights[tc] = 0;
		weight += scheduler.weights[tc];
	}

	/* Each takes its share of what is left, so that the sum is 100. */
	for (int tc = 0; weight; tc++) {
		ets->tc_tx_bw[tc] =
			DIV_ROUND_CLOSEST(percent * scheduler.weights[tc],
					  weight);
		percent -= ets->tc_tx_bw[tc];
		weight -= scheduler.weights[tc];
	}
	return 0;
}

static int xsc_eth_parse_ets(const struct ieee_ets *ets,
			     struct xsc_scheduler *scheduler)
{
	u32 percent = 0;

	scheduler->strict = 0;
	for (int tc = 0; tc < XSC_PRIORITIES; tc++) {
		if (ets->prio_tc[tc] != tc)
			return -EOPNOTSUPP;
		switch (ets->tc_tsa[tc]) {
		case IEEE_8021QAZ_TSA_STRICT:
			scheduler->strict |= BIT(tc);
			break;
		case IEEE_8021QAZ_TSA_ETS:
			scheduler->weights[tc] = ets->tc_tx_bw[tc];
			percent += ets->tc_tx_bw[tc];
			break;
		default:
			return -EOPNOTSUPP;
		}
	}
	return percent == 100 || scheduler->strict == U8_MAX ? 0 : -EINVAL;
}

static int xsc_eth_setets(struct net_device *netdev, struct ieee_ets *ets)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct xsc_qos qos = eth->qos;
	struct xsc_scheduler before;
	int err;

	if (ets->willing)
		return -EOPNOTSUPP;
	err = xsc_eth_get_scheduler(eth->xdev, &before);
	if (err)
		return err;
	qos.scheduler = before;
	err = xsc_eth_parse_ets(ets, &qos.scheduler);
	if (err)
		return err;

	/* This takes two commands, so undo the first if the second fails. */
	err = xsc_eth_choose_qos(eth, &qos, XSC_QOS_SCHEDULER);
	if (err)
		xsc_eth_set_scheduler(eth->xdev, &before);
	return err;
}

static int xsc_eth_getapptrust(struct net_device *netdev, u8 *selectors,
			       int *count)
{
	bool pcp;
	int err;

	err = xsc_eth_get_trust(xsc_eth_xdev(netdev), &pcp);
	selectors[0] = pcp ? DCB_APP_SEL_PCP : IEEE_8021QAZ_APP_SEL_DSCP;
	*count = 1;
	return err;
}

static int xsc_eth_setapptrust(struct net_device *netdev, u8 *selectors,
			       int count)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct xsc_qos qos = eth->qos;

	if (count != 1 || (selectors[0] != DCB_APP_SEL_PCP &&
			   selectors[0] != IEEE_8021QAZ_APP_SEL_DSCP))
		return -EOPNOTSUPP;
	qos.trust_pcp = selectors[0] == DCB_APP_SEL_PCP;
	return xsc_eth_choose_qos(eth, &qos, XSC_QOS_TRUST);
}

typedef int xsc_app_edit(struct net_device *netdev, struct dcb_app *app);

/*
 * Replacing an entry adds the new one before it deletes the old, so a DSCP
 * must be allowed several. The highest priority counts, or 0 if there is none.
 */
static int xsc_eth_edit_app(struct net_device *netdev, struct dcb_app *app,
			    xsc_app_edit *edit, xsc_app_edit *undo)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	u8 priority;
	int err;

	if (app->selector != IEEE_8021QAZ_APP_SEL_DSCP)
		return -EOPNOTSUPP;
	if (app->protocol >= XSC_DSCPS || app->priority >= XSC_PRIORITIES)
		return -EINVAL;

	err = edit(netdev, app);
	if (err)
		return err;
	priority = __fls(dcb_ieee_getapp_mask(netdev, app) | BIT(0));
	err = xsc_eth_choose_dscp(eth, app->protocol, priority);
	if (err)
		undo(netdev, app);
	return err;
}

static int xsc_eth_setapp(struct net_device *netdev, struct dcb_app *app)
{
	return xsc_eth_edit_app(netdev, app, dcb_ieee_setapp, dcb_ieee_delapp);
}

static int xsc_eth_delapp(struct net_device *netdev, struct dcb_app *app)
{
	return xsc_eth_edit_app(netdev, app, dcb_ieee_delapp, dcb_ieee_setapp);
}

/* The core calls this under a spinlock, so firmware cannot be asked. */
static u8 xsc_eth_getdcbx(struct net_device *netdev)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	if (eth->qos.host_lldp)
		return DCB_CAP_DCBX_VER_IEEE | DCB_CAP_DCBX_HOST;
	return DCB_CAP_DCBX_VER_IEEE | DCB_CAP_DCBX_LLD_MANAGED;
}

static u8 xsc_eth_setdcbx(struct net_device *netdev, u8 mode)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct xsc_qos qos = eth->qos;
	int err;

	mode &= ~DCB_CAP_DCBX_VER_IEEE;
	if (mode != DCB_CAP_DCBX_HOST && mode != DCB_CAP_DCBX_LLD_MANAGED)
		return 1;
	qos.host_lldp = mode == DCB_CAP_DCBX_HOST;
	err = xsc_eth_choose_qos(eth, &qos, XSC_QOS_LLDP);
	if (err == -EOPNOTSUPP)
		return qos.host_lldp != eth->qos.host_lldp;
	return !!err;
}

static const struct dcbnl_rtnl_ops xsc_dcb_ops = {
	.ieee_getpfc = xsc_eth_getpfc,
	.ieee_setpfc = xsc_eth_setpfc,
	.ieee_getmaxrate = xsc_eth_getmaxrate,
	.ieee_setmaxrate = xsc_eth_setmaxrate,
	.ieee_getets = xsc_eth_getets,
	.ieee_setets = xsc_eth_setets,
	.ieee_setapp = xsc_eth_setapp,
	.ieee_delapp = xsc_eth_delapp,
	.dcbnl_getapptrust = xsc_eth_getapptrust,
	.dcbnl_setapptrust = xsc_eth_setapptrust,
	.getdcbx = xsc_eth_getdcbx,
	.setdcbx = xsc_eth_setdcbx,
};

/*
 * dcbnl shows its own copy of the DSCP map, and drops that when the netdev
 * changes namespace. So the copy is filled in at every registration.
 */
static int xsc_eth_copy_dscp_map(struct notifier_block *nb, unsigned long event,
				 void *info)
{
	struct net_device *netdev = netdev_notifier_info_to_dev(info);
	u8 priorities[XSC_DSCPS];

	if (event != NETDEV_REGISTER || netdev->dcbnl_ops != &xsc_dcb_ops ||
	    xsc_eth_get_dscp_map(xsc_eth_xdev(netdev), priorities))
		return NOTIFY_DONE;

	for (int dscp = 0; dscp < XSC_DSCPS; dscp++) {
		struct dcb_app app = { IEEE_8021QAZ_APP_SEL_DSCP,
				       priorities[dscp], dscp };

		if (app.priority)
			dcb_ieee_setapp(netdev, &app);
	}
	return NOTIFY_OK;
}

static struct notifier_block xsc_dcb_notifier = {
	.notifier_call = xsc_eth_copy_dscp_map
};

int xsc_eth_dcb_init(void)
{
	return register_netdevice_notifier(&xsc_dcb_notifier);
}

void xsc_eth_dcb_exit(void)
{
	unregister_netdevice_notifier(&xsc_dcb_notifier);
}

void xsc_eth_dcb_attach(struct net_device *netdev)
{
	if (!xsc_eth_xdev(netdev)->caps.is_vf)
		netdev->dcbnl_ops = &xsc_dcb_ops;
}
