# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

obj-$(CONFIG_XSC_ETH) += xsc_eth.o

# In layers: a file calls only those on later lines.
xsc_eth-y += main.o
xsc_eth-y += devlink.o ethtool.o recovery.o
xsc_eth-$(CONFIG_DCB) += dcb.o
xsc_eth-y += datapath/channels.o
xsc_eth-y += datapath/rx.o datapath/tx.o
xsc_eth-y += filters.o link.o qos.o rss.o stats.o vf.o
xsc_eth-y += fw/link.o fw/qos.o fw/vport.o
xsc_eth-y += fw/port.o
