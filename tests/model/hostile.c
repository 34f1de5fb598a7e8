// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Arbitrary bytes for the card's three parsers. The first byte of each input
 * chooses the chip. Random bytes alone would rarely get past an ICRC or a key,
 * so the input is laid over something valid, by exclusive or.
 */

#include "packet.h"
#include "rig.h"

struct input {
	const u8 *next, *end;
};

static u8 take(struct input *input)
{
	return input->next < input->end ? *input->next++ : 0;
}

/* Up to seven changes, each an offset and the bits to flip there. */
static void disturb(struct input *input, u8 *bytes, u32 size)
{
	for (u32 changes = take(input) % 8; changes; changes--) {
		u32 offset = take(input) % size;

		bytes[offset] ^= take(input);
	}
}

static void connect_chosen(struct input *input, struct end *a, struct end *b)
{
	static const char *const cards[] = {
		"", "send_segments=8;recv_segments=2;hardware_flush=on",
		"chip=diamond;responder_error_cqe=on", "chip=diamond-next;hardware_flush=half",
	};

	connect_pair(a, b, cards[take(input) % ARRAY_SIZE(cards)]);
}

/* A bystander's memory, in another PD, must stay as it is, and its QP must go on working. */
struct bystander {
	struct end a, b;
	u8 copy[BUFFER_SIZE];
};

static void watch(struct bystander *other, const struct end *a, const struct end *b)
{
	connect_nodes(&other->a, a->node, &other->b, b->node);
	memcpy(other->copy, other->b.buffer, BUFFER_SIZE);
}

static void check_unharmed(struct bystander *other)
{
	CHECK(!memcmp(other->copy, other->b.buffer, BUFFER_SIZE));
	post(&other->a, &other->b, WR(.work = READ, .length = 8));
	CHECK_EQ(next_cqe(&other->a.cq).error, 0);
	unplug_all();
}

static void send_packet(struct input *input, const struct end *from, const struct end *to)
{
	static const u32 lengths[] = { 0, 8, 1024, 1025, 2048, 3000 };
	struct roce roce = { .qpn = to->qp.number, .rkey = to->key, .address = BUFFER_IOVA };
	struct path path = { .hop_limit = 1 };
	u8 frame[4096] = {}, *end;
	struct packet packet;
	u32 length;

	memcpy(path.dmac, to->node->mac, MAC_SIZE);
	memcpy(path.dip, to->node->mac + 2, 4);
	memcpy(path.sip, from->node->mac + 2, 4);
	roce.opcode = take(input) % 0x18;
	roce.psn = psn_add(FIRST_PSN - 1, take(input) % 8);
	roce.syndrome = take(input);
	roce.payload_length = lengths[take(input) % 4];
	roce.dma_length = lengths[take(input) % ARRAY_SIZE(lengths)];
	end = packet_begin(frame, &path, &roce) + roce.payload_length;
	length = end - frame + (-roce.payload_length & 3) + ICRC_SIZE;

	disturb(input, frame, 96);
	if (packet_parse(&packet, frame, length) && packet.is_roce) {
		if (!packet.ipv6)
			ipv4_set_checksum(frame + packet.ip);
		packet_finish(&packet, frame, end);
	}
	/* On the heap, so that reading past its end is seen. */
	end = memcpy(malloc(length), frame, length);
	xsc_model_receive(to->node->model, end, length);
	free(end);
}

void hostile_packet(const u8 *data, size_t size)
{
	struct input input = { data, data + size };
	static struct bystander other;
	struct end a, b;

	connect_chosen(&input, &a, &b);
	set(b.node, "loss=1");
	receive_into(&b, 0, 2048);
	post(&b, &a, WR(.work = WRITE, .length = 8));
	post(&b, &a, WR(.work = READ, .length = 3000));
	post(&b, &a, WR(.work = SEND, .length = 8));
	settle();
	xsc_model_receive(b.node->model, data, size);
	while (input.next < input.end) {
		send_packet(&input, &a, &b);
		pass_time(take(&input) % 4 * 10 * MILLISECOND);
	}

	/* Made only now, since a packet that guessed its numbers would be within its rights. */
	set(b.node, "loss=0");
	watch(&other, &a, &b);
	pass_time(SECOND);
	check_unharmed(&other);
}

void hostile_wqe(const u8 *data, size_t size)
{
	static const enum work works[] = { SEND, WRITE, READ, FETCH_ADD };
	struct input input = { data, data + size };
	static struct bystander other;
	u32 completions = 0;
	struct end a, b;
	struct cqe cqe;

	connect_chosen(&input, &a, &b);
	watch(&other, &a, &b);
	while (input.next < input.end && a.qp.sends < QUEUE_DEPTH) {
		struct work_request wr = { .work = works[take(&input) % 4], .flags = SIGNALLED };

		wr.length = wr.work == FETCH_ADD ? 8 : take(&input) * 9;
		if (wr.length <= 32 && wr.work < READ)
			wr.flags |= take(&input) & INLINE;
		receive_into(&b, 0, PAGE);
		disturb(&input, b.qp.rq, 16 * b.qp.rq_segments * b.qp.receives);
		disturb(&input, build_work(&a, &b, wr), 16 * a.qp.sq_segments);
		ring_send(&a.qp);
	}
	pass_time(20 * SECOND);
	while (poll_cq(&a.cq, &cqe))
		CHECK(cqe.qpn == a.qp.number && ++completions <= a.qp.sends);
	check_unharmed(&other);
}

static void send_command(struct input *input, struct end *end)
{
	static const u16 groups[] = {
		0x100, 0x110, 0x200, 0x300, 0x400, 0x500, 0x510, 0x800, 0x810, 0x820, 0x830, 0x850,
		0x1000, 0x1010, 0x1020, 0x1030, 0x1040, 0x1050, 0x1100, 0x1200, 0x1210, 0x1220,
		0x1500, 0x1600, 0x1800, 0x3000,
	};
	struct node *node = end->node;
	const u64 values[] = {
		0, 1, 2, 3, 4, 6, 8, 12, 0x10, PAGE, end->qp.number, end->cq.number, end->key,
		end->key >> 17, node->completion_eq, cap(node, 284, 4), cap(node, 102, 2),
		bus_address(end->buffer), UINT64_MAX,
	};
	u32 opcode = groups[take(input) % ARRAY_SIZE(groups)], length;
	u8 in[256 + 8] = {};

	put_be(in, 2, opcode + take(input) % 16);
	length = take(input);
	for (u32 fields = take(input) % 12; fields; fields--) {
		u32 offset = 6 + take(input) % 120, size = BIT(take(input) % 4);

		put_be(in + offset, size, values[take(input) % ARRAY_SIZE(values)]);
	}
	disturb(input, in, 256);
	CHECK(execute(node, in, length, take(input) % 2 ? 520 : length) >= 0);
}

void hostile_mailbox(const u8 *data, size_t size)
{
	struct input input = { data, data + min(size, 1024) };
	struct end a, b;

	connect_chosen(&input, &a, &b);
	set(a.node, "expect_complaints=on");
	while (input.next < input.end) {
		u32 kind = take(&input) % 8;

		if (kind == 0)
			post(&a, &b, WR(.work = READ, .length = 2000));
		else if (kind == 1)
			doorbell(a.node, take(&input) % 5, a.qp.number, 4, 0);
		else
			send_command(&input, &a);
	}
	xsc_model_reset(a.node->model);
	CHECK_TEXT(get(a.node, "object_counts"), "eq=0 cq=0 qp=0 pd=0 key=0 mr=0 mtt=0");
	unplug_all();
}
