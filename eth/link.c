// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The physical link through ethtool: modes, FEC, faults, module and LED. */
#include <linux/linkmode.h>

#include "eth.h"
#include "fw/link.h"

#define XSC_I2C_MODULE		0x50
#define XSC_I2C_DIAGNOSTICS	0x51

#define XSC_REASON(code, state, substate) \
	{ code, ETHTOOL_LINK_EXT_STATE_##state, \
	  ETHTOOL_LINK_EXT_SUBSTATE_##substate }

static const struct xsc_down_reason {
	u8 code;
	u8 state;
	u8 substate;
} xsc_down_reasons[] = {
	{ 1, ETHTOOL_LINK_EXT_STATE_EEPROM_ISSUE },
	XSC_REASON(2, CABLE_ISSUE, CI_UNSUPPORTED_CABLE),
	XSC_REASON(6, AUTONEG, AN_NO_PARTNER_DETECTED),
	XSC_REASON(7, AUTONEG, AN_ACK_NOT_RECEIVED),
	XSC_REASON(8, AUTONEG, AN_NO_HCD),
	XSC_REASON(10, LINK_TRAINING_FAILURE, LT_KR_LINK_INHIBIT_TIMEOUT),
	XSC_REASON(19, LINK_TRAINING_FAILURE, LT_KR_FRAME_LOCK_NOT_ACQUIRED),
	XSC_REASON(20, LINK_TRAINING_FAILURE,
		   LT_KR_LINK_PARTNER_DID_NOT_SET_RECEIVER_READY),
	XSC_REASON(21, LINK_LOGICAL_MISMATCH, LLM_FC_FEC_IS_NOT_LOCKED),
	XSC_REASON(22, LINK_LOGICAL_MISMATCH, LLM_RS_FEC_IS_NOT_LOCKED),
	XSC_REASON(23, LINK_LOGICAL_MISMATCH, LLM_PCS_DID_NOT_GET_ALIGN_STATUS),
	XSC_REASON(24, LINK_LOGICAL_MISMATCH, LLM_PCS_DID_NOT_ACQUIRE_AM_LOCK),
	XSC_REASON(25, LINK_LOGICAL_MISMATCH,
		   LLM_PCS_DID_NOT_ACQUIRE_BLOCK_LOCK),
	XSC_REASON(26, BAD_SIGNAL_INTEGRITY,
		   BSI_LARGE_NUMBER_OF_PHYSICAL_ERRORS),
	XSC_REASON(27, BAD_SIGNAL_INTEGRITY, BSI_UNSUPPORTED_RATE),
};

static int xsc_eth_refresh_modes(struct xsc_eth *eth)
{
	struct xsc_link_settings *link = &eth->link;
	int err;

	if (READ_ONCE(link->fresh))
		return 0;

	/* Marked first, so that a change during the command is not lost. */
	WRITE_ONCE(link->fresh, true);
	link->reported = (struct ethtool_link_ksettings){
		.base.port = PORT_OTHER,
	};
	err = xsc_eth_read_link_modes(eth->xdev, &link->reported);
	if (err)
		xsc_eth_link_has_changed(link);
	return err;
}

/* Bonding and RoCE need the speed, even if firmware will not give the modes. */
int xsc_eth_get_link_ksettings(struct net_device *netdev,
			       struct ethtool_link_ksettings *out)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct xsc_link link;

	if (xsc_eth_has_card(eth))
		xsc_eth_refresh_modes(eth);
	out->link_modes = eth->link.reported.link_modes;
	out->base.port = eth->link.reported.base.port;
	out->base.autoneg = eth->link.reported.base.autoneg;
	out->base.speed = SPEED_UNKNOWN;
	out->base.duplex = DUPLEX_UNKNOWN;

	xsc_get_link(eth->xdev, &link);
	if (link.up && link.speed) {
		out->base.speed = link.speed;
		out->base.duplex = DUPLEX_FULL;
		out->lanes = link.lanes;
	}
	return 0;
}

/* Whether some mode that the port supports could bring the link up. */
static bool xsc_eth_modes_are_usable(const struct ethtool_link_ksettings *modes)
{
	const unsigned long *advertised = modes->link_modes.advertising;
	const unsigned long *supported = modes->link_modes.supported;
	unsigned int mode;

	if (modes->base.duplex == DUPLEX_HALF ||
	    modes->base.autoneg > AUTONEG_ENABLE ||
	    !linkmode_subset(advertised, supported))
		return false;

	for_each_set_bit(mode, supported, __ETHTOOL_LINK_MODE_MASK_NBITS) {
		int speed = link_mode_params[mode].speed;

		if (speed == SPEED_UNKNOWN)
			continue;
		if (modes->base.autoneg ? test_bit(mode, advertised) :
					  speed == modes->base.speed)
			return true;
	}
	return false;
}

static int xsc_eth_apply_modes(struct xsc_eth *eth,
			       const struct ethtool_link_ksettings *modes)
{
	int err = xsc_eth_write_link_modes(eth->xdev, modes);

	xsc_eth_link_has_changed(&eth->link);
	xsc_refresh_link(eth->xdev);
	return err;
}

