# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Fuzzes the driver's capability parser in user space: make [O=DIR] [FUZZ_SECONDS=N]

O ?= build
FUZZ_SECONDS ?= 600

sources := fuzz_caps.c ../../pci/caps.c ../../pci/chips.c
stand_ins := $(patsubst %,$(O)/include/%.h,kunit/visibility $(addprefix linux/, \
	align bits completion ctype export log2 minmax sizes sprintf string unaligned))

.PHONY: fuzz
fuzz: $(O)/fuzz_caps
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=520 -len_control=0 -use_value_profile=1 \
		-artifact_prefix=$(O)/

$(O)/fuzz_caps: $(sources) $(wildcard *.h ../kunit/*.h ../../pci/*.h) $(stand_ins)
	clang -std=gnu2x -g -O1 -Wall -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		-include kernel.h -I$(O)/include -I../../include -I../../include/uapi \
		-DFUZZ_ENTRY=LLVMFuzzerTestOneInput -o $@ $(sources)

$(stand_ins):
	install -D -m 644 /dev/null $@
