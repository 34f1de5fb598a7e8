# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# In a kernel tree this is the tests/ folder of xsc_pci.

ccflags-y += -I$(src)/..

obj-y += caps_test.o debugfs_test.o mailbox_test.o state_test.o
obj-y += fake_function.o stats_cache_test.o stats_query_test.o
