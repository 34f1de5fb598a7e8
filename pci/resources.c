// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Counts what fills the card's tables, and keeps a part for the kernel. */
#include <linux/slab.h>
#include <net/devlink.h>

#include "function.h"

/*
 * The part of each table that is reserved for the kernel. The minimum is enough
 * for QP1 and one assisted QP.
 */
#define XSC_KERNEL_FRACTION	16
#define XSC_KERNEL_MINIMUM	16

/*
 * The kernel's keys use the page table only while they are being destroyed, so
 * its reserve there is capped.
 */
#define XSC_KERNEL_MAX_PAGES	64

/* No RC QP is numbered 0 or 1. */
#define XSC_SPECIAL_QPNS	2

static const struct {
	const char *name;
	u8 full_status;
	const char *hint;
} xsc_kinds[XSC_RESOURCES] = {
	[XSC_RESOURCE_PAGE_TABLE] = {
		"page_table", 0x43,
		"use huge pages, or boot with a translating IOMMU (no iommu=pt); 'rdma resource show mr' names the regions' owners"
	},
	[XSC_RESOURCE_KEYS] = {
		"keys", 0x42,
		"use fewer regions; 'rdma resource show mr' names their owners"
	},
	[XSC_RESOURCE_PDS] = {
		"pds", 0x4a,
		"use fewer PDs; 'rdma resource show pd' names their owners"
	},
	[XSC_RESOURCE_CQS] = {
		"cqs", 0x46,
		"use fewer CQs; 'rdma resource show cq' names their owners"
	},
	[XSC_RESOURCE_QPS] = {
		"qps", 0x48,
		"use fewer QPs; 'rdma resource show qp' names their owners"
	},
};

/* A card's functions draw on the same tables, so their users share a quota. */
struct xsc_card_quotas {
	struct list_head node;
	unsigned int functions;
	char serial[XSC_SERIAL_LEN + 1];
	struct xsc_quota users[XSC_RESOURCES];
};

static LIST_HEAD(xsc_cards);
/* Guards that list, and every quota. */
static DEFINE_SPINLOCK(xsc_quota_lock);

static struct xsc_table *xsc_table_of(struct xsc_device *xdev,
				      enum xsc_resource kind)
{
	return &xsc_function_of(xdev)->resources.tables[kind];
}

static u32 xsc_table_remainder(u32 total, u32 taken)
{
	return total - min(taken, total);
}

static u32 xsc_quota_room(const struct xsc_quota *quota)
{
	return xsc_table_remainder(READ_ONCE(quota->size),
				   READ_ONCE(quota->used));
}

static u32 xsc_table_room(const struct xsc_table *table, bool user)
{
	u32 room = xsc_quota_room(&table->all);

	if (!user)
		return room;
	return min3(room, xsc_quota_room(&table->users),
		    xsc_quota_room(table->card_users));
}

static void xsc_table_add_use(struct xsc_table *table, int change, bool user)
{
	struct xsc_quota *card_users = table->card_users;

	WRITE_ONCE(table->all.used, table->all.used + change);
	if (!user)
		return;
	WRITE_ONCE(table->users.used, table->users.used + change);
	WRITE_ONCE(card_users->used, card_users->used + change);
}

/*
 * Any user can fill a table, and must not be able to flood the log. So a table
 * warns once for its users and once for the kernel.
 */
static bool xsc_table_first_warning(struct xsc_table *table, bool of_users)
{
	return !test_and_set_bit(of_users, &table->logged);
}

int xsc_charge(struct xsc_device *xdev, enum xsc_resource kind, u32 count,
	       bool user)
{
	struct xsc_table *table = xsc_table_of(xdev, kind);
	u32 room;

	spin_lock(&xsc_quota_lock);
	room = xsc_table_room(table, user);
	if (count <= room)
		xsc_table_add_use(table, count, user);
	spin_unlock(&xsc_quota_lock);
	if (count <= room)
		return 0;

	if (xsc_table_first_warning(table, user))
		dev_warn(&xdev->pdev->dev,
			 "resource %s is full (%s wants %u, and %u of %u entries are left): %s\n",
			 xsc_kinds[kind].name,
			 user ? current->comm : "the kernel", count, room,
			 user ? table->users.size : table->all.size,
			 xsc_kinds[kind].hint);
	return -ENOMEM;
}
EXPORT_SYMBOL_GPL(xsc_charge);

void xsc_uncharge(struct xsc_device *xdev, enum xsc_resource kind, u32 count,
		  bool user)
{
	spin_lock(&xsc_quota_lock);
	xsc_table_add_use(xsc_table_of(xdev, kind), -count, user);
	spin_unlock(&xsc_quota_lock);
}
EXPORT_SYMBOL_GPL(xsc_uncharge);

u32 xsc_user_limit(struct xsc_device *xdev, enum xsc_resource kind)
{
	return xsc_table_of(xdev, kind)->users.size;
}
EXPORT_SYMBOL_GPL(xsc_user_limit);

u32 xsc_user_room(struct xsc_device *xdev, enum xsc_resource kind)
{
	return xsc_table_room(xsc_table_of(xdev, kind), true);
}
EXPORT_SYMBOL_GPL(xsc_user_room);

/*
 * Firmware can run out before the quota does, since it also serves other hosts,
 * and a region needs consecutive entries.
 */
