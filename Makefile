# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

ifneq ($(KBUILD_EXTMOD),)
subdir-ccflags-y += -I$(src)/include -I$(src)/include/uapi
obj-$(CONFIG_XSC_PCI) += $(patsubst $(src)/%/Makefile,%/,$(wildcard $(src)/pci/Makefile))
obj-$(CONFIG_XSC_ETH) += $(patsubst $(src)/%/Makefile,%/,$(wildcard $(src)/eth/Makefile))
endif
