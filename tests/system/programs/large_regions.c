// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Regions of REGION_SIZE bytes, which the caller makes more than the page table covers in
 * small pages, can be registered, keep their contents, and are where the card looks for them.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/work.h"

#define PAGE		(4 * KIB)
#define HUGE_PAGE	(2 * MIB)
#define CHUNK		(64 * KIB)

static size_t region_size;

static u8 *map_at(void *addr, size_t size, int protection, int flags, int fd)
{
	void *memory = mmap(addr, size, protection, flags, fd, 0);

	if (memory == MAP_FAILED)
		fail("mmap: %m");
	return memory;
}

/* Addresses that start on a huge page, with nothing usable on either side. */
static u8 *find_room(size_t size)
{
	u8 *room = map_at(NULL, size + 4 * HUGE_PAGE, PROT_NONE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);

	return (u8 *)roundup((uintptr_t)room + 1, HUGE_PAGE);
}

static u8 *map_private(size_t offset, size_t size)
{
	return map_at(find_room(size) + offset, size, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1);
}

static int new_file(size_t size)
{
	int file = memfd_create("region", 0);

	check_equal(ftruncate(file, size), 0);
	return file;
}

/* Gives each page a number of its own. */
static void number_pages(u8 *memory, size_t size)
{
	for (size_t at = 0; at + sizeof(u64) <= size; at += PAGE)
		*(u64 *)(memory + at) = at + 1;
}

static void check_numbers(const u8 *memory, size_t size)
{
	for (size_t at = 0; at + sizeof(u64) <= size; at += PAGE)
		check_equal(*(u64 *)(memory + at), at + 1);
}

static void write_to(struct pair *pair, const struct ibv_mr *mr, u64 iova, size_t offset)
{
	u32 length = MIN(CHUNK, mr->length - offset);
	struct request request;

	fill_pattern(pair->a.buffer, length, offset);
	prepare(&request, pair, IBV_WR_RDMA_WRITE, length, 1);
	request.wr.wr.rdma.remote_addr = iova + offset;
	request.wr.wr.rdma.rkey = mr->rkey;
	post(&pair->a, &request.wr);
	expect_sent(&pair->a, 1);
	check(has_pattern(mr->addr + offset, length, offset));
}

/* The stride is no multiple of a page, and at some point straddles each size of entry. */
static void check_reach(struct pair *pair, const struct ibv_mr *mr, u64 iova)
{
	for (size_t offset = 0; offset < mr->length; offset += mr->length / 61 + 1)
		write_to(pair, mr, iova, offset);
	for (size_t entry = CHUNK; entry < mr->length; entry *= 2)
		write_to(pair, mr, iova, roundup(iova + 1 + PAGE, entry) - iova - PAGE);
	write_to(pair, mr, iova, mr->length - MIN(CHUNK, mr->length));
}

static void check_region_at(u8 *memory, size_t size, u64 iova)
{
	struct pair pair = new_pair((struct options) {});
	struct ibv_mr *mr;

	number_pages(memory, size);
	mr = must(ibv_reg_mr_iova(pair.b.qp->pd, memory, size, iova, ALL_ACCESS));
	check_numbers(memory, size);
	check_reach(&pair, mr, iova);
	check_equal(ibv_dereg_mr(mr), 0);
}

static void check_region(u8 *memory, size_t size)
{
	check_region_at(memory, size, (uintptr_t)memory);
}

static void whole_huge_pages(void)
{
	check_region(map_private(0, region_size), region_size);
}

static void inside_a_mapping(void)
{
	check_region(map_private(0, region_size + HUGE_PAGE) + 5 * PAGE + 8, region_size);
}

static void shared_memory(void)
{
	check_region(map_at(find_room(region_size), region_size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_FIXED, new_file(region_size)), region_size);
}

static void from_malloc(void)
{
	check_region(must(malloc(region_size)), region_size);
}

static void ragged_ends(void)
{
	static const size_t offsets[] = { PAGE, 17 * PAGE, HUGE_PAGE - PAGE };

	for_each(offset, offsets) {
		u8 *memory = map_private(*offset, region_size);

		trying("a mapping that starts %#zx into a huge page", *offset);
		check_region(memory, region_size);
		check_equal(munmap(memory, region_size), 0);
	}
}

static atomic_bool registered;

/* Counts in every page of the region's first huge page, and finds any count that was lost. */
static void *keep_counting(void *memory)
{
	for (u64 round = 0; !registered; round++)
		for (size_t at = 0; at < HUGE_PAGE; at += PAGE)
			check_equal(atomic_fetch_add((_Atomic u64 *)(memory + at), 1), round);
	return NULL;
}

