# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

obj-$(CONFIG_XSC_PCI) += xsc/pci/
obj-$(CONFIG_XSC_PCI_KUNIT_TEST) += xsc/pci/tests/
obj-$(CONFIG_XSC_ETH) += xsc/eth/
