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

xsc_ib-y := main.o binding.o device.o ucontext.o doorbell.o memory.o mr.o ah.o cq.o srq.o
xsc_ib-y := main.o binding.o device.o ucontext.o methods.o memory.o mr.o ah.o gids.o cq.o srq.o
xsc_ib-y += qp.o qp_state.o post.o failure.o events.o departure.o
xsc_ib-y += assist/completion.o assist/copy.o assist/post.o assist/qp.o
xsc_ib-y += ud/build.o ud/copier.o ud/frame.o ud/gsi.o ud/gsi_verbs.o ud/loopback.o ud/port.o
xsc_ib-y += ud/qp.o ud/recv.o ud/regions.o ud/send.o ud/wire.o
xsc_ib-y += fw/keys.o fw/qp.o fw/reserve.o
xsc_ib-y += window.o
xsc_ib-$(CONFIG_MIGRATION) += gather.o
xsc_ib-y += counters.o pma.o xsc_ib_sysfs.o
xsc_ib-y += queue/cq.o queue/flush.o queue/pieces.o queue/poll.o queue/status.o queue/wq.o
xsc_ib-y += counters.o pma.o usage.o xsc_ib_sysfs.o fw/byte_counts.o
xsc_ib-y += queue/cq.o queue/flush.o queue/poll.o queue/status.o queue/wq.o
xsc_ib-$(CONFIG_INFINIBAND_USER_ACCESS) += methods.o
