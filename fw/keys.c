// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Firmware commands for protection domains and memory keys. */
#include <linux/random.h>
#include <linux/xsc/resources.h>

#include "keys.h"

#define XSC_OP_CREATE_MKEY	0x200
#define XSC_OP_DESTROY_MKEY	0x202
#define XSC_OP_DEREG_MR		0x205
#define XSC_OP_SET_MPT		0x206
#define XSC_OP_SET_MTT		0x207
#define XSC_OP_ALLOC_PD		0x800
#define XSC_OP_DEALLOC_PD	0x801

#define XSC_KEY_LOCAL_READ	BIT(0)

struct xsc_mpt_request {
	struct xsc_request_header header;
	__be32 pdn;
	__be32 page_count;
	__be32 length_low;
	__be32 key;
	__be32 length_high;
	u8 reserved;
	u8 access;
	u8 page_mode;
	u8 physical;
	__be64 iova;
};

static_assert(sizeof(struct xsc_mpt_request) == 40);

/* If firmware offers PD 0, hold on to it and ask again, so that nobody is ever given it. */
static int xsc_get_pdn(struct xsc_device *xdev, u32 *pdn)
{
	int err;

	do {
		err = xsc_simple_call(xdev, XSC_OP_ALLOC_PD, 0, pdn);
		if (err)
			return err;
		*pdn &= XSC_NUMBER;
		err = xsc_claim_numbers(xdev, XSC_OBJECT_PD, *pdn, 1);
	} while (!err && !*pdn);

	if (err == -ENOMEM)
		xsc_release_object(xdev, XSC_OP_DEALLOC_PD, *pdn);
	return err;
}

static void xsc_put_pdn(struct xsc_device *xdev, u32 pdn)
{
	xsc_disclaim_number(xdev, XSC_OBJECT_PD, pdn);
	xsc_release_object(xdev, XSC_OP_DEALLOC_PD, pdn);
}

static const struct xsc_reserve_ops xsc_pd_ops = {
	.alloc = xsc_get_pdn,
	.free = xsc_put_pdn,
	.reusable = true,
};

int xsc_alloc_pd(struct xsc_keys *keys, bool user, u32 *pdn)
{
	int err;

	if (xsc_has_failed(keys->xdev))
		return -ENODEV;
	err = xsc_charge(keys->xdev, XSC_RESOURCE_PDS, 1, user);
	if (err)
		return err;
	err = xsc_reserve_take(&keys->pds, pdn);
	if (err)
		xsc_uncharge(keys->xdev, XSC_RESOURCE_PDS, 1, user);
	return err;
}

void xsc_free_pd(struct xsc_keys *keys, bool user, u32 pdn, bool abandoned)
{
	if (!abandoned)
		xsc_reserve_give(&keys->pds, pdn);
	xsc_uncharge(keys->xdev, XSC_RESOURCE_PDS, 1, user);
}

static int xsc_get_key(struct xsc_device *xdev, u32 *key)
{
	unsigned int shift = xdev->chip->key_index_shift;
	u32 index;
	int err;

	err = xsc_simple_call(xdev, XSC_OP_CREATE_MKEY, 0, &index);
	if (err)
		return err;

	/* Refuse index 0, which the card may let any QP use. */
	index &= XSC_NUMBER;
	if (!index || index > U32_MAX >> shift) {
		xsc_fail(xdev, "firmware gave an impossible key index");
		return -EIO;
	}
	*key = index << shift | get_random_u8();
	err = xsc_claim_numbers(xdev, XSC_OBJECT_KEY, index, 1);
	if (err == -ENOMEM)
		xsc_release_object(xdev, XSC_OP_DESTROY_MKEY, *key);
	return err;
}

static void xsc_put_key(struct xsc_device *xdev, u32 key)
{
	xsc_disclaim_number(xdev, XSC_OBJECT_KEY, key >> xdev->chip->key_index_shift);
	xsc_release_object(xdev, XSC_OP_DESTROY_MKEY, key);
}

/* Not reusable: no card is known to accept an index again before DESTROY_MKEY. */
static const struct xsc_reserve_ops xsc_key_ops = {
	.alloc = xsc_get_key,
	.free = xsc_put_key,
};

static u8 xsc_page_mode(struct xsc_device *xdev, unsigned int page_shift)
{
	if (xdev->chip->page_mode_is_shift)
		return page_shift;
	return hweight64(xdev->caps.mr_page_sizes & (BIT_ULL(page_shift) - 1));
}