void xsc_table_log_shortage(struct xsc_function *fn,
			    const struct xsc_reply_header *reply)
{
	for (int kind = 0; kind < XSC_RESOURCES; kind++)
		if (xsc_kinds[kind].full_status == reply->status &&
		    xsc_table_first_warning(&fn->resources.tables[kind], false))
			dev_warn(xsc_dev(fn),
				 "resource %s is full (firmware finds no room): %s\n",
				 xsc_kinds[kind].name, xsc_kinds[kind].hint);
}

static u32 xsc_table_size(struct xsc_device *xdev, enum xsc_resource kind)
{
	const struct xsc_caps *caps = &xdev->caps;
	u32 port = xsc_max_port_queues(xdev);

	switch (kind) {
	case XSC_RESOURCE_PAGE_TABLE:
		return caps->max_mtt;
	case XSC_RESOURCE_KEYS:
		return caps->max_mr;
	case XSC_RESOURCE_PDS:
		return caps->max_pd;
	case XSC_RESOURCE_CQS:
		return xsc_table_remainder(caps->max_cq, port);
	default:
		/* The port's send queues may lie outside the raw range. */
		return xsc_table_remainder(caps->max_qp, caps->raw_qps +
					   XSC_SPECIAL_QPNS + port);
	}
}

static void xsc_table_set_quotas(struct xsc_function *fn,
				 enum xsc_resource kind)
{
	struct xsc_quota *card_users = &fn->resources.card->users[kind];
	u32 size = xsc_table_size(&fn->xdev, kind);
	u32 kept;

	kept = max(size / XSC_KERNEL_FRACTION, XSC_KERNEL_MINIMUM);
	if (kind == XSC_RESOURCE_PAGE_TABLE)
		kept = min(kept, XSC_KERNEL_MAX_PAGES);

	fn->resources.tables[kind] = (struct xsc_table){
		.all.size = size,
		.users.size = xsc_table_remainder(size, kept),
		.card_users = card_users,
	};
	/* Functions may report different sizes. The card has the largest. */
	WRITE_ONCE(card_users->size,
		   max(card_users->size, xsc_table_remainder(size, kept)));
}

static struct xsc_card_quotas *xsc_table_find_card(const char *serial)
{
	struct xsc_card_quotas *card;

	list_for_each_entry(card, &xsc_cards, node)
		if (*serial && !strcmp(card->serial, serial))
			return card;
	return NULL;
}

static int xsc_table_join_card(struct xsc_function *fn)
{
	struct xsc_card_quotas *card, *fresh = kzalloc_obj(*fresh);

	if (!fresh)
		return -ENOMEM;
	strscpy(fresh->serial, fn->xdev.caps.serial);

	spin_lock(&xsc_quota_lock);
	card = xsc_table_find_card(fresh->serial) ?: fresh;
	if (!card->functions++)
		list_add(&card->node, &xsc_cards);
	fn->resources.card = card;
	for (int kind = 0; kind < XSC_RESOURCES; kind++)
		xsc_table_set_quotas(fn, kind);
	spin_unlock(&xsc_quota_lock);

	if (card != fresh)
		kfree(fresh);
	return 0;
}

static u64 xsc_table_get_use(void *priv)
{
	struct xsc_table *table = priv;

	return READ_ONCE(table->all.used);
}

/* All that processes cannot get any more, whoever has taken it. */
static u64 xsc_table_get_users_use(void *priv)
{
	struct xsc_table *table = priv;

	return table->users.size - xsc_table_room(table, true);
}

static int xsc_table_register_quota(struct devlink *devlink, const char *name,
				    u32 size, u64 id, u64 parent,
				    devlink_resource_occ_get_t *get,
				    struct xsc_table *table)
{
	struct devlink_resource_size_params params;
	int err;

	devlink_resource_size_params_init(&params, size, size, 1,
					  DEVLINK_RESOURCE_UNIT_ENTRY);
	err = devl_resource_register(devlink, name, size, id, parent, &params);
	if (!err)
		devl_resource_occ_get_register(devlink, id, get, table);
	return err;
}

static int xsc_table_register(struct xsc_function *fn, enum xsc_resource kind)
{
	struct xsc_table *table = &fn->resources.tables[kind];
	struct devlink *devlink = priv_to_devlink(fn);
	u64 id = kind + 1;

	return xsc_table_register_quota(devlink, xsc_kinds[kind].name,
					table->all.size, id,
					DEVLINK_RESOURCE_ID_PARENT_TOP,
					xsc_table_get_use, table) ?:
	       xsc_table_register_quota(devlink, "user", table->users.size,
					id + XSC_RESOURCES, id,
					xsc_table_get_users_use, table);
}

void xsc_resources_exit(struct xsc_function *fn)
{
	struct xsc_card_quotas *card = fn->resources.card;

	devl_resources_unregister(priv_to_devlink(fn));
	if (!card)
		return;

	spin_lock(&xsc_quota_lock);
	fn->resources.card = NULL;
	if (!--card->functions) {
		list_del(&card->node);
		kfree(card);
	}
	spin_unlock(&xsc_quota_lock);
}

/*
 * Registers the resources anew, since firmware may report other sizes after a
 * reset, and devlink cannot change those of a registered resource.
 */
int xsc_resources_renew(struct xsc_function *fn)
{
	int err;

	xsc_resources_exit(fn);
	err = xsc_table_join_card(fn);
	for (int kind = 0; !err && kind < XSC_RESOURCES; kind++)
		err = xsc_table_register(fn, kind);
	return err;
}
