// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Usage: mpirun ... exchange.mpich|exchange.openmpi [FACTOR|count|ping_pong]
 *
 * Runs each kind of MPI operation at sizes from 1 byte to 4 MiB, each FACTOR times the last,
 * and checks every byte. Whatever algorithms the library picks, each rank has to receive the
 * number of bytes that is printed at the end. "count" runs the atomic operations instead, and
 * "ping_pong" times 8 bytes between two ranks.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/check.h"

#define LARGEST (4 * MIB)

static int rank, ranks, next, previous;
static u8 *sent, *received, *exposed;
static MPI_Win window;

/* Counts the operations, so that what an earlier one left in a buffer cannot pass. */
static u64 turn;

static u64 seed(int from, int to)
{
	return (turn * ranks + from) * ranks + to;
}

static void point_to_point(size_t size)
{
	MPI_Status status;
	int count;

	fill_pattern(sent, size, seed(rank, next));
	MPI_Sendrecv(sent, size, MPI_BYTE, next, 0, received, LARGEST, MPI_BYTE, previous, 0,
		     MPI_COMM_WORLD, &status);
	MPI_Get_count(&status, MPI_BYTE, &count);
	check_equal(count, size);
	check(has_pattern(received, size, seed(previous, rank)));
}

static void allreduce(size_t size)
{
	fill_pattern(sent, size, seed(rank, 0));
	MPI_Allreduce(sent, received, size, MPI_BYTE, MPI_BXOR, MPI_COMM_WORLD);
	for (int from = 0; from < ranks; from++) {
		fill_pattern(sent, size, seed(from, 0));
		for (size_t i = 0; i < size; i++)
			received[i] ^= sent[i];
	}
	check(is_filled(received, size, 0));
}

static void alltoall(size_t size)
{
	for (int to = 0; to < ranks; to++)
		fill_pattern(sent + to * size, size, seed(rank, to));
	MPI_Alltoall(sent, size, MPI_BYTE, received, size, MPI_BYTE, MPI_COMM_WORLD);
	for (int from = 0; from < ranks; from++)
		check(has_pattern(received + from * size, size, seed(from, rank)));
}

static void put(size_t size)
{
	fill_pattern(sent, size, seed(rank, next));
	MPI_Win_fence(0, window);
	MPI_Put(sent, size, MPI_BYTE, next, 0, size, MPI_BYTE, window);
	MPI_Win_fence(0, window);
	check(has_pattern(exposed, size, seed(previous, rank)));
}

static void get(size_t size)
{
	fill_pattern(exposed, size, seed(rank, next));
	MPI_Win_fence(0, window);
	MPI_Get(received, size, MPI_BYTE, previous, 0, size, MPI_BYTE, window);
	MPI_Win_fence(0, window);
	check(has_pattern(received, size, seed(previous, rank)));
}

/* These order their steps with UCX's fence and atomics, which put and get do not use. */
static void count_under_a_lock(void)
{
	u64 one = 1, seen;

	trying("counting on rank %d", rank);
	memset(exposed, 0, sizeof(seen));
	MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
	MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
	MPI_Accumulate(&one, 1, MPI_UINT64_T, 0, 0, 1, MPI_UINT64_T, MPI_SUM, window);
	MPI_Fetch_and_op(&one, &seen, MPI_UINT64_T, 0, 0, MPI_SUM, window);
	MPI_Win_unlock(0, window);
	check(seen >= 1);
	MPI_Barrier(MPI_COMM_WORLD);
	MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
	memcpy(&seen, exposed, sizeof(seen));
	check_equal(seen, rank ? 0 : 2 * ranks);
	if (!rank)
		printf("%d ranks counted to %llu\n", ranks, seen);
}

static void bounce(int rounds)
{
	for (int step = 0; step < 2 * rounds; step++) {
		if (step % 2 == rank)
			MPI_Send(sent, 8, MPI_BYTE, next, 0, MPI_COMM_WORLD);
		else
			MPI_Recv(received, 8, MPI_BYTE, next, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	}
}

/* The best of some runs, since the emulator's host only ever adds. */
static void ping_pong(void)
{
	const int rounds = 50;
	double best = 1e9;

	check_equal(ranks, 2);
	for (int run = 0; run < 10; run++) {
		double time = -MPI_Wtime();

		bounce(rounds);
		time += MPI_Wtime();
		best = time < best ? time : best;
	}
	if (!rank)
		printf("%.1f us each way\n", best * 1e6 / (2 * rounds));
}

static const struct {
	const char *name;
	void (*run)(size_t size);
} operations[] = {
	CASE(point_to_point), CASE(allreduce), CASE(alltoall), CASE(put), CASE(get),
};

static void exchange(size_t factor)
{
	size_t total = 0;

	check(factor > 1);
	for_each(operation, operations) {
		for (size_t size = 1;; size = size * factor < LARGEST ? size * factor : LARGEST) {
			trying("%s of %zu bytes on rank %d", operation->name, size, rank);
			turn++;
			operation->run(size);
			total += size;
			if (size == LARGEST)
				break;
		}
	}
	MPI_Barrier(MPI_COMM_WORLD);
	if (!rank)
		printf("%d ranks each received %zu bytes intact\n", ranks, total);
}

/* MPI's default is to end the job on any error, so no result needs checking. */
int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	next = (rank + 1) % ranks;
	previous = (rank + ranks - 1) % ranks;
	sent = must(calloc(ranks, LARGEST));
	received = must(calloc(ranks, LARGEST));
	MPI_Win_allocate(LARGEST, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window);

	if (argc > 1 && !strcmp(argv[1], "count"))
		count_under_a_lock();
	else if (argc > 1 && !strcmp(argv[1], "ping_pong"))
		ping_pong();
	else
		exchange(argc > 1 ? parse_number(argv[1]) : 2);

	MPI_Win_free(&window);
	MPI_Finalize();
	return 0;
}
