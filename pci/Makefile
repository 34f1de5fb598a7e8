# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

obj-$(CONFIG_XSC_PCI) += xsc_pci.o

# In layers: a file calls only those that come before it here.
xsc_pci-y += trace.o chips.o caps.o resources.o
xsc_pci-y += mailbox/ring.o mailbox/setup.o
xsc_pci-y += recovery/state.o recovery/failure.o recovery/quarantine.o
xsc_pci-y += clients.o numbers.o command.o
xsc_pci-y += queues/affinity.o queues/eq.o queues/cq.o queues/qp.o
xsc_pci-y += devlink/health.o devlink/congestion.o devlink/devlink.o
xsc_pci-y += monitor.o interrupts.o sriov.o boot.o
xsc_pci-y += stats/query.o stats/cache.o debugfs.o
xsc_pci-y += lifecycle.o main.o

CFLAGS_trace.o += -I$(src)
