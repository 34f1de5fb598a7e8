# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

ifneq ($(KBUILD_EXTMOD),)
ifneq ($(shell printf '%s\n' 7.3 $(VERSION).$(PATCHLEVEL) | sort -V | head -n 1),7.3)
$(error xsc needs Linux 7.3 or later, and this is $(VERSION).$(PATCHLEVEL))
endif
subdir-ccflags-y += -I$(src)/include -I$(src)/include/uapi
obj-$(CONFIG_XSC_PCI) += pci/
obj-$(CONFIG_XSC_ETH) += eth/
obj-$(XSC_TEST_MODULES) += tests/system/modules/
endif

# The code in queue/ takes this side's types from queue_host.h.
ccflags-y += -I$(src)

obj-$(CONFIG_INFINIBAND_XSC) += xsc_ib.o
obj-$(CONFIG_XSC_KUNIT_TEST) += tests/kunit/

# In layers: a file calls only those that come before it here.
xsc_ib-y += events.o queue_host.o
xsc_ib-y += fw/byte_counts.o fw/qp.o fw/reserve.o fw/keys.o
xsc_ib-y += queue/pieces.o queue/status.o queue/cq.o queue/flush.o queue/poll.o
xsc_ib-y += queue/wq.o
xsc_ib-y += address/gids.o address/path.o
xsc_ib-$(CONFIG_MIGRATION) += memory/migrate.o
xsc_ib-y += memory/iova.o memory/pin.o
xsc_ib-y += stats/pma.o stats/usage.o
xsc_ib-y += qp/abandon.o qp/failure.o qp/state.o qp/internal.o
xsc_ib-y += assist/completion.o assist/copy.o assist/post.o assist/progress.o
xsc_ib-y += assist/qp.o
xsc_ib-y += ud/frame.o ud/build.o ud/regions.o ud/ring.o ud/recv.o
xsc_ib-y += ud/gsi_queues.o ud/port.o ud/wire.o ud/copier.o ud/send.o
xsc_ib-y += ud/gsi.o ud/qp.o
xsc_ib-y += user/doorbell.o user/ucontext.o
xsc_ib-$(CONFIG_INFINIBAND_USER_ACCESS) += user/methods.o
xsc_ib-y += ah.o counters.o cq.o mr.o post.o qp.o srq.o xsc_ib_sysfs.o
xsc_ib-y += device/query.o device/disassociate.o device/device.o main.o
