# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#
# make RDMA_CORE=DIR [O=DIR] [install DESTDIR=DIR]
#
# A provider uses rdma-core's private headers and ABI, so RDMA_CORE is the source
# of the installed libibverbs, configured by CMake in its build/ directory.

ifndef RDMA_CORE
$(error Name the source of the installed rdma-core with RDMA_CORE=DIR)
endif

O ?= .
# Debian's own hardening, so that what is tested and measured is what is packaged
ifndef CFLAGS
CFLAGS := $(shell dpkg-buildflags --get CFLAGS 2>/dev/null || echo -O2 -g)
endif
PROVIDER_DIR ?= $(shell pkg-config --variable=libdir libibverbs)/libibverbs

abi := $(shell sed -n 's/^set(IBVERBS_PABI_VERSION "\(.*\)")/\1/p' $(RDMA_CORE)/CMakeLists.txt)
library := $(O)/libxsc-rdmav$(abi).so
objects := $(patsubst %.c,$(O)/%.o,$(wildcard *.c assist/*.c)) \
	   $(patsubst ../%.c,$(O)/%.o,$(wildcard ../queue/*.c))
# Vectorised, the stores that fill a WQE take more instructions, not fewer.
# Folding the twins among the generations' functions adds a jump.
flags := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wno-unused-parameter -Wno-sign-compare \
	 -fno-strict-aliasing -fno-tree-slp-vectorize -fno-ipa-icf -fPIC -fvisibility=hidden -MMD -MP \
	 -I. -I.. -I../include -I../include/uapi -I$(O) -isystem $(RDMA_CORE)/build/include
# The default on most other CPUs. It shortens the way to a thread's doorbell file.
flags += $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine)),-mtls-dialect=gnu2)

vpath %.c ..

$(library): $(objects)
	$(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,-z,defs -o $@ $^ -libverbs

$(objects): $(O)/%.o: %.c Makefile $(O)/kernel-abi/xsc-abi.h
	@mkdir -p $(@D)
	$(CC) $(flags) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(O)/kernel-abi/xsc-abi.h: ../include/uapi/rdma/xsc-abi.h
	@mkdir -p $(@D)
	python3 $(RDMA_CORE)/buildlib/make_abi_structs.py $< $@

$(O)/xsc.driver:
	@mkdir -p $(@D)
	echo 'driver xsc' >$@

install: $(library) $(O)/xsc.driver
	install -CD -m 644 -t $(DESTDIR)$(PROVIDER_DIR) $<
	install -CD -m 644 -t $(DESTDIR)/etc/libibverbs.d $(O)/xsc.driver

.PHONY: install

-include $(objects:.o=.d)
