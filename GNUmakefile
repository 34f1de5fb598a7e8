# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#
# The commands of this repository. make prefers this file; kbuild reads Makefile.

KDIR ?= /lib/modules/$(shell uname -r)/build
O ?= build

# To kbuild, O means something else.
MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))

output := $(abspath $(O))
kbuild := $(MAKE) -C $(KDIR) M=$(CURDIR) MO=$(output)/modules \
	  CONFIG_XSC_PCI=m CONFIG_XSC_ETH=m CONFIG_INFINIBAND_XSC=m
in_provider := $(MAKE) -C provider O=$(output)/provider RDMA_CORE=$(abspath $(RDMA_CORE))
in_xscstat := $(MAKE) -C xscstat O=$(output)/xscstat

.DEFAULT_GOAL := all
.PHONY: $(shell sed -n 's/^\([a-z-]*\):.*/\1/p' GNUmakefile)

## With no card. These build in a private Debian root, outside the checkout.

demo: ## Boot two emulated cards, run ib_write_bw between them and show the counters
	@tools/vm -- tools/guest/demo </dev/null

check: ## Linters, KUnit, the model's tests and the system tests
	@tools/check

lint: ## The linters alone
	@tools/lint

bench: ## The benchmarks, each beside its peer
	@tests/bench/run

soak: ## The long system tests
	@tests/run-system breadth tests/system/soak_*

fuzz: ## Each fuzzer for ten minutes, or FUZZ_SECONDS
	@tools/setup fuzz
	@tools/env sh -ec 'for part in tests/fuzz model; do \
		make -C $$part O=$$OUT/$$part FUZZ_SECONDS="$$1" fuzz; done' - "$${FUZZ_SECONDS:-600}"

coverage: ## The lines of the modules that the system tests run
	@tools/coverage

html: ## The manual, in dist/html
	@tools/setup lint
	@mkdir -p dist/html
	@tools/env sh -ec 'sphinx-build -qW -d /tmp/trees Documentation /tmp/html; tar -cC /tmp html' | \
		tar -xC dist

deb: ## Debian packages, in dist/
	@tools/deb

check-deb: ## Install those packages in a clean guest, use them and remove them
	@tools/check packages

check-export: ## Build the exported driver for four architectures, and the exported provider
	@tools/check export

## On a host with a card.

all: modules provider xscstat ## Build for the kernel in KDIR and the rdma-core source in RDMA_CORE

install: install-modules install-provider install-xscstat ## Install that, under DESTDIR if given

clean: ## Remove build/ and dist/
	rm -rf build dist

hwcheck: ## Test the card DEV without disturbing it, and write a report; PEER adds UD
	@test -n "$$DEV" || { echo 'Name the RDMA device: DEV=NAME' >&2; exit 2; }
	@mkdir -p $(output)/bait
	+@$(MAKE) -s -C $(KDIR) M=$(CURDIR)/tests/system/modules/bait MO=$(output)/bait modules
	+@$(MAKE) -s -f tools/build.mk OUT=$(output) test-programs
	@PATH="$(output)/programs:$$PATH" BAIT=$(output)/bait/xsc_bait.ko tests/hardware/run "$$DEV"

## For upstream.

export: ## Put the driver in the tree KERNEL, or the provider in the tree RDMA_CORE
	@test -n "$$KERNEL$$RDMA_CORE" || { echo 'Name a tree: KERNEL=DIR or RDMA_CORE=DIR' >&2; exit 2; }
	@test -z "$$KERNEL" || tools/export kernel "$$KERNEL"
	@test -z "$$RDMA_CORE" || tools/export rdma-core "$$RDMA_CORE"

help: ## This list
	@awk -F ':.* ## ' '/^## / { print gap substr($$0, 4); gap = "\n" } \
		/^[a-z-]+:.* ## / { printf "  make %-14s%s\n", $$1, $$2 }' GNUmakefile

modules:
	@test -d $(KDIR) || { echo "No kernel headers in $(KDIR): install them, or set KDIR" >&2; exit 2; }
	@mkdir -p $(output)/modules
	+$(kbuild) modules

install-modules: modules
	+$(kbuild) INSTALL_MOD_PATH=$(DESTDIR) modules_install
# kbuild skips this when the headers come without System.map, as Debian's do.
	test -n "$(DESTDIR)" || depmod $$($(MAKE) -s --no-print-directory -C $(KDIR) kernelrelease)

provider:
	+$(in_provider)

install-provider: provider
	+$(in_provider) install

xscstat:
	+$(in_xscstat)

install-xscstat: xscstat
	+$(in_xscstat) install
