# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Fuzzes the driver's parsers in user space: make [O=DIR] [FUZZ_SECONDS=N]

O ?= build
FUZZ_SECONDS ?= 600

stand_ins := $(patsubst %,$(O)/include/%.h,kunit/visibility net/ip rdma/ib_mad rdma/ib_pack \
	$(addprefix linux/,align bitfield bits completion crc32 ctype export log2 minmax sizes \
	sprintf string unaligned))

.PHONY: fuzz
fuzz: fuzz-caps fuzz-frame

max_len := 520
fuzz-frame: max_len := 4300

fuzz-%: $(O)/fuzz_%
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=$(max_len) -len_control=0 -use_value_profile=1 \
		-artifact_prefix=$(O)/

$(O)/fuzz_caps: ../../pci/caps.c ../../pci/chips.c
$(O)/fuzz_caps: extra := -I../../pci
$(O)/fuzz_frame: ../../ud/frame.c
$(O)/fuzz_frame: extra := -include frame_kernel.h -lz

$(O)/fuzz_%: fuzz_%.c $(wildcard *.h ../kunit/pci/*.h ../../ud/*.h ../../pci/*.h) $(stand_ins)
	clang -std=gnu2x -g -O1 -Wall -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		-include kernel.h -I$(O)/include -I../../include -I../../include/uapi \
		-DFUZZ_ENTRY=LLVMFuzzerTestOneInput -o $@ $(filter %.c,$^) $(extra)

$(stand_ins):
	install -D -m 644 /dev/null $@
