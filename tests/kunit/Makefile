# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

ccflags-y += -I$(src)/../..

obj-$(CONFIG_XSC_KUNIT_TEST) += xsc_kunit.o

xsc_kunit-y := module.o $(patsubst $(src)/%.c,%.o,$(wildcard $(src)/*_test.c))
