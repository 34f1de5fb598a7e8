// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/module.h>

#include "function.h"

MODULE_DESCRIPTION("Yunsilicon XSC PCI function driver");
MODULE_LICENSE("Dual BSD/GPL");
