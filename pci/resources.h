/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef XSC_PCI_RESOURCES_H
#define XSC_PCI_RESOURCES_H

#include <linux/xsc/command.h>
#include <linux/xsc/resources.h>

struct xsc_function;

struct xsc_quota {
	u32 size;
	u32 used;
};

struct xsc_table {
	struct xsc_quota all;
	struct xsc_quota users;
	struct xsc_quota *card_users;	/* on all of the card's functions */
	unsigned long logged;
};

struct xsc_resources {
	struct xsc_table tables[XSC_RESOURCES];
	struct xsc_card_quotas *card;
};

/* Both need the devlink lock, and nothing to be charged. */
int xsc_resources_renew(struct xsc_function *fn);
void xsc_resources_exit(struct xsc_function *fn);

void xsc_log_shortage(struct xsc_function *fn,
		      const struct xsc_reply_header *reply);

#endif
