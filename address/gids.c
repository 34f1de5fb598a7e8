// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The card has no GID table, so it would go on sending from an address that is gone, and
 * perhaps someone else's by now. This table takes its place. It is read under RCU.
 *
 * A path names its source by index. The core gives no index out again while an address
 * handle or a QP refers to it, and replaces an interface's GIDs when its MAC address changes.
 */
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <rdma/ib_cache.h>

#include "address.h"

struct xsc_gid {
	union ib_gid gid;
	u8 mac[ETH_ALEN];
	u16 vlan_id;		/* 0 without a tag */
	bool tagged;
	struct hlist_head qps;	/* those that send from it, under the table's lock */
	struct rcu_head rcu;
};

/*
 * Here and not with the others: xarrays set up in one file share a lock class, and this lock,
 * unlike theirs, is taken with interrupts on.
 */
void xsc_ib_init_gids(struct xsc_ib_dev *dev)
{
	xa_init(&dev->gids);
}

int xsc_ib_add_gid(const struct ib_gid_attr *attr, void **context)
{
	struct xsc_gid *entry = kzalloc_obj(*entry);
	u16 vlan_id;
	int err;

	if (!entry)
		return -ENOMEM;
	err = rdma_read_gid_l2_fields(attr, &vlan_id, entry->mac);
	if (err)
		goto err_free;

	entry->gid = attr->gid;
	entry->tagged = vlan_id < VLAN_N_VID;
	entry->vlan_id = entry->tagged ? vlan_id : 0;
	err = xa_insert(&to_xsc_dev(attr->device)->gids, attr->index, entry, GFP_KERNEL);
	if (err)
		goto err_free;
	return 0;

err_free:
	kfree(entry);
	return err;
}

int xsc_ib_del_gid(const struct ib_gid_attr *attr, void **context)
{
	struct xarray *gids = &to_xsc_dev(attr->device)->gids;
	struct hlist_node *next;
	struct xsc_gid *entry;
	struct xsc_qp *qp;

	xa_lock(gids);
	entry = __xa_erase(gids, attr->index);
	hlist_for_each_entry_safe(qp, next, &entry->qps, source_node) {
		hlist_del_init(&qp->source_node);
		xsc_ib_fail_qp(qp, XSC_REPORT_FATAL);
	}
	xa_unlock(gids);
	kfree_rcu(entry, rcu);
	return 0;
}

/* Whether a frame on @path is for the function that sends it, as from one container to another. */
static bool path_is_local(struct xarray *gids, const struct xsc_path *path)
{
	struct xsc_gid *entry;
	unsigned long index;

	if (!memcmp(&path->sgid, &path->dgid, sizeof(path->dgid)))
		return true;
	xa_for_each(gids, index, entry)
		if (entry->vlan_id == path->vlan_id && !memcmp(entry->mac, path->dmac, ETH_ALEN))
			return true;
	return false;
}

/* Fills in the source of @path, whose destination is already set. */
int xsc_ib_set_source(struct xsc_path *path, const struct ib_gid_attr *attr)
{
	struct xarray *gids = &to_xsc_dev(attr->device)->gids;
	struct xsc_gid *entry;

	guard(rcu)();
	entry = xa_load(gids, attr->index);
	if (!entry)
		return -ENODEV;

	path->sgid_index = attr->index;
	path->sgid = entry->gid;
	memcpy(path->smac, entry->mac, ETH_ALEN);
	path->tagged = entry->tagged;
	path->vlan_id = entry->vlan_id;
	path->local = path_is_local(gids, path);
	return 0;
}

bool xsc_ib_has_source(struct xsc_ib_dev *dev, const struct xsc_path *path)
{
	return xa_load(&dev->gids, path->sgid_index);
}

bool xsc_ib_has_gid(struct xsc_ib_dev *dev, const union ib_gid *gid, bool tagged, u16 vlan_id)
{
	struct xsc_gid *entry;
	unsigned long index;

	guard(rcu)();
	xa_for_each(&dev->gids, index, entry)
		if (entry->tagged == tagged && entry->vlan_id == vlan_id &&
		    !memcmp(&entry->gid, gid, sizeof(*gid)))
			return true;
	return false;
}

/* The QP fails when the source of @path goes, or now if it has gone meanwhile. */
void xsc_ib_bind_source(struct xsc_qp *qp, const struct xsc_path *path)
{
	struct xarray *gids = &to_xsc_dev(qp->ibqp.device)->gids;
	struct xsc_gid *entry;

	xa_lock(gids);
	hlist_del_init(&qp->source_node);
	entry = xa_load(gids, path->sgid_index);
	if (entry)
		hlist_add_head(&qp->source_node, &entry->qps);
	else
		xsc_ib_fail_qp(qp, XSC_REPORT_FATAL);
	xa_unlock(gids);
}

void xsc_ib_unbind_source(struct xsc_qp *qp)
{
	struct xarray *gids = &to_xsc_dev(qp->ibqp.device)->gids;

	xa_lock(gids);
	hlist_del_init(&qp->source_node);
	xa_unlock(gids);
}
