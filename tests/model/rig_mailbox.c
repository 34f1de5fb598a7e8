// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "rig.h"

/* The least alignment that a driver is known to give them */
#define BLOCK_STRIDE	576
#define EQ_ENTRIES	512

static u32 register_offset(const struct node *node, unsigned int reg)
{
	if (node->diamond)
		return 0x1101000 + 0x80 * reg;
	return node->full_bar ? 0x1022000 + 0x2000 * reg : 4 * reg;
}

u32 read_register(struct node *node, unsigned int reg)
{
	return xsc_model_read(node->model, register_offset(node, reg), node->diamond ? 8 : 4);
}

void write_register(struct node *node, unsigned int reg, u32 value)
{
	xsc_model_write(node->model, register_offset(node, reg), value, node->diamond ? 8 : 4);
}

void doorbell(struct node *node, unsigned int kind, u32 queue, u32 index, u32 flags)
{
	static const u32 small[] = { 0x8d0, 0x8d4, 0x8c4, 0x8cc, 0x8c8 };
	/* Where the queue number and the flags begin, on each chip. */
	static const u8 shifts[][5][2] = {
		{ { 16, 31 }, { 13, 28 }, { 16, 31 }, { 16, 31 }, { 11, 22 } },
		{ { 21, 37 }, { 18, 34 }, { 23, 39 }, { 23, 39 }, { 12, 28 } },
		{ { 17, 33 }, { 14, 30 }, { 23, 39 }, { 23, 39 }, { 12, 28 } },
	};
	const u8 *shift = shifts[node->diamond + (node->device_id == 0x1023)][kind];

	if (node->diamond && (kind == DB_ARM || kind == DB_CQ))
		flags = kind == DB_ARM ? 2 + flags : 1;
	xsc_model_write(node->model,
			node->full_bar ? cap(node, 288 + 8 * kind, 8) - 0xa0000000 : small[kind],
			low_bits(index, shift[0]) | (u64)queue << shift[0] | (u64)flags << shift[1],
			node->diamond ? 8 : 4);
}

u64 cap(const struct node *node, u32 offset, u32 size)
{
	return get_be(node->caps + offset, size);
}

u64 reply(const struct node *node, u32 offset, u32 size)
{
	return get_be(node->reply + offset, size);
}

void attach_rings(struct node *node)
{
	struct xsc_model_pci pci = xsc_model_pci(node->model);

	node->device_id = pci.device_id;
	node->diamond = pci.device_id == 0x1021 || pci.device_id == 0x1023;
	node->full_bar = pci.bar_size == 0x10000000;
	node->requests = dma_pages(PAGE);
	node->responses = dma_pages(PAGE);
	node->request_slot = read_register(node, REQ_PID);
	node->response_slot = read_register(node, RSP_CID);
	write_register(node, 0, bus_address(node->requests) >> 32);
	write_register(node, 1, bus_address(node->requests));
	write_register(node, 4, bus_address(node->responses) >> 32);
	write_register(node, 5, bus_address(node->responses));
}

/* A chain for what is left of a message after its inline part. */
static u8 *make_chain(const u8 *message, u32 length, u32 inline_part)
{
	u32 count = length > inline_part ? div_round_up(length - inline_part, 512) : 0;
	u8 *blocks = dma_pages(count * BLOCK_STRIDE);

	for (u32 i = 0, at = inline_part; i < count; i++, at += 512) {
		u8 *block = blocks + i * BLOCK_STRIDE;

		if (message)
			memcpy(block, message + at, min(512, length - at));
		put_be(block + 560, 8, i + 1 < count ? bus_address(block + BLOCK_STRIDE) : 0);
		put_be(block + 568, 4, i);
	}
	return blocks;
}

u8 *submit(struct node *node, u8 idx, const u8 *in, u32 in_length, u32 out_length)
{
	u8 *entry = memset(node->requests + 64 * node->request_slot, 0, 64);
	u8 *blocks = make_chain(NULL, out_length, 56);

	put_be(entry + 4, 4, in_length);
	put_be(entry + 8, 8, bus_address(make_chain(in, in_length, 32)));
	memcpy(entry + 16, in, min(in_length, 32));
	put_be(entry + 48, 8, bus_address(blocks));
	put_be(entry + 56, 4, out_length);
	memcpy(entry + 60, (u8 []) { 0x80 + idx, 0xff, idx, 7 }, 4);
	node->request_slot = (node->request_slot + 1) % 32;
	write_register(node, REQ_PID, node->request_slot);
	return blocks;
}

