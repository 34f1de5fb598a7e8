/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What the card reads and writes on the data path: work queue entries,
 * completion entries and doorbells. Shared with the user-space provider.
 */
#ifndef XSC_FORMAT_H
#define XSC_FORMAT_H

#ifdef __KERNEL__
#include <linux/bitfield.h>
#include <linux/build_bug.h>
#include <linux/types.h>
#include <asm/barrier.h>
#include <asm/byteorder.h>
#endif
#include <rdma/xsc-abi.h>

/* Queues are handed to the card in pages of this size, whatever the host's. */
#define XSC_PAGE_SHIFT		12
#define XSC_PAGE_SIZE		BIT(XSC_PAGE_SHIFT)

/* QP and CQ numbers have to fit 15-bit fields. */
#define XSC_MAX_QUEUES		32768

/* Half the range of the narrowest doorbells, so that full and empty differ. */
#define XSC_MAX_SQ_SEGS		32768
#define XSC_MAX_RQ_SEGS		4096
#define XSC_MAX_CQ_ENTRIES	32768

/* A data or remote address segment. Sizes and indices of work queues count these. */
struct xsc_seg {
	__le32 length;
	__le32 key;
	__le64 addr;
};

/* The first segment of a send WQE. */
struct xsc_ctrl_seg {
	__le32 op;
	__le32 length;
	__le32 imm;
	__le32 flags;
};

static_assert(sizeof(struct xsc_seg) == 16);
static_assert(sizeof(struct xsc_ctrl_seg) == sizeof(struct xsc_seg));

#define XSC_CTRL_OPCODE		GENMASK(7, 0)
#define XSC_CTRL_WITH_IMM	BIT(8)
#define XSC_CTRL_CSUM		GENMASK(10, 9)
#define XSC_CTRL_SEGS		GENMASK(15, 11)
#define XSC_CTRL_ID		GENMASK(31, 16)

#define XSC_CTRL_SOLICITED	BIT(0)
#define XSC_CTRL_SIGNALED	BIT(1)
#define XSC_CTRL_INLINE		BIT(2)
#define XSC_CTRL_FENCE		BIT(3)
#define XSC_CTRL_WIDE_ID	GENMASK(31, 12)

enum xsc_msg_opcode {
	XSC_MSG_SEND		= 0,
	XSC_MSG_WRITE		= 1,
	XSC_MSG_READ		= 2,
	XSC_MSG_MAD		= 3,
	XSC_MSG_DIAMOND_SEND	= 3,
	XSC_MSG_RAW		= 7,
	XSC_MSG_COMPARE_SWAP	= 26,
	XSC_MSG_FETCH_ADD	= 27,
};

/* On a card with 64-byte entries, padding follows. */
struct xsc_cqe {
	__le32 info;
	__le32 imm;
	__le32 length;
	__be32 rss_hash;
	u8 timestamp[6];
	__le16 id;
	__le32 diamond_info;
	u8 reserved[3];
	u8 owner;
};

static_assert(sizeof(struct xsc_cqe) == 32);

#define XSC_CQE_CODE		GENMASK(7, 0)
#define XSC_CQE_QPN		GENMASK(22, 8)
#define XSC_CQE_SOLICITED	BIT(24)
#define XSC_CQE_HAS_PPH		BIT(25)
#define XSC_CQE_RECV		BIT(26)
#define XSC_CQE_WITH_IMM	BIT(27)
#define XSC_CQE_CSUM_ERRORS	GENMASK(31, 28)

#define XSC_CQE_DIAMOND_OPCODE	GENMASK(7, 0)
#define XSC_CQE_WIDE_ID		GENMASK(31, 12)

/* Preset by software. The card writes it clear on even laps, and set on odd ones. */
#define XSC_CQE_OWNER		0x80

/**
 * struct xsc_format - how one generation of the chip lays out its data path
 * @index_bits: width of each doorbell's index, which the queue number follows
 * @arm: what a CQ doorbell carries for each &enum xsc_arm
 * @wide_doorbells: doorbells are 64 bits wide, not 32
 * @wide_id: a WQE's id has 20 bits and shares a word with the flags
 * @diamond_cqe: the opcode has a field of its own, valid on errors too
 * @error_flag: bits of XSC_CQE_CODE of which any one marks an error
 * @error_code: bits of XSC_CQE_CODE that then give the cause
 * @length_shift: position of a segment's length in its word
 * @send_opcode: opcode of a SEND
 * @mad_opcode: opcode of a frame on QP1
 * @raw_recv_segs: segments of a raw or QP1 receive WQE, or 0 if as for RC
 * @max_send_sge: limit on gather entries, besides the size of a WQE
 * @max_inline_segs: limit on inline data, besides the size of a WQE
 * @atomics: there are WQE formats for atomic operations
 *
 * Given a constant row, the functions that take one fold to that chip's code.
 */
struct xsc_format {
	u8 index_bits[XSC_DB_COUNT];
	u64 arm[XSC_ARM_COUNT];
	bool wide_doorbells;
	bool wide_id;
	bool diamond_cqe;
	u8 error_flag;
	u8 error_code;
	u8 length_shift;
	u8 send_opcode;
	u8 mad_opcode;
	u8 raw_recv_segs;
	u8 max_send_sge;
	u8 max_inline_segs;
	bool atomics;
};

