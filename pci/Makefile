# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

obj-$(CONFIG_XSC_PCI) += xsc_pci.o

xsc_pci-y += main.o state.o lifecycle.o boot.o clients.o devlink.o health.o
xsc_pci-y += chips.o caps.o memory.o
xsc_pci-y += mailbox.o command.o interrupts.o eq.o monitor.o trace.o
xsc_pci-y += numbers.o resources.o cq.o qp.o sriov.o congestion.o
xsc_pci-y += stats.o stats_query.o debugfs.o

CFLAGS_trace.o += -I$(src)
