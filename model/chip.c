// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "chip.h"

const u32 small_map[REG_NONE] = {
	0x00, 0x04, 0x08, 0x0c, 0x10, 0x14, 0x18, 0x1c, 0x20, 0x24, 0x28, 0x2c,
	[REG_CQ_ARM] = 0x8c4, [REG_EQ] = 0x8c8, [REG_CQ_INDEX] = 0x8cc,
	[REG_SEND] = 0x8d0, [REG_RECEIVE] = 0x8d4,
};

/* A driver learns the doorbells of the full maps from the capabilities. */
static const u32 andes_map[REG_NONE] = {
	0x1022000, 0x1024000, 0x1026000, 0x1028000, 0x102a000, 0x102c000,
	0x102e000, 0x1030000, 0x1032000, 0x1034000, 0x1020020, 0x1020028,
	[REG_CQ_ARM] = 0x2120000, [REG_EQ] = 0x2143050, [REG_CQ_INDEX] = 0x2131040,
	[REG_SEND] = 0x4802000, [REG_RECEIVE] = 0x4804000,
};

static const u32 diamond_map[REG_NONE] = {
	0x1101000, 0x1101080, 0x1101100, 0x1101180, 0x1101200, 0x1101280,
	0x1101300, 0x1101380, 0x1101400, 0x1101480, 0x1100100, 0x1100110,
	[REG_CQ_ARM] = 0x3120100, [REG_EQ] = 0x3143050, [REG_CQ_INDEX] = 0x3120100,
	[REG_SEND] = 0x5802010, [REG_RECEIVE] = 0x5804020,
};

static const u8 andes_opcodes[OP_UNKNOWN + 1] = {
	[OP_SEND] = 0, [OP_WRITE] = 1, [OP_READ] = 2, [OP_MAD] = 3, [OP_RAW] = 7,
};

static const u8 diamond_opcodes[OP_UNKNOWN + 1] = {
	[OP_SEND] = 3, [OP_WRITE] = 1, [OP_READ] = 2, [OP_MAD] = 7, [OP_RAW] = 7,
	[OP_COMPARE_SWAP] = 26, [OP_FETCH_ADD] = 27,
};

static const u8 andes_errors[WQE_ERRORS] = {
	[ERR_RETRIES] = 0x40,
	[ERR_RNR_RETRIES] = 0x44,
	[ERR_NAK_INVALID] = 0x41,
	[ERR_NAK_ACCESS] = 0x42,
	[ERR_NAK_OPERATION] = 0x43,
	[ERR_LOCAL_KEY] = 0x45,
	[ERR_LOCAL_LENGTH] = 0x46,
	[ERR_OPCODE] = 0x47,
	[ERR_FORMAT] = 0x49,
	[ERR_WQE_DMA] = 0x50,
	[ERR_DATA_DMA] = 0x4c,
	[ERR_RESPONSE] = 0x46,
	[ERR_FLUSH] = 0x4e,
	[ERR_RECEIVE_LENGTH] = 0x63,
	[ERR_RECEIVE_KEY] = 0x66,
	[ERR_RECEIVE_FORMAT] = 0x68,
	[ERR_REMOTE_KEY] = 0x66,
};

static const u8 diamond_errors[WQE_ERRORS] = {
	[ERR_RETRIES] = 0xa2,
	[ERR_RNR_RETRIES] = 0xa3,
	[ERR_NAK_INVALID] = 0xa4,
	[ERR_NAK_ACCESS] = 0xa5,
	[ERR_NAK_OPERATION] = 0xa6,
	[ERR_LOCAL_KEY] = 0xa7,
	[ERR_LOCAL_LENGTH] = 0x9f,
	[ERR_OPCODE] = 0xab,
	[ERR_FORMAT] = 0xab,
	[ERR_WQE_DMA] = 0xaf,
	[ERR_DATA_DMA] = 0xb2,
	[ERR_RESPONSE] = 0xaa,
	[ERR_FLUSH] = 0xff,
	[ERR_RECEIVE_LENGTH] = 0xc4,
	[ERR_RECEIVE_KEY] = 0xd6,
	[ERR_RECEIVE_FORMAT] = 0xb9,
	[ERR_REMOTE_KEY] = 0xd5,
	[ERR_REMOTE_ACCESS] = 0xd4,
};

#define DIAMOND_FAMILY \
	.subsystem_id = 0xc400, .link_speed = 11, .pcie_generation = 5, .diamond = true, \
	.register_size = 8, .send_segments = 8, .key_shift = 8, .full_map = diamond_map, \
	.opcodes = diamond_opcodes, .errors = diamond_errors, .cq = { 23, 16 }, .eq = { 12, 16 }, \
	.max_region_length = BIT(38) - 1, .reset_info = 0x80000c0

const struct chip chips[] = {
	[ANDES] = {
		.device_id = 0x1111,
		.has_vfs = true,
		.subsystem_id = 0xa200,
		.link_speed = 7,
		.pcie_generation = 4,
		.register_size = 4,
		.send_segments = 4,
		.key_shift = 17,
		.max_region_length = UINT32_MAX,
		.reset_info = 0x1300238,
		.full_map = andes_map,
		.opcodes = andes_opcodes,
		.errors = andes_errors,
		.send = { 16, 15 },
		.receive = { 13, 15 },
		.cq = { 16, 15 },
		.eq = { 11, 11 },
	},
	[DIAMOND] = {
		DIAMOND_FAMILY,
		.device_id = 0x1021,
		.wide_wqe_id = true,
		.frame_segments = 3,
		.send = { 21, 16 },
		.receive = { 18, 16 },
	},
	[DIAMOND_NEXT] = {
		DIAMOND_FAMILY,
		.device_id = 0x1023,
		.frame_segments = 1,
		.send = { 17, 16 },
		.receive = { 14, 16 },
	},
};
