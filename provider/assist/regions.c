// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A context's regions by key, so that the CPU can check and copy an SGE as the card would. */
#include "assist.h"

static struct xsc_regions *regions_of(struct ibv_context *context)
{
	return &to_xsc_context(context)->regions;
}

/* The chips keep a key's index in different bits, and the multiplication mixes them all. */
static struct xsc_mr **bucket(struct xsc_regions *regions, u32 key)
{
	return &regions->buckets[key * 0x9e3779b1U >> (32 - XSC_REGION_HASH_BITS)];
}

void xsc_add_region(struct xsc_mr *mr)
{
	struct xsc_regions *regions = regions_of(mr->vmr.ibv_mr.context);
	struct xsc_mr **first = bucket(regions, mr->vmr.ibv_mr.lkey);

	pthread_rwlock_wrlock(&regions->lock);
	mr->next = *first;
	*first = mr;
	regions->dmabufs += mr->is_dmabuf;
	pthread_rwlock_unlock(&regions->lock);
}

/* Also waits for a copy that is under way. */
void xsc_remove_region(struct xsc_mr *mr)
{
	struct xsc_regions *regions = regions_of(mr->vmr.ibv_mr.context);
	struct xsc_mr **link = bucket(regions, mr->vmr.ibv_mr.lkey);

	pthread_rwlock_wrlock(&regions->lock);
	while (*link != mr)
		link = &(*link)->next;
	*link = mr->next;
	regions->dmabufs -= mr->is_dmabuf;
	pthread_rwlock_unlock(&regions->lock);
}

static struct xsc_mr *find(struct ibv_pd *pd, u32 key)
{
	struct xsc_mr *mr = *bucket(regions_of(pd->context), key);

	while (mr && mr->vmr.ibv_mr.lkey != key)
		mr = mr->next;
	return mr;
}

/* The region, if it lets @pd have the first @length bytes of @sge. */
static struct xsc_mr *authorize(struct ibv_pd *pd, const struct ibv_sge *sge, u32 length,
				bool write)
{
	struct xsc_mr *mr = find(pd, sge->lkey);

	if (!mr || mr->pd_handle != pd->handle || (write && !mr->writable) ||
	    length > mr->length || sge->addr - mr->iova > mr->length - length)
		return NULL;
	return mr;
}

bool xsc_names_dmabuf(struct ibv_pd *pd, const struct xsc_entry *entry)
{
	struct xsc_regions *regions = regions_of(pd->context);
	bool found = false;

	if (likely(!regions->dmabufs))
		return false;

	pthread_rwlock_rdlock(&regions->lock);
	for (int i = 0; i < entry->wr.num_sge && !found; i++) {
		struct xsc_mr *mr = find(pd, entry->sges[i].lkey);

		found = mr && mr->is_dmabuf;
	}
	pthread_rwlock_unlock(&regions->lock);
	return found;
}

bool xsc_keys_allow(struct ibv_pd *pd, const struct ibv_sge *sges, u32 count, bool write)
{
	struct xsc_regions *regions = regions_of(pd->context);
	bool allowed = true;

	pthread_rwlock_rdlock(&regions->lock);
	for (u32 i = 0; i < count && allowed; i++)
		allowed = authorize(pd, &sges[i], sges[i].length, write);
	pthread_rwlock_unlock(&regions->lock);
	return allowed;
}

/* The SGEs have at least @length bytes. Returns false at the first that its key forbids. */
static __always_inline bool copy(struct ibv_pd *pd, const struct ibv_sge *sge, void *staged,
				 u32 length, bool write)
{
	struct xsc_regions *regions = regions_of(pd->context);

	pthread_rwlock_rdlock(&regions->lock);
	for (; length; sge++) {
		u32 bytes = min(length, sge->length);
		struct xsc_mr *mr = authorize(pd, sge, bytes, write);
		void *memory;

		if (!mr || mr->is_dmabuf)
			break;
		memory = mr->memory + (sge->addr - mr->iova);
		memcpy(write ? memory : staged, write ? staged : memory, bytes);
		staged += bytes;
		length -= bytes;
	}
	pthread_rwlock_unlock(&regions->lock);
	return !length;
}

bool xsc_gather(struct ibv_pd *pd, const struct xsc_entry *entry, void *to)
{
	return copy(pd, entry->sges, to, entry->length, false);
}

bool xsc_scatter(struct ibv_pd *pd, const struct xsc_entry *entry, const void *from, u32 length)
{
	return copy(pd, entry->sges, (void *)from, length, true);
}
