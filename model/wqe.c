// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Work queue entries. Anyone can write these, so a bad one is an error completion. */

#include "queues.h"

#define DIAMOND_INLINE		64

static bool read_slot(struct qp *qp, const struct work_queue *queue, u32 index, u8 *slot)
{
	u32 size = queue->segments * SEGMENT_SIZE;
	u32 offset = queue->offset + index % queue->entries * size;
	/* Behind a short receive queue, a send WQE can straddle two pages. */
	u32 first = min(size, PAGE_SIZE - offset % PAGE_SIZE);
	struct xsc_model *fn = qp->object.owner;

	return dma_read(fn, ring_address(qp->pages, offset), slot, first, "a WQE") &&
	       (first == size || dma_read(fn, ring_address(qp->pages, offset + first), slot + first,
					  size - first, "a WQE"));
}

static bool parse_segment(const struct chip *chip, const u8 *raw, struct segment *segment)
{
	u32 word = get_le(raw, 4);

	*segment = (struct segment) {
		.length = chip->diamond ? word : word >> 1,
		.key = get_le(raw + 4, 4),
		.address = get_le(raw + 8, 8),
	};
	return chip->diamond || !(word & 1);
}

static enum operation parse_opcode(const struct qp *qp, u8 opcode)
{
	const struct xsc_model *fn = qp->object.owner;
	const u8 *opcodes = fn->chip->opcodes;
	enum operation own = qp->type == QP_MAD ? OP_MAD : OP_RAW;

	if (qp->type != QP_RC)
		return opcode == opcodes[own] ? own : OP_UNKNOWN;
	for (enum operation op = OP_SEND; op <= OP_READ; op++)
		if (opcode == opcodes[op])
			return op;
	for (enum operation op = OP_COMPARE_SWAP; op <= OP_FETCH_ADD; op++)
		if (opcode == opcodes[op] && has_feature(fn, FEATURE_ATOMICS))
			return op;
	return OP_UNKNOWN;
}

static enum wqe_error parse_gather_list(const struct chip *chip, const u8 *raw, u32 count,
					u32 limit, struct wqe *wqe)
{
	u64 total = 0;

	if (count > limit)
		return ERR_FORMAT;
	wqe->segment_count = count;
	for (u32 i = 0; i < count; i++) {
		if (!parse_segment(chip, raw + i * SEGMENT_SIZE, &wqe->segments[i]))
			return ERR_FORMAT;
		total += wqe->segments[i].length;
	}
	return total == wqe->length ? WQE_OK : ERR_LOCAL_LENGTH;
}

static enum wqe_error parse_atomic(const struct chip *chip, const u8 *raw, u32 count,
				   struct wqe *wqe)
{
	if (!wqe->is_inline || wqe->with_imm || count != 3)
		return ERR_FORMAT;
	parse_segment(chip, raw, &wqe->remote);
	parse_segment(chip, raw + SEGMENT_SIZE, &wqe->segments[0]);
	if (wqe->length != 16 || wqe->remote.length != 8 || wqe->segments[0].length != 8)
		return ERR_LOCAL_LENGTH;
	wqe->is_inline = false;
	wqe->segment_count = 1;
	wqe->length = 8;
	wqe->operand = get_le(raw + 2 * SEGMENT_SIZE, 8);
	wqe->compare = get_le(raw + 2 * SEGMENT_SIZE + 8, 8);
	return WQE_OK;
}

/* @raw is what follows the control segment, @count segments of it in use. */
static enum wqe_error parse_rc(const struct qp *qp, const u8 *raw, u32 count, struct wqe *wqe)
{
	const struct chip *chip = qp->object.owner->chip;
	u32 room = qp->sq.segments - 2;
	bool read = wqe->operation == OP_READ;

	if (wqe->checksums)
		return ERR_FORMAT;
	if (wqe->operation >= OP_COMPARE_SWAP)
		return parse_atomic(chip, raw, count, wqe);
	if (wqe->length > MAX_MESSAGE || (read && !wqe->length))
		return ERR_LOCAL_LENGTH;
	if (read && (wqe->is_inline || wqe->with_imm))
		return ERR_FORMAT;
	/* An empty message may or may not have a remote address, and neither is looked at. */
	if (!wqe->length)
		return WQE_OK;

	if (wqe->operation != OP_SEND) {
		if (!count || !parse_segment(chip, raw, &wqe->remote))
			return ERR_FORMAT;
		if (wqe->remote.length != wqe->length)
			return ERR_LOCAL_LENGTH;
		raw += SEGMENT_SIZE;
		count--;
	}
	if (!wqe->is_inline)
		return parse_gather_list(chip, raw, count, read || chip->diamond ? 1 : room, wqe);

	if (wqe->length > min(room, count) * SEGMENT_SIZE ||
	    (chip->diamond && wqe->length > DIAMOND_INLINE))
		return ERR_LOCAL_LENGTH;
	memcpy(wqe->data, raw, wqe->length);
	return WQE_OK;
}

