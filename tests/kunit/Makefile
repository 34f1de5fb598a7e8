# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

ccflags-y += -I$(src)/../..

obj-y += $(patsubst $(src)/%.c,%.o,$(wildcard $(src)/*_test.c))
