# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

obj-$(CONFIG_XSC_PCI) += xsc/pci/
obj-$(CONFIG_XSC_ETH) += xsc/eth/