#define XSC_DIAMOND_FORMAT					\
	.arm = { 1ULL << 39, 3ULL << 39, 2ULL << 39 },		\
	.wide_doorbells = true,					\
	.diamond_cqe = true,					\
	.error_flag = 0xff,					\
	.error_code = 0xff,					\
	.send_opcode = XSC_MSG_DIAMOND_SEND,			\
	.mad_opcode = XSC_MSG_RAW,				\
	.raw_recv_segs = 4,					\
	.max_send_sge = 1,					\
	.max_inline_segs = 4,					\
	.atomics = true

static __always_inline const struct xsc_format *xsc_format_of(enum xsc_generation generation)
{
	static const struct xsc_format formats[XSC_GENERATIONS] = {
		[XSC_ANDES] = {
			.index_bits = { 16, 13, 16, 16 },
			.arm = { [XSC_ARM_SOLICITED] = 1U << 31 },
			.error_flag = 0x80,
			.error_code = 0x7f,
			.length_shift = 1,
			.send_opcode = XSC_MSG_SEND,
			.mad_opcode = XSC_MSG_MAD,
			.max_send_sge = 30,
			.max_inline_segs = 30,
		},
		[XSC_DIAMOND] = {
			XSC_DIAMOND_FORMAT,
			.index_bits = { 21, 18, 23, 23 },
			.wide_id = true,
		},
		[XSC_DIAMOND_NEXT] = {
			XSC_DIAMOND_FORMAT,
			.index_bits = { 17, 14, 23, 23 },
		},
	};

	return &formats[generation];
}

/* @index runs freely: segments posted, or completions consumed. */
static __always_inline u64 xsc_doorbell_word(const struct xsc_format *format,
					     enum xsc_doorbell db, u32 queue, u32 index)
{
	unsigned int bits = format->index_bits[db];

	return (u64)queue << bits | (index & ((1U << bits) - 1));
}

static __always_inline enum xsc_doorbell xsc_cq_doorbell(enum xsc_arm arm)
{
	return arm == XSC_ARM_NONE ? XSC_DB_CQ_INDEX : XSC_DB_CQ_ARM;
}

static __always_inline u64 xsc_cq_doorbell_word(const struct xsc_format *format, u32 cqn,
						u32 consumed, enum xsc_arm arm)
{
	return xsc_doorbell_word(format, xsc_cq_doorbell(arm), cqn, consumed) | format->arm[arm];
}

static __always_inline __le32 xsc_seg_length(const struct xsc_format *format, u32 length)
{
	return cpu_to_le32(length << format->length_shift);
}

static __always_inline void xsc_set_seg(const struct xsc_format *format, struct xsc_seg *seg,
					u64 addr, u32 length, u32 key)
{
	seg->length = xsc_seg_length(format, length);
	seg->key = cpu_to_le32(key);
	seg->addr = cpu_to_le64(addr);
}

/* @id is the producer index at which the WQE starts. The length is left to the caller. */
static __always_inline void xsc_begin_ctrl(const struct xsc_format *format,
					   struct xsc_ctrl_seg *ctrl, u32 id, u32 op, u32 imm,
					   u32 flags)
{
	if (format->wide_id)
		flags |= FIELD_PREP(XSC_CTRL_WIDE_ID, id);
	else
		op |= FIELD_PREP(XSC_CTRL_ID, id);

	ctrl->op = cpu_to_le32(op);
	ctrl->imm = cpu_to_le32(imm);
	ctrl->flags = cpu_to_le32(flags);
}

/* The owner bit that the card gives to completion @index, which runs freely. */
static __always_inline u8 xsc_cqe_owner(u32 index, u32 entries)
{
	return index & entries ? XSC_CQE_OWNER : 0;
}

static __always_inline bool xsc_cqe_is_new(const struct xsc_cqe *cqe, u8 owner)
{
	if ((READ_ONCE(cqe->owner) ^ owner) & XSC_CQE_OWNER)
		return false;

	/* The card writes the owner bit last. */
	dma_rmb();
	return true;
}

static __always_inline bool xsc_cqe_failed(const struct xsc_format *format, u32 info)
{
	return info & format->error_flag;
}

static __always_inline u8 xsc_cqe_opcode(const struct xsc_format *format,
					 const struct xsc_cqe *cqe)
{
	if (format->diamond_cqe)
		return FIELD_GET(XSC_CQE_DIAMOND_OPCODE, le32_to_cpu(cqe->diamond_info));
	return FIELD_GET(XSC_CQE_CODE, le32_to_cpu(cqe->info));
}

/* A completed send WQE's id. Every chip gives its low 16 bits, which is enough for any queue. */
static __always_inline u32 xsc_cqe_id(const struct xsc_format *format, const struct xsc_cqe *cqe)
{
	if (format->wide_id)
		return FIELD_GET(XSC_CQE_WIDE_ID, le32_to_cpu(cqe->diamond_info));
	return le16_to_cpu(cqe->id);
}

static inline void xsc_preset_cqes(void *ring, u32 entries, u32 cqe_size)
{
	for (u32 i = 0; i < entries; i++)
		((struct xsc_cqe *)(ring + i * cqe_size))->owner = XSC_CQE_OWNER;
}

#endif
