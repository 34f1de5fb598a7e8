# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

obj-$(CONFIG_XSC_PCI) += xsc_pci.o

xsc_pci-y += main.o chips.o caps.o lifecycle.o adev.o devlink.o health.o qp1_health.o memory.o
xsc_pci-y += mailbox.o command.o interrupts.o eq.o events.o trace.o
xsc_pci-y += numbers.o cq.o qp.o sriov.o
xsc_pci-y += stats.o stats_query.o debugfs.o

CFLAGS_trace.o += -I$(src)
