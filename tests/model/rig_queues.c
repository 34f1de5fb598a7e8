// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "rig.h"

struct ring_cq make_cq(struct node *node, u32 entries)
{
	struct ring_cq cq = {
		.node = node, .entries = entries, .stride = cap(node, 180, 4) & BIT(21) ? 64 : 32,
	};
	u32 size = entries * cq.stride;
	u8 in[256] = {};

	cq.ring = memset(dma_pages(size), 0x80, size);
	fill(in, 0x400, FIELDS({ 8, 2, node->completion_eq }, { 10, 2, div_round_up(size, PAGE) },
			       { 12, 2, cap(node, 284, 4) }, { 14, 1, __builtin_ctz(entries) }));
	CHECK_EQ(execute(node, in, put_pages(in, 16, cq.ring, size), 16), 0);
	cq.number = reply(node, 8, 4);
	return cq;
}

bool poll_cq(struct ring_cq *cq, struct cqe *cqe)
{
	const u8 *raw = cq->ring + cq->seen % cq->entries * cq->stride;
	u32 word;

	settle();
	if (raw[31] >> 7 != cq->seen / cq->entries % 2)
		return false;
	word = get_le(raw, 4);
	*cqe = (struct cqe) {
		.error = cq->node->diamond ? raw[0] : raw[0] & 0x80 ? raw[0] & 0x7f : 0,
		.opcode = cq->node->diamond ? raw[24] : raw[0],
		.qpn = bits(word, 22, 8),
		.responder = word & BIT(26),
		.with_imm = word & BIT(27),
		.checksum_errors = word >> 28,
		.imm = get_le(raw + 4, 4),
		.length = get_le(raw + 8, 4),
		.hash = get_be(raw + 12, 4),
		.wqe_id = cq->node->device_id == 0x1021 ? get_le(raw + 24, 4) >> 12 :
							  get_le(raw + 22, 2),
	};
	doorbell(cq->node, DB_CQ, cq->number, ++cq->seen, 0);
	return true;
}

struct cqe next_cqe(struct ring_cq *cq)
{
	struct cqe cqe;

	CHECK(poll_cq(cq, &cqe));
	return cqe;
}

struct ring_qp make_qp(struct node *node, u8 type, u32 pd, const struct ring_cq *cq)
{
	struct ring_qp qp = {
		.node = node,
		.rq_segments = node->diamond && type ? 4 : cap(node, 30, 1),
		.sq_segments = cap(node, 28, 1),
	};
	u32 rq = type > 2 ? 0 : QUEUE_DEPTH * qp.rq_segments;
	u32 sq = type == 2 ? 0 : QUEUE_DEPTH * qp.sq_segments;
	u32 size = 16 * (rq + sq);
	u8 in[256] = {};

	qp.rq = dma_pages(size);
	qp.sq = qp.rq + 16 * rq;
	fill(in, 0x500, FIELDS({ 8, 2, type == 1 }, { 10, 2, div_round_up(size, PAGE) },
			       { 12, 1, type }, { 13, 1, sq ? __builtin_ctz(sq) : 0 },
			       { 14, 1, rq ? __builtin_ctz(rq) : 0 }, { 16, 4, pd },
			       { 20, 2, cq->number }, { 22, 2, cq->number },
			       { 24, 2, cap(node, 284, 4) }));
	CHECK_EQ(execute(node, in, put_pages(in, 32, qp.rq, size), 16), 0);
	qp.number = reply(node, 8, 4);
	return qp;
}

static void fill_transition(u8 *in, const struct ring_qp *qp, u16 opcode,
			    const struct field *fields)
{
	fill(in, opcode, FIELDS({ 8, 4, qp->number }, { 100, 1, cap(qp->node, 489, 1) },
				{ 104, 2, cap(qp->node, 284, 4) }, { 108, 1, 1 }));
	fill(in, opcode, fields);
}

int transition(const struct ring_qp *qp, u16 opcode, const struct field *fields)
{
	u8 in[116] = {};

	fill_transition(in, qp, opcode, fields);
	return execute(qp->node, in, sizeof(in), 16);
}

static u32 new_key(struct node *node)
{
	return create(node, 0x200, 12, NO_FIELDS) << (node->diamond ? 8 : 17) | 0x5a;
}

