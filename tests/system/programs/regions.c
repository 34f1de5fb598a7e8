// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Memory regions of every shape cover exactly the bytes that were registered. */
#include <fcntl.h>
#include <linux/udmabuf.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/work.h"

#define HUGE_PAGE (2 * MIB)
#define GUARD 0x5a
#define EDGE 5000

static u8 *map(size_t size, int protection, int flags, int fd)
{
	void *memory = mmap(NULL, size, protection, flags, fd, 0);

	if (memory == MAP_FAILED)
		fail("mmap: %m");
	return memory;
}

static u8 *map_anonymous(size_t size, int flags)
{
	return map(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1);
}

/* Two huge pages' worth, aligned to one. */
static u8 *map_advised(int advice)
{
	u8 *memory = (u8 *)roundup((uintptr_t)map_anonymous(3 * HUGE_PAGE, 0), HUGE_PAGE);

	check_equal(madvise(memory, 2 * HUGE_PAGE, advice), 0);
	return memory;
}

static enum ibv_wc_status reach(struct pair *pair, enum ibv_wr_opcode opcode,
				const struct ibv_mr *mr, u64 iova, u32 length)
{
	enum ibv_wc_status status;
	struct request request;

	prepare(&request, pair, opcode, length, 1);
	request.wr.wr.rdma.remote_addr = iova;
	request.wr.wr.rdma.rkey = mr->rkey;
	post(&pair->a, &request.wr);
	status = next_completion(pair->a.qp->send_cq).status;
	if (status)
		reconnect(pair);
	return status;
}

/* Moves bytes both ways at an offset, naming the region first by its rkey and then by its lkey. */
static void check_spot(struct pair *pair, const struct ibv_mr *mr, u8 *memory, u64 iova,
		       size_t offset, u32 length)
{
	struct pair backward = { pair->b, pair->a };
	struct request request;

	fill_pattern(pair->a.buffer, length, offset);
	check_equal(reach(pair, IBV_WR_RDMA_WRITE, mr, iova + offset, length), IBV_WC_SUCCESS);
	check(has_pattern(memory + offset, length, offset));

	fill_pattern(memory + offset, length, ~offset);
	prepare(&request, &backward, IBV_WR_RDMA_WRITE, length, 2);
	request.sge[0] = (struct ibv_sge) { iova + offset, length, mr->lkey };
	post(&backward.a, &request.wr);
	expect_sent(&backward.a, 2);
	check(has_pattern(pair->a.buffer, length, ~offset));
}

static void check_region(struct pair *pair, struct ibv_mr *mr, u8 *memory, u64 iova)
{
	const size_t length = mr->length, edge = MIN(length, EDGE);

	memory[-1] = GUARD;
	memory[length] = GUARD;
	check_spot(pair, mr, memory, iova, 0, edge);
	check_spot(pair, mr, memory, iova, (length - edge) / 2, edge);
	check_spot(pair, mr, memory, iova, length - edge, edge);
	check_equal(reach(pair, IBV_WR_RDMA_WRITE, mr, iova + length, 1), IBV_WC_REM_ACCESS_ERR);
	check_equal(reach(pair, IBV_WR_RDMA_READ, mr, iova - 1, 2), IBV_WC_REM_ACCESS_ERR);
	check(memory[-1] == GUARD && memory[length] == GUARD);
	check_equal(ibv_dereg_mr(mr), 0);
}

static void check_shapes(u8 *memory)
{
	static const struct {
		size_t offset, length;
		u64 iova;
	} shapes[] = {
		{ 77, 1, 77 },
		{ HUGE_PAGE - 3001, 6007, HUGE_PAGE - 3001 },
		{ 1, 2 * HUGE_PAGE - 2, 1ULL << 40 | 1 },
		/* These IOVAs allow only smaller pages than the memory has. */
		{ 64 * KIB, HUGE_PAGE, 0 },
		{ 4 * KIB + 5, HUGE_PAGE, 0xfedcba9876543005 },
	};
	struct pair pair = new_pair((struct options) {});

	for_each(shape, shapes) {
		u8 *start = memory + shape->offset;

		trying("%zu bytes at %#zx, IOVA %#llx", shape->length, shape->offset, shape->iova);
		check_region(&pair, must(ibv_reg_mr_iova(pair.b.qp->pd, start, shape->length,
							 shape->iova, ALL_ACCESS)),
			     start, shape->iova);
	}
}

static void small_pages(void)
{
	check_shapes(map_advised(MADV_NOHUGEPAGE));
}

static void transparent_huge_pages(void)
{
	check_shapes(map_advised(MADV_HUGEPAGE));
}

static void hugetlb_pages(void)
{
	check_shapes(map_anonymous(2 * HUGE_PAGE, MAP_HUGETLB));
}

static int new_dma_buf(int file, size_t size)
{
	struct udmabuf_create create = { .memfd = file, .size = size };
	int buffer;

	check_equal(ftruncate(file, size), 0);
	check_equal(fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK), 0);
	buffer = ioctl(open("/dev/udmabuf", O_RDWR), UDMABUF_CREATE, &create);
	check(buffer >= 0);
	return buffer;
}