static bool sends_unchecked(const struct qp *qp, u8 opcode)
{
	const struct xsc_model *fn = qp->object.owner;

	return qp->type == QP_RC && fn->set->raw_opcode_on_rc &&
	       (opcode == fn->chip->opcodes[OP_RAW] || opcode == fn->chip->opcodes[OP_MAD]);
}

static enum wqe_error parse_unchecked(const struct chip *chip, const u8 *raw, u32 count,
				      struct wqe *wqe)
{
	wqe->operation = OP_SEND;
	wqe->is_inline = false;
	if (!wqe->length || parse_gather_list(chip, raw, count, 1, wqe))
		return ERR_FORMAT;
	wqe->segments[0].unchecked = true;
	return WQE_OK;
}

static enum wqe_error parse(const struct qp *qp, const u8 *raw, struct wqe *wqe)
{
	const struct chip *chip = qp->object.owner->chip;
	u32 flags = get_le(raw + 12, 4), count = raw[1] >> 3;
	bool wide_id = has_wide_wqe_id(qp->object.owner);
	u32 reserved = wide_id ? get_le(raw + 2, 2) | bits(flags, 11, 5) : flags >> 5;

	wqe->operation = parse_opcode(qp, raw[0]);
	wqe->with_imm = raw[1] & 1;
	wqe->checksums = bits(raw[1], 2, 1);
	wqe->id = wide_id ? flags >> 12 : get_le(raw + 2, 2);
	wqe->length = get_le(raw + 4, 4);
	wqe->imm = get_le(raw + 8, 4);
	wqe->solicited = flags & BIT(0);
	wqe->signalled = flags & BIT(1);
	wqe->is_inline = flags & BIT(2);
	wqe->fence = bits(flags, 4, 3);

	if (wqe->operation == OP_UNKNOWN && sends_unchecked(qp, raw[0]))
		return parse_unchecked(chip, raw + SEGMENT_SIZE, count, wqe);
	if (wqe->operation == OP_UNKNOWN)
		return ERR_OPCODE;
	if (reserved || count >= qp->sq.segments)
		return ERR_FORMAT;
	raw += SEGMENT_SIZE;
	if (qp->type == QP_RC)
		return parse_rc(qp, raw, count, wqe);
	if (wqe->with_imm || wqe->is_inline)
		return ERR_FORMAT;
	if (qp->type == QP_MAD)
		return wqe->checksums ? ERR_FORMAT : parse_gather_list(chip, raw, count, 1, wqe);
	return parse_gather_list(chip, raw, count, chip->frame_segments ?: count, wqe);
}

void wqe_fetch(struct qp *qp, u32 index, struct wqe *wqe)
{
	u8 raw[MAX_SEND_SEGMENTS * SEGMENT_SIZE];

	memset(wqe, 0, offsetof(struct wqe, segments));
	wqe->error = read_slot(qp, &qp->sq, index, raw) ? parse(qp, raw, wqe) : ERR_WQE_DMA;
}

static bool loses_completion(struct qp *qp)
{
	struct probes *probes = &qp->object.owner->probes;

	if (qp->type != QP_RC || !probes->lose_completions)
		return false;
	probes->lose_completions--;
	return true;
}

/* Finishes the oldest send WQE. */
void wqe_complete(struct qp *qp, const struct wqe *wqe, enum wqe_error error)
{
	struct completion done = {
		.operation = wqe->operation,
		.error = error,
		.with_imm = wqe->with_imm,
		.wqe_id = wqe->id,
		/* A card owes the length only for a READ. */
		.length = wqe->operation == OP_READ || wqe->operation >= OP_COMPARE_SWAP ?
			  wqe->length : 0,
	};

	qp->sq.completed++;
	if (error || (wqe->signalled && !loses_completion(qp)))
		cq_complete(qp, &done);
}

/* Reads the oldest receive WQE. If that fails, it has no room for anything. */
enum wqe_error receive_wqe_fetch(struct qp *qp, struct receive_wqe *wqe)
{
	u8 raw[MAX_RECV_SEGMENTS * SEGMENT_SIZE];

	*wqe = (struct receive_wqe) {};
	if (!read_slot(qp, &qp->rq, qp->rq.completed, raw))
		return ERR_WQE_DMA;
	for (u32 i = 0; i < qp->rq.segments; i++) {
		if (!parse_segment(qp->object.owner->chip, raw + i * SEGMENT_SIZE,
				   &wqe->segments[i]))
			return ERR_RECEIVE_FORMAT;
		wqe->capacity += wqe->segments[i].length;
	}
	return WQE_OK;
}

enum wqe_error receive_wqe_fill(struct qp *qp, const struct receive_wqe *wqe, u32 offset,
				const u8 *data, u32 length)
{
	if ((u64)offset + length > wqe->capacity)
		return ERR_RECEIVE_LENGTH;
	return memory_error(memory_scatter(qp, wqe->segments, MAX_RECV_SEGMENTS, offset,
					   (void *)data, length, ACCESS_LOCAL_WRITE),
			    ERR_RECEIVE_KEY);
}

void receive_wqe_complete(struct qp *qp, struct completion done)
{
	done.responder = true;
	done.wqe_id = qp->rq.completed++ * qp->rq.segments;
	cq_complete(qp, &done);
}
