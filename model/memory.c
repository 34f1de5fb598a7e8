// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Protection domains, keys, and access to memory through them. */

#include "command.h"
#include "queues.h"

#define FIRST_KEY_INDEX	0x103
#define FIRST_MTT	0x10
#define ACCESS_ALL	0x1f

u8 alloc_pd(struct request *req)
{
	struct xsc_model *fn = req->fn;
	struct pd *pd = NULL;

	if (fn->live[OBJ_PD] < fn->set->pd_limit)
		pd = object_new(fn, OBJ_PD, 0, 0, MAX_OBJECTS, sizeof(*pd));
	if (!pd)
		return STATUS_NO_PDN;
	reply(req, 8, 4, pd->object.number);
	return STATUS_OK;
}

u8 dealloc_pd(struct request *req)
{
	struct pd *pd = object_named(req->fn, OBJ_PD, arg(req, 8, 4), req->name);

	if (!pd)
		return STATUS_INVAL_RES;
	if (pd->users)
		complain_in_use(req->fn, "PD", pd->object.number);
	object_free(&pd->object, OBJ_PD);
	return STATUS_OK;
}

void pd_use(struct xsc_model *fn, u32 pdn, int change)
{
	struct pd *pd = object_find(fn, OBJ_PD, pdn);

	if (pd && (change > 0 || pd->users))
		pd->users += change;
}

u8 create_mkey(struct request *req)
{
	struct xsc_model *fn = req->fn;
	struct key *key = NULL;

	if (fn->live[OBJ_KEY] < fn->set->key_limit)
		key = object_new(fn, OBJ_KEY, 1, FIRST_KEY_INDEX, MAX_OBJECTS, sizeof(*key));
	if (!key)
		return STATUS_NO_MPT;
	reply(req, 8, 4, key->object.number);
	return STATUS_OK;
}

static void invalidate(struct key *key)
{
	struct xsc_model *fn = key->object.owner;

	if (!key->valid)
		return;
	bitmap_fill(fn->card->mtt_used, key->mtt_base, key->mtt_count, false);
	fn->mtt_entries -= key->mtt_count;
	pd_use(fn, key->pdn, -1);
	key->valid = false;
}

void key_free(struct key *key)
{
	invalidate(key);
	object_free(&key->object, OBJ_KEY);
}

static void clear_stale_key(struct card *card, u32 index)
{
	struct key *key = card->stale_keys[index];

	if (!key)
		return;
	key->object.owner->stale_keys--;
	card->stale_keys[index] = NULL;
	free(key);
}

void stale_keys_clear(struct xsc_model *fn)
{
	for (u32 index = 0; fn->stale_keys; index++)
		if (fn->card->stale_keys[index] && fn->card->stale_keys[index]->object.owner == fn)
			clear_stale_key(fn->card, index);
}

u8 destroy_mkey(struct request *req)
{
	struct xsc_model *fn = req->fn;
	struct key *key = object_named(fn, OBJ_KEY, arg(req, 8, 4) >> fn->chip->key_shift,
				       req->name);

	if (!key)
		return STATUS_INVAL_RES;
	/* This does not clear the entry, though it is how the vendor lets go of a physical key. */
	if (key->valid && key->physical) {
		fn->card->stale_keys[key->object.number] = memcpy(zalloc(sizeof(*key)), key,
								  sizeof(*key));
		fn->stale_keys++;
	} else if (key->valid) {
		complain_in_use(fn, "key index", key->object.number);
	}
	key_free(key);
	return STATUS_OK;
}

u8 dereg_mr(struct request *req)
{
	struct key *key = object_named(req->fn, OBJ_KEY, arg(req, 8, 4), req->name);

	if (!key)
		return STATUS_INVAL_RES;
	if ((!key->valid || !key->mtt_count) && unheard_of(req, "this for a key without pages"))
		return STATUS_BAD_PARAM;
	invalidate(key);
	return STATUS_OK;
}

static u8 page_shift(const struct chip *chip, u8 page_mode)
{
	static const u8 shifts[] = { 12, 16, 21, 30 };

	for (u32 i = 0; i < ARRAY_SIZE(shifts); i++)
		if (page_mode == (chip->diamond ? shifts[i] : i))
			return shifts[i];
	return 0;
}