u32 make_key(struct node *node, u32 pd, u8 *buffer, u64 iova, u32 length, u8 access)
{
	u32 key = new_key(node), span = iova % PAGE + length, pages = div_round_up(span, PAGE);
	u32 base = create(node, 0x206, 40,
			  FIELDS({ 8, 4, pd }, { 12, 4, pages }, { 16, 4, length }, { 20, 4, key },
				 { 29, 1, access }, { 30, 1, node->diamond ? 12 : 0 },
				 { 32, 8, iova }));
	u8 in[1024] = {};

	fill(in, 0x207, FIELDS({ 8, 4, base }, { 12, 4, pages }));
	CHECK_EQ(execute(node, in, put_pages(in, 16, buffer, span), 16), 0);
	return key;
}

u32 make_physical_key(struct node *node, u32 pd)
{
	u32 key = new_key(node);

	create(node, 0x206, 40, FIELDS({ 8, 4, pd }, { 20, 4, key }, { 29, 1, 3 }, { 31, 1, 1 }));
	return key;
}

void put_segment(const struct node *node, u8 *segment, u32 length, u32 key, u64 address)
{
	put_le(segment, 4, node->diamond ? length : 2 * length);
	put_le(segment + 4, 4, key);
	put_le(segment + 8, 8, address);
}

u8 *begin_wqe(struct ring_qp *qp, enum work work, u32 segments, u32 length, u32 flags)
{
	static const u8 opcodes[2][7] = { { 0, 1, 2, 3, 7, 26, 27 }, { 3, 1, 2, 7, 7, 26, 27 } };
	u32 size = 16 * qp->sq_segments, id = qp->sends * qp->sq_segments;
	u8 *wqe = memset(qp->sq + qp->sends++ % QUEUE_DEPTH * size, 0, size);
	bool wide_id = qp->node->device_id == 0x1021;

	wqe[0] = opcodes[qp->node->diamond][work];
	wqe[1] = segments << 3;
	put_le(wqe + 2, 2, wide_id ? 0 : id);
	put_le(wqe + 4, 4, length);
	put_le(wqe + 12, 4, flags | (wide_id ? id << 12 : 0));
	return wqe;
}

void ring_send(struct ring_qp *qp)
{
	doorbell(qp->node, DB_SEND, qp->number, qp->sends * qp->sq_segments, 0);
}

void post_receive(struct ring_qp *qp, u32 length, u32 key, u64 address)
{
	put_segment(qp->node, qp->rq + qp->receives++ % QUEUE_DEPTH * 16 * qp->rq_segments, length,
		    key, address);
	doorbell(qp->node, DB_RECEIVE, qp->number, qp->receives * qp->rq_segments, 0);
}

/* Brings the port up, and returns its one receive queue. */
struct end open_nic(struct node *node)
{
	struct end nic = { .node = node, .cq = make_cq(node, CQ_DEPTH) };

	nic.qp = make_qp(node, 2, 0, &nic.cq);
	nic.buffer = dma_pages(BUFFER_SIZE);
	CHECK_EQ(transition(&nic.qp, 0x504, NO_FIELDS), 0);
	create(node, 0x810, 32,
	       FIELDS({ 8, 2, node->is_vf ? 1 : 9 }, { 10, 2, 0xb },
		      { 12, 6, get_be(node->mac, 6) }, { 20, 2, 0x0101 },
		      { 22, 2, nic.qp.number - cap(node, 76, 2) }, { 24, 2, 1 },
		      { 28, 4, 0x1ff }));
	if (!node->is_vf)
		create(node, 0x1801, 10, FIELDS({ 8, 2, 1 }));
	return nic;
}

void enable_vfs(struct node *pf, u32 count)
{
	create(pf, 0x104, 18, FIELDS({ 6, 2, 1 }, { 8, 2, count }, { 15, 1, 1 }));
}

void set_vlan(struct node *node, u32 vlan, bool on)
{
	create(node, 0x821, 98, FIELDS({ 12, 4, 0x00180018 }, { 21, 1, 0x10 },
				       { 68, 1, on ? 0x50 : 0x40 }, { 74, 2, vlan }));
}

