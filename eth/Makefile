# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

obj-$(CONFIG_XSC_ETH) += xsc_eth.o

xsc_eth-y += main.o channels.o filters.o rx.o tx.o tally.o stats.o ethtool.o
xsc_eth-y += recovery.o vf.o fw/port.o
xsc_eth-y += addresses.o fw/unicast.o
xsc_eth-$(CONFIG_DCB) += dcb.o fw/qos.o
xsc_eth-y += recovery.o devlink.o drops.o link.o qos.o rss.o vf.o
xsc_eth-y += fw/link.o fw/port.o fw/qos.o fw/vport.o
xsc_eth-$(CONFIG_DCB) += dcb.o