static u8 check_region(struct request *req, const struct key *key)
{
	u64 max_length = req->fn->chip->max_region_length;
	u64 pages;

	if (!(key->access & ACCESS_LOCAL_READ) || key->access & ~ACCESS_ALL)
		return reject(req, "bad access rights %#x", key->access);
	if (arg(req, 31, 1) > 1)
		return reject(req, "map_en is neither 0 nor 1");
	if (key->physical && (key->mtt_count || key->length || key->start))
		return reject(req, "a physical key has pages, a length or an address");
	if (key->physical)
		return STATUS_OK;

	if (!key->length && unheard_of(req, "an empty region"))
		return STATUS_BAD_PARAM;
	if (!key->page_shift)
		return reject(req, "there is no page_mode %u", (u32)arg(req, 30, 1));
	if (key->length > max_length || (key->length && key->start + key->length - 1 < key->start))
		return reject(req, "the region is too long");
	pages = div_round_up(low_bits(key->start, key->page_shift) + key->length,
			     BIT(key->page_shift));
	if (key->length && key->mtt_count != pages)
		return reject(req, "%u pages for a region that spans %u", key->mtt_count,
			      (u32)pages);
	return STATUS_OK;
}

static void grow_mtt(struct card *card, u32 length)
{
	struct mtt_entry *larger = zalloc(length * sizeof(*larger));

	if (card->mtt)
		memcpy(larger, card->mtt, card->mtt_length * sizeof(*larger));
	free(card->mtt);
	card->mtt = larger;
	card->mtt_length = length;
}

static u8 allocate_mtt(struct xsc_model *fn, struct key *key)
{
	struct card *card = fn->card;
	u32 first = fn->set->low_numbers ? 0 : FIRST_MTT;

	if (!key->mtt_count)
		return STATUS_OK;
	key->mtt_base = bitmap_find(card->mtt_used, first, first + fn->set->mtt_size,
				    key->mtt_count);
	if (key->mtt_base == NO_NUMBER)
		return STATUS_NO_MTT;
	bitmap_fill(card->mtt_used, key->mtt_base, key->mtt_count, true);
	if (key->mtt_base + key->mtt_count > card->mtt_length)
		grow_mtt(card, 2 * (key->mtt_base + key->mtt_count));
	for (u32 i = key->mtt_base; i < key->mtt_base + key->mtt_count; i++)
		card->mtt[i] = (struct mtt_entry) { .key_index = key->object.number };
	fn->mtt_entries += key->mtt_count;
	return STATUS_OK;
}

u8 set_mpt(struct request *req)
{
	struct xsc_model *fn = req->fn;
	u32 full_key = arg(req, 20, 4), index = full_key >> fn->chip->key_shift;
	struct key *key, region = {
		.object = { .owner = fn, .number = index },
		.valid = true,
		.pdn = arg(req, 8, 4),
		.mtt_count = arg(req, 12, 4),
		.length = arg(req, 24, 4) << 32 | arg(req, 16, 4),
		.key_byte = full_key,
		.access = arg(req, 29, 1),
		.page_shift = page_shift(fn->chip, arg(req, 30, 1)),
		.physical = arg(req, 31, 1),
		.start = arg(req, 32, 8),
	};
	u8 status = check_region(req, &region);

	if (status)
		return status;
	if (low_bits(full_key, fn->chip->key_shift) >> 8)
		return reject(req, "key %#x has bits between its index and its key byte", full_key);
	if (!index) {
		if (!region.physical)
			return reject(req, "index 0 is only for the local DMA key");
		fn->key_zero = fn->key_zero ?: zalloc(sizeof(region));
		*fn->key_zero = region;
		return STATUS_OK;
	}

	key = object_named(fn, OBJ_KEY, index, req->name);
	if (!key || ((region.pdn || !region.physical) &&
		     !object_named(fn, OBJ_PD, region.pdn, req->name)))
		return STATUS_INVAL_RES;
	/* A physical entry has no pages to lose, and the vendor writes over such entries. */
	if (key->valid && !key->physical)
		return reject(req, "index %#x still holds a region", index);
	status = allocate_mtt(fn, &region);
	if (status)
		return status;
	invalidate(key);
	clear_stale_key(fn->card, index);
	region.object = key->object;
	*key = region;
	pd_use(fn, key->pdn, 1);
	reply(req, 8, 4, key->mtt_base);
	return STATUS_OK;
}