/* Each buffer gets other bytes. */
static void fill_with_noise(u8 *buffer)
{
	static u8 noise[2 * BUFFER_SIZE];
	static bool made;

	for (u32 i = 0; !made && i < sizeof(noise); i++)
		noise[i] = (i * 0x9e3779b97f4a7c15 >> 29) * 0x9e3779b97f4a7c15 >> 56;
	made = true;
	memcpy(buffer, noise + bus_address(buffer) / PAGE * 7 % BUFFER_SIZE, BUFFER_SIZE);
}

struct end make_end(struct node *node)
{
	struct end end = { .node = node, .cq = make_cq(node, CQ_DEPTH) };

	end.pd = create(node, 0x800, 16, NO_FIELDS);
	end.qp = make_qp(node, 0, end.pd, &end.cq);
	end.buffer = dma_pages(BUFFER_SIZE);
	fill_with_noise(end.buffer);
	end.key = make_key(node, end.pd, end.buffer, BUFFER_IOVA, BUFFER_SIZE, ALL_ACCESS);
	return end;
}

/* The path MTU is 1024. */
void connect_end(struct end *end, const struct end *peer, const struct field *changes)
{
	const u8 *own = end->node->mac, *other = peer->node->mac;

	for (u16 opcode = 0x502; opcode <= 0x504; opcode++) {
		u8 in[116] = {};

		fill_transition(in, &end->qp, opcode,
				FIELDS({ 12, 4, peer->qp.number }, { 24, 4, FIRST_PSN },
				       { 28, 4, FIRST_PSN }, { 36, 2, 0xc001 }, { 43, 2, 0x0707 },
				       { 47, 1, 64 }, { 48, 6, get_be(other, 6) },
				       { 54, 6, get_be(own, 6) }, { 60, 4, get_be(other + 2, 4) },
				       { 76, 4, get_be(own + 2, 4) }));
		fill(in, opcode, changes);
		CHECK_EQ(execute(end->node, in, sizeof(in), 16), 0);
	}
}

void connect_nodes(struct end *a, struct node *first, struct end *b, struct node *second)
{
	*a = make_end(first);
	*b = make_end(second);
	connect_end(a, b, NO_FIELDS);
	connect_end(b, a, NO_FIELDS);
}

void connect_pair(struct end *a, struct end *b, const char *settings)
{
	struct node *first = boot(plug(settings, NULL)), *second = boot(plug(settings, NULL));

	open_nic(first);
	open_nic(second);
	connect_nodes(a, first, b, second);
}

/* Writes a WQE, and leaves the doorbell to the caller. */
u8 *build_work(struct end *end, const struct end *peer, struct work_request wr)
{
	bool atomic = wr.work >= COMPARE_SWAP, remote = wr.work != SEND;
	u32 data = wr.flags & INLINE ? div_round_up(wr.length, 16) : 1;
	u8 *wqe = begin_wqe(&end->qp, wr.work, remote + data + atomic, atomic ? 16 : wr.length,
			    wr.flags | (atomic ? INLINE : 0));
	u8 *next = wqe + 16 + 16 * remote;

	wqe[1] |= !!wr.imm;
	put_le(wqe + 8, 4, wr.imm);
	if (remote)
		put_segment(end->node, wqe + 16, wr.length, peer->key, BUFFER_IOVA + wr.remote);
	if (wr.flags & INLINE)
		memcpy(next, end->buffer + wr.local, wr.length);
	else
		put_segment(end->node, next, wr.length, end->key, BUFFER_IOVA + wr.local);
	if (atomic) {
		put_le(next + 16, 8, wr.operand);
		put_le(next + 24, 8, wr.compare);
	}
	return wqe;
}

void post(struct end *end, const struct end *peer, struct work_request wr)
{
	wr.flags |= SIGNALLED;
	build_work(end, peer, wr);
	ring_send(&end->qp);
}

bool write_arrives(struct end *end, const struct end *peer)
{
	post(end, peer, WR(.work = WRITE, .length = 8));
	pass_time(20 * SECOND);
	return !next_cqe(&end->cq).error;
}

void receive_into(struct end *end, u32 offset, u32 length)
{
	post_receive(&end->qp, length, end->key, BUFFER_IOVA + offset);
}
