# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

obj-$(CONFIG_XSC_PCI) += xsc_pci.o

xsc_pci-y += main.o