int xsc_eth_set_link_ksettings(struct net_device *netdev,
			       const struct ethtool_link_ksettings *in)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	struct ethtool_link_ksettings modes = *in;
	struct xsc_link_settings *link;
	int err;

	link = &eth->link;
	err = xsc_eth_refresh_modes(eth);
	if (err)
		return err;
	if (modes.base.port != link->reported.base.port)
		return -EOPNOTSUPP;
	linkmode_copy(modes.link_modes.supported,
		      link->reported.link_modes.supported);
	if (!xsc_eth_modes_are_usable(&modes)) {
		netdev_err(netdev,
			   "the port has no such link mode: ethtool lists those that it has\n");
		return -EINVAL;
	}

	err = xsc_eth_apply_modes(eth, &modes);
	if (err)
		return err;
	link->modes = modes;
	link->modes_chosen = true;
	return 0;
}

/* Any error but -ENODATA would keep ethtool from showing the link at all. */
int xsc_eth_get_link_ext_state(struct net_device *netdev,
			       struct ethtool_link_ext_state_info *info)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	bool present;
	u32 code;

	if (netif_carrier_ok(netdev))
		return -ENODATA;
	if (!xsc_eth_read_module_presence(eth->xdev, &present) && !present) {
		info->link_ext_state = ETHTOOL_LINK_EXT_STATE_NO_CABLE;
		return 0;
	}
	if (xsc_eth_read_down_reason(eth->xdev, &code))
		return -ENODATA;

	for (int i = 0; i < ARRAY_SIZE(xsc_down_reasons); i++) {
		const struct xsc_down_reason *reason = &xsc_down_reasons[i];

		if (reason->code == code) {
			info->link_ext_state = reason->state;
			info->__link_ext_substate = reason->substate;
			return 0;
		}
	}
	return -ENODATA;
}

int xsc_eth_get_fecparam(struct net_device *netdev,
			 struct ethtool_fecparam *fec)
{
	struct xsc_eth *eth = netdev_priv(netdev);

	return xsc_eth_read_fec(eth->xdev, fec);
}

int xsc_eth_set_fecparam(struct net_device *netdev,
			 struct ethtool_fecparam *fec)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	int err;

	err = xsc_eth_write_fec(eth->xdev, fec->fec);
	if (err == -EINVAL)
		netdev_err(netdev,
			   "FEC is one of auto, rs, baser and off, and must suit the speed\n");
	if (err)
		return err;
	eth->link.fec = fec->fec;
	xsc_refresh_link(eth->xdev);
	return 0;
}

/* Firmware does the blinking, so the core only starts and stops it. */
int xsc_eth_set_phys_id(struct net_device *netdev,
			enum ethtool_phys_id_state state)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	bool on = state == ETHTOOL_ID_ACTIVE;
	int err;

	err = xsc_eth_blink_led(eth->xdev, on);
	eth->link.blinking = on && !err;
	/* If a reset made the stop fail, it is sent again after the reset. */
	eth->link.led_chosen = on ? !err : err;
	return err;
}

int xsc_eth_get_module_page(struct net_device *netdev,
			    const struct ethtool_module_eeprom *page,
			    struct netlink_ext_ack *extack)
{
	struct xsc_eth *eth = netdev_priv(netdev);
	int err;

	if (page->bank) {
		NL_SET_ERR_MSG_MOD(extack, "Firmware can read only bank 0");
		return -EOPNOTSUPP;
	}
	if (page->i2c_address != XSC_I2C_MODULE &&
	    page->i2c_address != XSC_I2C_DIAGNOSTICS) {
		NL_SET_ERR_MSG_MOD(extack, "The I2C address is 0x50 or 0x51");
		return -EINVAL;
	}

	err = xsc_eth_read_module(eth->xdev, page);
	if (err == -ENXIO)
		NL_SET_ERR_MSG_MOD(extack, "No module, or it has no such page");
	return err ?: page->length;
}

static int xsc_eth_restore_modes(struct xsc_eth *eth)
{
	const struct ethtool_link_ksettings *wanted = &eth->link.modes;
	struct ethtool_link_ksettings now = {};

	if (!eth->link.modes_chosen)
		return 0;
	xsc_eth_get_link_ksettings(eth->netdev, &now);
	if (now.base.autoneg == wanted->base.autoneg &&
	    (now.base.autoneg ? linkmode_equal(now.link_modes.advertising,
					       wanted->link_modes.advertising) :
				now.base.speed == wanted->base.speed))
		return 0;
	return xsc_eth_apply_modes(eth, wanted);
}

static int xsc_eth_restore_fec(struct xsc_eth *eth)
{
	struct ethtool_fecparam now;

	if (!eth->link.fec ||
	    (!xsc_eth_read_fec(eth->xdev, &now) && now.fec == eth->link.fec))
		return 0;
	return xsc_eth_write_fec(eth->xdev, eth->link.fec);
}

/* Writes only what the card has lost, since a write may retrain the link. */
int xsc_eth_restore_link(struct xsc_eth *eth)
{
	struct xsc_device *xdev = eth->xdev;

	xsc_eth_link_has_changed(&eth->link);
	if (eth->link.led_chosen)
		xsc_eth_blink_led(xdev, eth->link.blinking);
	return xsc_restored(xdev, "the speed", xsc_eth_restore_modes(eth)) ?:
	       xsc_restored(xdev, "the FEC mode", xsc_eth_restore_fec(eth));
}
