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

xsc_ib-y += ah.o counters.o cq.o events.o main.o mr.o post.o qp.o srq.o
xsc_ib-y += xsc_ib_sysfs.o
xsc_ib-y += address/gids.o address/path.o
xsc_ib-y += assist/completion.o assist/copy.o assist/post.o assist/progress.o
xsc_ib-y += assist/qp.o
xsc_ib-y += device/device.o device/disassociate.o device/query.o
xsc_ib-y += fw/byte_counts.o fw/keys.o fw/qp.o fw/reserve.o
xsc_ib-y += memory/iova.o memory/migrate.o memory/pin.o
xsc_ib-y += qp/abandon.o qp/failure.o qp/internal.o qp/state.o
xsc_ib-y += queue/cq.o queue/flush.o queue/pieces.o queue/poll.o queue/status.o
xsc_ib-y += queue/wq.o
xsc_ib-y += stats/pma.o stats/usage.o
xsc_ib-y += ud/build.o ud/copier.o ud/frame.o ud/gsi.o ud/gsi_queues.o ud/port.o
xsc_ib-y += ud/qp.o ud/recv.o ud/regions.o ud/ring.o ud/send.o ud/wire.o
xsc_ib-y += user/doorbell.o user/ucontext.o
xsc_ib-$(CONFIG_INFINIBAND_USER_ACCESS) += user/methods.o
