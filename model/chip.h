/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What differs between the chips. */
#ifndef MODEL_CHIP_H
#define MODEL_CHIP_H

#include "bytes.h"

#define CHIP_REGISTER_BASE	0xa0000000
#define FULL_BAR_SIZE		0x10000000
#define SMALL_BAR_SIZE		0x100000
#define SEND_BANK		0xd00
#define SEND_BANK_SLOTS		64

enum { ANDES, DIAMOND, DIAMOND_NEXT };

enum operation {
	OP_SEND,
	OP_WRITE,
	OP_READ,
	OP_MAD,
	OP_RAW,
	OP_COMPARE_SWAP,
	OP_FETCH_ADD,
	OP_UNKNOWN,
};

enum wqe_error {
	WQE_OK,
	ERR_RETRIES,
	ERR_RNR_RETRIES,
	ERR_NAK_INVALID,
	ERR_NAK_ACCESS,
	ERR_NAK_OPERATION,
	ERR_LOCAL_KEY,
	ERR_LOCAL_LENGTH,
	ERR_OPCODE,
	ERR_FORMAT,
	ERR_WQE_DMA,
	ERR_DATA_DMA,
	ERR_RESPONSE,
	ERR_FLUSH,
	ERR_RECEIVE_LENGTH,
	ERR_RECEIVE_KEY,
	ERR_RECEIVE_FORMAT,
	ERR_REMOTE_KEY,
	ERR_REMOTE_ACCESS,
	WQE_ERRORS,
};

enum reg {
	REG_REQ_BASE_H,
	REG_REQ_BASE_L,
	REG_REQ_PID,
	REG_REQ_CID,
	REG_RSP_BASE_H,
	REG_RSP_BASE_L,
	REG_RSP_PID,
	REG_RSP_CID,
	REG_ERR_STS,
	REG_VECTOR_ID,
	REG_ELEMENT_SZ,
	REG_DEPTH,
	REG_CQ_ARM,
	REG_EQ,
	REG_CQ_INDEX,
	REG_SEND,
	REG_RECEIVE,
	REG_NONE,
	/* Not in the maps, since not every function has them. */
	REG_RESET_INFO,
	REG_BOOT_PROGRESS,
	REG_HEALTH,
};

/* A doorbell word is an index, then a queue number, then any flags. */
struct doorbell_format {
	u8 index_bits;
	u8 queue_bits;
};

struct chip {
	u16 device_id;
	bool has_vfs;
	u16 subsystem_id;
	u8 link_speed;			/* the code of QUERY_LINK_INFO */
	u8 pcie_generation;
	/* The queue entries and keys of the diamond family, with atomics. */
	bool diamond;
	bool wide_wqe_id;
	u8 register_size;
	u8 send_segments;
	u8 frame_segments;		/* the most data segments of an Ethernet WQE, or 0 */
	u8 key_shift;
	u64 max_region_length;
	u32 reset_info;			/* the offset of FW_RESET_INFO in the full map */
	const u32 *full_map;
	const u8 *opcodes;
	const u8 *errors;
	struct doorbell_format send, receive, cq, eq;
};

extern const struct chip chips[];
extern const u32 small_map[];

#endif
