// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The doorbell files, through which a process without the doorbell page rings. */
#include <dirent.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/datagram.h"
#include "lib/raw.h"
#include "lib/rings.h"

#define THREADS		8

static int count_descriptors(void)
{
	DIR *directory = must(opendir("/proc/self/fd"));
	int count = 0;

	while (readdir(directory))
		count++;
	closedir(directory);
	return count;
}

static void check_rings_only(int file, unsigned long command, unsigned long own)
{
	trying("command %#lx", command);
	for (unsigned long number = own & ~1023UL; number <= (own | 1023); number++)
		check_equal(raw_ring(file, command, number), number == own ? 0 : ENOENT);
	for (int bit = 10; bit < 64; bit++)
		check_equal(raw_ring(file, command, own ^ 1UL << bit), ENOENT);
}

/* The queues beside ours are the kernel's, and those of a second context. */
static void only_own_queues_ring(void)
{
	struct ibv_context *context = must(ibv_open_device(device_a()->context->device));
	struct device other = { context, device_a()->limits, must(ibv_alloc_pd(context)),
				device_a()->gid };
	struct pair neighbours = { new_end(&other, (struct options) {}),
				   new_end(device_b(), (struct options) {}) };
	struct raw_qp qp = new_raw_qp();

	connect_ends(&neighbours.a, &neighbours.b);
	new_ud_end(&other, (struct options) {});
	check_traffic(&neighbours);
	raw_connect(qp.handle, &neighbours.b);
	check_rings_only(qp.file, XSC_IB_RING_SEND, qp.number);
	check_rings_only(qp.file, XSC_IB_RING_RECV, qp.number);
	for (enum xsc_arm arm = 0; arm < XSC_ARM_COUNT; arm++)
		check_rings_only(qp.file, XSC_IB_RING_CQ(arm), qp.cq_number);
	check_rings_only(qp.file, XSC_IB_RING_UD_SEND,
			 new_ud_end(device_a(), (struct options) {}).qp->qp_num);
	check_traffic(&neighbours);
}

static atomic_uint doomed;
static atomic_bool done;

static void *ring_doomed_qp(void *unused)
{
	int file = open_doorbell_file(device_a()->context->cmd_fd);

	while (!done)
		raw_ring(file, XSC_IB_RING_UD_SEND, doomed);
	return NULL;
}

/* A ring that outlived its QP would touch freed memory, which the debug kernel reports. */
static void destroyed_queues_do_not_ring(void)
{
	int file = open_doorbell_file(device_a()->context->cmd_fd);
	struct end end = new_end(device_a(), (struct options) {});
	u32 number = end.qp->qp_num;
	pthread_t thread;

	destroy_end(&end);
	check_equal(raw_ring(file, XSC_IB_RING_SEND, number), ENOENT);
	for (u32 cqn = 0; cqn < 1024; cqn++)
		check_equal(raw_ring(file, XSC_IB_RING_CQ(XSC_ARM_ANY), cqn), ENOENT);

	check_equal(pthread_create(&thread, NULL, ring_doomed_qp, NULL), 0);
	for (int i = 0; i < 20; i++) {
		end = new_ud_end(device_a(), (struct options) {});
		doomed = end.qp->qp_num;
		destroy_end(&end);
		check_equal(raw_ring(file, XSC_IB_RING_UD_SEND, doomed), ENOENT);
	}
	done = true;
	check_equal(pthread_join(thread, NULL), 0);
}

static void files_end_with_their_context(void)
{
	int fd = open_raw(), before = count_descriptors(), file;
	struct ibv_context *context = must(ibv_open_device(device_a()->context->device));

	check_equal(ibv_destroy_cq(must(ibv_create_cq(context, 1, NULL, NULL, 0))), 0);
	check_equal(ibv_close_device(context), 0);
	check_equal(count_descriptors(), before);

	raw_get_context(fd);
	file = open_doorbell_file(fd);
	check_equal(raw_ring(file, XSC_IB_RING_SEND, 0), ENOENT);
	close(fd);
	check_equal(raw_ring(file, XSC_IB_RING_SEND, 0), EIO);
}

static void qps_take_no_descriptor(void)
{
	struct options small = { .depth = 16, .buffer_size = 4 * KIB };
	struct pair pair = new_pair(small);
	int before = count_descriptors();

	for (int i = 0; i < 40; i++) {
		pair = new_pair(small);
		check_traffic(&pair);
	}
	check_equal(count_descriptors(), before);
}

static pthread_barrier_t all_have_rung;

static void *ring_and_wait(void *pair)
{
	post_simple(pair, IBV_WR_RDMA_WRITE, 8, 1);
	expect_sent(&((struct pair *)pair)->a, 1);
	pthread_barrier_wait(&all_have_rung);
	return (void *)(long)last_doorbell_file;
}

/* Returns how many files they have used. */
static int ring_from_threads(struct pair *pairs)
{
	pthread_t threads[THREADS];
	void *files[THREADS];
	int different = 0;

	pthread_barrier_init(&all_have_rung, NULL, THREADS);
	for (int i = 0; i < THREADS; i++)
		check_equal(pthread_create(&threads[i], NULL, ring_and_wait, &pairs[i]), 0);
	for (int i = 0, first; i < THREADS; i++) {
		check_equal(pthread_join(threads[i], &files[i]), 0);
		for (first = 0; files[first] != files[i];)
			first++;
		different += first == i;
	}
	return different;
}

static struct pair *pair_per_thread(void)
{
	static struct pair pairs[THREADS];

	for (int i = 0; i < THREADS; i++)
		pairs[i] = new_pair((struct options) {});
	return pairs;
}

/* The kernel's side of a ring writes only to the file. */
static void threads_share_no_file(void)
{
	struct pair *pairs = pair_per_thread();
	int before;

	check_equal(ring_from_threads(pairs), THREADS);
	before = count_descriptors();
	check_equal(ring_from_threads(pairs), THREADS);
	check_equal(count_descriptors(), before);
}

static void threads_ring_with_no_descriptor_to_spare(void)
{
	struct pair *pairs = pair_per_thread();

	check_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit) { 3, 3 }), 0);
	check_equal(ring_from_threads(pairs), 1);
}

static void threads_leave_descriptors_to_the_application(void)
{
	struct pair *pairs = pair_per_thread();
	int most = count_descriptors() + THREADS / 2, before = count_descriptors();

	check_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit) { most, most }), 0);
	ring_from_threads(pairs);
	check_equal(count_descriptors(), before);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(only_own_queues_ring),
		CASE(destroyed_queues_do_not_ring),
		CASE(files_end_with_their_context),
		CASE(qps_take_no_descriptor),
		CASE(threads_share_no_file),
		CASE(threads_ring_with_no_descriptor_to_spare),
		CASE(threads_leave_descriptors_to_the_application),
	};

	return run_cases(cases, ARRAY_SIZE(cases), argv);
}