static int xsc_set_mpt(struct xsc_device *xdev, const struct xsc_region *region, u32 key,
		       u32 *first_mtt)
{
	struct xsc_mpt_request request = {
		.header = XSC_REQUEST(XSC_OP_SET_MPT, 0),
		.pdn = cpu_to_be32(region->pdn),
		.key = cpu_to_be32(key),
		.access = region->access | XSC_KEY_LOCAL_READ,
		.physical = region->physical,
	};
	struct xsc_short_reply reply;
	int err;

	if (!region->physical) {
		request.page_count = cpu_to_be32(region->pages.count);
		request.length_low = cpu_to_be32(lower_32_bits(region->length));
		request.length_high = cpu_to_be32(upper_32_bits(region->length));
		request.page_mode = xsc_page_mode(xdev, region->page_shift);
		request.iova = cpu_to_be64(region->iova);
	}
	err = xsc_call(xdev, &request, &reply);
	*first_mtt = be32_to_cpu(reply.value);
	return err;
}

static int xsc_charge_key(struct xsc_device *xdev, const struct xsc_key *key)
{
	int err = xsc_charge(xdev, XSC_RESOURCE_KEYS, 1, key->user);

	if (err)
		return err;
	err = xsc_charge(xdev, XSC_RESOURCE_PAGE_TABLE, key->page_count, key->user);
	if (err)
		xsc_uncharge(xdev, XSC_RESOURCE_KEYS, 1, key->user);
	return err;
}

static void xsc_uncharge_key(struct xsc_device *xdev, const struct xsc_key *key)
{
	xsc_uncharge(xdev, XSC_RESOURCE_PAGE_TABLE, key->page_count, key->user);
	xsc_uncharge(xdev, XSC_RESOURCE_KEYS, 1, key->user);
}

int xsc_create_key(struct xsc_keys *keys, const struct xsc_region *region, struct xsc_key *key)
{
	struct xsc_device *xdev = keys->xdev;
	u32 first_mtt;
	int err;

	*key = (struct xsc_key){
		.pdn = region->pdn,
		.page_count = region->pages.count,
		.user = region->user,
		.physical = region->physical,
		.remote = region->access & ~XSC_KEY_LOCAL_WRITE,
	};
	err = xsc_charge_key(xdev, key);
	if (err)
		return err;
	err = xsc_reserve_take(&keys->indices, &key->value);
	if (err)
		goto err_uncharge;
	if (!key->physical && !key->page_count)
		return 0;

	err = xsc_set_mpt(xdev, region, key->value, &first_mtt);
	if (err)
		goto err_give;
	if (key->page_count)
		err = xsc_write_pages(xdev, XSC_OP_SET_MTT, first_mtt, &region->pages);
	/* The key must not stay valid: its page table entries may still be another region's. */
	if (err && !xsc_destroy_key(keys, key))
		xsc_fail(xdev, "firmware will not undo a registration");
	return err;

err_give:
	xsc_reserve_give(&keys->indices, key->value);
err_uncharge:
	xsc_uncharge_key(xdev, key);
	return err;
}

/*
 * The vendor's drivers only release a physical key's index, which may leave all memory open to
 * the PD's next holder. Only DEREG_MR clears a key, and it is known to work only on one with
 * pages, so give the key a page. If that fails, DEREG_MR is still the lesser risk.
 */
static void xsc_make_key_paged(struct xsc_device *xdev, const struct xsc_key *key)
{
	struct xsc_region region = {
		.pdn = key->pdn,
		.length = 1,
		.page_shift = XSC_PAGE_SHIFT,
		.pages.count = 1,
	};
	u32 first_mtt;

	xsc_set_mpt(xdev, &region, key->value, &first_mtt);
}

bool xsc_destroy_key(struct xsc_keys *keys, const struct xsc_key *key)
{
	struct xsc_device *xdev = keys->xdev;
	u32 index = key->value >> xdev->chip->key_index_shift;
	bool destroyed = true;

	if (key->physical)
		xsc_make_key_paged(xdev, key);
	if (key->physical || key->page_count)
		destroyed = xsc_release_object(xdev, XSC_OP_DEREG_MR, index);
	if (destroyed)
		xsc_reserve_give(&keys->indices, key->value);
	xsc_uncharge_key(xdev, key);
	return destroyed;
}

/* Cannot fail: with an empty reserve, callers ask firmware themselves. */
void xsc_keys_start(struct xsc_keys *keys, struct xsc_device *xdev)
{
	keys->xdev = xdev;
	xsc_reserve_init(&keys->pds, xdev, &xsc_pd_ops);
	xsc_reserve_init(&keys->indices, xdev, &xsc_key_ops);
	xsc_reserve_fill(&keys->pds);
	xsc_reserve_fill(&keys->indices);
}

void xsc_keys_stop(struct xsc_keys *keys)
{
	xsc_reserve_empty(&keys->indices);
	xsc_reserve_empty(&keys->pds);
	if (xsc_holds_number(keys->xdev, XSC_OBJECT_PD, 0))
		xsc_put_pdn(keys->xdev, 0);
}
