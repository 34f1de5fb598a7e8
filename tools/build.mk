# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#
# Run by tools/build, in the private root. What the guest gets goes into $(STAGE),
# which it lays over that root. A guest may be running, so only what has changed is replaced.

SHELL := /bin/bash
.SHELLFLAGS := -ec -o pipefail

# A second clone then builds in seconds.
export PATH := /usr/lib/ccache:$(PATH)
export CCACHE_DIR := /cache/ccache
export CCACHE_NOHASHDIR := 1

RELEASE := $(notdir $(wildcard $(KERNEL_DIR)/lib/modules/*))
STAGE := $(OUT)/$(KERNEL)/stage
BIN := $(STAGE)/usr/local/bin
MODULES := $(OUT)/$(KERNEL)/modules
STAGED_MODULES := $(STAGE)/usr/lib/modules/$(RELEASE)

# Only Debian's kernel has BTF.
PAHOLE := $(if $(filter debug,$(KERNEL)),none,pahole)

# The debug kernel zeroes what is left uninitialised on the stack, which would hide it.
KCFLAGS := $(if $(filter debug,$(KERNEL)),-ftrivial-auto-var-init=pattern)

# The benchmarks ask for them on Debian's kernel too.
TEST_MODULES ?= $(if $(filter debug,$(KERNEL)),m)

PROGRAM_DIR := tests/system/programs
PROGRAMS := $(patsubst $(PROGRAM_DIR)/%.c,$(OUT)/programs/%,$(wildcard $(PROGRAM_DIR)/*.c))
PROGRAM_LIBRARY := $(patsubst $(PROGRAM_DIR)/%.c,$(OUT)/programs/%.o,$(wildcard $(PROGRAM_DIR)/lib/*.c))
RANDOM_PARTS := $(patsubst $(PROGRAM_DIR)/%.c,$(OUT)/programs/%.o,$(wildcard $(PROGRAM_DIR)/random/*.c))
# One for each MPI library, once the test packages have brought them.
MPI_PROGRAMS := $(patsubst /usr/bin/mpicc.%,$(OUT)/programs/exchange.%,$(wildcard /usr/bin/mpicc.*))
PROGRAM_FLAGS := -O2 -g -D_GNU_SOURCE -Wall -Wextra -Wno-unused-parameter -Werror -MMD -MP \
		 -Wno-missing-field-initializers -Iinclude/uapi -isystem /cache/rdma-core/kernel-headers

guest: modules provider xscstat programs qemu $(OUT)/$(KERNEL)/initrd

# The kernel's own modules, as hard links
STAGED_KERNEL := $(STAGED_MODULES)/.$(notdir $(KERNEL_DIR))

$(STAGED_KERNEL): $(KERNEL_DIR)/image
	rm -rf $(STAGE)/usr/lib/modules
	mkdir -p $(STAGED_MODULES)/updates
	cp -al $(KERNEL_DIR)/lib/modules/$(RELEASE)/. $(STAGED_MODULES)
	ln -sfn usr/lib $(STAGE)/lib
	touch $@

# depmod reads thousands of modules, so it runs only when what it would learn from ours changes.
modules: $(STAGED_KERNEL)
	mkdir -p $(MODULES)
	$(MAKE) -C $(KERNEL_DIR)/build M=/src MO=$(MODULES) W=1 PAHOLE=$(PAHOLE) KCFLAGS=$(KCFLAGS) \
		CONFIG_{XSC_PCI,XSC_ETH,INFINIBAND_XSC}=m XSC_TEST_MODULES=$(TEST_MODULES) modules
	find $(MODULES) -name '*.ko' -exec cp -ut $(STAGED_MODULES)/updates {} +
	cd $(STAGED_MODULES); \
	needs=$$(modinfo updates/*.ko | grep -E '^(name|alias|depends|softdep):'); \
	[[ -f .needs && $$needs == "$$(<.needs)" ]] || { depmod -b $(STAGE) $(RELEASE); echo "$$needs" >.needs; }

provider:
	$(MAKE) -C provider O=$(OUT)/provider RDMA_CORE=/cache/rdma-core DESTDIR=$(STAGE) install

xscstat:
	$(MAKE) -C xscstat O=$(OUT)/xscstat DESTDIR=$(STAGE) install

model:
	$(MAKE) -C model O=$(OUT)/model

programs: $(PROGRAMS) $(OUT)/programs/random_programs $(OUT)/programs/xsc-model tools/guest/xsc-network \
	  $(MPI_PROGRAMS)
	mkdir -p $(BIN)
	cp -ut $(BIN) $^

# Also for make hwcheck, which builds them on the host.
test-programs: $(PROGRAMS)

$(OUT)/programs/%.o: $(PROGRAM_DIR)/%.c
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) -c -o $@ $<

$(PROGRAMS): %: %.o $(PROGRAM_LIBRARY)
	$(CC) -o $@ $^ -Wl,--as-needed -libverbs -lrdmacm -lz -pthread

$(OUT)/programs/random_programs: $(RANDOM_PARTS) $(PROGRAM_LIBRARY)
	$(CC) -o $@ $^ -Wl,--as-needed -libverbs -lz -pthread

$(MPI_PROGRAMS): $(OUT)/programs/exchange.%: $(PROGRAM_DIR)/mpi/exchange.c $(OUT)/programs/lib/check.o
	mpicc.$* $(filter-out -MMD -MP,$(PROGRAM_FLAGS)) -o $@ $^ -libverbs

$(OUT)/programs/xsc-model: tools/guest/xsc-model.c
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) -static -o $@ $< -ljson-c

# The model is a shared library, so QEMU is linked again only when the device's glue changes.
GLUE := model/qemu/xsc.c model/xsc_model.h
QEMU := /cache/qemu/xsc-$(shell cat $(GLUE) | sha256sum | cut -c-12)

qemu: $(QEMU) model
	ln -sf $< $(OUT)/qemu

$(QEMU): | model
	exec 9>/cache/qemu/lock; flock 9; \
	cp $(GLUE) $(OUT)/model/libxscmodel.so /cache/qemu/hw/xsc; \
	ninja -C /cache/qemu/build qemu-system-x86_64; \
	cp /cache/qemu/build/qemu-system-x86_64 $@.new; \
	mv $@.new $@

BOOT_MODULES := virtio_pci virtio_console 9pnet_virtio 9p overlay

$(OUT)/$(KERNEL)/initrd: tools/guest/early-init $(STAGED_KERNEL) | modules
	cd $$(mktemp -d); \
	install -D /usr/bin/busybox bin/busybox; \
	install /src/$< init; \
	modprobe -d $(STAGE) -S $(RELEASE) -aD $(BOOT_MODULES) | \
		awk '$$1 == "insmod" && !seen[$$2]++ { printf "cp %s %02d.ko\n", $$2, NR }' | sh; \
	find . | cpio --quiet -o -H newc >$@

.PHONY: guest modules provider xscstat model programs test-programs qemu
.DELETE_ON_ERROR:

-include $(wildcard $(OUT)/programs/*.d $(OUT)/programs/*/*.d)
