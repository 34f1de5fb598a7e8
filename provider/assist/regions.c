// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A context's regions by key, so that the CPU can check and copy an SGE as the card would. */
#include <unistd.h>

#include "assist.h"

#define XSC_REGIONS_CHANGING	(1U << 31)

/* Outlasts the copy of a short message. */
#define XSC_SPINS		1000

static struct xsc_regions *regions_of(struct ibv_context *context)
{
	return &to_xsc_context(context)->regions;
}

static __attribute__((cold)) void wait_to_read(struct xsc_regions *regions)
{
	regions->readers--;
	xsc_mutex_lock(&regions->writer);
	regions->readers++;
	xsc_mutex_unlock(&regions->writer);
}

/* A read-write lock. Taking pthread's would cost more than checking and copying a short SGE. */
static __always_inline void begin_reading(struct xsc_regions *regions)
{
	if (++regions->readers & XSC_REGIONS_CHANGING)
		wait_to_read(regions);
}

static __always_inline void end_reading(struct xsc_regions *regions)
{
	regions->readers--;
}

static void begin_change(struct xsc_regions *regions)
{
	xsc_mutex_lock(&regions->writer);
	regions->readers |= XSC_REGIONS_CHANGING;
	for (int tries = 0; regions->readers != XSC_REGIONS_CHANGING; tries++)
		if (tries > XSC_SPINS)
			usleep(1);
}

static void end_change(struct xsc_regions *regions)
{
	regions->readers &= ~XSC_REGIONS_CHANGING;
	xsc_mutex_unlock(&regions->writer);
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

	begin_change(regions);
	mr->next = *first;
	*first = mr;
	regions->dmabufs += mr->is_dmabuf;
	end_change(regions);
}

/* Also waits for a copy that is under way. */
void xsc_remove_region(struct xsc_mr *mr)
{
	struct xsc_regions *regions = regions_of(mr->vmr.ibv_mr.context);
	struct xsc_mr **link = bucket(regions, mr->vmr.ibv_mr.lkey);

	begin_change(regions);
	while (*link != mr)
		link = &(*link)->next;
	*link = mr->next;
	regions->dmabufs -= mr->is_dmabuf;
	end_change(regions);
}

static __always_inline struct xsc_mr *find(struct xsc_regions *regions, u32 key)
{
	struct xsc_mr *mr = *bucket(regions, key);

	while (mr && mr->vmr.ibv_mr.lkey != key)
		mr = mr->next;
	return mr;
}

/* The region, if it lets @pd have the first @length bytes of @sge. @mr has passed before. */
static __always_inline struct xsc_mr *authorize(struct xsc_regions *regions, struct ibv_pd *pd,
						struct xsc_mr *mr, const struct ibv_sge *sge,
						u32 length, bool write)
{
	u64 end;

	if (!mr || mr->vmr.ibv_mr.lkey != sge->lkey) {
		mr = find(regions, sge->lkey);
		if (!mr || mr->pd_handle != pd->handle || (write && !mr->writable))
			return NULL;
	}
	return __builtin_add_overflow(sge->addr - mr->iova, length, &end) || end > mr->length ?
	       NULL : mr;
}

bool xsc_find_dmabuf(struct ibv_pd *pd, const struct ibv_sge *sges, u32 count)
{
	struct xsc_regions *regions = regions_of(pd->context);
	bool found = false;

	begin_reading(regions);
	for (u32 i = 0; i < count && !found; i++) {
		struct xsc_mr *mr = find(regions, sges[i].lkey);

		found = mr && mr->is_dmabuf;
	}
	end_reading(regions);
	return found;
}

bool xsc_keys_allow(struct ibv_pd *pd, const struct ibv_sge *sges, u32 count, bool write)
{
	struct xsc_regions *regions = regions_of(pd->context);
	struct xsc_mr *mr = NULL;

	begin_reading(regions);
	for (; count && (mr = authorize(regions, pd, mr, sges, sges->length, write)); count--)
		sges++;
	end_reading(regions);
	return !count;
}

/* The SGEs have at least @length bytes. Returns false at the first that its key forbids. */
static __always_inline bool copy(struct ibv_pd *pd, const struct ibv_sge *sge, void *staged,
				 u32 length, bool write)
{
	struct xsc_regions *regions = regions_of(pd->context);
	struct xsc_mr *mr = NULL;

	begin_reading(regions);
	for (; length; sge++) {
		u32 bytes = min(length, sge->length);
		void *memory;

		mr = authorize(regions, pd, mr, sge, bytes, write);
		if (!mr || mr->is_dmabuf)
			break;
		memory = mr->memory + (sge->addr - mr->iova);
		memcpy(write ? memory : staged, write ? staged : memory, bytes);
		staged += bytes;
		length -= bytes;
	}
	end_reading(regions);
	return !length;
}

bool xsc_gather(struct ibv_pd *pd, const struct ibv_sge *sges, void *to, u32 length)
{
	return copy(pd, sges, to, length, false);
}

bool xsc_scatter(struct ibv_pd *pd, const struct ibv_sge *sges, const void *from, u32 length)
{
	return copy(pd, sges, (void *)from, length, true);
}
