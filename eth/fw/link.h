/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Firmware commands for the physical link and its module. All may sleep. */
#ifndef XSC_FW_LINK_H
#define XSC_FW_LINK_H

#include <linux/ethtool.h>
#include <linux/xsc/command.h>

/* Fills in the connector, autonegotiation and the link modes. */
int xsc_eth_read_link_modes(struct xsc_device *xdev,
			    struct ethtool_link_ksettings *modes);
int xsc_eth_read_module_presence(struct xsc_device *xdev, bool *present);
int xsc_eth_read_down_reason(struct xsc_device *xdev, u32 *reason);

/* The port is its PF's, so these give -EOPNOTSUPP on a VF. */
int xsc_eth_write_link_modes(struct xsc_device *xdev,
			     const struct ethtool_link_ksettings *modes);
int xsc_eth_read_fec(struct xsc_device *xdev, struct ethtool_fecparam *fec);
int xsc_eth_write_fec(struct xsc_device *xdev, u32 mode);
int xsc_eth_blink_led(struct xsc_device *xdev, bool on);

/* Gives -ENXIO if the module does not answer. */
int xsc_eth_read_module(struct xsc_device *xdev,
			const struct ethtool_module_eeprom *page);

#endif
