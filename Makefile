# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

ifneq ($(KBUILD_EXTMOD),)
ifneq ($(shell printf '%s\n' 7.3 $(VERSION).$(PATCHLEVEL) | sort -V | head -n 1),7.3)
$(error xsc needs Linux 7.3 or later, and this is $(VERSION).$(PATCHLEVEL))
endif
subdir-ccflags-y += -I$(src)/include -I$(src)/include/uapi
obj-$(CONFIG_XSC_PCI) += $(patsubst $(src)/%/Makefile,%/,$(wildcard $(src)/pci/Makefile))
obj-$(CONFIG_XSC_ETH) += $(patsubst $(src)/%/Makefile,%/,$(wildcard $(src)/eth/Makefile))
obj-$(XSC_TEST_MODULES) += $(patsubst $(src)/%/Makefile,%/,$(wildcard $(src)/tests/system/modules/Makefile))
endif

# The code in queue/ takes this side's types from queue_host.h.
ccflags-y += -I$(src)

obj-$(CONFIG_INFINIBAND_XSC) += xsc_ib.o
obj-$(CONFIG_XSC_KUNIT_TEST) += tests/kunit/

xsc_ib-y := main.o methods.o ah.o counters.o cq.o device.o memory.o mr.o pma.o post.o qp.o qp_state.o \
	    srq.o ucontext.o xsc_ib_sysfs.o gsi.o gsi_build.o gsi_frame.o gsi_wire.o \
	    queue/completion.o queue/pool.o queue/status.o queue/wq.o
