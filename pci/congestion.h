/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef XSC_CONGESTION_H
#define XSC_CONGESTION_H

#include <linux/types.h>

struct xsc_function;

#define XSC_CONGESTION_PARAMS	17

/* The values that the user has chosen. The devlink lock guards them. */
struct xsc_congestion {
	unsigned long chosen;
	u32 values[XSC_CONGESTION_PARAMS];
};

int xsc_congestion_register(struct xsc_function *fn);
void xsc_congestion_unregister(struct xsc_function *fn);
int xsc_restore_congestion(struct xsc_function *fn);

#endif