u8 set_mtt(struct request *req)
{
	struct xsc_model *fn = req->fn;
	u32 first = arg(req, 8, 4), pages = arg(req, 12, 4);
	struct key *key = NULL;

	if (first < fn->card->mtt_length)
		key = object_find(fn, OBJ_KEY, fn->card->mtt[first].key_index);
	if (!key || !key->valid || first < key->mtt_base ||
	    (u64)first + pages > key->mtt_base + key->mtt_count) {
		if (fn->objects_lost)
			return STATUS_INVAL_RES;
		return reject(req, "%u entries from %#x are not within one region", pages, first);
	}
	if (pages > 1024)
		return reject(req, "no driver is known to send over 1024 pages");
	if (!page_list_ok(req, 16, pages, BIT(key->page_shift)))
		return STATUS_BAD_PARAM;
	for (u32 i = 0; i < pages; i++) {
		fn->card->mtt[first + i].address = arg(req, 16 + 8 * i, 8);
		fn->card->mtt[first + i].written = true;
	}
	return STATUS_OK;
}

static const struct key *find_key(struct qp *qp, u32 full_key, enum access access)
{
	const struct xsc_model *fn = qp->object.owner;
	u32 index = full_key >> fn->chip->key_shift;
	const struct key *key = index ? object_find(fn, OBJ_KEY, index) : fn->key_zero;

	if (!key || !key->valid)
		key = index < MAX_OBJECTS ? fn->card->stale_keys[index] : NULL;
	if (!key || key->object.owner != fn || key->key_byte != (u8)full_key ||
	    !(key->access & access))
		return NULL;
	if (key->physical && qp->type == QP_RC && !fn->set->rc_dma_keys)
		return NULL;
	if (key->physical && (!index || !key->pdn || !fn->set->physical_pd_check))
		return key;
	return key->pdn == qp->pdn ? key : NULL;
}

static enum memory_result copy(struct xsc_model *fn, u64 address, void *buf, u32 length,
			       enum access access)
{
	bool done = access & (ACCESS_LOCAL_WRITE | ACCESS_REMOTE_WRITE) ?
		    dma_write(fn, address, buf, length, "data") :
		    dma_read(fn, address, buf, length, "data");

	return done ? MEMORY_OK : MEMORY_FAULT;
}

/* ACCESS_ATOMIC alone reads; together with ACCESS_LOCAL_WRITE it writes. */
enum memory_result memory_access(struct qp *qp, const struct segment *segment, u32 offset,
				 void *buf, u32 length, enum access access)
{
	struct xsc_model *fn = qp->object.owner;
	u64 address = segment->address + offset;
	const struct key *key;

	if (!length)
		return MEMORY_OK;
	/* Raw queues, and the send side of QP1, have plain DMA addresses. */
	if (qp_is_raw(qp) || segment->unchecked ||
	    (qp->type == QP_MAD && access == ACCESS_LOCAL_READ))
		return buf ? copy(fn, address, buf, length, access) : MEMORY_OK;

	key = find_key(qp, segment->key, access);
	if (!key)
		return MEMORY_DENIED;
	if (key->physical)
		return buf ? copy(fn, address, buf, length, access) : MEMORY_OK;
	if (address < key->start || length > key->length ||
	    address - key->start > key->length - length)
		return MEMORY_DENIED;

	while (buf && length) {
		u64 page = (address >> key->page_shift) - (key->start >> key->page_shift);
		const struct mtt_entry *entry = &fn->card->mtt[key->mtt_base + page];
		u64 in_page = low_bits(address, key->page_shift);
		u32 piece = min(length, BIT(key->page_shift) - in_page);

		if (!entry->written)
			return MEMORY_DENIED;
		if (copy(fn, entry->address + in_page, buf, piece, access))
			return MEMORY_FAULT;
		address += piece;
		buf = (u8 *)buf + piece;
		length -= piece;
	}
	return MEMORY_OK;
}

enum memory_result memory_scatter(struct qp *qp, const struct segment *segments, u32 count,
				  u32 offset, void *buf, u32 length, enum access access)
{
	for (const struct segment *segment = segments; length && count--; segment++) {
		enum memory_result result;
		u32 piece;

		if (offset >= segment->length) {
			offset -= segment->length;
			continue;
		}
		piece = min(length, segment->length - offset);
		result = memory_access(qp, segment, offset, buf, piece, access);
		if (result)
			return result;
		if (buf)
			buf = (u8 *)buf + piece;
		length -= piece;
		offset = 0;
	}
	return MEMORY_OK;
}