static void dma_buf_is_split_but_never_copied(void)
{
	int buffer = new_dma_buf(memfd_create("dma-buf", MFD_ALLOW_SEALING), 4 * KIB);
	struct pair pair = new_pair((struct options) { .sges = 16 });
	struct ibv_mr *mr = must(ibv_reg_dmabuf_mr(pair.a.qp->pd, 0, 8, 0, buffer, ALL_ACCESS));
	struct ibv_srq *srq = must(ibv_create_srq(mr->pd, &(struct ibv_srq_init_attr) {
		.attr = { 1, 16 },
	}));
	struct ibv_recv_wr *bad_receive, receive = { .num_sge = 16 };
	struct ibv_send_wr *bad;
	struct request request;

	prepare(&request, &pair, IBV_WR_SEND, 8, 1);
	for (; request.wr.num_sge < 16; request.wr.num_sge++)
		request.sge[request.wr.num_sge] = (struct ibv_sge) { 0, 8, mr->lkey };
	receive.sg_list = request.sge;
	check_equal(ibv_post_send(pair.a.qp, &request.wr, &bad), EOPNOTSUPP);
	check_equal(ibv_post_recv(pair.a.qp, &receive, &bad_receive), EOPNOTSUPP);
	check_equal(ibv_post_srq_recv(srq, &receive, &bad_receive), EOPNOTSUPP);

	request.wr.opcode = IBV_WR_RDMA_WRITE;
	post(&pair.a, &request.wr);
	expect_sent(&pair.a, 1);
}

static void dma_buf(void)
{
	struct pair pair = new_pair((struct options) {});
	const size_t size = MIB, offset = 4 * KIB + 9, length = size - 2 * offset;
	int file = memfd_create("dma-buf", MFD_ALLOW_SEALING), buffer = new_dma_buf(file, size);
	struct ibv_pd *pd = pair.b.qp->pd;
	const u64 iova = 0x70000009;

	check_region(&pair, must(ibv_reg_dmabuf_mr(pd, offset, length, iova, buffer, ALL_ACCESS)),
		     map(size, PROT_READ | PROT_WRITE, MAP_SHARED, file) + offset, iova);

	check_refused(ibv_reg_dmabuf_mr(pd, 0, size + 1, 0, buffer, ALL_ACCESS), EINVAL);
	/* This is how NCCL asks whether dma-bufs work. */
	check_refused(ibv_reg_dmabuf_mr(pd, 0, 0, 0, -1, 0), EBADF);
}

static void empty_region_reaches_nothing(void)
{
	struct pair pair = new_pair((struct options) {});
	struct ibv_mr *mr = must(ibv_reg_mr(pair.b.qp->pd, pair.b.buffer + 1, 0, ALL_ACCESS));

	check_equal(reach(&pair, IBV_WR_RDMA_READ, mr, (uintptr_t)mr->addr, 1),
		    IBV_WC_REM_ACCESS_ERR);
}

static void flags_of_nccl_and_ucx_are_accepted(void)
{
	new_region(device_a()->pd, 4 * KIB, ALL_ACCESS | IBV_ACCESS_RELAXED_ORDERING);
}

static void impossible_regions_are_refused(void)
{
	u8 *memory = map(8 * KIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1);
	struct ibv_pd *pd = device_a()->pd;

	check_refused(ibv_reg_mr(pd, memory, 4 * KIB, ALL_ACCESS), EFAULT);
	check_refused(ibv_reg_mr(pd, memory, device_a()->limits.max_mr_size + 1, 0), EINVAL);
	check_refused(ibv_reg_mr(pd, memory, ~0UL, 0), EINVAL);
	check_refused(ibv_reg_mr_iova(pd, memory, 8 * KIB, -4 * KIB, 0), EINVAL);
	check_refused(ibv_reg_mr_iova(pd, memory, 4 * KIB, 1, 0), EINVAL);
}

/* Registers the same memory until that fails or the array is full, and then undoes it all. */
static size_t count_registrations(u8 *memory, size_t length)
{
	struct ibv_mr *regions[100];
	size_t count;

	for (count = 0; count < ARRAY_SIZE(regions); count++) {
		regions[count] = ibv_reg_mr(device_a()->pd, memory, length, IBV_ACCESS_LOCAL_WRITE);
		if (!regions[count]) {
			check_equal(errno, ENOMEM);
			break;
		}
	}
	for (size_t i = 0; i < count; i++)
		check_equal(ibv_dereg_mr(regions[i]), 0);
	return count;
}

static void full_translation_table_leaks_nothing(void)
{
	const size_t length = 16 * MIB;
	u8 *memory = map_anonymous(length, 0);
	size_t count;

	check_equal(madvise(memory, length, MADV_NOHUGEPAGE), 0);
	count = count_registrations(memory, length);
	check(count > 0 && count < 100);
	check_equal(count_registrations(memory, length), count);
	/* As much in huge pages takes a fraction of the entries. */
	check_equal(count_registrations(map_anonymous(length, MAP_HUGETLB), length), 100);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(small_pages),
		CASE(transparent_huge_pages),
		CASE(hugetlb_pages),
		CASE(dma_buf),
		CASE(dma_buf_is_split_but_never_copied),
		CASE(empty_region_reaches_nothing),
		CASE(flags_of_nccl_and_ucx_are_accepted),
		CASE(impossible_regions_are_refused),
		CASE(full_translation_table_leaks_nothing),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
