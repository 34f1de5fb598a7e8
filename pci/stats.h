/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How the statistics and their debugfs files fit into the life of a function. */
#ifndef XSC_PCI_STATS_H
#define XSC_PCI_STATS_H

#include <linux/xsc/stats.h>

/* Once for each bind. */
int xsc_stats_create(struct xsc_device *xdev);
void xsc_stats_destroy(struct xsc_device *xdev);

/* After each start of firmware, before the auxiliary drivers start. */
void xsc_stats_start(struct xsc_device *xdev);

/* After the auxiliary drivers have stopped, before the mailbox closes. May be repeated. */
void xsc_stats_stop(struct xsc_device *xdev);

void xsc_debugfs_init(void);
void xsc_debugfs_exit(void);

/* After the first xsc_stats_start(), and before xsc_stats_destroy(). */
void xsc_debugfs_add(struct xsc_device *xdev);
void xsc_debugfs_remove(struct xsc_device *xdev);

#endif
