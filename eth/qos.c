// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Keeps a port's QoS settings over a reset, and has the PFC storm watchdog. */
#include "eth.h"

static int xsc_eth_send_qos(struct xsc_device *xdev, const struct xsc_qos *qos,
			    enum xsc_qos_setting setting)
{
	switch (setting) {
	case XSC_QOS_PFC:
		return xsc_eth_set_pfc(xdev, qos->lossless);
	case XSC_QOS_SCHEDULER:
		return xsc_eth_set_scheduler(xdev, &qos->scheduler);
	case XSC_QOS_TRUST:
		return xsc_eth_set_trust(xdev, qos->trust_pcp);
	case XSC_QOS_RATES:
		return xsc_eth_set_rates(xdev, qos->rates);
	case XSC_QOS_WATCHDOG:
		return xsc_eth_set_watchdog(xdev, &qos->watchdog);
	default:
		return xsc_eth_set_lldp_owner(xdev, qos->host_lldp);
	}
}

int xsc_eth_choose_qos(struct xsc_eth *eth, const struct xsc_qos *qos,
		       enum xsc_qos_setting setting)
{
	int err;

	if (!xsc_eth_has_card(eth))
		return -EBUSY;
	err = xsc_eth_send_qos(eth->xdev, qos, setting);
	if (err)
		return err;
	eth->qos = *qos;
	__set_bit(setting, &eth->qos.chosen);
	return 0;
}

int xsc_eth_choose_dscp(struct xsc_eth *eth, u8 dscp, u8 priority)
{
	int err;

	if (!xsc_eth_has_card(eth))
		return -EBUSY;
	err = xsc_eth_map_dscp(eth->xdev, dscp, priority);
	if (err)
		return err;
	eth->qos.dscps[dscp] = priority;
	__set_bit(dscp, eth->qos.chosen_dscps);
	return 0;
}

/* Firmware that does not say who has LLDP is taken to have no agent. */
static void xsc_eth_learn_lldp_owner(struct xsc_eth *eth)
{
	struct xsc_qos *qos = &eth->qos;

	if (!test_bit(XSC_QOS_LLDP, &qos->chosen) &&
	    xsc_eth_get_lldp_owner(eth->xdev, &qos->host_lldp))
		qos->host_lldp = true;
}

/* Runs at each start of the function, the first included. */
int xsc_eth_restore_qos(struct xsc_eth *eth)
{
	const struct xsc_qos *qos = &eth->qos;
	struct xsc_device *xdev = eth->xdev;
	const u8 *dscps = qos->dscps;
	unsigned int i;
	int err = 0;

	if (xdev->caps.is_vf)
		return 0;
	xsc_eth_learn_lldp_owner(eth);
	eth->qos.max_lossless = 0;

	for_each_set_bit(i, &qos->chosen, XSC_QOS_SETTINGS)
		err = err ?: xsc_restored(xdev, "a QoS setting",
					  xsc_eth_send_qos(xdev, qos, i));
	for_each_set_bit(i, qos->chosen_dscps, XSC_DSCPS)
		err = err ?: xsc_restored(xdev, "a DSCP's priority",
					  xsc_eth_map_dscp(xdev, i, dscps[i]));
	return err;
}

static int xsc_eth_read_tunable(struct xsc_device *xdev,
				const struct ethtool_tunable *tunable,
				struct xsc_watchdog *watchdog)
{
	if (tunable->id != ETHTOOL_PFC_PREVENTION_TOUT || xdev->caps.is_vf)
		return -EOPNOTSUPP;
	return xsc_eth_get_watchdog(xdev, watchdog);
}

int xsc_eth_get_tunable(struct net_device *netdev,
			const struct ethtool_tunable *tunable, void *data)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct xsc_watchdog watchdog;
	u16 *timeout_ms = data;
	int err;

	err = xsc_eth_read_tunable(eth->xdev, tunable, &watchdog);
	if (err)
		return err;
	*timeout_ms = watchdog.on ? DIV_ROUND_UP(watchdog.period_us, 1000) :
				    PFC_STORM_PREVENTION_DISABLE;
	return 0;
}

/* "Auto" turns the watchdog on with the period that firmware has. */
int xsc_eth_set_tunable(struct net_device *netdev,
			const struct ethtool_tunable *tunable, const void *data)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	u16 timeout_ms = *(const u16 *)data;
	struct xsc_qos qos = eth->qos;
	int err;

	err = xsc_eth_read_tunable(eth->xdev, tunable, &qos.watchdog);
	if (err)
		return err;
	qos.watchdog.on = timeout_ms != PFC_STORM_PREVENTION_DISABLE;
	if (qos.watchdog.on && timeout_ms != PFC_STORM_PREVENTION_AUTO)
		qos.watchdog.period_us = timeout_ms * USEC_PER_MSEC;
	if (qos.watchdog.period_us > XSC_MAX_WATCHDOG_US)
		return -ERANGE;
	return xsc_eth_choose_qos(eth, &qos, XSC_QOS_WATCHDOG);
}
