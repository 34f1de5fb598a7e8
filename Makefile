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

xsc_ib-y += abandon.o ah.o binding.o counters.o cq.o departure.o device.o
xsc_ib-y += doorbell.o events.o failure.o gather.o gids.o main.o memory.o mr.o
xsc_ib-y += pma.o post.o qp.o qp_state.o srq.o ucontext.o usage.o window.o
xsc_ib-y += xsc_ib_sysfs.o
xsc_ib-y += assist/completion.o assist/copy.o assist/post.o assist/qp.o
xsc_ib-y += fw/byte_counts.o fw/keys.o fw/qp.o fw/reserve.o
xsc_ib-y += queue/cq.o queue/flush.o queue/pieces.o queue/poll.o queue/status.o
xsc_ib-y += queue/wq.o
xsc_ib-y += ud/build.o ud/copier.o ud/frame.o ud/gsi.o ud/gsi_verbs.o
xsc_ib-y += ud/loopback.o ud/port.o ud/qp.o ud/recv.o ud/regions.o ud/send.o
xsc_ib-y += ud/wire.o
xsc_ib-$(CONFIG_INFINIBAND_USER_ACCESS) += methods.o
