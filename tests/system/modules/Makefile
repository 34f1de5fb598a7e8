# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
obj-m += xsc_verbs_test.o
xsc_verbs_test-y := verbs/cases.o verbs/ends.o verbs/wide.o
obj-m += bait/
