// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Moves messages between the two devices of lib/pair.h, and checks that each arrives intact, once
 * and in order. It sends nothing but those messages, so that counters can be compared with it.
 */
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/work.h"

static const char usage[] =
	"usage: transfer [-o OPERATION] [-n COUNT] [-s SIZE] [-d DEPTH] [-m MTU] [-t CLASS]\n"
	"                [-l SERVICE_LEVEL] [-f FLOW_LABEL]\n"
	"OPERATION is write (the default), write_imm, send, send_imm, read, or mixed: a seeded\n"
	"choice among those, with sizes from 0 to SIZE.";

/* In the order of enum ibv_wr_opcode. */
static const char *const operations[] = { "write", "write_imm", "send", "send_imm", "read",
					  "mixed" };
#define MIXED (IBV_WR_RDMA_READ + 1)

static unsigned int operation = IBV_WR_RDMA_WRITE;
static u64 count = 1, size = 4 * KIB, depth = 16;
static enum ibv_mtu mtu = IBV_MTU_4096;
static struct ibv_ah_attr path;
static struct pair pair;

struct message {
	enum ibv_wr_opcode opcode;
	u32 length;
	size_t offset;
	u8 *source, *target;
};

static struct message describe(u64 id)
{
	struct message message = { operation, size, id % depth * size };
	u32 random[2];
	bool reading;

	if (operation == MIXED) {
		fill_pattern(random, sizeof(random), id);
		message.opcode = random[0] % MIXED;
		message.length = random[1] % (size + 1);
	}
	reading = message.opcode == IBV_WR_RDMA_READ;
	message.source = (reading ? pair.b.buffer : pair.a.buffer) + message.offset;
	message.target = (reading ? pair.a.buffer : pair.b.buffer) + message.offset;
	return message;
}

static void start(u64 id)
{
	struct message message = describe(id);
	struct request request;

	fill_pattern(message.source, message.length, id);
	if (consumes_receive(message.opcode))
		post_receive(&pair.b, message.offset, size, id);
	prepare(&request, &pair, message.opcode, message.length, id);
	request.sge[0].addr += message.offset;
	request.wr.wr.rdma.remote_addr += message.offset;
	request.wr.imm_data = htobe32(id);
	post(&pair.a, &request.wr);
}

static u32 finish(u64 id)
{
	struct message message = describe(id);

	trying("message %llu, %s of %u bytes", id, operations[message.opcode],
	       message.length);
	check_equal(expect_sent(&pair.a, id).opcode, completion_opcode(message.opcode));
	if (consumes_receive(message.opcode)) {
		struct ibv_wc wc = expect_received(&pair.b, id);

		check_equal(wc.byte_len, message.length);
		if (has_immediate(message.opcode))
			check_equal(be32toh(wc.imm_data), (u32)id);
	}
	check(has_pattern(message.target, message.length, id));
	return message.length;
}

static unsigned int parse_operation(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++)
		if (!strcmp(name, operations[i]))
			return i;
	fail("there is no operation called '%s'", name);
}

static enum ibv_mtu parse_mtu(const char *text)
{
	for (enum ibv_mtu code = IBV_MTU_256; code <= IBV_MTU_4096; code++)
		if (parse_number(text) == 128U << code)
			return code;
	fail("%s is not a path MTU", text);
}

static void parse_arguments(int argc, char **argv)
{
	int option;

	while ((option = getopt(argc, argv, "o:n:s:d:m:t:l:f:")) != -1) {
		if (option == 'o')
			operation = parse_operation(optarg);
		else if (option == 'n')
			count = parse_number(optarg);
		else if (option == 's')
			size = parse_number(optarg);
		else if (option == 'd')
			depth = parse_number(optarg);
		else if (option == 'm')
			mtu = parse_mtu(optarg);
		else if (option == 't')
			path.grh.traffic_class = parse_number(optarg);
		else if (option == 'l')
			path.sl = parse_number(optarg);
		else if (option == 'f')
			path.grh.flow_label = parse_number(optarg);
		else
			fail("%s", usage);
	}
	if (optind < argc || !count || !depth)
		fail("%s", usage);
	depth = MIN(depth, count);
}

static struct end new_transfer_end(struct device *device)
{
	struct options options = { .depth = depth, .buffer_size = depth * size };
	struct end end = new_end(device, options);
	struct ibv_ah_attr *address = &end.attr.ah_attr;

	end.attr.path_mtu = mtu;
	address->sl = path.sl;
	address->grh.traffic_class = path.grh.traffic_class;
	address->grh.flow_label = path.grh.flow_label;
	return end;
}

int main(int argc, char **argv)
{
	u64 started = 0, bytes = 0;

	parse_arguments(argc, argv);
	pair.a = new_transfer_end(device_a());
	pair.b = new_transfer_end(device_b());
	connect_ends(&pair.a, &pair.b);

	for (u64 id = 0; id < count; id++) {
		while (started < MIN(count, id + depth))
			start(started++);
		bytes += finish(id);
	}
	check(is_empty(pair.a.qp->send_cq) && is_empty(pair.b.qp->recv_cq));
	printf("%llu messages and %llu bytes arrived intact\n", count, bytes);
	return EXIT_SUCCESS;
}
