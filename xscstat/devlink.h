/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What devlink says of a PCI function. On failure each of these leaves errno set. */
#ifndef XSCSTAT_DEVLINK_H
#define XSCSTAT_DEVLINK_H

#include "xscstat.h"

struct resource {
	__u64 used;
	__u64 size;
};

/* EINVAL or EOPNOTSUPP if the function has no such reporter or parameter. */
bool read_health(const char *pci_address, const char *reporter, bool *healthy);
bool read_switch(const char *pci_address, const char *parameter, bool *on);

/* The part of a resource that processes may have */
bool read_users_share(const char *pci_address, const char *name, struct resource *share);

#endif
