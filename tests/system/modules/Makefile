# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
obj-m += xsc_verbs_test.o
xsc_verbs_test-y := verbs/cases.o verbs/costs.o verbs/ends.o verbs/wide.o
CFLAGS_verbs/costs.o += -I$(src)/../../..
obj-m += bait/
