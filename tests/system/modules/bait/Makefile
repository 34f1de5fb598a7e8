# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
obj-m += xsc_bait.o