static void ends_in_use_lose_no_store(void)
{
	u8 *memory = map_private(PAGE, region_size);
	struct ibv_pd *pd = device_b()->pd;
	pthread_t thread;

	check_equal(pthread_create(&thread, NULL, keep_counting, memory), 0);
	for (int i = 0; i < 8; i++) {
		memory[region_size - 1] = i;
		check_equal(ibv_dereg_mr(must(ibv_reg_mr(pd, memory, region_size, ALL_ACCESS))), 0);
		/* A fresh page spoils the far end, so that there is something to move again. */
		check_equal(madvise(memory + region_size - PAGE, PAGE, MADV_DONTNEED), 0);
	}
	registered = true;
	check_equal(pthread_join(thread, NULL), 0);
}

static void pinned_pages_stay_where_they_are(void)
{
	struct pair pair = new_pair((struct options) {});
	u8 *memory = map_private(PAGE, region_size);
	struct ibv_mr *first = must(ibv_reg_mr(pair.b.qp->pd, memory, 2 * PAGE, ALL_ACCESS));

	number_pages(memory, region_size);
	check_refused(ibv_reg_mr(first->pd, memory, region_size, ALL_ACCESS), ENOMEM);
	check_numbers(memory, region_size);
	write_to(&pair, first, (uintptr_t)memory, 0);
}

/* As registration caches do. Whether the first is in a huge page depends on the host. */
static void around_another_region(void)
{
	struct pair pair = new_pair((struct options) {});
	u8 *memory = map_private(2 * PAGE, 80 * MIB + 2 * PAGE);
	struct ibv_mr *inner = must(ibv_reg_mr(pair.b.qp->pd, memory + 5 * MIB, PAGE, ALL_ACCESS));

	check_reach(&pair, must(ibv_reg_mr(inner->pd, memory, 80 * MIB, ALL_ACCESS)),
		    (uintptr_t)memory);
	write_to(&pair, inner, (uintptr_t)inner->addr, 0);
}

static u8 *map_small_pages(size_t size)
{
	u8 *memory = map_private(3 * PAGE, size);

	check_equal(madvise(memory, size, MADV_NOHUGEPAGE), 0);
	return memory;
}

static void refusal_of_huge_pages_is_respected(void)
{
	check_refused(ibv_reg_mr(device_b()->pd, map_small_pages(region_size), region_size,
				 ALL_ACCESS), ENOMEM);
}

/* As fabtests' fi_flood does: each fits the table, but not all of them. */
static void many_buffers(void)
{
	struct pair pair = new_pair((struct options) {});
	struct ibv_mr *regions[136];

	for_each(mr, regions) {
		u8 *memory = must(malloc(region_size / ARRAY_SIZE(regions)));

		*mr = must(ibv_reg_mr(pair.b.qp->pd, memory, region_size / ARRAY_SIZE(regions),
				      ALL_ACCESS));
	}
	for_each(mr, regions)
		write_to(&pair, *mr, (uintptr_t)(*mr)->addr, 0);
}

/* Half of the table is free, in runs of 32 entries, and the region is a fair part of that. */
static void fragmented_table(void)
{
	const size_t run = 32 * PAGE, size = 8 * run;
	u8 *memory = map_small_pages(run);
	struct ibv_mr *regions[1024];
	size_t count = 0;

	while ((regions[count] = ibv_reg_mr(device_b()->pd, memory, run, 0)))
		check(++count < ARRAY_SIZE(regions));
	for (size_t i = 0; i + 1 < count; i += 2)
		check_equal(ibv_dereg_mr(regions[i]), 0);
	check_region(map_private(0, HUGE_PAGE), size);
}

/* The rest need a translating IOMMU. */
static void small_pages_at_any_iova(void)
{
	static const u64 iovas[] = { 8, HUGE_PAGE - PAGE + 8, 0xfedcba9876543008 };
	u8 *memory = map_small_pages(region_size + PAGE) + 8;

	check_region(memory, region_size);
	for_each(iova, iovas) {
		trying("IOVA %#llx", *iova);
		check_region_at(memory, region_size, *iova);
	}
}

/* One file, mapped again and again, stands in for more memory than the guest has. */
static void longest_region(void)
{
	const size_t size = MIN(device_b()->limits.max_mr_size, 9 * KIB * MIB);
	const size_t part = 61 * MIB + PAGE;
	struct pair pair = new_pair((struct options) {});
	u8 *memory = find_room(size + part) + 7 * PAGE;
	int file = new_file(part);

	for (size_t at = 0; at < size + PAGE; at += part)
		map_at(memory + at, part, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file);
	memory += 100;
	check_reach(&pair, must(ibv_reg_mr(pair.b.qp->pd, memory, size, ALL_ACCESS)),
		    (uintptr_t)memory);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(whole_huge_pages),
		CASE(inside_a_mapping),
		CASE(shared_memory),
		CASE(from_malloc),
		CASE(ragged_ends),
		CASE(ends_in_use_lose_no_store),
		CASE(pinned_pages_stay_where_they_are),
		CASE(around_another_region),
		CASE(refusal_of_huge_pages_is_respected),
		CASE(many_buffers),
		CASE(fragmented_table),
		CASE(small_pages_at_any_iova),
		CASE(longest_region),
	};

	region_size = parse_number(getenv("REGION_SIZE") ?: "1088M");
	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