int take_response(struct node *node)
{
	const u8 *entry = node->responses + 64 * node->response_slot;

	settle();
	if (read_register(node, RSP_PID) == node->response_slot)
		return -1;
	memcpy(node->reply, entry + 4, 56);
	node->response_slot = (node->response_slot + 1) % 32;
	write_register(node, RSP_CID, node->response_slot);
	return entry[62];
}

/* Returns the status, or -1 if there is no answer. */
int execute(struct node *node, const u8 *in, u32 in_length, u32 out_length)
{
	const u8 *blocks = submit(node, 31, in, in_length, out_length);

	if (take_response(node) != 31)
		return -1;
	for (u32 at = 56; at < out_length; at += 512, blocks += BLOCK_STRIDE)
		memcpy(node->reply + at, blocks, min(512, out_length - at));
	return node->reply[0];
}

void fill(u8 *in, u16 opcode, const struct field *fields)
{
	put_be(in, 2, opcode);
	for (; fields->size; fields++)
		put_be(in + fields->offset, fields->size, fields->value);
}

int command(struct node *node, u16 opcode, u32 length, const struct field *fields)
{
	u8 in[256] = {};

	fill(in, opcode, fields);
	return execute(node, in, length, 520);
}

/* For a command that must succeed. Returns the number in its reply. */
u32 create(struct node *node, u16 opcode, u32 length, const struct field *fields)
{
	CHECK_EQ(command(node, opcode, length, fields), 0);
	return reply(node, 8, 4);
}

/* Returns the length of the request. */
u32 put_pages(u8 *in, u32 offset, const u8 *memory, u32 size)
{
	for (u32 at = 0; at < size; at += PAGE, offset += 8)
		put_be(in + offset, 8, bus_address(memory + at));
	return offset;
}

static u32 make_eq(struct node *node, u8 **ring, u32 entry)
{
	u32 number;

	*ring = memset(dma_pages(PAGE), 0x80, PAGE);
	number = create(node, 0x301, 32,
			FIELDS({ 8, 2, cap(node, 102, 2) + entry }, { 10, 2, 1 }, { 12, 1, 9 },
			       { 14, 2, cap(node, 284, 4) }, { 16, 1, !entry },
			       { 24, 8, bus_address(*ring) }));
	doorbell(node, DB_EQ, number, 0, 1);
	return number;
}

struct node *boot(struct node *node)
{
	attach_rings(node);
	create(node, 0x100, 16, FIELDS({ 6, 2, 4 }));
	memcpy(node->caps, node->reply, sizeof(node->caps));
	create(node, 0x115, 16, NO_FIELDS);
	create(node, 0x10c, 16, FIELDS({ 8, 2, cap(node, 284, 4) }));
	create(node, 0x11c, 16, FIELDS({ 8, 2, cap(node, 284, 4) }));
	command(node, 0x851, 12, NO_FIELDS);
	node->async_eq = make_eq(node, &node->async_ring, 0);
	node->completion_eq = make_eq(node, &node->completion_ring, 4);
	node->async_seen = 0;
	node->completions_seen = 0;
	write_register(node, VECTOR_ID, cap(node, 102, 2) + 1);
	create(node, 0x850, 16, NO_FIELDS);
	create(node, 0x1101, 10, NO_FIELDS);
	memcpy(node->mac, node->reply + 8, 6);
	return node;
}

int take_event(struct node *node, bool async)
{
	u32 *seen = async ? &node->async_seen : &node->completions_seen;
	const u8 *eqe = (async ? node->async_ring : node->completion_ring) + *seen % EQ_ENTRIES * 8;

	settle();
	if (eqe[7] >> 7 != *seen / EQ_ENTRIES % 2)
		return -1;
	doorbell(node, DB_EQ, async ? node->async_eq : node->completion_eq, ++*seen, 1);
	return eqe[0] << 16 | get_le(eqe + 2, 2);
}
