# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#
# make O=DIR          DIR/libxscmodel.so
# make O=DIR check    the unit and property tests, under ASan and UBSan, as TAP
# make O=DIR fuzz     each libFuzzer target, for FUZZ_SECONDS

ifndef O
$(error Name the build directory with O=DIR)
endif

FUZZ_SECONDS ?= 600
CFLAGS ?= -O2 -g

TESTS := ../tests/model
FLAGS := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers \
	-Werror -MMD -MP -I.
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
LDLIBS := -ldeflate

LIBRARY := $(patsubst %.c,%.o,$(wildcard *.c))
RIG := $(patsubst $(TESTS)/%.c,%.o,$(wildcard $(TESTS)/rig*.c $(TESTS)/hostile.c))
SUITES := $(patsubst $(TESTS)/%.c,%.o,$(wildcard $(TESTS)/test_*.c $(TESTS)/main.c))
FUZZERS := packet wqe mailbox

vpath %.c $(TESTS)

$(O)/libxscmodel.so: $(addprefix $(O)/lib/,$(LIBRARY))
	$(CC) -shared -Wl,-soname,$(@F),-z,defs $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(O)/lib/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(CFLAGS) -fPIC -fvisibility=hidden -c -o $@ $<

check: $(O)/model-tests
	@$<

$(O)/model-tests: $(addprefix $(O)/check/,$(LIBRARY) $(RIG) $(SUITES))
	@$(CC) $(SANITIZE) -o $@ $^ $(LDLIBS)

$(O)/check/%.o: %.c Makefile
	@mkdir -p $(@D)
	@$(CC) $(FLAGS) $(SANITIZE) -c -o $@ $<

fuzz: $(FUZZERS:%=$(O)/fuzz-%)
	set -e; for fuzzer in $^; do \
		mkdir -p $$fuzzer.corpus; \
		$$fuzzer -max_total_time=$(FUZZ_SECONDS) -max_len=256 -len_control=0 \
			-artifact_prefix=$$fuzzer. $$fuzzer.corpus; \
	done

$(FUZZERS:%=$(O)/fuzz-%): $(O)/fuzz-%: $(TESTS)/fuzz.c $(addprefix $(O)/fuzz/,$(LIBRARY) $(RIG))
	clang $(FLAGS) $(SANITIZE) -fsanitize=fuzzer -DTARGET=hostile_$* -o $@ \
		$(filter-out %.h,$^) $(LDLIBS)

$(O)/fuzz/%.o: %.c Makefile
	@mkdir -p $(@D)
	clang $(FLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link -c -o $@ $<

.PHONY: check fuzz

-include $(wildcard $(O)/*/*.d)
