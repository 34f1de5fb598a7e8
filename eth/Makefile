# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

obj-$(CONFIG_XSC_ETH) += xsc_eth.o

xsc_eth-y += main.o recovery.o channels.o rx.o tx.o filters.o addresses.o
xsc_eth-y += ethtool.o link.o rss.o qos.o vf.o devlink.o
xsc_eth-y += tally.o stats.o drops.o
xsc_eth-y += fw/link.o fw/port.o fw/qos.o fw/unicast.o fw/vport.o
xsc_eth-$(CONFIG_DCB) += dcb.o
