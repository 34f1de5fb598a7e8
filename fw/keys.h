/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Firmware commands for protection domains and memory keys. All may sleep. */
#ifndef XSC_KEYS_H
#define XSC_KEYS_H

#include <linux/xsc/command.h>

#include "reserve.h"

struct xsc_keys {
	struct xsc_device *xdev;
	struct xsc_reserve pds;
	struct xsc_reserve indices;
};

void xsc_keys_start(struct xsc_keys *keys, struct xsc_device *xdev);
void xsc_keys_stop(struct xsc_keys *keys);

/* Never gives PD 0, whose physical keys the card may accept from any QP. */
int xsc_alloc_pd(struct xsc_keys *keys, bool user, u32 *pdn);
void xsc_free_pd(struct xsc_keys *keys, bool user, u32 pdn, bool abandoned);

/* Bits of xsc_region.access. Local reading is always allowed. */
#define XSC_KEY_LOCAL_WRITE	BIT(1)
#define XSC_KEY_REMOTE_READ	BIT(2)
#define XSC_KEY_REMOTE_WRITE	BIT(3)
#define XSC_KEY_REMOTE_ATOMIC	BIT(4)

struct xsc_region {
	u32 pdn;
	bool user;
	u8 access;
	bool physical;		/* addresses are DMA addresses, and the rest is unused */
	u64 iova;
	u64 length;
	unsigned int page_shift;
	struct xsc_pages pages;	/* listed, and of that size */
};

struct xsc_key {
	u32 value;		/* its low byte is random */
	u32 pdn;
	u32 page_count;
	bool user;
	bool physical;
	bool remote;
};

/* A full table gives -ENOMEM. The key of a region with no pages reaches nothing. */
int xsc_create_key(struct xsc_keys *keys, const struct xsc_region *region, struct xsc_key *key);

/* Returns false if the key stays valid until the next reset. */
bool xsc_destroy_key(struct xsc_keys *keys, const struct xsc_key *key);

#endif
