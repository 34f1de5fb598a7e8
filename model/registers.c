// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* BAR 0. */

#include "queues.h"

#define SEND_BANK_SIZE	(SEND_BANK_SLOTS * 4)
#define SMALL_RESET_INFO 0xa0238
#define DIAMOND_BOOT_PROGRESS 0x80000b0

static enum reg decode(struct xsc_model *fn, u64 offset, unsigned int size, const char *access)
{
	const u32 *map = full_bar(fn) ? fn->chip->full_map : small_map;
	enum reg reg = 0;

	while (reg < REG_NONE && map[reg] != offset)
		reg++;
	if (offset - SEND_BANK < SEND_BANK_SIZE && offset % 4 == 0 &&
	    has_feature(fn, FEATURE_SEND_BANK))
		reg = REG_SEND;
	if (!is_vf(fn) && offset == (full_bar(fn) ? fn->chip->reset_info : SMALL_RESET_INFO))
		reg = REG_RESET_INFO;
	if (fn->chip->diamond && offset == DIAMOND_BOOT_PROGRESS)
		reg = REG_BOOT_PROGRESS;
	if (is_health_register(fn, offset))
		reg = REG_HEALTH;

	if (reg == REG_NONE) {
		complain(fn, "%s at %#x, where there is no register", access, (u32)offset);
	} else if (size != fn->chip->register_size) {
		complain(fn, "%u-byte %s at %#x", size, access, (u32)offset);
		reg = REG_NONE;
	}
	return reg;
}

uint64_t xsc_model_read(struct xsc_model *fn, uint64_t offset, unsigned int size)
{
	enum reg reg;

	if (!fn->powered || !fn->probes.present)
		return UINT64_MAX >> (64 - 8 * size);
	reg = decode(fn, offset, size, "read");
	if (reg == REG_RESET_INFO)
		return fn->reset_info;
	if (reg == REG_BOOT_PROGRESS)
		return boot_progress(fn);
	if (reg == REG_HEALTH)
		return health_read(fn, offset);
	return reg == REG_NONE ? 0 : mailbox_read(fn, reg);
}

static void ring(struct xsc_model *fn, enum reg reg, u64 word)
{
	const struct chip *chip = fn->chip;
	struct doorbell_format format = reg == REG_SEND ? chip->send :
					reg == REG_RECEIVE ? chip->receive :
					reg == REG_EQ ? chip->eq : chip->cq;
	u32 index = low_bits(word, format.index_bits);
	u32 number = low_bits(word >> format.index_bits, format.queue_bits);
	u32 flags = word >> (format.index_bits + format.queue_bits);
	void *queue;

	if (reg == REG_EQ) {
		queue = object_named(fn, OBJ_EQ, number, "doorbell");
		if (queue)
			eq_doorbell(queue, index, flags & 1);
		return;
	}

	fn->probes.doorbells++;
	if (reg == REG_SEND || reg == REG_RECEIVE) {
		queue = object_named(fn, OBJ_QP, number, "doorbell");
		if (queue)
			qp_doorbell(queue, reg == REG_SEND, index);
		return;
	}

	queue = object_named(fn, OBJ_CQ, number, "doorbell");
	if (!queue)
		return;
	if (chip->diamond)
		cq_doorbell(queue, index, flags & 3);
	else if (reg == REG_CQ_ARM)
		cq_doorbell(queue, index, flags & 1 ? CQ_ARM_SOLICITED : CQ_ARM_ANY);
	else
		cq_doorbell(queue, index, CQ_KEEP);
}

void xsc_model_write(struct xsc_model *fn, uint64_t offset, uint64_t value, unsigned int size)
{
	enum reg reg;

	if (!fn->powered || !fn->probes.present)
		return;
	reg = decode(fn, offset, size, "write");
	if (reg < REG_CQ_ARM || reg > REG_RESET_INFO)
		mailbox_write(fn, reg, value);
	else if (reg == REG_RESET_INFO)
		fn->reset_info = value;
	else if (reg != REG_NONE)
		ring(fn, reg, value);
}
